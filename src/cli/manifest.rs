//! `reach manifest`: one route or all, printed, written or checked for drift.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use acc_reach::internal::{
    self as reach, Diagnostic, Disk, Failure, Format, Manifest, Project, Result, Route,
    SubjectMode, count,
};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

use super::args;
use super::global::Global;
use super::output::{print_or_write, say, show_findings, write_files};
use super::{Exit, commands};

fn format(args: &args::Manifest) -> Format {
    let is_yaml = args
        .output
        .as_deref()
        .and_then(Path::extension)
        .is_some_and(|extension| extension == "yaml" || extension == "yml");
    if is_yaml && matches!(args.format, Format::OpenApi) {
        return Format::OpenApiYaml;
    }
    args.format
}

/// A route's file name, with whatever could steer it out of its folder percent-encoded.
fn file_name(route: &str) -> String {
    let encode = |(index, c): (usize, char)| match c {
        '.' if index == 0 => "%2E".to_owned(),
        _ if c.is_control() || r#"/\:*?"<>|%"#.contains(c) => {
            utf8_percent_encode(&c.to_string(), NON_ALPHANUMERIC).to_string()
        }
        _ => c.to_string(),
    };
    route.char_indices().map(encode).collect::<String>() + ".json"
}

/// Each route to build, whether its caller has a subject, and its file.
fn targets(
    project: &Project,
    args: &args::Manifest,
) -> Result<Vec<(Route, bool, Option<PathBuf>)>> {
    let Some(folder) = &args.out_dir else {
        let route = match &args.route {
            Some(name) => project.policy.route(name)?.clone(),
            None => Route::ad_hoc("--allow", &args.allow, project.policy.matching)?,
        };
        let has_subject = route.has_subject(args.with_subject)?;
        return Ok(vec![(route, has_subject, args.output.clone())]);
    };
    let (routes, mut taken) = (&project.policy.routes, BTreeSet::new());
    if routes.is_empty() {
        return Err(Failure::new(
            "there are no routes",
            "add `routes` to `reach.yaml`, or name that file with `--config`",
        ));
    }
    if let Some(route) = routes
        .iter()
        .find(|route| !taken.insert(reach::fold_case(&route.name)))
    {
        let failure = Failure::new(
            format!(
                "route `{}` differs from another only in case, so their files may be one",
                route.name
            ),
            "rename it",
        );
        return Err(Failure {
            location: route.location.clone(),
            ..failure
        });
    }
    let target = |route: &Route| {
        Ok((
            route.clone(),
            route.has_subject(args.with_subject && route.subject == SubjectMode::Optional)?,
            Some(folder.join(file_name(&route.name))),
        ))
    };
    routes.iter().map(target).collect()
}

fn leftovers(folder: &Path, files: &[(&Path, &str)]) -> Result<Vec<PathBuf>> {
    let listing = if folder.exists() {
        folder
            .read_dir()
            .and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect())
    } else {
        Ok(Vec::new())
    };
    let mut paths: Vec<PathBuf> = listing.map_err(|error| {
        Failure::new(
            format!("cannot list {}: {error}", folder.display()),
            "check the folder",
        )
    })?;
    paths.retain(|path| {
        path.extension()
            .is_some_and(|extension| extension == "json")
            && !files.iter().any(|(own, _)| own == path)
    });
    paths.sort();
    Ok(paths)
}

fn drift(path: &Path, wanted: &str) -> Option<String> {
    match reach::read_text(&Disk, &reach::absolute(path)) {
        // Git may check a file out with other line ends.
        Ok(file) if file.text.lines().eq(wanted.lines()) => None,
        Err(_) if !path.exists() => Some(format!("{} is missing", path.display())),
        _ => Some(format!("{} is out of date", path.display())),
    }
}

/// Reports the faults that hide tools. False if they stop the command.
fn may_proceed(project: &Project, skips_invalid: bool) -> bool {
    let mut faults: Vec<Diagnostic> = project
        .catalog
        .all_findings()
        .filter(|finding| finding.hides())
        .cloned()
        .collect();
    reach::tidy(&mut faults);
    if !faults.is_empty() && !skips_invalid {
        show_findings(&faults);
        say(&format!(
            "No manifest, because of {}. Fix them, or pass --skip-invalid to leave those operations out.",
            count(faults.len(), "error")
        ));
        return false;
    }
    let invalid = project
        .catalog
        .operations
        .iter()
        .filter(|operation| operation.faults().next().is_some());
    let skipped: Vec<&str> = invalid.map(|operation| operation.name.as_str()).collect();
    if !skipped.is_empty() {
        say(&format!(
            "warning: skipped {}: {}",
            count(skipped.len(), "invalid operation"),
            reach::list(skipped)
        ));
    }
    commands::warn_of_errors(project, "the project");
    true
}

pub fn run(global: &Global, args: &args::Manifest) -> Result<Exit> {
    let project = global.load(&args.input.specs)?;
    let targets = targets(project, args)?;
    commands::protect_inputs(
        project,
        targets.iter().filter_map(|(.., path)| path.as_deref()),
    )?;
    if !may_proceed(project, args.skip_invalid) {
        return Ok(Exit::No);
    }
    let build = |(route, has_subject, _): &(Route, bool, Option<PathBuf>)| {
        reach::build_manifest(
            project,
            route,
            *has_subject,
            format(args),
            args.strict_schemas,
        )
    };
    let manifests: Vec<Manifest> = targets.iter().map(build).collect::<Result<_>>()?;
    let files: Vec<(&Path, &str)> = targets
        .iter()
        .zip(&manifests)
        .filter_map(|((.., path), manifest)| Some((path.as_deref()?, manifest.text.as_str())))
        .collect();
    let leftovers = args
        .out_dir
        .as_deref()
        .map(|folder| leftovers(folder, &files))
        .transpose()?
        .unwrap_or_default();
    let advice = "delete it if it is an old manifest, or give the manifests a folder of their own";
    let leftovers = leftovers.iter().filter(|path| !project.was_read_from(path));
    let leftovers: Vec<String> = leftovers
        .map(|path| format!("{} belongs to no route; {advice}", path.display()))
        .collect();
    if args.check {
        let changed: Vec<String> = files
            .iter()
            .filter_map(|(path, wanted)| drift(path, wanted))
            .collect();
        changed.iter().chain(&leftovers).for_each(|line| say(line));
        let verdict = if changed.is_empty() {
            format!("{} up to date.", count(files.len(), "manifest"))
        } else {
            "Run the same command without --check to update.".to_owned()
        };
        say(&verdict);
        return Ok(Exit::no_if(!changed.is_empty() || !leftovers.is_empty()));
    }
    match manifests.as_slice() {
        [only] if !args.all => print_or_write(args.output.as_deref(), &only.text)?,
        _ => write_files(files)?,
    }
    for manifest in &manifests {
        say(&manifest.summary);
        manifest
            .notes
            .iter()
            .for_each(|note| say(&format!("note: {note}")));
        manifest
            .warnings
            .iter()
            .for_each(|warning| say(&format!("warning: {warning}")));
    }
    leftovers
        .iter()
        .for_each(|leftover| say(&format!("warning: {leftover}")));
    Ok(Exit::Fine)
}
