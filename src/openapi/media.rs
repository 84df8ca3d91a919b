//! Media types: how a body of each is written, and which to choose among several.

use serde::Serialize;

pub(super) const JSON: &str = "application/json";
pub(super) const FORM: &str = "application/x-www-form-urlencoded";
pub(super) const MULTIPART: &str = "multipart/form-data";

/// How the names of media types that are text end, other than those under `text/`.
const TEXTUAL: [&str; 8] = [
    "xml",
    "yaml",
    "json",
    "jsonl",
    "graphql",
    "javascript",
    "sql",
    "jwt",
];

/// How the arguments become the bytes of a request body.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
pub enum Encoding {
    Json,
    Form,
    Multipart,
    /// One string, sent as it is.
    Text,
    /// One string in base64, sent decoded.
    Binary,
}

impl Encoding {
    pub(super) fn of(media_type: &str) -> Encoding {
        let name = essence(media_type);
        if name == JSON || name == "text/json" || name.ends_with("+json") {
            Encoding::Json
        } else if name == FORM {
            Encoding::Form
        } else if name == MULTIPART {
            Encoding::Multipart
        } else if name.starts_with("text/") || TEXTUAL.iter().any(|end| name.ends_with(end)) {
            Encoding::Text
        } else {
            Encoding::Binary
        }
    }
}

/// A media type in lower case, without parameters such as `; charset=utf-8`.
fn essence(media_type: &str) -> String {
    let name = media_type.split(';').next().unwrap_or_default();
    name.trim().to_ascii_lowercase()
}

/// Whether this is a range such as `image/*`, which no request can name as its type.
pub(super) fn is_range(media_type: &str) -> bool {
    essence(media_type).contains('*')
}

/// Whether this is a range that JSON falls in.
pub(super) fn includes_json(media_type: &str) -> bool {
    matches!(essence(media_type).as_str(), "*/*" | "application/*")
}

/// Lower is better. The name breaks ties, so that the order of keys never decides.
pub(super) fn preference(media_type: &str) -> (u8, &str) {
    let rank = match Encoding::of(media_type) {
        Encoding::Json if essence(media_type) == JSON => 0,
        Encoding::Json => 1,
        Encoding::Form => 2,
        Encoding::Multipart => 3,
        Encoding::Binary if includes_json(media_type) => 4,
        Encoding::Text => 5,
        Encoding::Binary => 6,
    };
    (rank, media_type)
}
