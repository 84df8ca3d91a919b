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
    /// List what waits for a person: held calls, and writes with an unknown outcome
    List {
        /// Include approvals that were decided or have expired
        #[arg(long)]
        all: bool,
        /// The output format
        #[arg(long, value_enum, default_value = "human")]
        format: PlainFormat,
    },
    /// Show a held call's exact request, or the arguments of a write with an unknown outcome
    Show {
        /// The id, from `reach approvals list`
        id: String,
        /// The output format
        #[arg(long, value_enum, default_value = "human")]
        format: PlainFormat,
    },
    /// Approve a held call. It is sent, once, when the agent repeats it
    Approve(RulingArgs),
    /// Refuse a held call, or withdraw an approval that has not been used
    Deny {
        #[command(flatten)]
        ruling: RulingArgs,
        /// Why the call is refused. The agent is told this
        #[arg(long, value_name = "TEXT")]
        reason: Option<String>,
    },
    /// Record whether a write with an unknown outcome took effect
    Resolve {
        #[command(flatten)]
        ruling: RulingArgs,
        /// Whether the write took effect, as you found in the business system
        #[arg(long, value_enum)]
        outcome: Outcome,
    },
}

#[derive(Args)]
pub struct RulingArgs {
    /// The id, from `reach approvals list`
    id: String,
    /// Your name, for the audit trail
    #[arg(long, value_name = "NAME")]
    by: String,
    /// Your Ed25519 private key, to sign with. Needed if the project file has `gateway.approvers`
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
