package deliver_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/testkit/testdb"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// monday is the day on which every test starts, at noon.
var monday = time.Date(2030, time.January, 7, 0, 0, 0, 0, time.UTC)

// at is a time of day in UTC, some days after monday.
func at(days, hour, minute int) time.Time {
	return monday.AddDate(0, 0, days).Add(time.Duration(hour*60+minute) * time.Minute)
}

// rig is a host whose channels and users a test controls. "tasks" and "mentions"
// go to the inbox and by email, "tasks" also by chat on request, and "security"
// is required.
type rig struct {
	*testhost.Host
	email, chat *service
	people      *people
	changes     []change
}

type change = func(*belfry.Config)

func newRig(t *testing.T, changes ...change) *rig {
	t.Helper()
	r := &rig{email: new(service), chat: new(service), people: new(people)}
	r.changes = append([]change{r.configure}, changes...)
	r.Host = testhost.New(t, r.changes...)
	r.SetTime(at(0, 12, 0))
	return r
}

func (r *rig) configure(c *belfry.Config) {
	both := []string{catalog.Inbox, "email"}
	c.Catalog = catalog.Catalog{
		{Key: "tasks", Name: "Tasks", Channels: both, OptIn: []string{"chat"}, Events: []catalog.EventType{{
			Key: "task.changed", Title: "{{.Data.title}}", URL: "/tasks/{{.SourceID}}", SourceName: "Task {{.SourceID}}",
			CategoryByReason: map[string]string{"mentioned": "mentions"},
		}}},
		{Key: "mentions", Name: "Mentions", Channels: both},
		{Key: "security", Required: true, Channels: both, Events: []catalog.EventType{{Key: "alert", Title: "{{.Data.title}}"}}},
	}
	c.Channels = map[string]channel.Adapter{"email": r.email, "chat": r.chat}
	c.Limits = make(map[string]channel.Limits)
	c.Access, c.Directory = r.people.access, r.people.directory
}

func chatByDefault(c *belfry.Config) {
	c.Catalog[0].Channels, c.Catalog[0].OptIn = []string{catalog.Inbox, "email", "chat"}, nil
}

func timing(t catalog.Timing) change {
	return func(c *belfry.Config) { c.Catalog[0].Timing = map[string]catalog.Timing{"email": t, "chat": t} }
}

func limits(l channel.Limits) change {
	return func(c *belfry.Config) { c.Limits["email"] = l }
}

func adapter(name string, a channel.Adapter) change {
	return func(c *belfry.Config) { c.Channels[name] = a }
}

// process is another module on the same database, with a pool of its own.
func (r *rig) process(changes ...change) *rig {
	r.T.Helper()
	other := *r
	other.Host = testhost.On(r.T, r.DB, testdb.Pool(r.T, r.DB.URL), slices.Concat(r.changes, changes)...)
	return &other
}

func (r *rig) tenant(id string) *rig {
	other := *r
	other.Host = r.Tenant(id)
	return &other
}

// tell logs a change to task 1 for these users, drains, and returns the event's id.
func (r *rig) tell(title string, users ...string) string {
	r.T.Helper()
	return r.emit(testhost.Event("1", title, users...))
}

func (r *rig) emit(event contract.Envelope) string {
	r.T.Helper()
	id := r.Log(event)
	r.Drain()
	return id
}

func (r *rig) logAll(events []contract.Envelope) {
	r.T.Helper()
	testhost.Call(r.Host, r.System(), r.LogNotificationEvents, contract.LogEventsInput{Events: events})
}

func alert(title string, users ...string) contract.Envelope {
	event := testhost.Event("account", title, users...)
	event.EventType = "alert"
	return event
}

func mention(title, user string) contract.Envelope {
	return testhost.Envelope("task.changed", "1", contract.NotificationEventPayload{
		Recipients: []contract.Recipient{{UserID: user, Reason: "mentioned"}}, Data: map[string]any{"title": title},
	})
}

func numbered(prefix string, n int) []string {
	names := make([]string, n)
	for i := range names {
		names[i] = fmt.Sprintf("%s%04d", prefix, i)
	}
	return names
}

// jump sets the clock and drains.
func (r *rig) jump(to time.Time) {
	r.T.Helper()
	r.SetTime(to)
	r.Drain()
}

func (r *rig) pass(d time.Duration) {
	r.T.Helper()
	r.jump(r.Now().Add(d))
}

type settings = contract.SetPreferencesInput

func (r *rig) prefer(user string, s settings) {
	r.T.Helper()
	testhost.Call(r.Host, r.As(user), r.SetNotificationPreferences, s)
}

func choice(category, channel string, enabled bool) settings {
	return settings{Choices: []contract.Choice{{Category: category, Channel: channel, Enabled: enabled}}}
}

func digest(frequency contract.Frequency, at string) settings {
	return settings{Digests: []contract.Digest{{Category: "tasks", Frequency: frequency, At: at}}}
}

func quiet(from, to string) settings {
	return settings{QuietHours: &contract.QuietHours{From: from, To: to}}
}

func pause(until time.Time) settings { return settings{PausedUntil: new(until.Format(time.RFC3339))} }

func (r *rig) retract(taskID, user string) {
	r.T.Helper()
	testhost.Call(r.Host, r.System(), r.RetractNotifications, contract.RetractInput{SourceType: "task", SourceID: taskID, UserID: user})
}

func (r *rig) replay(in contract.ReplayInput) int {
	r.T.Helper()
	return testhost.Call(r.Host, r.System(), r.ReplayNotificationFailures, in).Messages
}

// delivery returns the trace of a user's email.
func (r *rig) delivery(eventID, user string) contract.DeliveryTrace {
	r.T.Helper()
	for _, d := range r.Trace(eventID, user).Recipients[0].Deliveries {
		if d.Channel == "email" {
			return d
		}
	}
	return contract.DeliveryTrace{}
}

// requireTrace checks a user's email against a summary such as "FAILED after 1: SEND_REJECTED".
func (r *rig) requireTrace(eventID, user, want string) contract.DeliveryTrace {
	r.T.Helper()
	d := r.delivery(eventID, user)
	if got := summary(d); got != want {
		r.T.Fatalf("the email of %s is %q, want %q: %+v", user, got, want, d)
	}
	return d
}

func summary(d contract.DeliveryTrace) string {
	return strings.TrimSuffix(fmt.Sprintf("%s after %d: %s", d.Status, d.Attempts, d.Code), ": ")
}

// requireSent checks, in any order, what the service has accepted since the last
// check. A message is spelt as by [spell].
func (r *rig) requireSent(s *service, want ...string) []channel.Message {
	r.T.Helper()
	messages := s.take()
	var got []string
	for _, m := range messages {
		got = append(got, spell(m))
	}
	slices.Sort(got)
	if !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		r.T.Fatalf("by %s these were sent: %.200q, want %.200q", r.Now().UTC().Format("Mon 15:04"), got, want)
	}
	return messages
}

// requireLeavesAt checks that no email leaves until a minute before due, and then these do.
func (r *rig) requireLeavesAt(due time.Time, want ...string) []channel.Message {
	r.T.Helper()
	r.jump(due.Add(-time.Minute))
	r.requireSent(r.email)
	r.jump(due.Add(time.Minute / 2))
	return r.requireSent(r.email, want...)
}

// spell gives "bob: first, second", with "acme/" ahead of it for a tenant.
func spell(m channel.Message) string {
	titles := make([]string, len(m.Items))
	for i, item := range m.Items {
		titles[i] = item.Title
	}
	return strings.TrimPrefix(m.TenantID+"/", "/") + strings.TrimSuffix(m.Address, "@example.com") + ": " + strings.Join(titles, ", ")
}

// receive fails the test instead of hanging.
func receive[T any](t *testing.T, c <-chan T) T {
	t.Helper()
	select {
	case v := <-c:
		return v
	case <-time.After(time.Minute):
		t.Fatal("gave up waiting")
		panic("unreachable")
	}
}
