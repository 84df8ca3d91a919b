//! `reach check`.

use std::sync::Arc;

use acc_reach::internal::{self as reach, Decider, Decision, Proposal, Result, Verdict};

use super::args::{Check, PlainFormat, inline_or_file};
use super::global::Global;
use super::output::{Exit, print, say};
use super::project;

pub fn run(global: &Global, args: &Check) -> Result<Exit> {
    let project = project::load(global, global.policy()?, &args.input.specs)?;
    let route = project.policy.route(&args.route)?;
    reach::enforce(&project)?;

    let mut proposal = Proposal::parse(&inline_or_file(&args.args, "--args")?)?;
    proposal.is_strict = args.strict_schemas;
    let decider = Decider::new(Arc::clone(&project));
    let decision = decider.decide(&args.route, &args.identity.caller(), &args.tool, proposal)?;

    print(&match args.format {
        PlainFormat::Json => decision.json(),
        PlainFormat::Human => for_terminal(&decision),
    })?;
    if project.is_partial {
        say(
            "warning: some of the project's specs were not named, so their paths were not \
             guarded; name no spec to get the gateway's decision",
        );
    }
    project::warn_of_errors(&project, [route], "the project");
    Ok(match decision.verdict {
        Verdict::Allow => Exit::Fine,
        Verdict::Hold => Exit::Hold,
        Verdict::Deny => Exit::No,
    })
}

fn for_terminal(decision: &Decision) -> String {
    let mut rows = Vec::new();
    for reason in &decision.reasons {
        rows.push(reach::row(["", reason.code.name(), &reason.message]));
    }
    rows.push(reach::row(["", "action", &decision.action]));
    let verdict = decision.verdict.name().to_uppercase();
    format!("{verdict}\n{}", reach::table(&rows))
}
