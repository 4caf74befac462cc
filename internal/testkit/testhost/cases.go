package testhost

import (
	"crypto/rand"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/testkit/testdb"
)

// MultiTenant is the change to a configuration that [Host.For] needs.
func MultiTenant(c *belfry.Config) { c.MultiTenant = true }

// WithEmail is a change that sends "task.changed" by email too, with this timing.
func WithEmail(timing catalog.Timing) func(*belfry.Config) {
	return func(c *belfry.Config) {
		c.Catalog[0].Channels = []string{catalog.Inbox, "email"}
		c.Catalog[0].Timing = map[string]catalog.Timing{"email": timing}
	}
}

// WithTypes is a change that adds event types to the category "tasks".
func WithTypes(types ...catalog.EventType) func(*belfry.Config) {
	return func(c *belfry.Config) { c.Catalog[0].Events = append(c.Catalog[0].Events, types...) }
}

// In returns the same host, reporting to a subtest.
func (h *Host) In(tb testing.TB) *Host {
	tb.Helper()
	other := *h
	other.T = tb
	return &other
}

// For is [Host.In] a new tenant. Subtests that drain must take turns,
// since a drain does not wait for work that another one holds.
func (h *Host) For(tb testing.TB) *Host {
	tb.Helper()
	return h.In(tb).Tenant(rand.Text())
}

// Process returns another module on the same database and tenant, with a pool of conns connections.
func (h *Host) Process(conns int32, changes ...func(*belfry.Config)) *Host {
	h.T.Helper()
	pool := testdb.Pool(h.T, h.DB.URL, func(c *pgxpool.Config) { c.MaxConns = conns })
	return On(h.T, h.DB, pool, changes...).Tenant(h.TenantID)
}

// Notify puts items with these titles into a user's inbox, oldest first, each
// about the task of that name. It returns their ids.
func (h *Host) Notify(userID string, titles ...string) []string {
	h.T.Helper()
	var in contract.LogEventsInput
	for _, title := range titles {
		in.Events = append(in.Events, Event(title, title, userID))
	}
	results := Call(h, h.System(), h.LogNotificationEvents, in).Results
	h.Drain()
	idOf := make(map[string]string)
	for _, item := range h.Inbox(userID) {
		idOf[item.EventID] = item.ID
	}
	ids := make([]string, len(results))
	for i, result := range results {
		ids[i] = idOf[result.Event.ID]
	}
	return ids
}

// LogMany logs n events for bob, each about a task of its own.
func (h *Host) LogMany(n int, notBefore time.Time) {
	h.T.Helper()
	var in contract.LogEventsInput
	for i := range n {
		event := Event(strconv.Itoa(i), "t", "bob")
		event.NotBefore = notBefore
		in.Events = append(in.Events, event)
	}
	Call(h, h.System(), h.LogNotificationEvents, in)
}

// Mark marks a user's items, and returns how many changed.
func (h *Host) Mark(userID string, as contract.Mark, ids ...string) int {
	h.T.Helper()
	return Call(h, h.As(userID), h.MarkNotifications, contract.MarkInput{IDs: ids, As: as}).Changed
}

// Mute mutes a source for a user.
func (h *Host) Mute(sourceType, sourceID, userID string) {
	h.T.Helper()
	Call(h, h.As(userID), h.MuteNotificationSource, contract.MuteInput{SourceType: sourceType, SourceID: sourceID, Muted: true})
}

// Counts returns a user's counts.
func (h *Host) Counts(userID string) contract.Counts {
	h.T.Helper()
	return Call(h, h.As(userID), h.CountNotifications, contract.Empty{})
}

// TitlesOf returns the title of each item that a filter lets through.
func (h *Host) TitlesOf(userID string, filter contract.ListNotificationsInput) (titles []string) {
	h.T.Helper()
	for _, item := range Call(h, h.As(userID), h.ListNotifications, filter).Items {
		titles = append(titles, item.Title)
	}
	return titles
}

// Events returns the tenant's newest 1,000 events.
func (h *Host) Events() []contract.Event {
	h.T.Helper()
	return Call(h, h.System(), h.ListNotificationEvents, contract.ListEventsInput{Page: contract.Page{Limit: contract.MaxPageSize}}).Items
}

// Subscriptions returns the first page of what a user follows or has muted.
func (h *Host) Subscriptions(userID string) []contract.Subscription {
	h.T.Helper()
	return Call(h, h.As(userID), h.ListNotificationSubscriptions, contract.ListSubscriptionsInput{}).Items
}

// Messages returns what the tenant has sent.
func (h *Host) Messages() []channel.Message {
	return slices.DeleteFunc(h.Outbox.Messages(), func(m channel.Message) bool { return m.TenantID != h.TenantID })
}

// Sent returns the address of each message that the tenant has sent.
func (h *Host) Sent() (addresses []string) {
	for _, m := range h.Messages() {
		addresses = append(addresses, m.Address)
	}
	return addresses
}

// Raw returns a "task.changed" on task 42, with a payload as it is written.
func Raw(payload string) contract.Envelope {
	return contract.Envelope{EventType: "task.changed", SourceType: "task", SourceID: "42", Payload: []byte(payload)}
}

// Numbered returns n names, from prefix+"0" up.
func Numbered(prefix string, n int) []string {
	names := make([]string, n)
	for i := range names {
		names[i] = prefix + strconv.Itoa(i)
	}
	return names
}

// PassDeadline moves the clock to when every message that is due and unsent has failed, and drains.
func (h *Host) PassDeadline() {
	h.T.Helper()
	h.Advance(73 * time.Hour)
	h.Drain()
}
