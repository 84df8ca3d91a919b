//! Which of a body's media types it is sent in.

use super::media::{self, Encoding, preference};
use super::walk::Walk;
use crate::source::Node;

/// A media type that an operation takes, with the schemas that it has there.
pub(super) struct Candidate<'a> {
    pub media_type: &'a str,
    pub schemas: Vec<Node<'a>>,
}

pub(super) fn best<'a>(candidates: &[Candidate<'a>]) -> Option<&'a str> {
    let best_of = |is_wanted: &dyn Fn(&Candidate<'a>) -> bool| {
        let wanted = candidates.iter().filter(|one| is_wanted(one));
        wanted.min_by_key(|one| preference(one.media_type))
    };
    let usual = best_of(&|_| true)?;

    let mut better = None;
    if media::is_json_patch(usual.media_type) && !usual.is_list() {
        // JSON Patch is a list of steps. Kubernetes gives one object schema for every patch type.
        better = best_of(&|one| media::is_merge_patch(one.media_type)).or_else(|| {
            best_of(&|one| one.is(Encoding::Json) && !media::is_json_patch(one.media_type))
        });
    } else if usual.is(Encoding::Form) {
        better = best_of(&|one| one.is(Encoding::Multipart) && one.has_file());
    }
    Some(better.unwrap_or(usual).media_type)
}

impl Candidate<'_> {
    fn is(&self, encoding: Encoding) -> bool {
        Encoding::of(self.media_type) == encoding
    }

    fn is_list(&self) -> bool {
        let mut parts = Walk::conjuncts(&self.schemas);
        parts.any(|part| part.text_at("type") == Some("array") || part.get("items").is_some())
    }

    fn has_file(&self) -> bool {
        Walk::all(&self.schemas).any(|part| {
            part.text_at("format") == Some("binary")
                || part.text_at("contentEncoding") == Some("binary")
                || part.text_at("contentMediaType") == Some("application/octet-stream")
        })
    }
}
