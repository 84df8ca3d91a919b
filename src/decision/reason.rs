//! Why a call was allowed, held or denied.

use schemars::JsonSchema;
use serde::Serialize;
use strum::{IntoStaticStr, VariantArray};

/// Every reason that the decision or the gateway gives. A code's name never changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, IntoStaticStr, VariantArray)]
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
    RouteHold,
    TotalExceeded,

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
    ConstraintFailed,
    Unsendable,

    // Only the gateway gives these.
    AuthorizerUnavailable,
    AuthorizerRefused,
    LedgerUnavailable,
    Refused,
    ScopeRefused,
    OutcomeUnknown,
    RateLimited,
    BudgetSpent,
    InFlight,
    AlreadyApplied,
    TooManyPending,
    Cancelled,
    ApprovalUnavailable,
    UpstreamToken,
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

#[cfg(test)]
mod tests {
    use strum::VariantArray;

    use super::Code;

    /// Programs match on these names, so a change to one must show in review.
    #[test]
    fn every_code_keeps_its_name_and_is_documented() {
        let names: Vec<&str> = Code::VARIANTS.iter().map(|code| code.name()).collect();
        insta::assert_snapshot!(names.join("\n"));

        let decisions = include_str!("../../docs/decisions.md");
        let gateway = include_str!("../../docs/gateway.md");
        for name in names {
            let quoted = format!("`{name}`");
            assert!(
                decisions.contains(&quoted) || gateway.contains(&quoted),
                "{name}"
            );
        }
    }
}
