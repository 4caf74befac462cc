-- name: ListSpentSecrets :many
-- The dispatched Sensitive events that have expired, or of which nothing is pending or failed.
SELECT c.tenant_id, c.event_id FROM belfry.event_content c
WHERE c.sensitive AND c.texts <> '{}' AND (c.expires_at <= belfry.now() OR (
    NOT EXISTS (SELECT FROM belfry.event_queue q WHERE q.tenant_id = c.tenant_id AND q.event_id = c.event_id AND q.status <> 'CANCELLED' OFFSET 0)
    AND NOT EXISTS (SELECT FROM belfry.delivery d WHERE d.tenant_id = c.tenant_id AND d.event_id = c.event_id AND d.ended_at IS NULL OFFSET 0)))
LIMIT @max_rows::integer;

-- name: ListUndispatchedSecrets :many
-- The events of some types that dispatch has not marked as Sensitive: those that are due, have failed, or were
-- cancelled lately. Each part reads one index, so neither reminders nor old cancellations cost anything.
SELECT q.tenant_id::text AS tenant_id, q.event_id::bigint AS event_id, (q.status = 'CANCELLED')::boolean AS cancelled, e.event_type,
       greatest(e.created_at, e.not_before)::timestamptz AS happened_at, e.expires_at
FROM (
    SELECT d.tenant_id, d.event_id, d.status FROM belfry.lines('event', '', '') l CROSS JOIN LATERAL (
        SELECT o.tenant_id, o.event_id, o.status FROM belfry.event_queue o
        WHERE belfry.line('', o.lane, o.tenant_id) = l.line AND o.status = 'PENDING' AND o.ready_at <= belfry.now() OFFSET 0) d
    UNION ALL
    SELECT f.tenant_id, f.event_id, f.status FROM belfry.event_queue f WHERE f.status = 'FAILED'
    UNION ALL
    SELECT x.tenant_id, x.event_id, x.status FROM belfry.event_queue x WHERE x.status = 'CANCELLED' AND x.ended_at >= @cancelled_since::timestamptz
) q
CROSS JOIN LATERAL (SELECT o.* FROM belfry.event o WHERE o.tenant_id = q.tenant_id AND o.id = q.event_id OFFSET 0) e
WHERE e.event_type = ANY (@event_types::text[])
  AND NOT EXISTS (SELECT FROM belfry.event_content c WHERE c.tenant_id = q.tenant_id AND c.event_id = q.event_id OFFSET 0);

-- name: OpenSecretSearches :many
-- Returns the search for each Sensitive type, which starts over when its grace ends. It forgets those for the other types.
WITH grace AS (
    SELECT belfry.now() - make_interval(secs => sqlc.arg(grace_seconds)::float) AS started_by
), forgotten AS (
    DELETE FROM belfry.secret_search WHERE event_type = ANY (@other_types::text[])
)
INSERT INTO belfry.secret_search AS s (event_type) SELECT unnest(@event_types::text[])
ON CONFLICT (event_type) DO UPDATE
SET with_expired = s.with_expired OR s.started_at <= (SELECT r.started_by FROM grace r),
    after_id = CASE WHEN NOT s.with_expired AND s.started_at <= (SELECT r.started_by FROM grace r) THEN 0 ELSE s.after_id END
RETURNING s.event_type, s.after_id, s.with_expired, belfry.now()::timestamptz AS now;

-- name: SaveSecretSearches :exec
-- It leaves alone a search that another process has started over meanwhile.
UPDATE belfry.secret_search s SET after_id = @after_id::bigint
WHERE s.event_type = ANY (@event_types::text[]) AND s.after_id >= @from_id::bigint AND s.after_id < @after_id::bigint
  AND (NOT s.with_expired OR s.event_type = ANY (@types_with_expired::text[]));

-- name: ListDispatchedEvents :many
-- The next events of all tenants, in order.
SELECT c.tenant_id, c.event_id, c.sensitive, c.expires_at, e.event_type, e.created_at, greatest(e.created_at, e.not_before)::timestamptz AS happened_at
FROM (SELECT o.tenant_id, o.event_id, o.sensitive, o.expires_at FROM belfry.event_content o
      WHERE o.event_id > @after_id::bigint ORDER BY o.event_id LIMIT @max_rows::integer) c
CROSS JOIN LATERAL (SELECT o.* FROM belfry.event o WHERE o.tenant_id = c.tenant_id AND o.id = c.event_id OFFSET 0) e
ORDER BY c.event_id;

-- name: MarkSensitive :exec
WITH input AS MATERIALIZED (
    SELECT @tenant_id::text AS tenant_id, unnest(@event_ids::bigint[]) AS event_id, unnest(@expiries::timestamptz[]) AS expires_at
)
UPDATE belfry.event_content c SET sensitive = true, expires_at = i.expires_at FROM input i
WHERE c.tenant_id = i.tenant_id AND c.event_id = i.event_id AND NOT c.sensitive;

-- name: LockSecrets :many
-- Locks events, each with its row in the queue if it has one. It passes over an event of which either is locked.
SELECT e.tenant_id, e.id, e.payload
FROM (SELECT unnest(@tenant_ids::text[]) AS tenant_id, unnest(@event_ids::bigint[]) AS event_id) i
CROSS JOIN LATERAL (SELECT o.* FROM belfry.event o WHERE o.tenant_id = i.tenant_id AND o.id = i.event_id FOR NO KEY UPDATE SKIP LOCKED) e
LEFT JOIN LATERAL (
    SELECT o.event_id FROM belfry.event_queue o WHERE o.tenant_id = i.tenant_id AND o.event_id = i.event_id FOR NO KEY UPDATE SKIP LOCKED
) q ON true
WHERE q.event_id IS NOT NULL OR NOT EXISTS (SELECT FROM belfry.event_queue o WHERE o.tenant_id = i.tenant_id AND o.event_id = i.event_id OFFSET 0);

-- name: ScrubEvents :exec
-- The expiry goes into the past, so that a sender who reads the empty texts sends nothing.
-- A dispatcher loses its lease, so that nothing more of these events is written.
WITH input AS MATERIALIZED (
    SELECT unnest(@tenant_ids::text[]) AS tenant_id, unnest(@event_ids::bigint[]) AS event_id, unnest(@payloads::text[]) AS payload
), expired AS (
    UPDATE belfry.event_queue q
    SET status = 'CANCELLED', error_code = 'EXPIRED', error_message = '', ended_at = belfry.now(), lease = NULL, lease_until = NULL
    FROM input i WHERE q.tenant_id = i.tenant_id AND q.event_id = i.event_id AND q.status <> 'CANCELLED'
), payloads AS (
    UPDATE belfry.event e SET payload = i.payload FROM input i WHERE e.tenant_id = i.tenant_id AND e.id = i.event_id
)
INSERT INTO belfry.event_content (tenant_id, event_id, audience, actor_id, actor_name, texts, sensitive, expires_at)
SELECT i.tenant_id, i.event_id, @audience::smallint, '', '', '{}', true, 'epoch' FROM input i
ON CONFLICT (event_id, tenant_id) DO UPDATE SET texts = excluded.texts, expires_at = excluded.expires_at;
