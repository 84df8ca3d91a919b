//! Standard input and output as a transport that knows which answers reached the client.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use rmcp::RoleServer;
use rmcp::model::{
    ClientJsonRpcMessage, ClientNotification, ErrorCode, JsonRpcMessage, ServerJsonRpcMessage,
};
use rmcp::transport::Transport;
use serde_json::json;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, Stdout};
use tokio::sync::{Mutex, mpsc};
use tokio_util::task::TaskTracker;

use super::exchanges::Exchanges;
use super::message::{self, Incoming};
use crate::gateway::ledger::{self, Receipt};
use crate::gateway::log;
use crate::gateway::route::Gateway;

const MAX_MESSAGE_BYTES: u64 = 32 << 20;

/// What the reader, the writer and the handlers of one connection share.
pub(super) struct Connection {
    pub gateway: Gateway,
    pub exchanges: Exchanges,
    /// Calls and answers, which must run to their ends before the process does.
    pub tasks: TaskTracker,
    output: Mutex<Stdout>,
    /// Whether an answer could not be written.
    is_deaf: AtomicBool,
}

pub(super) struct Stdio {
    connection: Arc<Connection>,
    messages: mpsc::Receiver<ClientJsonRpcMessage>,
}

impl Stdio {
    pub fn start(connection: Arc<Connection>) -> Stdio {
        let (sender, messages) = mpsc::channel(16);
        tokio::spawn(connection.clone().read_input(sender));
        Stdio {
            connection,
            messages,
        }
    }
}

impl Transport<RoleServer> for Stdio {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        // A task of its own, since rmcp may drop this future with half a line written.
        let connection = self.connection.clone();
        let sending = self.connection.tasks.spawn(connection.send(message));
        async move { sending.await? }
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        self.messages.recv().await
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Connection {
    pub fn new(gateway: Gateway) -> Connection {
        Connection {
            gateway,
            exchanges: Exchanges::default(),
            tasks: TaskTracker::new(),
            output: Mutex::new(tokio::io::stdout()),
            is_deaf: AtomicBool::new(false),
        }
    }

    /// The end of the input cancels nothing, so the server learns of it once all is answered.
    async fn read_input(self: Arc<Self>, server: mpsc::Sender<ClientJsonRpcMessage>) {
        let mut input = BufReader::new(tokio::io::stdin());
        loop {
            let mut line: Vec<u8> = Vec::new();
            let mut limited = (&mut input).take(MAX_MESSAGE_BYTES);
            let Ok(length @ 1..) = limited.read_until(b'\n', &mut line).await else {
                break;
            };
            if self.is_deaf.load(Ordering::SeqCst) {
                break;
            }
            if length as u64 == MAX_MESSAGE_BYTES {
                let refusal = message::unreadable(&line, "the message is over 32 MiB");
                self.pass_on(refusal, &server).await;
                break;
            }
            self.pass_on(message::read(&line), &server).await;
        }
        while !self.exchanges.are_all_closed() {
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
    }

    async fn pass_on(&self, incoming: Incoming, server: &mpsc::Sender<ClientJsonRpcMessage>) {
        let message = match incoming {
            Incoming::Message(message) => *message,
            Incoming::Refused(answer) => return self.refuse(answer).await,
            Incoming::Ignored => return,
        };

        if let JsonRpcMessage::Request(request) = &message
            && !self.exchanges.open(&request.id)
        {
            let id = json!(request.id).to_string();
            let why = "a request with this id is still running, or was cancelled";
            let answer = message::error_line(&id, ErrorCode::INVALID_REQUEST, why);
            return self.refuse(answer).await;
        }

        // The ledger is told before the next line is read, since that may be the retry.
        if let JsonRpcMessage::Notification(notice) = &message
            && let ClientNotification::CancelledNotification(cancelled) = &notice.notification
            && let Some(id) = &cancelled.params.request_id
            && let Some(write) = self.exchanges.cancel(id)
        {
            self.gateway.note_delivery(write, Receipt::Lost).await;
        }
        _ = server.send(message).await;
    }

    async fn send(self: Arc<Self>, message: ServerJsonRpcMessage) -> io::Result<()> {
        let id = match &message {
            JsonRpcMessage::Response(response) => Some(&response.id),
            JsonRpcMessage::Error(error) => error.id.as_ref(),
            JsonRpcMessage::Request(_) | JsonRpcMessage::Notification(_) => None,
        };
        let write = id.and_then(|id| self.exchanges.close(id));

        let at = ledger::now();
        let written = self.write_line(serde_json::to_string(&message)?).await;
        if let Some(write) = write {
            let receipt = match written {
                Ok(()) => Receipt::Told { at },
                Err(_) => Receipt::Lost,
            };
            self.gateway.note_delivery(write, receipt).await;
        }
        written
    }

    /// A client that no longer reads has no use for the answer.
    async fn refuse(&self, answer: String) {
        _ = self.write_line(answer).await;
    }

    async fn write_line(&self, line: String) -> io::Result<()> {
        let mut output = self.output.lock().await;
        let mut written = output.write_all((line + "\n").as_bytes()).await;
        if written.is_ok() {
            written = output.flush().await;
        }
        if let Err(error) = &written
            && !self.is_deaf.swap(true, Ordering::SeqCst)
        {
            log::fault(&format!(
                "the client reads no answers, so no more calls are taken: {error}"
            ));
        }
        written
    }
}
