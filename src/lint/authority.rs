//! Inputs with which a model could claim a tenant, a role or an approval.

use std::collections::BTreeSet;

use foldhash::HashMap;
use serde_json::Value;

use super::Linter;
use crate::catalog::Tool;
use crate::contract::{Argument, Naming, without_x};
use crate::diagnostic::Rule;
use crate::meaning::{APPROVALS, CLAIMS};
use crate::schema::{self, Definitions, Role};
use crate::text;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Claim {
    Tenant,
    Role,
    /// It is harmless on a tool that only reads.
    Approval,
}

/// An argument, or one of its own properties.
struct Input<'a> {
    argument: &'a Argument,
    /// The property's name, or else the argument's name in the spec.
    name: &'a str,
    is_property: bool,
}

pub(super) fn check(linter: &mut Linter<'_>) {
    let mut search = Search::default();
    for tool in linter.project.catalog.tools() {
        for input in search.inputs(tool) {
            if let Some(claim) = claim_in(input.name)
                && !(claim == Claim::Approval && tool.terms().is_readonly)
                && !is_bound(linter, tool, &input)
            {
                report(linter, tool, &input, claim);
            }
        }
    }
}

/// Finds the inputs that may claim something.
#[derive(Default)]
struct Search<'a> {
    /// By the address of a shared schema, since thousands of tools may use one.
    known: HashMap<*const Value, BTreeSet<&'a str>>,
}

impl<'a> Search<'a> {
    fn inputs(&mut self, tool: Tool<'a>) -> Vec<Input<'a>> {
        let mut inputs: Vec<Input<'_>> = Vec::new();
        for argument in &tool.arguments().list {
            if let Some(name) = &argument.input {
                inputs.push(Input {
                    argument,
                    name,
                    is_property: false,
                });
            }
            let own_schema = tool.arguments().schema_of(argument);
            for name in self.claiming_properties(tool.definitions(), own_schema) {
                inputs.push(Input {
                    argument,
                    name,
                    is_property: true,
                });
            }
        }
        inputs
    }

    /// Those that any branch of the schema declares.
    fn claiming_properties(
        &mut self,
        definitions: &'a Definitions,
        schema: &'a Value,
    ) -> BTreeSet<&'a str> {
        let mut names = BTreeSet::new();
        for (name, _) in schema::properties(schema) {
            if claim_in(name).is_some() {
                names.insert(name.as_str());
            }
        }
        if let Some(target) = definitions.target(schema) {
            let address = std::ptr::from_ref(target);
            if !self.known.contains_key(&address) {
                let found = self.claiming_properties(definitions, target);
                self.known.insert(address, found);
            }
            names.extend(&self.known[&address]);
        }
        for (_, role, branch) in schema::children(schema) {
            if role == Role::Describes {
                names.extend(self.claiming_properties(definitions, branch));
            }
        }
        names
    }
}

fn claim_in(name: &str) -> Option<Claim> {
    // `filter[tenant_id]` and `X-Is-Admin` claim as much as the plain names do.
    let last_step = name.rsplit(['.', '[']).find(|step| *step != "]");
    let folded = text::fold(without_x(last_step.unwrap_or(name)));

    if folded == "tenantid" {
        Some(Claim::Tenant)
    } else if CLAIMS.contains(&folded.as_str()) {
        Some(Claim::Role)
    } else if APPROVALS.contains(&folded.as_str()) {
        Some(Claim::Approval)
    } else {
        None
    }
}

/// Whether no route that sees the tool leaves the input to the model. If none sees it, whether any
/// would fill it in.
fn is_bound(linter: &Linter<'_>, tool: Tool<'_>, input: &Input<'_>) -> bool {
    let Some(usage) = linter.usages.of(tool) else {
        let routes = linter.project.policy.routes.iter();
        let mut binds = routes.flat_map(|route| &route.binds);
        let place = input.argument.place;
        return binds.any(|bind| Naming::Loose.matches(place, input.name, &bind.key));
    };

    let mut path = vec![input.argument.name.clone()];
    if input.is_property {
        path.push(input.name.to_owned());
    }
    usage.always_withholds(&path)
}

fn report(linter: &mut Linter<'_>, tool: Tool<'_>, input: &Input<'_>, claim: Claim) {
    let key = match &input.argument.input {
        Some(outer) if input.is_property => format!("{outer}.{}", input.name),
        _ => input.name.to_owned(),
    };
    let help = match claim {
        // YAML would read the brackets of `filter[tenant_id]` as a list.
        Claim::Tenant if input.name.contains('[') => {
            format!("add `bind: {{\"{key}\": tenant}}` to each route that sees it")
        }
        Claim::Tenant => format!("add `bind: {{{key}: tenant}}` to each route that sees it"),
        Claim::Role | Claim::Approval => {
            "mark it `readOnly`, or leave it out with a rule's `arguments`; \
             approval and roles must not come from the model"
                .to_owned()
        }
    };
    linter.findings.on_tool(
        tool,
        Rule::SelfAssertedAuthority,
        tool.locate_argument(input.argument),
        format!("the model would supply `{key}`, and could claim any value"),
        help,
    );
}
