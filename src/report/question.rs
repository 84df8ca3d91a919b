//! What `matrix --select` and `--unapproved` ask.

use std::fmt;
use std::path::PathBuf;

use crate::catalog::Operation;
use crate::diagnostic::{Result, Rule, SourceFile};
use crate::exposure::unmatched;
use crate::policy::{Selector, read_selector};
use crate::project::Project;

/// The tools to list. By default, all of them.
#[derive(Default)]
pub struct Question {
    selector: Option<Selector>,
    /// Only those that some route can call without approval.
    pub wants_unapproved: bool,
    /// Also those that the selector picks and no route sees.
    pub wants_hidden: bool,
}

impl Question {
    /// Fails for an item that matches nothing, since an empty list would read as "none".
    pub fn about(project: &Project, selector: &str) -> Result<Question> {
        let source = SourceFile::new("--select".to_owned(), PathBuf::new(), selector.to_owned());
        let selector = read_selector(&project.policy, &source)?;
        if project.is_complete() {
            for item in selector.items() {
                let rule = Rule::SelectorUnmatched;
                if let Some(finding) = unmatched(&project.catalog, item.named, rule) {
                    return Err(finding.into());
                }
            }
        }
        Ok(Question {
            selector: Some(selector),
            ..Question::default()
        })
    }

    pub(super) fn is_asked(&self) -> bool {
        self.selector.is_some() || self.wants_unapproved
    }

    pub(super) fn picks(&self, operation: &Operation) -> bool {
        let selector = self.selector.as_ref();
        selector.is_none_or(|selector| operation.is_picked_by(selector))
    }
}

/// Completes "There is no tool …".
impl fmt::Display for Question {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut parts = Vec::new();
        if let Some(selector) = &self.selector {
            parts.push(format!("that `{selector}` picks"));
        }
        if self.wants_unapproved {
            parts.push("that some route can call without approval".to_owned());
        } else if !self.wants_hidden {
            parts.push("that some route sees".to_owned());
        }
        f.write_str(&parts.join(" and "))
    }
}
