-- name: InsertNotifications :exec
-- Each input row is a run of users who get the same from one event. user_lists holds array literals.
INSERT INTO belfry.notification (tenant_id, event_id, user_id, arrived_at, source_key, state, category, reason, code)
SELECT tenant_id, event_id, unnest(user_list::text[]), arrived_at, source_key, state, category, reason, code
FROM (SELECT unnest(@tenant_ids::text[]) AS tenant_id, unnest(@event_ids::bigint[]) AS event_id,
             unnest(@user_lists::text[]) AS user_list, unnest(@arrived_ats::timestamptz[]) AS arrived_at,
             unnest(@source_keys::bigint[]) AS source_key, unnest(@states::smallint[]) AS state,
             unnest(@categories::text[]) AS category, unnest(@reasons::text[]) AS reason, unnest(@codes::text[]) AS code) i;

-- name: GetMoment :one
-- Commits arrive out of order, so only a snapshot says exactly what a list can show.
SELECT belfry.now()::timestamptz AS now, pg_snapshot_xmax(s)::text::bigint AS xmax,
       ARRAY(SELECT pg_snapshot_xip(s)::text::bigint)::bigint[] AS running
FROM pg_current_snapshot() s;

-- name: ListNotifications :many
-- Merges one range of notification_inbox for each state.
SELECT n.event_id::bigint AS event_id, n.arrived_at::timestamptz AS arrived_at, n.state::smallint AS state,
       n.category::text AS category, n.reason::text AS reason
FROM (SELECT unnest(@states::smallint[]) AS state) i
CROSS JOIN LATERAL (
    SELECT event_id, arrived_at, state, category, reason FROM belfry.notification
    WHERE tenant_id = @tenant_id AND user_id = @user_id AND state = i.state AND state < 8
      AND arrived_at > @after_at AND (arrived_at, event_id) < (@before_at::timestamptz, @before_id::bigint)
      AND belfry.was_there(xact, written_at, @as_of::timestamptz, @xmax::bigint, @running::bigint[])
      AND (@category::text = '' OR category = @category) AND (@source_key::bigint = 0 OR source_key = @source_key)
    ORDER BY arrived_at DESC, event_id DESC LIMIT @max_rows::integer
) n
ORDER BY n.arrived_at DESC, n.event_id DESC LIMIT @max_rows::integer;

-- name: ListNotificationGroups :many
-- Reads the whole inbox, since a group's place and size depend on all of it.
SELECT g.arrived_at::timestamptz AS arrived_at, g.event_ids::bigint[] AS event_ids, g.total::integer AS total,
       g.unread::integer AS unread, n.state, n.category, n.reason
FROM (
    SELECT * FROM (
        SELECT max(arrived_at) AS arrived_at, count(*) AS total, count(*) FILTER (WHERE state & 2 = 0) AS unread,
               (array_agg(event_id ORDER BY arrived_at DESC, event_id DESC))[1:100] AS event_ids
        FROM belfry.notification m
        WHERE m.tenant_id = @tenant_id AND m.user_id = @user_id AND m.state = ANY (@states::smallint[]) AND m.state < 8
          AND m.arrived_at > @after_at AND m.arrived_at <= @until_at
          AND belfry.was_there(m.xact, m.written_at, @as_of::timestamptz, @xmax::bigint, @running::bigint[])
          AND (@category::text = '' OR m.category = @category)
          AND (@source_key::bigint = 0 OR m.source_key = @source_key)
        GROUP BY m.source_key
    ) a
    WHERE (a.arrived_at, a.event_ids[1]) < (@before_at::timestamptz, @before_id::bigint)
    ORDER BY a.arrived_at DESC, a.event_ids[1] DESC LIMIT @max_rows::integer
) g
CROSS JOIN LATERAL (
    SELECT o.* FROM belfry.notification o
    WHERE o.tenant_id = @tenant_id AND o.event_id = g.event_ids[1] AND o.user_id = @user_id OFFSET 0
) n
ORDER BY g.arrived_at DESC, n.event_id DESC;

-- name: CountNotifications :many
-- Counts several inboxes, each up to max_rows, in the order given. newest changes when an item arrives.
SELECT unseen.n::integer AS unseen, (unseen.n + seen.n)::integer AS unread, coalesce(unseen.newest, 0)::bigint AS newest
FROM (SELECT unnest(@tenant_ids::text[]) AS tenant_id, unnest(@user_ids::text[]) AS user_id,
             generate_subscripts(@user_ids::text[], 1) AS position) i
CROSS JOIN LATERAL (
    SELECT count(*) AS n, max(u.event_id) AS newest
    FROM (SELECT event_id FROM belfry.notification
          WHERE tenant_id = i.tenant_id AND user_id = i.user_id AND state = 0 AND arrived_at <= belfry.now()
          ORDER BY arrived_at DESC LIMIT @max_rows::integer) u
) unseen
CROSS JOIN LATERAL (
    SELECT count(*) AS n
    FROM (SELECT 1 FROM belfry.notification
          WHERE tenant_id = i.tenant_id AND user_id = i.user_id AND state = 1 AND arrived_at <= belfry.now()
          ORDER BY arrived_at DESC LIMIT sqlc.arg(max_rows)::integer - unseen.n) s
) seen
ORDER BY i.position;

-- name: MarkNotifications :one
-- next_states holds the state that each state becomes, from 0. Rows are locked in
-- event order, as by every writer of an inbox, so that marks cannot deadlock.
WITH marked AS (
    UPDATE belfry.notification n SET state = (@next_states::smallint[])[n.state + 1]
    WHERE n.tenant_id = @tenant_id AND n.user_id = @user_id AND n.event_id = ANY (ARRAY(
        SELECT m.event_id FROM belfry.notification m
        WHERE m.tenant_id = @tenant_id AND m.user_id = @user_id AND m.event_id = ANY (@event_ids::bigint[])
          AND (@next_states::smallint[])[m.state + 1] <> m.state
        ORDER BY m.event_id FOR UPDATE
    ))
    RETURNING n.event_id
)
SELECT count(*) FROM marked
HAVING CASE WHEN count(*) = 0 THEN true ELSE pg_notify('belfry_inboxes', @announcement::text) IS NOT NULL END;

-- name: ListNotificationIDs :many
SELECT event_id FROM belfry.notification
WHERE tenant_id = @tenant_id AND user_id = @user_id AND state = ANY (@states::smallint[]) AND state < 8
  AND arrived_at > @after_at AND arrived_at <= @until_at
  AND belfry.was_there(xact, written_at, @as_of::timestamptz, @xmax::bigint, @running::bigint[])
  AND (@category::text = '' OR category = @category) AND (@source_key::bigint = 0 OR source_key = @source_key);

-- name: SnoozeNotification :execrows
-- The item arrives anew, in this transaction, so no earlier list's "mark all" reaches it.
UPDATE belfry.notification
SET state = 0, arrived_at = greatest(@until::timestamptz, belfry.now()), xact = pg_current_xact_id(), written_at = belfry.now()
WHERE tenant_id = @tenant_id AND event_id = @event_id AND user_id = @user_id AND code = ''
  AND (SELECT pg_notify('belfry_inboxes', @announcement::text)) IS NOT NULL;

-- name: RetractNotifications :one
-- Also names the inboxes that changed, up to more than an announcement can hold.
WITH cleared AS (
    UPDATE belfry.notification n SET state = 8, code = 'RETRACTED'
    WHERE n.tenant_id = @tenant_id AND n.code = '' AND n.user_id BETWEEN @first_user::text AND @last_user::text
      AND n.event_id = ANY (ARRAY(SELECT DISTINCT locked.event_id FROM (
          SELECT m.event_id FROM belfry.notification m
          WHERE m.tenant_id = @tenant_id AND m.code = '' AND m.user_id BETWEEN @first_user::text AND @last_user::text
            AND m.event_id = ANY (@event_ids::bigint[])
          ORDER BY m.event_id, m.user_id FOR UPDATE
      ) locked))
    RETURNING n.user_id
)
SELECT (SELECT count(*) FROM cleared) AS total, ARRAY(SELECT DISTINCT user_id FROM cleared LIMIT 2000)::text[] AS user_ids;

-- name: AnnounceInboxes :exec
SELECT pg_notify('belfry_inboxes', @payload::text);
