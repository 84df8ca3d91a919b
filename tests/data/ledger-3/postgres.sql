-- A ledger of format 3, as `reach serve --http` wrote it under the settings in tests/cli/service/upgrade.rs.
CREATE TABLE public.amounts (
    sequence bigint NOT NULL,
    series text NOT NULL COLLATE pg_catalog."C",
    call text NOT NULL COLLATE pg_catalog."C",
    at bigint NOT NULL,
    amount text NOT NULL,
    running text NOT NULL
);
ALTER TABLE public.amounts ALTER COLUMN sequence ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.amounts_sequence_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.approvals (
    rowid bigint NOT NULL,
    id text NOT NULL COLLATE pg_catalog."C",
    state text NOT NULL COLLATE pg_catalog."C",
    route text NOT NULL,
    subject text,
    tenant text,
    tool text NOT NULL,
    action text NOT NULL COLLATE pg_catalog."C",
    upstream text NOT NULL,
    scope text NOT NULL,
    risk text,
    endpoint text NOT NULL,
    all_values text NOT NULL,
    supplied_values text NOT NULL,
    prompt text,
    preview text,
    created_at bigint NOT NULL,
    ttl_ms bigint NOT NULL,
    expires_at bigint NOT NULL,
    decided_by text,
    signature text,
    reason text,
    sameness text,
    approvers text,
    CONSTRAINT approvals_state_check CHECK ((state = ANY (ARRAY['pending'::text, 'approved'::text, 'denied'::text, 'used'::text, 'expired'::text])))
);
ALTER TABLE public.approvals ALTER COLUMN rowid ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.approvals_rowid_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.calls (
    rowid bigint NOT NULL,
    id text NOT NULL COLLATE pg_catalog."C",
    state text NOT NULL COLLATE pg_catalog."C",
    route text NOT NULL COLLATE pg_catalog."C",
    subject text COLLATE pg_catalog."C",
    tenant text COLLATE pg_catalog."C",
    tool text NOT NULL,
    action text NOT NULL,
    scope text,
    risk text,
    upstream text NOT NULL COLLATE pg_catalog."C",
    endpoint text NOT NULL COLLATE pg_catalog."C",
    sameness text NOT NULL COLLATE pg_catalog."C",
    is_write bigint NOT NULL,
    approval text,
    owner text NOT NULL,
    started_at bigint NOT NULL,
    deadline_at bigint NOT NULL,
    nth_on_route bigint NOT NULL,
    nth_to_endpoint bigint NOT NULL,
    preview text,
    applied_at bigint,
    delivery text,
    told_at bigint,
    resolved_by text,
    signature text,
    was_resolved_unsigned bigint DEFAULT 0 NOT NULL,
    notifies bigint NOT NULL,
    counts_ms bigint,
    CONSTRAINT calls_delivery_check CHECK ((delivery = ANY (ARRAY['pending'::text, 'done'::text, 'lost'::text]))),
    CONSTRAINT calls_state_check CHECK ((state = ANY (ARRAY['in-flight'::text, 'answered'::text, 'failed'::text, 'unknown'::text, 'applied'::text, 'not-applied'::text])))
);
ALTER TABLE public.calls ALTER COLUMN rowid ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.calls_rowid_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.events (
    sequence bigint NOT NULL,
    at bigint NOT NULL,
    event text NOT NULL,
    route text NOT NULL COLLATE pg_catalog."C",
    subject text COLLATE pg_catalog."C",
    tenant text COLLATE pg_catalog."C",
    tool text NOT NULL COLLATE pg_catalog."C",
    action text,
    scope text,
    risk text,
    detail text NOT NULL
);
ALTER TABLE public.events ALTER COLUMN sequence ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.events_sequence_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.gateways (
    id text NOT NULL,
    seen_at bigint NOT NULL
);
CREATE TABLE public.notices (
    id text NOT NULL COLLATE pg_catalog."C",
    kind text NOT NULL,
    about text NOT NULL,
    route text NOT NULL,
    tool text NOT NULL,
    created_at bigint NOT NULL,
    due_at bigint NOT NULL,
    tries bigint NOT NULL
);
CREATE TABLE public.reach_ledger (
    id text NOT NULL,
    format bigint NOT NULL
);
INSERT INTO public.amounts OVERRIDING SYSTEM VALUE VALUES (1, 'sha256:08fb076ac80238009f774198ac43458151c89a7c441590ce98fd33fdfb289eab', 'call_9fca7155264f9640', 1798686464598, '5', '5');
INSERT INTO public.amounts OVERRIDING SYSTEM VALUE VALUES (2, 'sha256:e3a3ab68757283db20787e1514ac7c2bb650072b831553d80afcfb4acad11f40', 'call_ad61b846b1f59a0a', 1798686464630, '99', '99');
INSERT INTO public.approvals OVERRIDING SYSTEM VALUE VALUES (1, 'apr_6da445415b739090', 'denied', 'support', 'refused', 'north', 'refund', 'sha256:456e143dad7e8865a35adc27b2eb1c48f3a1f0d4944e7b91d07502161833983a', 'http://127.0.0.1:46031/api', 'refund.create', 'high', 'POST /refunds', 'sha256:4d57d1ac374d39e719855fcf57ebbbb97432870e7ee7863a8f4ff42c4d0a839b', 'sha256:4d57d1ac374d39e719855fcf57ebbbb97432870e7ee7863a8f4ff42c4d0a839b', NULL, NULL, 1798686464656, 8639913600000, 10438600064668, 'lead', NULL, NULL, 'sha256:fced92d830a79c515353d9fd305154f8988c197d851294fd5991485fc323906e', '{}');
INSERT INTO public.approvals OVERRIDING SYSTEM VALUE VALUES (2, 'apr_1019141f07cd13ac', 'pending', 'support', 'waiting', 'north', 'refund', 'sha256:e71fe7f60dde72e10f067e81916fa5563d3a1c17fd6200a3fc4363e496517a74', 'http://127.0.0.1:46031/api', 'refund.create', 'high', 'POST /refunds', 'sha256:4d57d1ac374d39e719855fcf57ebbbb97432870e7ee7863a8f4ff42c4d0a839b', 'sha256:4d57d1ac374d39e719855fcf57ebbbb97432870e7ee7863a8f4ff42c4d0a839b', 'Refund 2500?', '{"prompt":"Refund 2500?","request":{"method":"POST","url":"http://127.0.0.1:46031/api/refunds","headers":{"accept":"*/*","content-type":"application/json","reach-subject":"waiting","reach-tenant":"north"},"body":{"amount":2500,"note":"dented lid"}},"reasons":[{"code":"condition-matched","message":"`amount > 1000` matches"},{"code":"total-exceeded","message":"`amount` would take its total above 100 per 99999d"}]}', 1798686464679, 8639913600000, 10438600064679, NULL, NULL, NULL, 'sha256:fced92d830a79c515353d9fd305154f8988c197d851294fd5991485fc323906e', '{}');
INSERT INTO public.calls OVERRIDING SYSTEM VALUE VALUES (1, 'call_9fca7155264f9640', 'unknown', 'support', 'unsure', 'north', 'refund', 'sha256:31413a7cf1f908b15faf9f29e5bd1575047f1795365be6bed1dcb70f1d275997', 'refund.create', 'high', 'http://127.0.0.1:46031/api', 'POST /refunds', 'sha256:a9553599801cb31e21f6f7502c32aca3bd6e01da41f6d9091460b134fdf7ba75', 1, NULL, 'gateway_68ff8479af842e1a', 1798686464598, 1798686524598, 1, 1, '{"arguments":{"amount":5},"idempotency_key":"c00ea837-7428-4067-862b-f294c720f191","sensitive":false}', NULL, NULL, NULL, NULL, NULL, 0, 1, 8639913600000);
INSERT INTO public.calls OVERRIDING SYSTEM VALUE VALUES (2, 'call_ad61b846b1f59a0a', 'answered', 'support', 'spender', 'north', 'refund', 'sha256:5173d2f65570f20e9bf19529125fd802707ea4d84c046f3e0211b301395bc54e', 'refund.create', 'high', 'http://127.0.0.1:46031/api', 'POST /refunds', 'sha256:9f8ff21be69125da7d3cc01f93c2556122c2dfd8b2e6a7475d31530e98f38998', 1, NULL, 'gateway_68ff8479af842e1a', 1798686464630, 1798686524630, 1, 1, NULL, 1798686464640, 'done', 1798686464647, NULL, NULL, 0, 1, 8639913600000);
INSERT INTO public.events OVERRIDING SYSTEM VALUE VALUES (1, 1798686464598, 'decision', 'support', 'unsure', 'north', 'refund', 'sha256:31413a7cf1f908b15faf9f29e5bd1575047f1795365be6bed1dcb70f1d275997', 'refund.create', 'high', '{"decision":"allow","call":"call_9fca7155264f9640","arguments":{"amount":5}}');
INSERT INTO public.events OVERRIDING SYSTEM VALUE VALUES (2, 1798686464617, 'outcome', 'support', 'unsure', 'north', 'refund', 'sha256:31413a7cf1f908b15faf9f29e5bd1575047f1795365be6bed1dcb70f1d275997', 'refund.create', 'high', '{"call":"call_9fca7155264f9640","outcome":"unknown","status":500}');
INSERT INTO public.events OVERRIDING SYSTEM VALUE VALUES (3, 1798686464630, 'decision', 'support', 'spender', 'north', 'refund', 'sha256:5173d2f65570f20e9bf19529125fd802707ea4d84c046f3e0211b301395bc54e', 'refund.create', 'high', '{"decision":"allow","call":"call_ad61b846b1f59a0a","arguments":{"amount":99}}');
INSERT INTO public.events OVERRIDING SYSTEM VALUE VALUES (4, 1798686464640, 'outcome', 'support', 'spender', 'north', 'refund', 'sha256:5173d2f65570f20e9bf19529125fd802707ea4d84c046f3e0211b301395bc54e', 'refund.create', 'high', '{"call":"call_ad61b846b1f59a0a","outcome":"answered","status":200}');
INSERT INTO public.events OVERRIDING SYSTEM VALUE VALUES (5, 1798686464656, 'decision', 'support', 'refused', 'north', 'refund', 'sha256:456e143dad7e8865a35adc27b2eb1c48f3a1f0d4944e7b91d07502161833983a', 'refund.create', 'high', '{"decision":"hold","reasons":[{"code":"condition-matched","message":"`amount > 1000` matches"},{"code":"total-exceeded","message":"`amount` would take its total above 100 per 99999d"}],"approval":"apr_6da445415b739090","arguments":{"amount":2500,"note":"dented lid"}}');
INSERT INTO public.events OVERRIDING SYSTEM VALUE VALUES (6, 1798686464668, 'denied', 'support', 'refused', 'north', 'refund', 'sha256:456e143dad7e8865a35adc27b2eb1c48f3a1f0d4944e7b91d07502161833983a', 'refund.create', 'high', '{"approval":"apr_6da445415b739090","by":"lead","signed":false}');
INSERT INTO public.events OVERRIDING SYSTEM VALUE VALUES (7, 1798686464679, 'decision', 'support', 'waiting', 'north', 'refund', 'sha256:e71fe7f60dde72e10f067e81916fa5563d3a1c17fd6200a3fc4363e496517a74', 'refund.create', 'high', '{"decision":"hold","reasons":[{"code":"condition-matched","message":"`amount > 1000` matches"},{"code":"total-exceeded","message":"`amount` would take its total above 100 per 99999d"}],"approval":"apr_1019141f07cd13ac","arguments":{"amount":2500,"note":"dented lid"}}');
INSERT INTO public.gateways VALUES ('gateway_68ff8479af842e1a', 1798686470583);
INSERT INTO public.notices VALUES ('msg_33e6a786b97ad266', 'outcome.unknown', 'call_9fca7155264f9640', 'support', 'refund', 1798686464617, 1798686477085, 2);
INSERT INTO public.notices VALUES ('msg_58aa0b8192dcbc3a', 'approval.requested', 'apr_6da445415b739090', 'support', 'refund', 1798686464656, 1798686477085, 2);
INSERT INTO public.notices VALUES ('msg_25f45a2408894fd8', 'approval.requested', 'apr_1019141f07cd13ac', 'support', 'refund', 1798686464679, 1798686477085, 2);
INSERT INTO public.reach_ledger VALUES ('ledger_9a197a5c2b59ce77', 3);
SELECT pg_catalog.setval('public.amounts_sequence_seq', 2, true);
SELECT pg_catalog.setval('public.approvals_rowid_seq', 2, true);
SELECT pg_catalog.setval('public.calls_rowid_seq', 2, true);
SELECT pg_catalog.setval('public.events_sequence_seq', 7, true);
ALTER TABLE ONLY public.amounts
    ADD CONSTRAINT amounts_pkey PRIMARY KEY (sequence);
ALTER TABLE ONLY public.approvals
    ADD CONSTRAINT approvals_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.calls
    ADD CONSTRAINT calls_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.events
    ADD CONSTRAINT events_pkey PRIMARY KEY (sequence);
ALTER TABLE ONLY public.gateways
    ADD CONSTRAINT gateways_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.notices
    ADD CONSTRAINT notices_pkey PRIMARY KEY (id);
CREATE INDEX amounts_by_call ON public.amounts USING btree (call);
CREATE INDEX amounts_by_series ON public.amounts USING btree (series, at, sequence);
CREATE INDEX approvals_by_action ON public.approvals USING btree (action, state);
CREATE INDEX approvals_by_state ON public.approvals USING btree (state, expires_at);
CREATE INDEX calls_applied ON public.calls USING btree (sameness, COALESCE(subject, ''::text), COALESCE(tenant, ''::text), applied_at) WHERE (applied_at IS NOT NULL);
CREATE INDEX calls_by_state ON public.calls USING btree (state, sameness);
CREATE INDEX calls_for_budget ON public.calls USING btree (route, COALESCE(subject, ''::text), COALESCE(tenant, ''::text), nth_on_route);
CREATE INDEX calls_for_rate_limit ON public.calls USING btree (endpoint, upstream, COALESCE(subject, ''::text), COALESCE(tenant, ''::text), nth_to_endpoint);
CREATE INDEX calls_undelivered ON public.calls USING btree (sameness, COALESCE(subject, ''::text), COALESCE(tenant, ''::text), applied_at) WHERE (delivery <> 'done'::text);
CREATE INDEX decisions_by_caller ON public.events USING btree (route, tool, COALESCE(subject, ''::text), COALESCE(tenant, ''::text), sequence) WHERE (event = 'decision'::text);
CREATE INDEX notices_by_time ON public.notices USING btree (due_at);
