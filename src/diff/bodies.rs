//! Compares requests, and each pair of bodies only once. In a large API, one kind of object is the
//! body of many operations, and a body takes far longer to compare than parameters do.

use serde_json::Value;

use super::inclusion::{self, Gap};
use crate::contract::Schema;
use crate::memo::Memo;
use crate::openapi::Place;
use crate::{schema, value};

#[derive(Default)]
pub(super) struct Bodies {
    gaps: Memo<Pair, Vec<Gap>>,
}

#[derive(PartialEq, Eq, Hash)]
struct Pair {
    own: Written,
    other: Written,
}

/// A body's schema, exactly as it is written.
#[derive(PartialEq, Eq, Hash)]
struct Written {
    digest: String,
    /// Its references mean something only beside these shared schemas.
    definitions_serial: usize,
}

impl Written {
    fn of(body: &Value, request: &Schema) -> Written {
        Written {
            digest: value::fingerprint(body),
            definitions_serial: request.definitions.serial(),
        }
    }
}

impl Bodies {
    /// As [`inclusion::excess`], for two schemas from [`super::request`].
    pub fn excess(&self, own: &Schema, other: &Schema) -> Vec<Gap> {
        let key = Place::Body.name();
        let own_body = schema::property(&own.root, key);
        let other_body = schema::property(&other.root, key);
        let (Some(own_body), Some(other_body)) = (own_body, other_body) else {
            return inclusion::excess(own, other);
        };

        let pair = Pair {
            own: Written::of(own_body, own),
            other: Written::of(other_body, other),
        };
        let mut gaps = self.gaps.get(pair, || {
            let own = Schema::new(own_body.clone(), own.definitions.clone());
            let other = Schema::new(other_body.clone(), other.definitions.clone());
            let inside = inclusion::excess(&own, &other).into_iter();
            inside.map(|gap| gap.under(key)).collect()
        });
        gaps.extend(inclusion::excess(
            &with_any_body(own),
            &with_any_body(other),
        ));
        gaps
    }
}

fn with_any_body(request: &Schema) -> Schema {
    let mut root = request.root.clone();
    root["properties"][Place::Body.name()] = Value::Bool(true);
    Schema::new(root, request.definitions.clone())
}
