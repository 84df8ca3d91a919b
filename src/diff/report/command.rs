//! The one command that accepts the changes which fail a diff.

use crate::text;

/// Stands in the command where its user should say why.
pub const BLANK_REASON: &str = "WHY THIS IS SAFE";

/// How a diff was asked for.
pub struct Invocation {
    /// BASE, HEAD and each option that bears on which changes fail.
    pub arguments: Vec<String>,
    /// What `--accept` was given.
    pub accepted: Vec<String>,
    /// Whether both releases name a folder of acceptances.
    pub has_folder: bool,
}

impl Invocation {
    /// None if an argument cannot be shown as it is.
    pub(super) fn to_accept(&self, ids: &[&str]) -> Option<String> {
        let name = if self.has_folder { "accept" } else { "diff" };
        let mut words = vec!["reach".to_owned(), name.to_owned()];
        for argument in &self.arguments {
            words.push(quoted(argument)?);
        }
        if self.has_folder {
            words.push(format!("--reason '{BLANK_REASON}'"));
        } else {
            for earlier in &self.accepted {
                words.push(format!("--accept {}", quoted(earlier)?));
            }
            words.push(format!("--accept {}", ids.join(",")));
        }
        Some(words.join(" "))
    }
}

fn quoted(argument: &str) -> Option<String> {
    if text::inert(argument) != argument {
        return None;
    }
    shlex::try_quote(argument).ok().map(String::from)
}
