package hostcall

import (
	"context"
	"sync"
	"time"
)

const (
	// callsPerTenant keeps slow callbacks from putting a long queue in front of the host's own
	// queries. A process makes twice as many in all, so one tenant's cannot stop another's.
	callsPerTenant = 16
	// hungAfter is when a call stops counting, so that calls that hang do not stop those that would not.
	hungAfter = time.Second
)

// limit bounds the questions in flight. Waiters are served in order, and a round waits
// for one call at a time, so a short round does not wait for all of a long one.
type limit struct {
	mu      sync.Mutex
	all     chan struct{}
	tenants map[string]*tenantLimit
}

type tenantLimit struct {
	calls chan struct{}
	users int
}

// acquire waits for a place, and returns nil if ctx ends first.
func (l *limit) acquire(ctx context.Context, tenant string) (release func()) {
	t := l.use(tenant, +1)
	select {
	case t.calls <- struct{}{}:
		select {
		case l.all <- struct{}{}:
			free := func() { <-l.all; <-t.calls; l.use(tenant, -1) }
			hung := time.AfterFunc(hungAfter, free)
			return func() {
				if hung.Stop() {
					free()
				}
			}
		case <-ctx.Done():
			<-t.calls
		}
	case <-ctx.Done():
	}
	l.use(tenant, -1)
	return nil
}

// use counts who holds or waits for a tenant's places, and forgets a tenant that has nobody.
func (l *limit) use(tenant string, users int) *tenantLimit {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.all == nil {
		l.all, l.tenants = make(chan struct{}, 2*callsPerTenant), make(map[string]*tenantLimit)
	}
	t := l.tenants[tenant]
	if t == nil {
		t = &tenantLimit{calls: make(chan struct{}, callsPerTenant)}
		l.tenants[tenant] = t
	}
	if t.users += users; t.users == 0 {
		delete(l.tenants, tenant)
	}
	return t
}
