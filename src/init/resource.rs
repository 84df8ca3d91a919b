//! The first half of a proposed scope, which names what the operation acts on.

use super::phrase::Phrase;
use super::wording::action_in_query;
use crate::catalog::Operation;
use crate::openapi::Template;
use crate::value;

const MAX_LENGTH: usize = 60;

/// The operation's first tag, or else the object of its `Action`, or a fixed segment of its path.
pub(super) fn of(operation: &Operation) -> String {
    let object = object_of_action(&operation.path);
    let mut names: Vec<&str> = Vec::new();
    names.extend(first_tag(operation));
    names.extend(object.as_deref());
    for segment in Template(&operation.path).segments() {
        if segment.placeholders().next().is_none() {
            names.push(segment.0);
        }
    }

    for name in &names {
        let word = snake_case(name);
        if word.contains(|c: char| c.is_ascii_alphabetic()) && !is_noise(&word) {
            return word;
        }
    }
    match names.iter().find(|name| !name.is_ascii()) {
        Some(name) => stand_in(name),
        None => "api".to_owned(),
    }
}

fn first_tag(operation: &Operation) -> Option<&str> {
    let fields = operation.spec.tree.value_at(operation.at).layers().ok()?;
    fields.get("tags")?.items().next()?.as_text()
}

/// `access key`, for `/#Action=CreateAccessKey`.
fn object_of_action(path: &str) -> Option<String> {
    let action = Phrase::of(action_in_query(path)?);
    let mut start = action.last_part;
    for verb in action.verbs() {
        if verb.start == action.last_part && !action.is_ended_by(verb) {
            start = verb.end;
        }
    }
    Some(action.words[start..].join(" "))
}

/// `salesOrders` and `Sales Orders` both give `sales_orders`. Other scripts are left out, and so is
/// what `scope-naming` would warn of.
fn snake_case(name: &str) -> String {
    let mut spaced = String::new();
    let mut before = ' ';
    for c in name.chars() {
        if before.is_ascii_lowercase() && c.is_ascii_uppercase() {
            spaced.push(' ');
        }
        spaced.push(if c.is_ascii_alphanumeric() { c } else { ' ' });
        before = c;
    }
    spaced.make_ascii_lowercase();
    spaced.truncate(MAX_LENGTH);

    let mut words: Vec<String> = Vec::new();
    for word in spaced.split_whitespace() {
        if looks_like_id(word) {
            let letters = word.split(|c: char| c.is_ascii_digit());
            words.extend(letters.filter(|run| !run.is_empty()).map(str::to_owned));
        } else {
            words.push(word.to_owned());
        }
    }
    if looks_like_tenant_or_role(&words) {
        // Lint reads `tenant_keys` as the tenant "keys", but `tenants_keys` as a resource.
        words[0].push('s');
    }
    words.join("_")
}

/// `2024`, `42` and `tenant1` do; `s3` does not.
fn looks_like_id(word: &str) -> bool {
    let digits = word.bytes().filter(u8::is_ascii_digit).count();
    digits >= 4
        || (digits >= 2 && digits == word.len())
        || (digits > 0 && word.starts_with("tenant"))
}

fn looks_like_tenant_or_role(words: &[String]) -> bool {
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    match words.as_slice() {
        ["tenant", _, ..] => true,
        [word, "role" | "only"] | ["role", word] => {
            word.contains("admin")
                || matches!(*word, "manager" | "supervisor" | "superuser" | "vip")
        }
        _ => false,
    }
}

/// Whether a word, such as `api` or `v2`, says nothing of what an operation acts on.
fn is_noise(word: &str) -> bool {
    let is_version = matches!(word.as_bytes(), [b'v', b'0'..=b'9', ..]);
    is_version || word == "api" || word == "rest"
}

/// A word for a name in another script, so that unrelated operations never share a scope.
fn stand_in(name: &str) -> String {
    let mut word = "group_".to_owned();
    // Lint would take digits for an id, so `0` to `f` become `a` to `p`.
    for digit in value::sha256(name).chars().take(6) {
        let number = digit.to_digit(16).unwrap_or_default();
        word.push(char::from(b'a' + number as u8));
    }
    word
}
