//! What one signed-in reviewer may see and decide. The API and the inbox both go through it.

use std::sync::Arc;

use axum::http::StatusCode;
use serde_json::json;

use super::edition::Edition;
use super::rejection::Rejection;
use super::resource::SignedIn;
use super::throttle::{Party, Place};
use crate::gateway::ledger::{self, Backlog, Case, Event, Obstacle, Pending};
use crate::gateway::ledger::{Resolution, Ruling, Who};
use crate::gateway::log;

/// The agent is told the reason, and the ledger keeps it.
const MAX_REASON_CHARACTERS: usize = 2000;

pub(super) struct Desk {
    pub edition: Arc<Edition>,
    pub reviewer: SignedIn,
    pub place: Place,
}

/// What a reviewer does with a case.
pub(super) enum Act {
    Rule(Ruling),
    Resolve(Resolution),
}

impl Act {
    /// The state that it leaves the case in.
    pub fn outcome(&self) -> &'static str {
        match self {
            Act::Rule(Ruling::Approve) => "approved",
            Act::Rule(Ruling::Deny { .. }) => "denied",
            Act::Resolve(Resolution::Applied) => "applied",
            Act::Resolve(Resolution::NotApplied) => "not-applied",
        }
    }
}

impl Desk {
    pub fn open(edition: Arc<Edition>, reviewer: SignedIn) -> Result<Desk, Rejection> {
        let party = Party::Reviewer(reviewer.caller.clone());
        let mut place = edition.throttle.enter(party)?;
        place.start_running()?;
        Ok(Desk {
            edition,
            reviewer,
            place,
        })
    }

    pub fn name(&self) -> &str {
        self.reviewer.caller.subject.as_deref().unwrap_or_default()
    }

    pub fn routes(&self) -> Vec<&str> {
        let all = self.edition.policy().routes.iter();
        let names = all.map(|route| route.name.as_str());
        names.filter(|name| self.reviews(name)).collect()
    }

    fn reviews(&self, route: &str) -> bool {
        let route = self.edition.policy().find_route(route);
        let needs = route.and_then(|route| route.reviewers.as_ref());
        needs.is_some_and(|needs| self.reviewer.claims.satisfy(&needs.value))
    }

    fn may_see(&self, who: &Who) -> bool {
        who.tenant == self.reviewer.caller.tenant && self.reviews(&who.route)
    }

    pub fn is_own(&self, who: &Who) -> bool {
        who.subject == self.reviewer.caller.subject
    }

    pub async fn backlog(&self) -> Result<Backlog, Rejection> {
        if self.routes().is_empty() {
            return Ok(Backlog::default());
        }
        let tenant = self.reviewer.caller.tenant.clone();
        let mut backlog = from_ledger(self.edition.ledger.backlog_of(tenant)).await?;
        backlog.approvals.retain(|held| self.may_see(&held.who));
        backlog.unknown.retain(|call| self.may_see(&call.who));
        Ok(backlog)
    }

    pub async fn case(&self, id: &str) -> Result<Case, Rejection> {
        match from_ledger(self.edition.ledger.case(id)).await? {
            Some(case) if self.may_see(case.who()) => Ok(case),
            Some(_) | None => Err(Rejection::not_found()),
        }
    }

    pub async fn recent_decisions(&self, case: &Case) -> Result<Vec<Event>, Rejection> {
        from_ledger(self.edition.ledger.recent_decisions(case.who().clone())).await
    }

    /// For an id that [`Desk::case`] or [`Desk::act`] has accepted.
    pub async fn obstacle(&self, id: &str) -> Result<Option<Obstacle>, Rejection> {
        from_ledger(self.edition.ledger.obstacle(id)).await
    }

    pub async fn act(&self, id: &str, act: Act) -> Result<(), Rejection> {
        let case = self.case(id).await?;
        if self.is_own(case.who()) {
            let message = "this is your own call, so someone else must decide it";
            return Err(Rejection::forbidden(message));
        }
        check_reason(&act)?;
        check_needs_no_signature(&act, &case)?;

        let outcome = act.outcome();
        let ledger = &self.edition.ledger;
        let acting = match act {
            Act::Rule(ruling) => ledger.decide(id, ruling, self.name(), |_| None),
            Act::Resolve(resolution) => ledger.resolve(id, resolution, self.name(), |_| None),
        };
        if !from_ledger(acting).await? {
            let state = match self.case(id).await? {
                Case::Held(approval) => approval.state.to_string(),
                Case::Sent(call) => call.state.to_string(),
            };
            let message = format!("this is {state}, and takes no such decision");
            return Err(conflict(&message));
        }

        log::event(json!({
            "time": ledger::time(ledger::now()),
            "event": outcome,
            "route": case.who().route,
            "tool": case.who().tool,
            "id": id,
            "by": self.name(),
        }));
        Ok(())
    }
}

fn check_reason(act: &Act) -> Result<(), Rejection> {
    if let Act::Rule(Ruling::Deny { reason }) = act
        && let Some(reason) = reason
        && reason.chars().count() > MAX_REASON_CHARACTERS
    {
        let message = format!("the reason is over {MAX_REASON_CHARACTERS} characters");
        return Err(Rejection::bad_request(message));
    }
    Ok(())
}

fn check_needs_no_signature(act: &Act, case: &Case) -> Result<(), Rejection> {
    if let Act::Rule(Ruling::Approve) = act
        && let Case::Held(held) = case
        && !held.approvers.is_empty()
    {
        let message = "the gateway that holds this call takes only approvals signed with a key";
        return Err(conflict(message));
    }
    Ok(())
}

fn conflict(message: &str) -> Rejection {
    Rejection::new(StatusCode::CONFLICT, message)
}

async fn from_ledger<T>(outcome: Pending<T>) -> Result<T, Rejection> {
    outcome.await.map_err(Rejection::without_ledger)
}
