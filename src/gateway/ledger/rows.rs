//! The rows of the ledger's tables.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::path::PathBuf;

use serde_json::Value;

use super::states::{ApprovalState, CallState, Delivery, EventKind};
use super::store::{Cell, Fault, FromCell, Row, Sql, damaged};
use crate::diagnostic::{Failure, Result, SourceFile};
use crate::source::{Syntax, Tree};
use crate::value;

/// JSON that holds what a caller sent. It stays text until it is needed, so that a damaged one
/// fails only whoever reads it, and no transaction.
pub(super) struct StoredJson(String);

impl StoredJson {
    /// It uses the parser that read the arguments. serde_json takes less nesting, and reads
    /// `{"$serde_json::private::Number": "1"}` as a number.
    ///
    /// `row` names the approval, call or event, for the error.
    fn read(&self, row: impl Display) -> Result<Value> {
        let source = SourceFile::new(String::new(), PathBuf::new(), self.0.clone());
        match Tree::parse(&source, Syntax::Json) {
            Ok(tree) => Ok(tree.root().to_json()),
            Err(_) => Err(Failure::new(
                format!("the ledger's record of {row} is damaged"),
                "restore the ledger from a backup, or delete that row",
            )),
        }
    }
}

impl FromCell for StoredJson {
    fn from_cell(cell: &Cell) -> Option<StoredJson> {
        String::from_cell(cell).map(StoredJson)
    }
}

/// Who proposed what.
#[derive(Clone)]
pub struct Who {
    pub route: String,
    pub subject: Option<String>,
    pub tenant: Option<String>,
    pub tool: String,
    /// These three are none for a call to a tool that the route does not have.
    pub action: Option<String>,
    pub scope: Option<String>,
    pub risk: Option<String>,
}

/// What decides whether the refusal of one call bears on another.
pub struct Likeness {
    pub scope: String,
    pub endpoint: String,
    /// A digest of the input values, without their names.
    pub all_values: String,
    /// The same, less the values that the gateway filled in.
    pub supplied_values: String,
}

/// A held call, from the request for a person's decision to its end.
pub struct Approval {
    pub id: String,
    pub state: ApprovalState,
    pub who: Who,
    pub upstream: String,
    pub likeness: Likeness,
    /// These two are none once the approval has ended.
    pub prompt: Option<String>,
    pub(super) preview: Option<StoredJson>,
    pub created_at: i64,
    pub expires_at: i64,
    pub decided_by: Option<String>,
    pub signature: Option<String>,
    /// The public keys whose signature the gateway that held the call accepts, by name.
    pub approvers: BTreeMap<String, String>,
    /// How long it lasts once it is decided.
    pub ttl_ms: i64,
    /// What the person gave as the reason for a refusal.
    pub reason: Option<String>,
    /// As in an attempt; none for a call that may be repeated.
    pub(super) sameness: Option<String>,
}

/// A call that was let through.
pub struct Call {
    pub id: String,
    pub state: CallState,
    pub who: Who,
    pub upstream: String,
    pub endpoint: String,
    pub started_at: i64,
    /// None once its outcome is known.
    pub(super) preview: Option<StoredJson>,
    pub resolved_by: Option<String>,
    pub signature: Option<String>,
    pub(super) was_resolved_unsigned: bool,
    pub(super) applied_at: Option<i64>,
    pub(super) delivery: Option<Delivery>,
    pub(super) told_at: Option<i64>,
    /// The id of the approval that it used up.
    pub(super) approval: Option<String>,
    /// The gateway process that sends it.
    pub(super) owner: String,
    pub(super) is_write: bool,
    /// Whether the webhook is told if its outcome turns out unknown.
    pub(super) notifies: bool,
    /// The longest window in which it counts for a limit, a total or a repeat.
    pub(super) counts_ms: Option<i64>,
}

/// One line of the audit trail.
pub struct Event {
    pub sequence: i64,
    pub at: i64,
    pub event: EventKind,
    pub who: Who,
    detail: StoredJson,
}

/// A new id, such as `apr_ad2fe039947e3fc7`.
pub(super) fn random_id(prefix: &str) -> Sql<String> {
    let mut bytes = [0; 8];
    getrandom::fill(&mut bytes).map_err(|error| Fault::Statement(error.to_string()))?;
    Ok(format!("{prefix}_{}", value::hex(&bytes)))
}

/// This process's clock, in milliseconds since 1970.
pub fn now() -> i64 {
    jiff::Timestamp::now().as_millisecond()
}

/// The same, as tokens, cookies and metrics count it.
pub fn now_in_seconds() -> i64 {
    now() / 1000
}

/// A time of the ledger in RFC 3339.
pub fn time(milliseconds: i64) -> String {
    match jiff::Timestamp::from_millisecond(milliseconds) {
        Ok(time) => format!("{time:.3}"),
        Err(_) => String::new(),
    }
}

fn approvers_in(row: &Row) -> Sql<BTreeMap<String, String>> {
    match row.get::<Option<String>>("approvers")? {
        Some(json) => serde_json::from_str(&json).map_err(|_| damaged("approvers")),
        None => Ok(BTreeMap::new()),
    }
}

impl Who {
    fn from_row(row: &Row) -> Sql<Who> {
        Ok(Who {
            route: row.get("route")?,
            subject: row.get("subject")?,
            tenant: row.get("tenant")?,
            tool: row.get("tool")?,
            action: row.get("action")?,
            scope: row.get("scope")?,
            risk: row.get("risk")?,
        })
    }
}

impl Approval {
    pub fn read_preview(&self) -> Result<Option<Value>> {
        let stored = self.preview.as_ref();
        stored.map(|json| json.read(&self.id)).transpose()
    }

    pub(super) fn from_row(row: &Row) -> Sql<Approval> {
        Ok(Approval {
            id: row.get("id")?,
            state: row.get("state")?,
            who: Who::from_row(row)?,
            upstream: row.get("upstream")?,
            likeness: Likeness {
                scope: row.get("scope")?,
                endpoint: row.get("endpoint")?,
                all_values: row.get("all_values")?,
                supplied_values: row.get("supplied_values")?,
            },
            prompt: row.get("prompt")?,
            preview: row.get("preview")?,
            created_at: row.get("created_at")?,
            expires_at: row.get("expires_at")?,
            decided_by: row.get("decided_by")?,
            signature: row.get("signature")?,
            approvers: approvers_in(row)?,
            ttl_ms: row.get("ttl_ms")?,
            reason: row.get("reason")?,
            sameness: row.get("sameness")?,
        })
    }
}

impl Call {
    pub fn read_preview(&self) -> Result<Option<Value>> {
        let stored = self.preview.as_ref();
        stored.map(|json| json.read(&self.id)).transpose()
    }

    pub(super) fn from_row(row: &Row) -> Sql<Call> {
        Ok(Call {
            id: row.get("id")?,
            who: Who::from_row(row)?,
            state: row.get("state")?,
            upstream: row.get("upstream")?,
            endpoint: row.get("endpoint")?,
            started_at: row.get("started_at")?,
            preview: row.get("preview")?,
            resolved_by: row.get("resolved_by")?,
            signature: row.get("signature")?,
            was_resolved_unsigned: row.get("was_resolved_unsigned")?,
            applied_at: row.get("applied_at")?,
            delivery: row.get("delivery")?,
            told_at: row.get("told_at")?,
            approval: row.get("approval")?,
            owner: row.get("owner")?,
            is_write: row.get("is_write")?,
            notifies: row.get("notifies")?,
            counts_ms: row.get("counts_ms")?,
        })
    }
}

impl Event {
    pub fn read_detail(&self) -> Result<Value> {
        self.detail.read(format_args!("event {}", self.sequence))
    }

    pub(super) fn from_row(row: &Row) -> Sql<Event> {
        Ok(Event {
            sequence: row.get("sequence")?,
            at: row.get("at")?,
            event: row.get("event")?,
            who: Who::from_row(row)?,
            detail: row.get("detail")?,
        })
    }
}
