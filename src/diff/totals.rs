//! A route's totals in two releases.

use std::collections::{BTreeMap, BTreeSet};

use bigdecimal::BigDecimal;
use serde_json::Value;

use super::change::Finding;
use super::kind::Kind;
use super::request::key_of;
use super::sides::Sides;
use crate::contract::{Ceiling, Contract, JudgedInput, Literally, Sent, Terms, Total};
use crate::{text, value};

/// One tool's totals. Which tools share a sum is left to [`compare_sums`].
pub(super) fn compare(terms: Sides<&Terms>) -> Option<Finding> {
    let kind = if loses_a_total(terms) {
        Kind::TotalRaised
    } else if loses_a_total(terms.reversed()) {
        Kind::TotalLowered
    } else {
        return None;
    };
    let limits = terms.map(describe);
    let Sides { base, head } = &limits;
    let message = if limits.differ() {
        format!("its total went from {base} to {head}")
    } else {
        format!("its total is still {head}, but the argument's default or place changed")
    };
    Some(Finding::new(kind, message))
}

fn describe(terms: &Terms) -> String {
    if terms.totals.is_empty() {
        return "none".to_owned();
    }
    let each = terms.totals.iter();
    let each = each.map(|total| format!("`{}` at most {}", total.name, total.ceiling));
    Vec::from_iter(each).join(" and ")
}

/// A total only holds calls, so it is not missed where every call is held.
fn loses_a_total(terms: Sides<&Terms>) -> bool {
    let mut earlier = terms.base.totals.iter();
    !terms.head.approval.holds_every_call()
        && earlier.any(|total| successors(terms, total).is_empty())
}

/// The totals of HEAD that count all that one of BASE did, and permit no more.
fn successors<'a>(terms: Sides<&'a Terms>, earlier: &Total) -> Vec<&'a Total> {
    let mut successors = Vec::new();
    for total in &terms.head.totals {
        let Total {
            inputs,
            ceiling,
            // `inputs` has what the name stands for.
            name: _,
            // `compare_sums` reads this.
            sum: _,
        } = total;
        let counts_as_much = earlier.inputs.iter().all(|was| {
            let mut inputs = inputs.iter();
            inputs.any(|now| counts_no_less(terms, Sides::new(was, now)))
        });
        if counts_as_much && !permits_more(Sides::new(&earlier.ceiling, ceiling)) {
            successors.push(total);
        }
    }
    successors
}

/// Whether the two are one input, and a call that leaves it out adds no less than before.
fn counts_no_less(terms: Sides<&Terms>, inputs: Sides<&JudgedInput>) -> bool {
    let Sides { base, head } = inputs;
    if key_of(terms.base, &base.path) != key_of(terms.head, &head.path) {
        return false;
    }

    let empty_list = Value::Array(Vec::new());
    let mut ways_to_leave_out = vec![Sent::Value(&Value::Null), Sent::Value(&empty_list)];
    ways_to_leave_out.extend([Sent::Nothing, Sent::NoHolder]);
    for sent in ways_to_leave_out {
        // With no number the call is held, which is the most that a total does.
        match inputs.map(|input| Total::amount_of(input, sent, &Literally)) {
            Sides { head: None, .. } => {}
            Sides { base: None, .. } => return false,
            Sides { base, head } if head < base => return false,
            Sides { .. } => {}
        }
    }
    true
}

/// Whether HEAD permits more within one of BASE's windows, as two shorter windows do.
fn permits_more(ceilings: Sides<&Ceiling>) -> bool {
    let Sides { base, head } = ceilings;
    let windows = base.window.seconds.div_ceil(head.window.seconds);
    &head.max * BigDecimal::from(windows) > base.max
}

/// Sums that were split or joined. `tools` are those that a route has in both releases.
///
/// Two tools that share 1,000 a day can move twice that once each has a total of its own.
pub(super) fn compare_sums(tools: &[Sides<&Contract>]) -> Vec<Finding> {
    let mut findings = Vec::new();
    for names in split_sums(tools) {
        let message = format!("{} no longer add to one total", text::list(&names));
        findings.push(Finding::new(Kind::TotalRaised, message).about(names));
    }
    let reversed: Vec<Sides<&Contract>> = tools.iter().map(|tool| tool.reversed()).collect();
    for names in split_sums(&reversed) {
        let message = format!("{} now add to one total", text::list(&names));
        findings.push(Finding::new(Kind::TotalLowered, message).about(names));
    }
    findings
}

/// The tools that added to one sum in BASE.
#[derive(Default)]
struct Sharers<'a> {
    names: BTreeSet<&'a str>,
    /// The sums of HEAD that take its place for all of them; none before the first tool.
    common: Option<BTreeSet<&'a str>>,
}

/// For each sum of BASE that no one sum of HEAD takes the place of, the names of its tools.
fn split_sums<'a>(tools: &[Sides<&'a Contract>]) -> BTreeSet<BTreeSet<&'a str>> {
    let mut by_sum: BTreeMap<String, Sharers<'a>> = BTreeMap::new();
    for tool in tools {
        let terms = tool.map(|contract| &contract.terms);
        for total in &terms.base.totals {
            let successors = successors(terms, total).into_iter();
            let sums: BTreeSet<&str> = successors.map(|total| total.sum.as_str()).collect();
            // That is reported for the tool itself.
            if sums.is_empty() && loses_a_total(terms) {
                continue;
            }
            let key = value::fingerprint(&(&total.sum, &total.ceiling));
            let sharers = by_sum.entry(key).or_default();
            sharers.names.insert(&tool.head.text.name);
            sharers.common = Some(match &sharers.common {
                Some(so_far) => so_far & &sums,
                None => sums,
            });
        }
    }

    let mut split = BTreeSet::new();
    for sharers in by_sum.into_values() {
        let is_split = sharers.common.is_some_and(|common| common.is_empty());
        if is_split && sharers.names.len() > 1 {
            split.insert(sharers.names);
        }
    }
    split
}
