-- name: InsertSubscriptions :execrows
-- Counts those that are new. A mute stays as it is. Rows go in in key order, so
-- that two batches cannot deadlock. Existing followers are not even locked.
INSERT INTO belfry.subscription AS s (tenant_id, source_type, source_id, user_id, subscribed_at)
SELECT DISTINCT @tenant_id::text, i.source_type COLLATE "C", i.source_id COLLATE "C", i.user_id COLLATE "C", belfry.now()
FROM (SELECT unnest(@source_types::text[]) AS source_type, unnest(@source_ids::text[]) AS source_id,
             unnest(@user_ids::text[]) AS user_id) i
WHERE (SELECT o.subscribed_at FROM belfry.subscription o
       WHERE o.tenant_id = @tenant_id AND o.source_type = i.source_type AND o.source_id = i.source_id
         AND o.user_id = i.user_id) IS NULL
ORDER BY 2, 3, 4
ON CONFLICT (tenant_id, source_type, source_id, user_id)
DO UPDATE SET subscribed_at = excluded.subscribed_at WHERE s.subscribed_at IS NULL;

-- name: Subscribe :one
-- The update changes nothing for a follower. It is there so that the row comes back.
INSERT INTO belfry.subscription AS s (tenant_id, source_type, source_id, user_id, subscribed_at)
VALUES (@tenant_id, @source_type, @source_id, @user_id, belfry.now())
ON CONFLICT (tenant_id, source_type, source_id, user_id)
DO UPDATE SET subscribed_at = coalesce(s.subscribed_at, excluded.subscribed_at)
RETURNING subscribed_at, muted;

-- name: HasRoomForSubscription :one
-- There is always room for a row that exists.
SELECT (EXISTS (SELECT FROM belfry.subscription s WHERE s.tenant_id = @tenant_id AND s.source_type = @source_type
                  AND s.source_id = @source_id AND s.user_id = @user_id)
        OR NOT EXISTS (SELECT FROM belfry.subscription s
                       WHERE s.tenant_id = @tenant_id AND s.user_id = @user_id AND (s.subscribed_at IS NOT NULL OR s.muted)
                       OFFSET sqlc.arg(max_rows)::integer - 1))::boolean;

-- name: GetSubscription :one
SELECT subscribed_at, muted FROM belfry.subscription
WHERE tenant_id = @tenant_id AND source_type = @source_type AND source_id = @source_id AND user_id = @user_id;

-- name: Unsubscribe :one
UPDATE belfry.subscription SET subscribed_at = NULL
WHERE tenant_id = @tenant_id AND source_type = @source_type AND source_id = @source_id AND user_id = @user_id
RETURNING muted;

-- name: SetMuted :one
INSERT INTO belfry.subscription (tenant_id, source_type, source_id, user_id, muted)
VALUES (@tenant_id, @source_type, @source_id, @user_id, @muted)
ON CONFLICT (tenant_id, source_type, source_id, user_id) DO UPDATE SET muted = excluded.muted
RETURNING subscribed_at;

-- name: DeleteSubscriptions :execrows
DELETE FROM belfry.subscription
WHERE tenant_id = @tenant_id AND source_type = @source_type AND source_id = @source_id
  AND user_id BETWEEN @first_user::text AND @last_user::text;

-- name: ListSubscriptionsOfUser :many
SELECT user_id, source_type, source_id, subscribed_at, muted FROM belfry.subscription
WHERE tenant_id = @tenant_id AND user_id = @user_id AND (subscribed_at IS NOT NULL OR muted)
  AND (source_type, source_id) > (@after_type::text, @after_id::text)
ORDER BY source_type, source_id LIMIT @max_rows::integer;

-- name: ListSubscribers :many
-- coalesce hides the null test from the planner, which would match it to subscription_user.
SELECT user_id, source_type, source_id, subscribed_at, muted FROM belfry.subscription
WHERE tenant_id = @tenant_id AND source_type = @source_type AND source_id = @source_id
  AND user_id > @after_user AND coalesce(subscribed_at, 'infinity') < 'infinity'
ORDER BY user_id LIMIT @max_rows::integer;

-- name: ListFollowers :many
-- The next followers and mutes of each source, from the primary key alone. position counts the input from 1.
SELECT i.position::integer AS position, f.user_ids::text[] AS user_ids, f.muted::boolean[] AS muted
FROM (SELECT unnest(@tenant_ids::text[]) AS tenant_id, unnest(@source_types::text[]) AS source_type,
             unnest(@source_ids::text[]) AS source_id, unnest(@after_users::text[]) AS after_user,
             generate_subscripts(@tenant_ids::text[], 1) AS position) i
CROSS JOIN LATERAL (
    SELECT array_agg(s.user_id) AS user_ids, array_agg(s.muted) AS muted
    FROM (SELECT user_id, muted FROM belfry.subscription
          WHERE tenant_id = i.tenant_id AND source_type = i.source_type AND source_id = i.source_id
            AND user_id > i.after_user
          ORDER BY user_id LIMIT @max_rows::integer) s
) f;

-- name: GetMutes :many
-- Returns a row for each subscription that exists. position counts the input from 1.
SELECT i.position::integer AS position, s.muted
FROM (SELECT unnest(@tenant_ids::text[]) AS tenant_id, unnest(@source_types::text[]) AS source_type,
             unnest(@source_ids::text[]) AS source_id, unnest(@user_ids::text[]) AS user_id,
             generate_subscripts(@tenant_ids::text[], 1) AS position) i
CROSS JOIN LATERAL (
    SELECT o.muted FROM belfry.subscription o
    WHERE o.tenant_id = i.tenant_id AND o.source_type = i.source_type AND o.source_id = i.source_id AND o.user_id = i.user_id
    OFFSET 0
) s;
