//! Takes the inputs that a route fills from trusted context out of a tool.

use std::borrow::Cow;

use serde_json::{Value, json};

use super::{Offer, Reason};
use crate::catalog::{Argument, Naming, Tool};
use crate::openapi::Place;
use crate::policy::{Bind, Route, Trusted};
use crate::schema::{self, Definitions, Types};

/// How many shared schemas may be copied to take one input out.
const MAX_COPIES: usize = 1000;

#[derive(Clone)]
pub struct Bound<'a> {
    pub argument: &'a Argument,
    /// The argument's name, then property names.
    pub path: Vec<String>,
    pub from: Trusted,
    /// What the trusted value must satisfy.
    pub schema: Value,
}

impl Bound<'_> {
    /// The input's dotted name within its place.
    pub fn input(&self) -> String {
        let described = self.argument.describe(&self.path);
        described
            .split_once('.')
            .map(|(_, name)| name.to_owned())
            .unwrap_or_default()
    }
}

pub(super) fn apply<'a>(tool: Tool<'a>, route: &'a Route) -> Result<Offer<'a>, Reason<'a>> {
    let mut offer = Offer {
        tool,
        route,
        bound: Vec::new(),
        schema: Cow::Borrowed(&tool.arguments().schema),
    };
    for bind in &route.binds {
        remove(&mut offer, bind).map_err(|cause| Reason::Unbindable(bind, cause))?;
    }
    offer.bound.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(offer)
}

fn remove(offer: &mut Offer<'_>, bind: &Bind) -> Result<(), &'static str> {
    let (arguments, definitions) = (offer.tool.arguments(), offer.tool.definitions());
    let first = bind.key.split('.').next().unwrap_or_default();
    if arguments
        .body
        .iter()
        .flat_map(|body| &body.opaque_fields)
        .any(|field| Naming::Loose.matches(Place::Body, field, first))
    {
        return Err("it is inside a body that is passed as one string");
    }
    for found in arguments.find(&bind.key, Naming::Loose, definitions) {
        let (Some(argument), Some(name)) = (arguments.at(&found.path), found.path.last()) else {
            continue;
        };
        let scalars = Types::STRING.or(Types::NUMBER).or(Types::BOOLEAN);
        if found.is_inside_array {
            return Err("it is inside an array");
        }
        if !definitions
            .intended_at(&arguments.schema, &found.path)
            .types
            .overlaps(scalars)
        {
            return Err("it is an object or an array, not one value");
        }
        let may_hold = |depth: usize| {
            definitions
                .possible_at(&arguments.schema, &found.path[..depth])
                .types
                .overlaps(Types::OBJECT)
        };
        if !(1..found.path.len()).all(may_hold) {
            return Err("what holds it cannot be an object");
        }
        match offer.bound.iter().find(|bound| bound.path == found.path) {
            Some(earlier) if earlier.from == bind.from => continue,
            Some(_) => return Err("another key binds the same input to something else"),
            None => {}
        }
        if !definitions.forbid(offer.schema.to_mut(), &found.path, &mut { MAX_COPIES }) {
            return Err("its schema has too many branches");
        }
        if argument.place == Place::Body
            && !bind.key.contains('.')
            && recurs(definitions, &offer.schema, name)
        {
            return Err("its schema is recursive, so the input also occurs deeper down");
        }
        let declared = definitions.declared_at(&arguments.schema, &found.path);
        offer.bound.push(Bound {
            argument,
            schema: json!({"allOf": declared}),
            path: found.path,
            from: bind.from,
        });
    }
    Ok(())
}

/// Whether a schema that is still under `root` declares `name` and contains itself.
fn recurs(definitions: &Definitions, root: &Value, name: &str) -> bool {
    let indices: foldhash::HashSet<usize> = definitions
        .reachable(root)
        .into_iter()
        .filter_map(schema::reference)
        .collect();
    indices.into_iter().any(|index| {
        let own = &definitions.all[index].schema;
        schema::declares(&definitions.conjuncts(&[own]), name)
            && definitions
                .reachable(own)
                .into_iter()
                .any(|inner| schema::reference(inner) == Some(index))
    })
}
