//! Typed reading of the project file's values. An unknown key or a wrong type is an error at its line.

use bigdecimal::ToPrimitive;

use crate::acc::Window;
use crate::diagnostic::{Failure, Result};
use crate::source::{Kind, Member, Node};
use crate::text;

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

/// The items of a list, each as a member named after the list. An empty value has none.
pub(super) fn items<'a>(member: Member<'a>) -> Result<Vec<Member<'a>>> {
    match member.value.kind() {
        Kind::Array | Kind::Null => Ok(member
            .value
            .items()
            .map(|item| Member {
                name: member.name,
                key: item,
                value: item,
            })
            .collect()),
        _ => Err(mistyped(
            member,
            "a list",
            "put it in brackets, or start each entry with `- `",
        )),
    }
}

pub(super) fn string(member: Member<'_>) -> Result<String> {
    let text = member.value.as_text().filter(|text| !text.is_empty());
    text.map(str::to_owned).ok_or_else(|| {
        mistyped(
            member,
            "text",
            "write a value, in quotes if it holds `*`, `{` or `:`",
        )
    })
}

pub(super) fn flag(member: Member<'_>) -> Result<bool> {
    member.value.as_bool().ok_or_else(|| {
        mistyped(
            member,
            "true or false",
            "write `true` or `false` without quotes",
        )
    })
}

pub(super) fn positive(member: Member<'_>) -> Result<u64> {
    let number = member
        .value
        .as_integer()
        .and_then(|number| number.to_u64())
        .filter(|number| *number > 0);
    number.ok_or_else(|| {
        mistyped(
            member,
            "a whole number of at least 1",
            "write it without quotes",
        )
    })
}

pub(super) fn window(member: Member<'_>) -> Result<Window> {
    member
        .value
        .as_str()
        .and_then(Window::parse)
        .ok_or_else(|| mistyped(member, "a duration", format!("write {}", Window::FORM)))
}

pub(super) fn choice<T: Copy>(member: Member<'_>, choices: &[(&str, T)]) -> Result<T> {
    let (written, names) = (member.value.as_text().unwrap_or_default(), || {
        choices.iter().map(|(name, _)| *name)
    });
    let chosen = choices
        .iter()
        .find(|(name, _)| *name == written)
        .map(|(_, value)| *value);
    chosen.ok_or_else(|| {
        mistyped(
            member,
            &format!("one of {}", text::list(names())),
            text::suggest(written, names(), "choose one of them"),
        )
    })
}

/// A mapping whose keys are all known.
pub(super) struct Record<'a>(Member<'a>);

pub(super) fn unknown_key(member: Member<'_>, keys: &[&str]) -> Failure {
    let help = text::suggest(
        member.name,
        keys.iter().copied(),
        format!("the keys here are {}", text::list(keys)),
    );
    Failure::at(
        member.key.location(),
        format!("unknown key `{}`", member.name),
        help,
    )
}

impl<'a> Record<'a> {
    pub fn open(member: Member<'a>, keys: &[&str]) -> Result<Record<'a>> {
        // At the top, `x-` keys give YAML anchors a place to stand.
        let is_top = member.value.parent().is_none();
        let is_known = |entry: &Member<'a>| {
            keys.contains(&entry.name) || (is_top && entry.name.starts_with("x-"))
        };
        match entries(member)?.into_iter().find(|entry| !is_known(entry)) {
            Some(unknown) => Err(unknown_key(unknown, keys)),
            None => Ok(Record(member)),
        }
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
