package main

import (
	"fmt"
	"time"
)

// All SQL that knows the layout of Belfry's tables is in this file, and release 1's in
// schema_release1.go. River and bare SQL use those same tables, so their columns
// and indexes cannot differ.

// createHostTables makes what the application itself would own.
const createHostTables = `
	CREATE SCHEMA app;
	-- The business write. Its commit is also the commit of the event that it names.
	CREATE TABLE app.change (id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, event_id text NOT NULL);
	CREATE TABLE app.reader (source_id text COLLATE "C", user_id text COLLATE "C", PRIMARY KEY (source_id, user_id));
	CREATE TABLE app.member (group_id text COLLATE "C", user_id text COLLATE "C", PRIMARY KEY (group_id, user_id));
	CREATE TABLE app.contact (user_id text COLLATE "C" PRIMARY KEY, name text NOT NULL, email text NOT NULL)`

const truncateRuns = `
	SELECT 'TRUNCATE ' || string_agg(relid::regclass::text, ', ') FROM pg_stat_user_tables
	WHERE relname IN ('river_job', 'change')
	   OR schemaname = 'belfry' AND relname !~ '^(subscription|preference|migration)'`

const secondaryIndexes = `
	FROM pg_index i JOIN pg_class c ON c.oid = i.indrelid
	WHERE c.relnamespace = 'belfry'::regnamespace AND NOT EXISTS (SELECT FROM pg_constraint WHERE conindid = i.indexrelid)`

var truncateSubscriptions = sql(`TRUNCATE belfry.subscription`)

const withoutAutovacuum = `
	SELECT format('ALTER TABLE %s SET (autovacuum_enabled = false)', oid::regclass) FROM pg_class
	WHERE relnamespace = 'belfry'::regnamespace AND relkind = 'r'`

// undoDecisions takes back a cancel or a retraction that no executor has seen.
var undoDecisions = sql(`DELETE FROM belfry.decision`)

// setClock puts the clock of every module ahead of the server's, as belfrytest.SetClock does.
func setClock(ahead time.Duration) statement {
	return sql(fmt.Sprintf(`
		CREATE OR REPLACE FUNCTION belfry.now() RETURNS timestamptz LANGUAGE sql STABLE PARALLEL SAFE
		RETURN statement_timestamp() + interval '%d microseconds'`, ahead.Microseconds()))
}

// What River and bare SQL write.
const (
	insertInbox = `
		INSERT INTO belfry.notification (tenant_id, event_id, user_id, arrived_at, source_key, state, category, reason, code) `
	inboxColumns = `, now(), hashtextextended(s.source_id, 0), 0, 'tasks', 'following', '' `
	followers    = `s.tenant_id = '' AND s.source_type = 'task' AND NOT s.muted`
	mayRead      = ` AND EXISTS (SELECT FROM app.reader r WHERE r.source_id = s.source_id AND r.user_id = s.user_id)`
	// A job may run twice, so it must be idempotent.
	onlyOnce = ` ON CONFLICT DO NOTHING`

	// fanOut takes an event's id, its source's and its actor's.
	fanOut = insertInbox + `SELECT '', $1, s.user_id` + inboxColumns + `
		FROM belfry.subscription s WHERE ` + followers + ` AND s.source_id = $2 AND s.user_id <> $3`
	// fanOutTo takes an event's id, its source's and the users'.
	fanOutTo = insertInbox + `SELECT '', $1, s.user_id` + inboxColumns + `
		FROM (SELECT $2::text AS source_id, unnest($3::text[]) AS user_id) s`
	fanOutAll = insertInbox + `SELECT '', e.id, s.user_id` + inboxColumns + `
		FROM belfry.event e JOIN belfry.subscription s USING (tenant_id, source_type, source_id) WHERE ` + followers
	// fanOutToGroup takes a group's id.
	fanOutToGroup = insertInbox + `SELECT '', s.id, m.user_id` + inboxColumns + `
		FROM belfry.event s, app.member m WHERE m.group_id = $1`
	selectFollowers = `
		SELECT ARRAY(SELECT user_id FROM belfry.subscription s WHERE ` + followers + ` AND s.source_id = $1 AND s.user_id <> $2)`
	selectRecipient = `
		SELECT c.name, c.email, coalesce(p.settings, '{}') FROM app.contact c
		LEFT JOIN belfry.preference p ON p.tenant_id = '' AND p.user_id = c.user_id WHERE c.user_id = $1`
	// selectDevice is the same for one of the user's devices.
	selectDevice = `
		SELECT d.name, d.address, coalesce(p.settings, '{}') FROM belfry.device d
		LEFT JOIN belfry.preference p ON p.tenant_id = '' AND p.user_id = d.user_id WHERE d.user_id = $1 AND d.tenant_id = '' AND d.id = $2`
	selectDevicesOfTold = `SELECT d.user_id, d.id FROM told t JOIN belfry.device d ON d.user_id = t.user_id AND d.tenant_id = ''`

	insertEvent = `
		INSERT INTO belfry.event (tenant_id, event_type, source_type, source_id, payload_hash, payload, parents, destinations, trace_parent)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9) RETURNING id`
)

var (
	eventTable   = []string{"belfry", "event"}
	eventColumns = []string{"tenant_id", "event_type", "source_type", "source_id", "payload_hash", "payload", "parents", "destinations", "trace_parent"}
)

func eventRow(e event, hash, payload []byte) []any {
	return []any{"", e.Type, sourceType, e.SourceID, hash, string(payload), "", "", ""}
}

// What the cases watch and check.
const (
	loggedEvents = `SELECT tenant_id, id, source_id FROM belfry.event WHERE not_before IS NULL`
	// queueIsDone looks at the newest event in the queue, since only reminders are older than a run's.
	queueIsDone = `
		SELECT coalesce((SELECT ready_at > now() + interval '1 day' FROM belfry.event_queue
		                 ORDER BY event_id DESC LIMIT 1), true)`
	tenantIsWaiting    = `SELECT EXISTS (SELECT FROM belfry.event_queue WHERE tenant_id = $1)`
	cleanUpIsDone      = `SELECT NOT EXISTS (SELECT FROM belfry.decision)`
	countStoppedEvents = `SELECT count(*) FROM belfry.event_queue WHERE status <> 'PENDING'`
	countMessages      = `SELECT count(*) FROM belfry.message`
	countDeliveries    = `SELECT count(*) FROM belfry.delivery WHERE status = $1`
	moduleTime         = `SELECT belfry.now()`
	inboxFile          = `SELECT pg_relation_filenode('belfry.notification')::bigint`
	countInbox         = `SELECT count(*) FROM belfry.notification WHERE state < 8`
	countSubscriptions = `SELECT count(*) FROM belfry.subscription`
	countUndispatched  = `SELECT count(*) FROM belfry.event_queue`
	lastInboxCommit    = `SELECT coalesce(max(pg_xact_commit_timestamp(xmin)), now()) FROM belfry.notification`
	// storedBytes is the size, with indexes, of the tables that grow with events.
	storedBytes = `
		SELECT sum(pg_total_relation_size(relid))::float FROM pg_stat_user_tables
		WHERE schemaname = 'belfry' AND relname !~ '^(subscription|preference|migration)'`
	// firstEventReached says whether the event of the first business write is in a user's inbox.
	firstEventReached = `
		SELECT EXISTS (SELECT FROM belfry.notification WHERE tenant_id = '' AND user_id = $1
		               AND event_id = (SELECT event_id::bigint FROM app.change ORDER BY id LIMIT 1))`

	// inboxDelays is the seconds from each business write's commit to that of its event's last inbox row.
	inboxDelays = `
		SELECT ARRAY(
			SELECT extract(epoch FROM n.arrived - pg_xact_commit_timestamp(c.xmin))::float
			FROM app.change c CROSS JOIN LATERAL (
				SELECT max(pg_xact_commit_timestamp(xmin)) AS arrived FROM belfry.notification
				WHERE tenant_id = ANY ($1) AND event_id = c.event_id::bigint AND state < 8
			) n
			WHERE n.arrived IS NOT NULL ORDER BY c.id)`

	// countMembersTold counts the inbox rows of a group's members. It looks up each, since a join may
	// be planned on statistics from when the inboxes were empty.
	countMembersTold = `
		SELECT count(*) FROM belfry.notification n
		WHERE state < 8 AND EXISTS (SELECT FROM app.member m WHERE m.group_id = $1 AND m.user_id = n.user_id OFFSET 0)`
	// countItemsOf takes a user.
	countItemsOf = countInbox + ` AND user_id = $1`

	// wrongInboxRows counts the rows that are missing or should not be there. It takes
	// a query of events for %s, and whether app.reader applies.
	wrongInboxRows = `
		SELECT count(*) FROM (
			SELECT e.tenant_id, e.id AS event_id, s.user_id
			FROM (%s) e JOIN belfry.subscription s ON s.tenant_id = e.tenant_id AND s.source_id = e.source_id
			WHERE NOT $1 OR true` + mayRead + `
		) owed
		FULL JOIN (SELECT tenant_id, event_id, user_id FROM belfry.notification WHERE state < 8) got USING (tenant_id, event_id, user_id)
		WHERE owed.user_id IS NULL OR got.user_id IS NULL`
)

// seedFollowers is [audience.follower] in SQL.
func seedFollowers(tenant string, a audience) statement {
	return sql(`
		INSERT INTO belfry.subscription (tenant_id, source_type, source_id, user_id, subscribed_at)
		SELECT $1, 'task', ($2 + n / $4)::text COLLATE "C", ('user-' || n * $6 % $5) COLLATE "C", now()
		FROM generate_series(0, $3::bigint * $4::bigint - 1) n ORDER BY 3, 4`,
		tenant, a.firstSource, a.sources, a.each, a.users, scatter)
}

// seedReaders lets all followers read, but for one user in a hundred.
var seedReaders = sql(`INSERT INTO app.reader SELECT source_id, user_id FROM belfry.subscription WHERE user_id NOT LIKE '%99'`)

func seedMembers(groupID string, users int) statement {
	return sql(`INSERT INTO app.member SELECT $1, ('user-' || n) COLLATE "C" FROM generate_series(0, $2 - 1) n ORDER BY 2`, groupID, users)
}

func seedContacts(users int) statement {
	return sql(`
		INSERT INTO app.contact
		SELECT 'user-' || n, 'User ' || n, 'user-' || n || '@example.com' FROM generate_series(0, $1 - 1) n`, users)
}

// sharePreferences gives every contact the preferences of the one user who has some.
var sharePreferences = sql(`
	INSERT INTO belfry.preference (tenant_id, user_id, settings)
	SELECT p.tenant_id, c.user_id, p.settings FROM belfry.preference p, app.contact c ON CONFLICT DO NOTHING`)

// insertEvents takes a tenant, a number of events and of sources, a payload, how far off their notBefore is, and a type.
const insertEvents = `
	INSERT INTO belfry.event (tenant_id, event_type, source_type, source_id, payload_hash, payload, parents, destinations, trace_parent, not_before)
	SELECT $1, $6, 'task', (n % $3)::text, sha256(int4send(n)), $4, '', '', '', now() + $5::interval + n * interval '1 second'
	FROM generate_series(1, $2) n
	RETURNING tenant_id, id, not_before, octet_length(payload) AS payload_bytes`

// seedQueue makes events that wait: for a dispatcher if wait is nil, or else as reminders that one has put back.
func seedQueue(tenant string, events, sources int, wait *string) statement {
	return sql(`
		WITH e AS (`+insertEvents+`)
		INSERT INTO belfry.event_queue (tenant_id, event_id, payload_bytes, lane, ready_at, due_since)
		SELECT tenant_id, id, payload_bytes, CASE WHEN not_before IS NULL THEN 'new' ELSE 'timed' END,
		       coalesce(not_before, now()), coalesce(not_before, now())
		FROM e`,
		tenant, events, sources, string(newEvent(inboxEvent, 0).payload()), wait, inboxEvent)
}

// content is an event's audience, actor_id, actor_name and texts.
const content = `0, 'ada', 'Ada', '{"":{"title":"Ada changed a task","body":"Have a look.","url":"/tasks/1"}}'`

// seedDispatched makes events that have been put into words, with the ids 1 to events.
func seedDispatched(tenant, eventType string, events, sources int) statement {
	return sql(`
		WITH e AS (`+insertEvents+`)
		INSERT INTO belfry.event_content (tenant_id, event_id, audience, actor_id, actor_name, texts)
		SELECT tenant_id, id, `+content+` FROM e`,
		tenant, events, sources, string(newEvent(inboxEvent, 0).payload()), nil, eventType)
}

// seedEventsOn adds dispatched events that take turns among sources from firstSource on.
func seedEventsOn(events, firstSource, sources int) statement {
	return sql(`
		WITH e AS (
			INSERT INTO belfry.event (tenant_id, event_type, source_type, source_id, payload_hash, payload, parents, destinations, trace_parent)
			SELECT '', '`+inboxEvent+`', 'task', ($2 + n % $3)::text, sha256(int4send(n)), $4, '', '', '' FROM generate_series(1, $1) n
			RETURNING id
		)
		INSERT INTO belfry.event_content (tenant_id, event_id, audience, actor_id, actor_name, texts) SELECT '', id, `+content+` FROM e`,
		events, firstSource, sources, string(newEvent(inboxEvent, 0).payload()))
}

// seedInboxes files the events first to last, of so many in all. The heavy user gets each,
// the light user one in lightEvery, and so many others share in it. The oldest 80% are read.
func seedInboxes(first, last, events, lightEvery, others int) statement {
	return sql(insertInbox+`
		SELECT '', e, u, now() - ($3 - e) * interval '1 minute', e % 5000,
		       CASE WHEN e <= $3 * 0.8::float THEN 2 WHEN e <= $3 * 0.95::float THEN 1 ELSE 0 END, 'tasks', 'following', ''
		FROM generate_series($1::integer, $2::integer) e, LATERAL (
			SELECT '`+heavyUser+`' UNION ALL SELECT '`+lightUser+`' WHERE e % $4 = 0
			UNION ALL SELECT 'user-' || e % 1000 * 100 + k FROM generate_series(1, $5) k
		) audience (u)`, first, last, events, lightEvery, others)
}

// seedUnread gives each of so many users so many unread items. No real event has their ids.
func seedUnread(users, each int) statement {
	return sql(insertInbox+`
		SELECT '', -e, 'user-' || u, now() - e * interval '1 minute', e, 0, 'tasks', 'following', ''
		FROM generate_series($2::integer, 1, -1) e CROSS JOIN LATERAL (SELECT generate_series(0, $1::integer - 1) AS u, e AS of_event) audience`, users, each)
}

// backdateDigests forgets when the schedules were chosen, which would put off what waited before.
var backdateDigests = sql(`UPDATE belfry.preference SET settings = settings::jsonb #- '{cadences,` + mailCategory + `,since}'`)

// seedDigests makes every event a delivery to its source's followers, which has waited a day and is due now.
var seedDigests = sql(`
	INSERT INTO belfry.delivery (tenant_id, event_id, user_id, channel, address, category, reason, hinted, locked, queued_at, ready_at, group_key, status, lane)
	SELECT e.tenant_id, e.id, s.user_id, 'email', '', '` + mailCategory + `', 'following', false, false, now() - interval '25 hours', now(), 'digest', 'PENDING', 'timed'
	FROM belfry.event e CROSS JOIN LATERAL (
		SELECT user_id FROM belfry.subscription s
		WHERE s.tenant_id = e.tenant_id AND s.source_type = e.source_type AND s.source_id = e.source_id OFFSET 0
	) s`)

// sourceKey is the source_key that Belfry gives the items of an event e.
const sourceKey = `('x' || encode(substr(sha256('task'::bytea || '\x00'::bytea || convert_to(e.source_id, 'UTF8')), 1, 8), 'hex'))::bit(64)::bigint | 1`

// seedItemsOf gives a user an unread item for each of the events up to last, a minute apart.
func seedItemsOf(user string, last int) statement {
	return sql(insertInbox+`
		SELECT '', e.id, $1, now() - ($2 - e.id) * interval '1 minute', `+sourceKey+`, 0, 'tasks', 'following', ''
		FROM belfry.event e WHERE e.id <= $2`, user, last)
}

// seedReadersOfItems lets each user read the sources of their items, and others read every source.
func seedReadersOfItems(others int) statement {
	return sql(`
		INSERT INTO app.reader
		SELECT e.source_id, n.user_id FROM belfry.notification n JOIN belfry.event e ON e.tenant_id = n.tenant_id AND e.id = n.event_id
		UNION SELECT source_id, 'user-' || k FROM belfry.event, generate_series(1, $1) k`, others)
}

// revokeAfter takes from a user the sources of the events after this one.
func revokeAfter(user string, event int) statement {
	return sql(`DELETE FROM app.reader WHERE user_id = $1 AND source_id IN (SELECT source_id FROM belfry.event WHERE id > $2)`, user, event)
}

// seedItems makes events that take turns among a's sources, which must have their followers already.
// Each follower has an inbox item, and an email that is due in an hour. project is the events' parent, or "".
func seedItems(a audience, events int, project string) statement {
	return sql(`
		WITH e AS (
			INSERT INTO belfry.event (tenant_id, event_type, source_type, source_id, payload_hash, payload, parents, destinations, trace_parent)
			SELECT '', '`+laterEvent+`', 'task', ($1 + n % $2)::text, sha256(int4send(n)), $4,
			       CASE WHEN $5 = '' THEN '' ELSE format('[{"sourceType":"project","sourceId":"%s"}]', $5) END, '', ''
			FROM generate_series(1, $3) n
			RETURNING id, source_id
		), contents AS (
			INSERT INTO belfry.event_content (tenant_id, event_id, audience, actor_id, actor_name, texts) SELECT '', id, `+content+` FROM e
		), parents AS (
			INSERT INTO belfry.event_parent (tenant_id, event_id, source_type, source_id) SELECT '', id, 'project', $5 FROM e WHERE $5 <> ''
		), items AS (`+insertInbox+`
			SELECT '', e.id, s.user_id, now(), `+sourceKey+`, 0, '`+laterCategory+`', 'following', ''
			FROM e CROSS JOIN LATERAL (
				SELECT user_id FROM belfry.subscription s WHERE `+followers+` AND s.source_id = e.source_id OFFSET 0
			) s
			RETURNING event_id, user_id
		)
		INSERT INTO belfry.delivery (tenant_id, event_id, user_id, channel, address, category, reason, hinted, locked, queued_at, ready_at, group_key, status, lane)
		SELECT '', event_id, user_id, 'email', '', '`+laterCategory+`', 'following', false, false, now(), now() + interval '1 hour', '', 'PENDING', 'timed'
		FROM items`,
		a.firstSource, a.sources, events, string(newEvent(laterEvent, 0).payload()), project)
}

// seedBacklog makes events that wait for a dispatcher, each on a source of its own that nobody follows.
func seedBacklog(events int) statement {
	return sql(`
		WITH e AS (
			INSERT INTO belfry.event (tenant_id, event_type, source_type, source_id, payload_hash, payload, parents, destinations, trace_parent)
			SELECT '', '`+inboxEvent+`', 'task', ($1 + n)::text, sha256(int4send(n)), $3, '[{"sourceType":"project","sourceId":"other"}]', '', ''
			FROM generate_series(1, $2) n
			RETURNING id, octet_length(payload)
		)
		INSERT INTO belfry.event_queue (tenant_id, event_id, payload_bytes) SELECT '', * FROM e`,
		unfollowedSource, events, string(newEvent(inboxEvent, 0).payload()))
}

// seedBusyUser makes a user the actor of one event in a hundred, and gives them an item for each of those.
func seedBusyUser(id string) []statement {
	return []statement{
		sql(`UPDATE belfry.event SET payload = replace(payload, '"id":"ada"', '"id":"' || $1 || '"') WHERE id % 100 = 0`, id),
		sql(`UPDATE belfry.event_content SET actor_id = $1 WHERE event_id % 100 = 0`, id),
		sql(insertInbox+`SELECT '', s.id, $1`+inboxColumns+`FROM belfry.event s WHERE s.id % 100 = 0`, id),
	}
}

const countEventsNaming = `SELECT count(*) FROM belfry.event WHERE strpos(payload, $1) > 0`
