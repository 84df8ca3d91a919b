-- A ledger of format 2, as `reach serve` and `reach approvals` wrote it for the project beside this file.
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
INSERT INTO "amounts" VALUES(1,'sha256:dae7f00c9f288f4780590fe7c9912c9d9c98a9db181694b6e21217ea60b6063d','call_6426a3c2cfe46649',1798585530079,'1','1');
INSERT INTO "amounts" VALUES(2,'sha256:dae7f00c9f288f4780590fe7c9912c9d9c98a9db181694b6e21217ea60b6063d','call_37d2c40eb406e318',1798585530088,'2','3');
INSERT INTO "amounts" VALUES(3,'sha256:dae7f00c9f288f4780590fe7c9912c9d9c98a9db181694b6e21217ea60b6063d','call_0c50b65121548538',1798585530114,'4','7');
INSERT INTO "amounts" VALUES(4,'sha256:dae7f00c9f288f4780590fe7c9912c9d9c98a9db181694b6e21217ea60b6063d','call_81b63e8c81f48f2d',1798585530162,'3','10');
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
, reason TEXT, sameness TEXT, approvers TEXT) STRICT;
INSERT INTO "approvals" VALUES('apr_f1052d102ba934b3','denied','r','u1',NULL,'close','sha256:301e541f375afb7cd25e1b9b46b4a36751c299b3a584111060e2cb0f33f42e01','http://127.0.0.1:8741','order.close','POST /orders/{}/close','sha256:7d6913c66ff478bf7c934c26bddd17b72415f32bedb598c634631839c30314ac','sha256:7d6913c66ff478bf7c934c26bddd17b72415f32bedb598c634631839c30314ac',NULL,1798585530139,8639913600000,10438499130153,'lead','cmFGJTk-6AOXBrj3EDYBaSv9cz-wgzwh7wDVJT6G8fkN6jQvb55Elb02rMaSkXV32cMBmt5FwEXgR7fwHhOKBA','Not this week','sha256:196211f63aeaad2126a0b5b5bddb4f2d2e7b8629d0270e0e965d4756ee786893','{"lead":"f6cbe326667f8040f3245f2b35c4d69e3ec66e05bb5eeb6f142f4e9c9b9ef351"}');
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
INSERT INTO "calls" VALUES('call_6426a3c2cfe46649','unknown','r','u1',NULL,'refund','sha256:fea5c744e8c91a1fb58aa6d4484db29f362850d36eb3b7e1d6cd435bbf0295ba','http://127.0.0.1:8741','POST /orders/{}/refunds','sha256:9d2e7b8989bc7b9fea29bf0ebba13ea3043f542214ee86aba86a888f50475902',1,NULL,'gateway_5f0bc173445072cd',1798585530079,1798585590079,1,1,'{"arguments":{"order":"unknown","amount":1,"X-Desk":"returns","notify":false},"idempotency_key":"b22cc250-8e22-41bc-9270-1710f80ac7fb","sensitive":false}',NULL,NULL,NULL,NULL,NULL,0);
INSERT INTO "calls" VALUES('call_37d2c40eb406e318','applied','r','u1',NULL,'refund','sha256:0f31a334968d24ffb6f7813fee77dad969834a8b43ffb63e2598b0bbb8d288cb','http://127.0.0.1:8741','POST /orders/{}/refunds','sha256:111e8cefae2194d7cdb4ae09b07945b3711d0603f30d2f82e6d820dbc0b0fbbe',1,NULL,'gateway_5f0bc173445072cd',1798585530088,1798585590088,2,2,NULL,1798585530105,'lost',NULL,'lead','weiPFdwKSh8ie3q3UA_1R1AmWMEZ0D8xRKyTM5NaO-tRKnvFi1NdtCUXS_bHqBJuDn9dnTJVF5xJixdmj4vDBg',0);
INSERT INTO "calls" VALUES('call_0c50b65121548538','not-applied','r','u1',NULL,'refund','sha256:a21558691d8a843b4fbdb3a0a9943fcd30ad3b1f6b9e37558dce186712239bb7','http://127.0.0.1:8741','POST /orders/{}/refunds','sha256:9548cef13694d57de67a83cee876776b119b3945c97b13170a8e9c00ccf31dfc',1,NULL,'gateway_5f0bc173445072cd',1798585530114,1798585590114,3,3,NULL,NULL,NULL,NULL,'lead','_WA9m2dD4ns8UNS3KxoutTc_ro4BaRhs5xblbl69mOTo65E7KxRUcD878P_G9PXjq86N41Ity9shuzZ_ECqzDA',0);
INSERT INTO "calls" VALUES('call_81b63e8c81f48f2d','answered','r','u1',NULL,'refund','sha256:76bf0727e3b896aafc6a795390ddb0fc2af155ceb1f17f62281e3c7975691f3c','http://127.0.0.1:8741','POST /orders/{}/refunds','sha256:c622a81942ca1beea0c34caa5a8f24dbb32804a01eeb7b23268c1e998085ae8b',1,NULL,'gateway_5f0bc173445072cd',1798585530162,1798585590162,4,4,NULL,1798585531168,'lost',NULL,NULL,NULL,0);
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
INSERT INTO "events" VALUES(1,1798585530079,'decision','r','u1',NULL,'refund','sha256:fea5c744e8c91a1fb58aa6d4484db29f362850d36eb3b7e1d6cd435bbf0295ba','{"decision":"allow","call":"call_6426a3c2cfe46649","arguments":{"order":"unknown","amount":1,"X-Desk":"returns","notify":false}}');
INSERT INTO "events" VALUES(2,1798585530084,'outcome','r','u1',NULL,'refund','sha256:fea5c744e8c91a1fb58aa6d4484db29f362850d36eb3b7e1d6cd435bbf0295ba','{"call":"call_6426a3c2cfe46649","outcome":"unknown","status":500}');
INSERT INTO "events" VALUES(3,1798585530088,'decision','r','u1',NULL,'refund','sha256:0f31a334968d24ffb6f7813fee77dad969834a8b43ffb63e2598b0bbb8d288cb','{"decision":"allow","call":"call_37d2c40eb406e318","arguments":{"order":"applied","amount":2,"X-Desk":"returns","notify":false}}');
INSERT INTO "events" VALUES(4,1798585530092,'outcome','r','u1',NULL,'refund','sha256:0f31a334968d24ffb6f7813fee77dad969834a8b43ffb63e2598b0bbb8d288cb','{"call":"call_37d2c40eb406e318","outcome":"unknown","status":500}');
INSERT INTO "events" VALUES(5,1798585530105,'resolved','r','u1',NULL,'refund','sha256:0f31a334968d24ffb6f7813fee77dad969834a8b43ffb63e2598b0bbb8d288cb','{"call":"call_37d2c40eb406e318","outcome":"applied","by":"lead","signed":true}');
INSERT INTO "events" VALUES(6,1798585530114,'decision','r','u1',NULL,'refund','sha256:a21558691d8a843b4fbdb3a0a9943fcd30ad3b1f6b9e37558dce186712239bb7','{"decision":"allow","call":"call_0c50b65121548538","arguments":{"order":"not-applied","amount":4,"X-Desk":"returns","notify":false}}');
INSERT INTO "events" VALUES(7,1798585530118,'outcome','r','u1',NULL,'refund','sha256:a21558691d8a843b4fbdb3a0a9943fcd30ad3b1f6b9e37558dce186712239bb7','{"call":"call_0c50b65121548538","outcome":"unknown","status":500}');
INSERT INTO "events" VALUES(8,1798585530130,'resolved','r','u1',NULL,'refund','sha256:a21558691d8a843b4fbdb3a0a9943fcd30ad3b1f6b9e37558dce186712239bb7','{"call":"call_0c50b65121548538","outcome":"not-applied","by":"lead","signed":true}');
INSERT INTO "events" VALUES(9,1798585530139,'decision','r','u1',NULL,'close','sha256:301e541f375afb7cd25e1b9b46b4a36751c299b3a584111060e2cb0f33f42e01','{"decision":"hold","reasons":[{"code":"approval-required","message":"every call to this tool needs approval"}],"approval":"apr_f1052d102ba934b3","arguments":{"order":"refused"}}');
INSERT INTO "events" VALUES(10,1798585530153,'denied','r','u1',NULL,'close','sha256:301e541f375afb7cd25e1b9b46b4a36751c299b3a584111060e2cb0f33f42e01','{"approval":"apr_f1052d102ba934b3","by":"lead","signed":true,"reason":"Not this week"}');
INSERT INTO "events" VALUES(11,1798585530162,'decision','r','u1',NULL,'refund','sha256:76bf0727e3b896aafc6a795390ddb0fc2af155ceb1f17f62281e3c7975691f3c','{"decision":"allow","call":"call_81b63e8c81f48f2d","arguments":{"order":"cancelled","amount":3,"X-Desk":"returns","notify":false}}');
INSERT INTO "events" VALUES(12,1798585531168,'outcome','r','u1',NULL,'refund','sha256:76bf0727e3b896aafc6a795390ddb0fc2af155ceb1f17f62281e3c7975691f3c','{"call":"call_81b63e8c81f48f2d","outcome":"answered","status":200}');
CREATE INDEX approvals_by_state ON approvals (state, expires_at);
CREATE INDEX approvals_by_action ON approvals (action);
CREATE INDEX calls_by_state ON calls (state, sameness);
CREATE INDEX calls_for_budget ON calls (route, subject, tenant, nth_on_route);
CREATE INDEX calls_for_rate_limit ON calls (endpoint, upstream, subject, tenant, nth_to_endpoint);
CREATE INDEX calls_applied ON calls (sameness, subject, tenant, applied_at) WHERE applied_at IS NOT NULL;
CREATE INDEX calls_undelivered ON calls (sameness, subject, tenant, applied_at) WHERE delivery != 'done';
CREATE INDEX amounts_by_series ON amounts (series, at);
CREATE INDEX amounts_by_call ON amounts (call);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('events',12);
COMMIT;
PRAGMA application_id = 1380270920;
PRAGMA user_version = 2;
