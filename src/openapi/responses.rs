//! What an operation declares of its responses, as far as a caller needs it.

use std::collections::BTreeSet;

use super::document::{Document, Operation, strings};
use super::media::{self, Encoding};
use crate::source::{Layers, Member};

/// These hold credentials, apart from `Content-Type`, whose declaration OpenAPI says to ignore.
const NEVER_SHOWN: [&str; 6] = [
    "authorization",
    "content-type",
    "cookie",
    "proxy-authorization",
    "set-cookie",
    "set-cookie2",
];

/// What to ask for, and what to pass on of the answer. It changes no decision.
#[derive(Default, PartialEq, Eq)]
pub struct Responses {
    /// The `Accept` header; none if no successful response declares a media type.
    pub accept: Option<String>,
    /// The other headers to pass on, which some response declares, in lower case.
    pub headers: BTreeSet<String>,
}

impl Responses {
    /// The headers that are passed on whether or not the spec declares them.
    pub const ALWAYS_SHOWN: [&str; 4] = ["Location", "Link", "Retry-After", "ETag"];
}

impl<'a> Document<'a> {
    /// What cannot be read is passed over, since it exposes nothing.
    pub fn responses(self, operation: &Operation<'a>) -> Responses {
        let listed = members_at(&operation.fields, "responses");
        let has_success = listed.iter().any(|it| it.name.starts_with('2'));

        let mut media_types: BTreeSet<&str> = BTreeSet::new();
        let mut headers = BTreeSet::new();
        for status in &listed {
            let Ok(response) = status.value.layers() else {
                continue;
            };
            for header in members_at(&response, "headers") {
                let mut settled = Responses::ALWAYS_SHOWN.iter().chain(&NEVER_SHOWN);
                if !settled.any(|name| name.eq_ignore_ascii_case(header.name)) {
                    headers.insert(header.name.to_ascii_lowercase());
                }
            }
            if status.name.starts_with('2') || (status.name == "default" && !has_success) {
                let content = members_at(&response, "content");
                media_types.extend(wanted(content.iter().map(|it| it.name).collect()));
            }
        }
        if media_types.is_empty() {
            let own = operation.fields.get("produces");
            media_types.extend(wanted(strings(own.or(self.root.get("produces")))));
        }

        let accept = Vec::from_iter(media_types).join(", ");
        Responses {
            accept: (!accept.is_empty()).then_some(accept),
            headers,
        }
    }
}

fn members_at<'a>(holder: &Layers<'a>, key: &str) -> Vec<Member<'a>> {
    match holder.get(key).map(|node| node.layers()) {
        Some(Ok(mapping)) => mapping.members(),
        Some(Err(_)) | None => Vec::new(),
    }
}

/// Of one response's media types, the best JSON if there is one, and otherwise all.
fn wanted(mut offered: Vec<&str>) -> Vec<&str> {
    offered.retain(|name| media::is_well_formed(name));
    let is_json = |name: &&str| Encoding::of(name) == Encoding::Json && !media::is_range(name);
    let json = offered.iter().copied().filter(is_json);
    match json.min_by_key(|name| media::preference(name)) {
        Some(best) => vec![best],
        None => offered,
    }
}
