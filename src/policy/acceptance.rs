//! An acceptance: a file that lets the changes which it lists pass one diff.

use std::sync::Arc;

use serde::Serialize;

use super::fields::{Record, filled_list, list, mistyped, string};
use super::parse::parse_file;
use crate::diagnostic::{Failure, Location, Result, SourceFile};
use crate::source::Member;

const HEADER: &str = "\
# Written by `reach accept`. Whoever approves this file approves each change in it.
# It counts only until it is merged, and an entry only while it says what the diff says.
";

const CHANGE_KEYS: [&str; 7] = [
    "kind", "severity", "tools", "routes", "message", "witness", "ids",
];

/// One file in the folder that `diff.accepted` names.
#[derive(Serialize)]
pub struct Acceptance {
    version: u8,
    reason: String,
    pub changes: Vec<AcceptedChange>,
}

/// One change on each of its routes, or one move of many tools.
#[derive(Serialize)]
pub struct AcceptedChange {
    pub kind: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub severity: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tools: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub routes: Vec<String>,
    pub message: String,
    /// As JSON text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub witness: Option<String>,
    pub ids: Vec<String>,
    /// None until it is written.
    #[serde(skip)]
    pub location: Option<Location>,
}

impl Acceptance {
    pub fn new(reason: String, changes: Vec<AcceptedChange>) -> Acceptance {
        Acceptance {
            version: 1,
            reason,
            changes,
        }
    }

    pub fn text(&self) -> Result<String> {
        match serde_yaml::to_string(self) {
            Ok(yaml) => Ok(format!("{HEADER}{yaml}")),
            Err(error) => Err(Failure::new(
                format!("cannot write the acceptance as YAML: {error}"),
                "pass the ids to `reach diff --accept` instead",
            )),
        }
    }

    pub fn read(source: &Arc<SourceFile>) -> Result<Acceptance> {
        let tree = parse_file(source)?;
        let file = Member {
            name: "an acceptance",
            key: tree.root(),
            value: tree.root(),
        };
        // This comes first, since a later version may have keys that this one does not know.
        if let Some(version) = file.value.member("version")
            && version.value.as_integer() != Some(1.into())
        {
            let help = "a file for a later version needs a newer reach";
            return Err(mistyped(version, "1", help));
        }

        let read = || {
            let fields = Record::open(file, &["version", "reason", "changes"])?;
            let reason = fields.required("reason", string)?;
            let changes = fields.required("changes", |all| filled_list(all, change))?;
            Ok(Acceptance::new(reason, changes))
        };
        read().map_err(|failure: Failure| Failure {
            help: "delete the file, and run `reach accept` again".to_owned(),
            ..failure
        })
    }
}

fn change(member: Member<'_>) -> Result<AcceptedChange> {
    let fields = Record::open(member, &CHANGE_KEYS)?;
    Ok(AcceptedChange {
        kind: fields.required("kind", string)?,
        severity: fields.optional("severity", string)?,
        tools: fields.or_default("tools", |all| list(all, string))?,
        routes: fields.or_default("routes", |all| list(all, string))?,
        message: fields.required("message", string)?,
        witness: fields.optional("witness", string)?,
        ids: fields.required("ids", |all| filled_list(all, string))?,
        location: Some(member.location()),
    })
}
