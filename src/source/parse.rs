//! From a file's text to its nodes in a tree.

use std::path::Path;
use std::sync::Arc;

use super::ahead::{Reading, has_idle_core};
use super::builder::Builder;
use super::slot::{FIRST_FILE, FileId, Form, Kind, NO_NODE, NodeId, Slot};
use super::store::{Store, read_text};
use super::syntax::Syntax;
use super::tree::{File, Tree};
use super::{halves, json, yaml};
use crate::diagnostic::{Failure, Result, SourceFile};

impl Tree {
    pub fn parse(source: &Arc<SourceFile>, syntax: Syntax) -> Result<Tree> {
        let mut tree = Tree::default();
        tree.add(source, syntax)?;
        Ok(tree)
    }

    /// Reads and parses a file that may be large.
    pub fn read(store: &dyn Store, path: &Path) -> Result<Tree> {
        let _reading = Reading::start();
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

        self.reserve(source.text.len());
        let earlier_references = self.targets.with_address.len();
        if let Some(root) = self.build_in_halves(file, source, syntax) {
            self.files[usize::from(file)].root = root;
            return Ok(file);
        }

        match self.build(file, source, syntax) {
            Ok(root) => {
                self.files[usize::from(file)].root = root;
                Ok(file)
            }
            Err(failure) => {
                // The tree lives on if no tool needs this file.
                self.forget(file, earlier_references);
                Err(failure)
            }
        }
    }

    /// Forgets what was found in a file that was read in part.
    fn forget(&mut self, file: FileId, earlier_references: usize) {
        self.targets.with_address.truncate(earlier_references);
        self.duplicates
            .retain(|key, _| self.slots[key.0 as usize].file != file);
    }

    fn build(&mut self, file: FileId, source: &Arc<SourceFile>, syntax: Syntax) -> Result<NodeId> {
        let mut builder = Builder::new(self, file, source);
        match syntax {
            Syntax::Json => json::read(source, &mut builder)?,
            Syntax::Yaml => yaml::read(source, &mut builder)?,
        }
        builder.finish()
    }

    /// None unless the file is large YAML, and its halves can be read apart.
    fn build_in_halves(
        &mut self,
        file: FileId,
        source: &Arc<SourceFile>,
        syntax: Syntax,
    ) -> Option<NodeId> {
        let middle = match syntax {
            Syntax::Yaml if has_idle_core() => halves::middle(&source.text)?,
            Syntax::Yaml | Syntax::Json => return None,
        };
        let earlier_references = self.targets.with_address.len();
        let mut builder = Builder::new(self, file, source);
        let root = match yaml::read_halves(source, &mut builder, middle) {
            Some(()) => builder.finish().ok(),
            None => None,
        };
        if root.is_none() {
            self.forget(file, earlier_references);
        }
        root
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
        tree.links.resize(bytes / 16, u32::MAX);
        // The compiler would otherwise see that nothing reads them, and skip the writes.
        std::hint::black_box(&mut tree.slots).clear();
        std::hint::black_box(&mut tree.links).clear();
        tree
    }

    /// A spec holds one node in 24 bytes if it is indented, and one in 15 if not. Guessing high
    /// saves copying a growing arena, and room that is never written to costs no memory.
    fn reserve(&mut self, bytes: usize) {
        self.slots.reserve(bytes / 12);
        self.links.reserve(bytes / 7);
    }
}
