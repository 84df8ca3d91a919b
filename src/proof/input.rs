//! One input of a contract, with states that stand for all that a valid call can do with it.
//!
//! There may be states that no valid call has, which can only cost a proof. None is ever missing.

use std::collections::BTreeMap;

use bigdecimal::BigDecimal;
use serde_json::{Value, json};

use crate::calls::{Place, Rules, State, Stop, assumed_states, given_probes};
use crate::catalog::Tests;
use crate::contract::{JudgedInput, Requirement, Schema, Sent, Source, Terms, Total, WholeMatch};
use crate::schema::{self, Domain, Types};

/// An input that a rule of the contract, or the assertion's `unless`, judges.
pub(super) struct Input<'a> {
    pub path: &'a [String],
    rules: Rules<'a>,
    totals: Vec<Share<'a>>,
    unless: Vec<&'a Requirement>,
    pub states: Vec<State>,
}

/// The input's part in a total. No one part may be above the most that the sum may reach.
struct Share<'a> {
    input: &'a JudgedInput,
    max: &'a BigDecimal,
}

pub(super) fn inputs<'a>(terms: &'a Terms, unless: &'a [Requirement]) -> Vec<Input<'a>> {
    let mut judged: Vec<&JudgedInput> = Vec::new();
    judged.extend(terms.approval.rules.iter().map(|rule| &rule.input));
    judged.extend(terms.requirements().chain(unless).map(|it| &it.input));
    judged.extend(terms.totals.iter().flat_map(|total| &total.inputs));

    let by_path = BTreeMap::from_iter(judged.into_iter().map(|input| (&input.path, input)));
    let new = |judged| Input::new(terms, unless, judged);
    by_path.into_values().map(new).collect()
}

impl<'a> Input<'a> {
    fn new(terms: &'a Terms, unless: &'a [Requirement], judged: &'a JudgedInput) -> Input<'a> {
        let path = judged.path.as_slice();
        let mut totals = Vec::new();
        for total in &terms.totals {
            let max = &total.ceiling.max;
            for input in total.inputs.iter().filter(|input| input.path == path) {
                totals.push(Share { input, max });
            }
        }
        let mut input = Input {
            path,
            rules: Rules::of(terms, |other| other.path == path),
            totals,
            unless: unless.iter().filter(|it| it.input.path == path).collect(),
            states: Vec::new(),
        };
        input.states = match pinned_state(terms, judged) {
            Some(only) => vec![only],
            None => input.free_states(terms),
        };
        input
    }

    /// Whether no rule on this input holds or denies a call.
    pub fn passes(&self, state: &State) -> bool {
        let is_within = |share: &Share<'_>| {
            let amount = Total::amount_of(share.input, state.sent(), state.reading());
            amount.is_some_and(|amount| amount <= *share.max)
        };
        self.rules.admit(state)
            && self.rules.stop(state) == Stop::Allowed
            && self.totals.iter().all(is_within)
    }

    /// Whether the assertion's `unless` covers a call, as far as this input goes.
    pub fn fits(&self, state: &State) -> bool {
        state.meets_all(&self.unless)
    }

    fn free_states(&self, terms: &Terms) -> Vec<State> {
        let place = Place {
            schema: schema_for(terms, self.path),
            path: self.path,
        };
        let is_never_sent = terms.binding.never_sends(self.path);
        let mut bound = terms.binding.inputs.iter();
        let is_always_sent = bound.any(|it| it.path.starts_with(self.path));

        let mut states = Vec::new();
        if !is_never_sent {
            states.extend(self.given_states(place));
        }
        if is_always_sent {
            return states;
        }
        if is_never_sent || place.may_omit() {
            states.push(State::Absent);
        }
        if place.may_omit_holder() {
            states.push(State::NoHolder);
        }
        states.extend(Place::states_without_object(&[place]));
        states
    }

    fn given_states(&self, place: Place<'_>) -> Vec<State> {
        let mut tests = Tests::default();
        self.rules.add_tests(&mut tests);
        for requirement in &self.unless {
            tests.constraints.push(&requirement.constraint);
        }
        tests.ceilings = self.totals.iter().map(|share| share.max).collect();

        let domain = place.domain();
        let mut probes = given_probes(&tests, &[&domain]);
        // Where a schema lists its values, the probes are those values and stand for no others.
        if domain.values.is_some() {
            let validator = place.schema.part_validator(place.path);
            probes.retain(|probe| !is_demanded(place) || validator.accepts(probe));
            return probes.into_iter().map(State::Given).collect();
        }

        let lists = Lists::of(place, &domain, &tests);
        let mut exact = Vec::new();
        if let Some(lists) = &lists {
            exact = lists.narrow(&mut probes, &tests);
        }

        let mut groups: Vec<&[&Requirement]> = Vec::new();
        groups.push(&self.rules.deny_unless);
        groups.push(&self.rules.hold_unless);
        groups.extend(self.unless.chunks(1));
        let assumed = assumed_states(&probes, &tests, &groups);

        let given = probes.into_iter().chain(exact);
        let mut states: Vec<State> = given.map(State::Given).collect();
        states.extend(assumed);
        for requirement in &self.unless {
            if let Some(pattern) = &requirement.constraint.limits.matches
                && demands_pattern(place, pattern)
            {
                states.retain(|state| !is_string_without(state, pattern));
            }
        }
        states
    }
}

/// The one state of an input that is pinned, or lies inside a pinned value.
fn pinned_state(terms: &Terms, input: &JudgedInput) -> Option<State> {
    let mut bound = terms.binding.inputs.iter();
    let holder = bound.find(|bound| input.path.starts_with(&bound.path))?;
    if !matches!(holder.from, Source::Pin(_)) {
        return None;
    }
    let mut pins = json!({});
    terms.binding.put_pins(&mut pins);
    Some(State::of(input.sent_in(&pins)))
}

/// The model's schema lacks the branches that a pin rules out, so it proves more. But it says
/// nothing true of an input that the route fills in or leaves out, or of the object around one.
fn schema_for<'a>(terms: &'a Terms, path: &[String]) -> &'a Schema {
    let mut taken_out = terms.binding.taken_out();
    let overlaps = taken_out.any(|it| it.starts_with(path) || path.starts_with(it));
    if overlaps || terms.binding.omits(path) {
        &terms.arguments.schema
    } else {
        terms.offered_schema()
    }
}

/// The schemas that the input must satisfy, whichever branch a call takes.
fn demanded<'a>(place: Place<'a>) -> Vec<&'a Value> {
    let definitions = &place.schema.definitions;
    definitions.conjuncts(&definitions.demanded_at(&place.schema.root, place.path))
}

fn is_demanded(place: Place<'_>) -> bool {
    !demanded(place).is_empty()
}

/// Whether the schema has the same pattern, anchored. Two patterns are never compared by meaning.
fn demands_pattern(place: Place<'_>, pattern: &WholeMatch) -> bool {
    let written = pattern.written.as_str();
    let mut spellings = vec![format!("^(?:{written})$"), format!("^({written})$")];
    if is_one_piece(written) {
        spellings.push(format!("^{written}$"));
    }
    if is_anchored(written) {
        spellings.push(written.to_owned());
    }
    let has_it = |part: &Value| spellings.iter().any(|it| part["pattern"] == *it);
    demanded(place).into_iter().any(has_it)
}

/// Whether a pattern is sure to match only whole strings by itself.
fn is_anchored(pattern: &str) -> bool {
    let Some(inner) = pattern
        .strip_prefix('^')
        .and_then(|it| it.strip_suffix('$'))
    else {
        return false;
    };
    is_one_piece(inner) && !inner.starts_with(['?', '*', '{']) && !inner.ends_with('\\')
}

/// `^a|b$` anchors each alternative at one end only, and `(?m)` would change what `$` means.
fn is_one_piece(pattern: &str) -> bool {
    !pattern.contains('|') && !pattern.contains("(?")
}

fn is_string_without(state: &State, pattern: &WholeMatch) -> bool {
    match state.sent() {
        Sent::Value(Value::String(text)) => !state.reading().matches(pattern, text),
        _ => false,
    }
}

/// What a schema demands of a list, beyond what a [`Domain`] holds.
struct Lists {
    items: Domain,
    may_be_empty: bool,
}

impl Lists {
    /// None if the input is no list, or if its probes cannot be narrowed.
    fn of(place: Place<'_>, domain: &Domain, tests: &Tests<'_>) -> Option<Lists> {
        // A condition that names whole lists can tell apart those that one probe stands for here.
        let names_a_list = tests.mentioned_values().iter().any(Value::is_array);
        if !domain.types.contains(Types::ARRAY) || names_a_list {
            return None;
        }
        let definitions = &place.schema.definitions;
        let mut parts = demanded(place);
        for part in parts.clone() {
            // Every list takes the first branch of "a list or null".
            let branch = schema::nullable_branch(part);
            parts.extend(definitions.conjuncts(branch.as_slice()));
        }

        let mut lists = Lists {
            items: Domain::ANY,
            may_be_empty: true,
        };
        for part in parts {
            if part["minItems"].as_u64().is_some_and(|least| least > 0) {
                lists.may_be_empty = false;
            }
            // Beside `prefixItems`, `items` does not apply to the first ones.
            if let Some(items) = part.get("items")
                && part.get("prefixItems").is_none()
            {
                lists.items = lists.items.and(definitions.possible_at(items, &[]));
            }
        }
        Some(lists)
    }

    /// Takes the lists that the schema refuses out of `probes`, and adds one for each kind of item.
    ///
    /// Where the items are listed, their lists are given back instead, as they stand for no others.
    fn narrow(&self, probes: &mut Vec<Value>, tests: &Tests<'_>) -> Vec<Value> {
        probes.retain(|probe| match probe.as_array() {
            Some(items) if items.is_empty() => self.may_be_empty,
            Some(items) => items.iter().all(|item| self.items.admits(item)),
            None => true,
        });
        let items = given_probes(tests, &[&self.items]);
        let lists: Vec<Value> = items.into_iter().map(|item| json!([item])).collect();
        if self.items.values.is_some() {
            return lists;
        }
        probes.extend(lists);
        Vec::new()
    }
}
