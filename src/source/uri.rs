//! Addresses as URIs. A URI is only ever compared or turned into a path, never fetched.

use std::path::{Path, PathBuf};

use url::Url;

use super::paths::{absolute, working_folder};

/// Each relative `$id` copies its base, so a huge one would take memory without end.
const MAX_URI_BYTES: usize = 8192;

/// Standard input counts as a file in the working directory.
pub(super) fn of_file(path: &Path) -> Option<Url> {
    if path.is_absolute() {
        Url::from_file_path(path).ok()
    } else {
        Url::from_file_path(working_folder().join(path)).ok()
    }
}

/// Whether an address starts with a scheme, such as `https:` or `urn:`.
pub(super) fn is_absolute(address: &str) -> bool {
    Url::parse(address).is_ok()
}

/// What `address` means under `base`, by RFC 3986.
pub(super) fn resolve(base: Option<&Url>, address: &str) -> Option<Url> {
    let uri = match base {
        // A file has no query, but its name may have a question mark.
        Some(base) if base.scheme() == "file" && !is_absolute(address) => {
            base.join(&address.replace('?', "%3F")).ok()?
        }
        Some(base) => base.join(address).ok()?,
        None => Url::parse(address).ok()?,
    };
    (uri.as_str().len() <= MAX_URI_BYTES).then_some(uri)
}

/// None for anything but a file of this machine.
pub(super) fn to_path(uri: &Url) -> Option<PathBuf> {
    if uri.scheme() != "file" || uri.has_host() {
        return None;
    }
    Some(absolute(&uri.to_file_path().ok()?))
}
