//! What `/metrics` shows. Each label is a word of reach's or a name from the project.

use std::sync::atomic::Ordering;
use std::time::Duration;

use axum::http::StatusCode;
use prometheus_client::encoding::EncodeLabelSet;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;

use crate::gateway::ledger::now_in_seconds;
use crate::gateway::log;

pub(super) const MEDIA_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

#[derive(Clone, Debug, PartialEq, Eq, Hash, EncodeLabelSet)]
pub(super) struct CallLabels {
    pub route: String,
    /// Empty for a tool that the route does not have.
    pub tool: String,
    pub decision: &'static str,
    pub reason: &'static str,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, EncodeLabelSet)]
struct RouteLabel {
    route: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, EncodeLabelSet)]
struct StatusLabel {
    status: u16,
}

pub(super) struct Metrics {
    registry: Registry,
    calls: Family<CallLabels, Counter>,
    call_seconds: Family<RouteLabel, Histogram>,
    responses: Family<StatusLabel, Counter>,
    pub ledger_up: Gauge,
    pub issuer_keys_up: Gauge,
    loaded_at: Gauge,
    last_reload_successful: Gauge,
    reload_failures: Counter,
    faults: Counter,
    dropped_log_lines: Counter,
}

impl Metrics {
    pub fn new() -> Metrics {
        let mut metrics = Metrics {
            registry: Registry::with_prefix("reach"),
            calls: Family::default(),
            call_seconds: Family::new_with_constructor(|| {
                Histogram::new(exponential_buckets(0.001, 2.0, 16))
            }),
            responses: Family::default(),
            ledger_up: Gauge::default(),
            issuer_keys_up: Gauge::default(),
            loaded_at: Gauge::default(),
            last_reload_successful: Gauge::default(),
            reload_failures: Counter::default(),
            faults: Counter::default(),
            dropped_log_lines: Counter::default(),
        };
        metrics.ledger_up.set(1);
        metrics.count_load();
        metrics.register();
        metrics
    }

    fn register(&mut self) {
        let registry = &mut self.registry;
        registry.register("calls", "Tool calls", self.calls.clone());
        registry.register(
            "call_duration_seconds",
            "From a call's arrival to its answer",
            self.call_seconds.clone(),
        );
        registry.register("http_responses", "HTTP responses", self.responses.clone());
        registry.register(
            "ledger_up",
            "Whether the ledger could be used when it was last tried",
            self.ledger_up.clone(),
        );
        registry.register(
            "issuer_keys_up",
            "0 while every token is refused for want of the issuer's keys",
            self.issuer_keys_up.clone(),
        );
        registry.register(
            "project_loaded_timestamp_seconds",
            "When the project in use was loaded",
            self.loaded_at.clone(),
        );
        registry.register(
            "last_reload_successful",
            "0 if the latest reload failed",
            self.last_reload_successful.clone(),
        );
        registry.register(
            "reload_failures",
            "Reloads that left the old project in use",
            self.reload_failures.clone(),
        );
        registry.register("faults", "Errors in the log", self.faults.clone());
        registry.register(
            "dropped_log_lines",
            "Lines lost because the log was not read",
            self.dropped_log_lines.clone(),
        );
    }

    pub fn count_call(&self, labels: &CallLabels, took: Duration) {
        self.calls.get_or_create(labels).inc();
        let route = labels.route.clone();
        let seconds = self.call_seconds.get_or_create(&RouteLabel { route });
        seconds.observe(took.as_secs_f64());
    }

    pub fn count_response(&self, status: StatusCode) {
        let status = status.as_u16();
        self.responses.get_or_create(&StatusLabel { status }).inc();
    }

    pub fn count_load(&self) {
        self.loaded_at.set(now_in_seconds());
        self.last_reload_successful.set(1);
    }

    pub fn count_failed_reload(&self) {
        self.last_reload_successful.set(0);
        self.reload_failures.inc();
    }

    pub fn text(&self) -> String {
        self.faults.inc_by(log::FAULTS.swap(0, Ordering::Relaxed));
        let dropped = log::DROPPED_LINES.swap(0, Ordering::Relaxed);
        self.dropped_log_lines.inc_by(dropped);

        let mut text = String::new();
        // Writing to a string cannot fail.
        _ = prometheus_client::encoding::text::encode(&mut text, &self.registry);
        text
    }
}
