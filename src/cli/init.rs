//! `reach init`.

use acc_reach::internal::{self as reach, InitOptions, Result};
use clap::Args;

use super::global::Global;
use super::output::{Exit, print, write_files};

/// Start a project: write reach.yaml, and propose blocks for operations that have none
#[derive(Args)]
#[command(after_help = "\
Your specs are never edited. The blocks go in an overlay: a separate file that reach applies on \
top of a spec. Without --pick, each block is disabled until you enable it.

Examples:
  reach init openapi.yaml
  reach init openapi.yaml --pick 'list*' --pick createRefund
  reach init 'api/*.yaml'
  reach init            # later: add blocks for new operations only
  reach init --prune    # the same, and remove those of deleted operations")]
pub struct Init {
    /// OpenAPI files or globs [default: `specs` in the project file]
    #[arg(value_name = "SPEC")]
    specs: Vec<String>,
    /// Propose blocks only for the tools with this name, and enable them. `*` is a wildcard. May be
    /// repeated
    #[arg(long, value_name = "PATTERN")]
    pick: Vec<String>,
    /// Also remove the overlay's blocks for operations that are gone, which lint reports as
    /// `overlay-stale`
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
