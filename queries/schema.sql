-- name: LockSchema :exec
SELECT pg_advisory_xact_lock(hashtext('belfry.schema'), 0);

-- name: SchemaExists :one
SELECT EXISTS (SELECT FROM pg_catalog.pg_namespace WHERE nspname = 'belfry');

-- name: GetSchemaVersion :one
SELECT belfry.schema_version()::integer;
