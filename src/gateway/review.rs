//! What a person does: reading held calls, deciding them, and settling unknown outcomes.

use std::collections::BTreeMap;
use std::path::Path;

use ed25519_dalek::SigningKey;

use super::keys::{self, Approvers};
use super::ledger::{Approval, Call, CallState, Case, Ledger, Resolution, Ruling};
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

/// Who decides.
#[derive(Clone, Copy)]
pub struct Person<'a> {
    pub name: &'a str,
    /// The file with their private key.
    pub key: Option<&'a Path>,
}

impl Person<'_> {
    fn read_key(self) -> Result<Option<SigningKey>> {
        if self.name.trim().is_empty() {
            let help = "give the name of the person who decides";
            return Err(Failure::new("`--by` is empty", help));
        }
        self.key.map(keys::private_key).transpose()
    }
}

impl Reviewer<'_> {
    pub fn list_pending(&self) -> Result<ApprovalsJson> {
        Ok(ApprovalsJson::list(self.ledger.backlog().wait()?))
    }

    pub fn list_all(&self) -> Result<ApprovalsJson> {
        let all = self.ledger.backlog_and_history().wait()?;
        Ok(ApprovalsJson::list(all))
    }

    pub fn show(&self, id: &str) -> Result<ApprovalsJson> {
        let Some(case) = self.ledger.case(id).wait()? else {
            return Err(no_such_approval(id));
        };
        ApprovalsJson::show(case)?.ok_or_else(|| no_such_approval(id))
    }

    /// Gives the reason why the gateway will not send the call all the same, if there is one.
    pub fn approve(&self, id: &str, person: Person<'_>) -> Result<Option<String>> {
        let key = self.approvers_key(person, "approvals")?;

        // The gateway may have been started with another project file than this command.
        let accepted = match self.ledger.case(id).wait()? {
            Some(Case::Held(approval)) => approval.approvers,
            Some(Case::Sent(_)) | None => BTreeMap::new(),
        };
        if !accepted.is_empty() && key.is_none() {
            return Err(Failure::new(
                "the gateway that holds this call takes only signed approvals",
                signing_help(accepted.keys()),
            ));
        }
        self.decide(id, Ruling::Approve, person.name, key.clone())?;

        let own = key.map(|key| keys::public_text(&key.verifying_key()));
        if !accepted.is_empty() && accepted.get(person.name) != own.as_ref() {
            let names = text::list(accepted.keys());
            return Ok(Some(format!("it held the call for the key of {names}")));
        }
        let obstacle = self.ledger.obstacle(id).wait()?;
        Ok(obstacle.map(|obstacle| obstacle.to_string()))
    }

    /// Anyone may refuse.
    pub fn deny(&self, id: &str, person: Person<'_>, reason: Option<&str>) -> Result<()> {
        let key = person.read_key()?;
        self.decide(id, Ruling::deny(reason), person.name, key)
    }

    /// The person's key. Where the project names approvers, it must be one's.
    fn approvers_key(&self, person: Person<'_>, what: &str) -> Result<Option<SigningKey>> {
        let key = person.read_key()?;
        let approvers = Approvers::load(&self.policy.gateway, &self.policy.folder())?;
        if !approvers.admit(person.name, key.as_ref()) {
            let message = format!(
                "this project takes only signed {what}, \
                 and the name and key do not match an approver"
            );
            return Err(Failure::new(message, signing_help(approvers.names())));
        }
        Ok(key)
    }

    fn decide(&self, id: &str, ruling: Ruling, by: &str, key: Option<SigningKey>) -> Result<()> {
        let sign = move |approval: &Approval| Some(keys::sign_approval(key.as_ref()?, approval));
        let is_decided = self.ledger.decide(id, ruling, by, sign).wait()?;
        if is_decided {
            return Ok(());
        }

        let state = match self.ledger.case(id).wait()? {
            Some(Case::Held(approval)) => approval.state.to_string(),
            Some(Case::Sent(call)) if call.state == CallState::Unknown => {
                "an unknown outcome".to_owned()
            }
            Some(Case::Sent(_)) | None => return Err(no_such_approval(id)),
        };
        Err(Failure::new(
            format!("`{id}` is {state}, not pending"),
            "have the agent repeat the call, and decide the new approval",
        ))
    }

    pub fn resolve(&self, id: &str, resolution: Resolution, person: Person<'_>) -> Result<()> {
        let key = self.approvers_key(person, "resolutions")?;
        let sign = move |call: &Call| Some(keys::sign_resolution(key.as_ref()?, call));
        let resolving = self.ledger.resolve(id, resolution, person.name, sign);
        let is_resolved = resolving.wait()?;
        if is_resolved {
            return Ok(());
        }
        let message = format!("`{id}` is not an unknown outcome");
        Err(Failure::new(message, WHERE_IDS_ARE))
    }
}

fn no_such_approval(id: &str) -> Failure {
    Failure::new(
        format!("the ledger has no approval or unknown outcome `{id}`"),
        WHERE_IDS_ARE,
    )
}

fn signing_help<'a>(approvers: impl Iterator<Item = &'a String>) -> String {
    let names = text::list(approvers);
    format!("pass `--by` one of {names}, with `--key` that person's private key")
}
