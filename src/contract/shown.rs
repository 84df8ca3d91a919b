//! Writes a `deny_unless` into a JSON Schema, so that a model knows of it before it calls.
//!
//! No decision rests on this. What a schema cannot say, such as the range of a number that is
//! written as a string, is still denied.

use bigdecimal::BigDecimal;
use serde_json::{Value, json};

use super::constraint::Literally;
use super::input::Sent;
use super::requirement::Requirement;
use crate::schema::{self, End, Keywords, Role, Types};
use crate::value;

const PLAIN_DECIMAL: &str = r"^-?[0-9]+(\.[0-9]+)?$";

impl Requirement {
    /// Adds this requirement to `holder`, a schema in which the input lies at `path`.
    pub fn show_in(&self, holder: &mut Value, path: &[String]) {
        let Some((name, rest)) = path.split_first() else {
            self.show_on_value(holder);
            return;
        };
        if !Types::declared(holder).contains(Types::OBJECT) {
            return;
        }

        if schema::property(holder, name).is_none() && is_declared_in_branch(holder, name) {
            for (_, role, branch) in schema::children_mut(holder) {
                if role == Role::Describes && branch.is_object() {
                    self.show_in_branch(branch, name, path);
                }
            }
            return;
        }
        edit(holder, |keywords| {
            let properties = keywords.entry("properties").or_insert(json!({}));
            if let Some(properties) = properties.as_object_mut() {
                self.show_in(properties.entry(name).or_insert(json!({})), rest);
            }
            let required = keywords.get("required").and_then(Value::as_array);
            let is_required = required.is_some_and(|names| names.contains(&json!(name)));
            let without_it = if rest.is_empty() {
                Sent::Nothing
            } else {
                Sent::NoHolder
            };
            if !is_required && !self.is_met(without_it, &Literally) {
                schema::push(keywords, "required", json!(name));
            }
        });
    }

    fn show_in_branch(&self, branch: &mut Value, name: &str, path: &[String]) {
        if schema::property(branch, name).is_some() || is_declared_in_branch(branch, name) {
            self.show_in(branch, path);
        }
    }

    /// Narrows the schema of the input, or of one of its items. False if no value is left.
    fn show_on_value(&self, schema: &mut Value) -> bool {
        let mut types = Types::declared(schema);
        // This is how OpenAPI 3.0 says it.
        if schema.get("nullable") == Some(&Value::Bool(true)) {
            types |= Types::NULL;
        }
        let mut is_possible = true;
        edit(schema, |keywords| {
            self.remove_misleading_values(keywords);
            if types == Types::ANY
                && let Some(branches) = union_of(keywords)
            {
                self.show_on_branches(branches);
            } else if types == Types::ANY && self.input.types != Types::ANY {
                // The type is declared behind a reference.
                is_possible = self.show_by_type(keywords, self.input.types);
            } else if types == Types::ANY {
                is_possible = self.show_on_single(keywords, Types::ANY - Types::ARRAY);
            } else {
                is_possible = self.show_by_type(keywords, types);
            }
        });
        is_possible
    }

    /// Narrows each branch of a union, and drops those with no value left.
    fn show_on_branches(&self, branches: &mut Vec<Value>) {
        let mut narrowed = branches.clone();
        narrowed.retain_mut(|branch| self.show_on_value(branch));
        if !narrowed.is_empty() {
            *branches = narrowed;
        }
    }

    fn show_by_type(&self, keywords: &mut Keywords, types: Types) -> bool {
        if !types.contains(Types::ARRAY) {
            return self.show_on_single(keywords, types);
        }

        let items = keywords.entry("items").or_insert(json!({}));
        let mut item = self.clone();
        item.input.types = Types::ANY;
        item.show_on_value(items);
        if !self.is_met(Sent::Nothing, &Literally) {
            tighten(keywords, "minItems", &BigDecimal::from(1), End::Minimum);
        }

        // The input may also be a single value.
        let mut single = Keywords::new();
        let single_types = types - Types::ARRAY;
        if single_types - Types::NULL != Types::NONE
            && self.show_on_single(&mut single, single_types)
        {
            let either = json!({"anyOf": [single, {"type": "array"}]});
            schema::push(keywords, "allOf", either);
        }
        true
    }

    /// Narrows the schema of a value that has one of `types`, and is no list.
    fn show_on_single(&self, keywords: &mut Keywords, types: Types) -> bool {
        let limits = &self.constraint.limits;
        if let Some(mut listed) = self.listed(keywords) {
            listed.retain(|one| types.contains(Types::of(one)) && self.fits(one));
            if listed.is_empty() {
                return false;
            }
            keywords.shift_remove("const");
            keywords.insert("enum".to_owned(), listed.into());
            return true;
        }

        let mut possible = types & Types::STRING;
        if limits.matches.is_none() {
            possible |= types & Types::NUMBER;
        }
        if self.fits(&Value::Null) {
            possible |= types & Types::NULL;
        }
        // Before OpenAPI 3.1 there are no such lists, so none is brought in.
        let has_type_list = keywords.get("type").is_some_and(Value::is_array);
        match possible.names().as_slice() {
            [] => return false,
            _ if possible == types => {}
            [only] => _ = keywords.insert("type".to_owned(), json!(only)),
            several if has_type_list => _ = keywords.insert("type".to_owned(), json!(several)),
            _ => {}
        }

        if possible.intersects(Types::NUMBER) {
            self.show_range(keywords);
        }
        if possible.contains(Types::STRING) {
            self.show_patterns(keywords);
        }
        true
    }

    /// The values to choose from, if the schema or the constraint lists them.
    fn listed(&self, keywords: &Keywords) -> Option<Vec<Value>> {
        if let Some(only) = keywords.get("const") {
            return Some(vec![only.clone()]);
        }
        if let Some(Value::Array(own)) = keywords.get("enum") {
            return Some(own.clone());
        }
        let mut members = self.constraint.limits.one_of.clone()?;
        if keywords.contains_key("type") && !members.contains(&Value::Null) {
            members.push(Value::Null);
        }
        Some(members)
    }

    fn show_range(&self, keywords: &mut Keywords) {
        if let Some(min) = &self.constraint.limits.min {
            tighten(keywords, "minimum", min, End::Minimum);
        }
        if let Some(max) = &self.constraint.limits.max {
            tighten(keywords, "maximum", max, End::Maximum);
        }
    }

    fn show_patterns(&self, keywords: &mut Keywords) {
        if let Some(pattern) = &self.constraint.limits.matches
            && !has_inline_flags(&pattern.written)
        {
            add_pattern(keywords, pattern.as_pattern());
        }
        if self.constraint.has_range() {
            add_pattern(keywords, PLAIN_DECIMAL);
        }
    }

    /// A default or an example that does not fit would teach the model a call that is denied.
    fn remove_misleading_values(&self, keywords: &mut Keywords) {
        if keywords.get("default").is_some_and(|it| !self.fits(it)) {
            keywords.shift_remove("default");
        }
        if let Some(Value::Array(examples)) = keywords.get_mut("examples") {
            examples.retain(|example| self.fits(example));
            if examples.is_empty() {
                keywords.shift_remove("examples");
            }
        }
    }

    fn fits(&self, given: &Value) -> bool {
        self.is_met(Sent::Value(given), &Literally)
    }
}

/// Edits a schema's keywords. OpenAPI 3.0 ignores those beside a `$ref`, so that moves away.
fn edit(schema: &mut Value, change: impl FnOnce(&mut Keywords)) {
    let mut keywords = schema::into_keywords(schema.take());
    if let Some(reference) = keywords.shift_remove("$ref") {
        schema::push(&mut keywords, "allOf", json!({"$ref": reference}));
    }
    change(&mut keywords);
    *schema = Value::Object(keywords);
}

fn union_of(keywords: &mut Keywords) -> Option<&mut Vec<Value>> {
    let mut unions = ["anyOf", "oneOf"].into_iter();
    let union = unions.find(|union| keywords.contains_key(*union))?;
    keywords.get_mut(union)?.as_array_mut()
}

fn is_declared_in_branch(holder: &Value, name: &str) -> bool {
    schema::children(holder).any(|(_, role, branch)| {
        role == Role::Describes
            && (schema::property(branch, name).is_some() || is_declared_in_branch(branch, name))
    })
}

/// Sets a bound, unless the schema has one that is as tight.
fn tighten(keywords: &mut Keywords, name: &str, limit: &BigDecimal, end: End) {
    let own = keywords.get(name).and_then(value::decimal);
    if own.is_some_and(|own| !end.is_tighter(limit, &own)) {
        return;
    }
    keywords.insert(name.to_owned(), value::number(limit));

    // In OpenAPI 3.0 this flag goes with the bound that was just replaced.
    let flag = match end {
        End::Minimum => "exclusiveMinimum",
        End::Maximum => "exclusiveMaximum",
    };
    if keywords.get(flag).is_some_and(Value::is_boolean) {
        keywords.shift_remove(flag);
    }
}

/// As in `(?i)`. Those who read the schema may refuse all of it for such a pattern.
fn has_inline_flags(pattern: &str) -> bool {
    let mut after_openings = pattern.split("(?").skip(1);
    after_openings.any(|rest| rest.starts_with(|c: char| c.is_ascii_alphabetic() || c == '-'))
}

fn add_pattern(keywords: &mut Keywords, pattern: &str) {
    match keywords.get("pattern") {
        None => _ = keywords.insert("pattern".to_owned(), pattern.into()),
        Some(own) if own == pattern => {}
        Some(_) => schema::push(keywords, "allOf", json!({"pattern": pattern})),
    }
}
