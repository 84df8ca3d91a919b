//! The inputs that a route fills in, from trusted context or with a constant, in two releases.

use std::collections::{BTreeMap, BTreeSet};

use super::change::Finding;
use super::inclusion;
use super::kind::Kind;
use super::request::{InputKey, bound_inputs, declared_path, path_of};
use super::sides::Sides;
use super::stakes;
use crate::contract::{BoundInput, Constant, Naming, Purpose, Source, Terms};

pub(super) fn compare(terms: Sides<&Terms>) -> Vec<Finding> {
    let bound: Sides<BTreeMap<InputKey, &BoundInput>> = terms.map(bound_inputs);
    let keys: BTreeSet<&InputKey> = bound.base.keys().chain(bound.head.keys()).collect();

    let mut findings = Vec::new();
    for key in keys {
        let inputs = bound.as_ref().map(|all| all.get(key).copied());
        let mut own = Vec::from_iter(compare_source(inputs));
        own.extend(compare_values(terms, key, inputs));
        findings.extend(own.into_iter().map(|finding| finding.about(key)));
    }
    findings
}

fn compare_source(inputs: Sides<Option<&BoundInput>>) -> Option<Finding> {
    let input = inputs.base.or(inputs.head)?.describe();
    let sources = inputs.map(|input| {
        // The argument and the path make up the key, by which the two were matched.
        let BoundInput {
            from,
            argument: _,
            path: _,
        } = input?;
        Some(from)
    });
    let (kind, what) = match (sources.base, sources.head) {
        (Some(was), None) => (Kind::BindingDropped, format!("no longer {was}")),
        (Some(was), Some(now)) if was != now => {
            (Kind::BindingDropped, format!("{now}, and was {was}"))
        }
        (None, Some(now)) => (Kind::BindingAdded, format!("now {now}")),
        (Some(_), Some(_)) | (None, None) => return None,
    };
    Some(Finding::new(kind, format!("`{input}` is {what}")))
}

/// Whether the input can be sent with values that it could not have before.
fn compare_values(
    terms: Sides<&Terms>,
    key: &InputKey,
    inputs: Sides<Option<&BoundInput>>,
) -> Option<Finding> {
    let input = inputs.head.or(inputs.base)?;
    let sources = inputs.map(|input| Some(&input?.from));
    let is_newly_sent = match (sources.base, sources.head) {
        (None, Some(_)) if was_left_out(terms.base, key) => true,
        (None, Some(Source::Pin(constant))) => !could_send(terms.base, key, input, constant),
        // Another pin is a dropped binding, and `arguments` compares the schema around this one.
        (Some(_), Some(Source::Pin(_))) => false,
        (_, Some(Source::Caller(_)) | None) => return compare_schema(terms, key, input),
    };
    if !is_newly_sent {
        return None;
    }
    let message = format!(
        "`{}` is {}, which no call could send before",
        input.describe(),
        input.from
    );
    Some(Finding::new(Kind::ArgumentLoosened, message).with_stake(stakes::of_filled(input)))
}

fn was_left_out(base: &Terms, key: &InputKey) -> bool {
    path_of(base, key).is_some_and(|path| base.binding.omits(&path))
}

/// A new pin narrows only if the model could have sent that value before.
fn could_send(base: &Terms, key: &InputKey, input: &BoundInput, constant: &Constant) -> bool {
    match declared_path(base, key) {
        Some(path) => base.arguments.schema.may_take(&path, &constant.value()),
        // The input is new to the spec. A pin that the route had for every tool was meant for it.
        None => base.guards.names.iter().any(|name| {
            name.purpose == Purpose::Filled(input.from.clone())
                && Naming::Loose.matches(input.argument.place, &input.input(), &name.key)
        }),
    }
}

/// An input that is bound on either side is missing from what that side offers the model, so its
/// schema is compared here. It says which callers' ids are accepted.
fn compare_schema(terms: Sides<&Terms>, key: &InputKey, input: &BoundInput) -> Option<Finding> {
    let schemas = terms.map(|terms| {
        let path = declared_path(terms, key)?;
        Some(terms.arguments.schema.part_at(&path))
    });
    let Sides { base, head } = schemas.both()?;

    let stake = stakes::of_filled(input);
    let input = input.describe();
    if !inclusion::excess(&head, &base).is_empty() {
        let message = format!("the bound `{input}` accepts more");
        Some(Finding::new(Kind::ArgumentLoosened, message).with_stake(stake))
    } else if !inclusion::excess(&base, &head).is_empty() {
        let message = format!("the bound `{input}` accepts less");
        Some(Finding::new(Kind::ArgumentTightened, message))
    } else {
        None
    }
}
