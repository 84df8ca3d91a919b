//! Random rules and selectors for the routes of [`super::releases`].

use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};

use super::generate::{joined, one_of};

const INPUTS: &[&str] = &["a", "a", "a", "b", "a.a", "q", "q", "q", "f.a", "h", "id"];

const CONSTRAINTS: &str = "
- {one_of: [1, 2]}
- {one_of: [2, a]}
- {one_of: [a, b, 'a,b', '']}
- {one_of: [1, '2', null]}
- {max: 1}
- {max: 2}
- {min: 1.5}
- {min: 1, max: 3}
- {matches: 'a'}
- {matches: 'a.*'}
- {matches: '[0-9b]*'}
- {matches: '[0-9]', max: 2}
";

const SELECTORS: &str = "
- {tools: [act]}
- {tools: ['*']}
- {tools: [other]}
- {scopes: [thing.write]}
- {risk: [medium]}
- {risk: [high]}
- {methods: [post], writes: true}
- {labels: [grave]}
- {not: {labels: [grave]}}
- [{methods: [DELETE]}, {not: {risk: [high]}}]
";

const FOR_ANY_TOOL: &str = "
- {hold: true}
- {total: {param: a, max: 1, window: 1d}}
- {total: {param: a, max: 2, window: 1d}}
- {total: {param: q, max: 2, window: 1h}}
";

const FOR_MATCHED_TOOLS: &str = "
- {arguments: []}
- {arguments: [a]}
- {arguments: [a, b]}
- {arguments: [a, q]}
- {arguments: [f, h]}
- {arguments: [a, b, q, f]}
- {returns: [a]}
";

pub fn selectors() -> impl Strategy<Value = Value> + Clone {
    one_of(SELECTORS)
}

pub fn rules() -> impl Strategy<Value = Value> + Clone {
    let constraint = (one_of(CONSTRAINTS), any::<bool>())
        .prop_map(|(limits, is_optional)| joined(vec![limits, json!({"optional": is_optional})]));
    let unless = (
        select(&["deny_unless", "hold_unless"][..]),
        select(INPUTS),
        constraint,
    )
        .prop_map(|(key, input, constraint)| json!({key: {input: constraint}}));
    // The soundness properties tell a value that was filled in by its being one of these.
    let pin = (select(INPUTS), one_of("[2, 2, '2']"))
        .prop_map(|(input, value)| json!({"pin": {input: value}}));

    let for_any_tool = prop_oneof![6 => unless, 2 => pin, 1 => one_of(FOR_ANY_TOOL)];
    let any_clause = prop_oneof![for_any_tool.clone(), one_of(FOR_MATCHED_TOOLS)];
    let selector = prop_oneof![2 => one_of("[{tools: [act]}]"), 1 => selectors()];
    let with_match = (selector, any_clause)
        .prop_map(|(selector, clause)| joined(vec![json!({"match": selector}), clause]));
    prop_oneof![3 => for_any_tool, 2 => with_match]
}
