//! A diff for a terminal, a pull request, a program or a code scanner.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::change::{Cause, Change, Diff};
use super::kind::{Effect, Kind};
use crate::sarif::{self, SarifResult, SarifRule};
use crate::{text, value};

/// GitHub refuses a longer comment. Bytes are counted, which errs on the safe side.
const MAX_COMMENT: usize = 65_536;
const HEADINGS: [(Effect, &str); 3] = [
    (Effect::Widened, "Widened"),
    (Effect::Narrowed, "Narrowed"),
    (Effect::Neutral, "Neutral"),
];

/// The output of `reach diff --format json`.
#[derive(Serialize, JsonSchema)]
pub struct DiffJson<'a> {
    /// Whether any change widens, accepted or not.
    widened: bool,
    /// Whether each side was judged under its own routes.
    policy_compared: bool,
    routes: Vec<RouteJson<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct RouteJson<'a> {
    route: &'a str,
    scopes_added: &'a [String],
    scopes_removed: &'a [String],
    changes: Vec<ChangeJson<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct ChangeJson<'a> {
    /// Depends on the route, tool, kind and both values; `--accept` takes it.
    id: &'a str,
    kind: &'a str,
    effect: Effect,
    /// Null for a change to the whole route.
    tool: Option<&'a str>,
    scope: Option<&'a str>,
    cause: Cause,
    message: String,
    /// Arguments that BASE holds and HEAD allows.
    witness: Option<&'a Value>,
    accepted: bool,
}

/// One change, with every route that it touches.
struct Shared<'a> {
    change: &'a Change,
    routes: Vec<(&'a str, &'a Change)>,
}

impl Shared<'_> {
    fn message(&self) -> String {
        let patterns: BTreeSet<&String> = self
            .routes
            .iter()
            .filter_map(|(_, change)| change.pattern.as_ref())
            .collect();
        if patterns.is_empty() {
            self.change.summary.clone()
        } else {
            format!(
                "{}; let in by {}",
                self.change.summary,
                text::list(patterns)
            )
        }
    }

    fn witness(&self) -> Option<String> {
        self.change.witness.as_ref().map(|call| {
            format!(
                "`{}` needed approval before and does not now",
                text::clip(&call.to_string(), 500)
            )
        })
    }

    fn route_names(&self) -> String {
        text::list(self.routes.iter().map(|(route, _)| route))
    }
}

impl Diff {
    fn shared(&self, effect: Effect) -> Vec<Shared<'_>> {
        let mut groups: BTreeMap<_, Shared<'_>> = BTreeMap::new();
        for (route, change) in self
            .routes
            .iter()
            .flat_map(|route| route.changes.iter().map(move |change| (route, change)))
            .filter(|(_, change)| change.kind.effect() == effect)
        {
            let key = (
                change.is_accepted,
                change.kind,
                &change.scope,
                &change.tool,
                &change.summary,
            );
            groups
                .entry(key)
                .or_insert_with(|| Shared {
                    change,
                    routes: Vec::new(),
                })
                .routes
                .push((&route.route, change));
        }
        groups.into_values().collect()
    }

    /// The verdict, and the counts behind it.
    fn verdict(&self) -> (&'static str, String) {
        let [widened, narrowed, neutral] = HEADINGS.map(|(effect, _)| self.shared(effect));
        let accepted = widened
            .iter()
            .filter(|shared| shared.change.is_accepted)
            .count();
        let touched = self
            .routes
            .iter()
            .filter(|route| !route.changes.is_empty())
            .count();
        let basis = if self.is_policy_compared {
            ""
        } else {
            " Only the specs were compared, not the routes."
        };
        let accepted_note = if accepted > 0 {
            format!(" ({accepted} accepted)")
        } else {
            String::new()
        };
        let counts = format!(
            "{} widened{accepted_note}, {} narrowed and {} neutral, on {touched} of {}.{basis}",
            widened.len(),
            narrowed.len(),
            neutral.len(),
            text::count(self.routes.len(), "route")
        );
        match touched {
            0 => (
                "Exposure is unchanged",
                format!(
                    "Compared {} on {}.{basis}",
                    text::count(self.tools_seen, "tool"),
                    text::count(self.routes.len(), "route")
                ),
            ),
            _ if widened.len() > accepted => ("Exposure widened", counts),
            _ if accepted > 0 => ("Exposure widened only as accepted", counts),
            _ => ("Exposure did not widen", counts),
        }
    }

    pub fn terminal(&self) -> String {
        let mut lines: Vec<String> = Vec::new();
        for (effect, heading) in HEADINGS {
            for shared in self.shared(effect) {
                let change = shared.change;
                let subject = change
                    .tool
                    .as_ref()
                    .zip(change.scope.as_ref())
                    .map(|(tool, scope)| format!(": {tool} ({scope})"))
                    .unwrap_or_default();
                lines.push(format!(
                    "{} {}{subject}{}",
                    heading.to_uppercase(),
                    change.kind.id(),
                    if change.is_accepted {
                        " [accepted]"
                    } else {
                        ""
                    }
                ));
                lines.extend(
                    [shared.message()]
                        .into_iter()
                        .chain(shared.witness())
                        .map(|line| format!("  {line}")),
                );
                let routes: Vec<String> = shared
                    .routes
                    .iter()
                    .map(|(route, change)| format!("{route} ({})", change.id))
                    .collect();
                lines.extend([format!("  on {}", routes.join(", ")), String::new()]);
            }
        }
        let (verdict, counts) = self.verdict();
        lines.push(format!("{verdict}. {counts}"));
        lines.iter().map(|line| text::inert(line) + "\n").collect()
    }

    pub fn markdown(&self) -> String {
        let (verdict, counts) = self.verdict();
        let mut page = format!("## {verdict}\n\n{counts}\n");
        let (mut omitted, mut ids): (usize, Vec<&str>) = (0, Vec::new());
        for (effect, heading) in HEADINGS {
            let mut kind: Option<(bool, Kind)> = None;
            let mut all = self.shared(effect);
            all.retain(|shared| shared.change.kind != Kind::DescriptionChanged);
            for shared in &all {
                let (change, mut entry) = (shared.change, String::new());
                if kind.is_none() {
                    entry += &format!("\n### {heading}\n");
                }
                if kind != Some((change.is_accepted, change.kind)) {
                    let count = all
                        .iter()
                        .filter(|other| {
                            (other.change.is_accepted, other.change.kind)
                                == (change.is_accepted, change.kind)
                        })
                        .count();
                    let accepted = if change.is_accepted { ", accepted" } else { "" };
                    entry += &format!(
                        "\n**{}** ({count} × `{}`{accepted})\n\n| Tool | Scope | Change | Routes |\n|---|---|---|---|\n",
                        change.kind.summary(),
                        change.kind.id()
                    );
                }
                let code = |name: &Option<String>| {
                    name.as_deref().map(text::markdown_code).unwrap_or_default()
                };
                let details: Vec<String> = [shared.message()]
                    .into_iter()
                    .chain(shared.witness())
                    .map(|line| text::markdown_message(&text::clip(&line, 1000)))
                    .collect();
                entry += &format!(
                    "| {} | {} | {} | {} |\n",
                    code(&change.tool),
                    code(&change.scope),
                    details.join("<br>"),
                    text::markdown_message(&shared.route_names())
                );
                if omitted > 0 || page.len() + entry.len() > MAX_COMMENT - 1500 {
                    omitted += 1;
                    continue;
                }
                page += &entry;
                kind = Some((change.is_accepted, change.kind));
                ids.extend(
                    shared
                        .routes
                        .iter()
                        .filter(|_| effect == Effect::Widened && !change.is_accepted)
                        .map(|(_, change)| change.id.as_str()),
                );
            }
        }
        // A release often rewords hundreds of tools, and a row for each would bury the rest.
        let reworded = self
            .changes()
            .filter(|change| change.kind == Kind::DescriptionChanged);
        let reworded: BTreeSet<&String> =
            reworded.filter_map(|change| change.tool.as_ref()).collect();
        if !reworded.is_empty() {
            let (count, names) = (
                text::count(reworded.len(), "tool"),
                text::markdown_message(&text::list(reworded)),
            );
            page +=
                &format!("\n### Reworded\n\nThe text or defaults of {count} changed: {names}.\n");
        }
        let accept = format!(
            "\n<details><summary>Accept these widenings</summary>\n\nAdd the ids to a file, and pass it as `--accept @FILE`.\n\n```\n{}\n```\n\n</details>\n",
            ids.join("\n")
        );
        if omitted > 0 {
            page +=
                &format!("\n**{omitted} more not shown.** Run `reach diff` for the whole list.\n");
        } else if !ids.is_empty() && page.len() + accept.len() <= MAX_COMMENT {
            page += &accept;
        }
        page
    }

    pub fn json(&self) -> String {
        fn change(change: &Change) -> ChangeJson<'_> {
            ChangeJson {
                id: &change.id,
                kind: change.kind.id(),
                effect: change.kind.effect(),
                tool: change.tool.as_deref(),
                scope: change.scope.as_deref(),
                cause: change.cause,
                message: change.message(),
                witness: change.witness.as_ref(),
                accepted: change.is_accepted,
            }
        }
        let routes = self.routes.iter().map(|route| RouteJson {
            route: &route.route,
            scopes_added: &route.scopes_added,
            scopes_removed: &route.scopes_removed,
            changes: route.changes.iter().map(change).collect(),
        });
        value::pretty(&DiffJson {
            widened: self.is_widened(),
            policy_compared: self.is_policy_compared,
            routes: routes.collect(),
        })
    }

    pub fn sarif(&self) -> String {
        let level = |kind: Kind, is_accepted: bool| {
            if kind.effect() == Effect::Widened && !is_accepted {
                "error"
            } else {
                "note"
            }
        };
        let rules = Kind::ALL.iter().map(|kind| SarifRule {
            id: kind.id(),
            summary: kind.summary(),
            explanation: kind.summary(),
            level: level(*kind, false),
        });
        let all: Vec<Shared<'_>> = HEADINGS
            .into_iter()
            .flat_map(|(effect, _)| self.shared(effect))
            .collect();
        let results = all.iter().filter_map(|shared| {
            let change = shared.change;
            let subject = change
                .tool
                .as_ref()
                .map(|tool| format!("`{tool}`: "))
                .unwrap_or_default();
            let witness = shared
                .witness()
                .map(|witness| format!("; {witness}"))
                .unwrap_or_default();
            let message = format!(
                "{subject}{}{witness}; on {}",
                shared.message(),
                shared.route_names()
            );
            Some(SarifResult {
                rule: change.kind.id(),
                level: level(change.kind, change.is_accepted),
                message,
                location: change.location.as_ref()?,
                fingerprint: change.id.clone(),
            })
        });
        sarif::log(
            &rules.collect::<Vec<SarifRule<'_>>>(),
            &results.collect::<Vec<SarifResult<'_>>>(),
            true,
        )
    }
}
