-- name: TraceRecipients :many
-- For each event, its next recipients within a range of users. Those who are erased are left out.
SELECT n.event_id::bigint AS event_id, n.user_id::text AS user_id, n.state::smallint AS state, n.category::text AS category,
       n.reason::text AS reason, n.code::text AS code, (n.kinds && '{RETRACT}')::boolean AS retracted,
       n.arrived_at::timestamptz AS arrived_at, (n.arrived_at > belfry.now())::boolean AS snoozed
FROM (SELECT unnest(@event_ids::bigint[]) AS id) i
CROSS JOIN LATERAL (
    SELECT r.* FROM (
        SELECT o.*, ARRAY(SELECT d.kind FROM belfry.decisions_on_event(o.tenant_id, o.event_id, o.user_id) d) AS kinds
        FROM belfry.notification o
        WHERE o.tenant_id = @tenant_id AND o.event_id = i.id AND o.user_id > @after_user AND o.user_id BETWEEN @first_user::text AND @last_user::text
        ORDER BY o.user_id OFFSET 0) r
    WHERE NOT r.kinds && '{ERASE}' LIMIT @max_rows::integer
) n;

-- name: TraceDeliveries :many
-- For pairs of an event and a user, or '' for the event's destinations. decision is the kind of one that will end it.
SELECT d.event_id, d.user_id, d.channel, d.address, d.category, d.status, d.code, d.group_key, d.message_id,
       coalesce(m.status, '')::text AS message_status, coalesce(m.waits_for, '')::text AS waits_for,
       coalesce(m.lease_until > belfry.now(), false)::boolean AS with_sender,
       coalesce(m.attempts, d.attempts)::integer AS attempts,
       coalesce(m.error_code, d.error_code)::text AS error_code, coalesce(m.error_message, d.error_message)::text AS error_message,
       coalesce(m.lease_until, greatest(m.ready_at, f.next_probe_at), d.ready_at, '0001-01-01T00:00:00Z')::timestamptz AS ready_at,
       coalesce((SELECT v.name FROM belfry.current_device v
                 WHERE d.address <> '' AND v.user_id = d.user_id AND v.tenant_id = d.tenant_id AND v.id = d.address), '')::text AS device_name,
       coalesce(m.ended_at, '0001-01-01T00:00:00Z')::timestamptz AS failed_at,
       d.ended_at, (f.next_probe_at IS NOT NULL)::boolean AS channel_held,
       coalesce((SELECT min(b.kind) FROM belfry.feedback b WHERE b.message_id = d.message_id AND b.tenant_id = d.tenant_id), '')::text AS feedback,
       coalesce((SELECT min(k.kind) FROM belfry.decisions_on_event(d.tenant_id, d.event_id, d.user_id) k WHERE d.ended_at IS NULL), '')::text AS decision
FROM (SELECT unnest(@event_ids::bigint[]) AS event_id, unnest(@user_ids::text[]) AS user_id) i
CROSS JOIN LATERAL (
    SELECT o.* FROM belfry.delivery o WHERE o.tenant_id = @tenant_id AND o.event_id = i.event_id AND o.user_id = i.user_id
    ORDER BY o.channel, o.address OFFSET 0
) d
LEFT JOIN LATERAL (
    SELECT o.* FROM belfry.message o
    WHERE d.status = 'IN_MESSAGE' AND o.tenant_id = d.tenant_id AND o.id = d.message_id OFFSET 0
) m ON true
LEFT JOIN LATERAL (
    SELECT o.next_probe_at FROM belfry.channel_failure o WHERE m.lane <> 'urgent' AND o.tenant_id = d.tenant_id AND o.channel = d.channel OFFSET 0
) f ON true;

-- name: KnowsUser :one
-- Whether a user has an item, a subscription, a device or preferences, and is not being erased.
SELECT (NOT EXISTS (SELECT FROM belfry.decision d WHERE d.tenant_id = @tenant_id AND d.source_id = '' AND d.source_type = '' AND d.user_id = @user_id AND d.kind = 'ERASE')
   AND (EXISTS (SELECT FROM belfry.notification n WHERE belfry.in_inbox(n.state) AND n.user_id = @user_id AND n.tenant_id = @tenant_id ORDER BY n.state OFFSET 0)
        OR EXISTS (SELECT FROM belfry.notification w WHERE belfry.is_withheld(w.state) AND w.user_id = @user_id AND w.tenant_id = @tenant_id ORDER BY w.event_id OFFSET 0)
        OR EXISTS (SELECT FROM belfry.subscription s
                   WHERE s.user_id = @user_id AND s.tenant_id = @tenant_id AND (s.subscribed_at IS NOT NULL OR s.muted) ORDER BY s.source_type OFFSET 0)
        OR EXISTS (SELECT FROM belfry.current_device v WHERE v.user_id = @user_id AND v.tenant_id = @tenant_id)
        OR EXISTS (SELECT FROM belfry.preference p WHERE p.user_id = @user_id AND p.tenant_id = @tenant_id)))::boolean;
