//! Parameters that would make a model hold a credential.

use super::Linter;
use crate::catalog::Tool;
use crate::contract::{Argument, without_x};
use crate::diagnostic::Rule;
use crate::openapi::Place;
use crate::{meaning, schema, text};

pub(super) fn check(linter: &mut Linter<'_>) {
    for tool in linter.project.catalog.tools() {
        for argument in &tool.arguments().list {
            let Some(input) = &argument.input else {
                continue;
            };
            if is_credential(argument.place, input) && is_asked_for(linter, tool, argument) {
                report(linter, tool, argument, input);
            }
        }
    }
}

fn report(linter: &mut Linter<'_>, tool: Tool<'_>, argument: &Argument, input: &str) {
    let tree = &tool.operation.spec.tree;
    let schemes = match tree.root().get("swagger") {
        Some(_) => "securityDefinitions",
        None => "components.securitySchemes",
    };
    let place = argument.place.name();
    linter.findings.on_tool(
        tool,
        Rule::CredentialArgument,
        tool.locate_argument(argument),
        format!("the model would have to supply `{input}`, which looks like a credential"),
        format!(
            "to withhold it, add `{{type: apiKey, in: {place}, name: {input}}}` under `{schemes}`"
        ),
    );
}

fn is_credential(place: Place, input: &str) -> bool {
    if !matches!(place, Place::Header | Place::Query) {
        return false;
    }
    let name = text::fold(without_x(input));
    if meaning::is_credential(&name) {
        return true;
    }
    // Vendors put their own name before a header's token, as in `X-Vault-Token`.
    match name.strip_suffix("token") {
        Some(owner) => place == Place::Header && !meaning::is_harmless_token(owner),
        None => false,
    }
}

/// Whether the argument is required, takes free text, and is left to the model on some route.
fn is_asked_for(linter: &Linter<'_>, tool: Tool<'_>, argument: &Argument) -> bool {
    let arguments = tool.arguments();
    if !schema::requires(&arguments.schema.root, &argument.name) {
        return false;
    }

    // A `token` with `enum: [ETH, BTC]` is a choice, and no secret.
    let own_schema = arguments.schema_of(argument);
    let domain = tool.definitions().possible_at(own_schema, &[]);
    if domain.values.is_some() || !domain.types.contains(schema::Types::STRING) {
        return false;
    }

    let path = std::slice::from_ref(&argument.name);
    let usage = linter.usages.of(tool);
    !usage.is_some_and(|usage| usage.always_withholds(path))
}
