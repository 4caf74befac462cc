-- name: Now :one
SELECT belfry.now()::timestamptz;

-- name: ListDueLines :many
SELECT l.queue::text AS queue, l.channel::text AS channel, l.lane::text AS lane, l.tenant_id::text AS tenant_id, l.probe::boolean AS probe
FROM belfry.due_lines(@queues::text[], @channels::text[], @lanes::text[], @from_tenant::text, @max_tenants::integer) l;

-- name: GetBacklogs :many
-- The codes are those of Belfry's own failures and of callbacks'.
SELECT b.queue::text AS queue, b.channel::text AS channel, b.due::bigint AS due, b.waiting::bigint AS waiting,
       b.oldest_seconds::float AS oldest_seconds, b.retrying_seconds::float AS retrying_seconds, b.error_code::text AS error_code
FROM belfry.backlogs(@all_tenants::boolean, @tenant_id::text, @max_rows::integer,
                     ARRAY['INTERNAL', 'ACCESS_FAILED', 'DIRECTORY_FAILED', 'TENANT_FAILED', 'MEMBERS_FAILED']) b;
