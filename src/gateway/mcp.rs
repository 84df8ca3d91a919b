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

use super::Gateway;
use super::answer::Answer;
use crate::decision::{Caller, Proposal};
use crate::diagnostic::{Failure, Result, SourceFile};
use crate::manifest;
use crate::source::{Syntax, Tree};

const MAX_MESSAGE_BYTES: u64 = 32 << 20;
/// The one key of a call's arguments once [`protect_arguments`] has seen them.
const AS_WRITTEN: &str = "as_written";

/// One connection to one agent.
struct Server {
    gateway: Arc<Gateway>,
    /// Who each call on this connection is made for.
    caller: Caller,
    /// Cloned by each call while it runs, so that its count tells whether any does.
    running: Arc<()>,
}

/// rmcp keeps only the last of a repeated key, which the decision must see. So the arguments of a
/// call reach it as one string.
fn protect_arguments(message: String) -> String {
    let source = SourceFile::new(String::new(), Default::default(), message);
    let mut message = source.text.clone();
    if let Ok(tree) = Tree::parse(&source, Syntax::Json)
        && tree.root().text_at("method") == Some("tools/call")
        && let Some(params) = tree.root().get("params")
        && let Some(arguments) = params.get("arguments")
        && !arguments.is_null()
    {
        let protected = json!({AS_WRITTEN: arguments.written()});
        message.replace_range(arguments.location().span, &protected.to_string());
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
        let line = match String::from_utf8(line) {
            Ok(text) => protect_arguments(text).into_bytes(),
            Err(error) => error.into_bytes(),
        };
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
    if let Some(id) = answer.approval {
        meta["acc-reach/approval"] = id.into();
    }
    if let Some(id) = answer.call {
        meta["acc-reach/call"] = id.into();
    }
    let result = json!({
        "resultType": "complete",
        "content": [{"type": "text", "text": answer.text}],
        "isError": answer.is_error,
        "_meta": meta,
    });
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
        let offers = self.gateway.offers(&self.caller);
        let tools: Vec<Value> = offers.iter().map(manifest::mcp_tool).collect();
        serde_json::from_str(&manifest::mcp_list(tools).to_string()).map_err(internal)
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let written = match &request.arguments {
            Some(arguments) => arguments.get(AS_WRITTEN).and_then(Value::as_str),
            None => Some("{}"),
        };
        let proposal = Proposal::from_text(written.unwrap_or_default());
        let gateway = self.gateway.clone();
        let caller = self.caller.clone();
        let running = self.running.clone();
        // A task of its own, so that a client which cancels cannot cut a write off before its
        // outcome is recorded.
        let call = tokio::spawn(async move {
            let answer = gateway.call(&caller, &request.name, proposal).await;
            drop(running);
            answer
        });
        result(call.await.map_err(internal)?).map(CallToolResponse::from)
    }
}

pub(super) fn run(gateway: Gateway, caller: Caller) -> Result<()> {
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
        caller,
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
