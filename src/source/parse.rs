//! From a file's text to its nodes in a tree.

use std::path::Path;
use std::sync::Arc;

use super::builder::Builder;
use super::slot::{FIRST_FILE, FileId, Form, Kind, NO_NODE, NodeId, Slot};
use super::store::{Store, read_text};
use super::syntax::Syntax;
use super::tree::{File, Tree};
use super::{json, yaml};
use crate::diagnostic::{Failure, Result, SourceFile};

impl Tree {
    pub fn parse(source: &Arc<SourceFile>, syntax: Syntax) -> Result<Tree> {
        let mut tree = Tree::default();
        tree.add(source, syntax)?;
        Ok(tree)
    }

    /// Reads and parses a file that may be large.
    pub fn read(store: &dyn Store, path: &Path) -> Result<Tree> {
        let (source, mut tree) = rayon::join(
            || read_text(store, path),
            || Tree::warmed(store.size_hint(path)),
        );
        let source = source?;
        tree.add(&source, Syntax::of(&source))?;
        Ok(tree)
    }

    /// Parses a file whose references are relative to the first file's, and gives its top node.
    pub fn add_overlay(&mut self, source: &Arc<SourceFile>) -> Result<NodeId> {
        let file = self.add(source, Syntax::of(source))?;
        self.files[usize::from(file)].part_of = FIRST_FILE;
        Ok(self.file(file).root)
    }

    pub(super) fn add(&mut self, source: &Arc<SourceFile>, syntax: Syntax) -> Result<FileId> {
        let Ok(file) = FileId::try_from(self.files.len()) else {
            return Err(Failure::new(
                format!("{} is past the limit of 65,536 files", source.name),
                "bundle the spec",
            ));
        };
        self.files.push(File {
            source: source.clone(),
            root: NO_NODE,
            part_of: file,
        });

        let earlier_references = self.targets.with_address.len();
        match self.build(file, source, syntax) {
            Ok(root) => {
                self.files[usize::from(file)].root = root;
                Ok(file)
            }
            Err(failure) => {
                // The tree lives on if no tool needs this file, so forget what was found in it.
                self.targets.with_address.truncate(earlier_references);
                self.duplicates
                    .retain(|key, _| self.slots[key.0 as usize].file != file);
                Err(failure)
            }
        }
    }

    fn build(&mut self, file: FileId, source: &Arc<SourceFile>, syntax: Syntax) -> Result<NodeId> {
        self.reserve(source.text.len());
        let mut builder = Builder::new(self, file, source);
        match syntax {
            Syntax::Json => json::read(source, &mut builder)?,
            Syntax::Yaml => yaml::read(source, &mut builder)?,
        }
        builder.finish()
    }

    /// An empty tree whose memory has been written to once. Half the time of building a tree goes
    /// on the first write to each page, which can be done while the file is read.
    fn warmed(bytes: usize) -> Tree {
        let blank = Slot {
            kind: Kind::Null,
            form: Form::Bare,
            file: FIRST_FILE,
            start: 0,
            payload: 0,
            parent: NO_NODE,
            step: 0,
        };
        let mut tree = Tree::default();
        tree.reserve(bytes);
        tree.slots.resize(bytes / 32, blank);
        // The compiler would otherwise see that nothing reads the slots, and skip the writes.
        std::hint::black_box(&mut tree.slots).clear();
        tree
    }

    /// A spec holds one node in 24 bytes if it is indented, and one in 15 if not. Guessing high
    /// saves copying a growing arena, and room that is never written to costs no memory.
    fn reserve(&mut self, bytes: usize) {
        self.slots.reserve(bytes / 12);
        self.links.reserve(bytes / 7);
    }
}
