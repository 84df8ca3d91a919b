//! `reach diff`.

use acc_reach::internal::{Invocation, Result};

use super::args::{Diff, DiffFormat};
use super::comparison::{Comparison, ids_in};
use super::global::Global;
use super::output::{Exit, print, say};

pub fn run(global: &Global, args: &Diff) -> Result<Exit> {
    let accepted = ids_in(&args.accept, "--accept")?;
    let mut comparison = Comparison::of(global, &args.sides)?;
    let unused = comparison.diff.accept(&accepted);

    let diff = &comparison.diff;
    let invocation = Invocation {
        arguments: args.sides.arguments(global),
        accepted: args.accept.clone(),
        has_folder: comparison.releases.accepted.is_some(),
    };
    print(&match args.format {
        DiffFormat::Human => diff.terminal(&invocation),
        DiffFormat::Markdown => diff.markdown(&invocation),
        DiffFormat::Json => diff.json(),
        DiffFormat::Sarif => diff.sarif(),
    })?;

    if !unused.is_empty() {
        let noun = if unused.len() == 1 { "id" } else { "ids" };
        let ids = unused.join(", ");
        say(&format!("note: no change has the accepted {noun}: {ids}"));
    }
    comparison.warn();
    Ok(Exit::no_if(diff.fails()))
}
