//! Reads the `lint` section of the project file.

use std::collections::BTreeMap;

use super::fields::{Record, choice, entries, flag, list, positive, string};
use super::{Ignore, LintSettings};
use crate::diagnostic::{Class, Failure, Result, Rule, Severity};
use crate::source::Member;
use crate::text;

const LEVELS: [(&str, Option<Severity>); 4] = [
    ("off", None),
    ("warning", Some(Severity::Warning)),
    ("warn", Some(Severity::Warning)),
    ("error", Some(Severity::Error)),
];

pub(super) fn parse(member: Member<'_>) -> Result<LintSettings> {
    let fields = Record::open(member, &["rules", "ignore", "max_tools", "enforce"])?;
    let mut settings = LintSettings {
        severities: fields.or_default("rules", severities)?,
        ignores: fields.or_default("ignore", |all| list(all, ignore))?,
        is_enforced: fields.or_default("enforce", flag)?,
        ..LintSettings::default()
    };
    if let Some(limit) = fields.optional("max_tools", positive)? {
        settings.max_tools = limit as usize;
    }
    Ok(settings)
}

fn severities(member: Member<'_>) -> Result<BTreeMap<Rule, Option<Severity>>> {
    let mut severities: BTreeMap<Rule, Option<Severity>> = BTreeMap::new();
    for entry in entries(member)? {
        // Tools that write YAML 1.1 turn `off` into `false`.
        let level = match entry.value.as_bool() {
            Some(false) => None,
            _ => choice(entry, &LEVELS)?,
        };
        let rule = rule_named(entry.name, entry)?;
        if level != Some(Severity::Error) {
            refuse_softening(rule, entry)?;
        }
        severities.insert(rule, level);
    }
    Ok(severities)
}

fn ignore(member: Member<'_>) -> Result<Ignore> {
    let fields = Record::open(member, &["rule", "operation", "route", "reason"])?;
    let rule = fields.required("rule", ignorable_rule)?;
    // The reason is for reviewers, so it is only checked.
    fields.optional("reason", string)?;
    Ok(Ignore {
        rule,
        operation: fields.optional("operation", string)?,
        route: fields.optional("route", string)?,
    })
}

fn ignorable_rule(member: Member<'_>) -> Result<Rule> {
    let rule = rule_named(&string(member)?, member)?;
    refuse_softening(rule, member)?;
    Ok(rule)
}

fn rule_named(id: &str, at: Member<'_>) -> Result<Rule> {
    Rule::from_id(id).ok_or_else(|| {
        let help = text::suggest(id, Rule::ids(), "`reach rules` lists them");
        Failure::at(at.location(), format!("there is no rule `{id}`"), help)
    })
}

/// Fails for a rule that no setting may lower or ignore.
fn refuse_softening(rule: Rule, at: Member<'_>) -> Result<()> {
    let help = match rule.class() {
        Class::Hides if rule == Rule::SelectorUnmatched => "correct the item that matches nothing",
        Class::Hides => "fix the finding, or set `enabled: false` on the operation",
        Class::StopsRoute => "mend the route, or change the assertion",
        Class::HidesSpec | Class::Fails | Class::Warns => return Ok(()),
    };
    let id = rule.id();
    let effect = match rule.class() {
        Class::StopsRoute => "stops a route",
        _ => "hides tools",
    };
    let message = format!("`{id}` {effect}, so it cannot be turned off or ignored");
    Err(Failure::at(at.location(), message, help))
}
