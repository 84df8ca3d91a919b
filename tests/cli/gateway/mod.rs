pub mod harness;
mod upgrade;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use ed25519_dalek::pkcs8::spki::der::pem::LineEnding;
use ed25519_dalek::pkcs8::{EncodePrivateKey, EncodePublicKey};
use ed25519_dalek::{Signature, SigningKey};
use serde_json::{Value, json};

use crate::schemas::validator;
use crate::support::{Folder, pluck, repository, yaml};
use harness::{Agent, Api, TOKEN};

const SUPPORT: &str = "--route customer-service --subject u1 --tenant north";
const FINANCE: &str = "--route finance --subject u1 --tenant north";
const PAYOUT: &str = r#"{"account": "ACCOUNT-ONE", "amount": 70}"#;
const REFUND: &str = r#"{"order_id": "SO-1001", "amount": 2500.5, "reason": "late"}"#;
const ORDER: &str = r#"{"order_id": "SO-1001"}"#;

/// The shop, with more lines in its `gateway` section.
fn shop(settings: &str) -> (Folder, Api) {
    let folder = Folder::shop();
    folder.write(
        "reach.yaml",
        format!(
            "{}  headers: {{Authorization: {{env: SHOP_TOKEN}}}}\n  {settings}\n",
            folder.read("reach.yaml")
        ),
    );
    (folder, Api::start())
}

fn approve(folder: &Folder, id: &str) {
    folder
        .run(&format!("approvals approve {id} --by lead"))
        .exits(0);
}

fn text(result: &Value) -> &str {
    result["content"][0]["text"].as_str().unwrap()
}

#[test]
fn both_protocol_versions_list_and_call() {
    let (folder, api) = shop("");
    for mut agent in [
        Agent::start(&folder, &api, SUPPORT),
        Agent::stateless(&folder, &api, SUPPORT),
    ] {
        agent.send("tools/list", "");
        assert_eq!(
            agent.receive()["tools"],
            folder
                .run("manifest --route customer-service --format mcp")
                .json()["tools"]
        );
        let result = agent.call("getOrder", ORDER);
        assert!(
            result["isError"] == false && text(&result).contains("Bearer [redacted]"),
            "{result}"
        );
    }
    let headers = &api.seen()[1]["headers"];
    assert_eq!(
        [
            "x-tenant-id",
            "reach-subject",
            "reach-tenant",
            "authorization"
        ]
        .map(|name| &headers[name]),
        ["north", "u1", "north", &format!("Bearer {TOKEN}")]
    );
}

#[test]
fn hidden_tools_other_tenants_and_claimed_approval_send_nothing() {
    let (folder, api) = shop("");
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
        assert_eq!(
            agent.verdict(
                "createRefundRequest",
                &REFUND.replace('}', &format!(", {extra}}}"))
            ),
            "deny",
            "{extra}"
        );
    }
    assert_eq!(api.seen().len(), 0);
}

#[test]
fn an_approval_fits_one_action_once() {
    let (folder, api) = shop("");
    let mut agent = Agent::start(&folder, &api, FINANCE);
    let id = agent.held("createPayout", PAYOUT);
    assert_eq!(agent.held("createPayout", PAYOUT), id);
    approve(&folder, &id);
    agent.held("createPayout", &PAYOUT.replace("ONE", "TWO"));
    Agent::start(&folder, &api, &FINANCE.replace("u1", "u2")).held("createPayout", PAYOUT);
    Agent::start(&folder, &Api::start(), FINANCE).held("createPayout", PAYOUT);
    Agent::start(
        folder.replace("shop.yaml", "  /payouts:", "  /transfers:"),
        &api,
        FINANCE,
    )
    .held("createPayout", PAYOUT);
    assert_eq!(api.seen().len(), 0);
    assert_eq!(agent.verdict("createPayout", PAYOUT), "allow");
    assert_ne!(agent.held("createPayout", PAYOUT), id);
    assert_eq!(api.seen().len(), 1);
}

#[test]
fn an_approval_expires() {
    let (folder, api) = shop("approval_ttl: 3s");
    let mut agent = Agent::start(&folder, &api, FINANCE);
    let id = agent.held("createPayout", PAYOUT);
    approve(&folder, &id);
    std::thread::sleep(std::time::Duration::from_millis(3100));
    assert_ne!(agent.held("createPayout", PAYOUT), id);
    folder
        .run(&format!("approvals approve {id} --by lead"))
        .exits(2)
        .says("expired");
    assert_eq!(api.seen().len(), 0);
}

/// How many of eight processes were allowed the same call at once.
fn race(folder: &Folder, api: &Api, flags: &str, tool: &str, arguments: &str) -> usize {
    let mut agents: Vec<Agent> = (0..8)
        .map(|_| Agent::stateless(folder, api, flags))
        .collect();
    agents
        .iter_mut()
        .for_each(|agent| agent.propose(tool, arguments));
    agents
        .iter_mut()
        .map(Agent::receive)
        .filter(|result| result["_meta"]["acc-reach/decision"] == "allow")
        .count()
}

#[test]
fn eight_processes_use_one_approval_once() {
    let (folder, api) = shop("");
    approve(
        &folder,
        &Agent::start(&folder, &api, FINANCE).held("createPayout", PAYOUT),
    );
    assert_eq!(
        (
            race(&folder, &api, FINANCE, "createPayout", PAYOUT),
            api.seen().len()
        ),
        (1, 1)
    );
}

#[test]
fn eight_processes_share_a_budget_and_a_rate_limit() {
    let (folder, api) = shop("");
    folder
        .replace("reach.yaml", "calls: 200", "calls: 5")
        .replace("shop.yaml", "count: 30, window: 1m", "count: 2, window: 1h");
    assert_eq!(
        (
            race(&folder, &api, SUPPORT, "createTicket", r#"{"title": "a"}"#),
            api.seen().len()
        ),
        (5, 5)
    );
    assert!(
        text(&Agent::start(&folder, &api, SUPPORT).call("getOrder", ORDER))
            .contains("is spent; wait 3")
    );
    assert_eq!(
        race(
            &folder,
            &api,
            "--route anonymous",
            "trackParcel",
            r#"{"number": "12345678"}"#
        ),
        2
    );
}

#[test]
fn a_refusal_binds_the_act_and_not_the_tool() {
    let (folder, api) = shop("");
    folder.replace("shop.yaml", "scope: order.cancel", "scope: order.read");
    let mut agent = Agent::start(&folder, &api, SUPPORT);
    folder
        .run(&format!(
            "approvals deny {} --by lead",
            agent.held("cancelOrder", ORDER)
        ))
        .exits(0);
    assert_eq!(
        [
            agent.verdict("cancelOrder", ORDER),
            Agent::start(&folder, &api, FINANCE).verdict("getOrder", ORDER)
        ],
        ["deny", "deny"]
    );
    agent.held("getOrder", r#"{"order_id": "SO-2002"}"#);
    assert_eq!(api.seen().len(), 0);
    assert_eq!(
        Agent::start(&folder, &api, &SUPPORT.replace("u1", "u2")).verdict("getOrder", ORDER),
        "allow"
    );
}

#[test]
fn only_a_yes_from_the_authorizer_lets_a_call_through() {
    let authorizer = Api::start();
    let (folder, api) = shop(&format!(
        "authorizer: {{url: '{}/evaluation', timeout_ms: 2000}}",
        authorizer.url
    ));
    let mut agent = Agent::start(&folder, &api, SUPPORT);
    let verdicts = ["fine", "refuse-me", "moved", "stall"]
        .map(|word| agent.verdict("searchProducts", &json!({"q": word}).to_string()));
    assert_eq!(
        (verdicts, api.seen().len()),
        (["allow", "deny", "deny", "deny"].map(Value::from), 1)
    );
    let question = yaml(authorizer.seen()[0]["body"].as_str().unwrap());
    assert_eq!(
        [
            &question["subject"]["id"],
            &question["action"]["name"],
            &question["resource"]["id"]
        ],
        ["u1", "product.read", "searchProducts"]
    );
}

#[test]
fn nothing_is_sent_when_the_ledger_cannot_be_written() {
    let (folder, api) = shop("");
    let mut agent = Agent::start(&folder, &api, SUPPORT);
    let other = rusqlite::Connection::open(folder.path(".reach/ledger.db")).unwrap();
    other
        .execute_batch(
            "CREATE TRIGGER full BEFORE INSERT ON events BEGIN SELECT RAISE(FAIL, 'full'); END",
        )
        .unwrap();
    assert_eq!(agent.verdict("getOrder", ORDER), "deny");
    other.execute_batch("DROP TRIGGER full").unwrap();
    std::fs::remove_file(folder.path(".reach/ledger.db")).unwrap();
    assert_eq!(
        (agent.verdict("getOrder", ORDER), api.seen().len()),
        ("deny".into(), 0)
    );
    folder
        .shell(&format!(
            "SHOP_TOKEN=a reach serve {SUPPORT} --ledger shop.yaml"
        ))
        .exits(2)
        .says("ledger");
}

#[test]
fn a_lost_write_is_not_repeated_until_it_is_resolved() {
    let ticket = r#"{"title": "stall"}"#;
    for is_killed in [true, false] {
        let (folder, api) = shop("");
        let timeout = if is_killed { 60_000 } else { 500 };
        folder.replace(
            "shop.yaml",
            "scope: ticket.create",
            &format!("scope: ticket.create\n        execution: {{timeout_ms: {timeout}}}"),
        );
        let mut agent = Agent::start(&folder, &api, SUPPORT);
        agent.propose("createTicket", ticket);
        api.wait_for(1);
        assert!(is_killed || text(&agent.receive()).contains("outcome is unknown"));
        drop(agent);
        let mut agent = Agent::start(
            folder.replace("shop.yaml", "a support ticket", "a ticket"),
            &api,
            SUPPORT,
        );
        assert_eq!(
            (agent.verdict("createTicket", ticket), api.seen().len()),
            ("deny".into(), 1)
        );
        let id = pluck(
            &folder.run("approvals list --format json").json()["unknown_outcomes"],
            "id",
        )
        .remove(0);
        folder
            .run(&format!(
                "approvals resolve {id} --outcome not-applied --by lead"
            ))
            .exits(0);
        agent.propose("createTicket", ticket);
        api.wait_for(2);
    }
}

#[test]
fn a_slow_call_holds_up_no_other() {
    let (folder, api) = shop("");
    let mut agent = Agent::start(&folder, &api, SUPPORT);
    agent.propose("searchProducts", r#"{"q": "stall"}"#);
    api.wait_for(1);
    assert_eq!(agent.call("getOrder", ORDER)["isError"], false);
}

#[test]
fn an_argument_changes_neither_the_path_nor_the_headers() {
    let (folder, api) = (
        Folder::case(
            "method: get, path: '/things/{id}', params: [{name: id, in: path, schema: {type: string}}, {name: Note, in: header, schema: {}}]",
        ),
        Api::start(),
    );
    let mut agent = Agent::start(&folder, &api, "--route r");
    for arguments in [
        json!({"id": "../admin"}),
        json!({"id": ".."}),
        json!({"id": ""}),
        json!({"id": "a\nb"}),
        json!({"id": "a", "Note": "a\r\nAdmin: yes"}),
    ] {
        assert_eq!(
            agent.verdict("act", &arguments.to_string()),
            "deny",
            "{arguments}"
        );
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

fn sent(case: &str, arguments: &str) -> Value {
    let (folder, api) = (Folder::case(case), Api::start());
    let result = Agent::start(&folder, &api, "--route r --tenant 7")
        .call("act", &yaml(arguments).to_string());
    api.seen().pop().unwrap_or_else(|| panic!("{result}"))
}

#[test]
fn requests_follow_style_and_media_type() {
    let styles = "path: '/t/{l}{m}', params: [{name: l, in: path, style: label, schema: {}}, {name: m, in: path, style: matrix, explode: true, schema: {}},
        {name: a, in: query, schema: {}}, {name: b, in: query, explode: false, schema: {}}, {name: c, in: query, style: deepObject, schema: {}},
        {name: d, in: query, content: {application/json: {schema: {}}}}, {name: H, in: header, schema: {}}]";
    let request = sent(
        styles,
        "{l: [1, 2], m: [3, 4], a: [x, 'y z'], b: [1, 'a,b'], c: {k: 1}, d: [1], H: [1, 2]}",
    );
    assert_eq!(
        [&request["url"], &request["headers"]["h"]],
        [
            "/t/.1,2;m=3;m=4?a=x&a=y%20z&b=1,a%2Cb&c%5Bk%5D=1&d=%5B1%5D",
            "1,2"
        ]
    );

    let body = |media: &str| {
        format!("op: {{requestBody: {{content: {{{media}: {{schema: {{properties: {{f: {{format: binary}}, n: {{type: integer, default: 1}}, t: {{type: integer}}}}}}}}}}}}}},
        route: {{bind: {{t: tenant}}}}, acc: {{approval: {{when: [{{param: n, op: '>', value: 5}}]}}}}")
    };
    assert_eq!(
        sent(&body("application/json"), "{}")["body"],
        r#"{"n":1,"t":7}"#
    );
    assert_eq!(
        sent(&body("application/x-www-form-urlencoded"), "{f: 'a&n=9'}")["body"],
        "f=a%26n%3D9&n=1&t=7"
    );
    let exploded = "op: {requestBody: {content: {application/x-www-form-urlencoded: {encoding: {x: {explode: true}}, schema: {properties: {x: {}}}}}}}";
    assert_eq!(sent(exploded, "{x: {a: 1, b: 2}}")["body"], "a=1&b=2");
    let upload = sent(&body("multipart/form-data"), "{f: aGVsbG8=}")["body"]
        .as_str()
        .unwrap()
        .to_owned();
    assert!(
        upload.contains("name=\"f\"; filename") && upload.contains("\r\n\r\nhello\r\n"),
        "{upload}"
    );
}

#[test]
fn credentials_go_only_to_their_own_upstream() {
    let (own, vendor) = (Api::start(), Api::start());
    let folder = Folder::case(&format!(
        "config: {{specs: [{{path: api.json, upstream: '{}'}}], gateway: {{headers: {{Authorization: {{env: SHOP_TOKEN}}}}}}}}",
        vendor.url
    ));
    Agent::start(&folder, &own, "--route r").call("act", "{}");
    assert_eq!(
        (
            own.seen().len(),
            &vendor.seen()[0]["headers"]["authorization"]
        ),
        (0, &Value::Null)
    );
    Folder::case("doc: {servers: [{url: 'https://shop.example'}]}")
        .run("serve --route r")
        .exits(2)
        .says("no upstream");
}

#[test]
fn a_gateway_with_no_upstream_sends_its_headers_nowhere() {
    let vendor = Api::start();
    let folder = Folder::case(&format!(
        "config: {{
           specs: [{{path: api.json, upstream: '{}'}}],
           gateway: {{headers: {{Authorization: {{env: SHOP_TOKEN}}}}}}
         }}",
        vendor.url
    ));
    Agent::serve(&folder, "--route r").call("act", "{}");
    assert_eq!(vendor.seen()[0]["headers"]["authorization"], Value::Null);
}

#[test]
fn the_audit_says_who_approved_what_and_keeps_no_secret() {
    let (folder, api) = shop("");
    let mut agent = Agent::start(&folder, &api, FINANCE);
    let id = agent.held("createPayout", PAYOUT);
    folder
        .run(&format!("approvals show {id}"))
        .says("ACCOUNT-ONE")
        .says(&format!("POST {}/payouts", api.url));
    validator("approvals")
        .validate(
            &folder
                .run(&format!("approvals show {id} --format json"))
                .json(),
        )
        .unwrap();
    approve(&folder, &id);
    agent.call("createPayout", PAYOUT);
    agent.call("createPayout", r#"{"ACCOUNT-ONE": 1}"#);
    let events: Value = folder
        .run("audit --format jsonl")
        .out
        .lines()
        .map(yaml)
        .collect();
    let validator = validator("audit");
    events
        .as_array()
        .unwrap()
        .iter()
        .for_each(|event| validator.validate(event).unwrap());
    assert_eq!(
        pluck(&events, "event"),
        ["decision", "approved", "decision", "outcome", "decision"]
    );
    assert_eq!(
        [
            &events[1]["by"],
            &events[1]["approval"],
            &events[3]["approval"],
            &events[3]["outcome"]
        ],
        ["lead", &id, &id, "answered"]
    );
    folder
        .shell(&format!("grep -r -e ACCOUNT-ONE -e {TOKEN} .reach"))
        .exits(1);
    folder.shell("ls -l .reach/ledger.db").says("-rw-------");
}

fn write_key(folder: &Folder, name: &str, seed: u8) -> SigningKey {
    let key = SigningKey::from_bytes(&[seed; 32]);
    folder.write(
        &format!("{name}.pem"),
        key.to_pkcs8_pem(LineEnding::LF).unwrap().as_bytes(),
    );
    folder.write(
        &format!("{name}.pub"),
        key.verifying_key()
            .to_public_key_pem(LineEnding::CRLF)
            .unwrap(),
    );
    key
}

#[test]
fn approvals_and_requests_are_signed() {
    let (folder, api) = shop("approvers: {lead: lead.pub}\n  assertion: {key_file: reach.pem}");
    let (_, gateway_key) = (
        write_key(&folder, "lead", 1),
        write_key(&folder, "reach", 2),
    );
    let mut agent = Agent::start(&folder, &api, SUPPORT);
    let id = agent.held("createRefundRequest", REFUND);
    ["", "--key reach.pem"].into_iter().for_each(|key| {
        _ = folder
            .run(&format!("approvals approve {id} --by lead {key}"))
            .exits(2)
    });
    // Going round the project file gets an approval into the ledger, but not past the gateway.
    folder
        .write("lax.yaml", "version: 1")
        .run(&format!(
            "approvals approve {id} --by lead --key reach.pem --config lax.yaml"
        ))
        .exits(0);
    let id = agent.held("createRefundRequest", REFUND);
    folder
        .run(&format!("approvals approve {id} --by lead --key lead.pem"))
        .exits(0);
    assert_eq!(
        (
            agent.verdict("createRefundRequest", REFUND),
            api.seen().len()
        ),
        ("allow".into(), 1)
    );

    let token = api.seen()[0]["headers"]["reach-assertion"]
        .as_str()
        .unwrap()
        .to_owned();
    let (signed, signature) = token.rsplit_once('.').unwrap();
    gateway_key
        .verify_strict(
            signed.as_bytes(),
            &Signature::from_slice(&URL_SAFE_NO_PAD.decode(signature).unwrap()).unwrap(),
        )
        .unwrap();
    let claims: Value = serde_json::from_slice(
        &URL_SAFE_NO_PAD
            .decode(signed.split_once('.').unwrap().1)
            .unwrap(),
    )
    .unwrap();
    assert_eq!(
        ["sub", "tenant", "scope"].map(|claim| &claims[claim]),
        ["u1", "north", "refund.request.create"]
    );
}

#[test]
fn a_format_1_ledger_opens_whole() {
    let folder = Folder::new();
    let ledger = rusqlite::Connection::open(folder.path("ledger.db")).unwrap();
    ledger
        .execute_batch(
            &std::fs::read_to_string(repository().join("tests/data/ledger-1.sql")).unwrap(),
        )
        .unwrap();
    insta::assert_snapshot!(
        ["approvals list --all", "audit"]
            .map(|command| folder
                .run(&format!("{command} --ledger ledger.db"))
                .exits(0)
                .out)
            .join("\n")
    );
    ledger.pragma_update(None, "user_version", 99).unwrap();
    folder
        .run("audit --ledger ledger.db")
        .exits(2)
        .says("newer reach");
}
