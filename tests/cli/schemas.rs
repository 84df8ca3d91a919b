use serde_json::Value;

use crate::support::{Folder, repository, spec, yaml};

pub fn validator(name: &str) -> jsonschema::Validator {
    let printed = Folder::new().run(&format!("schema {name}")).exits(0).out;
    let stored =
        std::fs::read_to_string(repository().join(format!("schemas/{name}.schema.json"))).unwrap();
    assert!(
        printed == stored,
        "run `reach schema {name} > schemas/{name}.schema.json`"
    );
    jsonschema::draft202012::new(&serde_json::from_str::<Value>(&stored).unwrap()).unwrap()
}

#[test]
fn real_outputs_fit_their_schemas() {
    let folder = Folder::shop();
    folder.shell("mkdir base; cp *.yaml base").exits(0);
    folder.replace("shop.yaml", "value: 1000,", "value: 5000, extra: 1,");
    for command in [
        "lint --format json",
        "manifest --route finance",
        "explain --route finance --format json",
        "matrix --format json",
        "diff base . --format json",
        "check --route finance --tool a --args {} --format json",
    ] {
        let (name, _) = command.split_once(' ').unwrap();
        let validator = validator(name);
        let output = folder.run(command).json();
        validator
            .validate(&output)
            .unwrap_or_else(|error| panic!("{command}: {error}"));
        assert!(!validator.is_valid(&yaml("{}")));
    }
}

#[test]
fn the_block_schema_agrees_with_lint() {
    let validator = validator("acc");
    let valid = ["{}", "{other: 1}", "{version: 1.0}"];
    let invalid = [
        "{version: '1'}",
        "{enabled: null}",
        "{scope: .a}",
        "{risk: high}",
        "{risk: {level: HIGH}}",
        "{execution: {timeout_ms: 600001}}",
        "{execution: {rate_limit: {count: 1}}}",
        "{execution: {rate_limit: {count: 1, window: 01m}}}",
        "{approval: {when: [{op: exists}]}}",
        "{guidance: {context: ['']}}",
        "{guidance: {examples: [1]}}",
    ];
    for patch in valid.into_iter().chain(invalid) {
        let is_valid = valid.contains(&patch);
        let document = spec(&yaml(&format!("{{acc: {patch}}}")));
        let block = &document["paths"]["/things"]["post"]["x-agent-capability"];
        assert_eq!(validator.is_valid(block), is_valid, "{patch}");

        let findings = Folder::case(&format!("acc: {patch}")).findings();
        let is_refused = findings.iter().any(|rule| rule == "invalid-declaration");
        assert_eq!(is_refused, !is_valid, "{patch}");
    }
}

#[test]
fn the_project_schema_agrees_with_the_reader() {
    let validator = validator("config");
    let folder = Folder::shop();
    let shop = folder.read("reach.yaml");
    let gateway = "
        gateway:
          headers: {A: {env: B}}
          assertion: {key_file: k, ttl: 5s}
          authorizer: {url: 'https://a.example'}
          approvers: {a: b}
          approval_ttl: 1h";
    let rules = "
        gateway: {upstream: {env: URL}}
        routes:
          r:
            only: [{methods: [get]}, {not: {risk: [high], writes: true}}]
            rules:
              - {hold: true, total: {param: a, max: 0.5, window: 1d}}
              - {match: {tools: ['*']}, rename: a, arguments: [], returns: [a.b]}
              - {deny_unless: {a: {matches: a, optional: true}}}";
    let gate = "
        routes: {r: [order.read]}
        diff: {fail_on: high, accepted: ok, responses: true}
        assert: [{name: a, call: {route: r, tool: getOrder, tenant: 7}, expect: deny}]";
    let valid = [shop.as_str(), gateway, rules, gate, "r: [a.b]"];
    let invalid = [
        "r: {allow: []}",
        "routes: {r: {denny: []}}",
        "routes: {r: {budget: {calls: 1}}}",
        "specs: [{path: a, prefix: 1a}]",
        "lint: {max_tools: 0}",
        "{version: 1, diff: {fail_on: low}}",
        "{version: 1, assert: [{name: a}]}",
        "{version: 1, assert: [{name: a, call: {route: r, tool: t}}]}",
        "{version: 1, assert: [{name: a, never_sees: {writes: true}, expect: deny}]}",
        "routes: {r: {only: {}}}",
        "routes: {r: {except: {methods: [FETCH]}}}",
        "routes: {r: {rules: [{match: {writes: true}}]}}",
        "routes: {r: {rules: [{rename: a}]}}",
        "routes: {r: {rules: [{pin: {a: null}}]}}",
        "routes: {r: {rules: [{hold_unless: {a: {optional: true}}}]}}",
    ];
    for text in valid {
        assert!(validator.is_valid(&yaml(text)), "{text}");
        folder.write("reach.yaml", text);
        folder.run("lint shop.yaml").exits(0);
    }
    for text in invalid {
        assert!(!validator.is_valid(&yaml(text)), "{text}");
        folder.write("reach.yaml", text);
        folder.run("lint shop.yaml").exits(2).says("reach.yaml:1");
    }
}
