//! How much of a response the model may read, in two releases.

use super::change::Finding;
use super::kind::Kind;
use super::sides::Sides;
use crate::contract::Returns;
use crate::text;

pub(super) fn compare(returns: Sides<Option<&Returns>>) -> Vec<Finding> {
    let mut findings = Vec::new();
    if let Some(more) = newly_kept(returns) {
        let message = format!("a response now keeps {more}");
        findings.push(Finding::new(Kind::ReturnsLoosened, message));
    }
    if let Some(less) = newly_kept(returns.reversed()) {
        let message = format!("a response no longer keeps {less}");
        findings.push(Finding::new(Kind::ReturnsTightened, message));
    }
    findings
}

/// What HEAD keeps and BASE does not, in words.
fn newly_kept(returns: Sides<Option<&Returns>>) -> Option<String> {
    let base = returns.base?;
    let Some(head) = returns.head else {
        return Some("all of its body".to_owned());
    };
    let more = head.beyond(base);
    (!more.is_empty()).then(|| text::list(more))
}
