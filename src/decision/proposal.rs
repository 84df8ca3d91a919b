//! The arguments that a model proposed, read strictly.

use std::sync::Arc;

use serde_json::Value;

use super::Reason;
use crate::diagnostic::{Result, SourceFile};
use crate::schema::{self, Definitions, Types};
use crate::source::{Syntax, Tree};
use crate::{text, value};

pub struct Proposal {
    pub(super) arguments: Value,
    /// Why the arguments must be refused, whatever the tool.
    pub(super) fault: Option<Reason>,
    /// Whether the model saw strict schemas, in which every optional argument is required and nullable.
    pub is_strict: bool,
}

impl Proposal {
    pub fn parse(source: &Arc<SourceFile>) -> Result<Proposal> {
        let tree = Tree::parse(source, Syntax::Json)?;
        let proposal = Proposal::from(tree.root().to_json());
        let repeated = tree
            .repeated_keys()
            .into_iter()
            .find_map(|key| key.as_str());
        let fault = repeated.map(|key| {
            Reason::new(
                "invalid-arguments",
                format!("the key `{}` is repeated", text::clip(key, 100)),
            )
        });
        Ok(Proposal {
            fault: fault.or(proposal.fault),
            ..proposal
        })
    }

    /// Text that is not JSON is a call to refuse, not a failure.
    pub fn from_text(json: &str) -> Proposal {
        Proposal::parse(&SourceFile::new(
            "<arguments>".to_owned(),
            Default::default(),
            json.to_owned(),
        ))
        .unwrap_or_else(|failure| Proposal {
            arguments: Value::from(json),
            fault: Some(Reason::new("invalid-arguments", failure.message)),
            is_strict: false,
        })
    }
}

impl From<Value> for Proposal {
    fn from(arguments: Value) -> Proposal {
        let vast = || {
            Reason::new(
                "invalid-arguments",
                format!("a number has more than {} digits", value::MAX_DIGITS),
            )
        };
        Proposal {
            fault: (!value::has_only_tractable_numbers(&arguments)).then(vast),
            arguments,
            is_strict: false,
        }
    }
}

/// Removes each null that the tool's own schema does not admit, since strict mode has no other way to leave one out.
pub(super) fn drop_strict_nulls(definitions: &Definitions, schemas: &[&Value], value: &mut Value) {
    let applicable = definitions.alternatives(schemas);
    match value {
        Value::Array(items) => {
            let schemas = Definitions::parts(&applicable, None);
            items
                .iter_mut()
                .for_each(|item| drop_strict_nulls(definitions, &schemas, item));
        }
        Value::Object(members) => members.retain(|name, member| {
            let parts = Definitions::parts(&applicable, Some(name));
            drop_strict_nulls(definitions, &parts, member);
            let admits_null = || {
                let mut declared = applicable
                    .iter()
                    .filter_map(|schema| schema.get("properties")?.get(name));
                declared.any(|schema| match definitions.intended_at(schema, &[]).types {
                    // Strict mode takes a schema with properties and no `type` for an object.
                    Types::ANY => definitions
                        .alternatives(&[schema])
                        .iter()
                        .all(|branch| branch.get("properties").is_none()),
                    types => types.overlaps(Types::NULL),
                })
            };
            !member.is_null() || !schema::declares(&applicable, name) || admits_null()
        }),
        _ => {}
    }
}
