//! An OpenID AuthZEN policy decision point. Anything but a prompt, plain yes is a denial.

use std::time::Duration;

use reqwest::Client;
use reqwest::header::{CONTENT_TYPE, HeaderMap};
use serde_json::{Value, json};

use super::upstream::{Connections, client, read_capped, resolve_headers};
use crate::contract::Contract;
use crate::decider::Decision;
use crate::decision::{Caller, Code, Reason};
use crate::diagnostic::Result;
use crate::policy;

pub(super) struct Authorizer {
    url: String,
    timeout: Duration,
    headers: HeaderMap,
    client: Client,
}

impl Authorizer {
    pub fn new(settings: &policy::Authorizer) -> Result<Authorizer> {
        Ok(Authorizer {
            url: settings.url.clone(),
            timeout: Duration::from_millis(settings.timeout_ms),
            headers: resolve_headers(&settings.headers)?,
            client: client([&settings.url], Connections::Kept)?,
        })
    }

    pub async fn ask(
        &self,
        route: &str,
        contract: &Contract,
        caller: &Caller,
        decision: &Decision,
    ) -> Result<(), Reason> {
        let request = self
            .client
            .post(&self.url)
            .headers(self.headers.clone())
            .header(CONTENT_TYPE, "application/json")
            .body(question(route, contract, caller, decision).to_string())
            .timeout(self.timeout);
        let Ok(response) = request.send().await else {
            let message = "the authorizer did not answer in time";
            return Err(Reason::new(Code::AuthorizerUnavailable, message));
        };

        let status = response.status().as_u16();
        let body = read_capped(response).await;
        let mut answer = None;
        if status == 200
            && body.is_whole
            && let Ok(json) = serde_json::from_slice::<Value>(&body.bytes)
        {
            answer = json["decision"].as_bool();
        }
        match answer {
            Some(true) => Ok(()),
            Some(false) => {
                let message = "the authorizer refused this call";
                Err(Reason::new(Code::AuthorizerRefused, message))
            }
            None => {
                let message = format!("the authorizer gave no decision (HTTP {status})");
                Err(Reason::new(Code::AuthorizerUnavailable, message))
            }
        }
    }
}

/// An AuthZEN access evaluation request.
fn question(route: &str, contract: &Contract, caller: &Caller, decision: &Decision) -> Value {
    let terms = &contract.terms;
    let arguments = if terms.is_sensitive {
        &Value::Null
    } else {
        &decision.inputs
    };
    json!({
        "subject": {
            "type": if caller.subject.is_some() { "user" } else { "anonymous" },
            "id": caller.subject.as_deref().unwrap_or("anonymous"),
            "properties": {"tenant": caller.tenant},
        },
        "action": {
            "name": terms.scope,
            "properties": {"risk": terms.risk, "arguments": arguments},
        },
        "resource": {
            "type": "tool",
            "id": contract.text.name,
            "properties": {"method": terms.endpoint.method, "path": terms.endpoint.path},
        },
        "context": {"route": route, "action": decision.action},
    })
}
