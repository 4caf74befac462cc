-- name: InsertSubscriptions :one
-- Counts those that are new. A mute stays as it is. Rows go in in key order, so that two batches
-- cannot deadlock, and existing followers are not even locked.
--
-- A SERIALIZABLE transaction must not read here, or it would conflict with those that write rows
-- nearby. It gives each follow a new number instead, which lifts it out of any decision on it.
WITH written AS (
    INSERT INTO belfry.subscription AS s (tenant_id, source_type, source_id, user_id, subscribed_at, sequence_number)
    SELECT DISTINCT @tenant_id::text, i.source_type COLLATE "C", i.source_id COLLATE "C", i.user_id COLLATE "C", belfry.now(),
           (SELECT nextval('belfry.event_id'))
    FROM (SELECT unnest(@source_types::text[]) AS source_type, unnest(@source_ids::text[]) AS source_id,
                 unnest(@user_ids::text[]) AS user_id) i
    WHERE CASE WHEN (SELECT current_setting('transaction_isolation') = 'serializable') THEN true ELSE (
        SELECT o.follows FROM belfry.subscription_state o
        WHERE o.tenant_id = @tenant_id AND o.source_type = i.source_type AND o.source_id = i.source_id AND o.user_id = i.user_id) IS NOT TRUE END
    ORDER BY 2, 3, 4
    ON CONFLICT (tenant_id, source_type, source_id, user_id) DO UPDATE
    SET sequence_number = excluded.sequence_number, subscribed_at = CASE
        WHEN s.subscribed_at IS NULL THEN excluded.subscribed_at
        WHEN current_setting('transaction_isolation') = 'serializable' THEN s.subscribed_at
        WHEN EXISTS (SELECT FROM belfry.decisions_on_user(s.tenant_id, s.user_id, s.source_type, s.source_id, s.sequence_number)) THEN excluded.subscribed_at
        ELSE s.subscribed_at END
    RETURNING s.subscribed_at
)
SELECT count(*) FROM written WHERE subscribed_at = belfry.now();

-- name: HasRoomForSubscription :one
-- There is always room for a row that exists.
SELECT (EXISTS (SELECT FROM belfry.subscription s WHERE s.tenant_id = @tenant_id AND s.source_type = @source_type
                  AND s.source_id = @source_id AND s.user_id = @user_id)
        OR NOT EXISTS (SELECT FROM belfry.subscription s
                       WHERE s.tenant_id = @tenant_id AND s.user_id = @user_id AND (s.subscribed_at IS NOT NULL OR s.muted)
                       OFFSET sqlc.arg(max_rows)::integer - 1))::boolean;

-- name: GetSubscription :one
SELECT user_id, source_type, source_id, subscribed_at, follows, mutes FROM belfry.subscription_state
WHERE tenant_id = @tenant_id AND source_type = @source_type AND source_id = @source_id AND user_id = @user_id;

-- name: Unsubscribe :exec
UPDATE belfry.subscription SET subscribed_at = NULL
WHERE tenant_id = @tenant_id AND source_type = @source_type AND source_id = @source_id AND user_id = @user_id;

-- name: SetMuted :exec
-- The follow keeps its number, so that a decision which covers it still does.
INSERT INTO belfry.subscription (tenant_id, source_type, source_id, user_id, muted, mute_number)
VALUES (@tenant_id, @source_type, @source_id, @user_id, @muted, nextval('belfry.event_id'))
ON CONFLICT (tenant_id, source_type, source_id, user_id) DO UPDATE SET muted = excluded.muted, mute_number = excluded.mute_number;

-- name: DeleteEmptySubscription :exec
DELETE FROM belfry.subscription
WHERE tenant_id = @tenant_id AND source_type = @source_type AND source_id = @source_id AND user_id = @user_id
  AND subscribed_at IS NULL AND NOT muted;

-- name: ListSubscriptionsOfUser :many
SELECT user_id, source_type, source_id, subscribed_at, follows, mutes FROM belfry.subscription_state
WHERE tenant_id = @tenant_id AND user_id = @user_id AND (subscribed_at IS NOT NULL OR muted) AND (@ended_too::boolean OR follows OR mutes)
  AND (source_type, source_id) > (@after_type::text, @after_id::text)
ORDER BY source_type, source_id LIMIT @max_rows::integer;

-- name: ListSubscribers :many
-- IS TRUE hides the null test in follows from the planner, which would match it to subscription_user.
SELECT user_id, source_type, source_id, subscribed_at, follows, mutes FROM belfry.subscription_state
WHERE tenant_id = @tenant_id AND source_type = @source_type AND source_id = @source_id AND user_id > @after_user AND follows IS TRUE
ORDER BY user_id LIMIT @max_rows::integer;

-- name: ListFollowers :many
-- The next followers and mutes of each source. position counts the input from 1.
-- While no decision waits, they come from the primary key alone.
SELECT i.position::integer AS position, f.user_ids::text[] AS user_ids, f.muted::boolean[] AS muted
FROM (SELECT unnest(@tenant_ids::text[]) AS tenant_id, unnest(@source_types::text[]) AS source_type,
             unnest(@source_ids::text[]) AS source_id, unnest(@after_users::text[]) AS after_user,
             generate_subscripts(@tenant_ids::text[], 1) AS position) i
CROSS JOIN LATERAL (
    SELECT array_agg(s.user_id) AS user_ids, array_agg(s.muted) AS muted
    FROM ((SELECT a.user_id, a.muted FROM belfry.subscription a
           WHERE NOT @has_decisions::boolean AND a.tenant_id = i.tenant_id AND a.source_type = i.source_type AND a.source_id = i.source_id
             AND a.user_id > i.after_user
           ORDER BY a.user_id LIMIT @max_rows::integer)
          UNION ALL
          (SELECT b.user_id, b.mutes FROM belfry.subscription_state b
           WHERE @has_decisions::boolean AND b.tenant_id = i.tenant_id AND b.source_type = i.source_type AND b.source_id = i.source_id
             AND b.user_id > i.after_user AND (b.follows OR b.mutes) IS TRUE
           ORDER BY b.user_id LIMIT @max_rows::integer)) s
) f;

-- name: GetSubscriptionStates :many
-- position counts the input from 1.
SELECT i.position::integer AS position, s.follows, s.mutes
FROM (SELECT unnest(@tenant_ids::text[]) AS tenant_id, unnest(@source_types::text[]) AS source_type,
             unnest(@source_ids::text[]) AS source_id, unnest(@user_ids::text[]) AS user_id,
             generate_subscripts(@tenant_ids::text[], 1) AS position) i
CROSS JOIN LATERAL (
    SELECT o.follows, o.mutes FROM belfry.subscription_state o
    WHERE o.tenant_id = i.tenant_id AND o.source_type = i.source_type AND o.source_id = i.source_id AND o.user_id = i.user_id
    OFFSET 0
) s;
