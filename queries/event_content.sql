-- name: InsertContents :copyfrom
INSERT INTO belfry.event_content (tenant_id, event_id, audience, actor_id, actor_name, texts)
VALUES ($1, $2, $3, $4, $5, $6);

-- name: GetContents :many
-- OFFSET 0 keeps this to one index lookup for each event, whatever the statistics say.
SELECT c.event_id::bigint AS event_id, c.event_type::text AS event_type, c.source_type::text AS source_type,
       c.source_id::text AS source_id, c.parents::text AS parents, c.trace_parent::text AS trace_parent,
       c.happened_at::timestamptz AS happened_at, c.audience::smallint AS audience,
       c.actor_id::text AS actor_id, c.actor_name::text AS actor_name, c.texts::text AS texts
FROM (SELECT unnest(@tenant_ids::text[]) AS tenant_id, unnest(@event_ids::bigint[]) AS event_id) i
CROSS JOIN LATERAL (
    SELECT c.event_id, e.event_type, e.source_type, e.source_id, e.parents, e.trace_parent,
           greatest(e.created_at, e.not_before) AS happened_at, c.audience, c.actor_id, c.actor_name, c.texts
    FROM belfry.event e
    JOIN belfry.event_content c ON c.tenant_id = e.tenant_id AND c.event_id = e.id
    WHERE e.tenant_id = i.tenant_id AND e.id = i.event_id
    OFFSET 0
) c;

-- name: GetActors :many
SELECT event_id, actor_id, actor_name FROM belfry.event_content
WHERE tenant_id = @tenant_id AND event_id = ANY (@event_ids::bigint[]) AND actor_id <> '';
