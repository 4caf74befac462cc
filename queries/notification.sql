-- name: GetMoment :one
-- Commits arrive out of order, so only a snapshot says exactly what a list can show.
-- It also says whether any of the user's hidden sources is due to be asked about again.
SELECT belfry.now()::timestamptz AS now, pg_snapshot_xmax(s)::text::bigint AS xmax,
       ARRAY(SELECT pg_snapshot_xip(s)::text::bigint)::bigint[] AS running,
       (EXISTS (SELECT FROM belfry.hidden_source h WHERE h.user_id = @user_id AND h.tenant_id = @tenant_id
                AND h.asked_at < belfry.now() - make_interval(secs => @recheck_seconds::float)))::boolean AS recheck
FROM pg_current_snapshot() s;

-- name: ListNotifications :many
-- Merges one range of notification_inbox for each state.
SELECT n.event_id::bigint AS event_id, n.arrived_at::timestamptz AS arrived_at, n.state::smallint AS state,
       n.category::text AS category, n.reason::text AS reason,
       (EXISTS (SELECT FROM belfry.removals(@tenant_id::text, n.event_id, @user_id::text)))::boolean AS removed
FROM (SELECT unnest(@states::smallint[]) AS state) i
CROSS JOIN LATERAL (
    SELECT event_id, arrived_at, state, category, reason FROM belfry.notification o
    WHERE belfry.in_inbox(o.state) AND tenant_id = @tenant_id::text AND user_id = @user_id::text AND state = i.state
      AND arrived_at > @after_at AND (arrived_at, event_id) < (@before_at::timestamptz, @before_id::bigint)
      AND belfry.existed_at(xact, written_at, @as_of::timestamptz, @xmax::bigint, @running::bigint[])
      AND (@category::text = '' OR category = @category) AND (@source_key::bigint = 0 OR source_key = @source_key)
    ORDER BY arrived_at DESC, event_id DESC LIMIT @max_rows::integer
) n
ORDER BY n.arrived_at DESC, n.event_id DESC LIMIT @max_rows::integer;

-- name: ListNotificationGroups :many
-- Reads the whole inbox, since a group's place and size depend on all of it.
WITH doubt AS MATERIALIZED (
    SELECT d.any_item::boolean AS any_item, d.source_keys::bigint[] AS source_keys FROM belfry.items_in_doubt(@tenant_id::text, @user_id::text) d
)
SELECT g.arrived_at::timestamptz AS arrived_at, g.event_ids::bigint[] AS event_ids, g.total::integer AS total,
       g.unread::integer AS unread, n.state, n.category, n.reason
FROM (
    SELECT * FROM (
        SELECT max(arrived_at) AS arrived_at, count(*) AS total, count(*) FILTER (WHERE state <> ALL (@read_states::smallint[])) AS unread,
               (array_agg(event_id ORDER BY arrived_at DESC, event_id DESC))[1:100] AS event_ids
        FROM belfry.notification m
        WHERE belfry.in_inbox(m.state) AND m.tenant_id = @tenant_id AND m.user_id = @user_id AND m.state = ANY (@states::smallint[])
          AND (NOT ((SELECT any_item FROM doubt) OR m.source_key = ANY ((SELECT source_keys FROM doubt)::bigint[]))
               OR NOT EXISTS (SELECT FROM belfry.removals(m.tenant_id, m.event_id, m.user_id)))
          AND m.arrived_at > @after_at AND m.arrived_at <= @until_at
          AND belfry.existed_at(m.xact, m.written_at, @as_of::timestamptz, @xmax::bigint, @running::bigint[])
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
-- The planner expects 1,000 rows of generate_subscripts, enough to JIT-compile every count. Of an array in a
-- subquery it expects 10, whatever the arguments. The LIMIT drops nothing, and lowers that to one.
SELECT unseen.n::integer AS unseen, (unseen.n + seen.n)::integer AS unread, coalesce(unseen.newest, 0)::bigint AS newest
FROM (SELECT a.tenant_id, a.user_id, row_number() OVER () AS position
      FROM (SELECT unnest((SELECT @tenant_ids::text[])) AS tenant_id, unnest((SELECT @user_ids::text[])) AS user_id) a
      LIMIT (SELECT cardinality(@user_ids::text[]))) i
CROSS JOIN LATERAL belfry.items_in_doubt(i.tenant_id, i.user_id) doubt
CROSS JOIN LATERAL (
    SELECT count(*) FILTER (WHERE u.shown) AS n, max(u.event_id) AS newest
    FROM (SELECT event_id, NOT (doubt.any_item OR doubt.source_keys <> '{}' AND o.source_key = ANY (doubt.source_keys))
                 OR NOT EXISTS (SELECT FROM belfry.removals(o.tenant_id, o.event_id, o.user_id)) AS shown
          FROM belfry.notification o
          WHERE belfry.in_inbox(o.state) AND tenant_id = i.tenant_id AND user_id = i.user_id AND state = @unseen::smallint AND arrived_at <= belfry.now()
          ORDER BY arrived_at DESC LIMIT @max_rows::integer) u
) unseen
CROSS JOIN LATERAL (
    SELECT count(*) FILTER (WHERE s.shown) AS n
    FROM (SELECT NOT (doubt.any_item OR doubt.source_keys <> '{}' AND o.source_key = ANY (doubt.source_keys))
                 OR NOT EXISTS (SELECT FROM belfry.removals(o.tenant_id, o.event_id, o.user_id)) AS shown
          FROM belfry.notification o
          WHERE belfry.in_inbox(o.state) AND tenant_id = i.tenant_id AND user_id = i.user_id AND state = @seen::smallint AND arrived_at <= belfry.now()
          ORDER BY arrived_at DESC LIMIT sqlc.arg(max_rows)::integer - unseen.n) s
) seen
ORDER BY i.position;

-- name: MarkNotifications :one
-- next_states holds the state that each state becomes, from 0. Rows are locked in
-- event order, as by every writer of an inbox, so that marks cannot deadlock. A snoozed item is passed over.
WITH marked AS (
    UPDATE belfry.notification n SET state = (@next_states::smallint[])[n.state + 1]
    WHERE n.tenant_id = @tenant_id AND n.user_id = @user_id AND n.event_id = ANY (ARRAY(
        SELECT m.event_id FROM belfry.notification m
        WHERE m.tenant_id = @tenant_id AND m.user_id = @user_id AND m.event_id = ANY (@event_ids::bigint[])
          AND (@next_states::smallint[])[m.state + 1] <> m.state AND m.arrived_at <= belfry.now()
          AND NOT EXISTS (SELECT FROM belfry.removals(@tenant_id, m.event_id, @user_id))
        ORDER BY m.event_id FOR UPDATE
    ))
    RETURNING n.event_id
)
SELECT count(*) FROM marked
HAVING CASE WHEN count(*) = 0 THEN true ELSE pg_notify('belfry_inboxes', @announcement::text) IS NOT NULL END;

-- name: ListNotificationIDs :many
SELECT event_id FROM belfry.notification o
WHERE belfry.in_inbox(o.state) AND tenant_id = @tenant_id AND user_id = @user_id AND state = ANY (@states::smallint[])
  AND arrived_at > @after_at AND arrived_at <= @until_at
  AND belfry.existed_at(xact, written_at, @as_of::timestamptz, @xmax::bigint, @running::bigint[])
  AND (@category::text = '' OR category = @category) AND (@source_key::bigint = 0 OR source_key = @source_key);

-- name: ArchiveNotifications :many
-- Moves items into the archive or out of it, which ends a snooze, and returns them as they were.
WITH old AS MATERIALIZED (
    SELECT m.tenant_id, m.user_id, m.event_id, m.state, m.arrived_at, m.xact, m.written_at FROM belfry.notification m
    WHERE m.tenant_id = @tenant_id AND m.user_id = @user_id AND m.event_id = ANY (@event_ids::bigint[])
      AND (@next_states::smallint[])[m.state + 1] <> m.state
      AND NOT EXISTS (SELECT FROM belfry.removals(@tenant_id, m.event_id, @user_id))
    ORDER BY m.event_id FOR UPDATE
)
UPDATE belfry.notification n SET state = (@next_states::smallint[])[old.state + 1], arrived_at = least(old.arrived_at, belfry.now())
FROM old WHERE n.tenant_id = old.tenant_id AND n.user_id = old.user_id AND n.event_id = old.event_id
  AND (SELECT pg_notify('belfry_inboxes', @announcement::text)) IS NOT NULL
RETURNING old.event_id, old.state, old.arrived_at, old.xact::text::bigint AS xact, old.written_at;

-- name: SnoozeNotifications :many
-- The items arrive anew, in this transaction, so no earlier list's "mark all" reaches them. Returns them as they were.
WITH old AS MATERIALIZED (
    SELECT m.tenant_id, m.user_id, m.event_id, m.state, m.arrived_at, m.xact, m.written_at FROM belfry.notification m
    WHERE m.tenant_id = @tenant_id AND m.user_id = @user_id AND m.event_id = ANY (@event_ids::bigint[]) AND m.code = ''
      AND NOT EXISTS (SELECT FROM belfry.removals(@tenant_id, m.event_id, @user_id))
    ORDER BY m.event_id FOR UPDATE
)
UPDATE belfry.notification n
SET state = CASE WHEN old.state = ANY (@read_states::smallint[]) AND old.event_id < (SELECT max(event_id) FROM old)
                 THEN @read::smallint ELSE @unseen::smallint END,
    arrived_at = greatest(@until::timestamptz, belfry.now()), xact = pg_current_xact_id(), written_at = belfry.now()
FROM old WHERE n.tenant_id = old.tenant_id AND n.user_id = old.user_id AND n.event_id = old.event_id
  AND (SELECT pg_notify('belfry_inboxes', @announcement::text)) IS NOT NULL
RETURNING old.event_id, old.state, old.arrived_at, old.xact::text::bigint AS xact, old.written_at;

-- name: RestoreNotifications :execrows
-- Puts items back as one of the two queries above returned them.
WITH old AS MATERIALIZED (
    SELECT m.tenant_id, m.user_id, m.event_id, array_position(@event_ids::bigint[], m.event_id) AS i FROM belfry.notification m
    WHERE m.tenant_id = @tenant_id AND m.user_id = @user_id AND m.event_id = ANY (@event_ids::bigint[]) AND m.code = ''
      AND NOT EXISTS (SELECT FROM belfry.removals(@tenant_id, m.event_id, @user_id))
    ORDER BY m.event_id FOR UPDATE
)
UPDATE belfry.notification n
SET state = (@states::smallint[])[old.i], arrived_at = (@arrived_ats::timestamptz[])[old.i],
    xact = (@xacts::bigint[])[old.i]::text::xid8, written_at = (@written_ats::timestamptz[])[old.i]
FROM old WHERE n.tenant_id = old.tenant_id AND n.user_id = old.user_id AND n.event_id = old.event_id
  AND (SELECT pg_notify('belfry_inboxes', @announcement::text)) IS NOT NULL;

-- name: AnnounceInboxes :exec
SELECT pg_notify('belfry_inboxes', @payload::text);
