//! What a person does: reading held calls, deciding them, and settling unknown outcomes.

use std::path::Path;

use super::keys::{self, Approvers};
use super::ledger::{Approval, Ledger, Resolution, Ruling};
use super::listing::ApprovalsJson;
use crate::diagnostic::{Failure, Result};
use crate::policy::Policy;
use crate::text;

const WHERE_IDS_ARE: &str = "`reach approvals list` shows the ids";

/// The ledger, as the `reach approvals` commands use it.
pub struct Reviewer<'a> {
    pub ledger: Ledger,
    pub policy: &'a Policy,
}

impl Reviewer<'_> {
    pub fn list_pending(&self) -> Result<ApprovalsJson> {
        self.list(self.ledger.pending_approvals()?)
    }

    pub fn list_all(&self) -> Result<ApprovalsJson> {
        self.list(self.ledger.all_approvals()?)
    }

    /// A preview holds the call's arguments, so only [`Reviewer::show`] gives it.
    fn list(&self, mut approvals: Vec<Approval>) -> Result<ApprovalsJson> {
        for approval in &mut approvals {
            approval.preview = None;
        }
        Ok(ApprovalsJson::new(approvals, self.ledger.unknown_calls()?))
    }

    pub fn show(&self, id: &str) -> Result<ApprovalsJson> {
        let approvals = Vec::from_iter(self.ledger.approval(id)?);
        let mut unknown = self.ledger.unknown_calls()?;
        unknown.retain(|call| call.id == id);
        if approvals.is_empty() && unknown.is_empty() {
            return Err(no_such_approval(id));
        }
        Ok(ApprovalsJson::new(approvals, unknown))
    }

    /// Anyone may refuse. Where the project names approvers, approving takes one's key.
    pub fn decide(&self, id: &str, ruling: Ruling, by: &str, key: Option<&Path>) -> Result<()> {
        check_name(by)?;
        let key = key.map(keys::private_key).transpose()?;
        let approvers = Approvers::load(&self.policy.gateway, &self.policy.folder())?;
        if ruling == Ruling::Approve && !approvers.admit(by, key.as_ref()) {
            let names = text::list(approvers.names());
            return Err(Failure::new(
                "this project takes only signed approvals, \
                 and the name and key do not match an approver",
                format!("pass `--by` one of {names}, with `--key` that person's private key"),
            ));
        }

        let sign = |approval: &Approval| key.as_ref().map(|key| keys::sign(key, approval));
        let is_decided = self.ledger.decide(id, ruling, by, &sign)?;
        if is_decided {
            return Ok(());
        }

        let state = match self.ledger.approval(id)? {
            Some(approval) => approval.state.to_string(),
            None if self.is_unknown_outcome(id)? => "an unknown outcome".to_owned(),
            None => return Err(no_such_approval(id)),
        };
        Err(Failure::new(
            format!("`{id}` is {state}, not pending"),
            "have the agent repeat the call, and decide the new approval",
        ))
    }

    fn is_unknown_outcome(&self, id: &str) -> Result<bool> {
        let calls = self.ledger.unknown_calls()?;
        Ok(calls.iter().any(|call| call.id == id))
    }

    pub fn resolve(&self, id: &str, resolution: Resolution, by: &str) -> Result<()> {
        check_name(by)?;
        let is_resolved = self.ledger.resolve(id, resolution, by)?;
        if is_resolved {
            return Ok(());
        }
        let message = format!("`{id}` is not an unknown outcome");
        Err(Failure::new(message, WHERE_IDS_ARE))
    }
}

fn no_such_approval(id: &str) -> Failure {
    Failure::new(format!("the ledger has no approval `{id}`"), WHERE_IDS_ARE)
}

fn check_name(by: &str) -> Result<()> {
    if by.trim().is_empty() {
        let help = "give the name of the person who decides";
        return Err(Failure::new("`--by` is empty", help));
    }
    Ok(())
}
