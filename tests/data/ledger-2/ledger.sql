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
INSERT INTO "amounts" VALUES(1,'sha256:0f6bdb92029f2ea998dc8ce449ed488b1bd915c0cefcdfa43d5bfdf15167d993','call_4a3d70a655efa2ee',1798584590927,'1','1');
INSERT INTO "amounts" VALUES(2,'sha256:0f6bdb92029f2ea998dc8ce449ed488b1bd915c0cefcdfa43d5bfdf15167d993','call_cc6b311d5065609f',1798584590945,'2','3');
INSERT INTO "amounts" VALUES(3,'sha256:0f6bdb92029f2ea998dc8ce449ed488b1bd915c0cefcdfa43d5bfdf15167d993','call_48241cf57585e406',1798584590990,'4','7');
INSERT INTO "amounts" VALUES(4,'sha256:0f6bdb92029f2ea998dc8ce449ed488b1bd915c0cefcdfa43d5bfdf15167d993','call_9c65db653d90e473',1798584591073,'3','10');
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
INSERT INTO "approvals" VALUES('apr_592f6efb35f9a297','denied','r','u1',NULL,'close','sha256:301e541f375afb7cd25e1b9b46b4a36751c299b3a584111060e2cb0f33f42e01','http://127.0.0.1:8741','order.close','POST /orders/{}/close','sha256:7d6913c66ff478bf7c934c26bddd17b72415f32bedb598c634631839c30314ac','sha256:7d6913c66ff478bf7c934c26bddd17b72415f32bedb598c634631839c30314ac',NULL,1798584591041,8639913600000,10438498191057,'lead','rVdaDvfctsnygaY0EI3cwsgUSaEX_3__amdAcsu_g6ZrE7BZm6ypqL32EotyOi7FWFwle4a72HSCkJ-WSW_OCw','Not this week','sha256:26e4fe7e5db974f4c4db2d63cf3c4f8322017ed1d7194357e7f68fa423db1db7','{"lead":"f6cbe326667f8040f3245f2b35c4d69e3ec66e05bb5eeb6f142f4e9c9b9ef351"}');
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
    -- When a write was known to have taken effect, and whether the agent was told.
    applied_at INTEGER,
    delivery TEXT CHECK (delivery IN ('pending', 'done', 'lost')),
    resolved_by TEXT,
    signature TEXT,
    -- It was resolved in format 1, which had no signatures.
    was_resolved_unsigned INTEGER NOT NULL DEFAULT 0
) STRICT;
INSERT INTO "calls" VALUES('call_4a3d70a655efa2ee','unknown','r','u1',NULL,'refund','sha256:fea5c744e8c91a1fb58aa6d4484db29f362850d36eb3b7e1d6cd435bbf0295ba','http://127.0.0.1:8741','POST /orders/{}/refunds','sha256:9d43f0c84f1321bb4d9ef8dd4dbbbe8d840cebc71da19e3bcd65deeeb588da73',1,NULL,'gateway_03e2ab71e53eca35',1798584590927,1798584650927,1,1,'{"arguments":{"order":"unknown","amount":1,"X-Desk":"returns","notify":false},"idempotency_key":"a7bbfb80-e204-46bf-b502-76a3f43a9fa0","sensitive":false}',NULL,NULL,NULL,NULL,0);
INSERT INTO "calls" VALUES('call_cc6b311d5065609f','applied','r','u1',NULL,'refund','sha256:0f31a334968d24ffb6f7813fee77dad969834a8b43ffb63e2598b0bbb8d288cb','http://127.0.0.1:8741','POST /orders/{}/refunds','sha256:50bb6d46376efee20fd46cea19bed63beebff8fe614ab96ac93b6fd221b41d24',1,NULL,'gateway_03e2ab71e53eca35',1798584590945,1798584650945,2,2,NULL,1798584590977,'lost','lead','tJnhP2RU9YUp_Vdole2EcVPdrJxtuoZt7YvNmN61qrq9DnqWQiLZp3DkRRQz5VagTHKiIUKG3uOxHARDybiHCw',0);
INSERT INTO "calls" VALUES('call_48241cf57585e406','not-applied','r','u1',NULL,'refund','sha256:a21558691d8a843b4fbdb3a0a9943fcd30ad3b1f6b9e37558dce186712239bb7','http://127.0.0.1:8741','POST /orders/{}/refunds','sha256:9943a872670a02f320f8804d533b6176d0427835b9e1ae00d90d35ad4b6f7610',1,NULL,'gateway_03e2ab71e53eca35',1798584590990,1798584650990,3,3,NULL,NULL,NULL,'lead','gwwXVmdqPHp3psyzYStWy8BWL-c-Lcrq6HcszswBCEjBG_aGMX7YMrnXlo_9wpu2Hjm1eDFaphA_7oiX6Xb8Cg',0);
INSERT INTO "calls" VALUES('call_9c65db653d90e473','answered','r','u1',NULL,'refund','sha256:76bf0727e3b896aafc6a795390ddb0fc2af155ceb1f17f62281e3c7975691f3c','http://127.0.0.1:8741','POST /orders/{}/refunds','sha256:c70594919307677b85d5336ce2225d94a63b495f541a9b2d316a4f3a45568475',1,NULL,'gateway_03e2ab71e53eca35',1798584591073,1798584651073,4,4,NULL,1798584592081,'lost',NULL,NULL,0);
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
INSERT INTO "events" VALUES(1,1798584590927,'decision','r','u1',NULL,'refund','sha256:fea5c744e8c91a1fb58aa6d4484db29f362850d36eb3b7e1d6cd435bbf0295ba','{"decision":"allow","call":"call_4a3d70a655efa2ee","arguments":{"order":"unknown","amount":1,"X-Desk":"returns","notify":false}}');
INSERT INTO "events" VALUES(2,1798584590939,'outcome','r','u1',NULL,'refund','sha256:fea5c744e8c91a1fb58aa6d4484db29f362850d36eb3b7e1d6cd435bbf0295ba','{"call":"call_4a3d70a655efa2ee","outcome":"unknown","status":500}');
INSERT INTO "events" VALUES(3,1798584590945,'decision','r','u1',NULL,'refund','sha256:0f31a334968d24ffb6f7813fee77dad969834a8b43ffb63e2598b0bbb8d288cb','{"decision":"allow","call":"call_cc6b311d5065609f","arguments":{"order":"applied","amount":2,"X-Desk":"returns","notify":false}}');
INSERT INTO "events" VALUES(4,1798584590953,'outcome','r','u1',NULL,'refund','sha256:0f31a334968d24ffb6f7813fee77dad969834a8b43ffb63e2598b0bbb8d288cb','{"call":"call_cc6b311d5065609f","outcome":"unknown","status":500}');
INSERT INTO "events" VALUES(5,1798584590977,'resolved','r','u1',NULL,'refund','sha256:0f31a334968d24ffb6f7813fee77dad969834a8b43ffb63e2598b0bbb8d288cb','{"call":"call_cc6b311d5065609f","outcome":"applied","by":"lead","signed":true}');
INSERT INTO "events" VALUES(6,1798584590990,'decision','r','u1',NULL,'refund','sha256:a21558691d8a843b4fbdb3a0a9943fcd30ad3b1f6b9e37558dce186712239bb7','{"decision":"allow","call":"call_48241cf57585e406","arguments":{"order":"not-applied","amount":4,"X-Desk":"returns","notify":false}}');
INSERT INTO "events" VALUES(7,1798584591002,'outcome','r','u1',NULL,'refund','sha256:a21558691d8a843b4fbdb3a0a9943fcd30ad3b1f6b9e37558dce186712239bb7','{"call":"call_48241cf57585e406","outcome":"unknown","status":500}');
INSERT INTO "events" VALUES(8,1798584591027,'resolved','r','u1',NULL,'refund','sha256:a21558691d8a843b4fbdb3a0a9943fcd30ad3b1f6b9e37558dce186712239bb7','{"call":"call_48241cf57585e406","outcome":"not-applied","by":"lead","signed":true}');
INSERT INTO "events" VALUES(9,1798584591041,'decision','r','u1',NULL,'close','sha256:301e541f375afb7cd25e1b9b46b4a36751c299b3a584111060e2cb0f33f42e01','{"decision":"hold","reasons":[{"code":"approval-required","message":"every call to this tool needs approval"}],"approval":"apr_592f6efb35f9a297","arguments":{"order":"refused"}}');
INSERT INTO "events" VALUES(10,1798584591057,'denied','r','u1',NULL,'close','sha256:301e541f375afb7cd25e1b9b46b4a36751c299b3a584111060e2cb0f33f42e01','{"approval":"apr_592f6efb35f9a297","by":"lead","signed":true,"reason":"Not this week"}');
INSERT INTO "events" VALUES(11,1798584591073,'decision','r','u1',NULL,'refund','sha256:76bf0727e3b896aafc6a795390ddb0fc2af155ceb1f17f62281e3c7975691f3c','{"decision":"allow","call":"call_9c65db653d90e473","arguments":{"order":"cancelled","amount":3,"X-Desk":"returns","notify":false}}');
INSERT INTO "events" VALUES(12,1798584592081,'outcome','r','u1',NULL,'refund','sha256:76bf0727e3b896aafc6a795390ddb0fc2af155ceb1f17f62281e3c7975691f3c','{"call":"call_9c65db653d90e473","outcome":"answered","status":200}');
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
