-- name: ReportFeedback :exec
-- Feedback on a message counts once, so that a late repeat does not undo an operator's lifting.
WITH reported AS (
    INSERT INTO belfry.feedback (tenant_id, message_id, kind)
    SELECT @tenant_id, sqlc.narg(message_id)::uuid, @kind WHERE sqlc.narg(message_id)::uuid IS NOT NULL
    ON CONFLICT DO NOTHING RETURNING kind
)
INSERT INTO belfry.suppression (tenant_id, address, channel, kind, category)
SELECT @tenant_id, @address, @channel, @kind, @category WHERE sqlc.narg(message_id)::uuid IS NULL OR EXISTS (SELECT FROM reported)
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
DELETE FROM belfry.suppression WHERE tenant_id = @tenant_id AND address = ANY (@addresses::text[]);

-- name: SuppressAddress :exec
-- For an address that its service has just refused.
INSERT INTO belfry.suppression (tenant_id, address, channel, kind, category) VALUES (@tenant_id, @address, @channel, @kind, '') ON CONFLICT DO NOTHING;
