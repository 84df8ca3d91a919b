//! The service's addresses, as callers see them.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use url::Url;

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~');

pub(super) const METADATA_PATH: &str = "/.well-known/oauth-protected-resource";
pub(super) const APPROVALS_PATH: &str = "/approvals";

/// They come from `public_url`, and never from a request's `Host`.
pub(super) struct Site {
    /// With no final slash.
    pub url: String,
    /// As a browser sends it in `Origin`.
    pub origin: String,
    /// What the proxy takes off each path; usually nothing.
    prefix: String,
}

impl Site {
    pub fn new(url: String) -> Site {
        let parsed = Url::parse(&url).ok();
        let origin = parsed.map_or(url.clone(), |it| it.origin().ascii_serialization());
        Site {
            prefix: url.strip_prefix(&origin).unwrap_or_default().to_owned(),
            origin,
            url,
        }
    }

    pub fn url_of(&self, path: &str) -> String {
        format!("{}{path}", self.url)
    }

    pub fn inbox_link(&self) -> String {
        format!("{}/inbox", self.prefix)
    }

    pub fn case_link(&self, id: &str) -> String {
        format!("{}/{}", self.inbox_link(), segment(id))
    }
}

pub(super) fn route_path(route: &str) -> String {
    format!("/mcp/{}", segment(route))
}

fn segment(text: &str) -> String {
    utf8_percent_encode(text, RESERVED).to_string()
}
