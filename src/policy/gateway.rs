//! The `gateway` section. Every build reads it, because `diff` compares it.

use std::collections::BTreeMap;

use super::fields::{Record, entries, mistyped, positive, string, window};
use crate::diagnostic::{Failure, Result};
use crate::source::Member;

#[derive(Clone, PartialEq, Eq)]
pub enum HeaderSource {
    Environment(String),
    Literal(String),
}

#[derive(Clone, PartialEq, Eq)]
pub struct Assertion {
    pub key_file: String,
    pub ttl_seconds: u64,
}

#[derive(Clone, PartialEq, Eq)]
pub struct Authorizer {
    pub url: String,
    pub timeout_ms: u64,
    pub headers: Headers,
}

#[derive(Clone)]
pub struct Approver {
    pub key_file: String,
    /// What `diff` compares: a digest of the key where it can be read, since a file can change and keep its name.
    pub identity: String,
}

/// By lower-case name.
pub type Headers = BTreeMap<String, HeaderSource>;

#[derive(Clone)]
pub struct GatewaySettings {
    pub upstream: Option<String>,
    pub headers: Headers,
    /// The headers of specs that have their own upstream, by that upstream.
    pub spec_headers: BTreeMap<String, Headers>,
    pub assertion: Option<Assertion>,
    pub authorizer: Option<Authorizer>,
    /// By name.
    pub approvers: BTreeMap<String, Approver>,
    pub approval_ttl_seconds: u64,
}

impl Default for GatewaySettings {
    fn default() -> GatewaySettings {
        let (headers, spec_headers, approvers) =
            (BTreeMap::new(), BTreeMap::new(), BTreeMap::new());
        GatewaySettings {
            upstream: None,
            headers,
            spec_headers,
            assertion: None,
            authorizer: None,
            approvers,
            approval_ttl_seconds: 15 * 60,
        }
    }
}

/// A base URL, without its final slash.
pub fn check_url(url: &str) -> Result<String> {
    let host = url
        .strip_prefix("https://")
        .or_else(|| url.strip_prefix("http://"))
        .and_then(|rest| rest.split('/').next());
    if host.is_none_or(|host| host.is_empty() || host.contains('@'))
        || url.contains(['?', '#', ' '])
    {
        let help = "write it as `https://host/base`; credentials go in `headers`";
        return Err(Failure::new(
            "the URL must be http or https, with no credentials, query or fragment",
            help,
        ));
    }
    Ok(url.trim_end_matches('/').to_owned())
}

pub(super) fn url(member: Member<'_>) -> Result<String> {
    check_url(&string(member)?).map_err(|failure| Failure {
        location: Some(member.key.location()),
        ..failure
    })
}

pub(super) fn headers(member: Member<'_>) -> Result<Headers> {
    let mut headers: Headers = BTreeMap::new();
    for header in entries(member)? {
        let source = match header.value.is_object() {
            true => {
                HeaderSource::Environment(Record::open(header, &["env"])?.required("env", string)?)
            }
            false => HeaderSource::Literal(string(header)?),
        };
        if headers
            .insert(header.name.to_ascii_lowercase(), source)
            .is_some()
        {
            return Err(Failure::at(
                header.key.location(),
                format!("header `{}` is repeated", header.name),
                "keep one; case does not matter",
            ));
        }
    }
    Ok(headers)
}

fn assertion(member: Member<'_>) -> Result<Assertion> {
    let fields = Record::open(member, &["key_file", "ttl"])?;
    Ok(Assertion {
        key_file: fields.required("key_file", string)?,
        ttl_seconds: fields
            .optional("ttl", window)?
            .map_or(60, |ttl| ttl.seconds),
    })
}

fn authorizer(member: Member<'_>) -> Result<Authorizer> {
    let fields = Record::open(member, &["url", "timeout_ms", "headers"])?;
    Ok(Authorizer {
        url: fields.required("url", url)?,
        timeout_ms: fields.optional("timeout_ms", positive)?.unwrap_or(500),
        headers: fields.or_default("headers", headers)?,
    })
}

fn approvers(member: Member<'_>) -> Result<BTreeMap<String, Approver>> {
    let listed = entries(member)?;
    if listed.is_empty() {
        return Err(mistyped(
            member,
            "a mapping with at least one approver",
            "name one, or delete the key to take unsigned approvals",
        ));
    }
    listed
        .into_iter()
        .map(|approver| {
            Ok((
                approver.name.to_owned(),
                Approver {
                    key_file: string(approver)?,
                    identity: string(approver)?,
                },
            ))
        })
        .collect()
}

pub(super) fn parse(member: Member<'_>) -> Result<GatewaySettings> {
    let fields = Record::open(
        member,
        &[
            "upstream",
            "headers",
            "assertion",
            "authorizer",
            "approvers",
            "approval_ttl",
        ],
    )?;
    let usual_ttl = GatewaySettings::default().approval_ttl_seconds;
    Ok(GatewaySettings {
        upstream: fields.optional("upstream", url)?,
        headers: fields.or_default("headers", headers)?,
        spec_headers: BTreeMap::new(),
        assertion: fields.optional("assertion", assertion)?,
        authorizer: fields.optional("authorizer", authorizer)?,
        approvers: fields.or_default("approvers", approvers)?,
        approval_ttl_seconds: fields
            .optional("approval_ttl", window)?
            .map_or(usual_ttl, |ttl| ttl.seconds),
    })
}
