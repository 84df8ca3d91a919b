//! A project in a temporary folder, and short ways to describe one.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

pub const REACH: &str = env!("CARGO_BIN_EXE_reach");

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// The folders of `PATH`.
pub fn search_path() -> Vec<PathBuf> {
    std::env::split_paths(&std::env::var_os("PATH").unwrap()).collect()
}

/// Flow-style YAML is the shortest way to write nested values.
pub fn yaml(text: &str) -> Value {
    serde_yaml::from_str(text).unwrap_or_else(|error| panic!("{error} in {text}"))
}

/// A JSON merge patch: null removes.
pub fn merge(target: &mut Value, patch: Value) {
    let (Some(members), Some(changes)) = (target.as_object_mut(), patch.as_object()) else {
        *target = patch;
        return;
    };
    for (key, change) in changes {
        if change.is_null() {
            members.shift_remove(key);
        } else {
            merge(members.entry(key).or_insert(Value::Null), change.clone());
        }
    }
}

/// A spec with the one operation `act`. Each key of `case` is optional:
///
/// - `method` and `path`, by default `post` and `/things`;
/// - `params`, the operation's parameters, and `body`, the schema of its JSON body;
/// - `acc`, `op`, `item` and `doc`, patches to the block, operation, path item and document.
pub fn spec(case: &Value) -> Value {
    let mut block = json!({"version": 1, "enabled": true, "scope": "thing.write"});
    merge(&mut block, patch(case, "acc"));

    let mut operation = json!({"operationId": "act", "summary": "Acts."});
    merge(&mut operation, json!({"x-agent-capability": block}));
    merge(&mut operation, json!({"parameters": case["params"]}));
    if let Some(schema) = case.get("body") {
        let content = json!({"application/json": {"schema": schema}});
        operation["requestBody"] = json!({"required": true, "content": content});
    }
    merge(&mut operation, patch(case, "op"));

    let method = case["method"].as_str().unwrap_or("post");
    let mut item = patch(case, "item");
    item[method] = operation;

    let path = case["path"].as_str().unwrap_or("/things");
    let mut document = json!({
        "openapi": "3.1.0",
        "info": {"title": "Things", "version": "1"},
        "paths": {path: item},
    });
    merge(&mut document, patch(case, "doc"));
    document
}

fn patch(case: &Value, key: &str) -> Value {
    case.get(key).cloned().unwrap_or(json!({}))
}

/// How a command ended, and what it wrote.
pub struct Run {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl Run {
    pub fn of(command: &mut Command) -> Run {
        let output = command.output().unwrap();
        let out = String::from_utf8(output.stdout).unwrap();
        let err = String::from_utf8(output.stderr).unwrap();
        assert!(!err.contains("panicked"), "{err}");
        let Some(code) = output.status.code() else {
            panic!("{}: {err}", output.status);
        };
        Run { code, out, err }
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out)
            .unwrap_or_else(|error| panic!("{error}: exit {}: {}", self.code, self.err))
    }

    /// A list of all the changes in a diff's JSON: the policy's, and then each route's.
    pub fn changes(&self) -> Value {
        let diff = self.json();
        let mut changes = diff["project"].as_array().unwrap().clone();
        for route in diff["routes"].as_array().unwrap() {
            changes.extend_from_slice(route["changes"].as_array().unwrap());
        }
        Value::from(changes)
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Run {
        assert_eq!(self.code, code, "{}{}", self.out, self.err);
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Run {
        assert!(
            self.out.contains(text) || self.err.contains(text),
            "no {text:?} in:\n{}{}",
            self.out,
            self.err
        );
        self
    }
}

pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Folder {
        Folder(tempfile::tempdir().unwrap())
    }

    pub fn shop() -> Folder {
        let folder = Folder::new();
        for name in ["reach.yaml", "shop.yaml"] {
            let original = repository().join("fixtures/shop").join(name);
            folder.write(name, std::fs::read(original).unwrap());
        }
        folder
    }

    /// A project with the one route `r`, from the keys of [`spec`] and two more: `route` and
    /// `config`, patches to the route and the project file.
    pub fn case(case: &str) -> Folder {
        let folder = Folder::new();
        folder.lay_out("", &yaml(&format!("{{{case}}}")));
        folder
    }

    pub fn lay_out(&self, prefix: &str, case: &Value) {
        let routes = json!({"r": {"allow": ["thing.*"]}});
        let mut config = json!({"version": 1, "specs": ["api.json"], "routes": routes});
        merge(&mut config["routes"]["r"], patch(case, "route"));
        merge(&mut config, patch(case, "config"));
        self.write(&format!("{prefix}api.json"), format!("{:#}", spec(case)));
        self.write(&format!("{prefix}reach.yaml"), format!("{config:#}"));
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Folder {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    #[track_caller]
    pub fn replace(&self, name: &str, from: &str, to: &str) -> &Folder {
        assert!(self.read(name).contains(from), "no {from:?} in {name}");
        self.write(name, self.read(name).replacen(from, to, 1))
    }

    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(REACH);
        command
            .args(line.split_whitespace())
            .current_dir(self.0.path());
        command
    }

    pub fn run(&self, line: &str) -> Run {
        Run::of(&mut self.command(line))
    }

    /// Runs a script with `reach` on the path, and git set up to commit.
    pub fn shell(&self, script: &str) -> Run {
        let mut path = vec![Path::new(REACH).parent().unwrap().to_owned()];
        path.extend(search_path());
        self.shell_with_path(script, &path)
    }

    pub fn shell_with_path(&self, script: &str, path: &[PathBuf]) -> Run {
        let mut command = Command::new("sh");
        command.args(["-c", script]).current_dir(self.0.path());
        command.env("PATH", std::env::join_paths(path).unwrap());
        command.env("GIT_CONFIG_GLOBAL", "/dev/null");
        for role in ["AUTHOR", "COMMITTER"] {
            command.env(format!("GIT_{role}_NAME"), "test");
            command.env(format!("GIT_{role}_EMAIL"), "test");
        }
        if cfg!(windows) {
            // Otherwise `ln -s` makes a copy, and git rewrites line ends.
            command.env("MSYS", "winsymlinks:nativestrict");
            command.env("GIT_CONFIG_COUNT", "1");
            command.env("GIT_CONFIG_KEY_0", "core.autocrlf");
            command.env("GIT_CONFIG_VALUE_0", "false");
        }
        Run::of(&mut command)
    }

    /// The tools in the manifest of the route `r`.
    pub fn tools(&self) -> Vec<Value> {
        let run = self.run("manifest --route r --skip-invalid").exits(0);
        run.json()["tools"].as_array().unwrap().clone()
    }

    /// The decision on a call of `act` on the route `r`. The exit code must agree with it.
    pub fn check(&self, arguments: &str, flags: &str) -> Value {
        let mut command = self.command("check --route r --tool act --format json");
        command.args(flags.split_whitespace());
        command.args(["--args", arguments]);

        let run = Run::of(&mut command);
        let decision = run.json();
        let by_exit_code = match run.code {
            0 => "allow",
            1 => "deny",
            3 => "hold",
            other => panic!("exit {other}: {}", run.err),
        };
        assert_eq!(decision["decision"], by_exit_code);
        decision
    }

    /// The rule of each finding, in order.
    pub fn findings(&self) -> Vec<String> {
        let report = self.run("lint --format json").json();
        pluck(&report["diagnostics"], "rule")
    }
}

/// The items of a YAML list in `tests/data`.
pub fn cases(name: &str) -> Vec<Value> {
    let text = std::fs::read_to_string(repository().join("tests/data").join(name)).unwrap();
    let mut list: serde_yaml::Value = serde_yaml::from_str(&text).unwrap();
    list.apply_merge().unwrap();
    let list = serde_json::to_value(list).unwrap();
    list.as_array().unwrap().clone()
}

/// Writes each named release of a case into a folder of that name. The key `shared` has what they
/// have in common.
pub fn releases(case: &Value, shared: &str, names: &[&str]) -> Folder {
    let folder = Folder::new();
    for name in names {
        let mut release = json!({});
        for part in [shared, name] {
            merge(&mut release, patch(case, part));
        }
        folder.lay_out(&format!("{name}/"), &release);
    }
    folder
}

/// The text under `key` in each object of a list.
pub fn pluck(list: &Value, key: &str) -> Vec<String> {
    let mut texts = Vec::new();
    for item in list.as_array().unwrap() {
        texts.push(item[key].as_str().unwrap().to_owned());
    }
    texts
}
