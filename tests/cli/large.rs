//! Inputs that are large enough to take the quicker ways, which must give the same answers.

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::support::{Folder, merge, pluck, spec};

fn to(name: &str) -> Value {
    json!({"$ref": format!("#/components/schemas/{name}")})
}

/// A case whose body leads to 1,100 shared schemas, each with a limit of its own and a way back.
fn vast_case(description: &str) -> Value {
    let mut schemas = json!({"Hub": {"type": "object", "properties": {}}});
    for number in 0..1100 {
        let name = format!("S{number}");
        schemas["Hub"]["properties"][format!("p{number}")] = to(&name);
        schemas[name] = json!({
            "type": "object",
            "description": description,
            "properties": {"n": {"type": "integer", "maximum": number}, "hub": to("Hub")},
        });
    }
    json!({
        "doc": {"components": {"schemas": schemas}},
        "body": {"properties": {"hub": to("Hub"), "note": {"type": "string", "maxLength": 9}}},
    })
}

fn laid_out(case: &Value) -> Folder {
    let folder = Folder::new();
    folder.lay_out("", case);
    folder
}

#[test]
fn a_vast_tools_schema_judges_as_the_decision_does_in_each_format() {
    let mut case = vast_case("");
    case["route"] = json!({"rules": [{"deny_unless": {"note": {"one_of": ["a"]}}}]});
    let folder = laid_out(&case);
    let calls = [
        (json!({"note": "a", "hub": {"p7": {"n": 7}}}), true),
        (json!({"note": "a", "hub": {"p7": {"n": 8}}}), false),
        (
            json!({"note": "a", "hub": {"p7": {"hub": {"p2": {"n": 3}}}}}),
            false,
        ),
        (json!({"note": "b"}), false),
    ];
    for (arguments, is_valid) in &calls {
        let decision = folder.check(&arguments.to_string(), "");
        assert_eq!(decision["decision"] == "allow", *is_valid, "{arguments}");
    }

    for (format, pointer) in [
        ("reach", "/tools/0/input_schema"),
        ("mcp", "/tools/0/inputSchema"),
        ("anthropic", "/0/input_schema"),
        ("openai", "/0/parameters"),
        ("openai-chat", "/0/function/parameters"),
        ("gemini", "/0/functionDeclarations/0/parametersJsonSchema"),
        ("bedrock", "/tools/0/toolSpec/inputSchema/json"),
    ] {
        let command = format!("manifest --route r --format {format}");
        let list = folder.run(&command).exits(0).json();
        let validator = jsonschema::validator_for(list.pointer(pointer).unwrap()).unwrap();
        for (arguments, is_valid) in &calls {
            assert_eq!(validator.is_valid(arguments), *is_valid, "{format}");
        }
    }
}

#[test]
fn a_manifest_too_large_to_wait_for_its_digest_is_whole() {
    let mut document = spec(&vast_case(&"word ".repeat(1500)));
    for number in 0..9 {
        let mut item = document["paths"]["/things"].clone();
        item["post"]["operationId"] = json!(format!("act{number}"));
        document["paths"][format!("/things{number}")] = item;
    }
    let folder = Folder::case("");
    folder.write("api.json", document.to_string());

    let run = folder.run("manifest --route r").exits(0);
    assert!(run.out.len() > 70 << 20);
    let manifest = run.json();
    let tools = manifest["tools"].as_array().unwrap();
    assert_eq!(tools.len(), 10);

    let hex = |text: String| base16ct::lower::encode_string(&Sha256::digest(text));
    let hashes: String = tools.iter().map(|tool| hex(tool.to_string())).collect();
    assert_eq!(manifest["digest"], format!("sha256:{}", hex(hashes)));
}

/// The changes that a patch makes to a case.
fn changes(case: &Value, patch: Value) -> Value {
    let folder = Folder::new();
    folder.lay_out("base/", case);
    let mut patched = case.clone();
    merge(&mut patched, patch);
    folder.lay_out("head/", &patched);
    let diff = folder.run("diff base head --format json").json();
    diff["routes"][0]["changes"].clone()
}

fn with_maximum(schema: &str, maximum: u32) -> Value {
    let limit = json!({"properties": {"n": {"maximum": maximum}}});
    json!({"doc": {"components": {"schemas": {schema: limit}}}})
}

#[test]
fn a_diff_misses_no_widening_in_a_vast_schema() {
    let case = vast_case("");
    assert_eq!(changes(&case, json!({})), json!([]));

    for schema in ["S0", "S500", "S999"] {
        let kinds = pluck(&changes(&case, with_maximum(schema, 5000)), "kind");
        assert!(kinds.contains(&"argument-loosened".to_owned()), "{schema}");
    }

    let beside = json!({"body": {"properties": {"note": {"maxLength": 5}}}});
    assert_eq!(
        pluck(&changes(&case, beside), "kind"),
        ["argument-tightened"]
    );
}

#[test]
fn a_changes_id_covers_every_schema_of_a_loop() {
    let member = |next: &str| json!({"properties": {"n": {"maximum": 1}, "next": to(next)}});
    let schemas = json!({"A": member("B"), "B": member("C"), "C": member("A")});
    let case = json!({
        "doc": {"components": {"schemas": schemas}},
        "body": {"properties": {"first": to("A")}},
    });
    let riskier = json!({"acc": {"risk": {"level": "low"}}});

    let mut ids = pluck(&changes(&case, riskier.clone()), "id");
    for schema in ["A", "B", "C"] {
        let mut other = case.clone();
        merge(&mut other, with_maximum(schema, 2));
        ids.extend(pluck(&changes(&other, riskier.clone()), "id"));
    }
    ids.sort();
    ids.dedup();
    assert_eq!(ids.len(), 4);
}

/// A spec with this many operations, each with the query parameter `tenant_id`.
fn many_operations(count: usize) -> Value {
    let parameter = json!({"name": "tenant_id", "in": "query", "schema": {"type": "string"}});
    let mut document = spec(&json!({"params": [parameter]}));
    let item = document["paths"]["/things"].take();
    document["paths"] = json!({});
    for number in 0..count {
        let mut item = item.clone();
        item["post"]["operationId"] = json!(format!("op{number:04}"));
        document["paths"][format!("/r{number}")] = item;
    }
    document
}

#[test]
fn operations_with_the_same_inputs_keep_their_own_findings_and_limits() {
    let mut document = many_operations(2100);
    document["paths"]["/r7"]["post"]["parameters"][0]["required"] = json!(true);
    document["paths"]["/r8"]["post"]["parameters"][0]["schema"]["maxLength"] = json!(3);
    let folder = Folder::case("config: {lint: {max_tools: 5000}}");
    folder.write("api.json", document.to_string());

    let report = folder.run("lint --format json").json();
    let mut pointers = pluck(&report["diagnostics"], "pointer");
    pointers.sort();
    pointers.dedup();
    assert_eq!(pointers.len(), 2100);

    let tools = folder.tools();
    let schema = |number: usize| &tools[number]["input_schema"];
    assert_eq!(schema(6), schema(9));
    assert_eq!(schema(7)["required"], json!(["tenant_id"]));
    assert_eq!(schema(8)["properties"]["tenant_id"]["maxLength"], 3);
}

#[test]
fn an_overlay_may_remove_thousands_of_paths() {
    let removal = |number| json!({"target": format!("$.paths['/r{number}']"), "remove": true});
    let actions: Value = (3..5000).map(removal).collect();
    let folder = Folder::case("config: {specs: [{path: api.json, overlays: [less.json]}]}");
    folder.write("api.json", many_operations(5000).to_string());
    let overlay = json!({"overlay": "1.0.0", "actions": actions});
    folder.write("less.json", overlay.to_string());
    assert_eq!(
        pluck(&folder.tools().into(), "name"),
        ["op0000", "op0001", "op0002"]
    );
}

/// Over a megabyte of YAML, in which `components:` stands where the file is cut in two.
fn long_yaml(before_cut: &str, after_cut: &str) -> String {
    let padding = |lines: usize| format!("  - {}\n", "x".repeat(1000)).repeat(lines);
    let operation =
        "{operationId: act, summary: Acts., x-agent-capability: {$ref: '#/components/x-block'}}";
    format!(
        "openapi: 3.1.0\nx-early:\n{}paths: {{/things: {{post: {operation}}}}}\n\
         {before_cut}components:\n{after_cut}x-late: [\n{}]\n",
        padding(500),
        padding(700).replace("  - ", "  ").replace('\n', ",\n")
    )
}

#[test]
fn a_large_yaml_file_reads_the_same_wherever_it_is_cut() {
    const BLOCK: &str = "{version: 1, enabled: true, scope: thing.write}";
    let block = format!("  x-block: {BLOCK}\n");
    let folder = Folder::case("config: {specs: [api.yaml]}");
    let lint = |before_cut: &str, after_cut: &str| {
        folder.write("api.yaml", long_yaml(before_cut, after_cut));
        folder.run("lint")
    };

    lint("", &block).exits(0).says("1 tool.");
    lint(&format!("x-a: &a {BLOCK}\n"), "  x-block: *a\n")
        .exits(0)
        .says("1 tool.");
    // Each half has a first anchor.
    let anchored = format!("  x-b: &b {BLOCK}\n  x-block: *b\n");
    lint("x-a: &a [1]\n", &anchored).exits(0).says("1 tool.");

    lint("", &block.replace("true", "maybe"))
        .exits(1)
        .says("api.yaml:505:");
    lint("", "  x-block: [\n").exits(2).says("invalid YAML");
    for end_of_document in ["...\n", "---\n"] {
        lint(end_of_document, &block)
            .exits(2)
            .says("more than one YAML document");
    }
    lint("components: {}\n", &block).says("duplicate-key");

    // Here the line is part of a text, so there is no block to refer to.
    let run = lint("x-text: \"\n", &format!("{block}  x-end: '\" # '\n"));
    assert_ne!(run.code, 0, "{}", run.out);
}

#[test]
fn a_new_branch_of_a_discriminator_is_reported_with_what_is_in_it() {
    let schemas = json!({
        "Pet": {"discriminator": {"propertyName": "kind"}, "properties": {"kind": {}}},
        "Cat": {"allOf": [to("Pet"), {"properties": {"lives": {}}}]},
    });
    let case = json!({"doc": {"components": {"schemas": schemas}}, "body": to("Pet")});
    let dog = json!({"allOf": [to("Pet"), {"properties": {"is_admin": {}}}]});

    let changes = changes(
        &case,
        json!({"doc": {"components": {"schemas": {"Dog": dog}}}}),
    );
    let messages = pluck(&changes, "message");
    assert!(
        messages.contains(&"`body.is_admin` is new".to_owned()),
        "{changes}"
    );
}
