//! Takes the inputs that a route fills in or leaves out from a tool's schema.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde_json::{Value, json};

use super::names::inputs_named;
use super::reason::{Obstacle, Reason};
use crate::catalog::Tool;
use crate::contract::{Argument, Binding, BoundInput, ClosedBody, Schema, Source};
use crate::openapi::Place;
use crate::policy::Bind;
use crate::schema::{self, Definitions, Types};

/// How many shared schemas may be copied to take one input out.
const MAX_COPIES: usize = 1000;

/// A [`Binding`] while it is being made.
pub(super) struct Binder<'a> {
    tool: Tool<'a>,
    inputs: Vec<BoundInput>,
    omitted: Vec<Vec<String>>,
    closed_body: Option<ClosedBody>,
    /// A copy of the arguments' schema, made when it is first edited.
    remainder: Option<Value>,
}

impl<'a> Binder<'a> {
    /// Starts with a route's `bind`.
    pub fn new(tool: Tool<'a>, binds: &'a [Bind]) -> Result<Binder<'a>, Reason<'a>> {
        let mut binder = Binder {
            tool,
            inputs: Vec::new(),
            omitted: Vec::new(),
            closed_body: None,
            remainder: None,
        };
        for bind in binds {
            if let Err(obstacle) = binder.fill(&bind.key, &Source::Caller(bind.from)) {
                return Err(Reason::Unbindable(bind, obstacle));
            }
        }
        Ok(binder)
    }

    /// Fills every input that the key names.
    pub fn fill(&mut self, key: &str, from: &Source) -> Result<(), Obstacle> {
        for found in inputs_named(self.tool, key)? {
            check_fillable(&self.tool.arguments().schema, &found.path, from)?;
            if !self.is_filled(&found.path, from)? {
                self.take_out(found.path, key, from)?;
            }
        }
        Ok(())
    }

    pub fn fills(&self, path: &[String]) -> bool {
        self.inputs.iter().any(|bound| bound.path == path)
    }

    pub fn fills_inside(&self, path: &[String]) -> bool {
        self.inputs.iter().any(|bound| bound.path.starts_with(path))
    }

    /// What the model must give of the object at `holder`, in the branches that the pins leave.
    pub fn required_in(&self, holder: &[String]) -> BTreeSet<String> {
        let whole = &self.tool.arguments().schema.root;
        let offered = self.remainder.as_ref().unwrap_or(whole);
        self.tool
            .definitions()
            .possible_at(offered, holder)
            .required
    }

    /// Records an input that `arguments` leaves out.
    pub fn note_omitted(&mut self, path: Vec<String>) {
        self.omitted.push(path);
    }

    /// Whether the input is filled from `from` already. It is an error if something else fills it.
    fn is_filled(&self, path: &[String], from: &Source) -> Result<bool, Obstacle> {
        for earlier in &self.inputs {
            if earlier.path == path && earlier.from == *from {
                return Ok(true);
            }
            // A pin may be a whole object, and so replace what is filled in under it.
            let overlaps = earlier.path.starts_with(path) || path.starts_with(&earlier.path);
            if earlier.path == path || (overlaps && matches!(from, Source::Pin(_))) {
                return Err(Obstacle::BoundTwice);
            }
        }
        Ok(false)
    }

    fn take_out(&mut self, path: Vec<String>, key: &str, from: &Source) -> Result<(), Obstacle> {
        let arguments = self.tool.arguments();
        let (Some(argument), Some(name)) = (arguments.at(&path), path.last()) else {
            return Err(Obstacle::NoHolder);
        };

        if let Source::Pin(constant) = from {
            self.choose_branches(&path, &constant.value())?;
        }
        self.forbid(&path)?;
        let is_body_field = argument.place == Place::Body && !key.contains('.');
        if is_body_field && recurs(arguments.definitions(), self.remainder(), name) {
            return Err(Obstacle::Recursive);
        }

        self.inputs.push(BoundInput {
            argument: argument.clone(),
            path,
            from: from.clone(),
        });
        Ok(())
    }

    /// Keeps only the branches of unions that a pin leaves possible.
    fn choose_branches(&mut self, path: &[String], pin: &Value) -> Result<(), Obstacle> {
        let definitions = self.tool.definitions();
        let mut copies_left = MAX_COPIES;
        if definitions.choose_branches(self.remainder(), path, pin, &mut copies_left) {
            Ok(())
        } else {
            Err(Obstacle::TooManyBranches)
        }
    }

    /// Takes the property at `path` out of what the model is offered.
    pub fn forbid(&mut self, path: &[String]) -> Result<(), Obstacle> {
        let definitions = self.tool.definitions();
        let mut copies_left = MAX_COPIES;
        if !definitions.forbid(self.remainder(), path, &mut copies_left) {
            return Err(Obstacle::TooManyBranches);
        }
        schema::remove_from_samples(self.remainder(), path);
        Ok(())
    }

    /// Makes a whole body an object in which the model may give no keys but `kept`.
    pub fn close_body(&mut self, body: &Argument, kept: BTreeSet<String>) {
        let mut closing = json!({"propertyNames": false});
        if !kept.is_empty() {
            closing["propertyNames"] = json!({"enum": kept});
        }
        // The items of a list could hold the fields again.
        let schema = self.tool.arguments().schema_of(body);
        let possible = self.tool.definitions().possible_at(schema, &[]);
        if possible.types.contains(Types::ARRAY) {
            closing["type"] = "object".into();
        }

        let mut keys = kept;
        for bound in self.inputs.iter().filter(|it| it.argument == *body) {
            keys.extend(bound.path.get(1).cloned());
        }
        self.closed_body = Some(ClosedBody {
            argument: body.name.clone(),
            keys,
        });

        let offered = &mut self.remainder()["properties"][&body.name];
        let mut keywords = schema::into_keywords(offered.take());
        schema::push(&mut keywords, "allOf", closing);
        *offered = Value::Object(keywords);
    }

    /// The schema that the model will be offered.
    fn remainder(&mut self) -> &mut Value {
        let whole = &self.tool.arguments().schema.root;
        self.remainder.get_or_insert_with(|| whole.clone())
    }

    pub fn finish(mut self) -> Binding {
        self.inputs.sort_by(|a, b| a.path.cmp(&b.path));
        self.omitted.sort();
        let definitions = &self.tool.arguments().schema.definitions;
        let as_schema = |root| Arc::new(Schema::new(root, definitions.clone()));
        Binding {
            inputs: self.inputs,
            omitted: self.omitted,
            closed_body: self.closed_body,
            remainder: self.remainder.map(as_schema),
        }
    }
}

/// A value can only go into an object, and an id only where there is one plain value.
fn check_fillable(schema: &Schema, path: &[String], from: &Source) -> Result<(), Obstacle> {
    let definitions = &schema.definitions;
    match from {
        Source::Caller(_) => {
            let types = definitions.intended_at(&schema.root, path).types;
            if !types.intersects(Types::STRING | Types::NUMBER | Types::BOOLEAN) {
                return Err(Obstacle::NotScalar);
            }
        }
        Source::Pin(constant) => {
            if !schema.may_take(path, &constant.value()) {
                return Err(Obstacle::RefusesPin);
            }
        }
    }
    for depth in 1..path.len() {
        let holder = definitions.possible_at(&schema.root, &path[..depth]);
        if !holder.types.contains(Types::OBJECT) {
            return Err(Obstacle::NoHolder);
        }
    }
    Ok(())
}

/// Whether a shared schema that is still under `root` declares `name` and contains itself.
fn recurs(definitions: &Definitions, root: &Value, name: &str) -> bool {
    for index in definitions.reached_by(root) {
        let shared = &definitions.all[index].schema;
        if definitions.is_recursive(index)
            && schema::declares(&definitions.conjuncts(&[shared]), name)
        {
            return true;
        }
    }
    false
}
