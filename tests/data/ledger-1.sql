-- A dump of a format 1 ledger. Every later release must open it whole, so never edit it.
PRAGMA application_id = 1380270920;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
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
INSERT INTO "approvals" VALUES('apr_ad2fe039947e3fc7','used','customer-service','u1','north','createRefundRequest','sha256:cf530aa436c26e66d95b93144922284c22e5999164f869ad1e0164cda1f0982f','http://127.0.0.1:8787','refund.request.create','POST /refunds','sha256:49203782d9bf33431a8bfd3b41ff823fe7e82bb2f3654239c47c2515cc44e79e','sha256:e99d454a1e362a3902dfc49153f33624aff05ec4afdbacb736c82f1e473efc11',NULL,1798236825251,3153600000000,4951836825310,'lead',NULL);
INSERT INTO "approvals" VALUES('apr_1867f6276d060bfd','denied','customer-service','u1','north','cancelOrder','sha256:f8f03ce64da5c0fd19577e1f8041b827d455e232a3c1ab758272551398caefd7','http://127.0.0.1:8787','order.cancel','POST /orders/{}/cancellation','sha256:8ebe7a75a4223783e6147286c2b7ba5d2832f2798740445b0e5a4359282dee21','sha256:dff5cffc5dfdb321cd8d5878dac69821683d0656518cc634f9da480886033c6d',NULL,1798236825503,3153600000000,4951836825531,'lead',NULL);
INSERT INTO "approvals" VALUES('apr_90b64117e1e7cd0b','pending','customer-service','u1','north','cancelOrder','sha256:49985f8649ce157ed0667fc54e2ed7e7e67131f74e01909ef1f63bddcb73b05d','http://127.0.0.1:8787','order.cancel','POST /orders/{}/cancellation','sha256:8f988bd575df93bd0203854e2f277c03e7bc652805372c7793a35a1e48e0c7c5','sha256:b4740d90c3e3fd64c681bd4e94f200392da2a74e4512319983a12803386d7404','{"prompt":"Cancel order SO-1003?","request":{"method":"POST","url":"http://127.0.0.1:8787/orders/SO-1003/cancellation","headers":{"x-tenant-id":"north","reach-subject":"u1","reach-tenant":"north"},"body":null},"reasons":[{"code":"approval-required","message":"every call to this tool needs approval"},{"code":"scope-refused","message":"a person recently refused a call like this one"}]}',1798236825592,3153600000000,4951836825592,NULL,NULL);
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
INSERT INTO "calls" VALUES('call_4dcb9516dbfdd104','answered','customer-service','u1','north','createRefundRequest','sha256:cf530aa436c26e66d95b93144922284c22e5999164f869ad1e0164cda1f0982f','http://127.0.0.1:8787','POST /refunds','sha256:61e1a349bba1c234dcbc9d1b78fb66131171b768edcbdaf065f5f14fe628d01c',1,'apr_ad2fe039947e3fc7','gateway_5d5fc099b3ed2b46',1798236825401,1798236885401);
INSERT INTO "calls" VALUES('call_8d824ca2886783bc','unknown','customer-service','u1','north','createTicket','sha256:d6ff27adb39523b0f3c94961064411bf78a16285ae5552de3d69cfd256c6a3b2','http://127.0.0.1:8787','POST /tickets','sha256:6893133e82e070d7e912e5092a16a01590cebf8993429a9b53d5a70f8dec7d85',1,NULL,'gateway_d89730b1aa603a35',1798236825659,1798236855959);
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
INSERT INTO "events" VALUES(1,1798236825251,'decision','customer-service','u1','north','createRefundRequest','sha256:cf530aa436c26e66d95b93144922284c22e5999164f869ad1e0164cda1f0982f','{"decision":"hold","reasons":[{"code":"condition-matched","message":"`amount > 1000` matches: Above the limit for support"}],"approval":"apr_ad2fe039947e3fc7","arguments":{"order_id":"SO-1001","amount":2500,"reason":"damaged","X-Tenant-Id":"north"}}');
INSERT INTO "events" VALUES(2,1798236825310,'approved','customer-service','u1','north','createRefundRequest','sha256:cf530aa436c26e66d95b93144922284c22e5999164f869ad1e0164cda1f0982f','{"approval":"apr_ad2fe039947e3fc7","by":"lead","signed":false}');
INSERT INTO "events" VALUES(3,1798236825401,'decision','customer-service','u1','north','createRefundRequest','sha256:cf530aa436c26e66d95b93144922284c22e5999164f869ad1e0164cda1f0982f','{"decision":"allow","call":"call_4dcb9516dbfdd104","approval":"apr_ad2fe039947e3fc7","arguments":{"order_id":"SO-1001","amount":2500,"reason":"damaged","X-Tenant-Id":"north"}}');
INSERT INTO "events" VALUES(4,1798236825409,'outcome','customer-service','u1','north','createRefundRequest','sha256:cf530aa436c26e66d95b93144922284c22e5999164f869ad1e0164cda1f0982f','{"call":"call_4dcb9516dbfdd104","approval":"apr_ad2fe039947e3fc7","outcome":"answered","status":201}');
INSERT INTO "events" VALUES(5,1798236825503,'decision','customer-service','u1','north','cancelOrder','sha256:f8f03ce64da5c0fd19577e1f8041b827d455e232a3c1ab758272551398caefd7','{"decision":"hold","reasons":[{"code":"approval-required","message":"every call to this tool needs approval"}],"approval":"apr_1867f6276d060bfd","arguments":{"order_id":"SO-1002","X-Tenant-Id":"north"}}');
INSERT INTO "events" VALUES(6,1798236825531,'denied','customer-service','u1','north','cancelOrder','sha256:f8f03ce64da5c0fd19577e1f8041b827d455e232a3c1ab758272551398caefd7','{"approval":"apr_1867f6276d060bfd","by":"lead","signed":false}');
INSERT INTO "events" VALUES(7,1798236825592,'decision','customer-service','u1','north','cancelOrder','sha256:49985f8649ce157ed0667fc54e2ed7e7e67131f74e01909ef1f63bddcb73b05d','{"decision":"hold","reasons":[{"code":"approval-required","message":"every call to this tool needs approval"},{"code":"scope-refused","message":"a person recently refused a call like this one"}],"approval":"apr_90b64117e1e7cd0b","arguments":{"order_id":"SO-1003","X-Tenant-Id":"north"}}');
INSERT INTO "events" VALUES(8,1798236825659,'decision','customer-service','u1','north','createTicket','sha256:d6ff27adb39523b0f3c94961064411bf78a16285ae5552de3d69cfd256c6a3b2','{"decision":"allow","call":"call_8d824ca2886783bc","arguments":{"title":"Late","X-Tenant-Id":"north"}}');
INSERT INTO "events" VALUES(9,1798236825964,'outcome','customer-service','u1','north','createTicket','sha256:d6ff27adb39523b0f3c94961064411bf78a16285ae5552de3d69cfd256c6a3b2','{"call":"call_8d824ca2886783bc","outcome":"unknown"}');
INSERT INTO "events" VALUES(10,1798236826045,'decision','customer-service','u1','north','deleteOrder',NULL,'{"decision":"deny","reasons":[{"code":"unknown-tool","message":"there is no such tool"}]}');
CREATE INDEX approvals_by_state ON approvals (state, expires_at);
CREATE INDEX approvals_by_action ON approvals (action);
CREATE INDEX calls_by_state ON calls (state);
CREATE INDEX calls_for_budget ON calls (route, subject, tenant, started_at);
CREATE INDEX calls_for_rate_limit ON calls (endpoint, upstream, subject, tenant, started_at);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('events',10);
COMMIT;
