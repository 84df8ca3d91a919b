//! What the model may read of a tool's responses in HEAD, and could not in BASE.
//!
//! Responses decide no call, so their bodies are no part of a contract. They are read from the
//! specs as written, and only if a project asks.

mod shape;

mod walk;

use super::change::Finding;
use super::kind::Kind;
use super::severity::Stake;
use super::sides::Sides;
use crate::contract::Returns;
use crate::exposure::Offer;
use crate::meaning;
use crate::memo::Memo;
use shape::Shape;

/// Two operations are compared once for each `returns`, however many routes have them.
#[derive(Default)]
pub(super) struct Responses(Memo<Question, Vec<Finding>>);

#[derive(PartialEq, Eq, Hash)]
struct Question {
    /// No two tools of a project have the same name.
    tools: Sides<Option<String>>,
    returns: Option<Returns>,
}

impl Responses {
    /// With no `base`, every field is new.
    pub fn compare(&self, base: Option<&Offer<'_>>, head: &Offer<'_>) -> Vec<Finding> {
        let offers = Sides::new(base, Some(head));
        let returns = head.contract.terms.returns.as_ref();
        let question = Question {
            tools: offers.map(|offer| Some(offer?.tool.name().to_owned())),
            returns: returns.cloned(),
        };
        self.0.get(question, || {
            let bodies = offers.map(|offer| match offer {
                Some(offer) => Shape::of_responses(offer.tool.operation),
                None => Shape::default(),
            });
            let mut findings = walk::new_fields(bodies, returns);
            findings.extend(new_headers(base, head));
            findings
        })
    }
}

/// The gateway passes a declared header on, whatever the status and `returns`.
fn new_headers(base: Option<&Offer<'_>>, head: &Offer<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for name in &head.contract.responses.headers {
        if base.is_some_and(|base| base.contract.responses.headers.contains(name)) {
            continue;
        }
        let stake = if meaning::is_private(name) {
            Stake::PrivateData
        } else {
            Stake::Ordinary
        };
        let message = format!("the header `{name}` is new in a response");
        let finding = Finding::new(Kind::ResponseWidened, message);
        findings.push(finding.about(("header", name)).with_stake(stake));
    }
    findings
}
