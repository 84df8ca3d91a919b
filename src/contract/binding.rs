//! The inputs that a route takes out of the model's hands.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;

use serde::Serialize;
use serde_json::Value;
use strum::{IntoStaticStr, VariantArray};

use super::arguments::Argument;
use super::schema::Schema;
use crate::value;

/// The inputs that the route fills in or leaves out, and what is left for the model.
#[derive(Clone, Default, PartialEq, Eq, Serialize)]
pub struct Binding {
    /// Those that `bind` and `pin` fill in, sorted by path.
    pub inputs: Vec<BoundInput>,
    /// The paths of those that `arguments` leaves out, sorted.
    pub omitted: Vec<Vec<String>>,
    /// None unless `arguments` trims a whole body.
    pub closed_body: Option<ClosedBody>,
    /// The arguments' schema without what is taken out; none if it is the whole schema.
    pub remainder: Option<Arc<Schema>>,
}

/// A whole body that `arguments` trims. It refuses every other key, declared or not.
#[derive(Clone, PartialEq, Eq, Serialize)]
pub struct ClosedBody {
    pub argument: String,
    /// The keys that the model may give, and those that the route fills in.
    pub keys: BTreeSet<String>,
}

/// An input that the route fills in, so that the model cannot choose it.
#[derive(Clone, PartialEq, Eq, Serialize)]
pub struct BoundInput {
    /// The argument that is, or holds, the input.
    pub argument: Argument,
    /// The argument's name, then property names.
    pub path: Vec<String>,
    pub from: Source,
}

/// What a bound input is filled from.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub enum Source {
    Caller(Trusted),
    Pin(Constant),
}

/// A part of a call's trusted context.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, IntoStaticStr, VariantArray,
)]
#[strum(serialize_all = "lowercase")]
pub enum Trusted {
    Subject,
    Tenant,
}

/// A JSON value, kept as canonical text so that equal values are equal here too.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct Constant(Arc<str>);

impl Binding {
    /// The paths of the inputs that are filled in or left out.
    pub fn taken_out(&self) -> impl Iterator<Item = &Vec<String>> {
        let filled = self.inputs.iter().map(|bound| &bound.path);
        filled.chain(&self.omitted)
    }

    /// Whether the model may not give the input at `path`, because it or its holder is taken out.
    pub fn withholds(&self, path: &[String]) -> bool {
        self.omits(path) || self.inputs.iter().any(|it| path.starts_with(&it.path))
    }

    /// Whether `arguments` leaves out the input at `path`, or its holder.
    pub fn omits(&self, path: &[String]) -> bool {
        if let (Some(body), [argument, key, ..]) = (&self.closed_body, path)
            && body.argument == *argument
            && !body.keys.contains(key)
        {
            return true;
        }
        self.omitted.iter().any(|omitted| path.starts_with(omitted))
    }

    /// Whether no request holds the input at `path`. One that is left out may hold a bound one.
    pub fn never_sends(&self, path: &[String]) -> bool {
        let overlaps = |it: &BoundInput| it.path.starts_with(path) || path.starts_with(&it.path);
        self.omits(path) && !self.inputs.iter().any(overlaps)
    }

    /// The inputs that are filled from the caller's subject or tenant.
    pub fn filled_from(&self, from: Trusted) -> impl Iterator<Item = &BoundInput> {
        let inputs = self.inputs.iter();
        inputs.filter(move |bound| bound.from == Source::Caller(from))
    }

    /// The value that the input at `path` is pinned to, if it is.
    pub fn pin_at(&self, path: &[String]) -> Option<Value> {
        let bound = self.inputs.iter().find(|bound| bound.path == path)?;
        match &bound.from {
            Source::Pin(constant) => Some(constant.value()),
            Source::Caller(_) => None,
        }
    }

    /// Writes each pinned value into a call.
    pub fn put_pins(&self, call: &mut Value) {
        for bound in &self.inputs {
            if let Source::Pin(constant) = &bound.from {
                value::put(call, &bound.path, constant.value());
            }
        }
    }

    /// Takes what the model may not give out of arguments that were written for the whole tool.
    pub fn strip(&self, mut arguments: Value) -> Value {
        for path in self.taken_out() {
            value::remove(&mut arguments, path);
        }
        arguments
    }
}

impl BoundInput {
    /// The input with its place, as in `query.filter.owner`.
    pub fn describe(&self) -> String {
        self.argument.describe(&self.path)
    }

    /// The input's dotted name within its place, as in `filter.owner`.
    pub fn input(&self) -> String {
        match self.describe().split_once('.') {
            Some((_place, name)) => name.to_owned(),
            None => String::new(),
        }
    }
}

/// Completes "the input is …".
impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Source::Caller(from) => write!(f, "filled from the {}", from.name()),
            Source::Pin(constant) => write!(f, "pinned to `{constant}`"),
        }
    }
}

impl Trusted {
    pub fn name(self) -> &'static str {
        self.into()
    }
}

impl Constant {
    pub fn new(given: &Value) -> Constant {
        Constant(value::canonical(given).into())
    }

    pub fn value(&self) -> Value {
        // It was written from a value, so it reads back.
        serde_json::from_str(&self.0).unwrap_or_default()
    }
}

impl fmt::Display for Constant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
