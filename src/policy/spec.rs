//! Reads `specs`.

use std::path::Path;

use super::credentials::{self, SpecCredentials};
use super::fields::{Record, list, located, mistyped, patterns, string};
use super::{Matching, SpecEntry, urls};
use crate::diagnostic::Result;
use crate::source::Member;
use crate::text;

const KEYS: [&str; 8] = [
    "path", "overlays", "prefix", "scopes", "upstream", "headers", "query", "oauth",
];

pub(super) fn entries(member: Member<'_>, matching: Matching) -> Result<Vec<SpecEntry>> {
    list(member, |item| entry(item, matching))
}

fn entry(member: Member<'_>, matching: Matching) -> Result<SpecEntry> {
    let location = Some(member.location());
    let folder = member.key.file().path.parent().map(Path::to_owned);
    if !member.value.is_object() {
        return Ok(SpecEntry {
            path: string(member)?,
            folder,
            location,
            ..SpecEntry::default()
        });
    }

    let fields = Record::open(member, &KEYS)?;
    let is_given = |key: &str| member.value.get(key).is_some();
    if is_given("headers") || is_given("query") || is_given("oauth") {
        // Credentials go only to the upstream that they were given for.
        fields.required("upstream", urls::upstream)?;
    }
    Ok(SpecEntry {
        path: fields.required("path", string)?,
        overlays: fields.or_default("overlays", |all| list(all, |one| located(one, string)))?,
        folder,
        prefix: fields.or_default("prefix", prefix)?,
        scopes: fields.optional("scopes", |scopes| patterns(scopes, matching))?,
        upstream: fields.optional("upstream", urls::upstream)?,
        credentials: SpecCredentials {
            headers: fields.optional("headers", credentials::headers)?,
            query: fields.optional("query", credentials::query)?,
            oauth: fields.optional("oauth", credentials::oauth)?,
        },
        location,
    })
}

fn prefix(member: Member<'_>) -> Result<String> {
    let prefix = string(member)?;
    if prefix.len() > 32 || !text::is_tool_name(&prefix) {
        let help = "use up to 32 letters, digits, `_` or `-`, starting with a letter";
        return Err(mistyped(member, "the start of a tool name", help));
    }
    Ok(prefix)
}
