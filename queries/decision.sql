-- name: InsertDecision :exec
INSERT INTO belfry.decision (tenant_id, kind, source_type, source_id, event_type, tag, user_id, details, source_key)
SELECT @tenant_id, @kind, @source_type, @source_id, @event_type, @tag, @user_id, @details, @source_key WHERE belfry.wake(@urgency::integer);

-- name: InsertUnfollows :exec
INSERT INTO belfry.decision (tenant_id, kind, source_type, source_id, event_type, tag, user_id, details)
SELECT @tenant_id, 'UNFOLLOW', unnest(@source_types::text[]), unnest(@source_ids::text[]), '', '', unnest(@user_ids::text[]), ''
WHERE (SELECT belfry.wake(@urgency::integer));

-- name: IsReadCommitted :one
SELECT (current_setting('transaction_isolation') = 'read committed')::boolean;

-- name: GetDecisionsOnEvents :many
-- For pairs of an event and a user, the kinds of decision that cover them. position counts the input from 1.
SELECT i.position::integer AS position, d.kind::text AS kind
FROM (SELECT unnest(@tenant_ids::text[]) AS tenant_id, unnest(@event_ids::bigint[]) AS event_id, unnest(@user_ids::text[]) AS user_id,
             generate_subscripts(@event_ids::bigint[], 1) AS position) i
CROSS JOIN LATERAL belfry.decisions_on_event(i.tenant_id, i.event_id, i.user_id) d
WHERE EXISTS (SELECT FROM belfry.decision a WHERE a.tenant_id = ANY (@tenant_ids::text[]));

-- The counts that a caller is given. Each reads up to max_rows, and leaves out what an earlier decision covers.

-- name: ListSomeEventsAbout :many
-- Only the clean-up looks into moves, so an event that has moved is not counted.
SELECT c.id::bigint AS id, (c.sure AND @event_type::text IN ('', e.event_type) AND (c.own OR NOT EXISTS (
    SELECT FROM belfry.move m WHERE m.source_id = e.source_id AND m.source_type = e.source_type AND m.tenant_id = @tenant_id AND m.event_id > c.id
    OFFSET 0)))::boolean AS covered
FROM (
    (SELECT s.id, true AS own, true AS sure FROM belfry.event s
     WHERE @tag::text = '' AND s.tenant_id = @tenant_id AND s.source_type = @source_type AND s.source_id = @source_id
       AND s.event_type BETWEEN @first_type::text AND @last_type::text LIMIT @max_rows::integer)
    UNION ALL
    (SELECT t.event_id, true, true FROM belfry.event_tag t
     WHERE t.tenant_id = @tenant_id AND t.source_type = @source_type AND t.source_id = @source_id AND t.tag = @tag::text AND t.tag <> ''
     LIMIT @max_rows::integer)
    UNION ALL
    (SELECT p.event_id, false, true FROM belfry.event_parent p
     WHERE @with_children::boolean AND p.tenant_id = @tenant_id AND p.source_type = @source_type AND p.source_id = @source_id
     ORDER BY p.event_id LIMIT @max_rows::integer)
    UNION ALL
    (SELECT v.event_id, false, false FROM belfry.move v
     WHERE @with_children::boolean AND v.tenant_id = @tenant_id AND v.parent_type = @source_type AND v.parent_id = @source_id AND v.parent_id <> '' LIMIT 1)
) c
CROSS JOIN LATERAL (SELECT o.event_type, o.source_type, o.source_id FROM belfry.event o WHERE o.tenant_id = @tenant_id AND o.id = c.id OFFSET 0) e;

-- name: CountUndispatchedEvents :one
-- FOR KEY SHARE makes claims pass over what is counted as stopped until the caller commits.
-- It waits for nobody, and holds up no other caller and no update.
SELECT count(*) AS total, count((
    SELECT true FROM belfry.event_queue l
    WHERE l.tenant_id = q.tenant_id AND l.event_id = q.event_id AND l.lease IS NULL FOR KEY SHARE SKIP LOCKED)) AS stopped
FROM (SELECT unnest(@event_ids::bigint[]) AS id) i
CROSS JOIN LATERAL (
    SELECT o.tenant_id, o.event_id FROM belfry.event_queue o WHERE o.tenant_id = @tenant_id AND o.event_id = i.id AND o.status <> 'CANCELLED' OFFSET 0
) q
WHERE NOT EXISTS (SELECT FROM belfry.decisions_on_event(@tenant_id, q.event_id, '') OFFSET 0);

-- name: CountDeliveriesToStop :one
-- Locks as CountUndispatchedEvents does. One that is neither stopped nor ended is with a sender.
SELECT count(*) AS total, count(*) FILTER (WHERE s.stopped) AS stopped, count(*) FILTER (WHERE NOT s.stopped) AS with_sender,
       count(*) FILTER (WHERE s.sent) AS sent
FROM (
    SELECT d.status = 'SENT' AS sent, CASE
        WHEN d.ended_at IS NOT NULL OR EXISTS (SELECT FROM belfry.decisions_on_event(@tenant_id, d.event_id, d.user_id) OFFSET 0) THEN NULL
        WHEN d.status = 'PENDING' THEN EXISTS (
            SELECT FROM belfry.delivery l
            WHERE l.event_id = d.event_id AND l.user_id = d.user_id AND l.channel = d.channel AND l.address = d.address
              AND l.tenant_id = d.tenant_id AND l.message_id IS NULL FOR KEY SHARE SKIP LOCKED)
        ELSE EXISTS (
            SELECT FROM belfry.message m
            WHERE m.tenant_id = d.tenant_id AND m.id = d.message_id AND m.lease IS NULL FOR KEY SHARE SKIP LOCKED)
    END AS stopped
    FROM (SELECT unnest(@event_ids::bigint[]) AS id) i
    CROSS JOIN LATERAL (
        SELECT o.* FROM belfry.delivery o
        WHERE o.tenant_id = @tenant_id AND o.event_id = i.id AND o.user_id BETWEEN @first_user::text AND @last_user::text
        ORDER BY o.user_id OFFSET 0
    ) d
    LIMIT @max_rows::integer
) s;

-- name: CountItemsToRetract :one
SELECT count(*) AS total, count(*) FILTER (WHERE s.code = '' AND NOT EXISTS (
    SELECT FROM belfry.removals(@tenant_id, s.event_id, s.user_id))) AS items
FROM (
    SELECT n.* FROM (SELECT unnest(@event_ids::bigint[]) AS id) i
    CROSS JOIN LATERAL (
        SELECT o.event_id, o.user_id, o.code FROM belfry.notification o
        WHERE o.tenant_id = @tenant_id AND o.event_id = i.id AND o.user_id BETWEEN @first_user::text AND @last_user::text
        ORDER BY o.user_id OFFSET 0
    ) n
    LIMIT @max_rows::integer
) s;

-- name: CountFollowers :one
SELECT count(*) AS total, count(*) FILTER (WHERE s.follows) AS followers
FROM (SELECT follows FROM belfry.subscription_state
      WHERE tenant_id = @tenant_id AND source_type = @source_type AND source_id = @source_id
        AND user_id BETWEEN @first_user::text AND @last_user::text ORDER BY user_id LIMIT @max_rows::integer) s;

-- name: CountUserRows :one
SELECT (SELECT count(*) FROM (
            SELECT n.event_id FROM belfry.notification n WHERE belfry.in_inbox(n.state) AND n.tenant_id = @tenant_id::text AND n.user_id = @user_id::text
            UNION ALL
            SELECT w.event_id FROM belfry.notification w WHERE belfry.is_withheld(w.state) AND w.tenant_id = @tenant_id::text AND w.user_id = @user_id::text
            LIMIT @max_rows::integer) c) AS notifications,
       (SELECT count(*) FILTER (WHERE c.live) FROM (
            SELECT s.follows OR s.mutes AS live FROM belfry.subscription_state s
            WHERE s.tenant_id = @tenant_id::text AND s.user_id = @user_id::text AND (s.subscribed_at IS NOT NULL OR s.muted)
            LIMIT @max_rows::integer) c) AS subscriptions;

-- name: ClaimDecisions :many
WITH due AS MATERIALIZED (
    SELECT s.tenant_id, s.source_id, s.source_type, s.user_id, s.id
    FROM (SELECT unnest(@tenant_ids::text[]) AS tenant_id, unnest(@lanes::text[]) AS lane) i
    CROSS JOIN LATERAL (
        SELECT o.* FROM belfry.decision o
        WHERE belfry.line('', o.lane, o.tenant_id) = belfry.line('', i.lane, i.tenant_id) AND belfry.is_due(o.status, o.ready_at, o.lease_until)
        ORDER BY o.ready_at LIMIT 1 FOR UPDATE SKIP LOCKED
    ) s
    WHERE NOT EXISTS (SELECT FROM belfry.events_ahead(s.tenant_id, s.id, s.due_since))
)
UPDATE belfry.decision d
SET lease = @lease::bigint, lease_until = belfry.now() + make_interval(secs => @lease_seconds::float), attempts = d.attempts + 1
FROM due
WHERE d.tenant_id = due.tenant_id AND d.source_id = due.source_id AND d.source_type = due.source_type AND d.user_id = due.user_id AND d.id = due.id
RETURNING d.tenant_id, d.source_id, d.source_type, d.user_id, d.id, d.kind, d.event_type, d.tag, d.details, d.attempts;

-- name: RenewDecisions :execrows
-- Erasures that are cleaned up together share a lease.
UPDATE belfry.decision SET lease_until = belfry.now() + make_interval(secs => @lease_seconds::float)
WHERE tenant_id = @tenant_id AND source_id = @source_id AND lease = @lease::bigint;

-- name: ReleaseDecision :exec
UPDATE belfry.decision
SET lease = NULL, lease_until = NULL, lane = 'retry', ready_at = belfry.now() + make_interval(secs => @wait_seconds::float),
    error_code = @error_code, error_message = @error_message
WHERE tenant_id = @tenant_id AND source_id = @source_id AND source_type = @source_type AND user_id = @user_id AND id = @id AND lease = @lease::bigint;

-- name: DeleteDecision :exec
DELETE FROM belfry.decision
WHERE tenant_id = @tenant_id AND source_id = @source_id AND source_type = @source_type AND user_id = @user_id AND id = @id;
