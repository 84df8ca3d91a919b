//! The command line.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use acc_reach::internal::{Disk, Format, Result, SourceFile, absolute, read_text};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{ArgGroup, Args, Parser, Subcommand, ValueEnum};

use super::comparison::Sides;
use super::global::Global;

const ABOUT: &str = "\
Control which operations of your API an AI agent may call.

You mark OpenAPI operations with `x-agent-capability` blocks, as defined by ACC (Agent Capability \
Contract) v1. Each block gives its operation a scope, such as `order.read`. In the project file, \
reach.yaml, you define routes. A route is one agent scenario, such as `support`, with the scopes \
that it may use. The operations that a route may call are its tools.";

const EXAMPLES: &str = "\
Examples:
  reach init openapi.yaml          Start a project from a spec with no blocks
  reach lint                       Check the specs and routes
  reach manifest --route support   Print the tools of the route `support`
  reach diff origin/main           See what agents can do now that they could not

Exit codes:
  0  Success, or the call is allowed (ALLOW)
  1  The answer is no: lint found errors, the diff fails, or the call is denied (DENY)
  2  reach could not run, for example because of a wrong flag or a missing file
  3  The call must wait for a person's approval (HOLD)";

#[derive(Parser)]
#[command(
    name = "reach",
    version,
    max_term_width = 100,
    about = ABOUT,
    after_help = EXAMPLES
)]
pub struct Cli {
    #[command(flatten)]
    pub global: Global,
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Find mistakes in the specs and the project file, and prove its assertions
    #[command(
        after_help = "Examples:\n  reach lint\n  reach lint 'api/*.yaml' --strict\n  reach lint --format sarif > reach.sarif"
    )]
    Lint(Lint),
    /// Print a route's tool list, to give to a model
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
    /// Show a table of which routes can use which scopes and tools
    #[command(after_help = "\
Examples:
  reach matrix
  reach matrix --select '{labels: [money]}' --unapproved
  reach matrix --format html -o exposure.html")]
    Matrix(Matrix),
    /// Compare what agents can do in two releases
    #[command(after_help = "\
A change is `widened` if an agent can do more than before, `narrowed` if it can do less, and \
otherwise `neutral`.

Examples:
  reach diff origin/main...                  What your branch changed
  reach diff v1.4 v1.5 --format markdown     Two git revisions
  reach diff old.json new.json               Two specs
  reach diff origin/main --accept @ids.txt   Let the listed changes pass")]
    Diff(Diff),
    Accept(super::accept::Accept),
    /// Decide one tool call: ALLOW, HOLD for a person's approval, or DENY
    #[command(after_help = "\
Nothing is sent to the API. The exit code is 0 for ALLOW, 3 for HOLD and 1 for DENY.

Example:
  reach check --route support --subject u1 --tool refund --args '{\"amount\": 2500}'")]
    Check(Check),
    #[cfg(feature = "gateway")]
    #[command(flatten)]
    Gateway(super::gateway::Command),
    Init(super::init::Init),
    /// List the lint rules, or explain one with an example
    #[command(after_help = "Example:\n  reach rules condition-evadable")]
    Rules {
        /// The rule to explain, such as `misspelt-field` [default: list all rules]
        id: Option<String>,
        /// The output format
        #[arg(long, value_enum, default_value = "human")]
        format: RulesFormat,
    },
    /// Print the JSON Schema of the project file, a block or a command's output
    #[command(after_help = "Example:\n  reach schema config > reach.schema.json")]
    Schema {
        /// `config` is the project file, and `acc` is one `x-agent-capability` block. Each other
        /// name is the JSON output of that command
        name: SchemaName,
    },
    /// Print a shell's completion script
    #[command(
        after_help = "Example:\n  reach completions bash > ~/.local/share/bash-completion/completions/reach"
    )]
    Completions {
        /// The shell to complete reach's commands in
        shell: clap_complete::Shell,
    },
}

#[derive(Args)]
pub struct Specs {
    /// OpenAPI files or globs; `-` is standard input [default: `specs` in the project file]
    #[arg(value_name = "SPEC", value_hint = clap::ValueHint::FilePath)]
    pub specs: Vec<String>,
}

#[derive(Args)]
pub struct Identity {
    /// The id of the user or service that the agent acts for. Take it from your own authentication,
    /// never from the model
    #[arg(long, value_name = "ID")]
    pub subject: Option<String>,
    /// The id of that user's organization, if your API serves several. Take it from your own
    /// authentication too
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
    /// Exit 1 for warnings too, not only for errors
    #[arg(long)]
    pub strict: bool,
    /// The output format
    #[arg(long, value_enum, default_value = "human")]
    pub format: LintFormat,
}

#[derive(Args)]
#[command(group(ArgGroup::new("routes").required(true).args(["route", "allow", "all"])))]
#[command(group(ArgGroup::new("destination").args(["output", "out_dir"])))]
pub struct Manifest {
    #[command(flatten)]
    pub input: Specs,
    /// The route: one agent scenario, as named under `routes` in the project file
    #[arg(long)]
    pub route: Option<String>,
    /// Use no route, and list the tools whose scope matches this pattern, such as 'order.*'. May be
    /// repeated
    #[arg(long, value_name = "PATTERN")]
    pub allow: Vec<String>,
    /// Write every route's tool list, each to DIR/<route>.json
    #[arg(long, requires = "out_dir")]
    pub all: bool,
    /// The folder that --all writes to
    #[arg(long, value_name = "DIR", conflicts_with_all = ["route", "allow"])]
    pub out_dir: Option<PathBuf>,
    /// Write to this file. With --format openapi, a name that ends in .yaml gives YAML
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Write nothing, and exit 1 if the files at --output or --out-dir are out of date, missing or
    /// left over
    #[arg(long, requires = "destination")]
    pub check: bool,
    /// Include the tools that need a subject: a signed-in user whom the agent acts for
    #[arg(long)]
    pub with_subject: bool,
    /// Leave out faulty tools instead of failing: invalid operations, and tools that one of the
    /// route's rules cannot be applied to
    #[arg(long)]
    pub skip_invalid: bool,
    /// The output format: reach's own JSON, a model provider's tool list, or an OpenAPI document
    #[arg(long, value_parser = manifest_format(), default_value = "reach")]
    pub format: Format,
    /// Turn on OpenAI's or Anthropic's strict mode, which makes the model follow a tool's schema,
    /// for each tool whose schema permits it
    #[arg(long)]
    pub strict_schemas: bool,
}

#[derive(Args)]
pub struct Explain {
    #[command(flatten)]
    pub input: Specs,
    /// The route: one agent scenario, as named under `routes` in the project file
    #[arg(long)]
    pub route: String,
    /// Explain only this tool, and give the file and line of each reason and rule
    #[arg(long, value_name = "NAME")]
    pub tool: Option<String>,
    /// Also list the operations that have no block or are disabled. JSON always lists them
    #[arg(long)]
    pub all: bool,
    /// Assume that the agent has a subject: a signed-in user whom it acts for
    #[arg(long)]
    pub with_subject: bool,
    /// The output format
    #[arg(long, value_enum, default_value = "human")]
    pub format: PlainFormat,
}

#[derive(Args)]
pub struct Matrix {
    #[command(flatten)]
    pub input: Specs,
    /// List only the tools that match this selector, such as '{writes: true}', and that some route
    /// sees
    #[arg(long, value_name = "SELECTOR")]
    pub select: Option<String>,
    /// List only the tools that some route can call without approval
    #[arg(long)]
    pub unapproved: bool,
    /// Also list the operations that have no block or are disabled. With --select, also list the
    /// tools that no route sees
    #[arg(long)]
    pub all: bool,
    /// The output format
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
    /// Do not fail for the change with this id, or for those whose ids are in this file. May be
    /// repeated
    #[arg(long, value_name = "ID|@FILE")]
    pub accept: Vec<String>,
    /// The output format
    #[arg(long, value_enum, default_value = "human")]
    pub format: DiffFormat,
}

#[derive(Args)]
pub struct Check {
    #[command(flatten)]
    pub input: Specs,
    /// The route: one agent scenario, as named under `routes` in the project file
    #[arg(long)]
    pub route: String,
    /// The name of the tool that the model called
    #[arg(long, value_name = "NAME")]
    pub tool: String,
    /// The call's arguments as a JSON object. `@FILE` reads them from a file, and `@-` from
    /// standard input
    #[arg(long, value_name = "JSON|@FILE")]
    pub args: String,
    #[command(flatten)]
    pub identity: Identity,
    /// Drop the null that a model in strict mode sends for each argument that it leaves out. A null
    /// that the spec allows is kept
    #[arg(long)]
    pub strict_schemas: bool,
    /// The output format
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
