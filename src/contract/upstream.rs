//! The base URL of an API, as the project file gives it.

use std::fmt;

use serde::{Serialize, Serializer};

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Upstream {
    /// Without a final slash.
    Url(String),
    /// The name of the variable that holds the URL. Only the gateway reads it.
    Environment(String),
}

impl fmt::Display for Upstream {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Upstream::Url(url) => f.write_str(url),
            Upstream::Environment(variable) => write!(f, "{{env: {variable}}}"),
        }
    }
}

/// As text, so that it can be the key of a map.
impl Serialize for Upstream {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_str(self)
    }
}
