//! Proves that one schema accepts nothing beyond another, or says where the proof fails.

mod plain;

use foldhash::{HashMap, HashSet};
use serde_json::Value;

use crate::contract::Schema;
use crate::schema::{self, Definitions, Domain, PatternCache, Role, Types, list};

const MAX_STEPS: usize = 200_000;
const MAX_DEPTH: usize = 200;
const MAX_GAPS: usize = 40;

#[derive(Clone)]
pub(super) enum GapKind {
    /// A property that the other schema does not have.
    Undeclared,
    /// A property that only the other schema constrains.
    Unchecked,
    Accepts(String),
    Limit {
        own: String,
        other: String,
    },
    Unproven,
}

/// One way in which a schema may accept more than another.
#[derive(Clone)]
pub(super) struct Gap {
    pub path: Vec<String>,
    pub keyword: &'static str,
    pub kind: GapKind,
}

impl Gap {
    fn new(keyword: &'static str, kind: GapKind) -> Gap {
        Gap {
            path: Vec::new(),
            keyword,
            kind,
        }
    }

    /// Whether a gap found the other way round is this same edit, seen from behind.
    pub fn restates(&self, reverse: &Gap) -> bool {
        self.path == reverse.path
            && self.keyword == reverse.keyword
            && matches!(
                self.kind,
                GapKind::Undeclared | GapKind::Unchecked | GapKind::Unproven
            )
    }
}

/// Schemas that must all hold, with their unions set apart so that each can be resolved in turn.
#[derive(Clone)]
pub(super) struct Side<'a> {
    definitions: &'a Definitions,
    parts: Vec<&'a Value>,
    unions: Vec<(&'static str, &'a [Value])>,
    domain: Domain,
}

impl<'a> Side<'a> {
    pub fn new(definitions: &'a Definitions, schema: &'a Value) -> Side<'a> {
        Side::all(definitions, &[schema])
    }

    fn all(definitions: &'a Definitions, schemas: &[&'a Value]) -> Side<'a> {
        Side {
            definitions,
            parts: Vec::new(),
            unions: Vec::new(),
            domain: Domain::ANY,
        }
        .and(schemas)
    }

    fn and(mut self, schemas: &[&'a Value]) -> Side<'a> {
        for part in self
            .definitions
            .conjuncts(schemas)
            .into_iter()
            .filter(|part| constrains(part))
        {
            self.unions.extend(
                ["anyOf", "oneOf"]
                    .map(|union| (union, list(part, union)))
                    .into_iter()
                    .filter(|(_, branches)| !branches.is_empty()),
            );
            self.domain = self.domain.and(Domain::of(part));
            self.parts.push(part);
        }
        self
    }

    fn identity(&self) -> Vec<*const Value> {
        self.parts
            .iter()
            .map(|part| std::ptr::from_ref(*part))
            .collect()
    }

    /// The same, once for each listed value or else each type.
    fn atoms(&self) -> Vec<Side<'a>> {
        let domains: Vec<Domain> = match self
            .domain
            .values
            .as_ref()
            .filter(|values| values.len() <= 64)
        {
            Some(values) => values
                .iter()
                .map(|only| Domain {
                    values: Some(vec![only.clone()]),
                    ..Domain::ANY
                })
                .collect(),
            None => self
                .domain
                .types
                .each()
                .map(|types| Domain {
                    types,
                    ..Domain::ANY
                })
                .collect(),
        };
        domains
            .into_iter()
            .map(|domain| Side {
                domain: self.domain.clone().and(domain),
                ..self.clone()
            })
            .collect()
    }
}

fn annotates(name: &str) -> bool {
    schema::keyword(name).is_some_and(|(_, role)| role == Role::Annotates)
}

/// Whether a schema says anything beyond annotations and the parts that it is made of.
fn constrains(schema: &Value) -> bool {
    schema
        .as_object()
        .map_or(*schema == Value::Bool(false), |keywords| {
            keywords
                .keys()
                .any(|name| !annotates(name) && name != "$ref" && name != "allOf")
        })
}

/// Where `own` may accept what `other` does not. No gap means that it is proved not to.
pub(super) fn excess(own: &Schema, other: &Schema) -> Vec<Gap> {
    let own = Side::new(&own.definitions, &own.root);
    let other = Side::new(&other.definitions, &other.root);
    Prover::default().excess(&own, &other)
}

type Question = (Vec<*const Value>, Vec<*const Value>);

#[derive(Default)]
pub(super) struct Prover {
    /// An open question counts as proved, which is what ends the comparison of recursive schemas.
    answers: HashMap<Question, Vec<Gap>>,
    /// The questions that have no gap so far, in order, since each may rest on an earlier one.
    trail: Vec<Question>,
    steps: usize,
    depth: usize,
    patterns: PatternCache,
}

impl Prover {
    /// Where `a` may accept what `b` does not. No gap means that it is proved not to.
    pub fn excess(&mut self, a: &Side<'_>, b: &Side<'_>) -> Vec<Gap> {
        let question = (a.identity(), b.identity());
        if let Some(answer) = self.answers.get(&question) {
            return answer.clone();
        }
        let is_alike = |(x, y): (&&Value, &&Value)| {
            let (x, y) = (a.definitions.rooted(x), b.definitions.rooted(y));
            schema::is_identical(x, y, schema::Annotations::Ignored)
        };
        if b.parts.is_empty()
            || (a.parts.len() == b.parts.len() && a.parts.iter().zip(&b.parts).all(is_alike))
        {
            return Vec::new();
        }
        let mark = self.trail.len();
        self.answers.insert(question.clone(), Vec::new());
        self.trail.push(question.clone());
        let mut gaps = self.resolve(a.clone(), b.clone());
        if gaps.len() > MAX_GAPS {
            gaps.truncate(MAX_GAPS - 1);
            gaps.push(Gap::new("properties", GapKind::Unproven));
        }
        if !gaps.is_empty() {
            self.trail
                .drain(mark..)
                .for_each(|assumed| _ = self.answers.remove(&assumed));
            self.answers.insert(question, gaps.clone());
        }
        gaps
    }

    fn is_equivalent(&mut self, a: &Side<'_>, b: &Side<'_>) -> bool {
        self.excess(a, b).is_empty() && self.excess(b, a).is_empty()
    }

    /// Whether the branches pair off, in any order.
    fn is_same_union(
        &mut self,
        ours: (&Definitions, &[Value]),
        theirs: (&Definitions, &[Value]),
    ) -> bool {
        let mut left: Vec<&Value> = theirs.1.iter().collect();
        ours.1.len() == left.len()
            && ours.1.iter().all(|branch| {
                let twin = left.iter().position(|other| {
                    self.is_equivalent(&Side::new(ours.0, branch), &Side::new(theirs.0, other))
                });
                twin.map(|index| left.remove(index)).is_some()
            })
    }

    fn resolve(&mut self, a: Side<'_>, b: Side<'_>) -> Vec<Gap> {
        self.steps += 1;
        if a.domain.types == Types::NONE {
            return Vec::new();
        }
        if self.steps > MAX_STEPS || self.depth >= MAX_DEPTH {
            return vec![Gap::new("schema", GapKind::Unproven)];
        }
        self.depth += 1;
        let gaps = self.resolve_unions(a, b);
        self.depth -= 1;
        gaps
    }

    fn resolve_unions(&mut self, mut a: Side<'_>, mut b: Side<'_>) -> Vec<Gap> {
        // A union that both have cancels out. `oneOf` implies `anyOf`, and not the other way round.
        for (kind, theirs) in std::mem::take(&mut b.unions) {
            let implies = |(own, ours): &(&str, &[Value])| {
                (*own == kind || kind == "anyOf")
                    && self.is_same_union((a.definitions, ours), (b.definitions, theirs))
            };
            match a.unions.iter().position(implies) {
                Some(index) => _ = a.unions.remove(index),
                None if kind == "oneOf" && !are_disjoint(b.definitions, theirs) => {
                    return vec![Gap::new("oneOf", GapKind::Unproven)];
                }
                None => b.unions.push((kind, theirs)),
            }
        }
        if let Some((_, branches)) = a.unions.pop() {
            return distinct(
                branches
                    .iter()
                    .flat_map(|branch| self.resolve(a.clone().and(&[branch]), b.clone()))
                    .collect(),
            );
        }
        let Some((_, branches)) = b.unions.pop() else {
            return self.plain(&a, &b);
        };
        let mut gaps: Vec<Gap> = Vec::new();
        for atom in a.atoms() {
            let mut nearest: Option<Vec<Gap>> = None;
            for branch in branches {
                let attempt = self.resolve(atom.clone(), b.clone().and(&[branch]));
                let distance = |gaps: &Vec<Gap>| {
                    (
                        gaps.iter()
                            .any(|gap| gap.path.is_empty() && gap.keyword == "type"),
                        gaps.len(),
                    )
                };
                nearest = nearest.into_iter().chain([attempt]).min_by_key(distance);
                if nearest.as_ref().is_some_and(Vec::is_empty) {
                    break;
                }
            }
            gaps.extend(nearest.into_iter().flatten());
        }
        distinct(gaps)
    }
}

fn distinct(mut gaps: Vec<Gap>) -> Vec<Gap> {
    let mut seen: HashSet<(Vec<String>, &str)> = HashSet::default();
    gaps.retain(|gap| seen.insert((gap.path.clone(), gap.keyword)));
    gaps
}

/// Whether no value fits two branches, by their types, their listed values or a required tag. Then `oneOf` is `anyOf`.
fn are_disjoint(definitions: &Definitions, branches: &[Value]) -> bool {
    let domains: Vec<Domain> = branches
        .iter()
        .map(|branch| definitions.possible_at(branch, &[]))
        .collect();
    let apart = |i: usize, j: usize| {
        let shared = domains[i].clone().and(domains[j].clone());
        let differs = |name: &String| {
            let [ours, theirs] = [i, j]
                .map(|index| definitions.possible_at(&branches[index], std::slice::from_ref(name)));
            ours.and(theirs).types == Types::NONE
        };
        shared.types == Types::NONE
            || (shared.types == Types::OBJECT && shared.required.iter().any(differs))
    };
    branches.len() <= 200 && (0..branches.len()).all(|i| (0..i).all(|j| apart(i, j)))
}
