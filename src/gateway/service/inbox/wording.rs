//! Values and times, as the pages show them. The templates then escape them for HTML.

use serde_json::Value;

use crate::gateway::audit::caller_name;
use crate::gateway::ledger::{self, Who};
use crate::openapi::scalar;
use crate::text;

/// `text::is_invisible` passes these, since prose uses them. Here they could reorder digits, or hide.
const MARKS_AND_FILLERS: [char; 10] = [
    '\u{ad}', '\u{34f}', '\u{61c}', '\u{115f}', '\u{1160}', '\u{180e}', '\u{200e}', '\u{200f}',
    '\u{3164}', '\u{ffa0}',
];

/// A name and its value, in a list of them.
pub(super) struct Field {
    pub name: String,
    pub value: String,
}

pub(super) struct Moment {
    /// RFC 3339, in UTC.
    pub exact: String,
    /// Such as `3 minutes ago`.
    pub relative: String,
}

impl Moment {
    pub fn at(time: i64) -> Moment {
        let ahead = time - ledger::now();
        let relative = if ahead > 1000 {
            format!("in {}", span(ahead))
        } else {
            format!("{} ago", span(-ahead))
        };
        Moment {
            exact: ledger::time(time),
            relative,
        }
    }
}

pub(super) fn span(milliseconds: i64) -> String {
    let seconds = usize::try_from(milliseconds / 1000).unwrap_or_default();
    match seconds {
        0..120 => text::count(seconds, "second"),
        120..7200 => text::count(seconds / 60, "minute"),
        7200..172_800 => text::count(seconds / 3600, "hour"),
        172_800.. => text::count(seconds / 86_400, "day"),
    }
}

/// With each character spelt out that could hide text, or show it in another order.
pub(super) fn visible(given: &str) -> String {
    let mut shown = String::with_capacity(given.len());
    for c in given.chars() {
        if text::is_invisible(c) || MARKS_AND_FILLERS.contains(&c) {
            shown.extend(c.escape_unicode());
        } else {
            shown.push(c);
        }
    }
    shown
}

pub(super) fn caller(who: &Who) -> String {
    visible(&caller_name(who.subject.as_deref(), who.tenant.as_deref()))
}

/// The members of an object. Any other value has none.
pub(super) fn fields(object: &Value) -> Vec<Field> {
    let mut fields = Vec::new();
    for (name, member) in object.as_object().into_iter().flatten() {
        let value = match member {
            Value::Null => "null".to_owned(),
            other => scalar(other),
        };
        fields.push(Field {
            name: visible(name),
            value: visible(&value),
        });
    }
    fields
}
