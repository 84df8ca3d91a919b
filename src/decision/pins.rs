//! Pinned values that a model would be denied for. A rule can only narrow, so it may not send one.

use serde_json::{Value, json};

use super::reason::Reason;
use super::{header, keys, path, withheld};
use crate::contract::{BoundInput, Terms};
use crate::value;

/// Why the pin of `input` cannot be sent, whatever else a call holds.
pub fn pin_fault(terms: &Terms, input: &BoundInput, pin: &Value) -> Option<Reason> {
    let alone = call_with(input, pin.clone());
    let mut reasons = keys::lookalikes(&terms.guards.keys, &alone);
    reasons.extend(header::inspect(&terms.arguments, &alone));
    reasons.extend(path::inspect_value(&input.argument, pin));
    if pin.is_object() || pin.is_array() {
        let emptied = call_with(input, Value::Null);
        reasons.extend(keys::guarded_only_in(terms, &alone, &emptied));
    }

    let schema = &terms.arguments.schema;
    let validator = schema.part_validator(&input.path);
    reasons.extend(withheld::inspect(
        &schema.part_at(&input.path),
        &validator,
        pin,
    ));
    reasons.into_iter().next()
}

fn call_with(input: &BoundInput, given: Value) -> Value {
    let mut call = json!({});
    value::put(&mut call, &input.path, given);
    call
}
