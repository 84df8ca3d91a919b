//! What admission is told about a call, and about whose signatures count.

use std::collections::{BTreeMap, BTreeSet};

use bigdecimal::BigDecimal;
use serde_json::Value;

use super::rows::{Approval, Call, Likeness, Who};
use crate::acc::Rate;
use crate::contract::Ceiling;
use crate::decision::Reason;

/// A call that the decision function allowed or held.
///
/// Refusals and earlier writes are found by `likeness` and the two `sameness` digests. Stored ones
/// must outlast an upgrade, so the way that these are made may never change.
pub struct Attempt {
    pub who: Who,
    pub upstream: String,
    pub likeness: Likeness,
    /// A digest that is equal for the same call; empty for a read, which may always be repeated.
    pub sameness: String,
    /// What format 1 stored in its place: a digest of the endpoint and the inputs.
    pub sameness_in_format_1: String,
    /// When the gateway read it, by its own clock, which may be well before admission.
    pub arrived_at: i64,
    /// Why the call needs approval; empty if it does not.
    pub holds: Vec<Reason>,
    /// For a person who decides it.
    pub preview: Value,
    /// For a person who must check whether it was applied; none unless it is a write.
    pub outcome_preview: Option<Value>,
    /// For the audit trail; none for a sensitive tool.
    pub arguments: Option<Value>,
    pub is_sensitive: bool,
    pub is_write: bool,
    pub is_idempotent: bool,
    pub timeout_ms: u64,
    pub rate_limit: Option<Rate>,
    pub budget: Option<Rate>,
    pub contributions: Vec<Contribution>,
    pub approval_ttl_seconds: u64,
    pub repeat_window_seconds: u64,
    pub max_pending: u64,
    /// Whether its caller cannot be told from the next, so that nobody could approve it.
    pub is_from_anyone: bool,
    /// Whether the project has a webhook.
    pub notifies: bool,
}

impl Attempt {
    /// Whether it is a write that is never repeated blindly.
    pub(super) fn is_guarded(&self) -> bool {
        self.is_write && !self.is_idempotent
    }

    /// For how long the call counts for a limit, a total or a repeat.
    pub(super) fn longest_window_seconds(&self) -> u64 {
        let mut longest = 0;
        if self.is_guarded() {
            longest = self.approval_ttl_seconds.max(self.repeat_window_seconds);
        }
        for rate in self.rate_limit.iter().chain(&self.budget) {
            longest = longest.max(rate.window.seconds);
        }
        for contribution in &self.contributions {
            longest = longest.max(contribution.ceiling.window.seconds);
        }
        longest
    }
}

/// What a call adds to one total.
pub struct Contribution {
    /// The input, as the rule names it.
    pub name: String,
    pub amount: BigDecimal,
    pub ceiling: Ceiling,
    /// The series of amounts that it joins.
    pub own_series: String,
    /// Those that make up the total.
    pub all_series: BTreeSet<String>,
}

/// Whether what a person decided bears the signature that it needs.
pub trait Trust: Send + Sync {
    fn vouches_for_approval(&self, approval: &Approval) -> bool;

    fn vouches_for_resolution(&self, call: &Call) -> bool;

    /// Each approver's public key, by name; empty if no signature is needed.
    fn public_keys(&self) -> BTreeMap<String, String>;
}

pub(super) fn millis(seconds: u64) -> i64 {
    // Far enough never to arrive, and near enough to add to a time and to show as one.
    const LONGEST: u64 = 1000 * 365 * 86_400;
    seconds.min(LONGEST) as i64 * 1000
}
