-- From ledger format 1 to 2. A new ledger is laid out in format 1, and then goes through this too.

-- What a person gave as the reason for a refusal.
ALTER TABLE approvals ADD COLUMN reason TEXT;
-- As in `calls`; null for a call that may be repeated.
ALTER TABLE approvals ADD COLUMN sameness TEXT;
-- JSON: the public key of each person whose signature the gateway that held the call accepts.
ALTER TABLE approvals ADD COLUMN approvers TEXT;

ALTER TABLE calls RENAME TO calls_1;

-- A gateway of format 1 that is still running lacks the new required columns, so it denies.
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
    -- A digest that is equal for the same call. Rows from format 1 have that format's `request`.
    sameness TEXT NOT NULL,
    is_write INTEGER NOT NULL,
    approval TEXT,
    -- The gateway process that sends it.
    owner TEXT NOT NULL,
    started_at INTEGER NOT NULL,
    deadline_at INTEGER NOT NULL,
    -- Its place, from 1, among its caller's calls on the route, and among those to the endpoint.
    nth_on_route INTEGER NOT NULL,
    nth_to_endpoint INTEGER NOT NULL,
    -- JSON, for a person who must check a write; erased once its outcome is known.
    preview TEXT,
    -- When a write was known to have taken effect, whether the agent was told, and when.
    applied_at INTEGER,
    delivery TEXT CHECK (delivery IN ('pending', 'done', 'lost')),
    told_at INTEGER,
    resolved_by TEXT,
    signature TEXT,
    -- It was resolved in format 1, which had no signatures.
    was_resolved_unsigned INTEGER NOT NULL DEFAULT 0
) STRICT;

INSERT INTO calls (
    id, state, route, subject, tenant, tool, action, upstream, endpoint, sameness, is_write,
    approval, owner, started_at, deadline_at, nth_on_route, nth_to_endpoint, was_resolved_unsigned
)
SELECT
    id, state, route, subject, tenant, tool, action, upstream, endpoint, request, is_write,
    approval, owner, started_at, deadline_at,
    row_number() OVER (PARTITION BY route, subject, tenant ORDER BY started_at, rowid),
    row_number() OVER (PARTITION BY endpoint, upstream, subject, tenant ORDER BY started_at, rowid),
    state IN ('applied', 'not-applied')
FROM calls_1 ORDER BY rowid;

DROP TABLE calls_1;

-- The audit trail knows when a write was resolved, and most calls' arguments.
UPDATE calls SET applied_at = events.at, delivery = 'lost'
FROM events
WHERE events.event = 'resolved' AND calls.id = events.detail ->> 'call' AND calls.state = 'applied';

UPDATE calls SET preview = json_object('arguments', events.detail -> 'arguments')
FROM events
WHERE events.event = 'decision' AND calls.id = events.detail ->> 'call'
  AND calls.state IN ('in-flight', 'unknown');

CREATE INDEX calls_by_state ON calls (state, sameness);
CREATE INDEX calls_for_budget ON calls (route, subject, tenant, nth_on_route);
CREATE INDEX calls_for_rate_limit ON calls (endpoint, upstream, subject, tenant, nth_to_endpoint);
CREATE INDEX calls_applied ON calls (sameness, subject, tenant, applied_at) WHERE applied_at IS NOT NULL;
CREATE INDEX calls_undelivered ON calls (sameness, subject, tenant, applied_at) WHERE delivery != 'done';

-- What calls have added to totals. Numbers are exact decimals.
CREATE TABLE amounts (
    sequence INTEGER PRIMARY KEY,
    -- A digest of the route, caller, endpoint and input.
    series TEXT NOT NULL,
    call TEXT NOT NULL,
    at INTEGER NOT NULL,
    amount TEXT NOT NULL,
    -- The sum of the series up to and with this amount, so that any window's is one subtraction.
    running TEXT NOT NULL
) STRICT;
CREATE INDEX amounts_by_series ON amounts (series, at);
CREATE INDEX amounts_by_call ON amounts (call);
