use crate::support::{Folder, pluck};

/// Each row is the arguments and the code of the first reason.
#[track_caller]
fn assert_reasons(case: &str, flags: &str, rows: &[(&str, &str)]) {
    let folder = Folder::case(case);
    for (arguments, code) in rows {
        let decision = folder.check(arguments, flags);
        assert_eq!(
            pluck(&decision["reasons"], "code")[0],
            *code,
            "{arguments}: {decision}"
        );
    }
}

/// A tool whose body has the one property `v`, with a condition on it.
fn when(schema: &str, condition: &str) -> String {
    format!(
        "body: {{properties: {{v: {schema}}}}},
         acc: {{approval: {{when: [{{param: v, {condition}}}]}}}}"
    )
}

#[test]
fn numbers_compare_exactly() {
    let rows = [
        (r#"{"v": 9007199254740992.0}"#, "allowed"),
        (r#"{"v": 9007199254740993}"#, "condition-matched"),
        (r#"{"v": 1e16}"#, "condition-matched"),
        (r#"{"v": "1"}"#, "invalid-arguments"),
        (r#"{"v": 1e99999999}"#, "invalid-arguments"),
    ];
    assert_reasons(
        &when("{type: number}", "op: '>', value: 9007199254740992"),
        "",
        &rows,
    );
    assert_reasons(
        &when("{type: [integer, string]}", "op: in, value: ['7', 8]"),
        "",
        &[
            (r#"{"v": 7}"#, "allowed"),
            (r#"{"v": 8.0}"#, "condition-matched"),
        ],
    );
}

#[test]
fn leaving_an_argument_out_never_weakens_a_rule() {
    for (schema, condition, code) in [
        (
            "{type: number}",
            "op: '<=', value: 1",
            "condition-undecided",
        ),
        (
            "{type: string}",
            "op: contains, value: a",
            "condition-undecided",
        ),
        (
            "{type: string, default: a}",
            "op: '!=', value: a",
            "condition-matched",
        ),
        (
            "{type: boolean, default: true}",
            "op: '==', value: true",
            "condition-matched",
        ),
        (
            "{type: boolean, default: 'true'}",
            "op: '==', value: true",
            "condition-undecided",
        ),
        ("{type: number, default: 0}", "op: '>', value: 1", "allowed"),
        ("{type: string}", "op: '==', value: a", "allowed"),
        ("{default: 1}", "op: exists", "allowed"),
    ] {
        assert_reasons(&when(schema, condition), "", &[("{}", code)]);
    }
}

#[test]
fn a_condition_cannot_be_slipped_past() {
    let case = "
        body: {anyOf: [{properties: {force: {type: boolean}}, required: [force]}, {}]},
        acc: {approval: {when: [{param: force, op: '==', value: true}]}}";
    assert_reasons(
        case,
        "",
        &[
            (r#"{"body": {"force": false}}"#, "allowed"),
            (r#"{"body": {"force": "true"}}"#, "invalid-arguments"),
            (
                r#"{"body": {"force": false, "FORCE": true}}"#,
                "lookalike-key",
            ),
            (
                r#"{"body": {"force": true, "force": false}}"#,
                "invalid-arguments",
            ),
            (r#"{"body": [{"force": true}]}"#, "condition-undecided"),
        ],
    );
    let spread = "params: [
        {name: n, in: query, schema: {type: integer}},
        {name: filter, in: query, schema: {type: object}}
    ]";
    assert_reasons(
        spread,
        "",
        &[
            (r#"{"n": 1, "filter": {"N": 9}}"#, "lookalike-key"),
            (r#"{"filter": {"m": 9}}"#, "allowed"),
        ],
    );
}

#[test]
fn bound_inputs_come_only_from_the_caller() {
    let case = "
        params: [
          {name: X-Tenant-Id, in: header, schema: {type: integer}},
          {name: f, in: query, schema: {type: object}}
        ],
        body: {type: object},
        acc: {approval: {when: [{param: x-tenant-id, op: '==', value: 7}]}},
        route: {bind: {tenant_id: tenant}}";
    let given = [
        r#"{"tenant_id": 1}"#,
        r#"{"X-Tenant-Id": 1}"#,
        r#"{"body": {"TenantID": 2}}"#,
        r#"{"f": {"tenant_id": 2}}"#,
    ];
    assert_reasons(
        case,
        "--tenant 1",
        &given.map(|arguments| (arguments, "bound-input")),
    );
    for (flags, code) in [
        ("--tenant 1", "allowed"),
        ("--tenant 7", "condition-matched"),
        ("--tenant 007", "context-invalid"),
        ("", "context-missing"),
    ] {
        assert_reasons(case, flags, &[(r#"{"body": {}}"#, code)]);
    }
}

#[test]
fn a_path_value_stays_in_its_segment() {
    let case = "
        path: '/things/{id}',
        params: [
          {name: id, in: path, schema: {type: string}},
          {name: Note, in: header, schema: {}}
        ],
        doc: {paths: {/things/purge: {get: {}}, '/things/{id}/wipe': {post: {}}}}";
    let id = |id: &str| format!(r#"{{"id": "{id}"}}"#);
    for (value, code) in [
        ("a/b", "allowed"),
        ("", "unsafe-path"),
        (".", "unsafe-path"),
        ("../admin", "unsafe-path"),
        ("..;", "unsafe-path"),
        ("%2e%2E", "unsafe-path"),
        ("..%2fadmin", "unsafe-path"),
        ("PURGE", "path-collision"),
        ("7/wipe", "path-collision"),
    ] {
        assert_reasons(case, "", &[(&id(value), code)]);
    }
    assert_reasons(
        case,
        "",
        &[(r#"{"id": "a", "Note": "a\r\nb: c"}"#, "unsafe-header")],
    );
}

#[test]
fn checking_against_one_spec_warns_that_the_others_paths_are_unguarded() {
    let folder = Folder::case(
        "path: '/things/{id}',
         params: [{name: id, in: path, schema: {type: string}}],
         config: {specs: [api.json, other.yaml]}",
    );
    folder.write(
        "other.yaml",
        "{openapi: 3.1.0, paths: {/things/purge: {post: {}}}}",
    );
    let check = r#"check --route r --tool act --args {"id":"purge"}"#;

    let whole = folder.run(check).exits(1).says("path-collision");
    assert_eq!(whole.err, "");
    let part = folder.run(&format!("{check} api.json"));
    part.exits(0).says("were not guarded");
}

#[test]
fn a_pattern_is_enforced_or_the_value_is_denied() {
    let case = r"body: {properties: {a: {pattern: '^[\w-.]+$'}, b: {pattern: '(unclosed'}}}";
    assert_reasons(
        case,
        "",
        &[
            (r#"{"a": "x-y.z"}"#, "allowed"),
            (r#"{"a": "x y"}"#, "invalid-arguments"),
            (r#"{"b": "x"}"#, "uncheckable"),
        ],
    );
}

#[test]
fn strict_nulls_count_as_omitted() {
    let case = when("{type: number, default: 1}", "op: '>', value: 5");
    assert_reasons(&case, "", &[(r#"{"v": null}"#, "invalid-arguments")]);
    assert_reasons(
        &case,
        "--strict-schemas",
        &[
            (r#"{"v": null}"#, "allowed"),
            (r#"{"other": null}"#, "invalid-arguments"),
        ],
    );
    assert_reasons(
        &when("{type: [number, 'null'], default: 1}", "op: '>', value: 5"),
        "--strict-schemas",
        &[(r#"{"v": null}"#, "condition-undecided")],
    );
}

#[test]
fn routes_and_subjects() {
    assert_reasons(
        "route: {subject: required}",
        "",
        &[("{}", "subject-missing")],
    );
    assert_reasons(
        "acc: {subject: {required: true}}",
        "",
        &[("{}", "hidden-tool")],
    );
    assert_reasons("op: {operationId: other}", "", &[("{}", "unknown-tool")]);
    assert_reasons("route: {hold_at_risk: medium}", "", &[("{}", "risk-hold")]);
    assert_reasons(
        "acc: {approval: {required: true}}",
        "",
        &[("{}", "approval-required")],
    );
    Folder::case("")
        .run("check --route r --tool act --args {} --subject=")
        .exits(2)
        .says("empty");
}

#[test]
fn the_action_covers_the_meaning_of_a_call() {
    let action = |case: &str, arguments: &str, flags: &str| {
        Folder::case(&format!(
            "body: {{properties: {{a: {{}}, b: {{}}}}}}, {case}"
        ))
        .check(arguments, flags)["action"]
            .clone()
    };
    let call = r#"{"a": 9007199254740992, "b": 1}"#;
    let base = action("", call, "");
    assert_eq!(base, action("", r#"{"b": 1.0, "a": 9007199254740992}"#, ""));
    for other in [
        action("", r#"{"a": 9007199254740993, "b": 1}"#, ""),
        action("", call, "--subject u"),
        action("", call, "--tenant t"),
        action("path: /other", call, ""),
    ] {
        assert_ne!(base, other);
    }
}

#[test]
fn a_value_is_judged_as_the_server_will_read_it() {
    let case = |parameter: &str, condition: &str| {
        format!(
            "params: [{{name: v, {parameter}}}],
             acc: {{approval: {{when: [{{param: v, {condition}}}]}}}}"
        )
    };
    let mode = case(
        "in: query, schema: {type: [string, 'null'], default: force}",
        "op: '==', value: force",
    );
    assert_reasons(
        &mode,
        "",
        &[
            (r#"{"v": null}"#, "condition-matched"),
            (r#"{"v": "soft"}"#, "allowed"),
        ],
    );
    let flags = case(
        "in: header, schema: {type: array, default: [force]}",
        "op: contains, value: force",
    );
    let rows = [
        (r#"{"v": []}"#, "condition-matched"),
        (r#"{"v": ["a,force"]}"#, "condition-undecided"),
        (r#"{"v": [" force"]}"#, "unsafe-header"),
        (r#"{"v": ["a"]}"#, "allowed"),
    ];
    assert_reasons(&flags, "", &rows);
    assert_reasons(
        "body: {type: object}, route: {bind: {t: tenant}}",
        "",
        &[(r#"{"body": {"t[0]": 1}}"#, "bound-input")],
    );

    let path = "
        path: '/o/{id}',
        params: [{name: id, in: path, schema: {}}],
        doc: {paths: {'/o/a%20b': {get: {}}, /o/purge: {$ref: gone.yaml}}}";
    assert_reasons(
        path,
        "",
        &[
            (r#"{"id": [""]}"#, "unsafe-path"),
            (r#"{"id": "a b"}"#, "path-collision"),
            (r#"{"id": "purge"}"#, "path-collision"),
        ],
    );
}

#[test]
fn a_read_only_property_under_a_test_is_withheld() {
    let case = "body: {properties: {v: {properties: {s: {}}, not: {$ref: '#/closed'}}}},
        doc: {closed: {required: [k], properties: {s: {readOnly: true, const: closed}}}}";
    assert_reasons(
        case,
        "",
        &[
            (r#"{"v": {"s": "closed", "k": 1}}"#, "withheld-input"),
            (r#"{"v": {}}"#, "allowed"),
        ],
    );
}

#[test]
fn outside_json_a_value_is_judged_by_its_text() {
    let case = |schema: &str, condition: &str| {
        format!(
            "params: [{{name: v, in: query, schema: {schema}}}],
             acc: {{approval: {{when: [{{param: v, {condition}}}]}}}}"
        )
    };
    let rows = [
        (r#"{"v": "1"}"#, "condition-matched"),
        (r#"{"v": "01"}"#, "condition-matched"),
        (r#"{"v": 7}"#, "condition-matched"),
        (r#"{"v": "2"}"#, "allowed"),
    ];
    assert_reasons(
        &case("{type: [integer, string]}", "op: in, value: [1, '7']"),
        "",
        &rows,
    );
    assert_reasons(
        &case("{type: [boolean, string]}", "op: '==', value: true"),
        "",
        &[(r#"{"v": "True"}"#, "condition-matched")],
    );
    let list = case(
        "{type: array, items: {type: [integer, string]}}",
        "op: contains, value: 1",
    );
    assert_reasons(&list, "", &[(r#"{"v": ["1"]}"#, "condition-matched")]);
}

#[test]
fn an_exploded_form_field_cannot_restate_its_neighbours() {
    let case = "
        op: {requestBody: {content: {application/x-www-form-urlencoded: {
          encoding: {x: {explode: true}},
          schema: {properties: {x: {type: object}, n: {type: number}, shop: {type: string}}}
        }}}},
        route: {bind: {shop: tenant}}";
    let rows = [
        (r#"{"x": {"n": 9}}"#, "lookalike-key"),
        (r#"{"x": {"shop": "b"}}"#, "bound-input"),
        (r#"{"x": {"k": 1}}"#, "allowed"),
    ];
    assert_reasons(case, "--tenant a", &rows);
}

#[test]
fn what_stands_beside_a_reference_adds_to_its_target() {
    let parameter = "
        params: [{$ref: '#/p', schema: {maximum: 10}}],
        doc: {p: {name: v, in: query, schema: {type: integer}}}";
    let body = "
        op: {requestBody: {
          $ref: '#/b',
          content: {application/json: {schema: {properties: {v: {maximum: 10}}}}}
        }},
        doc: {b: {content: {application/json: {schema: {properties: {v: {type: integer}}}}}}}";
    for case in [parameter, body] {
        let rows = [
            (r#"{"v": 5}"#, "allowed"),
            (r#"{"v": 11}"#, "invalid-arguments"),
            (r#"{"v": "5"}"#, "invalid-arguments"),
        ];
        assert_reasons(case, "", &rows);
    }
}

#[test]
fn a_parameter_keeps_every_schema_whether_plain_or_in_content() {
    let plain = |schema: &str| format!("schema: {schema}");
    let in_content = |schema: &str| format!("content: {{application/json: {{schema: {schema}}}}}");
    let case = |own: &str, target: &str| {
        format!("params: [{{$ref: '#/p', {own}}}], doc: {{p: {{name: v, in: query, {target}}}}}")
    };
    let rows = [
        (r#"{"v": 5}"#, "allowed"),
        (r#"{"v": 11}"#, "invalid-arguments"),
        (r#"{"v": "5"}"#, "invalid-arguments"),
    ];
    for own in [plain("{maximum: 10}"), in_content("{maximum: 10}")] {
        for target in [plain("{type: integer}"), in_content("{type: integer}")] {
            assert_reasons(&case(&own, &target), "", &rows);
        }
        let broken = Folder::case(&case(&own, "content: {application/json: {$ref: '#/gone'}}"));
        assert_eq!(broken.findings(), ["unresolved-ref"], "{own}");
        assert_eq!(broken.tools().len(), 0, "{own}");
    }
}

#[test]
fn a_property_is_writable_only_in_the_branches_that_say_so() {
    let case = "body: {properties: {v: {oneOf: [
        {properties: {id: {readOnly: true}}},
        {required: [k], properties: {id: {}, k: {}}}
    ]}}}";
    assert_reasons(
        case,
        "",
        &[
            (r#"{"v": {"id": 1, "k": 1}}"#, "allowed"),
            (r#"{"v": {"id": 1}}"#, "invalid-arguments"),
        ],
    );
}

#[test]
fn a_bound_input_cannot_be_crowded_out() {
    let case = "
        body: {properties: {filter: {properties: {shop: {}}}}},
        route: {bind: {filter.shop: tenant}}";
    let rows = [
        (r#"{"filter": "all"}"#, "bound-input"),
        (r#"{"filter": []}"#, "bound-input"),
        (r#"{"filter": null}"#, "allowed"),
        ("{}", "allowed"),
    ];
    assert_reasons(case, "--tenant a", &rows);
}
