//! Which stale actions may be removed. Specs can share an overlay, and one may still need them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use super::overlay_file::real_path;
use crate::catalog::Spec;

/// The stale actions of one overlay.
pub(super) struct StaleActions {
    pub overlay: PathBuf,
    /// The indexes of those that are stale wherever the overlay is applied.
    pub unused: BTreeSet<usize>,
    /// How many are stale for one spec, but not for another.
    pub used_elsewhere: usize,
}

/// The stale actions in the overlays of `chosen`. The specs in `others` may use those too.
pub(super) fn by_overlay(chosen: &[Arc<Spec>], others: &[Arc<Spec>]) -> Vec<StaleActions> {
    let mut overlays: BTreeMap<PathBuf, &PathBuf> = BTreeMap::new();
    for overlay in chosen.iter().flat_map(|spec| &spec.overlays) {
        overlays.entry(real_path(overlay)).or_insert(overlay);
    }

    let mut all: Vec<StaleActions> = Vec::new();
    for (real, overlay) in overlays {
        let mut times_applied = 0;
        let mut times_stale: BTreeMap<usize, usize> = BTreeMap::new();
        for spec in chosen.iter().chain(others) {
            for (place, applied) in spec.overlays.iter().enumerate() {
                if real_path(applied) != real {
                    continue;
                }
                times_applied += 1;
                for action in &spec.stale_actions {
                    if action.overlay == place {
                        *times_stale.entry(action.index).or_default() += 1;
                    }
                }
            }
        }

        let mut found = StaleActions {
            overlay: overlay.clone(),
            unused: BTreeSet::new(),
            used_elsewhere: 0,
        };
        for (index, times) in times_stale {
            if times == times_applied {
                found.unused.insert(index);
            } else {
                found.used_elsewhere += 1;
            }
        }
        all.push(found);
    }
    all
}
