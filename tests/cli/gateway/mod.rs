//! `reach serve` on the sample shop, between a real MCP client and a loopback API.

mod answers;
mod approvals;
mod credentials;
pub mod harness;
mod ledger;
mod protocol;
mod repeats;
mod requests;
mod rules;
mod signatures;
mod strain;
pub mod stub;
mod totals;
mod upgrade;

use serde_json::Value;

use crate::support::{Folder, Run};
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
pub fn text(result: &Value) -> &str {
    result["content"][0]["text"].as_str().unwrap()
}

/// The verdict and the reason codes, as in `deny in-flight`.
pub fn ruling(result: &Value) -> String {
    let meta = &result["_meta"];
    let mut words = vec![&meta["acc-reach/decision"]];
    words.extend(meta["acc-reach/reasons"].as_array().unwrap());
    Vec::from_iter(words.iter().map(|word| word.as_str().unwrap())).join(" ")
}

/// The ledger's id of a call that was sent.
pub fn call_id(result: &Value) -> &str {
    result["_meta"]["acc-reach/call"].as_str().unwrap()
}

/// How many of eight processes were allowed a call at once. Each puts its number for any `#`.
fn race(folder: &Folder, api: &Api, flags: &str, tool: &str, arguments: &str) -> usize {
    let mut agents = Vec::new();
    for _ in 0..8 {
        agents.push(Agent::stateless(folder, api, flags));
    }
    for (number, agent) in agents.iter_mut().enumerate() {
        agent.propose(tool, &arguments.replace('#', &number.to_string()));
    }

    let mut allowed = 0;
    for agent in &mut agents {
        if agent.receive()["_meta"]["acc-reach/decision"] == "allow" {
            allowed += 1;
        }
    }
    allowed
}

/// Exits with 0 if some file of the ledger holds `text`, and with 1 if none does.
fn grep_ledger(folder: &Folder, text: &str) -> Run {
    let mut options = "-rq";
    if cfg!(windows) {
        // There a locked file cannot be read.
        options = "-rq --exclude='*-shm' --exclude-dir='*.locks'";
    }
    folder.shell(&format!("grep {options} -e {text} .reach"))
}
