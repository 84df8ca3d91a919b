//! The audit trail: every decision, approval and outcome.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value};

use super::ledger::{Event, Filter, Ledger, Who, now, time};
use crate::acc::Window;
use crate::diagnostic::Result;
use crate::openapi::scalar;
use crate::{schema, text};

const MAX_TEXT_CHARACTERS: usize = 1000;
/// Of a list or an object, as JSON.
const MAX_ARGUMENT_CHARACTERS: usize = 10_000;

/// Endings of argument names whose values are credentials, even in a tool that is not marked
/// sensitive.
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
    /// The tool's. Null for one that the route does not have, and in the events of earlier releases.
    scope: Option<String>,
    risk: Option<String>,
    /// By event: `decision`, `reasons`, `arguments`, `approval`, `call`, `by`, `signed`, `reason`,
    /// `authorizer`, `outcome`, `status` and `given_back`.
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
    fn from(who: Who) -> WhoJson {
        WhoJson {
            route: who.route,
            subject: who.subject,
            tenant: who.tenant,
            tool: who.tool,
            action: who.action,
        }
    }
}

impl WhoJson {
    pub fn caller(&self) -> String {
        caller_name(self.subject.as_deref(), self.tenant.as_deref())
    }
}

pub(super) fn caller_name(subject: Option<&str>, tenant: Option<&str>) -> String {
    let subject = subject.unwrap_or("(anonymous)");
    match tenant {
        Some(tenant) => format!("{subject} of {tenant}"),
        None => subject.to_owned(),
    }
}

fn is_secret(name: &str) -> bool {
    let name = text::fold(name);
    SECRET_NAMES.iter().any(|ending| name.ends_with(ending))
}

/// Arguments as the trail keeps them: with credentials redacted, and what is long cut.
pub(super) fn for_the_trail(arguments: &Value) -> Value {
    let mut kept = without_secrets(arguments.clone());
    if let Value::Object(members) = &mut kept {
        for argument in members.values_mut() {
            let json = argument.to_string();
            let start = text::clip(&json, MAX_ARGUMENT_CHARACTERS);
            if start != json {
                *argument = start.into();
            }
        }
    }
    kept
}

fn without_secrets(arguments: Value) -> Value {
    match arguments {
        Value::Object(members) => {
            let mut kept = Map::new();
            for (name, value) in members {
                if is_secret(&name) {
                    kept.insert(name, "[redacted]".into());
                } else {
                    kept.insert(name, without_secrets(value));
                }
            }
            Value::Object(kept)
        }
        Value::Array(items) => items.into_iter().map(without_secrets).collect(),
        Value::String(long) => text::clip(&long, MAX_TEXT_CHARACTERS).into(),
        Value::Null | Value::Bool(_) | Value::Number(_) => arguments,
    }
}

/// The details that a line for people shows, each with the words that go before it.
const SHOWN_DETAILS: [(&str, &str); 9] = [
    ("outcome", ""),
    ("status", "HTTP "),
    ("by", "by "),
    ("reason", "because "),
    ("authorizer", "the authorizer said "),
    ("approval", ""),
    ("given_back", "given back: "),
    ("call", ""),
    ("arguments", ""),
];

impl EventJson {
    fn new(event: Event) -> Result<EventJson> {
        let detail = event.read_detail()?;
        Ok(EventJson {
            sequence: event.sequence,
            time: time(event.at),
            event: event.event.to_string(),
            scope: event.who.scope.clone(),
            risk: event.who.risk.clone(),
            who: event.who.into(),
            detail: schema::into_keywords(detail),
        })
    }

    pub fn json_line(&self) -> String {
        serde_json::to_string(self).unwrap_or_default()
    }

    pub fn human_line(&self) -> String {
        let what = match self.detail.get("decision") {
            Some(verdict) => scalar(verdict).to_uppercase(),
            None => self.event.clone(),
        };

        let mut notes: Vec<String> = Vec::new();
        if let Some(Value::Array(reasons)) = self.detail.get("reasons") {
            for reason in reasons {
                notes.extend(reason["code"].as_str().map(str::to_owned));
            }
        }
        for (name, lead) in SHOWN_DETAILS {
            if let Some(detail) = self.detail.get(name) {
                notes.push(format!("{lead}{}", scalar(detail)));
            }
        }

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
    filter: &Filter,
    line: fn(&EventJson) -> String,
    write: &mut dyn FnMut(&str) -> Result<()>,
) -> Result<()> {
    ledger.read_trail(filter, &mut |events| {
        let mut page = String::new();
        for event in events {
            page += &line(&EventJson::new(event)?);
            page.push('\n');
        }
        write(&page)
    })
}

/// A time on the command line, in milliseconds since 1970. A date starts at midnight in UTC.
pub fn read_time(written: &str) -> Result<i64, String> {
    if let Ok(time) = written.parse::<Timestamp>() {
        return Ok(time.as_millisecond());
    }
    if let Ok(midnight) = format!("{written}T00:00:00Z").parse::<Timestamp>() {
        return Ok(midnight.as_millisecond());
    }
    match Window::parse(written) {
        Some(ago) => Ok(now().saturating_sub_unsigned(ago.seconds.saturating_mul(1000))),
        None => Err(
            "write a date such as 2026-01-31, a time such as 2026-01-31T09:30:00Z, \
                     or how long ago, such as 30d or 12h"
                .to_owned(),
        ),
    }
}
