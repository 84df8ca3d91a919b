//! Adds the guards that keep a route's bindings and rules from being got round by another spelling.

use std::sync::Arc;

use super::clauses::Applied;
use crate::contract::{GuardedName, JudgedInput, KeyMatch, Naming, Purpose, Source, Terms};
use crate::policy::{Clause, Route};

/// `terms` must have all else that the route adds.
pub(super) fn add(terms: &mut Terms, route: &Route, clauses: &[Applied<'_>]) {
    let mut names = filled_names(route, clauses);
    for key in pinned_for_other_tools(route, &names) {
        names.push(sparing_declared(terms, key, Purpose::PinnedElsewhere));
    }
    for path in &terms.binding.omitted {
        for key in names_in_request(terms, path) {
            names.push(sparing_declared(terms, key, Purpose::Omitted));
        }
    }

    let mut judged: Vec<&JudgedInput> = Vec::new();
    for requirement in terms.requirements() {
        names.push(sparing_declared(terms, &requirement.name, Purpose::Judged));
        judged.push(&requirement.input);
    }
    for total in &terms.totals {
        names.push(sparing_declared(terms, &total.name, Purpose::Judged));
        judged.extend(&total.inputs);
    }

    let mut keys = terms.guards.keys.clone();
    for input in judged {
        // The arguments are closed, so one of them has no lookalike beside it.
        if input.path.len() > 1 {
            Arc::make_mut(&mut keys).protect(&terms.arguments, &input.path);
        }
    }

    names.sort();
    names.dedup();
    terms.guards.names = names;
    terms.guards.keys = keys;
}

/// The keys of `bind` and `pin`. Without `match` they guard every tool, with such an input or not.
fn filled_names(route: &Route, clauses: &[Applied<'_>]) -> Vec<GuardedName> {
    let filled = |key: &String, from: Source| GuardedName {
        key: key.clone(),
        purpose: Purpose::Filled(from),
        spared: Vec::new(),
    };
    let mut names = Vec::new();
    for bind in &route.binds {
        names.push(filled(&bind.key, Source::Caller(bind.from)));
    }

    let for_every_tool = route.rules.iter().filter(|rule| rule.selector.is_none());
    let for_every_tool = for_every_tool.flat_map(|rule| &rule.clauses);
    for clause in for_every_tool.chain(clauses.iter().map(|applied| applied.clause)) {
        if let Clause::Pin { input, value } = &clause.value {
            names.push(filled(input, Source::Pin(value.clone())));
        }
    }
    names
}

/// The keys of the pins whose `match` does not pick this tool.
fn pinned_for_other_tools<'a>(route: &'a Route, filled: &[GuardedName]) -> Vec<&'a str> {
    let mut keys = Vec::new();
    for clause in route.rules.iter().flat_map(|rule| &rule.clauses) {
        if let Clause::Pin { input, .. } = &clause.value
            && filled.iter().all(|name| name.key != *input)
        {
            keys.push(input.as_str());
        }
    }
    keys
}

/// What the request calls a parameter or a field of the body, and its keys if those are spread.
fn names_in_request<'a>(terms: &'a Terms, path: &'a [String]) -> Vec<&'a str> {
    if let Some(field) = path.get(1) {
        return vec![field];
    }
    let arguments = &terms.arguments;
    let mut names = Vec::new();
    if let Some(argument) = arguments.at(path)
        && let Some(input) = &argument.input
    {
        names.push(input.as_str());
        if argument.is_spread() {
            names.extend(arguments.keys_of(argument));
        }
    }
    names
}

/// Guards a name everywhere but in the inputs that the model is offered under it.
fn sparing_declared(terms: &Terms, key: &str, purpose: Purpose) -> GuardedName {
    let mut spared: Vec<Vec<String>> = Vec::new();
    for found in terms.arguments.find(key, Naming::Loose) {
        spared.push(found.path);
    }
    // `created[gte]` reads as `created`, but may be an input in its own right.
    for argument in &terms.arguments.list {
        let reads_as_key = |name: &str| {
            let mut matches = Naming::matches_of(argument.place, name, key);
            matches.any(|found| matches!(found, KeyMatch::Whole))
        };
        match &argument.input {
            Some(input) if reads_as_key(input) => spared.push(vec![argument.name.clone()]),
            Some(_) => {}
            None => {
                let fields = terms.arguments.keys_of(argument).into_iter();
                for field in fields.filter(|field| reads_as_key(field)) {
                    spared.push(vec![argument.name.clone(), field.to_owned()]);
                }
            }
        }
    }
    spared.retain(|path| !terms.binding.omits(path));
    spared.sort();
    spared.dedup();
    GuardedName {
        key: key.to_owned(),
        purpose,
        spared,
    }
}
