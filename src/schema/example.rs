//! Guesses at values that a schema accepts. Callers validate what they build from them.

use bigdecimal::{BigDecimal, RoundingMode, Zero};
use serde_json::{Map, Value};

use super::{Definitions, Domain, Types, list, names};
use crate::value;

const MAX_DEPTH: usize = 12;
const MAX_LENGTH: u64 = 2000;

struct Guesser<'a> {
    definitions: &'a Definitions,
    /// Which branch of each union to take.
    variant: usize,
    steps_left: usize,
}

impl Definitions {
    /// A small value for `schemas`, in which the property at `path`, if there is one, has its required siblings.
    pub fn example(&self, schemas: &[&Value], path: &[String], variant: usize) -> Value {
        Guesser {
            definitions: self,
            variant,
            steps_left: 5000,
        }
        .guess(schemas, path, 0, 0)
    }
}

impl<'a> Guesser<'a> {
    /// The conjuncts, with one branch taken at each union.
    fn choose(&self, schemas: &[&'a Value]) -> Vec<&'a Value> {
        let mut chosen = self.definitions.conjuncts(schemas);
        let mut next = 0;
        while let Some(schema) = chosen.get(next).copied().filter(|_| next < 200) {
            for union in ["anyOf", "oneOf"] {
                let branches: Vec<&Value> = list(schema, union)
                    .iter()
                    .filter(|branch| Types::declared(branch) != Types::NULL)
                    .collect();
                let branch = branches.get(self.variant % branches.len().max(1));
                chosen.extend(
                    branch
                        .into_iter()
                        .flat_map(|branch| self.definitions.conjuncts(&[branch])),
                );
            }
            next += 1;
        }
        chosen
    }

    /// `nth` asks for another value than the first, for lists whose items must differ.
    fn guess(&mut self, schemas: &[&'a Value], path: &[String], depth: usize, nth: usize) -> Value {
        self.steps_left = self.steps_left.saturating_sub(1);
        if depth > MAX_DEPTH || self.steps_left == 0 {
            return Value::Null;
        }
        let parts = self.choose(schemas);
        let domain = parts
            .iter()
            .map(|part| Domain::of(part))
            .fold(Domain::ANY, Domain::and);
        let least = |name: &str| {
            parts
                .iter()
                .filter_map(|part| part.get(name)?.as_u64())
                .max()
                .unwrap_or(0)
                .min(MAX_LENGTH) as usize
        };
        let inner = |name: &str| {
            parts
                .iter()
                .filter_map(|part| part.get(name))
                .collect::<Vec<&Value>>()
        };
        if let Some(values) = &domain.values {
            return values
                .iter()
                .filter(|member| !member.is_null())
                .nth(nth)
                .or(values.first())
                .cloned()
                .unwrap_or_default();
        }
        let is_object = domain.types.and(Types::OBJECT.or(Types::STRING)) == Types::OBJECT
            || (domain.types.overlaps(Types::OBJECT)
                && !(path.is_empty() && inner("properties").is_empty()));
        if is_object {
            let declared = inner("properties")
                .into_iter()
                .filter_map(Value::as_object)
                .flat_map(Map::keys)
                .map(String::as_str);
            let wanted = parts
                .iter()
                .flat_map(|part| names(part, "required"))
                .chain(path.first().map(String::as_str));
            let mut members: Map<String, Value> = Map::new();
            for name in wanted.chain(declared.take(least("minProperties"))) {
                let schemas: Vec<&Value> = inner("properties")
                    .into_iter()
                    .filter_map(|all| all.get(name))
                    .collect();
                let rest = path
                    .split_first()
                    .filter(|(first, _)| *first == name)
                    .map_or(&[][..], |(_, rest)| rest);
                members.insert(name.to_owned(), self.guess(&schemas, rest, depth + 1, nth));
            }
            Value::Object(members)
        } else if domain.types.overlaps(Types::STRING) {
            Value::from(text(&parts, least("minLength"), nth))
        } else if domain.types.overlaps(Types::NUMBER) {
            number(
                &domain,
                inner("multipleOf").into_iter().find_map(value::decimal),
                nth,
            )
        } else if domain.types.overlaps(Types::BOOLEAN) {
            Value::Bool(nth % 2 == 1)
        } else if domain.types.overlaps(Types::ARRAY) {
            (0..least("minItems"))
                .map(|nth| self.guess(&inner("items"), &[], depth + 1, nth))
                .collect()
        } else {
            Value::Null
        }
    }
}

fn text(parts: &[&Value], shortest: usize, nth: usize) -> String {
    let longest = parts
        .iter()
        .filter_map(|part| part.get("maxLength")?.as_u64())
        .min()
        .unwrap_or(MAX_LENGTH) as usize;
    let pattern = parts.iter().find_map(|part| part.get("pattern")?.as_str());
    let from_pattern = || {
        (0..64)
            .filter_map(|stretch| matching(pattern?, stretch))
            .find(|text| text.chars().count() >= shortest.max(1))
    };
    let given = parts
        .iter()
        .flat_map(|part| list(part, "examples"))
        .filter_map(Value::as_str);
    let given = given
        .filter(|text| (shortest..=longest).contains(&text.chars().count()))
        .nth(nth)
        .map(str::to_owned);
    let filler = char::from(b'a' + (nth % 26) as u8);
    from_pattern()
        .or(given)
        .unwrap_or_else(|| std::iter::repeat_n(filler, shortest.max(1).min(longest)).collect())
}

/// A string that matches `pattern`, with each repetition `stretch` longer than it must be.
fn matching(pattern: &str, stretch: u32) -> Option<String> {
    use regex_syntax::hir::{Class, Hir, HirKind};
    fn write(part: &Hir, stretch: u32, out: &mut String) -> Option<()> {
        match part.kind() {
            HirKind::Empty | HirKind::Look(_) => {}
            HirKind::Literal(literal) => out.push_str(std::str::from_utf8(&literal.0).ok()?),
            HirKind::Class(Class::Unicode(class)) => {
                let holds = |c: &char| {
                    class
                        .iter()
                        .any(|range| (range.start()..=range.end()).contains(c))
                };
                out.push(
                    ['a', '1', 'A']
                        .into_iter()
                        .find(holds)
                        .or(class.iter().next().map(|range| range.start()))?,
                );
            }
            HirKind::Class(Class::Bytes(_)) => return None,
            HirKind::Repetition(repeat) => {
                let times = repeat
                    .min
                    .saturating_add(stretch)
                    .min(repeat.max.unwrap_or(u32::MAX))
                    .min(MAX_LENGTH as u32);
                (0..times).try_for_each(|_| write(&repeat.sub, stretch, out))?;
            }
            HirKind::Capture(group) => write(&group.sub, stretch, out)?,
            HirKind::Concat(parts) => parts
                .iter()
                .try_for_each(|part| write(part, stretch, out))?,
            HirKind::Alternation(parts) => write(parts.first()?, stretch, out)?,
        }
        (out.len() as u64 <= MAX_LENGTH).then_some(())
    }
    let mut text = String::new();
    write(&regex_syntax::parse(pattern).ok()?, stretch, &mut text).map(|()| text)
}

fn number(domain: &Domain, step: Option<BigDecimal>, nth: usize) -> Value {
    let step = step
        .filter(|step| !step.is_zero())
        .unwrap_or_else(|| BigDecimal::from(1));
    let limits: Vec<&BigDecimal> = [&domain.minimum, &domain.maximum]
        .into_iter()
        .flatten()
        .map(|bound| &bound.limit)
        .collect();
    let near = limits.iter().flat_map(|limit| {
        let multiple = (*limit / &step).with_scale_round(0, RoundingMode::Floor) * &step;
        [
            multiple.clone(),
            &multiple + &step,
            &multiple + step.double(),
            multiple - &step,
        ]
    });
    let middle = (limits.len() == 2).then(|| limits.iter().copied().sum::<BigDecimal>().half());
    let candidates = [step.clone(), step.double()]
        .into_iter()
        .chain(near)
        .chain(middle)
        .map(|candidate| value::number(&candidate));
    candidates
        .filter(|candidate| domain.admits(candidate))
        .take(nth + 1)
        .last()
        .unwrap_or_default()
}
