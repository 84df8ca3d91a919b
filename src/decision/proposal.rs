//! The arguments that a model proposed, read strictly.

use std::path::PathBuf;
use std::sync::Arc;

use serde_json::Value;

use super::reason::{Code, Reason};
use crate::contract::{Literally, Sent, Terms};
use crate::diagnostic::{Result, SourceFile};
use crate::schema::{self, Definitions, Types};
use crate::source::{Syntax, Tree};
use crate::{text, value};

/// Less than the parser takes, so that a record which holds the arguments can be read back.
const MAX_DEPTH: usize = 200;

/// The arguments of one call, as the model wrote them.
pub struct Proposal {
    pub(super) arguments: Value,
    /// Why the arguments must be refused, whatever the tool.
    pub(super) fault: Option<Reason>,
    /// Whether the model saw strict schemas, where each optional argument is required and nullable.
    pub is_strict: bool,
}

impl Proposal {
    pub fn parse(source: &Arc<SourceFile>) -> Result<Proposal> {
        let tree = Tree::parse(source, Syntax::Json)?;
        let mut proposal = Proposal::from(tree.root().to_json());
        let mut repeated = tree.repeated_keys().into_iter();
        if let Some(key) = repeated.find_map(|key| key.as_str()) {
            let message = format!("the key `{}` is repeated", text::clip(key, 100));
            proposal.fault = Some(Reason::new(Code::InvalidArguments, message));
        }
        Ok(proposal)
    }

    /// Text that is not JSON is a call to refuse, not a failure.
    pub fn from_text(json: &str) -> Proposal {
        let source = SourceFile::new("<arguments>".to_owned(), PathBuf::new(), json.to_owned());
        match Proposal::parse(&source) {
            Ok(proposal) => proposal,
            Err(failure) => Proposal {
                arguments: Value::from(json),
                fault: Some(Reason::new(Code::InvalidArguments, failure.message)),
                is_strict: false,
            },
        }
    }

    pub fn arguments(&self) -> &Value {
        &self.arguments
    }

    /// Strict mode has no way to leave an argument out, so there a null that the model's schema
    /// does not admit stands for that. This removes such nulls.
    pub fn drop_strict_nulls(&mut self, terms: &Terms) {
        if !self.is_strict {
            return;
        }
        let schema = terms.offered_schema();
        drop_nulls(&schema.definitions, &[&schema.root], &mut self.arguments);

        for requirement in terms.requirements_to_show() {
            let sent = requirement.input.sent_in(&self.arguments);
            if matches!(sent, Sent::Value(Value::Null)) && !requirement.is_met(sent, &Literally) {
                value::remove(&mut self.arguments, &requirement.input.path);
            }
        }
    }
}

impl From<Value> for Proposal {
    fn from(arguments: Value) -> Proposal {
        let mut fault = None;
        if !value::has_only_tractable_numbers(&arguments) {
            let message = format!("a number has more than {} digits", value::MAX_DIGITS);
            fault = Some(Reason::new(Code::InvalidArguments, message));
        }
        if depth(&arguments) > MAX_DEPTH {
            let message = format!("the arguments nest more than {MAX_DEPTH} deep");
            fault = Some(Reason::new(Code::InvalidArguments, message));
        }
        Proposal {
            arguments,
            fault,
            is_strict: false,
        }
    }
}

fn depth(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Value::Object(members) => 1 + members.values().map(depth).max().unwrap_or(0),
        Value::Null | Value::Bool(_) | Value::Number(_) | Value::String(_) => 0,
    }
}

fn drop_nulls(definitions: &Definitions, schemas: &[&Value], value: &mut Value) {
    let branches = definitions.alternatives(schemas);
    match value {
        Value::Array(items) => {
            let item_schemas = Definitions::parts(&branches, None);
            for item in items {
                drop_nulls(definitions, &item_schemas, item);
            }
        }
        Value::Object(members) => {
            members.retain(|name, member| {
                !member.is_null() || !means_left_out(definitions, &branches, name)
            });
            for (name, member) in members {
                let member_schemas = Definitions::parts(&branches, Some(name));
                drop_nulls(definitions, &member_schemas, member);
            }
        }
        _ => {}
    }
}

/// Whether the property `name` is declared, and no branch admits null for it.
fn means_left_out(definitions: &Definitions, branches: &[&Value], name: &str) -> bool {
    let mut declared = branches
        .iter()
        .filter_map(|branch| branch.get("properties")?.get(name));
    schema::declares(branches, name) && !declared.any(|schema| admits_null(definitions, schema))
}

fn admits_null(definitions: &Definitions, schema: &Value) -> bool {
    let types = definitions.intended_at(schema, &[]).types;
    if types != Types::ANY {
        return types.contains(Types::NULL);
    }
    // Strict mode takes a schema with properties and no `type` for an object.
    let branches = definitions.alternatives(&[schema]);
    branches
        .iter()
        .all(|branch| branch.get("properties").is_none())
}
