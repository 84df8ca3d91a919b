//! Path values that are several segments, such as the resource name `shelves/7`.
//!
//! A spec says so in the path, as `{name=shelves/*}` or `{proxy+}`, or with a parameter's `pattern`
//! that demands a slash. Any other value has its slashes encoded.

use regex_syntax::ast::{self, AssertionKind, Ast, RepetitionKind, RepetitionRange};
use regex_syntax::hir::{Class, Hir, HirKind};
use serde_json::{Value, json};

use super::declared::{self, Declared};
use super::document::Operation;
use super::template::{Template, Variable};
use super::walk::Walk;

/// What the value of a path parameter that keeps its slashes must be.
pub(super) struct Slashed {
    /// Schemas that it must fit, beside its own.
    pub demands: Vec<Value>,
}

/// A `pattern` that no text without a slash matches.
struct SlashPattern<'a> {
    written: &'a str,
    /// The parts that a match has, one after another.
    items: Vec<Ast>,
}

/// None for a parameter whose slashes are encoded.
pub(super) fn of(path: &str, parameter: &Declared<'_>) -> Option<Slashed> {
    let mut variables = Template(path).placeholders().map(Variable::of);
    let variable = variables.find(|variable| variable.is_filled_by(parameter.name))?;
    let pattern = SlashPattern::of(parameter);
    if variable.segments.is_none() && pattern.is_none() {
        return None;
    }

    let mut demands = Vec::new();
    if let Some(segments) = variable.segments
        && segments != "**"
    {
        demands.push(json!({"type": "string", "pattern": pattern_for(segments)}));
    }
    // JSON Schema is content with a match anywhere, and the rest could be another URL.
    if let Some(pattern) = pattern
        && !pattern.is_anchored()
    {
        demands.push(json!({"pattern": format!("^(?:{})$", pattern.written)}));
    }
    Some(Slashed { demands })
}

/// Two readings of a path in which a parameter's pattern demands slashes.
#[derive(Clone, PartialEq, Eq)]
pub struct Patterned {
    /// The URLs that the patterns allow. For `/v1/{name}` and `^shelves/[^/]+$`, that is
    /// `/v1/shelves/{name}`.
    pub narrow: String,
    /// What a router that knows no patterns may match it with: `/v1/{name+}`.
    pub broad: String,
}

impl Patterned {
    /// None if no pattern does.
    pub fn of(operation: &Operation<'_>) -> Option<Patterned> {
        let path = Template(operation.path.name);
        path.placeholders().next()?;

        // An operation whose parameters have faults is no tool, and still has a URL.
        let parameters = declared::parameters(operation, &mut Vec::new());
        let pattern_of = |written: &str| {
            let mut in_path = parameters.iter().filter(|one| one.place == "path");
            match Variable::of(written).segments {
                Some(_) => None,
                None => SlashPattern::of(in_path.find(|one| one.name == written)?),
            }
        };
        path.placeholders().find_map(pattern_of)?;

        let fill = |write: fn(&SlashPattern<'_>, &str) -> String| {
            path.fill(|written| match pattern_of(written) {
                Some(pattern) => write(&pattern, written),
                None => format!("{{{written}}}"),
            })
        };
        Some(Patterned {
            narrow: fill(|pattern, name| pattern.as_template(name)),
            broad: fill(|_, name| format!("{{{name}+}}")),
        })
    }
}

/// The regular expression for segments such as `shelves/*`.
fn pattern_for(segments: &str) -> String {
    let mut parts = Vec::new();
    for segment in segments.split('/') {
        parts.push(match segment {
            "*" => "[^/]+".to_owned(),
            "**" => ".+".to_owned(),
            // ECMAScript allows `\-` only in a class.
            fixed => regex::escape(fixed).replace(r"\-", "-"),
        });
    }
    format!("^{}$", parts.join("/"))
}

impl<'a> SlashPattern<'a> {
    fn of(parameter: &Declared<'a>) -> Option<SlashPattern<'a>> {
        let schemas = parameter.schemas().ok()?;
        if schemas.is_empty() {
            // Swagger writes the keywords in the parameter itself.
            return SlashPattern::parse(parameter.fields.text_at("pattern")?);
        }
        Walk::conjuncts(&schemas).find_map(|schema| SlashPattern::parse(schema.text_at("pattern")?))
    }

    fn parse(written: &'a str) -> Option<SlashPattern<'a>> {
        if !written.contains('/') {
            return None;
        }
        let mut items = Vec::new();
        flatten(&ast::parse::Parser::new().parse(written).ok()?, &mut items);
        if !items.iter().any(demands_slash) {
            return None;
        }

        let pattern = SlashPattern { written, items };
        let template = pattern.as_template("");
        // An empty segment is never sent, so `^/a/.+` would lose its tool. And AWS takes an ARN as
        // one segment, although it has slashes.
        if template.split('/').any(str::is_empty) || template.starts_with("arn:") {
            return None;
        }
        Some(pattern)
    }

    fn is_anchored(&self) -> bool {
        let asserts = |item: Option<&Ast>, kind: AssertionKind| match item {
            Some(Ast::Assertion(assertion)) => assertion.kind == kind,
            _ => false,
        };
        asserts(self.items.first(), AssertionKind::StartLine)
            && asserts(self.items.last(), AssertionKind::EndLine)
    }

    /// A path template that every match fits.
    fn as_template(&self, name: &str) -> String {
        let mut template = String::new();
        for item in &self.items {
            match item {
                Ast::Assertion(_) | Ast::Flags(_) | Ast::Empty(_) => {}
                Ast::Literal(literal) if !"{}?#%".contains(literal.c) => template.push(literal.c),
                open if self.may_match_slash(open) => template += &format!("{{{name}+}}"),
                _ => template += &format!("{{{name}}}"),
            }
        }
        template
    }

    fn may_match_slash(&self, item: &Ast) -> bool {
        let span = item.span();
        match regex_syntax::parse(&self.written[span.start.offset..span.end.offset]) {
            Ok(expression) => has_slash(&expression),
            Err(_) => true,
        }
    }
}

fn flatten(expression: &Ast, items: &mut Vec<Ast>) {
    match expression {
        Ast::Concat(sequence) => {
            for item in &sequence.asts {
                flatten(item, items);
            }
        }
        Ast::Group(group) => flatten(&group.ast, items),
        other => items.push(other.clone()),
    }
}

/// Whether an expression has a slash outside any class, option or alternative.
fn demands_slash(expression: &Ast) -> bool {
    match expression {
        Ast::Literal(literal) => literal.c == '/',
        Ast::Concat(sequence) => sequence.asts.iter().any(demands_slash),
        Ast::Group(group) => demands_slash(&group.ast),
        Ast::Repetition(repeated) => {
            !is_optional(&repeated.op.kind) && demands_slash(&repeated.ast)
        }
        _ => false,
    }
}

fn is_optional(repetition: &RepetitionKind) -> bool {
    use RepetitionRange::{AtLeast, Bounded, Exactly};
    match repetition {
        RepetitionKind::ZeroOrOne | RepetitionKind::ZeroOrMore => true,
        RepetitionKind::OneOrMore => false,
        RepetitionKind::Range(Exactly(least) | AtLeast(least) | Bounded(least, _)) => *least == 0,
    }
}

fn has_slash(expression: &Hir) -> bool {
    match expression.kind() {
        HirKind::Literal(literal) => literal.0.contains(&b'/'),
        HirKind::Class(Class::Unicode(class)) => class
            .iter()
            .any(|range| (range.start()..=range.end()).contains(&'/')),
        HirKind::Class(Class::Bytes(_)) => true,
        other => other.subs().iter().any(has_slash),
    }
}
