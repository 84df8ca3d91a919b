//! `A...B`, which compares B with the commit where it left A.

use std::path::Path;

use super::origin;
use crate::diagnostic::{Failure, Result};

/// The BASE and HEAD that a range stands for.
pub(super) struct Range {
    pub base: String,
    /// The A of `A...B`, whose gate may be stricter than it was when B branched off.
    pub target: String,
    /// None for the working tree.
    pub head: Option<String>,
}

impl Range {
    /// None if `base` is no range.
    pub fn resolve(base: &str, head: Option<&str>, config: Option<&Path>) -> Result<Option<Range>> {
        let revisions = base.strip_prefix("git:").unwrap_or(base);
        let Some((start, end)) = revisions.split_once("...") else {
            return Ok(None);
        };
        // In `REV:a...b`, the dots are part of a file's name.
        if origin::is_written_as_path(base) || start.contains(':') {
            return Ok(None);
        }
        let Some(repository) = origin::repository(config)? else {
            return Ok(None);
        };

        // A pull request could otherwise add a folder `main...`, and so supply its own BASE.
        if revisions == base && Path::new(base).symlink_metadata().is_ok() {
            return Err(Failure::new(
                format!("`{base}` is both a path and a range of git revisions"),
                format!("write `git:{base}` or `./{base}`"),
            ));
        }
        if let Some(head) = head {
            return Err(Failure::new(
                format!("the range `{base}` names both sides, so `{head}` is one too many"),
                format!("write `{start}...{head}`"),
            ));
        }

        // As in git, an end that is left out is the commit that is checked out.
        let commit =
            |name: &str| repository.existing_commit(if name.is_empty() { "HEAD" } else { name });
        let target = commit(start)?;
        let Some(fork) = repository.merge_base(&target, &commit(end)?)? else {
            return Err(Failure::new(
                format!("the two sides of `{base}` have no commit in common"),
                repository.help_with_history("give BASE and HEAD as two arguments")?,
            ));
        };
        Ok(Some(Range {
            base: format!("git:{fork}"),
            target: format!("git:{target}"),
            head: (!end.is_empty()).then(|| format!("git:{end}")),
        }))
    }
}
