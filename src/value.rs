//! Exact arithmetic, equality and digests over JSON values.

use bigdecimal::BigDecimal;
use foldhash::HashSet;
use serde::Serialize;
use serde_json::Value;
use sha2::{Digest, Sha256};

/// The most digits, and the largest exponent, that a number may have. Exact arithmetic is slow far
/// past it.
pub const MAX_DIGITS: usize = 1000;

/// Whether a JSON number's text is within [`MAX_DIGITS`].
pub fn is_tractable(number: &str) -> bool {
    if number.len() > MAX_DIGITS {
        return false;
    }
    let Some((_, exponent)) = number.split_once(['e', 'E']) else {
        return true;
    };
    match exponent.parse::<isize>() {
        Ok(exponent) => exponent.unsigned_abs() <= MAX_DIGITS,
        Err(_) => false,
    }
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
    if !is_tractable(text) {
        return None;
    }
    text.parse().ok()
}

/// The exact value of text such as `-12.50`: digits, with at most a sign and one point.
pub fn plain_decimal(text: &str) -> Option<BigDecimal> {
    let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    let unsigned = text.strip_prefix('-').unwrap_or(text);
    let is_plain = match unsigned.split_once('.') {
        Some((whole, fraction)) => is_digits(whole) && is_digits(fraction),
        None => is_digits(unsigned),
    };
    if !is_plain || !is_tractable(text) {
        return None;
    }
    text.parse().ok()
}

/// A JSON number with no exponent and no trailing zeros.
pub fn number(decimal: &BigDecimal) -> Value {
    let text = decimal.normalized().to_plain_string();
    text.parse().map_or(Value::Null, Value::Number)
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
            let is_in_y = |(key, x)| y.get::<String>(key).is_some_and(|y| equal(x, y));
            x.len() == y.len() && x.iter().all(is_in_y)
        }
        _ => a == b,
    }
}

/// Whether `values` has a value [`equal`] to `wanted`.
pub fn contains<'a>(values: impl IntoIterator<Item = &'a Value>, wanted: &Value) -> bool {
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
                if index > 0 {
                    out.push(b',');
                }
                write_canonical(item, out);
            }
            out.push(b']');
        }
        Value::Object(members) => {
            let mut members: Vec<(&String, &Value)> = members.iter().collect();
            members.sort_unstable_by_key(|(key, _)| *key);
            out.push(b'{');
            for (index, (key, member)) in members.into_iter().enumerate() {
                if index > 0 {
                    out.push(b',');
                }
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
    base16ct::lower::encode_string(bytes)
}

/// `sha256:…` over the canonical form.
pub fn digest(value: &Value) -> String {
    format!("sha256:{}", sha256(canonical(value)))
}

/// SHA-256 of a value as it is serialised, which is several times quicker than [`digest`].
///
/// Equal values must serialise alike, so any JSON inside must be [`canonical`] text already.
pub fn fingerprint(value: &impl Serialize) -> String {
    sha256(compact(value))
}

/// A value as JSON with no white space.
pub fn compact(value: &impl Serialize) -> Vec<u8> {
    // Enough for most, which saves growing it step by step.
    let mut text = Vec::with_capacity(4096);
    // A digest of half a value would let different ones pass for the same.
    #[expect(clippy::expect_used, reason = "it depends on the type alone")]
    serde_json::to_writer(&mut text, value).expect("the keys of each map are strings");
    text
}

/// Keeps a field that a project does not use out of a digest, so that adding it changes no id.
pub fn is_default<T: Default + PartialEq>(field: &T) -> bool {
    *field == T::default()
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

/// Values for a message, each once, as in `"late", "lost" and 3 more`.
pub fn list<'a>(values: impl IntoIterator<Item = &'a Value>) -> String {
    // No further value is added once the text has this many bytes.
    const ROOM: usize = 500;

    let mut seen: HashSet<String> = HashSet::default();
    let mut words = String::new();
    let mut left_out = 0;
    for value in values {
        if !seen.insert(canonical(value)) {
            continue;
        }
        if words.len() >= ROOM {
            left_out += 1;
            continue;
        }
        if !words.is_empty() {
            words += ", ";
        }
        words += &brief(value);
    }
    if left_out > 0 {
        words += &format!(" and {left_out} more");
    }
    words
}

/// A finding's help, followed by the values of an enum if there are any.
pub fn with_valid_values(help: &str, values: &[Value]) -> String {
    if values.is_empty() {
        return help.to_owned();
    }
    format!("{help} (the valid values are {})", list(values))
}

/// A copy with no spare room. `clone` and `json!` leave room for 3, 7 or 14 members in a mapping,
/// which comes to tens of megabytes in the schemas of a large spec.
pub fn tight_copy(value: &Value) -> Value {
    match value {
        Value::Array(items) => items.iter().map(tight_copy).collect(),
        Value::Object(members) => {
            let copies = members
                .iter()
                .map(|(key, it)| (key.clone(), tight_copy(it)));
            Value::Object(copies.collect())
        }
        scalar => scalar.clone(),
    }
}

/// A list's items, or else the one value.
pub fn items(value: &Value) -> &[Value] {
    match value {
        Value::Array(items) => items,
        single => std::slice::from_ref(single),
    }
}

/// The value at a path of object keys.
pub fn at<'a>(value: &'a Value, path: &[String]) -> Option<&'a Value> {
    let mut current = value;
    for key in path {
        current = current.as_object()?.get(key)?;
    }
    Some(current)
}

/// Sets the value at a path, making objects of absent or null parents. A parent of another type is
/// left alone.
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

/// Takes out the value at a path, if there is one.
pub fn remove(target: &mut Value, path: &[String]) {
    let Value::Object(members) = target else {
        return;
    };
    let Some((key, rest)) = path.split_first() else {
        return;
    };
    if rest.is_empty() {
        members.shift_remove(key);
    } else if let Some(member) = members.get_mut(key) {
        remove(member, rest);
    }
}

/// The JSON Pointer for a path of keys.
pub fn pointer(path: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let mut pointer = String::new();
    for key in path {
        pointer.push('/');
        pointer += &key.as_ref().replace('~', "~0").replace('/', "~1");
    }
    pointer
}
