//! `reach init`.

use acc_reach::internal::{self as reach, InitOptions, Result};
use clap::Args;

use super::global::Global;
use super::output::{Exit, print, write_files};

/// Write a project file, and an overlay of proposed blocks for undeclared operations
#[derive(Args)]
#[command(after_help = "\
Examples:
  reach init openapi.yaml
  reach init openapi.yaml --pick 'list*' --pick createRefund
  reach init 'api/*.yaml'
  reach init            # again later, to add only new operations
  reach init --prune    # and to remove the blocks of those that are gone")]
pub struct Init {
    /// Files or globs, which are never edited [default: the project's specs]
    #[arg(value_name = "SPEC")]
    specs: Vec<String>,
    /// Propose only the tools with this name, enabled; `*` is a wildcard (repeatable)
    #[arg(long, value_name = "PATTERN")]
    pick: Vec<String>,
    /// Also remove the overlay actions that lint reports as `overlay-stale`
    #[arg(long)]
    prune: bool,
}

pub fn run(global: &Global, args: &Init) -> Result<Exit> {
    let plan = reach::plan_init(&InitOptions {
        specs: &args.specs,
        picks: &args.pick,
        config: global.config.as_deref(),
        root: global.root.as_deref(),
        prunes: args.prune,
    })?;

    let files = plan.files.iter();
    write_files(files.map(|(path, text)| (path.as_path(), text.as_str())))?;
    for note in &plan.notes {
        print(&format!("{}\n", reach::inert(note)))?;
    }
    Ok(Exit::Fine)
}
