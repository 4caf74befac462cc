package deliver

import (
	"cmp"
	"context"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/contract"
)

const (
	defaultConcurrency = 16
	// A worker claims ahead of its free senders as many messages as it has finished in the
	// last window, up to maxAhead. So a fast adapter gets large batches, and a slow one none ahead.
	window   = 50 * time.Millisecond
	maxAhead = 2000
)

// senders is a channel's concurrency and rate limit. A quarter of the senders is kept
// for tenants that have no send in flight, so that one whose endpoint hangs stops no other.
type senders struct {
	limiter *rate.Limiter

	mu            sync.Mutex
	free, reserve int
	tenants       map[string]*tenantSends
	addresses     map[busyAddress]int // sends in flight
	expected      int                 // claimed messages that will soon want a sender
	changed       chan struct{}       // closed at the next change, if somebody waits

	windowStart                 time.Time
	finishedNow, finishedBefore int // in this window, and in the one before
}

type tenantSends struct {
	inFlight int
	movedAt  time.Time
}

type busyAddress struct {
	tenant string
	key    int64
}

func newSenders(limits channel.Limits) *senders {
	concurrency := cmp.Or(limits.Concurrency, defaultConcurrency)
	return &senders{
		// The burst makes up for timers, which cannot space sends by less than a few milliseconds.
		limiter: rate.NewLimiter(cmp.Or(rate.Limit(limits.PerSecond), rate.Inf), 1+int(limits.PerSecond/200)),
		free:    concurrency, reserve: (concurrency + 2) / 4,
		tenants: make(map[string]*tenantSends), addresses: make(map[busyAddress]int),
	}
}

// waitUntil returns true once ready, which runs under the lock, does. It returns false if ctx ends first.
func (s *senders) waitUntil(ctx context.Context, ready func() bool) bool {
	for ctx.Err() == nil {
		s.mu.Lock()
		if ready() {
			s.mu.Unlock()
			return true
		}
		if s.changed == nil {
			s.changed = make(chan struct{})
		}
		changed := s.changed
		s.mu.Unlock()

		var nextToken <-chan time.Time
		if limit := s.limiter.Limit(); limit != rate.Inf {
			nextToken = time.After(min(max(time.Duration((1-s.limiter.Tokens())/float64(limit)*float64(time.Second)), time.Millisecond), window))
		}
		select {
		case <-changed:
		case <-nextToken:
		case <-ctx.Done():
		}
	}
	return false
}

// unlock wakes all who wait.
func (s *senders) unlock() {
	if s.changed != nil {
		close(s.changed)
		s.changed = nil
	}
	s.mu.Unlock()
}

// waitForRoom returns how many messages are worth claiming, or 0 if ctx ends first.
func (s *senders) waitForRoom(ctx context.Context) (room int) {
	if !s.waitUntil(ctx, func() bool {
		s.turnWindow()
		ahead := min(max(s.finishedNow, s.finishedBefore), maxAhead)
		room = s.free + ahead
		if limit := s.limiter.Limit(); limit != rate.Inf {
			room = min(room, int(s.limiter.Tokens()+float64(limit)*2*window.Seconds()))
		}
		room -= s.expected
		return room > 0 && (room >= ahead/2 || s.expected == 0) // many small claims would cost more than they gain
	}) {
		return 0
	}
	return room
}

func (s *senders) turnWindow() {
	if age := time.Since(s.windowStart); age > 2*window {
		s.windowStart, s.finishedNow, s.finishedBefore = time.Now(), 0, 0
	} else if age > window {
		s.windowStart, s.finishedNow, s.finishedBefore = time.Now(), 0, s.finishedNow
	}
}

func (s *senders) expect(messages []*message) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, m := range messages {
		m.expected = true
	}
	s.expected += len(messages)
}

func (s *senders) stopExpecting(messages ...*message) {
	s.mu.Lock()
	defer s.unlock()
	for _, m := range messages {
		s.forget(m)
	}
}

func (s *senders) forget(m *message) {
	if m.expected {
		m.expected = false
		s.expected--
	}
}

// finished counts toward the next claim a message that was not simply put back.
func (s *senders) finished(o *outcome) {
	s.mu.Lock()
	defer s.unlock()
	s.forget(o.message)
	if s.turnWindow(); o.status != contract.DeliveryPending || o.waitsFor != "" {
		s.finishedNow++
	}
}

// mayHaveOne is always true of a free sender in a host with one tenant, whose id is "".
func (s *senders) mayHaveOne(tenant string) bool {
	return s.free > s.reserve || s.free > 0 && (tenant == "" || s.tenants[tenant] == nil)
}

func (s *senders) mayStart(m *message) bool {
	return s.mayHaveOne(m.TenantID) && (!m.oneAtATime || s.addresses[busyAddress{m.TenantID, m.addressKey}] == 0)
}

// waitForOne waits until one of messages may start, and moves the first such to the front.
// It reports false if ctx ends first.
func (s *senders) waitForOne(ctx context.Context, messages []*message) bool {
	return s.waitUntil(ctx, func() bool {
		if s.free == 0 || s.limiter.Limit() != rate.Inf && s.limiter.Tokens() < 1 {
			return false
		}
		for i, m := range messages {
			if s.mayStart(m) {
				copy(messages[1:], messages[:i])
				messages[0] = m
				return true
			}
		}
		return false
	})
}

// take gives a message a sender, unless another has just taken the last.
func (s *senders) take(m *message) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.mayStart(m) || !s.limiter.Allow() {
		return false
	}
	if s.tenants[m.TenantID] == nil {
		s.tenants[m.TenantID] = &tenantSends{movedAt: time.Now()}
	}
	s.tenants[m.TenantID].inFlight++
	s.addresses[busyAddress{m.TenantID, m.addressKey}]++
	s.free--
	s.forget(m)
	return true
}

func (s *senders) release(m *message) {
	s.mu.Lock()
	defer s.unlock()
	t, address := s.tenants[m.TenantID], busyAddress{m.TenantID, m.addressKey}
	if t.inFlight, t.movedAt = t.inFlight-1, time.Now(); t.inFlight == 0 {
		delete(s.tenants, m.TenantID)
	}
	if s.addresses[address]--; s.addresses[address] == 0 {
		delete(s.addresses, address)
	}
	s.free++
}

func (s *senders) idle() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.free
}

// isStalled reports whether a tenant has all the senders that it may, and none has finished lately.
func (s *senders) isStalled(tenant string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	t := s.tenants[tenant]
	return tenant != "" && t != nil && !s.mayHaveOne(tenant) && time.Since(t.movedAt) > 2*window
}
