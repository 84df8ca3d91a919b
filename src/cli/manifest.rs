//! `reach manifest`: one route or all, printed, written or checked for drift.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::{Path, PathBuf};

use acc_reach::internal::{
    self as reach, Diagnostic, Disk, Failure, Format, Manifest, Project, Prover, Result, Route,
    SubjectMode, View, count,
};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

use super::global::Global;
use super::output::{Exit, Files, named_file, print_with, say, show_findings};
use super::{args, project};

/// One manifest to build.
struct Target {
    route: Route,
    has_subject: bool,
    /// None for standard output.
    path: Option<PathBuf>,
}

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
    let mut name = String::new();
    for c in route.chars() {
        let is_hiding_dot = c == '.' && name.is_empty();
        if is_hiding_dot || c.is_control() || r#"/\:*?"<>|%"#.contains(c) {
            name.extend(utf8_percent_encode(&c.to_string(), NON_ALPHANUMERIC));
        } else {
            name.push(c);
        }
    }
    name + ".json"
}

fn only_target(project: &Project, args: &args::Manifest) -> Result<Target> {
    let route = match &args.route {
        Some(name) => project.policy.route(name)?.clone(),
        None => Route::ad_hoc("--allow", &args.allow, project.policy.matching)?,
    };
    Ok(Target {
        has_subject: route.is_listed_with_subject(args.with_subject)?,
        route,
        path: args.output.clone(),
    })
}

/// Every route, each with a file in `folder`.
fn all_targets(project: &Project, args: &args::Manifest, folder: &Path) -> Result<Vec<Target>> {
    if project.policy.routes.is_empty() {
        return Err(Failure::new(
            "there are no routes",
            "add `routes` to `reach.yaml`, or name that file with `--config`",
        ));
    }
    let mut targets = Vec::new();
    let mut taken = BTreeSet::new();
    for route in &project.policy.routes {
        let name = &route.name;
        if !taken.insert(reach::fold_case(name)) {
            let message = format!(
                "route `{name}` differs from another only in case, so their files may be one"
            );
            return Err(Failure {
                location: route.location.clone(),
                ..Failure::new(message, "rename it")
            });
        }
        let may_choose = route.subject == SubjectMode::Optional;
        targets.push(Target {
            route: route.clone(),
            has_subject: route.is_listed_with_subject(args.with_subject && may_choose)?,
            path: Some(folder.join(file_name(name))),
        });
    }
    Ok(targets)
}

/// A line for each JSON file in `folder` that is neither a route's nor the project's own.
fn leftovers(project: &Project, folder: &Path, targets: &[Target]) -> Result<Vec<String>> {
    let mut lines = Vec::new();
    if !folder.exists() {
        return Ok(lines);
    }
    let unlistable = |error| {
        let message = format!("cannot list {}: {error}", folder.display());
        Failure::new(message, "check the folder")
    };
    for entry in folder.read_dir().map_err(unlistable)? {
        let path = entry.map_err(unlistable)?.path();
        let is_json = path.extension().is_some_and(|ending| ending == "json");
        let is_manifest = targets.iter().any(|own| own.path.as_ref() == Some(&path));
        if is_json && !is_manifest && !project.was_read_from(&path) {
            lines.push(format!(
                "{} belongs to no route; delete it if it is an old manifest, \
                 or give the manifests a folder of their own",
                path.display()
            ));
        }
    }
    lines.sort();
    Ok(lines)
}

fn drift(path: &Path, manifest: Manifest<'_>) -> Option<String> {
    let mut wanted: Vec<u8> = Vec::new();
    // Memory takes every write.
    _ = manifest.body.write(&mut wanted);
    let wanted = String::from_utf8_lossy(&wanted);

    match reach::read_text(&Disk, &reach::absolute(path)) {
        // Git may check a file out with other line ends.
        Ok(file) if file.text.lines().eq(wanted.lines()) => None,
        Err(_) if !path.exists() => Some(format!("{} is missing", path.display())),
        _ => Some(format!("{} is out of date", path.display())),
    }
}

/// Reports the project's errors. False if they stop the command.
fn may_proceed(project: &Project, args: &args::Manifest) -> bool {
    let blockers = reach::blockers(project);
    if !blockers.is_empty() {
        show_findings(&blockers);
        let errors = count(blockers.len(), "error");
        say(&format!(
            "No manifest, because of `lint.enforce`. Fix the {errors} first."
        ));
        return false;
    }

    let hiding = project.catalog.all_findings().filter(|one| one.hides());
    let mut faults: Vec<Diagnostic> = hiding.cloned().collect();
    reach::tidy(&mut faults);
    if !faults.is_empty() && !args.skip_invalid {
        show_findings(&faults);
        say(&format!(
            "No manifest. Fix the {}, or pass --skip-invalid to leave the hidden tools out.",
            count(faults.len(), "error")
        ));
        return false;
    }

    let mut skipped: Vec<&str> = Vec::new();
    for operation in &project.catalog.operations {
        if operation.faults().next().is_some() {
            skipped.push(&operation.name);
        }
    }
    if !skipped.is_empty() {
        let number = count(skipped.len(), "invalid operation");
        let names = reach::list(skipped);
        say(&format!("warning: skipped {number}: {names}"));
    }
    project::warn_of_errors(project, [], "the project");
    true
}

/// Reports the faults of a route's own selectors and rules. False if they stop its manifest.
fn may_list(project: &Project, route: &Route, args: &args::Manifest) -> bool {
    let mut faults = View::new(project, route).faults();
    reach::tidy(&mut faults);
    let Some(first) = faults.first() else {
        return true;
    };
    let errors = count(faults.len(), "error");
    let name = &route.name;
    if args.skip_invalid {
        say(&format!(
            "warning: route `{name}` lacks tools because of {errors}, such as {}: {}",
            first.location, first.message
        ));
        return true;
    }
    show_findings(&faults);
    say(&format!(
        "No manifest for route `{name}`. Fix the {errors}, \
         or pass --skip-invalid to leave the hidden tools out."
    ));
    false
}

/// Reports the assertions that fail on a route. No flag lets such a route through.
fn meets_assertions(prover: &Prover<'_>, route: &Route) -> bool {
    let mut failures = prover.failures_on(route);
    if failures.is_empty() {
        return true;
    }
    reach::tidy(&mut failures);
    show_findings(&failures);
    let name = &route.name;
    say(&format!(
        "No manifest for route `{name}`, because an assertion fails on it."
    ));
    false
}

/// For `--check`.
fn compare(targets: &[Target], manifests: Vec<Manifest<'_>>, leftovers: &[String]) -> Exit {
    let mut changed = Vec::new();
    let mut compared = 0;
    for (target, manifest) in targets.iter().zip(manifests) {
        if let Some(path) = &target.path {
            changed.extend(drift(path, manifest));
            compared += 1;
        }
    }
    for line in changed.iter().chain(leftovers) {
        say(line);
    }
    if changed.is_empty() {
        say(&format!("{} up to date.", count(compared, "manifest")));
    } else {
        say("Run the same command without --check to update.");
    }
    Exit::no_if(!changed.is_empty() || !leftovers.is_empty())
}

/// Prints a manifest or adds it to `files`, and gives the lines that sum it up.
fn write(manifest: Manifest<'_>, path: Option<&Path>, files: &mut Files) -> Result<Vec<String>> {
    let mut lines = vec![manifest.summary];
    let write_body = |out: &mut dyn Write| {
        for note in manifest.body.write(out)? {
            lines.push(format!("note: {note}"));
        }
        Ok(())
    };
    match named_file(path) {
        Some(path) => files.add(path, write_body)?,
        None => print_with(write_body)?,
    }
    for warning in manifest.warnings {
        lines.push(format!("warning: {warning}"));
    }
    Ok(lines)
}

pub fn run(global: &Global, args: &args::Manifest) -> Result<Exit> {
    let project = project::load(global, global.policy()?, &args.input.specs)?;
    let mut targets = match &args.out_dir {
        Some(folder) => all_targets(&project, args, folder)?,
        None => vec![only_target(&project, args)?],
    };
    let outputs = targets.iter().filter_map(|target| target.path.as_deref());
    project::protect_inputs(&project, outputs)?;
    if !may_proceed(&project, args) {
        return Ok(Exit::No);
    }
    let leftovers = match &args.out_dir {
        Some(folder) => leftovers(&project, folder, &targets)?,
        None => Vec::new(),
    };

    // One route's faults do not keep the others from their manifests.
    let asked_for = targets.len();
    targets.retain(|target| may_list(&project, &target.route, args));
    // Assertions are about the project's own routes, which `--allow` is none of.
    if args.allow.is_empty() {
        let prover = Prover::new(&project);
        project::warn_of_unchecked_assertions(&project, &prover);
        targets.retain(|target| meets_assertions(&prover, &target.route));
    }
    if targets.is_empty() {
        return Ok(Exit::No);
    }
    let exit = deliver(&project, args, &targets, &leftovers)?;
    Ok(Exit::no_if(exit != Exit::Fine || targets.len() < asked_for))
}

/// Builds the manifests, and then prints, writes or checks them.
fn deliver(
    project: &Project,
    args: &args::Manifest,
    targets: &[Target],
    leftovers: &[String],
) -> Result<Exit> {
    let mut manifests = Vec::new();
    for target in targets {
        manifests.push(reach::build_manifest(
            project,
            &target.route,
            target.has_subject,
            format(args),
            args.strict_schemas,
        )?);
    }
    if args.check {
        return Ok(compare(targets, manifests, leftovers));
    }

    let mut files = Files::default();
    let mut lines = Vec::new();
    for (target, manifest) in targets.iter().zip(manifests) {
        lines.extend(write(manifest, target.path.as_deref(), &mut files)?);
    }
    files.put_in_place()?;
    for line in &lines {
        say(line);
    }
    for leftover in leftovers {
        say(&format!("warning: {leftover}"));
    }
    Ok(Exit::Fine)
}
