package main

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/contract"
)

const digestItems = 20

// digestsCase runs once: it is long, and two of its figures are the worst that it saw.
func digestsCase(ctx context.Context, b *bench) error {
	// Each user follows one source, which has had an event for each item.
	users := b.size(100_000)
	teams := audience{sources: users / 100, each: 100, users: users}
	db, err := newMailDatabase(ctx, teams, contract.SetPreferencesInput{
		Digests: []contract.Digest{{Category: mailCategory, Frequency: contract.FrequencyDaily}},
	})
	if err != nil {
		return err
	}
	defer db.drop(ctx)
	if err := cmp.Or(db.exec(ctx, seedDispatched(mailEvent, teams.sources*digestItems, teams.sources), backdateDigests, seedDigests), db.settle(ctx)); err != nil {
		return err
	}
	b.progress("%s deliveries are due", count(users*digestItems))

	digests := newOutbox(teams, teams.sources, digestItems, 0)
	urgent := urgentMail{committed: make(map[string]time.Time), sent: make(map[string]time.Time)}
	s, err := db.open(ctx, belfryVariant, setup{adapter: channel.AdapterFunc(func(ctx context.Context, m channel.Message) error {
		if m.Items[0].EventType == urgentEvent {
			urgent.note(urgent.sent, m.Items[0].SourceID)
			return nil
		}
		return digests.Send(ctx, m)
	})})
	if err != nil {
		return err
	}
	defer s.close()

	started := time.Now()
	peak, err := peakMemory(ctx, func() error {
		return s.running(ctx, func(ctx context.Context) error {
			err := meanwhile(ctx, 250*time.Millisecond, func() error { return urgent.emit(ctx, s, teams.sources) }, func() error { return digests.wait(ctx) })
			return cmp.Or(err, until(ctx, 50*time.Millisecond, urgent.allSent))
		})
	})
	_, last, fault := digests.span()
	if err := cmp.Or(err, fault); err != nil {
		return err
	}
	b.report("time to send "+count(users)+" digests of 20 items", seconds, belfryAlone(last.Sub(started).Seconds()))
	b.report("peak memory meanwhile", byteSize, belfryAlone(peak), atMost(200e6))
	b.report("slowest message that is due at once, meanwhile", seconds, belfryAlone(slices.Max(urgent.delays())), atMost(2))
	return nil
}

// urgentMail times messages that are due at once. Each has a source of its own, by which it is known.
type urgentMail struct {
	mu              sync.Mutex
	committed, sent map[string]time.Time
}

func (u *urgentMail) emit(ctx context.Context, s *site, firstUnfollowed int) error {
	e := newEvent(urgentEvent, firstUnfollowed+len(u.committed))
	e.Payload.Recipients = []contract.Recipient{{UserID: userID(len(u.committed))}}
	defer u.note(u.committed, e.SourceID)
	return s.commit(ctx, e, 0)
}

func (u *urgentMail) note(times map[string]time.Time, sourceID string) {
	u.mu.Lock()
	defer u.mu.Unlock()
	times[sourceID] = time.Now()
}

func (u *urgentMail) allSent() (bool, error) {
	u.mu.Lock()
	defer u.mu.Unlock()
	return len(u.sent) >= len(u.committed), nil
}

func (u *urgentMail) delays() (delays []float64) {
	for sourceID, committed := range u.committed {
		delays = append(delays, u.sent[sourceID].Sub(committed).Seconds())
	}
	return delays
}
