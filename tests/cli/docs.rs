//! The manual, run against the binary.

use crate::support::{Folder, repository};

fn page(name: &str) -> String {
    std::fs::read_to_string(repository().join(name)).unwrap()
}

/// The fenced code blocks with this label.
fn blocks(page: &str, label: &str) -> Vec<String> {
    let mut blocks = Vec::new();
    for rest in page.split(&format!("```{label}\n")).skip(1) {
        let (block, _) = rest.split_once("```").unwrap();
        blocks.push(block.to_owned());
    }
    blocks
}

/// A page's `console` blocks, taken apart.
struct Transcript {
    script: String,
    /// The pieces of output between line ends and `...`, in order.
    shown: Vec<String>,
}

fn transcript(page: &str) -> Transcript {
    let mut script = String::from("exec 2>&1\n");
    let mut shown = Vec::new();
    let mut is_continued = false;
    for line in blocks(page, "console").concat().lines() {
        let command = match line.strip_prefix("$ ") {
            Some(command) => command,
            None if is_continued => line,
            None => {
                shown.extend(line.split("...").map(|piece| piece.trim().to_owned()));
                continue;
            }
        };
        script += &format!("{command}\n");
        let is_piped_server = is_continued && command.trim().starts_with("reach serve");
        is_continued = command.ends_with(['\\', '{', '|']) || is_piped_server;
    }
    Transcript { script, shown }
}

/// Runs a page's commands in one shell. All the output that it shows must appear, in order.
fn follow(page: &str, folder: &Folder) {
    let Transcript { script, shown } = transcript(page);
    assert!(shown.len() > 3);

    let output = folder.shell(&script).out;
    let mut rest = output.as_str();
    for piece in &shown {
        let Some((_, after)) = rest.split_once(piece) else {
            panic!("the page shows {piece:?}, but:\n{output}");
        };
        rest = after;
    }
}

#[test]
fn the_readme() {
    follow(&page("README.md"), &Folder::shop());

    let first = blocks(&page("README.md"), "sh")[0].replace("cargo run -q --", "reach");
    let script = format!("cd '{}'; {first}", repository().display());
    let run = Folder::new().shell(&script);
    run.exits(0).says("createRefundRequest");
}

/// A new folder with the blocks that a page labels `yaml file=NAME`.
fn files_of(page: &str) -> Folder {
    let folder = Folder::new();
    for rest in page.split("```yaml file=").skip(1) {
        let (name, rest) = rest.split_once('\n').unwrap();
        let (text, _) = rest.split_once("```").unwrap();
        folder.write(name, text);
    }
    folder
}

#[test]
fn the_guide() {
    let guide = page("docs/guide.md");
    let (steps, _) = guide.split_once("## Recipes").unwrap();
    let folder = files_of(steps);
    folder.shell("git init -q").exits(0);
    follow(steps, &folder);
}

#[test]
fn the_guides_recipes() {
    let guide = page("docs/guide.md");
    let recipes: Vec<&str> = guide.split("\n### ").skip(1).collect();
    assert_eq!(recipes.len(), 5);
    for recipe in recipes {
        if cfg!(feature = "gateway") || !recipe.contains("reach serve") {
            follow(recipe, &files_of(recipe));
        }
    }
}

#[test]
fn the_page_on_init() {
    let page = page("docs/init.md");
    follow(&page, &files_of(&page));
}

#[test]
#[cfg(feature = "gateway")]
fn the_gateway_walkthrough() {
    let api = crate::gateway::harness::Api::start();
    let folder = Folder::shop();
    folder.replace("reach.yaml", "http://127.0.0.1:8787", &api.url);
    follow(&page("docs/gateway.md"), &folder);
    assert_eq!(api.seen().len(), 1);
}

#[test]
fn the_request_of_a_refund() {
    follow(&page("docs/requests.md"), &Folder::shop());
}

#[test]
fn the_sample_project_files_are_valid() {
    for name in ["project-file", "routes", "gateway", "service"] {
        Folder::shop()
            .write("teams/a.reach.yaml", "routes: {}")
            .write(
                "reach.yaml",
                &blocks(&page(&format!("docs/{name}.md")), "yaml")[0],
            )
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
fn the_pages_on_assertions_the_gate_and_the_matrix() {
    let assertions = page("docs/assertions.md");
    follow(&assertions, &files_of(&assertions));
    follow(&page("docs/gate.md"), &Folder::shop());
    follow(&page("docs/matrix.md"), &Folder::shop());
}

#[test]
fn the_pages_on_blocks_decisions_and_the_diff() {
    let block = page("docs/block.md");
    follow(&block, &files_of(&block));
    follow(&page("docs/decisions.md"), &Folder::shop());
    follow(&page("docs/diff.md"), &Folder::shop());
}
