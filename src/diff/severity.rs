//! How much a widening matters.

use schemars::JsonSchema;
use serde::Serialize;
use strum::IntoStaticStr;

use super::kind::Kind;
use crate::acc::Risk;
use crate::catalog::Operation;
use crate::exposure::Offer;
use crate::project::Project;

/// Each is worse than those before it.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema, IntoStaticStr,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Severity {
    Low,
    Medium,
    High,
}

/// What the argument or response field that a finding is about stands for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stake {
    Ordinary,
    /// A number may now be larger, or smaller.
    NumericBound,
    /// Its name claims authority, as `force` and `is_admin` do.
    Authority,
    /// Secret or personal data.
    PrivateData,
}

/// What makes a change to one tool matter more or less than the same change to another.
#[derive(Clone, Copy)]
pub(super) struct Weight {
    pub writes: bool,
    pub is_always_held: bool,
    pub is_sensitive: bool,
    /// Whether either release gives it high risk or a label.
    pub is_watched: bool,
}

impl Weight {
    /// For a change that is about no one tool.
    pub const HEAVIEST: Weight = Weight {
        writes: true,
        is_always_held: false,
        is_sensitive: true,
        is_watched: true,
    };

    pub fn of(offer: &Offer<'_>, is_watched: bool) -> Weight {
        let profile = offer.tool.operation.profile();
        let terms = &offer.contract.terms;
        Weight {
            writes: profile.is_none_or(|profile| profile.writes),
            is_always_held: terms.approval.holds_every_call(),
            is_sensitive: terms.is_sensitive,
            is_watched,
        }
    }
}

/// Whether a release marks an operation as one that matters, by high risk or a label.
pub(super) fn is_watched(project: &Project, operation: &Operation) -> bool {
    operation.profile().is_some_and(|profile| {
        profile.risk == Risk::High || !project.policy.labels_of(&profile).is_empty()
    })
}

impl Severity {
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// None for a change that does not widen.
    pub(super) fn of(kind: Kind, stake: Stake, tool: Weight) -> Option<Severity> {
        match kind {
            Kind::ApprovalLoosened
            | Kind::SubjectDropped
            | Kind::BindingDropped
            | Kind::ConstraintLoosened
            | Kind::TotalRaised
            | Kind::ServerChanged
            | Kind::GatewayLoosened
            | Kind::PolicyLoosened
            | Kind::SecurityLoosened
            | Kind::RiskLowered
            | Kind::ReadonlyDropped
            | Kind::SensitiveDropped
            | Kind::GuardDropped => Some(Severity::High),

            Kind::EndpointChanged
            | Kind::EncodingChanged
            | Kind::IdempotentAdded
            | Kind::RateLimitRaised
            | Kind::BudgetRaised
            | Kind::ReturnsLoosened => Some(Severity::Medium),

            Kind::ToolAdded => Some(of_new_tool(tool)),
            Kind::ArgumentAdded | Kind::ArgumentLoosened => Some(of_argument(stake, tool)),
            Kind::ResponseWidened => Some(of_response_field(stake, tool)),

            Kind::ApprovalTightened
            | Kind::SubjectAdded
            | Kind::BindingAdded
            | Kind::ConstraintTightened
            | Kind::TotalLowered
            | Kind::ServerRemoved
            | Kind::GatewayTightened
            | Kind::SecurityTightened
            | Kind::RiskRaised
            | Kind::ReadonlyAdded
            | Kind::IdempotentDropped
            | Kind::SensitiveAdded
            | Kind::RateLimitLowered
            | Kind::BudgetLowered
            | Kind::ToolRemoved
            | Kind::ArgumentRemoved
            | Kind::ArgumentTightened
            | Kind::ReturnsTightened
            | Kind::PolicyChanged
            | Kind::ToolRenamed
            | Kind::ScopeRenamed
            | Kind::ArgumentRenamed
            | Kind::DescriptionChanged
            | Kind::AcceptChanged
            | Kind::TimeoutChanged => None,
        }
    }
}

fn of_new_tool(tool: Weight) -> Severity {
    if tool.is_sensitive || (tool.writes && !tool.is_always_held) {
        Severity::High
    } else {
        Severity::Medium
    }
}

fn of_argument(stake: Stake, tool: Weight) -> Severity {
    if stake == Stake::Authority {
        return Severity::Medium;
    }
    // A person sees the argument before any call goes out.
    if tool.is_always_held {
        return Severity::Low;
    }
    if tool.is_watched || (tool.writes && stake == Stake::NumericBound) {
        Severity::Medium
    } else {
        Severity::Low
    }
}

fn of_response_field(stake: Stake, tool: Weight) -> Severity {
    if stake == Stake::PrivateData || tool.is_sensitive {
        Severity::High
    } else {
        Severity::Low
    }
}
