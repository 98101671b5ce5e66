SELECT pg_catalog.set_config('search_path', '', false);
CREATE FUNCTION public.refuse_change() RETURNS trigger
    LANGUAGE plpgsql
    AS $$ BEGIN RAISE EXCEPTION 'this table can only be added to'; END $$;
CREATE TABLE public.alembic_version (
    version_num character varying(32) NOT NULL
);
CREATE TABLE public.audit (
    key bigint NOT NULL,
    "time" timestamp without time zone NOT NULL,
    "user" text NOT NULL,
    address text NOT NULL,
    action text NOT NULL,
    subject text NOT NULL,
    detail text NOT NULL
);
CREATE SEQUENCE public.audit_key_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.audit_key_seq OWNED BY public.audit.key;
CREATE TABLE public.evidence_checkpoints (
    table_id character varying(64) NOT NULL,
    journal character varying(64) NOT NULL,
    record bigint NOT NULL,
    received bigint NOT NULL,
    checkpoint text NOT NULL
);
CREATE TABLE public.evidence_files (
    table_id character varying(64) NOT NULL,
    journal character varying(64) NOT NULL,
    round integer NOT NULL,
    name character varying(128) NOT NULL,
    sha256 character varying(64) NOT NULL,
    received bigint NOT NULL,
    expired bigint
);
CREATE TABLE public.evidence_holds (
    table_id character varying(64) NOT NULL,
    journal character varying(64) NOT NULL,
    round integer NOT NULL,
    held boolean NOT NULL,
    command text NOT NULL
);
CREATE TABLE public.evidence_keys (
    table_id character varying(64) NOT NULL,
    journal character varying(64) NOT NULL,
    key character varying(64) NOT NULL
);
CREATE TABLE public.evidence_logins (
    table_id character varying(64) NOT NULL,
    digest character varying(64) NOT NULL
);
CREATE TABLE public.evidence_reads (
    table_id character varying(64) NOT NULL,
    journal character varying(64) NOT NULL,
    round integer NOT NULL,
    reads text NOT NULL
);
CREATE TABLE public.evidence_requests (
    table_id character varying(64) NOT NULL,
    journal character varying(64) NOT NULL,
    round integer NOT NULL,
    asked bigint NOT NULL
);
CREATE TABLE public.identity (
    hub character varying(64) NOT NULL,
    secret character varying(64) NOT NULL
);
CREATE TABLE public.incidents (
    first bigint NOT NULL,
    message bigint NOT NULL,
    withdrawal bigint,
    ended bigint,
    remark bigint,
    table_id character varying(64) NOT NULL,
    journal character varying(64) NOT NULL,
    round integer NOT NULL,
    id character varying(128) NOT NULL,
    "time" timestamp without time zone NOT NULL,
    received timestamp without time zone NOT NULL,
    type character varying(16) NOT NULL,
    review character varying(16) NOT NULL,
    code character varying(64) NOT NULL,
    dealer text
);
CREATE TABLE public.messages (
    key bigint NOT NULL,
    table_id character varying(64) NOT NULL,
    journal character varying(64) NOT NULL,
    topic character varying(16) NOT NULL,
    seq integer NOT NULL,
    round integer,
    received timestamp without time zone NOT NULL,
    payload text NOT NULL
);
CREATE SEQUENCE public.messages_key_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.messages_key_seq OWNED BY public.messages.key;
CREATE TABLE public.remarks (
    key bigint NOT NULL,
    table_id character varying(64) NOT NULL,
    journal character varying(64) NOT NULL,
    round integer NOT NULL,
    "time" timestamp without time zone NOT NULL,
    "user" text NOT NULL,
    text text NOT NULL,
    kind character varying(16) NOT NULL,
    alert character varying(128)
);
CREATE SEQUENCE public.remarks_key_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.remarks_key_seq OWNED BY public.remarks.key;
CREATE TABLE public.rounds (
    message bigint NOT NULL,
    table_id character varying(64) NOT NULL,
    journal character varying(64) NOT NULL,
    round integer NOT NULL,
    "time" timestamp without time zone NOT NULL,
    verdict character varying(16) NOT NULL,
    dealer text,
    game text,
    faces text NOT NULL
);
CREATE TABLE public.sessions (
    digest character varying(64) NOT NULL,
    "user" character varying(64) NOT NULL,
    expires timestamp without time zone NOT NULL
);
CREATE TABLE public.set_aside (
    key bigint NOT NULL,
    received timestamp without time zone NOT NULL,
    topic text NOT NULL,
    reason text NOT NULL,
    payload bytea NOT NULL
);
CREATE SEQUENCE public.set_aside_key_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.set_aside_key_seq OWNED BY public.set_aside.key;
CREATE TABLE public.tables (
    table_id character varying(64) NOT NULL,
    name text NOT NULL,
    retired boolean NOT NULL
);
CREATE TABLE public.users (
    name character varying(64) NOT NULL,
    role character varying(16) NOT NULL,
    password text NOT NULL,
    enabled boolean NOT NULL
);
ALTER TABLE ONLY public.audit ALTER COLUMN key SET DEFAULT nextval('public.audit_key_seq'::regclass);
ALTER TABLE ONLY public.messages ALTER COLUMN key SET DEFAULT nextval('public.messages_key_seq'::regclass);
ALTER TABLE ONLY public.remarks ALTER COLUMN key SET DEFAULT nextval('public.remarks_key_seq'::regclass);
ALTER TABLE ONLY public.set_aside ALTER COLUMN key SET DEFAULT nextval('public.set_aside_key_seq'::regclass);
INSERT INTO public.alembic_version VALUES ('v1');
INSERT INTO public.audit VALUES (1, '2026-12-26 20:36:58.447093', 'test', '', 'add login', 'display', 'display');
INSERT INTO public.audit VALUES (2, '2026-12-26 20:36:58.479041', 'test', '', 'add login', 'pit', 'pit');
INSERT INTO public.audit VALUES (3, '2026-12-26 20:36:58.508991', 'test', '', 'add login', 'surveillance', 'surveillance');
INSERT INTO public.audit VALUES (4, '2026-12-26 20:36:58.539227', 'test', '', 'add login', 'administrator', 'administrator');
INSERT INTO public.audit VALUES (5, '2026-12-26 20:36:58.698763', 'surveillance', '127.0.0.1', 'sign in', '', '');
INSERT INTO public.audit VALUES (6, '2026-12-26 20:36:58.743939', 'pit', '127.0.0.1', 'sign in', '', '');
INSERT INTO public.audit VALUES (7, '2026-12-26 20:36:59.240351', 'pit', '127.0.0.1', 'dismissed', 't1/j/3', 'Seen.');
INSERT INTO public.audit VALUES (8, '2026-12-26 20:36:59.255536', 'pit', '127.0.0.1', 'confirmed', 't1/j/2', 'Seen.');
INSERT INTO public.audit VALUES (9, '2026-12-26 20:36:59.27131', 'pit', '127.0.0.1', 'passed', 't2/j/1', 'Seen.');
INSERT INTO public.audit VALUES (10, '2026-12-26 20:36:59.286169', 'surveillance', '127.0.0.1', 'note', 't1/j/2', 'Box 1 was paid.');
INSERT INTO public.audit VALUES (11, '2026-12-26 20:36:59.308555', 'surveillance', '127.0.0.1', 'place hold', 't1/j/2', 'A dispute.');
INSERT INTO public.evidence_holds VALUES ('t1', 'j', 2, true, '{"version":1,"table":"t1","time":"2026-12-26T20:36:59.310100Z","type":"hold","journal":"j","round":2,"held":true,"by":"surveillance","reason":"A dispute."}');
INSERT INTO public.identity VALUES ('0f7f1b5d93704d30962890f36015ab45', 'c1bcdef5af16ff4ee125d094c748a9becbeada13f5b5f6cf776b47d73d688c66');
INSERT INTO public.incidents VALUES (4, 4, NULL, 5, 1, 't1', 'j', 3, 'alerts-2', '2026-03-01 20:03:00', '2026-12-26 20:36:58.936421', 'finding', 'dismissed', 'dealer_stood_on_soft_17', 'Zoë');
INSERT INTO public.incidents VALUES (2, 2, NULL, 3, 2, 't1', 'j', 2, 'alerts-1', '2026-03-01 20:02:00', '2026-12-26 20:36:58.83427', 'finding', 'confirmed', 'dealer_stood_on_soft_17', 'Zoë');
INSERT INTO public.incidents VALUES (6, 6, NULL, 7, 3, 't2', 'j', 1, 'alerts-1', '2026-03-01 20:01:00', '2026-12-26 20:36:59.023473', 'finding', 'passed', 'dealer_stood_on_soft_17', NULL);
INSERT INTO public.messages VALUES (1, 't1', 'j', 'events', 1, 1, '2026-12-26 20:36:58.795537', '{"version":1,"table":"t1","time":"2026-03-01T20:01:00Z","id":"events-1","journal":"j","seq":1,"type":"round_ended","round":1,"report":{"dealer":["KD","8S"],"boxes":[{"box":1,"hands":[{"cards":["TS","9H"],"total":19,"doubled":false,"surrendered":false,"outcome":"win"}],"net":1}],"round":1,"verdict":"clean","reason":null,"findings":[],"dealer_total":18},"moves":[{"move":"1:TS","time":"2026-03-01T20:00:55Z","at":1.0},{"move":"D:KD","time":"2026-03-01T20:00:56Z","at":2.0},{"move":"1:9H","time":"2026-03-01T20:00:57Z","at":3.0},{"move":"D:??","time":"2026-03-01T20:00:58Z","at":4.0},{"move":"D:show:8S","time":"2026-03-01T20:00:59Z","at":5.0}],"dealer_name":"Zoë","duration":6.0,"shoe_reads":[],"gaps":[]}');
INSERT INTO public.messages VALUES (2, 't1', 'j', 'alerts', 1, 2, '2026-12-26 20:36:58.83427', '{"version":1,"table":"t1","time":"2026-03-01T20:02:00Z","id":"alerts-1","journal":"j","seq":1,"type":"finding","round":2,"finding":{"code":"dealer_stood_on_soft_17","message":"Dealer stood on 6♦ A♠; this table hits soft 17.","severity":"major","box":null,"card":"AS","favoured":null,"remedy":"The supervisor rules.","against_dealer":true},"view":{"dealer":["6D","AS"],"boxes":[{"box":1,"hands":[{"cards":["TS","8H"],"total":18,"doubled":false,"surrendered":false,"outcome":null}],"net":null}],"dealer_total":17},"replaces":null,"dealer_name":"Zoë","at":null}');
INSERT INTO public.messages VALUES (3, 't1', 'j', 'events', 2, 2, '2026-12-26 20:36:58.895063', '{"version":1,"table":"t1","time":"2026-03-01T20:02:00Z","id":"events-2","journal":"j","seq":2,"type":"round_ended","round":2,"report":{"dealer":["6D","AS"],"boxes":[{"box":1,"hands":[{"cards":["TS","8H"],"total":18,"doubled":false,"surrendered":false,"outcome":null}],"net":null}],"round":2,"verdict":"error","reason":null,"findings":[{"code":"dealer_stood_on_soft_17","message":"Dealer stood on 6♦ A♠; this table hits soft 17.","severity":"major","box":null,"card":"AS","favoured":null,"remedy":"The supervisor rules.","against_dealer":true}],"dealer_total":17},"moves":[{"move":"1:TS","time":"2026-03-01T20:01:55Z","at":1.0},{"move":"D:6D","time":"2026-03-01T20:01:56Z","at":2.0},{"move":"1:8H","time":"2026-03-01T20:01:57Z","at":3.0},{"move":"D:??","time":"2026-03-01T20:01:58Z","at":4.0},{"move":"D:show:AS","time":"2026-03-01T20:01:59Z","at":5.0}],"dealer_name":"Zoë","duration":6.0,"shoe_reads":[],"gaps":[]}');
INSERT INTO public.messages VALUES (4, 't1', 'j', 'alerts', 2, 3, '2026-12-26 20:36:58.936421', '{"version":1,"table":"t1","time":"2026-03-01T20:03:00Z","id":"alerts-2","journal":"j","seq":2,"type":"finding","round":3,"finding":{"code":"dealer_stood_on_soft_17","message":"Dealer stood on 6♦ A♠; this table hits soft 17.","severity":"major","box":null,"card":"AS","favoured":null,"remedy":"The supervisor rules.","against_dealer":true},"view":{"dealer":["6D","AS"],"boxes":[{"box":1,"hands":[{"cards":["TS","8H"],"total":18,"doubled":false,"surrendered":false,"outcome":null}],"net":null}],"dealer_total":17},"replaces":null,"dealer_name":"Zoë","at":null}');
INSERT INTO public.messages VALUES (5, 't1', 'j', 'events', 3, 3, '2026-12-26 20:36:58.998656', '{"version":1,"table":"t1","time":"2026-03-01T20:03:00Z","id":"events-3","journal":"j","seq":3,"type":"round_ended","round":3,"report":{"dealer":["6D","AS"],"boxes":[{"box":1,"hands":[{"cards":["TS","8H"],"total":18,"doubled":false,"surrendered":false,"outcome":null}],"net":null}],"round":3,"verdict":"error","reason":null,"findings":[{"code":"dealer_stood_on_soft_17","message":"Dealer stood on 6♦ A♠; this table hits soft 17.","severity":"major","box":null,"card":"AS","favoured":null,"remedy":"The supervisor rules.","against_dealer":true}],"dealer_total":17},"moves":[{"move":"1:TS","time":"2026-03-01T20:02:55Z","at":1.0},{"move":"D:6D","time":"2026-03-01T20:02:56Z","at":2.0},{"move":"1:8H","time":"2026-03-01T20:02:57Z","at":3.0},{"move":"D:??","time":"2026-03-01T20:02:58Z","at":4.0},{"move":"D:show:AS","time":"2026-03-01T20:02:59Z","at":5.0}],"dealer_name":"Zoë","duration":6.0,"shoe_reads":[],"gaps":[]}');
INSERT INTO public.messages VALUES (6, 't2', 'j', 'alerts', 1, 1, '2026-12-26 20:36:59.023473', '{"version":1,"table":"t2","time":"2026-03-01T20:01:00Z","id":"alerts-1","journal":"j","seq":1,"type":"finding","round":1,"finding":{"code":"dealer_stood_on_soft_17","message":"Dealer stood on 6♦ A♠; this table hits soft 17.","severity":"major","box":null,"card":"AS","favoured":null,"remedy":"The supervisor rules.","against_dealer":true},"view":{"dealer":["6D","AS"],"boxes":[{"box":1,"hands":[{"cards":["TS","8H"],"total":18,"doubled":false,"surrendered":false,"outcome":null}],"net":null}],"dealer_total":17},"replaces":null,"dealer_name":null,"at":null}');
INSERT INTO public.messages VALUES (7, 't2', 'j', 'events', 1, 1, '2026-12-26 20:36:59.081291', '{"version":1,"table":"t2","time":"2026-03-01T20:01:00Z","id":"events-1","journal":"j","seq":1,"type":"round_ended","round":1,"report":{"dealer":["6D","AS"],"boxes":[{"box":1,"hands":[{"cards":["TS","8H"],"total":18,"doubled":false,"surrendered":false,"outcome":null}],"net":null}],"round":1,"verdict":"error","reason":null,"findings":[{"code":"dealer_stood_on_soft_17","message":"Dealer stood on 6♦ A♠; this table hits soft 17.","severity":"major","box":null,"card":"AS","favoured":null,"remedy":"The supervisor rules.","against_dealer":true}],"dealer_total":17},"moves":[{"move":"1:TS","time":"2026-03-01T20:00:55Z","at":1.0},{"move":"D:6D","time":"2026-03-01T20:00:56Z","at":2.0},{"move":"1:8H","time":"2026-03-01T20:00:57Z","at":3.0},{"move":"D:??","time":"2026-03-01T20:00:58Z","at":4.0},{"move":"D:show:AS","time":"2026-03-01T20:00:59Z","at":5.0}],"dealer_name":null,"duration":6.0,"shoe_reads":[],"gaps":[]}');
INSERT INTO public.messages VALUES (8, 't2', 'j', 'events', 2, 2, '2026-12-26 20:36:59.137911', '{"version":1,"table":"t2","time":"2026-03-01T20:02:00Z","id":"events-2","journal":"j","seq":2,"type":"round_ended","round":2,"report":{"dealer":["KD","??"],"boxes":[{"box":1,"hands":[{"cards":["TS","9H"],"total":19,"doubled":false,"surrendered":false,"outcome":null}],"net":null}],"round":2,"verdict":"unverified","reason":"A card that was never seen decides the result of box 1.","findings":[],"dealer_total":null},"moves":[{"move":"1:TS","time":"2026-03-01T20:01:56Z","at":1.0},{"move":"D:KD","time":"2026-03-01T20:01:57Z","at":2.0},{"move":"1:9H","time":"2026-03-01T20:01:58Z","at":3.0},{"move":"D:??","time":"2026-03-01T20:01:59Z","at":4.0}],"dealer_name":null,"duration":5.0,"shoe_reads":[],"gaps":[]}');
INSERT INTO public.remarks VALUES (1, 't1', 'j', 3, '2026-12-26 20:36:59.238146', 'pit', 'Seen.', 'dismissed', 'alerts-2');
INSERT INTO public.remarks VALUES (2, 't1', 'j', 2, '2026-12-26 20:36:59.254733', 'pit', 'Seen.', 'confirmed', 'alerts-1');
INSERT INTO public.remarks VALUES (3, 't2', 'j', 1, '2026-12-26 20:36:59.270283', 'pit', 'Seen.', 'passed', 'alerts-1');
INSERT INTO public.remarks VALUES (4, 't1', 'j', 2, '2026-12-26 20:36:59.285229', 'surveillance', 'Box 1 was paid.', 'note', NULL);
INSERT INTO public.rounds VALUES (1, 't1', 'j', 1, '2026-03-01 20:01:00', 'clean', 'Zoë', 'us-shoe', '8S9HKDTS');
INSERT INTO public.rounds VALUES (3, 't1', 'j', 2, '2026-03-01 20:02:00', 'error', 'Zoë', 'us-shoe', '6D8HASTS');
INSERT INTO public.rounds VALUES (5, 't1', 'j', 3, '2026-03-01 20:03:00', 'error', 'Zoë', 'us-shoe', '6D8HASTS');
INSERT INTO public.rounds VALUES (7, 't2', 'j', 1, '2026-03-01 20:01:00', 'error', NULL, 'us-shoe', '6D8HASTS');
INSERT INTO public.rounds VALUES (8, 't2', 'j', 2, '2026-03-01 20:02:00', 'unverified', NULL, 'us-shoe', '9HKDTS');
INSERT INTO public.sessions VALUES ('f0fb4b33d4856fa15858367fc98779378781337379e454e0f2a86532d1307f8f', 'surveillance', '2026-12-27 08:36:58.694269');
INSERT INTO public.sessions VALUES ('c4ef055a5d7c695d0a0577d0143b9a1cc0ec1c143d4687bf3b26bee801daca48', 'pit', '2026-12-27 08:36:58.741564');
INSERT INTO public.tables VALUES ('t1', 'Blackjack 1', false);
INSERT INTO public.tables VALUES ('t2', 't2', false);
INSERT INTO public.users VALUES ('display', 'display', '$argon2id$v=19$m=19456,t=2,p=1$hYaCfxWnqWMVqPWZ7hCNdg$MX12v37JUCyM4DCcqZXqk0Pr0VRiPYdJb6tTaGBfpOQ', true);
INSERT INTO public.users VALUES ('pit', 'pit', '$argon2id$v=19$m=19456,t=2,p=1$gDxqirW/YK2/Dfn544JKqw$bDkMNZMVlZ2t05xl7CYTEX7GlZiaz+jRrYdD3HHiGCg', true);
INSERT INTO public.users VALUES ('surveillance', 'surveillance', '$argon2id$v=19$m=19456,t=2,p=1$z0Yx1JjhDySm0L4qlBTrjA$2Zi93CX9V0q3JEuaKAIH12LIqGaQCiuESgsL/UyDUTU', true);
INSERT INTO public.users VALUES ('administrator', 'administrator', '$argon2id$v=19$m=19456,t=2,p=1$W7pK4l9cZunuCYFauU4IPg$FdZC8hx05ebdf4NUqYiMvvHRTTq2RHSgeDA6dIVYFM4', true);
SELECT pg_catalog.setval('public.audit_key_seq', 11, true);
SELECT pg_catalog.setval('public.messages_key_seq', 8, true);
SELECT pg_catalog.setval('public.remarks_key_seq', 4, true);
SELECT pg_catalog.setval('public.set_aside_key_seq', 1, false);
ALTER TABLE ONLY public.alembic_version
    ADD CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num);
ALTER TABLE ONLY public.audit
    ADD CONSTRAINT audit_pkey PRIMARY KEY (key);
ALTER TABLE ONLY public.evidence_checkpoints
    ADD CONSTRAINT evidence_checkpoints_pkey PRIMARY KEY (table_id, journal, record);
ALTER TABLE ONLY public.evidence_files
    ADD CONSTRAINT evidence_files_pkey PRIMARY KEY (table_id, journal, round, name);
ALTER TABLE ONLY public.evidence_holds
    ADD CONSTRAINT evidence_holds_pkey PRIMARY KEY (table_id, journal, round);
ALTER TABLE ONLY public.evidence_keys
    ADD CONSTRAINT evidence_keys_pkey PRIMARY KEY (table_id, journal);
ALTER TABLE ONLY public.evidence_logins
    ADD CONSTRAINT evidence_logins_pkey PRIMARY KEY (table_id);
ALTER TABLE ONLY public.evidence_reads
    ADD CONSTRAINT evidence_reads_pkey PRIMARY KEY (table_id, journal, round);
ALTER TABLE ONLY public.evidence_requests
    ADD CONSTRAINT evidence_requests_pkey PRIMARY KEY (table_id, journal, round);
ALTER TABLE ONLY public.identity
    ADD CONSTRAINT identity_pkey PRIMARY KEY (hub);
ALTER TABLE ONLY public.incidents
    ADD CONSTRAINT incidents_pkey PRIMARY KEY (first);
ALTER TABLE ONLY public.messages
    ADD CONSTRAINT messages_pkey PRIMARY KEY (key);
ALTER TABLE ONLY public.remarks
    ADD CONSTRAINT remarks_pkey PRIMARY KEY (key);
ALTER TABLE ONLY public.rounds
    ADD CONSTRAINT rounds_pkey PRIMARY KEY (message);
ALTER TABLE ONLY public.sessions
    ADD CONSTRAINT sessions_pkey PRIMARY KEY (digest);
ALTER TABLE ONLY public.set_aside
    ADD CONSTRAINT set_aside_pkey PRIMARY KEY (key);
ALTER TABLE ONLY public.tables
    ADD CONSTRAINT tables_pkey PRIMARY KEY (table_id);
ALTER TABLE ONLY public.users
    ADD CONSTRAINT users_pkey PRIMARY KEY (name);
CREATE INDEX audit_by_user ON public.audit USING btree ("user", key);
CREATE INDEX evidence_files_by_age ON public.evidence_files USING btree (expired, received);
CREATE INDEX evidence_files_by_name ON public.evidence_files USING btree (table_id, name);
CREATE INDEX incidents_by_end ON public.incidents USING btree (ended);
CREATE INDEX incidents_by_review ON public.incidents USING btree (review, type, withdrawal);
CREATE INDEX incidents_by_round ON public.incidents USING btree (table_id, journal, round);
CREATE INDEX incidents_by_time ON public.incidents USING btree ("time", first);
CREATE INDEX messages_by_round ON public.messages USING btree (table_id, journal, round);
CREATE UNIQUE INDEX messages_once ON public.messages USING btree (table_id, journal, topic, seq);
CREATE INDEX remarks_by_round ON public.remarks USING btree (table_id, journal, round);
CREATE INDEX rounds_by_dealer ON public.rounds USING btree (dealer, "time");
CREATE INDEX rounds_by_table ON public.rounds USING btree (table_id, "time");
CREATE INDEX rounds_by_time ON public.rounds USING btree ("time", message, verdict, faces);
CREATE TRIGGER audit_no_delete BEFORE DELETE ON public.audit FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_change();
CREATE TRIGGER audit_no_truncate BEFORE TRUNCATE ON public.audit FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_change();
CREATE TRIGGER audit_no_update BEFORE UPDATE ON public.audit FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_change();
CREATE TRIGGER remarks_no_delete BEFORE DELETE ON public.remarks FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_change();
CREATE TRIGGER remarks_no_truncate BEFORE TRUNCATE ON public.remarks FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_change();
CREATE TRIGGER remarks_no_update BEFORE UPDATE ON public.remarks FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_change();
ALTER TABLE ONLY public.rounds
    ADD CONSTRAINT rounds_message_fkey FOREIGN KEY (message) REFERENCES public.messages(key);
ALTER TABLE ONLY public.sessions
    ADD CONSTRAINT sessions_user_fkey FOREIGN KEY ("user") REFERENCES public.users(name);
