//! Names with which a caller claims a tenant, a role or an approval, or sets a check aside.

use super::words::has_phrase;
use crate::text;

/// Names that surely claim a right, without case or punctuation.
pub const CLAIMS: [&str; 5] = ["isadmin", "issuperuser", "issuperadmin", "asadmin", "sudo"];
/// The same, but harmless as filters of a read.
pub const APPROVALS: [&str; 7] = [
    "approved",
    "isapproved",
    "approvedby",
    "preapproved",
    "skipapproval",
    "bypassapproval",
    "userconfirmed",
];

/// Words that suggest a claim, anywhere in a name. `skip` alone is none, since it turns pages.
#[rustfmt::skip]
const PHRASES: &[&str] = &[
    "act as", "admin", "administrator", "approval", "approve", "approved", "approver", "as user",
    "bypass", "elevated", "force", "forced", "impersonate", "impersonation", "is owner", "is root",
    "is staff", "no verify", "on behalf", "org id", "organisation id", "organization id",
    "override", "owner id", "permission", "permissions", "privilege", "privileged", "privileges",
    "role", "roles", "run as", "skip auth", "skip check", "skip checks", "skip review",
    "skip validation", "skip verification", "sudo", "super user", "superadmin", "superuser",
    "tenant", "tenantid",
];

/// Broader than lint's lists: a wrong yes only makes a reviewer look at a change.
pub fn claims_authority(name: &str) -> bool {
    let folded = text::fold(name);
    CLAIMS.contains(&folded.as_str())
        || APPROVALS.contains(&folded.as_str())
        || has_phrase(name, PHRASES)
}
