//! Takes the inputs that a route fills from trusted context out of a tool.

use std::sync::Arc;

use foldhash::HashSet;
use serde_json::Value;

use super::reason::{Obstacle, Reason};
use crate::catalog::Tool;
use crate::contract::{Binding, BoundInput, Found, Naming, Schema};
use crate::openapi::Place;
use crate::policy::Bind;
use crate::schema::{self, Definitions, Types};

/// How many shared schemas may be copied to take one input out.
const MAX_COPIES: usize = 1000;

pub(super) fn apply<'a>(tool: Tool<'_>, binds: &'a [Bind]) -> Result<Binding, Reason<'a>> {
    let mut binder = Binder {
        tool,
        inputs: Vec::new(),
        remainder: None,
    };
    for bind in binds {
        if let Err(obstacle) = binder.bind(bind) {
            return Err(Reason::Unbindable(bind, obstacle));
        }
    }

    let mut inputs = binder.inputs;
    inputs.sort_by(|a, b| a.path.cmp(&b.path));
    let definitions = &tool.arguments().schema.definitions;
    let as_schema = |root| Arc::new(Schema::new(root, definitions.clone()));
    Ok(Binding {
        inputs,
        remainder: binder.remainder.map(as_schema),
    })
}

struct Binder<'a> {
    tool: Tool<'a>,
    inputs: Vec<BoundInput>,
    /// A copy of the arguments' schema, made when the first input is taken out.
    remainder: Option<Value>,
}

impl Binder<'_> {
    /// Binds every input that the key names. A tool may have none.
    fn bind(&mut self, bind: &Bind) -> Result<(), Obstacle> {
        let first_name = bind.key.split('.').next().unwrap_or_default();
        for field in &self.tool.interface.opaque_fields {
            if Naming::Loose.matches(Place::Body, field, first_name) {
                return Err(Obstacle::OpaqueBody);
            }
        }

        let arguments = self.tool.arguments();
        for found in arguments.find(&bind.key, Naming::Loose) {
            check_fillable(&arguments.schema, &found)?;
            match self.inputs.iter().find(|bound| bound.path == found.path) {
                Some(earlier) if earlier.from == bind.from => {}
                Some(_) => return Err(Obstacle::BoundTwice),
                None => self.take_out(found.path, bind)?,
            }
        }
        Ok(())
    }

    fn take_out(&mut self, path: Vec<String>, bind: &Bind) -> Result<(), Obstacle> {
        let arguments = self.tool.arguments();
        let definitions = arguments.definitions();
        let (Some(argument), Some(name)) = (arguments.at(&path), path.last()) else {
            return Err(Obstacle::NoHolder);
        };

        let whole = &arguments.schema.root;
        let remainder = self.remainder.get_or_insert_with(|| whole.clone());
        let mut copies_left = MAX_COPIES;
        if !definitions.forbid(remainder, &path, &mut copies_left) {
            return Err(Obstacle::TooManyBranches);
        }
        let is_body_field = argument.place == Place::Body && !bind.key.contains('.');
        if is_body_field && recurs(definitions, remainder, name) {
            return Err(Obstacle::Recursive);
        }

        self.inputs.push(BoundInput {
            argument: argument.clone(),
            path,
            from: bind.from,
        });
        Ok(())
    }
}

/// An id can only go where there is one plain value, in an object.
fn check_fillable(schema: &Schema, found: &Found) -> Result<(), Obstacle> {
    if found.is_inside_array {
        return Err(Obstacle::InsideArray);
    }
    let definitions = &schema.definitions;
    let types = definitions.intended_at(&schema.root, &found.path).types;
    if !types.intersects(Types::STRING | Types::NUMBER | Types::BOOLEAN) {
        return Err(Obstacle::NotScalar);
    }
    for depth in 1..found.path.len() {
        let holder = definitions.possible_at(&schema.root, &found.path[..depth]);
        if !holder.types.contains(Types::OBJECT) {
            return Err(Obstacle::NoHolder);
        }
    }
    Ok(())
}

/// Whether a shared schema that is still under `root` declares `name` and contains itself.
fn recurs(definitions: &Definitions, root: &Value, name: &str) -> bool {
    let references = |schema| {
        let reachable = definitions.reachable(schema).into_iter();
        reachable.filter_map(schema::reference)
    };
    for index in references(root).collect::<HashSet<usize>>() {
        let shared = &definitions.all[index].schema;
        if schema::declares(&definitions.conjuncts(&[shared]), name)
            && references(shared).any(|inner| inner == index)
        {
            return true;
        }
    }
    false
}
