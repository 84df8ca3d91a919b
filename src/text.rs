//! Wording helpers, and the escapes that keep users' text inert wherever it is written.

use std::borrow::Cow;
use std::fmt::{Display, Write};

/// The candidate that `word` is most likely a slip for.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let folded = fold(word);
    let mut near: Vec<(usize, &str)> = Vec::new();
    for candidate in candidates {
        if candidate.len().abs_diff(word.len()) > 8 {
            continue;
        }
        // One slip is allowed for every three letters, up to three.
        let allowed = (candidate.chars().count() / 3).min(3);
        let other = fold(candidate);
        if other.chars().count().abs_diff(folded.chars().count()) > allowed {
            continue;
        }
        let slips = strsim::osa_distance(&folded, &other);
        if slips <= allowed {
            near.push((slips, candidate));
        }
    }
    let (_, nearest) = near.into_iter().min()?;
    Some(nearest)
}

/// "did you mean …?" if a candidate is near, or else `otherwise`.
pub fn suggest<'a>(
    word: &str,
    candidates: impl IntoIterator<Item = &'a str>,
    otherwise: impl Into<String>,
) -> String {
    match nearest(word, candidates) {
        Some(near) => format!("did you mean `{near}`?"),
        None => otherwise.into(),
    }
}

/// The fix for a key such as `level:high`, which YAML reads whole because no plain colon and space
/// divide it.
pub fn missing_space<'a>(key: &str, names: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let (name, value) = key.split_once([':', '：', '='])?;
    let name = names.into_iter().find(|known| *known == name.trim())?;
    Some(format!(
        "write `{name}: {}`, with a plain colon and a space",
        value.trim()
    ))
}

/// Upper case comes first because servers also read `ſ` as `s`.
fn caseless(name: &str) -> impl Iterator<Item = char> {
    name.chars()
        .flat_map(char::to_uppercase)
        .flat_map(char::to_lowercase)
}

fn folded(name: &str) -> impl Iterator<Item = char> {
    caseless(name).filter(|c| c.is_alphanumeric())
}

/// A name without case or punctuation, so that `tenant_id` and `Tenant-Id` are the same.
pub fn fold(name: &str) -> String {
    if name.is_ascii() {
        folded_ascii(name).map(char::from).collect()
    } else {
        folded(name).collect()
    }
}

/// The same as [`folded`] for the names that nearly every spec has, and several times quicker.
fn folded_ascii(name: &str) -> impl Iterator<Item = u8> {
    name.bytes()
        .filter(u8::is_ascii_alphanumeric)
        .map(|byte| byte.to_ascii_lowercase())
}

pub fn is_same_folded(a: &str, b: &str) -> bool {
    if a.is_ascii() && b.is_ascii() {
        folded_ascii(a).eq(folded_ascii(b))
    } else {
        folded(a).eq(folded(b))
    }
}

/// A name without case.
pub fn fold_case(name: &str) -> String {
    if name.is_ascii() {
        name.to_ascii_lowercase()
    } else {
        caseless(name).collect()
    }
}

/// "1 tool", "2 tools".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The first few items in backticks, with a count of the rest.
pub fn list(items: impl IntoIterator<Item = impl Display>) -> String {
    const SHOWN: usize = 12;
    let mut items = items.into_iter();
    let shown: Vec<String> = items
        .by_ref()
        .take(SHOWN)
        .map(|item| format!("`{item}`"))
        .collect();
    match items.count() {
        0 => shown.join(", "),
        rest => format!("{} and {rest} more", shown.join(", ")),
    }
}

/// At most `limit` characters, with an ellipsis where text was cut.
pub fn clip(text: &str, limit: usize) -> Cow<'_, str> {
    match text.char_indices().nth(limit) {
        Some((end, _)) => format!("{}…", &text[..end]).into(),
        None => text.into(),
    }
}

/// Whether a reader cannot see `c`, or `c` changes how its neighbours are shown.
pub fn is_invisible(c: char) -> bool {
    match c {
        '\n' | '\r' | '\t' => false,
        // Spaces and operators of no width.
        '\u{200B}' | '\u{2060}'..='\u{2064}' | '\u{FEFF}' => true,
        // Marks that set the direction or shaping of text.
        '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{206F}' => true,
        // Annotations and tags, which can carry hidden text.
        '\u{FFF9}'..='\u{FFFB}' | '\u{E0000}'..='\u{E007F}' => true,
        // There are enough of these variation selectors to spell out any bytes.
        '\u{E0100}'..='\u{E01EF}' => true,
        _ => c.is_control(),
    }
}

/// One line that no terminal or CI runner can take for a command.
pub fn inert(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            // Most text is printable ASCII, which needs none of the checks below.
            ' '..='~' => line.push(c),
            '\n' | '\r' | '\t' | '\u{2028}' | '\u{2029}' => line.push(' '),
            c if is_invisible(c) => line.extend(c.escape_unicode()),
            c => line.push(c),
        }
    }
    // Runners obey `##[command]` anywhere in a line, and `::command` at its start.
    let line = line.replace("##[", "##\\[").replace("##vso[", "##vso\\[");
    if line.trim_start().starts_with("::") {
        line.replacen("::", "\\::", 1)
    } else {
        line
    }
}

/// Text for a Markdown paragraph or table cell, with no markup, link or mention left in it.
pub fn markdown(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    let line = inert(text);
    for (index, c) in line.char_indices() {
        let rest = &line[index..];
        let starts_link =
            rest.starts_with("://") || (c == '.' && line[..index].to_lowercase().ends_with("www"));
        match c {
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '&' => escaped.push_str("&amp;"),
            // A backslash does not stop a mention or an autolink; an empty comment does.
            '@' | '#' => _ = write!(escaped, "\\{c}<!---->"),
            _ if starts_link => _ = write!(escaped, "<!---->{c}"),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' => _ = write!(escaped, "\\{c}"),
            _ => escaped.push(c),
        }
    }
    escaped
}

/// A Markdown code span that `text` cannot close, or escaped text where a span would not hold it.
pub fn markdown_code(text: &str) -> String {
    if text.trim().is_empty()
        || text.contains(['`', '|'])
        || text.contains("</")
        || text.contains("<!")
    {
        markdown(text)
    } else {
        format!("`{}`", inert(text))
    }
}

/// One of our own messages as Markdown: backticked parts become code, and the rest is escaped.
pub fn markdown_message(message: &str) -> String {
    let mut escaped = String::new();
    for (index, part) in message.split('`').enumerate() {
        let is_in_backticks = index % 2 == 1;
        if is_in_backticks {
            escaped += &markdown_code(part);
        } else {
            escaped += &markdown(part);
        }
    }
    escaped
}

/// A CSV field that no spreadsheet takes for a formula.
pub fn spreadsheet(text: &str) -> String {
    let line = inert(text);
    if line.trim_start().starts_with(['=', '+', '-', '@']) {
        format!("'{line}")
    } else {
        line
    }
}

/// Whether every provider takes `name` for a tool or an argument.
pub fn is_tool_name(name: &str) -> bool {
    name.len() <= 64
        && name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && name
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-'))
}

/// Whether `pattern` matches all of `name`. Only `*` is special: it stands for any text, or none.
pub fn matches_wildcard(pattern: &str, name: &str) -> bool {
    let Some((start, after_first)) = pattern.split_once('*') else {
        return pattern == name;
    };
    let (middle, end) = after_first.rsplit_once('*').unwrap_or(("", after_first));
    let Some(mut rest) = name.strip_prefix(start).and_then(|it| it.strip_suffix(end)) else {
        return false;
    };
    for piece in middle.split('*') {
        match rest.split_once(piece) {
            Some((_, after)) => rest = after,
            None => return false,
        }
    }
    true
}
