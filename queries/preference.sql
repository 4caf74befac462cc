-- name: GetSettings :many
SELECT user_id, settings FROM belfry.preference WHERE tenant_id = @tenant_id AND user_id = ANY (@user_ids::text[]);

-- name: LockSettings :one
-- Creates the row if need be, so that two first changes also take turns.
INSERT INTO belfry.preference AS p (tenant_id, user_id, settings) VALUES (@tenant_id, @user_id, '{}')
ON CONFLICT (tenant_id, user_id) DO UPDATE SET settings = p.settings
RETURNING settings, belfry.now()::timestamptz AS now;

-- name: SaveSettings :exec
UPDATE belfry.preference SET settings = @settings WHERE tenant_id = @tenant_id AND user_id = @user_id;
