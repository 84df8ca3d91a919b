//! `headers`, `query` and `oauth`: what the gateway adds to requests, and where it gets each value.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::SpecEntry;
use super::audience::scope_words;
use super::fields::{Record, entries, flag, mistyped, string};
use super::urls::private_endpoint;
use crate::contract::Upstream;
use crate::diagnostic::{Failure, Result};
use crate::source::Member;

/// The fields of an OAuth request that reach sets itself.
const OWN_PARAMS: [&str; 14] = [
    "client_id",
    "client_secret",
    "code",
    "code_challenge",
    "code_challenge_method",
    "code_verifier",
    "grant_type",
    "redirect_uri",
    "response_mode",
    "response_type",
    "scope",
    "state",
    "subject_token",
    "subject_token_type",
];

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
    #[serde(skip_serializing_if = "Option::is_none")]
    pub oauth: Option<OAuth>,
}

/// The gateway as a client of an authorization server.
#[derive(Clone, PartialEq, Eq, Serialize)]
pub struct OAuthClient {
    pub id: String,
    pub secret: ValueSource,
    /// More fields for its requests, such as `audience`.
    pub params: NamedValues,
}

/// How the gateway gets access tokens for an API.
#[derive(Clone, PartialEq, Eq, Serialize)]
pub struct OAuth {
    pub token_url: String,
    pub client: OAuthClient,
    /// In place of those that each operation's `security` names.
    pub scopes: Option<BTreeSet<String>>,
    /// Whether it exchanges the caller's token, and does not act as itself.
    pub exchanges: bool,
}

pub(super) fn oauth(member: Member<'_>) -> Result<OAuth> {
    let keys = [
        "token_url",
        "client_id",
        "client_secret",
        "scope",
        "params",
        "exchange",
    ];
    let fields = Record::open(member, &keys)?;
    Ok(OAuth {
        token_url: fields.required("token_url", private_endpoint)?,
        client: oauth_client(&fields)?,
        scopes: fields.optional("scope", scope_words)?,
        exchanges: fields.or_default("exchange", flag)?,
    })
}

pub(super) fn oauth_client(fields: &Record<'_>) -> Result<OAuthClient> {
    Ok(OAuthClient {
        id: fields.required("client_id", string)?,
        secret: fields.required("client_secret", source)?,
        params: fields.or_default("params", params)?,
    })
}

fn params(member: Member<'_>) -> Result<NamedValues> {
    for entry in entries(member)? {
        if OWN_PARAMS.contains(&entry.name) {
            return Err(Failure::at(
                entry.key.location(),
                format!("`params` cannot replace `{}`", entry.name),
                "delete it; `scope`, `client_id` and `client_secret` stand beside `params`",
            ));
        }
    }
    query(member)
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

pub(super) fn source(member: Member<'_>) -> Result<ValueSource> {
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
            let SpecCredentials {
                headers,
                query,
                oauth,
            } = &entry.credentials;
            let shared = by_upstream.entry(upstream.clone()).or_default();
            agree(&mut shared.headers, headers, "headers", entry)?;
            agree(&mut shared.query, query, "query", entry)?;
            agree(&mut shared.oauth, oauth, "oauth", entry)?;
        }
    }
    Ok(by_upstream)
}

fn agree<T: Clone + PartialEq>(
    shared: &mut Option<T>,
    own: &Option<T>,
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
