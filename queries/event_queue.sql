-- name: ProbeEvents :one
-- ORDER BY holds each test to its index, even when most of the table is waiting reminders.
SELECT coalesce((SELECT true FROM belfry.event_queue WHERE due_at IS NULL
                 ORDER BY tenant_id, event_id LIMIT 1), false)::boolean AS has_new,
       coalesce((SELECT true FROM belfry.event_queue WHERE status = 'PENDING' AND due_at <= belfry.now()
                 ORDER BY due_at LIMIT 1), false)::boolean AS has_due;

-- name: LockNewEvents :many
-- Shares a batch among the tenants that have new events, skipping through event_queue_new.
WITH RECURSIVE tenant AS (
    (SELECT f.tenant_id FROM belfry.event_queue f
     WHERE f.due_at IS NULL AND f.tenant_id >= @from_tenant ORDER BY f.tenant_id LIMIT 1)
    UNION ALL
    SELECT (SELECT n.tenant_id FROM belfry.event_queue n
            WHERE n.due_at IS NULL AND n.tenant_id > t.tenant_id ORDER BY n.tenant_id LIMIT 1)
    FROM tenant t WHERE t.tenant_id IS NOT NULL
), turn AS (
    SELECT tenant_id FROM tenant WHERE pg_try_advisory_xact_lock_shared(belfry.tenant_lock(tenant_id))
    LIMIT @max_tenants::integer
)
SELECT q.ctid::tid AS ctid, q.tenant_id::text AS tenant_id, q.event_id::bigint AS event_id, q.payload_bytes::integer AS payload_bytes
FROM turn CROSS JOIN LATERAL (
    SELECT ctid::tid AS ctid, tenant_id, event_id, payload_bytes FROM belfry.event_queue
    WHERE tenant_id = turn.tenant_id AND due_at IS NULL
    ORDER BY event_id LIMIT (SELECT ceil(sqlc.arg(max_events)::integer / count(*)::float) FROM turn)
    FOR UPDATE SKIP LOCKED
) q;

-- name: LockDueEvents :many
-- Claims take the two ends in turn, so that what has just fallen due, such as the next
-- chunk of a new event, need not wait for another tenant's million reminders.
WITH oldest AS (
    SELECT o.ctid::tid AS ctid, o.tenant_id, o.event_id, o.payload_bytes FROM belfry.event_queue o
    WHERE NOT @newest_first::boolean AND o.status = 'PENDING' AND o.due_at <= belfry.now()
      AND pg_try_advisory_xact_lock_shared(belfry.tenant_lock(o.tenant_id))
    ORDER BY o.due_at LIMIT @max_events::integer FOR UPDATE SKIP LOCKED
), newest AS (
    SELECT n.ctid::tid AS ctid, n.tenant_id, n.event_id, n.payload_bytes FROM belfry.event_queue n
    WHERE @newest_first::boolean AND n.status = 'PENDING' AND n.due_at <= belfry.now()
      AND pg_try_advisory_xact_lock_shared(belfry.tenant_lock(n.tenant_id))
    ORDER BY n.due_at DESC LIMIT @max_events::integer FOR UPDATE SKIP LOCKED
)
SELECT * FROM oldest UNION ALL SELECT * FROM newest;

-- name: LeaseEvents :many
-- The caller has locked these rows. On their first claim it also indexes them by parent.
WITH leased AS (
    UPDATE belfry.event_queue q
    SET lease = @lease::bigint, due_at = belfry.now() + make_interval(secs => @lease_seconds::float)
    FROM (SELECT unnest(@ctids::tid[]) AS ctid, unnest(@tenant_ids::text[]) AS tenant_id, unnest(@event_ids::bigint[]) AS event_id) i
    CROSS JOIN LATERAL (SELECT o.* FROM belfry.event o WHERE o.tenant_id = i.tenant_id AND o.id = i.event_id OFFSET 0) e
    WHERE q.ctid = i.ctid
    RETURNING e.tenant_id, e.id, e.event_type, e.source_type, e.source_id, e.payload, e.parents, e.destinations,
              e.trace_parent, greatest(e.created_at, e.not_before)::timestamptz AS happened_at,
              q.attempts, q.resume_after, q.retracted_from
), indexed AS (
    INSERT INTO belfry.event_parent (tenant_id, source_type, source_id, event_id)
    SELECT l.tenant_id, p ->> 'sourceType', p ->> 'sourceId', l.id
    FROM leased l, jsonb_array_elements(nullif(l.parents, '')::jsonb) p
    WHERE @first_claim::boolean
)
SELECT tenant_id, id, event_type, source_type, source_id, payload, parents, destinations, trace_parent, happened_at,
       attempts, resume_after, retracted_from, belfry.now()::timestamptz AS now
FROM leased;

-- name: FenceEvents :many
-- Locks the events that are still under this lease, and takes those that are finished
-- out of the queue. One that is locked is skipped: a caller's open transaction may be
-- cancelling it, and must not hold up the batch.
WITH held AS (
    SELECT q.ctid, q.event_id, i.finished
    FROM (SELECT unnest(@tenant_ids::text[]) AS tenant_id, unnest(@event_ids::bigint[]) AS event_id,
                 unnest(@finished::boolean[]) AS finished) i
    CROSS JOIN LATERAL (
        SELECT o.ctid::tid AS ctid, o.event_id FROM belfry.event_queue o
        WHERE o.tenant_id = i.tenant_id AND o.event_id = i.event_id AND o.lease = @lease::bigint
        FOR UPDATE SKIP LOCKED
    ) q
), gone AS (
    DELETE FROM belfry.event_queue d WHERE d.ctid = ANY (ARRAY(SELECT h.ctid FROM held h WHERE h.finished))
    RETURNING d.ctid::tid AS ctid, d.event_id
)
SELECT g.ctid::tid AS ctid, g.event_id::bigint AS event_id FROM gone g
UNION ALL
SELECT h.ctid, h.event_id FROM held h WHERE NOT h.finished;

-- name: ReleaseEvents :exec
UPDATE belfry.event_queue q
SET lease = NULL, status = i.status, due_at = greatest(i.due_at, belfry.now()), attempts = i.attempts,
    resume_after = i.resume_after, error_code = i.error_code, error_message = i.error_message
FROM (SELECT unnest(@ctids::tid[]) AS ctid,
             unnest(@statuses::text[]) AS status, unnest(@due_ats::timestamptz[]) AS due_at,
             unnest(@attempts::integer[]) AS attempts, unnest(@resume_afters::text[]) AS resume_after,
             unnest(@error_codes::text[]) AS error_code, unnest(@error_messages::text[]) AS error_message) i
WHERE q.ctid = i.ctid;

-- name: RequeueKnownEvents :execrows
-- Takes back the recent events that another process failed for not knowing their type.
UPDATE belfry.event_queue q
SET status = 'PENDING', due_at = belfry.now(), error_code = '', error_message = ''
WHERE q.ctid = ANY (ARRAY(
    SELECT f.ctid FROM belfry.event_queue f
    WHERE f.status = 'FAILED' AND f.due_at > belfry.now() - make_interval(secs => @within_seconds::float)
      AND f.error_code = 'CATEGORY_NOT_FOUND'
      AND (SELECT e.event_type FROM belfry.event e WHERE e.tenant_id = f.tenant_id AND e.id = f.event_id)
          = ANY (@event_types::text[])
    FOR UPDATE SKIP LOCKED
));

-- name: ReplayEvents :execrows
UPDATE belfry.event_queue q
SET status = 'PENDING', due_at = belfry.now(), attempts = 0, error_code = '', error_message = ''
WHERE q.tenant_id = @tenant_id AND q.status = 'FAILED' AND q.due_at IS NOT NULL
  AND (@event_id::bigint = 0 OR q.event_id = @event_id)
  AND (@error_code::text = '' OR q.error_code = @error_code)
  AND (@event_type::text = ''
       OR (SELECT e.event_type FROM belfry.event e WHERE e.tenant_id = q.tenant_id AND e.id = q.event_id) = @event_type);

-- name: CancelEvents :execrows
-- Waits for a dispatcher that is writing, and fences out one that is still deciding.
UPDATE belfry.event_queue
SET status = 'CANCELLED', due_at = belfry.now(), lease = NULL, error_code = @code, error_message = ''
WHERE tenant_id = @tenant_id AND event_id = ANY (@event_ids::bigint[]) AND status <> 'CANCELLED';

-- name: RetractEventsFromUser :exec
-- A dispatcher that is deciding with the old list is fenced out, and the event is due again at once.
UPDATE belfry.event_queue
SET retracted_from = array_append(retracted_from, @user_id::text), lease = NULL,
    due_at = CASE WHEN lease IS NULL THEN due_at ELSE belfry.now() END
WHERE tenant_id = @tenant_id AND event_id = ANY (@event_ids::bigint[]) AND status <> 'CANCELLED';
