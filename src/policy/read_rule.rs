//! Reads a route's `rules`. A rule that says nothing, or only half of something, is refused.

use std::sync::Arc;

use bigdecimal::Signed;

use super::Setting;
use super::fields::{
    Record, data, entries, flag, given_list, located, mistyped, number, string, window,
};
use super::read_constraint::constraint;
use super::read_selector::{Vocabulary, selector};
use super::route_rule::{Clause, RouteRule};
use crate::contract::{Ceiling, Constant, Returns};
use crate::diagnostic::{Failure, Result};
use crate::source::Member;
use crate::text;

type ClauseReader = fn(Member<'_>) -> Result<Clause>;

/// The keys that map the names of inputs to a value each, with the reader of one entry.
const BY_INPUT: [(&str, ClauseReader); 3] = [
    ("pin", pin),
    ("deny_unless", deny_unless),
    ("hold_unless", hold_unless),
];

/// The other keys that any rule may have.
const FOR_ANY_TOOL: [(&str, ClauseReader); 2] = [("hold", hold), ("total", total)];

/// The keys that make sense only for the tools that a `match` picks.
const FOR_MATCHED_TOOLS: [(&str, ClauseReader); 4] = [
    ("arguments", arguments),
    ("rename", rename),
    ("description", description),
    ("returns", returns),
];

pub(super) fn rules(member: Member<'_>, vocabulary: Vocabulary<'_>) -> Result<Vec<RouteRule>> {
    given_list(member, |item| rule(item, vocabulary))
}

fn clause_keys() -> Vec<&'static str> {
    let readers = BY_INPUT.iter().chain(&FOR_ANY_TOOL);
    let readers = readers.chain(&FOR_MATCHED_TOOLS);
    readers.map(|(key, _)| *key).collect()
}

fn rule(member: Member<'_>, vocabulary: Vocabulary<'_>) -> Result<RouteRule> {
    if !member.value.is_object() {
        let help = "write each rule as a mapping, as in `- pin: {owner: acme}`";
        return Err(mistyped(member, "a list of mappings", help));
    }
    let fields = Record::open(member, &[vec!["match"], clause_keys()].concat())?;
    let selector = fields.optional("match", |all| selector(all, vocabulary))?;

    let mut clauses: Vec<Setting<Clause>> = Vec::new();
    for (key, read) in BY_INPUT {
        for entry in fields.or_default(key, inputs)? {
            clauses.push(located(entry, read)?);
        }
    }
    for (key, read) in FOR_ANY_TOOL {
        clauses.extend(fields.optional(key, |setting| located(setting, read))?);
    }
    for (key, read) in FOR_MATCHED_TOOLS {
        let Some(clause) = fields.optional(key, |setting| located(setting, read))? else {
            continue;
        };
        if selector.is_none() {
            let message = format!("`{key}` needs a `match` in its rule");
            let help = "say which tool it is for, as in `match: {tools: [getOrder]}`";
            return Err(Failure::at(clause.location, message, help));
        }
        clauses.push(clause);
    }

    if clauses.is_empty() {
        let keys = text::list(clause_keys());
        let help = format!("give it one of {keys}; a new `- ` starts another rule");
        let message = "this rule does nothing";
        return Err(Failure::at(member.location(), message, help));
    }
    clauses.sort_by_key(|clause| clause.location.span.start);
    Ok(RouteRule { selector, clauses })
}

/// The entries of a mapping whose keys name inputs. There is at least one.
pub(super) fn inputs(member: Member<'_>) -> Result<Vec<Member<'_>>> {
    let entries = entries(member)?;
    if entries.is_empty() {
        let message = format!("`{}` names no input", member.name);
        let help = "name one, and check the indentation; or delete the key";
        return Err(Failure::at(member.location(), message, help));
    }
    Ok(entries)
}

fn pin(entry: Member<'_>) -> Result<Clause> {
    if entry.value.is_null() {
        let help = "write the value to send; to leave the input out, use `arguments`";
        return Err(mistyped(entry, "a value", help));
    }
    Ok(Clause::Pin {
        input: entry.name.to_owned(),
        value: Constant::new(&data(entry)?),
    })
}

fn deny_unless(entry: Member<'_>) -> Result<Clause> {
    Ok(Clause::DenyUnless {
        input: entry.name.to_owned(),
        constraint: Arc::new(constraint(entry)?),
    })
}

fn hold_unless(entry: Member<'_>) -> Result<Clause> {
    Ok(Clause::HoldUnless {
        input: entry.name.to_owned(),
        constraint: Arc::new(constraint(entry)?),
    })
}

fn hold(member: Member<'_>) -> Result<Clause> {
    if !flag(member)? {
        let help = "delete it; a rule can add a hold, and never lift one";
        return Err(mistyped(member, "`true`", help));
    }
    Ok(Clause::Hold)
}

fn total(member: Member<'_>) -> Result<Clause> {
    let not_negative = |setting| match number(setting)? {
        max if max.is_negative() => {
            let help = "a negative amount counts as positive, so write the limit without its sign";
            Err(mistyped(setting, "at least 0", help))
        }
        max => Ok(max),
    };
    let fields = Record::open(member, &["param", "max", "window"])?;
    Ok(Clause::Total {
        input: fields.required("param", string)?,
        ceiling: Ceiling {
            max: fields.required("max", not_negative)?,
            window: fields.required("window", window)?,
        },
    })
}

fn arguments(member: Member<'_>) -> Result<Clause> {
    given_list(member, string).map(Clause::Arguments)
}

fn rename(member: Member<'_>) -> Result<Clause> {
    let name = string(member)?;
    if !text::is_tool_name(&name) {
        let help = "use up to 64 letters, digits, `_` or `-`, starting with a letter";
        return Err(mistyped(member, "a tool name", help));
    }
    Ok(Clause::Rename(name))
}

fn description(member: Member<'_>) -> Result<Clause> {
    let written = string(member)?;
    if written.trim().is_empty() {
        return Err(mistyped(member, "text", "say what the tool does"));
    }
    Ok(Clause::Description(written.trim().to_owned()))
}

fn returns(member: Member<'_>) -> Result<Clause> {
    let paths = given_list(member, dotted_path)?;
    Ok(Clause::Returns(Returns::new(paths)))
}

fn dotted_path(item: Member<'_>) -> Result<Vec<String>> {
    let path: Vec<String> = string(item)?.split('.').map(str::to_owned).collect();
    if path.iter().any(|key| key.is_empty() || key.ends_with("[]")) {
        let help = "join keys with dots, as in `labels.name`; a list needs no step of its own";
        return Err(mistyped(item, "a list of dotted paths", help));
    }
    Ok(path)
}
