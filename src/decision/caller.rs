//! Who a call is made for, and the values that bound inputs take from that.

use serde_json::Value;

use super::reason::{Code, Reason};
use super::withheld;
use crate::contract::{BoundInput, Schema, Source, Terms, Trusted};
use crate::schema::Validator;
use crate::value;

/// The trusted context of a call. It never comes from the model.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Caller {
    pub subject: Option<String>,
    pub tenant: Option<String>,
}

impl Caller {
    /// Whether `text` can be meant as an id, and is no slip such as an unset shell variable.
    pub fn is_id(text: &str) -> bool {
        !text.is_empty() && text.trim() == text && !text.contains(char::is_control)
    }

    pub fn id(&self, from: Trusted) -> Option<&str> {
        match from {
            Trusted::Subject => self.subject.as_deref(),
            Trusted::Tenant => self.tenant.as_deref(),
        }
    }
}

/// An input that is filled from the caller, ready for any caller.
pub(super) struct Slot {
    pub input: BoundInput,
    from: Trusted,
    schema: Schema,
    validator: Validator,
}

impl Slot {
    /// None for a pin, which is the same for every caller.
    pub fn new(terms: &Terms, input: &BoundInput) -> Option<Slot> {
        let Source::Caller(from) = input.from else {
            return None;
        };
        let schema = terms.arguments.schema.part_at(&input.path);
        Some(Slot {
            input: input.clone(),
            from,
            validator: schema.validator(),
            schema,
        })
    }

    /// The caller's id as the type that the input has. An id is never rewritten: `007` is no
    /// number.
    pub fn value_for(&self, caller: &Caller) -> Result<Value, Reason> {
        let from = self.from.name();
        let Some(id) = caller.id(self.from) else {
            let input = self.input.input();
            let message =
                format!("`{input}` is filled from the caller's {from}, but no {from} was given");
            return Err(Reason::new(Code::ContextMissing, message));
        };

        let as_text = Value::from(id);
        if self.accepts(&as_text) {
            return Ok(as_text);
        }
        if let Ok(typed @ (Value::Number(_) | Value::Bool(_))) = serde_json::from_str(id)
            && value::canonical(&typed) == id
            && self.accepts(&typed)
        {
            return Ok(typed);
        }
        let message = format!("the {from} is not a valid `{}`", self.input.input());
        Err(Reason::new(Code::ContextInvalid, message))
    }

    fn accepts(&self, candidate: &Value) -> bool {
        value::has_only_tractable_numbers(candidate)
            && self.validator.accepts(candidate)
            && withheld::inspect(&self.schema, &self.validator, candidate).is_empty()
    }
}
