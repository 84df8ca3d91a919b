//! A file as a model gives it: in base64, or as a `data:` URL.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use data_url::DataUrl;
use percent_encoding::percent_decode_str;

use super::fault::Fault;
use crate::text;

pub(super) struct File {
    pub bytes: Vec<u8>,
    /// Only a `data:` URL has a type or a name.
    pub media_type: Option<String>,
    pub name: Option<String>,
}

impl File {
    /// `argument` is for the message.
    pub fn read(argument: &str, given: &str) -> Result<File, Fault> {
        let file = match DataUrl::process(given) {
            Ok(_) if has_misplaced_marker(given) => None,
            Ok(url) => File::from_url(&url),
            Err(_) => File::from_base64(given),
        };
        file.ok_or_else(|| {
            let argument = text::clip(argument, 100);
            Fault::InvalidArgument(format!(
                "`{argument}` is a file, so it must be base64, or a URL such as \
                 `data:text/csv;name=a%20b.csv;base64,YSxi`"
            ))
        })
    }

    fn from_base64(given: &str) -> Option<File> {
        Some(File {
            bytes: STANDARD.decode(given).ok()?,
            media_type: None,
            name: None,
        })
    }

    fn from_url(url: &DataUrl<'_>) -> Option<File> {
        let (bytes, fragment) = url.decode_to_vec().ok()?;
        // What follows a `#` would be missing from the file, and nobody would notice.
        if fragment.is_some() {
            return None;
        }

        let mut media_type = url.mime_type().clone();
        let name = media_type
            .get_parameter("name")
            .or(media_type.get_parameter("filename"));
        let name = name.map(|written| {
            let decoded = percent_decode_str(written).decode_utf8_lossy();
            decoded.into_owned()
        });
        media_type.parameters.retain(|(key, _)| key == "charset");
        Some(File {
            bytes,
            media_type: Some(media_type.to_string()),
            name: name.filter(|name| !name.is_empty()),
        })
    }
}

/// With a comma in its name, or `;base64` before that, a URL is valid and holds the wrong bytes.
fn has_misplaced_marker(url: &str) -> bool {
    let url = url.to_ascii_lowercase();
    let head = url.split(',').next().unwrap_or_default();
    url.contains(";base64") && !head.trim_end().ends_with(";base64")
}
