//! Selectors, which pick operations for labels, `only`, `except` and a rule's `match`.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;

use super::{Pattern, Setting};
use crate::acc::Risk;
use crate::diagnostic::Location;
use crate::text;

/// Picks an operation if any of its alternatives does. It has at least one.
#[derive(Clone)]
pub struct Selector {
    pub(super) alternatives: Vec<Criteria>,
    pub location: Location,
}

/// One mapping of a selector. Every key that is given must hold, and any item of a list will do.
#[derive(Clone)]
pub(super) struct Criteria {
    pub scopes: Option<Vec<Pattern>>,
    pub tools: Option<Vec<Setting<String>>>,
    /// In lower case.
    pub methods: Option<Vec<&'static str>>,
    pub risks: Option<Vec<Risk>>,
    pub labels: Option<Vec<Label>>,
    pub writes: Option<bool>,
    pub not: Option<Box<Selector>>,
}

/// A label that a selector uses.
#[derive(Clone)]
pub(super) struct Label {
    pub name: String,
    pub selector: Arc<Selector>,
}

/// All that a selector can ask of a declared operation.
pub struct Profile<'a> {
    /// With the spec's prefix, and before any `rename`.
    pub name: &'a str,
    pub scope: &'a str,
    pub method: &'a str,
    pub risk: Risk,
    pub writes: bool,
}

/// An item of `tools` or `scopes`, and how a selector comes to use it.
#[derive(Clone, Copy)]
pub struct Item<'a> {
    pub named: Named<'a>,
    pub is_under_not: bool,
    pub is_in_label: bool,
}

/// What an item names.
#[derive(Clone, Copy)]
pub enum Named<'a> {
    Tools(&'a Setting<String>),
    Scopes(&'a Pattern),
}

impl Selector {
    pub fn picks(&self, operation: &Profile<'_>) -> bool {
        self.alternatives.iter().any(|one| one.hold_for(operation))
    }

    /// The items of `tools` that name one operation, which the selector still does not pick.
    pub fn tools_ruled_out<'p>(
        &self,
        profile_of: &dyn Fn(&str) -> Option<Profile<'p>>,
    ) -> Vec<&Setting<String>> {
        let mut ruled_out = Vec::new();
        for criteria in &self.alternatives {
            for name in criteria.tools.iter().flatten() {
                if profile_of(&name.value).is_some_and(|it| !self.picks(&it)) {
                    ruled_out.push(name);
                }
            }
            if let Some(other) = &criteria.not {
                ruled_out.extend(other.tools_ruled_out(profile_of));
            }
        }
        ruled_out
    }

    /// Every item of `tools` and `scopes` that it uses, directly or through a label.
    pub fn items(&self) -> Vec<Item<'_>> {
        let mut items = Vec::new();
        for criteria in &self.alternatives {
            criteria.add_items(&mut items);
        }
        items
    }
}

impl Criteria {
    fn hold_for(&self, operation: &Profile<'_>) -> bool {
        // Each field is named, so that a new key is not forgotten here.
        let Criteria {
            scopes,
            tools,
            methods,
            risks,
            labels,
            writes,
            not,
        } = self;

        any_of(scopes, |pattern| pattern.matches(operation.scope))
            && any_of(tools, |name| {
                text::matches_wildcard(&name.value, operation.name)
            })
            && any_of(methods, |name| name.eq_ignore_ascii_case(operation.method))
            && any_of(risks, |risk| *risk == operation.risk)
            && any_of(labels, |label| label.selector.picks(operation))
            && writes.is_none_or(|writes| writes == operation.writes)
            && not.as_ref().is_none_or(|other| !other.picks(operation))
    }

    fn add_items<'a>(&'a self, items: &mut Vec<Item<'a>>) {
        let tools = self.tools.iter().flatten().map(Named::Tools);
        let scopes = self.scopes.iter().flatten().map(Named::Scopes);
        for named in tools.chain(scopes) {
            items.push(Item {
                named,
                is_under_not: false,
                is_in_label: false,
            });
        }
        for label in self.labels.iter().flatten() {
            for mut item in label.selector.items() {
                item.is_in_label = true;
                items.push(item);
            }
        }
        if let Some(other) = &self.not {
            for mut item in other.items() {
                item.is_under_not = true;
                items.push(item);
            }
        }
    }
}

/// Much as it is written, but sorted. So two selectors that differ only in order read the same.
impl fmt::Display for Selector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let all = self.alternatives.iter();
        let written: BTreeSet<String> = all.map(Criteria::to_string).collect();
        match Vec::from_iter(written).as_slice() {
            [only] => f.write_str(only),
            several => write!(f, "[{}]", several.join(", ")),
        }
    }
}

impl fmt::Display for Criteria {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Criteria {
            scopes,
            tools,
            methods,
            risks,
            labels,
            writes,
            not,
        } = self;

        let mut keys: Vec<String> = Vec::new();
        keys.extend(written("scopes", scopes, |it| it.text.clone()));
        keys.extend(written("tools", tools, |it| it.value.clone()));
        keys.extend(written("methods", methods, |it| it.to_uppercase()));
        keys.extend(written("risk", risks, |it| it.name().to_owned()));
        keys.extend(written("labels", labels, |it| it.name.clone()));
        if let Some(writes) = writes {
            keys.push(format!("writes: {writes}"));
        }
        if let Some(other) = not {
            keys.push(format!("not: {other}"));
        }
        write!(f, "{{{}}}", keys.join(", "))
    }
}

/// One key with its items, if it is given. An item that could be read as two is quoted.
fn written<T>(key: &str, items: &Option<Vec<T>>, name: impl Fn(&T) -> String) -> Option<String> {
    let mut names: BTreeSet<String> = BTreeSet::new();
    for item in items.as_ref()? {
        let name = name(item);
        if name.contains([',', '[', ']', '{', '}', '"']) {
            names.insert(serde_json::Value::from(name).to_string());
        } else {
            names.insert(name);
        }
    }
    Some(format!("{key}: [{}]", Vec::from_iter(names).join(", ")))
}

/// Whether a key was left out, or one of its items holds.
fn any_of<T>(items: &Option<Vec<T>>, holds: impl Fn(&T) -> bool) -> bool {
    items.as_ref().is_none_or(|items| items.iter().any(holds))
}
