//! Assertions against brute force: every call over a small domain is decided, and none that is
//! allowed may break an assertion that lint proved.

use std::cell::Cell;

use acc_reach::{Breach, Caller, Project, Verdict};
use proptest::collection::vec;
use proptest::option;
use proptest::prelude::*;
use proptest::sample::select;
use regex::Regex;
use serde_json::{Map, Value, json};

use super::generate::{conditions, joined, load, one_of};
use super::{Case, Runs, holds};
use crate::support::{Folder, yaml};

/// Every number that a schema or a rule below names, with one between each two and beyond both ends.
const VALUES: &str = "
[-1, 0, 0.5, 1, 1.25, 1.5, 1.75, 2, 2.5, 3, 3.5, 4, 6, null, true,
 '', a, b, ab, ba, c, '1', '2', '3', '9', '1.5', '-1',
 [], [1], [2], [4], [0], [1, 2], [1, 4], [a], [c], [a, c], [null], {}]";
const TENANTS: [&str; 5] = ["1", "2", "9", "a", "c"];

const TYPES: &str = "
- {type: integer}
- {type: number}
- {type: number}
- {type: string}
- {type: [number, string]}
- {type: [number, 'null']}
- {type: array, items: {type: integer, maximum: 2}}
- {type: array, items: {enum: [a, b]}, minItems: 1}
- {anyOf: [{type: integer, maximum: 1}, {type: string, enum: [a]}]}
- {}
";

const KEYWORDS: &str = "
- {minimum: 1}
- {maximum: 2}
- {maximum: 3}
- {exclusiveMaximum: 3}
- {multipleOf: 2}
- {enum: [1, 2]}
- {enum: [1, 3, a]}
- {pattern: '^a.*$'}
- {default: 1}
- {default: 3}
";

const CONSTRAINTS: &str = "
- {max: 1}
- {max: 2}
- {max: 2}
- {max: 3}
- {min: 1, max: 3}
- {min: 1.5}
- {one_of: [1, 2]}
- {one_of: [1, 2, 3, a, b]}
- {matches: 'a.*'}
- {matches: '[ab]+'}
";

const OTHER_RULES: &str = "
- {pin: {a: 2}}
- {pin: {b: 1}}
- {total: {param: a, max: 2, window: 1d}}
- {match: {tools: [act]}, arguments: [b]}
- {match: {tools: [act]}, arguments: [a]}
";

const INPUTS: &[&str] = &["a", "a", "a", "b"];

fn schemas() -> impl Strategy<Value = Value> {
    let parts = (one_of(TYPES), vec(one_of(KEYWORDS), 0..3));
    parts.prop_map(|(first, more)| joined([vec![first], more].concat()))
}

/// An input's name, with what it must fit.
fn constraints() -> impl Strategy<Value = Value> {
    let parts = (select(INPUTS), one_of(CONSTRAINTS), any::<bool>());
    parts.prop_map(|(input, limits, is_optional)| {
        json!({input: joined(vec![limits, json!({"optional": is_optional})])})
    })
}

/// A project whose tool has the inputs `a` and `b` in a JSON body, and one assertion about it.
fn projects() -> impl Strategy<Value = Value> {
    let body = (schemas(), schemas(), one_of("[[], [a], [a], [a, b]]")).prop_map(
        |(a, b, required)| json!({"type": "object", "required": required, "properties": {"a": a, "b": b}}),
    );
    let limit = (select(&["deny_unless", "hold_unless"][..]), constraints())
        .prop_map(|(key, constraint)| json!({key: constraint}));
    let rules = vec(prop_oneof![4 => limit, 1 => one_of(OTHER_RULES)], 0..3);
    let bind = option::weighted(0.1, one_of("[{a: tenant}, {b: tenant}]"));
    let unless = prop_oneof![1 => vec(constraints(), 0..3), 4 => vec(constraints(), 1)];

    (body, vec(conditions(INPUTS), 0..3), rules, bind, unless).prop_map(
        |(body, when, rules, bind, unless)| {
            let mut assertion = json!({"name": "limit", "never_unapproved": {"tools": ["act"]}});
            if !unless.is_empty() {
                assertion["unless"] = joined(unless);
            }
            json!({
                "body": body,
                "acc": {"approval": {"when": when}},
                "route": {"rules": rules, "bind": bind},
                "config": {"assert": [assertion]},
            })
        },
    )
}

/// The manual's account of a constraint, written apart from the product's.
fn fits(constraint: &Value, given: Option<&Value>) -> bool {
    match given {
        None => constraint["optional"] == true,
        Some(Value::Null) if constraint["optional"] == true => true,
        Some(Value::Array(items)) if items.is_empty() => constraint["optional"] == true,
        Some(Value::Array(items)) => items.iter().all(|item| item_fits(constraint, item)),
        Some(other) => item_fits(constraint, other),
    }
}

fn item_fits(constraint: &Value, item: &Value) -> bool {
    let spelt = item.as_str().and_then(|text| text.parse::<f64>().ok());
    let number = item.as_f64().or(spelt);
    let mut keys = constraint.as_object().unwrap().iter();
    keys.all(|(key, limit)| match key.as_str() {
        "min" => number.is_some_and(|number| Some(number) >= limit.as_f64()),
        "max" => number.is_some_and(|number| Some(number) <= limit.as_f64()),
        "one_of" => limit.as_array().unwrap().contains(item),
        "matches" => item.as_str().is_some_and(|text| {
            let whole = format!("^(?:{})$", limit.as_str().unwrap());
            Regex::new(&whole).unwrap().is_match(text)
        }),
        _ => true,
    })
}

/// One drawn project.
struct Subject<'a> {
    case: &'a Value,
    project: Project,
}

impl Subject<'_> {
    /// Whether a call is allowed, and does not fit the assertion's `unless`.
    fn is_broken_by(&self, caller: &Caller, call: &Value) -> bool {
        let decision = self.project.decide("r", caller, "act", &call.to_string());
        let decision = decision.unwrap();
        if decision.verdict != Verdict::Allow {
            return false;
        }
        let Some(unless) = self.case["config"]["assert"][0]["unless"].as_object() else {
            return true;
        };
        let sent = decision.inputs.unwrap();
        let mut entries = unless.iter();
        !entries.all(|(input, constraint)| fits(constraint, self.judged(&sent, input)))
    }

    /// An input that is left out, or is an empty list, is judged on a default that its schema takes.
    fn judged<'v>(&'v self, sent: &'v Value, input: &str) -> Option<&'v Value> {
        let given = sent.get(input);
        let schema = &self.case["body"]["properties"][input];
        let default = schema.get("default");
        let default = default.filter(|it| jsonschema::is_valid(schema, it));
        if given.is_none_or(|given| *given == json!([])) {
            return default.or(given);
        }
        given
    }

    fn first_break(&self) -> Option<String> {
        let mut callers = vec![Caller::anonymous()];
        if self.case["route"]["bind"].is_object() {
            callers.extend(TENANTS.map(|tenant| Caller::anonymous().with_tenant(tenant)));
        }
        let values_of_a = self.choices("a");
        let values_of_b = self.choices("b");

        for caller in &callers {
            for a in &values_of_a {
                for b in &values_of_b {
                    // Most pairs are these, and each value in them is also tried beside a valid one.
                    if !a.is_valid && !b.is_valid {
                        continue;
                    }
                    let mut call = Map::new();
                    call.extend(a.value.clone().map(|a| ("a".to_owned(), a)));
                    call.extend(b.value.clone().map(|b| ("b".to_owned(), b)));
                    let call = Value::Object(call);
                    if self.is_broken_by(caller, &call) {
                        return Some(format!("{call} for {caller:?}"));
                    }
                }
            }
        }
        None
    }

    fn choices(&self, input: &str) -> Vec<Choice> {
        let schema = &self.case["body"]["properties"][input];
        let validator = jsonschema::validator_for(schema).unwrap();
        let mut choices = Vec::new();
        for value in yaml(VALUES).as_array().unwrap() {
            choices.push(Choice {
                value: Some(value.clone()),
                is_valid: validator.is_valid(value),
            });
        }
        choices.push(Choice {
            value: None,
            is_valid: true,
        });
        choices
    }
}

/// What a call gives for one input, and whether the input's schema takes it.
struct Choice {
    value: Option<Value>,
    is_valid: bool,
}

/// How the assertions that were drawn came out.
#[derive(Default)]
struct Tally {
    proved: Cell<u32>,
    with_witness: Cell<u32>,
    false_without_witness: Cell<u32>,
    true_but_unproved: Cell<u32>,
}

fn check(folder: &Folder, case: &Value, tally: &Tally) -> Case {
    let Some(project) = load(folder, "project", case) else {
        return Case::Skipped;
    };
    let findings = project.findings();
    // A tool that is hidden, as by a rule that does not fit, passes any assertion.
    if findings.iter().any(|finding| finding.rule == "rule-unfit") {
        return Case::Skipped;
    }
    let breach: Option<Breach> = findings.into_iter().find_map(|finding| finding.breach);
    let subject = Subject { case, project };

    let outcome = match breach {
        None => {
            assert_eq!(subject.first_break(), None, "proved, but false");
            &tally.proved
        }
        Some(Breach {
            witness: Some(call),
            caller,
            ..
        }) => {
            assert!(subject.is_broken_by(&caller, &call), "{call} is no witness");
            &tally.with_witness
        }
        Some(_) if subject.first_break().is_some() => &tally.false_without_witness,
        Some(_) => &tally.true_but_unproved,
    };
    outcome.set(outcome.get() + 1);
    Case::Checked
}

#[test]
fn no_allowed_call_breaks_an_assertion_that_was_proved() {
    let tally = Tally::default();
    let runs = Runs {
        cases: 400,
        floor: 150,
    };
    holds(runs, projects(), |folder, case| {
        check(folder, &case, &tally)
    });

    let proved = tally.proved.get();
    let unproved = tally.true_but_unproved.get();
    println!(
        "true: {proved} proved, {unproved} not proved; false: {} with a witness, {} without",
        tally.with_witness.get(),
        tally.false_without_witness.get()
    );
    assert!(proved >= 30 && unproved * 4 <= proved);
}
