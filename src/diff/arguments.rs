//! A tool's inputs in two releases, matched by where they go in the request and not by their argument names.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Map, Value, json};

use super::inclusion::{Gap, GapKind, Prover, Side, identical};
use super::{Cause, Finding, Kind};
use crate::catalog::{Argument, Tool};
use crate::exposure::{Bound, Offer};
use crate::openapi::{Place, Style, StyleName, Template};
use crate::schema::{self, Audience, Definitions, Role, Types};
use crate::value;

/// The place, the input's identity there unless it is the whole body, then property names.
pub(super) type InputKey = Vec<String>;

fn argument_key(tool: Tool<'_>, argument: &Argument) -> InputKey {
    let identity = argument.input.as_ref().map(|name| match argument.place {
        Place::Header => name.to_ascii_lowercase(),
        Place::Path => Template(&tool.operation.path)
            .placeholders()
            .position(|placeholder| placeholder == name)
            .map_or_else(|| name.clone(), |index| format!("{{{index}}}")),
        _ => name.clone(),
    });
    std::iter::once(argument.place.name().to_owned())
        .chain(identity)
        .collect()
}

pub(super) fn key_of(tool: Tool<'_>, path: &[String]) -> InputKey {
    let start = tool
        .arguments()
        .at(path)
        .map(|argument| argument_key(tool, argument));
    start
        .into_iter()
        .flatten()
        .chain(path.iter().skip(1).cloned())
        .collect()
}

/// The argument path that `key` has in this release.
pub(super) fn path_of(tool: Tool<'_>, key: &[String]) -> Option<Vec<String>> {
    tool.arguments().list.iter().find_map(|argument| {
        let rest = key.strip_prefix(argument_key(tool, argument).as_slice())?;
        Some(
            std::iter::once(&argument.name)
                .chain(rest)
                .cloned()
                .collect(),
        )
    })
}

fn closed_object() -> Value {
    json!({"type": "object", "properties": {}, "additionalProperties": false})
}

/// The arguments as one schema for the request: an object for each place, with inputs under their keys.
pub(super) fn request_schema(offer: &Offer<'_>) -> Value {
    let mut request = closed_object();
    [Place::Path, Place::Query, Place::Header, Place::Body]
        .into_iter()
        .for_each(|place| request["properties"][place.name()] = closed_object());
    let require = |holder: &mut Value, name: &str| {
        holder
            .as_object_mut()
            .into_iter()
            .for_each(|keywords| schema::push(keywords, "required", name.into()))
    };
    let has_whole_body = offer.arguments().any(|argument| argument.input.is_none());
    if !has_whole_body {
        require(&mut request, "body");
    }
    for argument in offer.arguments() {
        let key = argument_key(offer.tool, argument);
        let (holder, name) = match key.get(1) {
            Some(name) => (&mut request["properties"][&key[0]], name),
            None => (&mut request, &key[0]),
        };
        holder["properties"][name] = offer.schema["properties"][&argument.name].clone();
        if schema::names(&offer.schema, "required").any(|required| required == argument.name) {
            require(holder, name);
        }
    }
    request
}

/// A schema written out in a fixed order, split into what it accepts and what it says.
fn split(definitions: &Definitions, root: &Value) -> (Value, BTreeSet<String>) {
    let (mut accepts, mut says) = (definitions.emit(root, Audience::Validator), BTreeSet::new());
    schema::visit_mut(&mut accepts, &mut |schema| {
        schema
            .as_object_mut()
            .into_iter()
            .flat_map(Map::iter_mut)
            .filter(|(name, _)| matches!(name.as_str(), "enum" | "required" | "type"))
            .for_each(|(_, listed)| {
                listed
                    .as_array_mut()
                    .into_iter()
                    .for_each(|items| items.sort_by_cached_key(value::canonical));
            });
        let Some(keywords) = schema.as_object_mut() else {
            return;
        };
        keywords.retain(|name, value| {
            let annotates = schema::keyword(name).is_some_and(|(_, role)| role == Role::Annotates);
            says.extend(annotates.then(|| format!("{name} {}", value::canonical(value))));
            !annotates
        });
    });
    (accepts, says)
}

pub(super) fn fingerprint(definitions: &Definitions, root: &Value) -> String {
    value::digest(&split(definitions, root).0)
}

fn bindings<'a, 'b>(offer: &'b Offer<'a>) -> BTreeMap<InputKey, &'b Bound<'a>> {
    offer
        .bound
        .iter()
        .map(|bound| (key_of(offer.tool, &bound.path), bound))
        .collect()
}

/// Changes to bound inputs, and the keys of the inputs that became, or stopped being, arguments.
fn compare_bindings(old: &Offer<'_>, new: &Offer<'_>) -> (Vec<Finding>, Vec<InputKey>) {
    let (before, after) = (bindings(old), bindings(new));
    let keys = |offer: &Offer<'_>| {
        offer
            .route
            .binds
            .iter()
            .map(|bind| (bind.key.clone(), bind.from))
            .collect::<Vec<_>>()
    };
    let cause = if keys(old) == keys(new) {
        Cause::Spec
    } else {
        Cause::Policy
    };
    let mut findings: Vec<Finding> = Vec::new();
    for (key, bound) in &before {
        let (input, from) = (bound.argument.describe(&bound.path), bound.from.name());
        let (message, to) = match after.get(key) {
            None => (
                format!("`{input}` is no longer filled from the {from}"),
                Value::Null,
            ),
            Some(now) if now.from != bound.from => (
                format!(
                    "`{input}` is filled from the {} instead of the {from}",
                    now.from.name()
                ),
                json!(now.from),
            ),
            Some(_) => continue,
        };
        findings.push(
            Finding::new(Kind::BindingDropped, message, json!([key, from, to])).caused_by(cause),
        );
    }
    for (key, bound) in after.iter().filter(|(key, _)| !before.contains_key(*key)) {
        let message = format!(
            "`{}` is now filled from the {}",
            bound.argument.describe(&bound.path),
            bound.from.name()
        );
        findings.push(
            Finding::new(Kind::BindingAdded, message, json!([key, bound.from])).caused_by(cause),
        );
    }
    findings.extend(
        after
            .iter()
            .filter_map(|(key, bound)| loosened_bound(old, new, key, bound)),
    );
    let moved = before
        .keys()
        .filter(|key| !after.contains_key(*key))
        .chain(after.keys().filter(|key| !before.contains_key(*key)));
    (findings, moved.cloned().collect())
}

/// An input that is bound now, and that takes ids which it refused before, bound or not.
fn loosened_bound(
    old: &Offer<'_>,
    new: &Offer<'_>,
    key: &InputKey,
    bound: &Bound<'_>,
) -> Option<Finding> {
    let (before, after) = (old.tool.definitions(), new.tool.definitions());
    let was = json!({"allOf": before.declared_at(&old.tool.arguments().schema, &path_of(old.tool, key)?)});
    Prover::default()
        .excess(&Side::new(after, &bound.schema), &Side::new(before, &was))
        .first()?;
    let message = format!(
        "the bound `{}` accepts more",
        bound.argument.describe(&bound.path)
    );
    Some(Finding::new(
        Kind::ArgumentLoosened,
        message,
        json!([
            key,
            fingerprint(before, &was),
            fingerprint(after, &bound.schema)
        ]),
    ))
}

/// How an input is written, where that can matter: most styles write a single value alike.
fn encoding(tool: Tool<'_>, argument: &Argument) -> Option<(StyleName, bool)> {
    let style = argument.style.unwrap_or(Style::FORM);
    let is_compound = tool
        .definitions()
        .possible_at(tool.arguments().schema_of(argument), &[])
        .types
        .overlaps(Types::ARRAY.or(Types::OBJECT));
    let marks_single_values = match style.name {
        StyleName::Label | StyleName::Matrix | StyleName::Json => true,
        StyleName::Simple
        | StyleName::Form
        | StyleName::SpaceDelimited
        | StyleName::PipeDelimited
        | StyleName::TabDelimited
        | StyleName::DeepObject => false,
    };
    (is_compound || marks_single_values).then_some((style.name, style.explode && is_compound))
}

fn compare_wiring(old: &Offer<'_>, new: &Offer<'_>) -> Vec<Finding> {
    let before: BTreeMap<InputKey, &Argument> = old
        .arguments()
        .map(|argument| (argument_key(old.tool, argument), argument))
        .collect();
    let mut findings: Vec<Finding> = Vec::new();
    for (was, now) in new
        .arguments()
        .filter_map(|now| Some((*before.get(&argument_key(new.tool, now))?, now)))
    {
        if was.name != now.name {
            findings.push(Finding::new(
                Kind::ArgumentRenamed,
                format!("the argument `{}` is now `{}`", was.name, now.name),
                json!([was.name, now.name]),
            ));
        }
        if was.style != now.style && encoding(old.tool, was) != encoding(new.tool, now) {
            let values = json!([now.name, encoding(old.tool, was), encoding(new.tool, now)]);
            findings.push(Finding::new(
                Kind::EncodingChanged,
                format!("`{}` has another `style` or `explode`", now.name),
                values,
            ));
        }
    }
    let essence = |offer: &Offer<'_>| {
        offer
            .tool
            .arguments()
            .body
            .as_ref()
            .and_then(|body| body.media_type.split(';').next())
            .map(|name| name.trim().to_ascii_lowercase())
    };
    if let Some((from, to)) = essence(old)
        .zip(essence(new))
        .filter(|(from, to)| from != to)
    {
        findings.push(Finding::new(
            Kind::EncodingChanged,
            format!("the body is sent as `{to}` instead of `{from}`"),
            json!([from, to]),
        ));
    }
    findings
}

pub(super) fn compare(old: &Offer<'_>, new: &Offer<'_>) -> Vec<Finding> {
    let (mut findings, rebound) = compare_bindings(old, new);
    let wiring = |offer: &Offer<'_>| {
        offer
            .arguments()
            .map(|argument| (argument.name.clone(), argument_key(offer.tool, argument)))
            .collect::<Vec<_>>()
    };
    findings.extend(compare_wiring(old, new));
    let definitions = [old.tool.definitions(), new.tool.definitions()];
    if identical(definitions, &old.schema, &new.schema, true) && wiring(old) == wiring(new) {
        return findings;
    }
    let requests = [request_schema(old), request_schema(new)];
    let (before, after) = (
        Side::new(definitions[0], &requests[0]),
        Side::new(definitions[1], &requests[1]),
    );
    let (mut wider, mut narrower) = (
        Prover::default().excess(&after, &before),
        Prover::default().excess(&before, &after),
    );
    let is_explained = |gap: &Gap| rebound.contains(&gap.path);
    wider.retain(|gap| !is_explained(gap));
    narrower.retain(|gap| !is_explained(gap) && !wider.iter().any(|other| other.restates(gap)));
    // An input that is gone is neither required nor anything else.
    narrower.retain(|gap| {
        gap.keyword != "required" || !wider.iter().any(|other| other.path == gap.path)
    });

    let mut prints: BTreeMap<InputKey, Value> = BTreeMap::new();
    for (gap, is_wider) in wider
        .iter()
        .map(|gap| (gap, true))
        .chain(narrower.iter().map(|gap| (gap, false)))
    {
        let top = &gap.path[..gap.path.len().min(2)];
        let print = |side: usize| {
            fingerprint(
                definitions[side],
                &json!({"allOf": definitions[side].declared_at(&requests[side], top)}),
            )
        };
        let print = prints
            .entry(top.to_vec())
            .or_insert_with(|| json!([print(0), print(1)]));
        let named = |offer: &Offer<'_>| {
            path_of(offer.tool, &gap.path).map(|path| path.join(".").replace(".[]", "[]"))
        };
        let name = named(new)
            .or_else(|| named(old))
            .unwrap_or_else(|| gap.path.join("."));
        let (kind, message) = describe(
            gap,
            is_wider,
            if name.is_empty() {
                "the arguments"
            } else {
                &name
            },
        );
        findings.push(Finding::new(
            kind,
            message,
            json!([gap.path, gap.keyword, print]),
        ));
    }
    if wider.is_empty() && narrower.is_empty() && rebound.is_empty() {
        let [from, to] = [0, 1].map(|side| split(definitions[side], &requests[side]).1);
        findings.extend((from != to).then(|| {
            Finding::new(
                Kind::DescriptionChanged,
                "an argument's description, default or format changed",
                json!([from, to]),
            )
        }));
    }
    findings
}

fn describe(gap: &Gap, is_wider: bool, name: &str) -> (Kind, String) {
    let keyword = gap.keyword;
    let change = if is_wider {
        Kind::ArgumentLoosened
    } else {
        Kind::ArgumentTightened
    };
    match (&gap.kind, is_wider) {
        (GapKind::Undeclared, true) => (Kind::ArgumentAdded, format!("`{name}` is new")),
        (GapKind::Undeclared, false) => (Kind::ArgumentRemoved, format!("`{name}` is gone")),
        (GapKind::Unchecked, true) => (
            change,
            format!("`{name}` is no longer described, and its object takes any key"),
        ),
        (GapKind::Unchecked, false) => {
            (change, format!("`{name}` is now described, and so checked"))
        }
        (GapKind::Accepts(what), true) => (change, format!("`{name}` now accepts {what}")),
        (GapKind::Accepts(what), false) => (change, format!("`{name}` no longer accepts {what}")),
        (GapKind::Limit { own, other }, true) => (
            change,
            format!("`{keyword}` of `{name}` went from {other} to {own}"),
        ),
        (GapKind::Limit { own, other }, false) => (
            change,
            format!("`{keyword}` of `{name}` went from {own} to {other}"),
        ),
        (GapKind::Unproven, true) => (
            change,
            format!(
                "`{keyword}` of `{name}` changed, and reach cannot prove that it accepts no more"
            ),
        ),
        (GapKind::Unproven, false) => (
            change,
            format!("`{keyword}` of `{name}` is new or stricter"),
        ),
    }
}
