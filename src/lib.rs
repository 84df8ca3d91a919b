//! Which API operations an AI agent may touch, from OpenAPI specs with ACC v1 declarations.
//!
//! Load a [`Project`], list a route's [`Tool`]s, [decide](Project::decide) a call, or
//! [diff](Project::diff) two releases. An allowed call still needs the business system's own
//! authorization.
//!
//! ```
//! use acc_reach::{Caller, Project, Verdict};
//!
//! let project = Project::load("fixtures/shop/reach.yaml")?;
//! let caller = Caller::anonymous().with_subject("agent-17").with_tenant("north");
//! let tools = project.tools("customer-service", &caller)?;
//! assert!(tools.iter().any(|tool| tool.name == "createRefundRequest"));
//!
//! let call = r#"{"order_id": "SO-1001", "amount": 2500, "reason": "damaged"}"#;
//! let decision = project.decide("customer-service", &caller, "createRefundRequest", call)?;
//! assert_eq!(decision.verdict, Verdict::Hold);
//! # Ok::<(), acc_reach::Error>(())
//! ```

// Each group imports only from the groups above it.
mod memo;
mod table;
mod text;
mod threads;
mod value;

mod diagnostic;
mod meaning;
mod source;

mod overlay;
mod sarif;
mod schema;

mod acc;
mod openapi;

mod contract;

mod request;

mod decision;

mod policy;

mod catalog;

mod calls;
mod project;

mod exposure;

mod decider;

mod proof;

mod diff;
mod init;
mod lint;
mod manifest;
mod report;

#[cfg(feature = "gateway")]
mod gateway;

mod api;

pub use api::{
    Breach, Caller, Change, ChangeSeverity, Decision, Diff, Effect, Error, Finding, Project,
    Reason, Request, Severity, Tool, Verdict,
};

/// What the `reach` binary is built from. It is no part of the library's interface, and may
/// change in any release.
#[doc(hidden)]
pub mod internal {
    #[cfg(feature = "gateway")]
    pub use crate::contract::Upstream;
    pub use crate::decider::{CheckJson, Decider, Decision};
    pub use crate::decision::{Caller, Code, Proposal, Verdict};
    pub use crate::diagnostic::{
        Diagnostic, Failure, Location, Result, Rule, Severity, SourceFile,
    };
    pub use crate::diff::{
        BLANK_REASON, Diff, DiffJson, Invocation, Releases, compare, load as load_releases,
    };
    pub use crate::exposure::View;
    #[cfg(feature = "gateway")]
    pub use crate::gateway::{
        ApprovalsJson, EventJson, Filter, Ledger, LedgerAddress, Options as ServeOptions, Person,
        Resolution, Reviewer, ServiceOptions, UsageJson, audit, prune, read_time, serve,
        serve_http, usage,
    };
    pub use crate::init::{Options as InitOptions, plan as plan_init};
    pub use crate::lint::{
        LintJson, Report, blockers, enforce, github, gitlab, json as lint_json, lint,
        sarif as lint_sarif, tidy,
    };
    pub use crate::manifest::{Format, Manifest, ManifestJson, build as build_manifest};
    #[cfg(feature = "gateway")]
    pub use crate::policy::check_url;
    pub use crate::policy::{FailOn, Policy, Route, SubjectMode};
    pub use crate::project::{Project, locate_policy};
    pub use crate::proof::Prover;
    pub use crate::report::{ExplainJson, MatrixJson, Question, Rows, explain, matrix};
    pub use crate::source::{Disk, absolute, read_text, shown};
    pub use crate::table::{row, table};
    pub use crate::text::{count, fold_case, inert, list, suggest};
    pub use crate::threads::on_large_stack;
    pub use crate::value::pretty;
}
