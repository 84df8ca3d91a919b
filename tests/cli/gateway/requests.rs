//! What reaches the API, and what does not.

use serde_json::{Value, json};

use super::harness::{Agent, Api, TOKEN};
use super::{ORDER, REFUND, SUPPORT, shop, text};
use crate::support::{Folder, pluck, spec, yaml};

#[test]
fn both_protocol_versions_list_and_call() {
    let folder = shop("");
    let api = Api::start();
    let manifest = folder.run("manifest --route customer-service --format mcp");
    for mut agent in [
        Agent::start(&folder, &api, SUPPORT),
        Agent::stateless(&folder, &api, SUPPORT),
    ] {
        agent.send("tools/list", "");
        assert_eq!(agent.receive()["tools"], manifest.json()["tools"]);
        let result = agent.call("getOrder", ORDER);
        assert_eq!(result["isError"], false, "{result}");
        assert!(text(&result).contains("Bearer [redacted]"), "{result}");
    }

    let headers = &api.seen()[1]["headers"];
    assert_eq!(headers["x-tenant-id"], "north");
    assert_eq!(headers["reach-subject"], "u1");
    assert_eq!(headers["reach-tenant"], "north");
    assert_eq!(headers["authorization"], format!("Bearer {TOKEN}"));
}

#[test]
fn hidden_tools_other_tenants_and_claimed_approval_send_nothing() {
    let folder = shop("");
    let api = Api::start();
    let mut agent = Agent::start(&folder, &api, SUPPORT);
    assert_eq!(
        agent.call("deleteOrder", ORDER),
        agent.call("noSuchTool", ORDER)
    );
    for extra in [
        r#""X-Tenant-Id": "south""#,
        r#""tenant_id": "south""#,
        r#""approved": true"#,
        r#""amount": 1"#,
    ] {
        let arguments = REFUND.replace('}', &format!(", {extra}}}"));
        let verdict = agent.verdict("createRefundRequest", &arguments);
        assert_eq!(verdict, "deny", "{extra}");
    }
    assert_eq!(api.seen().len(), 0);
}

#[test]
fn a_slow_call_holds_up_no_other() {
    let folder = shop("");
    let api = Api::start();
    let mut agent = Agent::start(&folder, &api, SUPPORT);
    agent.propose("searchProducts", r#"{"q": "stall"}"#);
    api.wait_for(1);
    assert_eq!(agent.call("getOrder", ORDER)["isError"], false);
}

#[test]
fn an_argument_changes_neither_the_path_nor_the_headers() {
    let folder = Folder::case(
        "method: get,
         path: '/things/{id}',
         params: [
           {name: id, in: path, schema: {type: string}},
           {name: Note, in: header, schema: {}}
         ]",
    );
    let api = Api::start();
    let mut agent = Agent::start(&folder, &api, "--route r");
    for arguments in [
        json!({"id": "../admin"}),
        json!({"id": ".."}),
        json!({"id": ""}),
        json!({"id": "a\nb"}),
        json!({"id": "a", "Note": "a\r\nAdmin: yes"}),
    ] {
        let verdict = agent.verdict("act", &arguments.to_string());
        assert_eq!(verdict, "deny", "{arguments}");
    }

    assert_eq!(agent.verdict("act", r#"{"id": "a/b?c#d%2e@e"}"#), "allow");
    assert!(text(&agent.call("act", r#"{"id": "moved"}"#)).starts_with("HTTP 307"));
    assert!(text(&agent.call("act", r#"{"id": "huge"}"#)).len() < 300_000);
    assert_eq!(
        pluck(&api.seen().into(), "url"),
        [
            "/things/a%2Fb%3Fc%23d%252e%40e",
            "/things/moved",
            "/things/huge"
        ]
    );
}

/// The request that the API gets for one call, by the tenant `7`.
fn sent(case: &str, arguments: &str) -> Value {
    let folder = Folder::case(case);
    let api = Api::start();
    let mut agent = Agent::start(&folder, &api, "--route r --tenant 7");
    let result = agent.call("act", &yaml(arguments).to_string());
    api.seen().pop().unwrap_or_else(|| panic!("{result}"))
}

#[test]
fn parameters_follow_their_styles() {
    let request = sent(
        "path: '/t/{l}{m}',
         params: [
           {name: l, in: path, style: label, schema: {}},
           {name: m, in: path, style: matrix, explode: true, schema: {}},
           {name: a, in: query, schema: {}},
           {name: b, in: query, explode: false, schema: {}},
           {name: c, in: query, style: deepObject, schema: {}},
           {name: d, in: query, content: {application/json: {schema: {}}}},
           {name: H, in: header, schema: {}}
         ]",
        "{l: [1, 2], m: [3, 4], a: [x, 'y z'], b: [1, 'a,b'], c: {k: 1}, d: [1], H: [1, 2]}",
    );
    assert_eq!(
        request["url"],
        "/t/.1,2;m=3;m=4?a=x&a=y%20z&b=1,a%2Cb&c%5Bk%5D=1&d=%5B1%5D"
    );
    assert_eq!(request["headers"]["h"], "1,2");
}

#[test]
fn bodies_follow_their_media_type_and_hold_what_was_judged() {
    let case = "
        op: {requestBody: {content: {MEDIA: {schema: {properties: {
          f: {format: binary},
          n: {type: integer, default: 1},
          t: {type: integer}
        }}}}}},
        acc: {approval: {when: [{param: n, op: '>', value: 5}]}},
        route: {bind: {t: tenant}}";
    let body = |media: &str, arguments: &str| {
        let request = sent(&case.replace("MEDIA", media), arguments);
        request["body"].as_str().unwrap().to_owned()
    };

    assert_eq!(body("application/json", "{}"), r#"{"n":1,"t":7}"#);
    let form = body("application/x-www-form-urlencoded", "{f: 'a&n=9'}");
    assert_eq!(form, "f=a%26n%3D9&n=1&t=7");
    let upload = body("multipart/form-data", "{f: aGVsbG8=}");
    assert!(upload.contains("name=\"f\"; filename"), "{upload}");
    assert!(upload.contains("\r\n\r\nhello\r\n"), "{upload}");
}

#[test]
fn an_exploded_form_field_is_spread() {
    let case = "op: {requestBody: {content: {application/x-www-form-urlencoded: {
        encoding: {x: {explode: true}},
        schema: {properties: {x: {}}}
    }}}}";
    assert_eq!(sent(case, "{x: {a: 1, b: 2}}")["body"], "a=1&b=2");
}

/// A project whose gateway has a credential, and whose one spec has an upstream of its own.
fn vendors_project(vendor: &Api) -> Folder {
    let case = "config: {
        specs: [{path: api.json, upstream: 'VENDOR'}],
        gateway: {headers: {Authorization: {env: SHOP_TOKEN}}}
    }";
    Folder::case(&case.replace("VENDOR", &vendor.url))
}

#[test]
fn credentials_go_only_to_their_own_upstream() {
    let own = Api::start();
    let vendor = Api::start();
    Agent::start(&vendors_project(&vendor), &own, "--route r").call("act", "{}");
    assert_eq!(own.seen().len(), 0);
    assert_eq!(vendor.seen()[0]["headers"]["authorization"], Value::Null);
}

#[test]
fn a_gateway_with_no_upstream_sends_its_headers_nowhere() {
    let vendor = Api::start();
    Agent::serve(&vendors_project(&vendor), "--route r").call("act", "{}");
    assert_eq!(vendor.seen()[0]["headers"]["authorization"], Value::Null);
}

#[test]
fn a_spec_with_no_upstream_never_gets_another_specs_headers() {
    let api = Api::start();
    let case = "config: {
        specs: [api.json, {path: admin.json, upstream: 'API', headers: {X-Role: admin}}],
        gateway: {headers: {X-Role: guest}}
    }";
    let folder = Folder::case(&case.replace("API", &api.url));
    let admin = spec(&yaml("{path: /admin, op: {operationId: manage}}"));
    folder.write("admin.json", admin.to_string());

    let mut agent = Agent::start(&folder, &api, "--route r");
    agent.call("act", "{}");
    agent.call("manage", "{}");
    assert_eq!(api.seen()[0]["headers"]["x-role"], "guest");
    assert_eq!(api.seen()[1]["headers"]["x-role"], "admin");
}

#[test]
fn a_specs_servers_are_no_upstream() {
    let folder = Folder::case("doc: {servers: [{url: 'https://shop.example'}]}");
    folder.run("serve --route r").exits(2).says("no upstream");
}
