//! `reach audit prune`.

use std::sync::Arc;

use super::keys::Approvers;
use super::ledger::{Ledger, Pruned, Retention, time};
use crate::diagnostic::Result;
use crate::exposure::View;
use crate::project::Project;
use crate::text::count;

/// Deletes what is older than `before` and no longer needed, and says how much that was.
pub fn prune(ledger: &Ledger, project: &Project, before: i64) -> Result<String> {
    let policy = &project.policy;
    let retention = Retention {
        before,
        longest_window_seconds: longest_window_seconds(project),
        trust: Arc::new(Approvers::load(&policy.gateway, &policy.folder())?),
    };
    let Pruned {
        events,
        calls,
        approvals,
    } = ledger.prune(&retention)?;
    Ok(format!(
        "Deleted {}, {} and {} from before {}. \
         What a limit, a refusal or an unknown outcome still needs is kept.\n",
        count(events, "event"),
        count(calls, "call"),
        count(approvals, "approval"),
        time(before)
    ))
}

/// How far back any limit, total or repeat of the project looks.
fn longest_window_seconds(project: &Project) -> u64 {
    let settings = &project.policy.gateway;
    let mut windows = vec![
        settings.approval_ttl_seconds,
        settings.repeat_window_seconds,
    ];
    for route in &project.policy.routes {
        windows.extend(route.budget.iter().map(|rate| rate.window.seconds));
        for offer in View::new(project, route).offers(route.may_have_subject()) {
            let terms = &offer.contract.terms;
            windows.extend(terms.rate_limit.iter().map(|rate| rate.window.seconds));
            windows.extend(terms.totals.iter().map(|it| it.ceiling.window.seconds));
        }
    }
    windows.into_iter().max().unwrap_or_default()
}
