//! A document's version, its path items and their operations.

use crate::diagnostic::{Diagnostic, Failure, Location, Result, Rule};
use crate::source::{Layers, Member, Node};

/// The methods that have a key of their own in a path item.
pub const METHODS: [&str; 9] = [
    "get", "put", "post", "delete", "options", "head", "patch", "trace", "query",
];

/// The top of a spec, in any version that reach reads.
#[derive(Clone, Copy)]
pub struct Document<'a> {
    pub root: Node<'a>,
}

/// One method of one path, as the spec writes it.
pub struct Operation<'a> {
    /// As it is sent: `GET`, or the key under `additionalOperations`.
    pub method: String,
    pub path: Member<'a>,
    pub item: Layers<'a>,
    /// The operation under its method's key.
    pub member: Member<'a>,
    pub fields: Layers<'a>,
}

impl<'a> Document<'a> {
    pub fn open(root: Node<'a>) -> Result<Document<'a>> {
        let Some(version) = root.member("openapi").or_else(|| root.member("swagger")) else {
            let message = "this is not an OpenAPI document: it has no `openapi` or `swagger` key";
            let help = match root.get("overlay") {
                Some(_) => "this is an overlay: name it under a spec's `overlays` in `reach.yaml`",
                None => "name only a spec's top file; the files it refers to are read through it",
            };
            return Err(Failure::at(Location::offset(root.file(), 0), message, help));
        };

        if !is_supported(version) {
            let message = format!(
                "`{}` is {}, a version that reach does not read",
                version.name,
                version.value.describe()
            );
            let help = "use Swagger 2.0, or OpenAPI 3.0, 3.1 or 3.2";
            return Err(Failure::at(version.location(), message, help));
        }
        Ok(Document { root })
    }

    /// The members of `paths`, other than extensions.
    fn paths(self, faults: &mut Vec<Diagnostic>) -> Vec<Member<'a>> {
        let Some(member) = self.root.member("paths") else {
            return Vec::new();
        };
        let mut paths = match mapping(member, "the list of paths") {
            Ok(paths) => paths.members(),
            Err(fault) => {
                faults.push(fault);
                Vec::new()
            }
        };
        paths.retain(|path| !path.name.starts_with("x-"));
        paths
    }

    /// The path items. One that cannot be read is a fault, since it may hold declarations.
    pub fn path_items(self, faults: &mut Vec<Diagnostic>) -> Vec<(Member<'a>, Layers<'a>)> {
        let mut items = Vec::new();
        for path in self.paths(faults) {
            match path_item(path) {
                Ok(item) => items.push((path, item)),
                Err(fault) => faults.push(fault),
            }
        }
        items
    }

    pub fn operations(self, faults: &mut Vec<Diagnostic>) -> Vec<Operation<'a>> {
        let mut operations = Vec::new();
        for (path, item) in self.path_items(faults) {
            for (method, member) in item_operations(&item) {
                match mapping(member, "an operation") {
                    Ok(fields) => operations.push(Operation {
                        method,
                        path,
                        item: item.clone(),
                        member,
                        fields,
                    }),
                    Err(fault) => faults.push(fault),
                }
            }
        }
        operations
    }

    /// The paths whose item, or one of whose operations, cannot be read. The API still serves them.
    pub fn unread_paths(self) -> Vec<String> {
        let mut unread = Vec::new();
        for path in self.paths(&mut Vec::new()) {
            if !is_wholly_read(path) {
                unread.push(path.name.to_owned());
            }
        }
        unread
    }
}

fn is_supported(version: Member<'_>) -> bool {
    let text = version.value.as_text().unwrap_or_default();
    let numbers: Vec<&str> = text.split('.').take(2).collect();
    matches!(
        (version.name, numbers.as_slice()),
        ("openapi", ["3"] | ["3", "0" | "1" | "2"]) | ("swagger", ["2"] | ["2", "0"])
    )
}

fn is_wholly_read(path: Member<'_>) -> bool {
    let Ok(item) = path_item(path) else {
        return false;
    };
    item_operations(&item)
        .into_iter()
        .all(|(_, operation)| mapping(operation, "an operation").is_ok())
}

/// A mapping with its references followed. An empty value counts as an empty mapping.
fn mapping<'a>(member: Member<'a>, what: &str) -> Result<Layers<'a>, Diagnostic> {
    let layers = member.value.layers().map_err(|fault| *fault)?;
    let value = layers.last();
    if value.is_object() || value.is_null() {
        return Ok(layers);
    }

    let message = format!(
        "{what} must be a mapping, but `{}` is {}",
        member.name,
        value.describe()
    );
    Err(Diagnostic::new(
        Rule::UnreadableDocument,
        Member { value, ..member }.location(),
        message,
        "check the indentation, and use `$ref` to include a file",
    ))
}

fn path_item(path: Member<'_>) -> Result<Layers<'_>, Diagnostic> {
    let item = mapping(path, "a path item")?;
    // `$ref: paths.yaml`, where `paths.yaml#/Orders` was meant, would read as an item with no
    // operations, and nobody would notice.
    if let Some(reference) = path.value.member("$ref")
        && holds_only_other_mappings(item.last())
    {
        return Err(*reference.incomplete("a path item", item.last()));
    }
    Ok(item)
}

/// Whether `node` has mappings under it, none of which is an operation.
fn holds_only_other_mappings(node: Node<'_>) -> bool {
    let has_operations = node.members().any(|member| {
        let is_method = |method: &&str| method.eq_ignore_ascii_case(member.name);
        member.name == "additionalOperations" || METHODS.iter().any(is_method)
    });
    let has_mappings = node
        .members()
        .any(|member| member.value.is_object() && !member.name.starts_with("x-"));
    has_mappings && !has_operations
}

/// The operations of a path item, by the method that each is sent with.
pub fn item_operations<'a>(item: &Layers<'a>) -> Vec<(String, Member<'a>)> {
    let mut operations = Vec::new();
    for method in METHODS {
        if let Some(member) = item.member(method) {
            operations.push((method.to_uppercase(), member));
        }
    }
    if let Some(additional) = item.get("additionalOperations") {
        for member in additional.members() {
            operations.push((member.name.to_owned(), member));
        }
    }
    operations
}

/// The strings in a list that may be absent.
pub(super) fn strings(list: Option<Node<'_>>) -> Vec<&str> {
    match list {
        Some(list) => list.items().filter_map(Node::as_str).collect(),
        None => Vec::new(),
    }
}
