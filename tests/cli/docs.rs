//! The manual, run against the binary.

use crate::support::{Folder, repository, yaml};

fn page(name: &str) -> String {
    std::fs::read_to_string(repository().join(name)).unwrap()
}

fn blocks(page: &str, label: &str) -> Vec<String> {
    page.split(&format!("```{label}\n"))
        .skip(1)
        .map(|rest| rest.split("```").next().unwrap().to_owned())
        .collect()
}

/// Runs a page's `console` blocks in one shell. Each piece of output that they show, between `...`, must appear in order.
fn follow(name: &str, folder: &Folder) {
    let (mut script, mut shown, mut continues) = (String::from("exec 2>&1\n"), Vec::new(), false);
    for line in blocks(&page(name), "console")
        .iter()
        .flat_map(|block| block.lines())
    {
        match line.strip_prefix("$ ").or(continues.then_some(line)) {
            Some(command) => {
                script += &format!("{command}\n");
                continues = command.ends_with(['\\', '{', '|'])
                    || (continues && command.trim().starts_with("reach serve"));
            }
            None => shown.extend(line.split("...").map(|piece| piece.trim().to_owned())),
        }
    }
    let output = folder.shell(&script).out;
    assert!(shown.len() > 3);
    shown.iter().fold(output.as_str(), |rest, piece| {
        rest.split_once(piece)
            .unwrap_or_else(|| panic!("{name} shows {piece:?}, but:\n{output}"))
            .1
    });
}

#[test]
fn the_readme() {
    follow("README.md", &Folder::shop());
    let first = blocks(&page("README.md"), "sh")
        .remove(0)
        .replace("cargo run -q --", "reach");
    Folder::new()
        .shell(&format!("cd '{}'; {first}", repository().display()))
        .exits(0)
        .says("createRefundRequest");
}

#[test]
fn the_guide() {
    let folder = Folder::new();
    folder
        .write(
            "openapi.yaml",
            &blocks(&page("docs/guide.md"), "yaml file=openapi.yaml")[0],
        )
        .shell("git init -q")
        .exits(0);
    follow("docs/guide.md", &folder);
}

#[test]
#[cfg(feature = "gateway")]
fn the_gateway_walkthrough() {
    let (folder, api) = (Folder::shop(), crate::gateway::harness::Api::start());
    follow(
        "docs/gateway.md",
        folder.replace("reach.yaml", "http://127.0.0.1:8787", &api.url),
    );
    assert_eq!(api.seen().len(), 1);
}

#[test]
fn the_sample_project_files_are_valid() {
    for name in ["docs/project-file.md", "docs/gateway.md"] {
        Folder::shop()
            .write("reach.yaml", &blocks(&page(name), "yaml")[0])
            .run("manifest shop.yaml --allow order.read")
            .exits(0);
    }
}

#[test]
fn the_rules_and_kinds_of_change_are_all_listed() {
    assert!(
        Folder::new().run("rules --format markdown").out == page("docs/rules.md"),
        "run `reach rules --format markdown > docs/rules.md`"
    );
    let sarif = Folder::shop().run("diff . . --format sarif").json();
    let kinds = sarif["runs"][0]["tool"]["driver"]["rules"]
        .as_array()
        .unwrap();
    assert!(kinds.iter().any(|kind| kind["id"] == "tool-added"));
    for kind in kinds {
        assert!(
            page("docs/diff.md").contains(kind["help"]["text"].as_str().unwrap()),
            "{kind}"
        );
    }
}

#[test]
fn the_action_annotates_summarises_and_fails_on_a_widening() {
    let folder = Folder::shop();
    folder.write(
        "step.sh",
        yaml(&page("action.yml"))["runs"]["steps"][1]["run"]
            .as_str()
            .unwrap(),
    );
    folder
        .shell("git init -q; git add .; git commit -qm base")
        .exits(0);
    let step = |base: &str| {
        folder.shell(&format!(
            "CONFIG=reach.yaml BASE={base} FAIL_ON=widened GITHUB_STEP_SUMMARY=summary.md bash -eo pipefail step.sh"
        ))
    };
    step("HEAD").exits(0);
    step("0000").exits(2);
    folder.replace("reach.yaml", "deny: [order.delete]", "deny: [order.delte]");
    step("HEAD")
        .exits(1)
        .says("::warning file=reach.yaml,line=16");
    assert!(folder.read("summary.md").contains("## Exposure widened"));
}
