//! The commands that use a ledger.

mod approvals;
mod audit;
mod serve;

use std::path::PathBuf;

use acc_reach::internal::{LedgerAddress, Policy, Result};
use clap::{Args, Subcommand};

use super::global::Global;
use super::output::Exit;

#[derive(Subcommand)]
pub enum Command {
    /// Serve routes' tools over MCP, and enforce each decision
    #[command(
        after_help = "Examples:\n  reach serve --route support --subject u1 --upstream https://shop.example\n  reach serve --http 127.0.0.1:8080"
    )]
    Serve(serve::Serve),
    /// Decide held calls, and settle unknown outcomes
    #[command(
        after_help = "Examples:\n  reach approvals list\n  reach approvals show ID\n  reach approvals approve ID --by lead"
    )]
    Approvals {
        #[command(subcommand)]
        step: approvals::Step,
        #[command(flatten)]
        ledger: LedgerFlag,
    },
    /// Print every decision, approval and outcome
    #[command(
        after_help = "Examples:\n  reach audit --format jsonl > audit.jsonl\n  reach audit --since 24h --route support --subject u1\n  reach audit prune --before 90d"
    )]
    Audit(audit::Audit),
    /// Compare the tools that each route may call with those that it did call
    #[command(after_help = "Example:\n  reach usage --since 30d")]
    Usage(audit::Usage),
}

#[derive(Args)]
pub struct LedgerFlag {
    /// The ledger: a file, or a postgres:// URL [default: `gateway.ledger`, or .reach/ledger.db
    /// beside the project file]
    #[arg(long, global = true, value_name = "FILE|URL")]
    ledger: Option<PathBuf>,
}

impl LedgerFlag {
    fn address(&self, policy: &Policy) -> Result<LedgerAddress> {
        LedgerAddress::of(self.ledger.as_deref(), policy)
    }
}

pub fn run(global: &Global, command: Command) -> Result<Exit> {
    match command {
        Command::Serve(args) => serve::run(global, &args)?,
        Command::Approvals { step, ledger } => approvals::run(global, &ledger, step)?,
        Command::Audit(args) => audit::run(global, args)?,
        Command::Usage(args) => audit::usage(global, args)?,
    }
    Ok(Exit::Fine)
}
