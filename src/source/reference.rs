//! `$ref`: loading the files it names, and following it. It never reaches the network or leaves the root.

use std::borrow::Cow;
use std::path::Path;

use foldhash::HashSet;
use percent_encoding::percent_decode_str;

use super::node::{Member, Node};
use super::paths::absolute;
use super::store::{Store, read_text};
use super::tree::{MAX_DEPTH, Syntax, Target, Tree};
use crate::diagnostic::{Diagnostic, Failure, Rule};
use crate::text;

/// Why a reference could not be followed, as `unresolved-ref` or `unreadable-document`.
pub type RefFault = Box<Diagnostic>;

fn split(reference: &str) -> (&str, &str) {
    reference.split_once('#').unwrap_or((reference, ""))
}

fn decode(text: &str) -> Cow<'_, str> {
    percent_decode_str(text).decode_utf8_lossy()
}

impl Tree {
    /// Loads every file that references lead to. A fault is kept until something follows that reference.
    pub fn load_references(&mut self, store: &dyn Store, root: &Path) {
        if let Ok(real) = store.real_file(&self.files[0].source.path) {
            self.by_real_path.insert(real, 0);
        }
        while let Some(id) = self.pending.pop() {
            let base = self.files[usize::from(self.slot(id).file)].base;
            let key = (base, split(self.text(id)).0.to_owned());
            if !self.targets.contains_key(&key) {
                let target = self.load(store, root, base, &key.1);
                self.targets.insert(key, target);
            }
        }
    }

    fn load(&mut self, store: &dyn Store, root: &Path, base: u16, name: &str) -> Target {
        let missing = |cause: String, help: &str| Target::Missing(Failure::new(cause, help));
        let has_scheme = name
            .split('/')
            .next()
            .is_some_and(|first| first.contains(':'));
        if has_scheme || name.starts_with("//") || name.starts_with("\\\\") {
            return missing(
                "reach never fetches a URL".to_owned(),
                "copy the file into the repository and refer to it by path",
            );
        }
        let outside = || {
            missing(
                "the file is outside the root folder".to_owned(),
                "move it inside, or name a wider root with `--root`",
            )
        };
        let path = absolute(
            &absolute(
                &self.files[usize::from(base)]
                    .source
                    .path
                    .with_file_name("."),
            )
            .join(decode(name).as_ref()),
        );
        let real = match store.real_file(&path) {
            Ok(real)
                if real.starts_with(root)
                    || root.canonicalize().is_ok_and(|root| real.starts_with(root)) =>
            {
                real
            }
            Err(error) if path.starts_with(root) => {
                if let Err(gap) = store.refuse_gap(&path) {
                    return Target::Unreadable(gap);
                }
                return missing(
                    format!("cannot read {}: {error}", store.name(&path)),
                    "correct the path; it is relative to this file",
                );
            }
            _ => return outside(),
        };
        if let Some(&file) = self.by_real_path.get(&real) {
            return Target::File(file);
        }
        match read_text(store, &path).and_then(|source| self.add(&source, Syntax::of(&source))) {
            Ok(file) => Target::File(*self.by_real_path.entry(real).or_insert(file)),
            Err(failure) => Target::Unreadable(failure),
        }
    }
}

impl<'a> Member<'a> {
    fn unresolved(self, cause: &str, help: impl Into<String>) -> RefFault {
        let reference = text::clip(self.value.as_text().unwrap_or_default(), 200);
        Box::new(Diagnostic::new(
            Rule::UnresolvedRef,
            self.location(),
            format!("cannot follow `{reference}`: {cause}"),
            help,
        ))
    }

    /// The fault of a reference that leads back to itself.
    pub fn circular(self) -> RefFault {
        self.unresolved("it leads back to itself", "point it at a definition")
    }

    /// The fault of a reference to `holder`, where one of its members was meant.
    pub fn incomplete(self, wanted: &str, holder: Node<'a>) -> RefFault {
        let names = text::list(
            holder
                .members()
                .filter(|member| member.value.is_object())
                .map(|member| member.name),
        );
        self.unresolved(
            &format!("its target is not {wanted}, but holds {names}"),
            "point at one part, as in `file.yaml#/Name`",
        )
    }

    /// The node that this `$ref` member points at.
    pub fn target(self) -> Result<Node<'a>, RefFault> {
        self.trace(&mut |_| {})
    }

    /// Like [`Member::target`], and tells `visit` of each key on the way.
    pub fn trace(self, visit: &mut dyn FnMut(Node<'a>)) -> Result<Node<'a>, RefFault> {
        let Some(reference) = self.value.as_str() else {
            return Err(self.unresolved(
                "`$ref` is not text",
                "quote it: an unquoted `#` starts a YAML comment",
            ));
        };
        let (name, fragment) = split(reference);
        let mut node = self.document(name)?;
        let fragment = decode(fragment);
        if !fragment.is_empty() && !fragment.starts_with('/') {
            let anchored = node
                .tree
                .named
                .get(&(node.slot().file, format!("#{fragment}")));
            let unknown = || {
                self.unresolved(
                    "no schema has that `$anchor`",
                    "a JSON Pointer starts with `#/`",
                )
            };
            return anchored.map(|&id| node.tree.node(id)).ok_or_else(unknown);
        }
        if name.is_empty() {
            node = self.enclosing_resource(&fragment).unwrap_or(node);
        }
        for step in fragment.split('/').skip(1) {
            let step: Cow<'_, str> = if step.contains('~') {
                step.replace("~1", "/").replace("~0", "~").into()
            } else {
                step.into()
            };
            let member = node
                .member(&step)
                .inspect(|member| visit(member.key))
                .map(|member| member.value);
            let item = || {
                step.parse()
                    .ok()
                    .filter(|_| node.is_array())
                    .and_then(|index| node.child(index))
            };
            node = member.or_else(item).ok_or_else(|| {
                let help = text::suggest(
                    &step,
                    node.members().take(5000).map(|member| member.name),
                    "correct the reference, or add its target",
                );
                self.unresolved(&format!("there is no `{step}`"), help)
            })?;
        }
        Ok(node)
    }

    /// The top of the file, or the schema with an `$id`, that a reference names.
    fn document(self, name: &str) -> Result<Node<'a>, RefFault> {
        let tree = self.value.tree;
        let base = tree.files[usize::from(self.value.slot().file)].base;
        let top = |file: u16| Ok(tree.node(tree.files[usize::from(file)].root));
        if name.is_empty() {
            return top(base);
        }
        let key = (base, name.to_owned());
        match (tree.named.get(&key), tree.targets.get(&key)) {
            (_, Some(Target::File(file))) => top(*file),
            (Some(&id), _) => Ok(tree.node(id)),
            (_, Some(Target::Unreadable(failure))) => Err(Box::new(
                failure
                    .clone()
                    .into_diagnostic(Rule::UnreadableDocument, || self.location()),
            )),
            (_, Some(Target::Missing(failure))) => {
                Err(self.unresolved(&failure.message, &failure.help))
            }
            (_, None) => Err(self.unresolved("it names another file", "write the value here")),
        }
    }

    /// Inside a schema with an `$id`, a pointer starts at that schema, if it has such a key.
    fn enclosing_resource(self, pointer: &str) -> Option<Node<'a>> {
        if self.key.tree.named.is_empty() {
            return None;
        }
        let mut ancestors = std::iter::successors(self.key.parent(), |node| node.parent());
        let resource =
            ancestors.find(|node| node.text_at("$id").is_some_and(|id| !id.starts_with('#')))?;
        pointer
            .split('/')
            .nth(1)
            .is_none_or(|first| resource.get(first).is_some())
            .then_some(resource)
    }
}

/// A mapping and the mappings that its `$ref` leads to. A key beside a `$ref` wins over the target's.
#[derive(Clone)]
pub struct Layers<'a> {
    top: Node<'a>,
    below: Vec<Node<'a>>,
}

impl<'a> Node<'a> {
    pub fn layers(self) -> Result<Layers<'a>, RefFault> {
        let mut below: Vec<Node<'a>> = Vec::new();
        while let Some(reference) = below.last().unwrap_or(&self).member("$ref") {
            let target = reference.target()?;
            if target.id == self.id || below.iter().any(|layer| layer.id == target.id) {
                return Err(reference.circular());
            }
            if below.len() >= MAX_DEPTH {
                return Err(reference.unresolved(
                    &format!("it ends a chain of more than {MAX_DEPTH} references"),
                    "refer to the definition itself",
                ));
            }
            below.push(target);
        }
        Ok(Layers { top: self, below })
    }
}

impl<'a> Layers<'a> {
    pub fn nodes(&self) -> impl Iterator<Item = Node<'a>> + Clone {
        std::iter::once(self.top).chain(self.below.iter().copied())
    }

    /// The node at the end of the references.
    pub fn last(&self) -> Node<'a> {
        *self.below.last().unwrap_or(&self.top)
    }

    pub fn member(&self, name: &str) -> Option<Member<'a>> {
        self.nodes().find_map(|layer| layer.member(name))
    }

    pub fn get(&self, name: &str) -> Option<Node<'a>> {
        self.nodes().find_map(|layer| layer.get(name))
    }

    /// The values that any layer gives a key, from the top down.
    pub fn all(&self, name: &str) -> impl Iterator<Item = Node<'a>> {
        self.nodes()
            .filter_map(move |layer| layer.get(name))
            .filter(|value| !value.is_null())
    }

    pub fn text_at(&self, name: &str) -> Option<&'a str> {
        self.get(name)?.as_text()
    }

    pub fn is_true_at(&self, name: &str) -> bool {
        self.get(name).and_then(Node::as_bool) == Some(true)
    }

    /// The winning member for each key but `$ref`.
    pub fn members(&self) -> Vec<Member<'a>> {
        if self.below.is_empty() {
            return self.top.members().collect();
        }
        let mut seen: HashSet<&str> = HashSet::from_iter(["$ref"]);
        self.nodes()
            .flat_map(Node::members)
            .filter(|member| seen.insert(member.name))
            .collect()
    }
}
