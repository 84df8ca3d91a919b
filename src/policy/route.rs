//! Reads one route of the project file.

use super::audience::{callers, claims};
use super::fields::{
    Record, entries, flag, located, mistyped, patterns, positive, risk, string, variant, window,
};
use super::read_rule::rules;
use super::read_selector::{Vocabulary, selector};
use super::{Bind, Route};
use crate::acc::Rate;
use crate::diagnostic::{Failure, Location, Result};
use crate::source::{Member, Node};

const KEYS: [&str; 14] = [
    "description",
    "subject",
    "allow",
    "deny",
    "only",
    "except",
    "max_risk",
    "readonly",
    "hold_at_risk",
    "bind",
    "rules",
    "budget",
    "callers",
    "reviewers",
];

pub(super) fn parse(member: Member<'_>, vocabulary: Vocabulary<'_>) -> Result<Route> {
    check_name(member)?;
    let matching = vocabulary.matching;
    let name = member.name.to_owned();
    let location = Some(member.key.location());

    // A list is short for `allow`.
    if member.value.is_array() {
        return Ok(Route {
            name,
            allow: patterns(member, matching)?,
            location,
            ..Route::default()
        });
    }
    if member.value.as_str().is_some() {
        let help = "put the scope in brackets";
        return Err(mistyped(member, "a list of scopes or a mapping", help));
    }

    let fields = Record::open(member, &KEYS)?;
    Ok(Route {
        name,
        description: fields.optional("description", string)?,
        subject: fields.or_default("subject", variant)?,
        allow: fields.or_default("allow", |allow| patterns(allow, matching))?,
        deny: fields.or_default("deny", |deny| patterns(deny, matching))?,
        only: fields.optional("only", |only| selector(only, vocabulary))?,
        except: fields.optional("except", |except| selector(except, vocabulary))?,
        max_risk: fields.optional("max_risk", |level| located(level, risk))?,
        readonly: fields.or_default("readonly", location_if_true)?,
        hold_at_risk: fields.optional("hold_at_risk", risk)?,
        binds: fields.or_default("bind", binds)?,
        rules: fields.or_default("rules", |all| rules(all, vocabulary))?,
        budget: fields.optional("budget", budget)?,
        callers: fields.optional("callers", |who| located(who, callers))?,
        reviewers: fields.optional("reviewers", |who| located(who, claims))?,
        location,
    })
}

fn check_name(member: Member<'_>) -> Result<()> {
    let name = member.name;
    if is_stray_setting(member) {
        return Err(Failure::at(
            member.key.location(),
            format!("`{name}` is a setting of a route, but stands where a route's name does"),
            "indent it under its route, as in \
             `routes: {support: {allow: [order.*], deny: [order.delete]}}`",
        ));
    }
    if name.trim().is_empty() {
        let message = "a route has no name";
        return Err(Failure::at(member.location(), message, "give it one"));
    }
    Ok(())
}

/// Whether this is a setting that lost its indentation. As a route, `deny: [x]` would allow `x`.
fn is_stray_setting(member: Member<'_>) -> bool {
    if matches!(member.name, "allow" | "deny") {
        return true;
    }
    // A route may be named `budget` or `readonly`, if its value is a route's.
    let value = member.value;
    let has_route_keys = value.is_object() && value.members().all(|own| KEYS.contains(&own.name));
    let is_list_of_scopes = value.is_array() && !value.items().any(Node::is_object);
    let could_be_route = is_list_of_scopes || value.is_null() || has_route_keys;
    KEYS.contains(&member.name) && !could_be_route
}

fn location_if_true(member: Member<'_>) -> Result<Option<Location>> {
    if flag(member)? {
        Ok(Some(member.location()))
    } else {
        Ok(None)
    }
}

fn binds(member: Member<'_>) -> Result<Vec<Bind>> {
    let mut binds: Vec<Bind> = Vec::new();
    for entry in entries(member)? {
        binds.push(Bind {
            key: entry.name.to_owned(),
            from: variant(entry)?,
            location: entry.location(),
        });
    }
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
