//! A ledger in PostgreSQL, which replicas on many machines share.

// Each group imports only from the groups above it.
mod address;
mod dialect;

mod session;

mod format;

use std::time::{Duration, Instant};

use tokio::runtime::Runtime;
use tokio_postgres_rustls::MakeRustlsConnect;

use super::rows::{now, random_id};
use super::store::{Cell, Clock, Fault, Outlasts, Row, Sql, Store, values};
use crate::diagnostic::{Failure, Result};
pub use address::Address;
use session::Session;

/// How long the server may take to connect and give the lock, and to finish the whole transaction.
const LOCK_TIME: Duration = Duration::from_secs(7);
const TRANSACTION_TIME: Duration = Duration::from_secs(9);
/// A gateway shows that it is alive this often, and is dead once it has not for the lease.
const PULSE_MS: i64 = 2000;
const PULSE: Duration = Duration::from_millis(PULSE_MS.unsigned_abs());
const LEASE_MS: i64 = 10_000;
const DAY_MS: i64 = 86_400_000;

const BEGIN: &str = "BEGIN; LOCK TABLE reach_ledger IN EXCLUSIVE MODE";
const READ_CLOCK: &str = "
    SELECT id, format,
           floor(extract(epoch FROM clock_timestamp()) * 1000)::bigint AS now,
           floor(extract(epoch FROM pg_postmaster_start_time()) * 1000)::bigint AS up_since
    FROM reach_ledger";
/// Finds a gateway that has a call running, and has shown no pulse for `?1` milliseconds.
const SILENT_OWNERS: &str = "
    SELECT owner FROM calls JOIN gateways ON gateways.id = owner
    WHERE state = 'in-flight'
      AND seen_at + ?1 < floor(extract(epoch FROM clock_timestamp()) * 1000)::bigint
    LIMIT 1";

pub(super) struct Postgres {
    address: Address,
    tls: MakeRustlsConnect,
    /// None from a fault until the next transaction.
    session: Option<Session>,
    runtime: Runtime,
    /// Tells this ledger from one that was made in its place.
    ledger_id: String,
    own_id: String,
    role: Role,
    /// When this transaction was asked for.
    began: Instant,
    /// Its time, on the database's clock.
    now: i64,
    /// None if no pulse is known to have been committed on this connection.
    pulsed_at: Option<i64>,
    /// Before this time the database may have been out of every gateway's reach.
    reachable_since: i64,
    was_cut_off: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    /// It sends calls, so the others must know whether it is alive.
    Gateway,
    Command,
}

/// What a new connection finds.
struct Found {
    ledger_id: String,
    has_silent_owners: bool,
}

impl Postgres {
    /// Opens the ledger, making it if there is none.
    pub fn create(address: &Address) -> Result<Postgres> {
        Postgres::connect(address, Role::Gateway)
    }

    pub fn open(address: &Address) -> Result<Postgres> {
        Postgres::connect(address, Role::Command)
    }

    fn connect(address: &Address, role: Role) -> Result<Postgres> {
        let tls = address.tls()?;
        let mut builder = tokio::runtime::Builder::new_current_thread();
        let runtime = builder.enable_all().build();
        let runtime = runtime.map_err(|error| address.failure(error))?;

        let began = Instant::now();
        let found = within(LOCK_TIME, &runtime, async {
            let mut session = Session::connect(&address.config, &tls).await?;
            if role == Role::Gateway {
                format::create(&mut session).await?;
            }
            let Some(id) = format::ledger_id(&mut session).await? else {
                return Ok(None);
            };
            let silent = session.query(SILENT_OWNERS, values![2 * PULSE_MS]).await?;
            Ok(Some(Found {
                ledger_id: id,
                has_silent_owners: !silent.is_empty(),
            }))
        });
        let Some(found) = found.map_err(|fault| address.failure(fault))? else {
            return Err(Failure::new(
                format!("there is no ledger in {}", address.name()),
                "name it with `--ledger`; `reach serve` makes one on first use",
            ));
        };

        let was_cut_off = was_held_up(began);
        // A silent gateway may be dead, or the database may have just come back from an outage.
        // This wait lets a live one show its pulse before this process judges it.
        if found.has_silent_owners {
            std::thread::sleep(PULSE + PULSE / 2);
        }

        Ok(Postgres {
            address: address.clone(),
            tls,
            session: None,
            runtime,
            ledger_id: found.ledger_id,
            own_id: random_id("gateway").map_err(|fault| address.failure(fault))?,
            role,
            began,
            now: 0,
            pulsed_at: None,
            reachable_since: 0,
            was_cut_off,
        })
    }

    /// Begins a transaction, on a new connection if the last one has been closed since.
    fn lock(&mut self) -> Sql<()> {
        let kept = self.session.take();
        let session = within(LOCK_TIME, &self.runtime, async {
            if let Some(mut session) = kept
                && session.run_script(BEGIN).await.is_ok()
            {
                return Ok(session);
            }
            let mut session = Session::connect(&self.address.config, &self.tls).await?;
            session.run_script(BEGIN).await?;
            Ok(session)
        })?;
        self.session = Some(session);
        Ok(())
    }

    fn read_clock(&mut self) -> Sql<Clock> {
        let before = now();
        let found = self.query(READ_CLOCK, values![])?.pop();
        let after = now();

        let row = found.ok_or_else(replaced)?;
        if format::id_in(&row)? != self.ledger_id {
            return Err(replaced());
        }
        self.now = row.get("now")?;
        self.reachable_since = self.reachable_since.max(row.get("up_since")?);
        if std::mem::take(&mut self.was_cut_off) {
            self.reachable_since = self.now;
        }
        // Both clocks are rounded down to a millisecond.
        Ok(Clock {
            now: self.now,
            least_lead: self.now - after - 1,
            most_lead: self.now - before + 1,
        })
    }

    fn is_pulse_due(&self) -> bool {
        match self.pulsed_at {
            // The database's clock may have been set back.
            Some(last) => (self.now - last).abs() >= PULSE_MS,
            None => true,
        }
    }

    fn show_pulse(&mut self) -> Sql<()> {
        // A new connection is a rare enough time to tidy up.
        if self.pulsed_at.is_none() {
            let sql = "DELETE FROM gateways WHERE seen_at < ?1";
            self.execute(sql, values![self.now - DAY_MS])?;
        }
        self.pulsed_at = Some(self.now);
        self.execute(
            "INSERT INTO gateways (id, seen_at) VALUES (?1, ?2)
             ON CONFLICT (id) DO UPDATE SET seen_at = ?2",
            values![self.own_id, self.now],
        )
    }

    fn in_session<T>(&mut self, step: impl AsyncFnOnce(&mut Session) -> Sql<T>) -> Sql<T> {
        let Some(session) = &mut self.session else {
            return Err(Fault::Unavailable("the connection was lost".to_owned()));
        };
        let time_left = TRANSACTION_TIME.saturating_sub(self.began.elapsed());
        let outcome = within(time_left, &self.runtime, step(session));
        self.was_cut_off |= matches!(outcome, Err(Fault::Unavailable(_)));
        outcome
    }
}

impl Store for Postgres {
    fn begin(&mut self, _: Outlasts) -> Sql<Clock> {
        self.began = Instant::now();
        let locked = self.lock();
        if locked.is_err() || was_held_up(self.began) {
            self.was_cut_off = true;
        }
        locked?;

        let clock = self.read_clock()?;
        if self.role == Role::Gateway && self.is_pulse_due() {
            self.show_pulse()?;
        }
        Ok(clock)
    }

    fn query(&mut self, sql: &str, values: Vec<Cell>) -> Sql<Vec<Row>> {
        self.in_session(async |session| session.query(sql, values).await)
    }

    fn execute(&mut self, sql: &str, values: Vec<Cell>) -> Sql<()> {
        self.in_session(async |session| session.execute(sql, values).await)
    }

    fn commit(&mut self) -> Sql<()> {
        self.in_session(async |session| session.run_script("COMMIT").await)
    }

    fn roll_back(&mut self) {
        self.session = None;
        self.pulsed_at = None;
        // The socket is closed, and the lock lifted, only once the runtime runs.
        self.runtime.block_on(tokio::task::yield_now());
    }

    /// Old row versions are the server's to remove, when it vacuums.
    fn note_erasure(&mut self) {}

    fn own_id(&self) -> &str {
        &self.own_id
    }

    fn is_alive(&mut self, owner: &str) -> Sql<bool> {
        // After an outage, each gateway has a whole lease in which to come back.
        let since = self.now - LEASE_MS;
        if owner == self.own_id || self.reachable_since > since {
            return Ok(true);
        }
        let sql = "SELECT id FROM gateways WHERE id = ?1 AND seen_at > ?2";
        Ok(!self.query(sql, values![owner, since])?.is_empty())
    }

    fn pulse(&self) -> Option<Duration> {
        match self.role {
            Role::Gateway => Some(PULSE),
            Role::Command => None,
        }
    }
}

/// What held this process up may have kept the others from showing that they are alive.
fn was_held_up(since: Instant) -> bool {
    since.elapsed() > PULSE
}

fn replaced() -> Fault {
    Fault::Unavailable("it was replaced, so the gateway must be started again".to_owned())
}

fn within<T>(time: Duration, runtime: &Runtime, step: impl Future<Output = Sql<T>>) -> Sql<T> {
    let late = || Fault::Unavailable("the server did not answer in time".to_owned());
    let outcome = runtime.block_on(async { tokio::time::timeout(time, step).await });
    outcome.unwrap_or_else(|_| Err(late()))
}
