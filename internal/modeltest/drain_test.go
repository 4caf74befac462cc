package modeltest

import (
	"slices"
	"time"

	"github.com/belfry/belfry/contract"
)

// drain is one call of Drain. A process has one at a time.
type drain struct {
	process *process
	// began is the state at its start, and beganAt the time.
	began   int
	beganAt time.Time
	done    chan struct{}
	err     error
	// ended is set once the test has seen it end.
	ended bool
	// alone is set if it began and ended in one step, with no other drain running.
	alone bool
	// lostLeases is set if the clock jumped while it ran, so that others may repeat its work.
	lostLeases bool

	holding chan *send
	held    *send

	// The service's lock guards these.
	hold       hold
	senderFree map[string]int // by channel, the state in which its only sender last became free
}

// hold picks the send that a drain keeps in flight. The zero value picks none.
type hold struct {
	channel string
	// after lets so many pass first. A process claims ahead of its senders only once some sends have ended.
	after int
}

func (r *run) hasDrains() bool { return len(r.drains) > 0 }

func (r *run) hasHeldSend() bool {
	return slices.ContainsFunc(r.drains, func(d *drain) bool { return d.held != nil })
}

// startDrain returns nil if the process is busy.
func (r *run) startDrain(p *process, h hold) *drain {
	if slices.ContainsFunc(r.drains, func(d *drain) bool { return d.process == p }) {
		return nil
	}
	d := &drain{
		process: p, began: r.world.latest(), beganAt: r.clock.now(), done: make(chan struct{}),
		holding: make(chan *send, 1), hold: h, senderFree: map[string]int{},
	}
	r.service.mu.Lock()
	r.service.drains[p] = d
	r.service.mu.Unlock()
	r.drains = append(r.drains, d)
	r.logf("%s starts to drain", p.name)
	r.goroutines.Go(func() {
		defer close(d.done)
		d.err = p.Drain(r.t.Context())
	})
	return d
}

// awaitDrain returns when the drain has ended, or has a send held.
func (r *run) awaitDrain(d *drain) {
	select {
	case <-d.done:
	case d.held = <-d.holding:
		item := d.held.Items[0]
		r.logf("its send of event %s to %v is held", item.EventID, d.held.address())
		r.focus.tenant, r.focus.task = d.held.TenantID, item.SourceID
		if d.held.UserID != "" {
			r.focus.user = d.held.UserID
		}
	case <-time.After(patience):
		var waits []string
		r.must(r.pool.QueryRow(r.t.Context(), `SELECT array(SELECT split_part(query, E'\n', 1) FROM pg_stat_activity
			WHERE datname = current_database() AND wait_event_type = 'Lock')`).Scan(&waits))
		r.failf(isolation, "%s does not finish its drain; these wait for a lock: %q", d.process.name, waits)
	}
}

func (r *run) drain() { r.drainWith(pick(r, r.current, r.current, r.narrow, r.older, r.older)) }

func (r *run) drainWith(p *process) {
	if d := r.startDrain(p, hold{}); d != nil {
		d.alone = len(r.drains) == 1
		r.awaitDrain(d)
	}
}

// drainInBackground races the next steps.
func (r *run) drainInBackground() { r.startDrain(pick(r, r.current, r.older), hold{}) }

func (r *run) holdSend() {
	if d := r.startDrain(pick(r, r.narrow, r.narrow, r.current), hold{channel: pick(r, email, email, email, push, chat)}); d != nil {
		r.awaitDrain(d)
	}
}

func (r *run) finishDrain() { r.finish(pick(r, r.drains...)) }

func (r *run) finish(d *drain) {
	if d.held != nil {
		d.held.reply = pick(r, accept, accept, unavailable, slowDown, reject, reject, gone)
		r.logf("the send that %s holds gets %q", d.process.name, d.held.reply)
		r.sends = append(r.sends, d.held)
		d.held.release <- d.held.reply
		d.held = nil
	}
	r.awaitDrain(d)
}

// collectDrains notes which drains have ended, and then what was sent, so that an ended drain has no send unseen.
func (r *run) collectDrains() {
	for _, d := range r.drains {
		select {
		case <-d.done:
			if d.ended = true; d.err != nil {
				r.failf(isolation, "%s failed to drain: %v", d.process.name, d.err)
			}
			r.logf("%s has drained", d.process.name)
		default:
		}
	}
	r.sends = append(r.sends, r.service.take()...)
}

func (r *run) forgetDrains() {
	r.drains, r.sends = slices.DeleteFunc(r.drains, func(d *drain) bool { return d.ended }), nil
}

// readable returns the states that this step's drains can have read, or the latest if there is no drain.
func (r *run) readable(notBefore int) span {
	first := r.world.latest()
	for _, d := range r.drains {
		first = min(first, d.began)
	}
	return r.world.since(max(first, notBefore))
}

func (r *run) replay() {
	r.replayIn(r.target().tenant, pick(r, contract.ReplayInput{}, contract.ReplayInput{}, contract.ReplayInput{Channel: email}))
}

func (r *run) replayIn(tenant string, in contract.ReplayInput) {
	r.logf("an operator of %s replays %+v", tenant, ask(r, r.asSystem(tenant), r.current.ReplayNotificationFailures, in))
}
