package main

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/contract"
)

var discard = channel.AdapterFunc(func(context.Context, channel.Message) error { return nil })

// outbox is an adapter that sends nothing, and keeps just enough to check what it was given.
type outbox struct {
	takes time.Duration
	items int // in each message

	mu          sync.Mutex
	owed        []int // messages, by user
	missing     int
	first, last time.Time
	fault       error
}

// newOutbox expects one message for each follower of each of so many events, which take turns among a's sources.
func newOutbox(a audience, events, items int, takes time.Duration) *outbox {
	o := &outbox{takes: takes, items: items, owed: make([]int, a.users), missing: events * a.each}
	for e := range events {
		for i := range a.each {
			o.owed[a.follower(e%a.sources, i)]++
		}
	}
	return o
}

// Send implements [channel.Adapter].
func (o *outbox) Send(_ context.Context, m channel.Message) error {
	started := time.Now()
	time.Sleep(o.takes)
	user, err := userNumber(m.UserID)

	o.mu.Lock()
	defer o.mu.Unlock()
	switch {
	case err != nil || o.owed[user] == 0:
		o.fault = fmt.Errorf("%s got a message too many", m.UserID)
	case m.Address != m.UserID+"@example.com" || len(m.Items) != o.items || m.Items[0].Title == "":
		o.fault = fmt.Errorf("%s got a wrong message, with %d items, at %q", m.UserID, len(m.Items), m.Address)
	default:
		o.owed[user]--
	}
	o.first, o.last = cmp.Or(o.first, started), time.Now()
	o.missing--
	return nil
}

// remaining returns how many messages have not come yet.
func (o *outbox) remaining() int {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.missing
}

// wait returns when as many messages have come as are owed, and fails if they stop coming.
func (o *outbox) wait(ctx context.Context) error {
	started := time.Now()
	return until(ctx, 50*time.Millisecond, func() (bool, error) {
		o.mu.Lock()
		defer o.mu.Unlock()
		if time.Since(cmp.Or(o.last, started)) > patience {
			return false, fmt.Errorf("%d messages never came", o.missing)
		}
		return o.missing <= 0, nil
	})
}

// span returns when the first send began and the last ended, once the system has stopped.
func (o *outbox) span() (first, last time.Time, err error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.first, o.last, o.fault
}

// newMailDatabase has a's users as contacts who all have the same preferences.
func newMailDatabase(ctx context.Context, tenant string, a audience, preferences contract.SetPreferencesInput) (*database, error) {
	db, err := newDatabase(ctx, seedFollowers(tenant, a), seedContacts(a.users))
	if err != nil {
		return nil, err
	}
	sys, err := newBelfry(db.pool, setup{adapter: discard, multiTenant: tenant != ""})
	if err == nil {
		_, err = sys.module.SetNotificationPreferences(as(ctx, tenant, userID(0)), db.pool, preferences)
	}
	if err := cmp.Or(err, db.exec(ctx, sharePreferences)); err != nil {
		db.drop(ctx)
		return nil, err
	}
	return db, nil
}

// wantsEmail is preferences that must be read, and that stop nothing.
var wantsEmail = contract.SetPreferencesInput{Choices: []contract.Choice{{Category: mailCategory, Channel: "email", Enabled: true}}}

// deliver stages events, and runs a variant until the outbox has all their messages.
// It returns their rate from the start, and from the first send.
func deliver(ctx context.Context, db *database, variant string, with setup, events int, takes time.Duration) (figures, error) {
	sent := newOutbox(everyday, events, 1, takes)
	with.adapter = sent
	return deliverTo(ctx, db, variant, with, events, sent)
}

// deliverTo is [deliver] through the adapter of with, which leads to sent.
func deliverTo(ctx context.Context, db *database, variant string, with setup, events int, sent *outbox) (figures, error) {
	return db.trial(ctx, variant, with, func(s *site) (figures, error) {
		if err := s.stage(ctx, newEvents(mailEvent, events, everyday.sources)); err != nil {
			return nil, err
		}
		started := time.Now()
		if err := s.running(ctx, sent.wait); err != nil {
			return nil, err
		}
		first, last, err := sent.span()
		messages := float64(events * everyday.each)
		return figures{
			"messages/s": messages / last.Sub(started).Seconds(), "messages/s while sending": messages / last.Sub(first).Seconds(),
		}, cmp.Or(err, s.checkInboxes(ctx))
	})
}
