//! Security schemes, and what an operation asks for of them.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::Arc;

use super::{Document, Operation};
use crate::source::{Layers, Member, Node, RefFault};

/// Alternatives, each of which maps the schemes it needs to their scopes.
pub type Security = Vec<BTreeMap<Arc<Scheme>, BTreeSet<String>>>;

#[derive(Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Scheme {
    name: String,
    /// What kind of credential it is, spelt alike in every version. Empty if the document does not define it.
    shape: String,
    /// The document's names for this shape. An admin's bearer token and a customer's differ in nothing else.
    peers: Arc<BTreeSet<String>>,
    /// The place and name of an API key.
    key: Option<(String, String)>,
}

#[derive(Default)]
pub struct Schemes(BTreeMap<String, Arc<Scheme>>);

impl Scheme {
    /// Whether this is `other` of another release, under its name or the only one that replaced it.
    pub fn is_same(&self, other: &Scheme) -> bool {
        let is_only_new = |a: &Scheme, b: &Scheme| a.peers.difference(&b.peers).eq([&a.name]);
        self.shape == other.shape
            && (self.name == other.name || (is_only_new(self, other) && is_only_new(other, self)))
    }
}

impl fmt::Display for Scheme {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.shape.is_empty() {
            f.write_str(&self.name)
        } else {
            write!(f, "{} ({})", self.name, self.shape)
        }
    }
}

fn flow<'a>(name: &'a str, text_at: impl Fn(&str) -> Option<&'a str>) -> String {
    let name = match name {
        "accessCode" => "authorizationCode",
        "application" => "clientCredentials",
        name => name,
    };
    let words = [Some(name), text_at("authorizationUrl"), text_at("tokenUrl")];
    words.into_iter().flatten().collect::<Vec<&str>>().join(" ")
}

fn shape(scheme: &Layers<'_>) -> String {
    let text = |key: &str| scheme.text_at(key).unwrap_or_default();
    match text("type") {
        "basic" => "http basic".to_owned(),
        "http" => format!("http {}", text("scheme").to_lowercase()),
        "apiKey" if text("in") == "header" => {
            format!("apiKey header {}", text("name").to_lowercase())
        }
        "apiKey" => format!("apiKey {} {}", text("in"), text("name")),
        "oauth2" => {
            let listed = scheme.get("flows").into_iter().flat_map(Node::members);
            let listed = listed.filter(|member| !member.name.starts_with("x-"));
            let mut flows: BTreeSet<String> = listed
                .map(|one| flow(one.name, |key| one.value.text_at(key)))
                .collect();
            flows.extend(
                scheme
                    .text_at("flow")
                    .map(|name| flow(name, |key| scheme.text_at(key))),
            );
            format!(
                "oauth2 {}",
                flows.into_iter().collect::<Vec<String>>().join(", ")
            )
        }
        other => format!("{other} {}", text("openIdConnectUrl"))
            .trim()
            .to_owned(),
    }
}

impl Schemes {
    /// The names of the API keys that go in `place`.
    pub(super) fn keys_in(&self, place: &str) -> impl Iterator<Item = &str> {
        let keys = self.0.values().filter_map(|scheme| scheme.key.as_ref());
        keys.filter(move |(own, _)| own == place)
            .map(|(_, name)| name.as_str())
    }

    fn named(&self, name: &str) -> Arc<Scheme> {
        self.0.get(name).cloned().unwrap_or_else(|| {
            Arc::new(Scheme {
                name: name.to_owned(),
                ..Scheme::default()
            })
        })
    }
}

impl<'a> Document<'a> {
    /// The member that holds the security schemes, in either dialect.
    pub fn security_schemes_member(self) -> Option<Member<'a>> {
        let components = self
            .root
            .get("components")
            .and_then(|components| components.layers().ok());
        components
            .and_then(|components| components.member("securitySchemes"))
            .or_else(|| self.root.member("securityDefinitions"))
    }

    /// A scheme that cannot be read is a fault, since it might be an API key that must be withheld.
    pub fn written_schemes(self) -> Result<Vec<(&'a str, Layers<'a>)>, RefFault> {
        let Some(all) = self.security_schemes_member() else {
            return Ok(Vec::new());
        };
        all.value
            .layers()?
            .members()
            .into_iter()
            .map(|scheme| Ok((scheme.name, scheme.value.layers()?)))
            .collect()
    }

    pub fn security_schemes(self) -> Result<Schemes, RefFault> {
        let mut by_shape: BTreeMap<String, Vec<(&str, Layers<'a>)>> = BTreeMap::new();
        for (name, fields) in self.written_schemes()? {
            by_shape
                .entry(shape(&fields))
                .or_default()
                .push((name, fields));
        }
        let mut schemes = Schemes::default();
        for (shape, group) in by_shape {
            let peers: Arc<BTreeSet<String>> =
                Arc::new(group.iter().map(|(name, _)| (*name).to_owned()).collect());
            for (name, fields) in group {
                let key = fields
                    .text_at("in")
                    .map(str::to_owned)
                    .zip(fields.text_at("name").map(str::to_owned));
                let scheme = Scheme {
                    name: name.to_owned(),
                    shape: shape.clone(),
                    peers: peers.clone(),
                    key,
                };
                schemes.0.insert(name.to_owned(), Arc::new(scheme));
            }
        }
        Ok(schemes)
    }

    pub fn security(self, operation: &Operation<'a>, schemes: &Schemes) -> Security {
        let requirements = operation
            .fields
            .get("security")
            .or_else(|| self.root.get("security"));
        let alternative = |requirement: Node<'a>| {
            let scopes = |member: Member<'a>| {
                member
                    .value
                    .items()
                    .filter_map(Node::as_text)
                    .map(str::to_owned)
                    .collect()
            };
            requirement
                .members()
                .map(|member| (schemes.named(member.name), scopes(member)))
                .collect()
        };
        let alternatives: Security = requirements
            .into_iter()
            .flat_map(Node::items)
            .map(alternative)
            .collect();
        if alternatives.is_empty() {
            vec![BTreeMap::new()]
        } else {
            alternatives
        }
    }
}
