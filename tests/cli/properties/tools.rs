//! Which tools a route sees, and what they look like.

use acc_reach::{Caller, Project};
use proptest::collection::vec;
use proptest::sample::select;
use serde_json::{Value, json};

use super::generate::{cases, edited, load, one_of};
use super::{Case, Runs, holds};
use crate::support::{pluck, spec};

/// The same value with the keys of each object in the opposite order.
fn reversed(value: &Value) -> Value {
    match value {
        Value::Object(members) => {
            let backwards = members.iter().rev();
            backwards
                .map(|(key, member)| (key.clone(), reversed(member)))
                .collect()
        }
        Value::Array(items) => items.iter().map(reversed).collect(),
        other => other.clone(),
    }
}

pub fn block_yaml(value: &Value) -> String {
    let value: serde_yaml::Value = serde_yaml::from_str(&value.to_string()).unwrap();
    serde_yaml::to_string(&value).unwrap()
}

#[test]
fn key_order_and_syntax_change_no_tool_no_diff_and_no_digest() {
    let runs = Runs {
        cases: 150,
        floor: 60,
    };
    holds(runs, cases(), |folder, case| {
        let base = load(folder, "base", &case);
        folder.lay_out("head/", &case);
        folder
            .write("head/api.yaml", block_yaml(&reversed(&spec(&case))))
            .replace("head/reach.yaml", "api.json", "api.yaml");
        let head = Project::load(folder.path("head/reach.yaml")).ok();
        assert_eq!(base.is_some(), head.is_some());
        let (Some(base), Some(head)) = (base, head) else {
            return Case::Skipped;
        };

        let caller = Caller::anonymous().with_subject("u");
        let tools = |project: &Project| format!("{:?}", project.tools("r", &caller).unwrap());
        assert_eq!(tools(&base), tools(&head));
        let action = |project: &Project| project.decide("r", &caller, "act", "{}").unwrap().action;
        assert_eq!(action(&base), action(&head));
        let changes = base.diff(&head).unwrap().changes;
        assert!(changes.is_empty(), "{changes:?} in {case}");
        Case::Checked
    });
}

fn matches_any(patterns: &[&str], scope: &str) -> bool {
    patterns
        .iter()
        .any(|pattern| match pattern.strip_suffix('*') {
            Some(prefix) => scope.starts_with(prefix),
            None => *pattern == scope,
        })
}

const FLAWS: &str = "
- {}
- {}
- {enabled: false}
- {version: 2}
- {risk: {level: none}}
- {approval: {when: [{param: gone, op: exists}]}}
";

#[test]
fn a_route_never_sees_a_denied_disabled_or_invalid_tool() {
    let runs = Runs {
        cases: 60,
        floor: 8,
    };
    let scope = select(&["a", "a.b", "a.b.c", "ab.c", "b.c"][..]);
    let pattern = select(&["*", "a", "a.*", "a.b", "a.b.*", "b.*"][..]);
    let blocks = vec((scope, one_of(FLAWS)), 1..8);
    let strategy = (blocks, vec(pattern.clone(), 0..3), vec(pattern, 0..2));

    holds(runs, strategy, |folder, (blocks, allow, deny)| {
        let mut paths = json!({});
        let mut expected = Vec::new();
        for (index, (scope, flaw)) in blocks.into_iter().enumerate() {
            if flaw == json!({}) && matches_any(&allow, scope) && !matches_any(&deny, scope) {
                expected.push(format!("get_t{index}"));
            }
            let block = edited(
                json!({"version": 1, "enabled": true, "scope": scope}),
                [flaw],
            );
            paths[format!("/t{index}")] = json!({"get": {"x-agent-capability": block}});
        }
        let route = json!({"allow": allow, "deny": deny});
        folder.lay_out(
            "",
            &json!({"acc": null, "doc": {"paths": paths}, "route": route}),
        );

        assert_eq!(pluck(&folder.tools().into(), "name"), expected);
        // A broken build could show no tool at all, so only a case that expects one counts.
        if expected.is_empty() {
            Case::Skipped
        } else {
            Case::Checked
        }
    });
}
