//! What the service does by the clock. Each has a task of its own, so none holds another up.

use std::sync::Arc;
use std::time::Duration;

use tokio::task::JoinSet;
use tokio::time::sleep;

use super::state::Service;
use crate::gateway::{log, webhook};

const SECOND: Duration = Duration::from_secs(1);

/// They run until the set is dropped.
pub(super) fn start(service: &Arc<Service>) -> JoinSet<()> {
    let mut tasks = JoinSet::new();
    tasks.spawn(watch_ledger(service.clone()));
    tasks.spawn(refresh_keys(service.clone()));
    tasks.spawn(keep_posting(service.clone()));
    tasks.spawn(forget_quiet_callers(service.clone()));
    tasks
}

/// This is what makes a dead replica's writes unknown when nobody asks about them.
async fn watch_ledger(service: Arc<Service>) {
    loop {
        let swept = service.edition().ledger.sweep().await;
        let was_up = service.metrics.ledger_up.set(i64::from(swept.is_ok())) == 1;
        match swept {
            Err(failure) if was_up => log::fault(&failure.message),
            Ok(()) if !was_up => log::note("The ledger can be used again."),
            Ok(()) | Err(_) => {}
        }
        sleep(SECOND).await;
    }
}

async fn refresh_keys(service: Arc<Service>) {
    loop {
        if let Some(issuer) = service.edition().issuer() {
            issuer.refresh_if_due().await;
        }
        sleep(SECOND).await;
    }
}

async fn keep_posting(service: Arc<Service>) {
    loop {
        // Each round is work that a drain waits for, and a slow one does not delay the next.
        if !service.draining.is_cancelled() {
            service.work.spawn(post_notices(service.clone()));
        }
        sleep(webhook::ROUND).await;
    }
}

pub(super) async fn post_notices(service: Arc<Service>) {
    let edition = service.edition();
    if let Some(webhook) = &edition.common.webhook {
        webhook.post_what_is_due(&edition.ledger).await;
    }
}

async fn forget_quiet_callers(service: Arc<Service>) {
    loop {
        sleep(60 * SECOND).await;
        service.edition().throttle.forget_quiet_callers();
    }
}
