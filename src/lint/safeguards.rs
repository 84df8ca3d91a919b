//! Operations whose declaration is weaker than what they do.

use std::sync::Arc;

use super::Linter;
use crate::acc::{KEY, Risk};
use crate::catalog::{Spec, Tool};
use crate::diagnostic::{Diagnostic, Location, Rule, Severity};

pub(super) fn check(linter: &mut Linter<'_>) {
    let catalog = &linter.project.catalog;
    for tool in catalog.tools() {
        check_high_risk(linter, tool);
        check_readonly(linter, tool);
        check_deprecated(linter, tool);
    }
    for spec in &catalog.specs {
        check_declarations(linter, spec);
    }
}

fn check_high_risk(linter: &mut Linter<'_>, tool: Tool<'_>) {
    let has_approval = tool.declaration.needs_approval || !tool.rules().is_empty();
    if tool.terms().risk != Risk::High || has_approval || is_held_by_routes(linter, tool) {
        return;
    }
    let name = tool.name();
    linter.findings.on_tool(
        tool,
        Rule::HighRiskUnapproved,
        tool.operation.locate("risk.level"),
        format!("`{name}` is high risk, and no call to it needs approval"),
        "add `approval`, or give its routes `hold_at_risk: high` or a rule that holds it",
    );
}

fn is_held_by_routes(linter: &Linter<'_>, tool: Tool<'_>) -> bool {
    let usage = linter.usages.of(tool);
    usage.is_some_and(|usage| usage.always_has_approval)
}

fn check_readonly(linter: &mut Linter<'_>, tool: Tool<'_>) {
    let method = tool.operation.method.as_str();
    if tool.terms().is_readonly && matches!(method, "PUT" | "PATCH" | "DELETE") {
        linter.findings.on_tool(
            tool,
            Rule::ReadonlyWrite,
            tool.operation.locate("execution.readonly"),
            format!("`{}` is a {method}, but is declared readonly", tool.name()),
            "remove `readonly`",
        );
    }
}

fn check_deprecated(linter: &mut Linter<'_>, tool: Tool<'_>) {
    if let Some(spot) = tool.interface.deprecated {
        linter.findings.on_tool(
            tool,
            Rule::DeprecatedExposed,
            tool.operation.spec.tree.locate(spot),
            format!("`{}` is deprecated, but enabled for agents", tool.name()),
            "set `enabled: false`",
        );
    }
}

fn check_declarations(linter: &mut Linter<'_>, spec: &Arc<Spec>) {
    let catalog = &linter.project.catalog;
    for operation in &catalog.operations {
        if operation.block.is_some() && Arc::ptr_eq(&operation.spec, spec) {
            return;
        }
    }

    let root = spec.tree.root();
    let location = match root.member("paths") {
        Some(paths) => paths.key.location(),
        None => Location::offset(root.file(), 0),
    };
    let mut findings = catalog.all_findings();
    let help = if findings.any(|finding| finding.severity == Severity::Error) {
        "fix the errors first, since they may be why; for a spec with no blocks, run `reach init`"
    } else {
        "run `reach init` to propose blocks in an overlay"
    };
    let message = format!("no operation has an `{KEY}` block, so nothing was checked");
    let finding = Diagnostic::new(Rule::NoDeclarations, location, message, help);
    linter.findings.add(finding, None, None);
}
