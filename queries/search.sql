-- A search takes candidates, newest first, from one of the Find queries, and holds them to all its filters with MatchEvents.

-- name: FindNewestEvents :many
SELECT id FROM belfry.event WHERE tenant_id = @tenant_id AND id < @before_id ORDER BY id DESC LIMIT @max_rows::integer;

-- name: FindEventsOfSource :many
-- OFFSET 0 keeps the planner from walking all the tenant's events in order.
SELECT s.id::bigint FROM (
    SELECT e.id FROM belfry.event e WHERE e.tenant_id = @tenant_id AND e.source_type = @source_type AND e.source_id = @source_id OFFSET 0
) s
WHERE s.id < @before_id::bigint ORDER BY 1 DESC LIMIT @max_rows::integer;

-- name: FindEventsOfType :many
-- Events that no dispatcher has seen are in no block yet, so all of them are candidates.
(SELECT e.id::bigint AS id
 FROM (SELECT DISTINCT k.block FROM belfry.event_block k
       WHERE k.event_type = @event_type AND k.tenant_id = @tenant_id AND k.block < @before_id::bigint ORDER BY k.block DESC OFFSET 0) b
 CROSS JOIN LATERAL (
     SELECT o.id FROM belfry.event o
     WHERE o.tenant_id = @tenant_id AND o.id BETWEEN b.block AND belfry.block_end(b.block) AND o.id < @before_id::bigint AND o.event_type = @event_type
     ORDER BY o.id DESC OFFSET 0) e
 LIMIT @max_rows::integer)
UNION
(SELECT n.event_id FROM (
     SELECT q.event_id FROM belfry.event_queue q
     WHERE belfry.line('', q.lane, q.tenant_id) = belfry.line('', 'new', @tenant_id) AND q.status = 'PENDING' OFFSET 0) n
 WHERE n.event_id < @before_id::bigint ORDER BY 1 DESC LIMIT @max_rows::integer)
ORDER BY 1 DESC LIMIT @max_rows::integer;

-- name: FindQueuedEvents :many
-- A decision can have cancelled an event of any stored status.
SELECT event_id FROM belfry.event_queue
WHERE tenant_id = @tenant_id AND event_id < @before_id AND @status::text IN (status, 'CANCELLED')
ORDER BY event_id DESC LIMIT @max_rows::integer;

-- name: FindFailedEvents :many
SELECT f.event_id::bigint FROM (SELECT q.event_id FROM belfry.event_queue q WHERE q.status = 'FAILED' AND q.tenant_id = @tenant_id OFFSET 0) f
WHERE f.event_id < @before_id::bigint ORDER BY 1 DESC LIMIT @max_rows::integer;

-- name: FindEventsOfFailedMessages :many
SELECT DISTINCT f.id::bigint AS id
FROM (SELECT unnest(m.event_ids) AS id FROM belfry.message m
      WHERE m.tenant_id = @tenant_id AND m.status = 'FAILED' AND @channel::text IN ('', m.channel)) f
WHERE f.id < @before_id::bigint ORDER BY 1 DESC LIMIT @max_rows::integer;

-- name: FindEventsOfPendingDeliveries :many
SELECT DISTINCT p.id::bigint AS id FROM (
    SELECT m.id FROM belfry.lines_of_tenant('message', @tenant_id::text) l CROSS JOIN LATERAL (
        SELECT unnest(o.event_ids) AS id FROM belfry.message o WHERE belfry.line(o.channel, o.lane, o.tenant_id) = l.line AND o.status = 'PENDING' OFFSET 0) m
    WHERE @channel::text IN ('', l.channel)
    UNION ALL
    SELECT d.event_id FROM belfry.lines_of_tenant('delivery', @tenant_id::text) k CROSS JOIN LATERAL (
        SELECT w.event_id FROM belfry.delivery w WHERE belfry.line(w.channel, w.lane, w.tenant_id) = k.line AND w.status = 'PENDING' OFFSET 0) d
    WHERE @channel::text IN ('', k.channel)
) p
WHERE p.id < @before_id::bigint ORDER BY 1 DESC LIMIT @max_rows::integer;

-- name: FindRecentEventsOfSource :many
-- FindEventsOfSource sorts all that it finds. If that is more than a few, this looks among the tenant's newest events instead.
SELECT r.id::bigint FROM (
    SELECT e.id, e.source_type, e.source_id FROM belfry.event e WHERE e.tenant_id = @tenant_id AND e.id < @before_id::bigint ORDER BY e.id DESC LIMIT @newest::integer
) r
WHERE r.source_type = @source_type::text AND r.source_id = @source_id::text AND EXISTS (
    SELECT FROM belfry.event o WHERE o.tenant_id = @tenant_id AND o.source_type = @source_type::text AND o.source_id = @source_id::text OFFSET @few::integer)
ORDER BY r.id DESC LIMIT @max_rows::integer;

-- name: FindRecentEventsOfDeliveries :many
-- The same, for FindEventsOfFailedMessages and FindEventsOfPendingDeliveries.
SELECT r.id::bigint FROM (
    SELECT e.id FROM belfry.event e WHERE e.tenant_id = @tenant_id AND e.id < @before_id::bigint ORDER BY e.id DESC LIMIT @newest::integer
) r
WHERE EXISTS (
    SELECT FROM belfry.delivery d
    WHERE d.tenant_id = @tenant_id AND d.event_id = r.id AND @channel::text IN ('', d.channel) AND @status::text = CASE d.status
        WHEN 'IN_MESSAGE' THEN (SELECT m.status FROM belfry.message m WHERE m.tenant_id = d.tenant_id AND m.id = d.message_id) ELSE d.status END
    OFFSET 0
) AND CASE @status::text WHEN 'FAILED' THEN EXISTS (
    SELECT FROM belfry.message f WHERE f.tenant_id = @tenant_id AND f.status = 'FAILED' AND @channel::text IN ('', f.channel) OFFSET @few::integer
) ELSE EXISTS (
    SELECT FROM (SELECT unnest(ARRAY['delivery', 'message']) AS queue) i
    CROSS JOIN LATERAL belfry.lines_of_tenant(i.queue, @tenant_id) l
    CROSS JOIN LATERAL (SELECT FROM belfry.work w WHERE w.queue = i.queue AND w.line = l.line AND w.status = 'PENDING' ORDER BY w.ready_at OFFSET 0) p
    WHERE @channel::text IN ('', l.channel) OFFSET @few::integer
) END
ORDER BY r.id DESC LIMIT @max_rows::integer;

-- name: FindInboxEventsOfUser :many
-- One range of notification_inbox for each state.
SELECT n.event_id::bigint AS event_id, n.arrived_at::timestamptz AS arrived_at
FROM (SELECT unnest(@states::smallint[]) AS state) s CROSS JOIN LATERAL (
    SELECT o.event_id, o.arrived_at FROM belfry.notification o
    WHERE belfry.in_inbox(o.state) AND o.user_id = @user_id AND o.tenant_id = @tenant_id AND o.state = s.state
      AND (o.arrived_at, o.event_id) < (@before_arrival::timestamptz, @before_id::bigint)
    ORDER BY o.arrived_at DESC, o.event_id DESC LIMIT @max_rows::integer
) n
ORDER BY 2 DESC, 1 DESC LIMIT @max_rows::integer;

-- name: FindWithheldEventsOfUser :many
SELECT event_id, arrived_at FROM belfry.notification
WHERE belfry.is_withheld(state) AND user_id = @user_id AND tenant_id = @tenant_id AND event_id < @before_id
ORDER BY event_id DESC LIMIT @max_rows::integer;

-- name: ListEventsToExport :many
-- For an export, which must not miss an item that is snoozed meanwhile, and so goes by id. It reads the user's whole index.
SELECT u.event_id::bigint FROM (
    SELECT n.event_id FROM belfry.notification n WHERE belfry.in_inbox(n.state) AND n.tenant_id = @tenant_id AND n.user_id = @user_id
    UNION ALL
    SELECT w.event_id FROM belfry.notification w WHERE belfry.is_withheld(w.state) AND w.tenant_id = @tenant_id AND w.user_id = @user_id
    OFFSET 0
) u
WHERE u.event_id < @before_id::bigint ORDER BY 1 DESC LIMIT @max_rows::integer;

-- name: MatchEvents :many
-- Those of the events that pass every filter. An empty filter passes all.
SELECT c.id::bigint FROM (SELECT unnest(@ids::bigint[]) AS id) c
CROSS JOIN LATERAL (SELECT o.event_type, o.source_type, o.source_id FROM belfry.event o WHERE o.tenant_id = @tenant_id AND o.id = c.id OFFSET 0) e
WHERE @event_type::text IN ('', e.event_type) AND @source_type::text IN ('', e.source_type) AND @source_id::text IN ('', e.source_id)
  AND (@status::text = '' OR @status::text = coalesce((SELECT s.status FROM belfry.event_state s WHERE s.tenant_id = @tenant_id AND s.event_id = c.id), 'DISPATCHED'))
  AND (@user_id::text = '' OR EXISTS (
        SELECT FROM belfry.notification n WHERE n.tenant_id = @tenant_id AND n.event_id = c.id AND n.user_id = @user_id::text
          AND NOT EXISTS (SELECT FROM belfry.decisions_on_event(@tenant_id, c.id, @user_id::text) d WHERE d.kind = 'ERASE' OFFSET 0) OFFSET 0))
  AND (NOT @sent::boolean OR EXISTS (
        SELECT FROM belfry.delivery v WHERE v.tenant_id = @tenant_id AND v.event_id = c.id AND v.status = 'SENT' AND @channel::text IN ('', v.channel) OFFSET 0));
