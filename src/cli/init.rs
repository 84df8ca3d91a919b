//! `reach init`.

use acc_reach::internal::{self as reach, Result};
use clap::Args;

use super::global::Global;
use super::output::{Exit, print, write_files};

/// Write a project file, and an overlay of disabled blocks for undeclared operations
#[derive(Args)]
#[command(after_help = "\
Examples:
  reach init openapi.yaml
  reach init    # again later, to add only new operations")]
pub struct Init {
    /// The spec, which is never edited [default: the project's specs]
    spec: Option<String>,
}

pub fn run(global: &Global, args: &Init) -> Result<Exit> {
    let plan = reach::plan_init(
        args.spec.as_deref(),
        global.config.as_deref(),
        global.root.as_deref(),
    )?;
    write_files(
        plan.files
            .iter()
            .map(|(path, text)| (path.as_path(), text.as_str())),
    )?;
    print(
        &plan
            .notes
            .iter()
            .map(|note| reach::inert(note) + "\n")
            .collect::<String>(),
    )
    .map(|()| Exit::Fine)
}
