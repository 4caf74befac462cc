-- name: InsertDeliveries :copyfrom
INSERT INTO belfry.delivery (tenant_id, event_id, user_id, channel, address, category, reason, hinted,
                             queued_at, due_at, group_key, status, code, message_id)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14);

-- name: ProbeChannels :many
-- The channels that have something to send now.
SELECT c.channel::text FROM (SELECT unnest(@channels::text[]) AS channel) c
WHERE (SELECT true FROM belfry.delivery WHERE channel = c.channel AND status = 'WAITING' AND due_at IS NULL
       ORDER BY tenant_id, event_id LIMIT 1)
   OR (SELECT true FROM belfry.delivery WHERE channel = c.channel AND status = 'WAITING' AND due_at <= belfry.now()
       ORDER BY due_at LIMIT 1)
   OR (SELECT true FROM belfry.message WHERE channel = c.channel AND status = 'PENDING' AND due_at <= belfry.now()
       ORDER BY due_at LIMIT 1);

-- name: LockChannel :exec
-- One process at a time turns a channel's deliveries into messages, so that no
-- digest is split and no throttle overrun. Sending is not under this lock.
SELECT pg_advisory_xact_lock(hashtext('belfry.channel'), hashtext(@channel::text));

-- name: Now :one
SELECT belfry.now()::timestamptz;

-- name: LockImmediateDeliveries :many
-- Shares a batch among the tenants that have something to send, skipping through delivery_now.
WITH RECURSIVE tenant AS (
    (SELECT f.tenant_id FROM belfry.delivery f
     WHERE f.channel = @channel AND f.status = 'WAITING' AND f.due_at IS NULL AND f.tenant_id >= @from_tenant
     ORDER BY f.tenant_id LIMIT 1)
    UNION ALL
    SELECT (SELECT n.tenant_id FROM belfry.delivery n
            WHERE n.channel = @channel AND n.status = 'WAITING' AND n.due_at IS NULL AND n.tenant_id > t.tenant_id
            ORDER BY n.tenant_id LIMIT 1)
    FROM tenant t WHERE t.tenant_id IS NOT NULL
), turn AS (
    SELECT tenant_id FROM tenant WHERE tenant_id IS NOT NULL AND tenant_id <> ALL (@stalled_tenants::text[])
    LIMIT @max_tenants::integer
)
SELECT d.ctid::tid AS ctid, d.tenant_id::text AS tenant_id, d.event_id::bigint AS event_id, d.user_id::text AS user_id,
       d.address::text AS address, d.category::text AS category, d.queued_at::timestamptz AS queued_at,
       d.group_key::text AS group_key
FROM turn CROSS JOIN LATERAL (
    SELECT ctid::tid AS ctid, tenant_id, event_id, user_id, address, category, queued_at, group_key FROM belfry.delivery w
    WHERE w.channel = @channel AND tenant_id = turn.tenant_id AND status = 'WAITING' AND due_at IS NULL
    ORDER BY event_id LIMIT (SELECT ceil(sqlc.arg(max_rows)::integer / count(*)::float) FROM turn)
    FOR UPDATE SKIP LOCKED
) d;

-- name: LockDueDeliveries :many
-- Takes whole groups, one after another. A window that closes takes its later members along.
-- The first scan skips locked rows too, or an open cancel would stop all that is due behind it.
SELECT d.ctid::tid AS ctid, d.tenant_id::text AS tenant_id, d.event_id::bigint AS event_id, d.user_id::text AS user_id,
       d.address::text AS address, d.category::text AS category, d.queued_at::timestamptz AS queued_at,
       d.group_key::text AS group_key
FROM (
    SELECT h.tenant_id, h.user_id, h.group_key, count(*) AS heads
    FROM (SELECT o.tenant_id, o.user_id, o.group_key FROM belfry.delivery o
          WHERE o.channel = @channel AND o.status = 'WAITING' AND o.due_at <= @now::timestamptz
            AND o.tenant_id <> ALL (@stalled_tenants::text[])
          ORDER BY o.due_at LIMIT @max_groups::integer FOR UPDATE SKIP LOCKED) h
    GROUP BY h.tenant_id, h.user_id, h.group_key
) g
CROSS JOIN LATERAL (
    SELECT ctid::tid AS ctid, tenant_id, event_id, user_id, address, category, queued_at, group_key FROM belfry.delivery w
    WHERE w.tenant_id = g.tenant_id AND user_id = g.user_id AND w.channel = @channel AND group_key = g.group_key
      AND due_at <= CASE WHEN starts_with(g.group_key, 'window:') THEN 'infinity' ELSE @now::timestamptz END
    ORDER BY due_at LIMIT CASE WHEN g.group_key = '' THEN g.heads ELSE @max_group_rows::integer END
    FOR UPDATE SKIP LOCKED
) d
LIMIT @max_rows::integer;

-- name: SealDeliveries :exec
UPDATE belfry.delivery d SET status = 'SEALED', due_at = NULL, message_id = i.message_id
FROM (SELECT unnest(@ctids::tid[]) AS ctid, unnest(@message_ids::uuid[]) AS message_id) i
WHERE d.ctid = i.ctid;

-- name: PostponeDeliveries :exec
UPDATE belfry.delivery d SET due_at = i.due_at, group_key = i.group_key
FROM (SELECT unnest(@ctids::tid[]) AS ctid, unnest(@due_ats::timestamptz[]) AS due_at, unnest(@group_keys::text[]) AS group_key) i
WHERE d.ctid = i.ctid;

-- name: GetMembers :many
-- The members that their messages still have. position counts the input from 1.
SELECT i.position::integer AS position, d.category, d.reason, d.hinted, (d.code <> '')::boolean AS recalled,
       (CASE WHEN d.category = ANY (@unless_read::text[]) THEN coalesce((
            SELECT n.state BETWEEN 2 AND 7 FROM belfry.notification n
            WHERE n.tenant_id = d.tenant_id AND n.event_id = d.event_id AND n.user_id = d.user_id
        ), false) ELSE false END)::boolean AS already_read
FROM (SELECT unnest(@tenant_ids::text[]) AS tenant_id, unnest(@event_ids::bigint[]) AS event_id,
             unnest(@user_ids::text[]) AS user_id, unnest(@addresses::text[]) AS address,
             generate_subscripts(@event_ids::bigint[], 1) AS position) i
CROSS JOIN LATERAL (
    SELECT o.* FROM belfry.delivery o
    WHERE o.tenant_id = i.tenant_id AND o.event_id = i.event_id AND o.user_id = i.user_id
      AND o.channel = @channel AND o.address = i.address AND o.status = 'SEALED'
    OFFSET 0
) d;

-- name: SuppressDeliveries :exec
-- Fenced by the lease of each delivery's message.
UPDATE belfry.delivery d SET status = CASE i.code WHEN 'CANCELLED' THEN 'CANCELLED' ELSE 'SUPPRESSED' END, code = i.code
FROM (SELECT unnest(@tenant_ids::text[]) AS tenant_id, unnest(@event_ids::bigint[]) AS event_id,
             unnest(@user_ids::text[]) AS user_id, unnest(@addresses::text[]) AS address, unnest(@codes::text[]) AS code) i
WHERE d.ctid = (SELECT o.ctid FROM belfry.delivery o
                WHERE o.tenant_id = i.tenant_id AND o.event_id = i.event_id AND o.user_id = i.user_id
                  AND o.channel = @channel AND o.address = i.address AND o.status = 'SEALED')
  AND (SELECT m.lease FROM belfry.message m WHERE m.tenant_id = d.tenant_id AND m.id = d.message_id) = @lease::bigint;

-- name: CancelDeliveries :execrows
-- Locking an idle message keeps senders off it until the caller commits. A message
-- that a sender holds keeps its members, unless even_if_held. One that was made while
-- this statement waited for a claim is not in its snapshot, and counts as held.
UPDATE belfry.delivery d SET status = 'CANCELLED', code = @code, due_at = NULL
WHERE d.tenant_id = @tenant_id AND d.event_id = ANY (@event_ids::bigint[])
  AND d.user_id BETWEEN @first_user::text AND @last_user::text
  AND (d.status = 'WAITING' OR d.status = 'SEALED' AND (
        (SELECT true FROM belfry.message m
         WHERE m.tenant_id = d.tenant_id AND m.id = d.message_id AND m.lease IS NULL AND m.status <> 'SENT' FOR UPDATE)
        OR @even_if_held::boolean AND (SELECT h.status FROM belfry.message h
                                       WHERE h.tenant_id = d.tenant_id AND h.id = d.message_id) IS DISTINCT FROM 'SENT'));

-- name: RecallDeliveries :one
-- Counts the deliveries that were sent or are held by a sender, and keeps the latter from being retried.
WITH recalled AS (
    UPDATE belfry.delivery d SET code = 'CANCELLED'
    WHERE d.tenant_id = @tenant_id AND d.event_id = ANY (@event_ids::bigint[]) AND d.status = 'SEALED' AND d.code = ''
      AND (SELECT m.status FROM belfry.message m WHERE m.tenant_id = d.tenant_id AND m.id = d.message_id) <> 'SENT'
)
SELECT count(*) FROM belfry.delivery s
WHERE s.tenant_id = @tenant_id AND s.event_id = ANY (@event_ids::bigint[]) AND s.status = 'SEALED';

-- name: ListWaitingChannels :many
-- Every channel that something waits for, whether or not it has an adapter.
WITH RECURSIVE c AS (
    SELECT ''::text COLLATE "C" AS channel
    UNION ALL
    SELECT least(
        (SELECT min(d.channel) FROM belfry.delivery d WHERE d.status = 'WAITING' AND d.due_at IS NULL AND d.channel > p.channel),
        (SELECT min(d.channel) FROM belfry.delivery d WHERE d.status = 'WAITING' AND d.due_at IS NOT NULL AND d.channel > p.channel),
        (SELECT min(m.channel) FROM belfry.message m WHERE m.status = 'PENDING' AND m.channel > p.channel))
    FROM c p WHERE p.channel IS NOT NULL
)
SELECT channel::text FROM c WHERE channel <> '';

-- name: ReplanDeliveries :exec
-- Makes everything that waits for a user due, so that it is planned afresh.
WITH messages AS (
    UPDATE belfry.message m SET due_at = belfry.now(), quiet = false
    WHERE m.tenant_id = @tenant_id AND m.user_id = @user_id AND m.user_id <> '' AND m.quiet AND m.lease IS NULL
)
UPDATE belfry.delivery d SET due_at = belfry.now()
WHERE d.tenant_id = @tenant_id AND d.user_id = @user_id AND d.due_at IS NOT NULL;
