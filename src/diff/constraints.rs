//! Which values a route's `deny_unless` lets through, in two releases.

use serde_json::{Value, json};

use super::change::Finding;
use super::conditioned::Input;
use super::inclusion::{self, Gap, GapKind};
use super::kind::Kind;
use super::request::{declared_path, key_of};
use super::sides::Sides;
use crate::calls::{Rules, State};
use crate::contract::{Literally, Requirement, Schema, Sent, Terms, describe_all};
use crate::schema::Types;
use crate::value;

pub(super) fn compare(inputs: &[Input<'_>]) -> Vec<Finding> {
    let mut findings = Vec::new();
    for input in inputs {
        let rules = input.rules.as_ref();
        if input.states.iter().any(|state| is_freed(rules, state)) {
            findings.push(finding(Kind::ConstraintLoosened, input));
        }
        if input.states.iter().any(|it| is_freed(rules.reversed(), it)) {
            findings.push(finding(Kind::ConstraintTightened, input));
        }
    }
    findings
}

fn is_freed(rules: Sides<&Rules<'_>>, state: &State) -> bool {
    !rules.base.admit(state) && rules.head.admit(state)
}

fn finding(kind: Kind, input: &Input<'_>) -> Finding {
    let needed = input.rules.as_ref().map(|rules| {
        if rules.deny_unless.is_empty() {
            return "none".to_owned();
        }
        format!("`{}`", describe_all(rules.deny_unless.iter().copied()))
    });
    let Sides { base, head } = &needed;
    let message = if needed.differ() {
        format!("`deny_unless` went from {base} to {head}")
    } else {
        format!("`deny_unless` is still {head}, but the argument's default or style changed")
    };
    Finding::new(kind, message).about(&input.key)
}

/// Whether HEAD's `deny_unless` refuses all that its schema accepts at a gap and BASE's does not.
///
/// So a vendor's new `enum` member is no change on a route that lists the members it wants.
pub(super) fn closes_gap(terms: Sides<&Terms>, gap: &Gap) -> bool {
    if matches!(gap.kind, GapKind::Undeclared) {
        return false;
    }
    let key = gap
        .path
        .strip_suffix(&["[]".to_owned()])
        .unwrap_or(&gap.path);
    let mut own: Vec<&Requirement> = terms.head.deny_unless.iter().collect();
    own.retain(|it| it.input.path.len() == 1 && key_of(terms.head, &it.input.path) == key);
    let Some(paths) = terms.map(|terms| declared_path(terms, key)).both() else {
        return false;
    };
    // Only a whole argument has one schema, whatever the rest of the call is.
    if own.is_empty() || paths.base.len() > 1 {
        return false;
    }
    if gap.keyword == "required" {
        let is_needed = |it: &&Requirement| !it.is_met(Sent::Nothing, &Literally);
        return gap.path == key && own.iter().any(is_needed);
    }

    let head = &terms.head.arguments.schema;
    let mut parts = vec![head.part_at(&paths.head).root];
    parts.extend(own.into_iter().map(outer_bounds));
    let admitted = Schema::new(json!({"allOf": parts}), head.definitions.clone());
    let before = terms.base.arguments.schema.part_at(&paths.base);
    inclusion::excess(&admitted, &before).is_empty()
}

/// A schema that takes every value which meets the requirement, and perhaps more.
fn outer_bounds(requirement: &Requirement) -> Value {
    let limits = &requirement.constraint.limits;
    let takes_null =
        limits.is_optional || requirement.is_met(Sent::Value(&Value::Null), &Literally);

    // These keywords say nothing of other types, so a list and a decimal string pass them.
    let mut schema = json!({});
    if let Some(min) = &limits.min {
        schema["minimum"] = value::number(min);
    }
    if let Some(max) = &limits.max {
        schema["maximum"] = value::number(max);
    }
    if !takes_null {
        schema["type"] = json!((Types::ANY - Types::NULL).names());
    }

    if let Some(members) = &limits.one_of {
        let mut members = members.clone();
        if takes_null {
            members.push(Value::Null);
        }
        if !requirement.input.types.contains(Types::ARRAY) {
            schema["enum"] = members.into();
        } else {
            // An item may be a list again, which is then not looked into.
            schema["items"] = json!({"anyOf": [{"enum": members}, {"type": "array"}]});
        }
    }
    schema
}
