-- name: GetSettings :many
-- user_lists holds an array literal for each tenant. A tenant's defaults come as the user ''.
SELECT p.tenant_id::text AS tenant_id, p.user_id::text AS user_id, p.settings::text AS settings
FROM (SELECT unnest(@tenant_ids::text[]) AS tenant_id, unnest(@user_lists::text[]) AS users) i
CROSS JOIN LATERAL (
    SELECT o.tenant_id, o.user_id, o.settings FROM belfry.preference o WHERE o.tenant_id = i.tenant_id AND o.user_id = ANY (i.users::text[])
      AND NOT EXISTS (SELECT FROM belfry.decisions_on_user(i.tenant_id, o.user_id, '', '', o.sequence_number) OFFSET 0)
    UNION ALL
    SELECT d.tenant_id, '', d.settings FROM belfry.tenant_defaults d WHERE d.tenant_id = i.tenant_id
    OFFSET 0
) p;

-- name: LockSettings :one
-- Creates the row if need be, so that two first changes also take turns. What an erasure covers is dropped.
INSERT INTO belfry.preference AS p (tenant_id, user_id, settings) VALUES (@tenant_id, @user_id, '{}')
ON CONFLICT (tenant_id, user_id) DO UPDATE
SET (sequence_number, settings) = (
    SELECT CASE WHEN count(*) = 0 THEN p.sequence_number ELSE excluded.sequence_number END, CASE WHEN count(*) = 0 THEN p.settings ELSE '{}' END
    FROM belfry.decisions_on_user(p.tenant_id, p.user_id, '', '', p.sequence_number))
RETURNING settings, belfry.now()::timestamptz AS now;

-- name: SaveSettings :exec
UPDATE belfry.preference SET settings = @settings WHERE tenant_id = @tenant_id AND user_id = @user_id;
