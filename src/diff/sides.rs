//! One thing as each of two releases has it.

/// BASE is the release that is compared against, and HEAD the one under review.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, serde::Serialize)]
pub(super) struct Sides<T> {
    pub base: T,
    pub head: T,
}

impl<T> Sides<T> {
    pub fn new(base: T, head: T) -> Sides<T> {
        Sides { base, head }
    }

    pub fn map<U>(self, mut convert: impl FnMut(T) -> U) -> Sides<U> {
        Sides {
            base: convert(self.base),
            head: convert(self.head),
        }
    }

    pub fn as_ref(&self) -> Sides<&T> {
        Sides::new(&self.base, &self.head)
    }

    /// As if the change were undone. What widens then, narrows in truth.
    pub fn reversed(self) -> Sides<T> {
        Sides::new(self.head, self.base)
    }

    pub fn differ(&self) -> bool
    where
        T: PartialEq,
    {
        self.base != self.head
    }
}

impl<T> Sides<Option<T>> {
    /// The two values, if each side has one.
    pub fn both(self) -> Option<Sides<T>> {
        Some(Sides::new(self.base?, self.head?))
    }
}
