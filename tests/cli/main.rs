//! Tests of the real `reach` binary, in one executable so that it is linked once.

#![allow(
    clippy::unwrap_used,
    clippy::expect_used,
    clippy::panic,
    reason = "a test fails by panicking"
)]

mod accept;
mod action;
mod assertions;
mod bad_input;
mod check;
mod checkouts;
mod contracts;
mod credentials;
mod dialects;
mod diff;
mod docs;
mod enforce;
mod enums;
mod files;
mod fixtures;
mod formats;
mod gate;
#[cfg(feature = "gateway")]
mod gateway;
mod git;
mod identifiers;
mod include;
mod init;
mod large;
mod limits;
mod lint;
mod overlays;
mod properties;
mod requests;
mod routes;
mod rules;
mod schemas;
mod selectors;
#[cfg(feature = "gateway")]
mod service;
mod support;
mod text;
mod tools;
