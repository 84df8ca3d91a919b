//! Operations whose declaration is weaker than what they do.

use std::sync::Arc;

use super::Linter;
use crate::acc::{KEY, Risk};
use crate::catalog::{Argument, Naming, Tool, without_x};
use crate::diagnostic::{Diagnostic, Location, Rule, Severity};
use crate::exposure::Offer;
use crate::{schema, text};

/// Inputs that claim a right, without case or punctuation.
const CLAIMS: [&str; 5] = ["isadmin", "issuperuser", "issuperadmin", "asadmin", "sudo"];
/// The same, but harmless as filters of a read.
const APPROVALS: [&str; 7] = [
    "approved",
    "isapproved",
    "approvedby",
    "preapproved",
    "skipapproval",
    "bypassapproval",
    "userconfirmed",
];

pub(super) fn check(linter: &mut Linter<'_>) {
    let catalog = &linter.project.catalog;
    for tool in catalog.tools() {
        let (operation, name) = (tool.operation, tool.name());
        if tool.interface.risk == Risk::High
            && !tool.declaration.needs_approval
            && tool.interface.rules.is_empty()
            && !is_held_by_routes(linter, tool)
        {
            let (message, help) = (
                format!("`{name}` is high risk, and no call to it needs approval"),
                "add `approval`, or set `hold_at_risk: high` on its routes",
            );
            linter.findings.on_tool(
                tool,
                Rule::HighRiskUnapproved,
                operation.locate("risk.level"),
                message,
                help,
            );
        }
        if tool.interface.is_readonly
            && matches!(operation.method.as_str(), "PUT" | "PATCH" | "DELETE")
        {
            let message = format!(
                "`{name}` is a {}, but is declared readonly",
                operation.method
            );
            linter.findings.on_tool(
                tool,
                Rule::ReadonlyWrite,
                operation.locate("execution.readonly"),
                message,
                "remove `readonly`",
            );
        }
        if let Some(spot) = tool.interface.deprecated {
            let message = format!("`{name}` is deprecated, but enabled for agents");
            linter.findings.on_tool(
                tool,
                Rule::DeprecatedExposed,
                operation.spec.tree.locate(spot),
                message,
                "set `enabled: false`",
            );
        }
        tool.arguments()
            .list
            .iter()
            .for_each(|argument| self_asserted(linter, tool, argument));
    }
    for spec in &catalog.specs {
        if !catalog
            .operations
            .iter()
            .any(|operation| operation.block.is_some() && Arc::ptr_eq(&operation.spec, spec))
        {
            let location = spec.tree.root().member("paths").map_or_else(
                || Location::offset(spec.tree.root().file(), 0),
                |paths| paths.key.location(),
            );
            let message = format!("no operation has an `{KEY}` block, so nothing was checked");
            let help = match catalog
                .all_findings()
                .any(|finding| finding.severity == Severity::Error)
            {
                true => {
                    "fix the errors first, since they may be why; for a spec with no blocks, run `reach init`"
                }
                false => "run `reach init` to propose blocks in an overlay",
            };
            linter.findings.add(
                Diagnostic::new(Rule::NoDeclarations, location, message, help),
                None,
                None,
            );
        }
    }
}

fn is_held_by_routes<'a>(linter: &Linter<'a>, tool: Tool<'a>) -> bool {
    let offers = linter.offers_of(tool);
    !offers.is_empty() && offers.into_iter().all(Offer::is_held_at_risk)
}

fn self_asserted<'a>(linter: &mut Linter<'a>, tool: Tool<'a>, argument: &'a Argument) {
    let own = tool.arguments().schema_of(argument);
    let inner = tool
        .definitions()
        .alternatives(&[own])
        .into_iter()
        .flat_map(schema::properties)
        .map(|(name, _)| (name, true));
    for (input, is_inner) in argument
        .input
        .iter()
        .map(|input| (input, false))
        .chain(inner)
    {
        // `filter[tenant_id]` and `X-Is-Admin` claim as much as the plain names do.
        let last = input
            .rsplit(['.', '['])
            .find(|step| *step != "]")
            .unwrap_or(input);
        let folded = text::fold(without_x(last));
        let is_tenant = folded == "tenantid";
        if !is_tenant
            && !CLAIMS.contains(&folded.as_str())
            && (tool.interface.is_readonly || !APPROVALS.contains(&folded.as_str()))
        {
            continue;
        }
        let path: Vec<String> = std::iter::once(argument.name.clone())
            .chain(is_inner.then(|| input.clone()))
            .collect();
        let offers = linter.offers_of(tool);
        let is_bound = match offers.is_empty() {
            true => linter
                .routes
                .iter()
                .flat_map(|(route, _)| &route.binds)
                .any(|bind| Naming::Loose.matches(argument.place, input, &bind.key)),
            false => offers
                .iter()
                .all(|offer| offer.bound.iter().any(|bound| bound.path == path)),
        };
        if !is_bound {
            let dotted: Vec<&str> = argument
                .input
                .iter()
                .chain(path.get(1))
                .map(String::as_str)
                .collect();
            let help = match is_tenant {
                true if input.contains('[') => {
                    format!("add `bind: {{\"{}\": tenant}}` to each route that sees it", dotted.join("."))
                }
                true => format!("add `bind: {{{}: tenant}}` to each route that sees it", dotted.join(".")),
                false => "mark it `readOnly`, or remove it; approval and roles must come from the runtime".to_owned(),
            };
            let message = format!(
                "the model would supply `{}`, and could claim any value",
                dotted.join(".")
            );
            linter.findings.on_tool(
                tool,
                Rule::SelfAssertedAuthority,
                tool.operation.spec.tree.locate(argument.at),
                message,
                help,
            );
        }
    }
}
