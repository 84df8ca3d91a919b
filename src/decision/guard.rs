//! What a schema cannot say: ways to slip a value past a binding, a condition or a withheld input.

use serde_json::Value;

use super::Reason;
use crate::catalog::Naming;
use crate::exposure::Offer;
use crate::openapi::Place;
use crate::schema::{self, Definitions, Role, Validator};
use crate::{text, value};

const MAX_REASONS: usize = 10;

/// Whether `value` holds anything under a dotted name, in any spelling and through any list.
fn gives(value: &Value, dotted: Option<&str>) -> bool {
    match (value, dotted) {
        (_, None) => true,
        (Value::Array(items), _) => items.iter().any(|item| gives(item, dotted)),
        (Value::Object(members), Some(dotted)) => members
            .iter()
            .any(|(key, member)| is_given_as(Place::Body, key, member, dotted)),
        _ => false,
    }
}

fn is_given_as(place: Place, name: &str, value: &Value, dotted: &str) -> bool {
    let is_named = |first: &str| Naming::Loose.matches(place, name, first);
    let is_indexed = name
        .split_once('[')
        .is_some_and(|(stem, _)| Naming::Loose.matches(place, stem, dotted));
    is_indexed || Naming::splits(dotted).any(|(first, rest)| is_named(first) && gives(value, rest))
}

/// A value for a bound input, also where an open object does not declare it.
pub(super) fn bound_inputs(offer: &Offer<'_>, arguments: &Value) -> Vec<Reason> {
    let is_given = |key: &str| {
        arguments
            .as_object()
            .into_iter()
            .flatten()
            .any(|(name, value)| match offer.tool.arguments().get(name) {
                Some(argument) if argument.is_spread() && gives(value, Some(key)) => true,
                Some(argument) => argument
                    .input
                    .as_ref()
                    .is_some_and(|input| is_given_as(argument.place, input, value, key)),
                None => is_given_as(Place::Body, name, value, key),
            })
    };
    let given = offer.route.binds.iter().filter(|bind| is_given(&bind.key));
    given
        .map(|bind| {
            Reason::new(
                "bound-input",
                format!(
                    "`{}` is filled from the {}, and must not be given",
                    bind.key,
                    bind.from.name()
                ),
            )
        })
        .collect()
}

struct Inspection<'a> {
    definitions: &'a Definitions,
    validator: &'a Validator,
    path: Vec<String>,
    reasons: Vec<Reason>,
}

/// Values for `readOnly` inputs, and text that a pattern cannot judge, at any depth.
pub(super) fn inspect(
    definitions: &Definitions,
    validator: &Validator,
    schema: &Value,
    value: &Value,
) -> Vec<Reason> {
    let mut inspection = Inspection {
        definitions,
        validator,
        path: Vec::new(),
        reasons: Vec::new(),
    };
    inspection.visit(&[schema], &[], value);
    inspection.reasons
}

impl<'a> Inspection<'a> {
    fn refuse(&mut self, code: &'static str, problem: &str) {
        self.reasons.push(Reason::new(
            code,
            format!("`{}` {problem}", text::clip(&self.path.join("."), 100)),
        ));
    }

    fn try_patterns<'p>(&mut self, mut patterns: impl Iterator<Item = &'p str>, text: &str) {
        if let Some(pattern) =
            patterns.find(|pattern| self.validator.patterns.matches(pattern, text).is_none())
        {
            self.refuse(
                "uncheckable",
                &format!(
                    "cannot be checked: the pattern `{}` does not compile, or takes too long",
                    text::clip(pattern, 100)
                ),
            );
        }
    }

    /// `tests` are those of `schemas` that stand under a `not` or an `if`.
    fn visit(&mut self, schemas: &[&'a Value], tests: &[&'a Value], value: &Value) {
        if schemas.is_empty() || self.reasons.len() >= MAX_REASONS {
            return;
        }
        let applies = |_: &str, role: Role| matches!(role, Role::Describes | Role::Tests);
        let applicable = self.definitions.closure(schemas, applies);
        let own_tests = applicable
            .iter()
            .flat_map(|schema| schema::children(schema))
            .filter(|(_, role, _)| *role == Role::Tests);
        let tests: Vec<&'a Value> = own_tests
            .map(|(.., test)| test)
            .chain(tests.iter().copied())
            .collect();
        let tests = self
            .definitions
            .closure(&tests, |_, role| role == Role::Describes);
        match value {
            Value::String(text) => self.try_patterns(
                applicable
                    .iter()
                    .filter_map(|schema| schema.get("pattern")?.as_str()),
                text,
            ),
            Value::Array(items) => {
                let [schemas, tests] =
                    [&applicable, &tests].map(|all| Definitions::parts(all, None));
                items
                    .iter()
                    .for_each(|item| self.visit(&schemas, &tests, item));
            }
            Value::Object(members) => {
                let described = self.definitions.alternatives(schemas);
                let forbidden: Vec<String> = schema::forbidden(&described)
                    .into_iter()
                    .map(text::fold_case)
                    .collect();
                let naming: Vec<&Value> = applicable
                    .iter()
                    .filter_map(|schema| schema.get("propertyNames"))
                    .collect();
                let by_pattern = || {
                    applicable
                        .iter()
                        .filter_map(|schema| schema.get("patternProperties")?.as_object())
                        .flat_map(|all| all.keys())
                };
                for (name, member) in members {
                    self.path.push(name.clone());
                    // A test that lost a `readOnly` property keeps its meaning only while that is absent.
                    let is_untestable = tests.iter().any(|test| {
                        schema::names(test, schema::FORBIDDEN).any(|lost| lost == name)
                    });
                    if is_untestable
                        || (forbidden.contains(&text::fold_case(name))
                            && !schema::declares(&described, name))
                    {
                        self.refuse(
                            "withheld-input",
                            "is set by the server, and must not be given",
                        );
                    }
                    self.try_patterns(by_pattern().map(String::as_str), name);
                    self.visit(&naming, &[], &Value::from(name.as_str()));
                    let [schemas, tests] =
                        [&applicable, &tests].map(|all| Definitions::parts(all, Some(name)));
                    self.visit(&schemas, &tests, member);
                    self.path.pop();
                }
            }
            _ => {}
        }
    }
}

/// Undeclared keys that a server could read as a conditioned input, a credential or another parameter.
pub(super) fn lookalikes(offer: &Offer<'_>, arguments: &Value) -> Vec<Reason> {
    let (all, definitions) = (offer.tool.arguments(), offer.tool.definitions());
    let keys_at = |path: &[String]| {
        value::at(arguments, path)
            .and_then(Value::as_object)
            .into_iter()
            .flat_map(|members| members.keys())
    };
    let mut pairs: Vec<(&String, &String)> = Vec::new();
    for rule in &offer.tool.interface.rules {
        for (depth, name) in rule.path.iter().enumerate().skip(1) {
            let is_undeclared = |key: &String| {
                definitions
                    .declared_at(
                        &all.schema,
                        &[&rule.path[..depth], std::slice::from_ref(key)].concat(),
                    )
                    .is_empty()
            };
            let alike = keys_at(&rule.path[..depth])
                .filter(|key| is_read_as(key, name) && is_undeclared(key));
            pairs.extend(alike.map(|key| (key, name)));
        }
    }
    for spread in all.list.iter().filter(|argument| argument.is_spread()) {
        let others = all
            .list
            .iter()
            .filter(|other| other.place == spread.place && other.name != spread.name);
        let beside = others.flat_map(|other| {
            other
                .input
                .iter()
                .chain(keys_at(std::slice::from_ref(&other.name)).filter(|_| other.is_spread()))
        });
        let conditioned = offer.tool.interface.rules.iter().filter(|rule| {
            rule.path[0] != spread.name
                && all
                    .at(&rule.path)
                    .is_some_and(|other| other.place == spread.place)
        });
        let credentials = all
            .query_credentials
            .iter()
            .filter(|_| spread.place == Place::Query);
        for name in beside
            .chain(credentials)
            .chain(conditioned.filter_map(|rule| rule.path.get(1)))
        {
            pairs.extend(
                keys_at(std::slice::from_ref(&spread.name))
                    .filter(|key| is_read_as(key, name))
                    .map(|key| (key, name)),
            );
        }
    }
    let reason = |(key, name): (&String, &String)| {
        Reason::new(
            "lookalike-key",
            format!(
                "a server could read the key `{}` as `{name}`",
                text::clip(key, 100)
            ),
        )
    };
    pairs.into_iter().take(MAX_REASONS).map(reason).collect()
}

/// Servers often ignore case, and read `amount[]` or `amount[0]` in a form as `amount`.
fn is_read_as(key: &str, name: &str) -> bool {
    let (key, name) = (text::fold_case(key), text::fold_case(name));
    key.strip_prefix(&name)
        .is_some_and(|rest| rest.is_empty() || rest.starts_with('['))
}

/// Values that would end their header and start another.
pub(super) fn headers(offer: &Offer<'_>, inputs: &Value) -> Vec<Reason> {
    let headers = offer
        .tool
        .arguments()
        .list
        .iter()
        .filter(|argument| argument.place == Place::Header);
    let breaks = headers.filter(|argument| {
        let text = argument
            .style
            .zip(inputs.get(&argument.name))
            .map(|(style, value)| style.text("", value, &str::to_owned));
        // A server trims a header's ends, so it would not read the value that was judged.
        let is_padded = |value: &Value| value.as_str().is_some_and(|text| text.trim() != text);
        let has_padding = inputs.get(&argument.name).is_some_and(|value| {
            is_padded(value)
                || value
                    .as_array()
                    .is_some_and(|items| items.iter().any(is_padded))
        });
        has_padding || text.is_some_and(|text| text.contains(|c: char| c.is_control() && c != '\t'))
    });
    breaks
        .map(|argument| {
            Reason::new(
                "unsafe-header",
                format!(
                    "`{}` goes in a header, and has a control character or outer spaces",
                    argument.name
                ),
            )
        })
        .collect()
}
