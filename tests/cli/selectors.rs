//! Selectors and labels, and the rows that `explain` and `matrix` give to what no route sees.

use serde_json::json;

use crate::support::{Folder, pluck};

const API: &str = "
openapi: 3.1.0
paths:
  /orders:
    get:
      operationId: listOrders
      summary: Lists.
      x-agent-capability: {version: 1, enabled: true, scope: order.read}
    post:
      operationId: searchOrders
      summary: Searches.
      x-agent-capability: {version: 1, enabled: true, scope: order.read, execution: {readonly: true}}
    delete:
      operationId: clearOrders
      summary: Clears.
      x-agent-capability: {version: 1, enabled: true, scope: order.clear, execution: {readonly: true}}
  /refunds:
    post:
      operationId: refund
      summary: Refunds.
      x-agent-capability: {version: 1, enabled: true, scope: refund.create, risk: {level: high}}
    get:
      operationId: listRefunds
      x-agent-capability: {version: 1, enabled: false, scope: refund.read}
  /health: {get: {operationId: health}}
";

fn project(labels: &str, settings: &str) -> Folder {
    let folder = Folder::new();
    let specs = "[{path: api.yaml, prefix: s_}]";
    let routes = format!("{{r: {{allow: [order.*, refund.*], {settings}}}}}");
    let config = format!("{{specs: {specs}, labels: {labels}, routes: {routes}}}");
    folder.write("api.yaml", API).write("reach.yaml", config);
    folder
}

/// The names without their prefix, joined.
fn seen(folder: &Folder) -> String {
    let names = pluck(&json!(folder.tools()), "name");
    names.join(" ").replace("s_", "")
}

#[test]
fn only_keeps_what_a_selector_picks_and_except_the_rest() {
    let all = ["clearOrders", "listOrders", "refund", "searchOrders"];
    for (selector, picked) in [
        ("{tools: [s_refund]}", "refund"),
        ("{tools: ['s_*r*Orders']}", "clearOrders searchOrders"),
        ("{tools: ['*Orders', 's_r*d']}", &all.join(" ")),
        (
            "{scopes: [order.*], methods: [Post, get]}",
            "listOrders searchOrders",
        ),
        ("[{risk: [high]}, {methods: [GET]}]", "listOrders refund"),
        ("{writes: true}", "clearOrders refund"),
        ("{writes: false}", "listOrders searchOrders"),
        ("{labels: [money]}", "refund"),
        (
            "{not: [{labels: [money]}, {methods: [GET]}]}",
            "clearOrders searchOrders",
        ),
        (
            "{risk: [low], not: {not: {methods: [DELETE]}}}",
            "clearOrders",
        ),
    ] {
        let labels = "{money: {scopes: [refund.*]}}";
        assert_eq!(seen(&project(labels, &format!("only: {selector}"))), picked);

        let mut rest = all.to_vec();
        rest.retain(|name| !picked.split(' ').any(|other| other == *name));
        let folder = project(labels, &format!("except: {selector}"));
        assert_eq!(seen(&folder), rest.join(" "), "{selector}");
    }
}

#[test]
fn an_unmatched_item_hides_a_route_only_where_a_tool_could_escape() {
    let stale = "{grave: {tools: [s_refund, refund]}}";
    let error = "selector-unmatched";
    for (labels, settings, rule, tools) in [
        ("{}", "except: {scopes: [payout.*]}", error, 0),
        ("{}", "only: {not: {tools: [gone]}}", error, 0),
        (
            "{}",
            "rules: [{match: {tools: ['gone*']}, hold: true}]",
            error,
            0,
        ),
        (stale, "except: {labels: [grave]}", error, 0),
        (stale, "only: {not: {labels: [grave]}}", error, 0),
        (
            "{tame: {not: {tools: [gone]}}}",
            "only: {labels: [tame]}",
            error,
            0,
        ),
        (stale, "only: {labels: [grave]}", error, 1),
        (stale, "", error, 4),
        ("{}", "only: {tools: [s_refund, gone]}", "pattern-unused", 1),
    ] {
        let folder = project(labels, settings);
        let mut findings = folder.findings();
        findings.retain(|rule| rule == error || rule == "pattern-unused");
        assert_eq!(findings, [rule], "{settings}");
        assert_eq!(folder.tools().len(), tools, "{settings}");
        folder
            .run("manifest --route r")
            .exits(i32::from(tools == 0));
    }
}

#[test]
fn an_item_may_name_an_operation_that_is_no_tool() {
    let folder = project(
        "{}",
        "except: [{tools: [s_health]}, {scopes: [refund.read]}]",
    );
    assert_eq!(folder.tools().len(), 4);
}

#[test]
fn a_diff_of_two_specs_does_not_hide_the_route_on_both_sides() {
    let folder = project(
        "{}",
        "except: {tools: [elsewhere]}, rules: [{pin: {other_input: 1}}]",
    );
    folder.write("old.yaml", API);
    folder.write("new.yaml", API.replace("enabled: false", "enabled: true"));
    let run = folder.run("diff old.yaml new.yaml");
    run.exits(1).says("tool-added: listRefunds");
}

#[test]
fn a_terminal_counts_what_is_undeclared_or_disabled() {
    let folder = project("{}", "only: {writes: false}");
    for command in ["explain --route r", "matrix"] {
        let short = folder.run(command).exits(0);
        let short = short.says("2 more operations (1 undeclared, 1 disabled)");
        let short = short.says("not-selected");
        for name in ["health", "listRefunds", "refund.read"] {
            assert!(!short.out.contains(name), "{command}");
        }
        for flags in ["--all", "--format json"] {
            let whole = folder.run(&format!("{command} {flags}")).exits(0);
            whole.says("s_health").says("s_listRefunds");
        }
    }
    let run = folder.run("explain --route r --tool s_health");
    run.exits(0).says("undeclared");
}
