//! Seeded properties over random projects.
//!
//! With `FUZZ_SECONDS` set, each keeps drawing fresh cases for that long.

mod assertions;
mod fuzz;
mod generate;
mod releases;
mod requests;
mod rules;
mod soundness;
mod tools;

use std::cell::Cell;
use std::time::{Duration, Instant};

use proptest::strategy::Strategy;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::support::Folder;

/// Whether a case got as far as the property's assertions. A project that does not load does not.
#[derive(Clone, Copy, PartialEq)]
enum Case {
    Checked,
    Skipped,
}

/// How many cases to draw, and how many of them must be checked for the property to mean anything.
struct Runs {
    cases: u32,
    floor: u32,
}

fn holds<S: Strategy>(runs: Runs, strategy: S, test: impl Fn(&Folder, S::Value) -> Case) {
    let fuzz_seconds: Option<u64> = match std::env::var("FUZZ_SECONDS") {
        Ok(seconds) => Some(seconds.parse().unwrap()),
        Err(_) => None,
    };
    let end = Instant::now() + Duration::from_secs(fuzz_seconds.unwrap_or(0));
    let folder = Folder::new();
    let checked = Cell::new(0);

    let mut rounds = 0;
    while rounds == 0 || Instant::now() < end {
        let mut runner = TestRunner::new(Config {
            cases: runs.cases,
            rng_seed: match fuzz_seconds {
                Some(_) => RngSeed::Random,
                None => RngSeed::Fixed(1),
            },
            failure_persistence: None,
            ..Config::default()
        });
        let outcome = runner.run(&strategy, |case| {
            if test(&folder, case) == Case::Checked {
                checked.set(checked.get() + 1);
            }
            Ok(())
        });
        outcome.unwrap_or_else(|error| panic!("{error}"));
        rounds += 1;
    }

    let checked = checked.get();
    println!("{} cases, {checked} checked", rounds * runs.cases);
    assert!(checked >= rounds * runs.floor, "too few cases were checked");
}
