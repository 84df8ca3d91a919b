//! Reads selectors and labels. An empty one could mean "all" or "none", and is refused.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::fields::{Record, filled_list, flag, list, located, mistyped, risk, string};
use super::selector::{Criteria, Label, Selector};
use super::{Matching, Pattern};
use crate::diagnostic::{Failure, Result};
use crate::openapi::METHODS;
use crate::source::Member;
use crate::text;

const KEYS: [&str; 7] = [
    "scopes", "tools", "methods", "risk", "labels", "writes", "not",
];

/// The selector of each of a project's labels, by the label's name.
pub type Labels = BTreeMap<String, Arc<Selector>>;

/// What the project's selectors may use.
#[derive(Clone, Copy)]
pub(super) struct Vocabulary<'a> {
    pub matching: Matching,
    /// None inside a label, whose selector may use no other.
    pub labels: Option<&'a Labels>,
}

pub(super) fn label(member: Member<'_>, matching: Matching) -> Result<Selector> {
    let vocabulary = Vocabulary {
        matching,
        labels: None,
    };
    selector(member, vocabulary)
}

pub(super) fn selector(member: Member<'_>, vocabulary: Vocabulary<'_>) -> Result<Selector> {
    let alternatives = if member.value.items().len() > 0 {
        list(member, |item| criteria(item, vocabulary))?
    } else {
        vec![criteria(member, vocabulary)?]
    };
    Ok(Selector {
        alternatives,
        location: member.location(),
    })
}

fn criteria(member: Member<'_>, vocabulary: Vocabulary<'_>) -> Result<Criteria> {
    let help = "say what it picks, as in `{tools: [getOrder]}` or `{scopes: [order.*]}`";
    if member.value.is_object() && member.value.members().len() == 0
        || member.value.is_array() && member.value.items().len() == 0
    {
        let message = format!("`{}` has an empty selector", member.name);
        return Err(Failure::at(member.location(), message, help));
    }
    if !member.value.is_object() {
        return Err(mistyped(member, "a selector or a list of them", help));
    }

    let fields = Record::open(member, &KEYS)?;
    let scope = |item| Pattern::parse(&string(item)?, vocabulary.matching, Some(item.location()));
    let tool = |item| located(item, string);
    let label = |item| label_named(item, vocabulary);
    Ok(Criteria {
        scopes: fields.optional("scopes", |all| filled_list(all, scope))?,
        tools: fields.optional("tools", |all| filled_list(all, tool))?,
        methods: fields.optional("methods", |all| filled_list(all, method))?,
        risks: fields.optional("risk", |all| filled_list(all, risk))?,
        labels: fields.optional("labels", |all| filled_list(all, label))?,
        writes: fields.optional("writes", flag)?,
        not: fields.optional("not", |other| selector(other, vocabulary).map(Box::new))?,
    })
}

fn method(member: Member<'_>) -> Result<&'static str> {
    let written = string(member)?;
    for known in METHODS {
        if known.eq_ignore_ascii_case(&written) {
            return Ok(known);
        }
    }
    let methods = text::list(METHODS);
    Err(Failure::at(
        member.location(),
        format!("there is no HTTP method `{written}`; the methods are {methods}"),
        text::suggest(
            &written,
            METHODS,
            "choose one of them, in upper or lower case",
        ),
    ))
}

fn label_named(member: Member<'_>, vocabulary: Vocabulary<'_>) -> Result<Label> {
    let name = string(member)?;
    let Some(labels) = vocabulary.labels else {
        return Err(Failure::at(
            member.location(),
            "a label's own selector cannot use `labels`",
            format!("repeat the selector of `{name}` here, or share it with a YAML anchor"),
        ));
    };
    let Some(selector) = labels.get(&name).cloned() else {
        let known = labels.keys().map(String::as_str);
        let help = text::suggest(&name, known, "define it under the top-level key `labels`");
        let mut message = format!("there is no label `{name}`");
        if !labels.is_empty() {
            message += &format!("; the labels are {}", text::list(labels.keys()));
        }
        return Err(Failure::at(member.location(), message, help));
    };
    Ok(Label { name, selector })
}
