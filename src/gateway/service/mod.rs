//! `reach serve --http`: many routes and callers in one process.

// Each group imports only from the groups above it.
mod metrics;
mod rejection;
mod signals;
mod site;
mod warnings;

mod resource;
mod rpc;
mod throttle;

mod body;
mod edition;

mod delivery;
mod desk;
mod state;

mod approvals;
mod calls;
mod connections;
mod upkeep;

mod inbox;

mod app;

use std::fmt::Display;
use std::net::SocketAddr;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use tokio::net::{TcpListener, TcpSocket};
use tokio_util::sync::CancellationToken;

use super::ledger::{Address, Ledger};
use super::log;
use crate::diagnostic::{Failure, Result};
use crate::project::Project;
use edition::Draft;
use signals::{Order, Signals};
use state::Service;

/// How long the last answers may take to be written, once every call has ended.
const LAST_WRITES: Duration = Duration::from_secs(5);
const WAITING_CONNECTIONS: u32 = 4096;

pub struct ServiceOptions<'a> {
    pub address: SocketAddr,
    /// `--ledger`, in place of the project's.
    pub ledger: Option<&'a Path>,
    /// Whether a null stands for an argument that is left out, as under strict schemas.
    pub is_strict: bool,
    /// Reads and checks the project: at the start, and for each reload.
    pub load: &'a dyn Fn() -> Result<Arc<Project>>,
}

/// A service that has started, as its main thread sees it.
struct Running<'a> {
    service: Arc<Service>,
    options: ServiceOptions<'a>,
    bound: SocketAddr,
    ledger: Address,
}

/// Serves each route that has `callers`, until the process is told to stop.
pub fn serve_http(options: ServiceOptions<'_>) -> Result<()> {
    let address = options.address;
    let unable = |cause: std::io::Error| cannot_listen(address, cause);
    let project = (options.load)()?;
    let runtime = super::runtime().map_err(unable)?;
    let listener = runtime
        .block_on(async { listen(address) })
        .map_err(unable)?;
    let bound = listener.local_addr().map_err(unable)?;

    let ledger = Address::of(options.ledger, &project.policy)?;
    let draft = Draft::new(project, bound, None)?;
    let edition = draft.publish(Arc::new(Ledger::create(&ledger)?));
    let signals = runtime.block_on(async { Signals::listen() });
    let signals = signals.map_err(unable)?;

    log::write_in_background();
    log_panics_and_go_on();
    for line in edition.greeting() {
        log::note(&line);
    }
    log::note(&format!("The ledger is {}.", ledger.name()));
    log::note(&format!("Listening on http://{bound}"));

    let running = Running {
        service: Arc::new(Service::new(edition, options.is_strict)),
        options,
        bound,
        ledger,
    };
    runtime.block_on(running.serve(listener, signals));
    runtime.shutdown_timeout(LAST_WRITES);
    // This closes the ledger, once all that was handed to it is written.
    drop(running);
    log::note("Stopped.");
    log::flush();
    Ok(())
}

fn listen(address: SocketAddr) -> std::io::Result<TcpListener> {
    // Each caller holds a file descriptor, and the usual first limit is 1,024.
    _ = rlimit::increase_nofile_limit(u64::MAX);
    let socket = match address {
        SocketAddr::V4(_) => TcpSocket::new_v4()?,
        SocketAddr::V6(_) => TcpSocket::new_v6()?,
    };
    #[cfg(unix)]
    socket.set_reuseaddr(true)?;
    socket.bind(address)?;
    socket.listen(WAITING_CONNECTIONS)
}

fn cannot_listen(address: SocketAddr, cause: impl Display) -> Failure {
    Failure::new(
        format!("cannot listen on {address}: {cause}"),
        "give `--http` a free address of this machine, such as 127.0.0.1:8080",
    )
}

/// A panic's message may quote an argument, so only its place is logged.
fn log_panics_and_go_on() {
    std::panic::set_hook(Box::new(|panic| {
        let place = panic.location().map(ToString::to_string);
        log::fault(&format!("a panic at {}", place.unwrap_or_default()));
    }));
}

impl Running<'_> {
    async fn serve(&self, listener: TcpListener, mut signals: Signals) {
        let service = &self.service;
        let closing = CancellationToken::new();
        let app = app::app(service.clone());
        let accepting = tokio::spawn(connections::accept(listener, app, closing.clone()));
        let _upkeep = upkeep::start(service);

        // This thread takes no requests, so a reload that blocks it holds none up.
        while let Order::Reload = signals.next().await {
            self.reload();
        }

        log::note("Stopping, once the calls that are running have ended.");
        service.draining.cancel();
        service.work.close();
        service.work.wait().await;
        upkeep::post_notices(service.clone()).await;
        closing.cancel();
        _ = tokio::time::timeout(LAST_WRITES, accepting).await;
    }

    fn reload(&self) {
        let drafted = catch_unwind(AssertUnwindSafe(|| self.draft()));
        let panicked = |_| Err(Failure::new("loading it panicked", "report this"));
        match drafted.unwrap_or_else(panicked) {
            Ok(draft) => {
                let edition = draft.publish(self.service.edition().ledger.clone());
                let greeting = edition.greeting();
                self.service.replace(edition);
                self.service.metrics.count_load();
                for line in greeting {
                    log::note(&line);
                }
                log::note("Reloaded the project.");
            }
            Err(failure) => {
                self.service.metrics.count_failed_reload();
                let place = failure.location.map(|location| format!("{location}: "));
                log::fault(&format!(
                    "the project was not reloaded, and the old one stays: {}{}; {}",
                    place.unwrap_or_default(),
                    failure.message,
                    failure.help
                ));
            }
        }
    }

    fn draft(&self) -> Result<Draft> {
        let project = (self.options.load)()?;
        if Address::of(self.options.ledger, &project.policy)? != self.ledger {
            let help = "start the gateway again to change it";
            return Err(Failure::new("it names another ledger", help));
        }
        Draft::new(project, self.bound, Some(&self.service.edition()))
    }
}
