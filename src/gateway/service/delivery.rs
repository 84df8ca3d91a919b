//! An answer on its way out: it has a deadline, and the ledger learns whether it was written.

use std::io::{self, IoSlice};
use std::pin::Pin;
use std::sync::{Arc, Mutex, PoisonError};
use std::task::{Context, Poll, ready};
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::TcpStream;
use tokio::time::{Sleep, sleep};

use super::edition::Served;
use super::throttle::Place;
use crate::gateway::ledger::{self, Receipt};

const WRITE_TIME: Duration = Duration::from_secs(30);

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

    fn confirm(mut self) {
        self.receipt = Receipt::Told { at: self.ready_at };
    }
}

/// The ledger is told here, so that no path can leave it out.
impl Drop for Success {
    fn drop(&mut self) {
        let call = std::mem::take(&mut self.call);
        tokio::spawn(self.served.gateway.note_delivery(call, self.receipt));
    }
}

/// What lasts until a response has been written.
pub(super) struct Outgoing {
    /// A request whose answer is not read still counts as running.
    pub _place: Place,
    pub success: Option<Success>,
}

/// Holds the [`Outgoing`] of a connection's next response. A connection writes one at a time.
#[derive(Clone, Default)]
pub(super) struct Outbox(Arc<Mutex<Option<Outgoing>>>);

impl Outbox {
    /// Call it last, so that the response is the next thing that the connection writes.
    pub fn put(&self, outgoing: Outgoing) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = Some(outgoing);
    }

    /// The same, for a response that tells of no write.
    pub fn keep(&self, place: Place) {
        self.put(Outgoing {
            _place: place,
            success: None,
        });
    }

    fn take(&self) -> Option<Outgoing> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).take()
    }
}

/// A socket that empties its outbox each time that all has been written to it.
pub(super) struct Confirming<'a> {
    stream: &'a mut TcpStream,
    outbox: Outbox,
    /// Set from when a response first has to wait for its reader.
    deadline: Option<Pin<Box<Sleep>>>,
}

impl Confirming<'_> {
    pub fn new(stream: &mut TcpStream, outbox: Outbox) -> Confirming<'_> {
        Confirming {
            stream,
            outbox,
            deadline: None,
        }
    }

    fn unless_late(
        &mut self,
        written: Poll<io::Result<usize>>,
        context: &mut Context<'_>,
    ) -> Poll<io::Result<usize>> {
        if written.is_ready() {
            return written;
        }
        let deadline = self
            .deadline
            .get_or_insert_with(|| Box::pin(sleep(WRITE_TIME)));
        ready!(deadline.as_mut().poll(context));
        Poll::Ready(Err(io::ErrorKind::TimedOut.into()))
    }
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
        self.deadline = None;
        if let Some(outgoing) = self.outbox.take()
            && let Some(success) = outgoing.success
        {
            success.confirm();
        }
        Poll::Ready(Ok(()))
    }

    fn poll_write(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        let written = Pin::new(&mut self.stream).poll_write(context, bytes);
        self.unless_late(written, context)
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        slices: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        let written = Pin::new(&mut self.stream).poll_write_vectored(context, slices);
        self.unless_late(written, context)
    }

    fn is_write_vectored(&self) -> bool {
        self.stream.is_write_vectored()
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(context)
    }
}
