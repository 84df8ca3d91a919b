//! What every admission must know of its caller. It is one query, since most calls need no other.

use super::attempt::Attempt;
use super::states::ApprovalState;
use super::store::{Row, Sql, damaged, values};
use super::work::Work;

pub(super) struct Standing {
    /// Whether the caller has an unexpired one at all. If not, admission does not look for one.
    pub has_approvals: bool,
    pub has_refusals: bool,
    pub next: Numbers,
}

/// The numbers that a caller's next call gets.
pub(super) struct Numbers {
    /// A budget counts the caller's calls on one route, to any tool.
    pub on_route: i64,
    /// A rate limit counts the caller's calls to one endpoint, on any route.
    pub to_endpoint: i64,
}

impl Standing {
    fn from_row(row: &Row) -> Sql<Standing> {
        let approval: Option<String> = row.get("approval")?;
        let refusal: Option<String> = row.get("refusal")?;
        let on_route: Option<i64> = row.get("on_route")?;
        let to_endpoint: Option<i64> = row.get("to_endpoint")?;
        Ok(Standing {
            has_approvals: approval.is_some(),
            has_refusals: refusal.is_some(),
            next: Numbers {
                on_route: on_route.unwrap_or_default() + 1,
                to_endpoint: to_endpoint.unwrap_or_default() + 1,
            },
        })
    }
}

impl Work<'_> {
    pub fn standing(&mut self, attempt: &Attempt) -> Sql<Standing> {
        let who = &attempt.who;
        let standing = self.row(
            "SELECT
                 (SELECT id FROM approvals
                  WHERE state = ?1 AND expires_at > ?3 AND subject IS ?4 AND tenant IS ?5
                  LIMIT 1) AS approval,
                 (SELECT id FROM approvals
                  WHERE state = ?2 AND expires_at > ?3 AND subject IS ?4 AND tenant IS ?5
                  LIMIT 1) AS refusal,
                 (SELECT nth_on_route FROM calls
                  WHERE route = ?6 AND subject IS ?4 AND tenant IS ?5
                  ORDER BY nth_on_route DESC LIMIT 1) AS on_route,
                 (SELECT nth_to_endpoint FROM calls
                  WHERE endpoint = ?7 AND upstream = ?8 AND subject IS ?4 AND tenant IS ?5
                  ORDER BY nth_to_endpoint DESC LIMIT 1) AS to_endpoint",
            values![
                ApprovalState::Approved,
                ApprovalState::Denied,
                self.now,
                who.subject,
                who.tenant,
                who.route,
                attempt.likeness.endpoint,
                attempt.upstream,
            ],
            Standing::from_row,
        )?;
        standing.ok_or_else(|| damaged("approval"))
    }
}
