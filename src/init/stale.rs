//! Which stale actions may be removed. Specs can share an overlay, and one may still need them.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use super::overlay_file::real_path;
use crate::catalog::{Spec, StaleAction};

/// The stale actions of one overlay.
pub(super) struct StaleActions {
    pub overlay: PathBuf,
    /// The targets of those that are stale wherever the overlay is applied, by index.
    pub unused: BTreeMap<usize, String>,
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
        let mut reports_by_index: BTreeMap<usize, Vec<&StaleAction>> = BTreeMap::new();
        for spec in chosen.iter().chain(others) {
            for (place, applied) in spec.overlays.iter().enumerate() {
                if real_path(applied) != real {
                    continue;
                }
                times_applied += 1;
                for action in &spec.stale_actions {
                    if action.overlay == place {
                        reports_by_index
                            .entry(action.index)
                            .or_default()
                            .push(action);
                    }
                }
            }
        }

        let mut found = StaleActions {
            overlay: overlay.clone(),
            unused: BTreeMap::new(),
            used_elsewhere: 0,
        };
        for (index, reports) in reports_by_index {
            if reports.len() == times_applied {
                found.unused.insert(index, reports[0].target.clone());
            } else {
                found.used_elsewhere += 1;
            }
        }
        all.push(found);
    }
    all
}
