//! Which operations get a row in a terminal. A vendor's spec has a thousand that no agent uses.

use crate::catalog::Operation;
use crate::text;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rows {
    All,
    /// Undeclared and disabled operations are only counted.
    Enabled,
}

/// Why no route can see an operation, where that is no fault.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Idle {
    Undeclared,
    Disabled,
}

impl Idle {
    /// None for an operation that is enabled or invalid.
    pub fn of(operation: &Operation) -> Option<Idle> {
        if operation.is_enabled() || operation.faults().next().is_some() {
            None
        } else if operation.block.is_some() {
            Some(Idle::Disabled)
        } else {
            Some(Idle::Undeclared)
        }
    }
}

impl Rows {
    pub(super) fn include(self, idle: Option<Idle>) -> bool {
        self == Rows::All || idle.is_none()
    }

    /// A last paragraph that counts the operations with no row; empty if there are none.
    pub(super) fn footer(self, operations: impl Iterator<Item = Option<Idle>>) -> String {
        let left_out: Vec<Option<Idle>> = operations.filter(|idle| !self.include(*idle)).collect();
        if left_out.is_empty() {
            return String::new();
        }
        let mut kinds = Vec::new();
        for (kind, word) in [
            (Idle::Undeclared, "undeclared"),
            (Idle::Disabled, "disabled"),
        ] {
            let number = left_out.iter().filter(|idle| **idle == Some(kind)).count();
            if number > 0 {
                kinds.push(format!("{number} {word}"));
            }
        }
        let operations = text::count(left_out.len(), "more operation");
        let kinds = kinds.join(", ");
        format!("\nNot listed: {operations} ({kinds}). Pass --all for every row.\n")
    }
}
