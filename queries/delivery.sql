-- name: TryLockGathering :one
-- One process at a time makes a tenant's messages on a channel, so that no digest is split and no throttle overrun.
SELECT pg_try_advisory_xact_lock(hashtextextended(belfry.line(@channel::text, 'gather', @tenant_id::text), 0))::boolean AS locked,
       belfry.now()::timestamptz AS now;

-- name: LockDueDeliveries :many
-- Takes whole groups, one after another. A window that closes takes its later members along.
-- The first scan skips locked rows too, or an open cancel would stop all that is due behind it.
SELECT d.event_id::bigint AS event_id, d.user_id::text AS user_id, d.address::text AS address, d.category::text AS category,
       d.queued_at::timestamptz AS queued_at, d.group_key::text AS group_key, (d.lane = 'urgent')::boolean AS urgent
FROM (
    SELECT h.tenant_id, h.channel, h.user_id, h.group_key, count(*) AS heads
    FROM (SELECT o.tenant_id, o.channel, o.user_id, o.group_key FROM belfry.delivery o
          WHERE belfry.line(o.channel, o.lane, o.tenant_id) = belfry.line(@channel::text, @lane::text, @tenant_id::text)
            AND o.status = 'PENDING' AND o.ready_at <= @now::timestamptz AND o.category = ANY (@categories::text[])
          ORDER BY o.ready_at LIMIT @max_groups::integer FOR UPDATE SKIP LOCKED) h
    GROUP BY h.tenant_id, h.channel, h.user_id, h.group_key
) g
CROSS JOIN LATERAL (
    SELECT w.event_id, w.user_id, w.address, w.category, w.queued_at, w.group_key, w.lane FROM belfry.delivery w
    WHERE w.tenant_id = g.tenant_id AND w.user_id = g.user_id AND w.channel = g.channel AND w.group_key = g.group_key
      AND w.queued_at IS NOT NULL AND w.category = ANY (@categories::text[])
      AND w.ready_at <= CASE WHEN starts_with(g.group_key, 'window:') THEN 'infinity' ELSE @now::timestamptz END
    ORDER BY w.ready_at LIMIT CASE WHEN g.group_key = '' THEN g.heads ELSE @max_group_rows::integer END
    FOR UPDATE SKIP LOCKED
) d
LIMIT @max_rows::integer;

-- name: PostponeDeliveries :exec
WITH input AS MATERIALIZED (
    SELECT @tenant_id::text AS tenant_id, @channel::text AS channel, unnest(@event_ids::bigint[]) AS event_id, unnest(@user_ids::text[]) AS user_id,
           unnest(@addresses::text[]) AS address, unnest(@ready_ats::timestamptz[]) AS ready_at, unnest(@group_keys::text[]) AS group_key
)
UPDATE belfry.delivery d SET ready_at = i.ready_at, group_key = i.group_key FROM input i
WHERE d.event_id = i.event_id AND d.user_id = i.user_id AND d.channel = i.channel AND d.address = i.address AND d.tenant_id = i.tenant_id;

-- name: GatherDeliveries :exec
-- Puts deliveries that the caller has locked into new messages.
WITH input AS MATERIALIZED (
    SELECT @tenant_id::text AS tenant_id, @channel::text AS channel, unnest(@event_ids::bigint[]) AS event_id, unnest(@user_ids::text[]) AS user_id,
           unnest(@addresses::text[]) AS address, unnest(@message_ids::uuid[]) AS message_id, unnest(@lanes::text[]) AS lane
), gathered AS (
    UPDATE belfry.delivery d SET status = 'IN_MESSAGE', message_id = i.message_id, lane = NULL, queued_at = NULL, ready_at = NULL FROM input i
    WHERE d.event_id = i.event_id AND d.user_id = i.user_id AND d.channel = i.channel AND d.address = i.address AND d.tenant_id = i.tenant_id
    RETURNING d.tenant_id, d.channel, d.user_id, d.address, d.event_id, d.category, d.message_id, i.lane
), messages AS (
    INSERT INTO belfry.message (tenant_id, channel, user_id, address, id, lane, urgent, due_since, event_ids, categories)
    SELECT tenant_id, channel, user_id, address, message_id, lane, lane = 'urgent', @due_since::timestamptz, array_agg(event_id), array_agg(DISTINCT category)
    FROM gathered GROUP BY message_id, tenant_id, channel, user_id, address, lane
    RETURNING tenant_id, channel, user_id, id
)
INSERT INTO belfry.recent_message (tenant_id, channel, user_id, message_id, created_at)
SELECT tenant_id, channel, user_id, id, belfry.now() FROM messages WHERE @throttled::boolean AND user_id <> '';

-- name: ListRecentMessages :many
-- When each user's messages within a throttle's span were made, newest first.
SELECT i.user_id::text AS user_id, ARRAY(
    SELECT m.created_at FROM belfry.recent_message m
    WHERE m.user_id = i.user_id AND m.tenant_id = @tenant_id AND m.channel = @channel AND m.created_at > @since
    ORDER BY m.created_at DESC LIMIT @max_messages::integer
)::timestamptz[] AS created_ats
FROM (SELECT unnest(@user_ids::text[]) AS user_id) i;

-- name: GetDeliveriesInMessages :many
-- The deliveries that their messages still have. position counts the input from 1.
SELECT i.position::integer AS position, d.category, d.reason, d.hinted, d.locked,
       (d.category = ANY (@unless_read::text[]) AND coalesce((
            SELECT n.state = ANY (@read_states::smallint[]) FROM belfry.notification n
            WHERE n.tenant_id = d.tenant_id AND n.event_id = d.event_id AND n.user_id = d.user_id), false))::boolean AS already_read,
       ARRAY(SELECT s.kind FROM belfry.suppression s
             WHERE s.tenant_id = d.tenant_id AND s.address = i.sent_to AND s.channel = @channel
               AND (s.category = '' OR s.category = d.category AND d.user_id = ''))::text[] AS feedback
FROM (SELECT unnest(@tenant_ids::text[]) AS tenant_id, unnest(@event_ids::bigint[]) AS event_id,
             unnest(@user_ids::text[]) AS user_id, unnest(@addresses::text[]) AS address, unnest(@comparable_addresses::text[]) AS sent_to,
             generate_subscripts(@event_ids::bigint[], 1) AS position) i
CROSS JOIN LATERAL (
    SELECT o.tenant_id, o.event_id, o.user_id, o.category, o.reason, o.hinted, o.locked FROM belfry.delivery o
    WHERE o.tenant_id = i.tenant_id AND o.event_id = i.event_id AND o.user_id = i.user_id
      AND o.channel = @channel AND o.address = i.address AND o.status = 'IN_MESSAGE'
    OFFSET 0
) d;

-- name: LockUnservedDeliveries :many
-- Overdue deliveries that this process cannot gather either. served is as for FailOverdueMessages.
SELECT d.tenant_id, d.channel, d.event_id, d.user_id, d.address, d.group_key, d.ready_at::timestamptz AS ready_at FROM belfry.delivery d
WHERE d.status = 'PENDING' AND d.ready_at < belfry.now() - make_interval(secs => @after_seconds::float)
  AND d.channel || '/' || d.category <> ALL (@served::text[])
LIMIT @max_rows::integer FOR UPDATE SKIP LOCKED;
