//! Every kind of change, with its effect.

use schemars::JsonSchema;
use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Effect {
    Widened,
    Narrowed,
    Neutral,
}

macro_rules! kinds {
    ($($name:ident $id:literal $effect:ident $summary:literal)*) => {
        /// In the order that a reviewer should read them.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Kind { $($name),* }

        impl Kind {
            pub const ALL: &[Kind] = &[$(Kind::$name),*];

            pub fn id(self) -> &'static str {
                match self { $(Kind::$name => $id),* }
            }

            pub fn effect(self) -> Effect {
                match self { $(Kind::$name => Effect::$effect),* }
            }

            pub fn summary(self) -> &'static str {
                match self { $(Kind::$name => $summary),* }
            }
        }
    };
}

kinds! {
    ApprovalLoosened "approval-loosened" Widened "A call that needed approval no longer does"
    SubjectDropped "subject-dropped" Widened "A tool no longer needs a subject"
    BindingDropped "binding-dropped" Widened "An input is no longer filled from the same trusted context or pin"
    ConstraintLoosened "constraint-loosened" Widened "A value that `deny_unless` refused may now pass"
    TotalRaised "total-raised" Widened "A total allows more, is gone, or is split between tools"
    EndpointChanged "endpoint-changed" Widened "A tool calls another method or path"
    ServerChanged "server-changed" Widened "A tool calls another server"
    GatewayLoosened "gateway-loosened" Widened "The gateway lost a safeguard, or has another upstream, credential, approver, caller or reviewer"
    PolicyLoosened "policy-loosened" Widened "An assertion, a rule or a setting of the gate checks less than it did"
    SecurityLoosened "security-loosened" Widened "The API accepts other or weaker credentials"
    RiskLowered "risk-lowered" Widened "A tool's risk level is lower"
    ReadonlyDropped "readonly-dropped" Widened "A tool is no longer readonly"
    IdempotentAdded "idempotent-added" Widened "A tool may now be retried"
    SensitiveDropped "sensitive-dropped" Widened "A tool's values are now logged"
    RateLimitRaised "rate-limit-raised" Widened "A rate limit allows a higher rate or a larger burst"
    BudgetRaised "budget-raised" Widened "A route's budget allows a higher rate or a larger burst"
    ToolAdded "tool-added" Widened "A route sees a tool that it did not see"
    ArgumentAdded "argument-added" Widened "A tool takes a new argument or property"
    ArgumentLoosened "argument-loosened" Widened "An argument accepts more, or cannot be proved not to"
    ReturnsLoosened "returns-loosened" Widened "The model may read more of a response"
    ResponseWidened "response-widened" Widened "A response has a new field that the model may read"
    EncodingChanged "encoding-changed" Widened "An argument is written into the request another way"
    GuardDropped "guard-dropped" Widened "A lookalike key or path value that was denied no longer is"

    ApprovalTightened "approval-tightened" Narrowed "A call that needed no approval now does"
    SubjectAdded "subject-added" Narrowed "A tool now needs a subject"
    BindingAdded "binding-added" Narrowed "An input is now filled from trusted context, or pinned"
    ConstraintTightened "constraint-tightened" Narrowed "A value that passed may now be refused by `deny_unless`"
    TotalLowered "total-lowered" Narrowed "A total is new, allows less, or is shared by more tools"
    ServerRemoved "server-removed" Narrowed "A tool has fewer servers"
    GatewayTightened "gateway-tightened" Narrowed "The gateway gained a safeguard, or has fewer approvers, callers or reviewers"
    SecurityTightened "security-tightened" Narrowed "The API demands more credentials"
    RiskRaised "risk-raised" Narrowed "A tool's risk level is higher"
    ReadonlyAdded "readonly-added" Narrowed "A tool is now readonly"
    IdempotentDropped "idempotent-dropped" Narrowed "A tool may no longer be retried"
    SensitiveAdded "sensitive-added" Narrowed "A tool's values are no longer logged"
    RateLimitLowered "rate-limit-lowered" Narrowed "A rate limit allows less"
    BudgetLowered "budget-lowered" Narrowed "A route's budget allows less"
    ToolRemoved "tool-removed" Narrowed "A route no longer sees a tool"
    ArgumentRemoved "argument-removed" Narrowed "A tool no longer takes an argument or property"
    ArgumentTightened "argument-tightened" Narrowed "An argument accepts less"
    ReturnsTightened "returns-tightened" Narrowed "The model may read less of a response"

    PolicyChanged "policy-changed" Neutral "A limit that held nothing back is gone, or lint reports less"
    ToolRenamed "tool-renamed" Neutral "A tool has another name"
    ScopeRenamed "scope-renamed" Neutral "A tool has another scope, which is still allowed"
    ArgumentRenamed "argument-renamed" Neutral "The same input has another argument name"
    DescriptionChanged "description-changed" Neutral "Text, defaults, examples or the approval prompt changed"
    AcceptChanged "accept-changed" Neutral "A tool asks for its answer in another media type"
    TimeoutChanged "timeout-changed" Neutral "A tool has another timeout"
}
