//! The text of a JSONPath: the simple forms that name one thing, and how to write a name.

use std::borrow::Cow;
use std::fmt::Write;
use std::sync::LazyLock;

use regex::Regex;

/// A target such as `$.paths.*[?@.operationId == 'listOrders']`.
pub struct ById<'a> {
    pub id: &'a str,
    /// Whether it searches at any depth, as `$..[?…]` does, and not only the path items.
    pub is_deep: bool,
}

/// The names in a path such as `$.paths['/orders'].get`, if it holds nothing else.
pub fn plain_names(query: &str) -> Option<Vec<Cow<'_, str>>> {
    let mut rest = query.strip_prefix('$')?;
    let mut names: Vec<Cow<'_, str>> = Vec::new();
    while !rest.is_empty() {
        let name = if rest.starts_with('.') {
            take_dotted(&mut rest)?.into()
        } else {
            take_bracketed(&mut rest)?
        };
        names.push(name);
    }
    Some(names)
}

/// Takes `.name` off the front of `rest`.
fn take_dotted<'a>(rest: &mut &'a str) -> Option<&'a str> {
    let text = rest.strip_prefix('.')?;
    let end = text.find(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    let (name, tail) = text.split_at(end.unwrap_or(text.len()));
    if name.is_empty() || name.starts_with(|c: char| c.is_ascii_digit()) {
        return None;
    }
    *rest = tail;
    Some(name)
}

/// Takes `['name']` or `["name"]` off the front of `rest`. Only its quote and `\` may be escaped.
fn take_bracketed<'a>(rest: &mut &'a str) -> Option<Cow<'a, str>> {
    let quoted = rest.strip_prefix('[')?;
    let quote = quoted.chars().next()?;
    let mut text = quoted.strip_prefix(['\'', '"'])?;

    let mut name = Cow::Borrowed("");
    loop {
        let (plain, tail) = text.split_at(text.find([quote, '\\'])?);
        name += plain;
        if let Some(tail) = tail.strip_prefix(quote) {
            *rest = tail.strip_prefix(']')?;
            return Some(name);
        }
        let escaped = tail.strip_prefix('\\')?;
        text = escaped.strip_prefix([quote, '\\'])?;
        name += &escaped[..1];
    }
}

pub fn by_operation_id(query: &str) -> Option<ById<'_>> {
    static FILTER: LazyLock<Option<Regex>> = LazyLock::new(|| {
        let test = r#"@\.operationId *== *(?:'([^'\\]*)'|"([^"\\]*)")"#;
        Regex::new(&format!(r"^ *(?:{test}|\( *{test} *\)) *\]$")).ok()
    });

    let (searched, filter) = query.split_once("[?")?;
    let is_deep = match searched {
        "$.paths.*" | "$.paths[*]" => false,
        "$.paths.." | "$.." => true,
        _ => return None,
    };
    let groups = FILTER.as_ref()?.captures(filter)?;
    let id = groups.iter().skip(1).flatten().next()?.as_str();
    Some(ById { id, is_deep })
}

/// Texts that a path item must hold, each of them, for this target to pick anything in it.
///
/// That is `billing` for `$.paths.*[?@.tags[0] == 'billing']`.
///
/// None for a target outside `paths`, or with `||`, `!`, `,`, `$` or a function. Without those, one
/// test can only be joined to another by `&&`, by nesting or by a further step. So every test must
/// pass, for some node in the item.
pub(super) fn texts_sought_in_paths(query: &str) -> Option<Vec<&str>> {
    let mut rest = query.strip_prefix("$.paths")?;
    if !rest.starts_with(['.', '[']) || rest.contains('\\') {
        return None;
    }

    let mut texts = Vec::new();
    loop {
        let (syntax, quoted) = rest.split_at(rest.find(['\'', '"']).unwrap_or(rest.len()));
        if syntax.contains(['|', '!', ',', '$']) || calls_function(syntax) {
            return None;
        }
        let Some(quote) = quoted.chars().next() else {
            return Some(texts);
        };
        let (text, after) = quoted[1..].split_once(quote)?;
        // With nothing before `==`, one text is compared with another.
        if let Some(left) = syntax.trim_end().strip_suffix("==")
            && !left.trim().is_empty()
        {
            texts.push(text);
        }
        rest = after;
    }
}

/// Whether a name stands before a parenthesis, as in `count(`.
fn calls_function(syntax: &str) -> bool {
    let mut parentheses = syntax.match_indices('(');
    parentheses.any(|(at, _)| syntax[..at].trim_end().ends_with(char::is_alphanumeric))
}

/// The step to the member `name`: `.name` where that is allowed, or else `['name']`.
pub fn step(name: &str) -> String {
    let is_plain = name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    if is_plain {
        format!(".{name}")
    } else {
        bracketed(name)
    }
}

pub fn bracketed(name: &str) -> String {
    let mut escaped = String::new();
    for c in name.chars() {
        match c {
            '\\' | '\'' => escaped.extend(['\\', c]),
            '\0'..' ' => _ = write!(escaped, "\\u{:04x}", u32::from(c)),
            _ => escaped.push(c),
        }
    }
    format!("['{escaped}']")
}

/// How deep brackets and parentheses nest.
pub(super) fn nesting(query: &str) -> usize {
    let mut depth: usize = 0;
    let mut deepest = 0;
    for byte in query.bytes() {
        match byte {
            b'[' | b'(' => depth += 1,
            b']' | b')' => depth = depth.saturating_sub(1),
            _ => {}
        }
        deepest = deepest.max(depth);
    }
    deepest
}
