//! A route's tools as the result of MCP's `tools/list`.

use std::io::{self, Write};

use serde_json::{Value, json};

use super::adapt;
use super::governance::governance;
use super::rendered::{Losses, Tally, description};
use super::stream::Frame;
use super::vast::{InputSchemas, WithShared};
use crate::acc::Risk;
use crate::exposure::Offer;
use crate::project::Project;

const SCHEMA_KEY: &str = "inputSchema";

pub(super) fn write(
    project: &Project,
    offers: &[Offer<'_>],
    out: &mut dyn Write,
) -> io::Result<Tally> {
    let schemas = InputSchemas::new(project, adapt::for_mcp);
    let frame = Frame::around(offers, mcp_list);
    let mut list = frame.open(out)?;
    list.add_each(offers, |offer| {
        let schema = schemas.of(offer);
        let entry = WithShared {
            value: &entry(offer, schema.top),
            schema_at: &[SCHEMA_KEY],
            shared: &schema.shared,
        };
        frame.written(&entry, Losses::default())
    })?;
    list.close()
}

pub fn mcp_list(tools: Vec<Value>) -> Value {
    // The list depends on who asks, so no shared cache may keep it.
    let mut list = json!({"resultType": "complete", "ttlMs": 0, "cacheScope": "private"});
    list["tools"] = tools.into();
    list
}

/// One entry of a `tools/list` result.
#[cfg(feature = "gateway")]
pub fn mcp_tool(offer: &Offer<'_>) -> Value {
    let mut schema = offer.input_schema();
    adapt::for_mcp(&mut schema);
    entry(offer, schema)
}

fn entry(offer: &Offer<'_>, mut schema: Value) -> Value {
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
    tool[SCHEMA_KEY] = schema;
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
