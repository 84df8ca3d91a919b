//! Damaged and strange input. It either fails with a place and a fix, or gives consistent answers.

use acc_reach::{Caller, Project, Verdict};
use proptest::collection::vec;
use proptest::option;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use regex::Regex;
use serde_json::{Value, json};

use super::generate::{BODY_PARAMS, bodies, cases, conditions, joined, load, schemas, values};
use super::tools::block_yaml;
use super::{Case, Runs, holds};
use crate::support::{Folder, spec};

const SPEC_FILES: [&str; 3] = ["api.json", "api.yaml", "part.json"];

/// Loads whatever is there, and if it loads, asks every question of it.
fn exercise(folder: &Folder, calls: &[Value]) -> Case {
    let project = match Project::load(folder.path("reach.yaml")) {
        Ok(project) => project,
        Err(error) => {
            assert_names_place_and_fix(&error.to_string());
            return Case::Skipped;
        }
    };
    assert!(project.diff(&project).unwrap().changes.is_empty());

    let mut case = Case::Skipped;
    let caller = Caller::anonymous().with_subject("u").with_tenant("2");
    for tool in project.tools("r", &caller).unwrap() {
        let schema = &tool.input_schema;
        assert!(jsonschema::draft202012::meta::is_valid(schema), "{schema}");
        // A `readOnly` property rules its branch of a `oneOf` out, which the schema cannot show.
        let is_exact = !(schema.to_string().contains("oneOf") && has_read_only(folder));
        // A pattern may not compile, and the decision then refuses the values that it would judge.
        let published = jsonschema::draft202012::new(schema);

        for call in calls {
            let decision = project.decide("r", &caller, &tool.name, &call.to_string());
            if decision.unwrap().verdict != Verdict::Deny
                && is_exact
                && let Ok(published) = &published
            {
                assert!(published.is_valid(call), "{call} passed {schema}");
            }
        }
        case = Case::Checked;
    }
    case
}

/// As in `api.json:12: what is wrong (how to mend it)`.
fn assert_names_place_and_fix(error: &str) {
    static FORM: std::sync::LazyLock<Regex> = std::sync::LazyLock::new(|| {
        Regex::new(r"(?s)^\S*(api|part|reach)\.(json|yaml):\d+: .+ \(.+\)$").unwrap()
    });
    assert!(FORM.is_match(error), "{error}");
}

fn has_read_only(folder: &Folder) -> bool {
    SPEC_FILES.iter().any(|name| {
        let text = std::fs::read_to_string(folder.path(name));
        text.is_ok_and(|text| text.contains("readOnly"))
    })
}

const SYNTAX: &[&str] = &[
    "", "\n", "\r", "  ", "\t", ": ", "- ", "? ", "{", "}", "[", "]", ",", "\"", "'", "\\",
    "\\ud83d", "&a ", "*a", "<<: ", "!x ", "!!int ", "|", ">", "#", "---\n", "订", "\u{feff}",
    "0x", "1e9", "$ref",
];

#[test]
fn fuzz_the_tree_builder() {
    let runs = Runs {
        cases: 500,
        floor: 15,
    };
    let splices = vec((any::<Index>(), 0..4_usize, select(SYNTAX)), 1..5);
    let strategy = (cases(), select(&["api.json", "api.yaml"][..]), splices);

    holds(runs, strategy, |folder, (case, name, splices)| {
        let mut text = match name {
            "api.yaml" => block_yaml(&spec(&case)),
            _ => spec(&case).to_string(),
        };
        for (at, length, piece) in splices {
            let start = text.floor_char_boundary(at.index(text.len()));
            text.replace_range(start..text.ceil_char_boundary(start + length), piece);
        }
        let project = format!("specs: [{name}]\nroutes: {{r: ['*']}}");
        folder.write("reach.yaml", project).write(name, text);
        exercise(folder, &[json!({})])
    });
}

const REFERENCE_PARTS: &[&str] = &[
    "#",
    "/",
    "/s",
    "/S",
    "/T",
    "/0",
    "/allOf",
    "/properties",
    "/a",
    "/paths/~1things",
    "/post",
    "part.json",
    "../",
    "%2F",
    "~",
    "订",
];

const PLAUSIBLE_REFERENCES: &[&str] = &[
    "#/s/S",
    "#/s/T",
    "part.json",
    "part.json#/s/S",
    "api.json#/s/T",
    "#top",
];

/// A schema with a reference somewhere in it, or one that ends a chain of them.
fn links() -> impl Strategy<Value = Value> {
    let plausible = select(PLAUSIBLE_REFERENCES).prop_map(str::to_owned);
    let random = vec(select(REFERENCE_PARTS), 1..5).prop_map(|parts| parts.concat());
    let target = prop_oneof![4 => plausible, 1 => random];
    (target, any::<Index>()).prop_map(|(target, form)| {
        let to = json!({"$ref": target});
        let forms = [
            to.clone(),
            json!({"allOf": [to]}),
            json!({"oneOf": [to, {"type": "string"}]}),
            json!({"properties": {"a": to}}),
            json!({"items": to, "$anchor": "top"}),
            json!({"not": to}),
            json!({"$id": "x", "properties": {"b": to}}),
            json!({"readOnly": true}),
        ];
        form.get(&forms).clone()
    })
}

#[test]
fn fuzz_the_reference_resolver() {
    let runs = Runs {
        cases: 300,
        floor: 20,
    };
    let holder = select(&["body", "acc", "item", "op"][..]);
    let strategy = (vec(links(), 6), holder, vec(bodies(), 3));

    holds(runs, strategy, |folder, (links, holder, calls)| {
        let case = json!({
            "body": {"properties": {"a": links[0]}},
            holder: links[1],
            "doc": {"s": {"S": links[2], "T": links[3]}},
            "route": {"bind": {"b": "tenant"}},
        });
        folder.lay_out("", &case);
        let part = joined(vec![links[4].clone(), json!({"s": {"S": links[5]}})]);
        folder.write("part.json", part.to_string());
        exercise(folder, &calls)
    });
}

const KEYWORDS: &[&str] = &[
    "type",
    "enum",
    "required",
    "properties",
    "items",
    "allOf",
    "oneOf",
    "minimum",
    "exclusiveMinimum",
    "multipleOf",
    "maxLength",
    "pattern",
    "nullable",
    "readOnly",
    "dependencies",
    "default",
    "example",
    "if",
    "then",
    "prefixItems",
];

#[test]
fn fuzz_schema_conversion() {
    let runs = Runs {
        cases: 300,
        floor: 80,
    };
    let misused = (select(KEYWORDS), prop_oneof![values(), schemas()]);
    let noise = vec(misused, 0..3).prop_map(Value::from_iter);
    let strategy = (schemas(), schemas(), noise, vec(bodies(), 5));

    holds(runs, strategy, |folder, (schema, shared, noise, calls)| {
        let properties = json!({"a": joined(vec![schema, noise]), "b": {"$ref": "#/s/S"}});
        let case = json!({"body": {"properties": properties}, "doc": {"s": {"S": shared}}});
        folder.lay_out("", &case);
        exercise(folder, &calls)
    });
}

#[test]
fn a_further_condition_never_lets_a_call_through() {
    let runs = Runs {
        cases: 300,
        floor: 15,
    };
    let strategy = (
        schemas(),
        [conditions(BODY_PARAMS), conditions(BODY_PARAMS)],
        option::weighted(0.2, values()),
        vec(bodies(), 8),
    );

    holds(
        runs,
        strategy,
        |folder, (schema, conditions, odd, calls)| {
            let [mut first, second] = conditions;
            if let Some(value) = odd {
                first["value"] = value;
            }
            let case = |when: Value| {
                json!({
                    "body": {"properties": {"a": schema, "b": {"type": "number"}}},
                    "doc": {"s": {"S": {}}},
                    "acc": {"approval": {"when": when}},
                })
            };
            let fewer = load(folder, "base", &case(json!([first])));
            let more = load(folder, "head", &case(json!([second, first])));
            let (Some(fewer), Some(more)) = (fewer, more) else {
                return Case::Skipped;
            };

            for call in calls {
                let verdict = |project: &Project| {
                    let decision =
                        project.decide("r", &Caller::anonymous(), "act", &call.to_string());
                    decision.unwrap().verdict
                };
                match verdict(&fewer) {
                    Verdict::Deny => assert_eq!(verdict(&more), Verdict::Deny, "{call}"),
                    Verdict::Hold => assert_ne!(verdict(&more), Verdict::Allow, "{call}"),
                    _ => {}
                }
            }
            let changes = fewer.diff(&more).unwrap().changes;
            assert!(changes.iter().all(|change| change.witness.is_none()));
            Case::Checked
        },
    );
}
