package main

import (
	"cmp"
	"context"
	"encoding/json"
	"math/rand/v2"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/sync/errgroup"

	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/host"
)

const sourceType, groupType = "task", "role"

// The event types, which differ in where they go.
const (
	inboxEvent    = "task.changed"   // to the inbox
	mailEvent     = "task.commented" // to the inbox, and by email
	assignedEvent = "task.assigned"  // the same, in a category of its own
	urgentEvent   = "task.escalated" // the same, in a required category
	delayedEvent  = "task.mentioned" // to the inbox, and by email after shortDelay
	laterEvent    = "task.watched"   // to the inbox, and by email in an hour
)

const (
	mailCategory  = "comments"
	laterCategory = "watching"
	shortDelay    = time.Second
)

// event is what every variant is given to emit.
type event struct {
	Type     string                            `json:"eventType"`
	SourceID string                            `json:"sourceId"`
	Payload  contract.NotificationEventPayload `json:"payload"`
}

var occurrences atomic.Int64

// newEvent returns an event that is no duplicate, with a payload of about 200 bytes.
func newEvent(eventType string, source int) event {
	return event{Type: eventType, SourceID: strconv.Itoa(source), Payload: contract.NotificationEventPayload{
		Actor: &contract.Actor{ID: "ada", Name: "Ada"},
		Data: map[string]any{
			"title": "Fix the login form on small screens", "status": "in review", "priority": 2,
			"note": "The button is hidden behind the keyboard.",
		},
		Occurrence: strconv.FormatInt(occurrences.Add(1), 10),
	}}
}

// newEvents returns events that take turns among so many sources.
func newEvents(eventType string, n, sources int) []event {
	events := make([]event, n)
	for i := range events {
		events[i] = newEvent(eventType, i%sources)
	}
	return events
}

func (e event) payload() []byte {
	encoded, _ := json.Marshal(e.Payload) // cannot fail: it holds strings and numbers
	return encoded
}

func (e event) envelope() contract.Envelope {
	return contract.Envelope{EventType: e.Type, SourceType: sourceType, SourceID: e.SourceID, Payload: e.payload()}
}

func envelopes(events []event) []contract.Envelope {
	list := make([]contract.Envelope, len(events))
	for i, e := range events {
		list[i] = e.envelope()
	}
	return list
}

// audience is a run of sources, each with as many followers out of so many users.
type audience struct{ firstSource, sources, each, users int }

// everyday is the usual audience. It has more sources than one of Belfry's
// batches has events, so no read of followers and no check of access is shared.
var everyday = audience{sources: 5000, each: 10, users: 10_000}

// scatter is a prime that spreads a source's followers over all users.
const scatter = 7919

// follower returns the number of a source's i-th follower.
func (a audience) follower(source, i int) int {
	return ((source-a.firstSource)*a.each + i) * scatter % a.users
}

func userID(n int) string { return "user-" + strconv.Itoa(n) }

func userNumber(id string) (int, error) { return strconv.Atoi(strings.TrimPrefix(id, "user-")) }

// as returns a context in which a user of a tenant may do anything.
func as(ctx context.Context, tenant, user string) context.Context {
	scopes := append(contract.UserScopes(), contract.ScopeIngest, contract.ScopeTenantAdmin, contract.ScopeOperate)
	return host.WithPrincipal(ctx, host.Principal{TenantID: tenant, ActorID: user, Scopes: scopes})
}

// readers is the application's access check. Belfry and River both call it.
func readers(ctx context.Context, pool *pgxpool.Pool, sourceID string, userIDs []string) (allowed []string, err error) {
	err = pool.QueryRow(ctx, `SELECT ARRAY(SELECT user_id FROM app.reader WHERE source_id = $1 AND user_id = ANY ($2))`,
		sourceID, userIDs).Scan(&allowed)
	return allowed, err
}

// readersOfBatch is the same check for many sources at once, written as docs/audience.md shows it.
func readersOfBatch(ctx context.Context, pool *pgxpool.Pool, sourceIDs, userIDs []string) ([]catalog.Reader, error) {
	rows, _ := pool.Query(ctx, `
		SELECT q.source_id, q.user_id FROM unnest($1::text[], $2::text[]) q (source_id, user_id)
		JOIN app.reader r USING (source_id, user_id)`, sourceIDs, userIDs)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[catalog.Reader])
}

// members is the application's page of a group.
func members(ctx context.Context, pool *pgxpool.Pool, groupID, cursor string) (userIDs []string, next string, err error) {
	const pageSize = 5000
	err = pool.QueryRow(ctx, `SELECT ARRAY(SELECT user_id FROM app.member WHERE group_id = $1 AND user_id > $2 ORDER BY user_id LIMIT $3)`,
		groupID, cursor, pageSize).Scan(&userIDs)
	if len(userIDs) == pageSize {
		next = userIDs[pageSize-1]
	}
	return userIDs, next, err
}

// contacts is the application's directory.
func contacts(ctx context.Context, pool *pgxpool.Pool, userIDs []string) (map[string]channel.Contact, error) {
	found := make(map[string]channel.Contact, len(userIDs))
	var id, name, email string
	rows, _ := pool.Query(ctx, `SELECT user_id, name, email FROM app.contact WHERE user_id = ANY ($1)`, userIDs)
	_, err := pgx.ForEachRow(rows, []any{&id, &name, &email}, func() error {
		found[id] = channel.Contact{Name: name, Addresses: map[string]string{"email": email}}
		return nil
	})
	return found, err
}

// arrivals starts n calls at random, gap apart on average, and waits for them. No call waits for
// the one before, so a slow variant is not given less to do. The times are the same in every run.
func arrivals(ctx context.Context, n int, gap time.Duration, call func(ctx context.Context, i int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	random, next := rand.New(rand.NewPCG(1, 1)), time.Now()
	for i := range n {
		next = next.Add(time.Duration(random.ExpFloat64() * float64(gap)))
		if err := sleep(ctx, time.Until(next)); err != nil {
			return cmp.Or(group.Wait(), err)
		}
		group.Go(func() error { return call(ctx, i) })
	}
	return group.Wait()
}
