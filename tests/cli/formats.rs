use serde_json::{Value, json};

use crate::support::{Folder, Run, pluck, yaml};

pub const FORMATS: [&str; 7] = [
    "mcp",
    "openai",
    "openai-chat",
    "anthropic",
    "gemini",
    "bedrock",
    "openapi",
];

fn manifest(case: &str, flags: &str) -> Run {
    Folder::case(case)
        .run(&format!("manifest --route r --format {flags}"))
        .exits(0)
}

#[test]
fn one_tool_in_each_format() {
    let folder = Folder::shop();
    folder.replace(
        "reach.yaml",
        "routes:\n",
        "routes:\n  r: {subject: required, allow: [refund.request.create], bind: {tenant_id: tenant}}\n",
    );
    for format in FORMATS {
        let run = folder
            .run(&format!("manifest --route r --format {format}"))
            .exits(0);
        assert!(
            !["staff", "Address", "Payout", "getOrder"]
                .iter()
                .any(|hidden| run.out.contains(hidden)),
            "{format}"
        );
        insta::assert_snapshot!(format, run.out + &run.err);
    }
}

#[test]
fn what_a_provider_refuses_moves_to_the_description_and_is_still_enforced() {
    let case = r"body: {properties: {
        name: {type: string, pattern: '^\p{L}+$'},
        n: {type: integer, maximum: 9223372036854775807},
        list: {type: array},
        any: true
    }}";
    let run = manifest(case, "openai").says("a pattern").says("2^53");
    let properties = run.json()[0]["parameters"]["properties"].take();
    let expected = r"
        name: {type: string, description: '(pattern: ^\p{L}+$)'}
        n: {type: integer, description: '(maximum: 9223372036854775807)'}
        list: {type: array, items: {}}
        any: {}";
    assert_eq!(properties, yaml(expected));
    assert_eq!(
        Folder::case(case).check(r#"{"name": "1"}"#, "")["decision"],
        "deny"
    );
}

#[test]
fn strict_mode_is_decided_for_each_tool() {
    let strict = |schema: &str, format: &str| {
        let case = "body: {properties: {v: SCHEMA}}, doc: {N: {properties: {n: {$ref: '#/N'}}}}";
        let case = case.replace("SCHEMA", schema);
        manifest(&case, &format!("{format} --strict-schemas"))
    };
    let parameters = strict("{enum: [1, 2]}", "openai").json()[0]["parameters"].take();
    let expected = "
        type: object
        properties: {v: {enum: [1, 2, null], type: [integer, 'null']}}
        additionalProperties: false
        required: [v]";
    assert_eq!(parameters, yaml(expected));
    assert_eq!(strict("{$ref: '#/N'}", "openai").json()[0]["strict"], true);
    assert_eq!(
        strict("{$ref: '#/N'}", "anthropic")
            .says("recursive")
            .json()[0]["strict"],
        Value::Null
    );
    for (schema, cause) in [
        ("{type: object}", "keys that it does not list"),
        ("{}", "no declared type"),
        ("{type: [string, 'null']}", "also nullable"),
    ] {
        assert_eq!(
            strict(schema, "openai").says(cause).json()[0]["strict"],
            false
        );
    }
    Folder::case("")
        .run("manifest --route r --format gemini --strict-schemas")
        .exits(2)
        .says("with openai, openai-chat or anthropic");
}

#[test]
fn limits_on_a_whole_request() {
    let block = json!({"version": 1, "enabled": true, "scope": "thing.read"});
    let mut paths = json!({});
    for index in 0..130 {
        paths[format!("/t{index}")] = json!({"get": {"x-agent-capability": block}});
    }
    let case = format!("doc: {{paths: {paths}}}");
    manifest(&case, "openai-chat").says("at most 128");
    manifest(&case, "gemini").says("Vertex AI takes at most 128");
    let tools = manifest(&case, "anthropic --strict-schemas")
        .says("only 20 strict tools")
        .json();
    assert_eq!(
        tools
            .as_array()
            .unwrap()
            .iter()
            .filter(|tool| tool["strict"] == true)
            .count(),
        20
    );
}

#[test]
fn acc_outranks_the_http_verb() {
    let hint = |case: &str| {
        manifest(case, "mcp").json()["tools"][0]["annotations"]["readOnlyHint"].clone()
    };
    assert_eq!(
        [
            hint("acc: {execution: {readonly: true}}"),
            hint("method: get, acc: {execution: {readonly: false}}")
        ],
        [true, false]
    );
}

#[test]
fn the_openapi_output_gives_the_same_tools_again() {
    let folder = Folder::shop();
    folder.replace("shop.yaml", "[paid, shipped", "[NO, 2024-01-02, shipped");
    folder
        .run("manifest --route customer-service --format openapi -o out.yaml")
        .exits(0);
    let text = folder.read("out.yaml");
    assert!(
        text.contains("\"NO\"") && text.contains("\"2024-01-02\""),
        "{text}"
    );
    assert_eq!(
        serde_yaml::from_str::<openapiv3::OpenAPI>(&text)
            .unwrap()
            .operations()
            .count(),
        10
    );
    let schemas = |spec: &str| {
        let tools = folder
            .run(&format!("manifest {spec} --route customer-service"))
            .json()["tools"]
            .clone();
        tools
            .as_array()
            .unwrap()
            .iter()
            .map(|tool| json!([tool["name"], tool["input_schema"], tool["approval"]]))
            .collect::<Value>()
    };
    assert_eq!(schemas("out.yaml"), schemas("shop.yaml"));
}

#[test]
fn the_openapi_output_is_self_contained_and_offers_no_bound_input() {
    let folder =
        Folder::case("body: {$ref: 'parts/order.yaml'}, route: {bind: {tenant_id: tenant}}");
    folder
        .write(
            "parts/order.yaml",
            "required: [tenant_id]\nproperties: {tenant_id: {type: string}, line: {$ref: line.yaml}}",
        )
        .write("parts/line.yaml", "type: string");
    let document = folder.run("manifest --route r --format openapi").json();
    assert_eq!(
        document["paths"]["/things"]["post"]["requestBody"]["content"]["application/json"]["schema"],
        yaml("{properties: {line: {$ref: '#/components/schemas/line'}}}")
    );
    assert_eq!(
        document["components"],
        yaml("{schemas: {line: {type: string}}}")
    );
    let in_path = manifest(
        "path: '/{t}', params: [{name: t, in: path, schema: {}}], route: {bind: {t: tenant}}",
        "openapi",
    );
    assert_eq!(in_path.says("left out").json()["paths"], json!({}));
}

#[test]
fn the_openapi_document_keeps_both_sides_of_a_reference() {
    let spec = "openapi: 3.1.0
p: {name: v, in: query, schema: {type: integer}}
b: {content: {application/json: {schema: {properties: {w: {type: integer}, shop: {}}}}}}
i: {parameters: [{name: q, in: query, schema: {}}]}
paths:
  /a:
    $ref: '#/i'
    parameters: [{name: r, in: query, schema: {}}]
    post:
      x-agent-capability: {version: 1, enabled: true, scope: thing.write}
      parameters: [{$ref: '#/p', schema: {maximum: 10}}]
      requestBody: {$ref: '#/b', content: {application/json: {schema: {properties: {w: {maximum: 3}}}}}}";
    let folder = Folder::new();
    folder.write("api.yaml", spec);
    folder.write(
        "reach.yaml",
        "specs: [api.yaml]\nroutes: {r: {allow: [thing.*], bind: {shop: tenant}}}",
    );
    let document = folder
        .run("manifest --route r --format openapi")
        .exits(0)
        .json();
    let operation = &document["paths"]["/a"]["post"];
    assert_eq!(pluck(&operation["parameters"], "name"), ["v", "r", "q"]);
    assert_eq!(
        operation["parameters"][0]["schema"],
        json!({"allOf": [{"maximum": 10}, {"type": "integer"}]})
    );
    assert_eq!(
        operation["requestBody"]["content"]["application/json"]["schema"],
        json!({"allOf": [{"properties": {"w": {"maximum": 3}}}, {"properties": {"w": {"type": "integer"}}}]})
    );
}
