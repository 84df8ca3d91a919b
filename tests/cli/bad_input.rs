use serde_json::{Value, json};

use crate::support::{Folder, Run, pluck};

/// The caps turn a runaway into a failure. They are far above any honest need, and measure nothing.
/// Only Linux takes both.
fn capped(folder: &Folder, command: &str) -> Run {
    folder.shell(&format!(
        "ulimit -t 120 2> /dev/null; ulimit -v 4000000 2> /dev/null; reach {command}"
    ))
}

fn chain(length: usize, link: impl Fn(Value) -> Value) -> Folder {
    let to = |index: usize| json!({"$ref": format!("#/s/S{index}")});
    let mut schemas: Value = (0..length)
        .map(|index| (format!("S{index}"), link(to(index + 1))))
        .collect();
    schemas[format!("S{length}")] = json!({"type": "integer"});
    let folder = Folder::new();
    folder.lay_out(
        "",
        &json!({"doc": {"s": schemas}, "body": {"properties": {"v": to(0)}}}),
    );
    folder
}

#[test]
fn deep_nesting_is_refused() {
    let deep = "[".repeat(100_000) + &"]".repeat(100_000);
    for name in ["a.json", "a.yaml"] {
        capped(Folder::new().write(name, &deep), &format!("lint {name}"))
            .exits(2)
            .says("255");
    }
    capped(
        Folder::case("").write("call.json", &deep),
        "check --route r --tool act --args @call.json",
    )
    .exits(2)
    .says("255");
}

#[test]
fn nested_aliases_are_refused() {
    let levels: String = (1..40)
        .map(|level| format!("a{level}: &a{level} [*a{0}, *a{0}]\n", level - 1))
        .collect();
    capped(
        Folder::new().write("a.yaml", format!("openapi: 3.1.0\na0: &a0 x\n{levels}")),
        "lint a.yaml",
    )
    .exits(2)
    .says("aliases expand");
}

#[test]
fn schemas_that_each_refer_twice_to_the_next_stay_small() {
    let folder = chain(40, |next| json!({"properties": {"a": next, "b": next}}));
    assert_lists_are_small(&folder);
    capped(
        &folder,
        r#"check --route r --tool act --args '{"v": {"a": {}}}'"#,
    )
    .exits(0);

    let diff = diff_after_loosening(&folder).exits(1).json();
    let kinds = pluck(&diff["routes"][0]["changes"], "kind");
    assert!(!kinds.is_empty(), "{diff}");
    assert!(kinds.iter().all(|kind| kind == "argument-loosened"));
}

#[test]
fn schemas_that_each_apply_the_next_twice_hide_their_tool() {
    for keyword in ["allOf", "anyOf"] {
        let folder = chain(40, |next| json!({keyword: [next, next]}));
        assert_lists_are_small(&folder);
        capped(&folder, "lint")
            .exits(1)
            .says("applies more than 10000 others to one value");
        capped(&folder, r#"check --route r --tool act --args '{"v": 1}'"#).exits(1);

        // Below that limit the tool is visible, and a change at the end of the chain shows.
        let folder = chain(10, |next| json!({keyword: [next, next]}));
        capped(&folder, r#"check --route r --tool act --args '{"v": 1}'"#).exits(0);
        capped(&folder, r#"check --route r --tool act --args '{"v": 1.5}'"#).exits(1);
        diff_after_loosening(&folder)
            .exits(1)
            .says("argument-loosened");
    }
}

fn assert_lists_are_small(folder: &Folder) {
    for format in [
        "reach",
        "openai --strict-schemas",
        "anthropic --strict-schemas",
        "openapi",
    ] {
        let command = format!("manifest --route r --skip-invalid --format {format}");
        let list = capped(folder, &command).exits(0).out;
        assert!(list.len() < 200_000, "{format}: {} bytes", list.len());
    }
}

/// The diff that comes of making the `integer` at the end of a chain a `number`.
fn diff_after_loosening(folder: &Folder) -> Run {
    folder
        .shell("mkdir base; cp api.json reach.yaml base")
        .exits(0);
    folder.replace("api.json", "integer", "number");
    capped(folder, "diff base . --format json")
}

#[test]
fn long_chains_of_references() {
    assert_eq!(
        chain(20_000, |next| next).tools()[0]["input_schema"]["properties"]["v"],
        json!({"type": "integer"})
    );
    capped(&chain(20_000, |next| json!({"allOf": [next]})), "lint")
        .exits(1)
        .says("chain of more than");
    capped(
        &chain(20_100, |next| json!({"properties": {"a": next}})),
        "lint",
    )
    .exits(1)
    .says("limit of 20000");
    capped(
        &chain(19_900, |next| json!({"properties": {"a": next}})),
        "check --route r --tool act --args {}",
    )
    .exits(0);
}

#[test]
fn the_library_decides_a_long_chain_on_a_test_threads_small_stack() {
    let folder = chain(19_900, |next| json!({"properties": {"a": next}}));
    let project = acc_reach::Project::load(folder.path("reach.yaml")).unwrap();
    let decision = project
        .decide(
            "r",
            &acc_reach::Caller::anonymous(),
            "act",
            r#"{"v": {"a": {}}}"#,
        )
        .unwrap();
    assert_eq!(decision.verdict, acc_reach::Verdict::Allow);
}

#[test]
fn a_change_at_the_end_of_a_long_chain_is_found() {
    let [base, head] = [(); 2].map(|()| chain(19_900, |next| json!({"properties": {"a": next}})));
    head.replace("api.json", "integer", "number");
    capped(&head, &format!("diff '{}' .", base.path("").display()))
        .exits(1)
        .says("argument-loosened");
    let [base, head] =
        [base, head].map(|folder| acc_reach::Project::load(folder.path("reach.yaml")).unwrap());
    assert!(base.diff(&head).unwrap().is_widened());
}

#[test]
fn a_pattern_that_backtracks_badly_denies() {
    for pattern in ["^(a+)+$", r"^(?=a)(a+)+\1$"] {
        let case = format!("body: {{properties: {{v: {{pattern: '{pattern}'}}}}}}");
        let folder = Folder::case(&case);
        let check = |text: &str| {
            let call = json!({"v": text});
            capped(
                &folder,
                &format!("check --route r --tool act --args '{call}'"),
            )
        };
        check("aa").exits(0);
        let slow = "a".repeat(60) + "!";
        check(&slow).exits(1).says("`v`");
    }
}

fn many_findings() -> Folder {
    let paths: Value = (0..5000)
        .map(|index| {
            (
                format!("/p{index}"),
                json!({"get": {"x-agent-capability": 1}}),
            )
        })
        .collect();
    let folder = Folder::new();
    folder.write(
        "a.json",
        json!({"openapi": "3.1.0", "paths": paths}).to_string(),
    );
    folder
}

#[test]
fn thousands_of_findings_in_one_line() {
    assert!(
        capped(&many_findings(), "lint a.json")
            .exits(1)
            .says("5000 errors")
            .out
            .len()
            < 5_000_000
    );
}

#[test]
fn a_closed_pipe_keeps_the_exit_code() {
    assert_eq!(
        many_findings()
            .shell("(reach lint a.json; echo $? >&2) | head -c 1")
            .err,
        "1\n"
    );
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_an_error_and_leaves_no_half_file() {
    let folder = Folder::shop();
    folder
        .shell("reach manifest --route finance > /dev/full")
        .exits(2)
        .says("cannot write");
    folder
        .write("out/finance.json", "old")
        .shell("trap '' XFSZ; ulimit -f 8; reach manifest --all --out-dir out")
        .exits(2)
        .says("cannot write");
    assert_eq!(
        (
            folder.read("out/finance.json"),
            folder.path("out").read_dir().unwrap().count()
        ),
        ("old".to_owned(), 1)
    );
}

#[test]
fn a_fault_deep_in_a_recursive_union_is_denied_at_once() {
    let branch = |op: &str| {
        let properties = json!({"op": {"const": op}, "args": {"items": {"$ref": "#/F"}}});
        json!({"required": ["op"], "properties": properties})
    };
    let project = json!({
        "body": {"properties": {"f": {"$ref": "#/F"}}},
        "doc": {"F": {"oneOf": [branch("and"), branch("or"), branch("not")]}},
    });
    let folder = Folder::new();
    folder.lay_out("", &project);
    for (leaf, code) in [("or", 0), ("nand", 1)] {
        let mut filter = json!({"op": leaf});
        for _ in 0..60 {
            filter = json!({"op": "not", "args": [filter]});
        }
        folder.write("call.json", json!({"f": filter}).to_string());
        capped(&folder, "check --route r --tool act --args @call.json").exits(code);
    }
}
