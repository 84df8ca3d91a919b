//! One connection to the server.

use std::sync::Arc;

use foldhash::HashMap;
use futures_util::TryStreamExt;
use futures_util::future::{join, join_all};
use tokio::task::JoinHandle;
use tokio_postgres::{Client, Config, Statement};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::dialect;
use crate::gateway::ledger::store::{Cell, Row, Sql};

/// `join_all` starts up to 30 futures in their order, which is then the order on the wire.
const MAX_UNSENT: usize = 24;

/// Whatever the server's own settings are:
///
/// - a statement sees all that was committed before the lock was taken;
/// - a commit waits for the disk;
/// - a replica that stalls with the lock is cut off;
/// - a statement uses the index made for it, even if it was planned while the table was empty.
const SETTINGS: &str = "
    SET default_transaction_isolation = 'read committed';
    SELECT set_config('synchronous_commit', 'on', false)
        WHERE current_setting('synchronous_commit') = 'off';
    SET idle_in_transaction_session_timeout = '5s';
    SET statement_timeout = '6500ms';
    SET plan_cache_mode = force_generic_plan;
    SET enable_seqscan = off;
    SET enable_bitmapscan = off;
    SET jit = off";

pub(super) struct Session {
    client: Client,
    /// The task that owns the socket.
    driver: JoinHandle<()>,
    /// By their text.
    prepared: HashMap<String, Prepared>,
    /// Nobody waits for what these give, so they travel with the next query.
    unsent: Vec<Unsent>,
}

#[derive(Clone)]
struct Prepared {
    statement: Statement,
    columns: Arc<[String]>,
}

struct Unsent {
    statement: Statement,
    values: Vec<Cell>,
}

impl Session {
    pub async fn connect(config: &Config, tls: &MakeRustlsConnect) -> Sql<Session> {
        let (client, connection) = config.connect(tls.clone()).await?;
        let mut session = Session {
            client,
            // Its fault shows in the statement that it cuts off.
            driver: tokio::spawn(async { _ = connection.await }),
            prepared: HashMap::default(),
            unsent: Vec::new(),
        };
        session.run_script(SETTINGS).await?;
        Ok(session)
    }

    /// Runs statements that have no values, in PostgreSQL's own dialect.
    pub async fn run_script(&mut self, script: &str) -> Sql<()> {
        self.flush().await?;
        Ok(self.client.batch_execute(script).await?)
    }

    pub async fn query(&mut self, sql: &str, values: Vec<Cell>) -> Sql<Vec<Row>> {
        let Prepared { statement, columns } = self.prepare(sql).await?;
        let unsent = std::mem::take(&mut self.unsent);
        let asked = async {
            let stream = self.client.query_raw(&statement, &values).await?;
            stream.try_collect::<Vec<tokio_postgres::Row>>().await
        };
        let (sent, found) = join(send(&self.client, &unsent), asked).await;
        sent?;

        let mut rows: Vec<Row> = Vec::new();
        for row in found? {
            rows.push(dialect::read_row(&row, columns.clone())?);
        }
        Ok(rows)
    }

    pub async fn execute(&mut self, sql: &str, values: Vec<Cell>) -> Sql<()> {
        if self.unsent.len() == MAX_UNSENT {
            self.flush().await?;
        }
        let statement = self.prepare(sql).await?.statement;
        self.unsent.push(Unsent { statement, values });
        Ok(())
    }

    async fn flush(&mut self) -> Sql<()> {
        send(&self.client, &std::mem::take(&mut self.unsent)).await
    }

    async fn prepare(&mut self, sql: &str) -> Sql<Prepared> {
        if let Some(known) = self.prepared.get(sql) {
            return Ok(known.clone());
        }
        let statement = self.client.prepare(&dialect::translate(sql)).await?;
        let columns = statement.columns().iter();
        let prepared = Prepared {
            columns: columns.map(|column| column.name().to_owned()).collect(),
            statement,
        };
        self.prepared.insert(sql.to_owned(), prepared.clone());
        Ok(prepared)
    }
}

/// Sends them all before it reads the first answer.
async fn send(client: &Client, statements: &[Unsent]) -> Sql<()> {
    let sending = statements.iter();
    let sending = sending.map(|one| client.execute_raw(&one.statement, &one.values));
    for outcome in join_all(sending).await {
        outcome?;
    }
    Ok(())
}

/// Closing the socket rolls back a transaction that is open.
impl Drop for Session {
    fn drop(&mut self) {
        self.driver.abort();
    }
}
