use serde_json::{Value, json};

use crate::support::{Folder, pluck, yaml};

fn releases(base: &str, head: &str) -> Folder {
    let folder = Folder::new();
    folder.lay_out("base/", &yaml(&format!("{{{base}}}")));
    folder.lay_out("head/", &yaml(&format!("{{{head}}}")));
    folder
}

fn changes(base: &str, head: &str) -> Value {
    let folder = releases(base, head);
    let run = folder.run("diff base head --format json");
    let diff = run.json();
    assert_eq!(run.code, i32::from(diff["widened"] == true));

    let changes = diff["routes"][0]["changes"].clone();
    if changes == json!([]) {
        // A tool that is hidden in both releases would be no change either.
        let manifest = folder.run("manifest --route r --config base/reach.yaml");
        assert_eq!(pluck(&manifest.exits(0).json()["tools"], "name"), ["act"]);
    }
    changes
}

fn argument(schema: &str) -> String {
    format!("body: {{properties: {{v: {schema}}}}}")
}

fn when(schema: &str, conditions: &[&str]) -> String {
    let conditions: Vec<String> = conditions
        .iter()
        .map(|condition| format!("{{param: v, {condition}}}"))
        .collect();
    let case = "
        body: {
          required: [v, id],
          properties: {v: SCHEMA, id: {type: string, pattern: '^A-[0-9]{3}$'}}
        },
        acc: {approval: {when: [CONDITIONS]}}";
    case.replace("SCHEMA", schema)
        .replace("CONDITIONS", &conditions.join(", "))
}

#[test]
fn a_routes_hold_counts_as_an_approval_rule() {
    let held = "route: {hold_at_risk: low}";
    assert_eq!(pluck(&changes(held, ""), "kind"), ["approval-loosened"]);
    assert_eq!(pluck(&changes("", held), "kind"), ["approval-tightened"]);
}

#[test]
fn approval_for_every_call_counts_as_an_approval_rule() {
    let held = "acc: {approval: {required: true}}";
    assert_eq!(pluck(&changes(held, ""), "kind"), ["approval-loosened"]);
    assert_eq!(pluck(&changes("", held), "kind"), ["approval-tightened"]);
}

#[test]
fn a_budget_or_rate_limit_that_is_dropped_is_raised() {
    let budget = "route: {budget: {calls: 5, window: 1h}}";
    assert_eq!(pluck(&changes(budget, ""), "kind"), ["budget-raised"]);
    assert_eq!(pluck(&changes("", budget), "kind"), ["budget-lowered"]);

    let limit = "acc: {execution: {rate_limit: {count: 1, window: 1m}}}";
    assert_eq!(pluck(&changes(limit, ""), "kind"), ["rate-limit-raised"]);
    assert_eq!(pluck(&changes("", limit), "kind"), ["rate-limit-lowered"]);
}

#[test]
fn schemas_are_compared_by_what_they_accept() {
    for (base, head, effects) in [
        (
            "{type: integer, exclusiveMinimum: 0}",
            "{type: integer, minimum: 1}",
            "",
        ),
        (
            "{type: string, nullable: true}",
            "{anyOf: [{type: 'null'}, {type: string}]}",
            "",
        ),
        ("{enum: [a, b]}", "{oneOf: [{const: b}, {const: a}]}", ""),
        (
            "{oneOf: [{required: [a]}, {required: [b]}]}",
            "{oneOf: [{required: [b]}, {required: [a]}]}",
            "",
        ),
        (
            "{allOf: [{minimum: 1}, {maximum: 2}]}",
            "{minimum: 1.0, maximum: 2}",
            "",
        ),
        ("{type: string, maxLength: 3}", "{enum: [abc]}", "narrowed"),
        ("{type: string}", "{type: string, pattern: a}", "narrowed"),
        (
            "{type: object}",
            "{type: object, properties: {a: {type: string}}}",
            "narrowed",
        ),
        ("{pattern: '^a'}", "{pattern: '^aa'}", "widened"),
        ("{not: {const: 1}}", "{not: {const: 2}}", "widened"),
        (
            "{oneOf: [{required: [a]}, {required: [b]}]}",
            "{oneOf: [{required: [a]}]}",
            "widened",
        ),
        (
            "{properties: {a: {maximum: 1}}}",
            "{properties: {}}",
            "widened",
        ),
        (
            "{properties: {a: {readOnly: true}}}",
            "{properties: {a: {}}}",
            "widened",
        ),
        (
            "{items: {multipleOf: 4}}",
            "{items: {multipleOf: 2}}",
            "widened",
        ),
    ] {
        let found = changes(&argument(base), &argument(head));
        assert_eq!(
            pluck(&found, "effect").first().map_or("", String::as_str),
            effects,
            "{base} to {head}: {found:#}"
        );
    }
}

#[test]
fn a_loosened_rule_has_a_witness_that_check_confirms() {
    for (schema, base, head) in [
        (
            "{type: number, multipleOf: 7}",
            &["op: '>', value: 1000"][..],
            &["op: '>', value: 5000"][..],
        ),
        (
            "{type: number}",
            &["op: '>', value: 0.1"],
            &["op: '>=', value: 0.2"],
        ),
        (
            "{type: string, minLength: 9}",
            &["op: contains, value: a"],
            &["op: contains, value: ab"],
        ),
        (
            "{type: array}",
            &["op: contains, value: 1", "op: contains, value: 2"],
            &["op: contains, value: 1"],
        ),
        ("{type: string}", &["op: exists"], &["op: '!=', value: a"]),
    ] {
        let folder = releases(&when(schema, base), &when(schema, head));
        let diff = folder.run("diff base head --format json").exits(1).json();
        let witness = diff["routes"][0]["changes"][0]["witness"].to_string();
        let verdicts = ["base", "head"].map(|side| {
            folder.check(&witness, &format!("--config {side}/reach.yaml"))["decision"].clone()
        });
        assert_eq!(verdicts, ["hold", "allow"], "{schema}: {witness}");
    }
}

#[test]
fn rules_that_hold_the_same_calls_are_no_change() {
    assert_eq!(
        changes(
            &when("{type: integer}", &["op: '>', value: 10"]),
            &when("{type: integer}", &["op: '>=', value: 11"])
        ),
        json!([])
    );
    assert_eq!(
        changes(
            &when("{enum: [a, b, c]}", &["op: in, value: [b, c]"]),
            &when("{enum: [c, b, a]}", &["op: '!=', value: a"])
        ),
        json!([])
    );
}

#[test]
fn renames_are_neutral() {
    let path = |name: &str| {
        format!("path: '/t/{{{name}}}', params: [{{name: {name}, in: path, schema: {{}}}}]")
    };
    let found = changes(
        &path("id"),
        &(path("key")
            + ", op: {operationId: b, summary: B.}, acc: {scope: thing.b, execution: {timeout_ms: 5}}"),
    );
    assert_eq!(
        pluck(&found, "kind"),
        [
            "tool-renamed",
            "scope-renamed",
            "argument-renamed",
            "description-changed",
            "timeout-changed"
        ]
    );
    let stranded = changes(
        "route: {allow: [thing.write]}",
        "route: {allow: [thing.write]}, acc: {scope: thing.edit}",
    );
    assert!(
        stranded[0]["message"]
            .as_str()
            .unwrap()
            .contains("`allow` entry `thing.write`")
    );
}

#[test]
fn the_cause_is_the_spec_the_policy_or_both() {
    let cause = |base: &str| changes(base, "")[0]["cause"].clone();
    assert_eq!(
        [
            cause("acc: {enabled: false}"),
            cause("route: {allow: []}"),
            cause("acc: {enabled: false}, route: {allow: []}")
        ],
        ["spec", "policy", "both"]
    );
}

#[test]
fn accept_passes_exactly_the_named_change() {
    let limit = |most: u32| argument(&format!("{{maximum: {most}}}"));
    let id = pluck(&changes(&limit(1), &limit(2)), "id").remove(0);
    releases(&limit(1), &limit(2))
        .write("ok.txt", format!("# reviewed\r\n{id} # limit\r\n"))
        .run("diff base head --accept @ok.txt")
        .exits(0)
        .says("[accepted]");
    releases(&limit(1), &limit(3))
        .run(&format!("diff base head --accept {id}"))
        .exits(1)
        .says("no change has");
    releases(&limit(2), &limit(1))
        .run("diff base head --fail-on any")
        .exits(1);
    releases(&limit(1), &limit(2))
        .run("diff base head --fail-on never")
        .exits(0);
}

#[test]
fn bare_specs_are_compared_under_one_open_route() {
    let diff = releases("", "acc: {risk: {level: low}}")
        .run("diff base/api.json head/api.json --format json")
        .exits(1)
        .json();
    assert_eq!(
        (&diff["policy_compared"], &diff["routes"][0]["route"]),
        (&json!(false), &json!("all"))
    );
    releases("", "doc: {paths: {/more: {$ref: gone.yaml}}}")
        .run("diff base head")
        .exits(2)
        .says("gone.yaml");
    releases("acc: null", "acc: null")
        .run("diff base head")
        .says("nothing was compared");
}

#[test]
fn what_a_reviewer_reads() {
    let folder = Folder::shop();
    folder.shell("mkdir base; cp *.yaml base").exits(0);
    folder
        .replace("shop.yaml", "value: 1000", "value: 5000")
        .replace("shop.yaml", "maximum: 100,", "maximum: 50,")
        .replace("shop.yaml", "newest", "latest");
    folder.replace("reach.yaml", "    deny: [order.delete]\n", "");
    insta::assert_snapshot!(
        ["human", "markdown"]
            .map(|format| folder
                .run(&format!("diff base . --format {format}"))
                .exits(1)
                .out)
            .join("\n")
    );
}

#[test]
fn markdown_fits_a_comment() {
    let block = json!({"version": 1, "enabled": true, "scope": "thing.read"});
    let mut paths = json!({});
    for index in 0..1500 {
        paths[format!("/things/number{index}")] = json!({"get": {"x-agent-capability": block}});
    }
    let page = releases("", &format!("doc: {}", json!({"paths": paths})))
        .run("diff base head --format markdown")
        .says("more not shown")
        .out;
    assert!(page.len() <= 65_536 && page.starts_with("## Exposure widened"));
}

#[test]
fn a_narrowing_does_not_mask_the_widening_beside_it() {
    let by_id = "method: delete, path: '/o/{id}', params: [{name: id, in: path, schema: {}}]";
    let sibling = "doc: {paths: {/o/all: {get: {
        x-agent-capability: {version: 1, enabled: true, scope: thing.read}
    }}}}";
    let limited = |execution: &str, parameters: &str| {
        let case = "doc: {paths: {/o/all: {delete: {
            x-agent-capability: {version: 1, enabled: true, scope: thing.all, execution: EXECUTION},
            parameters: PARAMETERS
        }}}}";
        case.replace("EXECUTION", execution)
            .replace("PARAMETERS", parameters)
    };
    let server = |default: &str| {
        let case = "doc: {servers: [
            {url: '{env}', variables: {env: {enum: [live, test], default: DEFAULT}}}
        ]}";
        case.replace("DEFAULT", default)
    };
    let user = |schema: &str| {
        format!("params: [{{name: user, in: query, required: true, schema: {schema}}}]")
    };
    for (base, head, kind) in [
        (
            format!("{by_id}, {sibling}"),
            by_id.to_owned(),
            "guard-dropped",
        ),
        (
            format!(
                "{by_id}, {}",
                limited("{rate_limit: {count: 1, window: 1d}}", "[]")
            ),
            by_id.to_owned(),
            "guard-dropped",
        ),
        (
            format!(
                "{by_id}, {}",
                limited("{}", "[{name: n, in: query, required: true, schema: {}}]")
            ),
            by_id.to_owned(),
            "guard-dropped",
        ),
        (server("test"), server("live"), "server-changed"),
        (
            user("{enum: [a]}"),
            user("{type: string}") + ", route: {bind: {user: subject}}",
            "argument-loosened",
        ),
        (
            "body: {type: array}, route: {bind: {t: tenant}}".to_owned(),
            "body: {type: array}".to_owned(),
            "guard-dropped",
        ),
        (
            "doc: {servers: [{url: test}, {url: live}]}".to_owned(),
            "doc: {servers: [{url: live}]}".to_owned(),
            "server-changed",
        ),
    ] {
        assert_eq!(changes(&base, &head)[0]["kind"], kind, "{base}");
    }
}

#[test]
fn order_and_references_are_no_change_beside_unevaluated_properties() {
    let base = argument(
        "{unevaluatedProperties: false, required: [a, b], properties: {a: {type: string}, b: {}}}",
    );
    let head = argument(
        "{unevaluatedProperties: false, required: [b, a], properties: {b: {}, a: {$ref: '#/A'}}}",
    ) + ", doc: {A: {type: string}}";
    assert_eq!(changes(&base, &head), json!([]));
}

#[test]
fn credentials_are_told_apart_by_kind_and_by_name() {
    let secured = |(needed, schemes): (&str, &str)| {
        let schemes = schemes.replace("JWT", "{type: http, scheme: bearer}");
        format!("doc: {{security: [{needed}], components: {{securitySchemes: {{{schemes}}}}}}}")
    };
    let kinds = |base, head| pluck(&changes(&secured(base), &secured(head)), "kind");
    let both = "admin: JWT, customer: JWT";
    let flow = |name: &str| format!("k: {{type: oauth2, flows: {{{name}: {{tokenUrl: t}}}}}}");
    let (password, client) = (flow("password"), flow("clientCredentials"));
    for (base, head) in [
        (("admin: []", both), ("customer: []", both)),
        (("admin: []", both), ("admin: [], customer: []", both)),
        (("{admin: [], customer: []}", both), ("admin: []", both)),
        (("admin: []", both), ("customer: []", "customer: JWT")),
        (("k: []", &client), ("k: []", &password)),
    ] {
        assert_eq!(kinds(base, head), ["security-loosened"], "{head:?}");
    }
    for (base, head) in [
        (("admin: []", "admin: JWT"), ("admin: []", both)),
        (
            ("admin: []", both),
            ("staff: []", "staff: JWT, customer: JWT"),
        ),
        (
            ("k: []", "k: JWT"),
            ("k: []", "k: {type: http, scheme: Bearer}"),
        ),
        (
            ("k: []", "k: {type: basic}"),
            ("k: []", "k: {type: http, scheme: basic}"),
        ),
        (
            ("k: []", "k: {type: oauth2, flow: application, tokenUrl: t}"),
            ("k: []", &client),
        ),
    ] {
        assert_eq!(kinds(base, head), [""; 0], "{head:?}");
    }
}

#[test]
fn accepting_a_new_tool_does_not_accept_it_unsecured_or_bound_otherwise() {
    let input = "params: [{name: u, in: query, schema: {}}]";
    let id =
        |rest: &str| changes("acc: {enabled: false}", &format!("{input}, {rest}"))[0]["id"].clone();
    assert_ne!(id("op: {security: [{key: []}]}"), id("op: {}"));
    assert_ne!(
        id("route: {bind: {u: subject}}"),
        id("route: {bind: {u: tenant}}")
    );
}
