//! The text of a new project file.

use std::collections::BTreeSet;

use super::overlay_file::quoted;

const TEMPLATE: &str = include_str!("template.yaml");
/// The one route in the template.
pub(super) const ROUTE: &str = "assistant";
/// The template's `diff.accepted`.
pub(super) const ACCEPTED_FOLDER: &str = "reach.accepted";
/// Where the template's comments start.
const COMMENT_COLUMN: usize = 39;
const MAX_LINE_LENGTH: usize = 100;

/// One item of `specs`.
pub(super) struct Listing {
    pub path: String,
    pub overlay: Option<String>,
    pub prefix: String,
}

impl Listing {
    /// As one line, for the user to put in a project file that exists.
    pub fn in_braces(&self) -> String {
        format!("{{{}}}", self.fields().join(", "))
    }

    fn fields(&self) -> Vec<String> {
        let mut fields = vec![format!("path: {}", quoted(&self.path))];
        if let Some(overlay) = &self.overlay {
            fields.push(format!("overlays: [{}]", quoted(overlay)));
        }
        if !self.prefix.is_empty() {
            fields.push(format!("prefix: {}", quoted(&self.prefix)));
        }
        fields
    }
}

pub(super) fn text(listings: &[Listing], scopes: &BTreeSet<String>) -> String {
    let mut specs = String::new();
    for listing in listings {
        specs += &format!("  - {}\n", listing.fields().join("\n    "));
    }
    let text = TEMPLATE.replacen("{ALLOW}\n", &allow(scopes), 1);
    text.replacen("{SPECS}\n", &specs, 1)
}

fn allow(scopes: &BTreeSet<String>) -> String {
    let items: Vec<String> = scopes.iter().map(|scope| scalar(scope)).collect();
    let line = format!("    allow: [{}]", items.join(", "));
    if items.is_empty() {
        return format!("{line:COMMENT_COLUMN$}# scopes, such as [order.read, ticket.*]\n");
    }
    if line.len() <= MAX_LINE_LENGTH {
        return format!("{line}\n");
    }

    let mut lines = "    allow:\n".to_owned();
    for item in items {
        lines += &format!("      - {item}\n");
    }
    lines
}

/// A scope needs quotes only where YAML might not read it as text, as with `true` or `1.5`.
fn scalar(scope: &str) -> String {
    let starts_with_letter = scope.starts_with(|c: char| c.is_ascii_alphabetic());
    if starts_with_letter && scope.contains('.') && !scope.contains(':') {
        scope.to_owned()
    } else {
        quoted(scope)
    }
}
