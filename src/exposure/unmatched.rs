//! Items of a selector's `tools` and `scopes` that match no operation of the project.

use crate::catalog::{Catalog, Operation};
use crate::diagnostic::{Diagnostic, Rule};
use crate::policy::Named;
use crate::text;

/// A finding under `rule` if the item matches nothing.
pub fn unmatched(catalog: &Catalog, item: Named<'_>, rule: Rule) -> Option<Diagnostic> {
    let otherwise = "correct it; delete it only if that operation is gone, and not renamed";
    let operations = catalog.operations.iter();
    match item {
        Named::Tools(item) => {
            let names = operations.map(|operation| operation.name.as_str());
            let mut all = names.clone();
            if catalog.find(&item.value).is_some()
                || all.any(|name| text::matches_wildcard(&item.value, name))
            {
                return None;
            }
            let message = format!("`{}` matches the name of no operation", item.value);
            let help = text::suggest(&item.value, names, otherwise);
            Some(Diagnostic::new(rule, item.location.clone(), message, help))
        }
        Named::Scopes(pattern) => {
            let scopes = operations.filter_map(Operation::written_scope);
            if scopes.clone().any(|scope| pattern.matches(scope)) {
                return None;
            }
            let message = format!("`{}` matches no declared scope", pattern.text);
            let help = text::suggest(&pattern.text, scopes, otherwise);
            Some(Diagnostic::new(
                rule,
                pattern.location.clone()?,
                message,
                help,
            ))
        }
    }
}
