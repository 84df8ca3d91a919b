//! Reads a constraint, such as `{min: 0, max: 100}`.

use serde_json::Value;

use super::fields::{Record, data, flag, list, mistyped, number, string};
use crate::contract::{Constraint, Limits, WholeMatch};
use crate::diagnostic::{Failure, Result};
use crate::source::Member;

const KEYS: [&str; 5] = ["one_of", "min", "max", "matches", "optional"];

pub(super) fn constraint(member: Member<'_>) -> Result<Constraint> {
    let help = "give `one_of`, `min`, `max` or `matches`, as in `{one_of: [web, api]}`";
    if !member.value.is_object() {
        return Err(mistyped(member, "a constraint", help));
    }

    let fields = Record::open(member, &KEYS)?;
    let limits = Limits {
        one_of: fields.optional("one_of", members)?,
        min: fields.optional("min", number)?,
        max: fields.optional("max", number)?,
        matches: fields.optional("matches", whole_match)?,
        is_optional: fields.or_default("optional", flag)?,
    };

    let has_range = limits.min.is_some() || limits.max.is_some();
    if limits.one_of.is_none() && limits.matches.is_none() && !has_range {
        let message = format!("the constraint on `{}` limits no value", member.name);
        return Err(Failure::at(member.location(), message, help));
    }
    Ok(Constraint::new(limits))
}

fn members(member: Member<'_>) -> Result<Vec<Value>> {
    if member.value.is_null() {
        return Err(mistyped(member, "a list", "list the values that fit"));
    }
    let members = list(member, one_member)?;
    if members.is_empty() {
        return Err(Failure::at(
            member.location(),
            "`one_of` is empty, so nothing would fit",
            "list the values that fit; to take the input away, use `arguments`",
        ));
    }
    Ok(members)
}

fn one_member(item: Member<'_>) -> Result<Value> {
    if item.value.is_array() {
        return Err(Failure::at(
            item.location(),
            "an item of `one_of` cannot be a list",
            "list the single values; a list fits if each of its items is one of them",
        ));
    }
    data(item)
}

fn whole_match(member: Member<'_>) -> Result<WholeMatch> {
    let written = string(member)?;
    WholeMatch::new(&written).ok_or_else(|| {
        Failure::at(
            member.location(),
            "`matches` is not a regular expression",
            "close each bracket, and put `\\` before a special character; in YAML, use single quotes",
        )
    })
}
