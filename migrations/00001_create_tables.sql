-- +goose Up

-- There are no foreign keys: they would cost a quarter of the dispatch rate, and
-- only Belfry writes here. Ids are COLLATE "C", so that they sort as Go sorts them.
--
-- Every key holds the tenant, but the column that differs most leads. That halves the
-- comparisons, and a planner that expects a small tenant cannot choose to read all of it.
-- Some predicates hold for every row, and only keep other queries off their index.

-- The one clock of all processes. Test helpers replace it to move time.
CREATE FUNCTION belfry.now() RETURNS timestamptz
LANGUAGE sql STABLE PARALLEL SAFE
RETURN statement_timestamp();

-- Each migration raises this. It is here as well as in the migration tool's table,
-- so that a module can check it whichever tool the host uses.
CREATE FUNCTION belfry.schema_version() RETURNS integer LANGUAGE sql STABLE RETURN 1;

-- Dispatchers hold this advisory lock shared while they claim, and an erasure holds it alone.
-- Tenants share 256 keys, so that a batch cannot fill the server's lock table.
CREATE FUNCTION belfry.tenant_lock(tenant_id text) RETURNS bigint
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN hashtextextended('belfry.tenant', 0) # (hashtext(tenant_id) & 255);

-- Wakes dispatchers at the commit: never (0), unless another open transaction will (1),
-- or always (2). NOTIFY holds a lock on the whole server while it commits, so at 1 the
-- host's transactions never queue for it behind each other. It is always true.
CREATE FUNCTION belfry.wake(urgency integer) RETURNS boolean LANGUAGE sql VOLATILE
RETURN CASE
    WHEN urgency = 0 THEN true
    WHEN pg_try_advisory_xact_lock(hashtext('belfry.wake'), 0) OR urgency = 2 THEN pg_notify('belfry_events', '') IS NOT NULL
    ELSE true
END;

CREATE SEQUENCE belfry.event_id;

-- Never updated, so a duplicate emit waits for nobody but its twin.
CREATE TABLE belfry.event (
    id           bigint NOT NULL DEFAULT nextval('belfry.event_id'),
    created_at   timestamptz NOT NULL DEFAULT belfry.now(),
    not_before   timestamptz,
    tenant_id    text COLLATE "C" NOT NULL,
    event_type   text COLLATE "C" NOT NULL,
    source_type  text COLLATE "C" NOT NULL,
    source_id    text COLLATE "C" NOT NULL,
    payload_hash bytea NOT NULL,
    parents      text NOT NULL, -- a JSON array, or ''; a copy from the payload that SQL can parse
    destinations text NOT NULL, -- a JSON array, or ''
    trace_parent text NOT NULL, -- the W3C trace context of the emit, or ''
    payload      text NOT NULL, -- not jsonb, which reorders keys and refuses \u0000
    PRIMARY KEY (tenant_id, id)
);

CREATE UNIQUE INDEX event_identity ON belfry.event (source_id, source_type, tenant_id, event_type, payload_hash)
    WHERE source_type IS NOT NULL;

-- +goose StatementBegin
DO $$
BEGIN
    ALTER TABLE belfry.event ALTER COLUMN payload SET COMPRESSION lz4;
EXCEPTION WHEN feature_not_supported THEN
    NULL; -- a server built without lz4 keeps its slower default
END
$$;
-- +goose StatementEnd

-- The events that are not DISPATCHED. A new row has no due_at. After that, due_at
-- is the end of its lease, its next attempt or its notBefore; or when it ended.
CREATE TABLE belfry.event_queue (
    event_id       bigint NOT NULL,
    due_at         timestamptz,
    lease          bigint, -- the fencing token of whoever holds it
    payload_bytes  integer NOT NULL,
    attempts       integer NOT NULL DEFAULT 0,
    tenant_id      text COLLATE "C" NOT NULL,
    status         text NOT NULL DEFAULT 'PENDING', -- or FAILED, CANCELLED
    resume_after   text NOT NULL DEFAULT '', -- the last user of the chunks already written
    error_code     text NOT NULL DEFAULT '',
    error_message  text NOT NULL DEFAULT '',
    retracted_from text[], -- users who must not get it
    PRIMARY KEY (event_id, tenant_id)
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 10000, vacuum_truncate = false);

CREATE INDEX event_queue_new ON belfry.event_queue (tenant_id, event_id) WHERE due_at IS NULL;
CREATE INDEX event_queue_due ON belfry.event_queue (status, due_at) WHERE due_at IS NOT NULL;

-- Finds events by parent. An event's first claim fills it, to spare the emit.
CREATE TABLE belfry.event_parent (
    event_id    bigint NOT NULL,
    tenant_id   text COLLATE "C" NOT NULL,
    source_type text COLLATE "C" NOT NULL,
    source_id   text COLLATE "C" NOT NULL,
    PRIMARY KEY (source_id, source_type, tenant_id, event_id)
);

-- An event in words, rendered once so that it outlives changes to the catalog.
CREATE TABLE belfry.event_content (
    event_id   bigint NOT NULL,
    audience   smallint NOT NULL, -- a catalog.Audience: what to ask Access before each send
    tenant_id  text COLLATE "C" NOT NULL,
    actor_id   text NOT NULL,
    actor_name text NOT NULL,
    texts      text NOT NULL, -- a JSON object by language tag; '' is the default
    PRIMARY KEY (event_id, tenant_id)
);

CREATE TABLE belfry.subscription (
    subscribed_at timestamptz, -- null if the user has only muted the source
    muted         boolean NOT NULL DEFAULT false,
    tenant_id     text COLLATE "C" NOT NULL,
    source_type   text COLLATE "C" NOT NULL,
    source_id     text COLLATE "C" NOT NULL,
    user_id       text COLLATE "C" NOT NULL,
    PRIMARY KEY (source_id, source_type, tenant_id, user_id) INCLUDE (muted)
);

CREATE INDEX subscription_user ON belfry.subscription (user_id, tenant_id, source_type, source_id)
    WHERE subscribed_at IS NOT NULL OR muted;

CREATE TABLE belfry.preference (
    tenant_id text COLLATE "C" NOT NULL,
    user_id   text COLLATE "C" NOT NULL,
    settings  text NOT NULL, -- JSON
    PRIMARY KEY (user_id, tenant_id)
);

-- One row for everybody that an event was considered for. state is 0 unseen,
-- 1 seen or 2 read, plus 4 if archived; or 8, withheld for the reason in code.
CREATE TABLE belfry.notification (
    event_id   bigint NOT NULL,
    arrived_at timestamptz NOT NULL, -- its place in the inbox; in the future while snoozed
    xact       xid8 NOT NULL DEFAULT pg_current_xact_id(), -- who put it there,
    written_at timestamptz NOT NULL DEFAULT belfry.now(), -- and when
    source_key bigint NOT NULL, -- a hash of the source, to filter and group without a join
    state      smallint NOT NULL,
    tenant_id  text COLLATE "C" NOT NULL,
    user_id    text COLLATE "C" NOT NULL,
    category   text NOT NULL,
    reason     text NOT NULL,
    code       text NOT NULL,
    PRIMARY KEY (event_id, user_id, tenant_id)
);

-- Serves every list and count, one range for each state. Queries that want it say "state < 8".
CREATE INDEX notification_inbox ON belfry.notification (user_id, tenant_id, state, arrived_at, event_id)
    WHERE state < 8;
CREATE INDEX notification_withheld ON belfry.notification (user_id, tenant_id, event_id) WHERE state = 8;

-- Whether a notification was there at a time, whose snapshot had this xmax and these
-- running transactions. Transaction ids mean nothing after a restore, so the time
-- decides all but the last minute, which no dispatcher's transaction outlasts.
CREATE FUNCTION belfry.was_there(xact xid8, written_at timestamptz, as_of timestamptz, xmax bigint, running bigint[])
RETURNS boolean LANGUAGE sql STABLE
RETURN written_at <= as_of AND (
    as_of - written_at > interval '1 minute'
    OR xact::text::bigint < xmax AND xact::text::bigint <> ALL (running)
    OR xact >= pg_snapshot_xmax(pg_current_snapshot())); -- visible, yet from the future: restored

-- One event owed to one user, or to one destination, over one outside channel.
-- It is WAITING until it is SEALED into a message, SUPPRESSED or CANCELLED.
CREATE TABLE belfry.delivery (
    event_id   bigint NOT NULL,
    queued_at  timestamptz NOT NULL,
    due_at     timestamptz, -- set only while it waits for a time
    message_id uuid,
    hinted     boolean NOT NULL, -- a mute does not stop it
    tenant_id  text COLLATE "C" NOT NULL,
    user_id    text COLLATE "C" NOT NULL, -- '' for a destination
    channel    text COLLATE "C" NOT NULL,
    address    text COLLATE "C" NOT NULL, -- '' for a user
    group_key  text COLLATE "C" NOT NULL, -- '' leaves alone
    category   text NOT NULL,
    reason     text NOT NULL,
    status     text NOT NULL,
    code       text NOT NULL,
    PRIMARY KEY (event_id, user_id, channel, address, tenant_id)
) WITH (autovacuum_vacuum_scale_factor = 0.02);

CREATE INDEX delivery_now ON belfry.delivery (channel, tenant_id, event_id)
    WHERE status = 'WAITING' AND due_at IS NULL;
CREATE INDEX delivery_due ON belfry.delivery (channel, due_at) WHERE status = 'WAITING' AND due_at IS NOT NULL;
CREATE INDEX delivery_group ON belfry.delivery (user_id, tenant_id, channel, group_key, due_at)
    WHERE due_at IS NOT NULL;

-- What an adapter is asked to send. Its id and members are fixed when it is created.
CREATE TABLE belfry.message (
    id            uuid NOT NULL,
    created_at    timestamptz NOT NULL,
    due_at        timestamptz NOT NULL, -- the end of its lease or its next attempt; or when it ended
    lease         bigint, -- the fencing token of whoever holds it
    attempts      integer NOT NULL DEFAULT 0,
    quiet         boolean NOT NULL DEFAULT false, -- it waits for the user's quiet hours or pause
    tenant_id     text COLLATE "C" NOT NULL,
    user_id       text COLLATE "C" NOT NULL,
    channel       text COLLATE "C" NOT NULL,
    address       text COLLATE "C" NOT NULL,
    status        text NOT NULL, -- PENDING, SENT, SUPPRESSED or FAILED
    error_code    text NOT NULL,
    error_message text NOT NULL DEFAULT '',
    event_ids     bigint[] NOT NULL,
    PRIMARY KEY (id, tenant_id)
) WITH (autovacuum_vacuum_scale_factor = 0.02);

CREATE INDEX message_due ON belfry.message (channel, due_at) WHERE status = 'PENDING';
CREATE INDEX message_failed ON belfry.message (tenant_id, due_at) WHERE status = 'FAILED';
CREATE INDEX message_user ON belfry.message (user_id, tenant_id, channel, created_at) WHERE user_id <> '';
