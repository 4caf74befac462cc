-- name: InsertContents :exec
INSERT INTO belfry.event_content (tenant_id, event_id, audience, actor_id, actor_name, texts)
SELECT unnest(@tenant_ids::text[]), unnest(@event_ids::bigint[]), unnest(@audiences::smallint[]),
       unnest(@actor_ids::text[]), unnest(@actor_names::text[]), unnest(@texts::text[]);

-- name: GetContents :many
SELECT c.event_id, e.event_type, e.source_type, e.source_id, e.parents, e.trace_parent,
       greatest(e.created_at, e.not_before)::timestamptz AS happened_at, c.audience, c.actor_id, c.actor_name, c.texts
FROM (SELECT unnest(@tenant_ids::text[]) AS tenant_id, unnest(@event_ids::bigint[]) AS event_id) i
CROSS JOIN LATERAL (SELECT o.* FROM belfry.event o WHERE o.tenant_id = i.tenant_id AND o.id = i.event_id OFFSET 0) e
CROSS JOIN LATERAL (SELECT o.* FROM belfry.event_content o WHERE o.tenant_id = i.tenant_id AND o.event_id = i.event_id OFFSET 0) c;

-- name: GetActors :many
SELECT event_id, actor_id, actor_name FROM belfry.event_content
WHERE tenant_id = @tenant_id AND event_id = ANY (@event_ids::bigint[]) AND actor_id <> '';
