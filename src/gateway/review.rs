//! What a person does: reading held calls, deciding them, and settling unknown outcomes.

use std::path::Path;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::audit::{WhoJson, time};
use super::keys::{self, Approvers};
use super::ledger::{Approval, Call, Ledger, Resolution, Ruling};
use crate::diagnostic::{Failure, Result};
use crate::openapi::scalar;
use crate::policy::Policy;
use crate::table::{row, table};
use crate::text;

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
    started: String,
}

impl ApprovalsJson {
    fn new(approvals: Vec<Approval>, unknown: Vec<Call>, has_previews: bool) -> ApprovalsJson {
        let approval = |Approval {
                            id,
                            state,
                            who,
                            scope,
                            created_at,
                            expires_at,
                            decided_by,
                            preview,
                            ..
                        }| ApprovalJson {
            id,
            state: state.to_string(),
            who: who.into(),
            scope,
            created: time(created_at),
            expires: time(expires_at),
            decided_by,
            preview: preview.filter(|_| has_previews),
        };
        let call = |Call {
                        id,
                        who,
                        endpoint,
                        started_at,
                        ..
                    }| UnknownJson {
            id,
            who: who.into(),
            endpoint,
            started: time(started_at),
        };
        ApprovalsJson {
            approvals: approvals.into_iter().map(approval).collect(),
            unknown_outcomes: unknown.into_iter().map(call).collect(),
        }
    }

    pub fn overview(&self) -> String {
        let held = self.approvals.iter().map(|held| {
            row([
                &held.id,
                &held.state,
                &held.who.tool,
                &held.who.caller(),
                &held.who.route,
                &held.created,
            ])
        });
        let unknown = self.unknown_outcomes.iter().map(|call| {
            row([
                &call.id,
                "unknown",
                &call.who.tool,
                &call.who.caller(),
                &call.who.route,
                &call.started,
            ])
        });
        let rows: Vec<Vec<String>> = [row(["ID", "STATE", "TOOL", "FOR", "ROUTE", "SINCE"])]
            .into_iter()
            .chain(held)
            .chain(unknown)
            .collect();
        if rows.len() > 1 {
            table(&rows)
        } else {
            "Nothing waits for a person.\n".to_owned()
        }
    }

    /// Each value stays on its own line and is never cut, so that an argument cannot pose as another row.
    pub fn details(&self) -> String {
        let describe =
            |held: &ApprovalJson| {
                let by = held
                    .decided_by
                    .as_ref()
                    .map(|name| format!(", decided by {name}"))
                    .unwrap_or_default();
                let mut rows = vec![
                    row(["Approval", &format!("{} ({}{by})", held.id, held.state)]),
                    row(["Tool", &format!("{} ({})", held.who.tool, held.scope)]),
                    row([
                        "For",
                        &format!("{} on route {}", held.who.caller(), held.who.route),
                    ]),
                    row(["Expires", &held.expires]),
                ];
                if let Some(preview) = &held.preview {
                    let request = &preview["request"];
                    rows.extend(
                        preview["prompt"]
                            .as_str()
                            .map(|prompt| row(["Prompt", prompt])),
                    );
                    rows.extend(
                        crate::schema::list(preview, "reasons")
                            .iter()
                            .map(|reason| row(["Because", &scalar(&reason["message"])])),
                    );
                    rows.push(row([
                        "Request",
                        &format!("{} {}", scalar(&request["method"]), scalar(&request["url"])),
                    ]));
                    rows.extend(request["headers"].as_object().into_iter().flatten().map(
                        |(name, value)| row(["Header", &format!("{name}: {}", scalar(value))]),
                    ));
                    rows.extend(
                        Some(&request["body"])
                            .filter(|body| !body.is_null())
                            .map(|body| row(["Body", &body.to_string()])),
                    );
                }
                table(&rows)
            };
        if self.approvals.is_empty() {
            self.overview()
        } else {
            self.approvals.iter().map(describe).collect()
        }
    }
}

pub struct Reviewer<'a> {
    pub ledger: Ledger,
    pub policy: &'a Policy,
}

fn check_name(by: &str) -> Result<()> {
    if by.trim().is_empty() {
        Err(Failure::new(
            "`--by` is empty",
            "give the name of the person who decides",
        ))
    } else {
        Ok(())
    }
}

impl Reviewer<'_> {
    pub fn list(&self, is_all: bool) -> Result<ApprovalsJson> {
        let approvals = if is_all {
            self.ledger.all_approvals()?
        } else {
            self.ledger.pending_approvals()?
        };
        Ok(ApprovalsJson::new(
            approvals,
            self.ledger.unknown_calls()?,
            false,
        ))
    }

    pub fn show(&self, id: &str) -> Result<ApprovalsJson> {
        let approvals = Vec::from_iter(self.ledger.approval(id)?);
        let mut unknown = self.ledger.unknown_calls()?;
        unknown.retain(|call| call.id == id);
        if approvals.is_empty() && unknown.is_empty() {
            return Err(Failure::new(
                format!("the ledger has no approval `{id}`"),
                "`reach approvals list` shows the ids",
            ));
        }
        Ok(ApprovalsJson::new(approvals, unknown, true))
    }

    /// Anyone may refuse. Where the project names approvers, approving takes one's key.
    pub fn decide(&self, id: &str, is_approved: bool, by: &str, key: Option<&Path>) -> Result<()> {
        check_name(by)?;
        let key = key.map(keys::private_key).transpose()?;
        let Approvers(known) = Approvers::load(&self.policy.gateway, &self.policy.folder())?;
        let is_authentic = key
            .as_ref()
            .is_some_and(|key| known.get(by) == Some(&key.verifying_key()));
        if is_approved && !known.is_empty() && !is_authentic {
            let help = format!(
                "pass `--by` one of {}, with `--key` that person's private key",
                text::list(known.keys())
            );
            return Err(Failure::new(
                "this project takes only signed approvals, and the name and key do not match an approver",
                help,
            ));
        }
        let ruling = if is_approved {
            Ruling::Approve
        } else {
            Ruling::Deny
        };
        if self.ledger.decide(id, ruling, by, &|approval| {
            key.as_ref().map(|key| keys::sign(key, approval))
        })? {
            return Ok(());
        }
        let state = self.show(id)?.approvals.pop().map_or_else(
            || "an unknown outcome".to_owned(),
            |approval| approval.state,
        );
        Err(Failure::new(
            format!("`{id}` is {state}, not pending"),
            "have the agent repeat the call, and decide the new approval",
        ))
    }

    pub fn resolve(&self, id: &str, is_applied: bool, by: &str) -> Result<()> {
        check_name(by)?;
        let unknown = || {
            Failure::new(
                format!("`{id}` is not an unknown outcome"),
                "`reach approvals list` shows the ids",
            )
        };
        let resolution = if is_applied {
            Resolution::Applied
        } else {
            Resolution::NotApplied
        };
        self.ledger
            .resolve(id, resolution, by)?
            .then_some(())
            .ok_or_else(unknown)
    }
}
