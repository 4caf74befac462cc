-- name: ListErasures :many
SELECT id, user_id, details FROM belfry.decision WHERE tenant_id = @tenant_id AND source_id = '' AND kind = 'ERASE';

-- name: HasErasure :one
SELECT EXISTS (SELECT FROM belfry.decision WHERE tenant_id = @tenant_id AND source_id = '' AND source_type = '' AND user_id = @user_id AND kind = 'ERASE');

-- name: ClaimErasures :many
-- Takes a tenant's other erasures that are due under the lease of one, so that they share its search.
WITH due AS MATERIALIZED (
    SELECT o.tenant_id, o.source_id, o.source_type, o.user_id, o.id FROM belfry.decision o
    WHERE o.tenant_id = @tenant_id AND o.source_id = '' AND o.kind = 'ERASE' AND belfry.is_due(o.status, o.ready_at, o.lease_until) IS TRUE
      AND NOT EXISTS (SELECT FROM belfry.events_ahead(o.tenant_id, o.id, o.due_since) OFFSET 0)
    LIMIT @max_rows::integer FOR UPDATE SKIP LOCKED
)
UPDATE belfry.decision d
SET lease = @lease::bigint, lease_until = belfry.now() + make_interval(secs => @lease_seconds::float), attempts = d.attempts + 1
FROM due
WHERE d.tenant_id = due.tenant_id AND d.source_id = due.source_id AND d.source_type = due.source_type AND d.user_id = due.user_id AND d.id = due.id
RETURNING d.tenant_id, d.source_id, d.source_type, d.user_id, d.id, d.kind, d.event_type, d.tag, d.details, d.attempts;

-- name: StoreErasure :execrows
UPDATE belfry.decision SET details = @details
WHERE tenant_id = @tenant_id AND source_id = '' AND source_type = @source_type AND user_id = @user_id AND id = @id AND lease = @lease::bigint;

-- Finding the events. Package erasure decides what is a mention, so no statement here matches text.

-- name: ListEventIDsByActor :many
SELECT event_id, actor_name FROM belfry.event_content
WHERE tenant_id = @tenant_id AND actor_id = @actor_id AND actor_id <> '' AND event_id < @before_id
ORDER BY event_id DESC LIMIT @max_rows::integer;

-- name: ListEventIDsOfUser :many
-- Pages through notification_inbox, and then notification_withheld. Each half has a cursor of its own.
SELECT u.event_id::bigint AS event_id, u.state::smallint AS state, u.arrived_at::timestamptz AS arrived_at FROM (
    (SELECT n.event_id, n.state, n.arrived_at FROM belfry.notification n
     WHERE belfry.in_inbox(n.state) AND n.tenant_id = @tenant_id::text AND n.user_id = @user_id::text
       AND (n.state, n.arrived_at, n.event_id) > (@after_state::smallint, @after_arrival::timestamptz, @after_id::bigint)
     ORDER BY n.state, n.arrived_at, n.event_id LIMIT @max_rows::integer)
    UNION ALL
    (SELECT w.event_id, w.state, w.arrived_at FROM belfry.notification w
     WHERE belfry.is_withheld(w.state) AND w.tenant_id = @tenant_id::text AND w.user_id = @user_id::text
       AND w.event_id > CASE WHEN belfry.is_withheld(@after_state::smallint) THEN @after_id::bigint ELSE 0 END
     ORDER BY w.event_id LIMIT @max_rows::integer)
) u LIMIT @max_rows::integer;

-- name: ScanEvents :many
-- The tenant's next events, newest first, up to so many rows and bytes.
SELECT e.id, e.source_id, e.payload, e.destinations FROM (
    SELECT l.*, sum(octet_length(l.payload)) OVER (ROWS UNBOUNDED PRECEDING) - octet_length(l.payload) AS bytes_ahead
    FROM (SELECT o.id, o.source_id, o.payload, o.destinations FROM belfry.event o
          WHERE o.tenant_id = @tenant_id AND o.id < @before_id ORDER BY o.id DESC LIMIT @max_rows::integer) l
) e WHERE e.bytes_ahead < @max_bytes::integer;

-- name: ScanQueue :one
-- The next events that are not dispatched, and the users that their rows name. The key starts with the event, so it steps over other tenants'.
SELECT coalesce(max(q.event_id), 0)::bigint AS last_id,
       coalesce(array_agg(q.event_id) FILTER (WHERE q.tenant_id = @tenant_id::text), '{}')::bigint[] AS ids,
       coalesce(array_agg(q.event_id) FILTER (WHERE q.tenant_id = @tenant_id::text AND (
           q.resume_after = ANY (@user_ids::text[]) OR q.retracted_from && @user_ids::text[]
           OR q.group_cursor <> '' AND q.group_cursor IN (SELECT convert_to(unnest(@user_ids::text[]), 'UTF8')))), '{}')::bigint[] AS naming_users
FROM (SELECT o.tenant_id, o.event_id, o.resume_after, o.group_cursor, o.retracted_from FROM belfry.event_queue o
      WHERE o.event_id > @after_id AND o.event_id < @before_id ORDER BY o.event_id LIMIT @max_rows::integer) q;

-- name: AddEventsToErase :exec
INSERT INTO belfry.event_to_erase (tenant_id, event_id, decision_id)
SELECT @tenant_id, i.event_id, i.decision_id FROM (SELECT unnest(@event_ids::bigint[]) AS event_id, unnest(@decision_ids::bigint[]) AS decision_id) i
WHERE i.event_id < i.decision_id ORDER BY 2, 3 -- in one order, so that a dispatcher and a clean-up cannot deadlock
ON CONFLICT DO NOTHING;

-- name: ListEventsToErase :many
SELECT event_id, decision_id FROM belfry.event_to_erase
WHERE tenant_id = @tenant_id AND (event_id, decision_id) > (@after_event::bigint, @after_decision::bigint)
ORDER BY event_id, decision_id LIMIT @max_rows::integer;

-- name: DeleteEventsToErase :exec
WITH input AS MATERIALIZED (
    SELECT @tenant_id::text AS tenant_id, unnest(@event_ids::bigint[]) AS event_id, unnest(@decision_ids::bigint[]) AS decision_id
)
DELETE FROM belfry.event_to_erase x USING input i WHERE x.tenant_id = i.tenant_id AND x.event_id = i.event_id AND x.decision_id = i.decision_id;

-- Rewriting them.

-- name: GetEventsToErase :many
SELECT e.id, e.source_type, e.source_id, e.payload_hash, e.payload, e.parents, e.destinations, e.version, p.parents::text AS current_parents,
       coalesce((SELECT c.texts FROM belfry.event_content c WHERE c.tenant_id = e.tenant_id AND c.event_id = e.id), '')::text AS texts,
       coalesce((SELECT q.error_message FROM belfry.event_queue q WHERE q.tenant_id = e.tenant_id AND q.event_id = e.id), '')::text AS error_message
FROM (SELECT unnest(@ids::bigint[]) AS id) i
CROSS JOIN LATERAL (SELECT o.* FROM belfry.event o WHERE o.tenant_id = @tenant_id AND o.id = i.id OFFSET 0) e
CROSS JOIN LATERAL belfry.parents_as_of(e.tenant_id, e.source_type, e.source_id, e.id, e.parents, 9223372036854775807) p;

-- name: ListUnsentGuests :many
-- Those of an event's guests whose message may still go. A guest's delivery has a category, and a destination's has none.
-- A reminder that is over an hour away is not waited for. A nearer one is, since a dispatcher may read it before it is rewritten.
-- So is an event that an old process has just failed, since a new one will take it back.
SELECT g.address::text FROM (SELECT unnest(@addresses::text[]) AS address) g
WHERE EXISTS (SELECT FROM belfry.event_queue q
              WHERE q.tenant_id = @tenant_id AND q.event_id = @event_id
                AND (q.ended_at IS NULL OR q.error_code = 'CATEGORY_NOT_FOUND' AND q.ended_at > belfry.now() - interval '1 hour')
                AND (q.lane <> 'timed' OR q.ready_at < belfry.now() + interval '1 hour') OFFSET 0)
   OR (lower(g.address) IN (
        SELECT lower(d.address COLLATE "default") FROM belfry.delivery d
        WHERE d.tenant_id = @tenant_id AND d.event_id = @event_id AND d.user_id = '' AND d.category <> '' AND d.ended_at IS NULL
          AND NOT EXISTS (SELECT FROM belfry.message m WHERE m.tenant_id = d.tenant_id AND m.id = d.message_id AND m.ended_at IS NOT NULL OFFSET 0))) IS TRUE;

-- name: HasDecisionOnSource :one
-- Or on a record that it has been moved into.
SELECT EXISTS (
    SELECT FROM (SELECT @source_type::text AS source_type, @source_id::text AS source_id
                 UNION ALL
                 SELECT m.parent_type, m.parent_id FROM belfry.move m
                 WHERE m.source_id = @source_id::text AND m.source_type = @source_type::text AND m.tenant_id = @tenant_id::text) s
    CROSS JOIN LATERAL (
        SELECT FROM belfry.decision o WHERE o.tenant_id = @tenant_id::text AND o.source_id = s.source_id AND o.source_type = s.source_type OFFSET 0) d);

-- name: RewriteEvent :execrows
-- Changes nothing if another erasure has rewritten the event since it was read.
WITH rewritten AS (
    UPDATE belfry.event e
    SET source_id = @source_id, payload_hash = @payload_hash, payload = @payload, parents = @parents, destinations = @destinations
    WHERE e.tenant_id = @tenant_id AND e.id = @id AND e.payload = @old_payload AND e.source_id = @old_source_id AND e.destinations = @old_destinations
    RETURNING e.tenant_id, e.id
), content AS (
    UPDATE belfry.event_content c SET texts = @texts, actor_id = @actor_id, actor_name = @actor_name
    FROM rewritten r WHERE c.tenant_id = r.tenant_id AND c.event_id = r.id AND @with_content::boolean
), tags AS (
    UPDATE belfry.event_tag t SET source_id = @source_id, tag = @tag
    FROM rewritten r WHERE t.tenant_id = r.tenant_id AND t.event_id = r.id AND (t.source_id <> @source_id OR t.tag <> @tag)
), errors AS (
    UPDATE belfry.event_queue q SET error_message = @error_message
    FROM rewritten r WHERE q.tenant_id = r.tenant_id AND q.event_id = r.id AND q.error_message = @old_error AND @old_error <> ''
), parents AS (
    DELETE FROM belfry.event_parent p
    USING (SELECT r.tenant_id, r.id, unnest(@parent_types::text[]) AS source_type, unnest(@parent_ids::text[]) AS source_id FROM rewritten r) i
    WHERE p.tenant_id = i.tenant_id AND p.source_type = i.source_type AND p.source_id = i.source_id AND p.event_id = i.id
), new_parents AS (
    INSERT INTO belfry.event_parent (tenant_id, event_id, source_type, source_id)
    SELECT r.tenant_id, r.id, unnest(@new_parent_types::text[]), unnest(@new_parent_ids::text[]) FROM rewritten r
    WHERE NOT EXISTS ( -- an event's first claim adds these rows
        SELECT FROM belfry.event_queue q WHERE q.tenant_id = r.tenant_id AND q.event_id = r.id AND q.lane = 'new' AND q.attempts = 0 OFFSET 0)
    ON CONFLICT DO NOTHING
)
SELECT FROM rewritten;

-- name: DeleteDeliveriesToAddresses :exec
DELETE FROM belfry.delivery d WHERE d.tenant_id = @tenant_id AND d.event_id = @event_id AND d.user_id = '' AND d.address = ANY (@addresses::text[]);

-- name: DeleteSpentMoves :exec
-- A source's moves go once it has no earlier event for them to apply to. They cannot take its new id, which other sources share.
DELETE FROM belfry.move m
WHERE m.source_id = @source_id::text AND m.source_type = @source_type::text AND m.tenant_id = @tenant_id::text AND m.event_id < @before_id::bigint
  AND NOT EXISTS (SELECT FROM belfry.event e
                  WHERE e.source_id = m.source_id AND e.source_type = m.source_type AND e.tenant_id = m.tenant_id AND e.id + 0 < m.event_id OFFSET 0);

-- name: RenameSource :one
-- Changes the next rows that name a source apart from its events and its own moves.
WITH moves_into AS MATERIALIZED (
    SELECT o.source_id, o.source_type, o.tenant_id, o.event_id, o.position FROM belfry.move o
    WHERE o.parent_id = @source_id::text AND o.parent_type = @source_type::text AND o.tenant_id = @tenant_id::text AND o.event_id < @before_id::bigint AND o.parent_id <> ''
    LIMIT @max_rows::integer
), renamed AS (
    UPDATE belfry.move m SET parent_id = @new_id::text FROM moves_into o
    WHERE m.source_id = o.source_id AND m.source_type = o.source_type AND m.tenant_id = o.tenant_id AND m.event_id = o.event_id AND m.position = o.position
), hidden AS (
    DELETE FROM belfry.hidden_source s USING (
        SELECT o.user_id, o.tenant_id, o.source_type, o.source_id FROM belfry.hidden_source o
        WHERE o.source_id = @source_id::text AND o.source_type = @source_type::text AND o.tenant_id = @tenant_id::text AND o.source_id <> ''
        LIMIT @max_rows::integer) h
    WHERE s.user_id = h.user_id AND s.tenant_id = h.tenant_id AND s.source_type = h.source_type AND s.source_id = h.source_id
    RETURNING s.*
), merged AS (
    INSERT INTO belfry.hidden_source AS s (tenant_id, user_id, source_type, source_id, asked_at, event_ids, states)
    SELECT tenant_id, user_id, source_type, @new_id::text, asked_at, event_ids, states FROM hidden
    ON CONFLICT (user_id, tenant_id, source_type, source_id) DO UPDATE SET event_ids = s.event_ids || excluded.event_ids, states = s.states || excluded.states
)
SELECT greatest((SELECT count(*) FROM moves_into), (SELECT count(*) FROM hidden))::integer AS changed;

-- name: DeleteReplacements :one
-- Deletes the next of a source's, within a range of tags. It skips one that a caller has locked.
WITH found AS MATERIALIZED (
    SELECT o.source_id, o.source_type, o.tenant_id, o.tag FROM belfry.replacement o
    WHERE o.source_id = @source_id::text AND o.source_type = @source_type::text AND o.tenant_id = @tenant_id::text
      AND o.tag BETWEEN @first_tag::text AND @last_tag::text AND o.event_id < @before_id::bigint
    LIMIT @max_rows::integer
), locked AS MATERIALIZED (
    SELECT l.* FROM found f CROSS JOIN LATERAL (
        SELECT o.source_id, o.source_type, o.tenant_id, o.tag FROM belfry.replacement o
        WHERE o.source_id = f.source_id AND o.source_type = f.source_type AND o.tenant_id = f.tenant_id AND o.tag = f.tag AND o.event_id < @before_id::bigint
        FOR UPDATE SKIP LOCKED) l
), deleted AS (
    DELETE FROM belfry.replacement r USING locked l
    WHERE r.source_id = l.source_id AND r.source_type = l.source_type AND r.tenant_id = l.tenant_id AND r.tag = l.tag
)
SELECT count(*)::integer AS deleted, ((SELECT count(*) FROM found) - count(*))::integer AS skipped FROM locked;

-- name: EraseReasons :exec
WITH input AS MATERIALIZED (
    SELECT @tenant_id::text AS tenant_id, @event_id::bigint AS event_id, unnest(@user_ids::text[]) AS user_id
), deliveries AS (
    UPDATE belfry.delivery d SET reason = 'direct' FROM input i
    WHERE d.event_id = i.event_id AND d.user_id = i.user_id AND d.tenant_id = i.tenant_id AND d.reason = ANY (@reasons::text[])
)
UPDATE belfry.notification n SET reason = 'direct' FROM input i
WHERE n.event_id = i.event_id AND n.user_id = i.user_id AND n.tenant_id = i.tenant_id AND n.reason = ANY (@reasons::text[]);

-- The rows that are a user's own.

-- name: DeleteNotificationsOfUser :exec
-- Every delivery to a user has a notification, by which it is found.
WITH input AS MATERIALIZED (
    SELECT @tenant_id::text AS tenant_id, @user_id::text AS user_id, unnest(@event_ids::bigint[]) AS event_id
), deliveries AS (
    DELETE FROM belfry.delivery d USING input i WHERE d.event_id = i.event_id AND d.user_id = i.user_id AND d.tenant_id = i.tenant_id
)
DELETE FROM belfry.notification n USING input i WHERE n.event_id = i.event_id AND n.user_id = i.user_id AND n.tenant_id = i.tenant_id;

-- name: DeleteHiddenSourcesOfUser :execrows
-- One that also hides a later event stays, so that its item can return.
WITH old AS MATERIALIZED (
    SELECT o.user_id, o.tenant_id, o.source_type, o.source_id FROM belfry.hidden_source o
    WHERE o.user_id = @user_id AND o.tenant_id = @tenant_id AND @before_id::bigint > ALL (o.event_ids) LIMIT @max_rows::integer
)
DELETE FROM belfry.hidden_source s USING old o
WHERE s.user_id = o.user_id AND s.tenant_id = o.tenant_id AND s.source_type = o.source_type AND s.source_id = o.source_id;

-- name: DeleteSettingsOfUser :exec
WITH recent AS (
    DELETE FROM belfry.recent_message r WHERE r.tenant_id = @tenant_id AND r.user_id = @user_id
)
DELETE FROM belfry.preference p WHERE p.tenant_id = @tenant_id AND p.user_id = @user_id AND p.sequence_number < @before_number;

-- name: EraseFromQueue :exec
-- An event that was to resume after the user resumes after the one before them, or reads their group again.
WITH input AS MATERIALIZED (SELECT @tenant_id::text AS tenant_id, unnest(@event_ids::bigint[]) AS event_id)
UPDATE belfry.event_queue q
SET retracted_from = array_remove(q.retracted_from, @user_id::text), lease = NULL, lease_until = NULL,
    group_cursor = CASE WHEN q.group_cursor = convert_to(@user_id::text, 'UTF8') THEN '' ELSE q.group_cursor END,
    resume_after = CASE WHEN q.resume_after <> @user_id::text THEN q.resume_after ELSE coalesce((
        SELECT max(n.user_id) FROM belfry.notification n WHERE n.tenant_id = q.tenant_id AND n.event_id = q.event_id AND n.user_id < @user_id::text
    ), E'\x01') END
FROM input i
WHERE q.tenant_id = i.tenant_id AND q.event_id = i.event_id AND q.event_id + 0 < @before_id::bigint
  AND (q.resume_after = @user_id::text OR @user_id::text = ANY (q.retracted_from) OR q.group_cursor = convert_to(@user_id::text, 'UTF8'));

-- name: ListAddressSources :many
-- Pages through subscription_address. A source is repeated for each of its followers.
SELECT source_type, source_id FROM belfry.subscription
WHERE tenant_id = @tenant_id AND strpos(source_id, '@') > 0 AND (source_id, source_type) > (@after_id::text, @after_type::text)
ORDER BY source_id, source_type LIMIT @max_rows::integer;

-- name: ScanErrors :one
SELECT s.messages::text[] AS messages, s.last::text AS last
FROM belfry.scan_errors(@of_table::text, @tenant_id::text, @after::text, @clear::text[], @max_rows::integer) s;
