//! Reads the fields of a block by type. Nothing is coerced, and every fault is reported.
//!
//! A field is named by its dotted path, as in `risk.level`. The block's own name is [`TOP`].

use std::ops::RangeInclusive;

use bigdecimal::{BigDecimal, ToPrimitive};

use super::fields::{KEY, TOP, fields_under, last_name};
use super::quoted::with_parse_value;
use super::unknown;
use crate::diagnostic::{Diagnostic, Location, Rule};
use crate::source::{Member, Node, Spot};
use crate::text;

/// One mapping of a block, which may be absent.
///
/// With `$ref` it has several layers. Their mappings merge and their lists are joined. Of two
/// values for one field, the top one counts.
#[derive(Default)]
pub(super) struct Group<'a> {
    /// The top one first.
    pub layers: Vec<Node<'a>>,
    /// Where a missing field is reported. None if the mapping is absent or is no mapping.
    at: Option<Node<'a>>,
}

impl<'a> Group<'a> {
    /// A field, from the highest layer that has it.
    pub fn member(&self, field: &'static str) -> Option<Member<'a>> {
        self.members(field).next()
    }

    fn members(&self, field: &'static str) -> impl Iterator<Item = Member<'a>> {
        let name = last_name(field);
        self.layers.iter().filter_map(move |one| one.member(name))
    }
}

/// A value that a field cannot have.
pub(super) struct Refusal {
    /// The fix, if there is more to say than what the field takes.
    pub hint: Option<String>,
}

impl Refusal {
    pub const PLAIN: Refusal = Refusal { hint: None };

    pub fn hinting(hint: impl Into<String>) -> Refusal {
        Refusal {
            hint: Some(hint.into()),
        }
    }

    /// For a flag or a number, which may have been written as text.
    fn of_text(found: Node<'_>) -> Refusal {
        let text = found.as_str().unwrap_or_default();
        let flag = match text.to_lowercase().as_str() {
            "yes" | "on" | "y" | "true" => true,
            "no" | "off" | "n" | "false" => false,
            _ if text.parse::<u64>().is_ok() => {
                return Refusal::hinting(format!("write `{text}` without quotes"));
            }
            _ => return Refusal::PLAIN,
        };
        Refusal::hinting(format!(
            "write `{flag}` without quotes; `{text}` is text here"
        ))
    }
}

/// Gathers what is found while one block is read.
#[derive(Default)]
pub(super) struct Reader {
    pub findings: Vec<Diagnostic>,
    /// Where each field that was read is.
    pub spots: Vec<(&'static str, Spot)>,
}

impl Reader {
    pub fn invalid(&mut self, location: Location, message: String, help: impl Into<String>) {
        let finding = Diagnostic::new(Rule::InvalidDeclaration, location, message, help);
        self.findings.push(finding);
    }

    fn refuse(&mut self, field: &str, member: Member<'_>, expected: &str, refusal: Refusal) {
        let name = if field == TOP { KEY } else { field };
        let found = member.value.describe();
        let message = format!("`{name}` must be {expected}, but it is {found}");
        let help = match refusal.hint {
            Some(hint) => hint,
            None => format!("make it {expected}"),
        };
        let text = member.value.as_str().unwrap_or_default();
        self.invalid(member.location(), message, with_parse_value(help, text));
    }

    /// The mapping that `members` write together, with their references followed.
    pub fn open<'a>(
        &mut self,
        field: &str,
        members: impl IntoIterator<Item = Member<'a>>,
    ) -> Group<'a> {
        let mut group = Group::default();
        for member in members {
            match member.value.layers() {
                Ok(layers) if layers.last().is_object() => {
                    group.layers.extend(layers.nodes());
                    group.at.get_or_insert(member.key);
                }
                Ok(_) => {
                    let names = text::list(fields_under(field));
                    let refusal = Refusal::hinting(format!("indent its fields under it: {names}"));
                    self.refuse(field, member, "a mapping", refusal);
                }
                Err(fault) => self.findings.push(*fault),
            }
        }
        group
    }

    pub fn report_unknown(&mut self, field: &str, group: &Group<'_>) {
        for member in group.layers.iter().flat_map(|layer| layer.members()) {
            self.findings.extend(unknown::finding(field, member));
        }
    }

    /// A field that is a mapping, with its unknown keys reported.
    pub fn group<'a>(&mut self, parent: &Group<'a>, field: &'static str) -> Group<'a> {
        let group = self.open(field, parent.members(field));
        self.report_unknown(field, &group);
        group
    }

    /// Reports a field that a mapping lacks, unless the whole mapping is absent.
    pub fn require(&mut self, group: &Group<'_>, field: &'static str, example: &str) {
        if let Some(at) = group.at
            && group.member(field).is_none()
        {
            let help = format!("add it, as in `{}: {example}`", last_name(field));
            self.invalid(at.location(), format!("`{field}` is missing"), help);
        }
    }

    /// A field's value. None if it is absent, or if `read` refuses it, which is reported.
    pub fn field<'a, T>(
        &mut self,
        group: &Group<'a>,
        field: &'static str,
        expected: &str,
        read: impl FnOnce(Node<'a>) -> Result<T, Refusal>,
    ) -> Option<T> {
        let member = group.member(field)?;
        self.spots.push((field, member.spot()));
        match read(member.value) {
            Ok(value) => Some(value),
            Err(refusal) => {
                self.refuse(field, member, expected, refusal);
                None
            }
        }
    }

    pub fn flag(&mut self, group: &Group<'_>, field: &'static str) -> Option<bool> {
        self.field(group, field, "true or false", |node| {
            node.as_bool().ok_or_else(|| Refusal::of_text(node))
        })
    }

    /// A flag that is false where it is absent.
    pub fn is_set(&mut self, group: &Group<'_>, field: &'static str) -> bool {
        self.flag(group, field).unwrap_or(false)
    }

    pub fn text(&mut self, group: &Group<'_>, field: &'static str, limit: usize) -> Option<String> {
        let expected = format!("text of at most {limit} characters");
        self.field(group, field, &expected, |node| match node.as_str() {
            Some(text) if text.chars().count() <= limit => Ok(text.to_owned()),
            _ => Err(Refusal::PLAIN),
        })
    }

    pub fn integer(
        &mut self,
        group: &Group<'_>,
        field: &'static str,
        range: RangeInclusive<u64>,
        expected: &str,
    ) -> Option<u64> {
        self.field(group, field, expected, |node| match saturated(node) {
            Some(number) if range.contains(&number) => Ok(number),
            _ => Err(Refusal::of_text(node)),
        })
    }

    /// The items of a list, from every layer.
    pub fn items<'a>(&mut self, group: &Group<'a>, field: &'static str) -> Vec<Node<'a>> {
        let mut items = Vec::new();
        for member in group.members(field) {
            if !member.value.is_array() {
                let refusal = Refusal::hinting("start each entry with `- `");
                self.refuse(field, member, "a list", refusal);
            }
            items.extend(member.value.items());
        }
        items
    }
}

/// A whole number that is not negative. One that is too large counts as the largest.
fn saturated(node: Node<'_>) -> Option<u64> {
    node.as_integer()?.min(BigDecimal::from(u64::MAX)).to_u64()
}

/// The one of `choices` that a node names.
pub(super) fn choice<T: Copy>(choices: &[(&str, T)], node: Node<'_>) -> Result<T, Refusal> {
    let Some(written) = node.as_str() else {
        return Err(Refusal::PLAIN);
    };
    if let Some(&(_, value)) = choices.iter().find(|(name, _)| *name == written) {
        return Ok(value);
    }

    // Anything short is near to `>` or `in`, so those are never suggested.
    let names = choices.iter().map(|&(name, _)| name);
    match text::nearest(written, names.filter(|name| name.len() > 2)) {
        Some(near) => Err(Refusal::hinting(format!("did you mean `{near}`?"))),
        None => Err(Refusal::PLAIN),
    }
}
