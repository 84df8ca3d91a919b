//! `reach serve`, `reach approvals` and `reach audit`.

use std::path::PathBuf;
use std::sync::Arc;

use acc_reach::internal::{
    self as reach, EventJson, Ledger, Person, Policy, Resolution, Result, Reviewer, ServeOptions,
    Upstream,
};
use clap::{Args, Subcommand, ValueEnum};

use super::args::{Identity, PlainFormat};
use super::global::Global;
use super::output::{Exit, print};
use super::project;

#[derive(Subcommand)]
pub enum Command {
    /// Serve a route's tools over MCP, and enforce each decision
    #[command(
        after_help = "Example:\n  reach serve --route support --subject u1 --upstream https://shop.example"
    )]
    Serve(Serve),
    /// Decide held calls, and settle unknown outcomes
    #[command(
        after_help = "Examples:\n  reach approvals list\n  reach approvals show ID\n  reach approvals approve ID --by lead"
    )]
    Approvals {
        #[command(subcommand)]
        step: Step,
        #[command(flatten)]
        ledger: LedgerFile,
    },
    /// Print every decision, approval and outcome
    #[command(after_help = "Example:\n  reach audit --format jsonl > audit.jsonl")]
    Audit {
        #[arg(long, value_enum, default_value = "human")]
        format: AuditFormat,
        #[command(flatten)]
        ledger: LedgerFile,
    },
}

#[derive(Args)]
pub struct Serve {
    /// A route of the project
    #[arg(long)]
    route: String,
    #[command(flatten)]
    identity: Identity,
    /// The API's base URL, in place of `gateway.upstream`
    #[arg(long, value_name = "URL")]
    upstream: Option<String>,
    /// Take null for an argument that is left out, as a model in strict mode sends it
    #[arg(long)]
    strict_schemas: bool,
    #[command(flatten)]
    ledger: LedgerFile,
}

#[derive(Args)]
pub struct LedgerFile {
    /// The ledger [default: .reach/ledger.db beside the project file]
    #[arg(long, global = true, value_name = "FILE")]
    ledger: Option<PathBuf>,
}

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

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum AuditFormat {
    Human,
    Jsonl,
}

impl RulingArgs {
    fn person(&self) -> Person<'_> {
        Person {
            name: &self.by,
            key: self.key.as_deref(),
        }
    }
}

impl LedgerFile {
    fn path(&self, policy: &Policy) -> PathBuf {
        match &self.ledger {
            Some(file) => reach::absolute(file),
            None => Ledger::default_path(&policy.folder()),
        }
    }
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

fn serve(global: &Global, args: &Serve) -> Result<()> {
    let mut policy = global.policy()?;
    // Before the specs are read, since the upstream says which of their paths share a server.
    if let Some(url) = &args.upstream {
        policy.gateway.upstream = Some(Upstream::Url(reach::check_url(url)?));
    }
    policy.read_upstream_variables()?;
    let project = project::load(global, policy, &[])?;
    let route = project.policy.route(&args.route)?;
    reach::enforce(&project)?;
    let prover = reach::Prover::new(&project);
    project::warn_of_unchecked_assertions(&project, &prover);
    prover.require(route)?;
    project::warn_of_errors(&project, [route], "the project");

    let options = ServeOptions {
        route: &args.route,
        caller: args.identity.caller(),
        ledger: &args.ledger.path(&project.policy),
        is_strict: args.strict_schemas,
    };
    reach::serve(Arc::clone(&project), options)
}

pub fn run(global: &Global, command: Command) -> Result<Exit> {
    match command {
        Command::Serve(args) => serve(global, &args)?,
        Command::Approvals { step, ledger } => {
            let policy = global.policy()?;
            let path = ledger.path(&policy);
            let ledger = match step {
                Step::List { .. } | Step::Show { .. } => Ledger::open_to_read(&path)?,
                Step::Approve(_) | Step::Deny { .. } | Step::Resolve { .. } => Ledger::open(&path)?,
            };
            let reviewer = Reviewer {
                ledger,
                policy: &policy,
            };
            review(&reviewer, step)?;
        }
        Command::Audit { format, ledger } => {
            let ledger = Ledger::open_to_read(&ledger.path(&global.policy()?))?;
            let line = match format {
                AuditFormat::Human => EventJson::human_line,
                AuditFormat::Jsonl => EventJson::json_line,
            };
            reach::audit(&ledger, line, &mut print)?;
        }
    }
    Ok(Exit::Fine)
}
