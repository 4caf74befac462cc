-- name: ListEventIDsByActor :many
SELECT event_id FROM belfry.event_content
WHERE tenant_id = @tenant_id AND actor_id = @actor_id AND event_id < @before_id
ORDER BY event_id DESC LIMIT @max_rows::integer;

-- name: FindEventIDsContaining :many
-- Reads all of the tenant's events. It only narrows the search: Go decides what is a mention.
SELECT e.id FROM belfry.event e
WHERE e.tenant_id = @tenant_id AND (
    e.payload LIKE ANY (@patterns::text[]) OR e.source_id LIKE ANY (@patterns::text[]) OR e.destinations LIKE ANY (@patterns::text[]))
ORDER BY e.id;

-- name: GetEventsToErase :many
SELECT e.id, e.source_type, e.source_id, e.payload_hash, e.payload, e.parents, e.destinations,
       coalesce((SELECT c.texts FROM belfry.event_content c WHERE c.tenant_id = e.tenant_id AND c.event_id = e.id), '')::text AS texts
FROM (SELECT unnest(@ids::bigint[]) AS id) i
CROSS JOIN LATERAL (SELECT o.* FROM belfry.event o WHERE o.tenant_id = @tenant_id AND o.id = i.id OFFSET 0) e;

-- name: LockTenant :exec
-- Waits for the claims under way, and keeps dispatchers from the tenant until the commit.
SELECT pg_advisory_xact_lock(belfry.tenant_lock(@tenant_id::text));

-- name: RevokeEventLeases :exec
-- Waits for the dispatchers that are writing, and fences out those that have read the user.
UPDATE belfry.event_queue SET lease = NULL, due_at = belfry.now() WHERE tenant_id = @tenant_id AND lease IS NOT NULL;

-- name: EraseEvent :exec
WITH content AS (
    UPDATE belfry.event_content c SET texts = @texts, actor_id = @actor_id, actor_name = @actor_name
    WHERE c.tenant_id = @tenant_id AND c.event_id = @id
), parents AS (
    DELETE FROM belfry.event_parent p
    WHERE p.ctid = ANY (ARRAY(
        SELECT (SELECT o.ctid FROM belfry.event_parent o
                WHERE o.tenant_id = @tenant_id AND o.source_type = i.source_type AND o.source_id = i.source_id AND o.event_id = @id)
        FROM (SELECT unnest(@parent_types::text[]) AS source_type, unnest(@parent_ids::text[]) AS source_id) i))
), messages AS (
    DELETE FROM belfry.message m
    WHERE m.tenant_id = @tenant_id AND m.id = ANY (ARRAY(
        SELECT d.message_id FROM belfry.delivery d
        WHERE d.tenant_id = @tenant_id AND d.event_id = @id AND d.user_id = '' AND d.address = ANY (@addresses::text[])))
), deliveries AS (
    DELETE FROM belfry.delivery d
    WHERE d.tenant_id = @tenant_id AND d.event_id = @id AND d.user_id = '' AND d.address = ANY (@addresses::text[])
)
UPDATE belfry.event e
SET source_id = @source_id, payload_hash = @payload_hash, payload = @payload, parents = @parents, destinations = @destinations
WHERE e.tenant_id = @tenant_id AND e.id = @id;

-- name: EraseNotifications :one
-- Every delivery to a user has a notification, by which it is found.
WITH gone AS (
    DELETE FROM belfry.notification n
    WHERE n.tenant_id = @tenant_id AND n.user_id = @user_id AND (n.state < 8 OR n.state = 8)
    RETURNING n.event_id
), deliveries AS (
    DELETE FROM belfry.delivery d
    WHERE d.tenant_id = @tenant_id AND d.event_id = ANY (ARRAY(SELECT event_id FROM gone)) AND d.user_id = @user_id
)
SELECT count(*) FROM gone;

-- name: EraseUserRows :exec
-- An event that was to resume after the user resumes after the one before them.
WITH messages AS (
    DELETE FROM belfry.message m WHERE m.tenant_id = @tenant_id AND m.user_id = @user_id AND m.user_id <> ''
), preferences AS (
    DELETE FROM belfry.preference p WHERE p.tenant_id = @tenant_id AND p.user_id = @user_id
)
UPDATE belfry.event_queue q
SET retracted_from = array_remove(q.retracted_from, @user_id::text),
    resume_after = CASE WHEN q.resume_after <> @user_id::text THEN q.resume_after ELSE coalesce((
        SELECT max(n.user_id) FROM belfry.notification n WHERE n.tenant_id = q.tenant_id AND n.event_id = q.event_id
    ), E'\x01') END
WHERE q.tenant_id = @tenant_id AND (q.resume_after = @user_id::text OR @user_id::text = ANY (q.retracted_from));

-- name: EraseErrorTexts :exec
WITH messages AS (
    UPDATE belfry.message m SET error_message = ''
    WHERE m.tenant_id = @tenant_id AND m.error_message LIKE ANY (@patterns::text[])
)
UPDATE belfry.event_queue q SET error_message = ''
WHERE q.tenant_id = @tenant_id AND q.error_message LIKE ANY (@patterns::text[]);

-- name: EraseReasons :exec
-- A producer may have put a name in a hint's reason.
WITH deliveries AS (
    UPDATE belfry.delivery d SET reason = 'direct'
    WHERE d.tenant_id = @tenant_id AND d.event_id = @event_id AND d.reason = ANY (@reasons::text[])
)
UPDATE belfry.notification n SET reason = 'direct'
WHERE n.tenant_id = @tenant_id AND n.event_id = @event_id AND n.reason = ANY (@reasons::text[]);

-- name: FindSourcesContaining :many
SELECT DISTINCT source_type, source_id FROM belfry.subscription WHERE tenant_id = @tenant_id AND source_id LIKE ANY (@patterns::text[]);

-- name: EraseSubscriptions :execrows
DELETE FROM belfry.subscription
WHERE tenant_id = @tenant_id AND user_id = @user_id AND (subscribed_at IS NOT NULL OR muted);
