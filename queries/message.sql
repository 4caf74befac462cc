-- name: ClaimMessages :many
-- Leases the first messages of each line, up to its share of a batch's messages and deliveries, and the probes given.
WITH due AS MATERIALIZED (
    SELECT s.tenant_id, s.id
    FROM (SELECT unnest(@tenant_ids::text[]) AS tenant_id, unnest(@lanes::text[]) AS lane, unnest(@shares::integer[]) AS share) i
    CROSS JOIN LATERAL (
        SELECT l.*, sum(l.size) OVER (ROWS UNBOUNDED PRECEDING) - l.size AS deliveries_ahead
        FROM (SELECT o.tenant_id, o.id, cardinality(o.event_ids) AS size FROM belfry.message o
              WHERE belfry.line(o.channel, o.lane, o.tenant_id) = belfry.line(@channel::text, i.lane, i.tenant_id)
                AND belfry.is_due(o.status, o.ready_at, o.lease_until) AND o.categories <@ @categories::text[]
              ORDER BY o.ready_at LIMIT i.share FOR UPDATE SKIP LOCKED) l
    ) s
    WHERE s.deliveries_ahead < @deliveries_each::integer
    UNION ALL
    SELECT s.tenant_id, s.id
    FROM (SELECT unnest(@probe_tenants::text[]) AS tenant_id, unnest(@probe_ids::uuid[]) AS id) p
    CROSS JOIN LATERAL (
        SELECT o.tenant_id, o.id FROM belfry.message o
        WHERE o.tenant_id = p.tenant_id AND o.id = p.id
          AND belfry.is_due(o.status, o.ready_at, o.lease_until) IS TRUE
        FOR UPDATE SKIP LOCKED
    ) s
)
UPDATE belfry.message m
SET lease = @lease::bigint, lease_until = belfry.now() + make_interval(secs => @lease_seconds::float), attempts = m.attempts + 1
FROM due
WHERE m.tenant_id = due.tenant_id AND m.id = due.id
RETURNING m.tenant_id, m.id, m.user_id, m.address, m.event_ids, m.attempts, m.urgent, m.lane, m.due_since,
          (m.error_code = 'SEND_FAILED')::boolean AS send_failed, belfry.now()::timestamptz AS now;

-- name: RenewMessages :exec
WITH input AS MATERIALIZED (
    SELECT unnest(@tenant_ids::text[]) AS tenant_id, unnest(@ids::uuid[]) AS id, unnest(@leases::bigint[]) AS lease
)
UPDATE belfry.message m SET lease_until = belfry.now() + make_interval(secs => @lease_seconds::float) FROM input i
WHERE m.tenant_id = i.tenant_id AND m.id = i.id AND m.lease = i.lease;

-- name: RecordOutcomes :many
-- Ends the leases of messages. The lease is the fence: the outcome of a sender that was taken over
-- is ignored. It returns the positions, from 1, of those that are locked and must be recorded later.
--
-- A message that is SENT or EMPTY is deleted. A PENDING one that waits for nothing keeps its place in
-- its line. delivery_events and delivery_codes are array literals: the deliveries that end, and why; no code is SENT.
WITH input AS MATERIALIZED (
    SELECT unnest(@tenant_ids::text[]) AS tenant_id, unnest(@ids::uuid[]) AS id, unnest(@leases::bigint[]) AS lease,
           unnest(@statuses::text[]) AS status, unnest(@attempts::integer[]) AS attempts, unnest(@lanes::text[]) AS lane,
           unnest(@waits_for::text[]) AS waits_for, unnest(@wait_seconds::float[]) AS wait_seconds,
           unnest(@error_codes::text[]) AS error_code, unnest(@error_messages::text[]) AS error_message,
           unnest(@sent_to::text[]) AS sent_to, unnest(@delivery_events::text[]) AS delivery_events, unnest(@delivery_codes::text[]) AS delivery_codes,
           generate_subscripts(@leases::bigint[], 1) AS position
), fenced AS MATERIALIZED (
    SELECT i.*, m.channel, m.user_id, m.address, m.error_code AS old_code, m.error_message AS old_message FROM input i
    CROSS JOIN LATERAL (
        SELECT o.channel, o.user_id, o.address, o.error_code, o.error_message FROM belfry.message o
        WHERE o.tenant_id = i.tenant_id AND o.id = i.id
          AND o.lease = i.lease
        FOR UPDATE SKIP LOCKED
    ) m
), deleted AS (
    DELETE FROM belfry.message m USING fenced f
    WHERE m.tenant_id = f.tenant_id AND m.id = f.id
      AND f.status IN ('SENT', 'EMPTY')
), released AS (
    UPDATE belfry.message m
    SET lease = NULL, lease_until = NULL, status = f.status, lane = f.lane, attempts = f.attempts, waits_for = f.waits_for,
        event_ids = ARRAY(SELECT e.id FROM unnest(m.event_ids) e (id) WHERE e.id <> ALL (f.delivery_events::bigint[])),
        ready_at = CASE WHEN f.waits_for = '' THEN m.ready_at ELSE belfry.now() + make_interval(secs => f.wait_seconds) END,
        due_since = CASE WHEN f.waits_for = 'user' THEN belfry.now() + make_interval(secs => f.wait_seconds) ELSE m.due_since END,
        ended_at = CASE WHEN f.status = 'FAILED' THEN belfry.now() END,
        error_code = CASE WHEN f.error_code = '' THEN m.error_code ELSE f.error_code END,
        error_message = CASE WHEN f.error_code = '' THEN m.error_message ELSE f.error_message END
    FROM fenced f
    WHERE m.tenant_id = f.tenant_id AND m.id = f.id
      AND f.status NOT IN ('SENT', 'EMPTY')
), ended AS (
    UPDATE belfry.delivery d
    SET status = CASE WHEN e.code = '' THEN 'SENT' WHEN e.code IN ('CANCELLED', 'RETRACTED') THEN 'CANCELLED' ELSE 'SUPPRESSED' END,
        code = e.code, ended_at = belfry.now(), attempts = e.attempts,
        sent_to = CASE WHEN e.code = '' THEN e.sent_to ELSE '' END,
        error_code = CASE WHEN e.code = '' THEN e.old_code ELSE '' END, error_message = CASE WHEN e.code = '' THEN e.old_message ELSE '' END
    FROM (SELECT f.tenant_id, f.channel, f.user_id, f.address, f.attempts, f.sent_to, f.old_code, f.old_message,
                 unnest(f.delivery_events::bigint[]) AS event_id, unnest(f.delivery_codes::text[]) AS code FROM fenced f) e
    WHERE d.event_id = e.event_id AND d.user_id = e.user_id AND d.channel = e.channel AND d.address = e.address AND d.tenant_id = e.tenant_id
), unthrottled AS (
    DELETE FROM belfry.recent_message r USING fenced f
    WHERE r.user_id = f.user_id AND r.tenant_id = f.tenant_id AND r.channel = f.channel AND r.message_id = f.id AND f.status = 'EMPTY'
      AND f.error_code = '' -- one whose device is gone may have reached the user's others
), counted AS (
    INSERT INTO belfry.traffic AS t (tenant_id, channel, minute, sent, failed)
    SELECT f.tenant_id, f.channel, date_trunc('minute', belfry.now()), count(*) FILTER (WHERE f.status = 'SENT'), count(*) FILTER (WHERE f.status = 'FAILED')
    FROM fenced f WHERE f.status IN ('SENT', 'FAILED') GROUP BY 1, 2 ORDER BY 1 -- in one order, so that two processes cannot deadlock
    ON CONFLICT (tenant_id, minute, channel) DO UPDATE SET sent = t.sent + excluded.sent, failed = t.failed + excluded.failed
)
SELECT i.position::integer FROM input i
WHERE (i.position IN (SELECT position FROM fenced)) IS FALSE AND EXISTS (
    SELECT FROM belfry.message o
    WHERE o.tenant_id = i.tenant_id AND o.id = i.id
      AND o.lease = i.lease OFFSET 0);

-- name: ReplayMessages :execrows
-- A message on a channel that is still unknown stays FAILED, where it can be seen.
WITH failed AS MATERIALIZED (
    SELECT m.tenant_id, m.id FROM belfry.message m
    WHERE m.tenant_id = @tenant_id AND m.status = 'FAILED' AND m.channel = ANY (@channels::text[])
      AND (@error_code::text = '' OR m.error_code = @error_code)
      AND EXISTS (
          SELECT FROM (SELECT unnest(m.event_ids) AS id) i
          WHERE (@event_id::bigint = 0 OR i.id = @event_id)
            AND (@event_type::text = '' OR (SELECT e.event_type FROM belfry.event e WHERE e.tenant_id = m.tenant_id AND e.id = i.id) = @event_type)
            AND NOT EXISTS (SELECT FROM belfry.event_content c WHERE c.tenant_id = m.tenant_id AND c.event_id = i.id AND c.expires_at <= belfry.now() OFFSET 0)
            AND NOT EXISTS (SELECT FROM belfry.decisions_on_event(m.tenant_id, i.id, m.user_id) OFFSET 0))
    FOR UPDATE SKIP LOCKED
)
UPDATE belfry.message m
SET status = 'PENDING', lane = CASE WHEN m.urgent THEN 'urgent' ELSE 'retry' END, ready_at = belfry.now(), due_since = belfry.now(),
    ended_at = NULL, attempts = 0, waits_for = ''
FROM failed f
WHERE m.tenant_id = f.tenant_id AND m.id = f.id;

-- name: FailOverdueMessages :one
-- A message keeps the code of its last attempt, if it had one. served names each channel and
-- category that this process knows, as "channel/category".
WITH overdue AS MATERIALIZED (
    SELECT o.tenant_id, o.id, o.channel FROM belfry.message o
    WHERE o.status = 'PENDING' AND o.due_since < belfry.now() - make_interval(secs => @after_seconds::float)
      AND coalesce(o.lease_until < belfry.now(), true)
    LIMIT @max_rows::integer FOR UPDATE SKIP LOCKED
), failed AS (
    UPDATE belfry.message m
    SET status = 'FAILED', ended_at = belfry.now(), lease = NULL, lease_until = NULL, waits_for = '',
        error_code = CASE
            WHEN m.channel || '/' <> ALL (@served::text[]) THEN 'CHANNEL_NOT_FOUND'
            WHEN NOT ARRAY(SELECT m.channel || '/' || unnest(m.categories)) <@ @served::text[] THEN 'CATEGORY_NOT_FOUND'
            WHEN m.error_code = '' THEN 'TIMED_OUT' ELSE m.error_code END
    FROM overdue o
    WHERE m.tenant_id = o.tenant_id AND m.id = o.id
), counted AS (
    INSERT INTO belfry.traffic AS t (tenant_id, channel, minute, sent, failed)
    SELECT tenant_id, channel, date_trunc('minute', belfry.now()), 0, count(*) FROM overdue GROUP BY 1, 2 ORDER BY 1, 2
    ON CONFLICT (tenant_id, minute, channel) DO UPDATE SET failed = t.failed + excluded.failed
)
SELECT count(*) FROM overdue;
