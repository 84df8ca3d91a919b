//! The pieces of an operation's name and path that may say what it does.

use super::phrase::Phrase;
use super::vocabulary;
use crate::catalog::Operation;
use crate::openapi::Template;

/// How a path's last fixed piece is written, which tells how far it can be taken for an action.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum PathStyle {
    /// It can only be an action: `/#Action=CreateUser`, `/{name}:cancel` or `/chat.delete`.
    Call,
    /// It ends the path: `/orders/{id}/refund`.
    Last,
    /// A placeholder follows it: `/refund/{id}`.
    BeforePlaceholder,
}

/// What an operation is called.
pub(super) struct Wording {
    /// The `operationId`. It has no words if there is none.
    pub name: Phrase,
    /// Whether the name starts with its own method, as generated ones such as `PostRefunds` do.
    pub name_repeats_method: bool,
    /// The last fixed piece of the path.
    pub path: Phrase,
    pub path_style: PathStyle,
    /// The fixed segment before that: `payments` in `/payments/{id}/capture`.
    pub parent: Phrase,
}

impl Wording {
    pub fn of(operation: &Operation) -> Wording {
        let (address, _) = split_query(&operation.path);
        let mut pieces: Vec<String> = Vec::new();
        let mut path_style = PathStyle::Last;
        for segment in Template(address).segments() {
            let fixed = Template(segment.0).fill(|_| String::new());
            let fixed = without_file_ending(&fixed);
            if !Phrase::of(fixed).words.is_empty() {
                path_style = style_of(segment.0, fixed);
                pieces.push(fixed.to_owned());
            } else if segment.placeholders().next().is_some() && path_style == PathStyle::Last {
                path_style = PathStyle::BeforePlaceholder;
            }
        }
        if let Some(action) = action_in_query(&operation.path) {
            path_style = PathStyle::Call;
            pieces.push(action.to_owned());
        }

        let path = Phrase::of(&pieces.pop().unwrap_or_default());
        let parent = Phrase::of(&pieces.pop().unwrap_or_default());
        let name = name_of(operation);
        Wording {
            name_repeats_method: name.words.first() == Some(&operation.method.to_lowercase()),
            name,
            path,
            path_style,
            parent,
        }
    }
}

/// The `operationId`, without an ending that a framework added. Its `get` would pass for a verb.
fn name_of(operation: &Operation) -> Phrase {
    let mut name = Phrase::of(operation.id.as_deref().unwrap_or_default());
    let method = &operation.method;
    // Springfox writes `refundUsingGET`, and FastAPI `refund_orders__id__refund_get`.
    let endings = [
        format!("using {method}"),
        format!("{} {method}", operation.path),
    ];
    for ending in endings {
        let ending = Phrase::of(&ending).words;
        if name.words.len() > ending.len() && name.words.ends_with(&ending) {
            name.truncate(name.words.len() - ending.len());
        }
    }
    name
}

fn style_of(segment: &str, fixed: &str) -> PathStyle {
    // In `/orders/:id`, the colon only marks a placeholder.
    let is_custom_method = fixed.contains(':') && !segment.starts_with(':');
    let is_dotted = fixed.trim_matches('.').contains('.');
    if is_custom_method || is_dotted {
        PathStyle::Call
    } else {
        PathStyle::Last
    }
}

/// The path before any `?` or `#`, and what follows it.
fn split_query(path: &str) -> (&str, &str) {
    path.split_once(['?', '#']).unwrap_or((path, ""))
}

/// `CreateUser`, for `/#Action=CreateUser` or `/#X-Amz-Target=Directory.CreateUser`.
pub(super) fn action_in_query(path: &str) -> Option<&str> {
    let (_, query) = split_query(path);
    for pair in query.split(['&', '?', '#']) {
        if let Some((key, value)) = pair.split_once('=')
            && vocabulary::ACTION_KEYS.contains(&key.to_ascii_lowercase().as_str())
            && !value.starts_with('{')
        {
            return Some(value);
        }
    }
    None
}

fn without_file_ending(segment: &str) -> &str {
    match segment.rsplit_once('.') {
        Some((stem, ending)) if vocabulary::FILE_ENDINGS.contains(&ending) => stem,
        _ => segment,
    }
}
