//! Edits an overlay as text, so that its comments and layout stay.
//!
//! Each edit is read back, and refused unless it changed just what it was meant to.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::Value;

use crate::diagnostic::{Failure, Location, Result, SourceFile};
use crate::source::{Disk, Member, Node, Syntax, Tree, read_text};
use crate::text;

const ACTIONS: &str = "actions";
const USUAL_INDENT: usize = 2;
const NEW_OVERLAY: &str = "\
# Proposed ACC v1 blocks. Check each one's scope, risk, subject and approval before you enable it.
overlay: 1.0.0
info:
  title: ACC declarations
  version: \"1\"
actions: []
";

/// An overlay, with the edits made so far.
pub(super) struct OverlayFile {
    source: Arc<SourceFile>,
}

impl OverlayFile {
    /// The overlay at `path`, or a new one with no actions.
    pub fn open(path: &Path) -> Result<OverlayFile> {
        if !path.exists() {
            return Ok(OverlayFile::empty(path));
        }
        let source = read_text(&Disk, path)?;
        Ok(OverlayFile { source })
    }

    pub fn empty(path: &Path) -> OverlayFile {
        let source = SourceFile::new(String::new(), path.to_owned(), NEW_OVERLAY.to_owned());
        OverlayFile { source }
    }

    pub fn text(&self) -> &str {
        &self.source.text
    }

    /// Adds actions, each written as an item of a YAML list, at the end of the file.
    pub fn append(&mut self, actions: &[String]) -> Result<()> {
        if actions.is_empty() {
            return Ok(());
        }
        let old = parse(&self.source)?;
        let list = self.actions_of(&old)?;
        let mut text = self.text().to_owned();
        if list.value.is_array() && list.value.items().len() == 0 {
            // No item can follow `actions: []`.
            let brackets = after_colon(list)..list.value.location().span.end;
            if text.get(brackets.clone()).is_some() {
                text.replace_range(brackets, "");
            }
        }

        let line_break = if text.contains("\r\n") { "\r\n" } else { "\n" };
        let indent = BlockList::read(list).indent.unwrap_or(USUAL_INDENT);
        if !text.ends_with('\n') {
            text += line_break;
        }
        for line in actions.iter().flat_map(|action| action.lines()) {
            text += &format!("{:indent$}{line}{line_break}", "");
        }

        let edited = self.with_text(text);
        let total = list.value.items().len() + actions.len();
        let read_back = to_json(&edited).unwrap_or_default();
        if read_back[ACTIONS].as_array().map(Vec::len) != Some(total) {
            return Err(Failure::at(
                list.location(),
                format!("actions cannot be added at the end of {}", self.source.name),
                "make `actions` its last key, with each action after a `- `",
            ));
        }
        self.source = edited;
        Ok(())
    }

    /// Removes the actions with these indexes.
    pub fn remove(&mut self, indexes: &BTreeSet<usize>) -> Result<()> {
        let old = parse(&self.source)?;
        let list = self.actions_of(&old)?;
        let mut kept: Vec<Value> = Vec::new();
        for (index, action) in list.value.items().enumerate() {
            if !indexes.contains(&index) {
                kept.push(action.to_json());
            }
        }

        let is_in_brackets = list.value.written().starts_with('[');
        let cuts = if is_in_brackets {
            cuts_in_brackets(list.value, indexes)
        } else {
            BlockList::read(list).cuts(indexes)
        };
        let mut text = without(self.text(), &cuts).unwrap_or_default();
        if kept.is_empty() && !is_in_brackets && text.is_char_boundary(after_colon(list)) {
            text.insert_str(after_colon(list), " []");
        }

        let edited = self.with_text(text);
        let mut expected = old.root().to_json();
        expected[ACTIONS] = Value::Array(kept);
        if to_json(&edited) != Some(expected) {
            return Err(Failure::at(
                list.location(),
                "the stale actions cannot be removed without changing the others",
                "if one holds a YAML anchor that is still used, move that; \
                 or delete them by hand, at the lines that `reach lint` names",
            ));
        }
        self.source = edited;
        Ok(())
    }

    fn actions_of<'a>(&self, overlay: &'a Tree) -> Result<Member<'a>> {
        overlay.root().member(ACTIONS).ok_or_else(|| {
            Failure::at(
                Location::offset(&self.source, 0),
                "this is not an overlay: it has no `actions`",
                "give the file another name, so that `init` can write its overlay here",
            )
        })
    }

    fn with_text(&self, text: String) -> Arc<SourceFile> {
        SourceFile::new(self.source.name.clone(), self.source.path.clone(), text)
    }
}

/// The layout of a YAML list whose items start with `- `.
#[derive(Default)]
struct BlockList {
    /// How far each `-` is indented. None if there is no item.
    indent: Option<usize>,
    /// The whole lines of each item, with the `# toolName` that `init` writes above it.
    items: Vec<Range<usize>>,
}

impl BlockList {
    fn read(member: Member<'_>) -> BlockList {
        let mut list = BlockList::default();
        let list_start = after_colon(member);
        // Where the line before starts, if it is a `# toolName`.
        let mut label: Option<usize> = None;
        let mut end = 0;
        for line in member.key.file().text.split_inclusive('\n') {
            let start = end;
            end += line.len();
            let label_above = label.take();
            let content = line.trim();
            if start < list_start || content.is_empty() {
                continue;
            }

            let indent = line.len() - line.trim_start_matches(' ').len();
            let is_inside_item = list.indent.is_some_and(|dash| indent > dash);
            if is_inside_item && let Some(item) = list.items.last_mut() {
                item.end = end;
            } else if let Some(comment) = content.strip_prefix('#') {
                if text::is_tool_name(comment.trim()) {
                    label = Some(start);
                }
            } else if content == "-" || content.starts_with("- ") {
                list.indent = Some(indent);
                list.items.push(label_above.unwrap_or(start)..end);
            } else {
                break;
            }
        }
        list
    }

    fn cuts(&self, indexes: &BTreeSet<usize>) -> Vec<Range<usize>> {
        let items = indexes.iter().filter_map(|&index| self.items.get(index));
        items.cloned().collect()
    }
}

/// What to cut from a list such as JSON's `[a, b]`. Each item takes one comma with it.
fn cuts_in_brackets(list: Node<'_>, indexes: &BTreeSet<usize>) -> Vec<Range<usize>> {
    let items: Vec<Range<usize>> = list.items().map(|item| item.location().span).collect();
    let Some(last_kept) = (0..items.len()).rfind(|index| !indexes.contains(index)) else {
        let whole = list.location().span;
        let inside = whole.start + 1..whole.end - 1;
        return vec![inside];
    };

    let mut cuts: Vec<Range<usize>> = Vec::new();
    for (index, item) in items.iter().enumerate() {
        if index > last_kept {
            cuts.push(items[index - 1].end..item.end);
        } else if indexes.contains(&index) {
            cuts.push(item.start..items[index + 1].start);
        }
    }
    cuts
}

/// None unless the cuts are in order. An alias has the place of its anchor, so they may not be.
fn without(text: &str, cuts: &[Range<usize>]) -> Option<String> {
    let mut kept = String::new();
    let mut from = 0;
    for cut in cuts {
        kept += text.get(from..cut.start)?;
        from = cut.end;
    }
    kept += text.get(from..)?;
    Some(kept)
}

/// The offset just after the `:` that follows a member's key.
fn after_colon(member: Member<'_>) -> usize {
    let key = member.key.location();
    let rest = key.file.text.get(key.span.end..).unwrap_or_default();
    key.span.end + rest.find(':').map_or(0, |colon| colon + 1)
}

fn parse(source: &Arc<SourceFile>) -> Result<Tree> {
    Tree::parse(source, Syntax::of(source))
}

fn to_json(source: &Arc<SourceFile>) -> Option<Value> {
    Some(parse(source).ok()?.root().to_json())
}

/// Text as a YAML scalar. JSON's escapes are YAML's too.
pub(super) fn quoted(text: &str) -> String {
    let mut scalar = String::new();
    for c in Value::from(text).to_string().chars() {
        if text::is_invisible(c) || matches!(c, '\u{2028}' | '\u{2029}') {
            scalar += &format!("\\U{:08x}", u32::from(c));
        } else {
            scalar.push(c);
        }
    }
    scalar
}

/// `path` with symbolic links resolved, so that two names for one file are equal.
pub(super) fn real_path(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}
