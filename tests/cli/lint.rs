use crate::support::{Folder, pluck};

const AMOUNT: &str =
    "body: {type: object, required: [amount], properties: {amount: {type: number, maximum: 500}}}";

#[test]
fn good_projects_are_quiet() {
    Folder::shop()
        .run("lint --strict")
        .exits(0)
        .says("23 operations");
    for case in [
        "acc: {scope: 'thing.v2.s3.write', x-owner: a, x_note: b}",
        "acc: {risk: {level: high}}, route: {hold_at_risk: high}",
        "params: [{name: tenant_id, in: query, required: true, schema: {type: string}}],
         route: {bind: {tenant_id: tenant}},
         acc: {guidance: {examples: [{}]}}",
        "op: {summary: \"می\\u200Cخواهم 👨\\u200D👩\", responses: {'200': {$ref: '#/gone'}}}",
        "body: {properties: {id: {readOnly: true, $ref: '#/gone'}, n: {type: integer, default: 1}}},
         acc: {approval: {when: [{param: n, op: '>', value: 1.5}]}}",
    ] {
        assert_eq!(Folder::case(case).findings(), [""; 0], "{case}");
    }
}

#[test]
fn a_safeguard_at_the_wrong_level_is_an_error() {
    for case in [
        "acc: {when: []}",
        "acc: {riskLevel: high}",
        "acc: {requires_approval: true}",
        "op: {approval: {required: true}}",
        "op: {x-agent-capabilities: {}}",
    ] {
        assert_eq!(Folder::case(case).findings(), ["misspelt-field"], "{case}");
    }
}

#[test]
fn a_safeguard_lost_to_punctuation_or_nesting_names_its_fix() {
    for (block, fix) in [
        ("approval: {'required:true': ''}", "write `required: true`"),
        ("risk: {'level：high': ''}", "write `level: high`"),
        (
            "approval: {conditions: [{param: amount, op: '>', value: 1}]}",
            "`approval: {when: …}`",
        ),
        ("approval.required: true", "`approval: {required: …}`"),
        ("approval: {op: '>'}", "`approval: {when: [{op: …}]}`"),
        (
            "approval: {when: [{param: amount, op: '<', value: 1, '000': null}]}",
            "without commas",
        ),
    ] {
        let folder = Folder::case(&format!("{AMOUNT}, acc: {{{block}}}"));
        assert_eq!(folder.findings(), ["misspelt-field"], "{block}");
        folder.run("lint").exits(1).says(fix);
    }
}

#[test]
fn a_constraint_that_limits_nothing_is_reported() {
    for (case, fix) in [
        (
            "body: {properties: {n: {'maximum:5': ''}}}",
            "write `maximum: 5`",
        ),
        ("body: {properties: {n: {readonly: true}}}", "`readOnly`"),
        ("body: {properties: {n: {max: 5}}}", "`maximum`"),
        (
            "body: {$ref: '#/a'}, doc: {a: {properties: {n: {}}, requried: [n]}}",
            "`required`",
        ),
        (
            "body: {type: object, amount: {type: number}}",
            "under `properties`",
        ),
        (
            "params: [{name: n, in: query, schema: {type: integer}, maximum: 5}]",
            "under `schema`",
        ),
        (
            "params: [{name: n, in: query, schema: {type: integer}, requried: true}]",
            "`required`",
        ),
    ] {
        assert_eq!(
            Folder::case(case).findings(),
            ["ignored-constraint"],
            "{case}"
        );
        Folder::case(case).run("lint").exits(0).says(fix);
    }
    let harmless = "params: [{name: n, in: query, style: form, maximum: 5, schema: {maximum: 5, writeOnly: true, unit: kg}}]";
    assert_eq!(Folder::case(harmless).findings(), [""; 0]);
}

#[test]
fn a_misspelt_member_of_a_list_is_dead() {
    let with = |members: &str| {
        let body = "body: {required: [c], properties: {c: {type: string, enum: [USD, EUR]}}}";
        Folder::case(&format!(
            "{body}, acc: {{approval: {{when: [{{param: c, op: in, value: {members}}}]}}}}"
        ))
    };
    with("[USD, eur]")
        .run("lint --strict")
        .exits(1)
        .says("did you mean `EUR`?");
    with("[USD, JPY]").run("lint --strict").exits(0);
}

#[test]
fn a_reference_that_lacks_its_last_step_is_an_error() {
    for (case, tools) in [
        ("body: {$ref: parts.yaml}", 0),
        (
            "body: {$ref: '#/components/schemas'}, doc: {components: {schemas: {Order: {type: object}}}}",
            0,
        ),
        ("doc: {paths: {/other: {$ref: parts.yaml}}}", 1),
    ] {
        let folder = Folder::case(case);
        folder
            .write("parts.yaml", "Order: {type: object}")
            .run("lint")
            .exits(1)
            .says("but holds `Order`");
        assert_eq!(
            (folder.findings(), folder.tools().len()),
            (vec!["unresolved-ref".to_owned()], tools),
            "{case}"
        );
    }
    let whole = Folder::case("body: {$ref: order.yaml}");
    whole
        .write(
            "order.yaml",
            "{allOf: [$ref: '#/$defs/A'], $defs: {A: {type: object}}}",
        )
        .run("lint --strict")
        .exits(0);
}

#[test]
fn a_block_under_no_method_is_misplaced() {
    for case in [
        "method: POST",
        "op: {post: {x-agent-capability: {}}}",
        "item: {/things: {post: {x-agent-capability: {}}}}",
        "doc: {/things: {post: {x-agent-capability: {}}}}",
    ] {
        assert!(
            Folder::case(case)
                .findings()
                .contains(&"misplaced-declaration".to_owned()),
            "{case}"
        );
    }
    assert_eq!(
        Folder::case("op: {x-old: {x-agent-capability: {}}}").findings(),
        [""; 0]
    );
}

#[test]
fn yaml_traps_name_their_fix() {
    let spec = |field: &str| {
        format!(
            "openapi: 3.1.0
paths:
  /退款:
    post:
      x-agent-capability:
        version: 1
        scope: a.b
        {field}
"
        )
    };
    let condition = |op: &str| {
        format!(
            "enabled: true
        approval:
          when:
            - param: n
              op: {op}
              value: 1"
        )
    };
    for (field, fix) in [
        ("enabled: yes".to_owned(), "write `true`"),
        (condition(">"), r#"`op: ">"`"#),
        (condition("!="), r#"`op: "!="`"#),
        (condition(">="), "quote the operator"),
    ] {
        assert_ne!(
            Folder::new()
                .write("api.yaml", spec(&field))
                .run("lint api.yaml")
                .says(fix)
                .code,
            0
        );
    }
}

#[test]
fn a_repeated_key_hides_only_the_tools_it_could_change() {
    let severities = |extra: &str| {
        let folder = Folder::case("config: {specs: [api.yaml]}");
        let spec = "openapi: 3.1.0
p: {name: n, in: query, schema: {type: integer}}
paths:
  /a:
    get:
      summary: A.
      x-agent-capability: {version: 1, enabled: true, scope: thing.a}
      parameters: [$ref: '#/p']";
        folder.write("api.yaml", format!("{spec}\n{extra}\n"));
        let position = folder
            .findings()
            .iter()
            .position(|rule| rule == "duplicate-key")
            .unwrap();
        (
            pluck(
                &folder.run("lint --format json").json()["diagnostics"],
                "severity",
            )
            .remove(position),
            folder.tools().len(),
        )
    };
    assert_eq!(
        severities("      responses: {200: {}, 200: {}}"),
        ("warning".into(), 1)
    );
    assert_eq!(
        severities("p: {name: n, in: query, schema: {}}"),
        ("error".into(), 0)
    );
    assert_eq!(severities("  /a: {}"), ("error".into(), 0));
}

#[test]
fn settings_soften_warnings_and_never_errors_that_hide() {
    let risky = |lint: &str| {
        Folder::case(&format!(
            "acc: {{risk: {{level: high}}}}, config: {{lint: {lint}}}"
        ))
        .run("lint")
    };
    risky("{rules: {high-risk-unapproved: error}}").exits(1);
    risky("{ignore: [{rule: high-risk-unapproved, operation: act, reason: Reviewed}]}")
        .exits(0)
        .says("1 ignored");
    risky("{ignore: [{rule: high-risk-unapproved, operation: other}]}").says("1 warning");
    risky("{rules: {invalid-declaration: 'off'}}")
        .exits(2)
        .says("cannot be turned off");
    risky("{ignore: [{rule: unresolved-ref}]}")
        .exits(2)
        .says("cannot be");
}

#[test]
fn one_unreadable_spec_leaves_the_others_linted() {
    let folder = Folder::case("acc: {aproval: {}}, config: {specs: [api.json, broken.yaml]}");
    folder.write("broken.yaml", "openapi: [");
    assert_eq!(folder.findings(), ["misspelt-field", "unreadable-document"]);
    for command in [
        "lint --format sarif",
        "manifest --route r --skip-invalid",
        "explain --route r",
        "matrix",
        "diff . .",
        "check --route r --tool act --args {}",
    ] {
        folder.run(command).exits(2).says("broken.yaml");
    }
}

#[test]
fn ci_formats() {
    let folder = Folder::case("acc: {aproval: {required: true}, risk: {level: high}}");
    let sarif = folder.run("lint --format sarif").exits(1).json();
    insta::assert_snapshot!(format!(
        "{}{}{:#}",
        folder.run("lint --format github").out,
        folder.run("lint --format gitlab").out,
        sarif["runs"][0]["results"]
    ));
}

#[test]
fn an_invalid_operation_brings_no_advice_to_delete_its_pattern_or_binding() {
    let findings = |fault: &str, key: &str| {
        let input = "params: [{name: shop, in: query, schema: {type: string}}]";
        Folder::case(&format!(
            "{input}, route: {{bind: {{{key}: tenant}}}}, {fault}"
        ))
        .findings()
    };
    assert_eq!(
        findings("acc: {enabled: 'yes'}", "shop"),
        ["invalid-declaration"]
    );
    assert_eq!(
        findings("body: {$ref: '#/none'}", "shop"),
        ["unresolved-ref"]
    );
    assert_eq!(findings("acc: {enabled: false}", "shop"), [""; 0]);
    assert_eq!(findings("acc: {}", "shp"), ["bind-unmatched"]);
}

#[test]
fn every_command_warns_of_a_safeguard_that_is_gone() {
    let folder = Folder::case("acc: {aproval: {required: true}}");
    for line in [
        "manifest --route r",
        "explain --route r",
        "matrix",
        "diff . .",
        "check --route r --tool act --args {}",
    ] {
        assert!(
            folder
                .run(line)
                .exits(0)
                .err
                .contains("`aproval` is ignored"),
            "{line}"
        );
    }
}

#[test]
fn slips_of_each_kind_are_found() {
    let query = |name: &str| format!("params: [{{name: '{name}', in: query, schema: {{}}}}]");
    for (case, rule) in [
        (
            "body: {properties: {role: {readOnly: 'yes'}}}".to_owned(),
            "insufficient-schema",
        ),
        (
            "params: [{name: n, in: query, required: 'yes', schema: {}}]".into(),
            "insufficient-schema",
        ),
        (
            "body: {type: array}, op: {requestBody: {required: 'on'}}".into(),
            "insufficient-schema",
        ),
        ("op: {requestbody: {}}".into(), "ignored-constraint"),
        ("item: {paramters: []}".into(), "ignored-constraint"),
        (
            query("n") + ", acc: {approval: {when: [{param: n, op: exists, value: false}]}}",
            "ignored-constraint",
        ),
        (
            "params: [{name: s, in: query, type: array, items: {type: string}, enum: [a]}]".into(),
            "unusable-input",
        ),
        (
            "path: '/t/:id', params: [{name: id, in: path, schema: {}}]".into(),
            "unusable-input",
        ),
        (query("filter[tenant_id]"), "self-asserted-authority"),
        (query("filter.tenantId"), "self-asserted-authority"),
        (
            "params: [{name: X-Is-Admin, in: header, schema: {}}]".into(),
            "self-asserted-authority",
        ),
        (
            "doc: {x-ms-paths: {/a: {get: {x-agent-capability: {}}}}}".into(),
            "misplaced-declaration",
        ),
        (
            "item: {x-amazon-apigateway-any-method: {x-agent-capability: {}}}".into(),
            "misplaced-declaration",
        ),
    ] {
        assert_eq!(Folder::case(&case).findings(), [rule], "{case}");
    }
    let bound = query("filter[tenant_id]") + ", route: {bind: {'filter[tenant_id]': tenant}}";
    assert_eq!(Folder::case(&bound).findings(), [""; 0]);
    assert!(
        !Folder::case("route: {deny: [thing.x]}")
            .run("lint")
            .says("pattern-unused")
            .out
            .contains("`thing.*`")
    );
}
