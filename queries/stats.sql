-- Counts stop at max_rows, so that looking at a large backlog adds little to it.

-- name: GetEventBacklog :one
SELECT (SELECT count(*) FROM (
            SELECT 1 FROM belfry.event_queue q
            WHERE q.tenant_id = @tenant_id AND q.due_at IS NULL
            UNION ALL
            SELECT 1 FROM belfry.event_queue q
            WHERE q.tenant_id = @tenant_id AND q.status = 'PENDING' AND q.due_at <= belfry.now()
            LIMIT @max_rows::integer) c) AS due,
       (SELECT count(*) FROM (
            SELECT 1 FROM belfry.event_queue q
            WHERE q.tenant_id = @tenant_id AND q.status = 'PENDING' AND q.due_at > belfry.now()
            LIMIT @max_rows::integer) c) AS waiting,
       (SELECT count(*) FROM (
            SELECT 1 FROM belfry.event_queue q
            WHERE q.tenant_id = @tenant_id AND q.status = 'FAILED' AND q.due_at IS NOT NULL
            LIMIT @max_rows::integer) c) AS failed,
       coalesce(extract(epoch FROM belfry.now() - least(
           (SELECT e.created_at FROM belfry.event e WHERE e.tenant_id = @tenant_id AND e.id = (
                SELECT min(q.event_id) FROM belfry.event_queue q WHERE q.tenant_id = @tenant_id AND q.due_at IS NULL)),
           (SELECT min(q.due_at) FROM belfry.event_queue q
            WHERE q.tenant_id = @tenant_id AND q.status = 'PENDING' AND q.due_at <= belfry.now())
       )), 0)::float AS oldest_seconds;

-- name: GetChannelBacklog :one
SELECT (SELECT count(*) FROM (
            SELECT 1 FROM belfry.delivery d
            WHERE d.tenant_id = @tenant_id AND d.channel = @channel AND d.status = 'WAITING' AND d.due_at IS NULL
            UNION ALL
            SELECT 1 FROM belfry.delivery d
            WHERE d.tenant_id = @tenant_id AND d.channel = @channel AND d.status = 'WAITING' AND d.due_at <= belfry.now()
            UNION ALL
            SELECT 1 FROM belfry.message m
            WHERE m.tenant_id = @tenant_id AND m.channel = @channel AND m.status = 'PENDING' AND m.due_at <= belfry.now()
            LIMIT @max_rows::integer) c) AS due,
       (SELECT count(*) FROM (
            SELECT 1 FROM belfry.delivery d
            WHERE d.tenant_id = @tenant_id AND d.channel = @channel AND d.status = 'WAITING' AND d.due_at > belfry.now()
            UNION ALL
            SELECT 1 FROM belfry.message m
            WHERE m.tenant_id = @tenant_id AND m.channel = @channel AND m.status = 'PENDING' AND m.due_at > belfry.now()
            LIMIT @max_rows::integer) c) AS waiting,
       (SELECT count(*) FROM (
            SELECT 1 FROM belfry.message m WHERE m.tenant_id = @tenant_id AND m.channel = @channel AND m.status = 'FAILED'
            LIMIT @max_rows::integer) c) AS failed,
       coalesce(extract(epoch FROM belfry.now() - least(
           (SELECT d.queued_at FROM belfry.delivery d
            WHERE d.tenant_id = @tenant_id AND d.channel = @channel AND d.status = 'WAITING' AND d.due_at IS NULL
            ORDER BY d.event_id LIMIT 1),
           (SELECT min(d.due_at) FROM belfry.delivery d
            WHERE d.tenant_id = @tenant_id AND d.channel = @channel AND d.status = 'WAITING' AND d.due_at <= belfry.now()),
           (SELECT min(m.due_at) FROM belfry.message m
            WHERE m.tenant_id = @tenant_id AND m.channel = @channel AND m.status = 'PENDING' AND m.due_at <= belfry.now())
       )), 0)::float AS oldest_seconds;

-- name: ListFailedChannels :many
SELECT DISTINCT channel FROM belfry.message WHERE tenant_id = @tenant_id AND status = 'FAILED';

-- name: CountEventsOverTime :many
-- Ids follow time, so the scan goes back no further than the newest event before the span.
SELECT floor(extract(epoch FROM e.created_at - @since::timestamptz) / sqlc.arg(bucket_seconds)::integer)::integer AS bucket,
       count(*) AS events, count(*) FILTER (WHERE e.id IN (
           SELECT q.event_id FROM belfry.event_queue q
           WHERE q.tenant_id = @tenant_id AND q.status = 'FAILED' AND q.due_at >= @since::timestamptz)) AS failed
FROM belfry.event e
WHERE e.tenant_id = @tenant_id AND e.created_at >= @since::timestamptz
  AND e.id > coalesce((SELECT o.id FROM belfry.event o WHERE o.tenant_id = @tenant_id AND o.created_at < @since::timestamptz
                       ORDER BY o.id DESC LIMIT 1), 0)
GROUP BY 1;

-- name: CountMessagesOverTime :many
-- A message's id starts with its created_at, so first_id bounds the scan.
SELECT floor(extract(epoch FROM created_at - @since::timestamptz) / sqlc.arg(bucket_seconds)::integer)::integer AS bucket,
       count(*) FILTER (WHERE status = 'SENT') AS sent, count(*) FILTER (WHERE status = 'FAILED') AS failed
FROM belfry.message
WHERE tenant_id = @tenant_id AND id >= @first_id AND created_at >= @since::timestamptz
GROUP BY 1;
