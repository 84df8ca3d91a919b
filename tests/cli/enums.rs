//! An error about an enum lists the valid values, except those that the model is not shown.

use serde_json::{Value, json};

use crate::support::{Folder, pluck};

/// A tool whose one argument, `state`, has this schema. `more` has further keys of the case.
fn with_state(schema: &str, more: &str) -> Folder {
    let body = format!("{{type: object, properties: {{state: {schema}}}}}");
    Folder::case(&format!("body: {body}, {more}"))
}

const STATE: &str = "{type: string, enum: [open, closed, merged, draft]}";
const STATES: &str = r#""open", "closed", "merged", "draft""#;

/// The reasons for which a call is denied.
fn denial(folder: &Folder, arguments: &str, flags: &str) -> String {
    let decision = folder.check(arguments, flags);
    assert_eq!(decision["decision"], "deny");
    pluck(&decision["reasons"], "message").join("\n")
}

/// The message and help of the first finding of `rule`.
fn finding(folder: &Folder, rule: &str) -> String {
    let report = folder.run("lint --format json").json();
    for found in report["diagnostics"].as_array().unwrap() {
        if found["rule"] == rule {
            let message = found["message"].as_str().unwrap();
            return format!("{message}\n{}", found["help"].as_str().unwrap());
        }
    }
    panic!("no {rule} in {report}");
}

#[test]
fn a_denial_lists_the_values_however_the_schema_writes_them() {
    let schemas = [
        STATE.to_owned(),
        format!("{{anyOf: [{STATE}, {{type: 'null'}}]}}"),
        "{oneOf: [{const: open}, {const: closed}, {enum: [merged, draft]}]}".to_owned(),
    ];
    for schema in schemas {
        assert_eq!(
            denial(&with_state(&schema, ""), r#"{"state": "lost"}"#, ""),
            format!("`state`: the value is not one of {STATES}")
        );
    }

    let optional_list = format!("{{anyOf: [{{type: array, items: {STATE}}}, {{type: 'null'}}]}}");
    let folder = with_state(&optional_list, "");
    assert_eq!(
        denial(&folder, r#"{"state": ["open", "lost"]}"#, ""),
        format!("`state.1`: the value is not one of {STATES}")
    );
}

#[test]
fn a_denial_lists_the_tags_of_a_union() {
    let folder = with_state(
        "{oneOf: [
            {type: object, required: [kind, pan],
             properties: {kind: {const: card}, pan: {}, network: {enum: [visa, amex]}}},
            {type: object, required: [kind], properties: {kind: {const: wire}}}]}",
        "",
    );
    assert_eq!(
        denial(&folder, r#"{"state": {"kind": "cash"}}"#, ""),
        r#"`state.kind`: the value is not one of "card", "wire""#
    );

    // This tag is valid, so the other branch's tag is not the fix.
    let lacks_pan = denial(&folder, r#"{"state": {"kind": "card"}}"#, "");
    assert!(!lacks_pan.contains("wire"), "{lacks_pan}");

    let wrong_network = r#"{"state": {"kind": "card", "pan": 1, "network": "x"}}"#;
    assert_eq!(
        denial(&folder, wrong_network, ""),
        r#"`state.network`: the value is not one of "visa", "amex""#
    );
}

#[test]
fn a_huge_enum_is_cut_short() {
    let values: Vec<Value> = (0..5000)
        .map(|number| json!(format!("v{number}")))
        .collect();
    let folder = with_state(&json!({"enum": values}).to_string(), "");
    let message = denial(&folder, r#"{"state": "lost"}"#, "");
    assert!(message.contains(r#"not one of "v0", "v1", "#), "{message}");
    assert!(message.ends_with(" more"), "{message}");
    assert!(message.len() < 700, "{message}");
}

const NARROWED: &str = "route: {rules: [{deny_unless: {state: {one_of: [open, draft]}}}]}";

#[test]
fn a_denial_leaves_out_what_deny_unless_hides() {
    assert_eq!(
        denial(&with_state(STATE, NARROWED), r#"{"state": "lost"}"#, ""),
        r#"`state`: the value is not one of "open", "draft""#
    );

    let list = with_state(&format!("{{type: array, items: {STATE}}}"), NARROWED);
    assert_eq!(
        denial(&list, r#"{"state": ["lost"]}"#, ""),
        r#"`state.0`: the value is not one of "open", "draft""#
    );
}

#[test]
#[cfg(feature = "gateway")]
fn the_gateway_lists_the_same_values() {
    use crate::gateway::harness::{Agent, Api};

    let api = Api::start();
    let folder = with_state(STATE, NARROWED);
    let mut agent = Agent::start(&folder, &api, "--route r");
    let result = agent.call("act", r#"{"state": "lost"}"#);
    let text = result["content"][0]["text"].as_str().unwrap();
    assert!(text.contains(r#"is not one of "open", "draft""#), "{text}");
    assert!(!text.contains("closed"), "{text}");
}

#[test]
fn a_denial_never_lists_the_values_of_a_bound_input() {
    let folder = Folder::case(
        "body: {
            type: object,
            properties: {shop: {type: string, enum: [north, south, west]}, amount: {type: number}},
            if: {required: [amount], properties: {amount: {minimum: 100}}},
            then: {properties: {shop: {enum: [south, west]}}}},
        route: {bind: {shop: tenant}}",
    );
    for tenant in ["north", "east"] {
        let message = denial(&folder, r#"{"amount": 500}"#, &format!("--tenant {tenant}"));
        assert!(!message.contains("south"), "{message}");
    }
}

#[test]
fn lint_lists_the_values() {
    let cases = [
        ("rule-unfit", "route: {rules: [{pin: {state: lost}}]}"),
        (
            "rule-unfit",
            "route: {rules: [{deny_unless: {state: {one_of: [lost]}}}]}",
        ),
        (
            "constraint-dead",
            "route: {rules: [{hold_unless: {state: {one_of: [open, lost]}}}]}",
        ),
        (
            "condition-dead",
            "acc: {approval: {when: [{param: state, op: '==', value: lost}]}}",
        ),
        (
            "condition-dead",
            "acc: {approval: {when: [{param: state, op: in, value: [open, closd]}]}}",
        ),
        (
            "invalid-example",
            "acc: {guidance: {examples: [{state: lost}]}}",
        ),
    ];
    for (rule, case) in cases {
        let said = finding(&with_state(STATE, case), rule);
        assert!(said.contains(STATES), "{case}: {said}");
    }
}

#[test]
fn an_example_is_not_blamed_for_lacking_a_bound_input() {
    let folder = Folder::shop();
    folder.replace("shop.yaml", "reason: damaged", "reason: lost");
    let said = finding(&folder, "invalid-example");
    assert!(said.contains(r#"not one of "damaged", "late""#), "{said}");
}

#[test]
fn a_field_of_a_block_or_a_setting_lists_its_values() {
    let cases = [
        ("acc: {risk: {level: hihg}}", "low, medium or high"),
        (
            "acc: {approval: {when: [{param: state, op: gt, value: 1}]}}",
            ">, >=, <, <=, ==, !=, in, contains or exists",
        ),
        (
            "params: [{name: q, in: qury, schema: {}}]",
            "path, query, header or cookie",
        ),
        (
            "route: {subject: requird}",
            "`required`, `optional`, `none`",
        ),
        ("route: {max_risk: x}", "`low`, `medium`, `high`"),
        ("route: {hold_at_risk: x}", "`low`, `medium`, `high`"),
        ("route: {bind: {state: x}}", "`subject`, `tenant`"),
        ("route: {only: {risk: [x]}}", "`low`, `medium`, `high`"),
        ("route: {only: {methods: [postt]}}", "`delete`"),
        (
            "route: {only: {labels: [mony]}}, config: {labels: {money: {writes: true}}}",
            "the labels are `money`",
        ),
        ("config: {matching: x}", "`exact`, `prefix`, `glob`"),
        ("config: {diff: {fail_on: x}}", "`never`, `high`, `medium`"),
        (
            "config: {lint: {rules: {side-door: x}}}",
            "`off`, `warning`",
        ),
        (
            "config: {assert: [{name: a, routes: [x], never_sees: {writes: true}}]}",
            "the routes are `r`",
        ),
    ];
    for (case, values) in cases {
        with_state(STATE, case).run("lint").says(values);
    }
}

#[test]
fn a_flag_lists_its_values() {
    let cases = [
        ("lint --format jsno", "human, json, sarif"),
        ("manifest --route finance --format x", "reach, mcp, openai"),
        ("diff . . --fail-on x", "never, high, medium"),
        ("explain --route finanse", "`anonymous`, `customer-service`"),
    ];
    for (line, values) in cases {
        Folder::shop().run(line).exits(2).says(values);
    }
}
