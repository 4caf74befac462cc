-- name: TraceRecipients :many
SELECT user_id, state, category, reason, code FROM belfry.notification
WHERE tenant_id = @tenant_id AND event_id = @event_id
  AND user_id > @after_user AND user_id BETWEEN @first_user::text AND @last_user::text
ORDER BY user_id LIMIT @max_rows::integer;

-- name: TraceDeliveries :many
SELECT d.user_id, d.channel, d.address, d.status, d.code, d.due_at, d.group_key, d.message_id, coalesce(m.quiet, false)::boolean AS quiet,
       m.status AS message_status, m.due_at AS message_due_at, coalesce(m.attempts, 0)::integer AS attempts,
       coalesce(m.error_code, '')::text AS error_code, coalesce(m.error_message, '')::text AS error_message
FROM belfry.delivery d
LEFT JOIN belfry.message m ON m.id = d.message_id AND m.tenant_id || '' = d.tenant_id -- by id alone, never by tenant
WHERE d.tenant_id = @tenant_id AND d.event_id = @event_id AND d.user_id = ANY (@user_ids::text[])
ORDER BY d.user_id, d.channel, d.address;

-- The searches below each give the newest ids that pass one kind of filter, from
-- that filter's own index. among, unless it is null, narrows another search's ids.

-- name: SearchEvents :many
SELECT id FROM belfry.event
WHERE event.tenant_id = @tenant_id AND id < @before_id AND (@among::bigint[] IS NULL OR id = ANY (@among::bigint[]))
  AND (@event_type::text = '' OR event_type = @event_type)
  AND (@source_type::text = '' OR source_type = @source_type) AND (@source_id::text = '' OR source_id = @source_id)
  AND (NOT @dispatched::boolean OR NOT EXISTS (
        SELECT FROM belfry.event_queue q WHERE q.tenant_id = event.tenant_id AND q.event_id = event.id OFFSET 0))
ORDER BY id DESC LIMIT @max_rows::integer;

-- name: SearchEventsByStatus :many
SELECT event_id FROM belfry.event_queue
WHERE tenant_id = @tenant_id AND event_id < @before_id AND status = @status
  AND (@among::bigint[] IS NULL OR event_id = ANY (@among::bigint[]))
ORDER BY event_id DESC LIMIT @max_rows::integer;

-- name: SearchEventsByUser :many
SELECT u.event_id::bigint AS event_id FROM (
    SELECT n.event_id FROM belfry.notification n WHERE n.tenant_id = @tenant_id AND n.user_id = @user_id AND n.state < 8
    UNION ALL
    SELECT n.event_id FROM belfry.notification n WHERE n.tenant_id = @tenant_id AND n.user_id = @user_id AND n.state = 8
    OFFSET 0
) u
WHERE u.event_id < @before_id::bigint AND (@among::bigint[] IS NULL OR u.event_id = ANY (@among::bigint[]))
ORDER BY 1 DESC LIMIT @max_rows::integer;

-- name: SearchEventsByFailedDelivery :many
SELECT DISTINCT f.event_id::bigint AS event_id
FROM (SELECT unnest(event_ids) AS event_id FROM belfry.message WHERE tenant_id = @tenant_id AND status = 'FAILED') f
WHERE f.event_id < @before_id::bigint AND (@among::bigint[] IS NULL OR f.event_id = ANY (@among::bigint[]))
ORDER BY 1 DESC LIMIT @max_rows::integer;
