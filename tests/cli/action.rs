//! The GitHub action's scripts: the gate in real repositories, and the installer with a loopback release.

use std::sync::Arc;

use sha2::{Digest, Sha256};
use tiny_http::{Header, Response, Server};

use crate::support::{Folder, Run, pluck, repository, search_path, yaml};

fn own_file(name: &str) -> String {
    std::fs::read_to_string(repository().join(name)).unwrap()
}

/// The script of the action's step with this name.
fn script_of(name: &str) -> String {
    let action = yaml(&own_file("action.yml"));
    let steps = action["runs"]["steps"].as_array().unwrap();
    let step = steps.iter().find(|step| step["name"] == name).unwrap();
    step["run"].as_str().unwrap().to_owned()
}

/// The shop on `main`, with the script beside it.
fn checkout() -> Folder {
    let folder = Folder::shop();
    folder.write("step.sh", script_of("Lint and diff"));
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

/// Where the runner unpacks `acme/reach@main`.
const ACTION: &str = "_actions/acme/reach/main";
const RELEASE: &str = "site/acme/reach/releases/download/v1.2.3";
const LINUX_BINARY: &str = "reach-x86_64-unknown-linux-gnu";

/// Stands for a release's binary. It leaves a mark, so that a test can tell whether it ever ran.
const RELEASED: &str = "#!/bin/sh\ntouch \"$HOME/ran\"\necho released reach\n";

/// Stands for cargo. It notes where and how it was called, and installs a script.
const CARGO: &str = r#"#!/bin/sh
echo "$PWD $*" >> "$HOME/builds"
while [ "$1" != --root ]; do shift; done
mkdir -p "$2/bin"
printf '#!/bin/sh\necho built reach\n' > "$2/bin/reach"
chmod +x "$2/bin/reach"
"#;

/// A runner that has the action, and a server that has the release of the same files.
struct Runner {
    folder: Folder,
    server: Arc<Server>,
}

impl Runner {
    fn new() -> Runner {
        let folder = Folder::new();
        let manifest = "[package]\nversion = \"1.2.3\"\n";
        folder.write(&format!("{ACTION}/Cargo.toml"), manifest);
        folder.write(&format!("{ACTION}/src/main.rs"), "fn main() {}");
        let installer = own_file("action/install.sh");
        folder.write(&format!("{ACTION}/action/install.sh"), installer);
        folder.write("download.sh", script_of("Download reach"));
        folder.write("build.sh", script_of("Build reach"));
        folder.write("tools/cargo", CARGO).write("builds", "");
        folder.shell("chmod +x tools/cargo; mkdir temp").exits(0);

        let server = serve(&folder);
        let runner = Runner { folder, server };
        runner.publish("SOURCE", &runner.list_source());
        runner.publish(LINUX_BINARY, RELEASED);
        runner
    }

    fn list_source(&self) -> String {
        let script = format!("bash {ACTION}/action/install.sh list-source");
        self.folder.shell(&script).exits(0).out
    }

    /// Adds a file to the release, with its sum.
    fn publish(&self, name: &str, content: &str) {
        self.unlist(name);
        let file = format!("{RELEASE}/SHA256SUMS");
        let sums = self.folder.read(&file) + &sum_line(name, content);
        self.folder.write(&file, sums);
        self.folder.write(&format!("{RELEASE}/{name}"), content);
    }

    /// Takes a file's line out of the sums.
    fn unlist(&self, name: &str) {
        let file = format!("{RELEASE}/SHA256SUMS");
        let sums = std::fs::read_to_string(self.folder.path(&file)).unwrap_or_default();
        let mut kept = String::new();
        for line in sums.lines() {
            if !line.ends_with(&format!("  {name}")) {
                kept += &format!("{line}\n");
            }
        }
        self.folder.write(&file, kept);
    }

    fn withdraw(&self, name: &str) {
        std::fs::remove_file(self.folder.path(&format!("{RELEASE}/{name}"))).unwrap();
    }

    /// Runs the steps that install, as the runner would, and then whichever reach they put on the path.
    fn install(&self, variables: &str) -> Run {
        let address = self.server.server_addr();
        let script = format!(
            r#"set -e
            export HOME="$PWD" no_proxy=127.0.0.1
            export RUNNER_OS=Linux RUNNER_ARCH=X64 RUNNER_TEMP="$PWD/temp" ImageOS=ubuntu24
            export GITHUB_SERVER_URL=http://{address} ACTION_REPOSITORY=acme/reach
            export GITHUB_ACTION_PATH="$PWD/{ACTION}"
            export GITHUB_OUTPUT="$PWD/outputs" GITHUB_PATH="$PWD/path" {variables}
            : > outputs
            : > path
            bash download.sh
            if grep -q '^cache-key=' outputs; then
                FOLDER=$(sed -n 's/^cache-path=//p' outputs) bash build.sh
            fi
            if [ -s path ]; then
                echo "The job runs the $("$(cat path)"/reach*)."
            fi"#
        );

        // Whoever runs the tests may have installed reach.
        let mut path = vec![self.folder.path("tools")];
        for folder in search_path() {
            if !folder.join("reach").is_file() && !folder.join("reach.exe").is_file() {
                path.push(folder);
            }
        }
        self.folder.shell_with_path(&script, &path)
    }

    fn builds(&self) -> usize {
        self.folder.read("builds").lines().count()
    }

    fn cache_key(&self) -> String {
        let outputs = self.folder.read("outputs");
        let mut lines = outputs.lines();
        let key = lines.find_map(|line| line.strip_prefix("cache-key="));
        key.unwrap().to_owned()
    }

    #[track_caller]
    fn assert_builds(&self, variables: &str, cause: &str) {
        let run = self.install(variables).exits(0);
        run.says(cause).says("The job runs the built reach.");
        assert!(!self.folder.path("ran").exists());
    }

    /// The job fails, with nothing run, built, kept or put on the path.
    #[track_caller]
    fn assert_refuses(&self, cause: &str) {
        self.install("").exits(2).says("::error").says(cause);
        assert!(!self.folder.path("ran").exists());
        assert_eq!(self.builds(), 0);
        assert_eq!(self.folder.path("temp").read_dir().unwrap().count(), 0);
        assert_eq!(self.folder.read("path"), "");
    }
}

impl Drop for Runner {
    fn drop(&mut self) {
        self.server.unblock();
    }
}

/// Serves the files under `site`. A file NAME.moved holds the address that NAME redirects to.
fn serve(folder: &Folder) -> Arc<Server> {
    let site = folder.path("site");
    let server = Arc::new(Server::http("127.0.0.1:0").unwrap());
    let listener = Arc::clone(&server);
    std::thread::spawn(move || {
        for request in listener.incoming_requests() {
            let file = site.join(request.url().trim_start_matches('/'));
            let header = |name: &str, value: &str| Header::from_bytes(name, value).unwrap();
            let response = if let Ok(to) = std::fs::read_to_string(file.with_extension("moved")) {
                let response = Response::from_data([]).with_status_code(302);
                response.with_header(header("Location", &to))
            } else if let Ok(bytes) = std::fs::read(file) {
                let media_type = if bytes.starts_with(b"<html>") {
                    "text/html; charset=utf-8"
                } else {
                    "application/octet-stream"
                };
                Response::from_data(bytes).with_header(header("Content-Type", media_type))
            } else {
                Response::from_data("Not Found").with_status_code(404)
            };
            _ = request.respond(response);
        }
    });
    server
}

fn sum_line(name: &str, content: &str) -> String {
    let sum = base16ct::lower::encode_string(&Sha256::digest(content));
    format!("{sum}  {name}\n")
}

#[test]
fn each_platform_takes_the_binary_that_the_release_workflow_builds_for_it() {
    let platforms = [
        ("Linux", "X64", "x86_64-unknown-linux-gnu"),
        ("Linux", "ARM64", "aarch64-unknown-linux-gnu"),
        ("macOS", "X64", "x86_64-apple-darwin"),
        ("macOS", "ARM64", "aarch64-apple-darwin"),
        ("Windows", "X64", "x86_64-pc-windows-msvc"),
    ];
    let workflow = yaml(&own_file(".github/workflows/release.yml"));
    let matrix = &workflow["jobs"]["build"]["strategy"]["matrix"]["include"];
    assert_eq!(
        pluck(matrix, "target"),
        platforms.map(|(_, _, target)| target)
    );

    for (system, architecture, target) in platforms {
        let runner = Runner::new();
        let ending = if system == "Windows" { ".exe" } else { "" };
        let binary = format!("#!/bin/sh\necho {target}\n");
        runner.publish(&format!("reach-{target}{ending}"), &binary);
        runner
            .install(&format!("RUNNER_OS={system} RUNNER_ARCH={architecture}"))
            .exits(0)
            .says(&format!("The job runs the {target}."));
        assert_eq!(runner.folder.read("outputs"), "");
    }
}

#[test]
fn a_binary_that_differs_from_its_sum_fails_the_job() {
    let runner = Runner::new();
    let changed = format!("{RELEASED}# changed\n");
    runner
        .folder
        .write(&format!("{RELEASE}/{LINUX_BINARY}"), changed);
    runner.assert_refuses("does not match its sum");
}

#[test]
fn a_missing_sum_fails_the_job() {
    for name in [LINUX_BINARY, "SOURCE"] {
        let runner = Runner::new();
        runner.unlist(name);
        // A longer name with the same content does not stand in for it.
        runner.publish(
            &format!("{name}.old"),
            &runner.folder.read(&format!("{RELEASE}/{name}")),
        );
        runner.assert_refuses(&format!("has no sum for {name}."));
    }
}

#[test]
fn a_file_that_the_release_lacks_leads_to_a_build() {
    for name in ["SHA256SUMS", LINUX_BINARY] {
        let runner = Runner::new();
        runner.withdraw(name);
        runner.assert_builds("", "could not be downloaded");
    }
}

#[test]
fn a_sign_in_page_is_no_release() {
    let runner = Runner::new();
    runner
        .folder
        .write(&format!("{RELEASE}/SHA256SUMS"), "<html>Sign in");
    runner.assert_builds("", "could not be downloaded");
}

#[test]
fn a_redirect_without_tls_is_not_followed() {
    let runner = Runner::new();
    let sums = runner.folder.read(&format!("{RELEASE}/SHA256SUMS"));
    let address = format!("http://{}/sums", runner.server.server_addr());
    runner.folder.write("site/sums", sums);
    runner
        .folder
        .write(&format!("{RELEASE}/SHA256SUMS.moved"), address);
    runner.assert_builds("", "could not be downloaded");
}

#[test]
fn a_platform_without_a_binary_that_runs_leads_to_a_build() {
    Runner::new().assert_builds("RUNNER_ARCH=ARM", "no binary for Linux on ARM.");

    let runner = Runner::new();
    runner.publish(LINUX_BINARY, "#!/no/such/loader\n");
    runner.assert_builds("", "does not run on this system");
}

#[test]
fn files_that_differ_from_the_release_are_built_though_the_version_is_the_same() {
    for edit in [
        "echo // >> src/main.rs",
        "touch build.rs",
        "mv src/main.rs src/lib.rs",
    ] {
        let runner = Runner::new();
        runner
            .folder
            .shell(&format!("cd {ACTION}; {edit}"))
            .exits(0);
        runner.assert_builds("", "differ from those of the release v1.2.3");
    }
}

#[test]
fn the_list_of_the_source_is_the_same_in_a_clone() {
    let runner = Runner::new();
    let mut expected = String::new();
    for name in ["Cargo.toml", "action/install.sh", "src/main.rs"] {
        let content = runner.folder.read(&format!("{ACTION}/{name}"));
        expected += &sum_line(&format!("./{name}"), &content);
    }
    runner.folder.write(&format!("{ACTION}/.git/HEAD"), "");
    runner.folder.write(&format!("{ACTION}/target/reach"), "");
    assert_eq!(runner.list_source(), expected);
}

#[test]
fn another_repositorys_release_is_not_taken() {
    // The first is a local action's, and the second that of a composite action around this one.
    for repository in ["", "acme/outer"] {
        let runner = Runner::new();
        runner
            .folder
            .shell("cp -R site/acme/reach site/acme/outer")
            .exits(0);
        let variables = format!("ACTION_REPOSITORY={repository}");
        runner.assert_builds(&variables, "repository is not known");
    }
}

#[test]
fn a_build_is_reused_until_the_source_changes() {
    let runner = Runner::new();
    runner.withdraw("SHA256SUMS");
    runner.assert_builds("", "built from source");
    let key = runner.cache_key();
    assert!(key.starts_with("reach-Linux-X64-ubuntu24-"), "{key}");
    // It is not built in the job's folder, where a pull request could choose the compiler.
    let call = format!("{ACTION} install --locked");
    assert!(runner.folder.read("builds").contains(&call));

    // The first build is still in the folder that the cache would fill.
    runner.assert_builds("", "built from source");
    assert_eq!(runner.cache_key(), key);
    assert_eq!(runner.builds(), 1);

    runner.folder.write(&format!("{ACTION}/src/main.rs"), "");
    runner.assert_builds("", "built from source");
    assert_ne!(runner.cache_key(), key);
    assert_eq!(runner.builds(), 2);
}

#[test]
fn a_cached_build_that_does_not_run_is_built_again() {
    let runner = Runner::new();
    runner.withdraw("SHA256SUMS");
    runner.assert_builds("", "built from source");
    let damage = "for file in temp/*/bin/reach; do echo 'exit 1' > $file; done";
    runner.folder.shell(damage).exits(0);
    runner.assert_builds("", "built from source");
    assert_eq!(runner.builds(), 2);
}

#[test]
fn a_build_that_fails_fails_the_job() {
    let runner = Runner::new();
    runner.withdraw("SHA256SUMS");
    runner.folder.write("tools/cargo", "#!/bin/sh\nexit 101\n");
    runner.install("").exits(101);
    assert_eq!(runner.folder.read("path"), "");
}

#[test]
fn a_reach_on_the_path_is_used() {
    let runner = Runner::new();
    runner.folder.write("tools/reach", "#!/bin/sh\n");
    runner.folder.shell("chmod +x tools/reach").exits(0);
    runner.install("").exits(0).says("already on the path");
    assert_eq!(runner.folder.read("outputs"), "");
    assert_eq!(runner.folder.read("path"), "");
}
