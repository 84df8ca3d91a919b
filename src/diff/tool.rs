//! One tool in two releases.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::{Finding, Kind, approval, arguments, guards};
use crate::acc::Rate;
use crate::catalog::Catalog;
use crate::exposure::Offer;
use crate::openapi::Security;
use crate::text;

pub(super) fn compare(old: &Offer<'_>, new: &Offer<'_>, catalogs: [&Catalog; 2]) -> Vec<Finding> {
    let (before, after) = (old.tool.operation, new.tool.operation);
    let mut findings: Vec<Finding> = Vec::new();
    if before.endpoint() != after.endpoint() {
        let message = format!(
            "it calls `{} {}` instead of `{} {}`",
            after.method, after.path, before.method, before.path
        );
        findings.push(Finding::new(
            Kind::EndpointChanged,
            message,
            json!([before.endpoint(), after.endpoint()]),
        ));
    }
    findings.extend(servers(old, new));
    findings.extend(security(
        &old.tool.interface.security,
        &new.tool.interface.security,
    ));
    findings.extend(declared(old, new));
    findings.extend(approval::compare(old, new, catalogs));
    findings.extend(arguments::compare(old, new));
    if !findings.iter().any(|finding| {
        matches!(
            finding.kind,
            Kind::ApprovalLoosened | Kind::ArgumentLoosened | Kind::BindingDropped
        )
    }) {
        findings.extend(guards::compare(old, new));
    }
    findings
}

fn servers(old: &Offer<'_>, new: &Offer<'_>) -> Option<Finding> {
    let (before, after) = (old.tool.operation, new.tool.operation);
    if before.spec.upstream != after.spec.upstream {
        let [from, to] = [before, after].map(|operation| {
            operation
                .spec
                .upstream
                .as_deref()
                .unwrap_or("the gateway's own")
        });
        return Some(
            Finding::new(
                Kind::ServerChanged,
                format!("its upstream is `{to}` instead of `{from}`"),
                json!([from, to]),
            )
            .caused_by(super::Cause::Policy),
        );
    }
    let [was, now] =
        [before, after].map(|operation| operation.servers.iter().collect::<BTreeSet<&String>>());
    let keeps_default = before
        .servers
        .first()
        .is_some_and(|first| now.contains(first));
    let kind = if now.is_subset(&was) && keeps_default {
        Kind::ServerRemoved
    } else {
        Kind::ServerChanged
    };
    let [from, to] = [before, after].map(|operation| {
        operation
            .servers
            .iter()
            .map(|url| if url.is_empty() { "/" } else { url })
    });
    (was != now).then(|| {
        Finding::new(
            kind,
            format!(
                "its servers are {} instead of {}",
                text::list(to),
                text::list(from)
            ),
            json!([was, now]),
        )
    })
}

/// Each alternative in words.
pub(super) fn describe_security(security: &Security) -> BTreeSet<String> {
    let alternatives = security.iter().map(|all| {
        let schemes = all.iter().map(|(scheme, scopes)| {
            scopes
                .iter()
                .fold(scheme.to_string(), |text, scope| format!("{text} {scope}"))
        });
        if all.is_empty() {
            "nothing".to_owned()
        } else {
            schemes.collect::<Vec<String>>().join(" + ")
        }
    });
    alternatives.collect()
}

fn security(old: &Security, new: &Security) -> Option<Finding> {
    let demands_all_of = |strict: &Security, lax: &Security| {
        strict.iter().all(|given| {
            lax.iter().any(|needed| {
                needed.iter().all(|(scheme, scopes)| {
                    given
                        .iter()
                        .any(|(own, held)| own.is_same(scheme) && held.is_superset(scopes))
                })
            })
        })
    };
    let kind = match (demands_all_of(new, old), demands_all_of(old, new)) {
        (true, true) => return None,
        (true, false) => Kind::SecurityTightened,
        (false, _) => Kind::SecurityLoosened,
    };
    let (from, to) = (describe_security(old), describe_security(new));
    Some(Finding::new(
        kind,
        format!(
            "the API asks for {} instead of {}",
            text::list(&to),
            text::list(&from)
        ),
        json!([from, to]),
    ))
}

/// Whether every run of calls that `inner` permits, `outer` permits too. Windows slide.
fn is_within(inner: &Option<Rate>, outer: &Option<Rate>) -> bool {
    let most = |inner: &Rate, outer: &Rate| {
        u128::from(inner.count) * u128::from(outer.window.seconds.div_ceil(inner.window.seconds))
    };
    outer.as_ref().is_none_or(|outer| {
        inner
            .as_ref()
            .is_some_and(|inner| most(inner, outer) <= u128::from(outer.count))
    })
}

pub(super) fn rates(
    what: &str,
    old: &Option<Rate>,
    new: &Option<Rate>,
    [raised, lowered]: [Kind; 2],
) -> Option<Finding> {
    let kind = if !is_within(new, old) {
        raised
    } else {
        (!is_within(old, new)).then_some(lowered)?
    };
    let [from, to] = [old, new].map(|rate| {
        rate.as_ref()
            .map_or_else(|| "none".to_owned(), Rate::to_string)
    });
    let values = [old, new].map(|rate| rate.as_ref().map(|rate| [rate.count, rate.window.seconds]));
    Some(Finding::new(
        kind,
        format!("{what} went from {from} to {to}"),
        json!(values),
    ))
}

/// What a model or an approver reads about the tool, apart from its schema.
fn wording(offer: &Offer<'_>) -> Value {
    let declaration = offer.tool.declaration;
    let examples: Vec<String> = declaration
        .examples
        .iter()
        .map(|(example, _)| crate::value::canonical(example))
        .collect();
    json!([
        offer.tool.interface.description,
        declaration.prompt,
        examples
    ])
}

fn declared(old: &Offer<'_>, new: &Offer<'_>) -> Vec<Finding> {
    let (before, after) = (old.tool.declaration, new.tool.declaration);
    let mut findings: Vec<Finding> = Vec::new();
    let mut note = |kind: Kind, what: &str, from: Value, to: Value| {
        let show = |value: &Value| {
            value
                .as_str()
                .map_or_else(|| value.to_string(), str::to_owned)
        };
        findings.extend((from != to).then(|| {
            Finding::new(
                kind,
                format!("{what} went from `{}` to `{}`", show(&from), show(&to)),
                json!([from, to]),
            )
        }));
    };
    let (old_risk, new_risk) = (old.tool.interface.risk, new.tool.interface.risk);
    note(
        if new_risk < old_risk {
            Kind::RiskLowered
        } else {
            Kind::RiskRaised
        },
        "its risk",
        json!(old_risk),
        json!(new_risk),
    );
    let flags = [
        (
            "`readonly`",
            old.tool.interface.is_readonly,
            new.tool.interface.is_readonly,
            Kind::ReadonlyAdded,
            Kind::ReadonlyDropped,
        ),
        (
            "`idempotent`",
            before.is_idempotent,
            after.is_idempotent,
            Kind::IdempotentAdded,
            Kind::IdempotentDropped,
        ),
        (
            "`sensitive`",
            before.is_sensitive,
            after.is_sensitive,
            Kind::SensitiveAdded,
            Kind::SensitiveDropped,
        ),
    ];
    flags
        .into_iter()
        .for_each(|(what, from, to, added, dropped)| {
            note(
                if to { added } else { dropped },
                what,
                from.into(),
                to.into(),
            )
        });
    note(
        Kind::ToolRenamed,
        "its name",
        old.tool.name().into(),
        new.tool.name().into(),
    );
    note(
        Kind::ScopeRenamed,
        "its scope",
        json!(before.scope),
        json!(after.scope),
    );
    note(
        Kind::TimeoutChanged,
        "`timeout_ms`",
        before.timeout().into(),
        after.timeout().into(),
    );
    findings.extend(rates(
        "its rate limit",
        &before.rate_limit,
        &after.rate_limit,
        [Kind::RateLimitRaised, Kind::RateLimitLowered],
    ));
    let (from, to) = (wording(old), wording(new));
    findings.extend((from != to).then(|| {
        Finding::new(
            Kind::DescriptionChanged,
            "its description, examples or prompt changed",
            json!([from, to]),
        )
    }));
    findings
}
