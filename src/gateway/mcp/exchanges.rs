//! A connection's requests: which are still to be answered, and which answers the client got.

use std::collections::{HashMap, HashSet, VecDeque};
use std::sync::{Mutex, MutexGuard, PoisonError};

use rmcp::model::RequestId;

use crate::gateway::call::Waiting;

/// A client whose timeout fires as the answer arrives cancels it late, and drops the answer.
const REMEMBERED_ANSWERS: usize = 1000;

#[derive(Default)]
pub(super) struct Exchanges(Mutex<State>);

#[derive(Default)]
struct State {
    open: HashMap<RequestId, Exchange>,
    /// A handler may run on after its request is cancelled, so such an id is never taken again.
    cancelled: HashSet<RequestId>,
    /// The latest answers that told of a write's success, oldest first.
    answered: VecDeque<AnsweredWrite>,
}

/// A request that is neither answered nor cancelled.
struct Exchange {
    waiting: Waiting,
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

    /// False if a request with this id is still open, or was cancelled.
    pub fn open(&self, id: &RequestId) -> bool {
        let mut state = self.state();
        if state.open.contains_key(id) || state.cancelled.contains(id) {
            return false;
        }
        state.answered.retain(|earlier| earlier.request != *id);
        let exchange = Exchange {
            waiting: Waiting::begin(),
            write: None,
        };
        state.open.insert(id.clone(), exchange);
        true
    }

    pub fn are_all_closed(&self) -> bool {
        self.state().open.is_empty()
    }

    /// None if the request was cancelled before its handler began.
    pub fn waiting(&self, id: &RequestId) -> Option<Waiting> {
        Some(self.state().open.get(id)?.waiting.clone())
    }

    /// Notes that the answer to `id` tells of a write's success. False if it has been cancelled.
    pub fn note_write(&self, id: &RequestId, write: &str) -> bool {
        let mut state = self.state();
        let Some(exchange) = state.open.get_mut(id) else {
            return false;
        };
        exchange.write = Some(write.to_owned());
        true
    }

    /// Gives the write whose success the client will now never read, if there is one.
    pub fn cancel(&self, id: &RequestId) -> Option<String> {
        let mut state = self.state();
        if let Some(exchange) = state.open.remove(id) {
            exchange.waiting.cancel();
            state.cancelled.insert(id.clone());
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
