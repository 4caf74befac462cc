-- name: CountFailedEvents :one
SELECT count(*) FROM (SELECT 1 FROM belfry.event_queue WHERE status = 'FAILED' AND tenant_id = @tenant_id LIMIT @max_rows::integer) f;

-- name: CountFailedMessages :many
SELECT f.channel::text AS channel, count(*) AS failed
FROM (SELECT channel FROM belfry.message WHERE status = 'FAILED' AND tenant_id = @tenant_id LIMIT @max_rows::integer) f
GROUP BY f.channel;

-- name: CountEventsOverTime :many
-- Ids follow time, so the scan goes back no further than the newest event before the span.
SELECT floor(extract(epoch FROM e.created_at - @since::timestamptz) / sqlc.arg(bucket_seconds)::integer)::integer AS bucket,
       count(*) AS events, count(*) FILTER (WHERE e.id IN (
           SELECT q.event_id FROM belfry.event_queue q
           WHERE q.tenant_id = @tenant_id AND q.status = 'FAILED' AND q.ended_at >= @since::timestamptz)) AS failed
FROM belfry.event e
WHERE e.tenant_id = @tenant_id AND e.created_at >= @since::timestamptz
  AND e.id > coalesce((SELECT o.id FROM belfry.event o WHERE o.tenant_id = @tenant_id AND o.created_at < @since::timestamptz
                       ORDER BY o.id DESC LIMIT 1), 0)
GROUP BY 1;

-- name: CountMessagesOverTime :many
SELECT greatest(floor(extract(epoch FROM minute - @since::timestamptz) / sqlc.arg(bucket_seconds)::integer), 0)::integer AS bucket,
       sum(sent)::bigint AS sent, sum(failed)::bigint AS failed
FROM belfry.traffic
WHERE tenant_id = @tenant_id AND minute >= date_trunc('minute', @since::timestamptz)
GROUP BY 1;
