//! The formats that a list of tools can be written in.

use super::providers::{PROVIDERS, Provider};
use super::strict::Dialect;
use crate::diagnostic::{Failure, Result};

/// What `--format` chooses.
#[derive(Clone, Copy)]
pub enum Format {
    Reach,
    Mcp,
    Provider(&'static Provider),
    OpenApi,
    /// Chosen by the output file's extension, and not by a name of its own.
    OpenApiYaml,
}

impl Format {
    /// The formats that `--format` can name.
    pub fn all() -> Vec<Format> {
        let mut formats = vec![Format::Reach, Format::Mcp];
        formats.extend(PROVIDERS.iter().map(Format::Provider));
        formats.push(Format::OpenApi);
        formats
    }

    pub fn named(name: &str) -> Option<Format> {
        Format::all().into_iter().find(|one| one.name() == name)
    }

    pub fn name(self) -> &'static str {
        match self {
            Format::Reach => "reach",
            Format::Mcp => "mcp",
            Format::Provider(provider) => provider.name,
            Format::OpenApi | Format::OpenApiYaml => "openapi",
        }
    }

    pub(super) fn provider(self) -> Option<&'static Provider> {
        match self {
            Format::Provider(provider) => Some(provider),
            Format::Reach | Format::Mcp | Format::OpenApi | Format::OpenApiYaml => None,
        }
    }

    /// The rules that `--strict-schemas` follows, which only some providers have.
    pub(super) fn strict_mode(self) -> Result<Dialect> {
        if let Some(dialect) = self.provider().and_then(|provider| provider.strict_mode) {
            return Ok(dialect);
        }

        let mut names = Vec::new();
        for provider in PROVIDERS {
            if provider.strict_mode.is_some() {
                names.push(provider.name);
            }
        }
        let last = names.pop().unwrap_or_default();
        let help = format!("use `--strict-schemas` with {} or {last}", names.join(", "));
        Err(Failure::new("this format has no strict mode", help))
    }
}
