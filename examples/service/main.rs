//! The gateway as a service, with a toy shop, a toy sign-in and an agent whose refund is held.
//!
//! `cargo run --example service`

mod agent;
#[path = "../shop/api.rs"]
mod shop;
mod sign_in;

use std::net::TcpListener;
use std::path::Path;
use std::sync::Arc;

use acc_reach::internal::{self as reach, Disk, Project, ServiceOptions};
use agent::Agent;
use shop::Result;
use sign_in::Provider;
use tiny_http::Server;

const ANY_PORT: &str = "127.0.0.1:0";

fn main() -> Result<()> {
    let shop = Server::http(ANY_PORT)?;
    let sign_in = Server::http(ANY_PORT)?;
    let address = TcpListener::bind(ANY_PORT)?.local_addr()?;
    let sign_in_url = format!("http://{}", sign_in.server_addr());
    let gateway_url = format!("http://{address}");

    let settings = include_str!("reach.yaml")
        .replace("127.0.0.1:8080", &address.to_string())
        .replace("127.0.0.1:8787", &shop.server_addr().to_string())
        .replace("http://127.0.0.1:8788", &sign_in_url);
    let folder = tempfile::tempdir()?;
    write_project(folder.path(), &settings)?;
    let project_file = folder.path().join("reach.yaml");
    println!("The project file is {}", project_file.display());

    let provider = Provider::new(&sign_in_url, &gateway_url)?;
    let agent = Agent {
        gateway_url,
        token: provider.agent_token(),
    };
    in_background("shop", move || shop::serve(&shop));
    in_background("sign-in", move || provider.serve(&sign_in));
    in_background("agent", move || agent.run());

    // This stands for the command `reach serve --http ADDRESS`.
    let served = reach::serve_http(ServiceOptions {
        address,
        ledger: None,
        is_strict: false,
        load: &|| load(&project_file),
    });
    served.map_err(|failure| failure.message.into())
}

fn write_project(folder: &Path, settings: &str) -> Result<()> {
    let spec = include_str!("../../fixtures/shop/shop.yaml");
    let secret = uuid::Uuid::new_v4().to_string();
    std::fs::write(folder.join("reach.yaml"), settings)?;
    std::fs::write(folder.join("shop.yaml"), spec)?;
    std::fs::write(folder.join("desk.secret"), secret)?;
    Ok(())
}

fn load(project_file: &Path) -> reach::Result<Arc<Project>> {
    let policy = reach::locate_policy(Some(project_file))?;
    Project::load(&Disk, policy, &[], None).map(Arc::new)
}

fn in_background(name: &'static str, job: impl FnOnce() -> Result<()> + Send + 'static) {
    std::thread::spawn(move || {
        if let Err(error) = job() {
            eprintln!("The toy {name} stopped: {error}");
        }
    });
}
