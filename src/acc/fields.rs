//! The names of ACC's fields.

/// The key of an operation that holds its block.
pub const KEY: &str = "x-agent-capability";

/// The dotted name of the block itself, which is the parent of `scope`.
pub(super) const TOP: &str = "";

/// Every field of a block, by its dotted name.
pub const FIELDS: [&str; 29] = [
    "version",
    "enabled",
    "scope",
    "risk",
    "risk.level",
    "subject",
    "subject.required",
    "approval",
    "approval.required",
    "approval.prompt",
    "approval.when",
    "approval.when.param",
    "approval.when.op",
    "approval.when.value",
    "approval.when.label",
    "audit",
    "audit.sensitive",
    "execution",
    "execution.readonly",
    "execution.idempotent",
    "execution.timeout_ms",
    "execution.rate_limit",
    "execution.rate_limit.count",
    "execution.rate_limit.window",
    "guidance",
    "guidance.when_to_use",
    "guidance.returns",
    "guidance.examples",
    "guidance.context",
];

/// `risk` and `level`, of `risk.level`.
fn split(field: &str) -> (&str, &str) {
    // On names this short, a plain scan is several times quicker than `rsplit_once`.
    match field.bytes().rposition(|byte| byte == b'.') {
        Some(dot) => (&field[..dot], &field[dot + 1..]),
        None => (TOP, field),
    }
}

/// A field's key in its own mapping.
pub(super) fn last_name(field: &str) -> &str {
    let (_, name) = split(field);
    name
}

/// The keys that the mapping at `parent` may have.
pub(super) fn fields_under(parent: &str) -> impl Iterator<Item = &'static str> {
    let all = FIELDS.into_iter().map(split);
    all.filter(move |&(own, _)| own == parent)
        .map(|(_, name)| name)
}

pub(super) fn is_field(parent: &str, name: &str) -> bool {
    // Every key of every block is looked up, and `ends_with` rules most fields out at once.
    let is_it = |field: &str| field.ends_with(name) && split(field) == (parent, name);
    FIELDS.into_iter().any(is_it)
}
