//! The URLs of the project file.

use url::{Host, Url};

use super::fields::{Record, string};
use crate::contract::Upstream;
use crate::diagnostic::{Failure, Result};
use crate::source::Member;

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

/// Whether nobody between here and `url` can read or change what is sent.
pub fn is_https_or_loopback(url: &Url) -> bool {
    let is_loopback = match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    };
    url.scheme() == "https" || (url.scheme() == "http" && is_loopback)
}

pub(super) fn upstream(member: Member<'_>) -> Result<Upstream> {
    if member.value.is_object() {
        let variable = Record::open(member, &["env"])?.required("env", string)?;
        return Ok(Upstream::Environment(variable));
    }
    if member.value.as_str().is_some_and(|it| it.starts_with('$')) {
        return Err(Failure::at(
            member.location(),
            "a `$` does not name an environment variable here",
            "write `upstream: {env: NAME}`",
        ));
    }
    base_url(member).map(Upstream::Url)
}

pub(super) fn base_url(member: Member<'_>) -> Result<String> {
    check_url(&string(member)?).map_err(|failure| Failure {
        location: Some(member.key.location()),
        ..failure
    })
}

/// As a browser writes it, since origins and audiences are compared as text.
pub(super) fn public_url(member: Member<'_>) -> Result<String> {
    base_url(member)?;
    Ok(parsed(member)?.as_str().trim_end_matches('/').to_owned())
}

/// The URL of one endpoint, exactly as it is written.
pub(super) fn endpoint(member: Member<'_>) -> Result<String> {
    parsed(member)?;
    string(member)
}

/// The same, for one that gets secrets or gives keys.
pub(super) fn private_endpoint(member: Member<'_>) -> Result<String> {
    if !is_https_or_loopback(&parsed(member)?) {
        return Err(Failure::at(
            member.key.location(),
            format!("`{}` must be https, unless it is on loopback", member.name),
            "write `https://`; anyone on the way could read or change plain http",
        ));
    }
    string(member)
}

fn parsed(member: Member<'_>) -> Result<Url> {
    let written = string(member)?;
    if let Ok(url) = Url::parse(&written)
        && matches!(url.scheme(), "http" | "https")
        && url.username().is_empty()
        && url.password().is_none()
        && url.fragment().is_none()
        && !written.contains(char::is_whitespace)
    {
        return Ok(url);
    }
    Err(Failure::at(
        member.key.location(),
        format!(
            "`{}` must be an http or https URL, with no credentials or fragment",
            member.name
        ),
        "write it as `https://host/path`",
    ))
}
