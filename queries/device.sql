-- name: LockDevicesOfUser :exec
-- Makes one user's registrations take turns, so that they cannot pass the limit together.
SELECT pg_advisory_xact_lock(hashtextextended(belfry.line(@user_id::text, 'devices', @tenant_id::text), 0));

-- name: RegisterDevice :one
-- Returns no row if the user has max_devices others. A device keeps its id while it keeps its owner. With a
-- new id, the messages that were made for its previous owner no longer find it.
INSERT INTO belfry.device AS d (tenant_id, channel, address_hash, address, user_id, name)
SELECT @tenant_id::text, @channel::text, @address_hash::bytea, @address::text, @user_id::text, @name::text
WHERE (SELECT count(*) FROM belfry.current_device o
       WHERE o.user_id = @user_id::text AND o.tenant_id = @tenant_id::text AND (o.channel, o.address_hash) <> (@channel::text, @address_hash::bytea)) < @max_devices::integer
ON CONFLICT (address_hash, tenant_id, channel) DO UPDATE
SET (id, created_at, name) = (
        SELECT coalesce(same.id, excluded.id), coalesce(same.created_at, excluded.created_at), coalesce(nullif(excluded.name, ''), same.name, '')
        FROM (VALUES (1)) one LEFT JOIN (
            SELECT d.id, d.created_at, d.name
            WHERE d.user_id = excluded.user_id AND NOT EXISTS (SELECT FROM belfry.decisions_on_user(d.tenant_id, d.user_id, '', '', d.sequence_number))
        ) same ON true),
    user_id = excluded.user_id, registered_at = excluded.registered_at, sequence_number = excluded.sequence_number
RETURNING id;

-- name: ListDevices :many
SELECT id, channel, name, created_at FROM belfry.current_device WHERE user_id = @user_id AND tenant_id = @tenant_id ORDER BY created_at, id;

-- name: DeleteDevice :exec
DELETE FROM belfry.device WHERE user_id = @user_id AND tenant_id = @tenant_id AND id = @id::text;

-- name: ForgetDevice :exec
-- Keeps a device that has been registered again since its address was read, or is being now.
DELETE FROM belfry.device d USING (
    SELECT o.address_hash, o.tenant_id, o.channel FROM belfry.device o
    WHERE o.user_id = @user_id AND o.tenant_id = @tenant_id AND o.id = @id::text AND o.registered_at = @registered_at FOR UPDATE SKIP LOCKED) l
WHERE d.address_hash = l.address_hash AND d.tenant_id = l.tenant_id AND d.channel = l.channel;

-- name: EraseDevices :one
WITH found AS MATERIALIZED (
    SELECT FROM belfry.device f WHERE f.user_id = @user_id AND f.tenant_id = @tenant_id AND f.sequence_number < @before_number
), locked AS MATERIALIZED (
    SELECT o.address_hash, o.tenant_id, o.channel FROM belfry.device o
    WHERE o.user_id = @user_id AND o.tenant_id = @tenant_id AND o.sequence_number < @before_number FOR UPDATE SKIP LOCKED
), deleted AS (
    DELETE FROM belfry.device d USING locked l WHERE d.address_hash = l.address_hash AND d.tenant_id = l.tenant_id AND d.channel = l.channel
)
SELECT ((SELECT count(*) FROM found) - (SELECT count(*) FROM locked))::integer AS skipped;

-- name: SplitMessages :many
-- Turns each of these leased messages to a user into one for each of their devices, under the same lease. The oldest
-- device takes over the message's rows, and the others get copies. position counts the input from 1.
-- A message whose user has no device is left as it is, and so is one that has lost its lease.
WITH fenced AS MATERIALIZED (
    SELECT i.position, m.* FROM (SELECT unnest(@tenant_ids::text[]) AS tenant_id, unnest(@ids::uuid[]) AS id, generate_subscripts(@ids::uuid[], 1) AS position) i
    CROSS JOIN LATERAL (SELECT o.* FROM belfry.message o WHERE o.tenant_id = i.tenant_id AND o.id = i.id AND o.lease = @lease::bigint FOR NO KEY UPDATE) m
), split AS MATERIALIZED (
    SELECT f.*, d.device_id, d.oldest,
           CASE WHEN d.oldest THEN f.id -- a split that a crash has undone gives the same ids again
                ELSE (left(f.id::text, 24) || left(encode(sha256(uuid_send(f.id) || d.device_id::bytea), 'hex'), 12))::uuid END AS message_id
    FROM fenced f CROSS JOIN LATERAL (
        SELECT o.id AS device_id, row_number() OVER (ORDER BY o.created_at, o.id) = 1 AS oldest FROM belfry.current_device o
        WHERE o.user_id = f.user_id AND o.tenant_id = f.tenant_id AND o.channel = f.channel) d
), items AS MATERIALIZED (
    SELECT tenant_id, user_id, channel, device_id, oldest, message_id, unnest(event_ids) AS event_id, ''::text AS address FROM split
), messages_taken AS (
    UPDATE belfry.message m SET address = s.device_id FROM split s WHERE m.tenant_id = s.tenant_id AND m.id = s.id AND s.oldest
), deliveries_taken AS (
    UPDATE belfry.delivery d SET address = i.device_id FROM items i
    WHERE d.event_id = i.event_id AND d.user_id = i.user_id AND d.channel = i.channel AND d.address = i.address AND d.tenant_id = i.tenant_id AND i.oldest
), messages_copied AS (
    INSERT INTO belfry.message (tenant_id, id, user_id, channel, address, lane, urgent, ready_at, due_since, lease, lease_until, attempts, event_ids, categories)
    SELECT tenant_id, message_id, user_id, channel, device_id, lane, urgent, ready_at, due_since, lease, lease_until, attempts, event_ids, categories
    FROM split WHERE NOT oldest
), deliveries_copied AS (
    INSERT INTO belfry.delivery (tenant_id, event_id, user_id, channel, address, message_id, category, reason, hinted, locked, status, group_key)
    SELECT i.tenant_id, i.event_id, i.user_id, i.channel, i.device_id, i.message_id, d.category, d.reason, d.hinted, d.locked, d.status, d.group_key
    FROM items i CROSS JOIN LATERAL (
        SELECT o.* FROM belfry.delivery o
        WHERE o.event_id = i.event_id AND o.user_id = i.user_id AND o.channel = i.channel AND o.address = i.address AND o.tenant_id = i.tenant_id OFFSET 0) d
    WHERE NOT i.oldest
)
SELECT position::integer AS position, message_id::uuid AS message_id, device_id::text AS device_id, oldest::boolean AS oldest FROM split;

-- name: GetDevices :many
-- Those of these devices that their users still own. position counts the input from 1.
SELECT i.position::integer AS position, d.address::text AS address, d.registered_at::timestamptz AS registered_at
FROM (SELECT unnest(@tenant_ids::text[]) AS tenant_id, unnest(@user_ids::text[]) AS user_id, unnest(@ids::text[]) AS id,
             generate_subscripts(@ids::text[], 1) AS position) i
CROSS JOIN LATERAL (SELECT o.* FROM belfry.current_device o WHERE o.user_id = i.user_id AND o.tenant_id = i.tenant_id AND o.id = i.id OFFSET 0) d;
