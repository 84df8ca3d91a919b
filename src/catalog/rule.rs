//! A condition tied to the argument that it judges.

use serde_json::Value;

use super::{Arguments, Naming};
use crate::acc::{Condition, Operator};
use crate::diagnostic::{Diagnostic, Rule};
use crate::openapi::{Style, scalar};
use crate::schema::{self, Definitions, Types};
use crate::source::Tree;
use crate::{text, value};

pub struct ApprovalRule {
    pub condition: Condition,
    /// The argument's name, then property names.
    pub path: Vec<String>,
    /// The types that the schema declares for it.
    pub types: Types,
    /// The argument's own defaults; the branches of a union may each have one.
    pub defaults: Vec<Value>,
    /// What the defaults of the objects around it hold for it.
    inherited_defaults: Vec<Value>,
    /// How the argument is written, unless that is as JSON.
    text_style: Option<Style>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    Passes,
    Matches,
    /// The rule has no answer, which holds the call as a match does.
    Undecided,
    /// The argument has a type that the schema does not declare for it.
    IllTyped,
}

impl ApprovalRule {
    pub(super) fn new(
        condition: &Condition,
        arguments: &Arguments,
        definitions: &Definitions,
        tree: &Tree,
    ) -> Result<ApprovalRule, Box<Diagnostic>> {
        let fault = |rule: Rule, message: String, help: String| {
            let spot = if rule == Rule::ConditionType {
                condition.value_at
            } else {
                condition.param_at
            };
            Box::new(Diagnostic::new(rule, tree.locate(spot), message, help))
        };
        let path = resolve(&condition.param, arguments, definitions)
            .map_err(|(rule, message, help)| fault(rule, message, help))?;
        let types = definitions.intended_at(&arguments.schema, &path).types;
        let declared = definitions.alternatives(&definitions.declared_at(&arguments.schema, &path));
        let items = Definitions::parts(&declared, None)
            .into_iter()
            .map(|items| definitions.intended_at(items, &[]).types);
        let item_types = items.reduce(Types::or).unwrap_or(Types::ANY);
        check_type(condition, types, item_types)
            .map_err(|(message, help)| fault(Rule::ConditionType, message, help))?;

        let defaults_from = |depth: usize| {
            let schemas = definitions
                .alternatives(&definitions.declared_at(&arguments.schema, &path[..depth]));
            schemas
                .into_iter()
                .filter_map(|schema| value::at(schema.get("default")?, &path[depth..]).cloned())
                .collect::<Vec<Value>>()
        };
        let (defaults, inherited_defaults) = (
            defaults_from(path.len()),
            (1..path.len()).flat_map(defaults_from).collect(),
        );
        let text_style = arguments
            .at(&path)
            .and_then(|argument| arguments.text_style(argument));
        Ok(ApprovalRule {
            condition: condition.clone(),
            path,
            types,
            defaults,
            inherited_defaults,
            text_style,
        })
    }

    /// Judges the whole arguments of a call.
    pub fn judge_call(&self, arguments: &Value) -> Outcome {
        // A list where an object was expected may hide any number of values.
        let is_inside_array = (1..self.path.len())
            .any(|depth| value::at(arguments, &self.path[..depth]).is_some_and(Value::is_array));
        if is_inside_array {
            Outcome::Undecided
        } else {
            self.judge(value::at(arguments, &self.path))
        }
    }

    /// Judges this rule's argument. Leaving it out never makes the rule weaker.
    pub fn judge(&self, argument: Option<&Value>) -> Outcome {
        let operator = self.condition.operator;
        let given = |argument: &Value| match self.condition.matches(argument) {
            _ if !argument.is_null() && !self.types.overlaps(Types::of(argument)) => {
                Outcome::IllTyped
            }
            Some(true) => Outcome::Matches,
            Some(false) => Outcome::Passes,
            None => Outcome::Undecided,
        };
        match (argument, operator) {
            (Some(argument), _) => match given(argument) {
                Outcome::Passes if self.is_unsent(argument) => self.judge(None),
                Outcome::Passes if self.is_sent_as_listed(argument) => Outcome::Matches,
                Outcome::Passes if self.is_split_on_arrival(argument) => Outcome::Undecided,
                outcome => outcome,
            },
            (None, Operator::NotEqual) => Outcome::Matches,
            (None, Operator::Exists) => Outcome::Passes,
            (None, _) if self.defaults.is_empty() && operator.needs_argument() => {
                Outcome::Undecided
            }
            (None, _) => match self
                .defaults
                .iter()
                .chain(&self.inherited_defaults)
                .map(given)
                .find(|outcome| *outcome != Outcome::Passes)
            {
                Some(Outcome::IllTyped) => Outcome::Undecided,
                outcome => outcome.unwrap_or(Outcome::Passes),
            },
        }
    }

    /// Whether a value has no spelling outside JSON, so that the API sees the argument as left out.
    fn is_unsent(&self, argument: &Value) -> bool {
        self.text_style.is_some()
            && (argument.is_null() || argument.as_array().is_some_and(Vec::is_empty))
    }

    /// Whether the argument, or an item of it, is written as a value of the condition is: `?n=1` is both 1 and "1".
    fn is_sent_as_listed(&self, argument: &Value) -> bool {
        let Some(given) = self
            .condition
            .value
            .as_ref()
            .filter(|_| self.text_style.is_some())
        else {
            return false;
        };
        match (self.condition.operator, given, argument) {
            (Operator::Equal, ..) => reads_alike(given, argument),
            (Operator::In, Value::Array(members), _) => {
                members.iter().any(|member| reads_alike(member, argument))
            }
            (Operator::Contains, _, Value::Array(items)) => {
                items.iter().any(|item| reads_alike(given, item))
            }
            _ => false,
        }
    }

    /// Whether a server would read more items than were judged, because one holds the delimiter.
    fn is_split_on_arrival(&self, argument: &Value) -> bool {
        let delimited = self
            .text_style
            .and_then(Style::delimiter)
            .zip(argument.as_array())
            .filter(|_| self.condition.operator != Operator::Exists);
        delimited.is_some_and(|(delimiter, items)| {
            items.iter().any(|item| scalar(item).contains(delimiter))
        })
    }

    /// The default that an omitted argument was judged on, which the request must then carry.
    pub fn judged_default(&self) -> Option<&Value> {
        let first = self.defaults.first().filter(|_| {
            !matches!(
                self.condition.operator,
                Operator::NotEqual | Operator::Exists
            )
        })?;
        self.defaults
            .iter()
            .all(|default| value::equal(default, first))
            .then_some(first)
    }
}

/// Whether a server could read `sent`, which has lost its JSON type, as `listed`.
fn reads_alike(listed: &Value, sent: &Value) -> bool {
    match (listed, sent) {
        (Value::Number(number), Value::String(text)) => text
            .trim()
            .parse::<f64>()
            .is_ok_and(|read| Some(read) == number.as_f64()),
        (Value::Bool(flag), Value::String(text)) => {
            text.trim().eq_ignore_ascii_case(&flag.to_string())
        }
        (Value::String(text), Value::Number(_) | Value::Bool(_)) => *text == scalar(sent),
        _ => false,
    }
}

fn resolve(
    param: &str,
    arguments: &Arguments,
    definitions: &Definitions,
) -> Result<Vec<String>, (Rule, String, String)> {
    let found = arguments.find(param, Naming::Exact, definitions);
    let mut paths: Vec<Vec<String>> = found
        .iter()
        .filter(|found| !found.is_inside_array)
        .map(|found| found.path.clone())
        .collect();
    if paths.len() > 1 {
        let inputs = paths
            .iter()
            .filter_map(|path| Some(arguments.at(path)?.describe(path)));
        let message = format!("`{param}` could be any of {}", text::list(inputs));
        return Err((
            Rule::ConditionAmbiguous,
            message,
            "rename one of these inputs".to_owned(),
        ));
    }
    paths.pop().ok_or_else(|| {
        let help = if found.is_empty() {
            let known = dotted_names(arguments, definitions);
            let tail = param
                .split_once('.')
                .map(|(_, tail)| tail)
                .filter(|tail| known.iter().any(|name| name == tail));
            let otherwise = if known.is_empty() {
                "the operation has no named input".to_owned()
            } else {
                format!("its inputs are {}", text::list(&known))
            };
            text::suggest(
                tail.unwrap_or(param),
                known.iter().map(String::as_str),
                otherwise,
            )
        } else {
            "a condition cannot descend through an array: judge a total, or set `approval.required`"
                .to_owned()
        };
        (
            Rule::ConditionUnresolved,
            format!("`{param}` is not an input of this operation"),
            help,
        )
    })
}

/// The inputs and their direct properties, as a condition would name them.
fn dotted_names(arguments: &Arguments, definitions: &Definitions) -> Vec<String> {
    let mut names: Vec<String> = arguments
        .list
        .iter()
        .filter_map(|argument| argument.input.clone())
        .collect();
    for argument in &arguments.list {
        let prefix = argument
            .input
            .as_ref()
            .map(|input| format!("{input}."))
            .unwrap_or_default();
        let applicable = definitions.alternatives(&[arguments.schema_of(argument)]);
        names.extend(
            applicable
                .into_iter()
                .flat_map(schema::properties)
                .map(|(name, _)| format!("{prefix}{name}")),
        );
    }
    names
}

fn check_type(
    condition: &Condition,
    types: Types,
    item_types: Types,
) -> Result<(), (String, String)> {
    let (param, operator) = (&condition.param, condition.operator.name());
    if condition.operator == Operator::Exists {
        return Ok(());
    }
    let Some(given) = &condition.value else {
        return Err((
            format!("`{operator}` needs a `value` to compare with"),
            "add one; a number must be finite".to_owned(),
        ));
    };
    if types == Types::NONE {
        return Err((
            format!("no value fits the schema of `{param}`"),
            "make its `type` and `enum` agree".to_owned(),
        ));
    }
    if types == Types::ANY {
        return Err((
            format!("`{param}` has no declared type, so `{operator}` cannot judge it"),
            "add `type` to its schema".to_owned(),
        ));
    }
    let misfit = |member: &Value, wanted: Types| {
        let help = match member.as_str() {
            Some(text)
                if text.parse::<serde_json::Number>().is_ok() || text.parse::<bool>().is_ok() =>
            {
                format!("write `{text}` without quotes")
            }
            None if wanted.overlaps(Types::STRING) && !member.is_array() && !member.is_object() => {
                format!("write `\"{member}\"` in quotes")
            }
            _ => format!("give a value of type {wanted}"),
        };
        Err((
            format!(
                "`{param} {operator}` needs a value of type {wanted}, but {} is not one",
                value::brief(member)
            ),
            help,
        ))
    };
    let fits = |member: &Value, wanted: Types| {
        if wanted.overlaps(Types::of(member)) {
            Ok(())
        } else {
            misfit(member, wanted)
        }
    };
    let unsuited = |needs: &str| {
        Err((
            format!("`{operator}` needs {needs}, but `{param}` is {types}"),
            "change the operator, or the input's type".to_owned(),
        ))
    };
    match condition.operator {
        Operator::Equal | Operator::NotEqual => fits(given, types),
        Operator::In => match given.as_array() {
            Some(members) => members.iter().try_for_each(|member| fits(member, types)),
            None => Err((
                "`in` needs a list of values".to_owned(),
                format!("write `[{}]`", value::brief(given)),
            )),
        },
        Operator::Contains if !types.overlaps(Types::STRING.or(Types::ARRAY)) => {
            unsuited("a string or an array")
        }
        Operator::Contains => fits(
            given,
            types
                .and(Types::STRING)
                .or(if types.overlaps(Types::ARRAY) {
                    item_types
                } else {
                    Types::NONE
                }),
        ),
        _ if !types.overlaps(Types::NUMBER) => unsuited("a numeric input"),
        _ => fits(given, Types::NUMBER),
    }
}
