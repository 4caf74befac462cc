-- name: GetMoment :one
-- Commits arrive out of order, so only a snapshot says exactly what a list can show.
-- It also says whether any of the user's hidden sources is due to be asked about again.
SELECT belfry.now()::timestamptz AS now, pg_snapshot_xmax(s)::text::bigint AS xmax,
       ARRAY(SELECT pg_snapshot_xip(s)::text::bigint)::bigint[] AS running,
       (EXISTS (SELECT FROM belfry.hidden_source h WHERE h.user_id = @user_id AND h.tenant_id = @tenant_id
                AND h.asked_at < belfry.now() - make_interval(secs => @recheck_seconds::float)))::boolean AS recheck
FROM pg_current_snapshot() s;

-- name: ListNotifications :many
SELECT n.event_id::bigint AS event_id, n.arrived_at::timestamptz AS arrived_at, n.state::smallint AS state,
       n.category::text AS category, n.reason::text AS reason, n.source_key::bigint AS source_key, n.removed::boolean AS removed
FROM belfry.inbox_items(@tenant_id::text, @user_id::text, @states::smallint[], '', @source_key::bigint, @after_at::timestamptz,
                        @before_at::timestamptz, @before_id::bigint, @as_of::timestamptz, @xmax::bigint, @running::bigint[], @max_rows::integer) n
ORDER BY n.arrived_at DESC, n.event_id DESC LIMIT @max_rows::integer;

-- name: SumUpGroups :many
-- Sums up a user's items about each source, for the first max_groups that have none at or above a place in
-- the list, where an earlier page has shown them. It counts up to max_count in each state.
--
-- Of the newest 100 items, event_ids has just those that the caller must read, newest first: the newest of each
-- of the latest few actors and of each audience, and all whose parent decides who may read them.
SELECT g.source_key::bigint AS source_key, s.total::integer AS total, s.unread::integer AS unread,
       e.event_ids::bigint[] AS event_ids, e.actors::integer AS actors
FROM (
    SELECT k.source_key FROM (SELECT unnest((SELECT @source_keys::bigint[])) AS source_key) k
    WHERE @first_page::boolean OR NOT EXISTS (
        SELECT FROM belfry.inbox_items(@tenant_id::text, @user_id::text, @states::smallint[], @category::text, k.source_key, sqlc.arg(shown_at)::timestamptz - interval '1 microsecond',
                                       @until_at::timestamptz, 9223372036854775807, @as_of::timestamptz, @xmax::bigint, @running::bigint[], 10) h
        WHERE (h.arrived_at, h.event_id) >= (@shown_at::timestamptz, @shown_id::bigint) AND NOT h.removed)
    LIMIT @max_groups::integer
) g
CROSS JOIN LATERAL (
    SELECT count(*) AS total, count(*) FILTER (WHERE n.state <> ALL (@read_states::smallint[])) AS unread,
           (array_agg(n.event_id ORDER BY n.arrived_at DESC, n.event_id DESC))[1:100] AS newest
    FROM belfry.inbox_items(@tenant_id::text, @user_id::text, @states::smallint[], @category::text, g.source_key, @after_at::timestamptz,
                            @until_at::timestamptz, 9223372036854775807, @as_of::timestamptz, @xmax::bigint, @running::bigint[], @max_count::integer) n
    WHERE NOT n.removed
) s
CROSS JOIN LATERAL (
    SELECT coalesce(array_agg(r.event_id ORDER BY r.place) FILTER (WHERE r.wanted), '{}') AS event_ids, count(*) FILTER (WHERE r.new_actor) AS actors
    FROM (SELECT f.*, f.new_audience OR f.new_actor AND count(*) FILTER (WHERE f.new_actor) OVER (ORDER BY f.place) <= @max_actors::integer AS wanted
          FROM (SELECT i.event_id, i.place, c.actor_id <> '' AND i.place = min(i.place) OVER (PARTITION BY c.actor_id) AS new_actor,
                       c.audience = @parent_readers::smallint OR i.place = min(i.place) OVER (PARTITION BY c.audience) AS new_audience
                FROM (SELECT u.event_id, row_number() OVER () AS place FROM (SELECT unnest(s.newest) AS event_id) u) i
                CROSS JOIN LATERAL (
                    SELECT o.actor_id, o.audience FROM belfry.event_content o WHERE o.tenant_id = @tenant_id::text AND o.event_id = i.event_id OFFSET 0) c) f) r
) e;

-- name: CountNotifications :many
-- Counts several inboxes, each up to max_rows, in the order given. newest changes when an item arrives.
-- next_arrival is when the first snoozed item that counts returns, in microseconds since 1970, or 0.
-- An item's source is looked up apart, and only while a retraction waits, so that a count reads the index alone.
-- The planner expects 1,000 rows of generate_subscripts, enough to JIT-compile every count. Of an array in a
-- subquery it expects 10, whatever the arguments. The LIMIT drops nothing, and lowers that to one.
SELECT unseen.n::integer AS unseen, (unseen.n + seen.n)::integer AS unread, coalesce(unseen.newest, 0)::bigint AS newest,
       coalesce((SELECT extract(epoch FROM o.arrived_at) * 1e6 FROM belfry.notification o
                 WHERE belfry.in_inbox(o.state) AND o.tenant_id = i.tenant_id AND o.user_id = i.user_id AND o.state = @unseen::smallint
                   AND o.arrived_at > belfry.now() ORDER BY o.arrived_at LIMIT 1), 0)::bigint AS next_arrival
FROM (SELECT a.tenant_id, a.user_id, row_number() OVER () AS position
      FROM (SELECT unnest((SELECT @tenant_ids::text[])) AS tenant_id, unnest((SELECT @user_ids::text[])) AS user_id) a
      LIMIT (SELECT cardinality(@user_ids::text[]))) i
CROSS JOIN LATERAL belfry.items_in_doubt(i.tenant_id, i.user_id) doubt
CROSS JOIN LATERAL (
    SELECT count(*) FILTER (WHERE u.shown) AS n, max(u.event_id) AS newest
    FROM (SELECT event_id, NOT (doubt.any_item OR doubt.source_keys <> '{}' AND belfry.source_key_of(o.tenant_id, o.event_id, o.user_id) = ANY (doubt.source_keys))
                 OR NOT EXISTS (SELECT FROM belfry.removals(o.tenant_id, o.event_id, o.user_id)) AS shown
          FROM belfry.notification o
          WHERE belfry.in_inbox(o.state) AND tenant_id = i.tenant_id AND user_id = i.user_id AND state = @unseen::smallint AND arrived_at <= belfry.now()
          ORDER BY arrived_at DESC LIMIT @max_rows::integer) u
) unseen
CROSS JOIN LATERAL (
    SELECT count(*) FILTER (WHERE s.shown) AS n
    FROM (SELECT NOT (doubt.any_item OR doubt.source_keys <> '{}' AND belfry.source_key_of(o.tenant_id, o.event_id, o.user_id) = ANY (doubt.source_keys))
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
        WHERE m.tenant_id = @tenant_id AND m.user_id = @user_id AND m.event_id = ANY ((SELECT @event_ids::bigint[])::bigint[])
          AND (@next_states::smallint[])[m.state + 1] <> m.state AND m.arrived_at <= belfry.now()
          AND NOT EXISTS (SELECT FROM belfry.removals(@tenant_id, m.event_id, @user_id))
        ORDER BY m.event_id FOR UPDATE
    ))
    RETURNING n.event_id
)
SELECT count(*) FROM marked
HAVING CASE WHEN count(*) = 0 THEN true ELSE pg_notify('belfry_inboxes', @announcement::text) IS NOT NULL END;

-- name: ListNotificationIDs :many
SELECT n.event_id::bigint
FROM belfry.inbox_items(@tenant_id::text, @user_id::text, @states::smallint[], @category::text, @source_key::bigint, @after_at::timestamptz,
                        @until_at::timestamptz, 9223372036854775807, @as_of::timestamptz, @xmax::bigint, @running::bigint[], NULL) n;

-- name: ArchiveNotifications :many
-- Moves items into the archive or out of it, which ends a snooze, and returns them as they were.
WITH old AS MATERIALIZED (
    SELECT m.tenant_id, m.user_id, m.event_id, m.state, m.arrived_at, m.xact, m.written_at FROM belfry.notification m
    WHERE m.tenant_id = @tenant_id AND m.user_id = @user_id AND m.event_id = ANY ((SELECT @event_ids::bigint[])::bigint[])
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
    WHERE m.tenant_id = @tenant_id AND m.user_id = @user_id AND m.event_id = ANY ((SELECT @event_ids::bigint[])::bigint[]) AND m.code = ''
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
    WHERE m.tenant_id = @tenant_id AND m.user_id = @user_id AND m.event_id = ANY ((SELECT @event_ids::bigint[])::bigint[]) AND m.code = ''
      AND NOT EXISTS (SELECT FROM belfry.removals(@tenant_id, m.event_id, @user_id))
    ORDER BY m.event_id FOR UPDATE
)
UPDATE belfry.notification n
SET state = (@states::smallint[])[old.i], arrived_at = (@arrived_ats::timestamptz[])[old.i],
    xact = (@xacts::bigint[])[old.i]::text::xid8, written_at = (@written_ats::timestamptz[])[old.i]
FROM old WHERE n.tenant_id = old.tenant_id AND n.user_id = old.user_id AND n.event_id = old.event_id
  AND (SELECT pg_notify('belfry_inboxes', @announcement::text)) IS NOT NULL;

-- name: AnnounceInboxes :exec
SELECT pg_notify('belfry_inboxes', part) FROM string_to_table(@payload::text, ' ') part;
