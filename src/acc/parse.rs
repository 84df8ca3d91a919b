//! Reads a block against ACC v1's field rules. Nothing is coerced, and every fault is reported.

use std::ops::RangeInclusive;

use bigdecimal::{BigDecimal, ToPrimitive};
use serde_json::{Map, Value};

use super::fields::{fields_under, split, unknown};
use super::{
    Condition, Declaration, KEY, Operator, Rate, Risk, Window, WrittenCondition, is_scope,
};
use crate::diagnostic::{Diagnostic, Location, Rule};
use crate::source::{Kind, Member, Node, Spot};
use crate::{text, value};

/// One mapping of a block. With `$ref` it has several layers, which merge so that no safeguard is overridden away.
#[derive(Default)]
struct Group<'a> {
    layers: Vec<Node<'a>>,
    at: Option<Node<'a>>,
}

impl<'a> Group<'a> {
    fn members(&self, field: &'static str) -> impl Iterator<Item = Member<'a>> {
        self.layers
            .iter()
            .filter_map(move |layer| layer.member(split(field).1))
    }
}

#[derive(Default)]
struct Reader {
    findings: Vec<Diagnostic>,
    spots: Vec<(&'static str, Spot)>,
}

/// The declaration if it is valid, and the findings about it either way.
pub fn parse(block: Member<'_>) -> (Option<Declaration>, Vec<Diagnostic>) {
    let mut reader = Reader::default();
    let declaration = reader.declaration(block);
    let is_valid = !reader.findings.iter().any(Diagnostic::hides);
    (declaration.filter(|_| is_valid), reader.findings)
}

fn typing_hint(found: Node<'_>) -> Option<String> {
    let text = found.as_str()?;
    Some(match text.to_lowercase().as_str() {
        "yes" | "on" | "y" | "true" => {
            format!("write `true` without quotes; `{text}` is text here")
        }
        "no" | "off" | "n" | "false" => {
            format!("write `false` without quotes; `{text}` is text here")
        }
        _ if text.parse::<u64>().is_ok() => format!("write `{text}` without quotes"),
        _ => return None,
    })
}

impl Reader {
    fn invalid(&mut self, location: Location, message: String, help: impl Into<String>) {
        self.findings.push(Diagnostic::new(
            Rule::InvalidDeclaration,
            location,
            message,
            help,
        ));
    }

    fn mistyped(&mut self, field: &str, member: Member<'_>, expected: &str, hint: Option<String>) {
        let message = format!(
            "`{field}` must be {expected}, but it is {}",
            member.value.describe()
        );
        self.invalid(
            member.location(),
            message,
            hint.unwrap_or_else(|| format!("make it {expected}")),
        );
    }

    fn open<'a>(&mut self, field: &str, members: impl Iterator<Item = Member<'a>>) -> Group<'a> {
        let mut group = Group::default();
        for member in members {
            match member.value.layers() {
                Ok(layers) if layers.last().is_object() => {
                    group.layers.extend(layers.nodes());
                    group.at.get_or_insert(member.key);
                }
                Ok(_) => {
                    let hint = format!(
                        "indent its fields under it: {}",
                        text::list(fields_under(field))
                    );
                    self.mistyped(
                        if field.is_empty() { KEY } else { field },
                        member,
                        "a mapping",
                        Some(hint),
                    );
                }
                Err(fault) => self.findings.push(*fault),
            }
        }
        group
    }

    fn report_unknown(&mut self, field: &str, group: &Group<'_>) {
        let members = group.layers.iter().flat_map(|layer| layer.members());
        self.findings
            .extend(members.filter_map(|member| unknown(field, member)));
    }

    fn group<'a>(&mut self, parent: &Group<'a>, field: &'static str) -> Group<'a> {
        let group = self.open(field, parent.members(field));
        self.report_unknown(field, &group);
        group
    }

    /// Reads an optional field. `read` says no with a hint at the fix, if it has one.
    fn field<'a, T>(
        &mut self,
        group: &Group<'a>,
        field: &'static str,
        expected: &str,
        read: impl FnOnce(Node<'a>) -> Result<T, Option<String>>,
    ) -> Option<T> {
        let member = group.members(field).next()?;
        self.spots.push((field, member.spot()));
        read(member.value)
            .map_err(|hint| self.mistyped(field, member, expected, hint))
            .ok()
    }

    fn require(&mut self, group: &Group<'_>, fields: &[(&'static str, &str)]) {
        for (field, example) in fields
            .iter()
            .filter(|(field, _)| group.members(field).next().is_none())
        {
            if let Some(at) = group.at {
                self.invalid(
                    at.location(),
                    format!("`{field}` is missing"),
                    format!("add it, as in `{}: {example}`", split(field).1),
                );
            }
        }
    }

    fn flag(&mut self, group: &Group<'_>, field: &'static str) -> Option<bool> {
        self.field(group, field, "true or false", |node| {
            node.as_bool().ok_or_else(|| typing_hint(node))
        })
    }

    fn text(&mut self, group: &Group<'_>, field: &'static str, limit: usize) -> Option<String> {
        let fits = |text: &&str| text.chars().count() <= limit;
        self.field(
            group,
            field,
            &format!("text of at most {limit} characters"),
            |node| node.as_str().filter(fits).map(str::to_owned).ok_or(None),
        )
    }

    fn integer(
        &mut self,
        group: &Group<'_>,
        field: &'static str,
        range: RangeInclusive<u64>,
        expected: &str,
    ) -> Option<u64> {
        self.field(group, field, expected, |node| {
            let number = node
                .as_integer()
                .and_then(|number| number.min(BigDecimal::from(u64::MAX)).to_u64());
            number
                .filter(|number| range.contains(number))
                .ok_or_else(|| typing_hint(node))
        })
    }

    /// The items of a list, from every layer.
    fn items<'a>(&mut self, group: &Group<'a>, field: &'static str) -> Vec<Node<'a>> {
        let mut items: Vec<Node<'a>> = Vec::new();
        for member in group.members(field) {
            if !member.value.is_array() {
                self.mistyped(
                    field,
                    member,
                    "a list",
                    Some("start each entry with `- `".to_owned()),
                );
            }
            items.extend(member.value.items());
        }
        items
    }

    fn declaration(&mut self, block: Member<'_>) -> Option<Declaration> {
        let top = self.open("", std::iter::once(block));
        let version = top.members("version").next();
        if let Some(version) =
            version.filter(|version| version.value.as_integer().is_some_and(|number| number != 1))
        {
            let message = format!("ACC version {} is not supported", version.value.describe());
            self.findings.push(Diagnostic::new(
                Rule::UnsupportedVersion,
                version.location(),
                message,
                "write the block for `version: 1`",
            ));
            return None;
        }
        self.report_unknown("", &top);
        self.require(
            &top,
            &[
                ("version", "1"),
                ("enabled", "true"),
                ("scope", "order.read"),
            ],
        );
        self.integer(&top, "version", 1..=1, "the integer 1");
        let scope_form =
            "1 to 160 letters, digits, `.`, `_`, `:` or `-`, starting with a letter or digit";
        let scope = self.field(&top, "scope", "a scope", |node| {
            node.as_str()
                .filter(|scope| is_scope(scope))
                .ok_or(Some(format!("use {scope_form}")))
        });
        let [risk, subject, approval, audit, execution, guidance] = [
            "risk",
            "subject",
            "approval",
            "audit",
            "execution",
            "guidance",
        ]
        .map(|field| self.group(&top, field));
        self.context(&guidance);
        let declaration = Declaration {
            is_enabled: self.flag(&top, "enabled").unwrap_or(false),
            scope: scope.unwrap_or_default().to_owned(),
            risk: self.field(&risk, "risk.level", "low, medium or high", |node| {
                named(&Risk::NAMED, node)
            }),
            needs_subject: self.flag(&subject, "subject.required").unwrap_or(false),
            needs_approval: self.flag(&approval, "approval.required").unwrap_or(false),
            prompt: self.text(&approval, "approval.prompt", 500),
            conditions: self
                .items(&approval, "approval.when")
                .into_iter()
                .filter_map(|item| self.condition(item))
                .collect(),
            is_sensitive: self.flag(&audit, "audit.sensitive").unwrap_or(false),
            readonly: self.flag(&execution, "execution.readonly"),
            is_idempotent: self
                .flag(&execution, "execution.idempotent")
                .unwrap_or(false),
            timeout_ms: self.integer(
                &execution,
                "execution.timeout_ms",
                1..=600_000,
                "an integer from 1 to 600000",
            ),
            rate_limit: self.rate_limit(&execution),
            when_to_use: self.text(&guidance, "guidance.when_to_use", 2000),
            returns: self.text(&guidance, "guidance.returns", 2000),
            examples: self.examples(&guidance),
            written: written("", &top.layers),
            spots: std::mem::take(&mut self.spots),
        };
        Some(declaration)
    }

    fn rate_limit(&mut self, execution: &Group<'_>) -> Option<Rate> {
        let limit = self.group(execution, "execution.rate_limit");
        self.require(
            &limit,
            &[
                ("execution.rate_limit.count", "60"),
                ("execution.rate_limit.window", "1m"),
            ],
        );
        let count = self.integer(
            &limit,
            "execution.rate_limit.count",
            1..=u64::MAX,
            "an integer of at least 1",
        );
        let window = self.field(
            &limit,
            "execution.rate_limit.window",
            Window::FORM,
            |node| node.as_str().and_then(Window::parse).ok_or(None),
        );
        Some(Rate {
            count: count?,
            window: window?,
        })
    }

    fn examples(&mut self, guidance: &Group<'_>) -> Vec<(Value, Spot)> {
        let items = self.items(guidance, "guidance.examples");
        for item in items.iter().filter(|item| !item.is_object()) {
            self.invalid(
                item.location(),
                format!(
                    "an example must be a mapping, but this is {}",
                    item.describe()
                ),
                "map argument names to values",
            );
        }
        items
            .into_iter()
            .map(|item| (item.to_sorted_json(), item.spot()))
            .collect()
    }

    fn context(&mut self, guidance: &Group<'_>) {
        for item in self.items(guidance, "guidance.context") {
            if !item
                .as_str()
                .is_some_and(|text| (1..=120).contains(&text.chars().count()))
            {
                self.invalid(
                    item.location(),
                    format!("a `guidance.context` entry is {}", item.describe()),
                    "make it text of 1 to 120 characters",
                );
            }
        }
    }

    fn condition(&mut self, item: Node<'_>) -> Option<WrittenCondition> {
        let entry = self.open(
            "approval.when",
            std::iter::once(Member {
                name: "when",
                key: item,
                value: item,
            }),
        );
        self.report_unknown("approval.when", &entry);
        self.require(
            &entry,
            &[
                ("approval.when.param", "amount"),
                ("approval.when.op", "\">\""),
            ],
        );
        let param = self.field(&entry, "approval.when.param", "an input's name", |node| {
            node.as_str().filter(|name| !name.is_empty()).ok_or(None)
        });
        let operator = self.field(
            &entry,
            "approval.when.op",
            "one of >, >=, <, <=, ==, !=, in, contains and exists",
            |node| {
                let is_yaml_syntax = node.kind() == Kind::Foreign
                    || node
                        .as_text()
                        .is_none_or(|text| text.trim().is_empty() || text.ends_with('\n'));
                let quote = if node.kind() == Kind::Foreign {
                    "`op: \"!=\"`; a bare `!` starts a YAML tag"
                } else {
                    "`op: \">\"`; a bare `>` starts a YAML text block"
                };
                named(&Operator::NAMED, node).map_err(|hint| {
                    if is_yaml_syntax {
                        Some(format!("quote the operator, as in {quote}"))
                    } else {
                        hint
                    }
                })
            },
        );
        let label = self.text(&entry, "approval.when.label", 300);
        let [param_at, operator_at, value] = [
            "approval.when.param",
            "approval.when.op",
            "approval.when.value",
        ]
        .map(|field| entry.members(field).next());
        // Infinity, a tagged value or a vast number is no usable value, which the catalog reports as `condition-type`.
        let usable = value
            .filter(|value| value.value.kind() != Kind::Foreign)
            .map(|value| value.value.to_sorted_json());
        let condition = Condition {
            param: param?.to_owned(),
            operator: operator?,
            value: usable.filter(value::has_only_tractable_numbers),
            label,
        };
        Some(WrittenCondition {
            condition,
            param_at: param_at?.spot(),
            value_at: value.or(operator_at)?.spot(),
        })
    }
}

fn named<T: Copy>(names: &[(&str, T)], node: Node<'_>) -> Result<T, Option<String>> {
    let text = node.as_str().ok_or(None)?;
    let near = || {
        text::nearest(
            text,
            names
                .iter()
                .map(|(name, _)| *name)
                .filter(|name| name.len() > 2),
        )
    };
    names
        .iter()
        .find(|(name, _)| *name == text)
        .map(|(_, value)| *value)
        .ok_or_else(|| near().map(|name| format!("did you mean `{name}`?")))
}

/// The mapping at `field` as JSON with sorted keys, its layers merged as they were read.
fn written(field: &str, layers: &[Node<'_>]) -> Value {
    let mut merged: Map<String, Value> = Map::new();
    for member in layers
        .iter()
        .flat_map(|layer| layer.members())
        .filter(|member| member.name != "$ref")
    {
        if merged.contains_key(member.name) {
            continue;
        }
        let all = || layers.iter().filter_map(|layer| layer.get(member.name));
        let followed = |node| {
            Node::layers(node)
                .into_iter()
                .flat_map(|layers| layers.nodes().collect::<Vec<Node<'_>>>())
        };
        let value = match (field, member.name) {
            ("", "risk" | "subject" | "approval" | "audit" | "execution" | "guidance")
            | ("execution", "rate_limit") => written(
                member.name,
                &all().flat_map(followed).collect::<Vec<Node<'_>>>(),
            ),
            ("approval", "when") => all()
                .flat_map(Node::items)
                .map(|item| written("when", &followed(item).collect::<Vec<Node<'_>>>()))
                .collect(),
            _ => member.value.to_sorted_json(),
        };
        merged.insert(member.name.to_owned(), value);
    }
    merged.sort_keys();
    Value::Object(merged)
}
