//! `reach audit` and `reach usage`.

use acc_reach::internal::{self as reach, EventJson, Filter, Ledger, Result, read_time};
use clap::{Args, Subcommand, ValueEnum};

use super::LedgerFlag;
use crate::cli::args::PlainFormat;
use crate::cli::global::Global;
use crate::cli::output::{print, say};
use crate::cli::project;

#[derive(Args)]
pub struct Audit {
    #[command(subcommand)]
    step: Option<Step>,
    /// The output format
    #[arg(long, value_enum, default_value = "human")]
    format: Format,
    #[command(flatten)]
    selection: Selection,
    /// Only the calls for this subject: the user or service that the agent acted for
    #[arg(long, value_name = "ID")]
    subject: Option<String>,
    /// Only the calls for this tenant: the subject's organization
    #[arg(long, value_name = "ID")]
    tenant: Option<String>,
    /// Only the calls to this tool
    #[arg(long, value_name = "NAME")]
    tool: Option<String>,
    #[command(flatten)]
    ledger: LedgerFlag,
}

#[derive(Subcommand)]
enum Step {
    /// Delete old events, calls and approvals. Whatever can still affect a decision is kept
    Prune {
        /// Delete what is older than this: a date (2026-01-31, in UTC), a time
        /// (2026-01-31T09:30:00Z), or how long ago (90d)
        #[arg(long, value_name = "WHEN", value_parser = read_time)]
        before: i64,
    },
}

#[derive(Args)]
pub struct Usage {
    /// The output format
    #[arg(long, value_enum, default_value = "human")]
    format: PlainFormat,
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    ledger: LedgerFlag,
}

#[derive(Args)]
struct Selection {
    /// Start at this point: a date (2026-01-31, in UTC), a time (2026-01-31T09:30:00Z), or how long
    /// ago (24h)
    #[arg(long, value_name = "WHEN", value_parser = read_time)]
    since: Option<i64>,
    /// Stop just before this point, which is written as for --since
    #[arg(long, value_name = "WHEN", value_parser = read_time)]
    until: Option<i64>,
    /// Only the calls on this route (one agent scenario of the project file)
    #[arg(long)]
    route: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    Human,
    Jsonl,
}

impl Selection {
    fn filter(self) -> Filter {
        Filter {
            since: self.since,
            until: self.until,
            route: self.route,
            ..Filter::default()
        }
    }
}

pub fn run(global: &Global, args: Audit) -> Result<()> {
    let policy = global.policy()?;
    let address = args.ledger.address(&policy)?;
    let filter = Filter {
        subject: args.subject,
        tenant: args.tenant,
        tool: args.tool,
        ..args.selection.filter()
    };

    if let Some(Step::Prune { before }) = args.step {
        if filter != Filter::default() {
            let message = "`prune` deletes for every route and caller, and takes no filter";
            return Err(reach::Failure::new(message, "give it only `--before`"));
        }
        let project = project::load(global, policy, &[])?;
        return print(&reach::prune(&Ledger::open(&address)?, &project, before)?);
    }

    let line = match args.format {
        Format::Human => EventJson::human_line,
        Format::Jsonl => EventJson::json_line,
    };
    let ledger = Ledger::open_to_read(&address)?;
    let mut is_empty = true;
    reach::audit(&ledger, &filter, line, &mut |page| {
        if !page.is_empty() {
            is_empty = false;
        }
        print(page)
    })?;
    if is_empty && filter != Filter::default() {
        say("No event matches. Check the spelling of each name, which must be exact.");
    }
    Ok(())
}

pub fn usage(global: &Global, args: Usage) -> Result<()> {
    let project = project::load(global, global.policy()?, &[])?;
    let ledger = Ledger::open_to_read(&args.ledger.address(&project.policy)?)?;
    let usage = reach::usage(&ledger, &project, &args.selection.filter())?;
    match args.format {
        PlainFormat::Human => print(&usage.describe()),
        PlainFormat::Json => print(&reach::pretty(&usage)),
    }
}
