//! An OpenID AuthZEN policy decision point. Anything but a prompt, plain yes is a denial.

use std::time::Duration;

use reqwest::header::CONTENT_TYPE;
use reqwest::{Client, StatusCode};
use serde_json::{Value, json};

use super::call::Judged;
use super::client::{self, Clients, Connections, JsonAnswer};
use super::credentials::CredentialSources;
use super::secrets::Secrets;
use super::{audit, log};
use crate::decision::{Code, Reason};
use crate::diagnostic::Result;
use crate::policy;

pub(super) struct Authorizer {
    url: String,
    timeout: Duration,
    credentials: CredentialSources,
    client: Client,
}

/// Why the authorizer's answer is no yes.
pub(super) struct Objection {
    pub reason: Reason,
    /// The `context` of a refusal, for the audit trail. It may be meant for administrators only.
    pub context: Option<Value>,
}

impl Authorizer {
    pub fn new(settings: &policy::Authorizer, clients: &Clients) -> Result<Authorizer> {
        let credentials = CredentialSources {
            headers: settings.headers.clone(),
            ..CredentialSources::default()
        };
        credentials.read(&mut Secrets::default())?;
        Ok(Authorizer {
            url: settings.url.clone(),
            timeout: Duration::from_millis(settings.timeout_ms),
            credentials,
            client: clients.get([&settings.url], Connections::Kept)?,
        })
    }

    /// Its own credentials are added to `secrets`.
    pub async fn ask(&self, judged: &Judged<'_>, secrets: &mut Secrets) -> Result<(), Objection> {
        let answer = match self.evaluate(question(judged), secrets).await {
            Ok(answer) => answer,
            Err(fault) => {
                log::fault(&format!("the authorizer at {} {fault}", self.url));
                let message = format!("the authorizer {fault}");
                return Err(Objection {
                    reason: Reason::new(Code::AuthorizerUnavailable, message),
                    context: None,
                });
            }
        };
        if answer["decision"] == true {
            return Ok(());
        }

        let context = answer.get("context").and_then(|context| {
            let redacted = secrets.redact(&context.to_string());
            serde_json::from_str(&redacted).ok()
        });
        Err(Objection {
            reason: Reason::new(Code::AuthorizerRefused, "the authorizer refused this call"),
            context: context.as_ref().map(audit::for_the_trail),
        })
    }

    /// An answer whose `decision` is true or false. An error completes "the authorizer …".
    async fn evaluate(&self, question: Value, secrets: &mut Secrets) -> Result<Value, String> {
        let credentials = self.credentials.read(secrets);
        let credentials = credentials.map_err(|it| format!("was not asked: {}", it.message))?;
        let request = self
            .client
            .post(&self.url)
            .headers(credentials.headers)
            .header(CONTENT_TYPE, "application/json")
            .body(question.to_string())
            .timeout(self.timeout);
        let JsonAnswer { status, json } = client::ask_for_json(request).await?;
        if status != StatusCode::OK || !json["decision"].is_boolean() {
            return Err(format!("gave no decision (HTTP {})", status.as_u16()));
        }
        Ok(json)
    }
}

/// An AuthZEN access evaluation request.
fn question(judged: &Judged<'_>) -> Value {
    let who = &judged.who;
    let terms = &judged.contract.terms;
    let arguments = if terms.is_sensitive {
        &Value::Null
    } else {
        &judged.call.inputs
    };
    json!({
        "subject": {
            "type": if who.subject.is_some() { "user" } else { "anonymous" },
            "id": who.subject.as_deref().unwrap_or("anonymous"),
            "properties": {"tenant": who.tenant},
        },
        "action": {
            "name": terms.scope,
            "properties": {"risk": terms.risk, "arguments": arguments},
        },
        "resource": {
            "type": "tool",
            "id": judged.contract.text.name,
            "properties": {"method": terms.endpoint.method, "path": terms.endpoint.path},
        },
        "context": {"route": who.route, "action": who.action},
    })
}
