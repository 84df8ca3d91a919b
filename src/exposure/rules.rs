//! Writes the clauses that apply to a tool into its contract.

use std::sync::Arc;

use super::bind::Binder;
use super::clauses::Applied;
use super::fit;
use super::names::inputs_for_rule;
use super::survey::Survey;
use super::trim::{self, Listed};
use super::unfit::Misfit;
use crate::catalog::Tool;
use crate::contract::{
    Ceiling, Constraint, Contract, JudgedInput, Naming, Requirement, Source, Terms, Total,
};
use crate::decision;
use crate::policy::{Clause, Setting};
use crate::schema::Types;

/// A clause that cannot be applied.
pub(super) struct Unfit<'a> {
    pub clause: &'a Setting<Clause>,
    pub misfit: Misfit<'a>,
}

/// A contract while a route's clauses are added to it.
struct Narrowing<'a, 'w> {
    tool: Tool<'a>,
    contract: &'w mut Contract,
    binder: &'w mut Binder<'a>,
    /// One for each `arguments` so far.
    lists: Vec<Listed>,
    name: Option<&'a str>,
    description: Option<&'a str>,
}

/// Applies every clause, and returns those that do not fit. With any, the contract is of no use.
pub(super) fn apply<'a>(
    tool: Tool<'a>,
    clauses: &[Applied<'a>],
    survey: &Survey,
    contract: &mut Contract,
    binder: &mut Binder<'a>,
) -> Vec<Unfit<'a>> {
    let mut narrowing = Narrowing {
        tool,
        contract,
        binder,
        lists: Vec::new(),
        name: None,
        description: None,
    };
    let mut unfit = Vec::new();
    for &Applied { rule, clause } in clauses {
        if let Err(misfit) = narrowing.add(&clause.value, survey.sum_of(rule)) {
            unfit.push(Unfit { clause, misfit });
        }
    }

    // This comes last, since pinned inputs always stay.
    let mut all = clauses.iter().map(|applied| applied.clause);
    if let Some(clause) = all.find(|clause| matches!(clause.value, Clause::Arguments(_)))
        && let Err(obstacle) = trim::apply(narrowing.binder, tool, &narrowing.lists)
    {
        let misfit = Misfit::Obstructed(obstacle);
        unfit.push(Unfit { clause, misfit });
    }
    narrowing.reword();
    sort(&mut contract.terms);
    unfit
}

/// Defaults go in after a call is judged. So no object is made up to hold one if that object is
/// itself judged, as by `exists`, or left out by `arguments`. `terms` must have its binding.
pub(super) fn spare_holders(terms: &mut Terms) {
    let mut spared: Vec<Vec<String>> = Vec::new();
    spared.extend(terms.approval.rules.iter().map(|it| it.input.path.clone()));
    spared.extend(terms.requirements().map(|it| it.input.path.clone()));
    for path in &terms.binding.omitted {
        // The fields of a whole body are top-level inputs, whose defaults are sent.
        let body = terms.arguments.whole_body();
        if body.is_none_or(|body| *path != [body.name.as_str()]) {
            spared.push(path.clone());
        }
    }

    let requirements = terms.deny_unless.iter_mut();
    let requirements = requirements.chain(&mut terms.approval.hold_unless);
    let totalled = terms.totals.iter_mut().flat_map(|total| &mut total.inputs);
    for input in requirements.map(|it| &mut it.input).chain(totalled) {
        let is_holder = |path: &Vec<String>| *path != input.path && input.path.starts_with(path);
        if spared.iter().any(is_holder)
            && let Some(fallback) = &mut input.fallback
        {
            fallback.can_make_holders = false;
        }
    }
}

/// The pins that a call would be denied for. `terms` must have its guards.
pub(super) fn unsendable_pins<'a>(terms: &Terms, clauses: &[Applied<'a>]) -> Vec<Unfit<'a>> {
    let mut unfit = Vec::new();
    for &Applied { clause, .. } in clauses {
        let Clause::Pin { input, value } = &clause.value else {
            continue;
        };
        let named = terms.arguments.find(input, Naming::Loose);
        for bound in &terms.binding.inputs {
            if named.iter().any(|found| found.path == bound.path)
                && let Some(reason) = decision::pin_fault(terms, bound, &value.value())
            {
                let misfit = Misfit::Unsendable(reason.message);
                unfit.push(Unfit { clause, misfit });
            }
        }
    }
    unfit
}

/// The order of the rules, and of the keys in one, reaches no manifest.
fn sort(terms: &mut Terms) {
    for requirements in [&mut terms.deny_unless, &mut terms.approval.hold_unless] {
        requirements.sort_by_cached_key(|it| (it.input.path.clone(), it.to_string()));
        requirements.dedup();
    }
    let totals = &mut terms.totals;
    totals.sort_by_cached_key(|it| (it.sum.clone(), it.ceiling.to_string()));
}

impl<'a> Narrowing<'a, '_> {
    /// `sum` stands for the tools that share the total of this clause's rule, if it has one.
    fn add(&mut self, clause: &'a Clause, sum: &str) -> Result<(), Misfit<'a>> {
        match clause {
            Clause::Pin { input, value } => {
                self.inputs(input)?;
                let filled = self.binder.fill(input, &Source::Pin(value.clone()));
                filled.map_err(Misfit::Obstructed)?;
            }
            Clause::DenyUnless { input, constraint } => {
                let requirements = self.requirements(input, constraint)?;
                self.contract.terms.deny_unless.extend(requirements);
            }
            Clause::HoldUnless { input, constraint } => {
                let requirements = self.requirements(input, constraint)?;
                let approval = &mut self.contract.terms.approval;
                approval.hold_unless.extend(requirements);
            }
            Clause::Hold => self.contract.terms.approval.is_held_by_rule = true,
            Clause::Total { input, ceiling } => {
                let total = self.total(input, ceiling, sum.to_owned())?;
                self.contract.terms.totals.push(total);
            }
            Clause::Arguments(names) => {
                let listed = self.listed(names)?;
                self.lists.push(listed);
            }
            Clause::Rename(name) => set_once(&mut self.name, name)?,
            Clause::Description(text) => set_once(&mut self.description, text)?,
            Clause::Returns(returns) => {
                let kept = &mut self.contract.terms.returns;
                *kept = Some(match kept {
                    Some(earlier) => earlier.and(returns),
                    None => returns.clone(),
                });
            }
        }
        Ok(())
    }

    /// The paths of the inputs that a name stands for. There is at least one.
    fn inputs(&self, name: &'a str) -> Result<Vec<Vec<String>>, Misfit<'a>> {
        let found = inputs_for_rule(self.tool, name).map_err(Misfit::Obstructed)?;
        if found.is_empty() {
            return Err(Misfit::NoInput(name));
        }
        let mut paths: Vec<Vec<String>> = found.into_iter().map(|input| input.path).collect();
        paths.sort();
        paths.dedup();
        Ok(paths)
    }

    fn requirements(
        &self,
        name: &'a str,
        constraint: &Arc<Constraint>,
    ) -> Result<Vec<Requirement>, Misfit<'a>> {
        let arguments = self.tool.arguments();
        let mut requirements = Vec::new();
        for path in self.inputs(name)? {
            let requirement = Requirement {
                name: name.to_owned(),
                input: JudgedInput::with_fallback(arguments, path),
                constraint: constraint.clone(),
            };
            if !fit::could_be_met(&requirement, &arguments.schema) {
                return Err(Misfit::NeverFits);
            }
            requirements.push(requirement);
        }
        Ok(requirements)
    }

    fn total(&self, name: &'a str, ceiling: &Ceiling, sum: String) -> Result<Total, Misfit<'a>> {
        let mut inputs = Vec::new();
        for path in self.inputs(name)? {
            let input = JudgedInput::with_fallback(self.tool.arguments(), path);
            if !input.types.intersects(Types::NUMBER | Types::STRING) {
                return Err(Misfit::NoNumber);
            }
            inputs.push(input);
        }
        Ok(Total {
            name: name.to_owned(),
            inputs,
            ceiling: ceiling.clone(),
            sum,
        })
    }

    fn listed(&self, names: &'a [String]) -> Result<Listed, Misfit<'a>> {
        let arguments = self.tool.arguments();
        let mut listed = Listed::default();
        for name in names {
            if listed.add(arguments, name) {
                continue;
            }
            if arguments.find(name, Naming::Loose).is_empty() {
                return Err(Misfit::NoInput(name));
            }
            return Err(Misfit::NotTopLevel(name));
        }
        Ok(listed)
    }

    fn reword(self) {
        if let Some(name) = self.name {
            Arc::make_mut(&mut self.contract.text).name = name.to_owned();
        }
        if let Some(description) = self.description {
            let text = Arc::make_mut(&mut self.contract.text);
            text.description = description.to_owned();
            text.title = None;
        }
    }
}

fn set_once<'a>(place: &mut Option<&'a str>, text: &'a str) -> Result<(), Misfit<'a>> {
    if *place.get_or_insert(text) == text {
        Ok(())
    } else {
        Err(Misfit::Conflict)
    }
}
