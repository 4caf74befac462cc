-- +goose Up

-- This migration copies release 1's queues and deliveries. It takes no lock that an emit needs.

INSERT INTO belfry.event_queue (tenant_id, event_id, payload_bytes, attempts, status, lane, ready_at, due_since, ended_at,
                                resume_after, error_code, error_message, retracted_from)
SELECT q.tenant_id, q.event_id, q.payload_bytes, q.attempts, q.status,
       CASE WHEN q.due_at IS NULL THEN 'new' WHEN q.error_code <> '' THEN 'retry' ELSE 'timed' END,
       t.ready_at, t.ready_at, CASE WHEN q.status <> 'PENDING' THEN q.due_at END,
       q.resume_after, q.error_code, q.error_message, q.retracted_from
FROM belfry.old_event_queue q
CROSS JOIN LATERAL (SELECT CASE WHEN q.due_at IS NULL OR q.lease IS NOT NULL THEN belfry.now() ELSE q.due_at END AS ready_at) t;

-- Release 1 marked a SEALED delivery with a code when a cancel found it with a sender.
INSERT INTO belfry.delivery (tenant_id, event_id, user_id, channel, address, category, reason, hinted, locked, group_key, message_id,
                             status, lane, queued_at, ready_at, ended_at, attempts, code, error_code, error_message)
SELECT d.tenant_id, d.event_id, d.user_id, d.channel, d.address, d.category, d.reason, d.hinted, false, d.group_key, d.message_id,
       n.status,
       CASE WHEN n.status = 'PENDING' THEN 'timed' END,
       CASE WHEN n.status = 'PENDING' THEN d.queued_at END,
       CASE WHEN n.status = 'PENDING' THEN coalesce(d.due_at, d.queued_at) END,
       CASE WHEN n.status = 'SENT' THEN m.due_at WHEN n.status IN ('SUPPRESSED', 'CANCELLED') THEN d.queued_at END,
       coalesce(m.attempts, 0),
       CASE WHEN n.status IN ('SUPPRESSED', 'CANCELLED') THEN d.code ELSE '' END,
       CASE WHEN n.status = 'SENT' THEN m.error_code ELSE '' END,
       CASE WHEN n.status = 'SENT' THEN m.error_message ELSE '' END
FROM belfry.old_delivery d
LEFT JOIN belfry.old_message m ON m.id = d.message_id AND m.tenant_id = d.tenant_id
CROSS JOIN LATERAL (SELECT CASE
    WHEN d.status = 'WAITING' THEN 'PENDING'
    WHEN d.status <> 'SEALED' THEN d.status
    WHEN m.status IN ('SENT', 'SUPPRESSED') THEN m.status
    WHEN d.code <> '' OR m.id IS NULL THEN 'CANCELLED'
    ELSE 'IN_MESSAGE'
END AS status) n
ORDER BY d.event_id, d.user_id;

INSERT INTO belfry.message (tenant_id, id, user_id, channel, address, urgent, status, lane, ready_at, due_since, waits_for, ended_at,
                            attempts, error_code, error_message, event_ids, categories)
SELECT m.tenant_id, m.id, m.user_id, m.channel, m.address, false, m.status,
       CASE WHEN m.attempts > 0 THEN 'retry' ELSE 'new' END,
       CASE WHEN m.lease IS NULL THEN m.due_at ELSE belfry.now() END, greatest(m.due_at, belfry.now()),
       CASE WHEN m.quiet THEN 'user' WHEN m.attempts > 0 THEN 'back-off' ELSE '' END,
       CASE WHEN m.status = 'FAILED' THEN m.due_at END,
       m.attempts, m.error_code, m.error_message, d.event_ids, d.categories
FROM (SELECT tenant_id, message_id, array_agg(event_id ORDER BY event_id) AS event_ids, array_agg(DISTINCT category) AS categories
      FROM belfry.delivery WHERE status = 'IN_MESSAGE' GROUP BY tenant_id, message_id) d
JOIN belfry.old_message m ON m.id = d.message_id AND m.tenant_id = d.tenant_id;

INSERT INTO belfry.recent_message (tenant_id, user_id, channel, message_id, created_at)
SELECT tenant_id, user_id, channel, id, created_at FROM belfry.old_message
WHERE user_id <> '' AND status <> 'SUPPRESSED' AND created_at > belfry.now() - interval '7 days';

INSERT INTO belfry.traffic (tenant_id, channel, minute, sent, failed)
SELECT tenant_id, channel, date_trunc('minute', due_at), count(*) FILTER (WHERE status = 'SENT'), count(*) FILTER (WHERE status = 'FAILED')
FROM belfry.old_message WHERE status IN ('SENT', 'FAILED') AND due_at > belfry.now() - interval '7 days'
GROUP BY 1, 2, 3;

-- An event that no dispatcher has seen yet is counted at its first claim.
INSERT INTO belfry.event_count (tenant_id, minute, first_event, events)
SELECT e.tenant_id, date_trunc('minute', e.created_at), min(e.id), count(*) FROM belfry.event e
WHERE e.created_at > belfry.now() - interval '7 days' AND NOT EXISTS (
    SELECT FROM belfry.event_queue q WHERE q.tenant_id = e.tenant_id AND q.event_id = e.id AND q.status = 'PENDING' AND q.lane = 'new' AND q.attempts = 0)
GROUP BY 1, 2;

INSERT INTO belfry.event_block (tenant_id, event_type, block, first_event)
SELECT tenant_id, event_type, belfry.block_of(id), min(id) FROM belfry.event GROUP BY 1, 2, 3;

-- A user's items about one source. Marks wait while it is built.
CREATE INDEX notification_source ON belfry.notification (source_key, user_id, tenant_id, state, arrived_at, event_id)
    WHERE belfry.by_source(state, source_key);

-- Finds the events that a user caused.
CREATE INDEX event_content_secret ON belfry.event_content (expires_at) WHERE sensitive AND texts <> '{}'; -- not scrubbed yet
CREATE INDEX event_content_actor ON belfry.event_content (actor_id, tenant_id, event_id) WHERE actor_id <> '';

-- Finds the sources whose ids may be email addresses. New follows wait while it is built, so it comes last.
CREATE INDEX subscription_address ON belfry.subscription (tenant_id, source_id, source_type) WHERE strpos(source_id, '@') > 0;

DROP TABLE belfry.old_event_queue, belfry.old_delivery, belfry.old_message;

CREATE OR REPLACE FUNCTION belfry.schema_version() RETURNS integer LANGUAGE sql STABLE RETURN 3;
