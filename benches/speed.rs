//! Times the `reach` binary on a generated spec.
//!
//! `cargo bench --bench speed`

mod timing;

use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::{Value, json};
use timing::{REACH, Result, median};

const SHOP: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/shop/reach.yaml");
const OPERATIONS: usize = 1200;
const ROUTES: usize = 50;
const ASSERTIONS: usize = 20;
const COMMAND_RUNS: usize = 11;

fn main() -> Result<()> {
    let folder = tempfile::tempdir()?;
    write_project(folder.path())?;
    time_commands(folder.path())
}

/// The content of a body: a JSON object with this many fields.
fn content(fields: usize) -> Value {
    let mut schema = json!({"type": "object", "required": ["field0"], "properties": {}});
    for index in 0..fields {
        schema["properties"][format!("field{index}")] = json!({
            "type": "integer",
            "description": "One of the many fields of this resource.",
        });
    }
    json!({"application/json": {"schema": schema}})
}

/// As in real specs, most of the bytes are the response's.
fn operation(index: usize, threshold: u32) -> Value {
    json!({
        "operationId": format!("operation{index}"),
        "summary": "Changes a resource.",
        "x-agent-capability": {
            "version": 1,
            "enabled": true,
            "scope": format!("area{}.write", index % ROUTES),
            "approval": {"when": [{"param": "field0", "op": ">", "value": threshold}]},
        },
        "requestBody": {"content": content(5)},
        "responses": {"200": {"description": "The resource.", "content": content(45)}},
    })
}

/// One operation in a hundred has the given threshold.
fn spec(rare_threshold: u32) -> Value {
    let mut spec = json!({"openapi": "3.1.0", "paths": {}});
    for index in 0..OPERATIONS {
        let is_rare = index.is_multiple_of(100);
        let threshold = if is_rare { rare_threshold } else { 1000 };
        spec["paths"][format!("/resource{index}")] = json!({"post": operation(index, threshold)});
    }
    spec
}

fn write_project(folder: &Path) -> Result<()> {
    let write = |name: &str, text: String| {
        println!("{name}: {} bytes", text.len());
        std::fs::write(folder.join(name), text)
    };
    let old = spec(1000);
    write("old.json", format!("{old:#}"))?;
    write("new.json", format!("{:#}", spec(5000)))?;

    // By way of text, since a JSON number of any precision is no YAML number.
    let as_yaml: serde_yaml::Value = serde_yaml::from_str(&old.to_string())?;
    write("old.yaml", serde_yaml::to_string(&as_yaml)?)?;

    let mut routes = json!({});
    for index in 0..ROUTES {
        routes[format!("route{index}")] = json!([format!("area{index}.*")]);
    }
    write("reach.yaml", routes.to_string())?;

    let asserted = json!({"specs": ["old.json"], "routes": routes, "assert": assertions()});
    write("asserted.yaml", asserted.to_string())?;
    Ok(())
}

/// Each is true, and must be proved of every tool on every route.
fn assertions() -> Vec<Value> {
    let mut assertions = Vec::new();
    for index in 0..ASSERTIONS {
        let limit = 1000 + index;
        assertions.push(json!({
            "name": format!("No write of more than {limit} without a person"),
            "never_unapproved": {"writes": true},
            "unless": {"field0": {"max": limit}},
        }));
    }
    assertions
}

fn time_commands(folder: &Path) -> Result<()> {
    let jobs: [&[&str]; 6] = [
        &["lint", "--config", SHOP],
        &["lint", "old.json"],
        &["lint", "--config", "asserted.yaml"],
        &["lint", "old.yaml"],
        &["manifest", "old.json", "--allow", "*"],
        &["diff", "old.json", "new.json", "--fail-on", "never"],
    ];
    for arguments in jobs {
        let time = median(COMMAND_RUNS, || run(folder, arguments))?;
        println!("{time:>10.1?}  reach {}", arguments.join(" "));
    }
    Ok(())
}

fn run(folder: &Path, arguments: &[&str]) -> Result<()> {
    let status = Command::new(REACH)
        .args(arguments)
        .current_dir(folder)
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .status()?;
    if !status.success() {
        return Err(format!("{arguments:?}: {status}").into());
    }
    Ok(())
}
