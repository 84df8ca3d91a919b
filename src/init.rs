//! A first project file, and overlays that propose a disabled block for each undeclared operation.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::acc::KEY;
use crate::catalog::{Operation, Spec};
use crate::diagnostic::{Failure, Result, SourceFile};
use crate::openapi::{METHODS, Template};
use crate::policy::{Policy, Setting, SpecEntry};
use crate::project::{self, Project};
use crate::source::{Disk, STDIN, Syntax, Tree, absolute, read_text, relative};
use crate::text;

const USUAL_SPECS: [&str; 6] = [
    "openapi.yaml",
    "openapi.yml",
    "openapi.json",
    "swagger.yaml",
    "swagger.yml",
    "swagger.json",
];

#[derive(Default)]
pub struct Plan {
    /// New files, and overlays with actions added at their end.
    pub files: Vec<(PathBuf, String)>,
    /// What was done, and what to do next.
    pub notes: Vec<String>,
}

/// Text as a YAML scalar. JSON's escapes are YAML's too.
fn quoted(text: &str) -> String {
    let escape = |c: char| {
        if text::is_invisible(c) || matches!(c, '\u{2028}' | '\u{2029}') {
            format!("\\U{:08x}", u32::from(c))
        } else {
            c.to_string()
        }
    };
    Value::from(text).to_string().chars().map(escape).collect()
}

fn overlay_path(folder: &Path, spec: &Path) -> PathBuf {
    let inside = Some(relative(spec, folder))
        .filter(|path| !path.starts_with(".."))
        .map(PathBuf::from);
    let name = inside
        .unwrap_or_else(|| spec.file_name().unwrap_or_default().into())
        .with_extension("acc.yaml");
    folder.join(name.to_string_lossy().replace(['/', '\\'], "-"))
}

pub fn plan(spec: Option<&str>, config: Option<&Path>, root: Option<&Path>) -> Result<Plan> {
    let file = project::locate(config)?;
    let existing = file
        .as_deref()
        .filter(|file| file.symlink_metadata().is_ok());
    let read = || {
        Ok::<Policy, Failure>(Policy {
            file: Some(
                file.clone()
                    .unwrap_or_else(|| absolute(Path::new(project::FILE_NAMES[0]))),
            ),
            ..project::read_policy(&Disk, existing)?
        })
    };
    let policy: Policy = read()?;
    let (folder, project_file) = (policy.folder(), policy.file.clone().unwrap_or_default());
    let usual = || {
        USUAL_SPECS
            .into_iter()
            .find(|name| policy.specs.is_empty() && Path::new(name).is_file())
    };
    let arguments: Vec<String> = spec.or_else(usual).into_iter().map(str::to_owned).collect();
    if spec == Some(STDIN) || (arguments.is_empty() && policy.specs.is_empty()) {
        return Err(Failure::new(
            "`init` needs a spec that is a file",
            "name one, as in `reach init api/openapi.yaml`",
        ));
    }
    let project = Project::load(&Disk, policy, &arguments, root)?.whole()?;

    let (mut plan, mut entries) = (Plan::default(), String::new());
    for spec in &project.catalog.specs {
        let path = &spec.tree.root().file().path;
        let overlay = overlay_path(&folder, path);
        let is_listed = spec.overlays.contains(&overlay);
        // An overlay from an earlier run may not be in the project file yet, and its operations are not new.
        let with_overlay = if overlay.exists() && !is_listed {
            Some(load_with(read()?, spec, &overlay, root)?)
        } else {
            None
        };
        let operations = with_overlay
            .as_ref()
            .unwrap_or(&project)
            .catalog
            .operations
            .iter();
        let mut undeclared: Vec<&Operation> = operations
            .filter(|operation| operation.block.is_none() && operation.spec.name == spec.name)
            .collect();
        undeclared.sort_by_key(|operation| (&operation.path, &operation.method));
        undeclared.dedup_by_key(|operation| (&operation.path, &operation.method));
        let overlay_name = relative(&overlay, &folder);
        if !spec.unread_paths.is_empty() {
            let paths = text::list(&spec.unread_paths);
            plan.notes.push(format!(
                "Skipped {paths} in {}, which cannot be read; `reach lint` says why.",
                spec.name
            ));
        }
        if undeclared.is_empty() && spec.unread_paths.is_empty() {
            plan.notes
                .push(format!("Every operation of {} is declared.", spec.name));
        } else if !undeclared.is_empty()
            && plan.files.iter().all(|(planned, _)| *planned != overlay)
        {
            plan.files
                .push((overlay.clone(), overlay_text(&overlay, &undeclared)?));
            plan.notes.push(format!(
                "Proposed {} in {overlay_name}, all with `enabled: false`.",
                text::count(undeclared.len(), "block")
            ));
        }
        let has_overlay = overlay.exists() || !undeclared.is_empty();
        let overlays = if has_overlay {
            format!("\n    overlays: [{}]", quoted(&overlay_name))
        } else {
            String::new()
        };
        _ = writeln!(entries, "  - path: {}{overlays}", quoted(&spec.name));
        if existing.is_some() && has_overlay && !is_listed {
            let entry = format!(
                "{{path: {}, overlays: [{}]}}",
                quoted(&spec.name),
                quoted(&overlay_name)
            );
            plan.notes.push(format!(
                "The project file was left as it is. To use the overlay, list it under `specs`: {entry}"
            ));
        }
    }
    let name = relative(&project_file, &absolute(Path::new(".")));
    if existing.is_none() {
        plan.files.push((
            project_file,
            include_str!("init.yaml").replacen("{SPECS}\n", &entries, 1),
        ));
        plan.notes.push(format!("Wrote {name}."));
    }
    plan.notes.push(format!("Next: set `enabled: true` on a block, add its scope to a route's `allow` in {name}, then run `reach lint` and `reach matrix`."));
    Ok(plan)
}

fn load_with(policy: Policy, spec: &Spec, overlay: &Path, root: Option<&Path>) -> Result<Project> {
    let location = crate::diagnostic::Location::offset(&read_text(&Disk, overlay)?, 0);
    let overlays = spec
        .overlays
        .iter()
        .map(PathBuf::as_path)
        .chain([overlay])
        .map(|path| Setting {
            value: path.to_string_lossy().into_owned(),
            location: location.clone(),
        });
    let entry = SpecEntry {
        path: spec.name.clone(),
        overlays: overlays.collect(),
        ..SpecEntry::default()
    };
    Project::load(
        &Disk,
        Policy {
            specs: vec![entry],
            ..policy
        },
        &[],
        root,
    )?
    .whole()
}

/// `name` in lower case with `_` between its words, or none if it has no letter that a scope may hold.
fn scope_word(name: &str) -> Option<String> {
    let mut spaced = String::new();
    for (before, c) in std::iter::once(' ').chain(name.chars()).zip(name.chars()) {
        spaced.extend((before.is_ascii_lowercase() && c.is_ascii_uppercase()).then_some(' '));
        spaced.push(c.to_ascii_lowercase());
    }
    let words: Vec<&str> = spaced
        .split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect();
    Some(words.join("_").chars().take(60).collect())
        .filter(|word: &String| word.contains(|c: char| c.is_ascii_alphabetic()))
}

fn resource(operation: &Operation) -> String {
    let fields = operation.spec.tree.value_at(operation.at).layers().ok();
    let tag = fields.and_then(|fields| fields.get("tags")?.items().next()?.as_text());
    let is_noise = |word: &String| {
        word == "api"
            || word == "rest"
            || word
                .strip_prefix('v')
                .is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
    };
    let fixed = Template(&operation.path)
        .segments()
        .filter(|segment| segment.placeholders().next().is_none())
        .map(|segment| segment.0);
    let names: Vec<&str> = tag.into_iter().chain(fixed).collect();
    let word = names
        .iter()
        .filter_map(|name| scope_word(name))
        .find(|word| !is_noise(word));
    word.or_else(|| {
        names
            .iter()
            .find(|name| !name.is_ascii())
            .map(|name| placeholder(name))
    })
    .unwrap_or_else(|| "api".to_owned())
}

/// A word for a name in another script, so that unrelated operations never share a scope. It has no digits, which
/// lint would take for an id.
fn placeholder(name: &str) -> String {
    let digest = crate::value::sha256(name);
    let letters = digest
        .chars()
        .filter_map(|digit| char::from_digit(digit.to_digit(16)? + 10, 36));
    format!("group_{}", letters.take(6).collect::<String>())
}

fn action(operation: &Operation) -> String {
    let (verb, risk) = match operation.method.as_str() {
        "GET" | "HEAD" | "OPTIONS" | "QUERY" => ("read", "low"),
        "POST" => ("create", "medium"),
        "PUT" | "PATCH" => ("update", "medium"),
        "DELETE" => ("delete", "high"),
        _ => ("write", "high"),
    };
    let step = |name: &str| {
        let escaped = name.replace('\\', "\\\\").replace('\'', "\\'");
        format!(
            "['{}']",
            escaped
                .chars()
                .map(|c| if c < ' ' {
                    format!("\\u{:04x}", u32::from(c))
                } else {
                    c.to_string()
                })
                .collect::<String>()
        )
    };
    let fixed = METHODS
        .into_iter()
        .find(|method| method.to_uppercase() == operation.method);
    let method = fixed.map_or_else(
        || format!(".additionalOperations{}", step(&operation.method)),
        |method| format!(".{method}"),
    );
    let approval = if risk == "high" {
        "      approval: {required: true}\n"
    } else {
        ""
    };
    format!(
        "# {}\n- target: {}\n  update:\n    {KEY}:\n      version: 1\n      enabled: false\n      scope: {}.{verb}\n      risk: {{level: {risk}}}\n{approval}",
        operation.name,
        quoted(&format!("$.paths{}{method}", step(&operation.path))),
        resource(operation),
    )
}

fn overlay_text(path: &Path, operations: &[&Operation]) -> Result<String> {
    const HEADER: &str = "# Proposed ACC v1 blocks. Check each one's scope, risk, subject and approval before you enable it.\n\
        overlay: 1.0.0\ninfo:\n  title: ACC declarations\n  version: \"1\"\nactions:\n";
    let actions = |source: &std::sync::Arc<SourceFile>| {
        let tree = Tree::parse(source, Syntax::Yaml).ok()?;
        let actions = tree.root().get("actions")?;
        let line = actions
            .items()
            .next()
            .map(|first| &source.text[source.line_around(first.location().span.start)]);
        Some((
            actions.items().len(),
            line.map_or(2, |line| line.len() - line.trim_start().len()),
        ))
    };
    let old = if path.exists() {
        read_text(&Disk, path)?
    } else {
        SourceFile::new(String::new(), path.to_owned(), HEADER.to_owned())
    };
    let (count, indent) = actions(&old).unwrap_or((0, 2));
    let line_break = if old.text.contains("\r\n") {
        "\r\n"
    } else {
        "\n"
    };
    let mut new = old.text.clone()
        + if old.text.ends_with('\n') {
            ""
        } else {
            line_break
        };
    for operation in operations {
        action(operation)
            .lines()
            .for_each(|line| _ = write!(new, "{:indent$}{line}{line_break}", ""));
    }
    match actions(&SourceFile::new(
        String::new(),
        path.to_owned(),
        new.clone(),
    )) {
        Some((total, _)) if total == count + operations.len() => Ok(new),
        _ => Err(Failure::new(
            format!("actions cannot be added at the end of {}", old.name),
            "make `actions` its last key, with each action after a `- `",
        )),
    }
}
