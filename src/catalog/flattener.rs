//! Makes the arguments of one spec's operations. Those with the same inputs share them, as nearly
//! half of a large generated API does.

use std::sync::Arc;

use super::arguments::{Flattened, flatten};
use super::family_body::ClosedBodies;
use crate::memo::Memo;
use crate::openapi::Inputs;
use crate::schema::Definitions;
use crate::source::Spot;
use crate::value;

/// The default one has no shared schemas, and is for inputs that refer to none.
#[derive(Default)]
pub(super) struct Flattener {
    definitions: Arc<Definitions>,
    closed_bodies: ClosedBodies,
    /// By a digest of the inputs.
    known: Memo<String, Arc<Flattened>>,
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
    pub fn new(definitions: Arc<Definitions>, closed_bodies: ClosedBodies) -> Flattener {
        Flattener {
            definitions,
            closed_bodies,
            known: Memo::default(),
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

        let digest = value::fingerprint(&(&parameters, &body));
        let shared = self.known.get(digest, || {
            let body = body.as_ref();
            Arc::new(flatten(
                parameters,
                body,
                &self.definitions,
                &self.closed_bodies,
            ))
        });
        FlatInputs {
            spots: shared.inputs.iter().map(|&it| input_spots[it]).collect(),
            shared,
            opaque_fields: body.map(|body| body.opaque_fields).unwrap_or_default(),
            query_credentials,
        }
    }
}
