//! Whether a file is JSON or YAML.

use crate::diagnostic::SourceFile;

/// The language that a file is written in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    Json,
    Yaml,
}

impl Syntax {
    /// By extension. Without a known one, as on standard input, text that opens with `{"` is JSON.
    pub fn of(source: &SourceFile) -> Syntax {
        let extension = source.path.extension().unwrap_or_default();
        match extension.to_string_lossy().to_lowercase().as_str() {
            "json" => Syntax::Json,
            "yaml" | "yml" => Syntax::Yaml,
            _ if opens_json_object(&source.text) => Syntax::Json,
            _ => Syntax::Yaml,
        }
    }
}

fn opens_json_object(text: &str) -> bool {
    let inside = text.trim_start().strip_prefix('{');
    inside.is_some_and(|inside| inside.trim_start().starts_with('"'))
}
