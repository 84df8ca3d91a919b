use crate::support::Folder;

#[test]
fn the_way_a_file_is_saved_changes_nothing() {
    let clean = Folder::shop().run("manifest --route finance").out;
    let ways: [fn(&str) -> Vec<u8>; 5] = [
        |text| format!("\u{feff}{text}").into(),
        |text| text.replace('\n', "\r\n").into(),
        |text| format!("---\n# 注释\n{text}...\n---\n").into(),
        |text| {
            format!("\u{feff}{text}")
                .encode_utf16()
                .flat_map(u16::to_le_bytes)
                .collect()
        },
        |text| {
            format!("\u{feff}{text}")
                .encode_utf16()
                .flat_map(u16::to_be_bytes)
                .collect()
        },
    ];
    for save in ways {
        let folder = Folder::shop();
        for name in ["reach.yaml", "shop.yaml"] {
            folder.write(name, save(&folder.read(name)));
        }
        assert_eq!(folder.run("manifest --route finance").exits(0).out, clean);
    }
}

#[test]
fn what_cannot_be_read_names_its_cause() {
    for (name, bytes, cause) in [
        ("a.yaml", &b"openapi: 3.1.0\ninfo: caf\xe9"[..], "encoding"),
        ("a.yaml", b"o\0p\0", "encoding"),
        ("a.yaml", b"", "empty"),
        ("a.yaml", b"```yaml\nopenapi: 3.1.0\n```", "code fence"),
        (
            "a.yaml",
            b"openapi: 3.1.0\ninfo:\xc2\xa0a\npaths: {}",
            "no-break",
        ),
        ("a.json", b"{\"a\": NaN}", "no NaN"),
        (
            "a.yaml",
            b"openapi: 3.1.0\n---\npaths: {}",
            "more than one YAML document",
        ),
        (
            "a.yaml",
            b"openapi: 3.1.0\npaths:\n  /a: !include a.yaml",
            "must be a mapping",
        ),
        ("a.json", b"{\n// note\n}", "JSON has no comments"),
    ] {
        Folder::new()
            .write(name, bytes)
            .run(&format!("lint {name}"))
            .exits(2)
            .says(cause);
    }
}

/// Past a certain size, a file is parsed on a thread of its own.
#[test]
fn a_large_file_reads_as_a_small_one() {
    let spec = format!(
        "{:#}",
        crate::support::spec(&crate::support::yaml(
            "body: {properties: {a: {enum: ['\"']}}}"
        ))
    );
    let deep = "[".repeat(300) + &"]".repeat(300);
    for (text, said) in [
        (spec.clone(), "manifest_version"),
        (
            spec.replace("\"enabled\"", "\"enabled\": false, \"enabled\""),
            "duplicate-key",
        ),
        (spec.replace("\"Acts.\"", &deep), "255"),
        (spec.replace("\"Acts.\"", "]"), "invalid"),
        (spec[..spec.len() - 1].to_owned(), "invalid"),
    ] {
        for name in ["a.json", "a.yaml"] {
            // The blank lines keep the filler out of snippets.
            let [small, large] = [1, 100_000].map(|items| {
                let filler = vec!["[0]"; items].join(",");
                let text =
                    text.replacen('{', &format!("{{\n\n\n\"x-filler\": [{filler}],\n\n\n"), 1);
                let run = Folder::new()
                    .write(name, text)
                    .run(&format!("manifest {name} --allow *"))
                    .says(said);
                (run.code, run.out, run.err)
            });
            assert_eq!(small, large);
        }
    }
}

#[test]
fn columns_count_characters() {
    let folder = Folder::new();
    let padding = "订".repeat(3000);
    folder.write(
        "a.json",
        format!(r#"{{"openapi": "3.1.0", "x-{padding}": 1, "x-agent-capability": 1}}"#),
    );
    let findings = folder.shell("reach lint - --format json < a.json").json();
    let finding = findings["diagnostics"].as_array().unwrap().last().unwrap();
    assert_eq!(
        (&finding["file"], &finding["column"], &finding["pointer"]),
        (
            &"<stdin>".into(),
            &3031.into(),
            &"/x-agent-capability".into()
        )
    );
}

#[test]
fn a_reference_never_leaves_the_root() {
    for reference in ["../secret.yaml", "link.yaml"] {
        let folder = Folder::new();
        folder
            .write("secret.yaml", "type: string")
            .lay_out("app/", &serde_json::json!({"body": {"$ref": reference}}));
        folder
            .shell("cd app; ln -s ../secret.yaml link.yaml; reach lint")
            .exits(1)
            .says("outside the root");
        folder.shell("cd app; reach lint --root ..").exits(0);
    }
    Folder::case("body: {$ref: 'https://schemas.invalid/a.json'}")
        .run("lint")
        .exits(1)
        .says("never fetches");
}

#[test]
fn a_broken_file_counts_only_where_a_tool_needs_it() {
    Folder::case("op: {responses: {'200': {$ref: part.yaml}}}")
        .write("part.yaml", "a: [")
        .run("lint")
        .exits(0);
    Folder::case("body: {$ref: part.yaml}")
        .write("part.yaml", "a: [")
        .run("lint")
        .exits(2)
        .says("part.yaml");
}

#[test]
fn no_output_replaces_an_input() {
    let folder = Folder::case("body: {$ref: body.json}, config: {routes: {api: [thing.*]}}");
    let contents = || ["api.json", "body.json", "reach.yaml"].map(|name| folder.read(name));
    folder.write("body.json", "{}");
    let before = contents();
    for line in [
        "manifest --route r -o api.json",
        "manifest --route r -o ./body.json",
        "manifest --all --out-dir .",
        "matrix -o reach.yaml",
    ] {
        folder
            .run(line)
            .exits(2)
            .says("one of the project's own files");
    }
    assert_eq!(contents(), before);
}
