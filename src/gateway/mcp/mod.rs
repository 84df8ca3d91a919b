//! The MCP server on standard input and output.

// Each group imports only from the groups above it.
mod exchanges;
mod message;
pub(super) mod results;

mod stdio;

use std::sync::Arc;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, Implementation, InitializeResult,
    ListToolsResult, PaginatedRequestParams, ServerCapabilities,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::Value;
use tokio_util::sync::CancellationToken;

use super::call::Visitor;
use super::ledger::{Address, Ledger, Receipt};
use super::route::{Common, Gateway, Known, Plan};
use super::{log, webhook};
use crate::decision::{Caller, Proposal};
use crate::diagnostic::{Failure, Result};
use crate::policy::SubjectMode;
use crate::project::Project;
use message::AS_WRITTEN;
use stdio::{Connection, Stdio};

pub struct Options<'a> {
    pub route: &'a str,
    pub caller: Caller,
    pub ledger: &'a Address,
    /// Whether a null stands for an argument that is left out, as under strict schemas.
    pub is_strict: bool,
}

/// Who is at the other end of the connection.
struct Client {
    /// Who each call is made for.
    visitor: Visitor,
    /// Whether its model is given strict schemas, and so sends null for what it leaves out.
    is_strict: bool,
}

/// One connection to one agent.
struct Server {
    connection: Arc<Connection>,
    client: Client,
}

fn internal(error: impl ToString) -> ErrorData {
    ErrorData::internal_error(error.to_string(), None)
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
        let list = results::tool_list(&self.connection.gateway.plan);
        serde_json::from_str(&list.to_string()).map_err(internal)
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
        let visitor = self.client.visitor.clone();

        // A task of its own, so that nothing can cut a write off before its outcome is recorded.
        let call = self.connection.tasks.spawn(async move {
            let Connection {
                gateway, exchanges, ..
            } = &*connection;
            let answer = gateway
                .call(&visitor, &request.name, proposal, &waiting)
                .await;
            if answer.awaits_delivery
                && let Some(write) = &answer.call
                && !exchanges.note_write(&id, write)
            {
                gateway.note_delivery(write.clone(), Receipt::Lost).await;
            }
            answer
        });
        let result = results::call_result(call.await.map_err(internal)?);
        let result: CallToolResult = serde_json::from_value(result).map_err(internal)?;
        Ok(result.into())
    }
}

/// Serves one route to one caller on standard input and output, until the input ends.
pub fn serve(project: Arc<Project>, options: Options<'_>) -> Result<()> {
    let caller = options.caller;
    let common = Arc::new(Common::new(project)?);
    let route = common.decider.route_for(options.route, &caller)?.clone();
    let has_subject = caller.subject.is_some();
    if route.subject == SubjectMode::Required && !has_subject {
        let message = format!("route `{}` needs a subject", route.name);
        return Err(Failure::new(
            message,
            "pass `--subject ID`, with the id of the user that the agent acts for",
        ));
    }

    let plan = Plan::new(common, route, Known::ByHost { has_subject })?;
    let ledger = Arc::new(Ledger::create(options.ledger)?);
    for line in &plan.greeting {
        log::note(line);
    }
    let client = Client {
        visitor: Visitor {
            caller,
            ..Visitor::default()
        },
        is_strict: options.is_strict,
    };
    run(Gateway { plan, ledger }, client)
}

fn run(gateway: Gateway, client: Client) -> Result<()> {
    let runtime = super::runtime().map_err(stopped)?;
    let outcome = runtime.block_on(async {
        let connection = Arc::new(Connection::new(gateway));
        let is_over = CancellationToken::new();
        let posting = tokio::spawn(post_notices(connection.clone(), is_over.clone()));
        let outcome = converse(connection.clone(), client).await;
        connection.tasks.close();
        connection.tasks.wait().await;
        is_over.cancel();
        _ = posting.await;
        outcome
    });
    // A read of standard input cannot be interrupted, so it is not waited for.
    runtime.shutdown_background();
    outcome
}

/// Its last round comes after the last call, since a process may live for only one.
async fn post_notices(connection: Arc<Connection>, is_over: CancellationToken) {
    let Gateway { plan, ledger } = &connection.gateway;
    let Some(webhook) = &plan.common.webhook else {
        return;
    };
    loop {
        let ended = tokio::time::timeout(webhook::ROUND, is_over.cancelled()).await;
        webhook.post_what_is_due(ledger).await;
        if ended.is_ok() {
            return;
        }
    }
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
