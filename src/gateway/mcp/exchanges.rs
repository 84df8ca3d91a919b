//! A connection's requests: which are still to be answered, and which answers the client got.

use std::collections::{HashMap, VecDeque};
use std::sync::{Mutex, MutexGuard, PoisonError};

use rmcp::model::RequestId;

use crate::gateway::Cancellation;

/// A client whose timeout fires as the answer arrives cancels it late, and drops the answer.
const REMEMBERED_ANSWERS: usize = 1000;

#[derive(Default)]
pub(super) struct Exchanges(Mutex<State>);

#[derive(Default)]
struct State {
    open: HashMap<RequestId, Exchange>,
    /// The latest answers that told of a write's success, oldest first.
    answered: VecDeque<AnsweredWrite>,
}

/// A request that is neither answered nor cancelled.
#[derive(Default)]
struct Exchange {
    cancellation: Cancellation,
    /// The ledger's id of the write whose success the answer tells of.
    write: Option<String>,
}

struct AnsweredWrite {
    request: RequestId,
    write: String,
}

impl Exchanges {
    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// False if a request with this id is still open.
    pub fn open(&self, id: &RequestId) -> bool {
        let mut state = self.state();
        if state.open.contains_key(id) {
            return false;
        }
        state.answered.retain(|earlier| earlier.request != *id);
        state.open.insert(id.clone(), Exchange::default());
        true
    }

    pub fn are_all_closed(&self) -> bool {
        self.state().open.is_empty()
    }

    /// None if the request was cancelled before its handler began.
    pub fn cancellation(&self, id: &RequestId) -> Option<Cancellation> {
        Some(self.state().open.get(id)?.cancellation.clone())
    }

    /// Notes that the answer to `id` tells of a write's success. False if it has been cancelled.
    pub fn note_write(&self, id: &RequestId, write: &str, own: &Cancellation) -> bool {
        match self.state().open.get_mut(id) {
            Some(exchange) if !own.is_cancelled() => {
                exchange.write = Some(write.to_owned());
                true
            }
            Some(_) | None => false,
        }
    }

    /// Gives the write whose success the client will now never read, if there is one.
    pub fn cancel(&self, id: &RequestId) -> Option<String> {
        let mut state = self.state();
        if let Some(exchange) = state.open.remove(id) {
            exchange.cancellation.cancel();
            return exchange.write;
        }
        let index = state.answered.iter().position(|it| it.request == *id)?;
        Some(state.answered.remove(index)?.write)
    }

    /// Closes a request just before its answer is written, since the client may then use its id
    /// again. Gives the write that the answer tells of, if there is one.
    pub fn close(&self, id: &RequestId) -> Option<String> {
        let mut state = self.state();
        let write = state.open.remove(id)?.write?;
        if state.answered.len() == REMEMBERED_ANSWERS {
            state.answered.pop_front();
        }
        state.answered.push_back(AnsweredWrite {
            request: id.clone(),
            write: write.clone(),
        });
        Some(write)
    }
}
