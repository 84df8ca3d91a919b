//! Strict mode for OpenAI and Anthropic. A tool is strict only if the model can still make every kind of call.

use std::collections::BTreeSet;

use serde_json::{Map, Value, json};

use super::Format;
use super::adapt::move_to_description;
use crate::schema::{self, Keywords, Role, Types, children, list, names, visit_mut};

const FORMATS: [&str; 9] = [
    "date-time",
    "time",
    "date",
    "duration",
    "email",
    "hostname",
    "ipv4",
    "ipv6",
    "uuid",
];
const SHARED: [&str; 12] = [
    "type",
    "description",
    "title",
    "enum",
    "properties",
    "required",
    "additionalProperties",
    "items",
    "anyOf",
    "$ref",
    "$defs",
    "pattern",
];
const OPENAI_ONLY: [&str; 7] = [
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "multipleOf",
    "minItems",
    "maxItems",
];

/// What Anthropic's limits, which hold for a whole request, leave for further tools.
pub(super) struct RequestBudget {
    tools: usize,
    optional: usize,
    unions: usize,
}

impl Default for RequestBudget {
    fn default() -> RequestBudget {
        RequestBudget {
            tools: 20,
            optional: 24,
            unions: 16,
        }
    }
}

type Cause = &'static str;

/// The strict schema and the constraints that it lost, or why the tool cannot be strict.
pub(super) fn convert(
    original: &Value,
    format: Format,
    budget: &mut RequestBudget,
) -> Result<(Value, BTreeSet<String>), Cause> {
    let is_openai = format != Format::Anthropic;
    let (mut root, mut moved, mut outcome) = (original.clone(), BTreeSet::new(), Ok(()));
    visit_mut(&mut root, &mut |schema| {
        outcome = outcome.and_then(|()| tighten(schema, original, is_openai, &mut moved))
    });
    outcome?;
    if is_openai {
        within_openai_limits(&root)
    } else {
        spend_anthropic_budget(&root, budget)
    }
    .map(|()| (root, moved))
}

fn target<'a>(schema: &Value, root: &'a Value) -> Option<&'a Value> {
    root.get("$defs")?
        .get(schema.get("$ref")?.as_str()?.strip_prefix("#/$defs/")?)
}

fn admits_null(schema: &Value, root: &Value) -> bool {
    let branches: Vec<&Value> = ["anyOf", "oneOf"]
        .into_iter()
        .flat_map(|union| list(schema, union))
        .chain(target(schema, root))
        .collect();
    let is_meant_as_object = schema.get("type").is_none() && schema.get("properties").is_some();
    !is_meant_as_object
        && schema::Domain::of(schema).admits(&Value::Null)
        && (branches.is_empty() || branches.into_iter().any(|branch| admits_null(branch, root)))
}

fn is_kept(name: &str, value: &Value, is_openai: bool) -> bool {
    match (name, value.as_str()) {
        ("format", Some(format)) => FORMATS.contains(&format) || (!is_openai && format == "uri"),
        ("pattern", Some(pattern)) => {
            is_openai || !(pattern.contains(r"\b") || pattern.contains(r"\B"))
        }
        ("minItems", _) if !is_openai => value.as_u64().is_some_and(|count| count <= 1),
        ("default", _) => !is_openai,
        _ => SHARED.contains(&name) || (is_openai && OPENAI_ONLY.contains(&name)),
    }
}

fn tighten(
    schema: &mut Value,
    root: &Value,
    is_openai: bool,
    moved: &mut BTreeSet<String>,
) -> Result<(), Cause> {
    let Some(keywords) = schema.as_object_mut() else {
        return Ok(());
    };
    let has =
        |keywords: &Keywords, names: &[&str]| names.iter().any(|name| keywords.contains_key(*name));
    if has(
        keywords,
        &[
            "allOf",
            "prefixItems",
            "patternProperties",
            "then",
            "else",
            "dependentSchemas",
        ],
    ) || (keywords.contains_key("anyOf") && keywords.contains_key("oneOf"))
    {
        return Err("a schema is composed in a way that strict mode cannot express");
    }
    if let Some(branches) = keywords.shift_remove("oneOf") {
        keywords.insert("anyOf".to_owned(), branches);
        moved.insert("oneOf".to_owned());
    }
    if let Some(only) = keywords.shift_remove("const") {
        keywords.insert("enum".to_owned(), json!([only]));
    }
    for name in keywords
        .iter()
        .filter(|(name, value)| !is_kept(name, value, is_openai))
        .map(|(name, _)| name.clone())
        .collect::<Vec<String>>()
    {
        match schema::keyword(&name).map(|(_, role)| role) {
            Some(Role::Annotates) => {}
            _ => _ = moved.insert(name.clone()),
        }
        if name == "examples" {
            _ = keywords.shift_remove(&name)
        } else {
            move_to_description(keywords, &name)
        }
    }
    if has(keywords, &["anyOf", "$ref"]) {
        if keywords
            .keys()
            .filter(|name| !matches!(name.as_str(), "description" | "title" | "default"))
            .count()
            > 1
        {
            return Err("a union or a reference has constraints beside it");
        }
        if let Some(reference) = keywords
            .get("$ref")
            .filter(|_| keywords.len() > 1 && is_openai)
            .cloned()
        {
            keywords.shift_remove("$ref");
            keywords.insert("anyOf".to_owned(), json!([{"$ref": reference}]));
        }
        return Ok(());
    }
    give_type(schema)?;
    if Types::declared(schema).overlaps(Types::OBJECT) {
        close(schema, root, is_openai)
    } else {
        Ok(())
    }
}

fn give_type(schema: &mut Value) -> Result<(), Cause> {
    let listed = list(schema, "enum")
        .iter()
        .map(Types::of)
        .fold(Types::NONE, Types::or);
    if listed.overlaps(Types::ARRAY.or(Types::OBJECT)) {
        return Err("an enum holds an array or an object");
    }
    if schema.get("type").is_none() {
        schema["type"] = match listed
            .to_string()
            .split(" or ")
            .collect::<Vec<&str>>()
            .as_slice()
        {
            _ if schema.get("properties").is_some() => json!("object"),
            _ if listed == Types::NONE => return Err("a value has no declared type"),
            [only] => json!(only),
            several => json!(several),
        };
    }
    Ok(())
}

fn close(schema: &mut Value, root: &Value, is_openai: bool) -> Result<(), Cause> {
    let rest = schema.get("additionalProperties");
    let is_free = rest != Some(&Value::Bool(false))
        && (rest.is_some() || schema::properties(schema).next().is_none());
    if is_free || names(schema, "required").any(|name| !schema::declares(&[schema], name)) {
        return Err("an object takes keys that it does not list");
    }
    let required: BTreeSet<String> = names(schema, "required").map(str::to_owned).collect();
    let mut properties: Keywords = schema["properties"]
        .take()
        .as_object_mut()
        .map(std::mem::take)
        .unwrap_or_default();
    if is_openai {
        for (_, optional) in properties
            .iter_mut()
            .filter(|(name, _)| !required.contains(*name))
        {
            if admits_null(optional, root) {
                return Err(
                    "an optional argument is also nullable, so the model could not leave it unchanged",
                );
            }
            make_nullable(optional);
        }
        schema["required"] = properties.keys().map(String::as_str).collect();
    }
    schema["properties"] = Value::Object(properties);
    schema["additionalProperties"] = false.into();
    Ok(())
}

fn make_nullable(schema: &mut Value) {
    let mut keywords: Keywords = schema::into_keywords(schema.take());
    if let Some(reference) = keywords.shift_remove("$ref") {
        keywords.insert("anyOf".to_owned(), json!([{"$ref": reference}]));
    }
    if keywords.contains_key("anyOf") {
        schema::push(&mut keywords, "anyOf", json!({"type": "null"}))
    } else {
        schema::admit_null(&mut keywords)
    }
    *schema = Value::Object(keywords);
}

fn definitions(root: &Value) -> impl Iterator<Item = (&String, &Value)> {
    root.get("$defs")
        .and_then(Value::as_object)
        .into_iter()
        .flat_map(Map::iter)
}

/// Every schema that is written in `root`, with how many objects and arrays it is inside.
fn written(root: &Value) -> Vec<(&Value, usize)> {
    let mut all: Vec<(&Value, usize)> = std::iter::once((root, 0))
        .chain(definitions(root).map(|(_, schema)| (schema, 1)))
        .collect();
    let mut next = 0;
    while let Some(&(schema, depth)) = all.get(next) {
        all.extend(
            children(schema)
                .filter(|(.., child)| child.is_object())
                .map(|(_, role, child)| (child, depth + usize::from(role == Role::Descends))),
        );
        next += 1;
    }
    all
}

fn within_openai_limits(root: &Value) -> Result<(), Cause> {
    let all = written(root);
    let names: Vec<&String> = all
        .iter()
        .flat_map(|(schema, _)| schema::properties(schema))
        .map(|(name, _)| name)
        .collect();
    let enums: Vec<&[Value]> = all.iter().map(|(schema, _)| list(schema, "enum")).collect();
    let length = |members: &&[Value]| {
        members
            .iter()
            .map(|member| {
                member
                    .as_str()
                    .map_or_else(|| member.to_string().len(), str::len)
            })
            .sum::<usize>()
    };
    let characters = names
        .iter()
        .copied()
        .chain(definitions(root).map(|(name, _)| name))
        .map(String::len)
        .sum::<usize>()
        + enums.iter().map(length).sum::<usize>();
    let is_within = names.len() <= 5000
        && all.iter().all(|(_, depth)| *depth <= 10)
        && enums.iter().map(|members| members.len()).sum::<usize>() <= 1000
        && enums
            .iter()
            .all(|members| members.len() <= 250 || length(members) <= 15_000)
        && characters <= 120_000;
    if is_within {
        Ok(())
    } else {
        Err("the schema is past OpenAI's limits on size or depth")
    }
}

/// Optional and union-typed parameters, counted at each use of a definition. None if that never ends.
fn parameters(schema: &Value, root: &Value, steps: &mut usize) -> Option<(usize, usize)> {
    *steps = steps.checked_sub(1)?;
    let optional = schema::properties(schema)
        .filter(|(name, _)| !names(schema, "required").any(|required| required == *name))
        .count();
    let unions = usize::from(schema.get("anyOf").is_some() || list(schema, "type").len() > 1);
    let mut inner = children(schema)
        .map(|(.., child)| child)
        .chain(target(schema, root));
    inner.try_fold((optional, unions), |total, child| {
        parameters(child, root, steps).map(|more| (total.0 + more.0, total.1 + more.1))
    })
}

fn spend_anthropic_budget(root: &Value, budget: &mut RequestBudget) -> Result<(), Cause> {
    let (optional, unions) =
        parameters(root, root, &mut 1000).ok_or("the schema is recursive, or very large")?;
    if budget.tools == 0 || optional > budget.optional || unions > budget.unions {
        return Err(
            "a request may have only 20 strict tools, with 24 optional and 16 union-typed parameters",
        );
    }
    *budget = RequestBudget {
        tools: budget.tools - 1,
        optional: budget.optional - optional,
        unions: budget.unions - unions,
    };
    Ok(())
}
