-- These statements change the rows that a decision covers, a chunk at a time.
-- Each that could meet a caller's lock skips the row, and says how many it has skipped.

-- name: ListEventsOfSource :many
-- Pages in the order of event_identity.
SELECT id, event_type, payload_hash FROM belfry.event
WHERE tenant_id = @tenant_id AND source_type = @source_type AND source_id = @source_id
  AND (event_type, payload_hash) > (@after_type::text, @after_hash::bytea) AND event_type <= @last_type::text
ORDER BY event_type, payload_hash LIMIT @max_rows::integer;

-- name: ListEventsOfParent :many
SELECT event_id FROM belfry.event_parent
WHERE tenant_id = @tenant_id AND source_type = @source_type AND source_id = @source_id AND event_id > @after_id AND event_id < @before_id
ORDER BY event_id LIMIT @max_rows::integer;

-- name: ListSourcesMovedInto :many
SELECT event_id, source_type, source_id FROM belfry.move
WHERE tenant_id = @tenant_id AND parent_type = @parent_type AND parent_id = @parent_id AND parent_id <> '' AND event_id > @after_id AND event_id < @before_id
ORDER BY event_id LIMIT @max_rows::integer;

-- name: KeepCoveredEvents :many
SELECT i.id::bigint FROM (SELECT unnest(@event_ids::bigint[]) AS id) i
WHERE EXISTS (SELECT FROM belfry.decisions_on_event(@tenant_id::text, i.id, @user_id::text) d WHERE d.id = @decision_id::bigint OFFSET 0)
ORDER BY 1;

-- name: StopEvents :one
-- Cancels events that are not dispatched or, given a user, takes that user out of their audience.
-- A dispatcher that holds one loses its lease.
WITH found AS MATERIALIZED (
    SELECT q.tenant_id, q.event_id FROM (SELECT unnest(@event_ids::bigint[]) AS id) i
    CROSS JOIN LATERAL (
        SELECT o.tenant_id, o.event_id FROM belfry.event_queue o
        WHERE o.tenant_id = @tenant_id AND o.event_id = i.id AND o.status <> 'CANCELLED' AND @user_id::text <> ALL (coalesce(o.retracted_from, '{}'))
        OFFSET 0) q
), locked AS MATERIALIZED (
    SELECT l.* FROM found f CROSS JOIN LATERAL (
        SELECT o.tenant_id, o.event_id FROM belfry.event_queue o WHERE o.tenant_id = f.tenant_id AND o.event_id = f.event_id FOR UPDATE SKIP LOCKED) l
), cancelled AS (
    UPDATE belfry.event_queue q
    SET lease = NULL, lease_until = NULL, status = 'CANCELLED', ended_at = belfry.now(), error_code = @code, error_message = ''
    FROM locked l WHERE q.tenant_id = l.tenant_id AND q.event_id = l.event_id AND @user_id::text = ''
), narrowed AS (
    UPDATE belfry.event_queue q SET lease = NULL, lease_until = NULL, retracted_from = array_append(q.retracted_from, @user_id::text)
    FROM locked l WHERE q.tenant_id = l.tenant_id AND q.event_id = l.event_id AND @user_id::text <> ''
)
SELECT ((SELECT count(*) FROM found) - (SELECT count(*) FROM locked))::integer AS skipped;

-- name: ListNotificationsOfEvents :many
-- The next rows, in key order, of events that are given in order.
SELECT n.event_id::bigint AS event_id, n.user_id::text AS user_id FROM (SELECT unnest(@event_ids::bigint[]) AS id) i
CROSS JOIN LATERAL (
    SELECT o.event_id, o.user_id FROM belfry.notification o
    WHERE o.tenant_id = @tenant_id AND o.event_id = i.id AND o.user_id BETWEEN @first_user::text AND @last_user::text
      AND o.user_id > CASE WHEN i.id = @after_event::bigint THEN @after_user::text ELSE '' END
    ORDER BY o.user_id OFFSET 0
) n
WHERE i.id >= @after_event::bigint
LIMIT @max_rows::integer;

-- name: RetractNotifications :one
-- Also covers a row that only a preference kept out of the inbox, since an export describes those.
WITH input AS MATERIALIZED (
    SELECT @tenant_id::text AS tenant_id, unnest(@event_ids::bigint[]) AS event_id, unnest(@user_ids::text[]) AS user_id
), locked AS MATERIALIZED (
    SELECT l.* FROM input i CROSS JOIN LATERAL (
        SELECT o.tenant_id, o.event_id, o.user_id, o.code FROM belfry.notification o
        WHERE o.tenant_id = i.tenant_id AND o.event_id = i.event_id AND o.user_id = i.user_id FOR UPDATE SKIP LOCKED) l
), retracted AS (
    UPDATE belfry.notification n SET state = @withheld::smallint, code = 'RETRACTED' FROM locked l
    WHERE n.tenant_id = l.tenant_id AND n.event_id = l.event_id AND n.user_id = l.user_id AND l.code = ANY (@told_codes::text[])
)
SELECT ((SELECT count(*) FROM input) - (SELECT count(*) FROM locked))::integer AS skipped;

-- name: CancelDeliveries :one
-- Cancels what is unsent for pairs of an event and a user, or for the event's addresses if the user is ''.
-- It skips a message that a sender holds, and deletes one that has nothing else to send.
WITH found AS MATERIALIZED (
    SELECT d.* FROM (SELECT unnest(@event_ids::bigint[]) AS event_id, unnest(@user_ids::text[]) AS user_id) i
    CROSS JOIN LATERAL (
        SELECT o.tenant_id, o.event_id, o.user_id, o.channel, o.address, o.message_id FROM belfry.delivery o
        WHERE o.tenant_id = @tenant_id AND o.event_id = i.event_id AND o.user_id = i.user_id AND o.ended_at IS NULL
          AND (@addresses::text[] IS NULL OR o.address = ANY (@addresses::text[]))
        OFFSET 0) d
), locked AS MATERIALIZED (
    SELECT f.*, coalesce(m.attempts, 0) AS attempts FROM found f
    LEFT JOIN LATERAL (
        SELECT o.attempts FROM belfry.message o
        WHERE o.tenant_id = f.tenant_id AND o.id = f.message_id
          AND coalesce(o.lease_until < belfry.now(), true)
        FOR UPDATE SKIP LOCKED) m ON true
    WHERE CASE WHEN f.message_id IS NULL OR m.attempts IS NOT NULL THEN EXISTS (
        SELECT FROM belfry.delivery o
        WHERE o.event_id = f.event_id AND o.user_id = f.user_id AND o.channel = f.channel AND o.address = f.address AND o.tenant_id = f.tenant_id
          AND o.ended_at IS NULL AND o.message_id IS NOT DISTINCT FROM f.message_id
        FOR UPDATE SKIP LOCKED) END
), cancelled AS (
    UPDATE belfry.delivery d
    SET status = 'CANCELLED', code = @code, ended_at = belfry.now(), attempts = l.attempts, lane = NULL, queued_at = NULL, ready_at = NULL
    FROM locked l
    WHERE d.event_id = l.event_id AND d.user_id = l.user_id AND d.channel = l.channel AND d.address = l.address AND d.tenant_id = l.tenant_id
), shrunk AS MATERIALIZED (
    SELECT g.tenant_id, g.message_id, ARRAY(
        SELECT e.id FROM belfry.message m, unnest(m.event_ids) e (id)
        WHERE m.tenant_id = g.tenant_id AND m.id = g.message_id
          AND e.id <> ALL (g.event_ids)) AS event_ids
    FROM (SELECT tenant_id, message_id, array_agg(event_id) AS event_ids FROM locked
          WHERE message_id IS NOT NULL GROUP BY message_id, tenant_id) g
), kept AS (
    UPDATE belfry.message m SET event_ids = s.event_ids, lease = NULL, lease_until = NULL FROM shrunk s
    WHERE m.tenant_id = s.tenant_id AND m.id = s.message_id
      AND s.event_ids <> '{}'
), deleted AS (
    DELETE FROM belfry.message m USING shrunk s
    WHERE m.tenant_id = s.tenant_id AND m.id = s.message_id
      AND s.event_ids = '{}'
)
SELECT ((SELECT count(*) FROM found) - (SELECT count(*) FROM locked))::integer AS skipped;

-- name: ListSubscriptionsOfSource :many
SELECT user_id FROM belfry.subscription
WHERE tenant_id = @tenant_id AND source_type = @source_type AND source_id = @source_id
  AND user_id > @after_user AND user_id BETWEEN @first_user::text AND @last_user::text
ORDER BY user_id LIMIT @max_rows::integer;

-- name: EndSubscriptions :one
-- Ends the follows from before a decision, and with with_mutes the mutes too.
WITH input AS MATERIALIZED (
    SELECT @tenant_id::text AS tenant_id, unnest(@source_types::text[]) AS source_type, unnest(@source_ids::text[]) AS source_id,
           unnest(@user_ids::text[]) AS user_id
), locked AS MATERIALIZED (
    SELECT l.* FROM input i CROSS JOIN LATERAL (
        SELECT o.tenant_id, o.source_type, o.source_id, o.user_id,
               o.subscribed_at IS NOT NULL AND o.sequence_number > @before_number::bigint AS follows,
               o.muted AND (NOT @with_mutes::boolean OR coalesce(o.mute_number, 0) > @before_number::bigint) AS mutes
        FROM belfry.subscription o
        WHERE o.tenant_id = i.tenant_id AND o.source_type = i.source_type AND o.source_id = i.source_id AND o.user_id = i.user_id
        FOR UPDATE SKIP LOCKED) l
), deleted AS (
    DELETE FROM belfry.subscription s USING locked l
    WHERE s.tenant_id = l.tenant_id AND s.source_type = l.source_type AND s.source_id = l.source_id AND s.user_id = l.user_id
      AND NOT l.follows AND NOT l.mutes
), halved AS (
    UPDATE belfry.subscription s SET subscribed_at = CASE WHEN l.follows THEN s.subscribed_at END, muted = l.mutes FROM locked l
    WHERE s.tenant_id = l.tenant_id AND s.source_type = l.source_type AND s.source_id = l.source_id AND s.user_id = l.user_id
      AND l.follows <> l.mutes AND s.subscribed_at IS NOT NULL AND s.muted
)
SELECT ((SELECT count(*) FROM input) - (SELECT count(*) FROM locked))::integer AS skipped;

-- name: ListWaitingUsers :many
-- Those of a tenant's users who have something that waits for their settings, on any channel.
SELECT d.user_id::text AS user_id FROM belfry.lines_of_tenant('delivery', @tenant_id::text) k CROSS JOIN LATERAL (
    SELECT w.user_id FROM belfry.delivery w WHERE belfry.line(w.channel, w.lane, w.tenant_id) = k.line AND w.status = 'PENDING' OFFSET 0) d
WHERE k.lane <> 'urgent'
UNION
SELECT m.user_id FROM belfry.lines_of_tenant('message', @tenant_id::text) l CROSS JOIN LATERAL (
    SELECT o.user_id FROM belfry.message o
    WHERE belfry.line(o.channel, o.lane, o.tenant_id) = l.line AND o.status = 'PENDING'
      AND o.waits_for || '' = 'user' -- the || keeps it off the index of waiting messages, which starts with the user
    OFFSET 0) m;

-- name: RescheduleUsers :one
-- Makes all that waits for some users' settings due, so that it is planned afresh.
-- A message with a sender counts as skipped, since the sender may have read the old settings.
WITH deliveries AS MATERIALIZED (
    SELECT d.tenant_id, d.event_id, d.user_id, d.channel, d.address FROM (SELECT unnest(@user_ids::text[]) AS id) u
    CROSS JOIN LATERAL (
        SELECT o.tenant_id, o.event_id, o.user_id, o.channel, o.address FROM belfry.delivery o
        WHERE o.user_id = u.id AND o.tenant_id = @tenant_id AND o.queued_at IS NOT NULL
        FOR NO KEY UPDATE -- waits for a gatherer, which may be postponing them by the old settings
    ) d
), messages AS MATERIALIZED (
    SELECT m.tenant_id, m.id FROM (SELECT unnest(@user_ids::text[]) AS id) u
    CROSS JOIN LATERAL (
        SELECT o.tenant_id, o.id FROM belfry.message o
        WHERE o.user_id = u.id AND o.tenant_id = @tenant_id AND o.waits_for <> '' AND o.waits_for = 'user' OFFSET 0
    ) m
), due_deliveries AS (
    UPDATE belfry.delivery d SET ready_at = least(d.ready_at, belfry.now()) FROM deliveries l
    WHERE d.event_id = l.event_id AND d.user_id = l.user_id AND d.channel = l.channel AND d.address = l.address AND d.tenant_id = l.tenant_id
), due_messages AS (
    UPDATE belfry.message m SET ready_at = belfry.now(), due_since = belfry.now(), waits_for = '' FROM messages l
    WHERE m.tenant_id = l.tenant_id AND m.id = l.id
)
SELECT count(*)::integer AS skipped
FROM (SELECT unnest(@channels::text[]) AS channel) c, (SELECT unnest(ARRAY['new', 'timed', 'retry']) AS lane) l
CROSS JOIN LATERAL ( -- those with a sender are at the head of their lines
    SELECT o.user_id, o.lease_until FROM belfry.message o
    WHERE belfry.line(o.channel, o.lane, o.tenant_id) = belfry.line(c.channel, l.lane, @tenant_id) AND o.status = 'PENDING' AND o.ready_at <= belfry.now()
    ORDER BY o.ready_at LIMIT 5000
) m
WHERE m.user_id = ANY (@user_ids::text[]) AND m.lease_until > belfry.now();
