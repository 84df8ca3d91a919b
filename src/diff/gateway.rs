//! The gateway's settings in two releases.

use serde_json::{Value, json};

use super::{Finding, Kind};
use crate::policy::{GatewaySettings, HeaderSource, Headers};
use crate::text;

fn headers(headers: &Headers) -> Value {
    let source = |source: &HeaderSource| match source {
        HeaderSource::Environment(name) => json!({"env": name}),
        HeaderSource::Literal(text) => json!(text),
    };
    headers
        .iter()
        .map(|(name, from)| (name.as_str(), source(from)))
        .collect()
}

pub(super) fn compare(old: &GatewaySettings, new: &GatewaySettings) -> Vec<Finding> {
    let mut findings: Vec<Finding> = Vec::new();
    let mut note =
        |setting: &str, read: &dyn Fn(&GatewaySettings) -> Value, is_tighter: bool, how: &str| {
            let (from, to) = (read(old), read(new));
            let how = if to.is_null() {
                "is gone"
            } else if from.is_null() {
                "is new"
            } else {
                how
            };
            let kind = if is_tighter {
                Kind::GatewayTightened
            } else {
                Kind::GatewayLoosened
            };
            findings.extend((from != to).then(|| {
                Finding::new(
                    kind,
                    format!("`gateway.{setting}` {how}"),
                    json!([setting, from, to]),
                )
            }));
        };
    note(
        "upstream",
        &|gateway| json!(gateway.upstream),
        false,
        &format!("is now `{}`", new.upstream.as_deref().unwrap_or_default()),
    );
    let by_upstream = |gateway: &GatewaySettings| {
        gateway
            .spec_headers
            .iter()
            .map(|(upstream, own)| (upstream.as_str(), headers(own)))
            .collect::<Value>()
    };
    note(
        "headers",
        &|gateway| json!([headers(&gateway.headers), by_upstream(gateway)]),
        false,
        "or a spec's `headers` sends other credentials",
    );
    let authorizer = |gateway: &GatewaySettings| {
        json!(
            gateway
                .authorizer
                .as_ref()
                .map(|authorizer| json!([authorizer.url, headers(&authorizer.headers)]))
        )
    };
    note(
        "authorizer",
        &authorizer,
        old.authorizer.is_none(),
        "asks another service, or with other credentials",
    );
    let is_shorter = old.assertion.as_ref().is_none_or(|old| {
        new.assertion
            .as_ref()
            .is_some_and(|new| new.key_file == old.key_file && new.ttl_seconds < old.ttl_seconds)
    });
    note(
        "assertion",
        &|gateway| {
            json!(
                gateway
                    .assertion
                    .as_ref()
                    .map(|assertion| (&assertion.key_file, assertion.ttl_seconds))
            )
        },
        is_shorter,
        "has another key or lifetime",
    );
    let newcomers: Vec<&String> = new
        .approvers
        .iter()
        .filter(|(name, now)| {
            old.approvers
                .get(*name)
                .is_none_or(|was| was.identity != now.identity)
        })
        .map(|(name, _)| name)
        .collect();
    let is_fewer = old.approvers.is_empty() || (!new.approvers.is_empty() && newcomers.is_empty());
    let how = if newcomers.is_empty() {
        "has fewer people".to_owned()
    } else {
        format!("has a new key for {}", text::list(newcomers))
    };
    let identities = |gateway: &GatewaySettings| {
        gateway
            .approvers
            .iter()
            .map(|(name, approver)| (name.as_str(), approver.identity.as_str()))
            .collect::<Value>()
    };
    note(
        "approvers",
        &|gateway| json!((!gateway.approvers.is_empty()).then(|| identities(gateway))),
        is_fewer,
        &how,
    );
    let how = format!(
        "went from {} to {} seconds",
        old.approval_ttl_seconds, new.approval_ttl_seconds
    );
    note(
        "approval_ttl",
        &|gateway| gateway.approval_ttl_seconds.into(),
        new.approval_ttl_seconds < old.approval_ttl_seconds,
        &how,
    );
    findings
}
