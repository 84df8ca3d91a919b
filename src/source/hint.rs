//! The likely cause of a syntax error, from the text around it.

use regex::Regex;

use super::tree::Syntax;
use crate::diagnostic::Location;

/// What to look for on the line, in which syntax if only in one, and the fix.
const HINTS: [(&str, Option<Syntax>, &str); 8] = [
    (
        r"^(<<<<<<<|=======|>>>>>>>)",
        None,
        "resolve the merge conflict",
    ),
    (
        r"\bop:\s*(>|!=)",
        Some(Syntax::Yaml),
        "quote the operator, as in `op: \">=\"`: `>` and `!` are YAML syntax",
    ),
    (
        r"(^\s*-|[\[,:])\s*\*[.\]\s,]|\s\*$",
        Some(Syntax::Yaml),
        "quote the pattern, as in `\"*.read\"`: `*` starts a YAML alias",
    ),
    (
        r"^ *\t",
        Some(Syntax::Yaml),
        "indent with spaces: YAML forbids tabs there",
    ),
    (
        r"[\u{A0}\u{3000}]",
        None,
        "replace the no-break or wide space here with a plain one",
    ),
    (
        r"^[^\x22']*：",
        None,
        "replace the full-width colon with `: `",
    ),
    (
        r"(^|\s)(//|/\*|# )",
        Some(Syntax::Json),
        "JSON has no comments: delete it, or write the file as YAML",
    ),
    (
        r"[:,\[]\s*-?(NaN|Infinity)\b",
        Some(Syntax::Json),
        "JSON has no NaN or Infinity: write a number, or leave the key out",
    ),
];

pub(super) fn hint(location: &Location, syntax: Syntax) -> &'static str {
    const NEARBY: usize = 200;
    let (text, at) = (&location.file.text, location.span.start);
    if text.trim_start().starts_with("```") {
        return "delete the Markdown code fence around the file";
    }
    let line = location.file.line_around(at);
    // A YAML parser often notices a fault one line after it.
    let from = if syntax == Syntax::Yaml {
        location
            .file
            .line_around(line.start.saturating_sub(1))
            .start
    } else {
        line.start
    };
    let nearby = &text[text.floor_char_boundary(from.max(at.saturating_sub(NEARBY)))
        ..text.ceil_char_boundary(line.end.max(at).min(at + NEARBY))];
    let applies = |(pattern, only, _): &&(&str, Option<Syntax>, &str)| {
        only.is_none_or(|only| only == syntax)
            && Regex::new(pattern)
                .is_ok_and(|pattern| nearby.lines().any(|line| pattern.is_match(line)))
    };
    match (HINTS.iter().find(applies), syntax) {
        (Some((.., fix)), _) => fix,
        (None, Syntax::Yaml) => "check the indentation and quoting here",
        (None, Syntax::Json) if location.file.path.extension().is_none() => "correct the JSON here",
        (None, Syntax::Json) => "correct the syntax here; a YAML file needs a `.yaml` name",
    }
}
