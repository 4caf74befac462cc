// Package testhost is a small host application for Belfry's own tests: a module
// on a database of its own, and short ways to emit, follow and look.
package testhost

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/belfrytest"
	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/host"
	"github.com/belfry/belfry/internal/testkit/testdb"
)

// Host is a migrated module. Nothing runs until Drain or Start. Its helpers end the test on any error.
type Host struct {
	*belfry.Module
	T    testing.TB
	DB   testdb.DB
	Pool *pgxpool.Pool
	// Outbox records the channels whose adapter was left nil.
	Outbox *belfrytest.Recorder
	// TenantID is the tenant that the helpers work in.
	TenantID string
}

// Config is a configuration for tests to change. The type "task.changed" goes to
// the inbox, with .Data.title as its title. A user's address on "email" and
// "chat" is their id at example.com.
func Config() belfry.Config {
	return belfry.Config{
		Catalog: catalog.Catalog{{
			Key: "tasks", Name: "Tasks", Channels: []string{catalog.Inbox},
			Events: []catalog.EventType{{Key: "task.changed", Title: "{{.Data.title}}", URL: "/tasks/{{.SourceID}}"}},
		}},
		Access: belfry.EveryoneMayRead,
		Directory: func(_ context.Context, userIDs []string) (map[string]channel.Contact, error) {
			contacts := make(map[string]channel.Contact)
			for _, id := range userIDs {
				contacts[id] = channel.Contact{Addresses: map[string]string{"email": id + "@example.com", "chat": id + "@example.com"}}
			}
			return contacts, nil
		},
		Channels: map[string]channel.Adapter{"email": nil, "chat": nil},
		BaseURL:  "https://app.example.com/notifications",
		Secret:   []byte("a secret that is for tests alone"),
	}
}

// New builds a host on a new database, from [Config] with these changes.
func New(tb testing.TB, changes ...func(*belfry.Config)) *Host {
	tb.Helper()
	db := testdb.New(tb)
	h := On(tb, db, testdb.Pool(tb, db.URL), changes...)
	h.Check(h.Migrate(tb.Context()))
	return h
}

// On builds a host on a pool, as another process would. It does not migrate.
func On(tb testing.TB, db testdb.DB, pool *pgxpool.Pool, changes ...func(*belfry.Config)) *Host {
	tb.Helper()
	h := &Host{T: tb, DB: db, Pool: pool, Outbox: new(belfrytest.Recorder)}
	config := Config()
	config.Logger = slog.New(slog.NewTextHandler(tb.Output(), &slog.HandlerOptions{Level: slog.LevelError}))
	for _, change := range changes {
		change(&config)
	}
	for name, adapter := range config.Channels {
		if adapter == nil {
			config.Channels[name] = h.Outbox
		}
	}
	var err error
	h.Module, err = belfry.New(pool, config)
	h.Check(err)
	return h
}

// Tenant returns the same host as seen by one tenant.
func (h *Host) Tenant(id string) *Host {
	other := *h
	other.TenantID = id
	return &other
}

// As returns a context in which a user is signed in.
func (h *Host) As(userID string) context.Context {
	return host.WithPrincipal(h.T.Context(), host.Principal{ActorID: userID, TenantID: h.TenantID, Scopes: contract.UserScopes()})
}

// System returns a context that holds the scopes ingest and operate.
func (h *Host) System() context.Context {
	return host.WithPrincipal(h.T.Context(), host.Principal{TenantID: h.TenantID, Scopes: []string{contract.ScopeIngest, contract.ScopeOperate}})
}

// Check ends the test if err is not nil.
func (h *Host) Check(err error) {
	h.T.Helper()
	if err != nil {
		h.T.Fatal(err)
	}
}

// Call runs a command on the pool, as in Call(h, h.As("bob"), h.CountNotifications, in).
//
//nolint:revive // the host comes first, as a receiver would
func Call[In, Out any](h *Host, ctx context.Context, command func(context.Context, host.DB, In) (Out, error), in In) Out {
	h.T.Helper()
	out, err := command(ctx, h.Pool, in)
	h.Check(err)
	return out
}

// Start runs the executors until stop is called or the test ends.
func (h *Host) Start() (stop func()) { return h.start(h.Run) }

// StartExecutor is [Host.Start] for the one executor of that name.
func (h *Host) StartExecutor(name string) (stop func()) {
	h.T.Helper()
	for _, executor := range h.Executors() {
		if executor.Name == name {
			return h.start(executor.Run)
		}
	}
	h.T.Fatalf("no executor is named %q", name)
	return nil
}

func (h *Host) start(run func(context.Context) error) (stop func()) {
	ctx, cancel := context.WithCancel(h.T.Context())
	done := make(chan struct{})
	go func() {
		defer close(done)
		if err := run(ctx); err != nil {
			h.T.Error(err)
		}
	}()
	stop = func() { cancel(); <-done }
	h.T.Cleanup(stop)
	return stop
}

// Drain does all the work that is due.
func (h *Host) Drain() {
	h.T.Helper()
	h.Check(h.Module.Drain(h.T.Context()))
}

// Now returns the time by the module's clock.
func (h *Host) Now() (now time.Time) {
	h.T.Helper()
	h.Check(h.Pool.QueryRow(h.T.Context(), "SELECT belfry.now()").Scan(&now))
	return now
}

// SetTime sets the clock. It drains nothing.
func (h *Host) SetTime(now time.Time) {
	h.T.Helper()
	belfrytest.SetClock(h.T, h.Pool, now)
}

// Advance moves the clock on. It drains nothing.
func (h *Host) Advance(d time.Duration) {
	h.T.Helper()
	h.SetTime(h.Now().Add(d))
}

// Event returns a "task.changed" on a task, with a title and hinted recipients.
func Event(taskID, title string, recipients ...string) contract.Envelope {
	payload := contract.NotificationEventPayload{Data: map[string]any{"title": title}}
	for _, id := range recipients {
		payload.Recipients = append(payload.Recipients, contract.Recipient{UserID: id})
	}
	return Envelope("task.changed", taskID, payload)
}

// Envelope returns an event on a task.
func Envelope(eventType, taskID string, payload contract.NotificationEventPayload) contract.Envelope {
	raw, err := json.Marshal(payload)
	if err != nil {
		panic(err)
	}
	return contract.Envelope{EventType: eventType, SourceType: "task", SourceID: taskID, Payload: raw}
}

// Log logs an event, and returns its id.
func (h *Host) Log(event contract.Envelope) string {
	h.T.Helper()
	return Call(h, h.System(), h.LogNotificationEvent, event).Event.ID
}

// Follow makes users follow a source.
func (h *Host) Follow(sourceType, sourceID string, userIDs ...string) {
	h.T.Helper()
	var in contract.AddSubscriptionsInput
	for _, id := range userIDs {
		in.Subscriptions = append(in.Subscriptions, contract.SubscriptionKey{UserID: id, SourceType: sourceType, SourceID: sourceID})
	}
	Call(h, h.System(), h.AddNotificationSubscriptions, in)
}

// Inbox returns a user's newest 1,000 items. It drains nothing.
func (h *Host) Inbox(userID string) []contract.Notification {
	h.T.Helper()
	return Call(h, h.As(userID), h.ListNotifications, contract.ListNotificationsInput{Page: contract.Page{Limit: contract.MaxPageSize}}).Items
}

// Titles returns the titles of [Host.Inbox].
func (h *Host) Titles(userID string) (titles []string) {
	h.T.Helper()
	for _, item := range h.Inbox(userID) {
		titles = append(titles, item.Title)
	}
	return titles
}

// Trace returns what became of an event, for one user or, with "", for the first page of them.
func (h *Host) Trace(eventID, userID string) contract.EventTrace {
	h.T.Helper()
	return Call(h, h.System(), h.GetNotificationEvent, contract.GetEventInput{ID: eventID, UserID: userID})
}

// Eventually waits for what a running executor does in the database, where no signal reaches.
func (h *Host) Eventually(what string, holds func() bool) {
	h.T.Helper()
	deadline := time.Now().Add(time.Minute)
	for wait := time.Millisecond; !holds(); wait = min(2*wait, 100*time.Millisecond) {
		if time.Now().After(deadline) {
			h.T.Fatalf("gave up waiting until %s", what)
		}
		time.Sleep(wait)
	}
}

// RequireRefusal ends the test unless err is a refusal with this code and field.
func RequireRefusal(tb testing.TB, err error, code contract.Code, field string) {
	tb.Helper()
	refusal, ok := errors.AsType[*contract.Error](err)
	if !ok || refusal.Code != code || refusal.Field != field {
		tb.Fatalf("got the error %v, want %s on the field %q", err, code, field)
	}
}
