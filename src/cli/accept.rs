//! `reach accept`.

use acc_reach::internal::{BLANK_REASON, Failure, Result, count, inert, shown};
use clap::Args;

use super::comparison::{Comparison, Sides, ids_in};
use super::global::Global;
use super::output::{Exit, print, say, write_files};

/// Record that the changes which fail `reach diff` are intended
#[derive(Args)]
#[command(after_help = "\
This writes a file that lists those changes, in the folder that `diff.accepted` names in the \
project file. Commit it for review. `reach diff` then lets exactly those changes pass.

Examples:
  reach accept origin/main... --reason 'Finance agreed to the higher limit'
  reach accept origin/main... --reason 'Read-only' --only 5d41402abc4b2a76")]
pub struct Accept {
    #[command(flatten)]
    sides: Sides,
    /// Why the changes are acceptable, for whoever reviews the file
    #[arg(long, value_name = "TEXT")]
    reason: String,
    /// Accept only the change with this id, as `reach diff` prints it, or those whose ids are in
    /// this file. May be repeated
    #[arg(long, value_name = "ID|@FILE")]
    only: Vec<String>,
}

pub fn run(global: &Global, args: &Accept) -> Result<Exit> {
    let reason = args.reason.trim();
    if reason.is_empty() {
        let help = "say why the changes are acceptable";
        return Err(Failure::new("`--reason` is empty", help));
    }
    let only = ids_in(&args.only, "--only")?;
    if only.is_empty() && !args.only.is_empty() {
        let help = "give an id, or leave `--only` out to accept all that fails";
        return Err(Failure::new("`--only` names no id", help));
    }
    let only = (!only.is_empty()).then_some(&only);

    let comparison = Comparison::of(global, &args.sides)?;
    let Some(folder) = &comparison.releases.accepted else {
        return Err(Failure::new(
            "BASE and HEAD must be projects that name the same folder in `diff.accepted`",
            "add `diff: {accepted: reach.accepted}` to the project file, and merge that first; \
             until then, use `reach diff --accept ID`",
        ));
    };
    comparison.warn();

    let diff = &comparison.diff;
    let Some(draft) = diff.draft_acceptance(folder, reason, only)? else {
        let bar = diff.fail_on.name();
        print(&format!(
            "No change fails at `fail_on: {bar}`, so nothing was written.\n"
        ))?;
        return Ok(Exit::Fine);
    };
    write_files([(draft.path.as_path(), draft.text.as_str())])?;

    let changes = count(draft.listed.len(), "change");
    let mut lines = draft.listed;
    lines.push(format!(
        "Wrote {}, which accepts {changes}. Commit it for review.",
        shown(&draft.path)
    ));
    for line in lines {
        print(&(inert(&line) + "\n"))?;
    }
    if reason == BLANK_REASON {
        say("warning: the file's `reason` is a placeholder; tell the reviewer why this is safe");
    }
    Ok(Exit::Fine)
}
