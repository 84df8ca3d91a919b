//! The commands that describe reach itself: its rules, schemas and completions.

use acc_reach::internal::{self as reach, Failure, Result, Rule};
use clap::CommandFactory;
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;

use super::Exit;
use super::args::{Cli, RulesFormat, SchemaName};
use super::output::print;

fn rules_page(rules: &[Rule]) -> String {
    let intro = "# Lint rules\n\n`reach rules --format markdown` writes this page. The [project file](project-file.md#lint-settings) \
        changes a rule's severity or accepts one finding.\n\n| Rule | Level | Finds |\n|---|---|---|\n";
    let index = rules.iter().map(|rule| {
        format!(
            "| [{0}](#{0}) | {1} | {2} |\n",
            rule.id(),
            rule.class().description(),
            rule.summary()
        )
    });
    let sections = rules.iter().map(|rule| {
        format!(
            "\n## {}\n\n{}. {}\n",
            rule.id(),
            rule.summary(),
            rule.explanation()
        )
    });
    index
        .chain(sections)
        .fold(intro.to_owned(), |page, part| page + &part)
}

pub fn rules(id: Option<&str>, format: RulesFormat) -> Result<Exit> {
    let unknown = |id: &str| {
        Failure::new(
            format!("there is no rule `{id}`"),
            reach::suggest(id, Rule::ids(), "`reach rules` lists them"),
        )
    };
    let chosen = id
        .map(|id| Rule::from_id(id).ok_or_else(|| unknown(id)))
        .transpose()?;
    print(&match (format, chosen) {
        (RulesFormat::Markdown, _) => {
            rules_page(chosen.as_ref().map_or(Rule::ALL, std::slice::from_ref))
        }
        (RulesFormat::Human, Some(rule)) => {
            format!(
                "{} ({})\n\n{}.\n\n{}\n",
                rule.id(),
                rule.class().description(),
                rule.summary(),
                rule.explanation()
            )
        }
        (RulesFormat::Human, None) => {
            let rows = Rule::ALL.iter().map(|rule| {
                reach::row([rule.id(), rule.class().severity().name(), rule.summary()])
            });
            reach::table(
                &std::iter::once(reach::row(["RULE", "LEVEL", "FINDS"]))
                    .chain(rows)
                    .collect::<Vec<Vec<String>>>(),
            )
        }
    })?;
    Ok(Exit::Fine)
}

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
    })?;
    Ok(Exit::Fine)
}

pub fn completions(shell: clap_complete::Shell) -> Result<Exit> {
    let mut script: Vec<u8> = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "reach", &mut script);
    print(&String::from_utf8_lossy(&script)).map(|()| Exit::Fine)
}
