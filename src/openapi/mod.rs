//! Swagger 2.0 and OpenAPI 3.0 to 3.2, lowered to one model of operations and their inputs.

mod body;
mod convert;
mod inputs;
mod link;
mod normalise;
mod security;
mod slips;
mod style;
mod template;

use std::collections::BTreeSet;

use crate::diagnostic::{Diagnostic, Failure, Location, Result, Rule};
use crate::source::{Layers, Member, Node};
pub use body::{Body, Encoding};
pub use convert::Converter;
pub use inputs::{Inputs, Place};
pub use link::Linker;
pub use normalise::{Converted, Faults};
pub use security::{Schemes, Security};
pub use style::{Style, StyleName, scalar};
pub use template::Template;

pub const METHODS: [&str; 9] = [
    "get", "put", "post", "delete", "options", "head", "patch", "trace", "query",
];

#[derive(Clone, Copy)]
pub struct Document<'a> {
    pub root: Node<'a>,
}

pub struct Operation<'a> {
    /// As it is sent: `GET`, or the key under `additionalOperations`.
    pub method: String,
    pub path: Member<'a>,
    pub item: Layers<'a>,
    /// The operation under its method's key.
    pub member: Member<'a>,
    pub fields: Layers<'a>,
}

fn unreadable(member: Member<'_>, what: &str) -> Diagnostic {
    let message = format!(
        "{what} must be a mapping, but `{}` is {}",
        member.name,
        member.value.describe()
    );
    Diagnostic::new(
        Rule::UnreadableDocument,
        member.location(),
        message,
        "check the indentation, and use `$ref` to include a file",
    )
}

/// A mapping with its references followed. An empty value counts as an empty mapping.
fn mapping<'a>(member: Member<'a>, what: &str, faults: &mut Vec<Diagnostic>) -> Option<Layers<'a>> {
    match member.value.layers() {
        Ok(layers) if layers.last().is_object() || layers.last().is_null() => return Some(layers),
        Ok(layers) => faults.push(unreadable(
            Member {
                value: layers.last(),
                ..member
            },
            what,
        )),
        Err(fault) => faults.push(*fault),
    }
    None
}

/// A path item. One whose reference stops short of it would read as empty, and hide its operations unnoticed.
fn path_item<'a>(path: Member<'a>, faults: &mut Vec<Diagnostic>) -> Option<Layers<'a>> {
    let item = mapping(path, "a path item", faults)?;
    let Some(reference) = path.value.member("$ref") else {
        return Some(item);
    };
    let members = || item.last().members();
    let is_own = |name: &str| {
        name == "additionalOperations"
            || METHODS
                .iter()
                .any(|method| method.eq_ignore_ascii_case(name))
    };
    if members().any(|member| is_own(member.name))
        || !members().any(|member| member.value.is_object() && !member.name.starts_with("x-"))
    {
        return Some(item);
    }
    faults.push(*reference.incomplete("a path item", item.last()));
    None
}

/// The operations of a path item, by the method that each is sent with.
pub fn item_operations<'a>(item: &Layers<'a>) -> Vec<(String, Member<'a>)> {
    let fixed = METHODS
        .iter()
        .filter_map(|method| Some((method.to_uppercase(), item.member(method)?)));
    let additional = item
        .get("additionalOperations")
        .into_iter()
        .flat_map(Node::members);
    fixed
        .chain(additional.map(|member| (member.name.to_owned(), member)))
        .collect()
}

impl<'a> Document<'a> {
    pub fn open(root: Node<'a>) -> Result<Document<'a>> {
        let Some(version) = root.member("openapi").or_else(|| root.member("swagger")) else {
            let help = match root.get("overlay") {
                Some(_) => "this is an overlay: name it under a spec's `overlays` in `reach.yaml`",
                None => "name only a spec's top file; the files it refers to are read through it",
            };
            let message = "this is not an OpenAPI document: it has no `openapi` or `swagger` key";
            return Err(Failure::at(Location::offset(root.file(), 0), message, help));
        };
        let numbers: Vec<&str> = version
            .value
            .as_text()
            .unwrap_or_default()
            .split('.')
            .take(2)
            .collect();
        match (version.name, numbers.as_slice()) {
            ("openapi", ["3"] | ["3", "0" | "1" | "2"]) | ("swagger", ["2"] | ["2", "0"]) => {
                Ok(Document { root })
            }
            _ => {
                let message = format!(
                    "`{}` is {}, a version that reach does not read",
                    version.name,
                    version.value.describe()
                );
                Err(Failure::at(
                    version.location(),
                    message,
                    "use Swagger 2.0, or OpenAPI 3.0, 3.1 or 3.2",
                ))
            }
        }
    }

    /// The path items under `paths`. One that cannot be read is a fault, since it may hold declarations.
    pub fn path_items(self, faults: &mut Vec<Diagnostic>) -> Vec<(Member<'a>, Layers<'a>)> {
        let paths = self
            .root
            .member("paths")
            .and_then(|paths| mapping(paths, "the list of paths", faults));
        let paths = paths
            .map(|paths| paths.members())
            .unwrap_or_default()
            .into_iter()
            .filter(|path| !path.name.starts_with("x-"));
        paths
            .filter_map(|path| Some((path, path_item(path, faults)?)))
            .collect()
    }

    pub fn unread_paths(self) -> Vec<String> {
        let paths = self
            .root
            .get("paths")
            .and_then(|paths| paths.layers().ok())
            .map(|paths| paths.members());
        paths
            .into_iter()
            .flatten()
            .filter(|path| {
                path.value.get("$ref").is_some() && path_item(*path, &mut Vec::new()).is_none()
            })
            .map(|path| path.name.to_owned())
            .collect()
    }

    pub fn operations(self, faults: &mut Vec<Diagnostic>) -> Vec<Operation<'a>> {
        let mut operations: Vec<Operation<'a>> = Vec::new();
        for (path, item) in self.path_items(faults) {
            for (method, member) in item_operations(&item) {
                let fields = mapping(member, "an operation", faults);
                operations.extend(fields.map(|fields| Operation {
                    method,
                    path,
                    item: item.clone(),
                    member,
                    fields,
                }));
            }
        }
        operations
    }

    /// The base URLs that an operation is served from, with the values of their variables.
    pub fn servers(self, operation: &Operation<'a>) -> Vec<String> {
        let lists = [
            operation.fields.get("servers"),
            operation.item.get("servers"),
            self.root.get("servers"),
        ];
        if let Some(servers) = lists
            .into_iter()
            .flatten()
            .find(|servers| servers.items().len() > 0)
        {
            return servers.items().flat_map(server_urls).collect();
        }
        let [host, base] = ["host", "basePath"].map(|key| {
            self.root
                .text_at(key)
                .unwrap_or_default()
                .trim_end_matches('/')
        });
        let schemes = operation
            .fields
            .get("schemes")
            .or_else(|| self.root.get("schemes"));
        let schemes: Vec<&str> = schemes
            .into_iter()
            .flat_map(Node::items)
            .filter_map(Node::as_str)
            .collect();
        match (host, schemes.as_slice()) {
            ("", _) => vec![base.to_owned()],
            (_, []) => vec![format!("https://{host}{base}")],
            _ => schemes
                .iter()
                .map(|scheme| format!("{scheme}://{host}{base}"))
                .collect(),
        }
    }
}

fn server_urls(server: Node<'_>) -> Vec<String> {
    const MAX_URLS: usize = 64;
    let template = server
        .text_at("url")
        .unwrap_or_default()
        .trim_end_matches('/');
    let mut urls = vec![template.to_owned()];
    let mut variables: Vec<Member<'_>> = server
        .get("variables")
        .into_iter()
        .flat_map(Node::members)
        .collect();
    variables.sort_by_key(|variable| variable.name);
    for variable in variables.into_iter().take(8) {
        let others = variable
            .value
            .get("enum")
            .into_iter()
            .flat_map(Node::items)
            .filter_map(Node::as_text);
        let values: BTreeSet<&str> = others.chain(variable.value.text_at("default")).collect();
        let placeholder = format!("{{{}}}", variable.name);
        if !values.is_empty() && urls.len() * values.len() <= MAX_URLS {
            urls = urls
                .iter()
                .flat_map(|url| {
                    values
                        .iter()
                        .map(|value| url.replacen(&placeholder, value, 1))
                })
                .collect();
        }
    }
    if urls.len() > 1 {
        let default = Template(template).fill(|name| {
            let value = server
                .get("variables")
                .and_then(|variables| variables.get(name)?.text_at("default"));
            value.map_or_else(|| format!("{{{name}}}"), str::to_owned)
        });
        // The choices alone would not show that clients are now sent to another of them.
        urls.sort_by_key(|url| *url != default);
        urls.push(format!("{default} by default"));
    }
    urls
}
