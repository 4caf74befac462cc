-- name: ReportFeedback :exec
-- Feedback on a message counts once, so that a late repeat does not undo an operator's lifting.
-- An address that has been erased since written_at is not stored again.
WITH reported AS (
    INSERT INTO belfry.feedback (tenant_id, message_id, kind)
    SELECT @tenant_id, sqlc.narg(message_id)::uuid, @kind WHERE sqlc.narg(message_id)::uuid IS NOT NULL
    ON CONFLICT DO NOTHING RETURNING kind
)
INSERT INTO belfry.suppression (tenant_id, address, channel, kind, category)
SELECT @tenant_id, @address, @channel, @kind, @category
WHERE (sqlc.narg(message_id)::uuid IS NULL OR EXISTS (SELECT FROM reported))
  AND NOT EXISTS (SELECT FROM belfry.erased_address e
                  WHERE e.tenant_id = @tenant_id AND e.address_hash = hashtext(@address) AND e.erased_at >= sqlc.narg(written_at)::timestamptz)
ON CONFLICT DO NOTHING;

-- name: ListSuppressions :many
SELECT address, channel, kind, category, created_at FROM belfry.suppression
WHERE tenant_id = @tenant_id AND address BETWEEN @first_address::text AND @last_address::text
  AND (address, channel, kind, category) > (@after_address::text, @after_channel::text, @after_kind::text, @after_category::text)
ORDER BY address, channel, kind, category LIMIT @max_rows::integer;

-- name: DeleteSuppressions :exec
-- A category narrows it to what a guest has stopped.
DELETE FROM belfry.suppression
WHERE tenant_id = @tenant_id AND address = @address AND channel = @channel AND @category::text IN ('', category);

-- name: EraseSuppressions :exec
WITH noted AS (
    INSERT INTO belfry.erased_address (tenant_id, address_hash)
    SELECT DISTINCT @tenant_id::text, hashtext(a.address) FROM (SELECT unnest(@addresses::text[]) AS address) a WHERE a.address <> '' ORDER BY 2
    ON CONFLICT (tenant_id, address_hash) DO UPDATE SET erased_at = excluded.erased_at
)
DELETE FROM belfry.suppression s WHERE s.tenant_id = @tenant_id AND s.address = ANY (@addresses::text[]);

-- name: PurgeErasedAddresses :exec
DELETE FROM belfry.erased_address WHERE erased_at < belfry.now() - make_interval(secs => @after_seconds::float);
