//! The ledger's tables, and the steps from each earlier format to this one.

use rusqlite::{Connection, TransactionBehavior};

/// The step to each format, from 1. A released one never changes.
const STEPS: [&str; 3] = [
    include_str!("format-1.sql"),
    include_str!("format-2.sql"),
    include_str!("format-3.sql"),
];
pub(super) const FORMAT: usize = STEPS.len();
/// "RECH", which tells a ledger from another program's database.
const APPLICATION_ID: i64 = 0x5245_4348;

/// Why a file cannot be brought to this format.
pub(super) enum Misfit {
    Foreign,
    Later { format: i64 },
    Sql(rusqlite::Error),
}

impl From<rusqlite::Error> for Misfit {
    fn from(error: rusqlite::Error) -> Misfit {
        Misfit::Sql(error)
    }
}

/// Lays out an empty file, or migrates an earlier ledger, wholly or not at all.
pub(super) fn bring_up_to_date(connection: &mut Connection) -> Result<(), Misfit> {
    // Another program's database is left as it is.
    stored_format(connection)?;
    // Some ways to make a backup lose this mode, without which a reader would stop every gateway.
    connection.pragma_update(None, "journal_mode", "WAL")?;
    // Reading again makes the log, which must be there when the ledger notes its files.
    if stored_format(connection)? == FORMAT {
        return Ok(());
    }

    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    for step in STEPS.iter().skip(stored_format(&transaction)?) {
        transaction.execute_batch(step)?;
    }
    transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
    transaction.pragma_update(None, "user_version", FORMAT as i64)?;
    Ok(transaction.commit()?)
}

/// 0 for an empty file.
fn stored_format(connection: &Connection) -> Result<usize, Misfit> {
    let pragma = |name: &str| connection.pragma_query_value(None, name, |row| row.get::<_, i64>(0));
    if pragma("schema_version")? == 0 {
        return Ok(0);
    }
    if pragma("application_id")? != APPLICATION_ID {
        return Err(Misfit::Foreign);
    }
    let format = pragma("user_version")?;
    match usize::try_from(format) {
        Ok(known @ 1..=FORMAT) => Ok(known),
        Ok(_) | Err(_) => Err(Misfit::Later { format }),
    }
}
