//! The audit trail: every decision, approval and outcome.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value};

use super::ledger::{Event, Ledger, Who};
use crate::diagnostic::Result;
use crate::text;

/// Endings of argument names whose values are credentials, even in a tool that is not marked sensitive.
const SECRET_NAMES: [&str; 7] = [
    "password",
    "passphrase",
    "secret",
    "token",
    "apikey",
    "privatekey",
    "authorization",
];

/// One line of `reach audit --format jsonl`.
#[derive(Serialize, JsonSchema)]
pub struct EventJson {
    sequence: i64,
    /// RFC 3339, in UTC.
    time: String,
    /// `decision`, `approved`, `denied`, `expired`, `signature-rejected`, `outcome` or `resolved`.
    event: String,
    #[serde(flatten)]
    who: WhoJson,
    /// By event: `decision`, `reasons`, `arguments`, `approval`, `call`, `by`, `signed`, `outcome` and `status`.
    #[serde(flatten)]
    detail: Map<String, Value>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct WhoJson {
    pub route: String,
    pub subject: Option<String>,
    pub tenant: Option<String>,
    pub tool: String,
    /// Null for a call to a tool that the route does not have.
    pub action: Option<String>,
}

impl From<Who> for WhoJson {
    fn from(
        Who {
            route,
            subject,
            tenant,
            tool,
            action,
        }: Who,
    ) -> WhoJson {
        WhoJson {
            route,
            subject,
            tenant,
            tool,
            action,
        }
    }
}

impl WhoJson {
    pub fn caller(&self) -> String {
        let tenant = self
            .tenant
            .as_ref()
            .map(|tenant| format!(" of {tenant}"))
            .unwrap_or_default();
        format!(
            "{}{tenant}",
            self.subject.as_deref().unwrap_or("(anonymous)")
        )
    }
}

pub(super) fn time(milliseconds: i64) -> String {
    jiff::Timestamp::from_millisecond(milliseconds)
        .map(|time| format!("{time:.3}"))
        .unwrap_or_default()
}

pub(super) fn without_secrets(arguments: Value) -> Value {
    let is_secret = |name: &str| {
        SECRET_NAMES
            .iter()
            .any(|ending| text::fold(name).ends_with(ending))
    };
    match arguments {
        Value::Object(members) => members
            .into_iter()
            .map(|(name, value)| {
                if is_secret(&name) {
                    (name, "[redacted]".into())
                } else {
                    (name, without_secrets(value))
                }
            })
            .collect(),
        Value::Array(items) => items.into_iter().map(without_secrets).collect(),
        Value::String(long) => text::clip(&long, 1000).into(),
        other => other,
    }
}

impl EventJson {
    fn line(&self) -> String {
        let field = |name: &str| self.detail.get(name).map(crate::openapi::scalar);
        let what = field("decision")
            .map(|verdict| verdict.to_uppercase())
            .unwrap_or_else(|| self.event.clone());
        let codes = self
            .detail
            .get("reasons")
            .and_then(Value::as_array)
            .into_iter()
            .flatten()
            .filter_map(|reason| reason["code"].as_str().map(str::to_owned));
        let notes = [
            field("outcome"),
            field("status").map(|status| format!("HTTP {status}")),
            field("by").map(|name| format!("by {name}")),
            field("approval"),
            field("call"),
            field("arguments"),
        ];
        let notes: Vec<String> = codes.chain(notes.into_iter().flatten()).collect();
        text::inert(&format!(
            "{}  {what:8}  {} for {} on {}: {}",
            self.time,
            self.who.tool,
            self.who.caller(),
            self.who.route,
            notes.join(", ")
        ))
    }
}

/// Hands the trail to `write` a page at a time, oldest first.
pub fn audit(
    ledger: &Ledger,
    is_json: bool,
    write: &mut dyn FnMut(&str) -> Result<()>,
) -> Result<()> {
    let mut sequence = 0;
    loop {
        let page = ledger.events_after(sequence)?;
        let Some(last) = page.last() else {
            return Ok(());
        };
        sequence = last.sequence;
        let lines = page.into_iter().map(
            |Event {
                 sequence,
                 at,
                 event,
                 who,
                 detail,
             }| {
                let event = EventJson {
                    sequence,
                    time: time(at),
                    event: event.to_string(),
                    who: who.into(),
                    detail: crate::schema::into_keywords(detail),
                };
                (if is_json {
                    serde_json::to_string(&event).unwrap_or_default()
                } else {
                    event.line()
                }) + "\n"
            },
        );
        write(&lines.collect::<String>())?;
    }
}
