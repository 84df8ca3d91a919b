//! Proves one assertion on one route, and words each failure.

use std::sync::{Arc, Mutex, PoisonError};

use foldhash::{HashMap, HashSet};

use super::allowed::{Unfit, find_unfit, may_allow};
use super::unmatched;
use crate::contract::{Contract, JudgedInput, Requirement};
use crate::decider::decide_once;
use crate::decision::Proposal;
use crate::diagnostic::{Breach, Diagnostic, Rule, Witness};
use crate::exposure::{Obstacle, Offer, View, inputs_for_rule};
use crate::policy::{Assertion, Claim, Exception, ExpectedCall, Route};
use crate::project::Project;
use crate::text;

/// The most characters of a call that a message shows. The JSON has all of it.
const MAX_CALL: usize = 500;
/// For how many of a selector's tools a call is searched for, before `never_together` gives up.
const MAX_TOOLS_SEARCHED: usize = 8;

/// An assertion, with all that is the same on every route.
pub(super) struct Prepared<'a> {
    pub assertion: &'a Assertion,
    pub unmatched: Vec<Diagnostic>,
    /// For each of its selectors, the tools that it picks, by their names in the spec.
    picks: Vec<HashSet<&'a str>>,
    is_project_complete: bool,
    /// The last answer for each tool, which the next route can often use. Keeping no more bounds
    /// the memory.
    answers: Mutex<HashMap<String, Answer>>,
}

struct Answer {
    contract: Arc<Contract>,
    unfit: Unfit,
}

/// Why an entry of `unless` cannot be applied to a tool.
enum Inapplicable<'a> {
    NoInput(&'a str),
    Obstructed(&'a str, Obstacle),
}

/// What is wrong on a route, before it is tied to the assertion.
struct Fault<'a> {
    tool: Option<&'a str>,
    is_certain: bool,
    cause: String,
    help: String,
    witness: Option<Witness>,
}

impl<'a> Prepared<'a> {
    pub fn new(project: &'a Project, assertion: &'a Assertion) -> Prepared<'a> {
        let mut picks = Vec::new();
        for selector in assertion.claim.selectors() {
            let picked = project.catalog.picked_by(selector);
            picks.push(picked.map(|it| it.name.as_str()).collect());
        }
        Prepared {
            assertion,
            unmatched: unmatched::find(project, assertion),
            picks,
            is_project_complete: project.is_complete(),
            answers: Mutex::default(),
        }
    }

    pub fn covers(&self, route: &Route) -> bool {
        self.assertion.covers(&route.name)
    }

    pub fn is_vacuous(&self) -> bool {
        self.unmatched.is_empty() && self.picks.iter().any(HashSet::is_empty)
    }

    pub fn prove(&self, view: &View<'_>, offers: &[Offer<'_>]) -> Vec<Diagnostic> {
        let mut picked: Vec<Vec<&Offer<'_>>> = Vec::new();
        for names in &self.picks {
            let is_picked = |offer: &&Offer<'_>| names.contains(offer.tool.name());
            picked.push(offers.iter().filter(is_picked).collect());
        }

        let mut faults: Vec<Fault<'_>> = Vec::new();
        match &self.assertion.claim {
            Claim::NeverSees(_) => faults.extend(picked.concat().into_iter().map(seen)),
            Claim::NeverUnapproved { unless, .. } => {
                for offer in picked.concat() {
                    faults.extend(self.unapproved(offer, unless));
                }
            }
            Claim::NeverTogether(_) => faults.extend(self.together(&picked)),
            Claim::Call(call) if self.is_project_complete => faults.extend(misjudged(view, call)),
            // Its tool, or a path that guards it, may be in a spec that was left out.
            Claim::Call(_) => {}
        }
        let report = |fault| self.report(view.route, fault);
        faults.into_iter().map(report).collect()
    }

    fn report(&self, route: &Route, fault: Fault<'_>) -> Diagnostic {
        let name = &self.assertion.name;
        let outcome = if fault.is_certain {
            "fails"
        } else {
            "cannot be proved"
        };
        let cause = fault.cause;
        let message = format!("`{name}` {outcome} on route `{}`: {cause}", route.name);

        let location = self.assertion.location.clone();
        let mut finding = Diagnostic::new(Rule::AssertionFailed, location, message, fault.help);
        finding.breach = Some(Box::new(Breach {
            assertion: name.clone(),
            route: route.name.clone(),
            tool: fault.tool.map(str::to_owned),
            witness: fault.witness,
        }));
        finding
    }

    fn find_unfit(&self, offer: &Offer<'_>, unless: &[Exception]) -> Unfit {
        let answers = || self.answers.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = answers().get(offer.tool.name())
            && known.contract == offer.contract
        {
            return known.unfit.clone();
        }

        // If an entry cannot be applied, no call fits.
        let requirements = requirements(offer, unless).unwrap_or_default();
        let unfit = find_unfit(&offer.contract, &requirements);
        let answer = Answer {
            contract: offer.contract.clone(),
            unfit: unfit.clone(),
        };
        answers().insert(offer.tool.name().to_owned(), answer);
        unfit
    }

    fn unapproved<'o>(&self, offer: &'o Offer<'_>, unless: &[Exception]) -> Option<Fault<'o>> {
        if offer.is_always_held() {
            return None;
        }
        let witness = match self.find_unfit(offer, unless) {
            Unfit::NoCall => return None,
            Unfit::Call(witness) => Some(witness),
            Unfit::Unproved => None,
        };

        let tool = offer.name();
        let mut cause = match &witness {
            Some(witness) => format!("`{tool}` allows {}", describe(witness)),
            None => format!("`{tool}` may allow a call"),
        };
        let mut help = "hold its calls with a rule's `hold: true`, or hide it".to_owned();
        match requirements(offer, unless) {
            Ok(_) if unless.is_empty() => {}
            Ok(_) => {
                let exception = Exception::describe_all(unless);
                cause += &format!(", which does not fit `{exception}`");
                help = "tighten the tool's block or schema, or give the route a `hold_unless` \
                        with the same limits as this assertion's `unless`"
                    .to_owned();
            }
            Err(Inapplicable::NoInput(name)) => cause += &format!(", and has no input `{name}`"),
            Err(Inapplicable::Obstructed(name, obstacle)) => {
                cause += &format!(", and `{name}` cannot be judged, as {obstacle}");
            }
        }
        Some(Fault {
            tool: Some(tool),
            is_certain: witness.is_some(),
            cause,
            help,
            witness,
        })
    }

    fn together(&self, picked: &[Vec<&Offer<'_>>]) -> Option<Fault<'static>> {
        let is_free = |offer: &&&Offer<'_>| may_allow(&offer.contract.terms);
        let mut free: Vec<Vec<&Offer<'_>>> = Vec::new();
        for offers in picked {
            let some = offers.iter().filter(is_free).take(MAX_TOOLS_SEARCHED);
            let some: Vec<&Offer<'_>> = some.copied().collect();
            if some.is_empty() {
                return None;
            }
            free.push(some);
        }

        let mut is_certain = true;
        let mut examples = Vec::new();
        for (offers, selector) in free.iter().zip(self.assertion.claim.selectors()) {
            let has_call =
                |offer: &&&Offer<'_>| matches!(self.find_unfit(offer, &[]), Unfit::Call(_));
            let confirmed = offers.iter().find(has_call);
            is_certain &= confirmed.is_some();
            let offer = confirmed.or(offers.first())?;
            examples.push(format!("`{}` for `{selector}`", offer.name()));
        }
        let can = if is_certain { "can" } else { "perhaps can" };
        Some(Fault {
            tool: None,
            is_certain,
            cause: format!(
                "it {can} call, with no approval, {}",
                examples.join(", and ")
            ),
            help: "hide or hold every tool of one of the selectors, or split the route".to_owned(),
            witness: None,
        })
    }
}

fn seen<'o>(offer: &'o Offer<'_>) -> Fault<'o> {
    let endpoint = &offer.contract.terms.endpoint;
    let tool = offer.name();
    Fault {
        tool: Some(tool),
        is_certain: true,
        cause: format!("it sees `{tool}` ({} {})", endpoint.method, endpoint.path),
        help: "hide it with the route's `deny` or `except`, or narrow its `allow`".to_owned(),
        witness: None,
    }
}

fn misjudged<'c>(view: &View<'_>, call: &'c ExpectedCall) -> Option<Fault<'c>> {
    let tool = &call.tool.value;
    let proposal = Proposal::from(call.arguments.clone());
    let mut fault = Fault {
        tool: Some(tool),
        is_certain: true,
        cause: String::new(),
        help: "run the same call with `reach check` for every reason".to_owned(),
        witness: None,
    };
    match decide_once(view, &call.caller, tool, proposal) {
        Ok(decision) if decision.verdict == call.verdict => return None,
        Ok(decision) => {
            let got = decision.verdict.name().to_uppercase();
            let wanted = call.verdict.name().to_uppercase();
            fault.cause = format!("the call to `{tool}` is {got}, not {wanted}");
            if let Some(first) = decision.reasons.first() {
                fault.cause += &format!(", as {}", first.message);
            }
        }
        Err(failure) => {
            fault.cause = failure.message;
            fault.help = failure.help;
        }
    }
    Some(fault)
}

/// The entries of `unless`, tied to the tool's inputs as those of a `hold_unless` would be.
fn requirements<'a>(
    offer: &Offer<'_>,
    unless: &'a [Exception],
) -> Result<Vec<Requirement>, Inapplicable<'a>> {
    let mut requirements = Vec::new();
    for Exception { input, constraint } in unless {
        let found = inputs_for_rule(offer.tool, input);
        let found = found.map_err(|obstacle| Inapplicable::Obstructed(input, obstacle))?;
        if found.is_empty() {
            return Err(Inapplicable::NoInput(input));
        }
        for one in found {
            requirements.push(Requirement {
                name: input.clone(),
                input: JudgedInput::with_fallback(offer.tool.arguments(), one.path),
                constraint: constraint.clone(),
            });
        }
    }
    Ok(requirements)
}

fn describe(witness: &Witness) -> String {
    let call = witness.arguments.to_string();
    let mut words = format!("`{}`", text::clip(&call, MAX_CALL));
    if let Some(subject) = &witness.subject {
        words += &format!(" for subject `{subject}`");
    }
    if let Some(tenant) = &witness.tenant {
        words += &format!(" in tenant `{tenant}`");
    }
    words
}
