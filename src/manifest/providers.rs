//! The envelopes of MCP and the model providers.

use serde_json::{Value, json};

use super::adapt::adapt;
use super::strict::{self, RequestBudget};
use super::{Format, Losses, Rendered, native};
use crate::exposure::Offer;
use crate::schema::Validator;
use crate::value;

/// Some providers refuse an empty description.
fn description(offer: &Offer<'_>) -> String {
    let operation = offer.tool.operation;
    Some(offer.tool.interface.description.clone())
        .filter(|text| !text.is_empty())
        .unwrap_or_else(|| format!("{} {}", operation.method, operation.path))
}

/// One entry of a `tools/list` result.
pub fn mcp_tool(offer: &Offer<'_>) -> Value {
    let (mut schema, examples, interface) =
        (offer.input_schema(), offer.examples(), offer.tool.interface);
    adapt(&mut schema, Format::Mcp, &mut |_| {});
    if !examples.is_empty() {
        schema["examples"] = examples.into();
    }
    let mut governance = json!(native::governance(offer));
    governance["scope"] = offer.tool.declaration.scope.as_str().into();
    let mut tool = json!({"name": offer.tool.name()});
    if let Some(summary) = &interface.summary {
        tool["title"] = summary.as_str().into();
    }
    tool["description"] = description(offer).into();
    tool["inputSchema"] = schema;
    tool["annotations"] = json!({
        "readOnlyHint": interface.is_readonly,
        // ACC has no field for "only adds", so a write counts as destructive unless its risk is low.
        "destructiveHint": !interface.is_readonly && (interface.risk != crate::acc::Risk::Low || offer.approval_summary().is_some()),
        "idempotentHint": offer.tool.declaration.is_idempotent || interface.is_readonly,
        "openWorldHint": true,
    });
    tool["_meta"] = json!({"acc-reach/governance": governance});
    tool
}

pub fn mcp_list(tools: Vec<Value>) -> Value {
    // The list depends on who asks, so no shared cache may keep it.
    let mut list = json!({"resultType": "complete", "ttlMs": 0, "cacheScope": "private"});
    list["tools"] = tools.into();
    list
}

/// Reports the safeguards that a format has no place for.
fn note_governance(offer: &Offer<'_>, losses: &mut Losses) {
    let lost = [
        (
            offer.approval_summary().is_some(),
            "this format cannot carry approval rules, so decide each call with `reach check`",
        ),
        (
            !offer.bound.is_empty(),
            "this format cannot carry bound inputs, so the host must fill them in",
        ),
        (
            offer.tool.declaration.rate_limit.is_some(),
            "this format cannot carry rate limits",
        ),
        (
            offer.tool.declaration.is_sensitive,
            "this format cannot mark values as sensitive",
        ),
    ];
    lost.into_iter()
        .filter(|(applies, _)| *applies)
        .for_each(|(_, what)| losses.add(what, offer.tool.name()));
}

fn provider_tool(
    offer: &Offer<'_>,
    format: Format,
    strict: Option<&mut RequestBudget>,
    losses: &mut Losses,
) -> Value {
    let (name, description, mut schema) =
        (offer.tool.name(), description(offer), offer.input_schema());
    note_governance(offer, losses);
    adapt(&mut schema, format, &mut |what| losses.add(what, name));
    let mut is_strict = false;
    match strict.map(|budget| strict::convert(&schema, format, budget)) {
        Some(Ok((converted, moved))) => {
            (schema, is_strict) = (converted, true);
            moved.iter().for_each(|keyword| {
                losses.add(
                    format!(
                        "strict mode has no `{keyword}` here, which `reach check` still enforces"
                    ),
                    name,
                )
            });
        }
        Some(Err(cause)) => losses.add(format!("not strict, because {cause}"), name),
        None => {}
    }
    let mut examples = offer.examples();
    if format != Format::Anthropic && !examples.is_empty() {
        losses.add("this format has no place for guidance examples", name);
    }
    match format {
        Format::OpenAi => {
            json!({"type": "function", "name": name, "description": description, "parameters": schema, "strict": is_strict})
        }
        Format::OpenAiChat => {
            json!({"type": "function", "function": {"name": name, "description": description, "parameters": schema, "strict": is_strict}})
        }
        Format::Gemini => {
            json!({"name": name, "description": description, "parametersJsonSchema": schema})
        }
        Format::Bedrock => {
            json!({"toolSpec": {"name": name, "description": description, "inputSchema": {"json": schema}}})
        }
        _ => {
            // One example that fails the schema as sent fails the whole request.
            examples.retain(|example| {
                !is_strict || Validator::standalone(schema.clone()).accepts(example)
            });
            let mut tool =
                json!({"name": name, "description": description, "input_schema": schema});
            let optional = [
                is_strict.then(|| ("strict", Value::Bool(true))),
                (!examples.is_empty()).then(|| ("input_examples", examples.into())),
            ];
            optional
                .into_iter()
                .flatten()
                .for_each(|(key, value)| tool[key] = value);
            tool
        }
    }
}

pub(super) fn render(
    offers: &[Offer<'_>],
    format: Format,
    is_strict: bool,
    losses: &mut Losses,
) -> Rendered {
    let mut budget = is_strict.then(RequestBudget::default);
    let entry = |offer: &Offer<'_>| {
        if format == Format::Mcp {
            mcp_tool(offer)
        } else {
            provider_tool(offer, format, budget.as_mut(), losses)
        }
    };
    let tools: Vec<Value> = offers.iter().map(entry).collect();
    let sizes = tools
        .iter()
        .map(|tool| serde_json::to_vec(tool).map_or(0, |bytes| bytes.len()))
        .collect();
    let (mut list, is_empty) = (Value::Null, tools.is_empty());
    match format {
        Format::Mcp => list = mcp_list(tools),
        Format::Bedrock => list["tools"] = tools.into(),
        Format::Gemini if !is_empty => {
            list["functionDeclarations"] = tools.into();
            list = Value::Array(vec![list]);
        }
        _ => list = tools.into(),
    }
    Rendered {
        text: value::pretty(&list),
        sizes,
    }
}
