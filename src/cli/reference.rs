//! The commands that describe reach itself: its schemas and completions.

use acc_reach::internal::{self as reach, Result};
use clap::CommandFactory;
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;

use super::args::{Cli, SchemaName};
use super::output::{Exit, print};

/// An output's schema comes from the struct that writes it, so the two cannot drift.
fn output_schema<T: JsonSchema>() -> String {
    let mut schema = SchemaSettings::draft2020_12()
        .for_serialize()
        .into_generator()
        .into_root_schema_for::<T>();
    schema.remove("title");
    reach::pretty(&schema)
}

pub fn schema(name: SchemaName) -> Result<Exit> {
    print(&match name {
        SchemaName::Config => include_str!("../../schemas/config.schema.json").to_owned(),
        SchemaName::Acc => include_str!("../../schemas/acc.schema.json").to_owned(),
        SchemaName::Lint => output_schema::<reach::LintJson<'_>>(),
        SchemaName::Manifest => output_schema::<reach::ManifestJson<'_>>(),
        SchemaName::Explain => output_schema::<reach::ExplainJson<'_>>(),
        SchemaName::Matrix => output_schema::<reach::MatrixJson<'_>>(),
        SchemaName::Diff => output_schema::<reach::DiffJson<'_>>(),
        SchemaName::Check => output_schema::<reach::CheckJson<'_>>(),
        #[cfg(feature = "gateway")]
        SchemaName::Approvals => output_schema::<reach::ApprovalsJson>(),
        #[cfg(feature = "gateway")]
        SchemaName::Audit => output_schema::<reach::EventJson>(),
        #[cfg(feature = "gateway")]
        SchemaName::Usage => output_schema::<reach::UsageJson>(),
    })?;
    Ok(Exit::Fine)
}

pub fn completions(shell: clap_complete::Shell) -> Result<Exit> {
    let mut script: Vec<u8> = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "reach", &mut script);
    print(&String::from_utf8_lossy(&script)).map(|()| Exit::Fine)
}
