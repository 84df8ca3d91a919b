//! All that a route may do with a tool, as one value.
//!
//! The decision reads a [`Contract`] and nothing else, and the diff compares two of them. So
//! whatever can change a decision must be a field of [`Terms`]. A new field there is part of every
//! digest at once, and the diff does not compile until it compares that field.

// Each group imports only from the groups above it.
mod naming;
mod paths;
mod schema;

mod arguments;
mod rule;

mod guards;

use std::collections::BTreeSet;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use serde::{Serialize, Serializer};
use serde_json::Value;

use crate::acc::{Rate, Risk};
use crate::openapi::{Security, Template};
use crate::value;
pub use arguments::{Argument, Arguments, BodyFormat, BoundInput, Found, Trusted};
pub use guards::{BoundName, Guards, KeyGuards, Lookalike, Spread, Withheld, is_read_as};
pub use naming::{KeyMatch, Naming, without_x};
pub use paths::{Directory, KnownPath, PathGuard, Rival, Segment};
pub use rule::{ApprovalRule, Outcome};
pub use schema::Schema;

const DEFAULT_TIMEOUT_MS: u64 = 30_000;

/// One tool on one route. It is plain data, and the same for every caller.
#[derive(Clone, PartialEq, Eq)]
pub struct Contract {
    pub text: Arc<Text>,
    pub terms: Terms,
}

/// Hashes only what is quick to read and differs most often. Equality then looks at the rest.
impl Hash for Contract {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.text.name.hash(state);
        self.terms.guards.bound_names.hash(state);
    }
}

/// What a model or an approver only reads. It changes no decision.
#[derive(PartialEq, Eq, Serialize)]
pub struct Text {
    pub name: String,
    pub description: String,
    /// What an approver is asked, with `{name}` placeholders for inputs.
    pub prompt: Option<String>,
    /// The guidance's examples, as written.
    pub examples: Vec<Value>,
}

/// What decides a call, and what is then sent.
#[derive(Clone, PartialEq, Eq, Serialize)]
pub struct Terms {
    pub endpoint: Arc<Endpoint>,
    pub scope: String,
    /// Every input, bound or not.
    pub arguments: Arc<Arguments>,
    pub binding: Binding,
    pub approval: Approval,
    pub subject: SubjectNeed,
    pub risk: Risk,
    pub is_readonly: bool,
    pub is_idempotent: bool,
    pub is_sensitive: bool,
    /// None if the block leaves it to the default.
    #[serde(serialize_with = "serialize_timeout")]
    pub timeout_ms: Option<u64>,
    pub rate_limit: Option<Rate>,
    pub guards: Guards,
}

/// Where a call goes, and the credentials that it needs there.
#[derive(PartialEq, Eq, Serialize)]
pub struct Endpoint {
    pub method: String,
    pub path: String,
    /// The spec's servers. Clients use the first by default, and the gateway uses none.
    pub servers: Vec<String>,
    /// Where the gateway sends this spec's calls; none for the gateway's own upstream.
    pub upstream: Option<String>,
    #[serde(serialize_with = "serialize_security")]
    pub security: Security,
}

/// The inputs that the route fills from trusted context, and what is left for the model.
#[derive(Clone, Default, PartialEq, Eq, Serialize)]
pub struct Binding {
    /// Sorted by path.
    pub inputs: Vec<BoundInput>,
    /// The arguments' schema without those inputs; none if there are none.
    pub remainder: Option<Arc<Schema>>,
}

/// When a person must approve a call.
#[derive(Clone, PartialEq, Eq, Serialize)]
pub struct Approval {
    /// The block has `approval.required`.
    pub is_required: bool,
    /// The route's `hold_at_risk` covers the tool's risk.
    pub is_held_at_risk: bool,
    /// Any one of them holds a call.
    #[serde(serialize_with = "serialize_rules")]
    pub rules: Arc<[ApprovalRule]>,
}

/// Which callers may call.
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
pub enum SubjectNeed {
    /// Only those with a subject, because the block or the route says so.
    Required,
    Optional,
    /// Only those without one, because the route has `subject: none`.
    Anonymous,
}

impl Terms {
    /// The schema that the model's arguments must satisfy.
    pub fn offered_schema(&self) -> &Schema {
        match &self.binding.remainder {
            Some(remainder) => remainder,
            None => &self.arguments.schema,
        }
    }

    /// The arguments that the model supplies.
    pub fn offered_arguments(&self) -> impl Iterator<Item = &Argument> {
        let all = self.arguments.list.iter();
        all.filter(|argument| !self.binding.fills(argument))
    }

    /// In milliseconds.
    pub fn timeout(&self) -> u64 {
        self.timeout_ms.unwrap_or(DEFAULT_TIMEOUT_MS)
    }

    /// A digest of every field, less the descriptions and labels inside them.
    pub fn digest(&self) -> String {
        value::fingerprint(self)
    }
}

impl Endpoint {
    /// The method and path without the names of placeholders, as in `GET /orders/{}`.
    pub fn shape(&self) -> String {
        format!("{} {}", self.method, Template(&self.path).shape())
    }

    /// Each set of credentials that the API accepts, in words.
    pub fn describe_security(&self) -> BTreeSet<String> {
        describe_security(&self.security)
    }
}

impl Binding {
    /// Whether the whole of an argument is bound.
    fn fills(&self, argument: &Argument) -> bool {
        let path = [argument.name.as_str()];
        self.inputs.iter().any(|bound| bound.path == path)
    }

    /// Takes any values for bound inputs out of arguments that were written for the whole tool.
    pub fn strip(&self, mut arguments: Value) -> Value {
        for bound in &self.inputs {
            value::remove(&mut arguments, &bound.path);
        }
        arguments
    }
}

impl Approval {
    pub fn holds_every_call(&self) -> bool {
        self.is_required || self.is_held_at_risk
    }

    /// When a call needs approval, in a few words; none if never.
    pub fn summary(&self) -> Option<String> {
        if self.holds_every_call() {
            return Some("always".to_owned());
        }
        if self.rules.is_empty() {
            return None;
        }
        let conditions = self.rules.iter().map(|rule| rule.condition.to_string());
        Some(format!(
            "if {}",
            conditions.collect::<Vec<_>>().join(" or ")
        ))
    }
}

fn describe_security(security: &Security) -> BTreeSet<String> {
    let mut alternatives = BTreeSet::new();
    for alternative in security {
        let mut credentials = Vec::new();
        for (scheme, scopes) in alternative {
            let mut words = vec![scheme.to_string()];
            words.extend(scopes.iter().cloned());
            credentials.push(words.join(" "));
        }
        if credentials.is_empty() {
            alternatives.insert("nothing".to_owned());
        } else {
            alternatives.insert(credentials.join(" + "));
        }
    }
    alternatives
}

fn serialize_security<S: Serializer>(security: &Security, out: S) -> Result<S::Ok, S::Error> {
    describe_security(security).serialize(out)
}

/// Writing the default out changes no digest.
fn serialize_timeout<S: Serializer>(timeout: &Option<u64>, out: S) -> Result<S::Ok, S::Error> {
    out.serialize_u64(timeout.unwrap_or(DEFAULT_TIMEOUT_MS))
}

/// As a set, so that reordering the rules changes no digest.
fn serialize_rules<S: Serializer>(rules: &[ApprovalRule], out: S) -> Result<S::Ok, S::Error> {
    let mut written = BTreeSet::new();
    for rule in rules {
        written.insert(value::canonical(&serde_json::json!(rule)));
    }
    written.serialize(out)
}
