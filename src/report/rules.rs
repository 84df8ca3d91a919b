//! Which of a route's rules apply to which of its tools.

use schemars::JsonSchema;
use serde::Serialize;

use crate::exposure::{Offer, applies};
use crate::policy::Route;
use crate::table::{row, table};
use crate::text;

const MAX_SUMMARY: usize = 60;

/// One setting of a rule. `pin: {a: 1, b: 2}` is two.
#[derive(Clone, Serialize, JsonSchema)]
pub(super) struct RuleJson {
    /// Such as `pin` or `hold_unless`.
    key: &'static str,
    /// Its value, in a few words.
    summary: String,
    file: String,
    line: usize,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct RuleUse {
    #[serde(flatten)]
    pub rule: RuleJson,
    /// The visible tools that it applies to.
    pub tools: Vec<String>,
    /// For a rule without `match`, the visible tools that lack its input.
    pub skipped: Vec<String>,
}

pub(super) fn uses(route: &Route, offers: &[Offer<'_>]) -> Vec<RuleUse> {
    let mut uses = Vec::new();
    for rule in &route.rules {
        for clause in &rule.clauses {
            let mut tools = Vec::new();
            let mut skipped = Vec::new();
            for offer in offers {
                if applies(rule, &clause.value, offer.tool) {
                    tools.push(offer.name().to_owned());
                } else if rule.selector.is_none() {
                    skipped.push(offer.name().to_owned());
                }
            }
            uses.push(RuleUse {
                rule: RuleJson {
                    key: clause.value.key(),
                    summary: clause.value.to_string(),
                    file: clause.location.file.name.clone(),
                    line: clause.location.start().line,
                },
                tools,
                skipped,
            });
        }
    }
    uses
}

impl RuleJson {
    fn place(&self) -> String {
        format!("{}:{}", self.file, self.line)
    }

    /// A row under one tool, for a rule that applies to it.
    pub fn applied_row(&self) -> Vec<String> {
        row(["", self.key, &self.summary, &self.place()])
    }

    /// The same for one that skips it.
    pub fn skipped_row(&self) -> Vec<String> {
        let why = format!("it lacks the input of `{}`: {}", self.key, self.summary);
        row(["", "skipped", &why, &self.place()])
    }
}

/// A row for each rule, with the tools that it applies to and skips.
pub(super) fn overview(uses: &[RuleUse]) -> String {
    let mut rows = vec![row(["RULE", "AT", "APPLIES TO"])];
    for RuleUse {
        rule,
        tools,
        skipped,
    } in uses
    {
        let mut reach = match tools.as_slice() {
            [only] => only.clone(),
            several => text::count(several.len(), "tool"),
        };
        if !skipped.is_empty() {
            reach += &format!("; skips {}", skipped.join(", "));
        }
        let summary = format!("{} {}", rule.key, rule.summary);
        let summary = text::clip(&summary, MAX_SUMMARY);
        rows.push(row([&summary, &rule.place(), &reach]));
    }
    table(&rows)
}
