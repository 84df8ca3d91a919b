//! What the benchmarks share.

use std::error::Error;
use std::time::{Duration, Instant};

pub type Result<T> = std::result::Result<T, Box<dyn Error>>;

pub const REACH: &str = env!("CARGO_BIN_EXE_reach");

pub fn median(runs: usize, mut job: impl FnMut() -> Result<()>) -> Result<Duration> {
    let mut times = Vec::new();
    for _ in 0..runs {
        let start = Instant::now();
        job()?;
        times.push(start.elapsed());
    }
    times.sort();
    Ok(times[runs / 2])
}
