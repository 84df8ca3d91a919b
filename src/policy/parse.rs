//! Reads `reach.yaml` and the files that it includes, as far as their top-level keys.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use super::fields::{Record, entries, given_list, located, mistyped, string, unknown_key, variant};
use super::read_selector::{Labels, Vocabulary, label, selector};
use super::{
    Matching, Policy, Selector, diff, gateway, include, lint, read_assertion, route, service, spec,
};
use crate::diagnostic::{Failure, Location, Result, SourceFile};
use crate::source::{Member, Node, Store, Syntax, Tree, read_text};
use crate::text;

/// A file with one of these is a project file, and any other a bare map of routes.
const PROJECT_KEYS: [&str; 6] = ["version", "specs", "matching", "routes", "lint", "gateway"];
/// Keys of a project file that a bare map may have as the names of routes.
const OTHER_KEYS: [&str; 4] = ["labels", "include", "assert", "diff"];
/// A route's keys that are easily taken for the project's.
const ROUTE_KEYS: [&str; 3] = ["only", "except", "rules"];
const INCLUDED_KEYS: [&str; 4] = ["specs", "routes", "labels", "assert"];

pub fn read(store: &dyn Store, file: &Path) -> Result<Policy> {
    let tree = parse_file(&read_text(store, file)?)?;
    let root = tree.root();
    let has_project_key = PROJECT_KEYS.iter().any(|key| root.get(key).is_some());
    let mut policy = if root.is_object() && !has_project_key {
        bare_routes(root)?
    } else {
        project(store, root)?
    };

    policy.file = Some(root.file().path.clone());
    policy.location = Some(Location::offset(root.file(), 0));
    policy.routes.sort_by(|a, b| a.name.cmp(&b.name));
    policy.gateway.spec_credentials = super::credentials::by_upstream(&policy.specs)?;
    service::check(&policy)?;
    Ok(policy)
}

/// Reads a selector that is no part of a file, such as one from the command line.
pub fn read_selector(policy: &Policy, source: &Arc<SourceFile>) -> Result<Selector> {
    let tree = parse(source, Syntax::Yaml)?;
    let member = Member {
        name: &source.name,
        key: tree.root(),
        value: tree.root(),
    };
    let vocabulary = Vocabulary {
        matching: policy.matching,
        labels: Some(&policy.labels),
    };
    selector(member, vocabulary)
}

pub(super) fn parse_file(source: &Arc<SourceFile>) -> Result<Tree> {
    parse(source, Syntax::of(source))
}

fn parse(source: &Arc<SourceFile>, syntax: Syntax) -> Result<Tree> {
    let tree = Tree::parse(source, syntax)?;
    for key in tree.repeated_keys() {
        if let Some(first) = key.shadowed() {
            let line = first.location().start().line;
            return Err(Failure::at(
                key.location(),
                format!("`{}` is repeated", first.name),
                format!("merge it with the one on line {line}"),
            ));
        }
    }
    Ok(tree)
}

/// A file that is only a map from route names to lists of scopes.
fn bare_routes(root: Node<'_>) -> Result<Policy> {
    let mut policy = Policy::default();
    for member in root.members() {
        let route = bare_route(member).map_err(|failure| {
            if !OTHER_KEYS.contains(&member.name) {
                return failure;
            }
            let name = member.name;
            let help = format!("add `version: 1`; without it, `{name}` is the name of a route");
            Failure { help, ..failure }
        })?;
        policy.routes.push(route);
    }
    Ok(policy)
}

fn bare_route(member: Member<'_>) -> Result<super::Route> {
    if member.value.is_array() || member.value.is_null() {
        let vocabulary = Vocabulary {
            matching: Matching::default(),
            labels: None,
        };
        return route::parse(member, vocabulary);
    }
    if text::nearest(member.name, PROJECT_KEYS).is_some() {
        return Err(unknown_key(member, &PROJECT_KEYS));
    }
    let help = "for more than an allowlist, put the routes under `routes:`";
    Err(mistyped(member, "a list of scopes", help))
}

fn project(store: &dyn Store, root: Node<'_>) -> Result<Policy> {
    // This comes first, since a later version may have keys that this one does not know.
    if let Some(version) = root.member("version")
        && version.value.as_integer() != Some(1.into())
    {
        let help =
            "write `version: 1` without quotes; a file for a later version needs a newer reach";
        return Err(mistyped(version, "1", help));
    }
    if let Some(stray) = ROUTE_KEYS.iter().find_map(|key| root.member(key)) {
        return Err(Failure::at(
            stray.key.location(),
            format!("unknown key `{}`", stray.name),
            "it belongs to one route: indent it under that route's name, beside `allow`",
        ));
    }
    let top = Record::top(root, &[PROJECT_KEYS.as_slice(), &OTHER_KEYS].concat())?;
    let mut policy = Policy {
        matching: top.or_default("matching", variant)?,
        lint: top.or_default("lint", lint::parse)?,
        diff: top.or_default("diff", diff::parse)?,
        gateway: top.or_default("gateway", gateway::parse)?,
        ..Policy::default()
    };

    let patterns = top.or_default("include", |all| given_list(all, |one| located(one, string)))?;
    let mut trees: Vec<Tree> = Vec::new();
    for source in include::read_all(store, &root.file().path, &patterns)? {
        policy.included.push(source.path.clone());
        trees.push(parse_file(&source)?);
    }
    let mut files: Vec<Record<'_>> = vec![top];
    for tree in &trees {
        files.push(open_included(tree.root())?);
    }
    add_definitions(&mut policy, &files)?;
    Ok(policy)
}

fn open_included(root: Node<'_>) -> Result<Record<'_>> {
    if !root.is_object() && !root.is_null() {
        let help = format!("give it the keys {}", text::list(INCLUDED_KEYS));
        let message = "an included file must be a mapping";
        return Err(Failure::at(root.location(), message, help));
    }
    for member in root.members() {
        let name = member.name;
        let is_known = PROJECT_KEYS.contains(&name) || OTHER_KEYS.contains(&name);
        if is_known && !INCLUDED_KEYS.contains(&name) {
            let keys = text::list(INCLUDED_KEYS);
            return Err(Failure::at(
                member.key.location(),
                format!("`{name}` cannot stand in an included file"),
                format!("keep it in the project file alone; the keys here are {keys}"),
            ));
        }
    }
    Record::top(root, &INCLUDED_KEYS)
}

/// Adds the specs, labels, routes and assertions of all files. Each may use the labels of any.
fn add_definitions(policy: &mut Policy, files: &[Record<'_>]) -> Result<()> {
    let matching = policy.matching;
    for file in files {
        let specs = file.or_default("specs", |all| spec::entries(all, matching))?;
        policy.specs.extend(specs);
    }

    let mut labels = Labels::new();
    for member in definitions(files, "labels")? {
        labels.insert(member.name.to_owned(), Arc::new(label(member, matching)?));
    }
    let vocabulary = Vocabulary {
        matching,
        labels: Some(&labels),
    };
    for member in definitions(files, "routes")? {
        policy.routes.push(route::parse(member, vocabulary)?);
    }
    policy.assertions = read_assertion::all(files, vocabulary)?;
    policy.labels = labels;
    Ok(())
}

/// The entries under `key` in all files. No two may have the same name.
fn definitions<'a>(files: &[Record<'a>], key: &str) -> Result<Vec<Member<'a>>> {
    let mut by_name: BTreeMap<&str, Member<'a>> = BTreeMap::new();
    let mut all = Vec::new();
    for file in files {
        for member in file.or_default(key, entries)? {
            if let Some(first) = by_name.insert(member.name, member) {
                return Err(Failure::at(
                    member.key.location(),
                    format!("`{}` is defined twice under `{key}`", member.name),
                    format!("rename it, or the one at {}", first.key.location()),
                ));
            }
            all.push(member);
        }
    }
    Ok(all)
}
