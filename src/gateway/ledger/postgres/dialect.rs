//! The ledger's statements and values, as PostgreSQL takes them.

use std::error::Error;
use std::sync::{Arc, LazyLock};

use bytes::BytesMut;
use regex::Regex;
use tokio_postgres::types::{IsNull, ToSql, Type, to_sql_checked};

use crate::gateway::ledger::store::{Cell, Fault, Row, Sql};

/// `IS` takes null as equal to null. `IS NOT DISTINCT FROM` does too, but cannot use an index. So
/// the empty text stands for null, which `Caller::is_id` lets no subject or tenant be.
static IS: LazyLock<Regex> = LazyLock::new(|| pattern(r"(subject|tenant) IS (\?\d+)"));
static INDEX_HINT: LazyLock<Regex> = LazyLock::new(|| pattern(r" INDEXED BY \w+"));

#[expect(clippy::expect_used, reason = "the patterns are constants")]
fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("a valid pattern")
}

pub(super) fn translate(sql: &str) -> String {
    let sql = IS.replace_all(sql, "coalesce($1, '') = coalesce($2, '')");
    INDEX_HINT.replace_all(&sql, "").replace('?', "$")
}

impl ToSql for Cell {
    fn to_sql(
        &self,
        ty: &Type,
        out: &mut BytesMut,
    ) -> Result<IsNull, Box<dyn Error + Sync + Send>> {
        match self {
            Cell::Null => Ok(IsNull::Yes),
            Cell::Integer(number) => number.to_sql_checked(ty, out),
            // Its text cannot hold a zero, which a made-up tool name may.
            Cell::Text(text) if text.contains('\0') => {
                text.replace('\0', "\u{fffd}").to_sql_checked(ty, out)
            }
            Cell::Text(text) => text.to_sql_checked(ty, out),
        }
    }

    /// Each variant checks for itself.
    fn accepts(_: &Type) -> bool {
        true
    }

    to_sql_checked!();
}

pub(super) fn read_row(row: &tokio_postgres::Row, columns: Arc<[String]>) -> Sql<Row> {
    let mut cells: Vec<Cell> = Vec::with_capacity(row.len());
    for (index, column) in row.columns().iter().enumerate() {
        let cell = if *column.type_() == Type::INT8 {
            row.try_get::<_, Option<i64>>(index)?.map(Cell::Integer)
        } else {
            row.try_get::<_, Option<String>>(index)?.map(Cell::Text)
        };
        cells.push(cell.unwrap_or(Cell::Null));
    }
    Ok(Row { columns, cells })
}

impl From<tokio_postgres::Error> for Fault {
    fn from(error: tokio_postgres::Error) -> Fault {
        let Some(refusal) = error.as_db_error() else {
            return Fault::Unavailable(match error.source() {
                Some(cause) => format!("{error}: {cause}"),
                None => error.to_string(),
            });
        };
        // Its detail is left out, since that may quote a row.
        let message = refusal.message().to_owned();
        // The classes of bad data, a broken constraint, and a value that is too large.
        match refusal.code().code().get(..2) {
            Some("22" | "23" | "54") => Fault::Statement(message),
            Some(_) | None => Fault::Unavailable(message),
        }
    }
}
