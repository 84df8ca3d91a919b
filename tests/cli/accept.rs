//! `reach accept` and ranges, in real repositories.

use crate::support::Folder;

const NAMES_THE_FOLDER: &str = "diff: {fail_on: medium, accepted: reach.accepted}\ngateway:";
const ACCEPT: &str = "reach accept main... --reason 'Operations agreed: 库存 #12'";

/// The shop on `main`, with the branch `pr` checked out.
fn repository(settings: &str) -> Folder {
    let folder = Folder::shop();
    folder.replace("reach.yaml", "gateway:", settings);
    let history = "git init -qb main; git add .; git commit -qm base; git checkout -qb pr";
    folder.shell(history).exits(0);
    folder
}

fn set_threshold(folder: &Folder, from: u32, to: u32) {
    folder.replace(
        "shop.yaml",
        &format!("value: {from}"),
        &format!("value: {to}"),
    );
}

fn commit(folder: &Folder) {
    folder.shell("git add -A; git commit -qm change").exits(0);
}

/// A pull request that raises a threshold from 500 to 700, with its acceptance.
fn accepted_pull_request() -> Folder {
    let folder = repository(NAMES_THE_FOLDER);
    set_threshold(&folder, 500, 700);
    folder
        .shell("reach diff main...")
        .exits(1)
        .says("reach accept main...");
    folder.shell(ACCEPT).exits(0).says("adjustStock");
    commit(&folder);
    folder
}

fn acceptances(folder: &Folder) -> Vec<String> {
    let listing = folder.shell("ls reach.accepted/*.yaml").out;
    listing.lines().map(str::to_owned).collect()
}

#[test]
fn an_acceptance_passes_its_change_and_no_further_widening() {
    let folder = accepted_pull_request();
    folder
        .shell("reach diff main...")
        .exits(0)
        .says("only as accepted");
    folder.shell("reach diff main...pr").exits(0);
    folder.shell(ACCEPT).exits(0).says("nothing was written");
    assert_eq!(acceptances(&folder).len(), 1);

    set_threshold(&folder, 700, 900);
    folder
        .shell("reach diff main...")
        .exits(1)
        .says("no change has an id of the entry");
    folder
        .shell("reach diff main... --format markdown")
        .exits(1)
        .says("An acceptance no longer fits");
}

#[test]
fn an_acceptance_cannot_be_replayed_after_a_revert() {
    let folder = accepted_pull_request();
    folder
        .shell("git checkout -q main; git merge -q pr")
        .exits(0);
    set_threshold(&folder, 700, 500);
    commit(&folder);

    folder.shell("git checkout -qb again").exits(0);
    set_threshold(&folder, 500, 700);
    folder.shell("reach diff main...").exits(1);
    // Editing the old file does not make it new.
    folder.replace(&acceptances(&folder)[0], "Operations", "Everyone");
    folder.shell("reach diff main...").exits(1);

    // Nor does deleting it free its name.
    folder.shell("rm reach.accepted/*").exits(0);
    folder.shell(ACCEPT).exits(0);
    folder.shell("reach diff main...").exits(0);
}

#[test]
fn a_pull_request_cannot_name_the_folder_for_itself() {
    let reviewed = accepted_pull_request();
    let file = &acceptances(&reviewed)[0];

    for before in ["gateway:", "diff: {accepted: elsewhere}\ngateway:"] {
        let folder = repository(before);
        folder.replace("reach.yaml", before, NAMES_THE_FOLDER);
        set_threshold(&folder, 500, 700);
        folder.shell(ACCEPT).exits(2).says("the same folder");

        folder.write(file, reviewed.read(file));
        let changes = folder
            .shell("reach diff main... --format json")
            .exits(1)
            .changes();
        assert!(
            changes
                .as_array()
                .unwrap()
                .iter()
                .all(|it| it["accepted"] == false)
        );
        folder
            .shell("reach diff main...")
            .says("`diff.accepted` went from");
    }
}

#[test]
fn a_nearer_project_file_brings_no_folder_of_its_own() {
    let folder = accepted_pull_request();
    folder
        .shell("mkdir app; cp -r *.yaml reach.accepted app")
        .exits(0);
    folder.shell("cd app; reach diff main...").exits(1);
}

#[test]
#[cfg(unix)]
fn a_link_brings_no_file_into_the_folder() {
    let folder = accepted_pull_request();
    folder
        .shell("mv reach.accepted unowned; ln -s unowned reach.accepted")
        .exits(0);
    folder
        .shell("reach diff main...")
        .exits(2)
        .says("symbolic link");
    commit(&folder);
    folder
        .shell("reach diff main...pr")
        .exits(2)
        .says("symbolic link");
}

#[test]
#[cfg(unix)]
fn a_linked_project_file_does_not_excuse_a_linked_folder() {
    let folder = accepted_pull_request();
    let moves = "mkdir x; cp *.yaml x; mv reach.accepted x; ln -sf x/reach.yaml x/reach.accepted .";
    folder.shell(moves).exits(0);
    folder
        .shell("reach diff main...")
        .exits(2)
        .says("symbolic link");
}

#[test]
fn a_folder_outside_the_repository_is_refused() {
    let folder = repository("diff: {accepted: ../outside}\ngateway:");
    folder
        .shell("reach diff main")
        .exits(2)
        .says("outside the project's repository");
}

#[test]
fn a_branch_from_an_old_commit_meets_the_gate_of_today() {
    let folder = repository("diff: {fail_on: never}\ngateway:");
    folder.shell("git checkout -q main").exits(0);
    folder.replace("reach.yaml", "fail_on: never", "fail_on: medium");
    commit(&folder);
    folder.shell("git checkout -q pr").exits(0);
    set_threshold(&folder, 500, 700);
    folder.shell("reach diff main...").exits(1);
}

#[test]
fn a_branch_from_an_old_commit_brings_no_acceptance_that_main_has_spent_or_ended() {
    for on_main in [
        "git checkout pr -- reach.accepted",
        "sed -i.bak 's/accepted: reach.accepted/accepted: other/' reach.yaml",
    ] {
        let folder = accepted_pull_request();
        folder
            .shell(&format!("git checkout -q main; {on_main}"))
            .exits(0);
        commit(&folder);
        folder.shell("reach diff main...pr").exits(1);
    }
}

#[test]
fn the_placeholder_for_a_reason_gets_a_warning() {
    let folder = repository(NAMES_THE_FOLDER);
    set_threshold(&folder, 500, 700);
    folder
        .shell("reach accept main --reason 'WHY THIS IS SAFE'")
        .exits(0)
        .says("placeholder");
}

#[test]
fn an_entry_counts_only_while_it_tells_the_truth() {
    for (from, to) in [
        ("change > 700", "change > 501"),
        ("severity: high", "severity: low"),
        ("- adjustStock", "- getStock"),
        ("- merchant-operations", "- anonymous"),
    ] {
        let folder = accepted_pull_request();
        folder.replace(&acceptances(&folder)[0], from, to);
        folder
            .shell("reach diff main...")
            .exits(1)
            .says("does not say what the diff says");
    }
}

#[test]
fn an_acceptance_may_be_saved_by_any_editor_but_must_be_whole() {
    let folder = accepted_pull_request();
    let file = &acceptances(&folder)[0];
    let text = folder.read(file);
    folder.write(file, format!("\u{feff}{}", text.replace('\n', "\r\n")));
    folder.shell("reach diff main...").exits(0);

    folder.write(file, text.replace("reason:", "raeson:"));
    folder
        .shell("reach diff main...")
        .exits(2)
        .says(&format!("{file}:4"));
}

#[test]
fn only_takes_some_of_the_changes() {
    let folder = repository(NAMES_THE_FOLDER);
    set_threshold(&folder, 500, 700);
    folder.replace("reach.yaml", "calls: 200", "calls: 900");
    let changes = folder.shell("reach diff main --format json").changes();
    let [first, second] = [0, 1].map(|index| changes[index]["id"].as_str().unwrap());

    folder.shell(&format!("{ACCEPT} --only 0123")).exits(2);
    folder.shell(&format!("{ACCEPT} --only ''")).exits(2);
    folder.shell("reach accept main --reason ' '").exits(2);
    assert!(acceptances(&folder).is_empty());

    folder.shell(&format!("{ACCEPT} --only {first}")).exits(0);
    folder.shell("reach diff main").exits(1);
    folder.shell(&format!("{ACCEPT} --only {second}")).exits(0);
    folder.shell("reach diff main").exits(0);
}

#[test]
fn a_range_leaves_out_what_main_did_since() {
    let folder = repository("gateway:");
    folder.shell("git checkout -q main").exits(0);
    set_threshold(&folder, 500, 300);
    commit(&folder);
    folder.shell("git checkout -q pr").exits(0);

    folder.shell("reach diff main").exits(1);
    for range in ["main...", "main...pr", "git:main...HEAD"] {
        folder
            .shell(&format!("reach diff {range}"))
            .exits(0)
            .says("unchanged");
    }
    folder
        .shell("reach diff ...main")
        .exits(0)
        .says("approval-tightened");

    set_threshold(&folder, 500, 700);
    folder.shell("reach diff main...").exits(1);
    folder.shell("reach diff main...pr").exits(0);
}

#[test]
fn a_range_that_is_unclear_is_refused() {
    let folder = repository("gateway:");
    folder
        .shell("reach diff main... pr")
        .exits(2)
        .says("main...pr");
    folder.shell("reach diff main..pr").exits(2).says("A...B");
    folder.shell("reach diff mian...").exits(2).says("`mian`");

    folder
        .shell("git checkout -q --orphan alone; git commit -qm alone")
        .exits(0);
    folder
        .shell("reach diff main...")
        .exits(2)
        .says("no commit in common");

    // On Windows a name cannot end with a dot.
    if cfg!(unix) {
        folder.shell("mkdir main...; cp *.yaml main...").exits(0);
        folder
            .shell("reach diff main...")
            .exits(2)
            .says("both a path and a range");
    }
}
