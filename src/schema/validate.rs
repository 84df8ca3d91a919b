//! Whether arguments fit a schema, and if not, why.

use jsonschema::ValidationError;
use jsonschema::error::ValidationErrorKind;
use serde_json::Value;

use super::emit::{Audience, emitted_target};
use super::graph::{Definitions, properties};
use super::keyword::{Role, children, visit_mut};
use super::patterns::{PatternCache, compile};
use crate::{text, value};

const MAX_FAULTS: usize = 10;
/// Faults are gathered from every branch of every union. In a recursive schema that grows
/// exponentially.
const MAX_STEPS_TO_EXPLAIN: usize = 20_000;

/// Whether a fault may name this value of an enum, for the argument at this JSON Pointer.
type MayList<'a> = &'a dyn Fn(&str, &Value) -> bool;

/// A compiled schema. If it does not compile, it accepts nothing.
pub struct Validator {
    schema: Value,
    compiled: Result<jsonschema::Validator, String>,
    /// A pattern that does not compile is left out, so the caller must refuse any value that it
    /// would judge.
    pub patterns: PatternCache,
}

impl Validator {
    pub fn new(definitions: &Definitions, root: &Value) -> Validator {
        Validator::standalone(definitions.emit(root, Audience::Validator))
    }

    /// For a schema that was already written out, with its own `$defs`.
    pub fn standalone(mut schema: Value) -> Validator {
        let patterns = PatternCache::default();
        visit_mut(&mut schema, &mut |one| keep_usable_patterns(one, &patterns));
        Validator {
            compiled: compile(&schema),
            schema,
            patterns,
        }
    }

    pub fn accepts(&self, instance: &Value) -> bool {
        match &self.compiled {
            Ok(validator) => validator.is_valid(instance),
            Err(_) => false,
        }
    }

    /// What is wrong with `instance`. Empty only if nothing is.
    pub fn faults(&self, instance: &Value) -> Vec<String> {
        self.faults_listing(instance, &|_, _| true)
    }

    /// The same, for a reader who may not learn every value of an enum.
    pub fn faults_listing(&self, instance: &Value, may_list: MayList<'_>) -> Vec<String> {
        let validator = match &self.compiled {
            Ok(validator) => validator,
            Err(cause) => return vec![format!("the tool's schema cannot be compiled: {cause}")],
        };
        if validator.is_valid(instance) {
            return Vec::new();
        }
        if !self.is_quick_to_explain(instance) {
            let fault = "the arguments fail the schema, and are too large or deep to say where";
            return vec![fault.to_owned()];
        }

        let mut faults = Vec::new();
        for error in validator.iter_errors(instance).take(MAX_FAULTS) {
            faults.push(describe(&error, may_list));
        }
        if faults.is_empty() {
            faults.push("the arguments fail the schema".to_owned());
        }
        faults
    }

    /// Whether applying every subschema to every part of `instance` takes few enough steps.
    fn is_quick_to_explain(&self, instance: &Value) -> bool {
        // Each step applies one schema to one value.
        let mut steps: Vec<(&Value, &Value)> = vec![(&self.schema, instance)];
        let mut next = 0;
        while let Some(&(schema, value)) = steps.get(next) {
            next += 1;
            if let Some(target) = emitted_target(schema, &self.schema) {
                steps.push((target, value));
            }
            for (name, property) in properties(schema) {
                if let Some(member) = value.get(name) {
                    steps.push((property, member));
                }
            }
            for (keyword, role, child) in children(schema) {
                if steps.len() > MAX_STEPS_TO_EXPLAIN {
                    return false;
                }
                if role != Role::Descends {
                    steps.push((child, value));
                } else if keyword != "properties" {
                    steps.extend(parts_of(value).map(|part| (child, part)));
                }
            }
            if steps.len() > MAX_STEPS_TO_EXPLAIN {
                return false;
            }
        }
        true
    }
}

/// An array's items, or an object's values.
fn parts_of(value: &Value) -> impl Iterator<Item = &Value> {
    let items = value.as_array().into_iter().flatten();
    let members = value.as_object().into_iter().flatten();
    items.chain(members.map(|(_, member)| member))
}

/// Respells a schema's own patterns so that they compile, and drops those that cannot.
fn keep_usable_patterns(schema: &mut Value, patterns: &PatternCache) {
    let Value::Object(keywords) = schema else {
        return;
    };
    if let Some(Value::String(pattern)) = keywords.shift_remove("pattern")
        && let Some(spelling) = patterns.spelling(&pattern)
    {
        keywords.insert("pattern".to_owned(), spelling.into());
    }
    if let Some(Value::Object(by_pattern)) = keywords.get_mut("patternProperties") {
        for (pattern, property) in std::mem::take(by_pattern) {
            if let Some(spelling) = patterns.spelling(&pattern) {
                by_pattern.insert(spelling, property);
            }
        }
    }
}

/// A fault in words. The value is left out, since messages reach the audit trail.
fn describe(error: &ValidationError<'_>, may_list: MayList<'_>) -> String {
    if let Some(miss) = EnumMiss::of(error) {
        let values = miss.valid_values(may_list);
        return format!("{}: the value is not one of {values}", place(miss.pointer));
    }
    let pointer = error.instance_path().as_str();
    if let ValidationErrorKind::PropertyNames { error: of_key } = error.kind()
        && let Some(miss) = EnumMiss::of(of_key)
    {
        let keys = EnumMiss { pointer, ..miss }.valid_values(may_list);
        return format!("{}: a key is not one of {keys}", place(pointer));
    }

    let place = place(pointer);
    match error.kind() {
        ValidationErrorKind::FalseSchema => format!("{place} must not be given"),
        ValidationErrorKind::AdditionalProperties { unexpected } => {
            format!("{place} may not include {}", text::list(unexpected))
        }
        ValidationErrorKind::Required {
            property: Value::String(name),
        } => format!("{place} must include `{}`", text::clip(name, 100)),
        _ => {
            let cause = error.masked_with("the value").to_string();
            format!("{place}: {}", text::clip(&cause, 300))
        }
    }
}

/// What a message calls the part of the arguments at a JSON Pointer.
fn place(pointer: &str) -> String {
    match pointer.strip_prefix('/') {
        Some(path) => format!("`{}`", text::clip(&path.replace('/', "."), 100)),
        None => "the arguments".to_owned(),
    }
}

/// A value that is not among those which an `enum` or a `const` lists.
struct EnumMiss<'a> {
    /// Where the value is in the arguments.
    pointer: &'a str,
    /// The listed values. A union has a list for each of its branches.
    lists: Vec<&'a [Value]>,
}

impl<'a> EnumMiss<'a> {
    /// None for any other kind of error.
    fn of(error: &'a ValidationError<'_>) -> Option<EnumMiss<'a>> {
        let pointer = error.instance_path().as_str();
        let listed: &[Value] = match error.kind() {
            ValidationErrorKind::Enum { options } => value::items(options),
            ValidationErrorKind::Constant { expected_value } => {
                std::slice::from_ref(expected_value.as_ref())
            }
            ValidationErrorKind::AnyOf { context }
            | ValidationErrorKind::OneOfNotValid { context } => {
                return EnumMiss::in_union(pointer, context);
            }
            _ => return None,
        };
        let lists = vec![listed];
        Some(EnumMiss { pointer, lists })
    }

    /// A value that misses an enum in every branch that could be meant of the union at `pointer`,
    /// as an unknown discriminator does. `branches` has the errors of each branch.
    fn in_union(pointer: &str, branches: &'a [Vec<ValidationError<'_>>]) -> Option<EnumMiss<'a>> {
        let mut by_branch: Vec<Vec<EnumMiss<'a>>> = Vec::new();
        for errors in branches {
            let misses = errors.iter().filter_map(EnumMiss::of);
            let misses: Vec<EnumMiss<'a>> = misses.take(MAX_FAULTS).collect();

            // A branch for another type, such as the null beside an optional enum, was not meant.
            if misses.is_empty() && errors.iter().any(|error| is_wrong_type(error, pointer)) {
                continue;
            }
            by_branch.push(misses);
        }

        // If a tag such as `kind: card` fits some branch, those with other tags were not meant.
        let has_other_tag = |misses: &Vec<EnumMiss<'a>>| misses.iter().any(|it| it.is_tag(pointer));
        if !by_branch.iter().all(has_other_tag) {
            by_branch.retain(|misses| !has_other_tag(misses));
        }

        let mut meant = by_branch.into_iter();
        let mut common = meant.next()?;
        for misses in meant {
            common = EnumMiss::in_both(common, &misses);
        }
        common.into_iter().next()
    }

    /// Whether this is a property with one valid value, inside the union at `union_pointer`.
    fn is_tag(&self, union_pointer: &str) -> bool {
        self.pointer != union_pointer && matches!(self.lists.as_slice(), [[_]])
    }

    /// The misses of values that also miss in `others`, with the lists of both.
    fn in_both(misses: Vec<EnumMiss<'a>>, others: &[EnumMiss<'a>]) -> Vec<EnumMiss<'a>> {
        let mut both = Vec::new();
        for mut miss in misses {
            if let Some(other) = others.iter().find(|other| other.pointer == miss.pointer) {
                miss.lists.extend(&other.lists);
                both.push(miss);
            }
        }
        both
    }

    /// Completes "the value is not one of …".
    fn valid_values(&self, may_list: MayList<'_>) -> String {
        let mut values: Vec<&Value> = Vec::new();
        for listed in self.lists.iter().copied().flatten() {
            if may_list(self.pointer, listed) {
                values.push(listed);
            }
        }
        if values.is_empty() {
            return "those that this call may have".to_owned();
        }
        value::list(values)
    }
}

fn is_wrong_type(error: &ValidationError<'_>, pointer: &str) -> bool {
    matches!(error.kind(), ValidationErrorKind::Type { .. })
        && error.instance_path().as_str() == pointer
}
