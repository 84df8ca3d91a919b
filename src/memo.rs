//! Answers that are worked out once, whichever thread asks first.

use std::hash::Hash;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use foldhash::HashMap;

pub struct Memo<K, V>(Mutex<HashMap<K, Arc<OnceLock<V>>>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Memo<K, V> {
        Memo(Mutex::default())
    }
}

impl<K: Eq + Hash, V: Clone> Memo<K, V> {
    /// `work` must not use rayon: while it waited, its thread could take up a job for the same key.
    pub fn get(&self, key: K, work: impl FnOnce() -> V) -> V {
        let mut answers = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let answer = answers.entry(key).or_default().clone();
        drop(answers);
        answer.get_or_init(work).clone()
    }
}
