// Package belfrytest helps an application test what it notifies. A [Harness]
// runs the real module on the test's own database, with no goroutines and no
// sleeps: work happens when the test drains it or moves the clock.
//
//	h := belfrytest.New(t, pool, config)
//	assignTask(ctx, pool, emitter.New(h.Module, emitter.Config{}))
//	h.RequireEmitted("task.assigned", "task", "42")
//	h.RequireInbox("bob", "Ada assigned Fix login")
package belfrytest

import (
	"cmp"
	"context"
	"maps"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/host"
)

// Harness is a module under test. Its methods end the test on any error.
type Harness struct {
	// Module is what the application's emitter and routes should use.
	Module *belfry.Module
	// Outbox holds what would have been sent.
	Outbox *Recorder

	t      testing.TB
	pool   *pgxpool.Pool
	tenant string
	locale string
}

// New builds and migrates a module whose channels all record instead of sending.
// Name each channel in config.Channels; its adapter may be nil, unless it is one for
// push or SMS, whose rules the channel then keeps. An empty
// BaseURL or Secret that a Directory needs is given a test value.
//
// The database must be this test's alone, since the clock and the queues belong
// to the whole of it.
func New(tb testing.TB, pool *pgxpool.Pool, config belfry.Config) *Harness {
	tb.Helper()
	h := &Harness{Outbox: new(Recorder), t: tb, pool: pool}
	config.Channels = maps.Clone(config.Channels)
	for name, adapter := range config.Channels {
		config.Channels[name] = standIn(adapter, h.Outbox)
	}
	if config.Directory != nil {
		config.BaseURL = cmp.Or(config.BaseURL, "https://app.example.com/notifications")
		if len(config.Secret) == 0 {
			config.Secret = []byte("the secret of belfrytest")
		}
	}
	var err error
	h.Module, err = belfry.New(pool, config)
	h.must(err)
	h.must(h.Module.Migrate(tb.Context()))
	return h
}

// Tenant returns the same harness as seen by one tenant.
func (h *Harness) Tenant(id string) *Harness {
	other := *h
	other.tenant = id
	return &other
}

// Locale returns the same harness, reading inboxes in a language such as "de-CH".
// Messages take their language from the Directory.
func (h *Harness) Locale(tag string) *Harness {
	other := *h
	other.locale = tag
	return &other
}

// As returns a context in which a user of the harness's tenant is signed in,
// with [contract.UserScopes] and any further scopes.
func (h *Harness) As(userID string, scopes ...string) context.Context {
	return host.WithPrincipal(h.t.Context(), host.Principal{ActorID: userID, TenantID: h.tenant, Scopes: append(contract.UserScopes(), scopes...)})
}

// Drain dispatches and delivers all that is due.
func (h *Harness) Drain() {
	h.t.Helper()
	h.must(h.Module.Drain(h.t.Context()))
}

// Follow has a user follow a source.
func (h *Harness) Follow(userID, sourceType, sourceID string) {
	h.t.Helper()
	_, err := h.Module.CreateNotificationSubscription(h.As(userID), h.pool,
		contract.SubscriptionKey{UserID: userID, SourceType: sourceType, SourceID: sourceID})
	h.must(err)
}

// SetTimeZone has a user choose a zone, such as "Europe/Berlin".
func (h *Harness) SetTimeZone(userID, zone string) {
	h.t.Helper()
	_, err := h.Module.SetNotificationPreferences(h.As(userID), h.pool, contract.SetPreferencesInput{TimeZone: zone})
	h.must(err)
}

// RegisterDevice gives a user a device, on a channel that sends to devices. Any address will do.
func (h *Harness) RegisterDevice(userID, channelName, address string) {
	h.t.Helper()
	_, err := h.Module.RegisterNotificationDevice(h.As(userID), h.pool, contract.RegisterDeviceInput{Channel: channelName, Address: address})
	h.must(err)
}

// SetDefaults has the tenant's administrator change its defaults and locks.
func (h *Harness) SetDefaults(in contract.SetDefaultsInput) {
	h.t.Helper()
	_, err := h.Module.SetNotificationDefaults(h.As("", contract.ScopeTenantAdmin), h.pool, in)
	h.must(err)
}

// MarkRead drains, and has a user read all that is in their inbox.
func (h *Harness) MarkRead(userID string) {
	h.t.Helper()
	h.Drain()
	list, err := h.Module.ListNotifications(h.As(userID), h.pool, contract.ListNotificationsInput{})
	h.must(err)
	_, err = h.Module.MarkAllNotifications(h.As(userID), h.pool, contract.MarkAllInput{AsOf: list.AsOf, As: contract.MarkRead})
	h.must(err)
}

func allPages[T any](h *Harness, list func(contract.Page) ([]T, string, error)) (all []T) {
	h.t.Helper()
	for page := (contract.Page{Limit: contract.MaxPageSize}); ; {
		items, next, err := list(page)
		h.must(err)
		if all, page.Cursor = append(all, items...), next; next == "" {
			return all
		}
	}
}

func (h *Harness) must(err error) {
	h.t.Helper()
	if err != nil {
		h.t.Fatal(err)
	}
}
