//! Reads one route of the project file.

use super::fields::{
    Record, choice, entries, flag, located, mistyped, patterns, positive, string, variant, window,
};
use super::{Bind, Matching, Route};
use crate::acc::{Rate, Risk};
use crate::diagnostic::{Failure, Location, Result};
use crate::source::Member;

const KEYS: [&str; 9] = [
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

pub(super) fn parse(member: Member<'_>, matching: Matching) -> Result<Route> {
    check_name(member)?;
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
        max_risk: fields.optional("max_risk", |level| located(level, risk))?,
        readonly: fields.or_default("readonly", location_if_true)?,
        hold_at_risk: fields.optional("hold_at_risk", risk)?,
        binds: fields.or_default("bind", binds)?,
        budget: fields.optional("budget", budget)?,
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
    let could_be_route = value.is_array() || value.is_null() || has_route_keys;
    KEYS.contains(&member.name) && !could_be_route
}

fn risk(member: Member<'_>) -> Result<Risk> {
    choice(member, &Risk::NAMED)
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
