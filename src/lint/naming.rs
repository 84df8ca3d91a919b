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
    for tool in linter.project.catalog.tools() {
        let scope = tool.declaration.scope.as_str();
        by_scope.entry(scope).or_default().push(tool);
    }
    for (scope, tools) in by_scope {
        check_name(linter, scope, &tools);
        check_mixed_risk(linter, scope, &tools);
    }
}

fn check_name(linter: &mut Linter<'_>, scope: &str, tools: &[Tool<'_>]) {
    let Some(fault) = fault_in(scope) else {
        return;
    };
    for &tool in tools {
        linter.findings.on_tool(
            tool,
            Rule::ScopeNaming,
            tool.operation.locate("scope"),
            format!("the scope `{scope}` {}", fault.problem),
            fault.help,
        );
    }
}

fn check_mixed_risk(linter: &mut Linter<'_>, scope: &str, tools: &[Tool<'_>]) {
    let Some(read) = tools.iter().find(|tool| tool.terms().is_readonly) else {
        return;
    };
    let Some(&write) = tools.iter().find(|tool| writes(**tool)) else {
        return;
    };
    linter.findings.on_tool(
        write,
        Rule::ScopeMixedRisk,
        write.operation.locate("scope"),
        format!(
            "`{scope}` covers both `{}`, which reads, and `{}`, which writes",
            read.name(),
            write.name()
        ),
        "give the write its own scope",
    );
}

fn writes(tool: Tool<'_>) -> bool {
    if tool.terms().is_readonly {
        return false;
    }
    // A GET that is not readonly only because of its risk level is still no write.
    let method = tool.operation.method.as_str();
    let is_safe_method = matches!(method, "GET" | "HEAD" | "OPTIONS" | "QUERY");
    tool.declaration.readonly.is_some() || !is_safe_method
}

/// What is wrong with a scope's name.
struct Fault {
    /// Follows "the scope `name`".
    problem: &'static str,
    help: &'static str,
}

fn fault_in(scope: &str) -> Option<Fault> {
    // `order.bulk_read` has two segments, and the second has two words.
    let lower = scope.to_ascii_lowercase();
    let segments: Vec<Vec<&str>> = lower
        .split(['.', ':'])
        .map(|segment| segment.split(['_', '-']).collect())
        .collect();

    if segments.iter().any(|words| names_tenant(words)) {
        return Some(Fault {
            problem: "names a tenant",
            help: "use one scope for all tenants, and `bind` the tenant on the route",
        });
    }
    if segments.iter().flatten().any(|word| is_id(word)) {
        return Some(Fault {
            problem: "holds an id or an amount",
            help: "name the kind of action; ids are arguments, and amounts go in `approval.when`",
        });
    }
    if names_role(&segments) {
        return Some(Fault {
            problem: "names a role",
            help: "name the action; the business system checks roles",
        });
    }
    if segments.len() < 2 {
        return Some(Fault {
            problem: "is not dotted",
            help: "name the resource and the action, as in `order.read`",
        });
    }
    None
}

/// `tenant_acme` and `tenant42` do; `tenant_settings` does not.
fn names_tenant(words: &[&str]) -> bool {
    match words {
        ["tenant", name, ..] => !TENANT_TOPICS.contains(name),
        [word, ..] => word.starts_with("tenant") && digits_in(word) > 0,
        [] => false,
    }
}

/// `42` and `so1001` are; `v2` and `s3` are not.
fn is_id(word: &str) -> bool {
    let digits = digits_in(word);
    digits >= 4 || (digits >= 2 && digits == word.len())
}

fn digits_in(word: &str) -> usize {
    word.bytes().filter(u8::is_ascii_digit).count()
}

/// `order.read.admin` and `order.read.as_admin` do. In `admin.create`, the role is the resource.
fn names_role(segments: &[Vec<&str>]) -> bool {
    for (index, words) in segments.iter().enumerate() {
        let is_resource = index + 2 == segments.len() || segments.len() == 1;
        let role = match words.as_slice() {
            [word] if !is_resource => word,
            ["role" | "as" | "for" | "by", word] | [word, "only" | "role"] => word,
            _ => continue,
        };
        if ROLES.contains(role) {
            return true;
        }
    }
    false
}
