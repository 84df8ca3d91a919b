//! Submodules and sparse checkouts: their files are read, or the command is exit 2.

use serde_json::json;

use crate::support::{Folder, Run, spec, yaml};

const INITIALISE: &str = "git submodule update --init --recursive";
const WIDENED: &str = "went from 1 to 2";

/// Git clones a submodule from a local path only when told that it may.
fn shell(folder: &Folder, script: &str) -> Run {
    let git = r#"git() { command git -c protocol.file.allow=always "$@"; }"#;
    folder.shell(&format!("set -e; {git}; {script}"))
}

fn limited_spec(name: &str) -> String {
    let case = json!({
        "path": format!("/{name}"),
        "op": {"operationId": name},
        "body": {"properties": {"n": {"maximum": 1}}},
    });
    format!("{:#}", spec(&case))
}

/// A repository `app` with the submodule `specs/vendor`. Each file there holds a limit of 1.
fn with_submodule(case: &str) -> Folder {
    let folder = Folder::new();
    folder.lay_out("app/", &yaml(case));
    folder.write("app/specs/own/api.json", limited_spec("own"));
    folder.write("vendor/api.json", limited_spec("vendor"));
    folder.write("vendor/body.yaml", r#"properties: {n: {"maximum": 1}}"#);
    folder.write(
        "vendor/overlay.yaml",
        r#"
        overlay: 1.0.0
        actions: [{target: "$..properties.n", update: {"maximum": 1}}]"#,
    );
    folder.write(
        "vendor/reach.yaml",
        "{version: 1, specs: [api.json], routes: {r: [thing.*]}}",
    );
    shell(
        &folder,
        "cd vendor; git init -qb main; git add .; git commit -qm one
         cd ../app; git init -qb main; git submodule -q add ../vendor specs/vendor
         ln -s specs/vendor linked; git add .; git commit -qm one",
    )
    .exits(0);
    folder
}

/// Raises the vendor's limits to 2, and commits the new version of the submodule.
fn bump(folder: &Folder) {
    for file in ["api.json", "body.yaml", "overlay.yaml"] {
        let file = format!("vendor/{file}");
        folder.replace(&file, r#""maximum": 1"#, r#""maximum": 2"#);
    }
    shell(
        folder,
        "git -C vendor commit -qam two; git -C app/specs/vendor pull -q; git -C app commit -qam bump",
    )
    .exits(0);
}

const GLOB: &str = "config: {specs: ['specs/*/api.json']}";
const WAYS_INTO_THE_SUBMODULE: [&str; 9] = [
    GLOB,
    "config: {specs: ['specs/**/*.json']}",
    "config: {specs: ['specs/vendor/*.json']}",
    "config: {specs: ['{specs/vendor,x}/api.json']}",
    "config: {specs: ['linked/*.json']}",
    "config: {specs: [specs/vendor/api.json]}",
    "body: {$ref: specs/vendor/body.yaml}",
    "body: {$ref: linked/body.yaml}",
    "{body: {properties: {n: {}}},
      config: {specs: [{path: api.json, overlays: [specs/vendor/overlay.yaml]}]}}",
];

#[test]
fn a_bumped_submodule_shows_its_change() {
    for case in WAYS_INTO_THE_SUBMODULE {
        let folder = with_submodule(case);
        let diff = |sides: &str| folder.shell(&format!("cd app; reach diff {sides}"));
        diff("HEAD").exits(0).says("unchanged");

        bump(&folder);
        diff("HEAD~1").exits(1).says(WIDENED);
        diff("HEAD~1 HEAD").exits(1).says(WIDENED);
    }
}

#[test]
fn ci_formats_name_a_submodules_file_from_the_repository_around_it() {
    let folder = with_submodule(GLOB);
    bump(&folder);
    let misspelt = r#""aproval": {}, "enabled""#;
    folder.replace("app/specs/vendor/api.json", r#""enabled""#, misspelt);

    for command in [
        "lint --format github",
        "lint --format gitlab",
        "lint --format sarif",
        "diff HEAD~1 HEAD --format sarif",
    ] {
        let run = folder.shell(&format!("cd app/specs; reach {command}"));
        assert!(run.out.contains("specs/vendor/api.json"), "{}", run.out);
    }
    let inside = folder.shell("cd app/specs/vendor; reach lint --format github");
    inside.says("file=api.json");
}

#[test]
fn a_submodule_that_is_not_checked_out_is_exit_2() {
    for case in WAYS_INTO_THE_SUBMODULE {
        let folder = with_submodule(case);
        bump(&folder);
        shell(&folder, "git clone -q app clone").exits(0);

        for command in ["lint", "manifest --route r", "diff HEAD~1 HEAD"] {
            folder
                .shell(&format!("cd clone; reach {command}"))
                .exits(2)
                .says("specs/vendor is not checked out")
                .says("git submodule update");
        }
        shell(
            &folder,
            &format!("cd clone; {INITIALISE}; reach diff HEAD~1"),
        )
        .exits(1)
        .says(WIDENED);
    }
}

#[test]
fn a_missing_submodule_that_gitmodules_does_not_list_is_exit_2() {
    let folder = with_submodule(GLOB);
    let script = "git -C app rm -q .gitmodules; git -C app commit -qm unlist
                  git clone -q app clone; cd clone; reach lint";
    shell(&folder, script)
        .exits(2)
        .says("specs/vendor is not checked out");

    // An empty folder that is no submodule is no gap.
    shell(&folder, "cd app; mkdir specs/empty; reach lint").exits(0);
}

#[test]
fn the_error_names_the_pattern_and_the_fix() {
    let folder = with_submodule(GLOB);
    let run = folder.shell("cd app; rm -rf specs/vendor; reach lint");
    insta::assert_snapshot!(run.exits(2).err);
}

#[test]
fn a_missing_submodule_that_nothing_needs_is_no_error() {
    for glob in ["*.json", "specs/o*/api.json", "specs/{own,x}/*.json"] {
        let folder = with_submodule(&format!("config: {{specs: ['{glob}']}}"));
        shell(&folder, "git clone -q app clone; cd clone; reach diff HEAD")
            .exits(0)
            .says("unchanged");
    }
}

#[test]
fn a_submodule_that_lacks_the_commit_names_the_fetch() {
    let folder = with_submodule(GLOB);
    bump(&folder);
    shell(
        &folder,
        "git clone -q app clone; rmdir clone/specs/vendor
         git clone -q --depth 1 --no-local vendor clone/specs/vendor
         cd clone; reach diff HEAD~1",
    )
    .exits(2)
    .says("git -C specs/vendor fetch origin");
}

#[test]
fn a_submodule_that_was_moved_or_removed_is_still_read_at_base() {
    let folder = with_submodule(GLOB);
    bump(&folder);
    folder
        .shell("cd app; git mv specs/vendor specs/moved; reach diff HEAD~1")
        .exits(1)
        .says(WIDENED);
    folder
        .shell("cd app; git commit -qam move; git rm -q specs/moved; reach diff HEAD")
        .exits(0)
        .says("tool-removed");
}

#[test]
fn a_submodule_inside_a_submodule_is_read() {
    let folder = with_submodule(GLOB);
    folder.lay_out("outer/", &yaml("config: {specs: ['*/specs/*/api.json']}"));
    let script =
        "cd outer; git init -q; git submodule -q add ../app; git add .; git commit -qm one";
    shell(&folder, script).exits(0);
    folder
        .shell("cd outer; reach lint")
        .exits(2)
        .says("app/specs/vendor is not checked out");

    bump(&folder);
    let script = format!("cd outer; git -C app pull -q; git commit -qam bump; {INITIALISE}");
    shell(&folder, &script).exits(0);
    folder
        .shell("cd outer; reach diff HEAD~1")
        .exits(1)
        .says(WIDENED);
}

#[test]
fn a_path_in_a_submodule_is_read_at_the_commit_that_the_revision_pins() {
    let folder = with_submodule(GLOB);
    bump(&folder);
    for command in [
        "reach diff HEAD~1:specs/vendor/api.json",
        "reach diff HEAD~1:specs/vendor",
        "git branch release HEAD~1; reach diff release --config specs/vendor/reach.yaml",
        // As in a git hook.
        "GIT_DIR=$PWD/.git GIT_INDEX_FILE=.git/index reach diff HEAD~1",
    ] {
        folder
            .shell(&format!("cd app; {command}"))
            .exits(1)
            .says(WIDENED);
    }
}

#[test]
fn an_approver_key_in_a_missing_submodule_does_not_read_as_unchanged() {
    let folder = with_submodule("config: {gateway: {approvers: {lead: specs/vendor/body.yaml}}}");
    bump(&folder);
    shell(
        &folder,
        "git clone -q app clone; cd clone; reach diff HEAD~1",
    )
    .exits(2)
    .says("is not checked out");
}

/// A repository whose second commit raises the limits in `far`, with only `near` checked out.
fn sparse(case: &str, flags: &str) -> Folder {
    let folder = Folder::new();
    folder.lay_out("", &yaml(case));
    folder.write("near/api.json", limited_spec("near"));
    folder.write("far/api.json", limited_spec("far"));
    folder.write("far/body.yaml", "properties: {n: {maximum: 1}}");
    folder
        .shell("git init -q; git add .; git commit -qm one")
        .exits(0);

    folder.replace("far/api.json", r#""maximum": 1"#, r#""maximum": 2"#);
    folder.replace("far/body.yaml", "1", "2");
    let script = format!("git commit -qam two && git sparse-checkout set {flags}");
    folder.shell(&script).exits(0);
    folder
}

#[test]
fn a_file_outside_a_sparse_checkout_is_exit_2_on_disk_and_read_at_a_revision() {
    for (case, flags) in [
        ("config: {specs: ['*/api.json']}", "near"),
        ("config: {specs: ['*/api.json']}", "--sparse-index near"),
        ("config: {specs: ['*/api.json']}", "--no-cone '/*' '!/far'"),
        ("config: {specs: [far/api.json]}", "near"),
        ("body: {$ref: far/body.yaml}", "near"),
    ] {
        let folder = sparse(case, flags);
        for command in ["lint", "manifest --route r", "diff HEAD~1"] {
            folder
                .run(command)
                .exits(2)
                .says("outside the sparse checkout");
        }
        folder.run("diff HEAD~1 HEAD").exits(1).says(WIDENED);
        folder
            .shell("git sparse-checkout disable; reach diff HEAD~1")
            .exits(1)
            .says(WIDENED);
    }
}

#[test]
fn a_sparse_checkout_that_holds_what_is_needed_is_no_error() {
    sparse("config: {specs: ['n*/*.json']}", "near")
        .run("lint")
        .exits(0);

    // A spec that is named keeps its entry's settings, though the entry may match more.
    sparse(
        "config: {specs: [{path: '*/api.json', prefix: v_}]}",
        "near",
    )
    .run("manifest near/api.json --route r")
    .exits(0)
    .says("v_near");
}

#[test]
fn a_glob_on_the_command_line_does_not_skip_what_is_left_out() {
    sparse("{}", "near").run("lint */api.json").exits(2);
}

#[test]
fn a_project_file_outside_a_sparse_checkout_is_not_taken_for_none() {
    sparse("{}", "--no-cone /api.json")
        .run("lint api.json")
        .exits(2)
        .says("reach.yaml is outside the sparse checkout");
}
