//! A route's `rules`, each of which narrows some of its tools.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;

use serde_json::{Value, json};

use super::Setting;
use super::selector::Selector;
use crate::contract::{Ceiling, Constant, Constraint, Returns};
use crate::{text, value};

/// One item of `rules`.
#[derive(Clone)]
pub struct RouteRule {
    /// Its `match`. With none, each clause applies to the tools that have that clause's input.
    pub selector: Option<Selector>,
    /// At least one.
    pub clauses: Vec<Setting<Clause>>,
}

/// One thing that a rule does. `pin: {a: 1, b: 2}` is two of them.
#[derive(Clone)]
pub enum Clause {
    Pin {
        input: String,
        value: Constant,
    },
    DenyUnless {
        input: String,
        constraint: Arc<Constraint>,
    },
    HoldUnless {
        input: String,
        constraint: Arc<Constraint>,
    },
    Hold,
    Total {
        input: String,
        ceiling: Ceiling,
    },
    /// The optional inputs that stay.
    Arguments(Vec<String>),
    Rename(String),
    Description(String),
    Returns(Returns),
}

impl RouteRule {
    /// All but its `match`. It is the same for two rules that differ only in order and spelling.
    pub fn canonical_clauses(&self) -> BTreeSet<String> {
        let clauses = self.clauses.iter();
        clauses.map(|clause| clause.value.canonical()).collect()
    }

    /// Whether it only renames or describes, and so holds no call back.
    pub fn is_only_wording(&self) -> bool {
        let mut clauses = self.clauses.iter().map(|clause| &clause.value);
        clauses.all(|clause| matches!(clause, Clause::Rename(_) | Clause::Description(_)))
    }
}

/// In one line, as in `for {labels: [money]}: hold every call`.
impl fmt::Display for RouteRule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(selector) = &self.selector {
            write!(f, "for {selector}: ")?;
        }
        let clauses = self.clauses.iter().map(|clause| clause.value.describe());
        f.write_str(&Vec::from_iter(clauses).join("; "))
    }
}

impl Clause {
    /// Its key and its value, in a few words.
    pub fn describe(&self) -> String {
        format!("{} {self}", self.key())
    }

    /// The same for two clauses that differ only in order and spelling.
    pub fn canonical(&self) -> String {
        let details = match self {
            Clause::Pin { value, .. } => json!(value),
            Clause::DenyUnless { constraint, .. } | Clause::HoldUnless { constraint, .. } => {
                json!(constraint)
            }
            Clause::Hold => Value::Null,
            Clause::Total { ceiling, .. } => json!(ceiling),
            Clause::Arguments(names) => json!(BTreeSet::from_iter(names)),
            Clause::Rename(text) | Clause::Description(text) => json!(text),
            Clause::Returns(returns) => json!(returns),
        };
        let input = self.input().map(text::fold);
        value::canonical(&json!([self.key(), input, details]))
    }

    /// The name of the one input that it is about, if there is one.
    pub fn input(&self) -> Option<&str> {
        match self {
            Clause::Pin { input, .. }
            | Clause::DenyUnless { input, .. }
            | Clause::HoldUnless { input, .. }
            | Clause::Total { input, .. } => Some(input),
            Clause::Hold
            | Clause::Arguments(_)
            | Clause::Rename(_)
            | Clause::Description(_)
            | Clause::Returns(_) => None,
        }
    }

    /// Its key in the project file.
    pub fn key(&self) -> &'static str {
        match self {
            Clause::Pin { .. } => "pin",
            Clause::DenyUnless { .. } => "deny_unless",
            Clause::HoldUnless { .. } => "hold_unless",
            Clause::Hold => "hold",
            Clause::Total { .. } => "total",
            Clause::Arguments(_) => "arguments",
            Clause::Rename(_) => "rename",
            Clause::Description(_) => "description",
            Clause::Returns(_) => "returns",
        }
    }
}

/// What follows its key, in a few words.
impl fmt::Display for Clause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Clause::Pin { input, value } => write!(f, "{input} = {value}"),
            Clause::DenyUnless { input, constraint } | Clause::HoldUnless { input, constraint } => {
                f.write_str(&constraint.describe(input))
            }
            Clause::Hold => f.write_str("every call"),
            Clause::Total { input, ceiling } => write!(f, "{input}, at most {ceiling}"),
            Clause::Arguments(names) => write!(f, "[{}]", names.join(", ")),
            Clause::Rename(text) | Clause::Description(text) => f.write_str(text),
            Clause::Returns(returns) => write!(f, "[{}]", returns.dotted().join(", ")),
        }
    }
}
