//! Limits on the size of a string, an array or an object.

use bigdecimal::{BigDecimal, Zero};
use serde_json::Value;

use super::gap::Gap;
use super::side::Side;
use crate::schema::End;
use crate::value;

/// One type's pair of keywords, and what they count.
pub(super) struct Size {
    minimum: &'static str,
    maximum: &'static str,
    /// None for a value of another type.
    of: fn(&Value) -> Option<usize>,
}

pub(super) const CHARACTERS: Size = Size {
    minimum: "minLength",
    maximum: "maxLength",
    of: |value| Some(value.as_str()?.chars().count()),
};

pub(super) const ITEMS: Size = Size {
    minimum: "minItems",
    maximum: "maxItems",
    of: |value| Some(value.as_array()?.len()),
};

pub(super) const PROPERTIES: Size = Size {
    minimum: "minProperties",
    maximum: "maxProperties",
    of: |value| Some(value.as_object()?.len()),
};

impl Size {
    pub fn compare(&self, own: &Side<'_>, other: &Side<'_>) -> Vec<Gap> {
        let mut gaps = Vec::new();
        gaps.extend(self.compare_at(End::Minimum, own, other));
        gaps.extend(self.compare_at(End::Maximum, own, other));
        gaps
    }

    fn compare_at(&self, end: End, own: &Side<'_>, other: &Side<'_>) -> Option<Gap> {
        let demanded = self.limit(other, end)?;
        let fits = |size: &BigDecimal| !end.is_tighter(&demanded, size);

        let own_limit = self.limit(own, end);
        if own_limit.as_ref().is_some_and(fits) {
            return None;
        }
        if let Some(values) = own.listed() {
            let mut sizes = values.iter().filter_map(self.of);
            if sizes.all(|size| fits(&BigDecimal::from(size as u64))) {
                return None;
            }
        }

        let shown = own_limit.as_ref().map(BigDecimal::to_plain_string);
        let keyword = self.keyword(end);
        Some(Gap::limit(keyword, shown, demanded.to_plain_string()))
    }

    fn keyword(&self, end: End) -> &'static str {
        match end {
            End::Minimum => self.minimum,
            End::Maximum => self.maximum,
        }
    }

    /// The tightest limit that a side has at one end. A minimum of 0 is none.
    fn limit(&self, side: &Side<'_>, end: End) -> Option<BigDecimal> {
        let limits = side.values_of(self.keyword(end)).filter_map(value::decimal);
        match end {
            End::Minimum => limits.filter(|limit| !limit.is_zero()).max(),
            End::Maximum => limits.min(),
        }
    }
}
