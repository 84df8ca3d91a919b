//! A route's tools as the result of MCP's `tools/list`.

use serde_json::{Value, json};

use super::adapt;
use super::governance::governance;
use super::rendered::{Rendered, description};
use crate::acc::Risk;
use crate::exposure::Offer;

pub(super) fn render(offers: &[Offer<'_>]) -> Rendered {
    Rendered::of(offers.iter().map(mcp_tool).collect(), mcp_list)
}

pub fn mcp_list(tools: Vec<Value>) -> Value {
    // The list depends on who asks, so no shared cache may keep it.
    let mut list = json!({"resultType": "complete", "ttlMs": 0, "cacheScope": "private"});
    list["tools"] = tools.into();
    list
}

/// One entry of a `tools/list` result.
pub fn mcp_tool(offer: &Offer<'_>) -> Value {
    let mut schema = offer.input_schema();
    adapt::for_mcp(&mut schema);
    let examples = offer.examples();
    if !examples.is_empty() {
        schema["examples"] = examples.into();
    }

    let mut governance = json!(governance(offer));
    governance["scope"] = offer.contract.terms.scope.as_str().into();

    let mut tool = json!({"name": offer.name()});
    if let Some(title) = &offer.contract.text.title {
        tool["title"] = title.as_str().into();
    }
    tool["description"] = description(offer).into();
    tool["inputSchema"] = schema;
    tool["annotations"] = hints(offer);
    tool["_meta"] = json!({"acc-reach/governance": governance});
    tool
}

fn hints(offer: &Offer<'_>) -> Value {
    let terms = &offer.contract.terms;
    // ACC has no field for "only adds". So a write counts as destructive unless it is of low risk,
    // never needs approval, and has a method that neither replaces nor removes.
    let overwrites = matches!(terms.endpoint.method.as_str(), "PUT" | "DELETE");
    let is_harmless = !overwrites && terms.risk == Risk::Low && offer.approval_summary().is_none();
    json!({
        "readOnlyHint": terms.is_readonly,
        "destructiveHint": !terms.is_readonly && !is_harmless,
        "idempotentHint": terms.is_idempotent || terms.is_readonly,
        "openWorldHint": true,
    })
}
