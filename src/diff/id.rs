//! A change's id, by which a reviewer accepts it.
//!
//! An id covers all that bears on the calls which the change lets through, and not only what
//! changed. A limit that is raised under a new approval rule so has another id once that rule is
//! deleted. Descriptions, wording and line numbers are no part of it.

use serde::Serialize;
use serde_json::json;

use super::change::Finding;
use super::settings::RouteLimits;
use super::sides::Sides;
use crate::policy::GatewaySettings;
use crate::value;

const LENGTH: usize = 16;

/// Makes the ids of one route's changes.
pub(super) struct Ids {
    /// A digest of the route's name and limits and of the gateway's settings, in both releases.
    surroundings: String,
}

/// All that an id is a digest of.
#[derive(Serialize)]
struct Identity<'a> {
    surroundings: &'a str,
    tool: Option<&'a str>,
    kind: &'a str,
    about: Option<&'a str>,
    terms: &'a Sides<Vec<String>>,
}

impl Ids {
    pub fn new(
        route: &str,
        limits: &Sides<Option<RouteLimits<'_>>>,
        gateway: Sides<&GatewaySettings>,
    ) -> Ids {
        Ids {
            surroundings: value::digest(&json!([route, limits, gateway])),
        }
    }

    /// `terms` has, for each release, the digest of each contract that the change touches: the
    /// tool's own, or for a change to a whole route those of all its tools.
    pub fn of(&self, finding: &Finding, tool: Option<&str>, terms: &Sides<Vec<String>>) -> String {
        let identity = Identity {
            surroundings: &self.surroundings,
            tool,
            kind: finding.kind.id(),
            about: finding.about.as_deref(),
            terms,
        };
        shortened(&identity)
    }
}

/// The id of a change to the policy. It is on no contract, so the finding must say all of it.
pub(super) fn of_policy_change(finding: &Finding) -> String {
    shortened(&json!([finding.kind.id(), finding.about]))
}

fn shortened(identity: &impl Serialize) -> String {
    value::fingerprint(identity)[..LENGTH].to_owned()
}
