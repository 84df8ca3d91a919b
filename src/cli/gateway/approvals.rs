//! `reach approvals`.

use std::path::PathBuf;

use acc_reach::internal::{self as reach, Ledger, Person, Resolution, Result, Reviewer};
use clap::{Args, Subcommand, ValueEnum};

use super::LedgerFlag;
use crate::cli::args::PlainFormat;
use crate::cli::global::Global;
use crate::cli::output::print;

#[derive(Subcommand)]
pub enum Step {
    /// List pending approvals and unknown outcomes
    List {
        /// Include approvals that were decided or have expired
        #[arg(long)]
        all: bool,
        #[arg(long, value_enum, default_value = "human")]
        format: PlainFormat,
    },
    /// Show a held call with its exact request, or an unknown outcome with its arguments
    Show {
        id: String,
        #[arg(long, value_enum, default_value = "human")]
        format: PlainFormat,
    },
    /// Let the agent make this call once
    Approve(RulingArgs),
    /// Refuse this call, through any tool
    Deny {
        #[command(flatten)]
        ruling: RulingArgs,
        /// What the agent is told
        #[arg(long, value_name = "TEXT")]
        reason: Option<String>,
    },
    /// Record whether a write with an unknown outcome took effect
    Resolve {
        #[command(flatten)]
        ruling: RulingArgs,
        #[arg(long, value_enum)]
        outcome: Outcome,
    },
}

#[derive(Args)]
pub struct RulingArgs {
    id: String,
    /// Who decides
    #[arg(long, value_name = "NAME")]
    by: String,
    /// That person's Ed25519 private key, where the project names approvers
    #[arg(long, value_name = "FILE")]
    key: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Outcome {
    Applied,
    NotApplied,
}

impl RulingArgs {
    fn person(&self) -> Person<'_> {
        Person {
            name: &self.by,
            key: self.key.as_deref(),
        }
    }
}

pub fn run(global: &Global, ledger: &LedgerFlag, step: Step) -> Result<()> {
    let policy = global.policy()?;
    let address = ledger.address(&policy)?;
    let ledger = match step {
        Step::List { .. } | Step::Show { .. } => Ledger::open_to_read(&address)?,
        Step::Approve(_) | Step::Deny { .. } | Step::Resolve { .. } => Ledger::open(&address)?,
    };
    let reviewer = Reviewer {
        ledger,
        policy: &policy,
    };
    review(&reviewer, step)
}

fn review(reviewer: &Reviewer<'_>, step: Step) -> Result<()> {
    match step {
        Step::List { all, format } => {
            let found = if all {
                reviewer.list_all()?
            } else {
                reviewer.list_pending()?
            };
            match format {
                PlainFormat::Human => print(&found.overview()),
                PlainFormat::Json => print(&reach::pretty(&found)),
            }
        }
        Step::Show { id, format } => {
            let found = reviewer.show(&id)?;
            match format {
                PlainFormat::Human => print(&found.details()),
                PlainFormat::Json => print(&reach::pretty(&found)),
            }
        }
        Step::Approve(ruling) => match reviewer.approve(&ruling.id, ruling.person())? {
            None => print("Approved. The agent can now repeat the call, once.\n"),
            Some(obstacle) => {
                let line = format!("Recorded, but the gateway will not send the call: {obstacle}.");
                print(&(reach::inert(&line) + "\n"))
            }
        },
        Step::Deny { ruling, reason } => {
            reviewer.deny(&ruling.id, ruling.person(), reason.as_deref())?;
            print("Refused. For a while, other calls in its scope need approval.\n")
        }
        Step::Resolve { ruling, outcome } => match outcome {
            Outcome::Applied => {
                reviewer.resolve(&ruling.id, Resolution::Applied, ruling.person())?;
                print("Resolved. For a while, the same call needs approval.\n")
            }
            Outcome::NotApplied => {
                reviewer.resolve(&ruling.id, Resolution::NotApplied, ruling.person())?;
                print("Resolved. The same call is no longer blocked.\n")
            }
        },
    }
}
