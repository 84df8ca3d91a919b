//! Reads the project file's values by type. An unknown key or a wrong type is an error at its line.

use bigdecimal::{BigDecimal, ToPrimitive};
use serde_json::Value;
use strum::VariantArray;

use super::{Matching, Pattern, Setting};
use crate::acc::{Risk, Window};
use crate::diagnostic::{Failure, Result};
use crate::source::{Kind, Member, Node};
use crate::{text, value};

pub(super) fn mistyped(member: Member<'_>, expected: &str, help: impl Into<String>) -> Failure {
    Failure::at(
        member.location(),
        format!(
            "`{}` must be {expected}, but it is {}",
            member.name,
            member.value.describe()
        ),
        help,
    )
}

/// The members of a mapping with free names. An empty value has none.
pub(super) fn entries<'a>(member: Member<'a>) -> Result<Vec<Member<'a>>> {
    match member.value.kind() {
        Kind::Object | Kind::Null => Ok(member.value.members().collect()),
        _ => Err(mistyped(member, "a mapping", "check the indentation")),
    }
}

/// Reads each item of a list, as a member named after the list. An empty value has none.
pub(super) fn list<'a, T>(
    member: Member<'a>,
    read: impl Fn(Member<'a>) -> Result<T>,
) -> Result<Vec<T>> {
    if !member.value.is_array() && !member.value.is_null() {
        let help = "put it in brackets, or start each entry with `- `";
        return Err(mistyped(member, "a list", help));
    }
    let mut values: Vec<T> = Vec::new();
    for item in member.value.items() {
        values.push(read(Member {
            name: member.name,
            key: item,
            value: item,
        })?);
    }
    Ok(values)
}

/// A list that is written out, perhaps as `[]`. An empty value is more likely a slip.
pub(super) fn given_list<'a, T>(
    member: Member<'a>,
    read: impl Fn(Member<'a>) -> Result<T>,
) -> Result<Vec<T>> {
    if member.value.is_null() {
        let help = "give it a value, and check the indentation; or delete the key";
        return Err(mistyped(member, "a list", help));
    }
    list(member, read)
}

/// A list with at least one item.
pub(super) fn filled_list<'a, T>(
    member: Member<'a>,
    read: impl Fn(Member<'a>) -> Result<T>,
) -> Result<Vec<T>> {
    let values = given_list(member, read)?;
    if values.is_empty() {
        let message = format!("`{}` is an empty list", member.name);
        let help = "add an item, or delete the key";
        return Err(Failure::at(member.location(), message, help));
    }
    Ok(values)
}

/// Any value that JSON has.
pub(super) fn data(member: Member<'_>) -> Result<Value> {
    let given = member.value.to_json();
    if has_foreign_value(member.value) || !value::has_only_tractable_numbers(&given) {
        let message = format!("`{}` holds a value that a call cannot carry", member.name);
        let help = "write text, an ordinary number, `true` or `false`, with no YAML tag";
        return Err(Failure::at(member.location(), message, help));
    }
    Ok(given)
}

fn has_foreign_value(node: Node<'_>) -> bool {
    node.kind() == Kind::Foreign
        || node.items().any(has_foreign_value)
        || node.members().any(|member| has_foreign_value(member.value))
}

pub(super) fn number(member: Member<'_>) -> Result<BigDecimal> {
    let help = "write it in digits, with no quotes, unit or separator";
    value::decimal(&member.value.to_json()).ok_or_else(|| mistyped(member, "a number", help))
}

pub(super) fn risk(member: Member<'_>) -> Result<Risk> {
    choice(member, &Risk::NAMED)
}

pub(super) fn string(member: Member<'_>) -> Result<String> {
    match member.value.as_text() {
        Some("") => {
            let message = format!("`{}` is empty", member.name);
            Err(Failure::at(member.location(), message, "write a value"))
        }
        None => {
            let help = "write a value, in quotes if it holds `*`, `{` or `:`";
            Err(mistyped(member, "text", help))
        }
        Some(text) => Ok(text.to_owned()),
    }
}

pub(super) fn patterns(member: Member<'_>, matching: Matching) -> Result<Vec<Pattern>> {
    list(member, |item| {
        Pattern::parse(&string(item)?, matching, Some(item.location()))
    })
}

/// The value that `read` gives, with the place where it was written.
pub(super) fn located<'a, T>(
    member: Member<'a>,
    read: impl FnOnce(Member<'a>) -> Result<T>,
) -> Result<Setting<T>> {
    Ok(Setting {
        value: read(member)?,
        location: member.location(),
    })
}

pub(super) fn flag(member: Member<'_>) -> Result<bool> {
    let help = "write `true` or `false` without quotes";
    let value = member.value.as_bool();
    value.ok_or_else(|| mistyped(member, "true or false", help))
}

pub(super) fn positive(member: Member<'_>) -> Result<u64> {
    match member.value.as_integer().and_then(|number| number.to_u64()) {
        None | Some(0) => {
            let help = "write it without quotes";
            Err(mistyped(member, "a whole number of at least 1", help))
        }
        Some(number) => Ok(number),
    }
}

pub(super) fn window(member: Member<'_>) -> Result<Window> {
    let window = member.value.as_str().and_then(Window::parse);
    window.ok_or_else(|| mistyped(member, "a duration", format!("write {}", Window::FORM)))
}

/// The value that goes with the word that was written.
pub(super) fn choice<T: Copy>(member: Member<'_>, choices: &[(&str, T)]) -> Result<T> {
    let written = member.value.as_text().unwrap_or_default();
    for &(name, value) in choices {
        if name == written {
            return Ok(value);
        }
    }
    let names = choices.iter().map(|(name, _)| *name);
    let expected = format!("one of {}", text::list(names.clone()));
    let help = text::suggest(written, names, "choose one of them");
    Err(mistyped(member, &expected, help))
}

/// The variant whose name was written.
pub(super) fn variant<T>(member: Member<'_>) -> Result<T>
where
    T: VariantArray + Copy + Into<&'static str>,
{
    let named = T::VARIANTS.iter().map(|&value| (value.into(), value));
    choice(member, &named.collect::<Vec<(&str, T)>>())
}

pub(super) fn unknown_key(member: Member<'_>, keys: &[&str]) -> Failure {
    let known = keys.iter().copied();
    let otherwise = format!("the keys here are {}", text::list(keys));
    let help = text::missing_space(member.name, known.clone())
        .unwrap_or_else(|| text::suggest(member.name, known, otherwise));
    Failure::at(
        member.key.location(),
        format!("unknown key `{}`", member.name),
        help,
    )
}

/// A mapping whose keys are all known. Each field is read by a function such as [`string`].
pub(super) struct Record<'a>(Member<'a>);

impl<'a> Record<'a> {
    pub fn open(member: Member<'a>, keys: &[&str]) -> Result<Record<'a>> {
        // At the top, `x-` keys give YAML anchors a place to stand.
        let is_top = member.value.parent().is_none();
        for entry in entries(member)? {
            let is_free = is_top && entry.name.starts_with("x-");
            if !is_free && !keys.contains(&entry.name) {
                return Err(unknown_key(entry, keys));
            }
        }
        Ok(Record(member))
    }

    pub fn top(root: Node<'a>, keys: &[&str]) -> Result<Record<'a>> {
        Record::open(
            Member {
                name: "the project file",
                key: root,
                value: root,
            },
            keys,
        )
    }

    pub fn optional<T>(
        &self,
        key: &str,
        read: impl FnOnce(Member<'a>) -> Result<T>,
    ) -> Result<Option<T>> {
        self.0.value.member(key).map(read).transpose()
    }

    pub fn or_default<T: Default>(
        &self,
        key: &str,
        read: impl FnOnce(Member<'a>) -> Result<T>,
    ) -> Result<T> {
        Ok(self.optional(key, read)?.unwrap_or_default())
    }

    pub fn required<T>(&self, key: &str, read: impl FnOnce(Member<'a>) -> Result<T>) -> Result<T> {
        let missing = || {
            Failure::at(
                self.0.location(),
                format!("`{}` has no `{key}` here", self.0.name),
                format!("add `{key}`"),
            )
        };
        self.optional(key, read)?.ok_or_else(missing)
    }
}
