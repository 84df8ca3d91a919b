//! What the server answers, in either transport.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};

use crate::gateway::answer::Answer;
use crate::gateway::route::Plan;
use crate::gateway::upstream::Content;
use crate::manifest;

pub(in crate::gateway) fn tool_list(plan: &Plan) -> Value {
    manifest::mcp_list(plan.offers().iter().map(manifest::mcp_tool).collect())
}

pub(in crate::gateway) fn call_result(answer: Answer) -> Value {
    let mut meta = json!({"acc-reach/decision": answer.verdict, "acc-reach/reasons": answer.codes});
    if let Some(id) = &answer.approval {
        meta["acc-reach/approval"] = json!(id);
    }
    if let Some(id) = &answer.call {
        meta["acc-reach/call"] = json!(id);
    }
    let call = answer.call.unwrap_or_default();
    let content = answer.content.into_iter().map(|one| item(one, &call));
    json!({
        "resultType": "complete",
        "content": Vec::from_iter(content),
        "isError": answer.is_error,
        "_meta": meta,
    })
}

fn item(content: Content, call: &str) -> Value {
    match content {
        Content::Text(text) => json!({"type": "text", "text": text}),
        Content::Image { media_type, bytes } => {
            json!({"type": "image", "mimeType": media_type, "data": STANDARD.encode(bytes)})
        }
        Content::Audio { media_type, bytes } => {
            json!({"type": "audio", "mimeType": media_type, "data": STANDARD.encode(bytes)})
        }
        Content::Binary { media_type, bytes } => {
            // The request's own URL would tell the model the upstream and the bound inputs.
            let uri = format!("reach://calls/{call}");
            let blob = STANDARD.encode(bytes);
            let resource = json!({"uri": uri, "mimeType": media_type, "blob": blob});
            json!({"type": "resource", "resource": resource})
        }
    }
}
