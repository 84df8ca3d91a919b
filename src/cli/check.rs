//! `reach check`.

use std::sync::Arc;

use acc_reach::internal::{self as reach, Code, Decider, Decision, Proposal, Result, Verdict};

use super::args::{Check, PlainFormat, inline_or_file};
use super::global::Global;
use super::output::{Exit, print, say};
use super::project;

pub fn run(global: &Global, args: &Check) -> Result<Exit> {
    let project = project::load(global, global.policy()?, &args.input.specs)?;
    let route = project.policy.route(&args.route)?;
    reach::enforce(&project)?;

    let mut proposal = read_arguments(&args.args)?;
    proposal.is_strict = args.strict_schemas;
    let decider = Decider::new(Arc::clone(&project));
    let decision = decider.decide(&args.route, &args.identity.caller(), &args.tool, proposal)?;

    print(&match args.format {
        PlainFormat::Json => decision.json(),
        PlainFormat::Human => for_terminal(&decision),
    })?;
    if args.format == PlainFormat::Human {
        suggest_flags(&decision, &args.route);
    }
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

fn read_arguments(written: &str) -> Result<Proposal> {
    let mut parsed = Proposal::parse(&inline_or_file(written, "--args")?);
    // On a command line, the usual cause is that the shell took the double quotes.
    if let Err(failure) = &mut parsed
        && !written.starts_with('@')
    {
        let help = r#"write a JSON object inside single quotes, as in `--args '{"id": "A1"}'`"#;
        failure.help = help.to_owned();
    }
    parsed
}

/// The gateway gives the same reasons, so they name no flag or command. These notes do.
fn suggest_flags(decision: &Decision, route: &str) {
    let has = |code: Code| decision.reasons.iter().any(|reason| reason.code == code);
    if has(Code::SubjectMissing) || has(Code::ContextMissing) {
        say("note: name the caller with `--subject ID` and `--tenant ID`");
    }
    if has(Code::UnknownTool) {
        say(&format!(
            "note: `reach explain --route {route}` lists the route's tools"
        ));
    }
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
