//! A rate limit or a budget in two releases.

use super::change::Finding;
use super::kind::Kind;
use super::sides::Sides;
use crate::acc::Rate;

/// Something that limits calls to a count in a window.
pub(super) struct Limit {
    name: &'static str,
    raised: Kind,
    lowered: Kind,
}

pub(super) const RATE_LIMIT: Limit = Limit {
    name: "its rate limit",
    raised: Kind::RateLimitRaised,
    lowered: Kind::RateLimitLowered,
};

pub(super) const BUDGET: Limit = Limit {
    name: "the budget",
    raised: Kind::BudgetRaised,
    lowered: Kind::BudgetLowered,
};

impl Limit {
    pub fn compare(&self, rates: Sides<Option<&Rate>>) -> Option<Finding> {
        let kind = if permits_more(rates) {
            self.raised
        } else if permits_more(rates.reversed()) {
            self.lowered
        } else {
            return None;
        };
        let Sides { base, head } = rates.map(|rate| match rate {
            Some(rate) => rate.to_string(),
            None => "none".to_owned(),
        });
        let message = format!("{} went from {base} to {head}", self.name);
        Some(Finding::new(kind, message))
    }
}

/// Whether HEAD permits a run of calls that BASE does not.
///
/// A burst counts: 60 an hour permits 60 calls in one minute, which 1 a minute does not.
fn permits_more(rates: Sides<Option<&Rate>>) -> bool {
    let Some(base) = rates.base else {
        return false;
    };
    let Some(head) = rates.head else {
        return true;
    };
    let windows = base.window.seconds.div_ceil(head.window.seconds);
    let most_in_base_window = u128::from(head.count) * u128::from(windows);
    most_in_base_window > u128::from(base.count)
}
