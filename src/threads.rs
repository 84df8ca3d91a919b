//! The threads that reach works on.
//!
//! Schemas are walked recursively, which takes more stack than a caller may have.

use std::sync::LazyLock;

use rayon::{ThreadPool, ThreadPoolBuilder};

pub const STACK_BYTES: usize = 256 << 20;
/// More would reserve address space for stacks, and find little to do.
const MAX_THREADS: usize = 8;

static CORES: LazyLock<usize> =
    LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));

static POOL: LazyLock<Option<ThreadPool>> =
    LazyLock::new(|| pool(cores().min(MAX_THREADS)).or_else(|| pool(1)));

pub fn cores() -> usize {
    *CORES
}

fn pool(threads: usize) -> Option<ThreadPool> {
    let builder = ThreadPoolBuilder::new().num_threads(threads);
    builder.stack_size(STACK_BYTES).build().ok()
}

/// Runs `work`, and whatever it does in parallel, on those threads.
pub fn on_large_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    match &*POOL {
        Some(pool) => pool.install(work),
        None => work(),
    }
}
