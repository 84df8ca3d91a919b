//! Parameters that would make a model hold a credential.

use super::Linter;
use crate::catalog::{Argument, Tool, without_x};
use crate::diagnostic::Rule;
use crate::openapi::Place;
use crate::{schema, text};

/// A name that ends in one of these, without case or punctuation, is a credential's.
const ENDINGS: [&str; 27] = [
    "accesskey",
    "accesstoken",
    "admintoken",
    "apikey",
    "apitoken",
    "appkey",
    "apptoken",
    "authentication",
    "authkey",
    "authorization",
    "authtoken",
    "bearertoken",
    "bottoken",
    "credential",
    "credentials",
    "idtoken",
    "passphrase",
    "passwd",
    "password",
    "privatekey",
    "privatetoken",
    "refreshtoken",
    "secret",
    "secretkey",
    "securitytoken",
    "sessiontoken",
    "subscriptionkey",
];

/// Names that are a credential's only when they stand alone: `page_token` is none.
const WHOLE_NAMES: [&str; 5] = ["auth", "bearer", "jwt", "token", "usertoken"];

/// What a header's token can be for, other than signing in.
const OTHER_TOKENS: [&str; 10] = [
    "client",
    "continuation",
    "cursor",
    "idempotency",
    "lock",
    "next",
    "page",
    "pagination",
    "request",
    "sync",
];

pub(super) fn check(linter: &mut Linter<'_>) {
    for tool in linter.project.catalog.tools() {
        for argument in &tool.arguments().list {
            let Some(input) = &argument.input else {
                continue;
            };
            if !is_credential(argument.place, input) || !is_asked_for(linter, tool, argument) {
                continue;
            }
            let place = argument.place.name();
            linter.findings.on_tool(
                tool,
                Rule::CredentialArgument,
                tool.operation.spec.tree.locate(argument.at),
                format!("the model would have to supply `{input}`, which looks like a credential"),
                format!(
                    "declare it under `securitySchemes`, with `type: apiKey` and `in: {place}`, \
                     so that it is withheld"
                ),
            );
        }
    }
}

fn is_credential(place: Place, input: &str) -> bool {
    if !matches!(place, Place::Header | Place::Query) {
        return false;
    }
    let name = text::fold(without_x(input));
    if WHOLE_NAMES.contains(&name.as_str()) || ENDINGS.iter().any(|end| name.ends_with(end)) {
        return true;
    }
    // Vendors put their own name before a header's token, as in `X-Vault-Token`.
    place == Place::Header
        && name.ends_with("token")
        && !OTHER_TOKENS.iter().any(|word| name.contains(word))
}

/// Whether the argument is required, can hold text, and is left to the model on some route.
fn is_asked_for<'a>(linter: &Linter<'a>, tool: Tool<'a>, argument: &Argument) -> bool {
    let arguments = tool.arguments();
    let is_required =
        schema::names(&arguments.schema, "required").any(|name| name == argument.name);
    let domain = tool
        .definitions()
        .possible_at(arguments.schema_of(argument), &[]);
    if !is_required || !domain.types.overlaps(schema::Types::STRING) {
        return false;
    }
    let offers = linter.offers_of(tool);
    offers.is_empty()
        || offers
            .iter()
            .any(|offer| offer.arguments().any(|own| own.name == argument.name))
}
