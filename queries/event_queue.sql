-- name: ClaimEvents :many
-- Leases the first events of each line, up to its share of a batch's rows and bytes.
-- An event's first claim also counts it, and indexes it by parent and by type, which spares the emit that work.
WITH due AS MATERIALIZED (
    SELECT s.tenant_id, s.event_id
    FROM (SELECT unnest(@tenant_ids::text[]) AS tenant_id, unnest(@lanes::text[]) AS lane, unnest(@shares::integer[]) AS share) i
    CROSS JOIN LATERAL (
        SELECT l.tenant_id, l.event_id, sum(l.payload_bytes) OVER (ROWS UNBOUNDED PRECEDING) - l.payload_bytes AS bytes_ahead
        FROM (SELECT o.tenant_id, o.event_id, o.payload_bytes FROM belfry.event_queue o
              WHERE belfry.line('', o.lane, o.tenant_id) = belfry.line('', i.lane, i.tenant_id) AND belfry.is_due(o.status, o.ready_at, o.lease_until)
              ORDER BY o.ready_at, o.event_id LIMIT i.share FOR UPDATE SKIP LOCKED) l
    ) s
    WHERE s.bytes_ahead < @bytes_each::integer
), claimed AS (
    UPDATE belfry.event_queue q
    SET lease = @lease::bigint, lease_until = belfry.now() + make_interval(secs => @lease_seconds::float), attempts = q.attempts + 1
    FROM due CROSS JOIN LATERAL (SELECT o.* FROM belfry.event o WHERE o.tenant_id = due.tenant_id AND o.id = due.event_id OFFSET 0) e
    WHERE q.tenant_id = due.tenant_id AND q.event_id = due.event_id
    RETURNING e.tenant_id, e.id, e.event_type, e.source_type, e.source_id, e.payload, e.parents, e.destinations, e.trace_parent,
              greatest(e.created_at, e.not_before)::timestamptz AS happened_at, e.created_at, e.expires_at, e.version,
              q.lane, q.attempts, q.step, q.resume_after, q.group_cursor, q.group_reads, q.retracted_from
), indexed AS (
    INSERT INTO belfry.event_parent (tenant_id, source_type, source_id, event_id)
    SELECT c.tenant_id, p ->> 'sourceType', p ->> 'sourceId', c.id
    FROM claimed c, jsonb_array_elements(nullif(c.parents, '')::jsonb) p
    WHERE c.lane = 'new' AND c.attempts = 1
), blocks AS (
    INSERT INTO belfry.event_block (tenant_id, event_type, block, first_event)
    SELECT b.tenant_id, b.event_type, b.block, b.first_event
    FROM (SELECT c.tenant_id, c.event_type, belfry.block_of(c.id) AS block, min(c.id) AS first_event
          FROM claimed c WHERE c.lane = 'new' AND c.attempts = 1 GROUP BY 1, 2, 3 OFFSET 0) b
    WHERE NOT EXISTS (SELECT FROM belfry.event_block o WHERE o.event_type = b.event_type AND o.tenant_id = b.tenant_id AND o.block = b.block OFFSET 0)
), counted AS (
    INSERT INTO belfry.event_count AS t (tenant_id, minute, first_event, events)
    SELECT m.tenant_id, m.minute, coalesce((
        SELECT o.first_event FROM belfry.event_count o WHERE o.tenant_id = m.tenant_id AND o.minute = m.minute LIMIT 1 FOR UPDATE SKIP LOCKED
    ), m.first_event), m.events
    FROM (SELECT c.tenant_id, date_trunc('minute', c.created_at) AS minute, min(c.id) AS first_event, count(*) AS events
          FROM claimed c WHERE c.lane = 'new' AND c.attempts = 1 GROUP BY 1, 2) m
    ON CONFLICT (tenant_id, minute, first_event) DO UPDATE SET events = t.events + excluded.events
)
SELECT c.tenant_id, c.id, c.event_type, c.source_type, c.source_id, c.payload, p.parents::text AS parents, c.destinations, c.trace_parent, c.happened_at,
       c.expires_at, c.version, c.lane, c.attempts, c.step, c.resume_after, c.group_cursor, c.group_reads,
       c.retracted_from, belfry.now()::timestamptz AS now,
       (EXISTS (SELECT FROM belfry.decision d WHERE d.tenant_id = ANY (@tenant_ids::text[])))::boolean AS has_decisions,
       (EXISTS (SELECT FROM belfry.decision d WHERE d.tenant_id = ANY (@tenant_ids::text[]) AND d.source_id = '' AND d.kind = 'ERASE'))::boolean AS has_erasures
FROM claimed c CROSS JOIN LATERAL belfry.parents_as_of(c.tenant_id, c.source_type, c.source_id, c.id, c.parents, 9223372036854775807) p;

-- name: WriteEvents :many
-- Writes all that dispatching has decided, for the events that are still under this lease, and
-- returns their ids. That fence is why nothing reaches an inbox twice. It passes over an event
-- that a decision has stopped meanwhile, or that a caller's open transaction has locked.
--
-- An event whose next_step is -1 is finished, and leaves the queue. Each row of the notification
-- arrays is a run of users who get the same from one event, as an array literal.
WITH fenced AS MATERIALIZED (
    SELECT q.tenant_id, q.event_id, i.next_step, i.next_user, i.next_cursor, i.group_reads
    FROM (SELECT unnest(@tenant_ids::text[]) AS tenant_id, unnest(@event_ids::bigint[]) AS event_id, unnest(@next_steps::integer[]) AS next_step,
                 unnest(@next_users::text[]) AS next_user, unnest(@next_cursors::bytea[]) AS next_cursor, unnest(@group_reads::integer[]) AS group_reads) i
    CROSS JOIN LATERAL (
        SELECT o.tenant_id, o.event_id FROM belfry.event_queue o
        WHERE o.tenant_id = i.tenant_id AND o.event_id = i.event_id AND o.lease = @lease::bigint FOR UPDATE SKIP LOCKED
    ) q
    WHERE NOT EXISTS (SELECT FROM belfry.decision d WHERE d.tenant_id = ANY (@distinct_tenants::text[]))
       OR NOT EXISTS (SELECT FROM belfry.decisions_on_event(i.tenant_id, i.event_id, '') OFFSET 0)
), finished AS (
    DELETE FROM belfry.event_queue q USING fenced f WHERE q.tenant_id = f.tenant_id AND q.event_id = f.event_id AND f.next_step < 0
), continued AS (
    UPDATE belfry.event_queue q
    SET lease = NULL, lease_until = NULL, lane = 'chunk', ready_at = belfry.now(), due_since = belfry.now(), attempts = 0,
        step = f.next_step, resume_after = f.next_user, group_cursor = coalesce(f.next_cursor, ''), group_reads = f.group_reads,
        error_code = '', error_message = ''
    FROM fenced f WHERE q.tenant_id = f.tenant_id AND q.event_id = f.event_id AND f.next_step >= 0
), contents AS (
    INSERT INTO belfry.event_content (tenant_id, event_id, audience, actor_id, actor_name, texts, sensitive, expires_at)
    SELECT c.tenant_id, c.event_id, c.audience, c.actor_id, c.actor_name, c.texts, c.sensitive, nullif(c.expires_at, '0001-01-01T00:00:00Z') FROM (
        SELECT unnest(@content_tenants::text[]) AS tenant_id, unnest(@content_events::bigint[]) AS event_id,
               unnest(@content_audiences::smallint[]) AS audience, unnest(@content_actor_ids::text[]) AS actor_id,
               unnest(@content_actor_names::text[]) AS actor_name, unnest(@content_texts::text[]) AS texts,
               unnest(@content_sensitive::boolean[]) AS sensitive, unnest(@content_expiries::timestamptz[]) AS expires_at) c
    WHERE (c.event_id IN (SELECT event_id FROM fenced)) IS TRUE
), notifications AS (
    INSERT INTO belfry.notification (tenant_id, event_id, user_id, arrived_at, source_key, state, category, reason, code)
    SELECT n.tenant_id, n.event_id, unnest(n.users::text[]) AS user_id, n.arrived_at, n.source_key, n.state, n.category, n.reason, n.code
    FROM (SELECT unnest(@notification_tenants::text[]) AS tenant_id, unnest(@notification_events::bigint[]) AS event_id,
                 unnest(@notification_users::text[]) AS users, unnest(@notification_arrivals::timestamptz[]) AS arrived_at,
                 unnest(@notification_source_keys::bigint[]) AS source_key, unnest(@notification_states::smallint[]) AS state,
                 unnest(@notification_categories::text[]) AS category, unnest(@notification_reasons::text[]) AS reason,
                 unnest(@notification_codes::text[]) AS code) n
    WHERE (n.event_id IN (SELECT event_id FROM fenced)) IS TRUE
), owed AS MATERIALIZED (
    SELECT d.* FROM (
        SELECT unnest(@delivery_tenants::text[]) AS tenant_id, unnest(@delivery_events::bigint[]) AS event_id,
               unnest(@delivery_users::text[]) AS user_id, unnest(@delivery_channels::text[]) AS channel,
               unnest(@delivery_addresses::text[]) AS address, unnest(@delivery_categories::text[]) AS category,
               unnest(@delivery_reasons::text[]) AS reason, unnest(@delivery_hinted::boolean[]) AS hinted,
               unnest(@delivery_locked::boolean[]) AS locked, unnest(@delivery_statuses::text[]) AS status,
               unnest(@delivery_lanes::text[]) AS lane, unnest(@delivery_waits::bigint[]) AS wait_microseconds,
               unnest(@delivery_groups::text[]) AS group_key, unnest(@delivery_codes::text[]) AS code,
               unnest(@delivery_messages::uuid[]) AS message_id, @now::timestamptz AS queued_at) d
    WHERE (d.event_id IN (SELECT event_id FROM fenced)) IS TRUE
), deliveries AS (
    INSERT INTO belfry.delivery (tenant_id, event_id, user_id, channel, address, category, reason, hinted, locked, status, group_key, code,
                                 message_id, lane, queued_at, ready_at, ended_at)
    SELECT tenant_id, event_id, user_id, channel, address, category, reason, hinted, locked, status, group_key, code, message_id,
           CASE status WHEN 'PENDING' THEN lane END, CASE status WHEN 'PENDING' THEN queued_at END,
           CASE status WHEN 'PENDING' THEN queued_at + wait_microseconds * interval '1 microsecond' END,
           CASE status WHEN 'SUPPRESSED' THEN belfry.now() END
    FROM owed
), messages AS (
    INSERT INTO belfry.message (tenant_id, id, user_id, channel, address, lane, urgent, event_ids, categories)
    SELECT tenant_id, message_id, user_id, channel, address, lane, lane = 'urgent', ARRAY[event_id],
           ARRAY[CASE user_id WHEN '' THEN '' ELSE category END] -- a guest's channel need not be one that the category offers
    FROM owed WHERE status = 'IN_MESSAGE'
)
SELECT event_id::bigint FROM fenced
WHERE (SELECT count(pg_notify('belfry_inboxes', part)) FROM string_to_table(@announcement::text, ' ') part) >= 0;

-- name: GetReachedUsers :many
-- Those of each event's users that it has considered already, with the channels on which they are owed it,
-- and those on which a preference has kept it from them. position counts the input from 1.
--
-- A group's pages mostly come in order of user id, so few rows lie between a chunk's first user and its last.
-- If there are fewer than max_near, those are returned, asked for or not, which saves a lookup for each user.
SELECT i.position::integer AS position, n.user_id::text AS user_id, n.code::text AS code, d.owed::text[] AS owed, d.opted_out::text[] AS opted_out
FROM (SELECT unnest(@tenant_ids::text[]) AS tenant_id, unnest(@event_ids::bigint[]) AS event_id, unnest(@user_lists::text[]) AS users,
             unnest(@first_users::text[]) AS first_user, unnest(@last_users::text[]) AS last_user, unnest(@max_near::integer[]) AS max_near,
             generate_subscripts(@event_ids::bigint[], 1) AS position) i
CROSS JOIN LATERAL (
    SELECT ARRAY(SELECT o.user_id FROM belfry.notification o
                 WHERE o.tenant_id = i.tenant_id AND o.event_id = i.event_id AND o.user_id BETWEEN i.first_user AND i.last_user
                 ORDER BY o.user_id LIMIT i.max_near) AS users OFFSET 0
) near
CROSS JOIN LATERAL unnest(CASE WHEN cardinality(near.users) < i.max_near THEN near.users ELSE i.users::text[] END) AS u(user_id)
CROSS JOIN LATERAL (
    SELECT o.user_id, o.code FROM belfry.notification o
    WHERE o.tenant_id = i.tenant_id AND o.event_id = i.event_id AND o.user_id = u.user_id OFFSET 0
) n
CROSS JOIN LATERAL (
    SELECT array_agg(o.channel) FILTER (WHERE o.status <> 'SUPPRESSED' OR o.message_id IS NOT NULL) AS owed,
           array_agg(o.channel) FILTER (WHERE o.status = 'SUPPRESSED' AND o.message_id IS NULL) AS opted_out
    FROM belfry.delivery o WHERE o.tenant_id = i.tenant_id AND o.event_id = i.event_id AND o.user_id = n.user_id
) d;

-- name: ApplyFurtherReasons :exec
-- A further reason has got an event past a user's preferences. This puts it into their inbox, or
-- clears the way for its delivery. It is fenced as WriteEvents is, and can be repeated.
WITH input AS MATERIALIZED (
    SELECT i.* FROM (
        SELECT unnest(@tenant_ids::text[]) AS tenant_id, unnest(@event_ids::bigint[]) AS event_id, unnest(@user_ids::text[]) AS user_id,
               unnest(@channels::text[]) AS channel, unnest(@categories::text[]) AS category, unnest(@reasons::text[]) AS reason) i
    WHERE (SELECT q.lease FROM belfry.event_queue q WHERE q.tenant_id = i.tenant_id AND q.event_id = i.event_id) = @lease::bigint
      AND NOT EXISTS (SELECT FROM belfry.decisions_on_event(i.tenant_id, i.event_id, '') OFFSET 0)
), deliveries AS (
    DELETE FROM belfry.delivery d USING input i
    WHERE d.event_id = i.event_id AND d.user_id = i.user_id AND d.channel = i.channel AND d.tenant_id = i.tenant_id
      AND d.status = 'SUPPRESSED' AND d.message_id IS NULL
)
UPDATE belfry.notification n
SET state = @unseen::smallint, code = '', category = i.category, reason = i.reason, xact = pg_current_xact_id(), written_at = belfry.now()
FROM input i
WHERE n.event_id = i.event_id AND n.user_id = i.user_id AND n.tenant_id = i.tenant_id AND i.channel = 'inbox' AND n.code IN ('OPTED_OUT', 'OFF_FOR_TENANT', 'CHANNEL_OFF');

-- name: ReleaseEvents :exec
-- Gives up the lease of events for which nothing was written. A reminder falls due anew at its ready_at.
UPDATE belfry.event_queue q
SET lease = NULL, lease_until = NULL, status = i.status, lane = i.lane, ready_at = i.ready_at, attempts = i.attempts,
    due_since = CASE WHEN i.lane = 'timed' THEN i.ready_at ELSE q.due_since END,
    ended_at = CASE WHEN i.status <> 'PENDING' THEN belfry.now() END, error_code = i.error_code, error_message = i.error_message
FROM (SELECT unnest(@tenant_ids::text[]) AS tenant_id, unnest(@event_ids::bigint[]) AS event_id,
             unnest(@statuses::text[]) AS status, unnest(@lanes::text[]) AS lane, unnest(@ready_ats::timestamptz[]) AS ready_at,
             unnest(@attempts::integer[]) AS attempts, unnest(@error_codes::text[]) AS error_code,
             unnest(@error_messages::text[]) AS error_message) i
WHERE q.tenant_id = i.tenant_id AND q.event_id = i.event_id AND q.lease = @lease::bigint;

-- name: ReplayEvents :execrows
-- Serves an operator's replay, and a process that takes back the events whose type another did not know.
WITH failed AS MATERIALIZED (
    SELECT f.tenant_id, f.event_id FROM belfry.event_queue f
    WHERE f.status = 'FAILED' AND f.ended_at > belfry.now() - make_interval(secs => @within_seconds::float)
      AND (@all_tenants::boolean OR f.tenant_id = @tenant_id::text)
      AND (@event_id::bigint = 0 OR f.event_id = @event_id) AND (@error_code::text = '' OR f.error_code = @error_code)
      AND (@event_types::text[] IS NULL
           OR (SELECT e.event_type FROM belfry.event e WHERE e.tenant_id = f.tenant_id AND e.id = f.event_id) = ANY (@event_types::text[]))
      AND NOT EXISTS (SELECT FROM belfry.decisions_on_event(f.tenant_id, f.event_id, '') OFFSET 0)
    FOR UPDATE SKIP LOCKED
)
UPDATE belfry.event_queue q
SET status = 'PENDING', lane = 'retry', ready_at = belfry.now(), due_since = belfry.now(), ended_at = NULL, attempts = 0, group_reads = 0,
    error_code = '', error_message = ''
FROM failed WHERE q.tenant_id = failed.tenant_id AND q.event_id = failed.event_id;
