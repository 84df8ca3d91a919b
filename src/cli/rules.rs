//! `reach rules`: the list of lint rules, one rule with its example, or the manual's page.

use acc_reach::internal::{self as reach, Failure, Result, Rule};

use super::args::RulesFormat;
use super::example::Example;
use super::output::{Exit, print};

const PAGE_START: &str = "\
# Lint rules

`reach rules --format markdown` writes this page, and `reach rules ID` shows one rule. The
[project file](project-file.md#lint-settings) changes a rule's severity or accepts one finding.

| Rule | Level | Finds |
|---|---|---|
";

pub fn run(id: Option<&str>, format: RulesFormat) -> Result<Exit> {
    let output = match (format, id) {
        (RulesFormat::Human, None) => list(),
        (RulesFormat::Human, Some(id)) => details(find(id)?),
        (RulesFormat::Markdown, None) => page(Rule::ALL),
        (RulesFormat::Markdown, Some(id)) => page(&[find(id)?]),
    };
    print(&output)?;
    Ok(Exit::Fine)
}

fn find(id: &str) -> Result<Rule> {
    Rule::from_id(id).ok_or_else(|| {
        let help = reach::suggest(id, Rule::ids(), "`reach rules` lists the lint rules");
        Failure::new(format!("there is no rule `{id}`"), help)
    })
}

fn list() -> String {
    let mut rows = vec![reach::row(["RULE", "LEVEL", "FINDS"])];
    for rule in Rule::ALL {
        let level = rule.class().severity().name();
        rows.push(reach::row([rule.id(), level, rule.summary()]));
    }
    reach::table(&rows)
}

fn details(rule: Rule) -> String {
    let mut text = format!("{} ({})\n", rule.id(), rule.class().description());
    text += &format!("\n{}.\n\n{}\n", rule.summary(), rule.explanation());

    let example = Example::of(rule);
    text += "\nExample:\n";
    for file in example.files {
        text += &format!("\n# {}\n{}", file.name, file.text);
    }
    text + "\n" + &example.session()
}

fn page(rules: &[Rule]) -> String {
    let mut page = PAGE_START.to_owned();
    for rule in rules {
        let id = rule.id();
        let level = rule.class().description();
        page += &format!("| [{id}](#{id}) | {level} | {} |\n", rule.summary());
    }

    for &rule in rules {
        page += &format!("\n## {}\n", rule.id());
        page += &format!("\n{}. {}\n", rule.summary(), rule.explanation());

        let example = Example::of(rule);
        for file in example.files {
            page += &format!("\n`{}`:\n\n```yaml\n{}```\n", file.name, file.text);
        }
        page += &format!("\n```console\n{}```\n", example.session());
    }
    page
}
