use serde_json::{Value, json};

use crate::support::{Folder, pluck, yaml};

fn tool(case: &str) -> Value {
    let folder = Folder::case(case);
    folder
        .tools()
        .pop()
        .unwrap_or_else(|| panic!("{}", folder.run("lint").out))
}

fn arguments(case: &str) -> Vec<String> {
    let properties = &tool(case)["input_schema"]["properties"];
    properties.as_object().unwrap().keys().cloned().collect()
}

/// `accepted` and `rejected` are lists of calls.
#[track_caller]
fn assert_accepts(case: &str, accepted: &str, rejected: &str) {
    let validator = jsonschema::draft202012::new(&tool(case)["input_schema"]).unwrap();
    for call in yaml(accepted).as_array().unwrap() {
        assert!(validator.is_valid(call), "{call}");
    }
    for call in yaml(rejected).as_array().unwrap() {
        assert!(!validator.is_valid(call), "{call}");
    }
}

#[test]
fn the_shop_manifest() {
    let run = Folder::shop().run("manifest --route finance").exits(0);
    insta::assert_snapshot!(run.out + &run.err);
}

#[test]
fn names_are_legal_and_stable() {
    let name = |id: &str| {
        let case = format!("method: get, path: '/v1/things:search', op: {{operationId: {id}}}");
        tool(&case)["name"].as_str().unwrap().to_owned()
    };
    assert_eq!(name("get-Order_v2"), "get-Order_v2");
    assert_eq!(name("repos/get"), "repos_get");
    assert_eq!(name("2fa"), "_2fa");
    assert_eq!(name("null"), "get_v1_things_search");
    assert_eq!(name("查询"), "get_v1_things_search");
    assert_eq!(name(&"a".repeat(80)).len(), 64);

    let clash = "
        op: {operationId: a/b},
        doc: {paths: {/b: {get: {
          operationId: a_b,
          x-agent-capability: {version: 1, enabled: true, scope: thing.b}
        }}}}";
    assert_eq!(
        pluck(&Folder::case(clash).tools().into(), "name"),
        ["a_b", "a_b_c14cddc0"]
    );
}

#[test]
fn earlier_places_keep_a_contested_name() {
    let case = "
        path: '/t/{id}',
        params: [
          {name: id, in: query, schema: {}},
          {name: id, in: path, schema: {}},
          {name: 'page[size]', in: query, schema: {}}
        ],
        body: {properties: {id: {}}}";
    assert_eq!(arguments(case), ["id", "query_id", "page_size", "body_id"]);
    assert_eq!(
        tool(case)["bindings"]["page_size"],
        json!({"in": "query", "name": "page[size]", "style": "form", "explode": true})
    );
}

#[test]
fn credentials_and_routing_headers_are_withheld() {
    let headers = [
        "AUTHORIZATION",
        "x_api_key",
        "X-HTTP-Method-Override",
        "Reach-Subject",
        "Host",
        "If-Match",
    ]
    .map(|name| format!("{{name: {name}, in: header, schema: {{}}}}"));
    let case = "
        params: [HEADERS, {name: sid, in: cookie}],
        doc: {components: {securitySchemes: {k: {type: apiKey, in: header, name: X-Api-Key}}}}";
    let case = case.replace("HEADERS", &headers.join(", "));
    assert_eq!(arguments(&case), ["If-Match"]);
}

#[test]
fn a_body_is_flattened_only_where_that_keeps_its_meaning() {
    let parts = "body: {
        nullable: true,
        allOf: [{properties: {a: {}}}, {properties: {b: {}}, required: [c]}]
    }";
    assert_eq!(arguments(parts), ["a", "b", "c"]);
    for whole in [
        "{type: array}",
        "{type: object}",
        "{properties: {a: {}}, additionalProperties: {type: string}}",
        "{properties: {a: {}}, minProperties: 1}",
        "{oneOf: [{type: string}, {}]}",
    ] {
        assert_eq!(arguments(&format!("body: {whole}")), ["body"], "{whole}");
    }
    let upload = tool("op: {requestBody: {content: {image/png: {}}}}");
    assert_eq!(
        upload["input_schema"]["properties"]["body"],
        json!({"type": "string", "contentEncoding": "base64"})
    );
}

#[test]
fn old_syntax_is_converted() {
    let case = "
        body: {properties: {
          a: {type: string, enum: [x], nullable: true},
          b: {$ref: '#/components/schemas/S', nullable: true},
          n: {type: number, minimum: 0, exclusiveMinimum: true, required: true},
          t: {type: array, items: [{type: string}], additionalItems: false}
        }},
        doc: {components: {schemas: {S: {type: string}}}}";
    assert_accepts(
        case,
        "[{n: 1, a: null, b: null, t: [x]}]",
        "[{}, {n: 0}, {n: 1, a: z}, {n: 1, b: 1}, {n: 1, t: [x, x]}]",
    );
}

#[test]
fn read_only_properties_leave_every_part_that_names_them() {
    let case = "
        body: {properties: {inner: {allOf: [
          {$ref: '#/components/schemas/Base'},
          {$ref: '#/components/schemas/Describes'}
        ]}}},
        doc: {components: {schemas: {
          Id: {type: string, readOnly: true},
          Base: {required: [id], properties: {id: {$ref: '#/components/schemas/Id'}}},
          Describes: {properties: {id: {maxLength: 9}}}
        }}}";
    assert_accepts(case, "[{inner: {}}]", "[]");
    assert!(!tool(case)["input_schema"].to_string().contains("\"id\""));

    // The model's schema has no trace of the property, so only the decision can refuse it.
    let folder = Folder::case(case);
    for (key, code) in [
        ("other", "allowed"),
        ("id", "withheld-input"),
        ("ID", "withheld-input"),
    ] {
        let decision = folder.check(&json!({"inner": {key: "x"}}).to_string(), "");
        assert_eq!(decision["reasons"][0]["code"], code, "{key}");
    }
}

#[test]
fn inheritance_through_a_union_ends() {
    let case = "body: {$ref: '#/components/schemas/Pet'}, doc: {components: {schemas: {
        Pet: {type: object, required: [name], oneOf: [{$ref: '#/components/schemas/Cat'}]},
        Cat: {allOf: [{$ref: '#/components/schemas/Pet'}, {required: [lives]}]}}}}";
    assert_accepts(
        case,
        "[{body: {name: a, lives: 9}}]",
        "[{body: {lives: 9}}, {body: {name: a}}]",
    );
}

#[test]
fn swagger_forms_keep_their_collection_format() {
    let form = tool(
        "doc: {openapi: null, swagger: '2.0'},
         params: [
           {name: f, in: formData, type: file, required: true},
           {name: ids, in: query, type: array, items: {type: integer}, collectionFormat: pipes}
         ]",
    );
    assert_eq!(form["content_type"], "multipart/form-data");
    assert_eq!(form["bindings"]["ids"]["style"], "pipeDelimited");
    assert_eq!(form["input_schema"]["required"], json!(["f"]));
}

#[test]
fn keys_beside_a_block_reference_never_drop_its_safeguards() {
    let block = "
        op: {x-agent-capability: {$ref: '#/x-base', approval: {prompt: 'Sure?'}}},
        doc: {x-base: {approval: {required: true}}}";
    assert_eq!(
        tool(block)["approval"],
        json!({"required": true, "when": [], "prompt": "Sure?"})
    );
}

#[test]
fn openapiv3_reads_the_same_operations() {
    let folder = Folder::shop();
    let api: openapiv3::OpenAPI = serde_yaml::from_str(&folder.read("shop.yaml")).unwrap();
    let mut theirs = Vec::new();
    for (path, method, operation) in api.operations() {
        let id = operation.operation_id.as_ref().unwrap();
        theirs.push(format!("{id} {} {path}", method.to_uppercase()));
    }
    theirs.sort();

    let explained = folder.run("explain --route finance --format json").json();
    let mut ours = Vec::new();
    for row in explained["operations"].as_array().unwrap() {
        let words = ["tool", "method", "path"].map(|key| row[key].as_str().unwrap());
        ours.push(words.join(" "));
    }
    assert_eq!(ours, theirs);
}

#[test]
fn each_operation_keeps_its_own_references_and_faults() {
    let operation = |index: usize| {
        let inner = match index % 3 {
            0 => json!({"$ref": format!("#/s/S{index}")}),
            1 => json!({"$ref": "#/s/Missing"}),
            _ => json!({"type": "text"}),
        };
        let schema = json!({"properties": {"a": {"$ref": "#/s/S0"}, "b": {"items": inner}}});
        json!({"post": {
            "operationId": format!("op{index:03}"), "summary": "Acts.",
            "x-agent-capability": {"version": 1, "enabled": true, "scope": "thing.write"},
            "requestBody": {"content": {"application/json": {"schema": schema}}},
        }})
    };
    let paths: Value = (0..300)
        .map(|index| (format!("/things{index}"), operation(index)))
        .collect();
    let shared: Value = (0..300)
        .map(|index| (format!("S{index}"), json!({"const": index})))
        .collect();
    let folder = Folder::new();
    folder.write(
        "many.json",
        json!({"openapi": "3.1.0", "paths": paths, "s": shared}).to_string(),
    );

    let tools = folder
        .run("manifest many.json --allow thing.* --skip-invalid")
        .exits(0)
        .json()["tools"]
        .take();
    let expected: Vec<Value> = (0..300)
        .step_by(3)
        .map(|index| json!({"a": {"const": 0}, "b": {"items": {"const": index}}}))
        .collect();
    let found: Vec<Value> = tools
        .as_array()
        .unwrap()
        .iter()
        .map(|tool| tool["input_schema"]["properties"].clone())
        .collect();
    assert_eq!(found, expected);
    let findings = folder.run("lint many.json --format json").exits(1).json();
    assert_eq!(findings["diagnostics"].as_array().unwrap().len(), 200);
}

#[test]
fn a_name_in_another_script_reaches_the_model_as_a_title() {
    let folder =
        Folder::case("body: {properties: {金额: {$ref: '#/money'}}}, doc: {money: {type: number}}");
    for format in [
        "reach",
        "mcp",
        "openai --strict-schemas",
        "anthropic --strict-schemas",
        "gemini",
        "bedrock",
    ] {
        folder
            .run(&format!("manifest --route r --format {format}"))
            .exits(0)
            .says(r#""title": "金额""#);
    }
}
