//! Makes the arguments of one spec's operations. Those with the same inputs share them, as nearly
//! half of a large generated API does.

use std::sync::Arc;

use super::arguments::{Flattened, flatten};
use super::family_body::ClosedBodies;
use crate::memo::Memo;
use crate::openapi::{Body, Inputs, Parameter};
use crate::schema::Definitions;
use crate::source::Spot;
use crate::value;

/// With fewer operations than this, finding those that are alike costs more than it saves.
const MANY_OPERATIONS: usize = 2000;

pub(super) struct Flattener {
    definitions: Arc<Definitions>,
    closed_bodies: ClosedBodies,
    /// By a digest of the inputs. None for a spec with few operations.
    known: Option<Memo<String, Arc<Flattened>>>,
}

/// One operation's inputs, as arguments.
pub(super) struct FlatInputs {
    pub shared: Arc<Flattened>,
    /// Where each argument is declared, in the order of their list.
    pub spots: Vec<Spot>,
    pub opaque_fields: Vec<String>,
    pub query_credentials: Vec<String>,
}

impl Flattener {
    /// For inputs with no `$ref`, which mean the same beside any shared schemas.
    pub fn without_definitions(operations: usize) -> Flattener {
        Flattener::new(operations, Arc::default(), ClosedBodies::default())
    }

    pub fn new(
        operations: usize,
        definitions: Arc<Definitions>,
        closed_bodies: ClosedBodies,
    ) -> Flattener {
        Flattener {
            definitions,
            closed_bodies,
            known: (operations >= MANY_OPERATIONS).then(Memo::default),
        }
    }

    pub fn flatten(&self, inputs: Inputs) -> FlatInputs {
        let Inputs {
            parameters,
            body,
            query_credentials,
            faults: _,
        } = inputs;
        let mut input_spots: Vec<Spot> = parameters.iter().map(|one| one.at).collect();
        input_spots.extend(body.as_ref().map(|body| body.at));

        let shared = self.shared(parameters, body.as_ref());
        FlatInputs {
            spots: shared.origins.iter().map(|&it| input_spots[it]).collect(),
            shared,
            opaque_fields: body.map(|body| body.opaque_fields).unwrap_or_default(),
            query_credentials,
        }
    }

    fn shared(&self, parameters: Vec<Parameter>, body: Option<&Body>) -> Arc<Flattened> {
        let work = |parameters| {
            Arc::new(flatten(
                parameters,
                body,
                &self.definitions,
                &self.closed_bodies,
            ))
        };
        let Some(known) = &self.known else {
            return work(parameters);
        };
        let digest = value::fingerprint(&(&parameters, body));
        known.get(digest, || work(parameters))
    }
}
