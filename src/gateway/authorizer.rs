//! An OpenID AuthZEN policy decision point. Anything but a prompt, plain yes is a denial.

use std::time::Duration;

use reqwest::Client;
use reqwest::header::{CONTENT_TYPE, HeaderMap};
use serde_json::{Value, json};

use super::upstream::{client, read_capped, resolve_headers};
use crate::decision::{Caller, Decision, Reason};
use crate::diagnostic::Result;
use crate::exposure::Offer;
use crate::policy;

pub(super) struct Authorizer {
    url: String,
    timeout: Duration,
    headers: HeaderMap,
    client: Client,
}

impl Authorizer {
    pub fn new(settings: &policy::Authorizer) -> Result<Authorizer> {
        let (headers, client) = (
            resolve_headers(&settings.headers)?,
            client(settings.url.starts_with("https"), true)?,
        );
        Ok(Authorizer {
            url: settings.url.clone(),
            timeout: Duration::from_millis(settings.timeout_ms),
            headers,
            client,
        })
    }

    pub async fn ask(
        &self,
        offer: &Offer<'_>,
        caller: &Caller,
        decision: &Decision,
    ) -> Result<(), Reason> {
        let (operation, declaration) = (offer.tool.operation, offer.tool.declaration);
        let arguments = Some(&decision.inputs).filter(|_| !declaration.is_sensitive);
        let question = json!({
            "subject": {"type": if caller.subject.is_some() { "user" } else { "anonymous" }, "id": caller.subject.as_deref().unwrap_or("anonymous"), "properties": {"tenant": caller.tenant}},
            "action": {"name": declaration.scope, "properties": {"risk": offer.tool.interface.risk, "arguments": arguments}},
            "resource": {"type": "tool", "id": operation.name, "properties": {"method": operation.method, "path": operation.path}},
            "context": {"route": offer.route.name, "action": decision.action},
        });
        let request = self
            .client
            .post(&self.url)
            .headers(self.headers.clone())
            .header(CONTENT_TYPE, "application/json");
        let unavailable =
            |cause: &str| Reason::new("authorizer-unavailable", format!("the authorizer {cause}"));
        let response = request
            .body(question.to_string())
            .timeout(self.timeout)
            .send()
            .await
            .map_err(|_| unavailable("did not answer in time"))?;
        let status = response.status();
        let (body, is_whole) = read_capped(response).await;
        let answer = serde_json::from_slice::<Value>(&body)
            .ok()
            .filter(|_| is_whole && status == 200);
        match answer.and_then(|answer| answer.get("decision")?.as_bool()) {
            Some(true) => Ok(()),
            Some(false) => Err(Reason::new(
                "authorizer-refused",
                "the authorizer refused this call",
            )),
            None => Err(unavailable(&format!(
                "gave no decision (HTTP {})",
                status.as_u16()
            ))),
        }
    }
}
