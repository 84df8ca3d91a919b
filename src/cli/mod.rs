//! Arguments, terminal output and exit codes.

mod accept;
mod args;
mod check;
mod comparison;
mod diff;
mod example;
#[cfg(feature = "gateway")]
mod gateway;
mod global;
mod init;
mod lint;
mod manifest;
mod output;
mod project;
mod reference;
mod reports;
mod rules;
mod snippet;

use clap::Parser;

use args::{Cli, Command};
pub use output::Exit;

pub fn run() -> Exit {
    let Cli { global, command } = Cli::parse();
    let outcome = match command {
        Command::Lint(args) => lint::run(&global, &args),
        Command::Manifest(args) => manifest::run(&global, &args),
        Command::Explain(args) => reports::explain(&global, &args),
        Command::Matrix(args) => reports::matrix(&global, &args),
        Command::Diff(args) => diff::run(&global, &args),
        Command::Accept(args) => accept::run(&global, &args),
        Command::Check(args) => check::run(&global, &args),
        #[cfg(feature = "gateway")]
        Command::Gateway(command) => gateway::run(&global, command),
        Command::Init(args) => init::run(&global, &args),
        Command::Rules { id, format } => rules::run(id.as_deref(), format),
        Command::Schema { name } => reference::schema(name),
        Command::Completions { shell } => reference::completions(shell),
    };
    outcome.unwrap_or_else(|failure| {
        output::complain(&failure);
        Exit::CouldNotRun
    })
}
