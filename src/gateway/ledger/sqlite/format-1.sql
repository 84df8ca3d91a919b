-- Ledger format 1. Times are milliseconds since 1970.

CREATE TABLE approvals (
    id TEXT PRIMARY KEY,
    state TEXT NOT NULL CHECK (state IN ('pending', 'approved', 'denied', 'used', 'expired')),
    route TEXT NOT NULL,
    subject TEXT,
    tenant TEXT,
    tool TEXT NOT NULL,
    action TEXT NOT NULL,
    upstream TEXT NOT NULL,
    scope TEXT NOT NULL,
    endpoint TEXT NOT NULL,
    -- Digests of the input values with, and without, those that the gateway filled in.
    all_values TEXT NOT NULL,
    supplied_values TEXT NOT NULL,
    -- JSON; erased when the approval ends.
    preview TEXT,
    created_at INTEGER NOT NULL,
    ttl_ms INTEGER NOT NULL,
    expires_at INTEGER NOT NULL,
    decided_by TEXT,
    signature TEXT
) STRICT;
CREATE INDEX approvals_by_state ON approvals (state, expires_at);
CREATE INDEX approvals_by_action ON approvals (action);

CREATE TABLE calls (
    id TEXT PRIMARY KEY,
    state TEXT NOT NULL CHECK (state IN ('in-flight', 'answered', 'failed', 'unknown', 'applied', 'not-applied')),
    route TEXT NOT NULL,
    subject TEXT,
    tenant TEXT,
    tool TEXT NOT NULL,
    action TEXT NOT NULL,
    upstream TEXT NOT NULL,
    endpoint TEXT NOT NULL,
    -- A digest of the endpoint and inputs, which outlasts a change to the tool's definition.
    request TEXT NOT NULL,
    is_write INTEGER NOT NULL,
    approval TEXT,
    -- The gateway process that sends it.
    owner TEXT NOT NULL,
    started_at INTEGER NOT NULL,
    deadline_at INTEGER NOT NULL
) STRICT;
CREATE INDEX calls_by_state ON calls (state);
CREATE INDEX calls_for_budget ON calls (route, subject, tenant, started_at);
CREATE INDEX calls_for_rate_limit ON calls (endpoint, upstream, subject, tenant, started_at);

CREATE TABLE events (
    sequence INTEGER PRIMARY KEY AUTOINCREMENT,
    at INTEGER NOT NULL,
    event TEXT NOT NULL,
    route TEXT NOT NULL,
    subject TEXT,
    tenant TEXT,
    tool TEXT NOT NULL,
    action TEXT,
    -- A JSON object.
    detail TEXT NOT NULL
) STRICT;
