//! Why a route sees a tool, or does not.

use std::sync::Arc;

use strum::{Display, IntoStaticStr};

use crate::diagnostic::Diagnostic;
use crate::policy::{Bind, Pattern, Selector};

/// One reason. All but `Allowed` hide the tool.
#[derive(Clone, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Reason<'a> {
    Allowed(&'a Pattern),
    Undeclared,
    Invalid(&'a Diagnostic),
    /// One of the route's selectors names what the project does not have.
    #[strum(serialize = "invalid")]
    Unmatched(Arc<Diagnostic>),
    Disabled,
    NotAllowed,
    Denied(&'a Pattern),
    NotSelected(&'a Selector),
    Excepted(&'a Selector),
    NeedsSubject,
    OverMaxRisk,
    NotReadonly,
    Unbindable(&'a Bind, Obstacle),
    RuleUnfit(Arc<Diagnostic>),
}

/// Why an input that `bind` or a rule names cannot be filled in, left out or judged.
#[derive(Clone, Copy, Display)]
pub enum Obstacle {
    #[strum(to_string = "it is inside a body that is passed as one string")]
    OpaqueBody,
    #[strum(to_string = "it is inside an array")]
    InsideArray,
    #[strum(to_string = "it is inside an object that is sent as one piece of text")]
    InsideText,
    #[strum(to_string = "another input is sent under the same name")]
    SameName,
    #[strum(to_string = "the spec requires it, but does not describe it")]
    Undescribed,
    #[strum(to_string = "it is an object or an array, not one value")]
    NotScalar,
    #[strum(to_string = "what holds it cannot be an object")]
    NoHolder,
    #[strum(to_string = "its schema does not take that value")]
    RefusesPin,
    #[strum(to_string = "another key fills the same input with something else")]
    BoundTwice,
    #[strum(to_string = "its schema has too many branches")]
    TooManyBranches,
    #[strum(to_string = "its schema is recursive, so the input also occurs deeper down")]
    Recursive,
}

impl Reason<'_> {
    pub fn hides(&self) -> bool {
        !matches!(self, Reason::Allowed(_))
    }

    /// The stable name, such as `not-allowed`.
    pub fn code(&self) -> &'static str {
        self.into()
    }
}
