//! Seeded properties over random projects. With `FUZZ_SECONDS` set, each keeps drawing fresh cases for that long.

use std::time::{Duration, Instant};

use acc_reach::{Caller, Effect, Project, Verdict};
use proptest::collection::vec;
use proptest::option;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::{Value, json};

use crate::support::{Folder, merge, pluck, spec, yaml};

fn holds<S: Strategy>(cases: u32, strategy: S, test: impl Fn(&Folder, S::Value)) {
    let seconds = std::env::var("FUZZ_SECONDS")
        .ok()
        .map(|seconds| seconds.parse().unwrap());
    let (folder, end, mut total) = (
        Folder::new(),
        Instant::now() + Duration::from_secs(seconds.unwrap_or(0)),
        0,
    );
    while total == 0 || Instant::now() < end {
        let rng_seed = if seconds.is_some() {
            RngSeed::Random
        } else {
            RngSeed::Fixed(1)
        };
        let mut runner = TestRunner::new(Config {
            cases,
            rng_seed,
            failure_persistence: None,
            ..Config::default()
        });
        let outcome = runner.run(&strategy, |case| {
            test(&folder, case);
            Ok(())
        });
        outcome.unwrap_or_else(|error| panic!("{error}"));
        total += cases;
    }
    println!("{total} cases");
}

fn one_of(flow: &str) -> impl Strategy<Value = Value> + Clone + use<> {
    select(yaml(flow).as_array().unwrap().clone())
}

fn merged(parts: Vec<Value>) -> Value {
    parts
        .into_iter()
        .flat_map(|part| part.as_object().unwrap().clone())
        .collect()
}

fn values() -> impl Strategy<Value = Value> + Clone {
    let leaf = one_of("[null, true, false, -1, 0, 1, 1.5, 2, 3, 4, '', a, ab, b, abc]");
    leaf.prop_recursive(2, 6, 2, |inner| {
        prop_oneof![
            vec(inner.clone(), 0..3).prop_map(Value::from),
            vec((select(&["a", "b", "A"][..]), inner), 0..3).prop_map(Value::from_iter)
        ]
    })
}

fn schemas() -> impl Strategy<Value = Value> + Clone {
    let typed = one_of(
        "[{}, {type: integer}, {type: number}, {type: number}, {type: string}, {type: boolean}, {type: [integer, string]}, {type: array}, {type: object}]",
    );
    let keyword = one_of(
        "[{minimum: 1}, {minimum: 2}, {exclusiveMinimum: 1}, {maximum: 2}, {maximum: 3}, {multipleOf: 2}, {minLength: 2}, {maxLength: 2}, {pattern: ^a},
          {enum: [1, 2, a]}, {enum: [a, b]}, {const: 2}, {nullable: true}, {default: 1}, {default: 3}, {default: a}, {readOnly: true}, {required: [a]},
          {additionalProperties: false}, {minItems: 1}, {uniqueItems: true}, {maxProperties: 1}, {$ref: '#/s/S'}]",
    );
    let leaf = (typed, vec(keyword.clone(), 0..3))
        .prop_map(|(typed, more)| merged([vec![typed], more].concat()));
    leaf.prop_recursive(3, 8, 2, move |inner| {
        let composed = prop_oneof![
            3 => vec((select(&["a", "b"][..]), inner.clone()), 1..3).prop_map(|properties| json!({"properties": Value::from_iter(properties)})),
            2 => (select(&["allOf", "anyOf", "oneOf"][..]), vec(inner.clone(), 1..3)).prop_map(|(keyword, parts)| json!({keyword: parts})),
            1 => (select(&["items", "not", "additionalProperties"][..]), inner.clone()).prop_map(|(keyword, part)| json!({keyword: part})),
            1 => inner.prop_map(|part| json!({"patternProperties": {"^a": part}})),
        ];
        (composed, vec(keyword.clone(), 0..2)).prop_map(|(composed, more)| merged([vec![composed], more].concat()))
    })
}

fn conditions() -> impl Strategy<Value = Value> + Clone {
    let test = one_of(
        "[{op: '>', value: 1}, {op: '>', value: 2}, {op: '>=', value: 2}, {op: '<', value: 1.5}, {op: '<=', value: 0}, {op: '==', value: 2}, {op: '==', value: a},
          {op: '!=', value: 1}, {op: '!=', value: a}, {op: in, value: [1, 3]}, {op: in, value: [a, b]}, {op: contains, value: a}, {op: contains, value: ab}, {op: exists}]",
    );
    (select(&["a", "a", "b", "a.a"][..]), test)
        .prop_map(|(param, test)| merged(vec![json!({"param": param}), test]))
}

/// One part of a project, as a patch.
fn edits() -> impl Strategy<Value = Value> + Clone {
    prop_oneof![
        3 => (select(&["a", "b"][..]), schemas()).prop_map(|(name, schema)| json!({"body": {"properties": {name: schema}}})),
        1 => schemas().prop_map(|schema| json!({"doc": {"s": {"S": schema}}})),
        3 => vec(conditions(), 0..3).prop_map(|when| json!({"acc": {"approval": {"when": when}}})),
        2 => one_of("[{body: {required: [a]}}, {body: {required: []}}, {body: {minProperties: 1}}, {op: {requestBody: {required: false}}}, {acc: {approval: {required: true}}}, {acc: {approval: {required: false}}},
            {acc: {subject: {required: true}}}, {acc: {subject: {required: false}}}, {acc: {risk: {level: high}}}, {route: {hold_at_risk: high}}, {route: {subject: required}},
            {route: {subject: optional}}, {route: {bind: {b: tenant}}}, {route: {bind: {a.b: tenant}}}]"),
    ]
}

fn edited(mut case: Value, edits: Vec<Value>) -> Value {
    edits.into_iter().for_each(|edit| merge(&mut case, edit));
    case
}

fn cases() -> impl Strategy<Value = Value> + Clone {
    let start = yaml(
        "{body: {properties: {a: {type: [number, string]}, b: {type: integer}}}, doc: {s: {S: {}}}}",
    );
    vec(edits(), 0..5).prop_map(move |edits| edited(start.clone(), edits))
}

fn load(folder: &Folder, side: &str, case: &Value) -> Option<Project> {
    folder.lay_out(&format!("{side}/"), case);
    Project::load(folder.path(side).join("reach.yaml")).ok()
}

/// How far a call gets. A flat and a wrapped body are the same call, so both spellings are tried.
fn ease(project: &Project, caller: &Caller, body: &Value) -> u8 {
    let spellings = [body.to_string(), json!({"body": body}).to_string()];
    let verdicts = spellings.map(|arguments| {
        project
            .decide("r", caller, "act", &arguments)
            .unwrap()
            .verdict
    });
    if verdicts.contains(&Verdict::Allow) {
        2
    } else {
        verdicts.contains(&Verdict::Hold).into()
    }
}

/// The bodies with which BASE makes the request that `body` does in HEAD, where new bindings fill in the tenant.
fn same_requests(body: &Value, old: &Value, new: &Value) -> Vec<Value> {
    let is_new =
        |key: &&str| old["route"]["bind"][key].is_null() && !new["route"]["bind"][key].is_null();
    ["b", "a.b"]
        .into_iter()
        .filter(is_new)
        .fold(vec![body.clone()], |bodies, key| {
            let patches = [json!(2), json!("2")].map(|tenant| {
                key.rsplit('.')
                    .fold(tenant, |inner, name| json!({name: inner}))
            });
            let filled = bodies.iter().flat_map(|body| {
                patches
                    .clone()
                    .map(|patch| edited(body.clone(), vec![patch]))
            });
            filled.chain(bodies.clone()).collect()
        })
}

fn bodies() -> impl Strategy<Value = Value> {
    let field = |name: &'static str, chance: f64| {
        option::weighted(chance, values().prop_map(move |value| (name, value)))
    };
    [field("a", 0.8), field("b", 0.3), field("A", 0.05)]
        .prop_map(|fields| fields.into_iter().flatten().collect())
}

#[test]
fn no_call_gets_easier_without_a_widened_change() {
    holds(
        120,
        (
            cases(),
            vec(edits(), 1..3),
            any::<bool>(),
            vec(bodies(), 12),
        ),
        |folder, (one, edits, is_reversed, bodies)| {
            let other = edited(one.clone(), edits);
            let (old, new) = if is_reversed {
                (other, one)
            } else {
                (one, other)
            };
            let (Some(base), Some(head)) = (load(folder, "base", &old), load(folder, "head", &new))
            else {
                return;
            };
            let (diff, anonymous) = (
                base.diff(&head).unwrap(),
                Caller::anonymous().with_tenant("2"),
            );
            let callers = [anonymous.clone().with_subject("u"), anonymous];
            for witness in diff
                .changes
                .iter()
                .filter_map(|change| change.witness.as_ref())
                .filter(|_| old["route"]["bind"].is_null() && new["route"]["bind"].is_null())
            {
                let verdicts = [&base, &head].map(|side| {
                    side.decide("r", &callers[0], "act", &witness.to_string())
                        .unwrap()
                        .verdict
                });
                assert_eq!(verdicts, [Verdict::Hold, Verdict::Allow], "{witness}");
            }
            for (caller, body) in callers
                .iter()
                .flat_map(|caller| bodies.iter().map(move |body| (caller, body)))
                .filter(|_| !diff.is_widened())
            {
                let before = same_requests(body, &old, &new)
                    .iter()
                    .map(|same| ease(&base, caller, same))
                    .max()
                    .unwrap();
                assert!(
                    ease(&head, caller, body) <= before,
                    "{body} from {old} to {new}"
                );
            }
        },
    );
}

fn reversed(value: &Value) -> Value {
    match value {
        Value::Object(members) => members
            .iter()
            .rev()
            .map(|(key, member)| (key.clone(), reversed(member)))
            .collect(),
        Value::Array(items) => items.iter().map(reversed).collect(),
        other => other.clone(),
    }
}

#[test]
fn key_order_and_syntax_change_no_tool_and_no_diff() {
    holds(150, cases(), |folder, case| {
        let (base, _) = (load(folder, "base", &case), load(folder, "head", &case));
        let block_yaml: serde_yaml::Value =
            serde_yaml::from_str(&reversed(&spec(&case)).to_string()).unwrap();
        folder
            .write("head/api.yaml", serde_yaml::to_string(&block_yaml).unwrap())
            .replace("head/reach.yaml", "api.json", "api.yaml");
        let head = Project::load(folder.path("head/reach.yaml")).ok();
        assert_eq!(base.is_some(), head.is_some());
        let Some((base, head)) = base.zip(head) else {
            return;
        };
        let tools = |project: &Project| {
            format!(
                "{:?}",
                project
                    .tools("r", &Caller::anonymous().with_subject("u"))
                    .unwrap()
            )
        };
        assert_eq!(tools(&base), tools(&head));
        let effects: Vec<Effect> = [&base, &head]
            .iter()
            .flat_map(|other| base.diff(other).unwrap().changes)
            .map(|change| change.effect)
            .collect();
        assert_eq!(effects, [], "{case}");
    });
}

#[test]
fn a_route_never_sees_a_denied_disabled_or_invalid_tool() {
    let (scopes, patterns) = (
        select(&["a", "a.b", "a.b.c", "ab.c", "b.c"][..]),
        select(&["*", "a", "a.*", "a.b", "a.b.*", "b.*"][..]),
    );
    let states = one_of(
        "[{}, {}, {enabled: false}, {version: 2}, {risk: {level: none}}, {approval: {when: [{param: gone, op: exists}]}}]",
    );
    holds(
        60,
        (
            vec((scopes, states), 1..8),
            vec(patterns.clone(), 0..3),
            vec(patterns, 0..2),
        ),
        |folder, (blocks, allow, deny)| {
            let operation = |index: usize| json!({"get": {"x-agent-capability": edited(json!({"version": 1, "enabled": true, "scope": blocks[index].0}), vec![blocks[index].1.clone()])}});
            let paths: Value = (0..blocks.len())
                .map(|index| (format!("/t{index}"), operation(index)))
                .collect();
            folder.lay_out("", &json!({"acc": null, "doc": {"paths": paths}, "route": {"allow": allow, "deny": deny}}));
            let matches = |patterns: &[&str], scope: &str| {
                patterns.iter().any(|pattern| {
                    pattern
                        .strip_suffix('*')
                        .map_or(*pattern == scope, |prefix| scope.starts_with(prefix))
                })
            };
            let expected = blocks.iter().enumerate().filter(|(_, (scope, state))| {
                *state == json!({}) && matches(&allow, scope) && !matches(&deny, scope)
            });
            assert_eq!(
                pluck(&folder.tools().into(), "name"),
                expected
                    .map(|(index, _)| format!("get_t{index}"))
                    .collect::<Vec<_>>()
            );
        },
    );
}

/// Loads whatever is there, and if it loads, asks every question of it.
fn exercise(folder: &Folder, calls: &[Value]) {
    let Ok(project) = Project::load(folder.path("reach.yaml"))
        .inspect_err(|error| assert!(!error.to_string().is_empty()))
    else {
        return;
    };
    let caller = Caller::anonymous().with_subject("u").with_tenant("2");
    for tool in project.tools("r", &caller).unwrap() {
        assert!(
            jsonschema::draft202012::meta::is_valid(&tool.input_schema),
            "{}",
            tool.input_schema
        );
        // A `readOnly` property rules its branch of a `oneOf` out, which the published schema cannot show.
        let marks = |name: &str| {
            std::fs::read_to_string(folder.path(name)).is_ok_and(|text| text.contains("readOnly"))
        };
        if tool.input_schema.to_string().contains("oneOf")
            && ["api.json", "api.yaml", "part.json"].into_iter().any(marks)
        {
            calls.iter().for_each(|call| {
                _ = project
                    .decide("r", &caller, &tool.name, &call.to_string())
                    .unwrap()
            });
            continue;
        }
        for call in calls {
            if project
                .decide("r", &caller, &tool.name, &call.to_string())
                .unwrap()
                .verdict
                != Verdict::Deny
            {
                assert!(
                    jsonschema::draft202012::new(&tool.input_schema)
                        .map_or(true, |schema| schema.is_valid(call)),
                    "{call}"
                );
            }
        }
    }
    assert!(project.diff(&project).unwrap().changes.is_empty());
}

#[test]
fn fuzz_the_tree_builder() {
    let pieces = [
        "", "\n", "\r", "  ", "\t", ": ", "- ", "? ", "{", "}", "[", "]", ",", "\"", "'", "\\",
        "\\ud83d", "&a ", "*a", "<<: ", "!x ", "!!int ", "|", ">", "#", "---\n", "订", "\u{feff}",
        "0x", "1e9", "$ref",
    ];
    holds(
        500,
        (
            cases(),
            any::<bool>(),
            vec(
                (
                    any::<prop::sample::Index>(),
                    0..4_usize,
                    select(pieces.to_vec()),
                ),
                1..5,
            ),
        ),
        |folder, (case, is_yaml, splices)| {
            let name = if is_yaml { "api.yaml" } else { "api.json" };
            let block_yaml = || {
                serde_yaml::to_string(
                    &serde_yaml::from_str::<serde_yaml::Value>(&spec(&case).to_string()).unwrap(),
                )
                .unwrap()
            };
            let mut text = if is_yaml {
                block_yaml()
            } else {
                spec(&case).to_string()
            };
            for (at, length, piece) in splices {
                let start = text.floor_char_boundary(at.index(text.len()));
                text.replace_range(start..text.ceil_char_boundary(start + length), piece);
            }
            folder
                .write(
                    "reach.yaml",
                    format!("specs: [{name}]\nroutes: {{r: ['*']}}"),
                )
                .write(name, text);
            exercise(folder, &[json!({})]);
        },
    );
}

#[test]
fn fuzz_the_reference_resolver() {
    let reference = vec(
        select(
            &[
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
            ][..],
        ),
        1..5,
    );
    let plausible = select(
        &[
            "#/s/S",
            "#/s/T",
            "part.json",
            "part.json#/s/S",
            "api.json#/s/T",
            "#top",
        ][..],
    )
    .prop_map(str::to_owned);
    let link = (
        prop_oneof![4 => plausible, 1 => reference.prop_map(|parts| parts.concat())],
        0..8,
    )
        .prop_map(|(target, form)| {
            let to = json!({"$ref": target});
            [
                to.clone(),
                json!({"allOf": [to]}),
                json!({"oneOf": [to, {"type": "string"}]}),
                json!({"properties": {"a": to}}),
                json!({"items": to, "$anchor": "top"}),
                json!({"not": to}),
                json!({"$id": "x", "properties": {"b": to}}),
                json!({"readOnly": true}),
            ][form as usize]
                .clone()
        });
    holds(
        300,
        (
            vec(link, 6),
            select(&["body", "acc", "item", "op"][..]),
            vec(bodies(), 3),
        ),
        |folder, (links, holder, calls)| {
            folder.lay_out("", &json!({"body": {"properties": {"a": links[0]}}, holder: links[1], "doc": {"s": {"S": links[2], "T": links[3]}}, "route": {"bind": {"b": "tenant"}}}));
            folder.write(
                "part.json",
                merged(vec![links[4].clone(), json!({"s": {"S": links[5]}})]).to_string(),
            );
            exercise(folder, &calls);
        },
    );
}

#[test]
fn fuzz_schema_conversion() {
    let keywords = [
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
    let noise = vec(
        (select(keywords.to_vec()), prop_oneof![values(), schemas()]),
        0..3,
    )
    .prop_map(Value::from_iter);
    holds(
        300,
        (schemas(), schemas(), noise, vec(bodies(), 5)),
        |folder, (schema, shared, noise, calls)| {
            folder.lay_out("", &json!({"body": {"properties": {"a": merged(vec![schema, noise]), "b": {"$ref": "#/s/S"}}}, "doc": {"s": {"S": shared}}}));
            exercise(folder, &calls);
        },
    );
}

#[test]
fn fuzz_conditions() {
    holds(
        300,
        (
            schemas(),
            conditions(),
            option::weighted(0.2, values()),
            conditions(),
            vec(bodies(), 8),
        ),
        |folder, (schema, mut first, odd_value, second, bodies)| {
            odd_value
                .into_iter()
                .for_each(|value| first["value"] = value);
            let case = |when: Value| json!({"body": {"properties": {"a": schema, "b": {"type": "number"}}}, "doc": {"s": {"S": {}}}, "acc": {"approval": {"when": when}}});
            let (Some(fewer), Some(more)) = (
                load(folder, "base", &case(json!([first]))),
                load(folder, "head", &case(json!([second, first]))),
            ) else {
                return;
            };
            // A further condition never makes a call easier, and the diff knows it.
            bodies.iter().for_each(|body| {
                assert!(
                    ease(&more, &Caller::anonymous(), body)
                        <= ease(&fewer, &Caller::anonymous(), body),
                    "{body}"
                )
            });
            assert!(
                fewer
                    .diff(&more)
                    .unwrap()
                    .changes
                    .iter()
                    .all(|change| change.witness.is_none())
            );
        },
    );
}
