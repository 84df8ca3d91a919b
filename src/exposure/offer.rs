//! A tool as one route sees it.

use std::borrow::Cow;

use serde_json::Value;

use super::Bound;
use crate::catalog::{Argument, Tool};
use crate::policy::{Route, SubjectMode};
use crate::schema::{Audience, Validator};

#[derive(Clone)]
pub struct Offer<'a> {
    pub tool: Tool<'a>,
    pub route: &'a Route,
    pub bound: Vec<Bound<'a>>,
    /// The arguments without the bound inputs.
    pub schema: Cow<'a, Value>,
}

impl<'a> Offer<'a> {
    pub fn is_held_at_risk(&self) -> bool {
        self.route
            .hold_at_risk
            .is_some_and(|level| self.tool.interface.risk >= level)
    }

    pub fn is_always_held(&self) -> bool {
        self.tool.declaration.needs_approval || self.is_held_at_risk()
    }

    pub fn needs_subject(&self) -> bool {
        self.tool.declaration.needs_subject || self.route.subject == SubjectMode::Required
    }

    /// When a call needs approval, in a few words; none if never.
    pub fn approval_summary(&self) -> Option<String> {
        let conditions: Vec<String> = self
            .tool
            .interface
            .rules
            .iter()
            .map(|rule| rule.condition.to_string())
            .collect();
        match conditions.is_empty() {
            _ if self.is_always_held() => Some("always".to_owned()),
            true => None,
            false => Some(format!("if {}", conditions.join(" or "))),
        }
    }

    /// The arguments that the model supplies.
    pub fn arguments(&self) -> impl Iterator<Item = &'a Argument> {
        let is_bound = |argument: &Argument| {
            self.bound
                .iter()
                .any(|bound| bound.path == [argument.name.as_str()])
        };
        self.tool
            .arguments()
            .list
            .iter()
            .filter(move |argument| !is_bound(argument))
    }

    pub fn input_schema(&self) -> Value {
        self.tool.definitions().emit(&self.schema, Audience::Model)
    }

    pub fn validator(&self) -> Validator {
        Validator::new(self.tool.definitions(), &self.schema)
    }

    /// Takes any values for bound inputs out of arguments that were written for the tool as a whole.
    pub fn without_bound(&self, mut arguments: Value) -> Value {
        self.bound
            .iter()
            .for_each(|bound| crate::value::remove(&mut arguments, &bound.path));
        arguments
    }

    /// The guidance examples that are valid calls on this route.
    pub fn examples(&self) -> Vec<Value> {
        let written = self.tool.declaration.examples.iter();
        let mut examples: Vec<Value> = written
            .map(|(example, _)| self.without_bound(self.tool.arguments().translate(example)))
            .collect();
        if !examples.is_empty() {
            let validator = self.validator();
            examples.retain(|example| validator.accepts(example));
        }
        examples
    }
}
