//! The segments of a path template, and the text that a router could take for each.

use crate::openapi::Template;

/// What stands between two slashes of a path template.
pub struct Segment {
    pub text: String,
    /// The text as a router compares it; none if it has a placeholder.
    pub(super) fixed: Option<String>,
    pub(super) fixed_length: usize,
    /// None unless it stands for one or more segments, as `{proxy+}` does.
    stretch: Option<Stretch>,
}

/// The templates that the first and the last of several segments must fit.
struct Stretch {
    first: String,
    last: String,
}

pub(super) fn segments(path: &str) -> Vec<Segment> {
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

/// Whether a server could route a URL whose segments are `actual` to the path made of `segments`.
pub(super) fn fit(segments: &[Segment], actual: &[&str]) -> bool {
    // How many of the URL's segments may have been matched so far, in rising order.
    let mut counts = vec![0];
    for segment in segments {
        counts = segment.advance(&counts, actual);
    }
    counts.contains(&actual.len())
}

impl Stretch {
    fn of(segment: Template<'_>) -> Option<Stretch> {
        if !segment.has_slashed_placeholder() {
            return None;
        }
        let (before, _) = segment.0.split_once('{')?;
        let (_, after) = segment.0.rsplit_once('}')?;
        Some(Stretch {
            first: format!("{before}{{}}"),
            last: format!("{{}}{after}"),
        })
    }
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

    /// Whether it stands for one or more segments.
    pub fn stretches(&self) -> bool {
        self.stretch.is_some()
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
    pub(super) fn may_become(&self, theirs: &Segment) -> bool {
        !self.is_fixed() || theirs.matches(self)
    }
}
