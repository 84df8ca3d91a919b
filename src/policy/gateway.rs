//! The `gateway` section. Every build reads it, because `diff` compares it.

use std::collections::BTreeMap;

use serde::Serialize;

use super::credentials::{NamedValues, SpecCredentials, headers, query};
use super::fields::{Record, entries, mistyped, positive, string, window};
use crate::contract::Upstream;
use crate::diagnostic::{Failure, Result};
use crate::source::Member;
use crate::value;

const KEYS: [&str; 10] = [
    "upstream",
    "headers",
    "query",
    "assertion",
    "authorizer",
    "approvers",
    "approval_ttl",
    "repeat_window",
    "max_pending",
    "max_response_bytes",
];
const APPROVAL_TTL_SECONDS: u64 = 15 * 60;
const ASSERTION_TTL_SECONDS: u64 = 60;
const AUTHORIZER_TIMEOUT_MS: u64 = 500;
const MAX_PENDING: u64 = 50;
const MAX_RESPONSE_BYTES: u64 = 256 << 10;

/// How to sign the token that tells the API whom a call is for.
#[derive(Clone, PartialEq, Eq, Serialize)]
pub struct AssertionSettings {
    pub key_file: String,
    pub ttl_seconds: u64,
}

/// A service that must also agree to each call.
#[derive(Clone, PartialEq, Eq, Serialize)]
pub struct Authorizer {
    pub url: String,
    pub timeout_ms: u64,
    pub headers: NamedValues,
}

/// Someone whose signed approvals count.
#[derive(Clone, Serialize)]
pub struct Approver {
    #[serde(skip)]
    pub key_file: String,
    /// What `diff` compares. A file can change and keep its name, so this becomes a digest of the
    /// key once that is read.
    pub identity: String,
}

/// The `gateway` section. It is serialised only into the ids of changes.
#[derive(Clone, Serialize)]
pub struct GatewaySettings {
    pub upstream: Option<Upstream>,
    pub headers: NamedValues,
    #[serde(skip_serializing_if = "value::is_default")]
    pub query: NamedValues,
    /// Those of specs that have their own upstream, by that upstream.
    #[serde(rename = "spec_headers")] // Another name would change every id.
    pub spec_credentials: BTreeMap<Upstream, SpecCredentials>,
    pub assertion: Option<AssertionSettings>,
    pub authorizer: Option<Authorizer>,
    /// By name.
    pub approvers: BTreeMap<String, Approver>,
    pub approval_ttl_seconds: u64,
    /// How long after a write's success the same call needs approval; 0 for not at all.
    #[serde(skip_serializing_if = "value::is_default")]
    pub repeat_window_seconds: u64,
    /// How many different calls of one caller may wait for approval.
    #[serde(skip_serializing_if = "is::<MAX_PENDING>")]
    pub max_pending: u64,
    /// Of a body once it is unpacked.
    #[serde(skip_serializing_if = "is::<MAX_RESPONSE_BYTES>")]
    pub max_response_bytes: u64,
}

/// As [`value::is_default`], for a default that is not zero.
fn is<const DEFAULT: u64>(setting: &u64) -> bool {
    *setting == DEFAULT
}

impl Default for GatewaySettings {
    fn default() -> GatewaySettings {
        GatewaySettings {
            upstream: None,
            headers: NamedValues::new(),
            query: NamedValues::new(),
            spec_credentials: BTreeMap::new(),
            assertion: None,
            authorizer: None,
            approvers: BTreeMap::new(),
            approval_ttl_seconds: APPROVAL_TTL_SECONDS,
            repeat_window_seconds: 0,
            max_pending: MAX_PENDING,
            max_response_bytes: MAX_RESPONSE_BYTES,
        }
    }
}

/// A base URL, without its final slash.
pub fn check_url(url: &str) -> Result<String> {
    let (scheme, rest) = url.split_once("://").unwrap_or_default();
    let host = rest.split('/').next().unwrap_or_default();
    let is_web = matches!(scheme, "http" | "https") && !host.is_empty();
    if !is_web || host.contains('@') || url.contains(['?', '#', ' ']) {
        return Err(Failure::new(
            "the URL must be http or https, with no credentials, query or fragment",
            "write it as `https://host/base`; credentials go in `headers` or `query`",
        ));
    }
    Ok(url.trim_end_matches('/').to_owned())
}

pub(super) fn upstream(member: Member<'_>) -> Result<Upstream> {
    if member.value.is_object() {
        return variable(member).map(Upstream::Environment);
    }
    if member.value.as_str().is_some_and(|it| it.starts_with('$')) {
        return Err(Failure::at(
            member.location(),
            "a `$` does not name an environment variable here",
            "write `upstream: {env: NAME}`",
        ));
    }
    url(member).map(Upstream::Url)
}

/// The name in `{env: NAME}`.
fn variable(member: Member<'_>) -> Result<String> {
    Record::open(member, &["env"])?.required("env", string)
}

fn url(member: Member<'_>) -> Result<String> {
    check_url(&string(member)?).map_err(|failure| Failure {
        location: Some(member.key.location()),
        ..failure
    })
}

fn seconds(member: Member<'_>) -> Result<u64> {
    Ok(window(member)?.seconds)
}

fn assertion(member: Member<'_>) -> Result<AssertionSettings> {
    let fields = Record::open(member, &["key_file", "ttl"])?;
    Ok(AssertionSettings {
        key_file: fields.required("key_file", string)?,
        ttl_seconds: fields
            .optional("ttl", seconds)?
            .unwrap_or(ASSERTION_TTL_SECONDS),
    })
}

fn authorizer(member: Member<'_>) -> Result<Authorizer> {
    let fields = Record::open(member, &["url", "timeout_ms", "headers"])?;
    Ok(Authorizer {
        url: fields.required("url", url)?,
        timeout_ms: fields
            .optional("timeout_ms", positive)?
            .unwrap_or(AUTHORIZER_TIMEOUT_MS),
        headers: fields.or_default("headers", headers)?,
    })
}

fn approvers(member: Member<'_>) -> Result<BTreeMap<String, Approver>> {
    let mut approvers: BTreeMap<String, Approver> = BTreeMap::new();
    for entry in entries(member)? {
        let key_file = string(entry)?;
        let approver = Approver {
            identity: key_file.clone(),
            key_file,
        };
        approvers.insert(entry.name.to_owned(), approver);
    }
    if approvers.is_empty() {
        return Err(mistyped(
            member,
            "a mapping with at least one approver",
            "name one, or delete the key to take unsigned approvals",
        ));
    }
    Ok(approvers)
}

pub(super) fn parse(member: Member<'_>) -> Result<GatewaySettings> {
    let fields = Record::open(member, &KEYS)?;
    Ok(GatewaySettings {
        upstream: fields.optional("upstream", upstream)?,
        headers: fields.or_default("headers", headers)?,
        query: fields.or_default("query", query)?,
        spec_credentials: BTreeMap::new(),
        assertion: fields.optional("assertion", assertion)?,
        authorizer: fields.optional("authorizer", authorizer)?,
        approvers: fields.or_default("approvers", approvers)?,
        approval_ttl_seconds: fields
            .optional("approval_ttl", seconds)?
            .unwrap_or(APPROVAL_TTL_SECONDS),
        repeat_window_seconds: fields.or_default("repeat_window", seconds)?,
        max_pending: fields
            .optional("max_pending", positive)?
            .unwrap_or(MAX_PENDING),
        max_response_bytes: fields
            .optional("max_response_bytes", positive)?
            .unwrap_or(MAX_RESPONSE_BYTES),
    })
}
