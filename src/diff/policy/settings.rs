//! The `diff` and `lint` sections in two releases.
//!
//! Each struct is taken apart with every field named, so that a new setting does not compile until
//! it is compared.

use super::note::Note;
use crate::diagnostic::{Rule, Severity};
use crate::diff::kind::Kind;
use crate::diff::sides::Sides;
use crate::policy::{DiffSettings, Ignore, LintSettings, Policy};

pub(super) fn compare<'a>(policies: Sides<&Policy>) -> Vec<Note<'a>> {
    let mut notes = compare_diff(policies.map(|policy| &policy.diff));
    notes.extend(compare_lint(policies.map(|policy| &policy.lint)));
    notes
}

fn went<'a>(kind: Kind, setting: &str, values: Sides<impl ToString>) -> Note<'a> {
    let values = values.map(|value| value.to_string());
    let Sides { base, head } = &values;
    let message = format!("`{setting}` went from `{base}` to `{head}`");
    Note::new(kind, message, (setting, &values))
}

fn compare_diff<'a>(settings: Sides<&DiffSettings>) -> Vec<Note<'a>> {
    let base = settings.base;
    let DiffSettings {
        fail_on,
        accepted,
        compares_responses,
        location,
    } = settings.head;

    let mut notes = Vec::new();
    if *fail_on < base.fail_on {
        let names = settings.map(|it| it.fail_on.name());
        notes.push(went(Kind::PolicyLoosened, "diff.fail_on", names));
    }
    if base.compares_responses && !compares_responses {
        let flags = settings.map(|it| it.compares_responses);
        notes.push(went(Kind::PolicyLoosened, "diff.responses", flags));
    }
    // Whoever may write in the new folder can let any later change pass.
    if accepted.is_some() && *accepted != base.accepted {
        let folders = settings.map(|it| match &it.accepted {
            Some(folder) => folder.display().to_string(),
            None => "none".to_owned(),
        });
        notes.push(went(Kind::PolicyLoosened, "diff.accepted", folders));
    }
    notes
        .into_iter()
        .map(|it| it.at(location.as_ref()))
        .collect()
}

fn compare_lint<'a>(settings: Sides<&LintSettings>) -> Vec<Note<'a>> {
    let base = settings.base;
    let LintSettings {
        ignores,
        max_tools,
        is_enforced,
        // `severity` reads these.
        severities: _,
    } = settings.head;

    let mut notes = Vec::new();
    if base.is_enforced && !is_enforced {
        let flags = settings.map(|it| it.is_enforced);
        notes.push(went(Kind::PolicyLoosened, "lint.enforce", flags));
    }
    for &rule in Rule::ALL {
        let levels = settings.map(|it| it.severity(rule));
        if is_lowered(levels) {
            let names = levels.map(|level| level.map_or("off", Severity::name));
            let setting = format!("lint.rules.{}", rule.id());
            notes.push(went(Kind::PolicyChanged, &setting, names));
        }
    }
    for ignore in ignores {
        if !base.ignores.contains(ignore) {
            notes.push(newly_ignored(ignore));
        }
    }
    if *max_tools > base.max_tools {
        let limits = settings.map(|it| it.max_tools);
        notes.push(went(Kind::PolicyChanged, "lint.max_tools", limits));
    }
    notes
}

fn is_lowered(levels: Sides<Option<Severity>>) -> bool {
    match (levels.base, levels.head) {
        (Some(_), None) | (Some(Severity::Error), Some(Severity::Warning)) => true,
        (None, _) | (Some(_), Some(_)) => false,
    }
}

fn newly_ignored<'a>(ignore: &Ignore) -> Note<'a> {
    let Ignore {
        rule,
        operation,
        route,
    } = ignore;
    let mut message = format!("lint now ignores `{}`", rule.id());
    if let Some(operation) = operation {
        message += &format!(" for `{operation}`");
    }
    if let Some(route) = route {
        message += &format!(" on route `{route}`");
    }
    Note::new(Kind::PolicyChanged, message, (rule.id(), operation, route))
}
