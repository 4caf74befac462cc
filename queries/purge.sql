-- Each statement of a purge spares by itself what is still pending, so it can stop anywhere.

-- name: ListTenantsToPurge :many
-- Steps from tenant to tenant, and looks at the oldest event of each. If that is old, it passes over up to 100
-- reminders that have not been due for long, so that a tenant with nothing else costs no further statement.
WITH RECURSIVE oldest AS (
    (SELECT f.tenant_id, f.created_at FROM belfry.event f ORDER BY f.tenant_id, f.id LIMIT 1)
    UNION ALL
    SELECT n.tenant_id, n.created_at FROM oldest o CROSS JOIN LATERAL (
        SELECT e.tenant_id, e.created_at FROM belfry.event e WHERE e.tenant_id > o.tenant_id ORDER BY e.tenant_id, e.id LIMIT 1) n
)
SELECT t.tenant_id::text FROM oldest t
WHERE t.created_at < @cutoff::timestamptz AND (
    SELECT count(*) = 100 OR bool_or(greatest(o.created_at, o.not_before) < @cutoff::timestamptz)
    FROM (SELECT e.created_at, e.not_before FROM belfry.event e WHERE e.tenant_id = t.tenant_id ORDER BY e.id LIMIT 100) o
    WHERE o.created_at < @cutoff::timestamptz);

-- name: ListOldestEvents :many
SELECT e.id, e.created_at, greatest(e.created_at, e.not_before)::timestamptz AS happened_at
FROM belfry.event e
WHERE e.tenant_id = @tenant_id AND e.id > @after_id
ORDER BY e.id LIMIT @max_rows::integer;

-- name: PurgeFailedMessages :one
WITH old AS MATERIALIZED (
    SELECT o.tenant_id, o.channel, o.user_id, o.address, o.id, o.event_ids FROM belfry.message o
    WHERE o.status = 'FAILED' AND o.ended_at < @cutoff::timestamptz LIMIT @max_rows::integer FOR UPDATE SKIP LOCKED
), messages AS (
    DELETE FROM belfry.message m USING old o
    WHERE m.tenant_id = o.tenant_id AND m.id = o.id
), deliveries AS (
    DELETE FROM belfry.delivery d USING (SELECT tenant_id, channel, user_id, address, unnest(event_ids) AS event_id FROM old) o
    WHERE d.event_id = o.event_id AND d.user_id = o.user_id AND d.channel = o.channel AND d.address = o.address AND d.tenant_id = o.tenant_id
)
SELECT count(*) FROM old;

-- name: ListEndedEvents :many
-- Those of the events that are dispatched, or that ended before the cutoff.
SELECT i.id::bigint FROM (SELECT unnest(@event_ids::bigint[]) AS id) i
WHERE NOT EXISTS (SELECT FROM belfry.event_queue q
                  WHERE q.tenant_id = @tenant_id AND q.event_id = i.id AND coalesce(q.ended_at >= @cutoff::timestamptz, true) OFFSET 0);

-- name: PurgeDeliveries :execrows
WITH old AS MATERIALIZED (
    SELECT l.* FROM (SELECT unnest(@event_ids::bigint[]) AS id) i CROSS JOIN LATERAL (
        SELECT o.tenant_id, o.event_id, o.user_id, o.channel, o.address FROM belfry.delivery o
        WHERE o.tenant_id = @tenant_id AND o.event_id = i.id AND o.ended_at < @cutoff::timestamptz FOR UPDATE SKIP LOCKED) l
    LIMIT @max_rows::integer
)
DELETE FROM belfry.delivery d USING old o
WHERE d.event_id = o.event_id AND d.user_id = o.user_id AND d.channel = o.channel AND d.address = o.address AND d.tenant_id = o.tenant_id;

-- name: PurgeNotifications :execrows
-- An item stays while it is snoozed or came late, and while a delivery may ask whether it was read.
WITH old AS MATERIALIZED (
    SELECT l.* FROM (SELECT unnest(@event_ids::bigint[]) AS id) i CROSS JOIN LATERAL (
        SELECT o.tenant_id, o.event_id, o.user_id FROM belfry.notification o
        WHERE o.tenant_id = @tenant_id AND o.event_id = i.id AND greatest(o.arrived_at, o.written_at) < @cutoff::timestamptz
          AND NOT EXISTS (SELECT FROM belfry.delivery d WHERE d.tenant_id = o.tenant_id AND d.event_id = o.event_id AND d.user_id = o.user_id OFFSET 0)
        FOR UPDATE SKIP LOCKED) l
    LIMIT @max_rows::integer
)
DELETE FROM belfry.notification n USING old o WHERE n.event_id = o.event_id AND n.user_id = o.user_id AND n.tenant_id = o.tenant_id;

-- name: PurgeEvents :exec
-- This is all of a purge that a duplicate emit could wait for. An event that was replayed meanwhile stays.
WITH old AS MATERIALIZED (
    SELECT l.* FROM (SELECT unnest(@event_ids::bigint[]) AS id) i CROSS JOIN LATERAL (
        SELECT e.tenant_id, e.id, e.event_type, e.parents FROM belfry.event e
        WHERE e.tenant_id = @tenant_id AND e.id = i.id
          AND NOT EXISTS (SELECT FROM belfry.notification n WHERE n.tenant_id = e.tenant_id AND n.event_id = e.id OFFSET 0)
          AND NOT EXISTS (SELECT FROM belfry.delivery d WHERE d.tenant_id = e.tenant_id AND d.event_id = e.id OFFSET 0)
          AND (NOT EXISTS (SELECT FROM belfry.event_queue q WHERE q.tenant_id = e.tenant_id AND q.event_id = e.id OFFSET 0)
               OR EXISTS (SELECT FROM belfry.event_queue q
                          WHERE q.tenant_id = e.tenant_id AND q.event_id = e.id AND q.ended_at IS NOT NULL FOR UPDATE SKIP LOCKED))
        FOR UPDATE SKIP LOCKED) l
), queued AS (
    DELETE FROM belfry.event_queue q USING old o WHERE q.tenant_id = o.tenant_id AND q.event_id = o.id
), tags AS (
    DELETE FROM belfry.event_tag t USING old o WHERE t.tenant_id = o.tenant_id AND t.event_id = o.id
), erasures AS (
    DELETE FROM belfry.event_to_erase x USING old o WHERE x.tenant_id = o.tenant_id AND x.event_id = o.id
), contents AS (
    DELETE FROM belfry.event_content c USING old o WHERE c.tenant_id = o.tenant_id AND c.event_id = o.id
), blocks AS (
    DELETE FROM belfry.event_block b
    USING (SELECT g.tenant_id, g.event_type, g.block
           FROM (SELECT o.tenant_id, o.event_type, belfry.block_of(o.id) AS block, count(*) AS purged FROM old o GROUP BY 1, 2, 3) g
           WHERE g.purged = (SELECT count(*) FROM belfry.event e
                             WHERE e.tenant_id = g.tenant_id AND e.id BETWEEN g.block AND belfry.block_end(g.block) AND e.event_type = g.event_type)
           OFFSET 0) emptied
    WHERE b.event_type = emptied.event_type AND b.tenant_id = emptied.tenant_id AND b.block = emptied.block
), parents AS (
    DELETE FROM belfry.event_parent p
    USING (SELECT o.tenant_id, o.id, j ->> 'sourceType' AS source_type, j ->> 'sourceId' AS source_id
           FROM old o, jsonb_array_elements(nullif(o.parents, '')::jsonb) j OFFSET 0) i
    WHERE p.tenant_id = i.tenant_id AND p.source_type = i.source_type AND p.source_id = i.source_id AND p.event_id = i.id
)
DELETE FROM belfry.event e USING old o WHERE e.tenant_id = o.tenant_id AND e.id = o.id;

-- name: PurgeCounts :exec
WITH throttles AS (
    DELETE FROM belfry.recent_message WHERE created_at < belfry.now() - make_interval(secs => @throttle_seconds::float)
), events AS (
    DELETE FROM belfry.event_count WHERE minute < belfry.now() - make_interval(secs => @traffic_seconds::float)
)
DELETE FROM belfry.traffic WHERE minute < belfry.now() - make_interval(secs => @traffic_seconds::float);

-- name: PurgeMovesAndReplacements :exec
-- A move is kept for as long as an event that it applies to.
WITH replacements AS (
    DELETE FROM belfry.replacement r
    USING (SELECT o.tenant_id, o.source_type, o.source_id, o.tag FROM belfry.replacement o
           WHERE NOT EXISTS (SELECT FROM belfry.event e WHERE e.tenant_id = o.tenant_id AND e.id = o.event_id OFFSET 0) FOR UPDATE SKIP LOCKED) old
    WHERE r.source_id = old.source_id AND r.source_type = old.source_type AND r.tenant_id = old.tenant_id AND r.tag = old.tag
)
DELETE FROM belfry.move m
WHERE NOT EXISTS (SELECT FROM belfry.event e
                  WHERE e.source_id = m.source_id AND e.source_type = m.source_type AND e.tenant_id = m.tenant_id AND e.id + 0 <= m.event_id OFFSET 0);

-- name: PurgeFeedback :exec
DELETE FROM belfry.feedback WHERE created_at < @cutoff::timestamptz;
