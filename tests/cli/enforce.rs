//! A safeguard that is broken stops the commands which would expose tools without it.

use acc_reach::{Project, Severity};

use crate::support::Folder;

const CHECK: &str = "check --route r --tool act --tenant north --args {}";

/// Each is a project with one error that hides no tool, and that error's rule.
const BROKEN: [(&str, &str, &str); 3] = [
    ("acc: {aproval: {required: true}}", "", "misspelt-field"),
    ("route: {bind: {tenat: tenant}}", "", "bind-unmatched"),
    (
        "acc: {risk: {level: high}}",
        "rules: {high-risk-unapproved: error}",
        "high-risk-unapproved",
    ),
];

#[test]
fn without_enforce_only_lint_fails_and_the_library_has_the_finding() {
    for (case, settings, rule) in BROKEN {
        let folder = Folder::case(&format!("{case}, config: {{lint: {{{settings}}}}}"));
        folder.run("lint").exits(1).says(rule);
        folder.run("manifest --route r").exits(0);
        folder.run(CHECK).exits(0);

        let findings = Project::load(folder.path("reach.yaml")).unwrap().findings();
        let finding = findings.iter().find(|one| one.rule == rule).unwrap();
        assert_eq!(finding.severity, Severity::Error);
        assert!(finding.line > 1, "{finding:?}");
    }
}

#[test]
fn with_enforce_nothing_exposes_a_tool() {
    for (case, settings, rule) in BROKEN {
        let lint = format!("{{enforce: true, {settings}}}");
        let folder = Folder::case(&format!("{case}, config: {{lint: {lint}}}"));
        for manifest in ["manifest --route r", "manifest --route r --skip-invalid"] {
            assert_eq!(folder.run(manifest).exits(1).says(rule).out, "");
        }
        folder.run(CHECK).exits(2).says(rule);
        if cfg!(feature = "gateway") {
            let serve = "serve --route r --tenant north --upstream https://api.example";
            folder.run(serve).exits(2).says(rule);
        }
        let error = Project::load(folder.path("reach.yaml")).unwrap_err();
        assert!(error.to_string().contains(rule), "{error}");

        // A reviewer must still be able to look.
        folder.run("explain --route r").exits(0);
    }
}

#[test]
fn enforce_passes_over_warnings_and_what_the_project_accepted() {
    for settings in [
        "rules: {misspelt-field: warning}",
        "ignore: [{rule: misspelt-field}]",
    ] {
        let lint = format!("{{enforce: true, {settings}}}");
        let case = format!("acc: {{aproval: {{required: true}}}}, config: {{lint: {lint}}}");
        Folder::case(&case).run(CHECK).exits(0);
    }
}

fn with_unmatched_action(lint: &str) -> Folder {
    let specs = "[{path: api.json, overlays: [acc.yaml]}]";
    let folder = Folder::case(&format!("config: {{specs: {specs}, lint: {lint}}}"));
    let overlay = "
overlay: 1.0.0
info: {title: Safeguards, version: '1'}
actions:
  - target: $.paths['/moved'].post['x-agent-capability']
    update: {approval: {required: true}}
";
    folder.write("acc.yaml", overlay);
    folder
}

#[test]
fn an_action_that_matches_nothing_hides_its_specs_tools() {
    // An entry for one operation does not say which operation the action was meant for.
    for lint in [
        "{}",
        "{ignore: [{rule: overlay-unmatched, operation: act}]}",
    ] {
        let folder = with_unmatched_action(lint);
        assert_eq!(folder.findings(), ["overlay-unmatched"]);
        folder.run("manifest --route r").exits(1);
        assert!(folder.tools().is_empty());
        folder.run(CHECK).exits(1).says("overlay-unmatched");
        folder.run("explain --route r").exits(0).says("invalid");
        assert!(Project::load(folder.path("reach.yaml")).is_err());
    }
}

#[test]
fn a_project_can_lower_or_ignore_an_unmatched_action() {
    for lint in [
        "{enforce: true, rules: {overlay-unmatched: warning}}",
        "{enforce: true, rules: {overlay-unmatched: 'off'}}",
        "{enforce: true, ignore: [{rule: overlay-unmatched}]}",
    ] {
        let folder = with_unmatched_action(lint);
        folder.run("lint").exits(0);
        folder.run("manifest --route r").exits(0);
        folder.run(CHECK).exits(0);
    }
}
