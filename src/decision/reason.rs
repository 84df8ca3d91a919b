//! Why a call was allowed, held or denied.

use schemars::JsonSchema;
use serde::Serialize;
use strum::{EnumIter, IntoStaticStr};

/// Every reason that the decision or the gateway gives. A code's name never changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, EnumIter, IntoStaticStr)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Code {
    // ALLOW
    Allowed,

    // HOLD
    ApprovalRequired,
    RiskHold,
    ConditionMatched,
    ConditionUndecided,

    // DENY
    SubjectMissing,
    UnknownTool,
    HiddenTool,
    ContextMissing,
    ContextInvalid,
    BoundInput,
    WithheldInput,
    Uncheckable,
    InvalidArguments,
    LookalikeKey,
    UnsafeHeader,
    UnsafePath,
    PathCollision,

    // Only the gateway gives these.
    Unsendable,
    AuthorizerUnavailable,
    AuthorizerRefused,
    LedgerUnavailable,
    Refused,
    ScopeRefused,
    OutcomeUnknown,
    RateLimited,
    BudgetSpent,
}

impl Code {
    pub fn name(self) -> &'static str {
        self.into()
    }
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Reason {
    /// Stable; the decisions page lists the codes.
    #[schemars(with = "String")]
    pub code: Code,
    pub message: String,
}

impl Reason {
    pub fn new(code: Code, message: impl Into<String>) -> Reason {
        Reason {
            code,
            message: message.into(),
        }
    }
}
