//! Resolves `anyOf` and `oneOf`, by trying their branches.

use foldhash::HashSet;

use super::gap::Gap;
use super::prover::{MAX_GAPS, Prover, cut_short};
use super::side::{Side, Union, UnionKind};
use crate::schema::{Domain, Types};

/// Each pair of a `oneOf`'s branches is compared, so one with more than this stays unproven.
const MAX_BRANCHES: usize = 200;

/// The first gap for each place and keyword.
#[derive(Default)]
struct DistinctGaps {
    list: Vec<Gap>,
    seen: HashSet<(Vec<String>, &'static str)>,
}

impl DistinctGaps {
    fn extend(&mut self, gaps: Vec<Gap>) {
        for gap in gaps {
            if self.seen.insert((gap.path.clone(), gap.keyword)) {
                self.list.push(gap);
            }
        }
    }
}

impl Prover {
    /// Resolves one union and takes another step. With none left, compares the keywords.
    pub(super) fn compare_unions(&mut self, mut own: Side<'_>, mut other: Side<'_>) -> Vec<Gap> {
        for demanded in std::mem::take(&mut other.unions) {
            // A union that both sides have cancels out.
            let mut own_unions = own.unions.iter();
            if let Some(twin) = own_unions.position(|&union| self.implies(union, demanded)) {
                own.unions.remove(twin);
                continue;
            }
            // `oneOf` refuses a value that fits two branches, so one fitting branch proves nothing.
            if demanded.kind == UnionKind::OneOf && !has_disjoint_branches(demanded) {
                return vec![Gap::unproven("oneOf")];
            }
            other.unions.push(demanded);
        }

        let mut gaps = DistinctGaps::default();
        if let Some(union) = own.unions.pop() {
            // A value may take any of our branches, so each must be within `other`.
            for branch in union.branches {
                gaps.extend(self.step(own.with_branch(branch), other.clone()));
                if gaps.list.len() > MAX_GAPS || self.is_spent() {
                    return cut_short(gaps.list);
                }
            }
        } else if let Some(union) = other.unions.pop() {
            // One of their branches is enough, and it may be another one for each type or value.
            for case in own.cases() {
                gaps.extend(self.gaps_to_nearest_branch(&case, &other, union));
            }
        } else {
            return self.compare_keywords(&own, &other);
        }
        gaps.list
    }

    /// Whether `own` has the same branches as `other`, in any order, and is at least as strict.
    fn implies(&mut self, own: Union<'_>, other: Union<'_>) -> bool {
        let is_looser = own.kind == UnionKind::AnyOf && other.kind == UnionKind::OneOf;
        if is_looser || self.is_spent() || own.branches.len() != other.branches.len() {
            return false;
        }

        let mut is_paired = vec![false; other.branches.len()];
        for branch in own.branches {
            let branch = Side::new(own.definitions, branch);
            let mut candidates = self.tagged.candidates(&branch, other).into_iter();
            let twin = candidates.find(|&index| {
                let candidate = &other.branches[index];
                !is_paired[index]
                    && self.is_equivalent(&branch, &Side::new(other.definitions, candidate))
            });
            let Some(twin) = twin else {
                return false;
            };
            is_paired[twin] = true;
        }
        true
    }

    /// No gap if a branch of `union` takes all of `own`. Otherwise those that explain it best.
    fn gaps_to_nearest_branch<'b>(
        &mut self,
        own: &Side<'_>,
        other: &Side<'b>,
        union: Union<'b>,
    ) -> Vec<Gap> {
        let mut attempts = Vec::new();
        for index in self.tagged.candidates(own, union) {
            let gaps = self.step(own.clone(), other.with_branch(&union.branches[index]));
            if gaps.is_empty() {
                return gaps;
            }
            attempts.push(gaps);
            if self.is_spent() {
                break;
            }
        }

        // A branch of the right type is nearer than one of another, however many gaps it has.
        let is_wrong_type = |gap: &Gap| gap.path.is_empty() && gap.keyword == "type";
        let distance = |gaps: &Vec<Gap>| (gaps.iter().any(is_wrong_type), gaps.len());
        let nearest = attempts.into_iter().min_by_key(distance);
        nearest.unwrap_or_else(|| vec![Gap::unproven("anyOf")])
    }
}

/// Whether it is proved that no value fits two branches. A `oneOf` then means the same as `anyOf`.
fn has_disjoint_branches(union: Union<'_>) -> bool {
    if union.branches.len() > MAX_BRANCHES {
        return false;
    }
    let domain_at = |branch: usize, path: &[String]| {
        union.definitions.possible_at(&union.branches[branch], path)
    };
    let indices = 0..union.branches.len();
    let domains: Vec<Domain> = indices.clone().map(|one| domain_at(one, &[])).collect();

    for one in indices {
        for other in 0..one {
            // A tag is a required property with no value in common, as `kind: cat` and `kind: dog`.
            let is_tag = |name: &String| {
                let path = std::slice::from_ref(name);
                let shared = domain_at(one, path).and(domain_at(other, path));
                shared.types.is_empty()
            };
            let shared = domains[one].clone().and(domains[other].clone());
            let are_apart = shared.types.is_empty()
                || (shared.types == Types::OBJECT && shared.required.iter().any(is_tag));
            if !are_apart {
                return false;
            }
        }
    }
    true
}
