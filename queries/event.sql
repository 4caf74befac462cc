-- name: InsertEvent :one
-- Returns no row for a duplicate. A unique violation would abort the caller's transaction.
WITH event AS (
    INSERT INTO belfry.event (tenant_id, event_type, source_type, source_id, payload_hash, payload,
                              parents, destinations, not_before, expires_at, trace_parent, version)
    VALUES (@tenant_id, @event_type, @source_type, @source_id, @payload_hash, @payload,
            @parents, @destinations, sqlc.narg(not_before), sqlc.narg(expires_at), @trace_parent, 2)
    ON CONFLICT (tenant_id, source_type, source_id, event_type, payload_hash) WHERE source_type IS NOT NULL DO NOTHING
    RETURNING id
)
INSERT INTO belfry.event_queue (tenant_id, event_id, payload_bytes)
SELECT @tenant_id, id, octet_length(sqlc.arg(payload)::text) FROM event WHERE belfry.wake(@urgency::integer)
RETURNING event_id AS id, belfry.now()::timestamptz AS created_at;

-- name: InsertEvents :one
-- Ids follow the input. Rows go in in key order, so that two batches cannot deadlock.
-- It also stores tags and moves, which InsertEvent leaves out so that the usual emit does not pay for them.
-- A batch that takes several statements gives each the ids and the time from ReserveEvents.
WITH input AS MATERIALIZED (
    SELECT coalesce(i.reserved_id, nextval('belfry.event_id')) AS id, i.*
    FROM (SELECT unnest(@reserved_ids::bigint[]) AS reserved_id, unnest(@event_types::text[]) AS event_type, unnest(@source_types::text[]) AS source_type,
                 unnest(@source_ids::text[]) AS source_id, unnest(@payload_hashes::bytea[]) AS payload_hash,
                 unnest(@payloads::text[]) AS payload, unnest(@parents::text[]) AS parents,
                 unnest(@destinations::text[]) AS destinations, unnest(@not_befores::timestamptz[]) AS not_before,
                 unnest(@expires_ats::timestamptz[]) AS expires_at, unnest(@tags::text[]) AS tag, unnest(@moved::boolean[]) AS moved) i
), event AS (
    INSERT INTO belfry.event (tenant_id, id, event_type, source_type, source_id, payload_hash, payload,
                              parents, destinations, not_before, expires_at, trace_parent, version, created_at)
    SELECT @tenant_id, id, event_type, source_type, source_id, payload_hash, payload,
           parents, destinations, nullif(not_before, '0001-01-01T00:00:00Z'), nullif(expires_at, '0001-01-01T00:00:00Z'), @trace_parent, 2,
           coalesce(sqlc.narg(reserved_at)::timestamptz, belfry.now())
    FROM input
    ORDER BY source_id COLLATE "C", source_type COLLATE "C", event_type COLLATE "C", payload_hash, id
    ON CONFLICT (tenant_id, source_type, source_id, event_type, payload_hash) WHERE source_type IS NOT NULL DO NOTHING
    RETURNING tenant_id, id, octet_length(payload) AS payload_bytes
), queued AS (
    INSERT INTO belfry.event_queue (tenant_id, event_id, payload_bytes)
    SELECT tenant_id, id, payload_bytes FROM event ORDER BY id
    RETURNING event_id
), tagged AS (
    INSERT INTO belfry.event_tag (tenant_id, event_id, source_type, source_id, tag)
    SELECT @tenant_id, i.id, i.source_type, i.source_id, i.tag FROM input i WHERE CASE WHEN i.tag <> '' THEN i.id IN (SELECT id FROM event) END
), moves AS (
    INSERT INTO belfry.move (tenant_id, event_id, source_type, source_id, position, parent_type, parent_id)
    SELECT @tenant_id, m.id, m.source_type, m.source_id, m.position, m.parents -> m.position ->> 'sourceType', m.parents -> m.position ->> 'sourceId'
    FROM (SELECT i.id, i.source_type, i.source_id, i.parents::jsonb AS parents, generate_series(0, jsonb_array_length(i.parents::jsonb) - 1) AS position
          FROM input i WHERE CASE WHEN i.moved THEN i.id IN (SELECT id FROM event) END) m
)
SELECT ARRAY(SELECT id FROM input)::bigint[] AS ids,
       ARRAY(SELECT event_id FROM queued)::bigint[] AS inserted,
       coalesce(sqlc.narg(reserved_at)::timestamptz, belfry.now())::timestamptz AS created_at
WHERE belfry.wake(@urgency::integer);

-- name: ReserveEvents :one
SELECT ARRAY(SELECT nextval('belfry.event_id') FROM generate_series(1, @count::integer))::bigint[] AS ids, belfry.now()::timestamptz AS created_at;

-- name: FindEvents :many
-- Finds the first of each duplicate. position counts the input from 1.
SELECT i.position::integer AS position, e.id::bigint AS id
FROM (SELECT unnest(@event_types::text[]) AS event_type, unnest(@source_types::text[]) AS source_type,
             unnest(@source_ids::text[]) AS source_id, unnest(@payload_hashes::bytea[]) AS payload_hash,
             generate_subscripts(@event_types::text[], 1) AS position) i
CROSS JOIN LATERAL (
    SELECT id FROM belfry.event
    WHERE tenant_id = @tenant_id AND source_type = i.source_type AND source_id = i.source_id
      AND event_type = i.event_type AND payload_hash = i.payload_hash
    LIMIT 1
) e;

-- name: GetEvents :many
SELECT e.id, e.event_type, e.source_type, e.source_id, e.payload_hash, e.destinations, e.not_before, e.expires_at, e.created_at, e.version,
       (c.sensitive IS NOT NULL)::boolean AS has_content, coalesce(c.sensitive, false)::boolean AS sensitive,
       (CASE WHEN @with_payload::boolean THEN e.payload ELSE '' END)::text AS payload,
       coalesce(q.status, 'DISPATCHED')::text AS status, coalesce(q.failed_attempts, 0)::integer AS attempts,
       coalesce(q.error_code, '')::text AS error_code, coalesce(q.error_message, '')::text AS error_message,
       (EXISTS (SELECT FROM belfry.decision d WHERE d.tenant_id = @tenant_id AND d.source_id = '' AND d.kind = 'ERASE'))::boolean AS has_erasures
FROM (SELECT unnest(@ids::bigint[]) AS id) i
CROSS JOIN LATERAL (SELECT o.* FROM belfry.event o WHERE o.tenant_id = @tenant_id AND o.id = i.id OFFSET 0) e
LEFT JOIN LATERAL (SELECT o.sensitive FROM belfry.event_content o WHERE o.tenant_id = e.tenant_id AND o.event_id = e.id OFFSET 0) c ON true
LEFT JOIN LATERAL (SELECT o.* FROM belfry.event_state o WHERE o.tenant_id = e.tenant_id AND o.event_id = e.id OFFSET 0) q ON true;

-- name: GetPayloads :many
SELECT e.id, e.payload
FROM (SELECT unnest(@tenant_ids::text[]) AS tenant_id, unnest(@event_ids::bigint[]) AS event_id) i
CROSS JOIN LATERAL (SELECT o.* FROM belfry.event o WHERE o.tenant_id = i.tenant_id AND o.id = i.event_id OFFSET 0) e;
