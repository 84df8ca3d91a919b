//! Finding and reading the project file.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use crate::diagnostic::{Failure, Result};
use crate::policy::{self, KeySource, Policy, SpecEntry};
use crate::source::{Disk, Store, absolute, read_text};
use crate::value;

pub const FILE_NAMES: [&str; 2] = ["reach.yaml", "reach.yml"];

/// The project file in `folder` itself.
pub fn file_in(store: &dyn Store, folder: &Path) -> Result<Option<PathBuf>> {
    let mut present: Vec<PathBuf> = Vec::new();
    for name in FILE_NAMES {
        let path = folder.join(name);
        if is_present(store, &path) {
            present.push(path);
        }
    }

    if let [first, second] = present.as_slice() {
        let first = store.name(first);
        let second = store.name(second);
        let message = format!("both {first} and {second} exist");
        return Err(Failure::new(message, "delete one of them"));
    }
    if present.is_empty() {
        for name in FILE_NAMES {
            store.refuse_gap(&folder.join(name))?;
        }
    }
    Ok(present.pop())
}

/// A file that may not be read counts, so that one further up is not taken in its place.
fn is_present(store: &dyn Store, path: &Path) -> bool {
    match store.real_file(path) {
        Ok(_) => true,
        Err(error) => error.kind() == ErrorKind::PermissionDenied,
    }
}

/// The project file in `folder` or the nearest folder above it.
pub fn discover(store: &dyn Store, folder: &Path) -> Result<Option<PathBuf>> {
    for folder in folder.ancestors() {
        if let Some(file) = file_in(store, folder)? {
            return Ok(Some(file));
        }
    }
    Ok(None)
}

/// The project file that `config` names, or else the one that serves the working directory, if any.
pub fn locate(config: Option<&Path>) -> Result<Option<PathBuf>> {
    match config {
        Some(config) => Ok(Some(absolute(config))),
        None => discover(&Disk, &working_folder()),
    }
}

pub fn locate_policy(config: Option<&Path>) -> Result<Policy> {
    read_policy(&Disk, locate(config)?.as_deref())
}

pub fn read_policy(store: &dyn Store, file: Option<&Path>) -> Result<Policy> {
    let Some(file) = file else {
        return Ok(Policy::default());
    };
    let mut policy = policy::read(store, file)?;

    // The diff must see a key that was swapped under the same file name.
    let folder = policy.folder();
    for approver in policy.gateway.approvers.values_mut() {
        if let Ok(pem) = read_text(store, &absolute(&folder.join(&approver.key_file))) {
            let key: String = pem.text.split_whitespace().collect();
            approver.identity = value::sha256(key);
        }
    }
    if let Some(identity) = &mut policy.gateway.identity
        && let KeySource::File { path, digest } = &mut identity.keys
        && let Ok(file) = read_text(store, &absolute(&folder.join(path)))
    {
        // A file that is no JSON has no keys.
        let keys = serde_json::from_str(&file.text).unwrap_or_default();
        *digest = Some(value::digest(&keys));
    }
    Ok(policy)
}

pub(super) fn working_folder() -> PathBuf {
    absolute(Path::new("."))
}

impl Policy {
    /// What an entry's paths are relative to.
    pub fn folder_of(&self, entry: &SpecEntry) -> PathBuf {
        entry.folder.clone().unwrap_or_else(|| self.folder())
    }

    /// What the project file's paths are relative to.
    pub fn folder(&self) -> PathBuf {
        match self.file.as_deref().and_then(Path::parent) {
            Some(folder) => folder.to_owned(),
            None => working_folder(),
        }
    }
}
