//! The part of a long text that changed.

use crate::diff::change::Rewording;
use crate::diff::sides::Sides;

/// How many unchanged characters are shown on either side of a change.
const CONTEXT: usize = 60;

/// Both texts, less what they share far from any change. None stands for a text that is absent.
pub(super) fn of(rewording: &Rewording) -> Sides<Option<String>> {
    let texts = Sides::new(rewording.before.clone(), rewording.after.clone());
    let Some(both) = texts.as_ref().map(Option::as_deref).both() else {
        return texts;
    };
    let characters = both.map(|text| Vec::from_iter(text.chars()));
    let Sides { base, head } = &characters;

    let start = shared(base.iter(), head.iter());
    let end = shared(base[start..].iter().rev(), head[start..].iter().rev());
    let cut_before = start.saturating_sub(CONTEXT);
    let cut_after = end.saturating_sub(CONTEXT);
    let mark = |cut: usize| if cut > 0 { "…" } else { "" };

    characters.as_ref().map(|all| {
        let kept = String::from_iter(&all[cut_before..all.len() - cut_after]);
        Some(format!("{}{kept}{}", mark(cut_before), mark(cut_after)))
    })
}

/// For how many characters two texts go alike.
fn shared<'a>(one: impl Iterator<Item = &'a char>, other: impl Iterator<Item = &'a char>) -> usize {
    one.zip(other).take_while(|(a, b)| a == b).count()
}
