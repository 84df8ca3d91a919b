//! A route's `callers` and `reviewers`: the claims that a token must have.

use std::collections::BTreeSet;
use std::fmt;

use serde::Serialize;
use serde_json::Value;

use super::fields::{data, entries, mistyped};
use crate::diagnostic::{Failure, Result};
use crate::source::Member;
use crate::value;

/// The claim whose value is words with spaces between them.
pub const SCOPE: &str = "scope";

/// Who may call a route over HTTP.
#[derive(Clone, Debug, Serialize)]
pub enum Callers {
    Anyone,
    WithClaims(RequiredClaims),
}

/// At least one, in order of name. A token must have them all.
#[derive(Clone, Debug, Serialize)]
pub struct RequiredClaims(pub Vec<RequiredClaim>);

#[derive(Clone, Debug, Serialize)]
pub struct RequiredClaim {
    pub name: String,
    /// Text, a number, true or false. For `scope`, one word.
    pub value: Value,
}

impl RequiredClaims {
    /// Whether every token that has these claims also has `others`.
    pub fn imply(&self, others: &RequiredClaims) -> bool {
        others.0.iter().all(|other| {
            let mut namesakes = self.0.iter().filter(|own| own.name == other.name);
            namesakes.any(|own| value::equal(&own.value, &other.value))
        })
    }

    #[cfg(feature = "gateway")]
    pub fn scopes(&self) -> Vec<&str> {
        let scopes = self.0.iter().filter(|claim| claim.name == SCOPE);
        scopes.filter_map(|claim| claim.value.as_str()).collect()
    }
}

impl fmt::Display for RequiredClaims {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut parts: Vec<String> = Vec::new();
        for claim in &self.0 {
            parts.push(format!("{}: {}", claim.name, claim.value));
        }
        write!(f, "{{{}}}", parts.join(", "))
    }
}

impl fmt::Display for Callers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Callers::Anyone => f.write_str("anyone"),
            Callers::WithClaims(claims) => claims.fmt(f),
        }
    }
}

pub(super) fn callers(member: Member<'_>) -> Result<Callers> {
    match member.value.as_text() {
        Some("anyone") => Ok(Callers::Anyone),
        Some(_) if !member.value.is_null() => {
            let help = "write claims, as in `{scope: agent.support}`, or `anyone`";
            Err(mistyped(member, "a mapping of claims, or `anyone`", help))
        }
        Some(_) | None => claims(member).map(Callers::WithClaims),
    }
}

pub(super) fn claims(member: Member<'_>) -> Result<RequiredClaims> {
    let mut required: Vec<RequiredClaim> = Vec::new();
    for entry in entries(member)? {
        let values = if entry.name == SCOPE {
            scope_words(entry)?.into_iter().map(Value::from).collect()
        } else {
            vec![claim_value(entry)?]
        };
        for value in values {
            let name = entry.name.to_owned();
            required.push(RequiredClaim { name, value });
        }
    }
    if required.is_empty() {
        return Err(Failure::at(
            member.key.location(),
            format!("`{}` names no claim, so any token would do", member.name),
            "name one, as in `{groups: support}`, or delete the key",
        ));
    }
    required.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(RequiredClaims(required))
}

fn claim_value(member: Member<'_>) -> Result<Value> {
    let given = data(member)?;
    let is_single = match &given {
        Value::String(text) => !text.is_empty(),
        Value::Number(_) | Value::Bool(_) => true,
        Value::Null | Value::Array(_) | Value::Object(_) => false,
    };
    if !is_single {
        let help = "give the one value that the claim must be or hold; \
                    name a nested claim with dots, as in `realm_access.roles: lead`";
        return Err(mistyped(member, "text, a number, true or false", help));
    }
    Ok(given)
}

/// OAuth scopes, which stand in headers and so have only the characters of RFC 6749.
pub(super) fn scope_words(member: Member<'_>) -> Result<BTreeSet<String>> {
    let written = member.value.as_str().unwrap_or_default();
    let is_allowed = |c: char| c == ' ' || (c.is_ascii_graphic() && c != '"' && c != '\\');
    if written.trim().is_empty() || !written.chars().all(is_allowed) {
        let help = "write one text of ASCII words, as in `scope: orders.read orders.write`";
        return Err(mistyped(member, "OAuth scopes with spaces between", help));
    }
    Ok(written.split_whitespace().map(str::to_owned).collect())
}
