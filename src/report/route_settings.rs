//! A route's settings, in words.

use crate::policy::{Pattern, Route};

/// One line for each setting that the route has, much as it is written.
pub(super) fn describe(route: &Route) -> Vec<String> {
    // Each field is named, so that a new setting does not compile until it is shown.
    let Route {
        allow,
        deny,
        only,
        except,
        max_risk,
        readonly,
        hold_at_risk,
        binds,
        budget,
        callers,
        reviewers,
        // These have fields of their own in the report.
        name: _,
        description: _,
        subject: _,
        rules: _,
        location: _,
    } = route;

    let mut lines = vec![format!("allow: {}", entries(allow))];
    if !deny.is_empty() {
        lines.push(format!("deny: {}", entries(deny)));
    }
    if let Some(selector) = only {
        lines.push(format!("only: {selector}"));
    }
    if let Some(selector) = except {
        lines.push(format!("except: {selector}"));
    }
    if let Some(most) = max_risk {
        lines.push(format!("max_risk: {}", most.value.name()));
    }
    if readonly.is_some() {
        lines.push("readonly: true".to_owned());
    }
    if let Some(level) = hold_at_risk {
        lines.push(format!("hold_at_risk: {}", level.name()));
    }
    for bind in binds {
        lines.push(format!("bind: {} from the {}", bind.key, bind.from.name()));
    }
    if let Some(rate) = budget {
        let window = &rate.window.text;
        lines.push(format!("budget: {} calls per {window}", rate.count));
    }
    if let Some(callers) = callers {
        lines.push(format!("callers: {}", callers.value));
    }
    if let Some(reviewers) = reviewers {
        lines.push(format!("reviewers: {}", reviewers.value));
    }
    lines
}

fn entries(patterns: &[Pattern]) -> String {
    let texts: Vec<&str> = patterns.iter().map(|it| it.text.as_str()).collect();
    format!("[{}]", texts.join(", "))
}
