//! Where a ledger is, and how it is opened.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{Sender, channel};
use std::thread::JoinHandle;

use super::job::{Job, Lane, Pending};
use super::postgres::{self, Postgres};
use super::sqlite::{self, Sqlite};
use super::store::{Fault, Outlasts, Sql, Store};
use super::work::Work;
use super::writer::Writer;
use crate::diagnostic::{Failure, Result};
use crate::gateway::credentials::value_of;
use crate::policy::Policy;
use crate::source::absolute;
use crate::threads::STACK_BYTES;

/// Where a ledger is.
#[derive(Clone, PartialEq, Eq)]
pub enum Address {
    File(PathBuf),
    Database(Box<postgres::Address>),
}

impl Address {
    /// From `--ledger`, or else `gateway.ledger`, or else the usual place in the project's folder.
    pub fn of(flag: Option<&Path>, policy: &Policy) -> Result<Address> {
        if let Some(given) = flag {
            return Address::read(given, Path::new(""));
        }
        let folder = policy.folder();
        match &policy.gateway.ledger {
            Some(source) => Address::read(Path::new(&value_of("ledger", source)?), &folder),
            None => Ok(Address::File(folder.join(".reach").join("ledger.db"))),
        }
    }

    fn read(given: &Path, folder: &Path) -> Result<Address> {
        let text = given.to_string_lossy();
        if text.starts_with("postgres://") || text.starts_with("postgresql://") {
            let address = postgres::Address::parse(&text, folder)?;
            return Ok(Address::Database(Box::new(address)));
        }
        // As a new file's name, it would give each replica a ledger of its own.
        let path = absolute(&folder.join(given));
        if looks_like_a_database(&text) && !path.is_file() {
            return Err(Failure::new(
                "the ledger is neither a file nor a PostgreSQL URL",
                "write a path, or `postgres://USER:PASSWORD@HOST/DATABASE`",
            ));
        }
        Ok(Address::File(path))
    }

    /// It has no password.
    pub(in crate::gateway) fn name(&self) -> String {
        match self {
            Address::File(path) => format!("the file {}", path.display()),
            Address::Database(address) => address.name(),
        }
    }

    fn failure(&self, fault: &Fault) -> Failure {
        match self {
            Address::File(path) => sqlite::failure(path, fault),
            Address::Database(address) => address.failure(fault),
        }
    }
}

/// A URL of another kind, or a connection string such as `host=db user=reach`.
fn looks_like_a_database(text: &str) -> bool {
    const SIGNS: [&str; 8] = [
        "://",
        "postgres:",
        "postgresql:",
        "host=",
        "server=",
        "dbname=",
        "user=",
        "password=",
    ];
    let text = text.to_lowercase().replace(' ', "");
    SIGNS.iter().any(|sign| text.contains(sign))
}

/// An open ledger. Each of its operations is atomic, among all the processes that share it.
pub struct Ledger {
    /// Both are none only while it is dropped.
    jobs: Option<Sender<Job>>,
    writer: Option<JoinHandle<()>>,
    upkeep: Upkeep,
}

/// Whether a ledger ends the approvals and calls that have run out, as it is used.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Upkeep {
    Done,
    /// A copy shows what the ledger holds, and no event that it does not.
    Skipped,
}

impl Ledger {
    /// For a gateway. It makes the ledger if there is none.
    pub(in crate::gateway) fn create(address: &Address) -> Result<Ledger> {
        match address {
            Address::File(path) => Ledger::start(Sqlite::create(path)?, address, Upkeep::Done),
            Address::Database(url) => Ledger::start(Postgres::create(url)?, address, Upkeep::Done),
        }
    }

    pub fn open(address: &Address) -> Result<Ledger> {
        match address {
            Address::File(path) => Ledger::start(Sqlite::open(path)?, address, Upkeep::Done),
            Address::Database(url) => Ledger::start(Postgres::open(url)?, address, Upkeep::Done),
        }
    }

    /// For a command that only reads.
    pub fn open_to_read(address: &Address) -> Result<Ledger> {
        if let Address::File(path) = address
            && let Some(copy) = Sqlite::copy_if_read_only(path)?
        {
            return Ledger::start(copy, address, Upkeep::Skipped);
        }
        Ledger::open(address)
    }

    fn start(store: impl Store + 'static, address: &Address, upkeep: Upkeep) -> Result<Ledger> {
        let (sender, arrivals) = channel();
        let named = address.clone();
        let writer = Writer {
            store: Box::new(store),
            arrivals,
            prelude: match upkeep {
                Upkeep::Done => end_overdue,
                Upkeep::Skipped => |_| Ok(()),
            },
            explain: Box::new(move |fault| named.failure(fault)),
            waiting: Vec::new(),
        };
        let thread = std::thread::Builder::new().name("ledger".to_owned());
        let started = thread.stack_size(STACK_BYTES).spawn(|| writer.run());
        let started = started.map_err(|it| address.failure(&Fault::Unavailable(it.to_string())))?;
        Ok(Ledger {
            jobs: Some(sender),
            writer: Some(started),
            upkeep,
        })
    }

    /// Runs `steps` atomically.
    pub(super) fn transact<T: Send + 'static>(
        &self,
        lane: Lane,
        outlasts: Outlasts,
        steps: impl FnMut(&mut Work<'_>) -> Sql<T> + Send + 'static,
    ) -> Pending<T> {
        Job::submit(lane, outlasts, steps, |job| self.send(job))
    }

    /// The same for what has already happened. It is tried again after an outage, so doing it twice
    /// must do no harm.
    pub(super) fn record(
        &self,
        steps: impl FnMut(&mut Work<'_>) -> Sql<()> + Send + 'static,
    ) -> Pending<()> {
        self.transact(Lane::Record, Outlasts::Crash, steps)
    }

    /// The same for a person, who is also told at once of calls whose gateway died.
    pub(super) fn review<T: Send + 'static>(
        &self,
        outlasts: Outlasts,
        mut steps: impl FnMut(&mut Work<'_>) -> Sql<T> + Send + 'static,
    ) -> Pending<T> {
        let upkeep = self.upkeep;
        self.transact(Lane::Review, outlasts, move |work| {
            if upkeep == Upkeep::Done {
                work.abandon_orphaned_calls()?;
            }
            steps(work)
        })
    }

    /// Succeeds if the ledger can be used now.
    pub(in crate::gateway) fn probe(&self) -> Pending<()> {
        self.transact(Lane::Probe, Outlasts::Crash, |_| Ok(()))
    }

    /// Ends what has run out, and the calls whose gateway died.
    pub(in crate::gateway) fn sweep(&self) -> Pending<()> {
        self.transact(Lane::Upkeep, Outlasts::Crash, |work| {
            work.abandon_orphaned_calls()
        })
    }

    /// A job that cannot be sent is dropped, which tells whoever waits for it.
    fn send(&self, job: Job) {
        if let Some(jobs) = &self.jobs {
            _ = jobs.send(job);
        }
    }
}

fn end_overdue(work: &mut Work<'_>) -> Sql<()> {
    work.expire_overdue_approvals()?;
    work.abandon_overdue_calls()
}

/// The jobs that were sent are run, and the database is closed.
impl Drop for Ledger {
    fn drop(&mut self) {
        self.jobs = None;
        if let Some(writer) = self.writer.take() {
            _ = writer.join();
        }
    }
}
