//! ALLOW, HOLD or DENY for one call.
//!
//! The decision is a function of a contract, a caller and arguments. It sees no route, catalog or
//! policy, and has no ledger, clock or network.

// Each group imports only from the groups above it.
mod reason;
mod verdict;

mod constraints;
mod header;
mod integers;
mod keys;
mod path;
mod proposal;
mod withheld;

mod caller;
mod defaults;
mod holds;
mod pins;

use std::sync::Arc;

use serde_json::Value;

use crate::contract::{Contract, SubjectNeed, Terms};
use crate::request::{self, Acting, Fault, Request};
use crate::schema::Validator;
use crate::value;
pub use caller::Caller;
use caller::Slot;
pub use pins::pin_fault;
pub use proposal::Proposal;
pub use reason::{Code, Reason};
pub use verdict::Verdict;

/// The answer for one call.
pub enum Judgement {
    Allow { call: Call },
    Hold { call: Call, reasons: Vec<Reason> },
    Deny { reasons: Vec<Reason> },
}

/// What may be sent.
#[derive(Clone, Debug)]
pub struct Call {
    /// The arguments, with the bound inputs and the defaults that were judged.
    pub inputs: Value,
    pub request: Request,
}

/// The reasons to deny a call. There is at least one.
struct Denial(Vec<Reason>);

impl Denial {
    fn because(code: Code, message: impl Into<String>) -> Denial {
        Denial(vec![Reason::new(code, message)])
    }
}

/// Passes only if there is no reason to deny.
fn deny_for(reasons: Vec<Reason>) -> Result<(), Denial> {
    if reasons.is_empty() {
        Ok(())
    } else {
        Err(Denial(reasons))
    }
}

/// A contract with its validators compiled. It serves every caller and every call.
pub struct Judge {
    pub contract: Arc<Contract>,
    /// For what the model gives.
    validator: Validator,
    /// For the same with the bound inputs filled in; none if there are none.
    filled_validator: Option<Validator>,
    slots: Vec<Slot>,
}

impl Judge {
    pub fn new(contract: Arc<Contract>) -> Judge {
        let terms = &contract.terms;
        let mut filled_validator = None;
        if !terms.binding.inputs.is_empty() {
            filled_validator = Some(terms.arguments.schema.validator());
        }
        let bound = terms.binding.inputs.iter();
        Judge {
            filled_validator,
            validator: terms.offered_schema().validator(),
            slots: bound.filter_map(|input| Slot::new(terms, input)).collect(),
            contract,
        }
    }

    pub fn judge(&self, caller: &Caller, proposal: &Proposal) -> Judgement {
        match self.allow_or_hold(caller, proposal) {
            Ok(judgement) => judgement,
            Err(Denial(reasons)) => Judgement::Deny { reasons },
        }
    }

    fn allow_or_hold(&self, caller: &Caller, proposal: &Proposal) -> Result<Judgement, Denial> {
        let terms = &self.contract.terms;
        check_subject(terms, caller)?;
        if let Some(fault) = &proposal.fault {
            return Err(Denial(vec![fault.clone()]));
        }

        let mut inputs = self.admit(caller, &proposal.arguments)?;
        let reasons = match holds::reasons(terms, &inputs) {
            Ok(reasons) => reasons,
            Err(reason) => return Err(Denial(vec![reason])),
        };
        defaults::add(terms, &mut inputs);

        let call = self.write_out(caller, inputs)?;
        if reasons.is_empty() {
            Ok(Judgement::Allow { call })
        } else {
            Ok(Judgement::Hold { call, reasons })
        }
    }

    /// A call that makes no request is denied, so that every ALLOW can be sent as it is.
    fn write_out(&self, caller: &Caller, mut inputs: Value) -> Result<Call, Denial> {
        integers::respell(&self.contract.terms.arguments.schema, &mut inputs);
        let acting = Acting {
            subject: caller.subject.as_deref(),
            tenant: caller.tenant.as_deref(),
        };
        match request::build(&self.contract, acting, &inputs) {
            Ok(request) => Ok(Call { inputs, request }),
            Err(Fault::InvalidArgument(why)) => Err(Denial::because(Code::InvalidArguments, why)),
            Err(Fault::Unsendable(why)) => Err(Denial::because(Code::Unsendable, why)),
        }
    }

    /// The arguments with the bound inputs filled in, if they are valid and pass every guard.
    fn admit(&self, caller: &Caller, arguments: &Value) -> Result<Value, Denial> {
        let terms = &self.contract.terms;
        let mut inputs = arguments.clone();

        let mut reasons = self.faults_in(arguments);
        terms.binding.put_pins(&mut inputs);
        for slot in &self.slots {
            match slot.value_for(caller) {
                Ok(trusted) => value::put(&mut inputs, &slot.input.path, trusted),
                Err(reason) => reasons.push(reason),
            }
        }
        deny_for(reasons)?;

        let mut reasons = unfilled(terms, &inputs);
        reasons.extend(keys::lookalikes(&terms.guards.keys, &inputs));
        if reasons.is_empty() {
            reasons = keys::unjudged(terms, arguments);
        }
        reasons.extend(header::inspect(&terms.arguments, &inputs));
        reasons.extend(path::inspect(terms, &inputs));
        deny_for(reasons)?;

        // A limit may depend on a bound input, as in "if `shop` is north, `amount` is at most 100".
        if let Some(validator) = &self.filled_validator {
            // The model is not shown this schema, so no value of its enums is listed.
            let faults = validator.faults_listing(&inputs, &|_, _| false);
            deny_for(invalid(faults))?;
        }
        deny_for(constraints::to_deny(terms, &inputs))?;
        Ok(inputs)
    }

    /// What is wrong with the arguments themselves. The first check to fail has the clearest words.
    fn faults_in(&self, arguments: &Value) -> Vec<Reason> {
        let terms = &self.contract.terms;
        let taken_out = keys::taken_out(terms, arguments);
        if !taken_out.is_empty() {
            return taken_out;
        }
        let mut withheld = withheld::inspect(terms.offered_schema(), &self.validator, arguments);
        // A pin takes branches out of the model's schema, and their `readOnly` marks with them.
        if let Some(validator) = &self.filled_validator
            && withheld.is_empty()
        {
            withheld = withheld::inspect(&terms.arguments.schema, validator, arguments);
        }
        if !withheld.is_empty() {
            return withheld;
        }
        let may_list = |pointer: &str, listed: &Value| constraints::permits(terms, pointer, listed);
        invalid(self.validator.faults_listing(arguments, &may_list))
    }
}

fn invalid(faults: Vec<String>) -> Vec<Reason> {
    let reason = |fault| Reason::new(Code::InvalidArguments, fault);
    faults.into_iter().map(reason).collect()
}

/// `Decider` has usually refused such a caller already, in words that name the route.
fn check_subject(terms: &Terms, caller: &Caller) -> Result<(), Denial> {
    match (terms.subject, &caller.subject) {
        (SubjectNeed::Required, None) => Err(Denial::because(
            Code::SubjectMissing,
            "this tool needs a subject (the user that the agent acts for), and the caller has none",
        )),
        (SubjectNeed::Anonymous, Some(_)) => Err(Denial::because(
            Code::ContextInvalid,
            "the route is anonymous, and the caller has a subject",
        )),
        (SubjectNeed::Required, Some(_))
        | (SubjectNeed::Anonymous, None)
        | (SubjectNeed::Optional, _) => Ok(()),
    }
}

/// Bound inputs that found no place, because the model sent a list or a string for their object.
fn unfilled(terms: &Terms, inputs: &Value) -> Vec<Reason> {
    let mut reasons = Vec::new();
    for bound in &terms.binding.inputs {
        if value::at(inputs, &bound.path).is_none() {
            let input = bound.input();
            let message =
                format!("the route fills in `{input}`, so the value around it must be an object");
            reasons.push(Reason::new(Code::BoundInput, message));
        }
    }
    reasons
}
