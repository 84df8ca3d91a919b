//! The `diff` section of the project file.

use std::path::{Component, Path, PathBuf};

use path_clean::PathClean;
use schemars::JsonSchema;
use serde::Serialize;
use strum::{EnumString, IntoStaticStr, VariantArray};

use super::fields::{Record, flag, mistyped, string, variant};
use crate::diagnostic::{Location, Result};
use crate::source::Member;

/// The changes that fail a diff. Each is stricter than those before it.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    JsonSchema,
    EnumString,
    IntoStaticStr,
    VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum FailOn {
    Never,
    High,
    Medium,
    #[default]
    Widened,
    Any,
}

impl FailOn {
    pub const ALL: &[FailOn] = FailOn::VARIANTS;

    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// How a release wants to be compared.
#[derive(Default)]
pub struct DiffSettings {
    pub fail_on: FailOn,
    /// The folder of acceptances, as a path from the project file's folder.
    pub accepted: Option<PathBuf>,
    pub compares_responses: bool,
    /// None if the project has no `diff` section.
    pub location: Option<Location>,
}

pub(super) fn parse(member: Member<'_>) -> Result<DiffSettings> {
    if !member.value.is_object() {
        let help = "give it a setting, as in `fail_on: medium`, and check the indentation";
        return Err(mistyped(member, "a mapping", help));
    }
    let fields = Record::open(member, &["fail_on", "accepted", "responses"])?;
    Ok(DiffSettings {
        fail_on: fields.or_default("fail_on", variant)?,
        accepted: fields.optional("accepted", folder)?,
        compares_responses: fields.or_default("responses", flag)?,
        location: Some(member.key.location()),
    })
}

/// An absolute path would be the same folder for both releases, and `.` holds other files.
fn folder(member: Member<'_>) -> Result<PathBuf> {
    let path = Path::new(&string(member)?).clean();
    let ends_in_a_name = matches!(path.components().next_back(), Some(Component::Normal(_)));
    if path.has_root() || !ends_in_a_name {
        let help = "name it from this file's folder, as in `reach.accepted`";
        return Err(mistyped(member, "a folder of its own", help));
    }
    Ok(path)
}
