//! The words by which `init` tells what an operation does. This file is data only.
//!
//! An entry is in lower case, and also matches up to three words in a row: `logout` matches
//! `logOut` and `log-out`. Verbs match only as written, so `deleted` and `refunds` are no verbs.
//! Nouns also match their plurals.

pub(super) type Words = &'static [&'static str];

// Verbs.

#[rustfmt::skip]
pub(super) const READS: Words = &[
    "browse", "calculate", "check", "compare", "count", "describe", "download", "estimate",
    "exists", "fetch", "find", "get", "head", "index", "info", "inspect", "list", "lookup",
    "preview", "query", "read", "retrieve", "search", "show", "testiampermissions", "validate",
    "view",
];

#[rustfmt::skip]
pub(super) const CREATES: Words = &[
    "add", "allocate", "append", "book", "checkout", "clone", "copy", "create", "duplicate",
    "forward", "generate", "import", "initiate", "insert", "install", "invoke", "issue", "launch",
    "make", "post", "provision", "publish", "push", "register", "reply", "request", "resend", "run",
    "schedule", "send", "signup", "submit", "subscribe", "trigger", "upload",
];

#[rustfmt::skip]
pub(super) const CHANGES: Words = &[
    "abort", "accept", "acknowledge", "activate", "advertise", "apply", "approve", "archive",
    "assign", "associate", "attach", "block", "cancel", "capture", "change", "checkin", "close",
    "complete", "configure", "confirm", "deactivate", "decline", "deploy", "detach", "disable",
    "disassociate", "disconnect", "dismiss", "edit", "enable", "end", "exchange", "execute",
    "expire", "finalize", "follow", "invalidate", "join", "leave", "lock", "mark", "merge",
    "modify", "move", "mute", "open", "patch", "pause", "pin", "process", "promote", "put",
    "reactivate", "reboot", "redeem", "refresh", "regenerate", "reject", "release", "rename",
    "renew", "reopen", "replace", "reset", "resize", "restart", "restore", "restrict", "resume",
    "retire", "retry", "reverse", "rollback", "rotate", "save", "set", "settle", "shutdown",
    "start", "stop", "suspend", "tag", "toggle", "unarchive", "unassign", "unblock", "undelete",
    "unfollow", "unlink", "unlock", "unmute", "unpin", "unpublish", "unsubscribe", "untag",
    "update", "upgrade", "upsert", "void", "write",
];

#[rustfmt::skip]
pub(super) const DELETES: Words = &[
    "clear", "closeaccount", "del", "delete", "deprovision", "deregister", "destroy", "discard",
    "drop", "emptytrash", "erase", "expunge", "factoryreset", "flush", "forget", "prune", "purge",
    "redact", "remove", "rm", "terminate", "trash", "truncate", "uninstall", "unregister", "wipe",
];

#[rustfmt::skip]
pub(super) const REVOKES: Words = &[
    "ban", "deauthorise", "deauthorize", "kick", "logoff", "logout", "revoke", "signout",
    "unauthorize", "uninvite", "unshare",
];

#[rustfmt::skip]
pub(super) const PAYS: Words = &[
    "buy", "cashout", "charge", "debit", "deposit", "disburse", "donate", "pay", "payout",
    "purchase", "refund", "reimburse", "repay", "sell", "topup", "transfer", "withdraw",
];

#[rustfmt::skip]
pub(super) const GRANTS: Words = &[
    "adduser", "addusers", "assumerole", "authorise", "authorize", "elevate", "grant",
    "impersonate", "invite", "oauthaccess", "oauthtoken", "promotetoadmin", "promoteuser", "share",
    "sudo", "unban",
];

/// Verbs that are often nouns or adjectives. They count only where a verb would stand.
#[rustfmt::skip]
pub(super) const ALSO_NOUNS: Words = &[
    "archive", "ban", "block", "book", "buy", "capture", "cashout", "change", "charge", "check",
    "checkin", "checkout", "clear", "clone", "close", "complete", "copy", "count", "debit", "del",
    "deploy", "deposit", "download", "drop", "duplicate", "end", "estimate", "exchange", "flush",
    "follow", "forward", "generate", "grant", "head", "import", "index", "info", "install",
    "invite", "issue", "join", "launch", "leave", "list", "lock", "lookup", "make", "mark", "merge",
    "move", "oauthaccess", "oauthtoken", "open", "patch", "pay", "payout", "pin", "post", "preview",
    "process", "provision", "purchase", "push", "put", "query", "read", "refresh", "refund",
    "register", "release", "reply", "request", "reset", "restore", "resume", "retry", "reverse",
    "rm", "run", "schedule", "search", "sell", "set", "share", "show", "signup", "start", "stop",
    "tag", "topup", "transfer", "trash", "trigger", "upgrade", "upload", "view", "write",
];

/// Of those, the ones that are verbs whenever they lead other words, as in `setStatus`.
pub(super) const VERBS_WHEN_LEADING: Words = &["clear", "mark", "put", "reset", "set"];

/// These only begin with a verb, or hold one.
pub(super) const NOT_VERBS: Words = &[
    "addon",
    "candelete",
    "purchaseorder",
    "purchaseorders",
    "sendas",
];

/// Verbs that are also found inside one word, as in `deleteuser` and `batchdelete`.
pub(super) const GLUED_VERBS: Words = &["create", "delete", "destroy", "remove", "revoke"];

// What a harmless verb acts on can make it dangerous: `createRefund`, `setIamPolicy`.

/// To create one of these moves money.
#[rustfmt::skip]
pub(super) const MONEY: Words = &[
    "cashout", "charge", "chargeback", "checkout", "credit", "debit", "deposit", "disbursement",
    "donation", "fund", "money", "payment", "paymentintent", "paymentorder", "payout", "purchase",
    "refund", "reimbursement", "remittance", "repayment", "reversal", "topup", "trade",
    "transaction", "transfer", "wire", "withdrawal",
];

/// These verbs move money too, if they act on money: `capturePayment`.
#[rustfmt::skip]
pub(super) const SETTLES: Words = &[
    "accept", "apply", "approve", "authorise", "authorize", "cancel", "capture", "complete",
    "confirm", "execute", "finalize", "move", "process", "release", "retry", "return", "reverse",
    "settle", "void",
];

/// To create one of these deletes: `scheduleKeyDeletion`.
pub(super) const DELETIONS: Words = &["deletion", "erasure", "removal"];

/// To create one of these revokes.
pub(super) const REVOCATIONS: Words = &["ban", "revocation"];

/// A request for a thing counts as the thing: `createRefundRequest`.
pub(super) const REQUESTS: Words = &["request"];

/// To create or change one of these grants access.
#[rustfmt::skip]
pub(super) const ACCESS: Words = &[
    "access", "accessbinding", "accesscontrol", "accesskey", "accesspolicy", "accountkey", "acl",
    "admin", "administrator", "apikey", "authorization", "bucketpolicy", "clientsecret",
    "collaboration", "collaborator", "credential", "delegate", "deploykey", "grant", "grouppolicy",
    "iampolicy", "invitation", "invite", "keypolicy", "loginprofile", "member", "membership",
    "owner", "ownership", "password", "permission", "privilege", "publicurl", "resourcepolicy",
    "role", "roleassignment", "rolebinding", "roledefinition", "rolemapping", "rolepolicy",
    "sharedlink", "sharelink", "sshkey", "sshpublickey", "token", "userpolicy",
];

/// These verbs revoke, if they act on access or on one of `ACCESS_HOLDERS`: `disableApiKey`.
#[rustfmt::skip]
pub(super) const WITHDRAWS: Words = &[
    "block", "cancel", "deactivate", "detach", "disable", "disassociate", "expire", "invalidate",
    "lock", "regenerate", "reset", "retire", "rotate", "suspend", "unassign",
];

pub(super) const ACCESS_HOLDERS: Words = &["account", "key", "secret", "session", "user"];

// The words around a verb.

/// A phrase that ends in one of these is about an action, and does not take it: `refundStatus`.
#[rustfmt::skip]
pub(super) const TOPICS: Words = &[
    "code", "config", "configuration", "detail", "eligibility", "event", "fee", "form", "history",
    "id", "job", "limit", "link", "log", "meta", "metadata", "method", "option", "period", "policy",
    "preference", "progress", "protection", "quote", "rate", "reason", "report", "request",
    "result", "rule", "setting", "state", "statistic", "stats", "status", "summary", "template",
    "type", "url",
];

/// These end what a verb acts on: `addLabelToMember` acts on a label.
#[rustfmt::skip]
pub(super) const PREPOSITIONS: Words = &[
    "as", "at", "by", "for", "from", "in", "into", "of", "on", "to", "using", "via", "with",
];

/// After one of these comes a second verb: `findAndDelete`.
pub(super) const CONJUNCTIONS: Words = &["and", "or", "then"];

/// Words that say nothing of an action or its object.
#[rustfmt::skip]
pub(super) const FILLERS: Words = &[
    "a", "all", "an", "async", "batch", "bulk", "do", "force", "hard", "recurring", "soft", "the",
];

// Paths.

/// The keys under which a path names its action, as in `/#Action=CreateUser`.
#[rustfmt::skip]
pub(super) const ACTION_KEYS: Words = &[
    "_method", "act", "action", "cmd", "command", "do", "function", "method", "op", "operation",
    "x-amz-target",
];

/// A path may end in a dot and one of these, which is no action.
#[rustfmt::skip]
pub(super) const FILE_ENDINGS: Words = &[
    "ashx", "asp", "aspx", "cgi", "csv", "do", "htm", "html", "js", "json", "jsp", "lock", "patch",
    "pdf", "php", "txt", "xml", "yaml", "yml",
];
