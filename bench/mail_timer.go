package main

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/contract"
)

// unfollowedSource is the first source that nobody follows, in any case.
const unfollowedSource = 2_000_000

// mailTimer is an adapter that times the messages of one event type, from the commit to the
// start of the send. It passes all others on. Each has a source of its own, by which it is known.
type mailTimer struct {
	eventType string
	others    channel.Adapter

	mu              sync.Mutex
	committed, sent map[string]time.Time
}

func newMailTimer(eventType string, others channel.Adapter) *mailTimer {
	return &mailTimer{eventType: eventType, others: others, committed: make(map[string]time.Time), sent: make(map[string]time.Time)}
}

// Send implements [channel.Adapter].
func (t *mailTimer) Send(ctx context.Context, m channel.Message) error {
	if m.Items[0].EventType != t.eventType {
		return t.others.Send(ctx, m)
	}
	t.note(t.sent, m.Items[0].SourceID)
	return nil
}

// emit commits an event for one user. Calls must not overlap.
func (t *mailTimer) emit(ctx context.Context, s *site) error {
	e := newEvent(t.eventType, unfollowedSource+len(t.committed))
	e.Payload.Recipients = []contract.Recipient{{UserID: userID(len(t.committed))}}
	defer t.note(t.committed, e.SourceID)
	return s.commit(ctx, e, 0)
}

func (t *mailTimer) note(times map[string]time.Time, sourceID string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	times[sourceID] = time.Now()
}

// wait returns when every event has had its message.
func (t *mailTimer) wait(ctx context.Context) error {
	started := time.Now()
	return until(ctx, 50*time.Millisecond, func() (bool, error) {
		t.mu.Lock()
		defer t.mu.Unlock()
		missing := len(t.committed) - len(t.sent)
		if missing > 0 && time.Since(started) > patience {
			return false, fmt.Errorf("%d messages of %s never came", missing, t.eventType)
		}
		return missing <= 0, nil
	})
}

// slowest returns the longest time in seconds, once the system has stopped.
func (t *mailTimer) slowest() (slowest float64) {
	for sourceID, committed := range t.committed {
		slowest = max(slowest, t.sent[sourceID].Sub(committed).Seconds())
	}
	return slowest
}
