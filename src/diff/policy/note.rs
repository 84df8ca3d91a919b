//! What the comparisons of a policy start from, and what they find.

use serde::Serialize;

use crate::catalog::{Operation, Tool};
use crate::diagnostic::Location;
use crate::diff::change::{Cause, Change, Finding};
use crate::diff::id;
use crate::diff::kind::Kind;
use crate::diff::severity::Weight;
use crate::diff::sides::Sides;
use crate::policy::{Policy, Route};

/// What comparing one route's contracts came to.
pub(in crate::diff) struct Exposed<'a> {
    pub routes: Sides<Option<&'a Route>>,
    /// Those that it sees in HEAD.
    pub tools: Vec<Tool<'a>>,
    /// Those of BASE whose contracts an edit to the route changed.
    pub changed_by_route: Vec<Tool<'a>>,
}

/// A change to the policy, before it has an id.
pub(super) struct Note<'a> {
    finding: Finding,
    cause: Cause,
    /// In HEAD, which a reviewer has before them.
    location: Option<Location>,
    operation: Option<&'a Operation>,
}

impl<'a> Note<'a> {
    /// `about` is all that the id covers. It must differ for any change that goes further.
    pub fn new(kind: Kind, message: String, about: impl Serialize) -> Note<'a> {
        Note {
            finding: Finding::new(kind, message).about(about),
            cause: Cause::Policy,
            location: None,
            operation: None,
        }
    }

    /// For something that picked an operation in BASE, and does not in HEAD.
    pub fn no_longer_picked(
        picker: &str,
        about: impl Serialize,
        operation: &'a Operation,
        cause: Cause,
    ) -> Note<'a> {
        let call = format!("{} {}", operation.method, operation.path);
        let message = format!("{picker} no longer picks `{call}`");
        let about = (about, &operation.name, operation.endpoint());
        Note {
            cause,
            operation: Some(operation),
            ..Note::new(Kind::PolicyLoosened, message, about)
        }
    }

    pub fn at(self, location: Option<&Location>) -> Note<'a> {
        let location = location.cloned();
        Note { location, ..self }
    }

    pub fn into_change(self, head: &Policy) -> Change {
        let id = id::of_policy_change(&self.finding);
        let mut change = Change::new(id, self.finding, self.cause, Weight::HEAVIEST);
        change.location = self.location.or_else(|| head.location.clone());
        if let Some(operation) = self.operation {
            change.tool = Some(operation.name.clone());
            change.scope = operation.scope().map(str::to_owned);
            if self.cause == Cause::Spec {
                change.location = Some(operation.locate(""));
            }
        }
        change
    }
}
