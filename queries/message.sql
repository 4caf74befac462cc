-- name: InsertMessages :copyfrom
INSERT INTO belfry.message (tenant_id, id, channel, user_id, address, event_ids, status, error_code, created_at, due_at, lease)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11);

-- name: LeaseDueMessages :many
-- Retries, and messages whose sender has gone silent, until they hold max_members.
-- The first is taken whatever its size, or it would block the rest for good.
UPDATE belfry.message m
SET lease = @lease::bigint, due_at = belfry.now() + make_interval(secs => @lease_seconds::float)
FROM (
    SELECT l.ctid, sum(l.members) OVER (ROWS UNBOUNDED PRECEDING) - l.members AS ahead
    FROM (SELECT o.ctid::tid AS ctid, cardinality(o.event_ids) AS members FROM belfry.message o
          WHERE o.channel = @channel AND o.status = 'PENDING' AND o.due_at <= belfry.now()
            AND o.tenant_id <> ALL (@stalled_tenants::text[])
          ORDER BY o.due_at LIMIT @max_messages::integer FOR UPDATE SKIP LOCKED) l
) due
WHERE m.ctid = due.ctid AND due.ahead < @max_members::integer
RETURNING m.tenant_id, m.id, m.user_id, m.address, m.event_ids, m.attempts, (m.error_code <> '')::boolean AS has_failed;

-- name: RenewMessages :exec
UPDATE belfry.message m SET due_at = belfry.now() + make_interval(secs => @lease_seconds::float)
FROM (SELECT unnest(@tenant_ids::text[]) AS tenant_id, unnest(@ids::uuid[]) AS id, unnest(@leases::bigint[]) AS lease) i
WHERE m.ctid = (SELECT o.ctid FROM belfry.message o WHERE o.tenant_id = i.tenant_id AND o.id = i.id) AND m.lease = i.lease;

-- name: RecordMessages :exec
-- The lease is the fence: the outcome of a sender that was taken over is ignored.
-- An outcome without an error keeps the one before it, for the trace.
UPDATE belfry.message m
SET lease = NULL, status = i.status, attempts = i.attempts, quiet = i.quiet,
    due_at = belfry.now() + make_interval(secs => i.wait_seconds),
    error_code = coalesce(nullif(i.error_code, ''), m.error_code),
    error_message = coalesce(nullif(i.error_message, ''), m.error_message)
FROM (SELECT unnest(@tenant_ids::text[]) AS tenant_id, unnest(@ids::uuid[]) AS id, unnest(@leases::bigint[]) AS lease,
             unnest(@statuses::text[]) AS status, unnest(@attempts::integer[]) AS attempts,
             unnest(@quiets::boolean[]) AS quiet, unnest(@wait_seconds::float[]) AS wait_seconds,
             unnest(@error_codes::text[]) AS error_code, unnest(@error_messages::text[]) AS error_message) i
WHERE m.ctid = (SELECT o.ctid FROM belfry.message o WHERE o.tenant_id = i.tenant_id AND o.id = i.id) AND m.lease = i.lease;

-- name: ListRecentMessages :many
-- When each user's latest messages were created, newest first, for a throttle.
SELECT i.tenant_id::text AS tenant_id, i.user_id::text AS user_id, ARRAY(
    SELECT m.created_at FROM belfry.message m
    WHERE m.tenant_id = i.tenant_id AND m.user_id = i.user_id AND m.user_id <> '' AND m.channel = @channel
      AND m.created_at > @since AND m.status <> 'SUPPRESSED'
    ORDER BY m.created_at DESC LIMIT @max_messages::integer
)::timestamptz[] AS created_ats
FROM (SELECT unnest(@tenant_ids::text[]) AS tenant_id, unnest(@user_ids::text[]) AS user_id) i;

-- name: ReplayMessages :execrows
-- A message on a channel that is still unknown stays FAILED, where it can be seen.
UPDATE belfry.message m SET status = 'PENDING', due_at = belfry.now(), attempts = 0
WHERE m.tenant_id = @tenant_id AND m.status = 'FAILED' AND m.channel = ANY (@channels::text[])
  AND (@event_id::bigint = 0 OR @event_id = ANY (m.event_ids))
  AND (@error_code::text = '' OR m.error_code = @error_code)
  AND (@event_type::text = '' OR EXISTS (
        SELECT FROM (SELECT unnest(m.event_ids) AS id) i
        WHERE (SELECT e.event_type FROM belfry.event e WHERE e.tenant_id = m.tenant_id AND e.id = i.id) = @event_type));
