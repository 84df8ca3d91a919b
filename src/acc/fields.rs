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
    field.bytes().rposition(|byte| byte == b'.').map_or(("", field), |dot| (&field[..dot], &field[dot + 1..]))
}

pub(super) fn fields_under(parent: &str) -> impl Iterator<Item = &'static str> {
    FIELDS.into_iter().map(split).filter(move |(own, _)| *own == parent).map(|(_, name)| name)
}

/// The field at another level that `name` was meant as.
fn at_another_level(parent: &str, name: &str) -> Option<String> {
    let folded = text::fold(name);
    let safeguards = FIELDS.into_iter().filter(|known| !known.starts_with("guidance.") && !known.ends_with(".label"));
    let found: Vec<&str> =
        safeguards.filter(|known| folded == text::fold(split(known).1) || folded == text::fold(known)).collect();
    if found.is_empty() {
        (parent.is_empty() && folded.ends_with("approval")).then(|| "approval".to_owned())
    } else {
        Some(found.join("` or `"))
    }
}

/// A finding, if a member of the mapping at `parent` is no ACC field and no extension.
pub(super) fn unknown(parent: &str, Member { name, key, .. }: Member<'_>) -> Option<Diagnostic> {
    if name == "$ref"
        || name.starts_with("x-")
        || name.starts_with("x_")
        || FIELDS.into_iter().any(|known| known.ends_with(name) && split(known) == (parent, name))
    {
        return None;
    }
    Some(
        match text::nearest(name, fields_under(parent)).map(str::to_owned).or_else(|| at_another_level(parent, name)) {
            Some(meant) => {
                let message = format!("`{name}` is ignored, so {}", consequence(&format!("{parent}.{meant}")));
                Diagnostic::new(Rule::MisspeltField, key.location(), message, format!("did you mean `{meant}`?"))
            }
            None => {
                let message = format!("`{name}` is not an ACC v1 field, and has no effect");
                Diagnostic::new(
                    Rule::UnknownField,
                    key.location(),
                    message,
                    format!("delete it, or rename it `x-{name}`"),
                )
            }
        },
    )
}

fn consequence(meant: &str) -> &'static str {
    let effects = [
        ("` or `", "it safeguards nothing"),
        ("prompt", "approvers see no prompt"),
        ("approval", "this approval rule is not enforced"),
        ("subject", "this operation needs no subject"),
        ("risk", "the default risk level applies"),
        ("audit", "this operation's values are logged"),
        ("rate_limit", "this operation has no rate limit"),
    ];
    effects.into_iter().find(|(field, _)| meant.contains(field)).map_or("it has no effect", |(_, effect)| effect)
}
