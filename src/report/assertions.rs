//! Each assertion with its result.

use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Serialize;

use crate::diagnostic::Diagnostic;
use crate::exposure::View;
use crate::policy::Selector;
use crate::project::Project;
use crate::proof::Prover;

#[derive(Serialize, JsonSchema)]
pub(super) struct AssertionJson<'a> {
    name: &'a str,
    /// What it claims, in one line.
    claim: String,
    result: Outcome,
    /// The message of each finding that `reach lint` has about it.
    failures: Vec<String>,
    /// What it is about. Empty for a `call`.
    selectors: Vec<Picks<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct Picks<'a> {
    selector: String,
    /// The operations that it picks, whether or not a route sees them.
    tools: Vec<&'a str>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Outcome {
    Proved,
    Failed,
    /// Some of the project's specs were not read.
    Skipped,
}

pub(super) fn results<'a>(project: &'a Project, views: &[View<'a>]) -> Vec<AssertionJson<'a>> {
    let assertions = &project.policy.assertions;
    let is_checked = !assertions.is_empty() && project.is_complete();
    let prover = Prover::new(project);
    let mut breaches: Vec<Diagnostic> = Vec::new();
    if is_checked {
        let prove = |view: &View<'_>| prover.breaches(view, &view.listing().offers);
        breaches = views.par_iter().flat_map_iter(prove).collect();
    }

    let mut results = Vec::new();
    for assertion in assertions {
        let findings = prover.findings_about(&assertion.name, &breaches);
        let failures: Vec<String> = findings.map(|it| it.message.clone()).collect();
        let result = if !failures.is_empty() {
            Outcome::Failed
        } else if is_checked {
            Outcome::Proved
        } else {
            Outcome::Skipped
        };
        let selectors = assertion.claim.selectors().iter();
        results.push(AssertionJson {
            name: &assertion.name,
            claim: assertion.describe(),
            result,
            failures,
            selectors: selectors.map(|selector| picks(project, selector)).collect(),
        });
    }
    results
}

fn picks<'a>(project: &'a Project, selector: &Selector) -> Picks<'a> {
    let picked = project.catalog.picked_by(selector);
    Picks {
        selector: selector.to_string(),
        tools: picked.map(|operation| operation.name.as_str()).collect(),
    }
}
