//! Guesses at values that a schema accepts. Callers validate what they build from them.

use std::collections::BTreeSet;

use bigdecimal::{BigDecimal, One, RoundingMode, Zero};
use regex_syntax::hir::{Class, ClassUnicode, Hir, HirKind};
use serde_json::{Map, Value};

use super::domain::{Domain, End};
use super::graph::{Definitions, properties, property};
use super::keyword::{list, names};
use super::types::Types;
use crate::value;

const MAX_DEPTH: usize = 12;
/// Of a string or a list.
const MAX_LENGTH: usize = 2000;
/// How many values one guess may hold.
const MAX_STEPS: usize = 5000;
/// In how many of the schemas for one value a union is resolved.
const MAX_PARTS: usize = 200;
/// How much longer than it must be a pattern's repetition is made, to reach a `minLength`.
const MAX_STRETCH: u32 = 64;
/// How many of a pattern's alternatives are tried.
const MAX_CHOICES: usize = 16;

impl Definitions {
    /// A small value for `schemas`, which has the property at `path` and all that is required.
    ///
    /// Each `variant` takes another branch of the unions.
    pub fn example(&self, schemas: &[&Value], path: &[String], variant: usize) -> Value {
        let mut guesser = Guesser {
            definitions: self,
            variant,
            steps: 0,
        };
        let wanted = Wanted {
            path,
            depth: 0,
            nth: 0,
        };
        guesser.guess(schemas, wanted)
    }
}

struct Guesser<'a> {
    definitions: &'a Definitions,
    variant: usize,
    steps: usize,
}

/// What is asked of one value in a guess.
#[derive(Clone, Copy)]
struct Wanted<'p> {
    /// A property under the value that must be there.
    path: &'p [String],
    depth: usize,
    /// Above 0, asks for another value than the first, for lists whose items must differ.
    nth: usize,
}

/// The schemas that one value must satisfy, with a branch taken at each union.
struct Parts<'a>(Vec<&'a Value>);

impl<'a> Parts<'a> {
    fn values_of(&self, keyword: &'static str) -> impl Iterator<Item = &'a Value> {
        self.0.iter().filter_map(move |part| part.get(keyword))
    }

    fn counts(&self, keyword: &'static str) -> impl Iterator<Item = usize> {
        let counts = self.values_of(keyword).filter_map(Value::as_u64);
        counts.map(|count| usize::try_from(count).unwrap_or(usize::MAX))
    }

    /// The size that `minLength` or its like demands.
    fn least(&self, keyword: &'static str) -> usize {
        self.counts(keyword).max().unwrap_or(0).min(MAX_LENGTH)
    }

    fn domain(&self) -> Domain {
        let mut domain = Domain::ANY;
        for part in &self.0 {
            domain = domain.and(Domain::of(part));
        }
        domain
    }
}

impl<'a> Guesser<'a> {
    fn parts(&self, schemas: &[&'a Value]) -> Parts<'a> {
        let mut parts = self.definitions.conjuncts(schemas);
        // A branch may bring unions of its own, so the list grows while it is read.
        for next in 0..MAX_PARTS {
            let Some(&schema) = parts.get(next) else {
                break;
            };
            for union in ["anyOf", "oneOf"] {
                if let Some(branch) = self.branch(list(schema, union)) {
                    parts.extend(self.definitions.conjuncts(&[branch]));
                }
            }
        }
        Parts(parts)
    }

    fn branch(&self, union: &'a [Value]) -> Option<&'a Value> {
        let not_null = |branch: &&Value| Types::declared(branch) != Types::NULL;
        let branches: Vec<&Value> = union.iter().filter(not_null).collect();
        if branches.is_empty() {
            return None;
        }
        Some(branches[self.variant % branches.len()])
    }

    fn guess(&mut self, schemas: &[&'a Value], wanted: Wanted<'_>) -> Value {
        self.steps += 1;
        if wanted.depth > MAX_DEPTH || self.steps >= MAX_STEPS {
            return Value::Null;
        }
        let parts = self.parts(schemas);
        let domain = parts.domain();
        if let Some(values) = &domain.values {
            let nth = values.iter().filter(|one| !one.is_null()).nth(wanted.nth);
            return nth.or(values.first()).cloned().unwrap_or_default();
        }

        // Of a schema that takes anything, a string is the simplest example.
        let types = domain.types;
        let has_keys = !wanted.path.is_empty() || parts.values_of("properties").next().is_some();
        if types.contains(Types::OBJECT) && (has_keys || !types.contains(Types::STRING)) {
            self.object(&parts, wanted)
        } else if types.contains(Types::STRING) {
            text(&parts, wanted.nth).into()
        } else if types.intersects(Types::NUMBER) {
            number(&parts, &domain, wanted.nth)
        } else if types.contains(Types::BOOLEAN) {
            Value::Bool(wanted.nth % 2 == 1)
        } else if types.contains(Types::ARRAY) {
            self.array(&parts, wanted)
        } else {
            Value::Null
        }
    }

    fn object(&mut self, parts: &Parts<'a>, wanted: Wanted<'_>) -> Value {
        let mut keys: Vec<&str> = Vec::new();
        keys.extend(parts.0.iter().flat_map(|part| names(part, "required")));
        keys.extend(wanted.path.first().map(String::as_str));
        let declared = parts.0.iter().flat_map(|part| properties(part));
        for (name, _) in declared.take(parts.least("minProperties")) {
            keys.push(name);
        }

        let mut members = Map::new();
        for key in keys {
            let declared = parts.0.iter().filter_map(|part| property(part, key));
            let schemas: Vec<&Value> = declared.collect();
            let path = match wanted.path.split_first() {
                Some((first, rest)) if first == key => rest,
                _ => &[],
            };
            let member = Wanted {
                path,
                depth: wanted.depth + 1,
                nth: wanted.nth,
            };
            members.insert(key.to_owned(), self.guess(&schemas, member));
        }
        Value::Object(members)
    }

    fn array(&mut self, parts: &Parts<'a>, wanted: Wanted<'_>) -> Value {
        let schemas: Vec<&Value> = parts.values_of("items").collect();
        let mut items = Vec::new();
        for nth in 0..parts.least("minItems") {
            let item = Wanted {
                path: &[],
                depth: wanted.depth + 1,
                nth,
            };
            items.push(self.guess(&schemas, item));
        }
        Value::Array(items)
    }
}

/// Text made from the pattern, or else one of the spec's examples, or else a run of one letter.
fn text(parts: &Parts<'_>, nth: usize) -> String {
    let shortest = parts.least("minLength");
    let longest = parts.counts("maxLength").min().unwrap_or(MAX_LENGTH);

    if let Some(pattern) = parts.values_of("pattern").find_map(Value::as_str)
        && let Some(text) = matching(pattern, shortest.max(1))
    {
        return text;
    }

    let letter = char::from(b'a' + (nth % 26) as u8);
    if parts.values_of("contentEncoding").any(|it| it == "base64") {
        let length = shortest
            .max(1)
            .next_multiple_of(4)
            .min(longest - longest % 4);
        return std::iter::repeat_n(letter, length).collect();
    }

    let examples = parts.0.iter().flat_map(|part| names(part, "examples"));
    let mut fitting = examples.filter(|text| (shortest..=longest).contains(&text.chars().count()));
    if let Some(example) = fitting.nth(nth) {
        return example.to_owned();
    }

    std::iter::repeat_n(letter, shortest.max(1).min(longest)).collect()
}

/// A string of at least `shortest` characters that should match `pattern`.
fn matching(pattern: &str, shortest: usize) -> Option<String> {
    let parsed = regex_syntax::parse(pattern).ok()?;
    for stretch in 0..MAX_STRETCH {
        let mut text = String::new();
        let shape = Shape { stretch, choice: 0 };
        if write_match(&parsed, shape, &mut text).is_some() && text.chars().count() >= shortest {
            return Some(text);
        }
    }
    None
}

/// A few different strings that should match `pattern`.
pub fn example_matches(pattern: &str) -> BTreeSet<String> {
    let mut texts = BTreeSet::new();
    let Ok(parsed) = regex_syntax::parse(pattern) else {
        return texts;
    };
    for choice in 0..MAX_CHOICES {
        for stretch in [0, 1, MAX_STRETCH] {
            let mut text = String::new();
            if write_match(&parsed, Shape { stretch, choice }, &mut text).is_some() {
                texts.insert(text);
            }
        }
    }
    texts
}

/// Which of a pattern's matches to write.
#[derive(Clone, Copy)]
struct Shape {
    /// How much longer than it must be each repetition is.
    stretch: u32,
    /// Which alternative is taken, where there are several.
    choice: usize,
}

/// Adds a match for `part`. None if it fails.
fn write_match(part: &Hir, shape: Shape, out: &mut String) -> Option<()> {
    match part.kind() {
        HirKind::Empty | HirKind::Look(_) => {}
        HirKind::Literal(literal) => out.push_str(std::str::from_utf8(&literal.0).ok()?),
        HirKind::Class(Class::Unicode(class)) => out.push(readable_member(class)?),
        HirKind::Class(Class::Bytes(_)) => return None,
        HirKind::Repetition(repeat) => {
            let most = repeat.max.unwrap_or(u32::MAX).min(MAX_LENGTH as u32);
            for _ in 0..repeat.min.saturating_add(shape.stretch).min(most) {
                write_match(&repeat.sub, shape, out)?;
            }
        }
        HirKind::Capture(group) => write_match(&group.sub, shape, out)?,
        HirKind::Concat(parts) => {
            for part in parts {
                write_match(part, shape, out)?;
            }
        }
        HirKind::Alternation(parts) => {
            let chosen = shape.choice.checked_rem(parts.len())?;
            write_match(&parts[chosen], shape, out)?;
        }
    }
    if out.len() > MAX_LENGTH {
        return None;
    }
    Some(())
}

fn readable_member(class: &ClassUnicode) -> Option<char> {
    for c in ['a', '1', 'A'] {
        let mut ranges = class.iter();
        if ranges.any(|range| (range.start()..=range.end()).contains(&c)) {
            return Some(c);
        }
    }
    Some(class.ranges().first()?.start())
}

/// The `nth` number that fits, or else the last: of small multiples, then of those near the bounds.
fn number(parts: &Parts<'_>, domain: &Domain, nth: usize) -> Value {
    let step = match parts.values_of("multipleOf").find_map(value::decimal) {
        Some(step) if !step.is_zero() => step,
        _ => BigDecimal::one(),
    };

    let mut candidates = vec![step.clone(), step.double()];
    for end in [End::Minimum, End::Maximum] {
        if let Some(bound) = domain.bound(end) {
            let below = (&bound.limit / &step).with_scale_round(0, RoundingMode::Floor) * &step;
            candidates.push(below.clone());
            candidates.push(&below + &step);
            candidates.push(&below + step.double());
            candidates.push(below - &step);
        }
    }
    if let Some(minimum) = &domain.minimum
        && let Some(maximum) = &domain.maximum
    {
        candidates.push((&minimum.limit + &maximum.limit).half());
    }

    let numbers = candidates.iter().map(value::number);
    let fitting = numbers.filter(|number| domain.admits(number));
    fitting.take(nth + 1).last().unwrap_or_default()
}
