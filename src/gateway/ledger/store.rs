//! All that the ledger needs of a database.
//!
//! Statements are in SQLite's dialect, with numbered values such as `?1`. Columns hold only text,
//! integers and null.

use std::fmt::{self, Display};
use std::sync::Arc;
use std::time::Duration;

/// One connection to a ledger's database.
pub(super) trait Store: Send {
    /// Starts a transaction, once no other process has one.
    fn begin(&mut self, outlasts: Outlasts) -> Sql<Clock>;

    fn query(&mut self, sql: &str, values: Vec<Cell>) -> Sql<Vec<Row>>;

    /// Its fault may show only at a later step of the transaction.
    fn execute(&mut self, sql: &str, values: Vec<Cell>) -> Sql<()>;

    fn commit(&mut self) -> Sql<()>;

    fn roll_back(&mut self);

    /// Says that the transaction erased values, of which no copy should linger.
    fn note_erasure(&mut self);

    /// The id under which this process owns the calls that it sends.
    fn own_id(&self) -> &str;

    /// In doubt a process is dead. That makes its writes unknown, so that they are not repeated.
    fn is_alive(&mut self, owner: &str) -> Sql<bool>;

    /// How often this process must run a transaction to count as alive, if it must.
    fn pulse(&self) -> Option<Duration>;
}

/// What a transaction must outlast once it has returned.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Outlasts {
    /// It may be quicker, and be lost if the whole machine stops.
    Crash,
    /// It waits for the disk.
    PowerCut,
}

/// The database's time as a transaction began, in milliseconds since 1970.
#[derive(Clone, Copy)]
pub(super) struct Clock {
    pub now: i64,
    /// It is ahead of this process's clock by at least the one, and at most the other.
    pub least_lead: i64,
    pub most_lead: i64,
}

pub(super) type Sql<T> = Result<T, Fault>;

#[derive(Clone)]
pub(super) enum Fault {
    /// The database cannot be used. At a commit, it is not known whether that took effect.
    Unavailable(String),
    /// One statement or value is at fault, and nothing was committed.
    Statement(String),
}

impl Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Fault::Unavailable(cause) | Fault::Statement(cause) => f.write_str(cause),
        }
    }
}

/// One value of a statement or of a row.
#[derive(Clone, Debug)]
pub(super) enum Cell {
    Null,
    Integer(i64),
    Text(String),
}

pub(super) trait ToCell {
    fn to_cell(&self) -> Cell;
}

pub(super) trait FromCell: Sized {
    /// None for a value of another type, which is never taken for a default.
    fn from_cell(cell: &Cell) -> Option<Self>;
}

/// The values of a statement.
macro_rules! values {
    ($($value:expr),* $(,)?) => {
        vec![$($crate::gateway::ledger::store::ToCell::to_cell(&$value)),*]
    };
}
pub(super) use values;

pub(super) struct Row {
    pub columns: Arc<[String]>,
    pub cells: Vec<Cell>,
}

impl Row {
    pub fn get<T: FromCell>(&self, column: &str) -> Sql<T> {
        let index = self.columns.iter().position(|name| name == column);
        let cell = index.and_then(|index| self.cells.get(index));
        cell.and_then(T::from_cell).ok_or_else(|| damaged(column))
    }
}

pub(super) fn damaged(column: &str) -> Fault {
    Fault::Statement(format!("the column `{column}` holds a damaged value"))
}

impl ToCell for i64 {
    fn to_cell(&self) -> Cell {
        Cell::Integer(*self)
    }
}

impl ToCell for bool {
    fn to_cell(&self) -> Cell {
        Cell::Integer(i64::from(*self))
    }
}

impl ToCell for str {
    fn to_cell(&self) -> Cell {
        Cell::Text(self.to_owned())
    }
}

impl ToCell for String {
    fn to_cell(&self) -> Cell {
        Cell::Text(self.clone())
    }
}

impl<T: ToCell + ?Sized> ToCell for &T {
    fn to_cell(&self) -> Cell {
        T::to_cell(self)
    }
}

impl<T: ToCell> ToCell for Option<T> {
    fn to_cell(&self) -> Cell {
        self.as_ref().map_or(Cell::Null, T::to_cell)
    }
}

impl FromCell for i64 {
    fn from_cell(cell: &Cell) -> Option<i64> {
        match cell {
            Cell::Integer(number) => Some(*number),
            Cell::Null | Cell::Text(_) => None,
        }
    }
}

impl FromCell for bool {
    fn from_cell(cell: &Cell) -> Option<bool> {
        Some(i64::from_cell(cell)? != 0)
    }
}

impl FromCell for String {
    fn from_cell(cell: &Cell) -> Option<String> {
        match cell {
            Cell::Text(text) => Some(text.clone()),
            Cell::Null | Cell::Integer(_) => None,
        }
    }
}

impl<T: FromCell> FromCell for Option<T> {
    fn from_cell(cell: &Cell) -> Option<Option<T>> {
        match cell {
            Cell::Null => Some(None),
            Cell::Integer(_) | Cell::Text(_) => T::from_cell(cell).map(Some),
        }
    }
}
