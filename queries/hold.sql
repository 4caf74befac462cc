-- name: GetHolds :many
-- The last look before a send. It returns the messages that something stands in the way of:
-- a lost lease, a held channel, a hold on the address, or perhaps a decision. position counts the input from 1.
-- Most of the time there is no hold or decision and the lease cannot have ended, and it looks at no message.
WITH t AS MATERIALIZED (
    SELECT belfry.now() >= @lease_until::timestamptz AS lease_may_have_ended,
           EXISTS (SELECT FROM belfry.decision d WHERE d.tenant_id = ANY (@distinct_tenants::text[])) AS has_decisions,
           EXISTS (SELECT FROM belfry.channel_failure f WHERE f.tenant_id = ANY (@distinct_tenants::text[]) AND f.channel = @channel)
               OR EXISTS (SELECT FROM belfry.address_hold h WHERE h.tenant_id = ANY (@distinct_tenants::text[]) AND h.channel = @channel) AS has_holds
)
SELECT i.position::integer AS position, (m.id IS NULL)::boolean AS lease_lost, (c.next_probe_at IS NOT NULL)::boolean AS channel_held,
       coalesce(a.held_until, '0001-01-01T00:00:00Z')::timestamptz AS held_until, coalesce(a.gone, false)::boolean AS gone,
       coalesce(a.error_message, '')::text AS error_message, belfry.now()::timestamptz AS now, (SELECT has_decisions FROM t)::boolean AS has_decisions
FROM (SELECT unnest(@tenant_ids::text[]) AS tenant_id, unnest(@ids::uuid[]) AS id, unnest(@address_keys::bigint[]) AS address_key,
             generate_subscripts(@address_keys::bigint[], 1) AS position) i
LEFT JOIN LATERAL (
    SELECT o.id FROM belfry.message o
    WHERE o.tenant_id = i.tenant_id AND o.id = i.id
      AND o.lease = @lease::bigint OFFSET 0
) m ON true
LEFT JOIN LATERAL (SELECT o.next_probe_at FROM belfry.channel_failure o WHERE o.tenant_id = i.tenant_id AND o.channel = @channel OFFSET 0) c ON true
LEFT JOIN LATERAL (
    SELECT o.* FROM belfry.address_hold o WHERE o.tenant_id = i.tenant_id AND o.channel = @channel AND o.address_key = i.address_key OFFSET 0
) a ON true
WHERE (SELECT lease_may_have_ended OR has_decisions OR has_holds FROM t)
  AND (m.id IS NULL OR c.next_probe_at IS NOT NULL OR a.held_until IS NOT NULL OR (SELECT has_decisions FROM t));

-- name: HoldAddress :exec
-- Also gives the recipient's other messages their new time. Those of an address that is gone are due
-- now, to fail. The others come back at a thousand a second, so that a long line is not moved at every pause.
WITH hold AS (
    INSERT INTO belfry.address_hold AS h (tenant_id, channel, address_key, held_until, gone, error_message)
    VALUES (@tenant_id, @channel, @address_key, belfry.now() + make_interval(secs => @seconds::float), @gone::boolean, @error_message)
    ON CONFLICT (tenant_id, channel, address_key) DO UPDATE
    SET held_until = CASE WHEN h.gone THEN excluded.held_until ELSE greatest(h.held_until, excluded.held_until) END,
        gone = excluded.gone, error_message = excluded.error_message
    RETURNING held_until
), others AS MATERIALIZED (
    SELECT l.*, (row_number() OVER () - 1) / 1000 AS seconds_later FROM (
        SELECT o.tenant_id, o.id FROM belfry.message o
        WHERE o.user_id = @user_id AND o.address = @address AND o.channel = @channel AND o.tenant_id = @tenant_id
          AND (o.user_id = '' OR o.waits_for <> '') -- a user's few others meet the hold at their last look
          AND o.ended_at IS NULL AND o.lease IS NULL AND NOT (o.urgent AND o.error_code <> 'SEND_FAILED')
          AND CASE WHEN @gone::boolean THEN o.waits_for <> '' ELSE o.ready_at < (SELECT held_until FROM hold) END
        FOR UPDATE SKIP LOCKED) l
)
UPDATE belfry.message m
SET waits_for = CASE WHEN @gone::boolean THEN '' ELSE 'address' END,
    ready_at = CASE WHEN @gone::boolean THEN belfry.now() ELSE (SELECT held_until FROM hold) + make_interval(secs => o.seconds_later) END
FROM others o
WHERE m.tenant_id = o.tenant_id AND m.id = o.id;

-- name: RecordChannelFailure :one
-- Holds the channel once enough different recipients have had a retryable failure, and reports whether it is held.
INSERT INTO belfry.channel_failure AS f (tenant_id, channel, since, latest_at, error_message, rejections, recipients)
VALUES (@tenant_id, @channel, belfry.now(), belfry.now(), @error_message, CASE WHEN @retryable::boolean THEN 0 ELSE 1 END,
        CASE WHEN @retryable::boolean THEN ARRAY[belfry.recipient_key(@user_id::text, @address::text)] ELSE '{}' END)
ON CONFLICT (tenant_id, channel) DO UPDATE
SET latest_at = excluded.latest_at, error_message = excluded.error_message, rejections = f.rejections + excluded.rejections,
    recipients = (excluded.recipients || array_remove(f.recipients, excluded.recipients[1]))[1:100],
    next_probe_at = coalesce(f.next_probe_at, CASE
        WHEN cardinality(excluded.recipients || array_remove(f.recipients, excluded.recipients[1])) >= @hold_after::integer
        THEN belfry.now() + make_interval(secs => @probe_seconds::float) END)
RETURNING (next_probe_at IS NOT NULL)::boolean AS held;

-- name: EndBackOffs :exec
-- While a channel is held, its retries wait for the channel and not for a back-off of their own.
WITH waiting AS MATERIALIZED (
    SELECT o.tenant_id, o.id FROM belfry.message o
    WHERE belfry.line(o.channel, o.lane, o.tenant_id) IN (belfry.line(@channel::text, 'retry', @tenant_id::text), belfry.line(@channel::text, 'urgent', @tenant_id::text))
      AND o.status = 'PENDING' AND o.ready_at > belfry.now() AND o.waits_for = 'back-off' AND o.error_code = 'SEND_FAILED'
    FOR UPDATE SKIP LOCKED
)
UPDATE belfry.message m SET lane = 'retry', ready_at = belfry.now(), waits_for = '' FROM waiting w
WHERE m.tenant_id = w.tenant_id AND m.id = w.id;

-- name: TakeProbes :many
-- Gives one process the probe that is due on each of these tenants' channel, and picks its message:
-- to a recipient who has not failed lately if there is one, tried least, and newest.
WITH taken AS (
    UPDATE belfry.channel_failure f SET next_probe_at = belfry.now() + make_interval(secs => @probe_seconds::float)
    WHERE f.channel = @channel AND f.tenant_id = ANY (ARRAY(
        SELECT o.tenant_id FROM belfry.channel_failure o
        WHERE o.tenant_id = ANY (@tenant_ids::text[]) AND o.channel = @channel AND o.next_probe_at <= belfry.now() FOR UPDATE SKIP LOCKED))
    RETURNING f.tenant_id, f.recipients
)
SELECT t.tenant_id::text AS tenant_id, m.id::uuid AS id
FROM taken t CROSS JOIN LATERAL (
    SELECT c.id
    FROM (SELECT unnest(ARRAY['new', 'timed', 'retry']) AS lane) l
    CROSS JOIN LATERAL (
        SELECT o.user_id, o.address, o.id, o.attempts, o.ready_at FROM belfry.message o
        WHERE belfry.line(o.channel, o.lane, o.tenant_id) = belfry.line(@channel, l.lane, t.tenant_id)
          AND belfry.is_due(o.status, o.ready_at, o.lease_until) AND o.categories <@ @categories::text[]
        ORDER BY o.ready_at DESC LIMIT 10000
    ) c
    ORDER BY array_position(t.recipients, belfry.recipient_key(c.user_id, c.address)) DESC NULLS FIRST, c.attempts, c.ready_at DESC
    LIMIT 1
) m;

-- name: RepeatProbe :exec
-- For a probe that has said nothing of the channel, as when there was nothing left to send.
UPDATE belfry.channel_failure SET next_probe_at = belfry.now() WHERE tenant_id = @tenant_id AND channel = @channel AND next_probe_at IS NOT NULL;

-- name: ClearChannelFailures :one
-- A success or a replay ends a failure. If it was an outage, and not a moment's trouble, its retries
-- are due now, and urgent ones go back to their own lane. It counts the outages that ended.
WITH failing AS MATERIALIZED (
    SELECT o.tenant_id, o.channel, @replayed::boolean OR o.next_probe_at IS NOT NULL OR o.since < belfry.now() - interval '5 minutes' AS outage
    FROM belfry.channel_failure o WHERE o.tenant_id = ANY (@tenant_ids::text[]) AND o.channel = ANY (@channels::text[]) FOR UPDATE SKIP LOCKED
), cleared AS (
    DELETE FROM belfry.channel_failure f USING failing l WHERE f.tenant_id = l.tenant_id AND f.channel = l.channel
), retries AS MATERIALIZED (
    SELECT l.* FROM failing f CROSS JOIN LATERAL (
        SELECT o.tenant_id, o.id, o.waits_for = 'back-off' AND o.error_code = 'SEND_FAILED' AS hurried FROM belfry.message o
        WHERE f.outage AND o.status = 'PENDING' AND (o.urgent OR o.waits_for = 'back-off' AND o.ready_at > belfry.now())
          AND belfry.line(o.channel, o.lane, o.tenant_id) IN (belfry.line(f.channel, 'retry', f.tenant_id), belfry.line(f.channel, 'urgent', f.tenant_id))
        FOR UPDATE SKIP LOCKED) l
), released AS (
    UPDATE belfry.message m
    SET lane = CASE WHEN m.urgent THEN 'urgent' ELSE m.lane END, ready_at = CASE WHEN r.hurried THEN least(m.ready_at, belfry.now()) ELSE m.ready_at END
    FROM retries r WHERE m.tenant_id = r.tenant_id AND m.id = r.id
)
SELECT count(*) FROM failing WHERE outage;

-- name: RetryChannel :one
-- Makes a channel's probe and its retries due. The failure stays until a send succeeds. It reports whether there is one.
WITH probe AS (
    UPDATE belfry.channel_failure f SET next_probe_at = belfry.now() WHERE f.tenant_id = @tenant_id AND f.channel = @channel AND f.next_probe_at IS NOT NULL
), waiting AS MATERIALIZED (
    SELECT o.tenant_id, o.id FROM belfry.message o
    WHERE belfry.line(o.channel, o.lane, o.tenant_id) IN (belfry.line(@channel, 'retry', @tenant_id), belfry.line(@channel, 'urgent', @tenant_id))
      AND o.status = 'PENDING' AND o.ready_at > belfry.now() AND o.waits_for = 'back-off'
    FOR UPDATE SKIP LOCKED
), hurried AS (
    UPDATE belfry.message m SET ready_at = belfry.now() FROM waiting w WHERE m.tenant_id = w.tenant_id AND m.id = w.id
)
SELECT (EXISTS (SELECT FROM belfry.channel_failure c WHERE c.tenant_id = @tenant_id AND c.channel = @channel))::boolean;

-- name: LiftAddressHolds :exec
WITH lifted AS (
    DELETE FROM belfry.address_hold h WHERE h.tenant_id = @tenant_id AND h.channel = ANY (@channels::text[]) AND (h.gone OR @pauses_too::boolean) RETURNING h.channel
), waiting AS MATERIALIZED (
    SELECT w.* FROM (SELECT DISTINCT channel FROM lifted) c, (SELECT unnest(ARRAY['urgent', 'new', 'timed', 'retry']) AS lane) l
    CROSS JOIN LATERAL (
        SELECT o.tenant_id, o.id FROM belfry.message o
        WHERE belfry.line(o.channel, o.lane, o.tenant_id) = belfry.line(c.channel, l.lane, @tenant_id) AND o.status = 'PENDING'
          AND o.ready_at > belfry.now() AND o.waits_for = 'address' AND @pauses_too::boolean
        FOR UPDATE SKIP LOCKED) w
)
UPDATE belfry.message m SET ready_at = belfry.now(), waits_for = '' FROM waiting w
WHERE m.tenant_id = w.tenant_id AND m.id = w.id;

-- name: ListChannelFailures :many
-- A failure still counts while messages wait, and for an hour after it has rejected several for good.
SELECT f.tenant_id, f.channel, f.since, f.latest_at, f.next_probe_at, f.error_message, extract(epoch FROM belfry.now() - f.since)::float AS seconds
FROM belfry.channel_failure f
WHERE (@all_tenants::boolean OR f.tenant_id = @tenant_id::text)
  AND (f.rejections >= @several::integer AND f.latest_at > belfry.now() - interval '1 hour'
       OR cardinality(f.recipients) > 0 AND EXISTS (
           SELECT FROM belfry.message m
           WHERE belfry.line(m.channel, m.lane, m.tenant_id) IN (belfry.line(f.channel, 'retry', f.tenant_id), belfry.line(f.channel, 'urgent', f.tenant_id))
             AND m.status = 'PENDING' OFFSET 0))
ORDER BY f.since;

-- name: PurgeHolds :exec
WITH channels AS (
    DELETE FROM belfry.channel_failure WHERE latest_at < belfry.now() - make_interval(secs => @after_seconds::float)
)
DELETE FROM belfry.address_hold WHERE held_until < belfry.now() - make_interval(secs => @after_seconds::float);
