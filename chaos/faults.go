package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"syscall"
	"time"

	"github.com/belfry/belfry/internal/queue"
)

type faultKind string

const (
	kill faultKind = "kill -9"
	// freeze stops a worker until its leases have run out in real time.
	freeze faultKind = "SIGSTOP past a lease"
	// pause stops it briefly, and moves the clock past its leases unless a freeze is on.
	pause        faultKind = "brief SIGSTOP"
	cut          faultKind = "cut"
	dropRequests faultKind = "lost requests"
	dropReplies  faultKind = "lost replies"
	restart      faultKind = "PostgreSQL restart"
	crash        faultKind = "PostgreSQL crash"
)

// deck is dealt again and again, so that a short run meets every kind too.
var deck = []faultKind{kill, kill, kill, pause, pause, pause, cut, cut, dropRequests, dropReplies, dropReplies, restart, crash}

const (
	freezeEvery = 70 // faults
	freezeFor   = queue.Lease + 5*time.Second
	// emittersNode is the node of a network fault that strikes the emitters.
	emittersNode = -1
)

type fault struct {
	kind      faultKind
	node      int
	at, lasts time.Duration
}

// planFaults spreads faults over span. They overlap, though not on one node.
func planFaults(seed uint64, count, workers int, span time.Duration) []fault {
	r := rand.New(rand.NewPCG(seed, ^uint64(0)))
	var hand []int
	var frozen fault
	faults := make([]fault, count)
	for i := range faults {
		if len(hand) == 0 {
			hand = r.Perm(len(deck))
		}
		f := fault{
			kind: deck[hand[0]], node: r.IntN(workers),
			at:    time.Duration((float64(i) + 1 + r.Float64()) / float64(count+1) * float64(span)),
			lasts: 200*time.Millisecond + time.Duration(r.Int64N(int64(2*time.Second))),
		}
		if f.node == frozen.node && f.at < frozen.at+frozen.lasts {
			f.node = (f.node + 1) % workers
		}
		switch {
		case i%freezeEvery == count*3/4%freezeEvery: // late in a short run, since the clock cannot jump meanwhile
			f.kind, f.lasts = freeze, freezeFor
			faults[i], frozen = f, f
			continue
		case f.kind == pause:
			f.lasts += time.Second // for another worker to take over
		case (f.kind == cut || f.kind == dropReplies) && r.IntN(3) == 0:
			f.node = emittersNode
		}
		faults[i], hand = f, hand[1:]
	}
	return faults
}

func tally(faults []fault) string {
	counts := make(map[faultKind]int)
	for _, f := range faults {
		counts[f.kind]++
	}
	var parts []string
	for _, kind := range append([]faultKind{freeze}, deck...) {
		if counts[kind] > 0 {
			parts = append(parts, fmt.Sprintf("%d × %s", counts[kind], kind))
			delete(counts, kind)
		}
	}
	return strings.Join(parts, ", ")
}

// strike does the harm, waits, and mends it.
func (s *stage) strike(ctx context.Context, f fault) error {
	if f.kind == restart || f.kind == crash {
		s.restarting.Lock()
		defer s.restarting.Unlock()
		if f.kind == crash {
			return s.postgres.Crash(ctx)
		}
		return s.postgres.Restart(ctx)
	}

	n := s.front
	if f.node != emittersNode {
		n = s.workers[f.node]
	}
	n.Lock()
	defer n.Unlock()
	var err error
	switch f.kind {
	case kill:
		err = n.end(syscall.SIGKILL)
		queue.Sleep(ctx, f.lasts)
		return errors.Join(err, s.startWorker(n))
	case cut:
		n.proxy.Close()
		queue.Sleep(ctx, f.lasts)
		return n.proxy.Reopen(ctx)
	case dropRequests:
		err = n.proxy.DropRequests()
		defer n.proxy.Mend(ctx)
	case dropReplies:
		err = n.proxy.DropReplies()
		defer n.proxy.Mend(ctx)
	case freeze:
		s.realTime.RLock()
		defer s.realTime.RUnlock()
		n.process.Signal(syscall.SIGSTOP)
		defer n.process.Signal(syscall.SIGCONT)
	case pause:
		n.process.Signal(syscall.SIGSTOP)
		defer n.process.Signal(syscall.SIGCONT)
		if s.realTime.TryLock() {
			err = s.jump(ctx, queue.Lease+time.Second)
			s.realTime.Unlock()
		}
	}
	queue.Sleep(ctx, f.lasts)
	return err
}
