//! A project in a temporary folder, and short ways to describe one.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

pub const REACH: &str = env!("CARGO_BIN_EXE_reach");

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// Flow-style YAML is the shortest way to write nested values.
pub fn yaml(text: &str) -> Value {
    serde_yaml::from_str(text).unwrap_or_else(|error| panic!("{error} in {text}"))
}

/// A JSON merge patch: null removes.
pub fn merge(target: &mut Value, patch: Value) {
    match (target.as_object_mut(), patch) {
        (Some(members), Value::Object(patch)) => {
            for (key, value) in patch {
                if value.is_null() {
                    _ = members.shift_remove(&key)
                } else {
                    merge(members.entry(key).or_insert(Value::Null), value)
                }
            }
        }
        (_, patch) => *target = patch,
    }
}

/// A spec around the one operation `act`, from the keys `acc`, `params`, `body`, `op`, `method`, `path`, `item` and `doc`.
pub fn spec(case: &Value) -> Value {
    let part = |key: &str| case.get(key).cloned().unwrap_or(json!({}));
    let mut operation = json!({"operationId": "act", "summary": "Acts.", "x-agent-capability": {"version": 1, "enabled": true, "scope": "thing.write"}});
    merge(
        &mut operation,
        json!({"x-agent-capability": part("acc"), "parameters": case["params"]}),
    );
    if let Some(schema) = case.get("body") {
        operation["requestBody"] =
            json!({"required": true, "content": {"application/json": {"schema": schema}}});
    }
    merge(&mut operation, part("op"));
    let mut item = part("item");
    item[case["method"].as_str().unwrap_or("post")] = operation;
    let mut document = json!({"openapi": "3.1.0", "info": {"title": "Things", "version": "1"}, "paths": {case["path"].as_str().unwrap_or("/things"): item}});
    merge(&mut document, part("doc"));
    document
}

pub struct Run {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl Run {
    pub fn of(command: &mut Command) -> Run {
        let output = command.output().unwrap();
        let [out, err] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert!(!err.contains("panicked"), "{err}");
        Run {
            code: output
                .status
                .code()
                .unwrap_or_else(|| panic!("{}: {err}", output.status)),
            out,
            err,
        }
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out)
            .unwrap_or_else(|error| panic!("{error}: exit {}: {}", self.code, self.err))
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
            folder.write(
                name,
                std::fs::read(repository().join("fixtures/shop").join(name)).unwrap(),
            );
        }
        folder
    }

    /// A project from [`spec`]'s keys, with `route` patching the route `r` and `config` the project file.
    pub fn case(case: &str) -> Folder {
        let folder = Folder::new();
        folder.lay_out("", &yaml(&format!("{{{case}}}")));
        folder
    }

    pub fn lay_out(&self, prefix: &str, case: &Value) {
        let mut config =
            json!({"version": 1, "specs": ["api.json"], "routes": {"r": {"allow": ["thing.*"]}}});
        merge(
            &mut config["routes"]["r"],
            case.get("route").cloned().unwrap_or(json!({})),
        );
        merge(
            &mut config,
            case.get("config").cloned().unwrap_or(json!({})),
        );
        self.write(&format!("{prefix}api.json"), format!("{:#}", spec(case)))
            .write(&format!("{prefix}reach.yaml"), format!("{config:#}"));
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
        let path = format!(
            "{}:{}",
            Path::new(REACH).parent().unwrap().display(),
            std::env::var("PATH").unwrap()
        );
        let identity = [
            "AUTHOR_NAME",
            "AUTHOR_EMAIL",
            "COMMITTER_NAME",
            "COMMITTER_EMAIL",
        ]
        .map(|name| (format!("GIT_{name}"), "test"));
        let mut command = Command::new("sh");
        Run::of(
            command
                .args(["-c", script])
                .current_dir(self.0.path())
                .env("PATH", path)
                .env("GIT_CONFIG_GLOBAL", "/dev/null")
                .envs(identity),
        )
    }

    pub fn tools(&self) -> Vec<Value> {
        self.run("manifest --route r --skip-invalid")
            .exits(0)
            .json()["tools"]
            .as_array()
            .unwrap()
            .clone()
    }

    pub fn check(&self, arguments: &str, flags: &str) -> Value {
        let run = Run::of(
            self.command(&format!(
                "check --route r --tool act --format json {flags} --args"
            ))
            .arg(arguments),
        );
        let decision = run.json();
        assert_eq!(
            decision["decision"],
            ["allow", "deny", "", "hold"][run.code as usize]
        );
        decision
    }

    /// The rule of each finding, in order.
    pub fn findings(&self) -> Vec<String> {
        pluck(
            &self.run("lint --format json").json()["diagnostics"],
            "rule",
        )
    }
}

pub fn pluck(list: &Value, key: &str) -> Vec<String> {
    list.as_array()
        .unwrap()
        .iter()
        .map(|item| item[key].as_str().unwrap().to_owned())
        .collect()
}
