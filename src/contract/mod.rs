//! All that a route may do with a tool, as one value.
//!
//! The decision reads a [`Contract`] and nothing else, and the diff compares two of them. So
//! whatever can change a decision must be a field of [`Terms`]. A new field there is part of every
//! digest at once, and the diff does not compile until it compares that field.

// Each group imports only from the groups above it.
mod constraint;
mod naming;
mod returns;
mod schema;
mod segment;
mod upstream;

mod arguments;
mod paths;

mod binding;
mod fallback;
mod input;

mod requirement;
mod rivals;
mod rule;
mod total;

mod guards;
mod shown;

use std::collections::BTreeSet;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use serde::{Serialize, Serializer};
use serde_json::Value;

use crate::acc::{Rate, Risk};
use crate::openapi::{Responses, Security, Template};
use crate::value;
pub use arguments::{Argument, Arguments, BodyFormat, Found};
pub use binding::{Binding, BoundInput, ClosedBody, Constant, Source, Trusted};
pub use constraint::{Constraint, Limits, Literally, Reading, WholeMatch};
pub use guards::{
    GuardedName, Guards, KeyGuards, Lookalike, Purpose, Spread, Withheld, is_read_as,
};
pub use input::{JudgedInput, Sent};
pub use naming::{KeyMatch, Naming, without_x};
pub use paths::{Directory, KnownPath, Served};
pub use requirement::{Requirement, describe_all};
pub use returns::Returns;
pub use rivals::{PathGuard, Rival};
pub use rule::{ApprovalRule, Outcome};
pub use schema::Schema;
pub use segment::Segment;
pub use total::{Ceiling, Total};
pub use upstream::Upstream;

const DEFAULT_TIMEOUT_MS: u64 = 30_000;

/// One tool on one route. It is plain data, and the same for every caller.
#[derive(Clone, PartialEq, Eq)]
pub struct Contract {
    pub text: Arc<Text>,
    pub terms: Terms,
    pub responses: Arc<Responses>,
}

/// Hashes only what is quick to read and differs most often. Equality then looks at the rest.
impl Hash for Contract {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.text.name.hash(state);
        self.terms.guards.names.hash(state);
        for requirement in self.terms.requirements() {
            requirement.constraint.hash(state);
        }
    }
}

/// What a model or an approver only reads. It changes no decision.
#[derive(Clone, PartialEq, Eq, Serialize)]
pub struct Text {
    pub name: String,
    /// A few words for a client to show. None if the route has a description of its own.
    pub title: Option<String>,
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
    /// A call is denied unless it meets each of these.
    #[serde(serialize_with = "serialize_as_set")]
    pub deny_unless: Vec<Requirement>,
    pub approval: Approval,
    #[serde(serialize_with = "serialize_as_set")]
    pub totals: Vec<Total>,
    /// None if the whole of a response is passed on.
    pub returns: Option<Returns>,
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
    /// Where a value keeps its slashes, the URLs that it can make, as in `/v1/shelves/{}/{+}`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub slashed_shape: Option<String>,
    /// The spec's servers. Clients use the first by default, and the gateway uses none.
    pub servers: Vec<String>,
    /// Where the gateway sends this spec's calls; none for the gateway's own upstream.
    pub upstream: Option<Upstream>,
    #[serde(serialize_with = "serialize_security")]
    pub security: Security,
}

/// When a person must approve a call.
#[derive(Clone, PartialEq, Eq, Serialize)]
pub struct Approval {
    /// The block has `approval.required`.
    pub is_required: bool,
    /// The route's `hold_at_risk` covers the tool's risk.
    pub is_held_at_risk: bool,
    /// One of the route's rules has `hold: true`.
    pub is_held_by_rule: bool,
    /// The block's conditions. Any one of them holds a call.
    #[serde(serialize_with = "serialize_as_set")]
    pub rules: Arc<[ApprovalRule]>,
    /// From the route's rules. A call is held unless it meets each of these.
    #[serde(serialize_with = "serialize_as_set")]
    pub hold_unless: Vec<Requirement>,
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

/// A default that a call was judged on. It is sent, so that the API cannot apply another.
pub struct JudgedDefault<'a> {
    pub path: &'a [String],
    pub value: &'a Value,
}

impl Terms {
    /// Whether it binds the subject on a route where no caller has one, so that every call is denied.
    pub fn has_no_caller(&self) -> bool {
        let binds_subject = self.binding.filled_from(Trusted::Subject).next().is_some();
        binds_subject && self.subject == SubjectNeed::Anonymous
    }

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
        all.filter(|argument| !self.binding.withholds(std::slice::from_ref(&argument.name)))
    }

    /// The argument that is the whole body, if `arguments` leaves it out.
    pub fn omitted_body(&self) -> Option<&Argument> {
        let body = self.arguments.whole_body()?;
        let path = std::slice::from_ref(&body.name);
        self.binding.omits(path).then_some(body)
    }

    /// The offered schema as JSON Schema 2020-12, with as much of `deny_unless` as it can say.
    pub fn schema_for_model(&self) -> Value {
        self.with_requirements(self.offered_schema().for_model())
    }

    /// Adds `deny_unless` to the offered schema, which is already written for a model.
    pub fn with_requirements(&self, mut shown: Value) -> Value {
        for requirement in self.requirements_to_show() {
            requirement.show_in(&mut shown, &requirement.input.path);
        }
        shown
    }

    /// The entries of `deny_unless` whose inputs the model gives.
    pub fn requirements_to_show(&self) -> impl Iterator<Item = &Requirement> {
        let all = self.deny_unless.iter();
        all.filter(|requirement| !self.binding.withholds(&requirement.input.path))
    }

    /// Those of `deny_unless`, and those of `hold_unless`.
    pub fn requirements(&self) -> impl Iterator<Item = &Requirement> {
        self.deny_unless.iter().chain(&self.approval.hold_unless)
    }

    /// What one of the block's conditions says of a call.
    pub fn judge_condition(&self, rule: &ApprovalRule, sent: Sent<'_>) -> Outcome {
        let outcome = rule.judge(sent);
        let (Outcome::Passes, Sent::Value(_)) = (outcome, sent) else {
            return outcome;
        };
        // A constraint has `[]` replaced with the default, which the condition must then pass too.
        for requirement in self.requirements() {
            if requirement.input.path == rule.input.path
                && let Some(default) = requirement.judged_default(sent)
            {
                return rule.judge(Sent::Value(default));
            }
        }
        Outcome::Passes
    }

    /// The defaults that are judged in place of what a call leaves out, each with its path.
    pub fn judged_defaults(&self, inputs: &Value) -> Vec<JudgedDefault<'_>> {
        let mut defaults = Vec::new();
        for rule in self.approval.rules.iter() {
            if value::at(inputs, &rule.input.path).is_none() {
                defaults.extend(JudgedDefault::of(&rule.input, rule.judged_default()));
            }
        }
        for requirement in self.requirements() {
            let default = requirement.judged_default(requirement.input.sent_in(inputs));
            defaults.extend(JudgedDefault::of(&requirement.input, default));
        }
        for input in self.totals.iter().flat_map(|total| &total.inputs) {
            let default = Total::judged_default(input, input.sent_in(inputs));
            defaults.extend(JudgedDefault::of(input, default));
        }
        defaults
    }

    /// When a call needs approval, with the totals too; none if never.
    pub fn hold_summary(&self) -> Option<String> {
        let mut parts = Vec::from_iter(self.approval.summary());
        if !self.approval.holds_every_call() {
            for Total { name, ceiling, .. } in &self.totals {
                parts.push(format!("if the total of {name} passes {ceiling}"));
            }
        }
        (!parts.is_empty()).then(|| parts.join(", or "))
    }

    /// Whether it is not readonly, or has a method that changes things whatever it declares.
    pub fn writes(&self) -> bool {
        !self.is_readonly || is_writing_method(&self.endpoint.method)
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

impl<'a> JudgedDefault<'a> {
    fn of(input: &'a JudgedInput, default: Option<&'a Value>) -> Option<JudgedDefault<'a>> {
        Some(JudgedDefault {
            path: &input.path,
            value: default?,
        })
    }
}

impl Approval {
    pub fn holds_every_call(&self) -> bool {
        self.is_required || self.is_held_at_risk || self.is_held_by_rule
    }

    /// When a call needs approval, in a few words; none if never.
    pub fn summary(&self) -> Option<String> {
        if self.holds_every_call() {
            return Some("always".to_owned());
        }
        let mut parts = Vec::new();
        if !self.rules.is_empty() {
            let conditions = self.rules.iter().map(|rule| rule.condition.to_string());
            parts.push(format!("if {}", Vec::from_iter(conditions).join(" or ")));
        }
        if !self.hold_unless.is_empty() {
            parts.push(format!("unless {}", describe_all(&self.hold_unless)));
        }
        (!parts.is_empty()).then(|| parts.join(", or "))
    }
}

pub fn is_writing_method(method: &str) -> bool {
    matches!(method, "PUT" | "PATCH" | "DELETE")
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

/// Reordering or repeating rules changes no digest.
fn serialize_as_set<S: Serializer>(rules: &[impl Serialize], out: S) -> Result<S::Ok, S::Error> {
    let mut written = BTreeSet::new();
    for rule in rules {
        written.insert(value::canonical(&serde_json::json!(rule)));
    }
    written.serialize(out)
}
