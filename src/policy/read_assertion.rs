//! Reads `assert`. An assertion that says nothing, or two things, is refused.

use std::sync::Arc;

use serde_json::{Value, json};

use super::assertion::{Assertion, Claim, Exception, ExpectedCall};
use super::fields::{Record, data, filled_list, given_list, located, mistyped, string, variant};
use super::read_constraint::constraint;
use super::read_rule::inputs;
use super::read_selector::{Vocabulary, selector};
use super::{Selector, Setting};
use crate::decision::Caller;
use crate::diagnostic::{Failure, Result};
use crate::source::Member;
use crate::text;

const CLAIMS: [&str; 4] = ["never_sees", "never_unapproved", "never_together", "call"];
const OTHER_KEYS: [&str; 4] = ["name", "routes", "unless", "expect"];
const CALL_KEYS: [&str; 5] = ["route", "subject", "tenant", "tool", "args"];

/// The assertions of all files. No two may have the same name.
pub(super) fn all(files: &[Record<'_>], vocabulary: Vocabulary<'_>) -> Result<Vec<Assertion>> {
    let mut all: Vec<Assertion> = Vec::new();
    for file in files {
        let read = |list| given_list(list, |item| assertion(item, vocabulary));
        for next in file.or_default("assert", read)? {
            if let Some(first) = all.iter().find(|earlier| earlier.name == next.name) {
                return Err(Failure::at(
                    next.location,
                    format!("two assertions are named `{}`", next.name),
                    format!("rename it, or the one at {}", first.location),
                ));
            }
            all.push(next);
        }
    }
    Ok(all)
}

fn assertion(member: Member<'_>, vocabulary: Vocabulary<'_>) -> Result<Assertion> {
    if !member.value.is_object() {
        let help =
            "write each as a mapping, as in `- {name: No writes, never_sees: {writes: true}}`";
        return Err(mistyped(member, "a list of mappings", help));
    }
    let fields = Record::open(member, &[OTHER_KEYS, CLAIMS].concat())?;
    let name = fields.required("name", |name| located(name, words))?;
    let stated = only_claim(member)?;
    refuse_stray_keys(member, stated.name)?;

    let route_items = |all| filled_list(all, |item| located(item, string));
    let mut routes = fields.optional("routes", route_items)?;
    let claim = match stated.name {
        "never_sees" => Claim::NeverSees(selector(stated, vocabulary)?),
        "never_unapproved" => Claim::NeverUnapproved {
            tools: selector(stated, vocabulary)?,
            unless: fields.or_default("unless", exceptions)?,
        },
        "never_together" => Claim::NeverTogether(selectors(stated, vocabulary)?),
        _ => {
            let call = Record::open(stated, &CALL_KEYS)?;
            routes = Some(vec![call.required("route", located_text)?]);
            Claim::Call(expected_call(&call, &fields)?)
        }
    };
    Ok(Assertion {
        name: name.value,
        routes,
        claim,
        location: name.location,
    })
}

fn located_text(member: Member<'_>) -> Result<Setting<String>> {
    located(member, string)
}

fn words(member: Member<'_>) -> Result<String> {
    let written = string(member)?;
    if written.trim().is_empty() {
        return Err(mistyped(member, "text", "say what must stay true"));
    }
    Ok(written.trim().to_owned())
}

/// The one key that says what an assertion claims.
fn only_claim(assertion: Member<'_>) -> Result<Member<'_>> {
    let members = assertion.value.members();
    let stated = Vec::from_iter(members.filter(|member| CLAIMS.contains(&member.name)));
    match stated.as_slice() {
        [only] => Ok(*only),
        [] => Err(Failure::at(
            assertion.location(),
            "this assertion claims nothing",
            format!("give it one of {}", text::list(CLAIMS)),
        )),
        [first, second, ..] => Err(Failure::at(
            second.key.location(),
            format!("this assertion has `{}` already", first.name),
            "make it two assertions; a new `- ` starts another",
        )),
    }
}

/// Refuses a key that the claim would pass over.
fn refuse_stray_keys(assertion: Member<'_>, claim: &str) -> Result<()> {
    for member in assertion.value.members() {
        let help = match member.name {
            "unless" if claim != "never_unapproved" => "it belongs to `never_unapproved`",
            "expect" if claim != "call" => "it belongs to `call`",
            "routes" if claim == "call" => "a call names its one `route` itself",
            _ => continue,
        };
        let message = format!("`{}` cannot stand beside `{claim}`", member.name);
        return Err(Failure::at(member.key.location(), message, help));
    }
    Ok(())
}

fn exceptions(member: Member<'_>) -> Result<Vec<Exception>> {
    let mut exceptions = Vec::new();
    for entry in inputs(member)? {
        exceptions.push(Exception {
            input: entry.name.to_owned(),
            constraint: Arc::new(constraint(entry)?),
        });
    }
    Ok(exceptions)
}

fn selectors(member: Member<'_>, vocabulary: Vocabulary<'_>) -> Result<Vec<Selector>> {
    if member.value.is_object() {
        let help = "list what must not meet, as in `[{labels: [private]}, {labels: [outbound]}]`";
        return Err(mistyped(member, "a list of selectors", help));
    }
    filled_list(member, |item| selector(item, vocabulary))
}

fn expected_call(call: &Record<'_>, assertion: &Record<'_>) -> Result<ExpectedCall> {
    Ok(ExpectedCall {
        caller: Caller {
            subject: call.optional("subject", string)?,
            tenant: call.optional("tenant", string)?,
        },
        tool: call.required("tool", located_text)?,
        arguments: call.optional("args", arguments)?.unwrap_or(json!({})),
        verdict: assertion.required("expect", variant)?,
    })
}

/// Anything but a mapping is always denied, so `expect: deny` would check nothing.
fn arguments(member: Member<'_>) -> Result<Value> {
    if !member.value.is_object() {
        let help = "write them without quotes around the whole, as in `{amount: 20}`";
        return Err(mistyped(member, "a mapping", help));
    }
    data(member)
}
