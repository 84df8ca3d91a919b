//! The example of each lint rule and kind of change, from `fixtures/rules` and `fixtures/diff`.
//!
//! Each folder is named after its rule or kind, and holds the snapshot of what a user reads.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use regex::Regex;

use crate::support::{Folder, Run, pluck, repository};

/// Kinds whose opposite is not a narrowing, and the kind that the opposite is, if any.
const WITHOUT_TWIN: [(&str, Option<&str>); 6] = [
    // Any other endpoint or encoding may reach something new.
    ("endpoint-changed", Some("endpoint-changed")),
    ("encoding-changed", Some("encoding-changed")),
    // A new guard only denies a call that was meant for another operation.
    ("guard-dropped", None),
    // A policy that checks more, and a response that tells less, need no review.
    ("policy-loosened", None),
    ("policy-changed", None),
    ("response-widened", None),
];

fn names_in(folder: &Path) -> BTreeSet<String> {
    let entries = std::fs::read_dir(folder).unwrap();
    let names = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap());
    names.collect()
}

/// One folder of `fixtures/rules` or `fixtures/diff`.
struct Fixture {
    id: String,
    path: PathBuf,
}

impl Fixture {
    fn all(group: &str) -> Vec<Fixture> {
        let folder = repository().join("fixtures").join(group);
        let fixture = |id: String| Fixture {
            path: folder.join(&id),
            id,
        };
        names_in(&folder).into_iter().map(fixture).collect()
    }

    fn run(&self, line: &str) -> Run {
        Run::of(Folder::new().command(line).current_dir(&self.path))
    }

    /// The command line with all that it prints, and its exit code.
    fn session(&self, line: &str) -> String {
        let Run { code, out, err } = self.run(line);
        format!("$ reach {line}\n{err}{out}[exit code {code}]")
    }

    fn assert_snapshot(&self, name: &str, text: &str) {
        insta::with_settings!({
            snapshot_path => &self.path,
            prepend_module_to_snapshot => false,
            omit_expression => true,
        }, {
            insta::assert_snapshot!(name, text);
        });
    }

    /// The effect of each kind of change from one side to the other.
    fn changes(&self, base: &str, head: &str) -> BTreeMap<String, String> {
        let diff = self.run(&format!("diff ./{base} ./{head} --format json"));
        let changes = diff.changes();
        let kinds = pluck(&changes, "kind").into_iter();
        kinds.zip(pluck(&changes, "effect")).collect()
    }
}

/// The ids of the rules in a command's SARIF, which lists all that it has.
fn sarif_rules(line: &str) -> BTreeSet<String> {
    let log = Folder::shop().run(line).json();
    let rules = &log["runs"][0]["tool"]["driver"]["rules"];
    pluck(rules, "id").into_iter().collect()
}

#[test]
fn every_rule_has_a_fixture_and_every_fixture_a_rule() {
    let fixtures = names_in(&repository().join("fixtures/rules"));
    assert_eq!(fixtures, sarif_rules("lint --format sarif"));
}

#[test]
fn every_kind_has_a_fixture_and_every_fixture_a_kind() {
    let fixtures = names_in(&repository().join("fixtures/diff"));
    assert_eq!(fixtures, sarif_rules("diff . . --format sarif"));
}

#[test]
fn each_rules_fixture_breaks_that_rule_alone() {
    for fixture in Fixture::all("rules") {
        let report = fixture.run("lint api.yaml --format json").json();
        let mut rules = pluck(&report["diagnostics"], "rule");
        rules.dedup();
        assert_eq!(rules, [fixture.id.as_str()]);

        fixture.assert_snapshot("lint", &fixture.session("lint api.yaml"));
    }
}

#[test]
fn the_binary_shows_each_rules_whole_fixture() {
    for fixture in Fixture::all("rules") {
        let shown = Folder::new().run(&format!("rules {}", fixture.id));
        let mut shown = shown.exits(0);
        for name in names_in(&fixture.path) {
            if name.ends_with(".yaml") {
                let text = std::fs::read_to_string(fixture.path.join(&name)).unwrap();
                shown = shown.says(&format!("# {name}\n{text}"));
            }
        }
        shown
            .says("\n\n$ reach lint api.yaml\n")
            .says(&format!("[{}]", fixture.id));
    }
}

#[test]
fn each_kinds_fixture_makes_that_change_alone() {
    // An id moves with any detail of a tool, and has tests of its own.
    let change_id = Regex::new(r"\b[0-9a-f]{16}\b").unwrap();
    for fixture in Fixture::all("diff") {
        let kinds: Vec<String> = fixture.changes("base", "head").into_keys().collect();
        assert_eq!(kinds, [fixture.id.as_str()]);

        let session = fixture.session("diff ./base ./head");
        fixture.assert_snapshot("diff", &change_id.replace_all(&session, "ID"));
    }
}

#[test]
fn each_side_against_itself_is_silent() {
    for fixture in Fixture::all("diff") {
        for side in ["base", "head"] {
            let run = fixture.run(&format!("diff ./{side} ./{side} --fail-on any"));
            assert_eq!((run.code, run.err.as_str()), (0, ""), "{}", fixture.id);
            assert_eq!(fixture.changes(side, side), BTreeMap::new());
        }
    }
}

#[test]
fn undoing_a_change_has_the_opposite_effect() {
    for fixture in Fixture::all("diff") {
        let undone = fixture.changes("head", "base");
        if let Some((_, opposite)) = WITHOUT_TWIN.iter().find(|(id, _)| *id == fixture.id) {
            let kinds: Vec<&str> = undone.keys().map(String::as_str).collect();
            assert_eq!(kinds, opposite.as_slice(), "{}", fixture.id);
            continue;
        }

        let opposite = match fixture.changes("base", "head")[&fixture.id].as_str() {
            "widened" => "narrowed",
            "narrowed" => "widened",
            _ => "neutral",
        };
        let effects: Vec<String> = undone.into_values().collect();
        assert_eq!(effects, [opposite], "{}", fixture.id);
    }
}
