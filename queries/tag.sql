-- name: LockTag :one
-- Replacements of one tag take turns at this row. number is new, and so makes a payload new.
INSERT INTO belfry.replacement AS r (tenant_id, source_type, source_id, tag, event_id, payload_hash)
VALUES (@tenant_id, @source_type, @source_id, @tag, 0, '')
ON CONFLICT (source_id, source_type, tenant_id, tag) DO UPDATE SET event_id = r.event_id
RETURNING event_id, payload_hash, nextval('belfry.event_id')::bigint AS number;

-- name: SaveReplacement :exec
-- It is an upsert because that reads nothing, and so conflicts with no SERIALIZABLE neighbour.
INSERT INTO belfry.replacement (tenant_id, source_type, source_id, tag, event_id, payload_hash)
VALUES (@tenant_id, @source_type, @source_id, @tag, @event_id, @payload_hash)
ON CONFLICT (source_id, source_type, tenant_id, tag) DO UPDATE SET event_id = excluded.event_id, payload_hash = excluded.payload_hash;

-- name: ListLiveEventsOfTag :many
-- Two are enough to know that there is not just one.
SELECT t.event_id FROM belfry.event_tag t
WHERE t.tenant_id = @tenant_id AND t.source_type = @source_type AND t.source_id = @source_id AND t.tag = @tag AND t.tag <> '' AND NOT t.cancelled
  AND NOT EXISTS (SELECT FROM belfry.decisions_on_event(t.tenant_id, t.event_id, '') OFFSET 0)
ORDER BY t.event_id DESC LIMIT 2;

-- name: ListEventsOfTag :many
SELECT event_id FROM belfry.event_tag
WHERE tenant_id = @tenant_id AND source_type = @source_type AND source_id = @source_id AND tag = @tag AND tag <> '' AND event_id > @after_id
ORDER BY event_id LIMIT @max_rows::integer;

-- name: EndTags :exec
-- A cancelled event keeps its tag, so that its inbox items can still be retracted.
WITH input AS MATERIALIZED (
    SELECT @tenant_id::text AS tenant_id, unnest(@event_ids::bigint[]) AS event_id
), cancelled AS (
    UPDATE belfry.event_tag t SET cancelled = true FROM input i WHERE t.event_id = i.event_id AND t.tenant_id = i.tenant_id AND NOT @retracted::boolean
)
DELETE FROM belfry.event_tag t USING input i WHERE t.event_id = i.event_id AND t.tenant_id = i.tenant_id AND @retracted::boolean;
