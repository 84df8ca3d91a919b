//! The project's `assert` list: what a team says must stay true.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde_json::{Value, json};

use super::Setting;
use super::selector::Selector;
use crate::contract::Constraint;
use crate::decision::{Caller, Verdict};
use crate::diagnostic::Location;
use crate::text;

/// One item of `assert`.
pub struct Assertion {
    /// No two are the same.
    pub name: String,
    /// Names with `*` as a wildcard; none for every route. For a `call`, its one route.
    pub routes: Option<Vec<Setting<String>>>,
    pub claim: Claim,
    pub location: Location,
}

/// What must hold on each route of an assertion.
pub enum Claim {
    /// No such tool is visible.
    NeverSees(Selector),
    /// No call to such a tool is ALLOW, unless it fits each exception. There may be none.
    NeverUnapproved {
        tools: Selector,
        unless: Vec<Exception>,
    },
    /// For at least one of these, no call is ALLOW to any tool that it picks.
    NeverTogether(Vec<Selector>),
    Call(ExpectedCall),
}

/// One entry of `unless`.
pub struct Exception {
    pub input: String,
    pub constraint: Arc<Constraint>,
}

/// A call, and the verdict that it must get.
pub struct ExpectedCall {
    pub caller: Caller,
    /// By its name on the route.
    pub tool: Setting<String>,
    pub arguments: Value,
    pub verdict: Verdict,
}

impl Assertion {
    pub fn covers(&self, route: &str) -> bool {
        match &self.routes {
            Some(items) => items.iter().any(|item| self.names(item, route)),
            None => true,
        }
    }

    /// Whether one item of its routes stands for `route`. A call names its route exactly.
    pub fn names(&self, item: &Setting<String>, route: &str) -> bool {
        match self.claim {
            Claim::Call(_) => item.value == route,
            Claim::NeverSees(_) | Claim::NeverUnapproved { .. } | Claim::NeverTogether(_) => {
                text::matches_wildcard(&item.value, route)
            }
        }
    }

    /// The same for two assertions that differ only in name, order and spelling.
    pub fn canonical(&self) -> Value {
        let mut routes = BTreeSet::from(["*"]);
        if let Some(items) = &self.routes {
            routes = items.iter().map(|item| item.value.as_str()).collect();
        }
        let selectors = self.claim.selectors().iter();
        let selectors: BTreeSet<String> = selectors.map(Selector::to_string).collect();

        let details = match &self.claim {
            Claim::NeverSees(_) | Claim::NeverTogether(_) => Value::Null,
            Claim::NeverUnapproved { unless, .. } => {
                let entries = unless.iter().map(|it| (&it.input, &it.constraint));
                json!(BTreeMap::from_iter(entries))
            }
            Claim::Call(call) => json!([
                call.caller.subject,
                call.caller.tenant,
                call.tool.value,
                crate::value::canonical(&call.arguments),
                call.verdict,
            ]),
        };
        json!([self.claim.key(), routes, selectors, details])
    }

    /// What it claims, in one line.
    pub fn describe(&self) -> String {
        let mut words = format!("{}: ", self.claim.key());
        match &self.claim {
            Claim::NeverSees(tools) => words += &tools.to_string(),
            Claim::NeverUnapproved { tools, unless } => {
                words += &tools.to_string();
                if !unless.is_empty() {
                    words += &format!(" unless {}", Exception::describe_all(unless));
                }
            }
            Claim::NeverTogether(all) => {
                words += &Vec::from_iter(all.iter().map(Selector::to_string)).join(" with ");
            }
            Claim::Call(call) => words += &call.describe(),
        }
        if let Some(items) = &self.routes {
            let names: Vec<&str> = items.iter().map(|item| item.value.as_str()).collect();
            words += &format!(", on {}", names.join(", "));
        }
        words
    }
}

impl Claim {
    /// Its key in the project file.
    pub fn key(&self) -> &'static str {
        match self {
            Claim::NeverSees(_) => "never_sees",
            Claim::NeverUnapproved { .. } => "never_unapproved",
            Claim::NeverTogether(_) => "never_together",
            Claim::Call(_) => "call",
        }
    }

    pub fn selectors(&self) -> &[Selector] {
        match self {
            Claim::NeverSees(tools) | Claim::NeverUnapproved { tools, .. } => {
                std::slice::from_ref(tools)
            }
            Claim::NeverTogether(all) => all,
            Claim::Call(_) => &[],
        }
    }
}

impl Exception {
    pub fn describe_all(all: &[Exception]) -> String {
        let parts = all.iter().map(|it| it.constraint.describe(&it.input));
        Vec::from_iter(parts).join(" and ")
    }
}

impl ExpectedCall {
    fn describe(&self) -> String {
        let mut words = format!("{} {}", self.tool.value, self.arguments);
        if let Some(subject) = &self.caller.subject {
            words += &format!(" for subject {subject}");
        }
        if let Some(tenant) = &self.caller.tenant {
            words += &format!(" in tenant {tenant}");
        }
        words + &format!(" is {}", self.verdict.name().to_uppercase())
    }
}
