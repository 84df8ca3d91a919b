//! `reach serve`.

use std::mem::ManuallyDrop;
use std::net::{SocketAddr, ToSocketAddrs};
use std::sync::Arc;

use acc_reach::internal::{
    self as reach, Policy, Project, Prover, Result, Route, ServeOptions, ServiceOptions, Upstream,
};
use clap::{ArgGroup, Args};

use super::LedgerFlag;
use crate::cli::args::Identity;
use crate::cli::global::Global;
use crate::cli::project;

#[derive(Args)]
#[command(group(ArgGroup::new("transport").required(true).args(["route", "http"])))]
pub struct Serve {
    /// Serve this route (one agent scenario of the project file) to one MCP client, on standard
    /// input and output
    #[arg(long)]
    route: Option<String>,
    /// Serve many clients over HTTP, at an address such as 127.0.0.1:8080. Each route that has
    /// `callers` in the project file is served
    #[arg(long, value_name = "ADDRESS", value_parser = address)]
    #[arg(conflicts_with_all = ["subject", "tenant"])]
    http: Option<SocketAddr>,
    #[command(flatten)]
    identity: Identity,
    /// The base URL of the API that calls are sent to [default: `gateway.upstream` in the project
    /// file]
    #[arg(long, value_name = "URL")]
    upstream: Option<String>,
    /// Drop the null that a model in strict mode sends for each argument that it leaves out. A null
    /// that the spec allows is kept
    #[arg(long)]
    strict_schemas: bool,
    #[command(flatten)]
    ledger: LedgerFlag,
}

fn address(written: &str) -> Result<SocketAddr, &'static str> {
    let found = written.to_socket_addrs().ok().and_then(Iterator::min);
    found.ok_or("write a host and a port: 127.0.0.1:8080, or 0.0.0.0:8080 for every interface")
}

pub fn run(global: &Global, args: &Serve) -> Result<()> {
    match args.http {
        Some(address) => reach::serve_http(ServiceOptions {
            address,
            ledger: args.ledger.ledger.as_deref(),
            is_strict: args.strict_schemas,
            load: &|| load_for_service(global, args),
        }),
        None => serve_one_caller(global, args),
    }
}

fn serve_one_caller(global: &Global, args: &Serve) -> Result<()> {
    let project = project::load(global, policy(global, args)?, &[])?;
    let name = args.route.as_deref().unwrap_or_default();
    check(&project, &[project.policy.route(name)?])?;

    let options = ServeOptions {
        route: name,
        caller: args.identity.caller(),
        ledger: &args.ledger.address(&project.policy)?,
        is_strict: args.strict_schemas,
    };
    reach::serve(Arc::clone(&project), options)
}

fn load_for_service(global: &Global, args: &Serve) -> Result<Arc<Project>> {
    let mut policy = policy(global, args)?;
    policy.lint.is_enforced = true;
    // The service outlives a project that it reloads, so that must be freed.
    let project = ManuallyDrop::into_inner(project::load(global, policy, &[])?);

    let routes = project.policy.routes.iter();
    let served: Vec<&Route> = routes.filter(|route| route.callers.is_some()).collect();
    check(&project, &served)?;
    Ok(project)
}

fn policy(global: &Global, args: &Serve) -> Result<Policy> {
    let mut policy = global.policy()?;
    // Before the specs are read, since the upstream says which of their paths share a server.
    if let Some(url) = &args.upstream {
        policy.gateway.upstream = Some(Upstream::Url(reach::check_url(url)?));
    }
    policy.read_upstream_variables()?;
    Ok(policy)
}

/// Fails if a safeguard of these routes is broken, and warns of what hides a tool.
fn check(project: &Project, routes: &[&Route]) -> Result<()> {
    reach::enforce(project)?;
    let prover = Prover::new(project);
    project::warn_of_unchecked_assertions(project, &prover);
    for route in routes {
        prover.require(route)?;
    }
    project::warn_of_errors(project, routes.iter().copied(), "the project");
    Ok(())
}
