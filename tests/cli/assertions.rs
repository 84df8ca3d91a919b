//! `assert`, as lint, the commands that expose tools, `matrix` and the library see it.

use acc_reach::{Caller, Project, Verdict};
use serde_json::{Value, json};

use crate::support::{Folder, cases, merge, pluck};

fn failures(folder: &Folder) -> Vec<Value> {
    let report = folder.run("lint --format json").json();
    let mut errors = report["diagnostics"].as_array().unwrap().clone();
    errors.retain(|finding| finding["severity"] == "error");
    errors
}

fn shop_with_a_raised_threshold() -> Folder {
    let folder = Folder::shop();
    folder.replace("shop.yaml", "value: 1000", "value: 5000");
    folder
}

#[test]
fn a_limit_is_proved_or_fails_with_a_call_that_is_allowed() {
    for mut case in cases("assertions.yaml") {
        let name = case["name"].clone();
        let mut assertion = json!({"name": "cap", "never_unapproved": {"tools": ["act"]}});
        merge(&mut assertion, json!({"unless": case["unless"]}));
        case["config"] = json!({"assert": [assertion]});
        let folder = Folder::new();
        folder.lay_out("", &case);

        let failures = failures(&folder);
        if case["outcome"] == "proved" {
            assert_eq!(failures, [] as [Value; 0], "{name}");
            continue;
        }
        let [failure] = failures.as_slice() else {
            panic!("{name}: {failures:?}");
        };
        assert_eq!(failure["rule"], "assertion-failed", "{name}: {failure}");
        if case["outcome"] == "unproved" {
            let message = failure["message"].as_str().unwrap();
            assert!(message.contains("cannot be proved"), "{name}: {message}");
            assert_eq!(failure.get("witness"), None, "{name}");
            continue;
        }

        let mut flags = String::new();
        for id in ["subject", "tenant"] {
            if let Some(value) = failure[id].as_str() {
                flags += &format!(" --{id} {value}");
            }
        }
        let decision = folder.check(&failure["witness"].to_string(), &flags);
        assert_eq!(decision["decision"], "allow", "{name}: {failure}");
    }
}

#[test]
fn what_a_user_reads_of_each_kind() {
    let folder = shop_with_a_raised_threshold();
    let allow = "allow: [product.read, logistics.tracking.read";
    folder.replace("reach.yaml", "    subject: none\n    readonly: true\n", "");
    folder.replace("reach.yaml", allow, &format!("{allow}, ticket.create"));
    folder.replace(
        "reach.yaml",
        "allow: [product.*,",
        "allow: [ticket.read, product.*,",
    );
    let call = "  - name: Anyone may search\n    \
                call: {route: anonymous, tool: searchProducts, args: {limit: 9}}\n    \
                expect: allow\n\ngateway:";
    folder.replace("reach.yaml", "\ngateway:", call);
    insta::assert_snapshot!(folder.run("lint").exits(1).out);

    let summary = &folder.run("lint --format json").json()["summary"];
    assert_eq!(summary["assertions"], 4);
    assert_eq!(summary["assertions_failed"], 4);
}

#[test]
fn a_failure_stops_only_its_own_route_from_getting_tools() {
    let folder = shop_with_a_raised_threshold();
    let refused = "manifest --route customer-service --skip-invalid -o tools.json";
    folder.run(refused).exits(1).says("assertion-failed");
    folder.run("manifest --all --out-dir out").exits(1);
    assert!(!folder.path("tools.json").exists());
    assert!(!folder.path("out/customer-service.json").exists());

    folder.run("manifest --route finance").exits(0);
    folder.run("explain --route customer-service").exits(0);
    if cfg!(feature = "gateway") {
        let serve = "serve --route customer-service --subject u1 --tenant north";
        folder.run(serve).exits(2).says("Nobody moves more");
    }
}

#[test]
fn the_library_gives_the_witness_and_withholds_the_tools() {
    let folder = shop_with_a_raised_threshold();
    let project = Project::load(folder.path("reach.yaml")).unwrap();
    let mut breaches = project.findings().into_iter().filter_map(|it| it.breach);
    let breach = breaches.next().unwrap();
    assert_eq!(breach.route, "customer-service");

    let witness = breach.witness.unwrap();
    assert!(witness["amount"].as_f64().unwrap() > 1000.0);
    let tool = breach.tool.unwrap();
    let decision = project.decide(&breach.route, &breach.caller, &tool, &witness.to_string());
    assert_eq!(decision.unwrap().verdict, Verdict::Allow);

    let caller = Caller::anonymous().with_subject("u1");
    // The second round meets what the first one remembered.
    for _ in 0..2 {
        assert!(project.tools("customer-service", &caller).is_err());
        assert!(project.tools("finance", &caller).is_ok());
    }
}

#[test]
fn an_assertion_that_names_nothing_fails_its_routes() {
    for assertion in [
        "never_sees: {labels: [lost]}",
        "never_sees: {not: {tools: [atc]}}",
        "never_together: [{tools: [act]}, {scopes: [nothing.*]}]",
        "routes: [r, 'x*'], never_sees: {methods: [DELETE]}",
        "call: {route: r, tool: atc}, expect: deny",
    ] {
        let folder = Folder::case(&format!(
            "config: {{labels: {{lost: {{tools: [gone]}}}}, assert: [{{name: a, {assertion}}}]}}"
        ));
        let mut rules = pluck(&json!(failures(&folder)), "rule");
        rules.dedup();
        assert_eq!(rules, ["selector-unmatched"], "{assertion}");
        folder.run("manifest --route r --skip-invalid").exits(1);
    }
}

#[test]
fn the_route_that_a_misspelt_name_was_meant_for_gets_a_warning() {
    for routes in ["[pubilc]", "[r, pubilc]"] {
        let folder = Folder::case(&format!(
            "config: {{routes: {{public: {{allow: [thing.*]}}}}, \
             assert: [{{name: a, routes: {routes}, never_sees: {{methods: [DELETE]}}}}]}}"
        ));
        folder
            .run("manifest --route public")
            .exits(0)
            .says("`pubilc` matches the name of no route");
    }
}

#[test]
fn lint_of_some_specs_says_that_it_proved_nothing() {
    let folder = Folder::case(
        "config: {specs: [api.json, more.json], assert: [{name: a, never_sees: {writes: true}}]}",
    );
    folder.write("more.json", r#"{"openapi": "3.1.0", "paths": {}}"#);
    folder
        .run("lint more.json")
        .exits(0)
        .says("Skipped 1 assertion");
    folder.run("lint more.json api.json").exits(1);
    folder.run("manifest api.json --route r").exits(1);
}

#[test]
fn a_malformed_assertion_names_its_line_and_fix() {
    let folder = Folder::case("");
    let mut errors = String::new();
    for assertions in [
        "[{name: a}]",
        "[{never_sees: {writes: true}}]",
        "[{name: a, never_sees: {writes: true}, never_unapproved: {writes: true}}]",
        "[{name: a, never_sees: {writes: true}, unless: {n: {max: 1}}}]",
        "[{name: a, never_sees: {writes: true}, routes: []}]",
        "[{name: a, never_together: {writes: true}}]",
        "[{name: a, call: {route: r, tool: act}, expect: allow, routes: [r]}]",
        "[{name: a, call: {route: r, tool: act, args: '{}'}, expect: deny}]",
        "[{name: a, never_sees: {writes: true}}, {name: a, never_sees: {risk: [high]}}]",
    ] {
        let text = format!("specs: [api.json]\nroutes: {{r: [thing.*]}}\nassert: {assertions}\n");
        folder.write("reach.yaml", text);
        errors += &folder.run("lint").exits(2).says("reach.yaml:3").err;
    }
    insta::assert_snapshot!(errors);
}

#[test]
fn matrix_lists_what_can_run_without_approval() {
    let folder = Folder::shop();
    let tools = |options: &str| {
        let run = folder.shell(&format!("reach matrix --format json {options}"));
        pluck(&run.exits(0).json()["tools"], "tool")
    };
    assert_eq!(
        tools("--select '{labels: [money]}'"),
        ["payRefund", "createRefundRequest", "createPayout"]
    );
    assert_eq!(
        tools("--select '{risk: [high]}' --unapproved"),
        ["createRefundRequest"]
    );
    let misspelt = folder.shell("reach matrix --select '{tools: [payRefnd]}'");
    misspelt.exits(2).says("payRefund");
}

#[test]
fn lint_names_an_assertion_that_picks_no_operation() {
    let folder = Folder::shop();
    let before = folder.run("lint").exits(0);
    assert!(!(before.out + &before.err).contains("picks no operation"));

    let idle = "\nassert:\n  - {name: No traces, never_sees: {methods: [TRACE]}}";
    folder.replace("reach.yaml", "\nassert:", idle);
    folder
        .run("lint")
        .exits(0)
        .says("`No traces` holds only because a selector picks no operation");
}
