//! Sets of JSON types.

use std::fmt;

use bitflags::bitflags;
use serde::Serialize;
use serde_json::Value;

use super::keyword::{get, names};
use crate::value;

bitflags! {
    /// A set of JSON types, in which numbers are split into integers and fractions.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
    pub struct Types: u8 {
        const NULL = 1;
        const BOOLEAN = 1 << 1;
        const INTEGER = 1 << 2;
        const FRACTION = 1 << 3;
        const STRING = 1 << 4;
        const ARRAY = 1 << 5;
        const OBJECT = 1 << 6;
    }
}

/// What the `type` keyword may say, in the order that messages list them.
const NAMES: [(&str, Types); 7] = [
    ("string", Types::STRING),
    ("number", Types::NUMBER),
    ("integer", Types::INTEGER),
    ("boolean", Types::BOOLEAN),
    ("object", Types::OBJECT),
    ("array", Types::ARRAY),
    ("null", Types::NULL),
];

impl Types {
    pub const NONE: Types = Types::empty();
    pub const NUMBER: Types = Types::INTEGER.union(Types::FRACTION);
    pub const ANY: Types = Types::all();

    pub fn named(name: &str) -> Option<Types> {
        let (_, types) = NAMES.into_iter().find(|(known, _)| *known == name)?;
        Some(types)
    }

    /// The one type that a value has.
    pub fn of(value: &Value) -> Types {
        match value {
            Value::Null => Types::NULL,
            Value::Bool(_) => Types::BOOLEAN,
            Value::Number(_) => match value::decimal(value) {
                Some(number) if number.is_integer() => Types::INTEGER,
                _ => Types::FRACTION,
            },
            Value::String(_) => Types::STRING,
            Value::Array(_) => Types::ARRAY,
            Value::Object(_) => Types::OBJECT,
        }
    }

    /// What a schema's own `type` keyword admits.
    pub fn declared(schema: &Value) -> Types {
        match get(schema, "type") {
            Some(Value::String(name)) => Types::named(name).unwrap_or(Types::ANY),
            Some(_) => names(schema, "type").filter_map(Types::named).collect(),
            None if *schema == Value::Bool(false) => Types::NONE,
            None => Types::ANY,
        }
    }

    /// The fewest names for the `type` keyword that cover the set.
    pub fn names(self) -> Vec<&'static str> {
        let mut names = Vec::new();
        for (name, types) in NAMES {
            let is_needed = match types {
                Types::NUMBER => self.contains(Types::FRACTION),
                Types::INTEGER => self & Types::NUMBER == Types::INTEGER,
                _ => self.contains(types),
            };
            if is_needed {
                names.push(name);
            }
        }
        names
    }
}

impl fmt::Display for Types {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_empty() {
            f.write_str("nothing")
        } else {
            f.write_str(&self.names().join(" or "))
        }
    }
}
