//! Acceptances: writing one for the changes that fail, and honouring those that HEAD brings.

use std::collections::BTreeSet;
use std::path::PathBuf;

use foldhash::HashMap;

use super::change::{Diff, Placed};
use super::entries::{self, Entry};
use super::gate::AcceptedFolder;
use super::severity::Severity;
use crate::diagnostic::{Failure, Result};
use crate::policy::{Acceptance, AcceptedChange};
use crate::{meaning, text, value};

/// How many words of the reason go into a file's name.
const WORDS_IN_NAME: usize = 6;

/// An acceptance that is ready to be written.
pub struct Draft {
    pub path: PathBuf,
    pub text: String,
    /// One line for each entry.
    pub listed: Vec<String>,
}

impl Diff {
    /// Marks the changes that HEAD's new files accept. Gives a note for each entry that is of no use.
    pub fn honour(&mut self, folder: &AcceptedFolder) -> Vec<String> {
        let placed = self.placed_changes().into_iter();
        let by_id: HashMap<&str, Placed<'_>> = placed.map(|it| (&*it.change.id, it)).collect();

        let mut accepted: BTreeSet<String> = BTreeSet::new();
        let mut notes = Vec::new();
        for entry in folder.acceptances.values().flat_map(|file| &file.changes) {
            let found = entry.ids.iter().filter_map(|id| by_id.get(id.as_str()));
            let (told, untold): (Vec<&Placed<'_>>, Vec<&Placed<'_>>) =
                found.partition(|placed| tells_of(entry, placed));
            accepted.extend(told.iter().map(|placed| placed.change.id.clone()));

            let place = entry.location.as_ref().map(ToString::to_string);
            let place = place.unwrap_or_default();
            if !untold.is_empty() {
                notes.push(format!(
                    "the entry at {place} does not say what the diff says"
                ));
            } else if told.is_empty() {
                notes.push(format!(
                    "no change has an id of the entry at {place}; an id changes with any edit \
                     to its tool, its route's budget or the gateway, in BASE or in HEAD"
                ));
            }
        }
        self.accept(&accepted);
        notes
    }

    /// An acceptance of the changes that fail, or of those among them that `only` has. None if none
    /// fails.
    pub fn draft_acceptance(
        &self,
        folder: &AcceptedFolder,
        reason: &str,
        only: Option<&BTreeSet<String>>,
    ) -> Result<Option<Draft>> {
        let mut failing = self.placed_changes();
        failing.retain(|placed| placed.change.fails(self.fail_on));
        if let Some(only) = only {
            refuse_unknown(only, &failing)?;
            failing.retain(|placed| only.contains(&placed.change.id));
        }
        if failing.is_empty() {
            return Ok(None);
        }

        let entries = entries::group(&failing);
        let changes = entries.iter().map(accepted_change).collect();
        let text = Acceptance::new(text::inert(reason), changes).text()?;
        Ok(Some(Draft {
            path: free_path(folder, reason, &text),
            listed: entries.iter().map(Entry::title).collect(),
            text,
        }))
    }
}

fn refuse_unknown(ids: &BTreeSet<String>, failing: &[Placed<'_>]) -> Result<()> {
    for id in ids {
        if !failing.iter().any(|placed| placed.change.id == *id) {
            return Err(Failure::new(
                format!("no change that fails the diff has the id `{id}`"),
                "`reach diff` shows each change's id; one that passes needs no acceptance",
            ));
        }
    }
    Ok(())
}

fn accepted_change(entry: &Entry<'_>) -> AcceptedChange {
    let change = entry.change;
    let witness = change.witness.as_ref().map(ToString::to_string);
    AcceptedChange {
        kind: change.kind.id().to_owned(),
        severity: change.severity.map(|it| it.name().to_owned()),
        tools: entry.tools().into_iter().map(text::inert).collect(),
        routes: entry.routes().into_iter().map(text::inert).collect(),
        message: text::inert(&entry.summary()),
        witness: witness.as_deref().map(text::inert),
        ids: entry.ids().into_iter().map(str::to_owned).collect(),
        location: None,
    }
}

/// A reviewer approves the words and not the ids. So a harmless entry must not carry the id of
/// another change.
fn tells_of(entry: &AcceptedChange, placed: &Placed<'_>) -> bool {
    let change = placed.change;
    let mut messages = vec![change.summary.clone()];
    if let Some(moved) = &change.moved {
        messages.push(entries::summary_of_move(change.kind, moved));
    }
    let is_listed = |name: Option<&str>, names: &[String]| {
        name.is_none_or(|name| names.contains(&text::inert(name)))
    };

    entry.kind == change.kind.id()
        && entry.severity.as_deref() == change.severity.map(Severity::name)
        && messages.iter().any(|it| text::inert(it) == entry.message)
        && is_listed(change.tool.as_deref(), &entry.tools)
        && is_listed(placed.route, &entry.routes)
}

/// The digest keeps the files of two pull requests apart. A name that BASE has would not count.
fn free_path(folder: &AcceptedFolder, reason: &str, text: &str) -> PathBuf {
    let mut words = meaning::words(reason);
    words.truncate(WORDS_IN_NAME);
    for word in &mut words {
        word.truncate(20);
    }
    words.push(value::sha256(text)[..8].to_owned());
    let stem = words.join("-");

    let mut name = PathBuf::from(format!("{stem}.yaml"));
    let mut number = 1;
    while folder.taken_names.contains(&name) || folder.path.join(&name).symlink_metadata().is_ok() {
        number += 1;
        name = PathBuf::from(format!("{stem}-{number}.yaml"));
    }
    folder.path.join(name)
}
