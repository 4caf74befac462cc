-- name: GetContents :many
SELECT c.event_id, e.event_type, e.source_type, e.source_id, p.parents::text AS parents, e.trace_parent,
       greatest(e.created_at, e.not_before)::timestamptz AS happened_at, c.audience, c.actor_id, c.actor_name, c.sensitive, c.expires_at,
       (CASE WHEN @with_texts::boolean THEN c.texts ELSE '{}' END)::text AS texts,
       (EXISTS (SELECT FROM belfry.decision d WHERE d.tenant_id = ANY (@tenant_ids::text[]) AND d.source_id = '' AND d.kind = 'ERASE'))::boolean AS has_erasures
FROM (SELECT unnest(@tenant_ids::text[]) AS tenant_id, unnest(@event_ids::bigint[]) AS event_id) i
CROSS JOIN LATERAL (SELECT o.* FROM belfry.event o WHERE o.tenant_id = i.tenant_id AND o.id = i.event_id OFFSET 0) e
CROSS JOIN LATERAL (SELECT o.* FROM belfry.event_content o WHERE o.tenant_id = i.tenant_id AND o.event_id = i.event_id OFFSET 0) c
CROSS JOIN LATERAL belfry.parents_as_of(e.tenant_id, e.source_type, e.source_id, e.id, e.parents, 9223372036854775807) p;
