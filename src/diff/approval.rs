//! Approval rules as sets of calls.
//!
//! A call is held if any one input is, so each input can be judged alone: a call escapes if one input passes rules
//! that stopped it before, while every other input can pass too. Probes stand for all the values of an input.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::arguments::{InputKey, key_of, path_of};
use super::{Cause, Finding, Kind, witness};
use crate::acc::{Condition, Operator};
use crate::catalog::{ApprovalRule, Catalog, Outcome, probes};
use crate::exposure::Offer;
use crate::schema::Domain;
use crate::value;

/// How hard a call is stopped.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Stop {
    Allowed,
    Held,
    Denied,
}

/// One conditioned input, as each of the two releases has it.
pub(super) struct Input<'a> {
    /// In BASE and in HEAD; none where that release has no such argument.
    pub paths: [Option<Vec<String>>; 2],
    rules: [Vec<&'a ApprovalRule>; 2],
    /// The values that both releases may accept; none stands for leaving it out.
    pub states: Vec<Option<Value>>,
}

impl Input<'_> {
    pub fn stop(&self, side: usize, state: Option<&Value>) -> Stop {
        let stops = self.rules[side].iter().map(|rule| match rule.judge(state) {
            Outcome::Passes => Stop::Allowed,
            Outcome::Matches | Outcome::Undecided => Stop::Held,
            Outcome::IllTyped => Stop::Denied,
        });
        stops.max().unwrap_or(Stop::Allowed)
    }
}

fn inputs<'a>(offers: [&Offer<'a>; 2]) -> Vec<Input<'a>> {
    let mut by_key: BTreeMap<InputKey, [Vec<&'a ApprovalRule>; 2]> = BTreeMap::new();
    for (side, offer) in offers.into_iter().enumerate() {
        offer.tool.interface.rules.iter().for_each(|rule| {
            by_key.entry(key_of(offer.tool, &rule.path)).or_default()[side].push(rule)
        });
    }
    let input = |(key, rules): (InputKey, [Vec<&'a ApprovalRule>; 2])| {
        let paths = offers.map(|offer| path_of(offer.tool, &key));
        let present = || {
            offers
                .iter()
                .zip(&paths)
                .filter_map(|(offer, path)| Some((offer.tool, path.as_ref()?)))
        };
        let domains: Vec<Domain> = present()
            .map(|(tool, path)| {
                tool.definitions()
                    .possible_at(&tool.arguments().schema, path)
            })
            .collect();
        let conditions: Vec<&Condition> =
            rules.iter().flatten().map(|rule| &rule.condition).collect();
        let given = if domains.len() == 2 {
            probes(&conditions, &domains.iter().collect::<Vec<&Domain>>())
        } else {
            Vec::new()
        };
        let may_omit = present()
            .all(|(tool, path)| tool.definitions().may_omit(&tool.arguments().schema, path));
        let states = given
            .into_iter()
            .map(Some)
            .chain(may_omit.then_some(None))
            .collect();
        Input {
            paths,
            rules,
            states,
        }
    };
    by_key.into_iter().map(input).collect()
}

/// Whether some call is stopped harder on side `from` than on the other.
fn escapes(offers: [&Offer<'_>; 2], inputs: &[Input<'_>], from: usize) -> bool {
    let to = 1 - from;
    let always = |side: usize| {
        if offers[side].is_always_held() {
            Stop::Held
        } else {
            Stop::Allowed
        }
    };
    // The least that every call is stopped. An input with no state leaves no call that both releases accept.
    let least = |input: &Input<'_>| {
        input
            .states
            .iter()
            .map(|state| input.stop(to, state.as_ref()))
            .min()
            .unwrap_or(Stop::Denied)
    };
    let floor = inputs.iter().map(least).fold(always(to), Stop::max);
    let escapes_by = |input: &Input<'_>| {
        input.states.iter().any(|state| {
            input.stop(from, state.as_ref()) > input.stop(to, state.as_ref()).max(floor)
        })
    };
    always(from) > floor || inputs.iter().any(escapes_by)
}

/// The rules and the defaults they judge, whatever their order or spelling.
pub(super) fn fingerprint(offer: &Offer<'_>) -> Value {
    let rule = |rule: &ApprovalRule| {
        let members = rule
            .condition
            .value
            .as_ref()
            .and_then(Value::as_array)
            .filter(|_| rule.condition.operator == Operator::In);
        let given = members.map_or_else(
            || json!(rule.condition.value),
            |members| {
                json!(
                    members
                        .iter()
                        .map(value::canonical)
                        .collect::<BTreeSet<String>>()
                )
            },
        );
        value::canonical(&json!([
            key_of(offer.tool, &rule.path),
            rule.condition.operator.name(),
            given,
            rule.defaults
        ]))
    };
    json!([
        offer.is_always_held(),
        offer
            .tool
            .interface
            .rules
            .iter()
            .map(rule)
            .collect::<BTreeSet<String>>()
    ])
}

fn cause(old: &Offer<'_>, new: &Offer<'_>) -> Cause {
    let is_policy = old.is_held_at_risk() != new.is_held_at_risk()
        && old.route.hold_at_risk != new.route.hold_at_risk;
    let is_spec = old.tool.interface.risk != new.tool.interface.risk
        || old.tool.declaration.written.get("approval")
            != new.tool.declaration.written.get("approval");
    match (is_policy, is_spec) {
        (true, true) => Cause::Both,
        (true, false) => Cause::Policy,
        (false, _) => Cause::Spec,
    }
}

pub(super) fn compare(old: &Offer<'_>, new: &Offer<'_>, catalogs: [&Catalog; 2]) -> Vec<Finding> {
    let offers = [old, new];
    let inputs = inputs(offers);
    let mut directions = [(0, Kind::ApprovalLoosened), (1, Kind::ApprovalTightened)].to_vec();
    directions.retain(|(from, _)| escapes(offers, &inputs, *from));
    // Where no call fits both schemas, the schema changes already widen; a rule that went with them still needs saying.
    if directions.is_empty()
        && inputs.iter().any(|input| input.states.is_empty())
        && fingerprint(old) != fingerprint(new)
    {
        directions.push((
            0,
            if old.approval_summary().is_none() || new.is_always_held() {
                Kind::ApprovalTightened
            } else {
                Kind::ApprovalLoosened
            },
        ));
    }
    let finding = |(_, kind): (usize, Kind)| {
        let [from, to] = offers.map(|offer| {
            offer
                .approval_summary()
                .unwrap_or_else(|| "never".to_owned())
        });
        let message = if from == to {
            format!(
                "approval is still `{to}`, but the argument's default, type, place or style changed"
            )
        } else {
            format!("approval went from `{from}` to `{to}`")
        };
        let witness = if kind == Kind::ApprovalLoosened {
            witness::find(offers, catalogs, &inputs)
        } else {
            None
        };
        Finding {
            witness,
            ..Finding::new(kind, message, json!([fingerprint(old), fingerprint(new)]))
                .caused_by(cause(old, new))
        }
    };
    directions.into_iter().map(finding).collect()
}
