//! Media types: how a body of each is written, and which to choose among several.

use serde::Serialize;

pub(super) const JSON: &str = "application/json";
const MERGE_PATCH: &str = "application/merge-patch+json";
const JSON_PATCH: &str = "application/json-patch+json";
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
    pub fn of(media_type: &str) -> Encoding {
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

/// Whether a header can hold this as a media type or a range.
pub(super) fn is_well_formed(media_type: &str) -> bool {
    !media_type.contains(char::is_control) && media_type.parse::<mime::Mime>().is_ok()
}

/// The first of a list such as `image/*, image/png` that a part can name as its type.
pub fn concrete_type(listed: &str) -> Option<&str> {
    let mut names = listed.split(',').map(str::trim);
    names.find(|name| is_well_formed(name) && !is_range(name))
}

/// Whether this is a range that JSON falls in.
pub(super) fn includes_json(media_type: &str) -> bool {
    matches!(essence(media_type).as_str(), "*/*" | "application/*")
}

/// How well a body in some media type can be judged and written, from the best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Json,
    OtherJson,
    Form,
    Multipart,
    RangeWithJson,
    Text,
    Binary,
}

/// Lower is better. The name breaks ties, so that the order of keys never decides.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Preference<'a> {
    rank: Rank,
    name: &'a str,
}

pub(super) fn preference(media_type: &str) -> Preference<'_> {
    let rank = match Encoding::of(media_type) {
        Encoding::Json if essence(media_type) == JSON => Rank::Json,
        Encoding::Json => Rank::OtherJson,
        Encoding::Form => Rank::Form,
        Encoding::Multipart => Rank::Multipart,
        Encoding::Binary if includes_json(media_type) => Rank::RangeWithJson,
        Encoding::Text => Rank::Text,
        Encoding::Binary => Rank::Binary,
    };
    Preference {
        rank,
        name: media_type,
    }
}

pub(super) fn is_json_patch(media_type: &str) -> bool {
    essence(media_type) == JSON_PATCH
}

pub(super) fn is_merge_patch(media_type: &str) -> bool {
    essence(media_type) == MERGE_PATCH
}
