//! ALLOW, HOLD or DENY for one call. It is pure: no ledger, no clock, no network.

mod guard;
mod path;
mod proposal;

use std::sync::OnceLock;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};

use crate::catalog::{Catalog, Outcome};
use crate::diagnostic::{Failure, Result};
use crate::exposure::{Bound, Offer, expose};
use crate::policy::{Route, SubjectMode, Trusted};
use crate::schema::Validator;
use crate::{text, value};
pub use path::could_capture;
pub use proposal::Proposal;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Allow,
    Hold,
    Deny,
}

impl Verdict {
    pub fn name(self) -> &'static str {
        match self {
            Verdict::Allow => "allow",
            Verdict::Hold => "hold",
            Verdict::Deny => "deny",
        }
    }
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Reason {
    /// Stable; the decisions page lists the codes.
    pub code: &'static str,
    pub message: String,
}

impl Reason {
    pub fn new(code: &'static str, message: impl Into<String>) -> Reason {
        Reason {
            code,
            message: message.into(),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Decision {
    pub verdict: Verdict,
    pub reasons: Vec<Reason>,
    /// Covers the route, subject, tenant, tool definition and arguments.
    pub action: String,
    /// The arguments with bound inputs, and the defaults that conditions were judged on. Null for a denied call.
    pub inputs: Value,
}

/// The output of `reach check --format json`.
#[derive(Serialize, JsonSchema)]
pub struct CheckJson<'a> {
    decision: Verdict,
    reasons: &'a [Reason],
    /// A digest of the route, subject, tenant, tool definition and arguments.
    action: &'a str,
}

impl Decision {
    pub fn json(&self) -> String {
        value::pretty(&CheckJson {
            decision: self.verdict,
            reasons: &self.reasons,
            action: &self.action,
        })
    }
}

/// The trusted context of a call. It never comes from the model.
#[derive(Clone, Debug, Default)]
pub struct Caller {
    pub subject: Option<String>,
    pub tenant: Option<String>,
}

impl Caller {
    /// Refuses a caller that cannot be meant, such as one whose id is an unset shell variable.
    pub fn check(&self, route: &Route) -> Result<()> {
        for from in [Trusted::Subject, Trusted::Tenant] {
            if self
                .get(from)
                .is_some_and(|id| id.is_empty() || id.trim() != id || id.contains(char::is_control))
            {
                let message = format!(
                    "the {} is empty, or has a control character or outer spaces",
                    from.name()
                );
                return Err(Failure::new(message, "pass the exact id, or leave it out"));
            }
        }
        route.has_subject(self.subject.is_some()).map(|_| ())
    }

    fn get(&self, from: Trusted) -> Option<&str> {
        match from {
            Trusted::Subject => self.subject.as_deref(),
            Trusted::Tenant => self.tenant.as_deref(),
        }
    }

    fn deny(&self, route: &Route, tool: &str, arguments: &Value, reasons: Vec<Reason>) -> Decision {
        Decision {
            verdict: Verdict::Deny,
            reasons,
            action: self.action(route, tool, arguments),
            inputs: Value::Null,
        }
    }

    fn action(&self, route: &Route, tool: &str, arguments: &Value) -> String {
        value::digest(
            &json!({"route": route.name, "subject": self.subject, "tenant": self.tenant, "tool": tool, "arguments": arguments}),
        )
    }
}

pub fn decide(
    catalog: &Catalog,
    route: &Route,
    caller: &Caller,
    tool: &str,
    proposal: Proposal,
) -> Result<Decision> {
    caller.check(route)?;
    Ok(match Judge::open(catalog, route, caller, tool) {
        Ok(judge) => judge.decide(proposal),
        Err(reason) => caller.deny(route, tool, &proposal.arguments, vec![reason]),
    })
}

/// Decides the calls of one caller to one tool that it sees.
pub struct Judge<'a> {
    pub offer: Offer<'a>,
    catalog: &'a Catalog,
    caller: Caller,
    prepared: OnceLock<Prepared>,
}

/// What is the same for every call, and costs too much to work out for tools that are never called.
struct Prepared {
    validator: Validator,
    definition: String,
    trusted: Vec<Result<Value, Reason>>,
}

impl<'a> Judge<'a> {
    pub fn open(
        catalog: &'a Catalog,
        route: &'a Route,
        caller: &Caller,
        tool: &str,
    ) -> Result<Judge<'a>, Reason> {
        if route.subject == SubjectMode::Required && caller.subject.is_none() {
            return Err(Reason::new(
                "subject-missing",
                format!("route `{}` needs a subject", route.name),
            ));
        }
        let unknown = || {
            Reason::new(
                "unknown-tool",
                format!("there is no tool `{}`", text::clip(tool, 100)),
            )
        };
        let exposure = expose(
            catalog.find(tool).ok_or_else(unknown)?,
            route,
            caller.subject.is_some(),
        );
        match exposure.offer {
            Some(offer) => Ok(Judge {
                offer,
                catalog,
                caller: caller.clone(),
                prepared: OnceLock::new(),
            }),
            None => Err(Reason::new(
                "hidden-tool",
                format!(
                    "route `{}` does not see `{tool}`: {}",
                    route.name,
                    exposure.why_hidden()
                ),
            )),
        }
    }

    fn prepared(&self) -> &Prepared {
        self.prepared.get_or_init(|| Prepared {
            validator: self.offer.validator(),
            definition: definition(&self.offer),
            trusted: self
                .offer
                .bound
                .iter()
                .map(|bound| self.trusted_value(bound))
                .collect(),
        })
    }

    /// The caller's id as the type that a bound input has. An id is never rewritten: `007` is no number.
    fn trusted_value(&self, bound: &Bound<'_>) -> Result<Value, Reason> {
        let (from, input) = (bound.from.name(), bound.input());
        let missing = || {
            Reason::new(
                "context-missing",
                format!("`{input}` is filled from the {from}, and the caller has none"),
            )
        };
        let id = self.caller.get(bound.from).ok_or_else(missing)?;
        let typed = serde_json::from_str::<Value>(id).ok().filter(|typed| {
            (typed.is_number() || typed.is_boolean()) && value::canonical(typed) == id
        });
        let (definitions, validator) = (
            self.offer.tool.definitions(),
            Validator::new(self.offer.tool.definitions(), &bound.schema),
        );
        let fits = |candidate: &Value| {
            value::has_only_tractable_numbers(candidate)
                && validator.accepts(candidate)
                && guard::inspect(definitions, &validator, &bound.schema, candidate).is_empty()
        };
        let invalid = || {
            Reason::new(
                "context-invalid",
                format!("the {from} is not a valid `{input}`"),
            )
        };
        std::iter::once(Value::from(id))
            .chain(typed)
            .find(fits)
            .ok_or_else(invalid)
    }

    pub fn decide(&self, proposal: Proposal) -> Decision {
        let (offer, prepared) = (&self.offer, self.prepared());
        let Proposal {
            mut arguments,
            fault,
            is_strict,
        } = proposal;
        if is_strict {
            proposal::drop_strict_nulls(offer.tool.definitions(), &[&offer.schema], &mut arguments);
        }
        let inputs = fault.map_or_else(|| self.admit(&arguments), |fault| Err(vec![fault]));
        let holds = inputs.and_then(|inputs| Ok((self.holds(&inputs)?, inputs)));
        let (reasons, mut inputs) = match holds {
            Ok(outcome) => outcome,
            Err(reasons) => {
                return self
                    .caller
                    .deny(offer.route, &prepared.definition, &arguments, reasons);
            }
        };
        add_judged_defaults(offer, &mut inputs);
        let action = self
            .caller
            .action(offer.route, &prepared.definition, &arguments);
        if reasons.is_empty() {
            let reason = Reason::new(
                "allowed",
                "the route sees the tool, the arguments are valid, and no approval rule applies",
            );
            Decision {
                verdict: Verdict::Allow,
                reasons: vec![reason],
                action,
                inputs,
            }
        } else {
            Decision {
                verdict: Verdict::Hold,
                reasons,
                action,
                inputs,
            }
        }
    }

    /// The arguments with the bound inputs filled in, or every reason to refuse them.
    fn admit(&self, arguments: &Value) -> Result<Value, Vec<Reason>> {
        let (offer, prepared) = (&self.offer, self.prepared());
        let mut reasons = guard::bound_inputs(offer, arguments);
        if reasons.is_empty() {
            reasons = guard::inspect(
                offer.tool.definitions(),
                &prepared.validator,
                &offer.schema,
                arguments,
            );
        }
        if reasons.is_empty() {
            reasons.extend(
                prepared
                    .validator
                    .faults(arguments)
                    .into_iter()
                    .map(|fault| Reason::new("invalid-arguments", fault)),
            );
        }
        reasons.extend(
            prepared
                .trusted
                .iter()
                .filter_map(|trusted| trusted.clone().err()),
        );
        if !reasons.is_empty() {
            return Err(reasons);
        }
        let mut inputs = arguments.clone();
        for (bound, trusted) in offer.bound.iter().zip(prepared.trusted.iter().flatten()) {
            value::put(&mut inputs, &bound.path, trusted.clone());
            if value::at(&inputs, &bound.path).is_none() {
                let message = format!(
                    "`{}` must be filled in, so what holds it must be an object",
                    bound.input()
                );
                reasons.push(Reason::new("bound-input", message));
            }
        }
        reasons.extend(guard::lookalikes(offer, arguments));
        reasons.extend(guard::headers(offer, &inputs));
        reasons.extend(path::inspect(self.catalog, offer.tool, &inputs));
        if reasons.is_empty() {
            Ok(inputs)
        } else {
            Err(reasons)
        }
    }

    /// The reasons to hold a call, or else those to refuse it.
    fn holds(&self, inputs: &Value) -> Result<Vec<Reason>, Vec<Reason>> {
        let (offer, mut reasons) = (&self.offer, Vec::new());
        if offer.tool.declaration.needs_approval {
            reasons.push(Reason::new(
                "approval-required",
                "every call to this tool needs approval",
            ));
        }
        if offer.is_held_at_risk() {
            reasons.push(Reason::new(
                "risk-hold",
                format!(
                    "this route holds calls of {} risk",
                    offer.tool.interface.risk.name()
                ),
            ));
        }
        for rule in &offer.tool.interface.rules {
            let condition = &rule.condition;
            let label = condition
                .label
                .as_ref()
                .map(|label| format!(": {label}"))
                .unwrap_or_default();
            match rule.judge_call(inputs) {
                Outcome::Passes => {}
                Outcome::Matches => reasons.push(Reason::new(
                    "condition-matched",
                    format!("`{condition}` matches{label}"),
                )),
                Outcome::Undecided => {
                    reasons.push(Reason::new(
                        "condition-undecided",
                        format!(
                            "`{condition}` cannot be decided, as `{}` has no value to compare",
                            condition.param
                        ),
                    ));
                }
                Outcome::IllTyped => {
                    return Err(vec![Reason::new(
                        "invalid-arguments",
                        format!("`{}` must be {}", condition.param, rule.types),
                    )]);
                }
            }
        }
        Ok(reasons)
    }
}

/// Writes out the defaults that conditions were judged on, so that the API cannot apply others.
fn add_judged_defaults(offer: &Offer<'_>, inputs: &mut Value) {
    let (definitions, schema) = (offer.tool.definitions(), &offer.tool.arguments().schema);
    for rule in &offer.tool.interface.rules {
        // An object that was sent as null, or that needs more than this value, is not made up for it.
        let can_hold = |depth: usize| match value::at(inputs, &rule.path[..depth]) {
            Some(parent) => parent.is_object(),
            None => definitions
                .possible_at(schema, &rule.path[..depth])
                .required
                .iter()
                .all(|name| *name == rule.path[depth]),
        };
        let is_wanted =
            value::at(inputs, &rule.path).is_none() && (1..rule.path.len()).all(can_hold);
        if let Some(default) = rule.judged_default().filter(|_| is_wanted) {
            value::put(inputs, &rule.path, default.clone());
        }
    }
}

/// A digest of all that says what a call to this tool does.
fn definition(offer: &Offer<'_>) -> String {
    let (operation, arguments) = (offer.tool.operation, offer.tool.arguments());
    let bindings = arguments.list.iter().map(|argument| {
        json!([
            argument.name,
            argument.describe(&[]),
            argument.style.map(|style| (style.name, style.explode))
        ])
    });
    value::digest(&json!({
        "name": operation.name,
        "method": operation.method,
        "path": operation.path,
        "servers": operation.servers,
        "upstream": operation.spec.upstream,
        "description": offer.tool.interface.description,
        "content_type": arguments.body.as_ref().map(|body| &body.media_type),
        "schema": offer.input_schema(),
        "bindings": bindings.collect::<Value>(),
        "bound": offer.bound.iter().map(|bound| json!([bound.path, bound.from])).collect::<Value>(),
        "capability": offer.tool.declaration.written,
        "always_held": offer.is_always_held(),
    }))
}
