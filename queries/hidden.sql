-- name: ListItemsOfSources :many
SELECT n.event_id::bigint FROM (SELECT DISTINCT unnest(@source_keys::bigint[]) AS source_key) i
CROSS JOIN LATERAL (
    SELECT o.event_id FROM belfry.notification o
    WHERE belfry.by_source(o.state, o.source_key) AND o.source_key = i.source_key AND o.user_id = @user_id AND o.tenant_id = @tenant_id OFFSET 0) n
LIMIT @max_rows::integer;

-- name: HideItems :one
-- Each item is given with the source that was refused, which keeps the state that the item had.
WITH locked AS MATERIALIZED (
    SELECT l.tenant_id, l.user_id, l.event_id, l.state, i.source_type, i.source_id
    FROM (SELECT unnest(@event_ids::bigint[]) AS event_id, unnest(@source_types::text[]) AS source_type, unnest(@source_ids::text[]) AS source_id) i
    CROSS JOIN LATERAL (
        SELECT o.tenant_id, o.user_id, o.event_id, o.state FROM belfry.notification o
        WHERE o.tenant_id = @tenant_id AND o.event_id = i.event_id AND o.user_id = @user_id AND o.code = '' FOR UPDATE SKIP LOCKED) l
), hidden AS (
    UPDATE belfry.notification n SET state = @withheld::smallint, code = 'HIDDEN' FROM locked l
    WHERE n.tenant_id = l.tenant_id AND n.event_id = l.event_id AND n.user_id = l.user_id
), sources AS (
    INSERT INTO belfry.hidden_source AS s (tenant_id, user_id, source_type, source_id, asked_at, event_ids, states)
    SELECT tenant_id, user_id, source_type, source_id, belfry.now(), array_agg(event_id), array_agg(state)
    FROM locked GROUP BY tenant_id, user_id, source_type, source_id ORDER BY source_type, source_id
    ON CONFLICT (user_id, tenant_id, source_type, source_id) DO UPDATE
    SET asked_at = excluded.asked_at, event_ids = s.event_ids || excluded.event_ids, states = s.states || excluded.states
)
SELECT count(*) FROM locked;

-- name: TakeHiddenSources :many
-- Returns the sources that were asked about longest ago, if that is long enough, and notes that they are asked about now.
-- moved_events are those of their items whose records have moved, and so may have another parent to ask about.
WITH due AS MATERIALIZED (
    SELECT o.tenant_id, o.user_id, o.source_type, o.source_id FROM belfry.hidden_source o
    WHERE o.tenant_id = @tenant_id AND o.user_id = @user_id AND o.asked_at < belfry.now() - make_interval(secs => @after_seconds::float)
    ORDER BY o.asked_at LIMIT @max_rows::integer FOR UPDATE SKIP LOCKED
)
UPDATE belfry.hidden_source s SET asked_at = belfry.now() FROM due d
WHERE s.user_id = d.user_id AND s.tenant_id = d.tenant_id AND s.source_type = d.source_type AND s.source_id = d.source_id
RETURNING s.source_type, s.source_id, ARRAY(
    SELECT e.id FROM (SELECT unnest(s.event_ids) AS id) i
    CROSS JOIN LATERAL (SELECT o.id, o.source_type, o.source_id FROM belfry.event o WHERE o.tenant_id = s.tenant_id AND o.id = i.id OFFSET 0) e
    WHERE (e.source_type <> s.source_type OR e.source_id <> s.source_id) AND EXISTS (
        SELECT FROM belfry.move m
        WHERE m.source_id = e.source_id AND m.source_type = e.source_type AND m.tenant_id = s.tenant_id AND m.event_id > e.id OFFSET 0)
)::bigint[] AS moved_events;

-- name: ShowItems :exec
-- An item that was retracted meanwhile has another code, and stays out.
WITH regained AS (
    DELETE FROM belfry.hidden_source s
    USING (SELECT unnest(@source_types::text[]) AS source_type, unnest(@source_ids::text[]) AS source_id) i
    WHERE s.user_id = @user_id AND s.tenant_id = @tenant_id AND s.source_type = i.source_type AND s.source_id = i.source_id
    RETURNING s.tenant_id, s.user_id, s.event_ids, s.states
)
UPDATE belfry.notification n SET state = r.state, code = '', xact = pg_current_xact_id(), written_at = belfry.now()
FROM (SELECT tenant_id, user_id, unnest(event_ids) AS event_id, unnest(states) AS state FROM regained) r
WHERE n.tenant_id = r.tenant_id AND n.event_id = r.event_id AND n.user_id = r.user_id AND n.code = 'HIDDEN';

-- name: ShowMovedItems :exec
-- Brings back some items, and leaves the others of their sources hidden.
WITH items AS MATERIALIZED (
    SELECT l.tenant_id, l.user_id, l.source_type, l.source_id, unnest(l.event_ids) AS event_id, unnest(l.states) AS state
    FROM (SELECT o.* FROM belfry.hidden_source o
          WHERE o.user_id = @user_id AND o.tenant_id = @tenant_id AND o.event_ids && @event_ids::bigint[] FOR UPDATE SKIP LOCKED) l
), kept AS (
    UPDATE belfry.hidden_source s SET event_ids = coalesce(k.event_ids, '{}'), states = coalesce(k.states, '{}')
    FROM (SELECT tenant_id, user_id, source_type, source_id,
                 array_agg(event_id) FILTER (WHERE event_id <> ALL (@event_ids::bigint[])) AS event_ids,
                 array_agg(state) FILTER (WHERE event_id <> ALL (@event_ids::bigint[])) AS states
          FROM items GROUP BY tenant_id, user_id, source_type, source_id) k
    WHERE s.user_id = k.user_id AND s.tenant_id = k.tenant_id AND s.source_type = k.source_type AND s.source_id = k.source_id
)
UPDATE belfry.notification n SET state = i.state, code = '', xact = pg_current_xact_id(), written_at = belfry.now()
FROM items i
WHERE n.tenant_id = i.tenant_id AND n.event_id = i.event_id AND n.user_id = i.user_id AND n.code = 'HIDDEN' AND i.event_id = ANY (@event_ids::bigint[]);

-- name: PurgeHiddenSources :exec
DELETE FROM belfry.hidden_source s
WHERE NOT EXISTS (
    SELECT FROM (SELECT unnest(s.event_ids) AS id) i
    CROSS JOIN LATERAL (SELECT FROM belfry.notification n WHERE n.tenant_id = s.tenant_id AND n.event_id = i.id AND n.user_id = s.user_id OFFSET 0) n);
