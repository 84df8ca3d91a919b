//! A response as a model may read it.

use data_url::mime::Mime;
use encoding_rs::{Encoding as Charset, UTF_8};
use reqwest::StatusCode;
use reqwest::header::{CONTENT_ENCODING, CONTENT_TYPE, HeaderMap};

use super::returns;
use crate::contract::Contract;
use crate::gateway::client::Body;
use crate::gateway::secrets::Secrets;
use crate::openapi::{Encoding, Responses};

/// Words in the names of text types that no request body has, such as `x-amz-json-1.1`.
const TEXT_WORDS: [&str; 6] = ["csv", "diff", "json", "patch", "toml", "tsv"];

/// One item of a tool's result.
pub enum Content {
    Text(String),
    Image { media_type: String, bytes: Vec<u8> },
    Audio { media_type: String, bytes: Vec<u8> },
    Binary { media_type: String, bytes: Vec<u8> },
}

/// A response's head, with all that decides what may be read of its body.
pub(super) struct Reading<'a> {
    pub status: StatusCode,
    pub headers: &'a HeaderMap,
    pub contract: &'a Contract,
    pub secrets: &'a Secrets,
    pub max_bytes: usize,
}

/// What stands in a result for a body.
enum Shown {
    Body(Content),
    /// Words of the gateway's own.
    Note(String),
}

impl Reading<'_> {
    /// The text of a success is the first item, alone, so that a program can parse it.
    pub fn content(&self, body: Body) -> Vec<Content> {
        let mut head = vec![format!("HTTP {}.", self.status)];
        head.extend(self.header_lines());

        match self.show(body) {
            Shown::Body(Content::Text(text)) if self.status.is_success() && !text.is_empty() => {
                let mut content = vec![Content::Text(text)];
                if head.len() > 1 {
                    content.push(Content::Text(head.join("\n")));
                }
                content
            }
            Shown::Body(Content::Text(text)) | Shown::Note(text) => {
                head.push(text);
                vec![Content::Text(head.join("\n").trim_end().to_owned())]
            }
            Shown::Body(bytes) => vec![Content::Text(head.join("\n")), bytes],
        }
    }

    fn header_lines(&self) -> Vec<String> {
        let mut names = Vec::from(Responses::ALWAYS_SHOWN);
        for declared in &self.contract.responses.headers {
            names.push(declared);
        }

        let mut lines = Vec::new();
        for name in names {
            for value in self.headers.get_all(name) {
                let value = String::from_utf8_lossy(value.as_bytes());
                lines.push(format!("{name}: {}", self.secrets.redact(&value)));
            }
        }
        lines
    }

    fn show(&self, body: Body) -> Shown {
        let bytes = match body {
            Body::Broken(cause) => return Shown::Note(format!("The answer broke off: {cause}.")),
            Body::Whole(bytes) if bytes.is_empty() => return Shown::Note(String::new()),
            Body::Whole(bytes) | Body::Long(bytes) => bytes,
        };
        // The client takes this header away once it has unpacked the body.
        let mut packings = self.headers.get_all(CONTENT_ENCODING).iter();
        if packings.any(|name| is_packing(name.as_bytes())) {
            return withheld("it is packed in a way that the gateway cannot read");
        }

        let is_cut = bytes.len() > self.max_bytes;
        let decoded = self.decode(&bytes);
        if let Some(kept) = &self.contract.terms.returns
            && self.status.is_success()
        {
            if is_cut {
                return self.withheld_as_long();
            }
            return match returns::filter(&decoded, kept) {
                Some(json) => Shown::Body(Content::Text(self.secrets.redact(&json))),
                None => {
                    withheld("this route passes on only some fields, and it is no JSON with any")
                }
            };
        }

        if self.is_text(&decoded) {
            Shown::Body(Content::Text(self.text(&bytes, &decoded)))
        } else if is_cut {
            self.withheld_as_long()
        } else if self.secrets.are_in(&bytes) {
            withheld("it holds a credential")
        } else {
            Shown::Body(self.binary(bytes))
        }
    }

    /// The start of an image or of JSON is of no use, and cannot be filtered.
    fn withheld_as_long(&self) -> Shown {
        withheld(&format!("it was cut after {} bytes", self.max_bytes))
    }

    fn media_type(&self) -> Option<Mime> {
        self.headers.get(CONTENT_TYPE)?.to_str().ok()?.parse().ok()
    }

    fn charset(&self) -> Option<&'static Charset> {
        let media_type = self.media_type()?;
        Charset::for_label_no_replacement(media_type.get_parameter("charset")?.as_bytes())
    }

    fn decode(&self, bytes: &[u8]) -> String {
        self.charset().unwrap_or(UTF_8).decode(bytes).0.into_owned()
    }

    fn is_text(&self, decoded: &str) -> bool {
        // The last character of a long body may be cut in two.
        let text = decoded.trim_end_matches(char::REPLACEMENT_CHARACTER);
        if text.contains('\0') {
            return false;
        }
        let is_readable = !text.is_empty() && !text.contains(char::REPLACEMENT_CHARACTER);
        let Some(media_type) = self.media_type() else {
            return is_readable;
        };

        match Encoding::of(&media_type.to_string()) {
            Encoding::Json | Encoding::Form | Encoding::Text => true,
            // Some servers add a charset to every type.
            Encoding::Multipart | Encoding::Binary if media_type.type_ == "image" => false,
            Encoding::Multipart | Encoding::Binary => {
                let mut words = media_type.subtype.split(['-', '.', '+']);
                let says_text = words.any(|word| TEXT_WORDS.contains(&word));
                is_readable && (says_text || self.charset().is_some())
            }
        }
    }

    fn text(&self, bytes: &[u8], decoded: &str) -> String {
        if bytes.len() <= self.max_bytes {
            return self.secrets.redact(decoded);
        }
        let start = self.decode(&bytes[..self.max_bytes]);
        let cut = start.trim_end_matches(char::REPLACEMENT_CHARACTER).len();
        let text = self.secrets.redact_up_to(decoded, cut);
        format!(
            "{text}\n(The response was truncated after {} bytes.)",
            self.max_bytes
        )
    }

    fn binary(&self, bytes: Vec<u8>) -> Content {
        let unknown = || Mime::new("application", "octet-stream");
        let Mime { type_, subtype, .. } = self.media_type().unwrap_or_else(unknown);
        let media_type = self.secrets.redact(&format!("{type_}/{subtype}"));
        match type_.as_str() {
            "image" => Content::Image { media_type, bytes },
            "audio" => Content::Audio { media_type, bytes },
            _ => Content::Binary { media_type, bytes },
        }
    }
}

fn withheld(why: &str) -> Shown {
    Shown::Note(format!("The body is withheld: {why}."))
}

/// Servers also put `identity`, or by mistake a charset, in `Content-Encoding`.
fn is_packing(name: &[u8]) -> bool {
    !name.is_empty()
        && !name.eq_ignore_ascii_case(b"identity")
        && Charset::for_label(name).is_none()
}
