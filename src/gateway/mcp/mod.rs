//! The MCP server on standard input and output.

// Each group imports only from the groups above it.
mod exchanges;
mod message;

mod stdio;

use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, Implementation, InitializeResult,
    ListToolsResult, PaginatedRequestParams, ServerCapabilities,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::{Value, json};

use super::Gateway;
use super::answer::Answer;
use super::ledger::Receipt;
use super::upstream::Content;
use crate::decision::{Caller, Proposal};
use crate::diagnostic::{Failure, Result};
use crate::manifest;
use message::AS_WRITTEN;
use stdio::{Connection, Stdio};

/// Who is at the other end of the connection.
pub(super) struct Client {
    /// Who each call is made for.
    pub caller: Caller,
    /// Whether its model is given strict schemas, and so sends null for what it leaves out.
    pub is_strict: bool,
}

/// One connection to one agent.
struct Server {
    connection: Arc<Connection>,
    client: Client,
}

fn internal(error: impl ToString) -> ErrorData {
    ErrorData::internal_error(error.to_string(), None)
}

fn result(answer: Answer) -> Result<CallToolResult, ErrorData> {
    let mut meta = json!({"acc-reach/decision": answer.verdict, "acc-reach/reasons": answer.codes});
    if let Some(id) = &answer.approval {
        meta["acc-reach/approval"] = json!(id);
    }
    if let Some(id) = &answer.call {
        meta["acc-reach/call"] = json!(id);
    }
    let call = answer.call.unwrap_or_default();
    let content = answer.content.into_iter().map(|one| item(one, &call));
    let result = json!({
        "resultType": "complete",
        "content": Vec::from_iter(content),
        "isError": answer.is_error,
        "_meta": meta,
    });
    serde_json::from_value(result).map_err(internal)
}

fn item(content: Content, call: &str) -> Value {
    match content {
        Content::Text(text) => json!({"type": "text", "text": text}),
        Content::Image { media_type, bytes } => {
            json!({"type": "image", "mimeType": media_type, "data": STANDARD.encode(bytes)})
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

impl ServerHandler for Server {
    fn get_info(&self) -> InitializeResult {
        let info = InitializeResult::new(ServerCapabilities::builder().enable_tools().build());
        info.with_server_info(Implementation::new("reach", env!("CARGO_PKG_VERSION")))
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let offers = self.connection.gateway.offers(&self.client.caller);
        let tools: Vec<Value> = offers.iter().map(manifest::mcp_tool).collect();
        serde_json::from_str(&manifest::mcp_list(tools).to_string()).map_err(internal)
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let arguments = request.arguments.unwrap_or_default();
        let written = arguments.get(AS_WRITTEN).and_then(Value::as_str);
        let mut proposal = Proposal::from_text(written.unwrap_or_default());
        proposal.is_strict = self.client.is_strict;

        let id = context.id;
        let Some(waiting) = self.connection.exchanges.waiting(&id) else {
            return Err(internal("the call was cancelled"));
        };
        let connection = self.connection.clone();
        let caller = self.client.caller.clone();

        // A task of its own, so that nothing can cut a write off before its outcome is recorded.
        let call = self.connection.tasks.spawn(async move {
            let Connection {
                gateway, exchanges, ..
            } = &*connection;
            let answer = gateway
                .call(&caller, &request.name, proposal, &waiting)
                .await;
            if answer.awaits_delivery
                && let Some(write) = &answer.call
                && !exchanges.note_write(&id, write)
            {
                gateway.note_delivery(write.clone(), Receipt::Lost).await;
            }
            answer
        });
        result(call.await.map_err(internal)?).map(CallToolResponse::from)
    }
}

pub(super) fn run(gateway: Gateway, client: Client) -> Result<()> {
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .thread_stack_size(crate::threads::STACK_BYTES)
        .enable_all()
        .build()
        .map_err(stopped)?;
    let outcome = runtime.block_on(async {
        let connection = Arc::new(Connection::new(gateway));
        let outcome = converse(connection.clone(), client).await;
        connection.tasks.close();
        connection.tasks.wait().await;
        outcome
    });
    // A read of standard input cannot be interrupted, so it is not waited for.
    runtime.shutdown_background();
    outcome
}

async fn converse(connection: Arc<Connection>, client: Client) -> Result<()> {
    let transport = Stdio::start(connection.clone());
    let server = Server { connection, client };
    match server.serve(transport).await {
        Ok(service) => service.waiting().await.map(drop).map_err(stopped),
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        Err(error) => Err(stopped(error)),
    }
}

fn stopped(cause: impl std::fmt::Display) -> Failure {
    Failure::new(
        format!("the MCP server stopped: {cause}"),
        "start `reach serve` from an MCP client",
    )
}
