//! Builds a tree from parser events, without recursion. Both syntaxes share its limits and its key rules.

use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;

use super::node::Kind;
use super::tree::{Entry, LINEAR_SEARCH, MAX_DEPTH, NO_PARENT, NodeId, Shadowed, Slot, Tree};
use crate::diagnostic::{Failure, Location, Result, SourceFile};

struct Open {
    id: NodeId,
    is_object: bool,
    /// Where this container's entries begin in `Builder::entries`.
    first: usize,
    key: Option<NodeId>,
    key_tag: u32,
    /// Values of YAML's `<<` key.
    merges: Vec<NodeId>,
    key_is_merge: bool,
    /// Whether the key starts with `$`, as those of references and their targets do.
    key_is_special: bool,
}

pub(super) struct Builder<'a> {
    tree: &'a mut Tree,
    file: u16,
    source: &'a Arc<SourceFile>,
    open: Vec<Open>,
    /// The children of the open containers.
    entries: Vec<Entry>,
    root: Option<NodeId>,
}

/// False only if no two members have the same key.
fn may_repeat(members: &[Entry]) -> bool {
    if members.len() <= LINEAR_SEARCH {
        return (1..members.len()).any(|index| {
            members[..index]
                .iter()
                .any(|earlier| earlier.tag == members[index].tag)
        });
    }
    let mut tags: Vec<u32> = members.iter().map(|member| member.tag).collect();
    tags.sort_unstable();
    tags.windows(2).any(|pair| pair[0] == pair[1])
}

impl<'a> Builder<'a> {
    pub fn new(tree: &'a mut Tree, file: u16, source: &'a Arc<SourceFile>) -> Builder<'a> {
        Builder {
            tree,
            file,
            source,
            open: Vec::new(),
            entries: Vec::new(),
            root: None,
        }
    }

    pub fn fail(
        &self,
        offset: usize,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Failure {
        Failure::at(Location::offset(self.source, offset), message, help)
    }

    pub fn depth(&self) -> usize {
        self.open.len()
    }

    pub fn expects_key(&self) -> bool {
        self.open
            .last()
            .is_some_and(|open| open.is_object && open.key.is_none())
    }

    /// The text of a scalar that was built earlier.
    pub fn text_of(&self, id: NodeId) -> Option<String> {
        self.tree.node(id).as_text().map(str::to_owned)
    }

    #[inline]
    fn push(
        &mut self,
        kind: Kind,
        span: Range<usize>,
        content: Range<usize>,
        decoded: bool,
    ) -> NodeId {
        let id = NodeId(self.tree.slots.len() as u32);
        let (parent, step) = match self.open.last() {
            Some(open) if open.is_object => (open.id, open.key.unwrap_or(id).0),
            Some(open) => (open.id, (self.entries.len() - open.first) as u32),
            None => (NO_PARENT, 0),
        };
        let span = (span.start as u32, span.end as u32);
        let (start, len) = (content.start as u32, content.len() as u32);
        self.tree.slots.push(Slot {
            kind,
            decoded,
            file: self.file,
            span,
            start,
            len,
            parent,
            step,
        });
        id
    }

    /// `at` is where `text` stands verbatim in the file, if it does.
    #[inline]
    fn push_scalar(
        &mut self,
        kind: Kind,
        span: Range<usize>,
        text: &str,
        at: Option<usize>,
    ) -> NodeId {
        let start = at.unwrap_or(self.tree.decoded.len());
        if at.is_none() {
            self.tree.decoded.push_str(text);
        }
        self.push(kind, span, start..start + text.len(), at.is_none())
    }

    #[inline]
    pub fn key(
        &mut self,
        span: Range<usize>,
        text: &str,
        at: Option<usize>,
        is_merge: bool,
    ) -> NodeId {
        let id = self.push_scalar(Kind::String, span, text, at);
        if let Some(open) = self.open.last_mut() {
            (open.key, open.key_is_merge, open.key_is_special) =
                (Some(id), is_merge, text.starts_with('$'));
            open.key_tag = self.tree.tag(text);
        }
        id
    }

    #[inline]
    pub fn scalar(
        &mut self,
        kind: Kind,
        span: Range<usize>,
        text: &str,
        at: Option<usize>,
    ) -> NodeId {
        let id = self.push_scalar(kind, span, text, at);
        self.link(id);
        id
    }

    /// Puts a finished node, or an alias of one, into the open container.
    #[inline]
    pub fn link(&mut self, value: NodeId) {
        let Some(open) = self.open.last_mut() else {
            self.root = Some(value);
            return;
        };
        let (container, key, is_special) = (open.id, open.key.take(), open.key_is_special);
        if open.key_is_merge {
            open.merges.push(value);
            return;
        }
        self.entries.push(Entry {
            key: key.unwrap_or(NO_PARENT),
            tag: open.key_tag,
            value,
        });
        if let Some(key) = key.filter(|_| is_special) {
            self.note_reference(container, key, value);
        }
    }

    fn note_reference(&mut self, container: NodeId, key: NodeId, value: NodeId) {
        let name = self.tree.text(key);
        let Some(text) = self.tree.node(value).as_str() else {
            return;
        };
        match name {
            "$ref" if !text.starts_with('#') => self.tree.pending.push(value),
            "$id" => {
                _ = self
                    .tree
                    .named
                    .insert((self.file, text.to_owned()), container)
            }
            "$anchor" => {
                _ = self
                    .tree
                    .named
                    .insert((self.file, format!("#{text}")), container)
            }
            _ => {}
        }
    }

    pub fn too_deep(&self, offset: usize) -> Failure {
        self.fail(
            offset,
            format!("nesting is deeper than the limit of {MAX_DEPTH} levels"),
            "move inner parts out with `$ref`",
        )
    }

    #[inline]
    pub fn open(&mut self, kind: Kind, offset: usize) -> Result<NodeId> {
        if self.open.len() >= MAX_DEPTH {
            return Err(self.too_deep(offset));
        }
        let id = self.push(kind, offset..offset, 0..0, false);
        let is_object = kind == Kind::Object;
        self.open.push(Open {
            id,
            is_object,
            first: self.entries.len(),
            key: None,
            key_tag: 0,
            merges: Vec::new(),
            key_is_merge: false,
            key_is_special: false,
        });
        Ok(id)
    }

    pub fn close(&mut self, offset: usize) -> Result<()> {
        let Some(open) = self.open.pop() else {
            return Ok(());
        };
        let span = &mut self.tree.slots[open.id.0 as usize].span;
        span.1 = span.0.max(offset as u32);
        if open.is_object {
            self.drop_repeats(open.first);
            if !open.merges.is_empty() {
                self.merge(&open)?;
            }
            self.tree.set_entries(open.id, &self.entries[open.first..]);
        } else {
            self.tree.set_items(
                open.id,
                self.entries[open.first..].iter().map(|item| item.value),
            );
        }
        self.entries.truncate(open.first);
        self.link(open.id);
        Ok(())
    }

    /// Of members with the same key, keeps the last and records the one it replaced.
    fn drop_repeats(&mut self, first: usize) {
        let (tree, members) = (&*self.tree, &self.entries[first..]);
        if !may_repeat(members) {
            return;
        }
        let mut latest: HashMap<&str, usize> = HashMap::default();
        let mut replaced: Vec<(usize, NodeId)> = Vec::new();
        for (index, Entry { key, .. }) in members.iter().enumerate() {
            replaced.extend(
                latest
                    .insert(tree.text(*key), index)
                    .map(|earlier| (first + earlier, *key)),
            );
        }
        if replaced.is_empty() {
            return;
        }
        for (earlier, by) in replaced {
            let Entry { key, value, .. } = self.entries[earlier];
            self.tree.duplicates.insert(by, Shadowed { key, value });
            self.entries[earlier].value = NO_PARENT;
        }
        let kept: Vec<Entry> = self
            .entries
            .drain(first..)
            .filter(|entry| entry.value != NO_PARENT)
            .collect();
        self.entries.extend(kept);
    }

    /// A mapping's own keys win, then those of earlier mappings in a merged list.
    fn merge(&mut self, open: &Open) -> Result<()> {
        let own = self.entries[open.first..]
            .iter()
            .map(|entry| self.tree.text(entry.key));
        let own: foldhash::HashSet<&str> = own.collect();
        let mut inherited: Vec<Entry> = Vec::new();
        for &merge in &open.merges {
            let merge = self.tree.node(merge);
            let mut taken = own.clone();
            for source in if merge.is_array() {
                merge.items().collect()
            } else {
                vec![merge]
            } {
                if !source.is_object() {
                    let offset = self.tree.slot(open.id).span.0 as usize;
                    return Err(self.fail(
                        offset,
                        "`<<` can only merge mappings",
                        "give it an alias of a mapping, or a list of them",
                    ));
                }
                let fresh = source.members().filter(|member| taken.insert(member.name));
                inherited
                    .extend(fresh.map(|member| self.tree.entry(member.key.id, member.value.id)));
            }
        }
        self.entries.extend(inherited);
        // Parsers disagree about two `<<` keys that bring the same member.
        self.drop_repeats(open.first);
        Ok(())
    }

    pub fn finish(self) -> Result<NodeId> {
        self.root.ok_or_else(|| {
            self.fail(
                0,
                "the file is empty",
                "check that it was saved or generated",
            )
        })
    }
}
