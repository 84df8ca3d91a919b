use crate::support::Folder;

/// A project in `app/`, whose limit is in a referenced file, committed on the branch `release/1`.
fn repository() -> Folder {
    let folder = Folder::new();
    folder.lay_out(
        "app/",
        &crate::support::yaml("{body: {$ref: parts/body.yaml}, config: {specs: ['*.json']}}"),
    );
    folder.write("app/parts/body.yaml", "properties: {n: {maximum: 1}}");
    let history = "
        git init -qb main
        git commit -qm empty --allow-empty
        git tag empty
        git add .
        git commit -qm one
        git branch release/1";
    folder.shell(history).exits(0);
    folder
}

#[test]
fn a_change_only_in_a_referenced_file_is_seen_from_a_subfolder() {
    let folder = repository();
    folder
        .shell("cd app/parts; reach diff release/1")
        .exits(0)
        .says("unchanged");
    folder.replace("app/parts/body.yaml", "1", "2");
    folder
        .shell("cd app/parts; reach diff release/1")
        .exits(1)
        .says("went from 1 to 2");
    folder
        .shell("reach diff main:app/api.json")
        .exits(1)
        .says("Only the specs");
    folder
        .shell("git commit -qam two; rm app/api.json; cd app; reach diff release/1 main")
        .exits(1)
        .says("went from 1 to 2");
}

#[test]
fn a_change_only_in_the_project_file_is_seen() {
    let folder = repository();
    folder.replace("app/reach.yaml", "\"r\"", "\"s\": [\"thing.write\"], \"r\"");
    folder
        .shell("reach diff main --config app/reach.yaml --format json")
        .exits(1)
        .says("\"cause\": \"policy\"");
}

#[test]
fn a_change_only_in_an_overlay_or_behind_a_link_is_seen() {
    let folder = repository();
    folder.replace(
        "app/reach.yaml",
        "\"*.json\"",
        "{path: api.json, overlays: [link.yaml]}",
    );
    let overlay = "
        overlay: 1.0.0
        actions:
          - target: '$.paths.*.post'
            update: {x-agent-capability: {approval: {required: true}}}";
    folder.write("app/parts/acc.yaml", overlay);
    folder
        .shell("ln -s parts/acc.yaml app/link.yaml; git add .; git commit -qm overlay")
        .exits(0);
    folder
        .replace("app/parts/acc.yaml", "true", "false")
        .shell("cd app; reach diff HEAD")
        .exits(1)
        .says("approval-loosened");
}

#[test]
fn a_folder_named_like_the_revision_is_refused() {
    let folder = repository();
    folder
        .replace("app/parts/body.yaml", "1", "2")
        .shell("cp -r app main; mv main app/main")
        .exits(0);
    folder
        .shell("cd app; reach diff main")
        .exits(2)
        .says("both a path and a git revision");
    folder.shell("cd app; reach diff git:main").exits(1);
    folder.shell("cd app; reach diff ./main").exits(0);
}

#[test]
fn before_the_project_existed_everything_is_added() {
    repository()
        .shell("cd app; reach diff empty")
        .exits(1)
        .says("tool-added")
        .says("did not exist");
}

#[test]
fn a_missing_revision_names_its_fix() {
    let folder = repository();
    folder
        .shell("cd app; reach diff nowhere")
        .exits(2)
        .says("git fetch");
    folder
        .shell("git clone -q --depth 1 --no-local . shallow; cd shallow/app; reach diff HEAD~1")
        .exits(2)
        .says("fetch-depth: 0");
}

#[test]
fn a_replaced_approver_key_widens() {
    let folder = repository();
    folder
        .replace(
            "app/reach.yaml",
            "\"routes\"",
            "\"gateway\": {\"approvers\": {\"lead\": \"lead.pub\"}}, \"routes\"",
        )
        .write("app/lead.pub", "one");
    folder
        .shell("git add .; git commit -qm key; cd app; echo two > lead.pub; reach diff HEAD")
        .exits(1)
        .says("new key for `lead`");
}

/// Makes a JSON or YAML file larger than 1 MiB, and changes nothing else.
fn pad(folder: &Folder, name: &str) {
    folder.write(name, folder.read(name) + &"\n".repeat(1 << 20));
}

#[test]
fn a_large_spec_that_is_new_has_only_added_tools() {
    let folder = repository();
    pad(&folder, "app/api.json");
    folder
        .run("diff empty:app/api.json")
        .exits(1)
        .says("tool-added");
}

#[test]
fn what_a_path_is_at_a_revision_does_not_depend_on_the_disk() {
    let folder = repository();
    folder.replace("app/parts/body.yaml", "1", "2");

    // The revision has no `api.json` at its top, so the one in the working directory is meant.
    folder.write("api.json", "{}");
    pad(&folder, "api.json");
    folder
        .shell("cd app; reach diff main:api.json")
        .exits(1)
        .says("went from 1 to 2");

    // The revision has a folder where the disk has a large file, or a pipe.
    folder.shell("mv app moved; mv api.json app").exits(0);
    folder
        .run("diff main:app moved")
        .exits(1)
        .says("from 1 to 2");
    if cfg!(unix) {
        folder.shell("rm app; mkfifo app").exits(0);
        folder
            .run("diff main:app moved")
            .exits(1)
            .says("from 1 to 2");
    }
}

#[test]
fn a_large_project_file_is_no_spec() {
    let folder = repository();
    pad(&folder, "app/reach.yaml");
    folder.shell("git commit -qam large").exits(0);
    folder
        .run("diff main:app/reach.yaml")
        .exits(0)
        .says("unchanged");
}
