//! The likely cause of a syntax error, from the text around it.

use regex::Regex;

use super::syntax::Syntax;
use crate::diagnostic::Location;

/// How far from the error, in bytes, a cause is looked for.
const NEARBY: usize = 200;

/// A common slip, and its fix.
struct Hint {
    /// A regular expression for a line that has the slip.
    pattern: &'static str,
    /// None if it is a slip in both.
    only_in: Option<Syntax>,
    fix: &'static str,
}

const HINTS: [Hint; 9] = [
    Hint {
        pattern: r"^(<<<<<<<|=======|>>>>>>>)",
        only_in: None,
        fix: "resolve the merge conflict",
    },
    Hint {
        pattern: r"\bop:\s*(>|!=)",
        only_in: Some(Syntax::Yaml),
        fix: "quote the operator, as in `op: \">=\"`: `>` and `!` are YAML syntax",
    },
    Hint {
        pattern: r"(^\s*-|[\[,:])\s*\*[.\]\s,]|\s\*$",
        only_in: Some(Syntax::Yaml),
        fix: "quote the pattern, as in `\"*.read\"`: `*` starts a YAML alias",
    },
    Hint {
        pattern: r"\btools:\s*\[(.*,)?\s*\*",
        only_in: Some(Syntax::Yaml),
        fix: "quote the pattern, as in `\"*Order\"`: `*` starts a YAML alias",
    },
    Hint {
        pattern: r"^ *\t",
        only_in: Some(Syntax::Yaml),
        fix: "indent with spaces: YAML forbids tabs there",
    },
    Hint {
        pattern: r"[\u{A0}\u{3000}]",
        only_in: None,
        fix: "replace the no-break or wide space here with a plain one",
    },
    Hint {
        pattern: r"^[^\x22']*：",
        only_in: None,
        fix: "replace the full-width colon with `: `",
    },
    Hint {
        pattern: r"(^|\s)(//|/\*|# )",
        only_in: Some(Syntax::Json),
        fix: "JSON has no comments: delete it, or write the file as YAML",
    },
    Hint {
        pattern: r"[:,\[]\s*-?(NaN|Infinity)\b",
        only_in: Some(Syntax::Json),
        fix: "JSON has no NaN or Infinity: write a number, or leave the key out",
    },
];

impl Hint {
    fn applies(&self, text: &str, syntax: Syntax) -> bool {
        if self.only_in.is_some_and(|only| only != syntax) {
            return false;
        }
        let Ok(pattern) = Regex::new(self.pattern) else {
            return false;
        };
        text.lines().any(|line| pattern.is_match(line))
    }
}

/// The error's line. For YAML also the one before, since its parser often notices a fault late.
fn text_around(location: &Location, syntax: Syntax) -> &str {
    let file = &location.file;
    let at = location.span.start;
    let line = file.line_around(at);
    let start = match syntax {
        Syntax::Json => line.start,
        Syntax::Yaml => file.line_around(line.start.saturating_sub(1)).start,
    };

    let start = start.max(at.saturating_sub(NEARBY));
    let end = line.end.clamp(at, at + NEARBY);
    &file.text[file.text.floor_char_boundary(start)..file.text.ceil_char_boundary(end)]
}

pub(super) fn hint(location: &Location, syntax: Syntax) -> &'static str {
    if location.file.text.trim_start().starts_with("```") {
        return "delete the Markdown code fence around the file";
    }
    let nearby = text_around(location, syntax);
    if let Some(hint) = HINTS.iter().find(|hint| hint.applies(nearby, syntax)) {
        return hint.fix;
    }
    match syntax {
        Syntax::Yaml => "check the indentation and quoting here",
        Syntax::Json if location.file.path.extension().is_none() => "correct the JSON here",
        Syntax::Json => "correct the syntax here; a YAML file needs a `.yaml` name",
    }
}
