//! The texts that a model or an approver reads, in two releases. A description is a prompt, so
//! each changed one is kept for the reviewer to read.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use foldhash::HashSet;
use serde_json::Value;

use super::change::{Finding, Rewording};
use super::effort::Effort;
use super::kind::Kind;
use super::request::{argument_key, path_of};
use super::sides::Sides;
use crate::contract::{Terms, Text};
use crate::schema::{self, Annotations, Definitions};
use crate::value;

pub(super) fn compare_text(texts: Sides<&Text>) -> Vec<Finding> {
    let base = texts.base;
    let Text {
        name,
        title,
        description,
        prompt,
        examples,
    } = texts.head;

    let mut findings = Vec::new();
    if *name != base.name {
        let message = format!("its name went from `{}` to `{name}`", base.name);
        findings.push(Finding::new(Kind::ToolRenamed, message).about(&base.name));
    }
    if *description != base.description {
        let both = Sides::new(&base.description, description).map(|it| Some(it.clone()));
        findings.extend(reworded(None, "description", both));
    } else {
        // A description starts with the title, so one edit would otherwise be told twice.
        let both = Sides::new(base.title.clone(), title.clone());
        findings.extend(reworded(None, "title", both));
    }
    let prompts = Sides::new(base.prompt.clone(), prompt.clone());
    findings.extend(reworded(None, "approval prompt", prompts));

    let examples = Sides::new(&base.examples, examples);
    let examples = examples.map(|all| (!all.is_empty()).then(|| value::canonical(&all[..].into())));
    findings.extend(reworded(None, "examples", examples));
    findings
}

/// None if the two texts are the same.
fn reworded(argument: Option<&str>, what: &str, texts: Sides<Option<String>>) -> Option<Finding> {
    if !texts.differ() {
        return None;
    }
    let message = match argument {
        Some(argument) => format!("the {what} of `{argument}` changed"),
        None => format!("its {what} changed"),
    };
    let rewording = Rewording {
        argument: argument.map(str::to_owned),
        before: texts.base,
        after: texts.head,
    };
    let mut finding = Finding::new(Kind::DescriptionChanged, message).about((what, &rewording));
    finding.rewording = Some(rewording);
    Some(finding)
}

/// The descriptions, defaults and the like of the inputs that the model supplies in both releases.
pub(super) fn compare_arguments(terms: Sides<&Terms>) -> Vec<Finding> {
    let schemas = terms.map(|terms| &terms.arguments.schema);
    let mut walk = Walk {
        definitions: schemas.map(|schema| &*schema.definitions),
        waiting: VecDeque::new(),
        visited: HashSet::default(),
        effort: Effort::for_tool(terms),
        findings: Vec::new(),
    };
    for argument in terms.head.offered_arguments() {
        let Some(earlier) = path_of(terms.base, &argument_key(terms.head, argument)) else {
            continue;
        };
        let path = vec![argument.name.clone()];
        let declared = Sides::new(
            schemas.base.declared_at(&earlier),
            schemas.head.declared_at(&path),
        );
        walk.waiting.push_back(Place {
            path,
            schemas: declared,
        });
    }

    while let Some(place) = walk.waiting.pop_front()
        && !walk.effort.is_spent()
    {
        if !terms.head.binding.withholds(&place.path) {
            walk.visit(&place);
        }
    }
    if walk.effort.is_spent() {
        let message = "the text of its arguments may have changed in more places";
        let finding = Finding::new(Kind::DescriptionChanged, message);
        walk.findings.push(finding);
    }
    walk.findings
}

/// A value in a call, with the schemas that each release has for it.
struct Place<'a> {
    /// `[]` stands for a list's items, and `*` for the keys that an object does not list.
    path: Vec<String>,
    schemas: Sides<Vec<&'a Value>>,
}

struct Walk<'a> {
    definitions: Sides<&'a Definitions>,
    /// Nearest first, so that a schema which is used in many places is named by its shortest path.
    waiting: VecDeque<Place<'a>>,
    /// By address, so that recursive schemas end.
    visited: HashSet<Sides<BTreeSet<*const Value>>>,
    effort: Effort,
    findings: Vec<Finding>,
}

impl<'a> Walk<'a> {
    fn is_unchanged(&self, schemas: &Sides<Vec<&'a Value>>) -> bool {
        let ([base], [head]) = (schemas.base.as_slice(), schemas.head.as_slice()) else {
            return false;
        };
        let base = self.definitions.base.rooted(base);
        let head = self.definitions.head.rooted(head);
        schema::is_identical(base, head, Annotations::Compared)
    }

    fn visit(&mut self, place: &Place<'a>) {
        // An input that came or went is a change of its own.
        let Sides { base, head } = &place.schemas;
        if base.is_empty() || head.is_empty() {
            return;
        }
        let addresses = place.schemas.as_ref().map(|all| {
            let each = all.iter();
            each.map(|schema| std::ptr::from_ref(*schema)).collect()
        });
        if !self.visited.insert(addresses) || self.is_unchanged(&place.schemas) {
            return;
        }

        let applicable = Sides::new(
            self.definitions.base.applicable(base),
            self.definitions.head.applicable(head),
        );
        let declared = applicable.head.iter().flat_map(|it| schema::properties(it));
        let names = BTreeSet::from_iter(declared.map(|(name, _)| name));
        // The path is copied for each name, so its steps cost as much as schemas do.
        self.effort
            .count(names.len(), applicable.head.len() + place.path.len());
        if !self.effort.is_spent() {
            self.compare_annotations(&place.path, applicable.as_ref());
            self.descend(&place.path, applicable.as_ref(), names);
        }
    }

    fn compare_annotations(&mut self, path: &[String], schemas: Sides<&Vec<&'a Value>>) {
        let said = schemas.map(|all| annotations(all));
        if !said.differ() {
            return;
        }
        let argument = path.join(".").replace(".[]", "[]");
        for keyword in BTreeSet::from_iter(said.base.keys().chain(said.head.keys())) {
            let texts = said.as_ref().map(|all| {
                let lines = all.get(keyword)?.iter().map(String::as_str);
                Some(Vec::from_iter(lines).join("\n"))
            });
            let finding = reworded(Some(&argument), keyword, texts);
            self.findings.extend(finding);
        }
    }

    fn descend(
        &mut self,
        path: &[String],
        holders: Sides<&Vec<&'a Value>>,
        names: BTreeSet<&String>,
    ) {
        let mut enqueue = |step: &str, schemas: Sides<Vec<&'a Value>>| {
            let path = [path, &[step.to_owned()]].concat();
            self.waiting.push_back(Place { path, schemas });
        };
        for name in names {
            let property = |holder: &&'a Value| schema::property(holder, name);
            enqueue(
                name,
                holders.map(|all| all.iter().filter_map(property).collect()),
            );
        }
        enqueue("[]", holders.map(|all| Definitions::parts(all, None)));

        // No property has the empty name, so it stands for every key that is not declared.
        let others = holders.map(|all| {
            let mut schemas = Definitions::parts(all, Some(""));
            schemas.extend(all.iter().filter_map(|it| it.get("propertyNames")));
            schemas.retain(|schema| schema.is_object());
            schemas
        });
        enqueue("*", others);
    }
}

/// What the schemas of one value say under each keyword that only annotates.
fn annotations<'a>(schemas: &[&'a Value]) -> BTreeMap<&'a str, BTreeSet<String>> {
    let mut said: BTreeMap<&str, BTreeSet<String>> = BTreeMap::new();
    for (keyword, written) in schemas.iter().filter_map(|it| it.as_object()).flatten() {
        if schema::annotates(keyword) {
            let text = match written {
                // The default `"1"` is not the default `1`.
                Value::String(text) if keyword != "default" => text.clone(),
                other => value::canonical(other),
            };
            said.entry(keyword).or_default().insert(text);
        }
    }
    said
}
