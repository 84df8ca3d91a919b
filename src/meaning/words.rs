//! Splits a name into its words.

/// `getDNSZone` and `get-dns-zone` both give `get`, `dns` and `zone`. Other scripts are left out.
pub fn words(text: &str) -> Vec<String> {
    let characters: Vec<char> = text.chars().collect();
    let mut spaced = String::new();
    for (index, &c) in characters.iter().enumerate() {
        if starts_word(&characters, index) {
            spaced.push(' ');
        }
        if c.is_ascii_alphanumeric() {
            spaced.push(c.to_ascii_lowercase());
        } else {
            spaced.push(' ');
        }
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}

/// Whether the character at `index` is a capital that starts a word.
fn starts_word(characters: &[char], index: usize) -> bool {
    if index == 0 || !characters[index].is_ascii_uppercase() {
        return false;
    }
    if !characters[index - 1].is_ascii_uppercase() {
        return true;
    }
    // The `Z` of `DNSZone` does, but not the `L` of `ACLs`.
    let rest = characters[index + 1..].iter();
    rest.take_while(|c| c.is_ascii_lowercase()).count() > 1
}

/// Whether the words of a name hold one of `phrases`. `ip address` is in `clientIPAddress`, and
/// `force` is not in `workforce`.
pub(super) fn has_phrase(name: &str, phrases: &[&str]) -> bool {
    // This runs for each field of each response, so it makes no new string for a phrase.
    let spaced = format!("{} ", words(name).join(" "));
    let mut rest = spaced.as_str();
    while let Some((_, after_first_word)) = rest.split_once(' ') {
        for phrase in phrases {
            if let Some(after) = rest.strip_prefix(phrase)
                && after.starts_with(' ')
            {
                return true;
            }
        }
        rest = after_first_word;
    }
    false
}
