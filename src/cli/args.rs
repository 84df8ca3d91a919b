//! The command line.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use acc_reach::internal::{Disk, Format, Result, SourceFile, absolute, read_text};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{ArgGroup, Args, Parser, Subcommand, ValueEnum};

use super::comparison::Sides;
use super::global::Global;

/// What each AI agent may touch in your APIs, from OpenAPI specs with ACC v1 declarations.
#[derive(Parser)]
#[command(
    name = "reach",
    version,
    max_term_width = 100,
    after_help = "\
Examples:
  reach init openapi.yaml                       Start from a spec with no declarations
  reach lint                                    Check the specs and routes
  reach manifest --route support --format mcp   Print a route's tools
  reach diff origin/main                        See how exposure changed

Exit codes: 0 fine, 1 the answer is no, 2 could not run, 3 the call is held."
)]
pub struct Cli {
    #[command(flatten)]
    pub global: Global,
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Check declarations, conditions and routes
    #[command(
        after_help = "Examples:\n  reach lint\n  reach lint 'api/*.yaml' --strict\n  reach lint --format sarif > reach.sarif"
    )]
    Lint(Lint),
    /// Print the tools that a route sees
    #[command(after_help = "\
Examples:
  reach manifest --route support --format anthropic
  reach manifest api.yaml --allow 'order.*' --with-subject
  reach manifest --all --out-dir manifests --check")]
    Manifest(Manifest),
    /// Say why each tool is shown to a route or hidden from it
    #[command(
        after_help = "Examples:\n  reach explain --route support\n  reach explain --route support --tool deleteOrder"
    )]
    Explain(Explain),
    /// Show every route against every scope and tool
    #[command(after_help = "\
Examples:
  reach matrix
  reach matrix --select '{labels: [money]}' --unapproved
  reach matrix --format html -o exposure.html")]
    Matrix(Matrix),
    /// Show how exposure changed between two releases
    #[command(after_help = "\
Examples:
  reach diff origin/main...
  reach diff v1.4 v1.5 --format markdown
  reach diff old.json new.json
  reach diff origin/main --accept @accepted.txt")]
    Diff(Diff),
    Accept(super::accept::Accept),
    /// Decide ALLOW, HOLD or DENY for one call
    #[command(
        after_help = "Example:\n  reach check --route support --subject u1 --tool refund --args '{\"amount\": 2500}'"
    )]
    Check(Check),
    #[cfg(feature = "gateway")]
    #[command(flatten)]
    Gateway(super::gateway::Command),
    Init(super::init::Init),
    /// List the lint rules, or explain one with an example
    #[command(after_help = "Example:\n  reach rules condition-evadable")]
    Rules {
        /// A rule's id
        id: Option<String>,
        #[arg(long, value_enum, default_value = "human")]
        format: RulesFormat,
    },
    /// Print the JSON Schema of the project file, a block or a JSON output
    #[command(after_help = "Example:\n  reach schema config > reach.schema.json")]
    Schema {
        name: SchemaName,
    },
    /// Print a shell's completion script
    #[command(
        after_help = "Example:\n  reach completions bash > ~/.local/share/bash-completion/completions/reach"
    )]
    Completions {
        shell: clap_complete::Shell,
    },
}

#[derive(Args)]
pub struct Specs {
    /// Files or globs, in place of the project's specs; `-` is standard input
    #[arg(value_name = "SPEC", value_hint = clap::ValueHint::FilePath)]
    pub specs: Vec<String>,
}

#[derive(Args)]
pub struct Identity {
    /// The trusted user or service that calls are made for
    #[arg(long, value_name = "ID")]
    pub subject: Option<String>,
    /// The trusted tenant
    #[arg(long, value_name = "ID")]
    pub tenant: Option<String>,
}

impl Identity {
    pub fn caller(&self) -> acc_reach::internal::Caller {
        acc_reach::internal::Caller {
            subject: self.subject.clone(),
            tenant: self.tenant.clone(),
        }
    }
}

#[derive(Args)]
pub struct Lint {
    #[command(flatten)]
    pub input: Specs,
    /// Fail on warnings too
    #[arg(long)]
    pub strict: bool,
    #[arg(long, value_enum, default_value = "human")]
    pub format: LintFormat,
}

#[derive(Args)]
#[command(group(ArgGroup::new("routes").required(true).args(["route", "allow", "all"])))]
#[command(group(ArgGroup::new("destination").args(["output", "out_dir"])))]
pub struct Manifest {
    #[command(flatten)]
    pub input: Specs,
    /// A route of the project
    #[arg(long)]
    pub route: Option<String>,
    /// A scope pattern to allow, in place of a route; repeat it for more
    #[arg(long, value_name = "PATTERN")]
    pub allow: Vec<String>,
    /// Every route, each to DIR/<route>.json
    #[arg(long, requires = "out_dir")]
    pub all: bool,
    /// The folder for --all
    #[arg(long, value_name = "DIR", conflicts_with_all = ["route", "allow"])]
    pub out_dir: Option<PathBuf>,
    /// Write to this file; with --format openapi, a .yaml name gives YAML
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Write nothing, and fail if a file is changed, missing or left over
    #[arg(long, requires = "destination")]
    pub check: bool,
    /// List the tools for a caller who has a subject
    #[arg(long)]
    pub with_subject: bool,
    /// Leave out invalid operations, and tools that a rule does not fit, instead of failing
    #[arg(long)]
    pub skip_invalid: bool,
    #[arg(long, value_parser = manifest_format(), default_value = "reach")]
    pub format: Format,
    /// Use OpenAI's or Anthropic's strict mode for each tool that fits it
    #[arg(long)]
    pub strict_schemas: bool,
}

#[derive(Args)]
pub struct Explain {
    #[command(flatten)]
    pub input: Specs,
    /// A route of the project
    #[arg(long)]
    pub route: String,
    /// Only this tool, with the file and line of each reason and rule
    #[arg(long, value_name = "NAME")]
    pub tool: Option<String>,
    /// Also give a row to each undeclared or disabled operation, as other formats always do
    #[arg(long)]
    pub all: bool,
    /// Explain for a caller who has a subject
    #[arg(long)]
    pub with_subject: bool,
    #[arg(long, value_enum, default_value = "human")]
    pub format: PlainFormat,
}

#[derive(Args)]
pub struct Matrix {
    #[command(flatten)]
    pub input: Specs,
    /// List only the visible tools that a selector picks, such as '{writes: true}'
    #[arg(long, value_name = "SELECTOR")]
    pub select: Option<String>,
    /// List only the tools that some route can call without approval
    #[arg(long)]
    pub unapproved: bool,
    /// Also list undeclared and disabled operations in a terminal, and hidden tools under --select
    #[arg(long)]
    pub all: bool,
    #[arg(long, value_enum, default_value = "human")]
    pub format: MatrixFormat,
    /// Write to this file
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
}

#[derive(Args)]
pub struct Diff {
    #[command(flatten)]
    pub sides: Sides,
    /// Let a change pass, by its id or from a file of ids; repeat it for more
    #[arg(long, value_name = "ID|@FILE")]
    pub accept: Vec<String>,
    #[arg(long, value_enum, default_value = "human")]
    pub format: DiffFormat,
}

#[derive(Args)]
pub struct Check {
    #[command(flatten)]
    pub input: Specs,
    /// A route of the project
    #[arg(long)]
    pub route: String,
    /// The tool that the model called
    #[arg(long, value_name = "NAME")]
    pub tool: String,
    /// The arguments; `@-` is standard input
    #[arg(long, value_name = "JSON|@FILE")]
    pub args: String,
    #[command(flatten)]
    pub identity: Identity,
    /// Count a null that only strict mode made possible as left out
    #[arg(long)]
    pub strict_schemas: bool,
    #[arg(long, value_enum, default_value = "human")]
    pub format: PlainFormat,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum PlainFormat {
    Human,
    Json,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum LintFormat {
    Human,
    Json,
    Sarif,
    Github,
    Gitlab,
}

/// The providers among these formats come from a table, so clap cannot derive their names.
fn manifest_format() -> impl TypedValueParser<Value = Format> {
    let names = Format::all().into_iter().map(Format::name);
    PossibleValuesParser::new(names).try_map(|name| Format::named(&name).ok_or("no such format"))
}

#[derive(Clone, Copy, ValueEnum)]
pub enum MatrixFormat {
    Human,
    Markdown,
    Csv,
    Json,
    Html,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum DiffFormat {
    Human,
    Markdown,
    Json,
    Sarif,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum RulesFormat {
    Human,
    Markdown,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum SchemaName {
    #[value(alias = "project", alias = "reach.yaml")]
    Config,
    Acc,
    Lint,
    Manifest,
    Explain,
    Matrix,
    Diff,
    Check,
    #[cfg(feature = "gateway")]
    Approvals,
    #[cfg(feature = "gateway")]
    Audit,
    #[cfg(feature = "gateway")]
    Usage,
}

/// An argument's own text, or with `@` that of the file it names.
pub fn inline_or_file(argument: &str, flag: &str) -> Result<Arc<SourceFile>> {
    match argument.strip_prefix('@') {
        Some(path) => read_text(&Disk, &absolute(Path::new(path))),
        None => Ok(SourceFile::new(
            flag.to_owned(),
            PathBuf::new(),
            argument.to_owned(),
        )),
    }
}
