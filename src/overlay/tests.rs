#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

use std::path::PathBuf;

use super::{References, apply};
use crate::source::{Disk, Syntax, Tree, read_text};

#[test]
#[ignore = "needs the Overlay specification's test sets in the folder OVERLAY_SETS"]
fn the_specification_sets_give_their_output() {
    let folders = std::fs::read_dir(std::env::var_os("OVERLAY_SETS").unwrap())
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let sets: Vec<PathBuf> = folders.filter(|folder| folder.is_dir()).collect();
    assert!(!sets.is_empty());
    for set in sets {
        let read = |name: &str| read_text(&Disk, &set.join(name)).unwrap();
        let mut tree = Tree::parse(&read("openapi.yaml"), Syntax::Yaml).unwrap();
        let overlay = tree.add_overlay(&read("overlay.yaml")).unwrap();
        apply(&mut tree, overlay, &mut References::default()).unwrap();
        let expected = Tree::parse(&read("output.yaml"), Syntax::Yaml).unwrap();
        assert_eq!(
            tree.root().to_json(),
            expected.root().to_json(),
            "{}",
            set.display()
        );
    }
}
