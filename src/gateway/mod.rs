//! Stands between an agent and the API.
//!
//! It decides each call afresh, consults the ledger, and only then sends the call.

// What is kept, and who may decide.
mod audit;
mod keys;
mod ledger;
mod listing;
mod review;

// What goes to the API, and what comes back.
mod client;
mod credentials;
mod log;
mod secrets;
mod upstream;

// One call's way through the gateway.
mod answer;
mod attempt;
mod authorizer;
mod call;
mod sameness;
mod sums;

mod mcp;

use std::path::Path;
use std::sync::Arc;

use crate::decider::Decider;
use crate::decision::Caller;
use crate::diagnostic::{Failure, Result};
use crate::exposure::Offer;
use crate::policy::{Route, SubjectMode};
use crate::project::Project;
use crate::text;
pub use audit::{EventJson, audit};
use authorizer::Authorizer;
use call::Waiting;
use keys::{Approvers, Asserter};
pub use ledger::{Ledger, Resolution};
pub use listing::ApprovalsJson;
pub use review::{Person, Reviewer};
use sums::Sums;
use upstream::Upstreams;

pub struct Options<'a> {
    pub route: &'a str,
    pub caller: Caller,
    pub ledger: &'a Path,
    /// Whether a null stands for an argument that is left out, as under strict schemas.
    pub is_strict: bool,
}

/// One route, ready to take calls. It holds nothing of any caller.
struct Gateway {
    decider: Decider,
    route: Route,
    sums: Sums,
    ledger: Arc<Ledger>,
    upstreams: Upstreams,
    authorizer: Option<Authorizer>,
    asserter: Option<Asserter>,
    approvers: Arc<Approvers>,
}

/// Serves one route to one caller on standard input and output, until the input ends.
pub fn serve(project: Arc<Project>, options: Options<'_>) -> Result<()> {
    let caller = options.caller;
    let decider = Decider::new(project.clone());
    let route = decider.route_for(options.route, &caller)?.clone();
    if route.subject == SubjectMode::Required && caller.subject.is_none() {
        let message = format!("route `{}` needs a subject", route.name);
        return Err(Failure::new(message, "pass `--subject`"));
    }

    let settings = &project.policy.gateway;
    let folder = project.policy.folder();
    let visible = decider.view(&route).offers(caller.subject.is_some());
    let upstreams = Upstreams::new(settings, &visible)?;
    let sums = Sums::new(&visible);

    let tools = text::count(visible.len(), "tool");
    let mut greeting = vec![format!("Serving {tools} on route `{}`.", route.name)];
    greeting.extend(upstream::servers::describe(&upstreams, &visible));

    let authorizer = settings.authorizer.as_ref().map(Authorizer::new);
    let assertion = settings.assertion.as_ref();
    let asserter = assertion.map(|assertion| Asserter::load(assertion, &folder));
    let gateway = Gateway {
        decider,
        route,
        sums,
        upstreams,
        authorizer: authorizer.transpose()?,
        asserter: asserter.transpose()?,
        approvers: Arc::new(Approvers::load(settings, &folder)?),
        ledger: Arc::new(Ledger::create(options.ledger)?),
    };

    for line in greeting {
        log::note(&line);
    }
    let is_strict = options.is_strict;
    mcp::run(gateway, mcp::Client { caller, is_strict })
}

impl Gateway {
    fn offers(&self, caller: &Caller) -> Vec<Offer<'_>> {
        let view = self.decider.view(&self.route);
        view.offers(caller.subject.is_some())
    }
}
