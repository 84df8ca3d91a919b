//! The project as one load of it found it. A request runs wholly under one edition.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::sync::{Arc, OnceLock};

use super::resource::Resource;
use super::site::{APPROVALS_PATH, Site, route_path};
use super::throttle::Throttle;
use super::warnings;
use crate::diagnostic::{Failure, Result};
use crate::gateway::grant;
use crate::gateway::identity::Issuer;
use crate::gateway::ledger::Ledger;
use crate::gateway::mcp::results;
use crate::gateway::route::{Common, Gateway, Known, Plan};
use crate::policy::{Callers, GatewaySettings, Policy, RequiredClaims};
use crate::project::Project;

pub(super) struct Edition {
    pub common: Arc<Common>,
    pub ledger: Arc<Ledger>,
    pub site: Site,
    /// By name: those that have `callers`.
    pub routes: BTreeMap<String, Arc<Served>>,
    /// None without `gateway.identity`.
    pub approvals: Option<Resource>,
    pub throttle: Arc<Throttle>,
}

/// A route that is served.
pub(super) struct Served {
    pub gateway: Gateway,
    pub door: Door,
    /// As JSON, once it has been asked for. It is the same for all of the route's callers.
    tool_list: OnceLock<String>,
}

/// What a request needs to reach a route.
pub(super) enum Door {
    Open,
    Token {
        resource: Resource,
        needs: RequiredClaims,
    },
}

/// An edition that has been checked, and lacks only a ledger.
pub(super) struct Draft {
    common: Arc<Common>,
    site: Site,
    routes: Vec<DraftRoute>,
    approvals: Option<Resource>,
}

struct DraftRoute {
    plan: Plan,
    door: Door,
}

impl Draft {
    /// `earlier` is the edition that a reload replaces.
    pub fn new(
        project: Arc<Project>,
        bound: SocketAddr,
        earlier: Option<&Edition>,
    ) -> Result<Draft> {
        let policy = &project.policy;
        check_something_is_served(policy)?;
        let site = site(&policy.gateway, bound)?;
        let common = Arc::new(Common::new(project.clone())?);

        let mut issuer = None;
        if let Some(settings) = &policy.gateway.identity {
            if let Some(login) = &settings.login {
                grant::check(&login.client)?;
            }
            let earlier = earlier.and_then(Edition::issuer);
            let new = Issuer::new(settings, &policy.folder(), &common.clients, earlier)?;
            issuer = Some(Arc::new(new));
        }

        let mut routes = Vec::new();
        for route in &policy.routes {
            let callers = route.callers.as_ref().map(|callers| &callers.value);
            let door = match (callers, &issuer) {
                (Some(Callers::Anyone), _) => Door::Open,
                (Some(Callers::WithClaims(needs)), Some(issuer)) => {
                    let path = route_path(&route.name);
                    Door::Token {
                        resource: Resource::new(issuer.clone(), &site, &path, &needs.scopes()),
                        needs: needs.clone(),
                    }
                }
                // Reading the project file has already refused this.
                (Some(Callers::WithClaims(_)), None) => {
                    return Err(Failure::new(
                        "no token can be checked",
                        "set `gateway.identity`",
                    ));
                }
                (None, _) => continue,
            };
            let known = match door {
                Door::Open => Known::AsAnyone,
                Door::Token { .. } => Known::ByToken,
            };
            let plan = Plan::new(common.clone(), route.clone(), known)?;
            routes.push(DraftRoute { plan, door });
        }

        Ok(Draft {
            approvals: issuer.map(|issuer| Resource::new(issuer, &site, APPROVALS_PATH, &[])),
            common,
            site,
            routes,
        })
    }

    pub fn publish(self, ledger: Arc<Ledger>) -> Edition {
        let mut routes = BTreeMap::new();
        for DraftRoute { plan, door } in self.routes {
            let name = plan.route.name.clone();
            let ledger = ledger.clone();
            let served = Served {
                gateway: Gateway { plan, ledger },
                door,
                tool_list: OnceLock::new(),
            };
            routes.insert(name, Arc::new(served));
        }
        Edition {
            throttle: Arc::new(Throttle::new(self.common.settings())),
            common: self.common,
            ledger,
            site: self.site,
            routes,
            approvals: self.approvals,
        }
    }
}

impl Edition {
    pub fn policy(&self) -> &Policy {
        &self.common.decider.project.policy
    }

    pub fn issuer(&self) -> Option<&Issuer> {
        Some(&self.approvals.as_ref()?.issuer)
    }

    /// What the operator is told once it is loaded.
    pub fn greeting(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for (name, served) in &self.routes {
            lines.extend(served.gateway.plan.greeting.iter().cloned());
            let who = match served.door {
                Door::Open => "anyone",
                Door::Token { .. } => "callers with a token",
            };
            let url = self.site.url_of(&route_path(name));
            lines.push(format!("Route `{name}` is at {url}, for {who}."));
        }
        if self.issuer().is_some_and(|it| it.settings.login.is_some()) {
            lines.push(format!("The inbox is at {}.", self.site.url_of("/inbox")));
        }
        for warning in warnings::of(self.policy()) {
            lines.push(format!("warning: {warning}"));
        }
        lines
    }
}

impl Served {
    pub fn tool_list(&self) -> &str {
        let list = || results::tool_list(&self.gateway.plan).to_string();
        self.tool_list.get_or_init(list)
    }
}

fn check_something_is_served(policy: &Policy) -> Result<()> {
    let mut routes = policy.routes.iter();
    if routes.any(|route| route.callers.is_some() || route.reviewers.is_some()) {
        return Ok(());
    }
    Err(Failure {
        message: "no route has `callers`, so there is nothing to serve".to_owned(),
        help: "say who may call a route, as in `callers: {scope: agent.support}`".to_owned(),
        location: policy.routes.first().and_then(|it| it.location.clone()),
    })
}

fn site(settings: &GatewaySettings, bound: SocketAddr) -> Result<Site> {
    match &settings.public_url {
        Some(url) => Ok(Site::new(url.clone())),
        None if settings.identity.is_none() => Ok(Site::new(format!("http://{bound}"))),
        None => Err(Failure::new(
            "tokens are made out to the gateway's public address, which is not set",
            "set `gateway.public_url`, as in `https://reach.example`",
        )),
    }
}
