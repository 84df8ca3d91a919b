//! Held calls and unknown outcomes, as a person or a program reads them.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};

use super::audit::WhoJson;
use super::ledger::{Approval, Backlog, Call, CallState, Case, time};
use crate::diagnostic::Result;
use crate::openapi::scalar;
use crate::schema;
use crate::table::{row, table};

/// The output of `reach approvals list` and `show` with `--format json`.
#[derive(Serialize, JsonSchema)]
pub struct ApprovalsJson {
    approvals: Vec<ApprovalJson>,
    /// Writes that may or may not have been applied.
    unknown_outcomes: Vec<UnknownJson>,
}

#[derive(Serialize, JsonSchema)]
struct ApprovalJson {
    id: String,
    /// `pending`, `approved`, `denied`, `used` or `expired`.
    state: String,
    #[serde(flatten)]
    who: WhoJson,
    scope: String,
    created: String,
    expires: String,
    decided_by: Option<String>,
    /// The `prompt`, `reasons` and `request`. Only `show` gives it, and only until the approval ends.
    preview: Option<Value>,
}

#[derive(Serialize, JsonSchema)]
struct UnknownJson {
    id: String,
    #[serde(flatten)]
    who: WhoJson,
    endpoint: String,
    upstream: String,
    started: String,
    /// The `arguments`, less credentials, and the `idempotency_key`. Only `show` gives it.
    preview: Option<Value>,
}

impl From<Approval> for ApprovalJson {
    fn from(approval: Approval) -> ApprovalJson {
        ApprovalJson {
            id: approval.id,
            state: approval.state.to_string(),
            who: approval.who.into(),
            scope: approval.likeness.scope,
            created: time(approval.created_at),
            expires: time(approval.expires_at),
            decided_by: approval.decided_by,
            preview: None,
        }
    }
}

impl From<Call> for UnknownJson {
    fn from(call: Call) -> UnknownJson {
        UnknownJson {
            id: call.id,
            who: call.who.into(),
            endpoint: call.endpoint,
            upstream: call.upstream,
            started: time(call.started_at),
            preview: None,
        }
    }
}

/// The ledger keeps more in a call's preview, for its own use.
fn public_part(preview: Value) -> Value {
    json!({"arguments": preview["arguments"], "idempotency_key": preview["idempotency_key"]})
}

impl ApprovalsJson {
    /// A preview holds the call's arguments, so a list has none.
    pub(super) fn list(backlog: Backlog) -> ApprovalsJson {
        let approvals = backlog.approvals.into_iter().map(ApprovalJson::from);
        let unknown = backlog.unknown.into_iter().map(UnknownJson::from);
        ApprovalsJson {
            approvals: approvals.collect(),
            unknown_outcomes: unknown.collect(),
        }
    }

    /// None for a call whose outcome is not in question.
    pub(super) fn show(case: Case) -> Result<Option<ApprovalsJson>> {
        let mut shown = ApprovalsJson::list(Backlog::default());
        match case {
            Case::Held(approval) => shown.approvals.push(ApprovalJson {
                preview: approval.read_preview()?,
                ..approval.into()
            }),
            Case::Sent(call) if call.state == CallState::Unknown => {
                shown.unknown_outcomes.push(UnknownJson {
                    preview: call.read_preview()?.map(public_part),
                    ..call.into()
                });
            }
            Case::Sent(_) => return Ok(None),
        }
        Ok(Some(shown))
    }

    pub fn overview(&self) -> String {
        if self.approvals.is_empty() && self.unknown_outcomes.is_empty() {
            return "Nothing waits for a person.\n".to_owned();
        }
        let mut rows = vec![row(["ID", "STATE", "TOOL", "FOR", "ROUTE", "SINCE"])];
        for held in &self.approvals {
            rows.push(overview_row(
                &held.id,
                &held.state,
                &held.who,
                &held.created,
            ));
        }
        for call in &self.unknown_outcomes {
            rows.push(overview_row(&call.id, "unknown", &call.who, &call.started));
        }
        table(&rows)
    }

    pub fn details(&self) -> String {
        let approvals = self.approvals.iter().map(ApprovalJson::details);
        let unknown = self.unknown_outcomes.iter().map(UnknownJson::details);
        approvals.chain(unknown).collect()
    }
}

impl UnknownJson {
    fn details(&self) -> String {
        let caller = format!("{} on route {}", self.who.caller(), self.who.route);
        let mut rows = vec![
            row(["Call", &format!("{} (unknown outcome)", self.id)]),
            row(["Tool", &self.who.tool]),
            row(["For", &caller]),
            row(["Started", &self.started]),
            row([
                "Endpoint",
                &format!("{} at {}", self.endpoint, self.upstream),
            ]),
        ];
        let preview = self.preview.as_ref().unwrap_or(&Value::Null);
        if !preview["arguments"].is_null() {
            rows.push(row(["Arguments", &preview["arguments"].to_string()]));
        }
        if let Some(key) = preview["idempotency_key"].as_str() {
            rows.push(row(["Header", &format!("idempotency-key: {key}")]));
        }
        table(&rows)
    }
}

fn overview_row(id: &str, state: &str, who: &WhoJson, since: &str) -> Vec<String> {
    row([id, state, &who.tool, &who.caller(), &who.route, since])
}

impl ApprovalJson {
    /// Each value stays on its own line and is never cut, so that an argument cannot pose as
    /// another row.
    fn details(&self) -> String {
        let state = match &self.decided_by {
            Some(name) => format!("{}, decided by {name}", self.state),
            None => self.state.clone(),
        };
        let caller = format!("{} on route {}", self.who.caller(), self.who.route);
        let mut rows = vec![
            row(["Approval", &format!("{} ({state})", self.id)]),
            row(["Tool", &format!("{} ({})", self.who.tool, self.scope)]),
            row(["For", &caller]),
            row(["Expires", &self.expires]),
        ];
        if let Some(preview) = &self.preview {
            rows.extend(preview_rows(preview));
        }
        table(&rows)
    }
}

fn preview_rows(preview: &Value) -> Vec<Vec<String>> {
    let mut rows = Vec::new();
    if let Some(prompt) = preview["prompt"].as_str() {
        rows.push(row(["Prompt", prompt]));
    }
    for reason in schema::list(preview, "reasons") {
        rows.push(row(["Because", &scalar(&reason["message"])]));
    }

    let request = &preview["request"];
    let method = scalar(&request["method"]);
    let url = scalar(&request["url"]);
    rows.push(row(["Request", &format!("{method} {url}")]));
    if let Some(headers) = request["headers"].as_object() {
        for (name, value) in headers {
            rows.push(row(["Header", &format!("{name}: {}", scalar(value))]));
        }
    }
    if !request["body"].is_null() {
        rows.push(row(["Body", &request["body"].to_string()]));
    }
    rows
}
