-- Written by reach 0.1.0 from the files beside it, so never edit it. Each call of calls.json was
-- refused for the subject `refused`, and left with an unknown outcome for the subject `unsure`.
-- The gateway was killed during the last one.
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
INSERT INTO "approvals" VALUES('apr_431e91c23cdbb035','denied','holding','refused','north','everyPlace','sha256:38192cc0c50d12b9b232f888fe6702380e55a64615dbb7ce60fa627661a54eb4','http://127.0.0.1:36143','thing.note','POST /things/{}/notes','sha256:6cc48295c20490a08c1ad95c2f58a9e73c72d2fe3689694bdbaa9da1482696be','sha256:e052d0cf90c61f622dd8661e777321a8288a58d1d5b9147477efe268a4646ffc',NULL,1798302398798,3153600000000,4951902398813,'lead',NULL);
INSERT INTO "approvals" VALUES('apr_84bbaad472e3648a','denied','holding','refused','north','judgedDefault','sha256:aee7fa9245847b8129c90ab31b03382be0502e62a0633134dabc022ef73ce43c','http://127.0.0.1:36143','thing.pay','POST /payments','sha256:414d6c10bea2493112979dda8bc4d6bab4e6c7e349a211d40d67dfd4f43f3a34','sha256:0bb335f4dfc23139fcf8fea4c007474a8bb136b3eb75de47f5d4dbffc8f03277',NULL,1798302398825,3153600000000,4951902398841,'lead',NULL);
INSERT INTO "approvals" VALUES('apr_d4466ae3462ff9f2','denied','holding','refused','north','wholeBody','sha256:433a59500dfef7dff1b62402e864d338a2f1e1e6a350e7d3d24a52bd2634c5d0','http://127.0.0.1:36143','thing.batch','POST /batches','sha256:da771066482e1238cfcc2fde7c6c186b3ba59fd3bae62b5a00c0a3b7866a3214','sha256:da771066482e1238cfcc2fde7c6c186b3ba59fd3bae62b5a00c0a3b7866a3214',NULL,1798302398851,3153600000000,4951902398865,'lead',NULL);
INSERT INTO "approvals" VALUES('apr_f25c4d0efb084037','denied','holding','refused','north','form','sha256:a08ab701798410308f03ffc2bbcfbd8e4c75fdb2f5363db36f10abaa9ae7e863','http://127.0.0.1:36143','thing.form','POST /forms','sha256:a82bc268ba71fbed4618faad1581e2b6d97f16f32b46bbbc834a28093612f401','sha256:6100067c644e1b51eb3f7e5420b629acff0da8e10b07beb5eb5e4daff345562a',NULL,1798302398874,3153600000000,4951902398892,'lead',NULL);
INSERT INTO "approvals" VALUES('apr_c3040b1827cdfa09','denied','holding','refused','north','noInputs','sha256:4c7864c0ad87093ea0eb76f8064b7d4076d47b7d68052ad11c2d4b3a4ef003be','http://127.0.0.1:36143','thing.restart','POST /restart','sha256:4f53cda18c2baa0c0354bb5f9a3ecbe5ed12ab4d8e11ba873c2f11161202b945','sha256:4f53cda18c2baa0c0354bb5f9a3ecbe5ed12ab4d8e11ba873c2f11161202b945',NULL,1798302398900,3153600000000,4951902398915,'lead',NULL);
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
INSERT INTO "calls" VALUES('call_4f6b6ff39372d670','unknown','sending','unsure','north','everyPlace','sha256:1e5c87b7395bfb592a83bb418056d37a76a7143a2d098464d563a289e53a1e9c','http://127.0.0.1:36143','POST /things/{}/notes','sha256:945dd2176172c6109e552d20e45f2bcaa9d498c99875585f8e93a3f8bcbf4ee5',1,NULL,'gateway_894d7a78616b1c79',1798302398962,1798302458962);
INSERT INTO "calls" VALUES('call_305e36803b32b19a','unknown','sending','unsure','north','judgedDefault','sha256:dbf30b21c262c021fa38cbf37cc4c079b09860cb65491de2a8f6360ce34b3e89','http://127.0.0.1:36143','POST /payments','sha256:21ee1c3a6b34d03456e0e57f0071a1d477ffc3c6db6020122a511ae3354d0bf7',1,NULL,'gateway_894d7a78616b1c79',1798302398976,1798302458976);
INSERT INTO "calls" VALUES('call_addacd4fa10254ec','unknown','sending','unsure','north','wholeBody','sha256:80b230169592b8963c1a1a79557e366f0bf06bfd3968a0d410868a8920a29ebe','http://127.0.0.1:36143','POST /batches','sha256:2ccf1cc5e156dac2979844cd532bdae166a576f4dac426f3f6745224d44eeece',1,NULL,'gateway_894d7a78616b1c79',1798302398986,1798302458986);
INSERT INTO "calls" VALUES('call_f298cc373033d428','unknown','sending','unsure','north','form','sha256:395bf3695a59dc494dd215c05d3070d62844464947702a1fc7285bf884510c62','http://127.0.0.1:36143','POST /forms','sha256:0bebf3f355c32ae76ea21422c91bcf1a99e7cc76d883f5a4d1bc50a15dbc8953',1,NULL,'gateway_894d7a78616b1c79',1798302398996,1798302458996);
INSERT INTO "calls" VALUES('call_a99a13aa2be2d1fc','in-flight','sending','unsure','north','noInputs','sha256:1140db6e004ca9565d98ecf9dc6451d7b871b2009dc3e8e1d069a057e7bd161e','http://127.0.0.1:36143','POST /restart','sha256:619388e7aade7c04abfd64ef9a9b645fb184849bd493979b40c1766b5f6caf4b',1,NULL,'gateway_894d7a78616b1c79',1798302399005,1798302459005);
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
INSERT INTO "events" VALUES(1,1798302398798,'decision','holding','refused','north','everyPlace','sha256:38192cc0c50d12b9b232f888fe6702380e55a64615dbb7ce60fa627661a54eb4','{"decision":"hold","reasons":[{"code":"risk-hold","message":"this route holds calls of medium risk"}],"approval":"apr_431e91c23cdbb035","arguments":{"thing-id":7,"filter_tags":["b","a"],"text":"订单","body_text":"Late","due":null,"price":{"net":true,"amount":2500.50},"X-Tenant-Id":"north","author":"refused"}}');
INSERT INTO "events" VALUES(2,1798302398813,'denied','holding','refused','north','everyPlace','sha256:38192cc0c50d12b9b232f888fe6702380e55a64615dbb7ce60fa627661a54eb4','{"approval":"apr_431e91c23cdbb035","by":"lead","signed":false}');
INSERT INTO "events" VALUES(3,1798302398825,'decision','holding','refused','north','judgedDefault','sha256:aee7fa9245847b8129c90ab31b03382be0502e62a0633134dabc022ef73ce43c','{"decision":"hold","reasons":[{"code":"risk-hold","message":"this route holds calls of medium risk"}],"approval":"apr_84bbaad472e3648a","arguments":{"to":"ACCOUNT-ONE","amount":5}}');
INSERT INTO "events" VALUES(4,1798302398841,'denied','holding','refused','north','judgedDefault','sha256:aee7fa9245847b8129c90ab31b03382be0502e62a0633134dabc022ef73ce43c','{"approval":"apr_84bbaad472e3648a","by":"lead","signed":false}');
INSERT INTO "events" VALUES(5,1798302398851,'decision','holding','refused','north','wholeBody','sha256:433a59500dfef7dff1b62402e864d338a2f1e1e6a350e7d3d24a52bd2634c5d0','{"decision":"hold","reasons":[{"code":"risk-hold","message":"this route holds calls of medium risk"}],"approval":"apr_d4466ae3462ff9f2","arguments":{"body":[{"n":1.0},{"n":1e+2}]}}');
INSERT INTO "events" VALUES(6,1798302398865,'denied','holding','refused','north','wholeBody','sha256:433a59500dfef7dff1b62402e864d338a2f1e1e6a350e7d3d24a52bd2634c5d0','{"approval":"apr_d4466ae3462ff9f2","by":"lead","signed":false}');
INSERT INTO "events" VALUES(7,1798302398874,'decision','holding','refused','north','form','sha256:a08ab701798410308f03ffc2bbcfbd8e4c75fdb2f5363db36f10abaa9ae7e863','{"decision":"hold","reasons":[{"code":"risk-hold","message":"this route holds calls of medium risk"}],"approval":"apr_f25c4d0efb084037","arguments":{"name":"a b&c","tenant_id":"north"}}');
INSERT INTO "events" VALUES(8,1798302398892,'denied','holding','refused','north','form','sha256:a08ab701798410308f03ffc2bbcfbd8e4c75fdb2f5363db36f10abaa9ae7e863','{"approval":"apr_f25c4d0efb084037","by":"lead","signed":false}');
INSERT INTO "events" VALUES(9,1798302398900,'decision','holding','refused','north','noInputs','sha256:4c7864c0ad87093ea0eb76f8064b7d4076d47b7d68052ad11c2d4b3a4ef003be','{"decision":"hold","reasons":[{"code":"risk-hold","message":"this route holds calls of medium risk"}],"approval":"apr_c3040b1827cdfa09","arguments":{}}');
INSERT INTO "events" VALUES(10,1798302398915,'denied','holding','refused','north','noInputs','sha256:4c7864c0ad87093ea0eb76f8064b7d4076d47b7d68052ad11c2d4b3a4ef003be','{"approval":"apr_c3040b1827cdfa09","by":"lead","signed":false}');
INSERT INTO "events" VALUES(11,1798302398962,'decision','sending','unsure','north','everyPlace','sha256:1e5c87b7395bfb592a83bb418056d37a76a7143a2d098464d563a289e53a1e9c','{"decision":"allow","call":"call_4f6b6ff39372d670","arguments":{"thing-id":7,"filter_tags":["b","a"],"text":"订单","body_text":"Late","due":null,"price":{"net":true,"amount":2500.50},"X-Tenant-Id":"north","author":"unsure"}}');
INSERT INTO "events" VALUES(12,1798302398969,'outcome','sending','unsure','north','everyPlace','sha256:1e5c87b7395bfb592a83bb418056d37a76a7143a2d098464d563a289e53a1e9c','{"call":"call_4f6b6ff39372d670","outcome":"unknown"}');
INSERT INTO "events" VALUES(13,1798302398976,'decision','sending','unsure','north','judgedDefault','sha256:dbf30b21c262c021fa38cbf37cc4c079b09860cb65491de2a8f6360ce34b3e89','{"decision":"allow","call":"call_305e36803b32b19a","arguments":{"to":"ACCOUNT-ONE","amount":5}}');
INSERT INTO "events" VALUES(14,1798302398980,'outcome','sending','unsure','north','judgedDefault','sha256:dbf30b21c262c021fa38cbf37cc4c079b09860cb65491de2a8f6360ce34b3e89','{"call":"call_305e36803b32b19a","outcome":"unknown"}');
INSERT INTO "events" VALUES(15,1798302398986,'decision','sending','unsure','north','wholeBody','sha256:80b230169592b8963c1a1a79557e366f0bf06bfd3968a0d410868a8920a29ebe','{"decision":"allow","call":"call_addacd4fa10254ec","arguments":{"body":[{"n":1.0},{"n":1e+2}]}}');
INSERT INTO "events" VALUES(16,1798302398990,'outcome','sending','unsure','north','wholeBody','sha256:80b230169592b8963c1a1a79557e366f0bf06bfd3968a0d410868a8920a29ebe','{"call":"call_addacd4fa10254ec","outcome":"unknown"}');
INSERT INTO "events" VALUES(17,1798302398996,'decision','sending','unsure','north','form','sha256:395bf3695a59dc494dd215c05d3070d62844464947702a1fc7285bf884510c62','{"decision":"allow","call":"call_f298cc373033d428","arguments":{"name":"a b&c","tenant_id":"north"}}');
INSERT INTO "events" VALUES(18,1798302399000,'outcome','sending','unsure','north','form','sha256:395bf3695a59dc494dd215c05d3070d62844464947702a1fc7285bf884510c62','{"call":"call_f298cc373033d428","outcome":"unknown"}');
INSERT INTO "events" VALUES(19,1798302399005,'decision','sending','unsure','north','noInputs','sha256:1140db6e004ca9565d98ecf9dc6451d7b871b2009dc3e8e1d069a057e7bd161e','{"decision":"allow","call":"call_a99a13aa2be2d1fc","arguments":{}}');
CREATE INDEX approvals_by_state ON approvals (state, expires_at);
CREATE INDEX approvals_by_action ON approvals (action);
CREATE INDEX calls_by_state ON calls (state);
CREATE INDEX calls_for_budget ON calls (route, subject, tenant, started_at);
CREATE INDEX calls_for_rate_limit ON calls (endpoint, upstream, subject, tenant, started_at);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('events',19);
COMMIT;
