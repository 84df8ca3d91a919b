use serde_json::json;

use crate::support::Folder;

const HOSTILE: &str = "=cmd|x @all </script><img src=x> \u{1b}[31m\n::error::boo ##[error] `@team`";

#[test]
fn users_text_stays_text_in_every_output() {
    let folder = Folder::new();
    let condition = json!({"param": "v", "op": "==", "value": HOSTILE, "label": HOSTILE});
    let project = json!({
        "path": format!("/{HOSTILE}"),
        "op": {"summary": HOSTILE},
        "body": {"properties": {"v": {"type": "string"}}},
        "acc": {HOSTILE: 1, "approval": {"when": [condition]}},
        "config": {"routes": {HOSTILE: {"description": HOSTILE, "allow": ["thing.*"]}}},
    });
    folder.lay_out("", &project);
    folder.lay_out("base/", &json!({"acc": {"enabled": false}}));
    folder.write("call.json", json!({"v": HOSTILE}).to_string());
    let output = |command: &str| {
        let run = folder.run(command);
        let text = run.out + &run.err;
        assert!(
            text.contains("boo") && !text.contains('\u{1b}'),
            "{command}: {text}"
        );
        text
    };
    for command in [
        "lint",
        "matrix",
        "explain --route r --tool act",
        "diff base .",
        "manifest --all --out-dir out",
        "check --route r --tool act --args @call.json",
    ] {
        let text = output(command);
        assert!(
            !text.contains("##[") && !text.lines().any(|line| line.trim_start().starts_with("::")),
            "{command}: {text}"
        );
    }
    assert!(
        output("lint --format github")
            .lines()
            .all(|line| !line.starts_with("::error::"))
    );
    for page in [
        output("matrix --format markdown"),
        output("diff base . --format markdown"),
    ] {
        for markup in ["<img", "</script", "cmd|", "@all"] {
            assert!(!page.contains(markup), "{markup} in {page}");
        }
    }
    assert_eq!(
        output("matrix --format html").matches("</script").count(),
        2
    );
    let table = output("matrix --format csv");
    let mut reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .from_reader(table.as_bytes());
    for row in reader.records() {
        let row = row.unwrap();
        assert!(!row.iter().any(|cell| cell.starts_with('=')), "{table}");
    }
    assert!(table.contains("'=cmd"), "{table}");
}
