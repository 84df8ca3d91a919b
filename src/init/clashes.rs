//! Tool names that several specs have. Two enabled operations with one name hide each other.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::specs::ChosenSpec;
use crate::catalog::Operation;
use crate::meaning;

/// The names that operations of different specs share, each with the names of those specs.
pub(super) fn among<'a>(
    operations: impl Iterator<Item = &'a Operation>,
) -> BTreeMap<&'a str, BTreeSet<&'a str>> {
    let mut specs_by_name: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
    for operation in operations {
        let specs = specs_by_name.entry(&operation.name).or_default();
        specs.insert(&operation.spec.name);
    }
    specs_by_name.retain(|_, specs| specs.len() > 1);
    specs_by_name
}

/// Gives each spec in `clashing` a prefix of its own: `orders_` for `api/orders.yaml`.
pub(super) fn give_prefixes(specs: &mut [ChosenSpec], clashing: &BTreeSet<&str>) {
    let mut taken: BTreeSet<String> = BTreeSet::new();
    for spec in specs {
        if !clashing.contains(spec.name.as_str()) {
            continue;
        }
        let word = word_for(&spec.name, clashing);
        let mut prefix = format!("{word}_");
        let mut number = 1;
        while !taken.insert(prefix.clone()) {
            number += 1;
            prefix = format!("{word}{number}_");
        }
        spec.file.entry.prefix = prefix;
    }
}

/// The spec's file name, or its folder's if another of the specs has that file name too.
fn word_for(spec_name: &str, clashing: &BTreeSet<&str>) -> String {
    const MAX_LENGTH: usize = 20;
    let path = Path::new(spec_name);
    let has_same_stem =
        |other: &&str| *other != spec_name && Path::new(other).file_stem() == path.file_stem();

    let mut name = path.file_stem();
    if clashing.iter().any(has_same_stem) {
        name = path.parent().and_then(Path::file_name).or(name);
    }
    let mut word = meaning::words(&name.unwrap_or_default().to_string_lossy()).join("_");
    if !word.starts_with(|c: char| c.is_ascii_alphabetic()) {
        word.insert_str(0, "api");
    }
    word.truncate(MAX_LENGTH);
    word
}
