//! Random values, schemas and conditions, over so few names and numbers that they often meet.

use acc_reach::Project;
use proptest::collection::vec;
use proptest::option;
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};

use crate::support::{Folder, merge, yaml};

/// One item of a YAML list.
pub fn one_of(list: &str) -> impl Strategy<Value = Value> + Clone + use<> {
    select(yaml(list).as_array().unwrap().clone())
}

/// One object with the members of all of `parts`.
pub fn joined(parts: Vec<Value>) -> Value {
    let members = |part: Value| part.as_object().unwrap().clone();
    parts.into_iter().flat_map(members).collect()
}

pub fn edited(mut case: Value, edits: impl IntoIterator<Item = Value>) -> Value {
    for edit in edits {
        merge(&mut case, edit);
    }
    case
}

pub fn values() -> impl Strategy<Value = Value> + Clone {
    let leaf = one_of("[null, true, false, -1, 0, 1, 1.5, 2, 3, 4, '', a, ab, b, abc]");
    leaf.prop_recursive(2, 6, 2, |inner| {
        let member = (select(&["a", "b", "A"][..]), inner.clone());
        prop_oneof![
            vec(inner, 0..3).prop_map(Value::from),
            vec(member, 0..3).prop_map(Value::from_iter),
        ]
    })
}

const TYPES: &str = "
- {}
- {type: integer}
- {type: number}
- {type: number}
- {type: string}
- {type: boolean}
- {type: [integer, string]}
- {type: array}
- {type: object}
";

const KEYWORDS: &str = "
- {minimum: 1}
- {minimum: 2}
- {exclusiveMinimum: 1}
- {maximum: 2}
- {maximum: 3}
- {multipleOf: 2}
- {minLength: 2}
- {maxLength: 2}
- {pattern: ^a}
- {enum: [1, 2, a]}
- {enum: [a, b]}
- {const: 2}
- {nullable: true}
- {default: 1}
- {default: 3}
- {default: a}
- {readOnly: true}
- {required: [a]}
- {additionalProperties: false}
- {minItems: 1}
- {uniqueItems: true}
- {maxProperties: 1}
- {$ref: '#/s/S'}
";

/// They may refer to `#/s/S`, which the document must then have.
pub fn schemas() -> impl Strategy<Value = Value> + Clone {
    let keyword = one_of(KEYWORDS);
    let with_keywords = |(first, more): (Value, Vec<Value>)| joined([vec![first], more].concat());
    let leaf = (one_of(TYPES), vec(keyword.clone(), 0..3)).prop_map(with_keywords);

    leaf.prop_recursive(3, 8, 2, move |inner| {
        let object = vec((select(&["a", "b"][..]), inner.clone()), 1..3)
            .prop_map(|properties| json!({"properties": Value::from_iter(properties)}));
        let combinator = select(&["allOf", "anyOf", "oneOf"][..]);
        let combined = (combinator, vec(inner.clone(), 1..3))
            .prop_map(|(keyword, parts)| json!({keyword: parts}));
        let wrapper = select(&["items", "not", "additionalProperties"][..]);
        let wrapped = (wrapper, inner.clone()).prop_map(|(keyword, part)| json!({keyword: part}));
        let by_pattern = inner.prop_map(|part| json!({"patternProperties": {"^a": part}}));

        let composed = prop_oneof![3 => object, 2 => combined, 1 => wrapped, 1 => by_pattern];
        (composed, vec(keyword.clone(), 0..2)).prop_map(with_keywords)
    })
}

const TESTS: &str = "
- {op: '>', value: 1}
- {op: '>', value: 2}
- {op: '>=', value: 2}
- {op: '<', value: 1.5}
- {op: '<=', value: 0}
- {op: '==', value: 2}
- {op: '==', value: a}
- {op: '!=', value: 1}
- {op: '!=', value: a}
- {op: in, value: [1, 3]}
- {op: in, value: [a, b]}
- {op: contains, value: a}
- {op: contains, value: ab}
- {op: exists}
";

pub fn conditions(params: &'static [&'static str]) -> impl Strategy<Value = Value> + Clone {
    (select(params), one_of(TESTS))
        .prop_map(|(param, test)| joined(vec![json!({"param": param}), test]))
}

pub const BODY_PARAMS: &[&str] = &["a", "a", "b", "a.a"];

const PLAIN_EDITS: &str = "
- {body: {required: [a]}}
- {body: {minProperties: 1}}
- {op: {requestBody: {required: false}}}
- {acc: {approval: {required: true}}}
- {acc: {subject: {required: true}}}
- {acc: {risk: {level: high}}}
- {route: {hold_at_risk: high}}
- {route: {subject: required}}
- {route: {bind: {b: tenant}}}
- {route: {bind: {a.b: tenant}}}
";

/// Projects with one tool that takes a JSON body, as [`Folder::lay_out`] reads them.
pub fn cases() -> impl Strategy<Value = Value> + Clone {
    let start = yaml(
        "
        body: {properties: {a: {type: [number, string]}, b: {type: integer}}}
        doc: {s: {S: {}}}
        ",
    );
    let field = (select(&["a", "b"][..]), schemas())
        .prop_map(|(name, schema)| json!({"body": {"properties": {name: schema}}}));
    let shared = schemas().prop_map(|schema| json!({"doc": {"s": {"S": schema}}}));
    let rules = vec(conditions(BODY_PARAMS), 0..3)
        .prop_map(|when| json!({"acc": {"approval": {"when": when}}}));
    let edit = prop_oneof![3 => field, 1 => shared, 3 => rules, 2 => one_of(PLAIN_EDITS)];
    vec(edit, 0..5).prop_map(move |edits| edited(start.clone(), edits))
}

/// An object that has each of the named members with the chance beside it.
pub fn objects<const N: usize>(
    members: [(&'static str, f64, BoxedStrategy<Value>); N],
) -> impl Strategy<Value = Value> {
    let maybe = |(name, chance, values): (&'static str, f64, BoxedStrategy<Value>)| {
        option::weighted(chance, values.prop_map(move |value| (name, value)))
    };
    let members = members.map(maybe);
    members.prop_map(|members| members.into_iter().flatten().collect())
}

pub fn bodies() -> impl Strategy<Value = Value> {
    objects([
        ("a", 0.8, values().boxed()),
        ("b", 0.3, values().boxed()),
        ("A", 0.05, values().boxed()),
    ])
}

/// None if the case has an invalid declaration, as many random ones do.
pub fn load(folder: &Folder, side: &str, case: &Value) -> Option<Project> {
    folder.lay_out(&format!("{side}/"), case);
    Project::load(folder.path(side).join("reach.yaml")).ok()
}
