-- name: Now :one
SELECT belfry.now()::timestamptz;

-- name: ListDueLines :many
SELECT l.queue::text AS queue, l.channel::text AS channel, l.lane::text AS lane, l.tenant_id::text AS tenant_id, l.probe::boolean AS probe
FROM belfry.due_lines(@queues::text[], @channels::text[], @lanes::text[], @from_tenant::text, @max_tenants::integer) l;

-- name: GetBacklogs :many
-- Sums up the pending work of one tenant, or of all. It reads up to max_rows of each line.
-- retrying_seconds is the age of the oldest work that Belfry or a callback keeps failing on.
SELECT i.queue::text AS queue, l.channel::text AS channel, sum(d.due)::bigint AS due, sum(greatest(p.pending - d.due, 0))::bigint AS waiting,
       coalesce(extract(epoch FROM belfry.now() - min(d.oldest)), 0)::float AS oldest_seconds,
       coalesce(extract(epoch FROM belfry.now() - min(p.retrying)), 0)::float AS retrying_seconds,
       coalesce(max(p.error_code), '')::text AS error_code
FROM (SELECT unnest(ARRAY['event', 'delivery', 'message', 'decision']) AS queue) i
CROSS JOIN LATERAL (
    SELECT a.line::text AS line, a.channel::text AS channel, a.lane::text AS lane FROM belfry.lines(i.queue, '', '') a WHERE @all_tenants::boolean
    UNION ALL
    SELECT t.line::text, t.channel::text, t.lane::text FROM belfry.lines_of_tenant(i.queue, @tenant_id::text) t WHERE NOT @all_tenants::boolean
) l
CROSS JOIN LATERAL (
    SELECT count(*) AS due, min(r.ready_at) AS oldest
    FROM (SELECT w.ready_at FROM belfry.work w
          WHERE w.queue = i.queue AND w.line = l.line AND belfry.is_due(w.status, w.ready_at, w.lease_until) LIMIT @max_rows::integer) r
) d
CROSS JOIN LATERAL (
    SELECT count(*) AS pending, min(r.due_since) FILTER (WHERE r.failing) AS retrying, max(r.error_code) FILTER (WHERE r.failing) AS error_code
    FROM (SELECT w.due_since, w.error_code, w.error_code IN ('INTERNAL', 'ACCESS_FAILED', 'DIRECTORY_FAILED', 'TENANT_FAILED', 'MEMBERS_FAILED') AND w.lane IN ('retry', 'urgent') AS failing
          FROM belfry.work w
          WHERE w.queue = i.queue AND w.line = l.line AND w.status = 'PENDING' AND (NOT @all_tenants::boolean OR l.lane IN ('retry', 'urgent'))
          LIMIT @max_rows::integer) r
) p
GROUP BY 1, 2;
