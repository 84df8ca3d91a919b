//! Who may call a route over HTTP, and who may decide its held calls, in two releases.

use super::change::Finding;
use super::kind::Kind;
use super::sides::Sides;
use crate::policy::{Callers, RequiredClaims};

pub(super) fn compare_callers(callers: Sides<Option<&Callers>>) -> Option<Finding> {
    let finding = match (callers.base, callers.head) {
        (None, None) | (Some(Callers::Anyone), Some(Callers::Anyone)) => return None,
        (_, Some(Callers::Anyone)) => loosened("anyone may now call it over HTTP"),
        (None, Some(_)) => loosened("it is now served over HTTP"),
        (Some(_), None) => tightened("it is no longer served over HTTP"),
        (Some(Callers::Anyone), Some(_)) => tightened("its callers now need a token"),
        (Some(Callers::WithClaims(base)), Some(Callers::WithClaims(head))) => {
            compare_claims("callers", Sides::new(base, head))?
        }
    };
    Some(finding.about("callers"))
}

pub(super) fn compare_reviewers(reviewers: Sides<Option<&RequiredClaims>>) -> Option<Finding> {
    let finding = match (reviewers.base, reviewers.head) {
        (None, None) => return None,
        (None, Some(_)) => loosened("its held calls can now be approved over HTTP"),
        (Some(_), None) => tightened("its held calls can no longer be approved over HTTP"),
        (Some(base), Some(head)) => compare_claims("reviewers", Sides::new(base, head))?,
    };
    Some(finding.about("reviewers"))
}

fn compare_claims(key: &str, claims: Sides<&RequiredClaims>) -> Option<Finding> {
    let message = format!(
        "its `{key}` need `{}` instead of `{}`",
        claims.head, claims.base
    );
    if !claims.head.imply(claims.base) {
        Some(loosened(&message))
    } else if !claims.base.imply(claims.head) {
        Some(tightened(&message))
    } else {
        None
    }
}

fn loosened(message: &str) -> Finding {
    Finding::new(Kind::GatewayLoosened, message)
}

fn tightened(message: &str) -> Finding {
    Finding::new(Kind::GatewayTightened, message)
}
