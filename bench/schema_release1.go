package main

// The SQL of release 1, whose schema is migration 1.

// release1Emit is the statement with which release 1 logs an event. It takes a type, a source's id, a hash and a payload.
const release1Emit = `
	WITH event AS (
		INSERT INTO belfry.event (tenant_id, event_type, source_type, source_id, payload_hash, payload,
		                          parents, destinations, not_before, trace_parent)
		VALUES ('', $1, 'task', $2, $3, $4, '', '', NULL, '')
		ON CONFLICT (tenant_id, source_type, source_id, event_type, payload_hash) WHERE source_type IS NOT NULL DO NOTHING
		RETURNING id
	)
	INSERT INTO belfry.event_queue (tenant_id, event_id, payload_bytes)
	SELECT '', id, octet_length($4::text) FROM event WHERE belfry.wake(1)
	RETURNING event_id AS id, belfry.now()::timestamptz AS created_at`

// unsentEvery is how many of release 1's messages there are for each that is still to send.
const unsentEvery = 100

// seedRelease1 makes a month of history: n dispatched events, each with 10 inbox items and one email, and
// n reminders that wait. The statements may run in any order. Keys rise with the ids, so that they load fast.
func seedRelease1(n int) []statement {
	const (
		series    = ` FROM generate_series(1, $1::integer) e`
		age       = `now() - ($1 - e) * interval '30 days' / $1`
		firstUser = `'user-' || e / 100 * 10`
		messageID = `md5(e::text)::uuid`
	)
	return []statement{
		sql(insertInbox+`SELECT '', e, 'user-' || e / 100 * 10 + k, `+age+`, e, 2, 'tasks', 'following', ''`+series+`,
			LATERAL (VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9)) audience (k)`, n),
		sql(`
			INSERT INTO belfry.event (id, tenant_id, event_type, source_type, source_id, payload_hash, payload, parents, destinations, trace_parent, not_before)
			SELECT e, '', '`+mailEvent+`', 'task', e::text, sha256(int4send(e)), $2, '', '', '', CASE WHEN e > $1 THEN now() + interval '30 days' END
			FROM generate_series(1, 2 * $1::integer) e`, n, string(newEvent(mailEvent, 0).payload())),
		sql(`SELECT setval('belfry.event_id', 2 * $1::bigint)`, n),
		sql(`INSERT INTO belfry.event_content (tenant_id, event_id, audience, actor_id, actor_name, texts) SELECT '', e, `+content+series, n),
		sql(`INSERT INTO belfry.event_queue (tenant_id, event_id, due_at, payload_bytes) SELECT '', $1 + e, now() + interval '30 days', 200`+series, n),
		sql(`
			INSERT INTO belfry.delivery (tenant_id, event_id, user_id, channel, address, category, reason, hinted, queued_at, group_key, status, code, message_id)
			SELECT '', e, `+firstUser+`, 'email', '', '`+mailCategory+`', 'following', false, `+age+`, '', 'SEALED', '', `+messageID+series, n),
		sql(`
			INSERT INTO belfry.message (tenant_id, id, user_id, channel, address, created_at, due_at, attempts, status, error_code, event_ids)
			SELECT '', `+messageID+`, `+firstUser+`, 'email', '', `+age+`, `+age+`, 1,
			       CASE WHEN e > $1 - $1 / $2 THEN 'PENDING' ELSE 'SENT' END, '', ARRAY[e]`+series, n, unsentEvery),
	}
}
