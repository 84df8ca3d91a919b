//! Constraints that fit their tools, and still cannot do what they seem to.

use serde_json::{Value, json};

use crate::contract::{BoundInput, Constraint, Literally, Requirement, Source};
use crate::diagnostic::{Diagnostic, Rule};
use crate::exposure::{Offer, applies};
use crate::policy::{Clause, Route, Setting};
use crate::schema::Types;
use crate::{text, value};

/// A constraint of a rule, as one tool has it.
struct OnTool<'a> {
    offer: &'a Offer<'a>,
    requirement: &'a Requirement,
}

pub(super) fn check(route: &Route, offers: &[Offer<'_>]) -> Vec<Diagnostic> {
    let mut findings = Vec::new();
    for rule in &route.rules {
        for clause in &rule.clauses {
            let (Clause::DenyUnless { input, constraint }
            | Clause::HoldUnless { input, constraint }) = &clause.value
            else {
                continue;
            };
            let mut uses = Vec::new();
            for offer in offers {
                for requirement in offer.contract.terms.requirements() {
                    let is_own =
                        requirement.name == *input && requirement.constraint == *constraint;
                    if is_own && applies(rule, &clause.value, offer.tool) {
                        uses.push(OnTool { offer, requirement });
                    }
                }
            }
            if uses.is_empty() {
                continue;
            }

            findings.extend(invalid_members(clause, constraint, &uses));
            if matches!(clause.value, Clause::HoldUnless { .. }) {
                findings.extend(lets_nothing_pass(clause, &uses));
            } else {
                findings.extend(uses.iter().filter_map(|it| denies_every_call(clause, it)));
            }
        }
    }
    findings
}

/// Members of `one_of` that no tool's schema takes. They are likely slips.
fn invalid_members(
    clause: &Setting<Clause>,
    constraint: &Constraint,
    uses: &[OnTool<'_>],
) -> Option<Diagnostic> {
    let mut invalid = Vec::new();
    for member in constraint.limits.one_of.as_ref()? {
        if !uses.iter().any(|on_tool| on_tool.may_take(member)) {
            invalid.push(member.to_string());
        }
    }
    if invalid.is_empty() {
        return None;
    }
    let input = clause.value.input()?;
    let members = text::list(&invalid);
    let message = format!("`one_of` lists {members}, which the spec does not allow for `{input}`");

    let mut valid = Vec::new();
    for on_tool in uses {
        let schema = &on_tool.offer.tool.arguments().schema;
        valid.extend(schema.enum_at(&on_tool.requirement.input.path));
    }
    let fix = "correct or delete it; if the input is text, put a number in quotes";
    let help = value::with_valid_values(fix, &valid);
    Some(finding(clause, message, &help))
}

/// A `hold_unless` reads as if the calls that fit needed no approval.
fn lets_nothing_pass(clause: &Setting<Clause>, uses: &[OnTool<'_>]) -> Option<Diagnostic> {
    if !uses.iter().all(|on_tool| on_tool.offer.is_always_held()) {
        return None;
    }
    let tool = uses.first()?.offer.name();
    let message =
        format!("`hold_unless` has no effect, since every call to `{tool}` needs approval anyway");
    let help = "remove the block's `approval.required`, or the route's `hold` or `hold_at_risk`; \
        or delete this `hold_unless`";
    Some(finding(clause, message, help))
}

fn denies_every_call(clause: &Setting<Clause>, on_tool: &OnTool<'_>) -> Option<Diagnostic> {
    let OnTool { offer, requirement } = on_tool;
    let terms = &offer.contract.terms;
    let input = &requirement.input;
    let is_from_caller =
        |bound: &BoundInput| bound.path == input.path && matches!(bound.from, Source::Caller(_));
    if !terms.binding.withholds(&input.path) || terms.binding.inputs.iter().any(is_from_caller) {
        return None;
    }
    let mut fixed = json!({});
    terms.binding.put_pins(&mut fixed);
    if requirement.is_met(input.sent_in(&fixed), &Literally) {
        return None;
    }
    let message = format!(
        "every call to `{}` is denied: the route pins or leaves out `{}`, \
         and the result fails this `deny_unless`",
        offer.name(),
        requirement.name
    );
    let help = "pin a value that fits, list the input in `arguments`, or add `optional: true`";
    Some(finding(clause, message, help))
}

impl OnTool<'_> {
    /// As the input itself, or as an item of it.
    fn may_take(&self, member: &Value) -> bool {
        let schema = &self.offer.tool.arguments().schema;
        let input = &self.requirement.input;
        if !input.types.contains(Types::ARRAY) {
            let domain = schema.definitions.intended_at(&schema.root, &input.path);
            return domain.admits(member);
        }
        let items = schema.items_at(&input.path);
        let takes = |item: &&Value| {
            let domain = schema.definitions.intended_at(item, &[]);
            domain.admits(member) || domain.types.contains(Types::ARRAY)
        };
        input.types != Types::ARRAY || items.is_empty() || items.iter().any(takes)
    }
}

fn finding(clause: &Setting<Clause>, message: String, help: &str) -> Diagnostic {
    Diagnostic::new(Rule::ConstraintDead, clause.location.clone(), message, help)
}
