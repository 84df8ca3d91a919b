//! Lowers one spec's operations to tools, or to the findings that say why they are none.

use std::path::PathBuf;
use std::sync::Arc;

use rayon::prelude::*;

use super::read::{Overlaid, read};
use super::{ApprovalRule, Arguments, Interface, Loaded, Operation, Spec, misplaced, repeated};
use crate::acc::{self, Declaration};
use crate::diagnostic::{Diagnostic, Location, Result, Rule, SourceFile};
use crate::openapi::{
    self, Converted, Converter, Document, Faults, Inputs, Linker, Schemes, Security,
};
use crate::policy::{Setting, SpecEntry};
use crate::schema::Definitions;
use crate::source::{RefFault, Store};
use crate::text;

/// How many shared schemas one tool may reach. Validators compile them recursively.
const MAX_DEFINITIONS: usize = 5000;
/// Fewer operations than this are not worth a thread.
const BATCH: usize = 64;

pub struct SpecSource {
    pub path: PathBuf,
    pub name: String,
    /// The folder that no reference may leave.
    pub root: PathBuf,
    pub overlays: Vec<Setting<PathBuf>>,
    pub entry: SpecEntry,
}

/// An operation whose schemas are not yet linked.
struct Draft<'a> {
    findings: Vec<Diagnostic>,
    declaration: Option<Declaration>,
    inputs: Option<Inputs>,
    converter: Converter<'a>,
    servers: Vec<String>,
    security: Security,
}

pub fn load(store: &dyn Store, source: &SpecSource) -> Loaded {
    read(store, source)
        .and_then(|overlaid| lower(overlaid, source))
        .unwrap_or_else(|failure| {
            let nowhere = || {
                Location::offset(
                    &SourceFile::new(store.name(&source.path), source.path.clone(), String::new()),
                    0,
                )
            };
            let finding = failure.into_diagnostic(Rule::UnreadableDocument, || {
                source.entry.location.clone().unwrap_or_else(nowhere)
            });
            Loaded {
                findings: vec![finding],
                ..Loaded::default()
            }
        })
}

fn lower(overlaid: Overlaid, source: &SpecSource) -> Result<Loaded> {
    let tree = Arc::new(overlaid.tree);
    let mut findings = overlaid.findings;
    let document = Document::open(tree.root())?;
    let written = document.operations(&mut findings);
    let schemes = document.security_schemes();
    let overlays: Vec<PathBuf> = source
        .overlays
        .iter()
        .map(|overlay| overlay.value.clone())
        .collect();
    let repeats = repeated::Repeats::find(&tree, &written, &overlays);
    let draft = |(index, operation)| {
        let mut draft = draft(document, operation, &schemes, &source.entry);
        draft.findings.extend(
            repeats
                .affecting(index)
                .into_iter()
                .chain(misplaced::beside_block(operation)),
        );
        (draft, misplaced::inside(operation))
    };
    let (mut drafts, inside): (Vec<Draft<'_>>, Vec<Vec<Diagnostic>>) = written
        .par_iter()
        .enumerate()
        .with_min_len(BATCH)
        .map(draft)
        .unzip();
    let (
        Converted {
            definitions,
            faults,
            warnings,
            texts,
        },
        outside,
    ) = rayon::join(
        || link(&written, &mut drafts),
        || misplaced::in_document(document),
    );
    findings.extend(
        repeats
            .general()
            .into_iter()
            .chain(outside)
            .chain(inside.into_iter().flatten()),
    );
    let spec = Arc::new(Spec {
        tree: tree.clone(),
        stale_actions: overlaid.stale_actions,
        name: source.name.clone(),
        upstream: source.entry.upstream.clone(),
        overlays,
        unread_paths: document.unread_paths(),
        definitions,
        shared_warnings: warnings,
        texts,
    });

    let operations =
        (&written, drafts)
            .into_par_iter()
            .with_min_len(BATCH)
            .map(|(operation, mut draft)| Operation {
                spec: spec.clone(),
                name: String::new(),
                prefix: source.entry.prefix.clone(),
                id: operation
                    .fields
                    .text_at("operationId")
                    .filter(|id| !id.trim().is_empty())
                    .map(str::to_owned),
                method: operation.method.clone(),
                path: operation.path.name.to_owned(),
                at: operation.member.spot(),
                block: operation.fields.member(acc::KEY).map(|block| block.spot()),
                interface: interface(document, operation, &spec.definitions, &faults, &mut draft),
                servers: draft.servers,
                declaration: draft.declaration,
                findings: draft.findings,
            });
    Ok(Loaded {
        operations: operations.collect(),
        spec: Some(spec),
        findings,
    })
}

fn declare(
    operation: &openapi::Operation<'_>,
    entry: &SpecEntry,
) -> (Option<Declaration>, Vec<Diagnostic>) {
    let Some(block) = operation.fields.member(acc::KEY) else {
        return (None, Vec::new());
    };
    let (declaration, mut findings) = acc::parse(block);
    if let Some((declaration, scopes)) = declaration
        .as_ref()
        .filter(|block| block.is_enabled)
        .zip(entry.scopes.as_ref())
        && !scopes
            .iter()
            .any(|pattern| pattern.matches(&declaration.scope))
    {
        let location = block
            .key
            .tree()
            .locate(declaration.spot("scope").unwrap_or(block.spot()));
        let message = format!(
            "this spec may not declare the scope `{}`",
            declaration.scope
        );
        let help = format!(
            "its `scopes` in the project file are [{}]",
            text::list(scopes.iter().map(|pattern| &pattern.text))
        );
        findings.push(Diagnostic::new(Rule::ForeignScope, location, message, help));
    }
    (declaration, findings)
}

/// All that can be told of an operation without the others.
fn draft<'a>(
    document: Document<'a>,
    operation: &openapi::Operation<'a>,
    schemes: &Result<Schemes, RefFault>,
    entry: &SpecEntry,
) -> Draft<'a> {
    let (declaration, mut findings) = declare(operation, entry);
    let (none, mut converter) = (Schemes::default(), Converter::default());
    let known_schemes = schemes.as_ref().unwrap_or(&none);
    let inputs = declaration
        .as_ref()
        .filter(|block| block.is_enabled || !block.conditions.is_empty())
        .map(|block| {
            findings.extend(
                schemes
                    .as_ref()
                    .err()
                    .filter(|_| block.is_enabled)
                    .map(|fault| (**fault).clone()),
            );
            document.inputs(operation, known_schemes, &mut converter)
        });
    findings.extend(converter.take_warnings());
    let (servers, security) = (
        document.servers(operation),
        document.security(operation, known_schemes),
    );
    Draft {
        findings,
        declaration,
        inputs,
        converter,
        servers,
        security,
    }
}

fn link(operations: &[openapi::Operation<'_>], drafts: &mut [Draft<'_>]) -> Converted {
    let mut linker = Linker::default();
    for (operation, draft) in operations.iter().zip(&mut *drafts) {
        linker.link(
            operation.member.spot(),
            std::mem::take(&mut draft.converter),
            draft.inputs.iter_mut().flat_map(Inputs::schemas_mut),
        );
    }
    linker.finish(
        drafts
            .iter_mut()
            .flat_map(|draft| &mut draft.inputs)
            .flat_map(Inputs::schemas_mut)
            .collect(),
    )
}

fn interface<'a>(
    document: Document<'a>,
    operation: &openapi::Operation<'a>,
    definitions: &Definitions,
    unconverted: &Faults,
    draft: &mut Draft<'a>,
) -> Option<Interface> {
    let (declaration, mut inputs) = (draft.declaration.as_ref()?, draft.inputs.take()?);
    let mut faults = std::mem::take(&mut inputs.faults);
    for schema in inputs.schemas_mut() {
        faults.extend(unconverted.under(definitions, schema));
        if definitions.all.len() > MAX_DEFINITIONS
            && definitions.count_reachable(schema) > MAX_DEFINITIONS
        {
            let message = format!(
                "an input of this operation reaches more than the limit of {MAX_DEFINITIONS} schemas"
            );
            faults.push(Diagnostic::new(
                Rule::InsufficientSchema,
                operation.member.location(),
                message,
                "describe only what a caller sends",
            ));
        }
    }
    if !faults.is_empty() {
        draft
            .findings
            .extend(faults.into_iter().filter(|_| declaration.is_enabled));
        return None;
    }
    let arguments = Arguments::new(inputs, definitions);
    let rules = declaration.conditions.iter().map(|condition| {
        ApprovalRule::new(condition, &arguments, definitions, document.root.tree())
    });
    let rules: Vec<ApprovalRule> = rules
        .filter_map(|rule| rule.map_err(|fault| draft.findings.push(*fault)).ok())
        .collect();
    let field = |name: &str| {
        operation
            .fields
            .text_at(name)
            .map(str::trim)
            .filter(|text| !text.is_empty())
    };
    let deprecated = operation
        .fields
        .member("deprecated")
        .filter(|member| member.value.as_bool() == Some(true));
    let is_get = operation.method == "GET";
    let summary = field("summary").or_else(|| {
        operation
            .item
            .text_at("summary")
            .filter(|_| field("description").is_none())
    });
    Some(Interface {
        description: describe(
            deprecated.is_some(),
            summary,
            field("description"),
            declaration,
        ),
        summary: summary.map(str::to_owned),
        deprecated: deprecated.map(|member| member.spot()),
        risk: declaration.effective_risk(is_get),
        is_readonly: declaration.is_readonly(is_get),
        arguments,
        rules,
        security: std::mem::take(&mut draft.security),
    })
}

fn describe(
    is_deprecated: bool,
    summary: Option<&str>,
    description: Option<&str>,
    declaration: &Declaration,
) -> String {
    let labelled = |label: &str, text: &Option<String>| {
        text.as_deref()
            .map(str::trim)
            .filter(|text| !text.is_empty())
            .map(|text| format!("{label}: {text}"))
    };
    let paragraphs = [
        is_deprecated.then(|| "Deprecated.".to_owned()),
        summary
            .filter(|summary| {
                description.is_none_or(|description| !description.starts_with(summary))
            })
            .map(str::to_owned),
        description.map(str::to_owned),
        labelled("When to use", &declaration.when_to_use),
        labelled("Returns", &declaration.returns),
    ];
    paragraphs
        .into_iter()
        .flatten()
        .collect::<Vec<String>>()
        .join("\n\n")
}
