//! Asks whether one side is within another, and remembers the answers.

use foldhash::HashMap;
use serde_json::Value;

use super::gap::Gap;
use super::side::Side;
use super::tags::TaggedBranches;
use crate::contract::Schema;
use crate::schema::PatternCache;

// Past any of these limits the rest counts as unproven, so a huge schema cannot stall the diff.
const MAX_STEPS: usize = 200_000;
/// Hundreds of tools may share a vast schema, and each has proofs of its own.
const MAX_STEPS_IF_VAST: usize = 1_000;
const MAX_DEPTH: usize = 200;
pub(super) const MAX_GAPS: usize = 40;

/// For a proof that stops early. It keeps the first gaps, and adds one that stands for the rest, so
/// that stopping never passes for a proof.
pub(super) fn cut_short(mut gaps: Vec<Gap>) -> Vec<Gap> {
    gaps.truncate(MAX_GAPS - 1);
    gaps.push(Gap::unproven("properties"));
    gaps
}

/// Two sides, by the addresses of their parts.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Question {
    own: Vec<*const Value>,
    other: Vec<*const Value>,
}

impl Question {
    fn about(own: &Side<'_>, other: &Side<'_>) -> Question {
        let addresses = |side: &Side<'_>| {
            let parts = side.parts.iter();
            parts.map(|&part| std::ptr::from_ref(part)).collect()
        };
        Question {
            own: addresses(own),
            other: addresses(other),
        }
    }
}

/// The state of one proof. It knows schemas by address, so it must not outlive them.
pub(super) struct Prover {
    answers: HashMap<Question, Vec<Gap>>,
    /// The questions that have no gap so far, in the order that they were asked.
    without_gaps: Vec<Question>,
    steps: usize,
    max_steps: usize,
    depth: usize,
    pub patterns: PatternCache,
    pub tagged: TaggedBranches,
}

impl Prover {
    pub fn for_schemas(own: &Schema, other: &Schema) -> Prover {
        let is_vast = own.is_vast() || other.is_vast();
        Prover {
            answers: HashMap::default(),
            without_gaps: Vec::new(),
            steps: 0,
            max_steps: if is_vast {
                MAX_STEPS_IF_VAST
            } else {
                MAX_STEPS
            },
            depth: 0,
            patterns: PatternCache::default(),
            tagged: TaggedBranches::default(),
        }
    }

    /// Where `own` may accept what `other` does not. No gap means that it is proved not to.
    pub fn excess(&mut self, own: &Side<'_>, other: &Side<'_>) -> Vec<Gap> {
        let question = Question::about(own, other);
        if let Some(answer) = self.answers.get(&question) {
            return answer.clone();
        }
        if other.accepts_anything() || own.is_written_like(other) {
            return Vec::new();
        }

        // In a recursive schema the same question comes up again, deeper in the value. Assuming
        // there that it has no gap ends the proof, and hides nothing: any gap also shows here.
        let asked_before = self.without_gaps.len();
        self.answers.insert(question.clone(), Vec::new());
        self.without_gaps.push(question.clone());

        let mut gaps = self.step(own.clone(), other.clone());
        if gaps.is_empty() {
            return gaps;
        }
        if gaps.len() > MAX_GAPS {
            gaps = cut_short(gaps);
        }

        // The assumption was wrong, and whatever was proved since may rest on it.
        for doubtful in self.without_gaps.drain(asked_before..) {
            self.answers.remove(&doubtful);
        }
        self.answers.insert(question, gaps.clone());
        gaps
    }

    /// Whether two sides are proved to accept the same values.
    pub fn is_equivalent(&mut self, one: &Side<'_>, other: &Side<'_>) -> bool {
        self.excess(one, other).is_empty() && self.excess(other, one).is_empty()
    }

    pub fn is_spent(&self) -> bool {
        self.steps > self.max_steps
    }

    /// Compares two sides, within the limits on the work.
    pub fn step(&mut self, own: Side<'_>, other: Side<'_>) -> Vec<Gap> {
        self.steps += 1;
        if own.accepts_nothing() {
            return Vec::new();
        }
        if self.is_spent() || self.depth >= MAX_DEPTH {
            return vec![Gap::unproven("schema")];
        }

        self.depth += 1;
        let gaps = self.compare_unions(own, other);
        self.depth -= 1;
        gaps
    }
}
