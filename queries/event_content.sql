-- name: GetContents :many
SELECT c.event_id, e.event_type, e.source_type, e.source_id, e.parents, e.trace_parent,
       greatest(e.created_at, e.not_before)::timestamptz AS happened_at, c.audience, c.actor_id, c.actor_name, c.texts,
       (EXISTS (SELECT FROM belfry.decision d WHERE d.tenant_id = ANY (@tenant_ids::text[]) AND d.source_id = '' AND d.kind = 'ERASE'))::boolean AS has_erasures
FROM (SELECT unnest(@tenant_ids::text[]) AS tenant_id, unnest(@event_ids::bigint[]) AS event_id) i
CROSS JOIN LATERAL (SELECT o.* FROM belfry.event o WHERE o.tenant_id = i.tenant_id AND o.id = i.event_id OFFSET 0) e
CROSS JOIN LATERAL (SELECT o.* FROM belfry.event_content o WHERE o.tenant_id = i.tenant_id AND o.event_id = i.event_id OFFSET 0) c;

-- name: GetActors :many
SELECT c.event_id, c.actor_id, c.actor_name, (EXISTS (
    SELECT FROM belfry.decisions_on_event(@tenant_id, c.event_id, c.actor_id) d WHERE d.kind = 'ERASE' OFFSET 0))::boolean AS erased
FROM belfry.event_content c
WHERE c.tenant_id = @tenant_id AND c.event_id = ANY (@event_ids::bigint[]) AND length(c.actor_id) > 0;
