-- Ledger format 3, the first in PostgreSQL. The SQLite formats explain the columns that both have.
-- Times are milliseconds since 1970.

-- It has one row, and each transaction locks it.
CREATE TABLE reach_ledger (
    id TEXT NOT NULL,
    format BIGINT NOT NULL
);

-- When each gateway process last showed that it is alive.
CREATE TABLE gateways (
    id TEXT PRIMARY KEY,
    seen_at BIGINT NOT NULL
);

CREATE TABLE approvals (
    rowid BIGINT GENERATED ALWAYS AS IDENTITY,
    id TEXT COLLATE "C" PRIMARY KEY,
    state TEXT COLLATE "C" NOT NULL
        CHECK (state IN ('pending', 'approved', 'denied', 'used', 'expired')),
    route TEXT NOT NULL,
    subject TEXT,
    tenant TEXT,
    tool TEXT NOT NULL,
    action TEXT COLLATE "C" NOT NULL,
    upstream TEXT NOT NULL,
    scope TEXT NOT NULL,
    risk TEXT,
    endpoint TEXT NOT NULL,
    all_values TEXT NOT NULL,
    supplied_values TEXT NOT NULL,
    prompt TEXT,
    preview TEXT,
    created_at BIGINT NOT NULL,
    ttl_ms BIGINT NOT NULL,
    expires_at BIGINT NOT NULL,
    decided_by TEXT,
    signature TEXT,
    reason TEXT,
    sameness TEXT,
    approvers TEXT
);
CREATE INDEX approvals_by_state ON approvals (state, expires_at);
CREATE INDEX approvals_by_action ON approvals (action, state);

CREATE TABLE calls (
    rowid BIGINT GENERATED ALWAYS AS IDENTITY,
    id TEXT COLLATE "C" PRIMARY KEY,
    state TEXT COLLATE "C" NOT NULL
        CHECK (state IN ('in-flight', 'answered', 'failed', 'unknown', 'applied', 'not-applied')),
    route TEXT COLLATE "C" NOT NULL,
    subject TEXT COLLATE "C",
    tenant TEXT COLLATE "C",
    tool TEXT NOT NULL,
    action TEXT NOT NULL,
    scope TEXT,
    risk TEXT,
    upstream TEXT COLLATE "C" NOT NULL,
    endpoint TEXT COLLATE "C" NOT NULL,
    sameness TEXT COLLATE "C" NOT NULL,
    is_write BIGINT NOT NULL,
    approval TEXT,
    owner TEXT NOT NULL,
    started_at BIGINT NOT NULL,
    deadline_at BIGINT NOT NULL,
    nth_on_route BIGINT NOT NULL,
    nth_to_endpoint BIGINT NOT NULL,
    preview TEXT,
    applied_at BIGINT,
    delivery TEXT CHECK (delivery IN ('pending', 'done', 'lost')),
    told_at BIGINT,
    resolved_by TEXT,
    signature TEXT,
    was_resolved_unsigned BIGINT NOT NULL DEFAULT 0,
    notifies BIGINT NOT NULL,
    counts_ms BIGINT
);
-- No subject or tenant is empty, so there the empty text stands for null.
CREATE INDEX calls_by_state ON calls (state, sameness);
CREATE INDEX calls_for_budget
    ON calls (route, coalesce(subject, ''), coalesce(tenant, ''), nth_on_route);
CREATE INDEX calls_for_rate_limit
    ON calls (endpoint, upstream, coalesce(subject, ''), coalesce(tenant, ''), nth_to_endpoint);
CREATE INDEX calls_applied
    ON calls (sameness, coalesce(subject, ''), coalesce(tenant, ''), applied_at)
    WHERE applied_at IS NOT NULL;
CREATE INDEX calls_undelivered
    ON calls (sameness, coalesce(subject, ''), coalesce(tenant, ''), applied_at)
    WHERE delivery != 'done';

CREATE TABLE amounts (
    sequence BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    series TEXT COLLATE "C" NOT NULL,
    call TEXT COLLATE "C" NOT NULL,
    at BIGINT NOT NULL,
    amount TEXT NOT NULL,
    running TEXT NOT NULL
);
CREATE INDEX amounts_by_series ON amounts (series, at, sequence);
CREATE INDEX amounts_by_call ON amounts (call);

CREATE TABLE events (
    sequence BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    at BIGINT NOT NULL,
    event TEXT NOT NULL,
    route TEXT COLLATE "C" NOT NULL,
    subject TEXT COLLATE "C",
    tenant TEXT COLLATE "C",
    tool TEXT COLLATE "C" NOT NULL,
    action TEXT,
    scope TEXT,
    risk TEXT,
    detail TEXT NOT NULL
);
CREATE INDEX decisions_by_caller
    ON events (route, tool, coalesce(subject, ''), coalesce(tenant, ''), sequence)
    WHERE event = 'decision';

CREATE TABLE notices (
    id TEXT COLLATE "C" PRIMARY KEY,
    kind TEXT NOT NULL,
    about TEXT NOT NULL,
    route TEXT NOT NULL,
    tool TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    due_at BIGINT NOT NULL,
    tries BIGINT NOT NULL
);
CREATE INDEX notices_by_time ON notices (due_at);
