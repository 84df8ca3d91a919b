//! Sets up the routes that a process serves.

use std::sync::Arc;

use super::authorizer::Authorizer;
use super::client::Clients;
use super::keys::{Approvers, Asserter};
use super::ledger::Ledger;
use super::sums::Sums;
use super::tokens::Tokens;
use super::upstream::{Upstreams, servers};
use super::webhook::Webhook;
use crate::decider::Decider;
use crate::diagnostic::{Failure, Result};
use crate::exposure::Offer;
use crate::policy::{GatewaySettings, Route};
use crate::project::Project;
use crate::text;

/// What all the routes of one loaded project share.
pub(super) struct Common {
    pub decider: Decider,
    pub clients: Clients,
    pub tokens: Tokens,
    pub authorizer: Option<Authorizer>,
    pub asserter: Option<Asserter>,
    pub approvers: Arc<Approvers>,
    pub webhook: Option<Webhook>,
}

impl Common {
    pub fn new(project: Arc<Project>) -> Result<Common> {
        let settings = &project.policy.gateway;
        let folder = project.policy.folder();
        let clients = Clients::default();
        let authorizer = settings.authorizer.as_ref();
        let authorizer = authorizer.map(|settings| Authorizer::new(settings, &clients));
        let assertion = settings.assertion.as_ref();
        let asserter = assertion.map(|assertion| Asserter::load(assertion, &folder));
        Ok(Common {
            authorizer: authorizer.transpose()?,
            asserter: asserter.transpose()?,
            approvers: Arc::new(Approvers::load(settings, &folder)?),
            webhook: Webhook::new(settings, &clients)?,
            tokens: Tokens::new(),
            clients,
            decider: Decider::new(project),
        })
    }

    pub fn settings(&self) -> &GatewaySettings {
        &self.decider.project.policy.gateway
    }
}

/// How the callers of a route are known.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Known {
    /// The host that started the process named one, with or without a subject.
    ByHost {
        has_subject: bool,
    },
    ByToken,
    /// Anyone may call.
    AsAnyone,
}

impl Known {
    fn has_subject(self) -> bool {
        match self {
            Known::ByHost { has_subject } => has_subject,
            Known::ByToken => true,
            Known::AsAnyone => false,
        }
    }
}

/// A route that has been checked, and lacks only a ledger. So a mistake in it makes none.
pub(super) struct Plan {
    pub common: Arc<Common>,
    pub route: Route,
    pub known: Known,
    pub sums: Sums,
    pub upstreams: Upstreams,
    /// What the operator is told at the start.
    pub greeting: Vec<String>,
}

/// One route, ready to take calls. It holds nothing of any caller.
pub(super) struct Gateway {
    pub plan: Plan,
    pub ledger: Arc<Ledger>,
}

impl Plan {
    pub fn new(common: Arc<Common>, route: Route, known: Known) -> Result<Plan> {
        let visible = common.decider.view(&route).offers(known.has_subject());
        let upstreams = Upstreams::new(common.settings(), &visible, &common.clients)?;
        if known != Known::ByToken && upstreams.exchange_tokens() {
            return Err(Failure {
                message: format!(
                    "`oauth` has `exchange: true`, but callers of route `{}` have no token",
                    route.name
                ),
                help: "serve it with `--http` to `callers` with claims, or delete `exchange`"
                    .into(),
                location: route.location.clone(),
            });
        }

        let tools = text::count(visible.len(), "tool");
        let mut greeting = vec![format!("Serving {tools} on route `{}`.", route.name)];
        greeting.extend(servers::describe(&upstreams, &visible));
        let sums = Sums::new(&visible);
        Ok(Plan {
            common,
            route,
            known,
            sums,
            upstreams,
            greeting,
        })
    }

    pub fn offers(&self) -> Vec<Offer<'_>> {
        let view = self.common.decider.view(&self.route);
        view.offers(self.known.has_subject())
    }
}
