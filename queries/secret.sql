-- name: ListSpentSecrets :many
-- The dispatched Sensitive events that have expired, or of which nothing is pending or failed.
SELECT c.tenant_id, c.event_id FROM belfry.event_content c
WHERE c.sensitive AND c.texts <> '{}' AND (c.expires_at <= belfry.now() OR (
    NOT EXISTS (SELECT FROM belfry.event_queue q WHERE q.tenant_id = c.tenant_id AND q.event_id = c.event_id AND q.status <> 'CANCELLED' OFFSET 0)
    AND NOT EXISTS (SELECT FROM belfry.delivery d WHERE d.tenant_id = c.tenant_id AND d.event_id = c.event_id AND d.ended_at IS NULL OFFSET 0)))
LIMIT @max_rows::integer;

-- name: ListUndispatchedSecrets :many
-- The events of some types that were cancelled, or have expired, before dispatch could mark them as Sensitive.
SELECT q.tenant_id, q.event_id FROM belfry.event_queue q
CROSS JOIN LATERAL (SELECT o.* FROM belfry.event o WHERE o.tenant_id = q.tenant_id AND o.id = q.event_id OFFSET 0) e
WHERE (q.status <> 'PENDING' OR q.ready_at <= belfry.now()) AND e.event_type = ANY (@event_types::text[])
  AND (q.status = 'CANCELLED' OR belfry.now() >= least(e.expires_at, greatest(e.created_at, e.not_before)
       + make_interval(secs => (@expiry_seconds::float[])[array_position(@event_types::text[], e.event_type COLLATE "default")])))
  AND NOT EXISTS (SELECT FROM belfry.event_content c WHERE c.tenant_id = q.tenant_id AND c.event_id = q.event_id OFFSET 0)
LIMIT @max_rows::integer;

-- name: ExpireEvents :exec
-- It also takes the lease from a dispatcher, so that nothing more of these events is written.
WITH input AS MATERIALIZED (SELECT unnest(@tenant_ids::text[]) AS tenant_id, unnest(@event_ids::bigint[]) AS event_id)
UPDATE belfry.event_queue q
SET status = 'CANCELLED', error_code = 'EXPIRED', error_message = '', ended_at = belfry.now(), lease = NULL, lease_until = NULL
FROM input i WHERE q.tenant_id = i.tenant_id AND q.event_id = i.event_id AND q.status <> 'CANCELLED';

-- name: LockPayloads :many
SELECT e.tenant_id, e.id, e.payload
FROM (SELECT unnest(@tenant_ids::text[]) AS tenant_id, unnest(@event_ids::bigint[]) AS event_id) i
CROSS JOIN LATERAL (SELECT o.* FROM belfry.event o WHERE o.tenant_id = i.tenant_id AND o.id = i.event_id FOR NO KEY UPDATE SKIP LOCKED) e;

-- name: ScrubEvents :exec
-- The expiry goes into the past, so that a sender who reads the empty texts sends nothing.
WITH input AS MATERIALIZED (
    SELECT unnest(@tenant_ids::text[]) AS tenant_id, unnest(@event_ids::bigint[]) AS event_id, unnest(@payloads::text[]) AS payload
), payloads AS (
    UPDATE belfry.event e SET payload = i.payload FROM input i WHERE e.tenant_id = i.tenant_id AND e.id = i.event_id
)
INSERT INTO belfry.event_content (tenant_id, event_id, audience, actor_id, actor_name, texts, sensitive, expires_at)
SELECT i.tenant_id, i.event_id, @audience::smallint, '', '', '{}', true, 'epoch' FROM input i
ON CONFLICT (event_id, tenant_id) DO UPDATE SET texts = excluded.texts, expires_at = excluded.expires_at;
