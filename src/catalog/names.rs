//! Names that every provider accepts.
//!
//! A name is made from its *source*, the text that the spec gives, such as an `operationId`. It
//! never depends on the order of a file.

use foldhash::HashMap;

use super::Operation;
use crate::diagnostic::{Diagnostic, Location, Rule};
use crate::openapi::Template;
use crate::{text, value};

const MAX_LENGTH: usize = 64;
const HASH_LENGTH: usize = 8;

/// `name` with each run of illegal characters as one `_`. It may be empty, or too long.
pub fn clean(name: &str) -> String {
    let is_illegal = |c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '-';
    let mut words: Vec<&str> = name.split(is_illegal).collect();
    words.retain(|word| !word.is_empty());

    let joined = words.join("_");
    if joined.starts_with(|c: char| c.is_ascii_digit() || c == '-') {
        format!("_{joined}")
    } else {
        joined
    }
}

/// A cleaned name, cut to fit, that ends in a hash of its source.
pub(super) fn with_hash(name: &str, source: &str) -> String {
    let kept = name.len().min(MAX_LENGTH - HASH_LENGTH - 1);
    let hash = value::sha256(source);
    format!("{}_{}", &name[..kept], &hash[..HASH_LENGTH])
}

/// A cleaned name, shortened if it is too long.
pub(super) fn fit(name: String, source: &str) -> String {
    if name.len() > MAX_LENGTH {
        with_hash(&name, source)
    } else {
        name
    }
}

/// The name that an operation gets unless another wants it too.
struct Claim {
    source: String,
    name: String,
    is_enabled: bool,
}

impl Claim {
    fn of(operation: &Operation) -> Claim {
        let prefix = &operation.prefix;
        let source = match &operation.id {
            Some(id) => format!("{prefix}{id}"),
            None => format!("{prefix}{} {}", operation.method, operation.path),
        };

        let id = operation.id.as_deref().unwrap_or_default();
        let name = if text::is_tool_name(&source) {
            source.clone()
        } else if id.contains(|c: char| c.is_ascii_alphanumeric()) {
            clean(&source)
        } else {
            // `GET /orders/{id}` becomes `get_orders_by_id`.
            let method = operation.method.to_lowercase();
            let path = Template(&operation.path).fill(|name| format!("by/{name}"));
            clean(&format!("{prefix}{method} {path}"))
        };
        Claim {
            name: fit(name, &source),
            source,
            is_enabled: operation.is_enabled(),
        }
    }

    /// Whether this claim must take a hash, because `other` has the same name.
    fn yields_to(&self, other: &Claim) -> bool {
        // A name that the spec wrote is never changed, and a hash cannot part equal sources.
        if self.name == self.source || self.source == other.source {
            return false;
        }
        // An operation that is switched off never renames one that is on.
        other.is_enabled || !self.is_enabled
    }
}

/// Names every operation. Enabled ones that still share a name are hidden.
pub(super) fn assign(operations: &mut [Operation]) {
    let claims: Vec<Claim> = operations.iter().map(Claim::of).collect();
    let mut by_name: HashMap<&str, Vec<&Claim>> = HashMap::default();
    for claim in &claims {
        by_name.entry(&claim.name).or_default().push(claim);
    }

    for (operation, claim) in operations.iter_mut().zip(&claims) {
        let rivals = &by_name[claim.name.as_str()];
        operation.name = if rivals.iter().any(|rival| claim.yields_to(rival)) {
            with_hash(&claim.name, &claim.source)
        } else {
            claim.name.clone()
        };
    }
    refuse_duplicates(operations);
}

fn refuse_duplicates(operations: &mut [Operation]) {
    let mut by_name: HashMap<String, Vec<usize>> = HashMap::default();
    for (index, operation) in operations.iter().enumerate() {
        if operation.is_enabled() {
            let namesakes = by_name.entry(operation.name.clone()).or_default();
            namesakes.push(index);
        }
    }

    for namesakes in by_name.into_values() {
        for &index in &namesakes {
            if let Some(&other) = namesakes.iter().find(|&&other| other != index) {
                let finding = duplicate(&operations[index], &operations[other]);
                operations[index].findings.push(finding);
            }
        }
    }
}

fn duplicate(operation: &Operation, other: &Operation) -> Diagnostic {
    let message = format!(
        "`{}` also names {} {} ({}), so both are hidden",
        operation.name,
        other.method,
        other.path,
        other.location()
    );
    Diagnostic::new(
        Rule::DuplicateToolName,
        id_location(operation),
        message,
        "give each its own `operationId`, or give one spec a `prefix`",
    )
}

/// Where an operation's `operationId` is, or else the operation.
fn id_location(operation: &Operation) -> Location {
    if let Ok(fields) = operation.spec.tree.value_at(operation.at).layers()
        && let Some(id) = fields.member("operationId")
    {
        return id.location();
    }
    operation.location()
}
