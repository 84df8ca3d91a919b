//! The MCP server on standard input and output.

use std::sync::Arc;
use std::time::Duration;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, Implementation, InitializeResult,
    ListToolsResult, PaginatedRequestParams, ServerCapabilities,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, DuplexStream};

use super::{Answer, Gateway};
use crate::decision::Proposal;
use crate::diagnostic::{Failure, Result, SourceFile};
use crate::manifest;
use crate::source::{Syntax, Tree};

const MAX_MESSAGE_BYTES: u64 = 32 << 20;
/// The one key of a call's arguments once [`protect_arguments`] has seen them.
const AS_WRITTEN: &str = "as_written";

struct Server {
    gateway: Arc<Gateway>,
    /// Cloned by each call while it runs, so that its count tells whether any does.
    running: Arc<()>,
}

/// rmcp keeps only the last of a repeated key, which the decision must see. So it gets the arguments as one string.
fn protect_arguments(message: String) -> String {
    let source = SourceFile::new(String::new(), Default::default(), message);
    let tree = Tree::parse(&source, Syntax::Json).ok();
    let call = tree
        .as_ref()
        .map(Tree::root)
        .filter(|root| root.text_at("method") == Some("tools/call"));
    let mut message = source.text.clone();
    if let Some(arguments) = call
        .and_then(|call| call.get("params")?.get("arguments"))
        .filter(|arguments| !arguments.is_null())
    {
        message.replace_range(
            arguments.location().span,
            &json!({AS_WRITTEN: arguments.written()}).to_string(),
        );
    }
    message
}

/// Copies standard input to the server, and at its end lets the calls that are running finish.
async fn relay(mut server: DuplexStream, running: Arc<()>) -> std::io::Result<()> {
    let mut input = BufReader::new(tokio::io::stdin());
    loop {
        let mut line: Vec<u8> = Vec::new();
        let length = (&mut input)
            .take(MAX_MESSAGE_BYTES)
            .read_until(b'\n', &mut line)
            .await?;
        if length == 0 || length as u64 == MAX_MESSAGE_BYTES {
            break;
        }
        let line = String::from_utf8(line).map_or_else(
            |error| error.into_bytes(),
            |text| protect_arguments(text).into_bytes(),
        );
        server.write_all(&line).await?;
    }
    // One for the relay and one for the server.
    const IDLE: usize = 2;
    loop {
        tokio::time::sleep(Duration::from_millis(20)).await;
        if Arc::strong_count(&running) <= IDLE {
            return Ok(());
        }
    }
}

fn internal(error: impl ToString) -> ErrorData {
    ErrorData::internal_error(error.to_string(), None)
}

fn result(answer: Answer) -> Result<CallToolResult, ErrorData> {
    let mut meta = json!({"acc-reach/decision": answer.verdict});
    [
        ("acc-reach/approval", answer.approval),
        ("acc-reach/call", answer.call),
    ]
    .into_iter()
    .filter_map(|(key, id)| Some((key, id?)))
    .for_each(|(key, id)| meta[key] = id.into());
    let result = json!({"resultType": "complete", "content": [{"type": "text", "text": answer.text}], "isError": answer.is_error, "_meta": meta});
    serde_json::from_value(result).map_err(internal)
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
        let tools: Vec<Value> = self
            .gateway
            .judges
            .values()
            .map(|judge| manifest::mcp_tool(&judge.offer))
            .collect();
        serde_json::from_str(&manifest::mcp_list(tools).to_string()).map_err(internal)
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let written = request
            .arguments
            .as_ref()
            .map_or(Some("{}"), |arguments| arguments.get(AS_WRITTEN)?.as_str());
        let (proposal, gateway, running) = (
            Proposal::from_text(written.unwrap_or_default()),
            self.gateway.clone(),
            self.running.clone(),
        );
        // A task of its own, so that a client which cancels cannot cut a write off before its outcome is recorded.
        let call = tokio::spawn(async move {
            let answer = gateway.call(&request.name, proposal).await;
            drop(running);
            answer
        });
        result(call.await.map_err(internal)?).map(CallToolResponse::from)
    }
}

pub(super) fn run(gateway: Gateway) -> Result<()> {
    let fail = |cause: String| {
        Failure::new(
            format!("the MCP server stopped: {cause}"),
            "start `reach serve` from an MCP client",
        )
    };
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .thread_stack_size(crate::threads::STACK_BYTES)
        .enable_all()
        .build()
        .map_err(|error| fail(error.to_string()))?;
    let server = Server {
        gateway: Arc::new(gateway),
        running: Arc::new(()),
    };
    let outcome = runtime.block_on(async {
        let (relayed, input) = tokio::io::duplex(1 << 16);
        tokio::spawn(relay(relayed, server.running.clone()));
        match server.serve((input, tokio::io::stdout())).await {
            Ok(service) => service
                .waiting()
                .await
                .map(drop)
                .map_err(|error| fail(error.to_string())),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(fail(error.to_string())),
        }
    });
    // A read of standard input cannot be interrupted, so it is not waited for.
    runtime.shutdown_background();
    outcome
}
