//! A route's `rules`: what they decide, what they show and what happens when they do not fit.

use acc_reach::{Caller, Project, Verdict};
use serde_json::{Value, json};

use crate::support::{Folder, Run, cases, pluck, releases, yaml};

fn folder_for(case: &Value) -> Folder {
    let folder = Folder::new();
    folder.lay_out("", case);
    folder
}

/// What the library would send for a call that it allows.
fn sent(case: &str, arguments: &str) -> Value {
    let folder = Folder::case(case);
    let project = Project::load(folder.path("reach.yaml")).unwrap();
    let decision = project.decide("r", &Caller::anonymous(), "act", arguments);
    let decision = decision.unwrap();
    assert_eq!(decision.verdict, Verdict::Allow, "{:?}", decision.reasons);
    decision.inputs.unwrap()
}

#[test]
fn each_call_gets_its_reason() {
    for case in cases("rule-decisions.yaml") {
        let folder = folder_for(&case);
        for call in case["calls"].as_array().unwrap() {
            let decision = folder.check(&call[0].to_string(), "");
            let code = &decision["reasons"][0]["code"];
            assert_eq!(*code, call[1], "{}: {call}: {decision}", case["name"]);
        }
    }
}

#[test]
fn pins_and_judged_defaults_are_sent() {
    let case = "
        params: [{name: page, in: query, schema: {type: [integer, 'null'], default: 1}}],
        body: {properties: {
            labels: {type: array},
            to: {type: array, default: [me]},
            cascade: {type: boolean, default: false},
            note: {type: [string, 'null'], default: null}}},
        route: {rules: [
            {pin: {labels: [bot]}},
            {deny_unless: {page: {max: 1}, to: {one_of: [me]}, cascade: {one_of: [false]}}},
            {hold_unless: {note: {one_of: [x], optional: true}}},
            {match: {tools: [act]}, arguments: [page, to]}]}";
    assert_eq!(
        sent(case, r#"{"page": null, "to": []}"#),
        yaml("{page: 1, to: [me], labels: [bot], cascade: false}")
    );
}

#[test]
fn an_object_that_is_left_out_still_carries_its_pin() {
    let case = "
        body: {properties: {options: {properties: {dry_run: {type: boolean}, force: {}}}}},
        route: {rules: [{match: {tools: [act]}, pin: {options.dry_run: true}, arguments: []}]}";
    assert_eq!(sent(case, "{}"), yaml("{options: {dry_run: true}}"));
    let decision = Folder::case(case).check(r#"{"options": {"force": true}}"#, "");
    assert_eq!(decision["decision"], "deny");
}

#[test]
fn a_rule_that_does_not_fit_hides_its_tool() {
    let mut page = String::new();
    for case in cases("rule-faults.yaml") {
        let name = case["name"].as_str().unwrap();
        let folder = folder_for(&case);
        let report = folder.run("lint --format json").exits(1).json();
        page += &format!("{name}\n");
        for finding in report["diagnostics"].as_array().unwrap() {
            if finding["severity"] == "error" {
                assert_eq!(finding["rule"], "rule-unfit", "{name}");
                let [message, help] = ["message", "help"].map(|key| finding[key].as_str().unwrap());
                page += &format!("  {message}\n    {help}\n");
            }
        }

        assert_eq!(folder.run("manifest --route r").exits(1).out, "", "{name}");
        assert_eq!(folder.tools(), [] as [Value; 0], "{name}");
        assert_eq!(folder.check("{}", "")["decision"], "deny", "{name}");
    }
    insta::assert_snapshot!(page);
}

#[test]
fn a_malformed_rule_names_its_line_and_fix() {
    let mut page = String::new();
    for setting in [
        "rules:",
        "rules: {pin: {a: 1}}",
        "rules: [pin]",
        "rules: [{}]",
        "rules: [{match: {tools: [act]}}]",
        "rules: [{hold_unles: {a: {max: 1}}}]",
        "rules: [{hold: false}]",
        "rules: [{pin: }]",
        "rules: [{pin: {a: }}]",
        "rules: [{pin: {a: !env A}}]",
        "rules: [{deny_unless: {}}]",
        "rules: [{deny_unless: {a: [x]}}]",
        "rules: [{deny_unless: {a: {}}}]",
        "rules: [{deny_unless: {a: {optional: true}}}]",
        "rules: [{deny_unless: {a: {one_of: [], optional: true}}}]",
        "rules: [{deny_unless: {a: {max:100}}}]",
        "only: {tools: [*Order]}",
        "rules: [{deny_unless: {a: {one_of: x}}}]",
        "rules: [{deny_unless: {a: {one_of: [[x]]}}}]",
        "rules: [{deny_unless: {a: {maximum: 1}}}]",
        "rules: [{deny_unless: {a: {min: 0, max: }}}]",
        "rules: [{deny_unless: {a: {max: '100'}}}]",
        "rules: [{deny_unless: {a: {matches: 'a)|(b'}}}]",
        "rules: [{total: {param: a, max: 1}}]",
        "rules: [{total: {param: a, max: -1, window: 1d}}]",
        "rules: [{rename: other}]",
        "rules: [{match: {tools: [act]}, rename: do it}]",
        "rules: [{match: {tools: [act]}, arguments: }]",
        "rules: [{match: {tools: [act]}, returns: [a..b]}]",
        "rules: [{match: , hold: true}]",
        "only: []",
        "only: [act]",
        "only: [{tools: [act]}, {}]",
        "only: {not: {}}",
        "only: {tools: act}",
        "except: {tools: []}",
        "except: {tools: }",
        "except: {methods: [DELET]}",
        "except: {risk: [severe]}",
        "except: {labels: [mony]}",
        "except: {scopes: [thing*]}",
    ] {
        let config = format!(
            "labels: {{money: {{writes: true}}}}\nroutes:\n  r:\n    allow: [thing.*]\n    {setting}\n"
        );
        let folder = Folder::case("");
        let run = folder.write("reach.yaml", config).run("lint api.json");
        page += &run.exits(2).says("reach.yaml:5").err;
    }
    insta::assert_snapshot!(page);
}

#[test]
fn one_routes_faults_leave_the_other_manifests_alone() {
    let folder = Folder::case(
        "route: {rules: [{pin: {nothing: 1}}]}, config: {routes: {s: [thing.*]}, lint: {enforce: true}}",
    );
    folder.write("out/r.json", "as it was");
    let run = folder.run("manifest --all --out-dir out");
    let run = run.exits(1).says("No manifest for route `r`");
    assert!(!run.err.contains("belongs to no route"));
    assert_eq!(folder.read("out/r.json"), "as it was");
    assert!(folder.read("out/s.json").contains("act"));
    folder.run("manifest --all --out-dir out --check").exits(1);

    let project = Project::load(folder.path("reach.yaml")).unwrap();
    let count = |route| project.tools(route, &Caller::anonymous()).unwrap().len();
    assert_eq!([count("r"), count("s")], [0, 1]);
    assert_eq!(project.findings()[0].rule, "rule-unfit");
}

#[test]
fn two_tools_may_swap_their_names() {
    let folder = Folder::case(
        "item: {get: {operationId: zap, x-agent-capability: {version: 1, enabled: true, scope: thing.read}}},
         route: {rules: [
            {match: {tools: [act]}, rename: zap, hold: true},
            {match: {tools: [zap]}, rename: act, description: Reads.}]}",
    );
    let tools = json!(folder.tools());
    assert_eq!(pluck(&tools, "name"), ["act", "zap"]);
    assert_eq!(pluck(&tools, "method"), ["GET", "POST"]);
    assert_eq!(folder.check("{}", "")["decision"], "allow");
    folder.run("check --route r --tool zap --args {}").exits(3);
    assert_eq!(folder.findings(), [] as [&str; 0]);
}

#[test]
fn lint_counts_rules_as_safeguards() {
    let tool = "
        acc: {risk: {level: high}},
        params: [{name: n, in: query, schema: {type: number}}, {name: is_admin, in: query, schema: {}}]";
    let rules = "{match: {tools: [act]}, arguments: [n], hold_unless: {n: {max: 1}}}";
    let guarded = format!("{tool}, route: {{rules: [{rules}]}}");
    assert_eq!(Folder::case(&guarded).findings(), [] as [&str; 0]);

    let beside_a_plain_route = format!("{guarded}, config: {{routes: {{s: [thing.*]}}}}");
    assert_eq!(
        Folder::case(&beside_a_plain_route).findings(),
        ["high-risk-unapproved", "self-asserted-authority"]
    );
}

#[test]
fn lint_warns_of_a_constraint_that_is_dead() {
    let tool = "params: [
        {name: state, in: query, schema: {type: string, enum: [open, closed]}},
        {name: tags, in: query, schema: {type: array, items: {enum: [a]}}}]";
    for (rule, is_dead) in [
        ("deny_unless: {state: {one_of: [open, clsoed]}}", true),
        ("deny_unless: {tags: {one_of: [a, b]}}", true),
        ("deny_unless: {tags: {one_of: [a]}}", false),
        ("hold: true, hold_unless: {state: {one_of: [open]}}", true),
        (
            "pin: {state: closed}, deny_unless: {state: {one_of: [open]}}",
            true,
        ),
        (
            "pin: {state: open}, deny_unless: {state: {one_of: [open]}}",
            false,
        ),
        (
            "arguments: [], deny_unless: {state: {one_of: [open]}}",
            true,
        ),
    ] {
        let case = format!("{tool}, route: {{rules: [{{match: {{tools: [act]}}, {rule}}}]}}");
        let expected = if is_dead {
            &["constraint-dead"][..]
        } else {
            &[]
        };
        assert_eq!(Folder::case(&case).findings(), expected, "{rule}");
    }
}

#[test]
fn under_strict_schemas_a_null_that_is_refused_means_left_out() {
    let folder = Folder::case(
        "body: {properties: {a: {type: [number, 'null'], default: 1}}},
         route: {rules: [{deny_unless: {a: {max: 3}}}]}",
    );
    let verdict = |flags| folder.check(r#"{"a": null}"#, flags)["decision"].clone();
    assert_eq!(
        [verdict(""), verdict("--strict-schemas")],
        ["deny", "allow"]
    );
}

#[test]
fn an_older_openapi_list_stays_in_its_dialect() {
    let folder = Folder::case(
        "doc: {openapi: 3.0.3},
         params: [
            {name: a, in: query, schema: {}},
            {name: b, in: query, schema: {type: string, nullable: true}},
            {name: c, in: query, schema: {type: string}}],
         body: {oneOf: [{required: [card], properties: {card: {}}}, {required: [iban], properties: {iban: {}}}]},
         route: {rules: [{match: {tools: [act]}, arguments: [a, b, c, card], deny_unless: {
            a: {max: 1}, b: {one_of: [x], optional: true}, c: {matches: '(?i)web'}}}]}",
    );
    let list = folder.run("manifest --route r --format openapi").json();
    let item = list["paths"].as_object().unwrap().values().next().unwrap();
    let schemas = [0, 1, 2].map(|at| item["post"]["parameters"][at]["schema"].clone());
    assert_eq!(schemas[0]["type"], Value::Null);
    assert_eq!(schemas[1]["enum"], json!(["x", null]));
    assert_eq!(schemas[2], json!({"type": "string"}));
    let body = &item["post"]["requestBody"]["content"]["application/json"]["schema"];
    assert!(jsonschema::is_valid(body, &json!({"card": 1})));
}

#[test]
fn the_diff_says_what_it_could_not_compare() {
    let folder = Folder::case("route: {except: {tools: [gone]}}");
    folder
        .run("diff . . --format markdown")
        .exits(0)
        .says("were not compared");

    let folder = Folder::case("config: {specs: [{path: api.json, prefix: pay_}]}");
    folder.write("old.json", folder.read("api.json"));
    folder.write("new.json", folder.read("api.json"));
    folder
        .run("diff old.json new.json")
        .says("the project lists neither spec");
    assert_eq!(folder.run("diff old.json api.json").err, "");
}

#[test]
fn a_twin_without_the_rule_is_a_side_door() {
    for rule in ["pin: {n: 1}", "deny_unless: {n: {max: 1}}", "arguments: []"] {
        let folder = Folder::case(&format!(
            "params: [{{name: n, in: query, schema: {{type: number}}}}],
             route: {{rules: [{{match: {{tools: [act]}}, {rule}}}]}},
             config: {{specs: [{{path: api.json, scopes: [thing.*]}}, {{path: api.json, prefix: v2_}}]}}"
        ));
        assert_eq!(folder.findings(), ["side-door"], "{rule}");
    }
}

#[test]
fn each_edit_to_a_rule_has_its_kinds() {
    for case in cases("rule-diffs.yaml") {
        let name = &case["name"];
        let folder = releases(&case, "both", &["base", "head"]);
        let changes = |line| folder.run(line).json()["routes"][0]["changes"].clone();
        let made = changes("diff base head --format json");
        let undone = changes("diff head base --format json");
        assert_eq!(json!(pluck(&made, "kind")), case["kinds"], "{name}: {made}");
        assert_eq!(
            json!(pluck(&undone, "kind")),
            case["undone"],
            "{name}: {undone}"
        );

        if case["has_witness"] == true {
            let witness = made[0]["witness"].to_string();
            let verdict = |flags| folder.check(&witness, flags)["decision"].clone();
            assert_eq!(verdict("--config base/reach.yaml"), "hold", "{name}");
            assert_eq!(verdict("--config head/reach.yaml"), "allow", "{name}");
        }
    }
}

#[test]
fn the_order_of_rules_and_keys_changes_no_manifest_and_no_id() {
    let outputs = |rules: &str| {
        let inputs = "body: {properties: {a: {type: number}, b: {type: number}, c: {}, d: {}}}";
        let folder = Folder::case(&format!("{inputs}, route: {{rules: {rules}}}"));
        folder.lay_out("head/", &yaml(&format!("{{{inputs}}}")));
        let diff = folder.run("diff . head --format json").json();
        let ids = pluck(&diff["routes"][0]["changes"], "id");
        (folder.run("manifest --route r").out, ids)
    };
    assert_eq!(
        outputs(
            "[{pin: {c: 1, d: 2}, hold_unless: {a: {max: 1}, b: {min: 2}}}, {deny_unless: {a: {max: 9}}}]"
        ),
        outputs(
            "[{deny_unless: {a: {max: 9.0}}}, {hold_unless: {b: {min: 2}, a: {max: 1}}, pin: {d: 2, c: 1}}]"
        ),
    );
}

const TRIAGE: &str = "
    path: '/repos/{owner}/{repo}',
    params: [
        {name: owner, in: path, required: true, schema: {type: string}},
        {name: repo, in: path, required: true, example: vault, schema: {type: string}},
        {name: secret_filter, in: query, schema: {type: string}}],
    body: {$ref: '#/components/schemas/Issue'},
    doc: {components: {schemas: {Issue: {type: object, properties: {
        state: {type: string, enum: [open, closed, erased], default: erased},
        points: {anyOf: [{type: integer, maximum: 50}, {type: boolean}, {type: 'null'}]},
        to: {type: array, items: {type: string}},
        secret_field: {type: string}}}}}},
    item: {get: {operationId: look, summary: Looks.,
        x-agent-capability: {version: 1, enabled: true, scope: thing.read},
        parameters: [{name: owner, in: path, schema: {}}, {name: repo, in: path, schema: {}}]}},
    route: {rules: [
        {pin: {owner: a/b}, deny_unless: {repo: {one_of: [web, api]}}, hold_unless: {points: {max: 3}}},
        {match: {tools: [act]}, rename: update_issue, description: Edits an issue.,
         arguments: [state, points, to], returns: [number, labels.name],
         total: {param: points, max: 20, window: 1d},
         deny_unless: {
            state: {one_of: [closed, open]},
            points: {min: 0, max: 100, optional: true},
            to: {matches: '[a-z]+@acme'}}}]}";

#[test]
fn every_format_follows_the_rules() {
    let folder = Folder::case(TRIAGE);
    for format in crate::formats::FORMATS {
        let run = folder.run(&format!("manifest --route r --format {format}"));
        let list = run
            .exits(0)
            .says("update_issue")
            .says("Edits an issue.")
            .out;
        for gone in ["secret_", "Acts.", "erased", "vault"] {
            assert!(!list.contains(gone), "{format} has {gone}");
        }
    }

    let manifest = folder.run("manifest --route r").json();
    assert!(crate::schemas::validator("manifest").is_valid(&manifest));
    let openapi = folder.run("manifest --route r --format openapi").json();
    insta::assert_snapshot!(format!(
        "{:#}\n{:#}",
        manifest["tools"][1], openapi["paths"]
    ));
}

#[test]
fn the_models_schema_agrees_with_deny_unless() {
    let folder = Folder::case(TRIAGE);
    let schema = &folder.tools()[1]["input_schema"];
    let validator = jsonschema::draft202012::new(schema).unwrap();
    for edit in [
        "{}",
        "{points: 50}",
        "{points: null}",
        "{points: -1}",
        "{points: 51}",
        "{points: true}",
        "{repo: vault}",
        "{state: erased}",
        "{to: []}",
        "{to: [ann@acme, x@acme.evil]}",
    ] {
        let mut call = yaml("{repo: web, state: open, to: [ann@acme]}");
        for (name, value) in yaml(edit).as_object().unwrap() {
            call[name] = value.clone();
        }
        let mut command = folder.command("check --route r --tool update_issue --args");
        let is_denied = Run::of(command.arg(call.to_string())).code == 1;
        assert_eq!(validator.is_valid(&call), !is_denied, "{call}");
    }
    assert!(!validator.is_valid(&yaml("{repo: web, to: [ann@acme]}")));
}

#[test]
fn explain_and_matrix_show_the_rules() {
    let folder = Folder::case(TRIAGE);
    let mut page = String::new();
    for command in [
        "explain --route r",
        "explain --route r --tool update_issue",
        "explain --route r --tool look",
        "matrix",
    ] {
        page += &format!("$ reach {command}\n{}\n", folder.run(command).exits(0).out);
    }
    insta::assert_snapshot!(page);

    let explained = folder.run("explain --route r --format json").json();
    assert!(crate::schemas::validator("explain").is_valid(&explained));
    assert_eq!(explained["operations"][1]["renamed_from"], "act");
    assert_eq!(explained["rules"][2]["skipped"], json!(["look"]));
    let matrix = folder.run("matrix --format json").json();
    assert!(crate::schemas::validator("matrix").is_valid(&matrix));
    assert_eq!(
        matrix["tools"][1]["routes"][0]["renamed_to"],
        "update_issue"
    );
}
