//! `headers` and `query`: what the gateway adds to requests, and where it gets each value.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::SpecEntry;
use super::fields::{Record, entries, mistyped, string};
use crate::contract::Upstream;
use crate::diagnostic::{Failure, Result};
use crate::source::Member;

/// Where a value comes from.
#[derive(Clone, PartialEq, Eq, Serialize)]
pub enum ValueSource {
    /// The variable with this name.
    Environment(String),
    File(SecretFile),
    Literal(String),
}

#[derive(Clone, Eq, Serialize)]
pub struct SecretFile {
    written: String,
    /// With the folder of the file that names it.
    #[serde(skip)]
    pub path: PathBuf,
}

/// Two releases lie in two folders, and mean the same file by the same name.
impl PartialEq for SecretFile {
    fn eq(&self, other: &SecretFile) -> bool {
        self.written == other.written
    }
}

/// Headers by their lower-case names, or query parameters by theirs.
pub type NamedValues = BTreeMap<String, ValueSource>;

/// What a spec sends to its own upstream.
#[derive(Clone, Default, PartialEq, Eq, Serialize)]
pub struct SpecCredentials {
    pub headers: Option<NamedValues>,
    pub query: Option<NamedValues>,
}

pub(super) fn headers(member: Member<'_>) -> Result<NamedValues> {
    let mut headers = NamedValues::new();
    for header in entries(member)? {
        let name = header.name.to_ascii_lowercase();
        if headers.insert(name, source(header)?).is_some() {
            return Err(Failure::at(
                header.key.location(),
                format!("header `{}` is repeated", header.name),
                "keep one; case does not matter",
            ));
        }
    }
    Ok(headers)
}

pub(super) fn query(member: Member<'_>) -> Result<NamedValues> {
    let mut query = NamedValues::new();
    for parameter in entries(member)? {
        query.insert(parameter.name.to_owned(), source(parameter)?);
    }
    Ok(query)
}

fn source(member: Member<'_>) -> Result<ValueSource> {
    if !member.value.is_object() {
        return Ok(ValueSource::Literal(string(member)?));
    }
    let fields = Record::open(member, &["env", "file"])?;
    match (
        fields.optional("env", string)?,
        fields.optional("file", string)?,
    ) {
        (Some(variable), None) => Ok(ValueSource::Environment(variable)),
        (None, Some(written)) => {
            let folder = member.key.file().path.parent().unwrap_or(Path::new(""));
            let path = folder.join(&written);
            Ok(ValueSource::File(SecretFile { written, path }))
        }
        (None, None) | (Some(_), Some(_)) => Err(mistyped(
            member,
            "text, or a mapping with one of `env` and `file`",
            "write `{env: NAME}` or `{file: PATH}`",
        )),
    }
}

/// Credentials are kept by upstream, so specs that share one must agree on them.
pub(super) fn by_upstream(specs: &[SpecEntry]) -> Result<BTreeMap<Upstream, SpecCredentials>> {
    let mut by_upstream: BTreeMap<Upstream, SpecCredentials> = BTreeMap::new();
    for entry in specs {
        if let Some(upstream) = &entry.upstream
            && entry.credentials != SpecCredentials::default()
        {
            let SpecCredentials { headers, query } = &entry.credentials;
            let shared = by_upstream.entry(upstream.clone()).or_default();
            agree(&mut shared.headers, headers, "headers", entry)?;
            agree(&mut shared.query, query, "query", entry)?;
        }
    }
    Ok(by_upstream)
}

fn agree(
    shared: &mut Option<NamedValues>,
    own: &Option<NamedValues>,
    key: &str,
    entry: &SpecEntry,
) -> Result<()> {
    if let Some(own) = own
        && shared.get_or_insert_with(|| own.clone()) != own
    {
        return Err(Failure {
            message: format!("two specs have the same `upstream` and different `{key}`"),
            help: format!("give them the same {key}"),
            location: entry.location.clone(),
        });
    }
    Ok(())
}
