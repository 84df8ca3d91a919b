//! Draws up each tool's contract as its spec has it. A route then adds terms of its own.

use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;

use super::upstream::Destination;
use super::{BATCH, Operation};
use crate::contract::{
    Approval, ApprovalRule, Arguments, Binding, Contract, Directory, Endpoint, Guards, KeyGuards,
    PathGuard, Served, SubjectNeed, Terms, Text,
};
use crate::openapi::{Responses, Security, Template};

/// What an operation's own spec tells. Its name and the paths around it depend on the others.
pub(super) struct Parts {
    pub description: String,
    pub arguments: Arc<Arguments>,
    pub rules: Vec<ApprovalRule>,
    pub key_guards: KeyGuards,
    pub security: Security,
    pub responses: Responses,
}

/// Gives each operation its contract. `parts` has one entry for each operation, in the same order.
pub(super) fn attach(
    operations: &mut [Operation],
    parts: Vec<Option<Box<Parts>>>,
    directories: &BTreeMap<&Destination, Arc<Directory>>,
) {
    let pairs = operations.par_iter_mut().zip(parts).with_min_len(BATCH);
    pairs.for_each(|(operation, parts)| {
        operation.contract = draw_up(operation, parts, directories).map(Box::new);
    });
}

/// None for an operation that is no tool.
fn draw_up(
    operation: &Operation,
    parts: Option<Box<Parts>>,
    directories: &BTreeMap<&Destination, Arc<Directory>>,
) -> Option<Contract> {
    let parts = parts?;
    let declaration = operation.declaration.as_ref()?;
    let directory = directories.get(&operation.spec.destination)?;
    let is_get = operation.method == "GET";

    let examples = declaration.examples.iter();
    let text = Text {
        name: operation.name.clone(),
        title: operation.interface.as_ref()?.summary.clone(),
        description: parts.description,
        prompt: declaration.prompt.clone(),
        examples: examples.map(|(example, _)| example.clone()).collect(),
    };
    let endpoint = Endpoint {
        method: operation.method.clone(),
        path: operation.path.clone(),
        slashed_shape: slashed_shape(operation),
        servers: operation.servers.clone(),
        upstream: operation.spec.upstream.clone(),
        security: parts.security,
    };
    let subject = if declaration.needs_subject {
        SubjectNeed::Required
    } else {
        SubjectNeed::Optional
    };
    let own = Served {
        path: operation.path.clone(),
        method: operation.method.clone(),
    };
    let path_guard = PathGuard::new(own, operation.patterned.clone(), directory.clone());

    let terms = Terms {
        endpoint: Arc::new(endpoint),
        scope: declaration.scope.clone(),
        arguments: parts.arguments,
        binding: Binding::default(),
        deny_unless: Vec::new(),
        approval: Approval {
            is_required: declaration.needs_approval,
            is_held_at_risk: false,
            is_held_by_rule: false,
            rules: parts.rules.into(),
            hold_unless: Vec::new(),
        },
        totals: Vec::new(),
        returns: None,
        subject,
        risk: declaration.effective_risk(is_get),
        is_readonly: declaration.is_readonly(is_get),
        is_idempotent: declaration.is_idempotent,
        is_sensitive: declaration.is_sensitive,
        timeout_ms: declaration.timeout_ms,
        rate_limit: declaration.rate_limit.clone(),
        guards: Guards {
            names: Vec::new(),
            keys: Arc::new(parts.key_guards),
            path: Arc::new(path_guard),
        },
    };
    Some(Contract {
        terms,
        text: Arc::new(text),
        responses: Arc::new(parts.responses),
    })
}

/// None if no value keeps its slashes.
fn slashed_shape(operation: &Operation) -> Option<String> {
    let path = Template(match &operation.patterned {
        Some(patterned) => &patterned.narrow,
        None => &operation.path,
    });
    let keeps_slashes = operation.patterned.is_some() || path.has_slashed_placeholder();
    keeps_slashes.then(|| path.marked_shape())
}
