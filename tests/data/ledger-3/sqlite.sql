-- A ledger of format 3, as `reach serve --http` wrote it under the settings in tests/cli/service/upgrade.rs.
BEGIN TRANSACTION;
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
INSERT INTO "amounts" VALUES(1,'sha256:08fb076ac80238009f774198ac43458151c89a7c441590ce98fd33fdfb289eab','call_75dd8f85ecf3123a',1798686464352,'5','5');
INSERT INTO "amounts" VALUES(2,'sha256:e3a3ab68757283db20787e1514ac7c2bb650072b831553d80afcfb4acad11f40','call_ebc2c7cec729d95f',1798686464360,'99','99');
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
, reason TEXT, sameness TEXT, approvers TEXT, risk TEXT, prompt TEXT) STRICT;
INSERT INTO "approvals" VALUES('apr_d7f7493a71e8ae2a','denied','support','refused','north','refund','sha256:456e143dad7e8865a35adc27b2eb1c48f3a1f0d4944e7b91d07502161833983a','http://127.0.0.1:44469/api','refund.create','POST /refunds','sha256:4d57d1ac374d39e719855fcf57ebbbb97432870e7ee7863a8f4ff42c4d0a839b','sha256:4d57d1ac374d39e719855fcf57ebbbb97432870e7ee7863a8f4ff42c4d0a839b',NULL,1798686464368,8639913600000,10438600064372,'lead',NULL,NULL,'sha256:fced92d830a79c515353d9fd305154f8988c197d851294fd5991485fc323906e','{}','high',NULL);
INSERT INTO "approvals" VALUES('apr_f04b7a811b7265a2','pending','support','waiting','north','refund','sha256:e71fe7f60dde72e10f067e81916fa5563d3a1c17fd6200a3fc4363e496517a74','http://127.0.0.1:44469/api','refund.create','POST /refunds','sha256:4d57d1ac374d39e719855fcf57ebbbb97432870e7ee7863a8f4ff42c4d0a839b','sha256:4d57d1ac374d39e719855fcf57ebbbb97432870e7ee7863a8f4ff42c4d0a839b','{"prompt":"Refund 2500?","request":{"method":"POST","url":"http://127.0.0.1:44469/api/refunds","headers":{"accept":"*/*","content-type":"application/json","reach-subject":"waiting","reach-tenant":"north"},"body":{"amount":2500,"note":"dented lid"}},"reasons":[{"code":"condition-matched","message":"`amount > 1000` matches"},{"code":"total-exceeded","message":"`amount` would take its total above 100 per 99999d"}]}',1798686464378,8639913600000,10438600064378,NULL,NULL,NULL,'sha256:fced92d830a79c515353d9fd305154f8988c197d851294fd5991485fc323906e','{}','high','Refund 2500?');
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
, scope TEXT, risk TEXT, notifies INTEGER NOT NULL DEFAULT 0, counts_ms INTEGER) STRICT;
INSERT INTO "calls" VALUES('call_75dd8f85ecf3123a','unknown','support','unsure','north','refund','sha256:31413a7cf1f908b15faf9f29e5bd1575047f1795365be6bed1dcb70f1d275997','http://127.0.0.1:44469/api','POST /refunds','sha256:a9553599801cb31e21f6f7502c32aca3bd6e01da41f6d9091460b134fdf7ba75',1,NULL,'gateway_2c04a021da9a815b',1798686464352,1798686524352,1,1,'{"arguments":{"amount":5},"idempotency_key":"4e4fe776-b463-4f3d-a970-63ef7edf2209","sensitive":false}',NULL,NULL,NULL,NULL,NULL,0,'refund.create','high',1,8639913600000);
INSERT INTO "calls" VALUES('call_ebc2c7cec729d95f','answered','support','spender','north','refund','sha256:5173d2f65570f20e9bf19529125fd802707ea4d84c046f3e0211b301395bc54e','http://127.0.0.1:44469/api','POST /refunds','sha256:9f8ff21be69125da7d3cc01f93c2556122c2dfd8b2e6a7475d31530e98f38998',1,NULL,'gateway_2c04a021da9a815b',1798686464360,1798686524360,1,1,NULL,1798686464363,'done',1798686464364,NULL,NULL,0,'refund.create','high',1,8639913600000);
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
, scope TEXT, risk TEXT) STRICT;
INSERT INTO "events" VALUES(1,1798686464352,'decision','support','unsure','north','refund','sha256:31413a7cf1f908b15faf9f29e5bd1575047f1795365be6bed1dcb70f1d275997','{"decision":"allow","call":"call_75dd8f85ecf3123a","arguments":{"amount":5}}','refund.create','high');
INSERT INTO "events" VALUES(2,1798686464356,'outcome','support','unsure','north','refund','sha256:31413a7cf1f908b15faf9f29e5bd1575047f1795365be6bed1dcb70f1d275997','{"call":"call_75dd8f85ecf3123a","outcome":"unknown","status":500}','refund.create','high');
INSERT INTO "events" VALUES(3,1798686464360,'decision','support','spender','north','refund','sha256:5173d2f65570f20e9bf19529125fd802707ea4d84c046f3e0211b301395bc54e','{"decision":"allow","call":"call_ebc2c7cec729d95f","arguments":{"amount":99}}','refund.create','high');
INSERT INTO "events" VALUES(4,1798686464363,'outcome','support','spender','north','refund','sha256:5173d2f65570f20e9bf19529125fd802707ea4d84c046f3e0211b301395bc54e','{"call":"call_ebc2c7cec729d95f","outcome":"answered","status":200}','refund.create','high');
INSERT INTO "events" VALUES(5,1798686464368,'decision','support','refused','north','refund','sha256:456e143dad7e8865a35adc27b2eb1c48f3a1f0d4944e7b91d07502161833983a','{"decision":"hold","reasons":[{"code":"condition-matched","message":"`amount > 1000` matches"},{"code":"total-exceeded","message":"`amount` would take its total above 100 per 99999d"}],"approval":"apr_d7f7493a71e8ae2a","arguments":{"amount":2500,"note":"dented lid"}}','refund.create','high');
INSERT INTO "events" VALUES(6,1798686464372,'denied','support','refused','north','refund','sha256:456e143dad7e8865a35adc27b2eb1c48f3a1f0d4944e7b91d07502161833983a','{"approval":"apr_d7f7493a71e8ae2a","by":"lead","signed":false}','refund.create','high');
INSERT INTO "events" VALUES(7,1798686464378,'decision','support','waiting','north','refund','sha256:e71fe7f60dde72e10f067e81916fa5563d3a1c17fd6200a3fc4363e496517a74','{"decision":"hold","reasons":[{"code":"condition-matched","message":"`amount > 1000` matches"},{"code":"total-exceeded","message":"`amount` would take its total above 100 per 99999d"}],"approval":"apr_f04b7a811b7265a2","arguments":{"amount":2500,"note":"dented lid"}}','refund.create','high');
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
INSERT INTO "notices" VALUES('msg_b34c4d5f0654ae3f','outcome.unknown','call_75dd8f85ecf3123a','support','refund',1798686464356,1798686476842,2);
INSERT INTO "notices" VALUES('msg_99beff93ec3caf90','approval.requested','apr_d7f7493a71e8ae2a','support','refund',1798686464368,1798686476842,2);
INSERT INTO "notices" VALUES('msg_19c358f20b5b0b0d','approval.requested','apr_f04b7a811b7265a2','support','refund',1798686464378,1798686476842,2);
CREATE INDEX approvals_by_state ON approvals (state, expires_at);
CREATE INDEX approvals_by_action ON approvals (action);
CREATE INDEX calls_by_state ON calls (state, sameness);
CREATE INDEX calls_for_budget ON calls (route, subject, tenant, nth_on_route);
CREATE INDEX calls_for_rate_limit ON calls (endpoint, upstream, subject, tenant, nth_to_endpoint);
CREATE INDEX calls_applied ON calls (sameness, subject, tenant, applied_at) WHERE applied_at IS NOT NULL;
CREATE INDEX calls_undelivered ON calls (sameness, subject, tenant, applied_at) WHERE delivery != 'done';
CREATE INDEX amounts_by_series ON amounts (series, at);
CREATE INDEX amounts_by_call ON amounts (call);
CREATE INDEX decisions_by_caller ON events (route, tool, subject, tenant) WHERE event = 'decision';
CREATE INDEX notices_by_time ON notices (due_at);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('events',7);
COMMIT;
PRAGMA application_id = 1380270920;
PRAGMA user_version = 3;
