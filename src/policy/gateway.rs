//! The `gateway` section. Every build reads it, because `diff` compares it.

use std::collections::BTreeMap;

use serde::Serialize;

use super::credentials::{
    NamedValues, OAuth, SpecCredentials, ValueSource, headers, oauth, query, source,
};
use super::fields::{Record, entries, mistyped, positive, string, window};
use super::identity::{self, IdentitySettings};
use super::urls::{base_url, endpoint, public_url, upstream};
use crate::contract::Upstream;
use crate::diagnostic::Result;
use crate::source::Member;
use crate::value;

const KEYS: [&str; 17] = [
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
    "max_request_bytes",
    "max_request_rate",
    "public_url",
    "ledger",
    "identity",
    "oauth",
    "notify",
];
const APPROVAL_TTL_SECONDS: u64 = 15 * 60;
const ASSERTION_TTL_SECONDS: u64 = 60;
const AUTHORIZER_TIMEOUT_MS: u64 = 500;
const MAX_PENDING: u64 = 50;
const MAX_RESPONSE_BYTES: u64 = 256 << 10;
const MAX_REQUEST_BYTES: u64 = 4 << 20;
const MAX_REQUEST_RATE: u64 = 500;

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

/// Where to post when something waits for a person.
#[derive(Clone, PartialEq, Eq, Serialize)]
pub struct Notify {
    pub url: String,
    pub secret: ValueSource,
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
    /// Of the body of one request to the service.
    #[serde(skip_serializing_if = "is::<MAX_REQUEST_BYTES>")]
    pub max_request_bytes: u64,
    /// How many requests a second one caller may make to the service.
    #[serde(skip_serializing_if = "is::<MAX_REQUEST_RATE>")]
    pub max_request_rate: u64,
    /// Where callers reach the service, without a final slash.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub public_url: Option<String>,
    /// A file, or the URL of a PostgreSQL database.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ledger: Option<ValueSource>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub identity: Option<IdentitySettings>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub oauth: Option<OAuth>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub notify: Option<Notify>,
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
            max_request_bytes: MAX_REQUEST_BYTES,
            max_request_rate: MAX_REQUEST_RATE,
            public_url: None,
            ledger: None,
            identity: None,
            oauth: None,
            notify: None,
        }
    }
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
        url: fields.required("url", base_url)?,
        timeout_ms: fields
            .optional("timeout_ms", positive)?
            .unwrap_or(AUTHORIZER_TIMEOUT_MS),
        headers: fields.or_default("headers", headers)?,
    })
}

fn notify(member: Member<'_>) -> Result<Notify> {
    let fields = Record::open(member, &["url", "secret"])?;
    Ok(Notify {
        url: fields.required("url", endpoint)?,
        secret: fields.required("secret", source)?,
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
        max_request_bytes: fields
            .optional("max_request_bytes", positive)?
            .unwrap_or(MAX_REQUEST_BYTES),
        max_request_rate: fields
            .optional("max_request_rate", positive)?
            .unwrap_or(MAX_REQUEST_RATE),
        public_url: fields.optional("public_url", public_url)?,
        ledger: fields.optional("ledger", source)?,
        identity: fields.optional("identity", identity::parse)?,
        oauth: fields.optional("oauth", oauth)?,
        notify: fields.optional("notify", notify)?,
    })
}
