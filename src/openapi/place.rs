//! The parts of a request that an input can go in.

use schemars::JsonSchema;
use serde::Serialize;
use strum::IntoStaticStr;

/// In the order in which inputs get to keep a contested name.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema, IntoStaticStr,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Place {
    Path,
    Query,
    Header,
    Body,
}

impl Place {
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// Whether two names mean the same input here.
    pub fn is_same_name(self, a: &str, b: &str) -> bool {
        if self == Place::Header {
            a.eq_ignore_ascii_case(b)
        } else {
            a == b
        }
    }
}
