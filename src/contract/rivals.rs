//! The other URLs that a tool's path values could spell.
//!
//! With `number` set to `comments`, `/issues/{number}` is the URL of `/issues/comments`, which the
//! route may not be meant to reach. That second path is a *rival* of the first.

use std::sync::{Arc, OnceLock};

use serde::{Serialize, Serializer};

use super::paths::{Directory, KnownPath, Served};
use super::segment::{self, Segment, segments};
use crate::openapi::Patterned;

/// A path that some values of a tool's own placeholders might spell.
#[derive(Clone)]
pub struct Rival {
    pub path: Arc<KnownPath>,
    /// A router may prefer it for a URL that fits both, as it does one with more fixed text.
    pub is_preferred: bool,
    /// It has the tool's method, so a value with a slash leads there if the server decodes it.
    pub shares_method: bool,
}

/// A tool's rivals. They are looked up on first use, since a tool list has no need of them.
pub struct PathGuard {
    own: Served,
    patterned: Option<Patterned>,
    directory: Arc<Directory>,
    rivals: OnceLock<Vec<Rival>>,
}

/// How a tool's URL could come to be routed to another path.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Overlap {
    None,
    /// Only if the server decodes a `%2F` before it routes.
    BySlash,
    /// As it is sent.
    Direct,
}

impl PathGuard {
    pub fn new(own: Served, patterned: Option<Patterned>, directory: Arc<Directory>) -> PathGuard {
        PathGuard {
            own,
            patterned,
            directory,
            rivals: OnceLock::new(),
        }
    }

    /// Sorted by shape.
    pub fn rivals(&self) -> &[Rival] {
        self.rivals.get_or_init(|| self.find_rivals())
    }

    /// Whether this guard denies all that `rival` did, because it has the same rival.
    pub fn keeps(&self, rival: &Rival) -> bool {
        let rivals = self.rivals();
        match rivals.binary_search_by_key(&&rival.path.shape, |own| &own.path.shape) {
            Ok(index) => rivals[index].essence() == rival.essence(),
            Err(_) => false,
        }
    }

    fn find_rivals(&self) -> Vec<Rival> {
        let patterned = self.patterned.as_ref();
        let own = segments(patterned.map_or(&self.own.path, |it| &it.narrow));
        let without_patterns = patterned.map(|it| segments(&it.broad));
        let mut rivals = Vec::new();
        if own.iter().all(Segment::is_fixed) && patterned.is_none() {
            return rivals;
        }

        let own_stretches = own.iter().any(Segment::stretches);
        for path in self.directory.starting_like(&own) {
            let shares_method = || path.has_other_operation_like(&self.own);
            let mut overlap = if own_stretches || path.stretches {
                overlap_at_any_length(&path.segments, &own, shares_method)
            } else {
                overlap(&path.segments, &own)
            };
            // A pattern earns the tool no preference with a router that does not know it.
            if let Some(broad) = &without_patterns
                && have_same_ends(&path.segments, &own)
                && shares_method()
                && !is_as_broad(&path.segments, broad)
            {
                overlap = Overlap::Direct;
            }

            if overlap == Overlap::Direct || (overlap == Overlap::BySlash && shares_method()) {
                rivals.push(Rival {
                    path: path.clone(),
                    is_preferred: overlap == Overlap::Direct,
                    shares_method: shares_method(),
                });
            }
        }
        rivals
    }
}

/// For two paths that each have a fixed number of segments.
fn overlap(other: &[Segment], own: &[Segment]) -> Overlap {
    if is_preferred(other, own) {
        Overlap::Direct
    } else if is_reached_by_slash(other, own) {
        Overlap::BySlash
    } else {
        Overlap::None
    }
}

/// Routers rank paths of any length in many ways. All agree that a catch-all comes last.
fn overlap_at_any_length(
    other: &[Segment],
    own: &[Segment],
    shares_method: impl Fn() -> bool,
) -> Overlap {
    if !have_same_ends(other, own) {
        return Overlap::None;
    }
    let may_come_first = shares_method() || fixed_length(other) > fixed_length(own);
    if may_come_first && !is_as_broad(other, own) {
        Overlap::Direct
    } else {
        Overlap::BySlash
    }
}

fn fixed_length(segments: &[Segment]) -> usize {
    segments.iter().map(|segment| segment.fixed_length).sum()
}

/// Whether no fixed segment at the start or at the end tells the two apart.
fn have_same_ends(other: &[Segment], own: &[Segment]) -> bool {
    let are_fixed = |(ours, theirs): &(&Segment, &Segment)| ours.is_fixed() && theirs.is_fixed();
    let agree = |(ours, theirs): (&Segment, &Segment)| ours.fixed == theirs.fixed;
    let from_start = own.iter().zip(other);
    let from_end = own.iter().rev().zip(other.iter().rev());
    from_start.take_while(are_fixed).all(agree) && from_end.take_while(are_fixed).all(agree)
}

/// Whether every URL of `own` fits `other` too.
///
/// Two URLs stand for them all, with `{}` for text that nothing fixed can match. For `/a/{p+}` they
/// are `/a/{}` and one with more segments than `other` has, such as `/a/{}/{}/{}`. `/{any+}` fits
/// both, and `/a/{id}` only the first.
fn is_as_broad(other: &[Segment], own: &[Segment]) -> bool {
    for added_slashes in [0, other.len()] {
        let several = format!("{{}}{}", "/{}".repeat(added_slashes));
        let mut url = Vec::new();
        for segment in own {
            let filler = if segment.stretches() { &several } else { "{}" };
            url.push(segment.template().fill(|_| filler.to_owned()));
        }
        if !segment::fit(
            other,
            &Vec::from_iter(url.iter().flat_map(|it| it.split('/'))),
        ) {
            return false;
        }
    }
    true
}

/// Whether `own` can spell `other` segment for segment, and `other` fixes text that `own` leaves
/// open.
fn is_preferred(other: &[Segment], own: &[Segment]) -> bool {
    let pairs = || own.iter().zip(other);
    let fixes_more = |(ours, theirs): (&Segment, &Segment)| {
        ours.fixed.is_none() && theirs.fixed_length > ours.fixed_length
    };
    other.len() == own.len()
        && pairs().any(fixes_more)
        && pairs().all(|(ours, theirs)| ours.may_become(theirs))
}

/// Whether `other` is longer, and starts and ends with the fixed segments that `own` does.
fn is_reached_by_slash(other: &[Segment], own: &[Segment]) -> bool {
    let is_fixed = |segment: &&Segment| segment.fixed.is_some();
    let agrees = |(ours, theirs): (&Segment, &Segment)| ours.may_become(theirs);
    let start = own.iter().take_while(is_fixed);
    let end = own.iter().rev().take_while(is_fixed);
    other.len() > own.len()
        && end.zip(other.iter().rev()).all(agrees)
        && start.zip(other).all(agrees)
}

/// All of a rival that bears on a decision. The names of its placeholders do not.
#[derive(PartialEq, Serialize)]
struct Essence<'a> {
    shape: &'a str,
    is_preferred: bool,
    shares_method: bool,
}

impl Rival {
    fn essence(&self) -> Essence<'_> {
        // Every field is named, so that a new one is not forgotten here.
        let Rival {
            path,
            is_preferred,
            shares_method,
        } = self;
        Essence {
            shape: &path.shape,
            is_preferred: *is_preferred,
            shares_method: *shares_method,
        }
    }
}

impl PathGuard {
    fn essences(&self) -> impl Iterator<Item = Essence<'_>> {
        self.rivals().iter().map(Rival::essence)
    }
}

impl PartialEq for PathGuard {
    fn eq(&self, other: &PathGuard) -> bool {
        // Most releases change no path, and then no rivals need be looked up.
        let are_made_alike = self.own == other.own
            && self.patterned == other.patterned
            && self.directory.digest() == other.directory.digest();
        are_made_alike || self.essences().eq(other.essences())
    }
}

impl Eq for PathGuard {}

impl Serialize for PathGuard {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_seq(self.essences())
    }
}
