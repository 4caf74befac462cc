-- name: GetBacklogs :many
-- The work of all tenants that waits for nothing but a worker: events under the
-- channel '', and deliveries by channel. Each kind is read up to max_rows.
SELECT b.channel::text AS channel, sum(b.due)::bigint AS due,
       coalesce(extract(epoch FROM belfry.now() - min(b.since)), 0)::float AS oldest_seconds
FROM (
    SELECT '' AS channel, sum(t.due) AS due,
           min((SELECT e.created_at FROM belfry.event e WHERE e.tenant_id = t.tenant_id AND e.id = t.first_id)) AS since
    FROM (SELECT n.tenant_id, count(*) AS due, min(n.event_id) AS first_id
          FROM (SELECT tenant_id, event_id FROM belfry.event_queue WHERE due_at IS NULL
                ORDER BY tenant_id, event_id LIMIT @max_rows::integer) n
          GROUP BY n.tenant_id) t
    UNION ALL
    SELECT '', count(*), min(q.due_at)
    FROM (SELECT due_at FROM belfry.event_queue WHERE status = 'PENDING' AND due_at <= belfry.now()
          ORDER BY due_at LIMIT @max_rows::integer) q
    UNION ALL
    SELECT c.channel, count(w.since), min(w.since)
    FROM (SELECT unnest(@channels::text[]) AS channel) c
    LEFT JOIN LATERAL (
        (SELECT d.queued_at AS since FROM belfry.delivery d
         WHERE d.channel = c.channel AND d.status = 'WAITING' AND d.due_at IS NULL
         ORDER BY d.tenant_id, d.event_id LIMIT @max_rows::integer)
        UNION ALL
        (SELECT d.due_at FROM belfry.delivery d
         WHERE d.channel = c.channel AND d.status = 'WAITING' AND d.due_at <= belfry.now()
         ORDER BY d.due_at LIMIT @max_rows::integer)
        UNION ALL
        (SELECT m.due_at FROM belfry.message m
         WHERE m.channel = c.channel AND m.status = 'PENDING' AND m.due_at <= belfry.now()
         ORDER BY m.due_at LIMIT @max_rows::integer)
    ) w ON true
    GROUP BY c.channel
) b
GROUP BY b.channel ORDER BY b.channel;

-- Each statement of a purge spares by itself what is still pending, so it can stop anywhere.

-- name: TryLockPurge :one
SELECT pg_try_advisory_xact_lock(hashtext('belfry.purge'), 0);

-- name: NextTenant :one
SELECT tenant_id FROM belfry.event WHERE tenant_id >= @from_tenant ORDER BY tenant_id, id LIMIT 1;

-- name: ListOldestEvents :many
SELECT e.id, e.created_at, greatest(e.created_at, e.not_before)::timestamptz AS happened_at
FROM belfry.event e
WHERE e.tenant_id = @tenant_id AND e.id > @after_id
ORDER BY e.id LIMIT @max_rows::integer;

-- name: PurgeQueue :many
-- Deletes the events' rows that ended before the cutoff, and returns the events that have none left.
WITH ended AS (
    DELETE FROM belfry.event_queue q
    WHERE q.tenant_id = @tenant_id AND q.event_id = ANY (ARRAY(
        SELECT o.event_id FROM belfry.event_queue o
        WHERE o.tenant_id = @tenant_id AND o.event_id = ANY (@event_ids::bigint[])
          AND o.status <> 'PENDING' AND o.due_at + interval '0' < @cutoff::timestamptz
        FOR UPDATE SKIP LOCKED))
    RETURNING q.event_id
)
SELECT event_id FROM ended
UNION ALL
SELECT i.event_id FROM (SELECT unnest(@event_ids::bigint[]) AS event_id) i
WHERE NOT EXISTS (SELECT FROM belfry.event_queue q WHERE q.tenant_id = @tenant_id AND q.event_id = i.event_id OFFSET 0);

-- name: PurgeDeliveries :one
WITH gone AS (
    DELETE FROM belfry.delivery d
    WHERE d.ctid = ANY (ARRAY(
        SELECT o.ctid FROM belfry.delivery o
        WHERE o.tenant_id = @tenant_id AND o.event_id = ANY (@event_ids::bigint[]) AND o.status <> 'WAITING'
          AND coalesce((SELECT m.status <> 'PENDING' AND m.due_at < @cutoff::timestamptz FROM belfry.message m
                        WHERE m.tenant_id = o.tenant_id AND m.id = o.message_id), true)
        LIMIT @max_rows::integer FOR UPDATE SKIP LOCKED
    ))
    RETURNING d.message_id
)
SELECT count(*) AS deleted, array_agg(DISTINCT message_id) FILTER (WHERE message_id IS NOT NULL)::uuid[] AS message_ids FROM gone;

-- name: PurgeMessages :exec
-- A message goes with the last of its members.
DELETE FROM belfry.message m
WHERE m.tenant_id = @tenant_id AND m.id = ANY (@ids::uuid[]) AND NOT EXISTS (
    SELECT FROM belfry.delivery d
    WHERE d.tenant_id = m.tenant_id AND d.event_id = ANY (m.event_ids) AND d.user_id = m.user_id
      AND d.channel = m.channel AND d.address = m.address OFFSET 0);

-- name: PurgeNotifications :execrows
-- An item stays while it is snoozed or came late, and while a delivery may ask whether it was read.
DELETE FROM belfry.notification n
WHERE n.ctid = ANY (ARRAY(
    SELECT o.ctid FROM belfry.notification o
    WHERE o.tenant_id = @tenant_id AND o.event_id = ANY (@event_ids::bigint[]) AND greatest(o.arrived_at, o.written_at) < @cutoff::timestamptz
      AND NOT EXISTS (SELECT FROM belfry.delivery d
                      WHERE d.tenant_id = o.tenant_id AND d.event_id = o.event_id AND d.user_id = o.user_id OFFSET 0)
    LIMIT @max_rows::integer FOR UPDATE SKIP LOCKED
));

-- name: PurgeEvents :exec
-- This is all that a duplicate emit could wait for, so it is a short transaction of its own.
WITH gone AS (
    DELETE FROM belfry.event e
    WHERE e.ctid = ANY (ARRAY(SELECT (SELECT o.ctid FROM belfry.event o WHERE o.tenant_id = @tenant_id AND o.id = i.id)
                              FROM (SELECT unnest(@event_ids::bigint[]) AS id) i))
      AND NOT EXISTS (SELECT FROM belfry.notification n WHERE n.tenant_id = e.tenant_id AND n.event_id = e.id OFFSET 0)
      AND NOT EXISTS (SELECT FROM belfry.delivery d WHERE d.tenant_id = e.tenant_id AND d.event_id = e.id OFFSET 0)
    RETURNING e.id, e.parents
), contents AS (
    DELETE FROM belfry.event_content c WHERE c.tenant_id = @tenant_id AND c.event_id = ANY (ARRAY(SELECT id FROM gone))
)
DELETE FROM belfry.event_parent p
WHERE p.ctid = ANY (ARRAY(
    SELECT (SELECT o.ctid FROM belfry.event_parent o WHERE o.tenant_id = @tenant_id
              AND o.source_type = j ->> 'sourceType' AND o.source_id = j ->> 'sourceId' AND o.event_id = g.id)
    FROM gone g, jsonb_array_elements(nullif(g.parents, '')::jsonb) j));

-- name: EndStalledTransactions :execrows
-- The server's time-outs do not fire while it waits for a client in mid-statement, as in
-- a COPY. Executors name their transactions, and a role may end its own sessions.
SELECT pg_terminate_backend(pid) FROM pg_catalog.pg_stat_activity
WHERE application_name = 'belfry executor' AND datname = current_database() AND usename = current_user
  AND xact_start < statement_timestamp() - make_interval(secs => @after_seconds::float);

-- name: GetBackendPID :one
SELECT pg_backend_pid()::integer;
