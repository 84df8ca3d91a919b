//! The diff against the decision: whatever the decision newly lets through, the diff must report.

use std::collections::BTreeSet;

use acc_reach::{Caller, Change, Effect, Project, Verdict};
use proptest::collection::vec;
use proptest::prelude::*;
use serde_json::{Map, Value, json};

use super::generate::{edited, load};
use super::releases::{PARAMETERS, ROUTES, calls, releases};
use super::rules::{rules, selectors};
use super::{Case, Runs, holds};
use crate::support::Folder;

const TENANT: &str = "2";
const CALLS_PER_CASE: usize = 40;

/// How far a call gets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Ease {
    Denied,
    Held,
    Allowed,
}

/// One call by one caller on one route.
struct Attempt<'a> {
    route: &'a str,
    caller: Caller,
    call: &'a Value,
}

fn attempts<'a>(route: &'a str, calls: &'a [Value]) -> Vec<Attempt<'a>> {
    let mut attempts = Vec::new();
    for (index, call) in calls.iter().enumerate() {
        let mut caller = Caller::anonymous().with_tenant(TENANT);
        if index % 4 > 0 {
            caller = caller.with_subject("u");
        }
        attempts.push(Attempt {
            route,
            caller,
            call,
        });
    }
    attempts
}

/// What a release does with a call.
struct Outcome {
    ease: Ease,
    /// What is sent, with the body's fields at the top.
    sent: Value,
}

impl Attempt<'_> {
    /// A body's fields may be arguments or sit in one `body`. It is the same call, so both are tried.
    fn outcome(&self, project: &Project, call: &Value) -> Outcome {
        for arguments in [call.clone(), with_whole_body(call)] {
            let decision = project
                .decide(self.route, &self.caller, "act", &arguments.to_string())
                .unwrap();
            let ease = match decision.verdict {
                Verdict::Allow => Ease::Allowed,
                Verdict::Hold => Ease::Held,
                _ => continue,
            };
            let mut sent = decision.inputs.unwrap();
            let body = sent.as_object_mut().unwrap().shift_remove("body");
            let sent = edited(sent, body);
            return Outcome { ease, sent };
        }
        Outcome {
            ease: Ease::Denied,
            sent: Value::Null,
        }
    }

    /// Whether `head` lets this call get further than each of the `earlier` releases does.
    fn is_easier(&self, head: &Project, earlier: &[&Project]) -> bool {
        let now = self.outcome(head, self.call);
        if now.ease == Ease::Denied {
            return false;
        }
        let spellings = same_requests(self.call, &now.sent);
        earlier.iter().all(|release| {
            let mut outcomes = spellings.iter().map(|call| self.outcome(release, call));
            outcomes.all(|before| before.ease < now.ease)
        })
    }
}

fn with_whole_body(call: &Value) -> Value {
    let mut arguments = json!({"body": {}});
    for (name, value) in call.as_object().unwrap() {
        if PARAMETERS.contains(&name.as_str()) {
            arguments[name] = value.clone();
        } else {
            arguments["body"][name] = value.clone();
        }
    }
    arguments
}

/// The call with and without each input that the tenant or a pin was filled into. Where a route now binds an
/// input, the model could make the same request before by giving that input itself.
fn same_requests(call: &Value, sent: &Value) -> Vec<Value> {
    let mut requests = vec![call.clone()];
    for (name, value) in sent.as_object().into_iter().flatten() {
        let given = call.get(name);
        let mut variants = Vec::new();
        if given.is_none() && (*value == TENANT || *value == 2) {
            variants.push(value.clone());
        } else if value.is_object() {
            let inner = given.filter(|given| given.is_object());
            variants = same_requests(inner.unwrap_or(&Value::Object(Map::new())), value);
            variants.remove(0);
        }
        for request in requests.clone() {
            for variant in &variants {
                let mut request = request.clone();
                request[name] = variant.clone();
                requests.push(request);
            }
        }
    }
    requests
}

fn load_all<const N: usize>(folder: &Folder, cases: &[Value; N]) -> Option<[Project; N]> {
    let mut projects = Vec::new();
    for (index, case) in cases.iter().enumerate() {
        projects.push(load(folder, &format!("release-{index}"), case)?);
    }
    projects.try_into().ok()
}

/// The other tool's do not count, since they could make up for one that was missed.
fn widenings<'a>(changes: &'a [Change], route: &'a str) -> impl Iterator<Item = &'a Change> {
    changes.iter().filter(move |change| {
        change.route == route
            && change.effect == Effect::Widened
            && change.tool.as_deref() != Some("other")
    })
}

#[test]
fn no_call_gets_easier_without_a_widened_change() {
    let runs = Runs {
        cases: 400,
        floor: 40,
    };
    let strategy = (releases(), vec(calls(), CALLS_PER_CASE));
    holds(runs, strategy, |folder, (cases, calls)| {
        let Some([base, head]) = load_all(folder, &cases) else {
            return Case::Skipped;
        };
        let changes = base.diff(&head).unwrap().changes;

        let mut case = Case::Skipped;
        for route in ROUTES {
            let mut attempts = attempts(route, &calls).into_iter();
            if let Some(easier) = attempts.find(|attempt| attempt.is_easier(&head, &[&base])) {
                let call = easier.call;
                let [old, new] = &cases;
                assert!(
                    widenings(&changes, route).next().is_some(),
                    "on {route}, {call} got easier\nfrom {old}\nto {new}"
                );
                case = Case::Checked;
            }
        }
        case
    });
}

#[test]
fn accepted_ids_never_cover_a_release_that_is_wider_still() {
    let runs = Runs {
        cases: 400,
        floor: 10,
    };
    let strategy = (releases(), vec(calls(), CALLS_PER_CASE));
    holds(runs, strategy, |folder, (cases, calls)| {
        let Some([base, reviewed, later]) = load_all(folder, &cases) else {
            return Case::Skipped;
        };
        let shown = base.diff(&reviewed).unwrap().changes;
        let accepted: BTreeSet<&String> = shown.iter().map(|change| &change.id).collect();
        let changes = base.diff(&later).unwrap().changes;

        let mut case = Case::Skipped;
        for route in ROUTES {
            // With nothing accepted, this would only be the other property again.
            if widenings(&shown, route).next().is_none() {
                continue;
            }
            let mut attempts = attempts(route, &calls).into_iter();
            if let Some(easier) = attempts.find(|one| one.is_easier(&later, &[&base, &reviewed])) {
                let call = easier.call;
                let [first, second, third] = &cases;
                assert!(
                    widenings(&changes, route).any(|change| !accepted.contains(&change.id)),
                    "on {route}, {call} got easier\nfrom {first}\nand {second}\nto {third}"
                );
                case = Case::Checked;
            }
        }
        case
    });
}

/// The release with one more rule, `only` or `except` on route `r`; none if that has no room.
fn narrowed(case: &Value, key: &str, addition: Value) -> Option<Value> {
    let mut case = case.clone();
    let route = &mut case["config"]["routes"]["r"];
    if key != "rules" {
        if route.get(key).is_some() {
            return None;
        }
        route[key] = addition;
        return Some(case);
    }

    // A pinned input always stays, so a pin sends what `arguments` left out. The diff reports that.
    let rules = route["rules"].as_array_mut().unwrap();
    if addition.get("pin").is_some() && rules.iter().any(|rule| rule.get("arguments").is_some()) {
        return None;
    }
    rules.push(addition);
    Some(case)
}

#[test]
fn adding_a_rule_or_a_selector_lets_no_call_through_more_easily() {
    let runs = Runs {
        cases: 300,
        floor: 40,
    };
    let addition = prop_oneof![
        6 => (Just("rules"), rules()),
        1 => (Just("only"), selectors()),
        1 => (Just("except"), selectors()),
    ];
    let strategy = (releases(), addition, vec(calls(), CALLS_PER_CASE));
    holds(runs, strategy, |folder, ([old], (key, addition), calls)| {
        let Some(new) = narrowed(&old, key, addition) else {
            return Case::Skipped;
        };
        let Some([before, after]) = load_all(folder, &[old.clone(), new.clone()]) else {
            return Case::Skipped;
        };

        // A case counts only if the addition stopped some call.
        let mut case = Case::Skipped;
        for attempt in attempts("r", &calls) {
            let call = attempt.call;
            assert!(
                !attempt.is_easier(&after, &[&before]),
                "{call} got easier\nfrom {old}\nto {new}"
            );
            if attempt.outcome(&after, call).ease < attempt.outcome(&before, call).ease {
                case = Case::Checked;
            }
        }
        case
    });
}

#[test]
fn a_witness_is_held_before_and_allowed_after() {
    let runs = Runs {
        cases: 200,
        floor: 5,
    };
    holds(runs, releases(), |folder, cases| {
        let Some([base, head]) = load_all(folder, &cases) else {
            return Case::Skipped;
        };
        let mut case = Case::Skipped;
        for change in base.diff(&head).unwrap().changes {
            // With a bound input, the witness holds for a caller whose id the diff does not show.
            let binds = |case: &Value| case["config"]["routes"][&change.route]["bind"].is_object();
            let (Some(witness), false) = (&change.witness, cases.iter().any(binds)) else {
                continue;
            };
            let caller = Caller::anonymous().with_subject("u");
            let tool = change.tool.as_deref().unwrap();
            let verdict = |project: &Project| {
                let decision = project.decide(&change.route, &caller, tool, &witness.to_string());
                decision.unwrap().verdict
            };
            assert_eq!(verdict(&base), Verdict::Hold, "{witness}");
            assert_eq!(verdict(&head), Verdict::Allow, "{witness}");
            case = Case::Checked;
        }
        case
    });
}
