//! `reach serve` on the sample shop, between a real MCP client and a loopback API.

mod approvals;
pub mod harness;
mod ledger;
mod requests;
mod rules;
mod signatures;
mod upgrade;

use serde_json::Value;

use crate::support::Folder;
use harness::{Agent, Api};

const SUPPORT: &str = "--route customer-service --subject u1 --tenant north";
const FINANCE: &str = "--route finance --subject u1 --tenant north";
const PAYOUT: &str = r#"{"account": "ACCOUNT-ONE", "amount": 70}"#;
const REFUND: &str = r#"{"order_id": "SO-1001", "amount": 2500.5, "reason": "late"}"#;
const ORDER: &str = r#"{"order_id": "SO-1001"}"#;

/// The shop, with a credential and more lines in its `gateway` section.
fn shop(settings: &str) -> Folder {
    let folder = Folder::shop();
    let mut config = folder.read("reach.yaml");
    config += "  headers: {Authorization: {env: SHOP_TOKEN}}\n";
    config += &format!("  {settings}\n");
    folder.write("reach.yaml", config);
    folder
}

fn approve(folder: &Folder, id: &str) {
    let run = folder.run(&format!("approvals approve {id} --by lead"));
    run.exits(0);
}

/// What the model reads of a call's result.
fn text(result: &Value) -> &str {
    result["content"][0]["text"].as_str().unwrap()
}

/// How many of eight processes were allowed the same call at once.
fn race(folder: &Folder, api: &Api, flags: &str, tool: &str, arguments: &str) -> usize {
    let mut agents = Vec::new();
    for _ in 0..8 {
        agents.push(Agent::stateless(folder, api, flags));
    }
    for agent in &mut agents {
        agent.propose(tool, arguments);
    }

    let mut allowed = 0;
    for agent in &mut agents {
        if agent.receive()["_meta"]["acc-reach/decision"] == "allow" {
            allowed += 1;
        }
    }
    allowed
}
