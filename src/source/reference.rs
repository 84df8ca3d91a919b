//! Following a `$ref` to its node, among the files that were loaded.

use std::borrow::Cow;

use percent_encoding::percent_decode_str;

use super::identifiers::Dialect;
use super::node::{Member, Node};
use super::targets::{Base, Holder, MAX_BASES, Reference, Resource, Target};
use crate::diagnostic::{Diagnostic, Rule};
use crate::text;

/// Why a reference could not be followed, as `unresolved-ref` or `unreadable-document`.
pub type RefFault = Box<Diagnostic>;

/// Is told of each key that decides where a reference leads.
type Visit<'v, 'a> = &'v mut dyn FnMut(Node<'a>);

/// How many names a misspelt step is compared with.
const MAX_SUGGESTIONS: usize = 5000;

impl<'a> Member<'a> {
    /// The fault of a reference that cannot be followed.
    pub fn unresolved(self, cause: &str, help: impl Into<String>) -> RefFault {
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
        let parts = holder.members().filter(|member| member.value.is_object());
        let names = text::list(parts.map(|member| member.name));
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
    pub fn trace(self, visit: Visit<'_, 'a>) -> Result<Node<'a>, RefFault> {
        let Some(text) = self.value.as_str() else {
            return Err(self.unresolved(
                "`$ref` is not text",
                "quote it: an unquoted `#` starts a YAML comment",
            ));
        };
        let reference = Reference::parse(text);
        let tree = self.value.tree;

        if !tree.targets.may_have_identifiers {
            let base = Base::File(tree.home_of(self.value.id));
            return self.follow(reference, base, visit);
        }
        self.follow_from_each_base(reference, visit)
    }

    /// A reference with several bases has a target only if they agree on it.
    fn follow_from_each_base(
        self,
        reference: Reference<'_>,
        visit: Visit<'_, 'a>,
    ) -> Result<Node<'a>, RefFault> {
        let tree = self.value.tree;
        let bases = tree.bases_of(self.value.id);
        if bases.len() > MAX_BASES {
            return Err(self.unresolved(
                &format!("it is shared by more than {MAX_BASES} schemas with an `$id`"),
                "write it out in each place",
            ));
        }
        // Where the standard has no `$id`, a base that leads nowhere was not the one meant.
        let is_lenient = tree.dialect(tree.home_of(self.value.id)) == Dialect::WithoutIdentifiers;

        let mut targets: Vec<Node<'a>> = Vec::new();
        let mut faults: Vec<RefFault> = Vec::new();
        for base in bases {
            match self.follow(reference, base, visit) {
                Ok(target) => targets.push(target),
                Err(fault) if is_lenient && fault.rule == Rule::UnresolvedRef => faults.push(fault),
                Err(fault) => return Err(fault),
            }
        }

        let Some(&first) = targets.first() else {
            return Err(faults.remove(0));
        };
        if targets.iter().any(|target| target.id != first.id) {
            return Err(self.unresolved(
                "the `$id`s or files that it is relative to lead to different schemas",
                "refer to the target by an absolute `$id`, or remove the `$id` above it",
            ));
        }
        Ok(first)
    }

    fn follow(
        self,
        reference: Reference<'_>,
        base: Base,
        visit: Visit<'_, 'a>,
    ) -> Result<Node<'a>, RefFault> {
        let tree = self.value.tree;
        if let Base::Declared(index) = base {
            visit(tree.node(tree.targets.identifiers.declared[index].key));
        }
        let resource = self.resource(reference.address, base)?;
        if let Resource::Schema(id) = resource {
            visit_keys_above(tree.node(id), visit);
        }

        let fragment = percent_decode_str(reference.fragment).decode_utf8_lossy();
        if fragment.is_empty() || fragment.starts_with('/') {
            self.follow_pointer(resource, &fragment, visit)
        } else {
            let anchored = self.anchored(resource, &fragment)?;
            visit_keys_above(anchored, visit);
            Ok(anchored)
        }
    }

    fn resource(self, address: &str, base: Base) -> Result<Resource, RefFault> {
        let targets = &self.value.tree.targets;
        if address.is_empty() {
            return Ok(targets.identifiers.resource_of(base));
        }
        match targets.by_address.get(&(base, address.to_owned())) {
            Some(Target::Found(resource)) => Ok(*resource),
            Some(Target::Missing(failure)) => Err(self.unresolved(&failure.message, &failure.help)),
            Some(Target::Unreadable(failure)) => {
                let rule = Rule::UnreadableDocument;
                let fault = failure.clone().into_diagnostic(rule, || self.location());
                Err(Box::new(fault))
            }
            None => Err(self.unresolved("it names another file", "write the value here")),
        }
    }

    fn anchored(self, resource: Resource, name: &str) -> Result<Node<'a>, RefFault> {
        let tree = self.value.tree;
        let anchors = &tree.targets.identifiers.anchors;
        match anchors.get(&(resource, name.to_owned())) {
            Some(Holder::One(id)) => Ok(tree.node(*id)),
            Some(Holder::Several) => Err(self.unresolved(
                "different schemas have that `$anchor`",
                "give each an `$anchor` of its own",
            )),
            None => Err(self.unresolved(
                "no schema has that `$anchor`",
                "a JSON Pointer starts with `#/`, and an anchor belongs to the nearest `$id`",
            )),
        }
    }

    fn follow_pointer(
        self,
        resource: Resource,
        pointer: &str,
        visit: Visit<'_, 'a>,
    ) -> Result<Node<'a>, RefFault> {
        let mut node = self.value.tree.top(resource);
        for step in pointer.split('/').skip(1) {
            let step = unescape(step);
            if let Some(member) = node.member(&step) {
                visit(member.key);
                node = member.value;
            } else if node.is_array()
                && let Ok(index) = step.parse()
                && let Some(item) = node.child(index)
            {
                node = item;
            } else {
                return Err(self.no_such_step(resource, node, &step));
            }
        }
        Ok(node)
    }

    fn no_such_step(self, resource: Resource, node: Node<'a>, step: &str) -> RefFault {
        if resource == Resource::Schema(node.id) {
            return self.unresolved(
                &format!("it starts at a schema with an `$id`, which has no `{step}`"),
                "remove that `$id`, or give the target an `$id` and refer to that",
            );
        }
        let names = node.members().map(|member| member.name);
        let help = "correct the reference, or add its target";
        let help = text::suggest(step, names.take(MAX_SUGGESTIONS), help);
        self.unresolved(&format!("there is no `{step}`"), help)
    }
}

/// One step of a JSON Pointer.
fn unescape(step: &str) -> Cow<'_, str> {
    if step.contains('~') {
        step.replace("~1", "/").replace("~0", "~").into()
    } else {
        step.into()
    }
}

/// A schema that is found by name has no pointer. Its keys are those that it was written under.
fn visit_keys_above<'a>(mut node: Node<'a>, visit: Visit<'_, 'a>) {
    while let Some(parent) = node.parent() {
        if parent.is_object() {
            visit(node.key_or_self());
        }
        node = parent;
    }
}
