//! Arguments, terminal output and exit codes.

mod args;
mod commands;
mod example;
#[cfg(feature = "gateway")]
mod gateway;
mod global;
mod init;
mod manifest;
mod output;
mod reference;
mod rules;
mod snippet;

use acc_reach::internal::{Disk, Project, Result, locate_policy};
use clap::Parser;

use args::{Cli, Command};
use global::Global;
pub use output::Exit;

/// Never freed: the process is about to end, and taking a large tree apart costs time.
fn keep<T>(value: T) -> &'static T {
    Box::leak(Box::new(value))
}

impl Global {
    /// The project, with a finding for each spec that could not be read.
    fn load_leniently(&self, specs: &[String]) -> Result<Project> {
        Project::load(
            &Disk,
            locate_policy(self.config.as_deref())?,
            specs,
            self.root.as_deref(),
        )
        .inspect(commands::warn_of_skipped_overlays)
    }

    fn load(&self, specs: &[String]) -> Result<&'static Project> {
        self.load_leniently(specs)?.whole().map(keep)
    }
}

pub fn run() -> Exit {
    let Cli { global, command } = Cli::parse();
    let outcome = match command {
        Command::Lint(args) => commands::lint(&global, &args),
        Command::Manifest(args) => manifest::run(&global, &args),
        Command::Explain(args) => commands::explain(&global, &args),
        Command::Matrix(args) => commands::matrix(&global, &args),
        Command::Diff(args) => commands::diff(&global, &args),
        Command::Check(args) => commands::check(&global, &args),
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
