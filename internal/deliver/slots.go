package deliver

import (
	"context"
	"sync"
	"time"
)

// stalledAfter is how long a tenant at its share may finish nothing before claims pass it over.
const stalledAfter = time.Second

// slots is a channel's concurrency. A quarter of it is kept for tenants that
// have no send in flight, so that one whose endpoint hangs stops no other.
type slots struct {
	mu            sync.Mutex
	free, reserve int
	tenants       map[string]*tenantSlots
	freed         chan struct{} // closed at the next release, if somebody waits
}

type tenantSlots struct {
	held  int
	moved time.Time
}

func newSlots(concurrency int) *slots {
	return &slots{free: concurrency, reserve: (concurrency + 2) / 4, tenants: make(map[string]*tenantSlots)}
}

// allows is always true of a free slot in a host with one tenant, whose id is "".
func (s *slots) allows(tenant string) bool {
	return s.free > s.reserve || s.free > 0 && (tenant == "" || s.tenants[tenant] == nil)
}

// take waits for a slot that one of messages may have, and moves the first such
// to the front. It reports false if ctx ends first.
func (s *slots) take(ctx context.Context, messages []*message) bool {
	for ctx.Err() == nil {
		freed := s.tryTake(messages)
		if freed == nil {
			return true
		}
		select {
		case <-freed:
		case <-ctx.Done():
		}
	}
	return false
}

// tryTake returns nil if it took a slot, or else what to wait for.
func (s *slots) tryTake(messages []*message) <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	for i := 0; s.free > 0 && i < len(messages); i++ {
		m := messages[i]
		if !s.allows(m.TenantID) {
			continue
		}
		copy(messages[1:], messages[:i])
		messages[0] = m
		if s.tenants[m.TenantID] == nil {
			s.tenants[m.TenantID] = &tenantSlots{moved: time.Now()}
		}
		s.tenants[m.TenantID].held++
		s.free--
		return nil
	}
	if s.freed == nil {
		s.freed = make(chan struct{})
	}
	return s.freed
}

func (s *slots) release(tenant string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	t := s.tenants[tenant]
	if t.held, t.moved = t.held-1, time.Now(); t.held == 0 {
		delete(s.tenants, tenant)
	}
	if s.free++; s.freed != nil {
		close(s.freed)
		s.freed = nil
	}
}

// stalled returns the tenants whose messages could only wait. It is never nil, which SQL would take for unknown.
func (s *slots) stalled() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	tenants := []string{}
	for tenant, t := range s.tenants {
		if !s.allows(tenant) && time.Since(t.moved) > stalledAfter && tenant != "" {
			tenants = append(tenants, tenant)
		}
	}
	return tenants
}
