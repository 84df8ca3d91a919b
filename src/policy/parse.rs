//! Reads `reach.yaml`.

use std::sync::Arc;

use super::fields::{
    Record, choice, entries, flag, items, mistyped, positive, string, unknown_key, window,
};
use super::{
    Bind, Ignore, LintSettings, Matching, Pattern, Policy, Route, Setting, SpecEntry, SubjectMode,
    Trusted, gateway,
};
use crate::acc::{Rate, Risk};
use crate::diagnostic::{Class, Failure, Result, Rule, Severity, SourceFile};
use crate::source::{Member, Node, Syntax, Tree};
use crate::text;

const TOP_KEYS: [&str; 6] = ["version", "specs", "matching", "routes", "lint", "gateway"];
const ROUTE_KEYS: [&str; 9] = [
    "description",
    "subject",
    "allow",
    "deny",
    "max_risk",
    "readonly",
    "hold_at_risk",
    "bind",
    "budget",
];

pub fn parse(source: &Arc<SourceFile>) -> Result<Policy> {
    let tree = Tree::parse(source, Syntax::of(source))?;
    if let Some((key, first)) = tree
        .repeated_keys()
        .into_iter()
        .find_map(|key| Some((key, key.shadowed()?)))
    {
        let help = format!(
            "merge it with the one on line {}",
            first.location().start().line
        );
        return Err(Failure::at(
            key.location(),
            format!("`{}` is repeated", first.name),
            help,
        ));
    }
    let root = tree.root();
    let is_bare = root.is_object() && !TOP_KEYS.iter().any(|key| root.get(key).is_some());
    let mut policy = if is_bare {
        bare_routes(root)?
    } else {
        project(root)?
    };
    policy.file = Some(source.path.clone());
    for entry in &policy.specs {
        let Some((upstream, headers)) = entry.upstream.clone().zip(entry.headers.clone()) else {
            continue;
        };
        if *policy
            .gateway
            .spec_headers
            .entry(upstream)
            .or_insert_with(|| headers.clone())
            != headers
        {
            let failure = Failure::new(
                "two specs have the same `upstream` and different `headers`",
                "give them the same headers",
            );
            return Err(Failure {
                location: entry.location.clone(),
                ..failure
            });
        }
    }
    policy.routes.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(policy)
}

fn bare_routes(root: Node<'_>) -> Result<Policy> {
    let read = |member: Member<'_>| match member.value.is_array() || member.value.is_null() {
        true => route(member, Matching::default()),
        false if text::nearest(member.name, TOP_KEYS).is_some() => {
            Err(unknown_key(member, &TOP_KEYS))
        }
        false => Err(mistyped(
            member,
            "a list of scopes",
            "for more than an allowlist, put the routes under `routes:`",
        )),
    };
    Ok(Policy {
        routes: root.members().map(read).collect::<Result<_>>()?,
        ..Policy::default()
    })
}

fn project(root: Node<'_>) -> Result<Policy> {
    if let Some(version) = root
        .member("version")
        .filter(|version| version.value.as_integer() != Some(1.into()))
    {
        return Err(mistyped(
            version,
            "1",
            "write `version: 1` without quotes; a file for a later version needs a newer reach",
        ));
    }
    let top = Record::top(root, &TOP_KEYS)?;
    let matching = top.or_default("matching", |member| choice(member, &Matching::NAMED))?;
    Ok(Policy {
        file: None,
        specs: top.or_default("specs", |specs| {
            items(specs)?
                .into_iter()
                .map(|spec| spec_entry(spec, matching))
                .collect()
        })?,
        matching,
        routes: top.or_default("routes", |routes| {
            entries(routes)?
                .into_iter()
                .map(|member| route(member, matching))
                .collect()
        })?,
        lint: top.or_default("lint", lint)?,
        gateway: top.or_default("gateway", gateway::parse)?,
    })
}

fn patterns(member: Member<'_>, matching: Matching) -> Result<Vec<Pattern>> {
    items(member)?
        .into_iter()
        .map(|item| Pattern::parse(&string(item)?, matching, Some(item.location())))
        .collect()
}

fn located<T>(member: Member<'_>, value: T) -> Setting<T> {
    Setting {
        value,
        location: member.location(),
    }
}

fn spec_entry(member: Member<'_>, matching: Matching) -> Result<SpecEntry> {
    let location = Some(member.location());
    if !member.value.is_object() {
        return Ok(SpecEntry {
            path: string(member)?,
            location,
            ..SpecEntry::default()
        });
    }
    let prefix = |member: Member<'_>| {
        let prefix = string(member)?;
        let is_legal = prefix.len() <= 32 && text::is_tool_name(&prefix);
        if is_legal {
            Ok(prefix)
        } else {
            Err(mistyped(
                member,
                "the start of a tool name",
                "use up to 32 letters, digits, `_` or `-`, starting with a letter",
            ))
        }
    };
    let entry = Record::open(
        member,
        &[
            "path", "overlays", "prefix", "scopes", "upstream", "headers",
        ],
    )?;
    Ok(SpecEntry {
        path: entry.required("path", string)?,
        overlays: entry.or_default("overlays", |list| {
            items(list)?
                .into_iter()
                .map(|item| Ok(located(item, string(item)?)))
                .collect()
        })?,
        prefix: entry.or_default("prefix", prefix)?,
        scopes: entry.optional("scopes", |scopes| patterns(scopes, matching))?,
        upstream: entry.optional("upstream", gateway::url)?,
        headers: entry.optional("headers", |headers| {
            entry.required("upstream", |_| gateway::headers(headers))
        })?,
        location,
    })
}

/// Whether this is a route's setting that lost its indentation. Read as a route, `deny: [x]` would allow `x`.
fn is_stray_setting(Member { name, value, .. }: Member<'_>) -> bool {
    let could_be_route = value.is_array()
        || value.is_null()
        || (value.is_object()
            && value
                .members()
                .all(|field| ROUTE_KEYS.contains(&field.name)));
    matches!(name, "allow" | "deny") || (ROUTE_KEYS.contains(&name) && !could_be_route)
}

fn route(member: Member<'_>, matching: Matching) -> Result<Route> {
    if is_stray_setting(member) {
        let message = format!(
            "`{}` is a setting of a route, but stands where a route's name does",
            member.name
        );
        let help = "indent it under its route, as in `routes: {support: {allow: [order.*], deny: [order.delete]}}`";
        return Err(Failure::at(member.key.location(), message, help));
    }
    if member.name.trim().is_empty() {
        return Err(Failure::at(
            member.location(),
            "a route has no name",
            "give it one",
        ));
    }
    let named = Route {
        name: member.name.to_owned(),
        location: Some(member.key.location()),
        ..Route::default()
    };
    if member.value.is_array() {
        return Ok(Route {
            allow: patterns(member, matching)?,
            ..named
        });
    }
    if member.value.as_str().is_some() {
        return Err(mistyped(
            member,
            "a list of scopes or a mapping",
            "put the scope in brackets",
        ));
    }
    let subjects = [
        ("required", SubjectMode::Required),
        ("optional", SubjectMode::Optional),
        ("none", SubjectMode::None),
    ];
    let fields = Record::open(member, &ROUTE_KEYS)?;
    Ok(Route {
        description: fields.optional("description", string)?,
        subject: fields.or_default("subject", |subject| choice(subject, &subjects))?,
        allow: fields.or_default("allow", |allow| patterns(allow, matching))?,
        deny: fields.or_default("deny", |deny| patterns(deny, matching))?,
        max_risk: fields.optional("max_risk", |risk| {
            Ok(located(risk, choice(risk, &Risk::NAMED)?))
        })?,
        readonly: fields.or_default("readonly", |readonly| {
            Ok(flag(readonly)?.then(|| readonly.location()))
        })?,
        hold_at_risk: fields.optional("hold_at_risk", |risk| choice(risk, &Risk::NAMED))?,
        binds: fields.or_default("bind", binds)?,
        budget: fields.optional("budget", budget)?,
        ..named
    })
}

fn binds(member: Member<'_>) -> Result<Vec<Bind>> {
    let bind = |entry: Member<'_>| {
        let from = choice(
            entry,
            &[("subject", Trusted::Subject), ("tenant", Trusted::Tenant)],
        )?;
        Ok(Bind {
            key: entry.name.to_owned(),
            from,
            location: entry.location(),
        })
    };
    let mut binds: Vec<Bind> = entries(member)?
        .into_iter()
        .map(bind)
        .collect::<Result<_>>()?;
    binds.sort_by(|a, b| a.key.cmp(&b.key));
    Ok(binds)
}

fn budget(member: Member<'_>) -> Result<Rate> {
    let fields = Record::open(member, &["calls", "window"])?;
    Ok(Rate {
        count: fields.required("calls", positive)?,
        window: fields.required("window", window)?,
    })
}

/// The rule with this id, unless `is_softened` would let a tool-hiding error pass.
fn configurable(id: &str, at: Member<'_>, is_softened: bool) -> Result<Rule> {
    let help = || text::suggest(id, Rule::ids(), "`reach rules` lists them");
    match Rule::from_id(id) {
        None => Err(Failure::at(
            at.location(),
            format!("there is no rule `{id}`"),
            help(),
        )),
        Some(rule) if is_softened && rule.class() == Class::Hides => {
            let help = "fix the finding, or set `enabled: false` on the operation";
            Err(Failure::at(
                at.location(),
                format!("`{id}` hides tools, so it cannot be turned off or ignored"),
                help,
            ))
        }
        Some(rule) => Ok(rule),
    }
}

fn lint(member: Member<'_>) -> Result<LintSettings> {
    let levels = [
        ("off", None),
        ("warning", Some(Severity::Warning)),
        ("warn", Some(Severity::Warning)),
        ("error", Some(Severity::Error)),
    ];
    let severity = |entry: Member<'_>| {
        // Tools that write YAML 1.1 turn `off` into `false`.
        let level = if entry.value.as_bool() == Some(false) {
            None
        } else {
            choice(entry, &levels)?
        };
        Ok((
            configurable(entry.name, entry, level != Some(Severity::Error))?,
            level,
        ))
    };
    let fields = Record::open(member, &["rules", "ignore", "max_tools", "enforce"])?;
    Ok(LintSettings {
        severities: fields.or_default("rules", |rules| {
            entries(rules)?.into_iter().map(severity).collect()
        })?,
        ignores: fields.or_default("ignore", |list| {
            items(list)?.into_iter().map(ignore).collect()
        })?,
        max_tools: fields
            .optional("max_tools", positive)?
            .map_or(LintSettings::default().max_tools, |limit| limit as usize),
        is_enforced: fields.or_default("enforce", flag)?,
    })
}

fn ignore(member: Member<'_>) -> Result<Ignore> {
    let fields = Record::open(member, &["rule", "operation", "route", "reason"])?;
    let rule = fields.required("rule", |rule| configurable(&string(rule)?, rule, true))?;
    fields.optional("reason", string)?;
    Ok(Ignore {
        rule,
        operation: fields.optional("operation", string)?,
        route: fields.optional("route", string)?,
    })
}
