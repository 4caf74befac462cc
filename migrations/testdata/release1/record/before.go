package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/migrations/testdata/release1/app"
)

const (
	day = 24 * time.Hour
	// Release 1 reaches 400 users of each event in a batch of 200.
	crowd, batch = 450, 200
)

func before(pool *pgxpool.Pool) {
	inFlight := make(chan struct{})
	d := newDriver(must(app.New(pool, func(c *belfry.Config) {
		for name, adapter := range c.Channels {
			c.Channels[name] = unreliable(adapter, inFlight)
		}
		access := c.Access
		c.Access = func(ctx context.Context, source contract.Source, userIDs []string) ([]string, error) {
			if source.ID == "access failed" {
				return nil, errors.New("the permissions are out of reach")
			}
			return access(ctx, source, userIDs)
		}
	})))
	check(d.Migrate(ctx))
	d.longAgo()
	d.inboxes()
	d.choices()
	d.waiting()
	d.retries()
	sent := d.TakeSent()
	fmt.Println(sent[slices.IndexFunc(sent, func(m channel.Message) bool { return m.UserID == "leaver" })].UnsubscribeURL)

	check(d.SetClock(ctx, crash.Add(-10*time.Second)))
	d.interruptSends(inFlight)
	d.interruptDispatch()
	d.log(event("task", "never claimed", "bob"), event("task", "cancelled unclaimed", "bob"), event("task", "retracted unclaimed", "bob", "cleo"))
	d.cancel("cancelled unclaimed")
	d.retract("retracted unclaimed", "bob")
}

// unreliable fails as the address's name says.
func unreliable(next channel.Adapter, inFlight chan<- struct{}) channel.AdapterFunc {
	failedOnce := false
	return func(ctx context.Context, m channel.Message) error {
		switch name, _, _ := strings.Cut(m.Address, "@"); {
		case name == "rejected":
			return channel.Permanent(errors.New("no such mailbox"))
		case name == "limited":
			return channel.RetryAfter(errors.New("too many requests"), time.Hour)
		case strings.HasPrefix(name, "refused"):
			return errors.New("connection refused")
		case name == "flaky" && !failedOnce:
			failedOnce = true
			return errors.New("connection reset")
		case name == "hanging":
			inFlight <- struct{}{}
			select {}
		}
		return next.Send(ctx, m)
	}
}

func withDestination(e contract.Envelope, channelName, address string) contract.Envelope {
	e.Destinations = []contract.Destination{{Channel: channelName, Address: address}}
	return e
}

func reminder(title string, offset time.Duration, users ...string) contract.Envelope {
	e := event("task", title, users...)
	e.NotBefore = crash.Add(offset)
	return e
}

func (d driver) pause(user string) {
	until := crash.Add(time.Hour).Format(time.RFC3339)
	d.call(user, "setNotificationPreferences", contract.SetPreferencesInput{PausedUntil: &until})
}

// longAgo leaves failures, and a message that has waited for longer than retries last.
func (d driver) longAgo() {
	d.drainAt(-5 * day)
	d.pause("paused")
	broken := event("task", "broken")
	broken.Payload = []byte(`{"recipients":[{"userId":"bob"}]}`)
	d.log(broken, event("unknown", "unknown type", "bob"), event("task", "paused", "paused"), event("security", "passes a pause", "paused"),
		event("task", "rejected", "rejected"), event("security", "rejected and cancelled", "rejected"), event("task", "second try", "flaky"),
		withDestination(event("task", "unknown channel"), "pager", "ops"))
	check(d.Drain(ctx))
	d.cancel("rejected and cancelled")
	d.drainAt(-5*day + time.Minute)
}

func (d driver) inboxes() {
	d.drainAt(-time.Hour)
	for _, title := range []string{"unseen", "seen", "read", "archived", "snoozed", "retracted"} {
		d.log(event("news", title, "bob", "cleo"))
	}
	d.in("globex").log(event("task", "another tenant’s \"task\"\\", "bob"))
	d.log(withDestination(event("task", "sent", "bob", "leaver", "outsider", "unlisted", "ada"), "chat", "team"))
	check(d.Drain(ctx))
	d.mark("bob", "seen", contract.MarkSeen)
	d.mark("bob", "read", contract.MarkRead)
	d.mark("bob", "archived", contract.MarkArchived)
	d.call("bob", "snoozeNotification", contract.SnoozeInput{ID: d.item("bob", "snoozed"), Until: crash.Add(time.Hour)})
	d.retract("retracted", "bob")
}

func (d driver) choices() {
	for user, in := range map[string]contract.SetPreferencesInput{
		"no-email": {Choices: []contract.Choice{{Category: "*", Channel: "email"}}},
		"no-inbox": {Choices: []contract.Choice{{Category: "task", Channel: "inbox"}}},
		"daily":    {TimeZone: "Europe/Zurich", Digests: []contract.Digest{{Category: "task", Frequency: contract.FrequencyDaily, At: "07:30"}}},
		"quiet":    {QuietHours: &contract.QuietHours{From: "10:00", To: "13:00"}},
	} {
		d.call(user, "setNotificationPreferences", in)
	}
	d.call("", "addNotificationSubscriptions", contract.AddSubscriptionsInput{Subscriptions: []contract.SubscriptionKey{
		{UserID: "follower", SourceType: "task", SourceID: "followed"}, {UserID: "muter", SourceType: "task", SourceID: "followed"},
	}})
	d.call("muter", "muteNotificationSource", contract.MuteInput{SourceType: "task", SourceID: "followed", Muted: true})
	d.log(event("task", "followed", "no-email", "no-inbox", "daily", "quiet"))
	check(d.Drain(ctx))
}

func (d driver) waiting() {
	d.drainAt(-10 * time.Minute)
	d.log(event("digest", "digest 1", "cleo"), event("digest", "digest 2", "cleo"), event("digest", "cancelled in a digest", "cleo"),
		event("digest", "retracted later", "cleo"), event("delayed", "delayed", "bob", "cleo"), event("alert", "first alert", "bob", "cleo"),
		reminder("reminder", time.Hour, "bob", "cleo"), reminder("cancelled reminder", time.Hour, "bob"),
		reminder("cancelled later", time.Hour, "bob"), reminder("half-retracted reminder", time.Hour, "bob", "cleo"))
	check(d.Drain(ctx))
	d.log(event("alert", "throttled", "bob"))
	check(d.Drain(ctx))
	d.mark("cleo", "delayed", contract.MarkRead)
	d.cancel("cancelled in a digest")
	d.cancel("cancelled reminder")
	d.retract("half-retracted reminder", "bob")
}

func (d driver) retries() {
	d.drainAt(-3 * time.Minute)
	d.call("refused", "setNotificationPreferences", contract.SetPreferencesInput{Choices: []contract.Choice{{Category: "news", Channel: "email", Enabled: true}}})
	d.log(event("task", "retried", "refused", "refused-then-paused", "limited"), event("news", "cancelled retry", "refused"), withDestination(event("task", "retried post"), "chat", "refused"))
	d.pause("refused-required")
	d.call("refused-required", "setNotificationPreferences", contract.SetPreferencesInput{Choices: []contract.Choice{{Category: "*", Channel: "email"}}})
	d.log(event("task", "access failed", "bob"), event("security", "required retry", "refused-required"))
	check(d.Drain(ctx))
	d.pause("refused-then-paused")
	d.drainAt(-time.Minute)
	d.drainAt(-15 * time.Second)
	d.cancel("cancelled retry")
}

// interruptSends leaves messages in the adapter's hands, a digest among them.
func (d driver) interruptSends(inFlight <-chan struct{}) {
	// The digest's window opened an hour ago.
	check(d.SetClock(ctx, crash.Add(-time.Hour-time.Minute)))
	d.log(event("digest", "digest in flight 1", "hanging"), event("digest", "digest in flight 2", "hanging"))
	check(d.Drain(ctx))
	check(d.SetClock(ctx, crash.Add(-10*time.Second)))
	d.log(event("task", "in flight", "hanging"), event("task", "cancelled in flight", "hanging"), event("task", "retracted in flight", "hanging"))
	go d.Drain(ctx)
	for range 4 {
		<-inFlight
	}
	d.cancel("cancelled in flight")
	d.retract("retracted in flight", "")
}

// interruptDispatch leaves two events that have reached only the first part of their
// audience, and deliveries that no sender has claimed.
func (d driver) interruptDispatch() {
	var follows contract.AddSubscriptionsInput
	var members []string
	for n := range crowd {
		members = append(members, member(n))
		follows.Subscriptions = append(follows.Subscriptions, contract.SubscriptionKey{UserID: member(n), SourceType: "task", SourceID: "crowd"})
	}
	d.call("", "addNotificationSubscriptions", follows)
	for _, user := range []string{member(0), member(crowd - 1)} {
		d.call(user, "setNotificationPreferences", contract.SetPreferencesInput{Choices: []contract.Choice{{Category: "news", Channel: "email", Enabled: true}}})
	}
	events := []contract.Envelope{withDestination(event("news", "crowd"), "chat", "everyone"), event("news", "cancelled halfway", members...)}
	for len(events) < batch {
		events = append(events, event("news", fmt.Sprint("filler ", len(events))))
	}
	d.log(events...)

	secondPart := make(chan struct{})
	dispatcher := must(app.New(d.Pool, func(c *belfry.Config) {
		c.Access = func(_ context.Context, _ contract.Source, userIDs []string) ([]string, error) {
			if slices.Contains(userIDs, member(crowd-1)) {
				secondPart <- struct{}{}
				select {}
			}
			return userIDs, nil
		}
	}))
	go dispatcher.Drain(ctx)
	<-secondPart
	d.cancel("cancelled halfway")
}

func member(n int) string { return fmt.Sprintf("member%03d", n) }
