//! Whether any valid call could meet a constraint. If none could, the rule is a mistake.
//!
//! Each answer errs towards "it could".

use serde_json::Value;

use crate::catalog::numbers_around;
use crate::contract::{Constraint, Literally, Requirement, Schema, Sent};
use crate::schema::{Domain, Types};

pub(super) fn could_be_met(requirement: &Requirement, schema: &Schema) -> bool {
    let path = &requirement.input.path;
    let definitions = &schema.definitions;
    if requirement.is_met(Sent::Nothing, &Literally) && definitions.may_omit(&schema.root, path) {
        return true;
    }

    let constraint = &requirement.constraint;
    let domain = definitions.intended_at(&schema.root, path);
    if has_fitting_value(constraint, &domain, &|one| schema.may_take(path, one)) {
        return true;
    }
    if !domain.types.contains(Types::ARRAY) {
        return false;
    }

    let items = schema.items_at(path);
    let could_be_item = |item: &&Value| {
        let domain = definitions.intended_at(item, &[]);
        domain.types.contains(Types::ARRAY) || has_fitting_value(constraint, &domain, &|_| true)
    };
    items.is_empty() || items.iter().any(could_be_item)
}

/// Whether a single value in `domain` meets the constraint. A listed one must be `is_valid` too.
fn has_fitting_value(
    constraint: &Constraint,
    domain: &Domain,
    is_valid: &dyn Fn(&Value) -> bool,
) -> bool {
    let limits = &constraint.limits;
    let fits = |one: &Value| domain.admits(one) && constraint.admits(one, &Literally);
    if let Some(listed) = limits.one_of.as_ref().or(domain.values.as_ref()) {
        return listed.iter().any(|one| fits(one) && is_valid(one));
    }

    let mut cuts = Vec::new();
    cuts.extend(limits.min.clone());
    cuts.extend(limits.max.clone());
    cuts.extend(domain.limits());
    let numbers = numbers_around(cuts);

    // Which strings a pattern matches is not worked out.
    let is_in_range = |number: &Value| constraint.is_in_range(number, &Literally);
    let could_be_string = domain.types.contains(Types::STRING) && numbers.iter().any(is_in_range);
    could_be_string || numbers.iter().any(fits)
}
