//! Shapes that generators and vendors write, and what the formats make of them.

use serde_json::{Value, json};

use crate::support::{Folder, cases, pluck, releases, yaml};

fn project(case: &Value) -> Folder {
    let folder = Folder::new();
    folder.lay_out("", case);
    for (name, content) in case["files"].as_object().into_iter().flatten() {
        folder.write(name, content.to_string());
    }
    folder
}

fn listed<'a>(case: &'a Value, key: &str) -> &'a [Value] {
    case[key].as_array().map_or(&[], Vec::as_slice)
}

#[test]
fn each_shape_is_judged_as_its_author_meant() {
    for case in cases("dialects.yaml") {
        let name = &case["name"];
        let folder = project(&case);
        assert_eq!(folder.findings(), listed(&case, "lint"), "{name}");
        let tools = folder.tools();
        let lint = listed(&case, "lint");
        if lint == ["unresolved-ref"] || lint == ["insufficient-schema"] {
            assert!(tools.is_empty(), "{name}");
            continue;
        }

        let schema = &tools[0]["input_schema"];
        assert!(!schema.to_string().contains("\"x-"), "{name}: {schema}");
        if let Some(expected) = case.get("arguments") {
            let names = Vec::from_iter(schema["properties"].as_object().unwrap().keys());
            assert_eq!(json!(names), *expected, "{name}");
        }

        let validator = jsonschema::validator_for(schema).unwrap();
        for (key, verdict) in [
            ("allow", "allow"),
            ("hold", "hold"),
            ("deny", "deny"),
            ("refused", "deny"),
        ] {
            for call in listed(&case, key) {
                let decision = folder.check(&call.to_string(), "");
                assert_eq!(decision["decision"], verdict, "{name}: {call}: {decision}");
                if key != "deny" {
                    assert_eq!(validator.is_valid(call), key != "refused", "{name}: {call}");
                }
            }
        }
    }
}

/// The text of each reference in a document, of any kind.
fn references(value: &Value, found: &mut Vec<String>) {
    for (key, member) in value.as_object().into_iter().flatten() {
        let is_reference = matches!(key.as_str(), "$ref" | "$recursiveRef" | "$dynamicRef");
        match member.as_str() {
            Some(text) if is_reference || text.starts_with("#/") => found.push(text.to_owned()),
            _ => references(member, found),
        }
    }
    for item in value.as_array().into_iter().flatten() {
        references(item, found);
    }
}

fn export(folder: &Folder) -> Value {
    let run = folder.run("manifest --route r --format openapi --skip-invalid");
    let document = run.exits(0).json();
    let mut found = Vec::new();
    references(&document, &mut found);
    for reference in found {
        let pointer = reference.strip_prefix('#').filter(|it| !it.is_empty());
        let target = pointer.and_then(|pointer| document.pointer(pointer));
        assert!(target.is_some(), "{reference} dangles in {document}");
    }
    document
}

#[test]
fn an_exported_shape_keeps_its_limits() {
    for case in cases("dialects.yaml") {
        let folder = project(&case);
        let document = export(&folder);
        // The export leaves out the children that no `mapping` names.
        let has_family = case["doc"].to_string().contains("discriminator");
        if has_family || case.get("route").is_some() {
            continue;
        }

        folder.write("api.json", document.to_string());
        for (key, verdict) in [("allow", "allow"), ("refused", "deny")] {
            for call in listed(&case, key) {
                let decision = folder.check(&call.to_string(), "");
                assert_eq!(decision["decision"], verdict, "{}: {call}", case["name"]);
            }
        }
    }
}

#[test]
fn the_export_keeps_no_reference_whose_target_stays_behind() {
    let folder = project(&yaml(
        "files: {parts.json: {intro: Says hello., fields: {id: {type: string}}, sample: {id: a}}}
acc: {x-owner: {$ref: 'parts.json#/sample'}}
doc:
  servers: [{url: 'https://shop.example', x-zone: {$ref: 'parts.json#/sample'}}]
  components: {schemas: {Query: {type: object}, Node: {$dynamicAnchor: node, type: object}}}
op:
  description: {$ref: 'parts.json#/intro'}
  x-ms-odata: '#/components/schemas/Query'
  x-kept: {cost: 1}
  vendorSamples: [{source: {$ref: 'gone.json'}}]
  responses:
    '200':
      description: Done.
      content:
        application/json:
          example: {$ref: 'parts.json#/sample'}
          schema:
            properties: {$ref: 'parts.json#/fields'}
            patternProperties: {$ref: 'parts.json#/gone'}
            dependencies: {id: {$ref: '#/components/schemas/Node'}}
            additionalProperties: {$dynamicRef: '#node'}",
    ));
    let document = export(&folder);
    let operation = &document["paths"]["/things"]["post"];
    assert_eq!(operation["description"], "Says hello.");
    assert_eq!(operation["x-kept"], json!({"cost": 1}));
    let schema = &operation["responses"]["200"]["content"]["application/json"]["schema"];
    assert!(schema["properties"]["id"].is_object(), "{schema}");
}

const FAMILY: &str = "body: {$ref: '#/components/schemas/Job'}, doc: {components: {schemas: {
    Job: {type: object, properties: {kind: {type: string}}, discriminator: {propertyName: kind}},
    Nap: {allOf: [{$ref: '#/components/schemas/Job'}], properties: {hours: {maximum: 2}}}}}}";

#[test]
fn the_diff_sees_what_only_a_tag_leads_to() {
    let edits = [
        "{Nap: {properties: {hours: {maximum: 3}}}}",
        "{Wipe: {allOf: [{$ref: '#/components/schemas/Job'}]}}",
        "{Job: {discriminator: null}}",
        "{Job: {discriminator: {mapping: {Job: Job, Nap: Job}}}}",
    ];
    for edit in edits {
        let head = format!("{{doc: {{components: {{schemas: {edit}}}}}}}");
        let case = yaml(&format!("{{both: {{{FAMILY}}}, head: {head}}}"));
        let folder = releases(&case, "both", &["base", "head"]);
        let run = folder.run("diff base/reach.yaml head/reach.yaml --format json");
        let effects = pluck(&run.changes(), "effect");
        assert!(
            effects.contains(&"widened".to_owned()),
            "{edit}: {}",
            run.out
        );
    }
}

#[test]
fn a_tighter_child_is_no_widening() {
    let head = "{doc: {components: {schemas: {Nap: {properties: {hours: {maximum: 1}}}}}}}";
    let case = yaml(&format!("{{both: {{{FAMILY}}}, head: {head}}}"));
    let folder = releases(&case, "both", &["base", "head"]);
    let run = folder.run("diff base/reach.yaml head/reach.yaml --format json");
    assert_eq!(pluck(&run.changes(), "effect"), ["narrowed"]);
}

#[test]
fn a_repeated_key_in_a_child_or_in_shared_properties_hides_the_tool() {
    let shared = "body: {properties: {$ref: '#/x-fields'}}, doc: {x-fields: {hours: {maximum: 2}}}";
    for case in [FAMILY, shared] {
        let folder = Folder::case(case);
        assert_eq!(folder.tools().len(), 1);
        folder.replace(
            "api.json",
            "\"maximum\": 2",
            "\"maximum\": 2, \"maximum\": 9",
        );
        assert!(folder.tools().is_empty(), "{case}");
    }
}

#[test]
fn a_deep_value_of_a_recursive_family_is_judged_in_time() {
    let mut schemas = yaml("Term: {type: object, discriminator: {propertyName: op}}");
    let term = json!({"$ref": "#/components/schemas/Term"});
    for name in ["A", "B", "C", "D", "E", "F"] {
        schemas[name] = json!({"allOf": [term], "properties": {"arg": term}});
    }
    let case = json!({"body": term, "doc": {"components": {"schemas": schemas}}});
    let folder = project(&case);

    for (innermost, verdict) in [("A", "allow"), ("Z", "deny")] {
        let mut value = json!({"op": innermost});
        for _ in 0..25 {
            value = json!({"arg": value, "op": "F"});
        }
        let decision = folder.check(&json!({"body": value}).to_string(), "");
        assert_eq!(decision["decision"], verdict);
    }
}

#[test]
fn closed_branches_stay_strict_with_their_tags() {
    let folder = Folder::case(
        "body: {required: [step], properties: {step: {
           oneOf: [{$ref: '#/components/schemas/Go'}, {$ref: '#/components/schemas/Stop'}],
           discriminator: {propertyName: do}}}},
         doc: {components: {schemas: {
           Go: &step {type: object, additionalProperties: false, properties: {do: {enum: [Go, Stop]}}},
           Stop: *step}}}",
    );
    let run = folder.run("manifest --route r --format openai --strict-schemas");
    let tool = &run.json()[0];
    assert_eq!(tool["strict"], true);
    let branch = &tool["parameters"]["properties"]["step"]["anyOf"][1];
    assert_eq!(branch["properties"]["do"]["enum"], json!(["Stop"]));
}

#[test]
fn a_hold_for_text_says_that_it_is_no_number() {
    let folder = Folder::case(
        "body: {properties: {sum: {type: [number, string], default: '0.00'}}},
         acc: {approval: {when: [{param: sum, op: '>', value: 10}]}}",
    );
    for call in [r#"{"sum": "1.00"}"#, "{}"] {
        let decision = folder.check(call, "");
        let message = decision["reasons"][0]["message"].as_str().unwrap();
        assert!(message.ends_with("is text, and not a number"), "{message}");
    }
    folder.run("lint").says("hold_unless");
}

#[test]
fn a_value_that_springdoc_quoted_gets_help_with_the_annotation() {
    let threshold = "body: {properties: {n: {type: integer}}},
        acc: {approval: {when: [{param: n, op: '>', value: '5'}]}}";
    for case in [
        "acc: {version: '1'}",
        "acc: {subject: {required: 'true'}}",
        r#"acc: {risk: '{"level": "high"}'}"#,
        "acc: {approval: {when: '[]'}}",
        threshold,
    ] {
        Folder::case(case).run("lint").exits(1).says("parseValue");
    }
    let run = Folder::case("acc: {enabled: 'yes'}").run("lint").exits(1);
    assert!(!run.out.contains("parseValue"));
}

#[test]
fn only_anthropics_strict_mode_splits_a_nullable_enum() {
    let folder = Folder::case(
        "body: {required: [size], properties: {
           size: {type: [string, 'null'], description: Cup., enum: [s, m, null]}}}",
    );
    let strict = |format| {
        folder
            .run(&format!(
                "manifest --route r --strict-schemas --format {format}"
            ))
            .json()
    };
    assert_eq!(
        strict("anthropic")[0]["input_schema"]["properties"]["size"],
        yaml("{description: Cup., anyOf: [{type: string, enum: [s, m]}, {type: 'null'}]}")
    );
    let size = &strict("openai")[0]["parameters"]["properties"]["size"];
    assert_eq!(size["type"], json!(["string", "null"]));
}

#[test]
fn gemini_is_warned_only_of_recursion_past_no_optional_property() {
    for (required, is_noted) in [("[kids]", true), ("[]", false)] {
        let folder = Folder::case(&format!(
            "body: {{properties: {{top: &node {{$ref: '#/components/schemas/Node'}}}}}},
             doc: {{components: {{schemas: {{Node: {{
               required: {required}, properties: {{kids: {{type: array, items: *node}}}}}}}}}}}}"
        ));
        let run = folder.run("manifest --route r --format gemini").exits(0);
        assert_eq!(run.err.contains("recursive"), is_noted, "{}", run.err);
    }
}

#[test]
fn a_put_or_delete_of_low_risk_is_destructive_in_mcp() {
    for (method, is_destructive) in [("put", true), ("delete", true), ("post", false)] {
        let folder = Folder::case(&format!("method: {method}, acc: {{risk: {{level: low}}}}"));
        let list = folder.run("manifest --route r --format mcp").json();
        let hints = &list["tools"][0]["annotations"];
        assert_eq!(hints["destructiveHint"], is_destructive, "{method}");
    }
}
