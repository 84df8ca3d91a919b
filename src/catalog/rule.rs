//! Ties each condition to the argument that it judges, or says why it cannot judge one.

use serde_json::Value;

use crate::acc::{Condition, Operator, WrittenCondition, with_parse_value};
use crate::contract::{ApprovalRule, Arguments, JudgedInput, Naming, Schema};
use crate::diagnostic::{Diagnostic, Rule};
use crate::schema::{self, Types};
use crate::source::Tree;
use crate::{text, value};

/// The formats that stand for a number.
const NUMERIC_FORMATS: [&str; 15] = [
    "int8",
    "int16",
    "int32",
    "int64",
    "int128",
    "uint8",
    "uint16",
    "uint32",
    "uint64",
    "uint128",
    "float",
    "double",
    "double-int",
    "decimal",
    "decimal128",
];

/// Why a condition cannot be used.
struct Fault {
    rule: Rule,
    message: String,
    help: String,
}

impl Fault {
    fn of_type(message: impl Into<String>, help: impl Into<String>) -> Fault {
        Fault {
            rule: Rule::ConditionType,
            message: message.into(),
            help: help.into(),
        }
    }
}

pub(super) fn tie(
    written: &WrittenCondition,
    arguments: &Arguments,
    tree: &Tree,
) -> Result<ApprovalRule, Box<Diagnostic>> {
    approval_rule(&written.condition, arguments).map_err(|fault| {
        let spot = if fault.rule == Rule::ConditionType {
            written.value_at
        } else {
            written.param_at
        };
        let location = tree.locate(spot);
        let finding = Diagnostic::new(fault.rule, location, fault.message, fault.help);
        Box::new(finding)
    })
}

fn approval_rule(condition: &Condition, arguments: &Arguments) -> Result<ApprovalRule, Fault> {
    let mut input = JudgedInput::new(arguments, resolve(&condition.param, arguments)?);
    if input.types == Types::ANY && condition.operator != Operator::Exists {
        input.types = types_by_format(&arguments.schema, &input.path);
    }
    let item_types = item_types(&arguments.schema, &input.path);
    check_type(condition, input.types, item_types)?;
    Ok(ApprovalRule {
        condition: condition.clone(),
        input,
    })
}

/// The types of an input that has a numeric `format` in place of a `type`, as ASP.NET writes it.
///
/// The schema still accepts text there. The rule then denies it, as it does any undeclared type.
fn types_by_format(schema: &Schema, path: &[String]) -> Types {
    let mut has_numeric_format = false;
    let mut types = Types::NUMBER;
    for branch in schema.definitions.alternatives(&schema.declared_at(path)) {
        if let Some(Value::String(format)) = branch.get("format") {
            has_numeric_format |= NUMERIC_FORMATS.contains(&format.as_str());
        }
        if Types::declared(branch) == Types::NULL {
            types |= Types::NULL;
        }
    }
    if has_numeric_format {
        types
    } else {
        Types::ANY
    }
}

/// The types that the items of a list at `path` are declared to have.
fn item_types(schema: &Schema, path: &[String]) -> Types {
    let definitions = &schema.definitions;
    let items = schema.items_at(path);
    if items.is_empty() {
        return Types::ANY;
    }
    let types_of = |item| definitions.intended_at(item, &[]).types;
    items.into_iter().map(types_of).collect()
}

/// The path in the arguments of the one input that `param` names.
fn resolve(param: &str, arguments: &Arguments) -> Result<Vec<String>, Fault> {
    let found = arguments.find(param, Naming::Exact);
    let mut paths = Vec::new();
    for input in &found {
        if !input.is_inside_array {
            paths.push(&input.path);
        }
    }

    match paths.as_slice() {
        [only] => Ok((*only).clone()),
        [] => {
            let help = if found.is_empty() {
                suggest_input(param, arguments)
            } else {
                "a condition cannot descend through an array: \
                 judge a total, or set `approval.required`"
                    .to_owned()
            };
            Err(Fault {
                rule: Rule::ConditionUnresolved,
                message: format!("`{param}` is not an input of this operation"),
                help,
            })
        }
        several => {
            let describe = |path: &&Vec<String>| Some(arguments.at(path)?.describe(path));
            let inputs = text::list(several.iter().filter_map(describe));
            Err(Fault {
                rule: Rule::ConditionAmbiguous,
                message: format!("`{param}` could be any of {inputs}"),
                help: "rename one of these inputs".to_owned(),
            })
        }
    }
}

fn suggest_input(param: &str, arguments: &Arguments) -> String {
    let known = input_names(arguments);
    // People write `body.amount` for `amount`.
    let meant = match param.split_once('.') {
        Some((_, tail)) if known.iter().any(|name| name == tail) => tail,
        _ => param,
    };
    let otherwise = if known.is_empty() {
        "the operation has no named input".to_owned()
    } else {
        format!("its inputs are {}", text::list(&known))
    };
    text::suggest(meant, known.iter().map(String::as_str), otherwise)
}

/// The inputs and their direct properties, as a condition would name them.
pub fn input_names(arguments: &Arguments) -> Vec<String> {
    let mut names = Vec::new();
    for argument in &arguments.list {
        names.extend(argument.input.clone());
    }
    for argument in &arguments.list {
        let schema = arguments.schema_of(argument);
        let branches = arguments.definitions().alternatives(&[schema]);
        for (name, _) in branches.into_iter().flat_map(schema::properties) {
            names.push(match &argument.input {
                Some(input) => format!("{input}.{name}"),
                None => name.clone(),
            });
        }
    }
    names
}

/// Whether the condition's operator and value suit an input of `types`.
fn check_type(condition: &Condition, types: Types, item_types: Types) -> Result<(), Fault> {
    let param = &condition.param;
    let operator = condition.operator.name();
    if condition.operator == Operator::Exists {
        return Ok(());
    }
    let Some(given) = &condition.value else {
        let message = format!("`{operator}` needs a `value` to compare with");
        return Err(Fault::of_type(message, "add one; a number must be finite"));
    };
    if types == Types::NONE {
        let message = format!("no value fits the schema of `{param}`");
        return Err(Fault::of_type(message, "make its `type` and `enum` agree"));
    }
    if types == Types::ANY {
        let message = format!("`{param}` has no declared type, so `{operator}` cannot judge it");
        return Err(Fault::of_type(message, "add `type` to its schema"));
    }

    let unsuited = |needs: &str| {
        let message = format!("`{operator}` needs {needs}, but `{param}` is {types}");
        Fault::of_type(message, "change the operator, or the input's type")
    };
    match condition.operator {
        Operator::Exists => Ok(()),
        Operator::Equal | Operator::NotEqual => check_value(condition, given, types),
        Operator::In => {
            let Some(members) = given.as_array() else {
                let help = format!("write `[{}]`", value::brief(given));
                let help = with_parse_value(help, given.as_str().unwrap_or_default());
                return Err(Fault::of_type("`in` needs a list of values", help));
            };
            for member in members {
                check_value(condition, member, types)?;
            }
            Ok(())
        }
        Operator::Contains => {
            if !types.intersects(Types::STRING | Types::ARRAY) {
                return Err(unsuited("a string or an array"));
            }
            let mut part_types = types & Types::STRING;
            if types.contains(Types::ARRAY) {
                part_types |= item_types;
            }
            check_value(condition, given, part_types)
        }
        Operator::Above | Operator::AtLeast | Operator::Below | Operator::AtMost => {
            if !types.intersects(Types::NUMBER) {
                return Err(unsuited("a numeric input"));
            }
            check_value(condition, given, Types::NUMBER)
        }
    }
}

fn check_value(condition: &Condition, given: &Value, wanted: Types) -> Result<(), Fault> {
    if wanted.intersects(Types::of(given)) {
        return Ok(());
    }
    let reads_as_typed =
        |text: &str| text.parse::<serde_json::Number>().is_ok() || text.parse::<bool>().is_ok();
    let help = match given {
        Value::String(text) if reads_as_typed(text) => {
            with_parse_value(format!("write `{text}` without quotes"), text)
        }
        Value::Null | Value::Bool(_) | Value::Number(_) if wanted.contains(Types::STRING) => {
            format!("write `\"{given}\"` in quotes")
        }
        _ => format!("give a value of type {wanted}"),
    };
    let message = format!(
        "`{} {}` needs a value of type {wanted}, but {} is not one",
        condition.param,
        condition.operator.name(),
        value::brief(given)
    );
    Err(Fault::of_type(message, help))
}
