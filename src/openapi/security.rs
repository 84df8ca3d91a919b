//! Security schemes, and what an operation asks for of them.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::Arc;

use super::document::{Document, Operation};
use crate::source::{Layers, Member, Node, RefFault};

/// Alternatives, each of which maps the schemes it needs to their scopes.
pub type Security = Vec<BTreeMap<Arc<Scheme>, BTreeSet<String>>>;

/// One kind of credential that a spec defines or asks for.
#[derive(Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Scheme {
    name: String,
    /// What kind of credential it is, spelt alike in every version, such as `http bearer`. Empty if
    /// the document does not define it.
    shape: String,
    /// The document's names for this shape. An admin's bearer token and a customer's differ in
    /// nothing else.
    peers: Arc<BTreeSet<String>>,
    key: Option<ApiKey>,
}

/// Where in a request an API key goes.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct ApiKey {
    place: String,
    name: String,
}

/// A document's security schemes, by name.
#[derive(Default)]
pub struct Schemes(BTreeMap<String, Arc<Scheme>>);

impl Scheme {
    /// Whether the names that an operation lists for it are OAuth scopes, and not roles.
    #[cfg(feature = "gateway")]
    pub fn is_oauth(&self) -> bool {
        let kind = self.shape.split(' ').next().unwrap_or_default();
        matches!(kind, "oauth2" | "openIdConnect")
    }

    /// Whether this is `other` of another release, under the same name or plainly renamed.
    pub fn is_same(&self, other: &Scheme) -> bool {
        if self.shape != other.shape {
            return false;
        }
        self.name == other.name
            || (self.is_only_one_not_in(other) && other.is_only_one_not_in(self))
    }

    /// Whether this is the one name for its shape that the release of `other` lacks.
    fn is_only_one_not_in(&self, other: &Scheme) -> bool {
        self.peers.difference(&other.peers).eq([&self.name])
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

fn shape(scheme: &Layers<'_>) -> String {
    let text = |key: &str| scheme.text_at(key).unwrap_or_default();
    match text("type") {
        "basic" => "http basic".to_owned(),
        "http" => format!("http {}", text("scheme").to_lowercase()),
        "apiKey" if text("in") == "header" => {
            format!("apiKey header {}", text("name").to_lowercase())
        }
        "apiKey" => format!("apiKey {} {}", text("in"), text("name")),
        "oauth2" => format!("oauth2 {}", flows(scheme).join(", ")),
        other => {
            let shape = format!("{other} {}", text("openIdConnectUrl"));
            shape.trim().to_owned()
        }
    }
}

/// The flows of an OAuth scheme, sorted. OpenAPI 3 lists them, and Swagger names one.
fn flows(scheme: &Layers<'_>) -> Vec<String> {
    let mut flows = BTreeSet::new();
    if let Some(listed) = scheme.get("flows") {
        for member in listed.members() {
            if !member.name.starts_with("x-") {
                flows.insert(flow(member.name, |key| member.value.text_at(key)));
            }
        }
    }
    if let Some(name) = scheme.text_at("flow") {
        flows.insert(flow(name, |key| scheme.text_at(key)));
    }
    flows.into_iter().collect()
}

/// A flow's name in OpenAPI 3, and its URLs.
fn flow<'a>(name: &'a str, text_at: impl Fn(&str) -> Option<&'a str>) -> String {
    let name = match name {
        "accessCode" => "authorizationCode",
        "application" => "clientCredentials",
        name => name,
    };
    let mut words = vec![name];
    words.extend(text_at("authorizationUrl"));
    words.extend(text_at("tokenUrl"));
    words.join(" ")
}

fn api_key(scheme: &Layers<'_>) -> Option<ApiKey> {
    Some(ApiKey {
        place: scheme.text_at("in")?.to_owned(),
        name: scheme.text_at("name")?.to_owned(),
    })
}

impl Schemes {
    /// The names of the API keys that go in `place`.
    pub(super) fn keys_in(&self, place: &str) -> impl Iterator<Item = &str> {
        let keys = self.0.values().filter_map(|scheme| scheme.key.as_ref());
        keys.filter(move |key| key.place == place)
            .map(|key| key.name.as_str())
    }

    fn named(&self, name: &str) -> Arc<Scheme> {
        match self.0.get(name) {
            Some(scheme) => scheme.clone(),
            None => Arc::new(Scheme {
                name: name.to_owned(),
                ..Scheme::default()
            }),
        }
    }
}

impl<'a> Document<'a> {
    /// The member that holds the security schemes, in either dialect.
    pub fn security_schemes_member(self) -> Option<Member<'a>> {
        if let Some(components) = self.root.get("components")
            && let Ok(components) = components.layers()
            && let Some(schemes) = components.member("securitySchemes")
        {
            return Some(schemes);
        }
        self.root.member("securityDefinitions")
    }

    /// A scheme that cannot be read is a fault, since it might be an API key to withhold.
    pub fn written_schemes(self) -> Result<Vec<(&'a str, Layers<'a>)>, RefFault> {
        let mut schemes = Vec::new();
        if let Some(all) = self.security_schemes_member() {
            for scheme in all.value.layers()?.members() {
                schemes.push((scheme.name, scheme.value.layers()?));
            }
        }
        Ok(schemes)
    }

    pub fn security_schemes(self) -> Result<Schemes, RefFault> {
        let mut by_shape: BTreeMap<String, Vec<(&str, Layers<'a>)>> = BTreeMap::new();
        for (name, fields) in self.written_schemes()? {
            let group = by_shape.entry(shape(&fields)).or_default();
            group.push((name, fields));
        }

        let mut schemes = Schemes::default();
        for (shape, group) in by_shape {
            let names = group.iter().map(|&(name, _)| name.to_owned());
            let peers: Arc<BTreeSet<String>> = Arc::new(names.collect());
            for (name, fields) in group {
                let scheme = Scheme {
                    name: name.to_owned(),
                    shape: shape.clone(),
                    peers: peers.clone(),
                    key: api_key(&fields),
                };
                schemes.0.insert(name.to_owned(), Arc::new(scheme));
            }
        }
        Ok(schemes)
    }

    /// What an operation asks for. One that asks for nothing has a single, empty alternative.
    pub fn security(self, operation: &Operation<'a>, schemes: &Schemes) -> Security {
        let own = operation.fields.get("security");
        let requirements = own.or_else(|| self.root.get("security"));

        let mut alternatives = Vec::new();
        for requirement in requirements.into_iter().flat_map(Node::items) {
            let mut needs = BTreeMap::new();
            for scheme in requirement.members() {
                let scopes = scheme.value.items().filter_map(Node::as_text);
                let scopes: BTreeSet<String> = scopes.map(str::to_owned).collect();
                needs.insert(schemes.named(scheme.name), scopes);
            }
            alternatives.push(needs);
        }
        if alternatives.is_empty() {
            alternatives.push(BTreeMap::new());
        }
        alternatives
    }
}
