-- name: TakePace :one
-- Counts a send and returns 0, or else returns the seconds until there is room. The row's lock makes processes take turns.
WITH rule AS (
    SELECT sqlc.arg(sends)::integer AS sends, belfry.now() - make_interval(secs => sqlc.arg(per_seconds)::float) AS since
), taken AS (
    INSERT INTO belfry.pace AS p (place_hash, sent_ats) VALUES (@place_hash, ARRAY[belfry.now()])
    ON CONFLICT (place_hash) DO UPDATE SET sent_ats = (excluded.sent_ats || p.sent_ats)[1:(SELECT sends FROM rule)]
    WHERE (SELECT coalesce(p.sent_ats[r.sends] <= r.since, true) FROM rule r)
    RETURNING p.place_hash
)
SELECT (CASE WHEN EXISTS (SELECT FROM taken) THEN 0 ELSE greatest(1, (
    SELECT extract(epoch FROM o.sent_ats[r.sends] - r.since) FROM belfry.pace o, rule r WHERE o.place_hash = @place_hash)) END)::float AS seconds;

-- name: PurgePaces :exec
DELETE FROM belfry.pace WHERE sent_ats[1] < belfry.now() - interval '1 day';
