//! The other URLs that a tool's path values could spell.
//!
//! With `number` set to `comments`, `/issues/{number}` is the URL of `/issues/comments`, which the
//! route may not be meant to reach. That second path is a *rival* of the first.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;
use serde::{Serialize, Serializer};

use crate::openapi::{Template, Variable};

/// Every path that one upstream is known to serve, whether or not it is a tool.
#[derive(Default)]
pub struct Directory {
    entries: Vec<Entry>,
    /// The entries merged and sorted by shape, on first use.
    paths: OnceLock<Vec<Arc<KnownPath>>>,
    /// The paths by their first segments; empty if any of those has a placeholder.
    by_start: OnceLock<HashMap<String, Vec<Arc<KnownPath>>>>,
}

struct Entry {
    path: String,
    /// None if the path item could not be read.
    method: Option<String>,
}

/// A path template, taken apart once so that it is quick to compare with many others.
pub struct KnownPath {
    /// As the spec has it, with any segments that a parameter's pattern demands.
    pub written: String,
    /// Without the names of placeholders.
    pub shape: String,
    pub segments: Vec<Segment>,
    pub methods: BTreeSet<String>,
    /// Part of its path item could not be read, so it may have any method.
    pub is_unread: bool,
}

/// What stands between two slashes of a path template.
pub struct Segment {
    pub text: String,
    /// The text as a router compares it; none if it has a placeholder.
    fixed: Option<String>,
    fixed_length: usize,
    /// None unless it stands for one or more segments, as `{proxy+}` does.
    stretch: Option<Stretch>,
}

/// The templates that the first and the last of several segments must fit.
struct Stretch {
    first: String,
    last: String,
}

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
    method: String,
    path: String,
    directory: Arc<Directory>,
    rivals: OnceLock<Vec<Rival>>,
}

impl Directory {
    /// Adds a path with one of its methods, or with none if the path item could not be read.
    pub fn add(&mut self, path: String, method: Option<String>) {
        self.entries.push(Entry { path, method });
    }

    fn paths(&self) -> &[Arc<KnownPath>] {
        self.paths.get_or_init(|| self.merge_entries())
    }

    /// Every path that may start as `own` does, and perhaps more. It saves comparing with all.
    fn starting_like(&self, own: &[Segment]) -> &[Arc<KnownPath>] {
        let by_start = self.by_start.get_or_init(|| self.group_by_start());
        let start = own.first().and_then(|first| first.fixed.as_ref());
        match start.and_then(|start| by_start.get(start)) {
            Some(paths) => paths,
            None => self.paths(),
        }
    }

    fn group_by_start(&self) -> HashMap<String, Vec<Arc<KnownPath>>> {
        let mut groups: HashMap<String, Vec<Arc<KnownPath>>> = HashMap::default();
        for path in self.paths() {
            match path.segments.first().map(|first| &first.fixed) {
                Some(Some(start)) => groups.entry(start.clone()).or_default().push(path.clone()),
                // A path that starts with a placeholder would belong to every group.
                Some(None) => return HashMap::default(),
                None => {}
            }
        }
        groups
    }

    fn merge_entries(&self) -> Vec<Arc<KnownPath>> {
        let mut by_shape: BTreeMap<String, KnownPath> = BTreeMap::new();
        for Entry { path, method } in &self.entries {
            let segments = segments(path);
            let shapes: Vec<String> = segments.iter().map(Segment::shape).collect();
            let known = by_shape
                .entry(shapes.join("/"))
                .or_insert_with_key(|shape| KnownPath {
                    written: path.clone(),
                    shape: shape.clone(),
                    segments,
                    methods: BTreeSet::new(),
                    is_unread: false,
                });
            known.methods.extend(method.clone());
            known.is_unread |= method.is_none();
        }
        by_shape.into_values().map(Arc::new).collect()
    }
}

fn segments(path: &str) -> Vec<Segment> {
    let mut segments = Vec::new();
    for template in Template(&Template(path).expanded()).segments() {
        segments.push(Segment {
            text: template.0.to_owned(),
            fixed: template.as_routed(),
            fixed_length: template.fixed_length(),
            stretch: Stretch::of(template),
        });
    }
    segments
}

impl Stretch {
    fn of(segment: Template<'_>) -> Option<Stretch> {
        let mut variables = segment.placeholders().map(Variable::of);
        variables.find(|variable| variable.segments.is_some())?;
        let (before, _) = segment.0.split_once('{')?;
        let (_, after) = segment.0.rsplit_once('}')?;
        Some(Stretch {
            first: format!("{before}{{}}"),
            last: format!("{{}}{after}"),
        })
    }
}

impl KnownPath {
    /// Whether a server could route a URL with these segments here.
    pub fn fits(&self, actual: &[&str]) -> bool {
        // How many of the URL's segments may have been matched so far, in rising order.
        let mut counts = vec![0];
        for segment in &self.segments {
            counts = segment.advance(&counts, actual);
        }
        counts.contains(&actual.len())
    }

    /// Whether it has a placeholder that stands for several segments.
    pub fn stretches(&self) -> bool {
        stretches(&self.segments)
    }

    /// Whether every URL of `own` fits this path too, so that a router prefers `own`.
    fn is_as_broad_as(&self, own: &[Segment]) -> bool {
        // What fits the shortest URL of `own`, and one longer than itself, fits those between.
        for added_slashes in [0, self.segments.len()] {
            let several = format!("{{}}{}", "/{}".repeat(added_slashes));
            let mut url = Vec::new();
            for segment in own {
                let filler = if segment.stretch.is_some() {
                    &several
                } else {
                    "{}"
                };
                url.push(segment.template().fill(|_| filler.to_owned()));
            }
            if !self.fits(&Vec::from_iter(url.iter().flat_map(|it| it.split('/')))) {
                return false;
            }
        }
        true
    }
}

fn stretches(segments: &[Segment]) -> bool {
    segments.iter().any(|segment| segment.stretch.is_some())
}

impl Segment {
    /// Given how many of a URL's segments may come before this one, how many may with it.
    fn advance(&self, counts: &[usize], actual: &[&str]) -> Vec<usize> {
        let fits_at = |template: &str, index: usize| {
            let text = actual.get(index);
            text.is_some_and(|text| Template(template).could_match(text))
        };
        let mut starts = counts.iter().copied();
        let Some(Stretch { first, last }) = &self.stretch else {
            let fitting = starts.filter(|&index| fits_at(&self.text, index));
            return fitting.map(|index| index + 1).collect();
        };
        let Some(start) = starts.find(|&index| fits_at(first, index)) else {
            return Vec::new();
        };
        let ends = (start..actual.len()).filter(|&index| fits_at(last, index));
        ends.map(|index| index + 1).collect()
    }

    fn shape(&self) -> String {
        let mark = if self.stretch.is_some() { "{+}" } else { "{}" };
        self.template().fill(|_| mark.to_owned())
    }

    pub fn template(&self) -> Template<'_> {
        Template(&self.text)
    }

    pub fn is_fixed(&self) -> bool {
        self.fixed.is_some()
    }

    /// Whether it has no fixed text, and so matches anything.
    fn is_open(&self) -> bool {
        self.fixed_length == 0
    }

    /// Whether a server could read the fixed segment `other` as this one.
    pub fn matches(&self, other: &Segment) -> bool {
        if self.is_fixed() {
            return self.fixed == other.fixed;
        }
        self.is_open() || self.template().could_match(&other.text)
    }

    /// Whether this segment, with some value in its placeholders, could be read as `theirs`.
    fn may_become(&self, theirs: &Segment) -> bool {
        !self.is_fixed() || theirs.matches(self)
    }
}

impl PathGuard {
    pub fn new(method: &str, path: &str, directory: Arc<Directory>) -> PathGuard {
        PathGuard {
            method: method.to_owned(),
            path: path.to_owned(),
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
        let own = segments(&self.path);
        let mut rivals = Vec::new();
        if own.iter().all(|segment| segment.fixed.is_some()) {
            return rivals;
        }
        for path in self.directory.starting_like(&own) {
            let shares_method = || path.is_unread || path.methods.contains(&self.method);
            let is_preferred = if path.stretches() || stretches(&own) {
                if !may_overlap(&path.segments, &own) {
                    continue;
                }
                let fixes_more = fixed_length(&path.segments) > fixed_length(&own);
                (shares_method() || fixes_more) && !path.is_as_broad_as(&own)
            } else if is_preferred(&path.segments, &own) {
                true
            } else if is_reached_by_slash(&path.segments, &own) {
                false
            } else {
                continue;
            };
            if is_preferred || shares_method() {
                rivals.push(Rival {
                    path: path.clone(),
                    is_preferred,
                    shares_method: shares_method(),
                });
            }
        }
        rivals
    }
}

fn fixed_length(segments: &[Segment]) -> usize {
    segments.iter().map(|segment| segment.fixed_length).sum()
}

/// Whether `other` is another path, and no fixed segment at either end tells the two apart.
fn may_overlap(other: &[Segment], own: &[Segment]) -> bool {
    let are_fixed = |(ours, theirs): &(&Segment, &Segment)| ours.is_fixed() && theirs.is_fixed();
    let agree = |(ours, theirs): (&Segment, &Segment)| ours.fixed == theirs.fixed;
    let is_own = other
        .iter()
        .map(Segment::shape)
        .eq(own.iter().map(Segment::shape));
    let from_start = own.iter().zip(other);
    let from_end = own.iter().rev().zip(other.iter().rev());
    from_start.take_while(are_fixed).all(agree)
        && from_end.take_while(are_fixed).all(agree)
        && !is_own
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
        self.essences().eq(other.essences())
    }
}

impl Eq for PathGuard {}

impl Serialize for PathGuard {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_seq(self.essences())
    }
}
