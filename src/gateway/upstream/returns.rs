//! Keeps of a JSON body only what a rule's `returns` lists.

use serde_json::{Map, Value};

use crate::contract::Returns;

/// None if the text is no JSON object or list.
pub(super) fn filter(text: &str, returns: &Returns) -> Option<String> {
    let body: Value = serde_json::from_str(text).ok()?;
    Some(kept(body, returns, &mut Vec::new())?.to_string())
}

/// What stays of the value at `path`. A list adds nothing to the path.
fn kept(value: Value, returns: &Returns, path: &mut Vec<String>) -> Option<Value> {
    if returns.keeps(path) {
        return Some(value);
    }
    match value {
        Value::Array(items) => {
            let items = items.into_iter();
            Some(items.filter_map(|item| kept(item, returns, path)).collect())
        }
        Value::Object(members) => {
            let wanted = returns.keys_under(path);
            let mut staying = Map::new();
            for (key, member) in members {
                if !wanted.contains(key.as_str()) {
                    continue;
                }
                path.push(key.clone());
                if let Some(member) = kept(member, returns, path) {
                    staying.insert(key, member);
                }
                path.pop();
            }
            Some(Value::Object(staying))
        }
        Value::Null | Value::Bool(_) | Value::Number(_) | Value::String(_) => None,
    }
}
