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
    /// Run the gateway: an MCP server that decides each call, and sends allowed ones to the API
    #[command(
        after_help = "Examples:\n  reach serve --route support --subject u1 --upstream https://shop.example\n  reach serve --http 127.0.0.1:8080"
    )]
    Serve(serve::Serve),
    /// Approve or deny the calls that the gateway holds for a person
    #[command(after_help = "\
An unknown outcome is a write that may or may not have taken effect, as after a timeout. The \
gateway denies a repeat of it until a person has checked, and has run `resolve`.

Examples:
  reach approvals list
  reach approvals show ID
  reach approvals approve ID --by lead")]
    Approvals {
        #[command(subcommand)]
        step: approvals::Step,
        #[command(flatten)]
        ledger: LedgerFlag,
    },
    /// Print the gateway's audit trail: every decision, approval and outcome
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
    /// The database in which the gateway keeps approvals and the audit trail: a SQLite file, or a
    /// postgres:// URL [default: `gateway.ledger`, or .reach/ledger.db beside the project file]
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
