//! The finding for guards that are gone. A guard denies a call that the schema accepts.

use std::collections::BTreeSet;

use serde::Serialize;

use super::change::Finding;
use super::kind::Kind;
use crate::text;

/// Each kind of guard.
#[derive(Clone, Copy, Serialize)]
pub(super) enum Guard {
    BoundName,
    Lookalike,
    ReservedName,
    SharedKey,
    ReadOnlyName,
    UncheckablePattern,
    Path,
    PathBySlash,
}

impl Guard {
    /// One finding for all that this kind of guard no longer protects, if there is anything.
    pub fn dropped_for(self, names: &BTreeSet<String>) -> Option<Finding> {
        if names.is_empty() {
            return None;
        }
        let message = format!("{} {}", text::list(names), self.consequence());
        Some(Finding::new(Kind::GuardDropped, message).about(self))
    }

    fn consequence(self) -> &'static str {
        match self {
            Guard::BoundName => {
                "is no longer bound, left out or constrained, so a call may carry it in another \
                 spelling or as an object's key"
            }
            Guard::Lookalike => "is no longer protected, so a key that reads as it is not denied",
            Guard::ReservedName => "is no longer reserved, so an object's key may supply it",
            Guard::SharedKey => "may now have a key in common with another object",
            Guard::ReadOnlyName => "is no longer `readOnly` in any branch, so it may be sent",
            Guard::UncheckablePattern => {
                "could not always be checked and is gone, so the values it blocked may pass"
            }
            Guard::Path => "left the spec, so a path value that leads there is no longer denied",
            Guard::PathBySlash => {
                "is not in the spec now, so a path value that leads there with a slash in it \
                 is no longer denied"
            }
        }
    }
}
