-- name: CountFailedEvents :one
SELECT count(*) FROM (SELECT 1 FROM belfry.event_queue WHERE status = 'FAILED' AND tenant_id = @tenant_id LIMIT @max_rows::integer) f;

-- name: CountFailedMessages :many
SELECT f.channel::text AS channel, count(*) AS failed
FROM (SELECT channel FROM belfry.message WHERE status = 'FAILED' AND tenant_id = @tenant_id LIMIT @max_rows::integer) f
GROUP BY f.channel;

-- name: CountEventsOverTime :many
-- Events count by when they were logged, and failures by when they failed. Those that no dispatcher has seen are not in event_count yet.
SELECT greatest(floor(extract(epoch FROM a.at - @since::timestamptz) / sqlc.arg(bucket_seconds)::integer), 0)::integer AS bucket,
       sum(a.events)::bigint AS events, sum(a.failed)::bigint AS failed
FROM (
    SELECT c.minute AS at, c.events, 0 AS failed FROM belfry.event_count c
    WHERE c.tenant_id = @tenant_id AND c.minute >= date_trunc('minute', @since::timestamptz)
    UNION ALL
    (SELECT date_trunc('minute', n.ready_at), 1, 0 FROM belfry.event_queue n
     WHERE belfry.line('', n.lane, n.tenant_id) = belfry.line('', 'new', @tenant_id) AND n.status = 'PENDING'
       AND n.ready_at >= date_trunc('minute', @since::timestamptz) AND n.attempts = 0 LIMIT @max_rows::integer)
    UNION ALL
    (SELECT f.ended_at, 0, 1 FROM belfry.event_queue f
     WHERE f.status = 'FAILED' AND f.ended_at >= @since::timestamptz AND f.tenant_id = @tenant_id LIMIT @max_rows::integer)
) a
GROUP BY 1;

-- name: CountMessagesOverTime :many
SELECT greatest(floor(extract(epoch FROM minute - @since::timestamptz) / sqlc.arg(bucket_seconds)::integer), 0)::integer AS bucket,
       sum(sent)::bigint AS sent, sum(failed)::bigint AS failed
FROM belfry.traffic
WHERE tenant_id = @tenant_id AND minute >= date_trunc('minute', @since::timestamptz)
GROUP BY 1;
