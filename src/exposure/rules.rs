//! Writes the clauses that apply to a tool into its contract.

use std::sync::Arc;

use super::bind::{Binder, inputs_named};
use super::clauses::Applied;
use super::fit;
use super::survey::Survey;
use super::trim::{self, Listed};
use super::unfit::Misfit;
use crate::catalog::Tool;
use crate::contract::{
    Ceiling, Constraint, Contract, JudgedInput, Naming, Requirement, Source, Terms, Total,
};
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
        if let Err(misfit) = narrowing.add(&clause.value, survey.sums.get(&rule)) {
            unfit.push(Unfit { clause, misfit });
        }
    }

    // This comes last, since pinned inputs always stay.
    let mut all = clauses.iter().map(|applied| applied.clause);
    if let Some(clause) = all.find(|clause| matches!(clause.value, Clause::Arguments(_)))
        && let Err(obstacle) = trim::apply(narrowing.binder, tool.arguments(), &narrowing.lists)
    {
        let misfit = Misfit::Obstructed(obstacle);
        unfit.push(Unfit { clause, misfit });
    }
    narrowing.reword();
    sort(&mut contract.terms);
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
    fn add(&mut self, clause: &'a Clause, sum: Option<&String>) -> Result<(), Misfit<'a>> {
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
                let total = self.total(input, ceiling, sum.cloned().unwrap_or_default())?;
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
        let found = inputs_named(self.tool, name).map_err(Misfit::Obstructed)?;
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
                input: JudgedInput::new(arguments, path),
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
            let input = JudgedInput::new(self.tool.arguments(), path);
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
        let mut listed = Listed::new();
        for name in names {
            let paths = trim::top_level_named(arguments, name);
            if paths.is_empty() && arguments.find(name, Naming::Loose).is_empty() {
                return Err(Misfit::NoInput(name));
            }
            if paths.is_empty() {
                return Err(Misfit::NotTopLevel(name));
            }
            listed.extend(paths);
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
