//! Reads a block against ACC v1's rules for each field.

use serde_json::{Map, Value};

use super::fields::TOP;
use super::quoted::with_parse_value;
use super::reader::{Group, Reader, Refusal, choice};
use super::{Condition, Declaration, Operator, Rate, Risk, Window, WrittenCondition, is_scope};
use crate::diagnostic::{Diagnostic, Rule};
use crate::source::{Kind, Member, Node, Spot};
use crate::value;

/// The declaration if it is valid, and the findings about it either way.
pub fn parse(block: Member<'_>) -> (Option<Declaration>, Vec<Diagnostic>) {
    let mut reader = Reader::default();
    let top = reader.open(TOP, [block]);

    // Another version may have other fields, so nothing more is said of it.
    if let Some(finding) = unsupported_version(&top) {
        return (None, vec![finding]);
    }
    let declaration = declaration(&mut reader, &top);
    if reader.findings.iter().any(Diagnostic::hides) {
        return (None, reader.findings);
    }
    (Some(declaration), reader.findings)
}

fn unsupported_version(top: &Group<'_>) -> Option<Diagnostic> {
    let version = top.member("version")?;
    if version.value.as_integer()? == 1 {
        return None;
    }
    Some(Diagnostic::new(
        Rule::UnsupportedVersion,
        version.location(),
        format!("ACC version {} is not supported", version.value.describe()),
        "write the block for `version: 1`",
    ))
}

/// A field with a fault gets its default here. The fault then voids the whole declaration.
fn declaration(reader: &mut Reader, top: &Group<'_>) -> Declaration {
    reader.report_unknown(TOP, top);
    reader.require(top, "version", "1");
    reader.require(top, "enabled", "true");
    reader.require(top, "scope", "order.read");
    reader.integer(top, "version", 1..=1, "the integer 1");
    let scope = reader.field(top, "scope", "a scope", scope);

    let risk = reader.group(top, "risk");
    let subject = reader.group(top, "subject");
    let approval = reader.group(top, "approval");
    let audit = reader.group(top, "audit");
    let execution = reader.group(top, "execution");
    let guidance = reader.group(top, "guidance");
    check_context(reader, &guidance);

    Declaration {
        is_enabled: reader.is_set(top, "enabled"),
        scope: scope.unwrap_or_default(),
        risk: reader.field(&risk, "risk.level", "low, medium or high", risk_level),
        needs_subject: reader.is_set(&subject, "subject.required"),
        needs_approval: reader.is_set(&approval, "approval.required"),
        prompt: reader.text(&approval, "approval.prompt", 500),
        conditions: conditions(reader, &approval),
        is_sensitive: reader.is_set(&audit, "audit.sensitive"),
        readonly: reader.flag(&execution, "execution.readonly"),
        is_idempotent: reader.is_set(&execution, "execution.idempotent"),
        timeout_ms: timeout(reader, &execution),
        rate_limit: rate_limit(reader, &execution),
        when_to_use: reader.text(&guidance, "guidance.when_to_use", 2000),
        returns: reader.text(&guidance, "guidance.returns", 2000),
        examples: examples(reader, &guidance),
        spots: std::mem::take(&mut reader.spots),
    }
}

fn scope(node: Node<'_>) -> Result<String, Refusal> {
    match node.as_str() {
        Some(scope) if is_scope(scope) => Ok(scope.to_owned()),
        _ => Err(Refusal::hinting(
            "use 1 to 160 letters, digits, `.`, `_`, `:` or `-`, starting with a letter or digit",
        )),
    }
}

fn risk_level(node: Node<'_>) -> Result<Risk, Refusal> {
    choice(&Risk::NAMED, node)
}

fn timeout(reader: &mut Reader, execution: &Group<'_>) -> Option<u64> {
    let expected = "an integer from 1 to 600000";
    reader.integer(execution, "execution.timeout_ms", 1..=600_000, expected)
}

fn rate_limit(reader: &mut Reader, execution: &Group<'_>) -> Option<Rate> {
    const COUNT: &str = "execution.rate_limit.count";
    const WINDOW: &str = "execution.rate_limit.window";

    let limit = reader.group(execution, "execution.rate_limit");
    reader.require(&limit, COUNT, "60");
    reader.require(&limit, WINDOW, "1m");
    let count = reader.integer(&limit, COUNT, 1..=u64::MAX, "an integer of at least 1");
    let window = reader.field(&limit, WINDOW, Window::FORM, |node| {
        node.as_str().and_then(Window::parse).ok_or(Refusal::PLAIN)
    });
    Some(Rate {
        count: count?,
        window: window?,
    })
}

fn examples(reader: &mut Reader, guidance: &Group<'_>) -> Vec<(Value, Spot)> {
    let mut examples = Vec::new();
    for item in reader.items(guidance, "guidance.examples") {
        if !item.is_object() {
            let found = item.describe();
            let message = format!("an example must be a mapping, but this is {found}");
            let text = item.as_str().unwrap_or_default();
            let help = with_parse_value("map argument names to values", text);
            reader.invalid(item.location(), message, help);
        }
        examples.push((item.to_sorted_json(), item.spot()));
    }
    examples
}

/// reach has no use for `guidance.context`, but a wrong one still makes a block invalid.
fn check_context(reader: &mut Reader, guidance: &Group<'_>) {
    for item in reader.items(guidance, "guidance.context") {
        let length = item.as_str().unwrap_or_default().chars().count();
        if !(1..=120).contains(&length) {
            let message = format!("a `guidance.context` entry is {}", item.describe());
            let help = "make it text of 1 to 120 characters";
            reader.invalid(item.location(), message, help);
        }
    }
}

fn conditions(reader: &mut Reader, approval: &Group<'_>) -> Vec<WrittenCondition> {
    let mut conditions = Vec::new();
    for item in reader.items(approval, "approval.when") {
        conditions.extend(condition(reader, item));
    }
    conditions
}

/// None only after a fault has been reported.
fn condition(reader: &mut Reader, item: Node<'_>) -> Option<WrittenCondition> {
    const PARAM: &str = "approval.when.param";
    const OP: &str = "approval.when.op";

    // An item of a list has no key, so findings point at the item itself.
    let member = Member {
        name: "when",
        key: item,
        value: item,
    };
    let entry = reader.open("approval.when", [member]);
    reader.report_unknown("approval.when", &entry);
    reader.require(&entry, PARAM, "amount");
    reader.require(&entry, OP, "\">\"");

    let param = reader.field(&entry, PARAM, "an input's name", input_name);
    let operators = "one of >, >=, <, <=, ==, !=, in, contains or exists";
    let operator = reader.field(&entry, OP, operators, operator);
    let label = reader.text(&entry, "approval.when.label", 300);
    let value = entry.member("approval.when.value");
    let condition = Condition {
        param: param?,
        operator: operator?,
        value: value.and_then(|member| usable_value(member.value)),
        label,
    };
    Some(WrittenCondition {
        condition,
        param_at: entry.member(PARAM)?.spot(),
        value_at: value.or(entry.member(OP))?.spot(),
    })
}

fn input_name(node: Node<'_>) -> Result<String, Refusal> {
    match node.as_str() {
        Some(name) if !name.is_empty() => Ok(name.to_owned()),
        _ => Err(Refusal::PLAIN),
    }
}

fn operator(node: Node<'_>) -> Result<Operator, Refusal> {
    if node.kind() == Kind::Foreign {
        return Err(Refusal::hinting(
            "quote the operator, as in `op: \"!=\"`; a bare `!` starts a YAML tag",
        ));
    }
    // After a bare `>`, YAML takes the lines below as text, or finds none.
    let text = node.as_text().unwrap_or_default();
    if text.trim().is_empty() || text.ends_with('\n') {
        return Err(Refusal::hinting(
            "quote the operator, as in `op: \">\"`; a bare `>` starts a YAML text block",
        ));
    }
    choice(&Operator::NAMED, node)
}

/// None for infinity, a tagged value or a vast number. The catalog reports that as
/// `condition-type`.
fn usable_value(node: Node<'_>) -> Option<Value> {
    let json = node.to_sorted_json();
    if node.kind() == Kind::Foreign || !value::has_only_tractable_numbers(&json) {
        return None;
    }
    Some(json)
}

/// A valid block as JSON, with its references followed.
pub fn as_written(block: Node<'_>) -> Value {
    written(TOP, &followed([block]))
}

/// The mapping under the key `parent` as JSON with sorted keys, its layers merged as they are read.
fn written(parent: &str, layers: &[Node<'_>]) -> Value {
    let mut merged = Map::new();
    for member in layers.iter().flat_map(|layer| layer.members()) {
        let name = member.name;
        if name == "$ref" || merged.contains_key(name) {
            continue;
        }
        let in_each_layer = layers.iter().filter_map(|layer| layer.get(name));
        let value = match (parent, name) {
            (TOP, "risk" | "subject" | "approval" | "audit" | "execution" | "guidance")
            | ("execution", "rate_limit") => written(name, &followed(in_each_layer)),
            ("approval", "when") => {
                let conditions = in_each_layer.flat_map(Node::items);
                let merged = conditions.map(|item| written(name, &followed([item])));
                merged.collect()
            }
            _ => member.value.to_sorted_json(),
        };
        merged.insert(name.to_owned(), value);
    }
    merged.sort_keys();
    Value::Object(merged)
}

/// Each node, and then what it refers to.
fn followed<'a>(nodes: impl IntoIterator<Item = Node<'a>>) -> Vec<Node<'a>> {
    let mut all = Vec::new();
    for node in nodes {
        if let Ok(layers) = node.layers() {
            all.extend(layers.nodes());
        }
    }
    all
}
