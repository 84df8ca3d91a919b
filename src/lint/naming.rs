//! Scopes that name the wrong thing, or too many things.

use std::collections::BTreeMap;

use super::Linter;
use crate::catalog::Tool;
use crate::diagnostic::Rule;

const ROLES: [&str; 7] = [
    "admin",
    "administrator",
    "manager",
    "supervisor",
    "superuser",
    "superadmin",
    "vip",
];
/// What follows `tenant_` when the scope is about tenants, and not about one of them.
const TENANT_TOPICS: [&str; 10] = [
    "settings",
    "setting",
    "config",
    "profile",
    "info",
    "user",
    "users",
    "member",
    "members",
    "management",
];

pub(super) fn check(linter: &mut Linter<'_>) {
    let mut by_scope: BTreeMap<&str, Vec<Tool<'_>>> = BTreeMap::new();
    linter.project.catalog.tools().for_each(|tool| {
        by_scope
            .entry(&tool.declaration.scope)
            .or_default()
            .push(tool)
    });
    for (scope, tools) in by_scope {
        if let Some((problem, help)) = misnamed(scope) {
            for &tool in &tools {
                linter.findings.on_tool(
                    tool,
                    Rule::ScopeNaming,
                    tool.operation.locate("scope"),
                    format!("the scope `{scope}` {problem}"),
                    help,
                );
            }
        }
        // A GET that is not readonly only because of its risk level is still no write.
        let writes = |tool: &&Tool<'_>| {
            !tool.interface.is_readonly
                && (tool.declaration.readonly.is_some()
                    || !matches!(
                        tool.operation.method.as_str(),
                        "GET" | "HEAD" | "OPTIONS" | "QUERY"
                    ))
        };
        if let Some((read, &write)) = tools
            .iter()
            .find(|tool| tool.interface.is_readonly)
            .zip(tools.iter().find(writes))
        {
            let message = format!(
                "`{scope}` covers both `{}`, which reads, and `{}`, which writes",
                read.name(),
                write.name()
            );
            linter.findings.on_tool(
                write,
                Rule::ScopeMixedRisk,
                write.operation.locate("scope"),
                message,
                "give the write its own scope",
            );
        }
    }
}

fn misnamed(scope: &str) -> Option<(&'static str, &'static str)> {
    let lower = scope.to_ascii_lowercase();
    let segments: Vec<Vec<&str>> = lower
        .split(['.', ':'])
        .map(|segment| segment.split(['_', '-']).collect())
        .collect();
    let digits = |word: &str| word.bytes().filter(u8::is_ascii_digit).count();
    let is_id = |word: &&str| (digits(word) == word.len() && word.len() >= 2) || digits(word) >= 4;
    let names_tenant = |words: &Vec<&str>| match words.as_slice() {
        ["tenant", name, ..] => !TENANT_TOPICS.contains(name),
        [word, ..] => word
            .strip_prefix("tenant")
            .is_some_and(|rest| digits(rest) > 0),
        [] => false,
    };
    let names_role = |(index, words): (usize, &Vec<&str>)| match words.as_slice() {
        [word] => {
            ROLES.contains(word)
                && (index > 0 || segments.len() > 2)
                && (index + 2 != segments.len())
        }
        ["role" | "as" | "for" | "by", role] | [role, "only" | "role"] => ROLES.contains(role),
        _ => false,
    };
    if segments.iter().any(names_tenant) {
        Some((
            "names a tenant",
            "use one scope for all tenants, and `bind` the tenant on the route",
        ))
    } else if segments.iter().flatten().any(is_id) {
        Some((
            "holds an id or an amount",
            "name the kind of action; ids are arguments, and amounts go in `approval.when`",
        ))
    } else if segments.iter().enumerate().any(names_role) {
        Some((
            "names a role",
            "name the action; the business system checks roles",
        ))
    } else {
        (segments.len() < 2).then_some((
            "is not dotted",
            "name the resource and the action, as in `order.read`",
        ))
    }
}
