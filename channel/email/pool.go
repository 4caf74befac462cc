package email

import (
	"slices"
	"sync"
	"time"
)

const (
	maxIdle     = 64
	maxIdleTime = time.Minute
	quitTimeout = time.Second
)

// pool keeps idle connections, oldest first. It runs no goroutine: each put
// clears out what has grown old.
type pool struct {
	mu     sync.Mutex
	conns  []*conn
	closed bool
}

// take returns the newest connection that was opened with login, or nil. So one
// tenant never sends under another's login, and a new password takes effect at once.
func (p *pool) take(login Credentials) *conn {
	p.mu.Lock()
	defer p.mu.Unlock()
	for i, c := range slices.Backward(p.conns) {
		if c.login == login && !c.stale() {
			p.conns = slices.Delete(p.conns, i, i+1)
			return c
		}
	}
	return nil
}

func (p *pool) put(c *conn) {
	p.mu.Lock()
	c.idleSince = time.Now()
	p.conns = append(p.conns, c)
	p.trimAndUnlock()
}

func (p *pool) close() {
	p.mu.Lock()
	p.closed = true
	p.trimAndUnlock()
}

// trimAndUnlock ends the connections that are not worth keeping, outside the lock.
func (p *pool) trimAndUnlock() {
	var surplus []*conn
	for len(p.conns) > 0 && (p.closed || len(p.conns) > maxIdle || p.conns[0].stale()) {
		surplus, p.conns = append(surplus, p.conns[0]), p.conns[1:]
	}
	p.mu.Unlock()

	deadline := time.Now().Add(quitTimeout)
	for _, c := range surplus {
		c.quit(deadline)
	}
}

func (c *conn) stale() bool { return time.Since(c.idleSince) > maxIdleTime }
