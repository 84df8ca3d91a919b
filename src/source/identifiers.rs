//! Finds what `$id`, `$anchor` and `$self` name, and the base of each reference.
//!
//! It walks down from the top of each file, since aliases and overlays put nodes in other places
//! than where they were written.

use std::hash::Hash;

use foldhash::{HashMap, HashSet};
use url::Url;

use super::node::{Member, Node};
use super::slot::{FIRST_FILE, FileId, NO_NODE, NodeId};
use super::targets::{Base, Declared, Holder, Identifiers, MAX_BASES, Reference, Resource};
use super::tree::Tree;
use super::uri;

/// Which identifiers a version of OpenAPI has.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Dialect {
    /// Swagger 2.0 and OpenAPI 3.0, although specs use them there too.
    WithoutIdentifiers,
    /// 3.1 has `$id` and `$anchor`.
    WithId,
    /// 3.2 adds `$self`.
    WithSelf,
}

impl Dialect {
    /// None if `top` is no OpenAPI document.
    fn declared_by(top: Node<'_>) -> Option<Dialect> {
        let version = top.text_at("openapi").or(top.text_at("swagger"))?;
        Some(match version.split('.').nth(1) {
            Some("1") => Dialect::WithId,
            Some("2") => Dialect::WithSelf,
            _ => Dialect::WithoutIdentifiers,
        })
    }
}

impl Tree {
    /// A file with no version of its own has the spec's.
    pub(super) fn dialect(&self, file: FileId) -> Dialect {
        let own = Dialect::declared_by(self.top(Resource::File(file)));
        let of_spec = Dialect::declared_by(self.top(Resource::File(FIRST_FILE)));
        own.or(of_spec).unwrap_or(Dialect::WithId)
    }

    pub(super) fn top(&self, resource: Resource) -> Node<'_> {
        match resource {
            Resource::File(file) => self.node(self.file(file).root),
            Resource::Schema(id) => self.node(id),
        }
    }

    /// Every base that the reference in `value` stands under. Nearly always there is one.
    pub(super) fn bases_of(&self, value: NodeId) -> Vec<Base> {
        let identifiers = &self.targets.identifiers;
        match identifiers.bases.get(&value) {
            Some(bases) => bases.clone(),
            None => vec![identifiers.base_of_file(self.home_of(value))],
        }
    }

    /// Adds the identifiers of the files from `first` on.
    pub(super) fn find_identifiers(&mut self, first: usize) {
        let mut files: Vec<FileId> = Vec::new();
        for (index, file) in self.files.iter().enumerate().skip(first) {
            let is_overlay = usize::from(file.part_of) != index;
            if !is_overlay && file.root != NO_NODE {
                files.push(file.part_of);
            }
        }

        let found = std::mem::take(&mut self.targets.identifiers);
        let mut walk = Walk {
            tree: self,
            found,
            seen: HashSet::default(),
        };
        // First, since an overlay may have put one file's path items into another.
        for &file in &files {
            walk.note_self(file);
        }
        for &file in &files {
            walk.enter_file(file);
        }
        self.targets.identifiers = walk.found;
    }
}

impl Identifiers {
    fn base_of_file(&self, file: FileId) -> Base {
        let own = self.own_bases.get(&file);
        own.copied().unwrap_or(Base::File(file))
    }

    pub(super) fn resource_of(&self, base: Base) -> Resource {
        match base {
            Base::File(file) => Resource::File(file),
            Base::Declared(index) => self.declared[index].resource,
        }
    }

    pub(super) fn uri_of(&self, base: Base, tree: &Tree) -> Option<Url> {
        match base {
            Base::File(file) => uri::of_file(&tree.file(file).source.path),
            Base::Declared(index) => self.declared[index].uri.clone(),
        }
    }
}

/// What kind of thing a node is, as far as the keys above it tell.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Place {
    /// An OpenAPI object that is no schema, such as an operation. `$id` means nothing there.
    Api,
    /// A list or map of those, whose keys are the author's names.
    ApiCollection,
    /// A schema, or anything unknown, since a reference may use that as one.
    Schema,
    /// A map of schemas, such as `properties`.
    SchemaCollection,
    /// An example, a value or an extension. What looks like an identifier there names nothing.
    Data,
}

impl Place {
    fn of_member(self, key: &str) -> Place {
        match self {
            Place::Data => Place::Data,
            Place::ApiCollection => Place::Api,
            Place::SchemaCollection => Place::Schema,
            Place::Api | Place::Schema if is_data(key) => Place::Data,
            Place::Schema => match key {
                "properties" | "patternProperties" | "dependentSchemas" | "dependencies"
                | "$defs" | "definitions" | "schemas" => Place::SchemaCollection,
                _ => Place::Schema,
            },
            Place::Api => match key {
                "schemas" | "definitions" | "$defs" => Place::SchemaCollection,
                "paths"
                | "webhooks"
                | "pathItems"
                | "additionalOperations"
                | "parameters"
                | "requestBodies"
                | "responses"
                | "headers"
                | "content"
                | "mediaTypes"
                | "encoding" => Place::ApiCollection,
                "components" | "requestBody" | "get" | "put" | "post" | "delete" | "options"
                | "head" | "patch" | "trace" | "query" => Place::Api,
                _ => Place::Schema,
            },
        }
    }

    fn of_item(self) -> Place {
        match self {
            Place::Data => Place::Data,
            Place::Api | Place::ApiCollection => Place::Api,
            Place::Schema | Place::SchemaCollection => Place::Schema,
        }
    }
}

fn is_data(key: &str) -> bool {
    matches!(key, "example" | "examples" | "default" | "const" | "enum") || key.starts_with("x-")
}

/// Where the walk stands.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Context {
    place: Place,
    /// The base that the nearest `$id` above gives.
    enclosing: Option<Base>,
}

struct Walk<'a> {
    tree: &'a Tree,
    found: Identifiers,
    seen: HashSet<(NodeId, Context)>,
}

impl<'a> Walk<'a> {
    fn note_self(&mut self, file: FileId) {
        let resource = Resource::File(file);
        if self.tree.dialect(file) == Dialect::WithSelf
            && let Some(member) = self.tree.top(resource).member("$self")
        {
            let base = self.declare(member, resource, Base::File(file));
            self.publish(base);
            self.found.own_bases.insert(file, base);
        }
    }

    fn enter_file(&mut self, file: FileId) {
        let top = self.tree.top(Resource::File(file));
        let place = match Dialect::declared_by(top) {
            Some(_) => Place::Api,
            None => Place::Schema,
        };
        let enclosing = None;
        self.enter(top, Context { place, enclosing });
    }

    fn enter(&mut self, node: Node<'a>, mut context: Context) {
        let is_container = node.is_object() || node.is_array();
        if !is_container || !self.seen.insert((node.id, context)) {
            return;
        }

        match context.place {
            Place::Api | Place::ApiCollection => {}
            Place::Schema | Place::SchemaCollection => {
                if let Some(base) = self.declare_id(node, context) {
                    self.publish(base);
                    context.enclosing = Some(base);
                }
                self.note_anchors(node, context);
            }
            // A pointer can still lead here. The references inside then need their base.
            Place::Data => {
                if let Some(base) = self.declare_id(node, context) {
                    context.enclosing = Some(base);
                }
            }
        }

        for item in node.items() {
            let place = context.place.of_item();
            self.enter(item, Context { place, ..context });
        }
        for member in node.members() {
            self.note_references(member, context);
            let place = context.place.of_member(member.name);
            self.enter(member.value, Context { place, ..context });
        }
    }

    fn base_at(&self, value: Node<'a>, context: Context) -> Base {
        match context.enclosing {
            Some(base) => base,
            None => self.found.base_of_file(self.tree.home_of(value.id)),
        }
    }

    /// The new base, if the node has an `$id` that gives one.
    fn declare_id(&mut self, node: Node<'a>, context: Context) -> Option<Base> {
        let member = node.member("$id")?;
        if Reference::parse(member.value.as_str()?).address.is_empty() {
            return None;
        }

        let file = Resource::File(self.tree.home_of(node.id));
        let resource = if self.tree.top(file).id == node.id {
            file
        } else {
            Resource::Schema(node.id)
        };
        let outer = self.base_at(member.value, context);
        Some(self.declare(member, resource, outer))
    }

    fn declare(&mut self, member: Member<'a>, resource: Resource, outer: Base) -> Base {
        let written = member.value.as_str().map(Reference::parse);
        let uri = match written {
            Some(Reference {
                address,
                fragment: "",
            }) => uri::resolve(self.found.uri_of(outer, self.tree).as_ref(), address),
            // An identifier is text, and has no fragment.
            _ => None,
        };
        self.found.declared.push(Declared {
            key: member.key.id,
            resource,
            uri,
            file: self.tree.home_of(member.value.id),
        });
        Base::Declared(self.found.declared.len() - 1)
    }

    /// Lets references find the base's resource by its URI.
    fn publish(&mut self, base: Base) {
        let tree = self.tree;
        let resource = self.found.resource_of(base);
        if let Some(uri) = self.found.uri_of(base, tree) {
            let is_like = |other: Resource| tree.top(other).is_like(tree.top(resource));
            claim(&mut self.found.by_uri, uri, resource, is_like);
        }
    }

    fn note_anchors(&mut self, node: Node<'a>, context: Context) {
        let tree = self.tree;
        for member in node.members() {
            let name = match (member.name, member.value.as_str()) {
                ("$anchor" | "$dynamicAnchor", name) => name,
                // Older drafts of JSON Schema write an anchor so.
                ("$id", Some(id)) => id.strip_prefix('#'),
                _ => None,
            };
            let Some(name) = name else {
                continue;
            };
            let resource = self.found.resource_of(self.base_at(member.value, context));
            let key = (resource, name.to_owned());
            let is_like = |other: NodeId| tree.node(other).is_like(node);
            claim(&mut self.found.anchors, key, node.id, is_like);
        }
    }

    fn note_references(&mut self, member: Member<'a>, context: Context) {
        if matches!(member.name, "$ref" | "$recursiveRef" | "$dynamicRef") {
            self.note_base(member.value, context);
        } else if member.name == "discriminator" {
            for value in member.value.mapped_values() {
                self.note_base(value, context);
            }
        }
    }

    fn note_base(&mut self, value: Node<'a>, context: Context) {
        let file = self.tree.home_of(value.id);
        let base = self.base_at(value, context);
        let bases = self.found.bases.entry(value.id).or_default();

        // Where the standard knows no `$id`, the reference may be meant from the file.
        if bases.is_empty() && self.tree.dialect(file) == Dialect::WithoutIdentifiers {
            bases.push(Base::File(file));
        }
        if bases.len() <= MAX_BASES && !bases.contains(&base) {
            bases.push(base);
        }
    }
}

/// Gives a name to `holder`. If something unlike it has that name too, the name leads nowhere.
fn claim<Name: Hash + Eq, T: Copy>(
    holders: &mut HashMap<Name, Holder<T>>,
    name: Name,
    holder: T,
    is_like: impl Fn(T) -> bool,
) {
    let known = holders.entry(name).or_insert(Holder::One(holder));
    if let Holder::One(first) = *known
        && !is_like(first)
    {
        *known = Holder::Several;
    }
}
