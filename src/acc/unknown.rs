//! What to make of a key in a block that is no ACC field: a slip for one, or just unknown.

use super::fields::{FIELDS, TOP, fields_under, is_field, last_name};
use crate::diagnostic::{Diagnostic, Rule};
use crate::source::{Member, Node};
use crate::text;

/// What is lost with a field, by a part of its dotted name. The first row that fits counts.
const CONSEQUENCES: [(&str, &str); 7] = [
    ("when.value", "this condition has only a part of its value"),
    ("prompt", "approvers see no prompt"),
    ("approval", "this approval rule is not enforced"),
    ("subject", "this operation needs no subject"),
    ("risk", "the default risk level applies"),
    ("audit", "this operation's values are logged"),
    ("rate_limit", "this operation has no rate limit"),
];

/// What a key was probably meant as.
struct Slip {
    /// The dotted name of each field that it may stand for.
    meant: Vec<String>,
    help: String,
}

impl Slip {
    fn consequence(&self) -> &'static str {
        let [meant] = self.meant.as_slice() else {
            return "it safeguards nothing";
        };
        for (part, consequence) in CONSEQUENCES {
            if meant.contains(part) {
                return consequence;
            }
        }
        "it has no effect"
    }
}

/// A finding, if a member of the mapping at `parent` is no ACC field and no extension.
pub(super) fn finding(parent: &str, member: Member<'_>) -> Option<Diagnostic> {
    let name = member.name;
    let is_extension = name.starts_with("x-") || name.starts_with("x_");
    if name == "$ref" || is_extension || is_field(parent, name) {
        return None;
    }

    let location = member.key.location();
    if let Some(slip) = misspelt(parent, member).or_else(|| misplaced(parent, member)) {
        let message = format!("`{name}` is ignored, so {}", slip.consequence());
        let rule = Rule::MisspeltField;
        return Some(Diagnostic::new(rule, location, message, slip.help));
    }

    let message = format!("`{name}` is not an ACC v1 field, and has no effect");
    let help = if member.value.is_null() {
        // In `{prompt: Refund, please}`, YAML reads `please` as a key.
        "delete it; if it is the end of a text with a comma, quote that text".to_owned()
    } else if parent == TOP {
        format!("delete it, or rename it `x-{name}` if it is your own")
    } else {
        let fields = text::list(fields_under(parent));
        format!("the fields here are {fields}; start your own with `x-`")
    };
    Some(Diagnostic::new(Rule::UnknownField, location, message, help))
}

/// A slip for a field of the same mapping.
fn misspelt(parent: &str, member: Member<'_>) -> Option<Slip> {
    let name = member.name;
    let slip = |meant: &str, help: String| Slip {
        meant: vec![format!("{parent}.{meant}")],
        help,
    };
    if let Some(help) = text::missing_space(name, fields_under(parent)) {
        return Some(slip(name, help));
    }

    // In `{value: 1,000}`, YAML reads `000` as a key.
    let is_bare_number = member.value.is_null() && name.starts_with(|c: char| c.is_ascii_digit());
    if parent == "approval.when" && is_bare_number {
        let help = "write a number without commas, and a list in brackets";
        return Some(slip("value", help.to_owned()));
    }

    let near = text::nearest(name, fields_under(parent))?;
    Some(slip(near, format!("did you mean `{near}`?")))
}

/// A slip for a field of another mapping, as `level` is at the top of a block.
fn misplaced(parent: &str, member: Member<'_>) -> Option<Slip> {
    let meant = if is_condition(member.value) || member.value.items().any(is_condition) {
        vec!["approval.when"]
    } else {
        safeguards_named(parent, member.name)
    };
    if meant.is_empty() {
        return None;
    }

    let places: Vec<String> = meant.iter().map(|field| as_yaml(field)).collect();
    let help = format!(
        "did you mean `{}`? From the top of the block, write `{}`",
        meant.join("` or `"),
        places.join("` or `")
    );
    Some(Slip {
        meant: meant.into_iter().map(str::to_owned).collect(),
        help,
    })
}

fn is_condition(node: Node<'_>) -> bool {
    node.get("param").is_some() && node.get("op").is_some()
}

/// The safeguards that have this name or dotted name, apart from case and punctuation.
fn safeguards_named(parent: &str, name: &str) -> Vec<&'static str> {
    let folded = text::fold(name);
    let mut found = Vec::new();
    for field in FIELDS {
        let is_prose = field.starts_with("guidance.") || field.ends_with(".label");
        let is_named = folded == text::fold(last_name(field)) || folded == text::fold(field);
        if is_named && !is_prose {
            found.push(field);
        }
    }
    // Such as `needs_approval`.
    if found.is_empty() && parent == TOP && folded.ends_with("approval") {
        found.push("approval");
    }
    found
}

/// How a field is written from the top of a block: `risk: {level: …}`.
fn as_yaml(field: &str) -> String {
    match field.split_once('.') {
        None => format!("{field}: …"),
        Some(("when", rest)) => format!("when: [{{{}}}]", as_yaml(rest)),
        Some((name, rest)) => format!("{name}: {{{}}}", as_yaml(rest)),
    }
}
