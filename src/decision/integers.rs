//! Writes `12.0` and `1.2e1` as `12` where the schema has an integer.
//!
//! JSON Schema takes them for the same number, and a typed server refuses them.

use serde_json::Value;

use crate::contract::Schema;
use crate::schema::{Definitions, Types};
use crate::value;

pub(super) fn respell(schema: &Schema, inputs: &mut Value) {
    respell_in(&schema.definitions, &[&schema.root], inputs);
}

fn respell_in(definitions: &Definitions, schemas: &[&Value], given: &mut Value) {
    if schemas.is_empty() || !has_misspelt_integer(given) {
        return;
    }
    let branches = definitions.alternatives(schemas);
    match given {
        Value::Array(items) => {
            let item_schemas = Definitions::parts(&branches, None);
            for item in items {
                respell_in(definitions, &item_schemas, item);
            }
        }
        Value::Object(members) => {
            for (name, member) in members {
                let member_schemas = Definitions::parts(&branches, Some(name));
                respell_in(definitions, &member_schemas, member);
            }
        }
        number => {
            if branches.iter().any(|branch| means_integer(branch))
                && let Some(exact) = value::decimal(number)
            {
                *number = value::number(&exact);
            }
        }
    }
}

fn has_misspelt_integer(given: &Value) -> bool {
    match given {
        Value::Number(number) => {
            number.as_str().contains(['.', 'e', 'E']) && Types::of(given) == Types::INTEGER
        }
        Value::Array(items) => items.iter().any(has_misspelt_integer),
        Value::Object(members) => members.values().any(has_misspelt_integer),
        Value::Null | Value::Bool(_) | Value::String(_) => false,
    }
}

fn means_integer(schema: &Value) -> bool {
    let format = schema["format"].as_str().unwrap_or_default();
    Types::declared(schema) & Types::NUMBER == Types::INTEGER
        || format.trim_start_matches('u').starts_with("int")
}
