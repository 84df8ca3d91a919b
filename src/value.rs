//! Exact arithmetic, equality and digests over JSON values.

use std::fmt::Write;

use bigdecimal::BigDecimal;
use serde::Serialize;
use serde_json::Value;
use sha2::{Digest, Sha256};

/// The most digits, and the largest exponent, that a number may have. Exact arithmetic is slow far past it.
pub const MAX_DIGITS: usize = 1000;

/// Whether a JSON number's text is within [`MAX_DIGITS`].
pub fn is_tractable(number: &str) -> bool {
    let exponent = number
        .split_once(['e', 'E'])
        .map_or(Ok(0), |(_, exponent)| exponent.parse::<i32>());
    number.len() <= MAX_DIGITS
        && exponent.is_ok_and(|exponent| exponent.unsigned_abs() as usize <= MAX_DIGITS)
}

/// Whether every number in `value` is tractable.
pub fn has_only_tractable_numbers(value: &Value) -> bool {
    match value {
        Value::Number(number) => is_tractable(number.as_str()),
        Value::Array(items) => items.iter().all(has_only_tractable_numbers),
        Value::Object(members) => members.values().all(has_only_tractable_numbers),
        _ => true,
    }
}

/// The exact value of a tractable number.
pub fn decimal(value: &Value) -> Option<BigDecimal> {
    let text = value.as_number()?.as_str();
    is_tractable(text).then(|| text.parse().ok())?
}

/// A JSON number with no exponent and no trailing zeros.
pub fn number(decimal: &BigDecimal) -> Value {
    decimal
        .normalized()
        .to_plain_string()
        .parse()
        .map_or(Value::Null, Value::Number)
}

/// Strict JSON equality: nothing is coerced, key order is free, and 1 equals 1.0.
pub fn equal(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Number(x), Value::Number(y)) => {
            x == y || decimal(a).is_some_and(|x| Some(x) == decimal(b))
        }
        (Value::Array(x), Value::Array(y)) => {
            x.len() == y.len() && x.iter().zip(y).all(|(x, y)| equal(x, y))
        }
        (Value::Object(x), Value::Object(y)) => {
            x.len() == y.len()
                && x.iter()
                    .all(|(key, x)| y.get(key).is_some_and(|y| equal(x, y)))
        }
        _ => a == b,
    }
}

/// Whether `values` holds a value [`equal`] to `wanted`.
pub fn holds<'a>(values: impl IntoIterator<Item = &'a Value>, wanted: &Value) -> bool {
    values.into_iter().any(|value| equal(value, wanted))
}

/// Text that is the same exactly for [`equal`] values. RFC 8785 would round integers above 2^53.
pub fn canonical(value: &Value) -> String {
    let mut text = Vec::new();
    write_canonical(value, &mut text);
    String::from_utf8(text).unwrap_or_default()
}

fn write_canonical(value: &Value, out: &mut Vec<u8>) {
    match value {
        Value::Array(items) => {
            out.push(b'[');
            for (index, item) in items.iter().enumerate() {
                out.extend((index > 0).then_some(b','));
                write_canonical(item, out);
            }
            out.push(b']');
        }
        Value::Object(members) => {
            let mut members: Vec<(&String, &Value)> = members.iter().collect();
            members.sort_unstable_by_key(|(key, _)| *key);
            out.push(b'{');
            for (index, (key, member)) in members.into_iter().enumerate() {
                out.extend((index > 0).then_some(b','));
                _ = serde_json::to_writer(&mut *out, key);
                out.push(b':');
                write_canonical(member, out);
            }
            out.push(b'}');
        }
        _ => {
            let normal = decimal(value).map(|exact| number(&exact));
            _ = serde_json::to_writer(out, normal.as_ref().unwrap_or(value));
        }
    }
}

/// SHA-256 in hexadecimal.
pub fn sha256(bytes: impl AsRef<[u8]>) -> String {
    hex(&Sha256::digest(bytes))
}

pub fn hex(bytes: &[u8]) -> String {
    bytes
        .iter()
        .fold(String::with_capacity(64), |mut hex, byte| {
            _ = write!(hex, "{byte:02x}");
            hex
        })
}

/// `sha256:…` over the canonical form.
pub fn digest(value: &Value) -> String {
    format!("sha256:{}", sha256(canonical(value)))
}

/// An output struct as indented JSON with a final line break.
pub fn pretty(output: &impl Serialize) -> String {
    // Serialising fails only for maps whose keys are not strings, which no output has.
    serde_json::to_string_pretty(output).unwrap_or_default() + "\n"
}

/// A short form of `value` for a message.
pub fn brief(value: &Value) -> String {
    crate::text::clip(&value.to_string(), 80).into_owned()
}

/// The value at a path of object keys.
pub fn at<'a>(value: &'a Value, path: &[String]) -> Option<&'a Value> {
    path.iter()
        .try_fold(value, |value, key| value.as_object()?.get(key))
}

/// Sets the value at a path, making objects of absent or null parents. A parent of another type is left alone.
pub fn put(target: &mut Value, path: &[String], new: Value) {
    let Some((key, rest)) = path.split_first() else {
        *target = new;
        return;
    };
    if target.is_null() {
        *target = Value::Object(serde_json::Map::new());
    }
    if let Some(members) = target.as_object_mut() {
        put(members.entry(key).or_insert(Value::Null), rest, new);
    }
}

pub fn remove(target: &mut Value, path: &[String]) {
    let Some((name, above)) = path.split_last() else {
        return;
    };
    if let Some(Value::Object(members)) = above
        .iter()
        .try_fold(target, |value, key| value.get_mut(key))
    {
        members.shift_remove(name);
    }
}

/// The JSON Pointer for a path of keys.
pub fn pointer(path: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    path.into_iter().fold(String::new(), |pointer, key| {
        pointer + "/" + &key.as_ref().replace('~', "~0").replace('/', "~1")
    })
}
