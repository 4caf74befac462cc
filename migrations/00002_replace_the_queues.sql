-- +goose Up

-- This migration is short, since emits wait for it. It puts empty queues in the place
-- of release 1's, and the next one fills them. docs/architecture.md has the state tables.
--
-- Release 1 can emit into the new event_queue. It cannot claim, cancel or retract, because
-- no due_at is a time any more, and it cannot list, because was_there has another name.

-- An emit queues behind a lock request, so each request gives up quickly and is made again.
-- The first lock blocks no emit, and waits long enough to make autovacuum step aside.
-- +goose StatementBegin
DO $$
BEGIN
    LOCK belfry.event, belfry.event_content, belfry.event_queue, belfry.subscription, belfry.preference, belfry.delivery, belfry.message
        IN SHARE UPDATE EXCLUSIVE MODE;
    SET LOCAL lock_timeout = '150ms';
    LOOP
        BEGIN
            LOCK belfry.event, belfry.event_content, belfry.event_queue, belfry.subscription, belfry.preference, belfry.delivery, belfry.message;
            RETURN;
        EXCEPTION WHEN lock_not_available THEN
            PERFORM pg_sleep(0.5);
        END;
    END LOOP;
END
$$;
-- +goose StatementEnd

DROP INDEX belfry.event_queue_new, belfry.event_queue_due, belfry.delivery_now, belfry.delivery_due, belfry.delivery_group,
    belfry.message_due, belfry.message_failed, belfry.message_user;
ALTER INDEX belfry.event_queue_pkey RENAME TO old_event_queue_pkey;
ALTER INDEX belfry.delivery_pkey RENAME TO old_delivery_pkey;
ALTER INDEX belfry.message_pkey RENAME TO old_message_pkey;
ALTER TABLE belfry.event_queue RENAME TO old_event_queue;
ALTER TABLE belfry.delivery RENAME TO old_delivery;
ALTER TABLE belfry.message RENAME TO old_message;
ALTER FUNCTION belfry.was_there RENAME TO existed_at;
DROP FUNCTION belfry.tenant_lock;

-- Long texts are compressed as they are dispatched, and lz4 takes a fraction of the time.
-- +goose StatementBegin
DO $$
BEGIN
    ALTER TABLE belfry.event_content ALTER COLUMN texts SET COMPRESSION lz4;
EXCEPTION WHEN feature_not_supported THEN
    NULL; -- a server built without lz4 keeps its slower default
END
$$;
-- +goose StatementEnd

-- Tools that move a database carry over the sequences that a column owns.
ALTER SEQUENCE belfry.event_id OWNED BY belfry.event.id;

-- Release 1 left the payload's keys groups, guests, tag and moved free, so in version 1 they mean nothing.
ALTER TABLE belfry.event ADD COLUMN version smallint NOT NULL DEFAULT 1, ADD COLUMN expires_at timestamptz;

ALTER TABLE belfry.event_content ADD COLUMN sensitive boolean NOT NULL DEFAULT false, ADD COLUMN expires_at timestamptz;

-- Events, decisions, subscriptions and preferences take their numbers from one sequence.
-- A decision covers the rows whose number is lower than its own. A follow and a mute share a row, and each has its number.
ALTER TABLE belfry.subscription ADD COLUMN sequence_number bigint NOT NULL DEFAULT 0, ADD COLUMN mute_number bigint;
ALTER TABLE belfry.subscription ALTER COLUMN sequence_number SET DEFAULT nextval('belfry.event_id');
ALTER TABLE belfry.preference ADD COLUMN sequence_number bigint NOT NULL DEFAULT 0;
ALTER TABLE belfry.preference ALTER COLUMN sequence_number SET DEFAULT nextval('belfry.event_id');

-- Wakes the executors at the commit: never (0), unless another open transaction will (1), or
-- always (2). NOTIFY locks the whole server while it commits, so at 1 callers never queue
-- for it. A prepared transaction may not NOTIFY, so where those are allowed none is sent.
CREATE OR REPLACE FUNCTION belfry.wake(urgency integer) RETURNS boolean LANGUAGE sql VOLATILE
RETURN CASE
    WHEN urgency = 0 OR current_setting('max_prepared_transactions') <> '0' THEN true
    WHEN pg_try_advisory_xact_lock(hashtext('belfry.wake'), 0) OR urgency = 2 THEN pg_notify('belfry_events', '') IS NOT NULL
    ELSE true
END;

-- A line is one tenant's work in one lane of one channel. Each queue is indexed by its name.
-- Were these three columns compared one by one, the planner could choose a primary key
-- that holds one of them while a queue is empty, and keep that plan when it is full.
CREATE FUNCTION belfry.line(channel text, lane text, tenant_id text) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN (lane || ':' || length(channel)::text || ':' || channel || tenant_id) COLLATE "C";

-- The four queues below share these columns:
--
--   status       PENDING while there is something to do
--   lane         why it is in the queue
--   ready_at     the earliest time of the next attempt
--   due_since    when it first fell due, or was replayed
--   lease        the fencing token of the worker that holds it
--   lease_until  when another worker may take it over
--   attempts     counted when it is claimed
--
-- No index holds a lease, and pages are left half empty, so that a claim writes no index entry.
-- A scan cannot mark a merged index entry as dead, so the _ready indexes merge none.

-- The events that are not DISPATCHED.
CREATE TABLE belfry.event_queue (
    event_id       bigint NOT NULL,
    ready_at       timestamptz NOT NULL DEFAULT belfry.now(),
    due_since      timestamptz NOT NULL DEFAULT belfry.now(),
    lease          bigint,
    lease_until    timestamptz,
    ended_at       timestamptz,
    payload_bytes  integer NOT NULL,
    attempts       integer NOT NULL DEFAULT 0,
    tenant_id      text COLLATE "C" NOT NULL,
    status         text NOT NULL DEFAULT 'PENDING', -- or FAILED, CANCELLED
    lane           text COLLATE "C" NOT NULL DEFAULT 'new', -- or timed, chunk, retry
    step           integer NOT NULL DEFAULT 0, -- of an event with groups: its hints, each group, then its followers
    resume_after   text NOT NULL DEFAULT '', -- the last hint or follower of the chunks already written
    group_cursor   bytea NOT NULL DEFAULT '', -- where Members goes on
    group_reads    integer NOT NULL DEFAULT 0, -- how much of that group has been read
    error_code     text NOT NULL DEFAULT '',
    error_message  text NOT NULL DEFAULT '',
    retracted_from text[], -- users who must not get it
    due_at         boolean, -- always null: release 1 names it when an emit is a duplicate
    PRIMARY KEY (event_id, tenant_id)
) WITH (fillfactor = 45, autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 10000, vacuum_truncate = false);

CREATE INDEX event_queue_ready ON belfry.event_queue (belfry.line('', lane, tenant_id), ready_at, event_id) WHERE status = 'PENDING';
CREATE INDEX event_queue_failed ON belfry.event_queue (ended_at) WHERE status = 'FAILED';
CREATE INDEX event_queue_cancelled ON belfry.event_queue (ended_at) WHERE status = 'CANCELLED';

-- One event for one recipient on one outside channel. The recipient is a user (address is ''),
-- one of a user's devices (address is its id), or an address with no user (user_id is '').
-- Only a delivery that waits for a time is PENDING here. Any other starts IN_MESSAGE.
CREATE TABLE belfry.delivery (
    event_id      bigint NOT NULL,
    queued_at     timestamptz,
    ready_at      timestamptz,
    ended_at      timestamptz,
    message_id    uuid,
    attempts      integer NOT NULL DEFAULT 0, -- of its message, once that has ended
    hinted        boolean NOT NULL, -- no mute stops it
    locked        boolean NOT NULL, -- no preference stops it
    tenant_id     text COLLATE "C" NOT NULL,
    user_id       text COLLATE "C" NOT NULL,
    channel       text COLLATE "C" NOT NULL,
    address       text COLLATE "C" NOT NULL,
    status        text NOT NULL, -- PENDING, IN_MESSAGE, SENT, SUPPRESSED or CANCELLED
    lane          text COLLATE "C", -- urgent or timed
    group_key     text COLLATE "C" NOT NULL, -- deliveries that share one leave together; '' leaves alone
    category      text NOT NULL,
    reason        text NOT NULL,
    code          text NOT NULL DEFAULT '', -- why it was suppressed or cancelled
    error_code    text NOT NULL DEFAULT '', -- the last failed attempt of a message that was then sent
    error_message text NOT NULL DEFAULT '',
    sent_to       text NOT NULL DEFAULT '', -- the address that the directory gave
    PRIMARY KEY (event_id, user_id, channel, address, tenant_id)
) WITH (autovacuum_vacuum_scale_factor = 0.02);

CREATE INDEX delivery_ready ON belfry.delivery (belfry.line(channel, lane, tenant_id), ready_at)
    WITH (deduplicate_items = off) WHERE status = 'PENDING';
-- Only a PENDING row has a queued_at. Saying so, and not naming the status, keeps claims off this index.
CREATE INDEX delivery_group ON belfry.delivery (user_id, tenant_id, channel, group_key, ready_at) WHERE queued_at IS NOT NULL;

-- What an adapter is still to send. A message that is sent, or has nothing left to
-- send, is deleted, and its deliveries keep the outcome.
CREATE TABLE belfry.message (
    id            uuid NOT NULL,
    ready_at      timestamptz NOT NULL DEFAULT belfry.now(),
    due_since     timestamptz NOT NULL DEFAULT belfry.now(),
    lease         bigint,
    lease_until   timestamptz,
    ended_at      timestamptz,
    attempts      integer NOT NULL DEFAULT 0,
    urgent        boolean NOT NULL,
    tenant_id     text COLLATE "C" NOT NULL,
    user_id       text COLLATE "C" NOT NULL,
    channel       text COLLATE "C" NOT NULL,
    address       text COLLATE "C" NOT NULL,
    status        text NOT NULL DEFAULT 'PENDING', -- or FAILED
    lane          text COLLATE "C" NOT NULL, -- urgent, new, timed or retry
    waits_for     text NOT NULL DEFAULT '', -- what set ready_at: back-off, address or user
    error_code    text NOT NULL DEFAULT '',
    error_message text NOT NULL DEFAULT '',
    event_ids     bigint[] NOT NULL, -- of its deliveries
    categories    text[] NOT NULL, -- a process that does not know them all leaves it alone
    PRIMARY KEY (id, tenant_id)
) WITH (fillfactor = 45, autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 10000, vacuum_truncate = false);

CREATE INDEX message_ready ON belfry.message (belfry.line(channel, lane, tenant_id), ready_at)
    WITH (deduplicate_items = off) WHERE status = 'PENDING';
-- Leaves out the bulk of messages, which go to a user and never wait.
CREATE INDEX message_recipient ON belfry.message (user_id, address, tenant_id, channel) WHERE user_id = '' OR waits_for <> '';
CREATE INDEX message_failed ON belfry.message (tenant_id, ended_at) WHERE status = 'FAILED';

-- An erasure reads the errors, which may quote an address.
CREATE INDEX message_error ON belfry.message (tenant_id, id) WHERE error_message <> '';
CREATE INDEX delivery_error ON belfry.delivery (tenant_id, event_id, user_id, channel, address) WHERE error_message <> '';

-- What a caller has decided, for as long as the rows that it covers are not all changed yet.
-- The erasure of a guest has no user. Its source_type is 'guest' and its source_id '', which matches no source.
CREATE TABLE belfry.decision (
    id            bigint NOT NULL DEFAULT nextval('belfry.event_id'),
    ready_at      timestamptz NOT NULL DEFAULT belfry.now(),
    due_since     timestamptz NOT NULL DEFAULT belfry.now(),
    lease         bigint,
    lease_until   timestamptz,
    source_key    bigint NOT NULL DEFAULT 0, -- as in notification
    attempts      integer NOT NULL DEFAULT 0,
    tenant_id     text COLLATE "C" NOT NULL,
    status        text NOT NULL DEFAULT 'PENDING',
    lane          text COLLATE "C" NOT NULL DEFAULT 'new', -- or retry
    error_code    text NOT NULL DEFAULT '',
    error_message text NOT NULL DEFAULT '',
    kind          text COLLATE "C" NOT NULL, -- CANCEL, RETRACT, UNFOLLOW, ERASE or RESCHEDULE
    source_type   text COLLATE "C" NOT NULL, -- in this column and the next four, '' covers all
    source_id     text COLLATE "C" NOT NULL,
    event_type    text COLLATE "C" NOT NULL,
    tag           text COLLATE "C" NOT NULL,
    user_id       text COLLATE "C" NOT NULL,
    details       text NOT NULL, -- JSON: what an erasure looks for
    PRIMARY KEY (tenant_id, source_id, source_type, user_id, id)
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 1000, vacuum_truncate = false);

CREATE INDEX decision_ready ON belfry.decision (belfry.line('', lane, tenant_id), ready_at) WHERE status = 'PENDING';

-- The events that have a tag and are not retracted. The emit fills it.
CREATE TABLE belfry.event_tag (
    event_id    bigint NOT NULL,
    cancelled   boolean NOT NULL DEFAULT false,
    tenant_id   text COLLATE "C" NOT NULL,
    source_type text COLLATE "C" NOT NULL,
    source_id   text COLLATE "C" NOT NULL,
    tag         text COLLATE "C" NOT NULL,
    PRIMARY KEY (event_id, tenant_id)
);

-- "tag <> ''" is always true. It makes the index partial, so that only queries which repeat it can be planned on it.
CREATE INDEX event_tag_source ON belfry.event_tag (source_id, source_type, tenant_id, tag, event_id) WHERE tag <> '';

-- The latest replacement of each tag, with the hash of the payload as its caller sent it.
CREATE TABLE belfry.replacement (
    event_id     bigint NOT NULL,
    tenant_id    text COLLATE "C" NOT NULL,
    source_type  text COLLATE "C" NOT NULL,
    source_id    text COLLATE "C" NOT NULL,
    tag          text COLLATE "C" NOT NULL,
    payload_hash bytea NOT NULL,
    PRIMARY KEY (source_id, source_type, tenant_id, tag)
);

-- The parents of each event that says its source has moved. The emit fills it.
CREATE TABLE belfry.move (
    event_id    bigint NOT NULL,
    position    integer NOT NULL,
    tenant_id   text COLLATE "C" NOT NULL,
    source_type text COLLATE "C" NOT NULL,
    source_id   text COLLATE "C" NOT NULL,
    parent_type text COLLATE "C" NOT NULL,
    parent_id   text COLLATE "C" NOT NULL,
    PRIMARY KEY (source_id, source_type, tenant_id, event_id, position)
);

CREATE INDEX move_parent ON belfry.move (parent_id, parent_type, tenant_id, event_id) WHERE parent_id <> '';

-- An event's parents once the moves of its source up to a number are counted. Each move replaces the parents of the types that it has.
-- +goose StatementBegin
CREATE FUNCTION belfry.moved_parents(for_tenant text, of_type text, of_id text, for_event bigint, parents text, before_number bigint)
RETURNS text LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (
        WITH own AS (
            SELECT p.value ->> 'sourceType' AS type, p.value ->> 'sourceId' AS id, p.place
            FROM jsonb_array_elements(nullif(parents, '')::jsonb) WITH ORDINALITY p (value, place)
        ), moved AS (
            SELECT r.type, r.id, r.position FROM (
                SELECT m.parent_type AS type, m.parent_id AS id, m.position, rank() OVER (PARTITION BY m.parent_type ORDER BY m.event_id DESC) AS age
                FROM belfry.move m
                WHERE m.source_id = of_id AND m.source_type = of_type AND m.tenant_id = for_tenant AND m.event_id > for_event AND m.event_id < before_number
            ) r WHERE r.age = 1
        )
        SELECT coalesce(json_agg(json_build_object('sourceType', a.type, 'sourceId', a.id) ORDER BY a.place NULLS LAST, a.position)::text, '')
        FROM (SELECT o.type, o.id, o.place, 0 AS position FROM own o WHERE o.type NOT IN (SELECT m.type FROM moved m)
              UNION ALL
              SELECT m.type, m.id, (SELECT min(o.place) FROM own o WHERE o.type = m.type), m.position FROM moved m) a);
END
$$;
-- +goose StatementEnd

-- An event's parents as of a number. Few sources have moved, so it asks that first.
-- +goose StatementBegin
CREATE FUNCTION belfry.parents_as_of(for_tenant text, of_type text, of_id text, for_event bigint, own_parents text, before_number bigint)
RETURNS TABLE (parents text) LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN EXISTS (
        SELECT FROM belfry.move m WHERE m.source_id = of_id AND m.source_type = of_type AND m.tenant_id = for_tenant AND m.event_id > for_event OFFSET 0)
    THEN belfry.moved_parents(for_tenant, of_type, of_id, for_event, own_parents, before_number) ELSE own_parents END
$$;
-- +goose StatementEnd

-- A source that the host has refused a user, with the inbox items that are hidden for it and the states that they had.
CREATE TABLE belfry.hidden_source (
    asked_at    timestamptz NOT NULL,
    tenant_id   text COLLATE "C" NOT NULL,
    user_id     text COLLATE "C" NOT NULL,
    source_type text COLLATE "C" NOT NULL,
    source_id   text COLLATE "C" NOT NULL,
    event_ids   bigint[] NOT NULL,
    states      smallint[] NOT NULL,
    PRIMARY KEY (user_id, tenant_id, source_type, source_id)
);

CREATE INDEX hidden_source_due ON belfry.hidden_source (user_id, tenant_id, asked_at) WHERE asked_at IS NOT NULL;
CREATE INDEX hidden_source_source ON belfry.hidden_source (source_id, source_type, tenant_id) WHERE source_id <> '';

-- The events that an erasure has still to rewrite.
CREATE TABLE belfry.event_to_erase (
    event_id    bigint NOT NULL,
    decision_id bigint NOT NULL,
    tenant_id   text COLLATE "C" NOT NULL,
    PRIMARY KEY (tenant_id, event_id, decision_id)
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 10000, vacuum_truncate = false);

-- A tenant's channel on which sends have failed since the latest success.
CREATE TABLE belfry.channel_failure (
    since         timestamptz NOT NULL,
    latest_at     timestamptz NOT NULL,
    next_probe_at timestamptz, -- set once the channel is held
    rejections    integer NOT NULL, -- how many of the failures were permanent
    tenant_id     text COLLATE "C" NOT NULL,
    channel       text COLLATE "C" NOT NULL,
    error_message text NOT NULL,
    recipients    bigint[] NOT NULL, -- the recipient_key of the latest retryable failures, newest first
    PRIMARY KEY (tenant_id, channel)
);

-- A user's devices count as one recipient, so that no user can put a channel on hold.
CREATE FUNCTION belfry.recipient_key(user_id text, address text) RETURNS bigint
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN hashtextextended(CASE user_id WHEN '' THEN address ELSE '' END, hashtext(user_id));

-- An address that has asked for a pause, or is gone.
CREATE TABLE belfry.address_hold (
    address_key   bigint NOT NULL, -- a hash, since an address may be long or secret
    held_until    timestamptz NOT NULL,
    gone          boolean NOT NULL,
    tenant_id     text COLLATE "C" NOT NULL,
    channel       text COLLATE "C" NOT NULL,
    error_message text NOT NULL,
    PRIMARY KEY (tenant_id, channel, address_key)
);

-- An address that a user has registered, such as a push token. It is a secret, so deliveries and messages name the device by its id.
CREATE TABLE belfry.device (
    created_at      timestamptz NOT NULL DEFAULT belfry.now(),
    registered_at   timestamptz NOT NULL DEFAULT belfry.now(), -- the latest time
    sequence_number bigint NOT NULL DEFAULT nextval('belfry.event_id'),
    id              text COLLATE "C" NOT NULL DEFAULT gen_random_uuid()::text,
    tenant_id       text COLLATE "C" NOT NULL,
    user_id         text COLLATE "C" NOT NULL,
    channel         text COLLATE "C" NOT NULL,
    name            text NOT NULL,
    address_hash    bytea NOT NULL, -- an address may be too long for an index
    address         text NOT NULL,
    PRIMARY KEY (address_hash, tenant_id, channel)
);

CREATE INDEX device_user ON belfry.device (user_id, tenant_id);

-- Why an address gets no more messages.
CREATE TABLE belfry.suppression (
    created_at timestamptz NOT NULL DEFAULT belfry.now(),
    tenant_id  text COLLATE "C" NOT NULL,
    address    text COLLATE "C" NOT NULL,
    channel    text COLLATE "C" NOT NULL,
    kind       text COLLATE "C" NOT NULL, -- bounced, complained or stopped
    category   text COLLATE "C" NOT NULL, -- what a guest has stopped; '' for the other kinds
    PRIMARY KEY (tenant_id, address, channel, kind, category)
);

-- What a tenant has set for all its users. It is read beside their preferences, and never copied into them.
CREATE TABLE belfry.tenant_defaults (
    tenant_id text COLLATE "C" PRIMARY KEY,
    settings  text NOT NULL -- JSON
);

-- An address that was erased lately, so that a late bounce does not store it again.
CREATE TABLE belfry.erased_address (
    erased_at    timestamptz NOT NULL DEFAULT belfry.now(),
    address_hash integer NOT NULL, -- so short that countless addresses share it
    tenant_id    text COLLATE "C" NOT NULL,
    PRIMARY KEY (tenant_id, address_hash)
);

-- The latest sends to a place whose service takes only so many. Tenants that post to one place share its row.
CREATE TABLE belfry.pace (
    place_hash bytea PRIMARY KEY, -- of a URL, which is a secret
    sent_ats   timestamptz[] NOT NULL -- newest first
);

-- How far upkeep has looked for events that were dispatched before their type became Sensitive.
CREATE TABLE belfry.secret_search (
    after_id     bigint NOT NULL DEFAULT 0,
    started_at   timestamptz NOT NULL DEFAULT belfry.now(),
    with_expired boolean NOT NULL DEFAULT false, -- the first search leaves those to a second
    event_type   text COLLATE "C" PRIMARY KEY
);

-- What a service has said of a message after it accepted it.
CREATE TABLE belfry.feedback (
    message_id uuid NOT NULL,
    created_at timestamptz NOT NULL DEFAULT belfry.now(),
    tenant_id  text COLLATE "C" NOT NULL,
    kind       text COLLATE "C" NOT NULL,
    PRIMARY KEY (message_id, tenant_id, kind)
);

-- Errors may quote an address. This reads the next errors of one table, after a key that is given as JSON,
-- and clears those that are listed. It returns the last key that it read, or '' when there are no more.
-- +goose StatementBegin
CREATE FUNCTION belfry.scan_errors(of_table text, for_tenant text, after text, clear text[], max_rows integer)
RETURNS TABLE (messages text[], last text) LANGUAGE plpgsql AS $$
BEGIN
    RETURN QUERY EXECUTE format($query$
        WITH chunk AS MATERIALIZED (
            SELECT %2$s, error_message FROM belfry.%1$I
            WHERE tenant_id = $1 AND error_message <> ''
              AND ($2 = '' OR (%2$s) > (SELECT %2$s FROM json_populate_record(NULL::belfry.%1$I, nullif($2, '')::json)))
            ORDER BY %2$s LIMIT $4
        ), cleared AS (
            UPDATE belfry.%1$I SET error_message = '' WHERE tenant_id = $1 AND (%2$s) IN (SELECT %2$s FROM chunk WHERE error_message = ANY ($3))
        )
        SELECT ARRAY(SELECT DISTINCT error_message FROM chunk),
               coalesce((SELECT to_json(k)::text FROM (SELECT %2$s FROM chunk ORDER BY (%2$s) DESC LIMIT 1) k), '')
    $query$, of_table, CASE of_table
        WHEN 'message' THEN 'id'
        WHEN 'delivery' THEN 'event_id, user_id, channel, address'
        WHEN 'address_hold' THEN 'channel, address_key'
        WHEN 'channel_failure' THEN 'channel'
    END) USING for_tenant, after, clear, max_rows;
END
$$;
-- +goose StatementEnd

-- The messages that count against a user's throttle. Only throttled channels write here.
CREATE TABLE belfry.recent_message (
    message_id uuid NOT NULL,
    created_at timestamptz NOT NULL,
    tenant_id  text COLLATE "C" NOT NULL,
    user_id    text COLLATE "C" NOT NULL,
    channel    text COLLATE "C" NOT NULL,
    PRIMARY KEY (user_id, tenant_id, channel, message_id)
);

-- How many messages were sent, and failed for good, in each minute.
CREATE TABLE belfry.traffic (
    minute    timestamptz NOT NULL,
    sent      integer NOT NULL,
    failed    integer NOT NULL,
    tenant_id text COLLATE "C" NOT NULL,
    channel   text COLLATE "C" NOT NULL,
    PRIMARY KEY (tenant_id, minute, channel)
);

-- How many events were logged in each minute. An event's first claim counts it. A claim that finds
-- the minute's rows locked adds another, so that no dispatcher waits for a count.
CREATE TABLE belfry.event_count (
    minute      timestamptz NOT NULL,
    first_event bigint NOT NULL,
    events      integer NOT NULL,
    tenant_id   text COLLATE "C" NOT NULL,
    PRIMARY KEY (tenant_id, minute, first_event)
);

-- Finds events by type, for far less than an index on event would cost each emit. Ids fall into blocks of
-- 64, and a row says that a block has events of a type. An event's first claim fills it.
CREATE TABLE belfry.event_block (
    block       bigint NOT NULL,
    first_event bigint NOT NULL, -- keeps two claims that add the same block from waiting for each other
    tenant_id   text COLLATE "C" NOT NULL,
    event_type  text COLLATE "C" NOT NULL,
    PRIMARY KEY (event_type, tenant_id, block, first_event)
);

-- The first id of an event's block, and the last of a block.
CREATE FUNCTION belfry.block_of(event_id bigint) RETURNS bigint LANGUAGE sql IMMUTABLE PARALLEL SAFE RETURN event_id & ~63::bigint;
CREATE FUNCTION belfry.block_end(block bigint) RETURNS bigint LANGUAGE sql IMMUTABLE PARALLEL SAFE RETURN block + 63;

-- What is due: it waits for nothing but a worker. The planner expands this, and so uses the _ready indexes.
CREATE FUNCTION belfry.is_due(status text, ready_at timestamptz, lease_until timestamptz) RETURNS boolean
LANGUAGE sql STABLE PARALLEL SAFE
RETURN status = 'PENDING' AND ready_at <= belfry.now() AND (lease_until IS NULL OR lease_until < belfry.now());

-- All four queues as one. A query that names the queue reads that table alone.
CREATE VIEW belfry.work AS
SELECT 'event'::text AS queue, belfry.line('', lane, tenant_id) AS line, ''::text COLLATE "C" AS channel,
       lane, tenant_id, status, ready_at, due_since, lease_until, error_code
FROM belfry.event_queue
UNION ALL
SELECT 'delivery'::text, belfry.line(channel, lane, tenant_id), channel, lane, tenant_id, status, ready_at, ready_at, NULL::timestamptz, error_code
FROM belfry.delivery
UNION ALL
SELECT 'message'::text, belfry.line(channel, lane, tenant_id), channel, lane, tenant_id, status, ready_at, due_since, lease_until, error_code
FROM belfry.message
UNION ALL
SELECT 'decision'::text, belfry.line('', lane, tenant_id), ''::text COLLATE "C", lane, tenant_id, status, ready_at, due_since, lease_until, error_code
FROM belfry.decision;

-- The lines of a queue whose names start with a prefix, in order, from one of them on. It steps
-- from line to line through the _ready index, so it does not matter how long they are.
-- +goose StatementBegin
CREATE FUNCTION belfry.lines(of_queue text, prefix text, from_line text)
RETURNS TABLE (line text, channel text, lane text, tenant_id text) LANGUAGE sql STABLE AS $$
    WITH RECURSIVE step AS (
        (SELECT w.line, w.channel, w.lane, w.tenant_id FROM belfry.work w
         WHERE w.queue = of_queue AND w.status = 'PENDING' AND w.line >= from_line ORDER BY w.line LIMIT 1)
        UNION ALL
        SELECT n.* FROM step s CROSS JOIN LATERAL (
            SELECT w.line, w.channel, w.lane, w.tenant_id FROM belfry.work w
            WHERE w.queue = of_queue AND w.status = 'PENDING' AND w.line > s.line ORDER BY w.line LIMIT 1
        ) n WHERE starts_with(s.line, prefix)
    )
    SELECT * FROM step WHERE starts_with(step.line, prefix)
$$;
-- +goose StatementEnd

-- One tenant's lines of a queue. It steps over all the tenants of a lane at once, as far as their ids start in ASCII.
-- +goose StatementBegin
CREATE FUNCTION belfry.lines_of_tenant(of_queue text, of_tenant text) RETURNS TABLE (line text, channel text, lane text)
LANGUAGE plpgsql STABLE ROWS 1 SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off AS $$
BEGIN
    RETURN QUERY WITH RECURSIVE step AS (
        (SELECT w.line, w.channel, w.lane FROM belfry.work w WHERE w.queue = of_queue AND w.status = 'PENDING' AND w.line >= '' ORDER BY w.line LIMIT 1)
        UNION ALL
        SELECT n.* FROM step s CROSS JOIN LATERAL (
            SELECT w.line, w.channel, w.lane FROM belfry.work w
            WHERE w.queue = of_queue AND w.status = 'PENDING' AND w.line > greatest(s.line, belfry.line(s.channel, s.lane, chr(127))) ORDER BY w.line LIMIT 1
        ) n
    )
    SELECT DISTINCT o.line, s.channel, s.lane FROM step s CROSS JOIN LATERAL (
        SELECT w.line FROM belfry.work w
        WHERE w.queue = of_queue AND w.status = 'PENDING' AND w.line = belfry.line(s.channel, s.lane, of_tenant) ORDER BY w.ready_at LIMIT 1
    ) o;
END $$;
-- +goose StatementEnd

-- Sums up the pending work of one tenant, or of all. It reads up to max_rows of each line. retrying_seconds is the age of the oldest
-- work that keeps failing with one of the codes. It carries its own planner settings, since compiling it takes far longer than running it.
-- +goose StatementBegin
CREATE FUNCTION belfry.backlogs(all_tenants boolean, of_tenant text, max_rows integer, codes text[])
RETURNS TABLE (queue text, channel text, due bigint, waiting bigint, oldest_seconds float, retrying_seconds float, error_code text)
LANGUAGE plpgsql STABLE SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off AS $$
BEGIN
    RETURN QUERY SELECT i.queue, l.channel, sum(d.due)::bigint, sum(greatest(p.pending - d.due, 0))::bigint,
        coalesce(extract(epoch FROM belfry.now() - min(d.oldest)), 0)::float,
        coalesce(extract(epoch FROM belfry.now() - min(p.retrying)), 0)::float, coalesce(max(p.error_code), '')
    FROM unnest(ARRAY['event', 'delivery', 'message', 'decision']) i (queue)
    CROSS JOIN LATERAL (
        SELECT a.line, a.channel, a.lane FROM belfry.lines(i.queue, '', '') a WHERE all_tenants
        UNION ALL
        SELECT t.line, t.channel, t.lane FROM belfry.lines_of_tenant(i.queue, of_tenant) t WHERE NOT all_tenants
    ) l
    CROSS JOIN LATERAL (
        SELECT count(*) AS due, min(r.ready_at) AS oldest
        FROM (SELECT w.ready_at FROM belfry.work w
              WHERE w.queue = i.queue AND w.line = l.line AND belfry.is_due(w.status, w.ready_at, w.lease_until) LIMIT max_rows) r
    ) d
    CROSS JOIN LATERAL (
        SELECT count(*) AS pending, min(r.due_since) FILTER (WHERE r.failing) AS retrying, max(r.error_code) FILTER (WHERE r.failing) AS error_code
        FROM (SELECT w.due_since, w.error_code, w.error_code = ANY (codes) AND w.lane IN ('retry', 'urgent') AS failing
              FROM belfry.work w
              WHERE w.queue = i.queue AND w.line = l.line AND w.status = 'PENDING' AND (NOT all_tenants OR l.lane IN ('retry', 'urgent'))
              LIMIT max_rows) r
    ) p
    GROUP BY 1, 2;
END $$;
-- +goose StatementEnd

-- The lines that have work due, of the lanes given, from one tenant on. Of a held channel it lists the
-- urgent line, and the others only when a probe is due. Idle executors call nothing else, so it carries
-- its own planner settings and needs no transaction around it.
-- +goose StatementBegin
CREATE FUNCTION belfry.due_lines(queues text[], channels text[], lanes text[], from_tenant text, max_tenants integer)
RETURNS TABLE (queue text, channel text, lane text, tenant_id text, probe boolean)
LANGUAGE plpgsql STABLE SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off AS $$
BEGIN
    RETURN QUERY SELECT i.queue, i.channel, i.lane, t.tenant_id, t.probe
    FROM unnest(queues, channels, lanes) i (queue, channel, lane)
    CROSS JOIN LATERAL (
        SELECT l.tenant_id, f.next_probe_at IS NOT NULL AS probe
        FROM belfry.lines(i.queue, belfry.line(i.channel, i.lane, ''), belfry.line(i.channel, i.lane, from_tenant)) l
        LEFT JOIN LATERAL (
            SELECT c.next_probe_at FROM belfry.channel_failure c
            WHERE i.queue = 'message' AND i.lane <> 'urgent' AND c.tenant_id = l.tenant_id AND c.channel = i.channel OFFSET 0
        ) f ON true
        WHERE coalesce(f.next_probe_at <= belfry.now(), true) AND EXISTS (
            SELECT FROM belfry.work w WHERE w.queue = i.queue AND w.line = l.line AND belfry.is_due(w.status, w.ready_at, w.lease_until) OFFSET 0)
        LIMIT max_tenants
    ) t;
END
$$;
-- +goose StatementEnd

-- Has a row while an event from before a decision is new, due or with a dispatcher. Until it has none,
-- a dispatcher that has not seen the decision could still write rows that it covers.
-- +goose StatementBegin
CREATE FUNCTION belfry.events_ahead(for_tenant text, of_decision bigint, decided_at timestamptz) RETURNS TABLE (event_id bigint)
LANGUAGE sql STABLE AS $$
    SELECT e.event_id FROM (SELECT unnest(ARRAY['new', 'chunk', 'retry', 'timed']) AS lane) l
    CROSS JOIN LATERAL (
        SELECT q.event_id FROM belfry.event_queue q
        WHERE belfry.line('', q.lane, q.tenant_id) = belfry.line('', l.lane, for_tenant) AND q.status = 'PENDING'
          AND q.ready_at <= CASE l.lane WHEN 'new' THEN decided_at ELSE belfry.now() END AND q.event_id + 0 < of_decision
        LIMIT 1) e
$$;
-- +goose StatementEnd

-- The decisions that cover an event for one user, or for everybody if the user is ''. A retraction also
-- reaches an event through the parents that it had then. This is a function of its own so that its plan
-- is made once, and does not raise the estimates of its callers to where they would be JIT-compiled.
-- +goose StatementBegin
CREATE FUNCTION belfry.find_decisions(for_tenant text, for_event bigint, for_user text) RETURNS TABLE (id bigint, kind text)
LANGUAGE plpgsql STABLE ROWS 1 SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET jit = off AS $$
BEGIN
    RETURN QUERY SELECT d.id, d.kind COLLATE "default"
    FROM belfry.event e
    CROSS JOIN LATERAL (
        SELECT e.source_type, e.source_id, ARRAY['CANCEL', 'RETRACT'] AS kinds, false AS is_parent
        UNION ALL
        SELECT p ->> 'sourceType', p ->> 'sourceId', ARRAY['RETRACT'], true FROM jsonb_array_elements(nullif(e.parents, '')::jsonb) p
        UNION ALL
        SELECT m.parent_type, m.parent_id, ARRAY['RETRACT'], true FROM belfry.move m
        WHERE m.source_id = e.source_id AND m.source_type = e.source_type AND m.tenant_id = e.tenant_id AND m.event_id > e.id
        UNION ALL
        SELECT '', '', ARRAY['ERASE'], false
    ) s
    CROSS JOIN (VALUES (''), (for_user)) u (id)
    CROSS JOIN LATERAL (
        SELECT o.id, o.kind FROM belfry.decision o
        WHERE o.tenant_id = for_tenant AND o.source_id = s.source_id AND o.source_type = s.source_type AND o.user_id = u.id
          AND o.id > e.id AND o.kind = ANY (s.kinds) AND o.event_type IN ('', e.event_type)
          AND CASE WHEN s.is_parent THEN o.tag = '' AND (
                  SELECT nullif(p.parents, '')::jsonb FROM belfry.parents_as_of(e.tenant_id, e.source_type, e.source_id, e.id, e.parents, o.id) p
              ) @> jsonb_build_array(jsonb_build_object('sourceType', s.source_type, 'sourceId', s.source_id))
              ELSE o.tag = '' OR o.tag = (SELECT t.tag FROM belfry.event_tag t WHERE t.event_id = e.id AND t.tenant_id = e.tenant_id) END
        OFFSET 0
    ) d
    WHERE e.tenant_id = for_tenant AND e.id = for_event;
END
$$;
-- +goose StatementEnd

-- Most of the time a tenant has no decision, and nothing else is read.
CREATE FUNCTION belfry.decisions_on_event(for_tenant text, for_event bigint, for_user text) RETURNS TABLE (id bigint, kind text)
LANGUAGE sql STABLE AS $$
    SELECT d.id, d.kind FROM belfry.find_decisions(for_tenant, for_event, for_user) d
    WHERE EXISTS (SELECT FROM belfry.decision a WHERE a.tenant_id = for_tenant) OFFSET 0
$$;

-- The decisions that cover a user's subscription to a source, or their preferences if the source is ''.
-- +goose StatementBegin
CREATE FUNCTION belfry.decisions_on_user(for_tenant text, for_user text, for_type text, for_id text, its_number bigint)
RETURNS TABLE (kind text) LANGUAGE sql STABLE AS $$
    SELECT d.kind
    FROM (VALUES (for_type, for_id, ''), (for_type, for_id, for_user), ('', '', for_user)) s (source_type, source_id, user_id)
    CROSS JOIN LATERAL (
        SELECT o.kind FROM belfry.decision o
        WHERE o.tenant_id = for_tenant AND o.source_id = s.source_id AND o.source_type = s.source_type AND o.user_id = s.user_id
          AND o.id > its_number AND o.kind IN ('RETRACT', 'UNFOLLOW', 'ERASE') AND o.event_type = '' AND o.tag = ''
        OFFSET 0
    ) d
    WHERE EXISTS (SELECT FROM belfry.decision a WHERE a.tenant_id = for_tenant)
    OFFSET 0
$$;
-- +goose StatementEnd

-- An event that a decision covers is cancelled from the decision's commit. A lease means an attempt that has not failed.
CREATE VIEW belfry.event_state AS
SELECT q.tenant_id, q.event_id, (q.attempts - CASE WHEN q.lease IS NULL THEN 0 ELSE 1 END)::integer AS failed_attempts,
       (CASE WHEN d.kind IS NULL THEN q.status ELSE 'CANCELLED' END)::text AS status,
       (CASE d.kind WHEN 'CANCEL' THEN 'CANCELLED' WHEN 'RETRACT' THEN 'RETRACTED' ELSE q.error_code END)::text AS error_code,
       (CASE WHEN d.kind IS NULL THEN q.error_message ELSE '' END)::text AS error_message
FROM belfry.event_queue q
LEFT JOIN LATERAL (SELECT k.kind::text AS kind FROM belfry.decisions_on_event(q.tenant_id, q.event_id, '') k WHERE q.status <> 'CANCELLED' LIMIT 1) d ON true;

-- A retraction ends a follow, and an erasure a mute too.
CREATE VIEW belfry.subscription_state AS
SELECT s.tenant_id, s.source_type, s.source_id, s.user_id, s.subscribed_at, s.muted,
       (s.subscribed_at IS NOT NULL AND NOT EXISTS (
           SELECT FROM belfry.decisions_on_user(s.tenant_id, s.user_id, s.source_type, s.source_id, s.sequence_number) OFFSET 0))::boolean AS follows,
       (s.muted AND NOT EXISTS (
           SELECT FROM belfry.decisions_on_user(s.tenant_id, s.user_id, '', '', coalesce(s.mute_number, 0)) OFFSET 0))::boolean AS mutes
FROM belfry.subscription s;

-- An erasure takes a user's devices from its commit.
CREATE VIEW belfry.current_device AS
SELECT d.* FROM belfry.device d WHERE NOT EXISTS (SELECT FROM belfry.decisions_on_user(d.tenant_id, d.user_id, '', '', d.sequence_number) OFFSET 0);

-- The predicates of the partial indexes on notification, which the planner expands.
-- The states themselves are numbered in internal/policy, and queries are given them.
CREATE FUNCTION belfry.in_inbox(state smallint) RETURNS boolean LANGUAGE sql IMMUTABLE PARALLEL SAFE RETURN state < 8;
CREATE FUNCTION belfry.is_withheld(state smallint) RETURNS boolean LANGUAGE sql IMMUTABLE PARALLEL SAFE RETURN state = 8;
-- No key is 0. Saying so keeps other queries off notification_source, and "<> 8" keeps these off notification_inbox.
CREATE FUNCTION belfry.by_source(state smallint, source_key bigint) RETURNS boolean LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN state <> 8 AND source_key <> 0;

-- Has a row if a decision takes an event out of a user's inbox.
CREATE FUNCTION belfry.removals(for_tenant text, for_event bigint, for_user text) RETURNS TABLE (kind text)
LANGUAGE sql STABLE AS $$ SELECT d.kind FROM belfry.decisions_on_event(for_tenant, for_event, for_user) d WHERE d.kind <> 'CANCEL' LIMIT 1 $$;

-- It is seldom called, so its cost is set low. A high one would have the query that holds it planned anew for each call.
CREATE FUNCTION belfry.source_key_of(for_tenant text, for_event bigint, for_user text) RETURNS bigint LANGUAGE sql STABLE COST 1
AS $$ SELECT n.source_key FROM belfry.notification n WHERE n.event_id = for_event AND n.user_id = for_user AND n.tenant_id = for_tenant $$;

-- Which of a user's items are worth asking belfry.removals about: any, or only those of some sources.
-- +goose StatementBegin
CREATE FUNCTION belfry.items_in_doubt(for_tenant text, for_user text) RETURNS TABLE (any_item boolean, source_keys bigint[])
LANGUAGE sql STABLE ROWS 1 AS $$
    SELECT count(*) = 100 OR coalesce(bool_or(d.removes AND (d.kind = 'ERASE' OR d.tag = '' AND (
               EXISTS (SELECT FROM belfry.event_parent p WHERE p.source_id = d.source_id AND p.source_type = d.source_type AND p.tenant_id = for_tenant OFFSET 0)
               OR EXISTS (SELECT FROM belfry.move m
                          WHERE m.parent_id = d.source_id AND m.parent_type = d.source_type AND m.tenant_id = for_tenant AND m.parent_id <> '' OFFSET 0)))), false),
           coalesce(array_agg(d.source_key) FILTER (WHERE d.removes), '{}')
    FROM (SELECT o.*, o.kind IN ('RETRACT', 'ERASE') AND o.user_id IN ('', for_user) AS removes
          FROM ((SELECT a.* FROM belfry.decision a WHERE a.tenant_id = for_tenant AND a.source_id = '' AND a.source_type = '' AND a.user_id = for_user)
                UNION ALL -- other users' erasures may be many, and remove nothing
                (SELECT b.* FROM belfry.decision b WHERE b.tenant_id = for_tenant AND b.source_id > '')) o LIMIT 100) d
$$;
-- +goose StatementEnd

-- For each state, a user's newest items between two places, that were there at a moment. A source key of 0, an empty
-- category and a null max_rows each mean all. It carries its own planner settings, since callers' transactions have none.
-- +goose StatementBegin
CREATE FUNCTION belfry.inbox_items(
    for_tenant text, for_user text, states smallint[], of_category text, of_source bigint,
    after_at timestamptz, before_at timestamptz, before_id bigint, as_of timestamptz, its_xmax bigint, running bigint[], max_rows integer)
RETURNS TABLE (event_id bigint, arrived_at timestamptz, state smallint, category text, reason text, source_key bigint, removed boolean)
LANGUAGE plpgsql STABLE ROWS 10 SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off AS $$
DECLARE
    doubt record;
BEGIN
    SELECT * INTO doubt FROM belfry.items_in_doubt(for_tenant, for_user);
    RETURN QUERY SELECT n.event_id, n.arrived_at, n.state, n.category, n.reason, n.source_key,
        (doubt.any_item OR n.source_key = ANY (doubt.source_keys)) AND EXISTS (SELECT FROM belfry.removals(for_tenant, n.event_id, for_user))
    FROM unnest(states) s (state) CROSS JOIN LATERAL (
        (SELECT o.* FROM belfry.notification o
         WHERE of_source = 0 AND belfry.in_inbox(o.state) AND o.user_id = for_user AND o.tenant_id = for_tenant AND o.state = s.state
           AND o.arrived_at > after_at AND (o.arrived_at, o.event_id) < (before_at, before_id)
           AND of_category IN ('', o.category) AND belfry.existed_at(o.xact, o.written_at, as_of, its_xmax, running)
         ORDER BY o.arrived_at DESC, o.event_id DESC LIMIT max_rows)
        UNION ALL
        (SELECT o.* FROM belfry.notification o
         WHERE of_source <> 0 AND belfry.by_source(o.state, o.source_key) AND o.source_key = of_source
           AND o.user_id = for_user AND o.tenant_id = for_tenant AND o.state = s.state
           AND o.arrived_at > after_at AND (o.arrived_at, o.event_id) < (before_at, before_id)
           AND of_category IN ('', o.category) AND belfry.existed_at(o.xact, o.written_at, as_of, its_xmax, running)
         ORDER BY o.arrived_at DESC, o.event_id DESC LIMIT max_rows)
    ) n;
END
$$;
-- +goose StatementEnd
