//! A route's own limits, and the gateway's settings, in two releases.
//!
//! Each struct is taken apart with every field named, so that a new setting does not compile until
//! it is compared.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::json;

use super::audience;
use super::change::Finding;
use super::kind::Kind;
use super::rates;
use super::sides::Sides;
use crate::acc::Rate;
use crate::policy::{
    Approver, AssertionSettings, Authorizer, Callers, GatewaySettings, IdentitySettings,
    RequiredClaims, Route,
};
use crate::text;

/// What limits a route as a whole, beyond the contracts of its tools.
#[derive(Serialize)]
pub(super) struct RouteLimits<'a> {
    budget: Option<&'a Rate>,
    #[serde(skip_serializing_if = "Option::is_none")]
    callers: Option<&'a Callers>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reviewers: Option<&'a RequiredClaims>,
}

impl RouteLimits<'_> {
    pub fn of(route: &Route) -> RouteLimits<'_> {
        let Route {
            budget,
            callers,
            reviewers,
            // These show as tools that come and go.
            allow: _,
            deny: _,
            only: _,
            except: _,
            max_risk: _,
            readonly: _,
            // These are in each tool's contract.
            subject: _,
            hold_at_risk: _,
            binds: _,
            rules: _,
            // These change no decision.
            name: _,
            description: _,
            location: _,
        } = route;
        RouteLimits {
            budget: budget.as_ref(),
            callers: callers.as_ref().map(|callers| &callers.value),
            reviewers: reviewers.as_ref().map(|reviewers| &reviewers.value),
        }
    }
}

/// `base` is none for a new route.
pub(super) fn compare_limits(
    base: Option<&RouteLimits<'_>>,
    head: &RouteLimits<'_>,
) -> Vec<Finding> {
    let RouteLimits {
        budget,
        callers,
        reviewers,
    } = head;

    let mut findings = Vec::new();
    if let Some(base) = base {
        findings.extend(rates::BUDGET.compare(Sides::new(base.budget, *budget)));
    }
    let callers = Sides::new(base.and_then(|base| base.callers), *callers);
    findings.extend(audience::compare_callers(callers));
    let reviewers = Sides::new(base.and_then(|base| base.reviewers), *reviewers);
    findings.extend(audience::compare_reviewers(reviewers));
    findings
}

pub(super) fn compare_gateway(settings: Sides<&GatewaySettings>) -> Vec<Finding> {
    let base = settings.base;
    let GatewaySettings {
        upstream,
        headers,
        query,
        spec_credentials,
        assertion,
        authorizer,
        approvers,
        approval_ttl_seconds,
        repeat_window_seconds,
        max_pending,
        max_response_bytes,
        max_request_bytes,
        max_request_rate,
        public_url,
        ledger,
        identity,
        oauth,
        notify,
    } = settings.head;

    let mut findings = Vec::new();
    if *upstream != base.upstream {
        let how = match (&base.upstream, upstream) {
            (None, _) => "is new".to_owned(),
            (_, None) => "is gone".to_owned(),
            (_, Some(url)) => format!("is now `{url}`"),
        };
        findings.push(loosened("upstream", &how));
    }
    if *headers != base.headers || *spec_credentials != base.spec_credentials {
        let how = "or a spec's `headers`, `query` or `oauth` sends other credentials";
        findings.push(loosened("headers", how));
    }
    if *query != base.query {
        findings.push(loosened("query", "sends other credentials"));
    }
    findings.extend(compare_authorizer(Sides::new(&base.authorizer, authorizer)));
    findings.extend(compare_assertion(Sides::new(&base.assertion, assertion)));
    findings.extend(compare_approvers(&base.approvers, approvers));

    findings.extend(APPROVAL_TTL.compare(base.approval_ttl_seconds, *approval_ttl_seconds));
    findings.extend(REPEAT_WINDOW.compare(base.repeat_window_seconds, *repeat_window_seconds));
    findings.extend(MAX_PENDING.compare(base.max_pending, *max_pending));
    findings.extend(MAX_RESPONSE.compare(base.max_response_bytes, *max_response_bytes));
    findings.extend(MAX_REQUEST.compare(base.max_request_bytes, *max_request_bytes));
    findings.extend(MAX_RATE.compare(base.max_request_rate, *max_request_rate));

    findings.extend(any_change("public_url", &base.public_url, public_url));
    findings.extend(any_change("ledger", &base.ledger, ledger));
    findings.extend(compare_identity(Sides::new(&base.identity, identity)));
    findings.extend(any_change("oauth", &base.oauth, oauth));
    findings.extend(any_change("notify", &base.notify, notify));
    findings
}

/// As [`any_change`], and names the keys that changed.
fn compare_identity(identity: Sides<&Option<IdentitySettings>>) -> Option<Finding> {
    let Some(settings) = identity.map(Option::as_ref).both() else {
        return any_change("identity", identity.base, identity.head);
    };
    if !settings.differ() {
        return None;
    }
    let as_json = settings.map(|side| json!(side));
    let mut changed = Vec::new();
    for (key, value) in as_json.head.as_object().into_iter().flatten() {
        if as_json.base[key] != *value {
            changed.push(key);
        }
    }
    let how = format!("has changed, in {}", text::list(changed));
    Some(loosened("identity", &how))
}

/// For a setting that no change is known to tighten. Its value is not shown, as it may be secret.
fn any_change<T: PartialEq>(setting: &str, was: &Option<T>, now: &Option<T>) -> Option<Finding> {
    match (was, now) {
        (None, Some(_)) => Some(loosened(setting, "is new")),
        (Some(_), None) => Some(loosened(setting, "is gone")),
        (Some(was), Some(now)) if was != now => Some(loosened(setting, "has changed")),
        (Some(_), Some(_)) | (None, None) => None,
    }
}

/// A setting that is a number.
struct Quantity {
    setting: &'static str,
    unit: &'static str,
    /// How a looser value compares with a tighter one.
    looser: Ordering,
}

const APPROVAL_TTL: Quantity = Quantity {
    setting: "approval_ttl",
    unit: "seconds",
    looser: Ordering::Greater,
};

const REPEAT_WINDOW: Quantity = Quantity {
    setting: "repeat_window",
    unit: "seconds",
    looser: Ordering::Less,
};

const MAX_PENDING: Quantity = Quantity {
    setting: "max_pending",
    unit: "calls",
    looser: Ordering::Greater,
};

const MAX_RESPONSE: Quantity = Quantity {
    setting: "max_response_bytes",
    unit: "bytes",
    looser: Ordering::Greater,
};

const MAX_REQUEST: Quantity = Quantity {
    setting: "max_request_bytes",
    unit: "bytes",
    looser: Ordering::Greater,
};

const MAX_RATE: Quantity = Quantity {
    setting: "max_request_rate",
    unit: "requests a second",
    looser: Ordering::Greater,
};

impl Quantity {
    fn compare(&self, was: u64, now: u64) -> Option<Finding> {
        let how = format!("went from {was} to {now} {}", self.unit);
        if now == was {
            None
        } else if now.cmp(&was) == self.looser {
            Some(loosened(self.setting, &how))
        } else {
            Some(tightened(self.setting, &how))
        }
    }
}

fn finding(kind: Kind, setting: &str, how: &str) -> Finding {
    Finding::new(kind, format!("`gateway.{setting}` {how}")).about(setting)
}

fn loosened(setting: &str, how: &str) -> Finding {
    finding(Kind::GatewayLoosened, setting, how)
}

fn tightened(setting: &str, how: &str) -> Finding {
    finding(Kind::GatewayTightened, setting, how)
}

fn compare_authorizer(authorizers: Sides<&Option<Authorizer>>) -> Vec<Finding> {
    let (base, head) = match (authorizers.base, authorizers.head) {
        (None, None) => return Vec::new(),
        (None, Some(_)) => return vec![tightened("authorizer", "is new")],
        (Some(_), None) => return vec![loosened("authorizer", "is gone")],
        (Some(base), Some(head)) => (base, head),
    };
    let Authorizer {
        url,
        timeout_ms,
        headers,
    } = head;

    let mut findings = Vec::new();
    if *url != base.url || *headers != base.headers {
        let how = "asks another service, or with other credentials";
        findings.push(loosened("authorizer", how));
    }
    if *timeout_ms != base.timeout_ms {
        // However long the gateway waits, only a yes lets a call through.
        let how = format!("went from {} to {timeout_ms}", base.timeout_ms);
        findings.push(finding(Kind::TimeoutChanged, "authorizer.timeout_ms", &how));
    }
    findings
}

fn compare_assertion(assertions: Sides<&Option<AssertionSettings>>) -> Option<Finding> {
    let (base, head) = match (assertions.base, assertions.head) {
        (None, None) => return None,
        (None, Some(_)) => return Some(tightened("assertion", "is new")),
        (Some(_), None) => return Some(loosened("assertion", "is gone")),
        (Some(base), Some(head)) => (base, head),
    };
    let AssertionSettings {
        key_file,
        ttl_seconds,
    } = head;

    let how = "has another key or lifetime";
    if *key_file != base.key_file || *ttl_seconds > base.ttl_seconds {
        Some(loosened("assertion", how))
    } else if *ttl_seconds < base.ttl_seconds {
        Some(tightened("assertion", how))
    } else {
        None
    }
}

/// With no approvers, anyone who can write the ledger can approve.
fn compare_approvers(
    base: &BTreeMap<String, Approver>,
    head: &BTreeMap<String, Approver>,
) -> Option<Finding> {
    match (base.is_empty(), head.is_empty()) {
        (true, true) => return None,
        (true, false) => return Some(tightened("approvers", "is new")),
        (false, true) => return Some(loosened("approvers", "is gone")),
        (false, false) => {}
    }

    let mut newcomers = Vec::new();
    for (name, approver) in head {
        // The file's name does not matter, only the key in it.
        let Approver {
            identity,
            key_file: _,
        } = approver;
        if base.get(name).is_none_or(|was| was.identity != *identity) {
            newcomers.push(name);
        }
    }
    if !newcomers.is_empty() {
        let how = format!("has a new key for {}", text::list(newcomers));
        Some(loosened("approvers", &how))
    } else if head.len() < base.len() {
        Some(tightened("approvers", "has fewer people"))
    } else {
        None
    }
}
