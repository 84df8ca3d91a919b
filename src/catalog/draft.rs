//! One operation on its way from the document to the catalog.

use std::sync::Arc;

use super::contracts::Parts;
use super::flattener::{FlatInputs, Flattener};
use super::{Interface, Operation, Spec, rule};
use crate::acc::{self, Declaration};
use crate::contract::{KeyGuards, Withheld};
use crate::diagnostic::{Diagnostic, Rule};
use crate::openapi::{self, Converter, Document, Faults, Inputs, Responses, Schemes, Security};
use crate::policy::{Pattern, SpecEntry};
use crate::schema::Definitions;
use crate::source::{Member, RefFault};
use crate::text;

/// How many shared schemas one tool may reach. Validators compile them recursively.
const MAX_DEFINITIONS: usize = 20_000;

/// An operation whose schemas are not yet linked.
pub(super) struct Draft<'a> {
    pub findings: Vec<Diagnostic>,
    declaration: Option<Box<Declaration>>,
    inputs: Stage,
    pub converter: Converter<'a>,
    /// False once its parameters are known to keep no slashes.
    may_be_patterned: bool,
    servers: Vec<String>,
    security: Security,
    responses: Responses,
}

/// How far an operation's inputs have come.
#[derive(Default)]
enum Stage {
    /// They are read only if the block is enabled, or has conditions to check.
    #[default]
    Unread,
    Unlinked(Box<Inputs>),
    Flat(FlatInputs),
}

pub(super) struct Lowered {
    pub operation: Operation,
    /// None unless its inputs could all be read.
    pub parts: Option<Box<Parts>>,
}

impl<'a> Draft<'a> {
    /// All that can be told of an operation without the others. Inputs that refer to no shared
    /// schema go through `flattener` at once.
    pub fn new(
        document: Document<'a>,
        operation: &openapi::Operation<'a>,
        schemes: &Result<Schemes, RefFault>,
        entry: &SpecEntry,
        flattener: &Flattener,
    ) -> Draft<'a> {
        let no_schemes = Schemes::default();
        let known_schemes = schemes.as_ref().unwrap_or(&no_schemes);
        let mut draft = Draft {
            findings: Vec::new(),
            declaration: None,
            inputs: Stage::Unread,
            converter: Converter::default(),
            may_be_patterned: true,
            servers: document.servers(operation),
            security: document.security(operation, known_schemes),
            responses: Responses::default(),
        };
        let Some(block) = operation.fields.member(acc::KEY) else {
            return draft;
        };
        let (declaration, findings) = acc::parse(block);
        draft.declaration = declaration.map(Box::new);
        draft.findings = findings;
        let Some(declaration) = &draft.declaration else {
            return draft;
        };

        if declaration.is_enabled {
            draft.responses = document.responses(operation);
            if let Some(scopes) = &entry.scopes {
                draft
                    .findings
                    .extend(foreign_scope(block, declaration, scopes));
            }
            if let Err(fault) = schemes {
                draft.findings.push((**fault).clone());
            }
        }
        if declaration.is_enabled || !declaration.conditions.is_empty() {
            let inputs = document.inputs(operation, known_schemes, &mut draft.converter);
            draft.may_be_patterned = inputs.may_keep_slashes();
            draft.inputs = if inputs.faults.is_empty() && draft.converter.needs_no_linking() {
                Stage::Flat(flattener.flatten(inputs))
            } else {
                Stage::Unlinked(Box::new(inputs))
            };
            draft.findings.extend(draft.converter.take_warnings());
        }
        draft
    }

    pub fn unlinked(&mut self) -> Option<&mut Inputs> {
        match &mut self.inputs {
            Stage::Unlinked(inputs) => Some(inputs),
            Stage::Unread | Stage::Flat(_) => None,
        }
    }

    /// `unconverted` has the faults of the spec's shared schemas.
    pub fn finish(
        mut self: Box<Self>,
        written: &openapi::Operation<'_>,
        spec: &Arc<Spec>,
        entry: &SpecEntry,
        unconverted: &Faults,
        flattener: &Flattener,
    ) -> Lowered {
        let inputs = match std::mem::take(&mut self.inputs) {
            Stage::Unread => None,
            Stage::Unlinked(inputs) => self
                .if_sound(*inputs, written, &spec.definitions, unconverted)
                .map(|inputs| flattener.flatten(inputs)),
            Stage::Flat(inputs) => Some(inputs),
        };
        let mut patterned = None;
        if self.may_be_patterned {
            patterned = openapi::Patterned::of(written);
        }
        let id = written.fields.text_at("operationId");
        let mut operation = Operation {
            spec: spec.clone(),
            name: String::new(),
            prefix: entry.prefix.clone(),
            id: id.filter(|id| !id.trim().is_empty()).map(str::to_owned),
            method: written.method.clone(),
            path: written.path.name.to_owned(),
            patterned,
            at: written.member.spot(),
            block: written.fields.member(acc::KEY).map(|block| block.spot()),
            servers: self.servers,
            declaration: self.declaration,
            findings: self.findings,
            interface: None,
            contract: None,
        };
        let parts = match inputs {
            Some(inputs) => add_interface(
                &mut operation,
                written,
                inputs,
                self.security,
                self.responses,
            ),
            None => None,
        };
        Lowered { operation, parts }
    }

    /// The inputs, unless one of them has a fault. A disabled operation's faults are not reported.
    fn if_sound(
        &mut self,
        mut inputs: Inputs,
        written: &openapi::Operation<'_>,
        definitions: &Definitions,
        unconverted: &Faults,
    ) -> Option<Inputs> {
        let mut faults = std::mem::take(&mut inputs.faults);
        for schema in inputs.schemas_mut() {
            faults.extend(unconverted.under(definitions, schema));
            if definitions.all.len() > MAX_DEFINITIONS
                && definitions.reached_by(schema).len() > MAX_DEFINITIONS
            {
                faults.push(too_many_schemas(written));
            }
        }
        if faults.is_empty() {
            return Some(inputs);
        }
        if self.declaration.as_ref()?.is_enabled {
            self.findings.extend(faults);
        }
        None
    }
}

fn foreign_scope(
    block: Member<'_>,
    declaration: &Declaration,
    scopes: &[Pattern],
) -> Option<Diagnostic> {
    let scope = &declaration.scope;
    if scopes.iter().any(|pattern| pattern.matches(scope)) {
        return None;
    }
    let spot = declaration.spot("scope").unwrap_or(block.spot());
    let listed = text::list(scopes.iter().map(|pattern| &pattern.text));
    Some(Diagnostic::new(
        Rule::ForeignScope,
        block.key.tree().locate(spot),
        format!("this spec may not declare the scope `{scope}`"),
        format!("its `scopes` in the project file are [{listed}]"),
    ))
}

fn too_many_schemas(written: &openapi::Operation<'_>) -> Diagnostic {
    let limit = format!("the limit of {MAX_DEFINITIONS} schemas");
    Diagnostic::new(
        Rule::InsufficientSchema,
        written.member.location(),
        format!("an input of this operation reaches more than {limit}"),
        "describe only what a caller sends",
    )
}

/// Gives the operation its interface and the faults of its conditions, and returns the rest.
fn add_interface(
    operation: &mut Operation,
    written: &openapi::Operation<'_>,
    inputs: FlatInputs,
    security: Security,
    responses: Responses,
) -> Option<Box<Parts>> {
    let declaration = operation.declaration.as_ref()?;
    let spec = &operation.spec;
    let arguments = inputs.shared.arguments.clone();

    let mut rules = Vec::new();
    for condition in &declaration.conditions {
        match rule::tie(condition, &arguments, &spec.tree) {
            Ok(rule) => rules.push(rule),
            Err(fault) => operation.findings.push(*fault),
        }
    }

    operation.interface = Some(Interface {
        summary: summary(written).map(str::to_owned),
        deprecated: deprecation(written).map(|member| member.spot()),
        argument_spots: inputs.spots,
        opaque_fields: inputs.opaque_fields,
    });
    let withheld = Withheld {
        in_query: &inputs.query_credentials,
        in_body: &inputs.shared.withheld_fields,
    };
    Some(Box::new(Parts {
        description: describe(written, declaration),
        key_guards: KeyGuards::new(&arguments, &rules, withheld),
        arguments,
        rules,
        security,
        responses,
    }))
}

/// Without outer spaces; none if nothing else is left.
fn trimmed(text: Option<&str>) -> Option<&str> {
    text.map(str::trim).filter(|text| !text.is_empty())
}

fn text_at<'a>(written: &openapi::Operation<'a>, field: &str) -> Option<&'a str> {
    trimmed(written.fields.text_at(field))
}

/// An operation that says nothing of itself has the summary of its path.
fn summary<'a>(written: &openapi::Operation<'a>) -> Option<&'a str> {
    match (text_at(written, "summary"), text_at(written, "description")) {
        (None, None) => written.item.text_at("summary"),
        (own, _) => own,
    }
}

fn deprecation<'a>(written: &openapi::Operation<'a>) -> Option<Member<'a>> {
    let member = written.fields.member("deprecated")?;
    (member.value.as_bool() == Some(true)).then_some(member)
}

/// What a model reads about the tool.
fn describe(written: &openapi::Operation<'_>, declaration: &Declaration) -> String {
    let mut paragraphs = Vec::new();
    if deprecation(written).is_some() {
        paragraphs.push("Deprecated.".to_owned());
    }
    let description = text_at(written, "description");
    if let Some(summary) = summary(written)
        && !description.is_some_and(|description| description.starts_with(summary))
    {
        paragraphs.push(summary.to_owned());
    }
    paragraphs.extend(description.map(str::to_owned));
    if let Some(when) = trimmed(declaration.when_to_use.as_deref()) {
        paragraphs.push(format!("When to use: {when}"));
    }
    if let Some(returns) = trimmed(declaration.returns.as_deref()) {
        paragraphs.push(format!("Returns: {returns}"));
    }
    paragraphs.join("\n\n")
}
