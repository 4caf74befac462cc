-- name: ListEventIDsByActor :many
SELECT event_id, actor_name FROM belfry.event_content
WHERE tenant_id = @tenant_id AND actor_id = @actor_id AND actor_id <> '' AND event_id < @before_id
ORDER BY event_id DESC LIMIT @max_rows::integer;

-- name: FindEventsContaining :one
-- Reads the tenant's next events. It only narrows the search: Go decides what is a mention.
SELECT coalesce(max(e.id), 0)::bigint AS last_id, coalesce(array_agg(e.id) FILTER (WHERE e.matches), '{}')::bigint[] AS ids
FROM (SELECT o.id, o.payload LIKE ANY (@patterns::text[]) OR o.source_id LIKE ANY (@patterns::text[]) OR o.destinations LIKE ANY (@patterns::text[]) AS matches
      FROM belfry.event o WHERE o.tenant_id = @tenant_id AND o.id > @after_id AND o.id < @before_id ORDER BY o.id LIMIT @max_rows::integer) e;

-- name: GetEventsToErase :many
SELECT e.id, e.source_type, e.source_id, e.payload_hash, e.payload, e.parents, e.destinations,
       coalesce((SELECT c.texts FROM belfry.event_content c WHERE c.tenant_id = e.tenant_id AND c.event_id = e.id), '')::text AS texts
FROM (SELECT unnest(@ids::bigint[]) AS id) i
CROSS JOIN LATERAL (SELECT o.* FROM belfry.event o WHERE o.tenant_id = @tenant_id AND o.id = i.id OFFSET 0) e;

-- name: RewriteEvent :execrows
-- Changes nothing if another erasure has rewritten the event since it was read.
WITH rewritten AS (
    UPDATE belfry.event e
    SET source_id = @source_id, payload_hash = @payload_hash, payload = @payload, parents = @parents, destinations = @destinations
    WHERE e.tenant_id = @tenant_id AND e.id = @id AND e.payload = @old_payload AND e.source_id = @old_source_id AND e.destinations = @old_destinations
    RETURNING e.tenant_id, e.id
), content AS (
    UPDATE belfry.event_content c SET texts = @texts, actor_id = @actor_id, actor_name = @actor_name
    FROM rewritten r WHERE c.tenant_id = r.tenant_id AND c.event_id = r.id AND @texts <> '{}'
), parents AS (
    DELETE FROM belfry.event_parent p
    USING (SELECT r.tenant_id, r.id, unnest(@parent_types::text[]) AS source_type, unnest(@parent_ids::text[]) AS source_id FROM rewritten r) i
    WHERE p.tenant_id = i.tenant_id AND p.source_type = i.source_type AND p.source_id = i.source_id AND p.event_id = i.id
)
SELECT FROM rewritten;

-- name: EraseFromEventRows :exec
-- Drops the deliveries to addresses that name the user, and reasons that do.
WITH addresses AS (
    DELETE FROM belfry.delivery d
    WHERE d.tenant_id = @tenant_id AND d.event_id = @event_id AND d.user_id = '' AND d.address = ANY (@addresses::text[])
), deliveries AS (
    UPDATE belfry.delivery d SET reason = 'direct'
    WHERE d.tenant_id = @tenant_id AND d.event_id = @event_id AND d.user_id <> '' AND d.reason = ANY (@reasons::text[])
)
UPDATE belfry.notification n SET reason = 'direct'
WHERE n.tenant_id = @tenant_id AND n.event_id = @event_id AND n.reason = ANY (@reasons::text[]);

-- name: ListEventIDsOfUser :many
SELECT u.event_id::bigint AS event_id FROM (
    SELECT n.event_id FROM belfry.notification n WHERE belfry.in_inbox(n.state) AND n.tenant_id = @tenant_id::text AND n.user_id = @user_id::text
    UNION ALL
    SELECT w.event_id FROM belfry.notification w WHERE belfry.is_withheld(w.state) AND w.tenant_id = @tenant_id::text AND w.user_id = @user_id::text
    OFFSET 0
) u
WHERE u.event_id < @before_id::bigint LIMIT @max_rows::integer;

-- name: DeleteNotificationsOfUser :exec
-- Every delivery to a user has a notification, by which it is found.
WITH input AS MATERIALIZED (
    SELECT @tenant_id::text AS tenant_id, @user_id::text AS user_id, unnest(@event_ids::bigint[]) AS event_id
), deliveries AS (
    DELETE FROM belfry.delivery d USING input i WHERE d.event_id = i.event_id AND d.user_id = i.user_id AND d.tenant_id = i.tenant_id
)
DELETE FROM belfry.notification n USING input i WHERE n.event_id = i.event_id AND n.user_id = i.user_id AND n.tenant_id = i.tenant_id;

-- name: DeleteSettingsOfUser :exec
WITH recent AS (
    DELETE FROM belfry.recent_message r WHERE r.tenant_id = @tenant_id AND r.user_id = @user_id
)
DELETE FROM belfry.preference p WHERE p.tenant_id = @tenant_id AND p.user_id = @user_id AND p.sequence_number < @before_number;

-- name: EraseFromQueues :exec
-- An event that was to resume after the user resumes after the one before them.
WITH events AS (
    UPDATE belfry.event_queue q
    SET retracted_from = array_remove(q.retracted_from, @user_id::text), lease = NULL, lease_until = NULL,
        error_message = CASE WHEN q.error_message LIKE ANY (@patterns::text[]) THEN '' ELSE q.error_message END,
        resume_after = CASE WHEN q.resume_after <> @user_id::text THEN q.resume_after ELSE coalesce((
            SELECT max(n.user_id) FROM belfry.notification n WHERE n.tenant_id = q.tenant_id AND n.event_id = q.event_id
        ), E'\x01') END
    WHERE q.tenant_id = @tenant_id AND q.event_id < @before_id
      AND (q.resume_after = @user_id::text OR @user_id::text = ANY (q.retracted_from) OR q.error_message LIKE ANY (@patterns::text[]))
), messages AS (
    UPDATE belfry.message m SET error_message = '' WHERE m.tenant_id = @tenant_id AND m.error_message LIKE ANY (@patterns::text[])
), channels AS (
    UPDATE belfry.channel_failure f SET error_message = '' WHERE f.tenant_id = @tenant_id AND f.error_message LIKE ANY (@patterns::text[])
)
UPDATE belfry.address_hold h SET error_message = '' WHERE h.tenant_id = @tenant_id AND h.error_message LIKE ANY (@patterns::text[]);

-- name: EraseErrorsOfDeliveries :exec
UPDATE belfry.delivery d SET error_message = ''
FROM (SELECT e.tenant_id, e.id FROM belfry.event e WHERE e.tenant_id = @tenant_id AND e.id > @after_id AND e.id <= @last_id OFFSET 0) i
WHERE d.tenant_id = i.tenant_id AND d.event_id = i.id AND d.error_message <> '' AND d.error_message LIKE ANY (@patterns::text[]);

-- name: FindSourcesContaining :many
SELECT DISTINCT source_type, source_id FROM belfry.subscription WHERE tenant_id = @tenant_id AND source_id LIKE ANY (@patterns::text[]);

-- name: HasDecisionOnSources :one
SELECT EXISTS (
    SELECT FROM (SELECT unnest(@source_types::text[]) AS source_type, unnest(@source_ids::text[]) AS source_id) i
    CROSS JOIN LATERAL (SELECT FROM belfry.decision d WHERE d.tenant_id = @tenant_id AND d.source_id = i.source_id AND d.source_type = i.source_type LIMIT 1) d);
