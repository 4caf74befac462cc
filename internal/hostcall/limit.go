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
	all     places
	tenants map[string]*tenantLimit
}

// places are two semaphores of one size. A round on the slow path needs a place in late before it
// may wait for one in calls. So however many such rounds there are, a new round waits for one call at most.
type places struct{ late, calls chan struct{} }

func newPlaces(n int) places { return places{make(chan struct{}, n), make(chan struct{}, n)} }

type tenantLimit struct {
	places
	users int
}

// acquire waits for a place, and returns nil if ctx ends first.
func (l *limit) acquire(ctx context.Context, tenant string, late bool) (release func()) {
	t := l.use(tenant, +1)
	needed := []chan struct{}{t.calls, l.all.calls}
	if late {
		needed = []chan struct{}{t.late, l.all.late, t.calls, l.all.calls}
	}
	taken := 0
	free := func() {
		for _, semaphore := range needed[:taken] {
			<-semaphore
		}
		l.use(tenant, -1)
	}
	for ; taken < len(needed); taken++ {
		select {
		case needed[taken] <- struct{}{}:
		case <-ctx.Done():
			free()
			return nil
		}
	}
	hung := time.AfterFunc(hungAfter, free)
	return func() {
		if hung.Stop() {
			free()
		}
	}
}

// use counts who holds or waits for a tenant's places, and forgets a tenant that has nobody.
func (l *limit) use(tenant string, users int) *tenantLimit {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.tenants == nil {
		l.all, l.tenants = newPlaces(2*callsPerTenant), make(map[string]*tenantLimit)
	}
	t := l.tenants[tenant]
	if t == nil {
		t = &tenantLimit{places: newPlaces(callsPerTenant)}
		l.tenants[tenant] = t
	}
	if t.users += users; t.users == 0 {
		delete(l.tenants, tenant)
	}
	return t
}
