//! A diff's answer in a few words.

use crate::diff::change::Diff;
use crate::diff::entries::Entry;
use crate::diff::kind::Effect;
use crate::policy::FailOn;
use crate::text;

/// The answer, and the counts behind it.
pub(super) struct Verdict {
    pub headline: &'static str,
    pub counts: String,
}

pub(super) fn of(diff: &Diff, entries: &[Entry<'_>]) -> Verdict {
    let mut verdict = if entries.is_empty() {
        let tools = text::count(diff.tools_seen, "tool");
        let routes = text::count(diff.routes.len(), "route");
        Verdict {
            headline: "Exposure is unchanged",
            counts: format!("Compared {tools} on {routes}."),
        }
    } else {
        on_changes(diff, entries)
    };
    if !diff.is_policy_compared {
        verdict.counts += " Only the specs were compared, under the same routes.";
    }
    if diff.stale_entries > 0 && diff.fails() {
        verdict.counts += " An acceptance no longer fits what changed: bring the branch up to \
                           date, delete that file, and accept again.";
    }
    let faulty = diff.routes.iter().filter(|route| route.has_faults).count();
    if faulty > 0 {
        verdict.counts += &format!(
            " On {}, a faulty selector or rule hides tools, whose terms were not compared.",
            text::count(faulty, "route")
        );
    }
    verdict
}

fn on_changes(diff: &Diff, entries: &[Entry<'_>]) -> Verdict {
    let with_effect = |effect: Effect| {
        let changes = entries.iter().map(|entry| entry.change);
        changes.filter(move |change| change.kind.effect() == effect)
    };
    let widened = with_effect(Effect::Widened).count();
    let accepted = with_effect(Effect::Widened).filter(|it| it.is_accepted);
    let accepted = accepted.count();
    let narrowed = with_effect(Effect::Narrowed).count();
    let neutral = with_effect(Effect::Neutral).count();

    let mut counts = format!("{widened} widened");
    if accepted > 0 {
        counts += &format!(" ({accepted} accepted)");
    }
    counts += &format!(
        ", {narrowed} narrowed and {neutral} neutral, {}.",
        places(diff)
    );

    let failing = entries.iter().filter(|it| it.change.fails(diff.fail_on));
    let failing = failing.count();
    let bar = diff.fail_on.name();
    match (diff.fail_on, failing) {
        (FailOn::Never | FailOn::Widened, _) => {}
        (_, 0) => counts += &format!(" None fails at `fail_on: {bar}`."),
        (_, 1) => counts += &format!(" 1 fails at `fail_on: {bar}`."),
        (_, _) => counts += &format!(" {failing} fail at `fail_on: {bar}`."),
    }

    let headline = if widened == 0 {
        "Exposure did not widen"
    } else if widened == accepted {
        "Exposure widened only as accepted"
    } else if failing == 0 && diff.fail_on != FailOn::Never {
        "Exposure widened within the bar"
    } else {
        "Exposure widened"
    };
    Verdict { headline, counts }
}

/// Where the changes are.
fn places(diff: &Diff) -> String {
    let touched = diff.routes.iter().filter(|route| !route.changes.is_empty());
    let touched = touched.count();
    let routes = text::count(diff.routes.len(), "route");
    if diff.project.is_empty() {
        format!("on {touched} of {routes}")
    } else if touched == 0 {
        "in the policy".to_owned()
    } else {
        format!("in the policy and on {touched} of {routes}")
    }
}
