//! A route's `rules`, each of which narrows some of its tools.

use std::fmt;
use std::sync::Arc;

use super::Setting;
use super::selector::Selector;
use crate::contract::{Ceiling, Constant, Constraint, Returns};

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

impl Clause {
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
