//! Tells the ledger whether the answer to a write reached the caller's connection.

use std::io::{self, IoSlice};
use std::pin::Pin;
use std::sync::{Arc, Mutex, PoisonError};
use std::task::{Context, Poll, ready};

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::TcpStream;

use super::edition::Served;
use crate::gateway::ledger::{self, Receipt};

/// A write's success, on its way to the caller. If it is dropped before it is written, it is lost.
pub(super) struct Success {
    served: Arc<Served>,
    call: String,
    /// The caller cannot have read it before this time.
    ready_at: i64,
    receipt: Receipt,
}

impl Success {
    pub fn new(served: Arc<Served>, call: String) -> Success {
        Success {
            served,
            call,
            ready_at: ledger::now(),
            receipt: Receipt::Lost,
        }
    }
}

impl Drop for Success {
    fn drop(&mut self) {
        let call = std::mem::take(&mut self.call);
        tokio::spawn(self.served.gateway.note_delivery(call, self.receipt));
    }
}

/// The success in the response that a connection is about to write. It writes one at a time.
#[derive(Clone, Default)]
pub(super) struct Outbox(Arc<Mutex<Option<Success>>>);

impl Outbox {
    /// Call it last, so that the response is the next thing that the connection writes.
    pub fn put(&self, success: Success) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = Some(success);
    }

    fn take(&self) -> Option<Success> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).take()
    }
}

/// A socket that confirms its outbox each time that all has been written to it.
pub(super) struct Confirming<'a> {
    pub stream: &'a mut TcpStream,
    pub outbox: Outbox,
}

impl AsyncRead for Confirming<'_> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_read(context, buffer)
    }
}

impl AsyncWrite for Confirming<'_> {
    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        ready!(Pin::new(&mut self.stream).poll_flush(context))?;
        if let Some(mut success) = self.outbox.take() {
            let at = success.ready_at;
            success.receipt = Receipt::Told { at };
        }
        Poll::Ready(Ok(()))
    }

    fn poll_write(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.stream).poll_write(context, bytes)
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        slices: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.stream).poll_write_vectored(context, slices)
    }

    fn is_write_vectored(&self) -> bool {
        self.stream.is_write_vectored()
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(context)
    }
}
