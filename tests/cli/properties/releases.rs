//! Random releases of one project, and random calls to its tool.
//!
//! The tool is `POST /things/{id}`. It has query and header parameters, a JSON or form body and
//! sibling paths, and two routes see it, each with rules of its own. They also see a second tool that
//! has every input, so that a rule without `match` may skip the first. A release is the starting point below with some of a list
//! of edits, so that going from one release to the next both makes edits and undoes them.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use serde_json::{Value, json};

use super::generate::{conditions, edited, joined, objects, one_of, schemas, values};
use super::rules::{rules, selectors};
use crate::support::yaml;

pub const ROUTES: [&str; 2] = ["r", "s"];
pub const PARAMETERS: [&str; 5] = ["id", "q", "f", "g", "h"];

const START: &str = "
parameters:
  id: {in: path, required: true, schema: {type: [integer, string]}}
  q: {in: query, schema: {type: [number, string]}}
  f: {in: query, schema: {type: object, properties: {a: {type: [number, string]}}}}
  h: {in: header, schema: {type: [number, string]}}
media: application/json
body: {properties: {a: {type: [number, string]}, b: {type: integer}}}
encoding: {}
acc: {}
siblings: {}
shared: {}
security: []
routes:
  r: {allow: [thing.*]}
  s: {allow: [thing.*]}
";

const OTHER_TOOL: &str = "
operationId: other
x-agent-capability: {version: 1, enabled: true, scope: thing.other}
parameters:
  - {name: id, in: query, schema: {}}
  - {name: q, in: query, schema: {}}
  - {name: h, in: query, schema: {}}
  - {name: b, in: query, schema: {}}
  - {name: a, in: query, schema: {properties: {a: {}}}, style: deepObject}
  - {name: f, in: query, schema: {properties: {a: {}}}, style: deepObject}
";

const PARAMETER_EDITS: &str = "
- {id: {schema: {type: integer}}}
- {id: {schema: {type: integer, minimum: 2}}}
- {id: {schema: {type: string, enum: [a, mine]}}}
- {id: {schema: {type: string, enum: [a, b]}}}
- {id: {schema: {type: string, pattern: '^[a-b]+$'}}}
- {id: {schema: {type: string, pattern: '^[A-Z]+$'}}}
- {id: {schema: {type: string, pattern: '^m[a-z]{3}$'}}}
- {id: {style: label}}
- {q: null}
- {q: {required: true}}
- {q: {allowEmptyValue: true}}
- {q: {allowEmptyValue: true, schema: {default: a}}}
- {q: {schema: {type: array}}}
- {q: {schema: {type: array}, explode: false}}
- {q: {schema: {pattern: '('}}}
- {f: {style: deepObject}}
- {f: {explode: false}}
- {f: {schema: {additionalProperties: false}}}
- {f: {schema: {type: [object, array]}}}
- {f: {schema: {properties: {A: {type: integer}}}}}
- {f: {schema: {properties: {b: {type: integer}}}}}
- {f: {schema: {properties: {b: {readOnly: true}}}}}
- {f: {schema: {properties: {B: {}}}}}
- {f: {schema: {properties: {'b[]': {}}}}}
- {f: {schema: {properties: {q: {}}}}}
- {g: {in: query, schema: {type: object}}}
- {g: {in: query, schema: {type: object}, style: deepObject}}
- {h: null}
- {h: {in: query}}
- {h: {schema: {type: array}}}
";

const SPEC_EDITS: &str = "
- {media: application/x-www-form-urlencoded}
- {media: application/x-www-form-urlencoded, encoding: {a: {style: form, explode: true}}}
- {media: application/x-www-form-urlencoded, encoding: {a: {style: form, explode: false}}}
- {media: multipart/form-data}
- {body: {required: [a]}}
- {body: {maxProperties: 5}}
- {body: {additionalProperties: false}}
- {body: {properties: {b: null}}}
- {body: {properties: {b: {readOnly: true}}}}
- {body: {properties: {A: {}}}}
- {body: {properties: {a: {type: object, properties: {a: {type: [number, string]}}}}}}
- {body: {if: {required: [b], properties: {b: {const: 2}}}, then: {properties: {a: {maximum: 1}}}}}
- {body: {not: {required: [a, b]}}}
- {body: {dependentRequired: {b: [a]}}}
- {body: {anyOf: [{properties: {a: {properties: {b: {readOnly: true}}}}}, {}]}}
- {body: {required: [a], properties: {a: {type: null, required: [a], properties: {a: {enum: [1, a]}}}}}}
- {security: [{key: []}]}
- {acc: {approval: {required: true}}}
- {acc: {subject: {required: true}}}
- {acc: {risk: {level: high}}}
";

const SIBLINGS: &str = "
- {/things/mine: {get: {}}}
- {/things/mine: {post: {}}}
- {/things/1: {post: {}}}
- {'/things/{x}.json': {post: {}}}
- {'/things/{x}/sub': {post: {}}}
- {'/things/{x}/{y}': {post: {}}}
- {/things/a/sub: {get: {}}}
- {/things/mine: {$ref: '#/shared/nothing'}}
";

const ROUTE_EDITS: &str = "
- {hold_at_risk: high}
- {hold_at_risk: medium}
- {max_risk: medium}
- {subject: required}
- {bind: {b: tenant}}
- {bind: {b: tenant}}
- {bind: {a.b: tenant}}
- {bind: {f.b: tenant}}
- {bind: {t: tenant}}
- {bind: {x-t: tenant}}
- {bind: {q: tenant}}
- {bind: {id: tenant}}
- {bind: {h: tenant}}
";

/// One change to the starting point, as a JSON merge patch.
fn edits() -> impl Strategy<Value = Value> {
    let parameter = one_of(PARAMETER_EDITS).prop_map(|edit| json!({"parameters": edit}));
    let parameter_schema = (select(&["q", "f", "h"][..]), schemas())
        .prop_map(|(name, schema)| json!({"parameters": {name: {"schema": schema}}}));
    let field_schema = (select(&["a", "b"][..]), schemas())
        .prop_map(|(name, schema)| json!({"body": {"properties": {name: schema}}}));
    let shared_schema = schemas().prop_map(|schema| json!({"shared": schema}));
    let approval = vec(
        conditions(&["a", "a", "a.a", "q", "q", "f.a", "f.a", "h", "id"]),
        1..3,
    )
    .prop_map(|when| json!({"acc": {"approval": {"when": when}}}));
    let sibling = one_of(SIBLINGS).prop_map(|path| json!({"siblings": path}));
    let route = (select(&ROUTES[..]), one_of(ROUTE_EDITS))
        .prop_map(|(name, edit)| json!({"routes": {name: edit}}));
    // A patch replaces a list, so each rule stands in one. Two in the same slot are an edit to it.
    let rule = (select(&ROUTES[..]), select(&["1", "2"][..]), rules())
        .prop_map(|(name, slot, rule)| json!({"routes": {name: {"rules": {slot: [rule]}}}}));
    let selection = (select(&["only", "except"][..]), selectors())
        .prop_map(|(key, selector)| json!({"routes": {"r": {key: as_list(selector)}}}));
    prop_oneof![
        12 => rule,
        1 => selection,
        6 => parameter,
        1 => parameter_schema,
        2 => field_schema,
        1 => shared_schema,
        4 => one_of(SPEC_EDITS),
        4 => approval,
        3 => sibling,
        4 => route,
    ]
}

fn as_list(selector: Value) -> Value {
    if selector.is_array() {
        selector
    } else {
        json!([selector])
    }
}

/// `N` releases, each of which makes or undoes an edit or two after the one before.
pub fn releases<const N: usize>() -> impl Strategy<Value = [Value; N]> {
    let first = vec((edits(), prop::bool::weighted(0.7)), 2..9);
    let steps = vec(vec(any::<Index>(), 1..3), N);
    (first, steps).prop_map(|(mut edits, steps)| {
        std::array::from_fn(|release| {
            for index in &steps[release] {
                let (_, is_made) = index.get_mut(&mut edits);
                *is_made = !*is_made;
            }
            let made = edits.iter().filter(|(_, is_made)| *is_made);
            let patches = made.map(|(patch, _)| patch.clone());
            as_case(&edited(yaml(START), patches))
        })
    })
}

/// A release as [`crate::support::Folder::lay_out`] reads it.
fn as_case(release: &Value) -> Value {
    let mut parameters = Vec::new();
    for (name, fields) in release["parameters"].as_object().unwrap() {
        parameters.push(joined(vec![json!({"name": name}), fields.clone()]));
    }
    let media = release["media"].as_str().unwrap();
    let content = json!({media: {"schema": release["body"], "encoding": release["encoding"]}});
    let key = json!({"type": "apiKey", "in": "query", "name": "t"});
    let mut document = json!({
        "paths": release["siblings"],
        "s": {"S": release["shared"]},
    });
    document["paths"]["/other"]["post"] = yaml(OTHER_TOOL);
    if release["security"] != json!([]) {
        document["security"] = release["security"].clone();
        document["components"] = json!({"securitySchemes": {"key": key}});
    }

    let mut routes = release["routes"].clone();
    for name in ROUTES {
        let slots = routes[name]["rules"]
            .as_object()
            .cloned()
            .unwrap_or_default();
        routes[name]["rules"] = slots.values().map(|slot| slot[0].clone()).collect();
    }
    json!({
        "path": "/things/{id}",
        "params": parameters,
        "acc": release["acc"],
        "op": {"requestBody": {"required": true, "content": content}},
        "doc": document,
        "config": {"labels": {"grave": {"risk": ["high"]}}, "routes": routes},
    })
}

/// Calls with each parameter, and each field of the body, under its own name.
pub fn calls() -> impl Strategy<Value = Value> {
    let id = one_of("[1, 2, 2, 2, a, a, b, mine, MINE, a.json, a/sub, a/b]");
    let plain = one_of("[0, 1, 2, 3, 1.5, '', '2', '1.5', a, ab, b]");
    let list =
        one_of("[[], [''], [a], ['a,b'], [1], [1, 3], [a, b], [[2]], [null], [{a: 3}], [{b: 1}]]");
    let key = select(&["a", "a", "A", "b", "B", "b[]", "q", "t", "x_t", "h"][..]);
    let object = vec((key, plain.clone()), 0..3).prop_map(Value::from_iter);

    let mostly_plain = prop_oneof![6 => plain.clone(), 2 => list.clone(), 1 => values()];
    let mostly_object = prop_oneof![8 => object.clone(), 1 => list.clone(), 1 => values()];
    let anything = prop_oneof![6 => plain, 2 => object.clone(), 1 => list, 2 => values()];
    objects([
        ("id", 0.9, id.boxed()),
        ("q", 0.3, mostly_plain.clone().boxed()),
        ("f", 0.4, mostly_object.boxed()),
        ("g", 0.05, object.boxed()),
        ("h", 0.15, mostly_plain.boxed()),
        ("a", 0.45, anything.clone().boxed()),
        ("b", 0.15, one_of("[1, 2, 3, a]").boxed()),
        ("A", 0.05, anything.clone().boxed()),
        ("t", 0.03, anything.boxed()),
    ])
}
