//! A limit that a spec writes is enforced or reported. It never vanishes.

use serde_json::{Value, json};

use crate::support::{Folder, yaml};

const NONE: [&str; 0] = [];

/// A project whose one operation has this request body.
fn with_request(request: Value) -> Folder {
    let folder = Folder::case("");
    // A case is a merge patch, which cannot write null.
    let mut spec: Value = serde_json::from_str(&folder.read("api.json")).unwrap();
    spec["paths"]["/things"]["post"]["requestBody"] = request;
    spec["Small"] = json!({"maxLength": 3});
    folder.write("api.json", format!("{spec:#}"));
    folder
}

fn with_body(media_type: &str, schema: &str) -> Folder {
    with_request(json!({"content": {media_type: {"schema": yaml(schema)}}}))
}

fn with_file(limits: &str) -> Folder {
    let schema = format!("{{type: string, format: binary, {limits}}}");
    with_body("application/octet-stream", &schema)
}

fn allows(folder: &Folder, body: &str) -> bool {
    folder.check(&json!({"body": body}).to_string(), "")["decision"] == "allow"
}

/// The base64 of this many letters `a`.
fn base64(bytes: usize) -> String {
    "YWFh".repeat(bytes / 3) + ["", "YQ==", "YWE="][bytes % 3]
}

fn widens(base: &Folder, head: &Folder) -> bool {
    let run = head.run(&format!("diff {} .", base.path("").display()));
    assert!(run.code < 2, "{}", run.err);
    run.code == 1
}

#[test]
fn a_keyword_with_no_value_is_reported() {
    for keyword in [
        "maximum",
        "minLength",
        "pattern",
        "enum",
        "type",
        "required",
        "items",
        "additionalProperties",
        "oneOf",
        "readOnly",
        "dependencies",
    ] {
        let schema = format!("{{properties: {{n: {{{keyword}: null}}}}}}");
        let folder = with_body("application/json", &schema);
        assert_eq!(folder.findings(), ["ignored-constraint"], "{keyword}");
        folder.run("lint").says(&format!("`{keyword}` is empty"));
    }
}

#[test]
fn an_empty_value_is_reported_in_every_place() {
    for case in [
        "params: [{name: n, in: query, type: integer, maximum: null}]",
        "params: [{name: n, in: query, required: null, schema: {}}]",
        "params: [{name: n, in: query, schema: {'maximum:5': null}}]",
    ] {
        let findings = Folder::case(case).findings();
        assert_eq!(findings, ["ignored-constraint"], "{case}");
    }
    let request = yaml("{required: null, content: {application/json: {schema: {}}}}");
    assert_eq!(with_request(request).findings(), ["ignored-constraint"]);
    let findings = with_file("maxLength: null").findings();
    assert_eq!(findings, ["ignored-constraint"]);
}

#[test]
fn a_limit_that_limits_nothing_as_it_is_written_is_reported() {
    for (schema, message) in [
        ("{type: []}", "`type` is empty"),
        ("{oneOf: []}", "`oneOf` is empty"),
        ("{exclusiveMaximum: true}", "add `maximum` beside it"),
    ] {
        let folder = with_body("application/json", schema);
        assert_eq!(folder.findings(), ["ignored-constraint"], "{schema}");
        folder.run("lint").says(message);
    }
    for (request, help) in [
        (
            "{required: [n], content: {application/json: {schema: {}}}}",
            "belongs under `schema`",
        ),
        (
            "{content: {application/json: {schema: {}, maxItems: 5}}}",
            "move it under `schema`",
        ),
        (
            "{content: {application/json: {schema: {}, required: true}}}",
            "move it beside `content`",
        ),
    ] {
        let folder = with_request(yaml(request));
        assert_eq!(folder.findings(), ["ignored-constraint"], "{request}");
        folder.run("lint").says(help);
    }
    let harmless = "{required: [], allOf: [], exclusiveMinimum: false}";
    assert_eq!(with_body("application/json", harmless).findings(), NONE);
}

#[test]
fn a_limit_of_the_wrong_type_hides_its_tool() {
    for schema in [
        "{maximum: many}",
        "{maximum: ''}",
        "{maxLength: [3]}",
        "{enum: open}",
        "{dependencies: [a]}",
    ] {
        let folder = with_body("application/json", schema);
        assert_eq!(folder.findings(), ["insufficient-schema"], "{schema}");
        assert_eq!(folder.tools().len(), 0, "{schema}");
    }
}

#[test]
fn null_is_a_value_of_default_and_const() {
    let schema = "{properties: {a: {default: null, description: null}, b: {const: null}}}";
    let folder = with_body("application/json", schema);
    assert_eq!(folder.findings(), NONE);
    assert_eq!(folder.check(r#"{"b": null}"#, "")["decision"], "allow");
    assert_eq!(folder.check(r#"{"b": 1}"#, "")["decision"], "deny");
}

#[test]
fn the_length_of_a_binary_body_is_counted_in_bytes() {
    for (least, most) in [(0, 0), (1, 4), (2, 5), (3, 6), (4, 4), (5, 5)] {
        let folder = with_file(&format!("minLength: {least}, maxLength: {most}"));
        assert_eq!(folder.findings(), NONE);
        for bytes in 0..=7 {
            assert_eq!(
                allows(&folder, &base64(bytes)),
                (least..=most).contains(&bytes),
                "{bytes} bytes, where {least} to {most} are allowed"
            );
        }
    }
    // Five bytes, without the padding that would show them to be more than four.
    assert!(!allows(&with_file("maxLength: 4"), "YWFhYWE"));
    assert!(allows(&with_file("maxLength: 1e30"), &base64(7)));
}

#[test]
fn the_tightest_length_of_a_binary_body_holds() {
    for limits in ["$ref: '#/Small'", "allOf: [{$ref: '#/Small'}]"] {
        let folder = with_file(&format!("maxLength: 9, {limits}"));
        assert!(allows(&folder, &base64(3)), "{limits}");
        assert!(!allows(&folder, &base64(4)), "{limits}");
    }
}

#[test]
fn the_diff_sees_each_byte_of_a_binary_limit() {
    for bytes in 3..=6 {
        for (tight, loose) in [
            (
                format!("maxLength: {bytes}"),
                format!("maxLength: {}", bytes + 1),
            ),
            (
                format!("minLength: {bytes}"),
                format!("minLength: {}", bytes - 1),
            ),
        ] {
            let change = format!("{tight} and {loose}");
            let tight = with_file(&tight);
            let loose = with_file(&loose);
            assert!(widens(&tight, &loose), "{change}");
            assert!(!widens(&loose, &tight), "{change}");
        }
    }
    assert!(widens(&with_file("maxLength: 3"), &with_file("")));
}

#[test]
fn limits_on_the_whole_of_a_text_body_are_enforced() {
    for schema in [
        "{maxLength: 3}",
        "{type: [string, 'null'], pattern: '^abc$'}",
        "{allOf: [{type: string}, {$ref: '#/Small'}]}",
        "{oneOf: [{const: abc}, {enum: [x, y]}]}",
    ] {
        let folder = with_body("text/plain", schema);
        assert_eq!(folder.findings(), NONE, "{schema}");
        assert!(allows(&folder, "abc"), "{schema}");
        assert!(!allows(&folder, "abcd"), "{schema}");
    }
}

#[test]
fn other_limits_of_a_body_that_is_one_string_are_reported() {
    for (media_type, schema, keyword) in [
        ("text/xml", "{properties: {n: {maximum: 5}}}", "maximum"),
        ("text/xml", "{items: {$ref: '#/Small'}}", "maxLength"),
        ("text/xml", "{required: [n]}", "required"),
        (
            "text/xml",
            "{properties: {n: {readOnly: true}}}",
            "readOnly",
        ),
        ("text/xml", "{items: false}", "items"),
        ("text/xml", "{$ref: '#/Missing'}", "$ref"),
        ("text/plain", "{type: integer, enum: [1, 2]}", "enum"),
        ("multipart/mixed", "{items: {minItems: 1}}", "minItems"),
        ("image/png", "{pattern: '^.PNG', maxLength: 9}", "pattern"),
        ("image/png", "{anyOf: [{maxLength: 9}]}", "maxLength"),
        ("image/png", "{maxLength: -1}", "maxLength"),
        ("image/png", "{maxLenght: 9}", "maxLenght"),
    ] {
        let folder = with_body(media_type, schema);
        assert_eq!(folder.findings(), ["ignored-constraint"], "{schema}");
        folder.run("lint").says(&format!("`{keyword}` is ignored"));
        assert!(allows(&folder, "YWFh"), "{schema}");
    }

    let stream = yaml("{content: {application/jsonl: {itemSchema: {maxItems: 2}}}}");
    assert_eq!(with_request(stream).findings(), ["ignored-constraint"]);
}

#[test]
fn the_shape_of_an_xml_body_is_no_limit() {
    let schema = "{type: object, properties: {n: {type: array, minItems: 0, uniqueItems: false}}}";
    assert_eq!(with_body("application/xml", schema).findings(), NONE);
}

#[test]
fn a_body_is_required_also_where_that_is_quoted() {
    for case in [
        "op: {requestBody: {required: 'true', content: {text/plain: {}}}}",
        "params: [{name: b, in: body, required: 'True', schema: {type: array}}]",
    ] {
        let decision = Folder::case(case).check("{}", "");
        assert_eq!(decision["decision"], "deny", "{case}");
    }
    let empty = Folder::case("op: {requestBody: {required: 'true', content: {}}}");
    assert_eq!(empty.findings(), ["insufficient-schema"]);
}

#[test]
fn a_warning_in_a_schema_is_ignored_by_the_operations_that_use_it() {
    let spec = "
openapi: 3.1.0
paths:
  /a:
    get:
      operationId: direct
      summary: Refers to the schema itself.
      x-agent-capability: &block {version: 1, enabled: true, scope: thing.read}
      parameters: [{name: n, in: query, schema: {$ref: '#/Inner'}}]
  /b:
    get:
      operationId: indirect
      summary: Refers to it through another.
      x-agent-capability: *block
      parameters: [{name: n, in: query, schema: {$ref: '#/Outer'}}]
  /c:
    get:
      operationId: inline
      summary: Has a slip of its own.
      x-agent-capability: *block
      parameters: [{name: n, in: query, schema: {minimun: 1}}]
Outer: {items: {anyOf: [{$ref: '#/Inner'}, {$ref: '#/Outer'}]}}
Inner: {type: integer, maximun: 5}
";
    let warnings = |operations: &[&str]| {
        let ignore: Vec<Value> = operations
            .iter()
            .map(|name| json!({"rule": "ignored-constraint", "operation": name, "reason": "Known"}))
            .collect();
        let config = json!({"specs": ["api.yaml"], "lint": {"ignore": ignore}});
        let folder = Folder::new();
        folder.lay_out("", &json!({"config": config}));
        folder.write("api.yaml", spec).findings().len()
    };
    assert_eq!(warnings(&[]), 2);
    assert_eq!(warnings(&["inline"]), 1);
    assert_eq!(warnings(&["inline", "direct"]), 1);
    assert_eq!(warnings(&["inline", "indirect"]), 1);
    assert_eq!(warnings(&["direct", "indirect"]), 1);
    assert_eq!(warnings(&["direct", "indirect", "inline"]), 0);
}

#[test]
fn an_operation_that_cannot_be_read_still_guards_its_url() {
    let folder = Folder::case(
        "path: '/things/{id}', params: [{name: id, in: path, schema: {type: string}}],
        doc: {paths: {/things/purge: {post: {$ref: '#/missing'}}}}",
    );
    let decision = folder.check(r#"{"id": "purge"}"#, "");
    assert_eq!(decision["reasons"][0]["code"], "path-collision");
    assert_eq!(folder.check(r#"{"id": "7"}"#, "")["decision"], "allow");
}
