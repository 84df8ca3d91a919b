//! Finds the verb in a name, such as `delete` in `chat.delete`, and what it acts on.

use super::vocabulary::{self, Words};
use crate::meaning::words;

/// The most words in a row that one entry of the vocabulary can match.
const MAX_ENTRY_WORDS: usize = 3;

/// What a verb means.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Meaning {
    Reads,
    Creates,
    Changes,
    Deletes,
    Revokes,
    Pays,
    Grants,
}

impl Meaning {
    const ALL: [Meaning; 7] = [
        Meaning::Reads,
        Meaning::Creates,
        Meaning::Changes,
        Meaning::Deletes,
        Meaning::Revokes,
        Meaning::Pays,
        Meaning::Grants,
    ];

    fn verbs(self) -> Words {
        match self {
            Meaning::Reads => vocabulary::READS,
            Meaning::Creates => vocabulary::CREATES,
            Meaning::Changes => vocabulary::CHANGES,
            Meaning::Deletes => vocabulary::DELETES,
            Meaning::Revokes => vocabulary::REVOKES,
            Meaning::Pays => vocabulary::PAYS,
            Meaning::Grants => vocabulary::GRANTS,
        }
    }

    pub fn is_dangerous(self) -> bool {
        match self {
            Meaning::Reads | Meaning::Creates | Meaning::Changes => false,
            Meaning::Deletes | Meaning::Revokes | Meaning::Pays | Meaning::Grants => true,
        }
    }
}

/// A word of a phrase that may be its verb.
#[derive(Clone, Copy)]
pub(super) struct Verb {
    /// As the vocabulary has it, so it is never text from a spec.
    pub word: &'static str,
    pub meaning: Meaning,
    /// Whether it could as well be a noun here, as `refund` could.
    pub may_be_noun: bool,
    /// The index of its first word in the phrase.
    pub start: usize,
    /// The index of the word after it.
    pub end: usize,
}

/// A name, or a piece of a path, as lower-case words.
#[derive(Default)]
pub(super) struct Phrase {
    pub words: Vec<String>,
    /// Where the last part starts: at `post` in `chat.postMessage`. With one part it is 0.
    pub last_part: usize,
}

impl Phrase {
    pub fn of(text: &str) -> Phrase {
        // An underscore divides the parts of `Users_ListKeys`, but only the words of `list_keys`.
        let has_capitals = text.contains(|c: char| c.is_ascii_uppercase());
        let divides_parts = |c: char| matches!(c, '.' | '/' | ':') || (c == '_' && has_capitals);

        let mut phrase = Phrase::default();
        for part in text.split(divides_parts) {
            let part_start = phrase.words.len();
            for word in words(part) {
                if !is_filler(&word) {
                    phrase.words.extend(unglued(word));
                }
            }
            if phrase.words.len() > part_start {
                phrase.last_part = part_start;
            }
        }
        phrase
    }

    /// Keeps the first `length` words.
    pub fn truncate(&mut self, length: usize) {
        self.words.truncate(length);
        if self.last_part >= length {
            self.last_part = 0;
        }
    }

    /// Every word that may be a verb, in order.
    pub fn verbs(&self) -> Vec<Verb> {
        let mut verbs = Vec::new();
        let mut start = 0;
        while start < self.words.len() {
            let pair = &self.words[start..self.words.len().min(start + 2)];
            if vocabulary::NOT_VERBS.contains(&pair.concat().as_str()) {
                start += pair.len();
            } else if let Some(verb) = self.verb_at(start) {
                start = verb.end;
                verbs.push(verb);
            } else {
                start += 1;
            }
        }
        verbs
    }

    /// The longest entry wins, so `checkOut` is not read as `check`.
    fn verb_at(&self, start: usize) -> Option<Verb> {
        let furthest = self.words.len().min(start + MAX_ENTRY_WORDS);
        for end in (start + 1..=furthest).rev() {
            let joined = self.words[start..end].concat();
            for meaning in Meaning::ALL {
                let Some(&word) = meaning.verbs().iter().find(|verb| **verb == joined) else {
                    continue;
                };
                let leads_words = (start == 0 || start == self.last_part) && end < self.words.len();
                let is_plainly_verb = leads_words && vocabulary::VERBS_WHEN_LEADING.contains(&word);
                return Some(Verb {
                    word,
                    meaning,
                    may_be_noun: vocabulary::ALSO_NOUNS.contains(&word) && !is_plainly_verb,
                    start,
                    end,
                });
            }
        }
        None
    }

    /// Whether `verb` opens the phrase or its last part.
    pub fn is_led_by(&self, verb: Verb) -> bool {
        verb.start == 0 || verb.start == self.last_part
    }

    pub fn is_ended_by(&self, verb: Verb) -> bool {
        verb.end == self.words.len()
    }

    /// Whether `verb` follows `and`, `or` or `then`.
    pub fn has_conjunction_before(&self, verb: Verb) -> bool {
        let before = self.words[..verb.start].last();
        before.is_some_and(|word| vocabulary::CONJUNCTIONS.contains(&word.as_str()))
    }

    /// The words after `verb`, up to a preposition.
    pub fn after(&self, verb: Verb) -> &[String] {
        until_preposition(&self.words[verb.end..])
    }

    /// What `verb` acts on: `order` in both `cancelOrderById` and `orders.cancel`.
    pub fn object_of(&self, verb: Verb) -> &[String] {
        let after = self.after(verb);
        if after.is_empty() {
            &self.words[..verb.start]
        } else {
            after
        }
    }

    /// Whether the words after `verb` make it a topic, as in `refundStatus`.
    pub fn has_topic_after(&self, verb: Verb) -> bool {
        final_noun(self.after(verb), vocabulary::TOPICS).is_some()
    }
}

pub(super) fn until_preposition(words: &[String]) -> &[String] {
    let is_preposition = |word: &String| vocabulary::PREPOSITIONS.contains(&word.as_str());
    let end = words.iter().position(is_preposition);
    &words[..end.unwrap_or(words.len())]
}

/// The one of `nouns` that `words` end in. So a `paymentMethod` is no payment, but a
/// `cardPayment` is.
pub(super) fn final_noun(words: &[String], nouns: Words) -> Option<&'static str> {
    for start in words.len().saturating_sub(MAX_ENTRY_WORDS)..words.len() {
        let joined = words[start..].concat();
        for noun in nouns {
            if is_form_of(&joined, noun) {
                return Some(noun);
            }
        }
    }
    None
}

/// Whether `word` is `noun` or its plural.
fn is_form_of(word: &str, noun: &str) -> bool {
    if let Some(ending) = word.strip_prefix(noun) {
        return matches!(ending, "" | "s" | "es");
    }
    match noun.strip_suffix('y') {
        Some(stem) => word.strip_prefix(stem) == Some("ies"),
        None => false,
    }
}

/// Numbers and versions, such as `2` and `v1beta`, are fillers too.
fn is_filler(word: &str) -> bool {
    let is_version = matches!(word.as_bytes(), [b'v', b'0'..=b'9', ..]);
    let is_number = word.bytes().all(|byte| byte.is_ascii_digit());
    is_version || is_number || vocabulary::FILLERS.contains(&word)
}

/// Splits `deleteuser` and `userdelete`, but not `deleted`, `deletedusers` or `undelete`.
fn unglued(word: String) -> Vec<String> {
    const SHORTEST_REST: usize = 3;
    // A digit only tells namesakes apart, as in `delete2`.
    let letters = word.trim_end_matches(|c: char| c.is_ascii_digit());
    for &verb in vocabulary::GLUED_VERBS {
        if let Some(rest) = letters.strip_prefix(verb)
            && rest.len() >= SHORTEST_REST
            && !rest.starts_with('d')
            && !rest.starts_with("ed")
        {
            return vec![verb.to_owned(), rest.to_owned()];
        }
        if let Some(rest) = letters.strip_suffix(verb)
            && rest.len() >= SHORTEST_REST
        {
            return vec![rest.to_owned(), verb.to_owned()];
        }
    }
    vec![letters.to_owned()]
}
