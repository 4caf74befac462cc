-- name: LockDefaults :one
-- Creates the row if need be, so that two first changes also take turns.
INSERT INTO belfry.tenant_defaults AS d (tenant_id, settings) VALUES (@tenant_id, '{}')
ON CONFLICT (tenant_id) DO UPDATE SET settings = d.settings
RETURNING settings, belfry.now()::timestamptz AS now;

-- name: SaveDefaults :exec
UPDATE belfry.tenant_defaults SET settings = @settings WHERE tenant_id = @tenant_id;
