//! Reads one spec with its overlays, and lowers its operations.

use std::path::PathBuf;
use std::sync::Arc;

use rayon::prelude::*;

use super::{ApprovalRule, Arguments, Interface, Loaded, Operation, Spec, misplaced, repeated};
use crate::acc::{self, Declaration};
use crate::diagnostic::{Diagnostic, Failure, Location, Result, Rule, SourceFile};
use crate::openapi::{self, Converted, Converter, Document, Faults, Inputs, Security};
use crate::overlay::Editor;
use crate::policy::{Setting, SpecEntry};
use crate::schema::Definitions;
use crate::source::{Layers, RefFault, Store, Tree, read_text};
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

/// An operation whose schemas are not yet complete.
struct Draft {
    findings: Vec<Diagnostic>,
    declaration: Option<Declaration>,
    inputs: Option<Inputs>,
}

/// What an operation says apart from its block and its inputs.
struct Survey {
    findings: Vec<Diagnostic>,
    servers: Vec<String>,
    security: Security,
}

pub fn load(store: &dyn Store, source: &SpecSource) -> Loaded {
    read(store, source).and_then(|(tree, findings)| lower(Arc::new(tree), findings, source)).unwrap_or_else(|failure| {
        let nowhere =
            || Location::offset(&SourceFile::new(store.name(&source.path), source.path.clone(), String::new()), 0);
        let finding =
            failure.into_diagnostic(Rule::UnreadableDocument, || source.entry.location.clone().unwrap_or_else(nowhere));
        Loaded { findings: vec![finding], ..Loaded::default() }
    })
}

fn read(store: &dyn Store, source: &SpecSource) -> Result<(Tree, Vec<Diagnostic>)> {
    let mut tree = Tree::read(store, &source.path)?;
    Document::open(tree.root())?;
    tree.load_references(store, &source.root);
    let mut findings: Vec<Diagnostic> = Vec::new();
    for overlay in &source.overlays {
        let placed = |failure: Failure| Failure {
            location: failure.location.or_else(|| Some(overlay.location.clone())),
            ..failure
        };
        let mut editor = Editor::new(&mut tree);
        editor.inline_operations();
        findings.extend(editor.apply(&read_text(store, &overlay.value).map_err(placed)?)?);
        tree.load_references(store, &source.root);
    }
    Ok((tree, findings))
}

fn lower(tree: Arc<Tree>, mut findings: Vec<Diagnostic>, source: &SpecSource) -> Result<Loaded> {
    let document = Document::open(tree.root())?;
    let written = document.operations(&mut findings);
    let schemes = document.security_schemes();
    let known_schemes = schemes.as_deref().unwrap_or_default();
    let overlays: Vec<PathBuf> = source.overlays.iter().map(|overlay| overlay.value.clone()).collect();
    let mut drafts: Vec<Draft> =
        written.par_iter().with_min_len(BATCH).map(|operation| declare(operation, &source.entry)).collect();
    // Schemas are shared, so one thread converts them all. The others meanwhile do what needs no schema.
    let (Converted { definitions, faults, texts }, surveys) = rayon::join(
        || convert(document, &written, &schemes, &mut drafts),
        || {
            let repeats = repeated::Repeats::find(&tree, &written, &overlays);
            findings.extend(repeats.general());
            findings.extend(misplaced::in_document(document));
            findings.extend(written.iter().flat_map(misplaced::inside));
            let survey = |(index, operation)| Survey {
                findings: repeats.affecting(index).into_iter().chain(misplaced::beside_block(operation)).collect(),
                servers: document.servers(operation),
                security: document.security(operation, known_schemes),
            };
            written.iter().enumerate().map(survey).collect::<Vec<Survey>>()
        },
    );
    let spec = Arc::new(Spec {
        tree: tree.clone(),
        name: source.name.clone(),
        upstream: source.entry.upstream.clone(),
        overlays,
        unread_paths: document.unread_paths(),
        definitions,
        texts,
    });

    let operations =
        (&written, drafts, surveys).into_par_iter().with_min_len(BATCH).map(|(operation, mut draft, survey)| {
            draft.findings.extend(survey.findings);
            Operation {
                spec: spec.clone(),
                name: String::new(),
                prefix: source.entry.prefix.clone(),
                id: operation.fields.text_at("operationId").filter(|id| !id.trim().is_empty()).map(str::to_owned),
                method: operation.method.clone(),
                path: operation.path.name.to_owned(),
                servers: survey.servers,
                at: operation.member.spot(),
                block: operation.fields.member(acc::KEY).map(|block| block.spot()),
                interface: interface(document, operation, survey.security, &spec.definitions, &faults, &mut draft),
                declaration: draft.declaration,
                findings: draft.findings,
            }
        });
    Ok(Loaded { operations: operations.collect(), spec: Some(spec), findings })
}

fn declare(operation: &openapi::Operation<'_>, entry: &SpecEntry) -> Draft {
    let Some(block) = operation.fields.member(acc::KEY) else {
        return Draft { findings: Vec::new(), declaration: None, inputs: None };
    };
    let (declaration, mut findings) = acc::parse(block);
    if let Some((declaration, scopes)) =
        declaration.as_ref().filter(|block| block.is_enabled).zip(entry.scopes.as_ref())
        && !scopes.iter().any(|pattern| pattern.matches(&declaration.scope))
    {
        let location = block.key.tree().locate(declaration.spot("scope").unwrap_or(block.spot()));
        let message = format!("this spec may not declare the scope `{}`", declaration.scope);
        let help = format!(
            "its `scopes` in the project file are [{}]",
            text::list(scopes.iter().map(|pattern| &pattern.text))
        );
        findings.push(Diagnostic::new(Rule::ForeignScope, location, message, help));
    }
    Draft { findings, declaration, inputs: None }
}

/// Gives its inputs to each draft that needs them.
fn convert<'a>(
    document: Document<'a>,
    written: &[openapi::Operation<'a>],
    schemes: &Result<Vec<(&str, Layers<'a>)>, RefFault>,
    drafts: &mut [Draft],
) -> Converted {
    let mut converter = Converter::default();
    for (operation, draft) in written.iter().zip(&mut *drafts) {
        if let Some(declaration) =
            draft.declaration.as_ref().filter(|block| block.is_enabled || !block.conditions.is_empty())
        {
            draft
                .findings
                .extend(schemes.as_ref().err().filter(|_| declaration.is_enabled).map(|fault| (**fault).clone()));
            draft.inputs = Some(document.inputs(operation, schemes.as_deref().unwrap_or_default(), &mut converter));
        }
    }
    converter.finish(drafts.iter_mut().flat_map(|draft| &mut draft.inputs).flat_map(Inputs::schemas_mut).collect())
}

fn interface<'a>(
    document: Document<'a>,
    operation: &openapi::Operation<'a>,
    security: Security,
    definitions: &Definitions,
    unconverted: &Faults,
    draft: &mut Draft,
) -> Option<Interface> {
    let (declaration, mut inputs) = (draft.declaration.as_ref()?, draft.inputs.take()?);
    let mut faults = std::mem::take(&mut inputs.faults);
    for schema in inputs.schemas_mut() {
        faults.extend(unconverted.under(definitions, schema));
        if definitions.all.len() > MAX_DEFINITIONS && definitions.count_reachable(schema) > MAX_DEFINITIONS {
            let message =
                format!("an input of this operation reaches more than the limit of {MAX_DEFINITIONS} schemas");
            faults.push(Diagnostic::new(
                Rule::InsufficientSchema,
                operation.member.location(),
                message,
                "describe only what a caller sends",
            ));
        }
    }
    if !faults.is_empty() {
        draft.findings.extend(faults.into_iter().filter(|_| declaration.is_enabled));
        return None;
    }
    let arguments = Arguments::new(inputs, definitions);
    let rules = declaration
        .conditions
        .iter()
        .map(|condition| ApprovalRule::new(condition, &arguments, definitions, document.root.tree()));
    let rules: Vec<ApprovalRule> =
        rules.filter_map(|rule| rule.map_err(|fault| draft.findings.push(*fault)).ok()).collect();
    let field = |name: &str| operation.fields.text_at(name).map(str::trim).filter(|text| !text.is_empty());
    let deprecated = operation.fields.member("deprecated").filter(|member| member.value.as_bool() == Some(true));
    let is_get = operation.method == "GET";
    let summary =
        field("summary").or_else(|| operation.item.text_at("summary").filter(|_| field("description").is_none()));
    Some(Interface {
        description: describe(deprecated.is_some(), summary, field("description"), declaration),
        summary: summary.map(str::to_owned),
        deprecated: deprecated.map(|member| member.spot()),
        risk: declaration.effective_risk(is_get),
        is_readonly: declaration.is_readonly(is_get),
        arguments,
        rules,
        security,
    })
}

fn describe(
    is_deprecated: bool,
    summary: Option<&str>,
    description: Option<&str>,
    declaration: &Declaration,
) -> String {
    let labelled = |label: &str, text: &Option<String>| {
        text.as_deref().map(str::trim).filter(|text| !text.is_empty()).map(|text| format!("{label}: {text}"))
    };
    let paragraphs = [
        is_deprecated.then(|| "Deprecated.".to_owned()),
        summary
            .filter(|summary| description.is_none_or(|description| !description.starts_with(summary)))
            .map(str::to_owned),
        description.map(str::to_owned),
        labelled("When to use", &declaration.when_to_use),
        labelled("Returns", &declaration.returns),
    ];
    paragraphs.into_iter().flatten().collect::<Vec<String>>().join("\n\n")
}
