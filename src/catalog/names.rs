//! Names that every provider accepts. A name depends on its source and never on the order of a file.

use foldhash::HashMap;

use super::Operation;
use crate::diagnostic::{Diagnostic, Rule};
use crate::openapi::Template;
use crate::{text, value};

const MAX_LENGTH: usize = 64;
const HASH_LENGTH: usize = 8;

/// `name` with each run of illegal characters as one `_`. It may be empty, or too long.
pub fn clean(name: &str) -> String {
    let words = name
        .split(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '-')
        .filter(|word| !word.is_empty());
    let joined = words.collect::<Vec<&str>>().join("_");
    if joined.starts_with(|c: char| c.is_ascii_digit() || c == '-') {
        format!("_{joined}")
    } else {
        joined
    }
}

/// A cleaned name, cut to fit, that ends in a hash of its source.
pub(super) fn with_hash(name: &str, source: &str) -> String {
    format!(
        "{}_{}",
        &name[..name.len().min(MAX_LENGTH - HASH_LENGTH - 1)],
        &value::sha256(source)[..HASH_LENGTH]
    )
}

pub(super) fn fit(name: String, source: &str) -> String {
    if name.len() > MAX_LENGTH {
        with_hash(&name, source)
    } else {
        name
    }
}

fn source_of(operation: &Operation) -> String {
    match &operation.id {
        Some(id) => format!("{}{id}", operation.prefix),
        None => format!(
            "{}{} {}",
            operation.prefix, operation.method, operation.path
        ),
    }
}

fn wanted(operation: &Operation, source: &str) -> String {
    let from_id = operation
        .id
        .as_deref()
        .filter(|id| id.contains(|c: char| c.is_ascii_alphanumeric()));
    let name = match from_id {
        _ if text::is_tool_name(source) => source.to_owned(),
        Some(_) => clean(source),
        None => {
            let path = Template(&operation.path).fill(|name| format!("by/{name}"));
            clean(&format!(
                "{}{} {path}",
                operation.prefix,
                operation.method.to_lowercase()
            ))
        }
    };
    fit(name, source)
}

pub(super) fn assign(operations: &mut [Operation]) {
    let sources: Vec<String> = operations.iter().map(source_of).collect();
    let wanted: Vec<String> = operations
        .iter()
        .zip(&sources)
        .map(|(operation, source)| wanted(operation, source))
        .collect();
    let is_enabled: Vec<bool> = operations.iter().map(Operation::is_enabled).collect();
    let mut claims: HashMap<&str, Vec<usize>> = HashMap::default();
    wanted
        .iter()
        .enumerate()
        .for_each(|(index, name)| claims.entry(name).or_default().push(index));
    for (index, operation) in operations.iter_mut().enumerate() {
        let (name, source) = (&wanted[index], &sources[index]);
        // An operation that is switched off never renames one that is on.
        let is_rival =
            |&other: &usize| sources[other] != *source && (is_enabled[other] || !is_enabled[index]);
        let must_yield = name != source && claims[name.as_str()].iter().any(is_rival);
        operation.name = if must_yield {
            with_hash(name, source)
        } else {
            name.clone()
        };
    }
    refuse_duplicates(operations);
}

fn refuse_duplicates(operations: &mut [Operation]) {
    let mut by_name: HashMap<String, Vec<usize>> = HashMap::default();
    for (index, operation) in operations
        .iter()
        .enumerate()
        .filter(|(_, operation)| operation.is_enabled())
    {
        by_name
            .entry(operation.name.clone())
            .or_default()
            .push(index);
    }
    for (name, group) in by_name.into_iter().filter(|(_, group)| group.len() > 1) {
        for (position, &index) in group.iter().enumerate() {
            let (operation, other) = (
                &operations[index],
                &operations[group[usize::from(position == 0)]],
            );
            let id = operation
                .spec
                .tree
                .value_at(operation.at)
                .layers()
                .ok()
                .and_then(|fields| fields.member("operationId"));
            let location = id.map_or_else(|| operation.location(), |id| id.location());
            let message = format!(
                "`{name}` also names {} {} ({}), so both are hidden",
                other.method,
                other.path,
                other.location()
            );
            let help = "give each its own `operationId`, or give one spec a `prefix`";
            operations[index].findings.push(Diagnostic::new(
                Rule::DuplicateToolName,
                location,
                message,
                help,
            ));
        }
    }
}
