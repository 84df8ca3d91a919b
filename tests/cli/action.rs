//! The GitHub action's script, in real repositories.

use crate::support::{Folder, Run, repository, yaml};

/// The shop on `main`, with the script beside it.
fn checkout() -> Folder {
    let folder = Folder::shop();
    let action = yaml(&std::fs::read_to_string(repository().join("action.yml")).unwrap());
    folder.write(
        "step.sh",
        action["runs"]["steps"][1]["run"].as_str().unwrap(),
    );
    folder.write(".gitignore", "summary.md");
    folder.replace("reach.yaml", "gateway:", "diff: {fail_on: high}\ngateway:");
    folder
        .shell("git init -qb main; git add .; git commit -qm base")
        .exits(0);
    folder
}

fn step(folder: &Folder, variables: &str) -> Run {
    let always = "CONFIG=reach.yaml GITHUB_BASE_REF=main GITHUB_STEP_SUMMARY=summary.md";
    folder.shell(&format!("{always} {variables} bash -eo pipefail step.sh"))
}

#[test]
fn it_annotates_summarises_and_takes_the_bar_from_the_project() {
    let folder = checkout();
    step(&folder, "BASE=HEAD").exits(0);
    step(&folder, "EVENT_BASE=0000").exits(2);
    step(&folder, "").exits(2);

    // This lets in a tool that is always held, which is of medium severity.
    folder.replace("reach.yaml", "deny: [order.delete]", "deny: [order.delte]");
    step(&folder, "EVENT_BASE=HEAD")
        .exits(0)
        .says("::warning file=reach.yaml,line=26");
    step(&folder, "BASE=HEAD FAIL_ON=medium").exits(1);
    assert!(folder.read("summary.md").contains("## Exposure widened\n"));
}

#[test]
fn a_pull_request_is_compared_with_what_it_is_merged_into() {
    let folder = checkout();
    let history = "
        git branch pr
        sed -i.bak 's/value: 500/value: 700/' shop.yaml
        git commit -qam 'A widening that was merged after the branch began'
        git update-ref refs/remotes/origin/main main
        git checkout -q pr
        git commit -qm harmless --allow-empty";
    folder.shell(history).exits(0);
    let merge = "git checkout -q --detach main; git merge -q --no-ff -m merge pr";
    let event = "PULL_REQUEST_HEAD=$(git rev-parse pr) EVENT_BASE=$(git rev-parse main~)";

    folder.shell(merge).exits(0);
    step(&folder, event).exits(0).says("unchanged");

    folder.shell("git checkout -q pr").exits(0);
    folder.replace(
        "shop.yaml",
        "op: \"<\", value: 1,",
        "op: \"<\", value: 0.5,",
    );
    folder.shell("git commit -qam widen").exits(0);
    step(&folder, event).exits(1).says("setPrice");
    folder.shell(merge).exits(0);
    let run = step(&folder, event).exits(1).says("setPrice");
    assert!(!run.out.contains("adjustStock"), "{}", run.out);

    // As under `pull_request_target`, which would compare `main` with itself.
    folder.shell("git checkout -q main").exits(0);
    step(&folder, event)
        .exits(2)
        .says("lacks this pull request's commits");
}
