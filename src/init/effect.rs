//! What an operation does, judged by its method and by the verbs in its name and path.
//!
//! Words can make an operation look more dangerous than its method does, and never safer.

use super::phrase::{Meaning, Phrase, Verb, final_noun, until_preposition};
use super::vocabulary;
use super::wording::{PathStyle, Wording};
use crate::catalog::Operation;

/// The kinds of operation that get different proposals.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Effect {
    Read,
    /// A POST whose verb only reads. That is a guess, so it is still treated as a write.
    Query,
    Create,
    Update,
    Delete,
    Revoke,
    Pay,
    Grant,
    /// A method that reach does not know.
    Unknown,
}

/// An operation's effect, and what showed it.
pub(super) struct Reading {
    pub effect: Effect,
    /// The word of the vocabulary that decided. None if the method did.
    pub word: Option<&'static str>,
}

pub(super) fn read(operation: &Operation) -> Reading {
    let by_method = of_method(&operation.method);
    let wording = Wording::of(operation);
    let by_words = match by_method {
        Effect::Read => of_safe_method(&wording),
        Effect::Delete => None,
        _ => of_writing_method(&wording, by_method),
    };
    match by_words {
        Some(reading) if reading.effect != by_method => reading,
        _ => Reading {
            effect: by_method,
            word: None,
        },
    }
}

pub(super) fn of_method(method: &str) -> Effect {
    match method {
        "GET" | "HEAD" | "OPTIONS" | "QUERY" => Effect::Read,
        "POST" => Effect::Create,
        "PUT" | "PATCH" => Effect::Update,
        "DELETE" => Effect::Delete,
        _ => Effect::Unknown,
    }
}

/// A verb, with the words for what it acts on.
struct Action<'a> {
    verb: Verb,
    object: &'a [String],
}

impl Action<'_> {
    fn reading(&self) -> Reading {
        let effect = match self.verb.meaning {
            Meaning::Reads => Effect::Query,
            Meaning::Creates => Effect::Create,
            Meaning::Changes => Effect::Update,
            Meaning::Deletes => Effect::Delete,
            Meaning::Revokes => Effect::Revoke,
            Meaning::Pays => Effect::Pay,
            Meaning::Grants => Effect::Grant,
        };
        decided(effect, self.verb.word)
    }

    /// Whether this deletes, revokes, pays or grants, by its verb or by its object.
    fn danger(&self) -> Option<Reading> {
        let word = self.verb.word;
        if vocabulary::SETTLES.contains(&word)
            && let Some(noun) = final_noun(self.object, vocabulary::MONEY)
        {
            return Some(decided(Effect::Pay, noun));
        }
        if vocabulary::WITHDRAWS.contains(&word) {
            let access = final_noun(self.object, vocabulary::ACCESS);
            let holder = final_noun(self.object, vocabulary::ACCESS_HOLDERS);
            if access.is_some() || holder.is_some() {
                return Some(decided(Effect::Revoke, word));
            }
        }
        match self.verb.meaning {
            Meaning::Reads => None,
            Meaning::Creates => danger_of_object(self.object, Effect::Create),
            Meaning::Changes => danger_of_object(self.object, Effect::Update),
            Meaning::Deletes | Meaning::Revokes | Meaning::Pays | Meaning::Grants => {
                Some(self.reading())
            }
        }
    }
}

/// To create a payment pays, but to edit one does not. Any write to a permission may grant.
fn danger_of_object(mut object: &[String], effect: Effect) -> Option<Reading> {
    if final_noun(object, vocabulary::REQUESTS).is_some() {
        object = &object[..object.len() - 1];
    }
    if effect == Effect::Create {
        if let Some(noun) = final_noun(object, vocabulary::MONEY) {
            return Some(decided(Effect::Pay, noun));
        }
        if let Some(noun) = final_noun(object, vocabulary::DELETIONS) {
            return Some(decided(Effect::Delete, noun));
        }
        if let Some(noun) = final_noun(object, vocabulary::REVOCATIONS) {
            return Some(decided(Effect::Revoke, noun));
        }
    }
    let noun = final_noun(object, vocabulary::ACCESS)?;
    Some(decided(Effect::Grant, noun))
}

fn decided(effect: Effect, word: &'static str) -> Reading {
    Reading {
        effect,
        word: Some(word),
    }
}

/// A GET is a read unless a word is plainly a verb that writes. Nouns say nothing here.
fn of_safe_method(wording: &Wording) -> Option<Reading> {
    let name_verbs = verbs_of(&wording.name, Doubt::Reads);
    let name_reads = !name_verbs.is_empty() && name_verbs.iter().all(reads);

    let mut actions: Vec<Action<'_>> = Vec::new();
    for verb in name_verbs {
        if writes_in_name(wording, verb) {
            actions.push(action_in_name(wording, verb));
        }
    }
    for verb in verbs_of(&wording.path, Doubt::Reads) {
        if writes_in_path(wording, verb, name_reads) {
            actions.push(action_in_path(wording, verb));
        }
    }
    if !name_reads {
        actions.extend(action_in_parent(wording));
    }

    if let Some(danger) = actions.iter().find_map(Action::danger) {
        return Some(danger);
    }
    actions.first().map(Action::reading)
}

/// Whether a verb in the name of a GET shows that it writes.
fn writes_in_name(wording: &Wording, verb: Verb) -> bool {
    let name = &wording.name;
    if reads(&verb) {
        return false;
    }
    if !verb.may_be_noun {
        // `deleteHistory` deletes, but `accountDeleteHistory` reads.
        return name.is_led_by(verb) || !name.has_topic_after(verb);
    }
    if verb.meaning.is_dangerous() {
        // `orders.refund` pays.
        if verb.start > 0 && verb.start == name.last_part && name.is_ended_by(verb) {
            return true;
        }
    } else if wording.parent.words == [format!("{}s", verb.word)] {
        // `issueComments` reads, at `/issues/{id}/comments`.
        return false;
    }
    if name.has_conjunction_before(verb) {
        return true;
    }
    // `refundOrder` pays, but `refund`, `orderRefund`, `refundById` and `refundStatus` read.
    name.is_led_by(verb) && !name.after(verb).is_empty() && !name.has_topic_after(verb)
}

/// Whether a verb in the path of a GET shows that it writes.
fn writes_in_path(wording: &Wording, verb: Verb, name_reads: bool) -> bool {
    let path = &wording.path;
    if reads(&verb) {
        return false;
    }
    // An entry can span two parts, as in `/oauth.access`.
    let opens_last_part = (verb.start..verb.end).contains(&path.last_part);
    if wording.path_style == PathStyle::Call && opens_last_part {
        // `payments.refundStatus` reads, but `Action=StartJob` does not.
        return !(verb.meaning == Meaning::Pays && path.has_topic_after(verb));
    }
    if path.has_topic_after(verb) {
        return false;
    }

    let object = path.after(verb);
    let is_collection = object.last().is_some_and(|word| word.ends_with('s'));
    if !verb.may_be_noun {
        // A name that reads explains `/delete-markers`, but never `/users/{id}/delete`.
        // Nor does a `get` that a tool put before the path, as in `getDeleteUser`.
        let is_whole_piece = path.words.len() == 1;
        let is_repeated = wording.name_repeats_method && verb.start == 0 && !is_collection;
        return !name_reads || is_whole_piece || is_repeated;
    }
    // `/orders/{id}/refund` may read or pay. With no name to tell which, it is taken to pay.
    let is_whole_action = verb.start == 0 && wording.path_style == PathStyle::Last;
    let is_dangerous = action_in_path(wording, verb).danger().is_some();
    is_whole_action && is_dangerous && !name_reads && !is_collection
}

/// Any other method writes already, so the words only say how.
fn of_writing_method(wording: &Wording, by_method: Effect) -> Option<Reading> {
    let actions = actions_of_write(wording);
    if let Some(danger) = actions.iter().find_map(Action::danger) {
        return Some(danger);
    }

    let is_post = by_method == Effect::Create;
    let first_write = actions.iter().find(|action| !reads(&action.verb));
    if is_post
        && first_write.is_none()
        && let Some(action) = actions.first()
    {
        return Some(action.reading());
    }

    let mut effect = by_method;
    if is_post && let Some(action) = first_write {
        effect = action.reading().effect;
    }
    if let Some(danger) = danger_of_path(wording, effect) {
        return Some(danger);
    }
    match first_write {
        Some(action) if is_post => Some(action.reading()),
        Some(_) => None,
        None => danger_of_name(wording, effect),
    }
}

/// The danger in a write to what the path names: `POST /refunds`, `POST /payments/{id}/captures`.
fn danger_of_path(wording: &Wording, effect: Effect) -> Option<Reading> {
    if final_noun(&wording.path.words, vocabulary::SETTLES).is_some()
        && let Some(noun) = final_noun(&wording.parent.words, vocabulary::MONEY)
    {
        return Some(decided(Effect::Pay, noun));
    }
    danger_of_object(&wording.path.words, effect)
}

/// The danger in a name that has no known verb, and so is all object: `newPayment`.
fn danger_of_name(wording: &Wording, effect: Effect) -> Option<Reading> {
    // `PostRatesRateToken` ends in the name of a placeholder.
    if wording.name_repeats_method && wording.path_style == PathStyle::BeforePlaceholder {
        return None;
    }
    danger_of_object(until_preposition(&wording.name.words), effect)
}

/// The actions in the name and the path of an operation whose method writes.
fn actions_of_write(wording: &Wording) -> Vec<Action<'_>> {
    let mut actions: Vec<Action<'_>> = Vec::new();
    for verb in verbs_of(&wording.name, Doubt::Writes) {
        // In `PostValueListItems`, `post` is only the method, and the rest spells the path.
        if !(wording.name_repeats_method && verb.may_be_noun) {
            actions.push(action_in_name(wording, verb));
        }
    }

    let name_has_verb = !actions.is_empty();
    let name_reads = name_has_verb && actions.iter().all(|action| reads(&action.verb));
    for verb in verbs_of(&wording.path, Doubt::Writes) {
        // A name with a verb explains a noun: `getTransfer` at `/transfer`, or `/share-classes`.
        let is_in_name = wording.name.words.iter().any(|word| word == verb.word);
        let has_object = !wording.path.after(verb).is_empty();
        let is_explained = (name_reads && is_in_name) || (name_has_verb && has_object);
        if wording.path_style == PathStyle::Call || !verb.may_be_noun || !is_explained {
            actions.push(action_in_path(wording, verb));
        }
    }
    if !name_reads {
        actions.extend(action_in_parent(wording));
    }
    actions
}

/// A dangerous verb that is a whole segment before its object, as in `/delete/user/{id}`.
fn action_in_parent(wording: &Wording) -> Option<Action<'_>> {
    let verb = *wording.parent.verbs().first()?;
    let object = &wording.path.words;
    let is_whole_segment = verb.start == 0 && wording.parent.is_ended_by(verb);
    let is_topic = final_noun(object, vocabulary::TOPICS).is_some();
    if is_whole_segment && verb.meaning.is_dangerous() && !verb.may_be_noun && !is_topic {
        return Some(Action { verb, object });
    }
    None
}

fn action_in_name(wording: &Wording, verb: Verb) -> Action<'_> {
    let object = wording.name.object_of(verb);
    Action { verb, object }
}

fn action_in_path(wording: &Wording, verb: Verb) -> Action<'_> {
    let mut object = wording.path.object_of(verb);
    if object.is_empty() {
        object = &wording.parent.words;
    }
    Action { verb, object }
}

fn reads(verb: &Verb) -> bool {
    verb.meaning == Meaning::Reads
}

/// How to take a phrase such as `listDelete`, whose first word may be a verb or a noun.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Doubt {
    /// It lists deletions.
    Reads,
    /// It deletes a list.
    Writes,
}

/// The main verb of a phrase, and any that must not be overlooked beside it.
fn verbs_of(phrase: &Phrase, doubt: Doubt) -> Vec<Verb> {
    let candidates = phrase.verbs();
    let main = main_verb(phrase, &candidates, doubt);
    let only_reads = main.is_some_and(|verb| reads(&verb) && !verb.may_be_noun);

    let mut verbs = Vec::from_iter(main);
    for verb in candidates {
        if main.is_some_and(|main| main.start == verb.start) {
            continue;
        }
        if verb.may_be_noun {
            // It is a verb in `checkAndRefund`, but not in `getOrderAndRefund`.
            let is_next_to_main = main.is_some_and(|main| main.end + 1 == verb.start);
            if is_next_to_main && phrase.has_conjunction_before(verb) {
                verbs.push(verb);
            }
            continue;
        }
        // `startDeleteUser` deletes, but `updateDeletePolicy` and `getDeleteMarker` do not.
        let is_second_danger = doubt == Doubt::Writes
            && verb.meaning.is_dangerous()
            && !only_reads
            && !phrase.has_topic_after(verb);
        if is_second_danger || phrase.has_conjunction_before(verb) {
            verbs.push(verb);
        }
    }
    verbs
}

fn main_verb(phrase: &Phrase, candidates: &[Verb], doubt: Doubt) -> Option<Verb> {
    let is_certain = |verb: &Verb| !verb.may_be_noun || (doubt == Doubt::Reads && reads(verb));
    let leads_last_part = |verb: &Verb| verb.start == phrase.last_part;

    // The parts before the last name a group: `UpdateRuns_Get` gets.
    let leader = candidates.iter().copied().find(leads_last_part);
    if leader.as_ref().is_some_and(is_certain) {
        return leader;
    }
    // `search` is the verb of `searchDeleteRequests`, though not of `searchDelete`.
    if let Some(verb) = leader
        && reads(&verb)
        && final_noun(&phrase.words, vocabulary::TOPICS).is_some()
    {
        return leader;
    }
    if let Some(verb) = candidates.iter().copied().find(is_certain) {
        return Some(verb);
    }

    let last = candidates.last().copied();
    let last = last.filter(|verb| phrase.is_ended_by(*verb));
    let Some(leader) = leader else {
        return last;
    };
    // A word for money is a noun in `transferList`.
    if leader.meaning == Meaning::Pays && last.as_ref().is_some_and(reads) {
        return last;
    }
    Some(leader)
}
