//! Keeps one caller from taking more than a share of the service.
//!
//! The counts are of this process alone. A route's `budget` is the limit that replicas share.

use std::collections::HashMap;
use std::num::NonZeroU32;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use axum::http::StatusCode;
use axum::http::header::RETRY_AFTER;
use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter};

use super::rejection::Rejection;
use crate::decision::Caller;
use crate::policy::GatewaySettings;

/// A caller who was quiet may make this many seconds' requests at once.
const BURST_SECONDS: u32 = 5;
const MAX_RUNNING: usize = 256;
/// Each of a reviewer's requests may read the whole backlog.
const MAX_RUNNING_FOR_REVIEWER: usize = 8;
const MAX_LARGE: usize = 8;

/// Whose requests are counted together.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Party {
    Agent(Caller),
    /// Apart from their agent, so that they can still refuse the calls of one that floods.
    Reviewer(Caller),
    /// Callers with no token cannot be told apart.
    AnyoneOn {
        route: String,
    },
}

/// Numbers of requests.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Load {
    running: usize,
    large: usize,
}

pub(super) struct Throttle {
    pub max_body_bytes: usize,
    rates: DefaultKeyedRateLimiter<Party>,
    loads: Mutex<HashMap<Party, Load>>,
}

/// One request's part of its caller's load, until it is dropped.
pub(super) struct Place {
    pub throttle: Arc<Throttle>,
    party: Party,
    own: Load,
}

impl Throttle {
    pub fn new(settings: &GatewaySettings) -> Throttle {
        // The limiter counts in nanoseconds, and no process takes more.
        let count = |number: u64| {
            let number = u32::try_from(number.min(100_000_000)).unwrap_or_default();
            NonZeroU32::new(number).unwrap_or(NonZeroU32::MIN)
        };
        let rate = settings.max_request_rate;
        let burst = rate.saturating_mul(BURST_SECONDS.into());
        Throttle {
            max_body_bytes: usize::try_from(settings.max_request_bytes).unwrap_or(usize::MAX),
            rates: RateLimiter::keyed(Quota::per_second(count(rate)).allow_burst(count(burst))),
            loads: Mutex::default(),
        }
    }

    pub fn enter(self: &Arc<Self>, party: Party) -> Result<Place, Rejection> {
        if self.rates.check_key(&party).is_err() {
            return Err(too_many("this caller makes too many requests a second"));
        }
        Ok(Place {
            throttle: self.clone(),
            party,
            own: Load::default(),
        })
    }

    pub fn forget_quiet_callers(&self) {
        self.rates.retain_recent();
    }

    fn loads(&self) -> MutexGuard<'_, HashMap<Party, Load>> {
        self.loads.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Place {
    pub fn is_large(&self) -> bool {
        self.own.large > 0
    }

    /// For a request whose body takes much memory or time.
    pub fn count_as_large(&mut self) -> Result<(), Rejection> {
        if self.is_large() {
            return Ok(());
        }
        let mut loads = self.throttle.loads();
        let load = loads.entry(self.party.clone()).or_default();
        load.large += 1;
        self.own.large += 1;
        if load.large > MAX_LARGE {
            return Err(too_many("this caller has too many large requests running"));
        }
        Ok(())
    }

    /// For a request that has arrived whole. One that trickles in takes no place from the others.
    pub fn start_running(&mut self) -> Result<(), Rejection> {
        let mut loads = self.throttle.loads();
        let load = loads.entry(self.party.clone()).or_default();
        load.running += 1;
        self.own.running += 1;
        let most = match self.party {
            Party::Agent(_) | Party::AnyoneOn { .. } => MAX_RUNNING,
            Party::Reviewer(_) => MAX_RUNNING_FOR_REVIEWER,
        };
        if load.running > most {
            return Err(too_many("this caller has too many requests running"));
        }
        Ok(())
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        let mut loads = self.throttle.loads();
        if let Some(load) = loads.get_mut(&self.party) {
            load.running -= self.own.running;
            load.large -= self.own.large;
            if *load == Load::default() {
                loads.remove(&self.party);
            }
        }
    }
}

fn too_many(message: &str) -> Rejection {
    Rejection::new(StatusCode::TOO_MANY_REQUESTS, message).with_header(RETRY_AFTER, "1")
}
