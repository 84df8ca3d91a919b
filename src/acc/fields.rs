//! The names of ACC's fields, and what to make of any other name.

use crate::diagnostic::{Diagnostic, Rule};
use crate::source::Member;
use crate::text;

/// Every field of a block, by its dotted name.
pub const FIELDS: [&str; 29] = [
    "version",
    "enabled",
    "scope",
    "risk",
    "risk.level",
    "subject",
    "subject.required",
    "approval",
    "approval.required",
    "approval.prompt",
    "approval.when",
    "approval.when.param",
    "approval.when.op",
    "approval.when.value",
    "approval.when.label",
    "audit",
    "audit.sensitive",
    "execution",
    "execution.readonly",
    "execution.idempotent",
    "execution.timeout_ms",
    "execution.rate_limit",
    "execution.rate_limit.count",
    "execution.rate_limit.window",
    "guidance",
    "guidance.when_to_use",
    "guidance.returns",
    "guidance.examples",
    "guidance.context",
];

pub(super) fn split(field: &str) -> (&str, &str) {
    // On names this short, a plain loop is several times quicker than `rsplit_once`.
    field
        .bytes()
        .rposition(|byte| byte == b'.')
        .map_or(("", field), |dot| (&field[..dot], &field[dot + 1..]))
}

pub(super) fn fields_under(parent: &str) -> impl Iterator<Item = &'static str> {
    FIELDS
        .into_iter()
        .map(split)
        .filter(move |(own, _)| *own == parent)
        .map(|(_, name)| name)
}

/// The fields at another level that `name` may have been meant as.
fn at_another_level(parent: &str, name: &str) -> Vec<&'static str> {
    let folded = text::fold(name);
    let safeguards = FIELDS
        .into_iter()
        .filter(|known| !known.starts_with("guidance.") && !known.ends_with(".label"));
    let found: Vec<&str> = safeguards
        .filter(|known| folded == text::fold(split(known).1) || folded == text::fold(known))
        .collect();
    if found.is_empty() && parent.is_empty() && folded.ends_with("approval") {
        vec!["approval"]
    } else {
        found
    }
}

/// A dotted name as it is written from the top of a block.
fn nested(field: &str) -> String {
    field
        .rsplit('.')
        .fold(String::new(), |inner, name| match (inner.as_str(), name) {
            ("", _) => format!("{name}: …"),
            (_, "when") => format!("{name}: [{{{inner}}}]"),
            _ => format!("{name}: {{{inner}}}"),
        })
}

/// What a key that is no field was meant as, and the fix.
fn intent(parent: &str, Member { name, value, .. }: Member<'_>) -> Option<(String, String)> {
    let here = |meant: &str| format!("{parent}.{meant}");
    if let Some(help) = text::missing_space(name, fields_under(parent)) {
        return Some((here(name), help));
    }
    if parent == "approval.when"
        && value.is_null()
        && name.starts_with(|c: char| c.is_ascii_digit())
    {
        return Some((
            here("value"),
            "write a number without commas, and a list in brackets".to_owned(),
        ));
    }
    if let Some(meant) = text::nearest(name, fields_under(parent)) {
        return Some((here(meant), format!("did you mean `{meant}`?")));
    }
    let holds_conditions = value
        .items()
        .chain([value])
        .any(|item| item.get("param").and(item.get("op")).is_some());
    let meant = if holds_conditions {
        vec!["approval.when"]
    } else {
        at_another_level(parent, name)
    };
    let places: Vec<String> = meant.iter().map(|field| nested(field)).collect();
    let (meant, places) = (meant.join("` or `"), places.join("` or `"));
    let help = format!("did you mean `{meant}`? From the top of the block, write `{places}`");
    (!meant.is_empty()).then_some((meant, help))
}

/// A finding, if a member of the mapping at `parent` is no ACC field and no extension.
pub(super) fn unknown(parent: &str, member: Member<'_>) -> Option<Diagnostic> {
    let name = member.name;
    if name == "$ref"
        || name.starts_with("x-")
        || name.starts_with("x_")
        || FIELDS
            .into_iter()
            .any(|known| known.ends_with(name) && split(known) == (parent, name))
    {
        return None;
    }
    let (rule, message, help) = match intent(parent, member) {
        Some((meant, help)) => (
            Rule::MisspeltField,
            format!("`{name}` is ignored, so {}", consequence(&meant)),
            help,
        ),
        None => {
            let help = match parent {
                _ if member.value.is_null() => {
                    "delete it; if it is the end of a text with a comma, quote that text".to_owned()
                }
                "" => format!("delete it, or rename it `x-{name}` if it is your own"),
                _ => format!(
                    "the fields here are {}; start your own with `x-`",
                    text::list(fields_under(parent))
                ),
            };
            (
                Rule::UnknownField,
                format!("`{name}` is not an ACC v1 field, and has no effect"),
                help,
            )
        }
    };
    Some(Diagnostic::new(rule, member.key.location(), message, help))
}

fn consequence(meant: &str) -> &'static str {
    let effects = [
        ("` or `", "it safeguards nothing"),
        ("when.value", "this condition has only a part of its value"),
        ("prompt", "approvers see no prompt"),
        ("approval", "this approval rule is not enforced"),
        ("subject", "this operation needs no subject"),
        ("risk", "the default risk level applies"),
        ("audit", "this operation's values are logged"),
        ("rate_limit", "this operation has no rate limit"),
    ];
    effects
        .into_iter()
        .find(|(field, _)| meant.contains(field))
        .map_or("it has no effect", |(_, effect)| effect)
}
