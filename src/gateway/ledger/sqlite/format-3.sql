-- From ledger format 2 to 3.

-- The tool's, for the audit trail. Null in earlier rows, and for a tool that the route lacks.
ALTER TABLE events ADD COLUMN scope TEXT;
ALTER TABLE events ADD COLUMN risk TEXT;
ALTER TABLE calls ADD COLUMN scope TEXT;
ALTER TABLE calls ADD COLUMN risk TEXT;
ALTER TABLE approvals ADD COLUMN risk TEXT;

-- As in the preview, so that a list need not read that.
ALTER TABLE approvals ADD COLUMN prompt TEXT;

-- Whether the webhook is told if its outcome turns out unknown.
ALTER TABLE calls ADD COLUMN notifies INTEGER NOT NULL DEFAULT 0;
-- The longest window in which it counts for a limit, a total or a repeat. Null in earlier rows.
ALTER TABLE calls ADD COLUMN counts_ms INTEGER;

CREATE INDEX decisions_by_caller ON events (route, tool, subject, tenant) WHERE event = 'decision';

-- What the webhook has yet to be told.
CREATE TABLE notices (
    id TEXT PRIMARY KEY,
    kind TEXT NOT NULL,
    -- The id of the approval or call.
    about TEXT NOT NULL,
    route TEXT NOT NULL,
    tool TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    due_at INTEGER NOT NULL,
    tries INTEGER NOT NULL
) STRICT;
CREATE INDEX notices_by_time ON notices (due_at);
