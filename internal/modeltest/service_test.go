package modeltest

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/belfry/belfry/channel"
)

// reply is what the outside service says to a message.
type reply string

const (
	accept      reply = "accepted"
	unavailable reply = "unavailable"
	slowDown    reply = "slow down"
	reject      reply = "rejected"
	gone        reply = "gone"
)

func (r reply) err() error {
	err := errors.New(string(r))
	switch r {
	case accept:
		return nil
	case slowDown:
		return channel.RetryAfter(err, 10*time.Minute)
	case reject:
		return channel.Permanent(err)
	case gone:
		return channel.Gone(err)
	default:
		return err
	}
}

// lane is a channel of one tenant.
type lane struct{ tenant, channel string }

type address struct {
	lane
	to string
}

// send is one call of an adapter.
type send struct {
	channel.Message
	drain *drain
	// senderFree is a state from before a sender was free for it.
	senderFree int
	// began is the latest state at the call.
	began int
	// reply is empty while the send is held. Only the test's goroutine changes it.
	reply reply
	// release is set if the send is held.
	release chan reply
}

func (s *send) address() address { return address{lane{s.TenantID, s.Channel}, s.Address} }

// outage fails the next few sends to an address, or with no address to a whole lane.
type outage struct {
	reply reply
	sends int
}

// service is the outside world.
type service struct {
	world *world

	mu      sync.Mutex
	outages map[address]outage
	drains  map[*process]*drain
	sends   []*send
	// gonePhones holds the pushes that got the reply gone, until the model has seen what came of them.
	gonePhones []*send

	// Only the test's goroutine uses these.
	failedAt map[address]time.Time
	failing  map[lane]map[string]bool // the addresses that have failed since the last success
	wasGone  map[address]bool
	owners   map[string]address // by message id
}

func newService(w *world) *service {
	return &service{
		world: w, outages: map[address]outage{}, drains: map[*process]*drain{}, failedAt: map[address]time.Time{},
		failing: map[lane]map[string]bool{}, wasGone: map[address]bool{}, owners: map[string]address{},
	}
}

func (s *service) adapter(p *process) channel.Adapter {
	return channel.AdapterFunc(func(ctx context.Context, m channel.Message) error {
		call, reply := s.receive(p, m)
		if call.release != nil {
			call.drain.holding <- call
			select {
			case reply = <-call.release:
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		if reply == gone && m.Channel == push {
			s.gonePhones = append(s.gonePhones, call)
		}
		if p.senders == 1 {
			call.drain.senderFree[m.Channel] = s.world.latest()
		}
		return reply.err()
	})
}

func (s *service) receive(p *process, m channel.Message) (*send, reply) {
	s.mu.Lock()
	defer s.mu.Unlock()
	d := s.drains[p]
	call := &send{Message: m, drain: d, began: s.world.latest(), senderFree: max(d.began, d.senderFree[m.Channel]), reply: accept}
	s.sends = append(s.sends, call)
	if d.hold.channel == m.Channel {
		if d.hold.after--; d.hold.after < 0 {
			d.hold, call.reply, call.release = hold{}, "", make(chan reply, 1)
			return call, ""
		}
	}
	for _, key := range []address{call.address(), {lane: call.address().lane}} {
		if o := s.outages[key]; o.sends > 0 {
			s.outages[key], call.reply = outage{o.reply, o.sends - 1}, o.reply
			break
		}
	}
	return call, call.reply
}

// take returns the sends that have begun since the last call.
func (s *service) take() (sends []*send) {
	s.mu.Lock()
	defer s.mu.Unlock()
	sends, s.sends = s.sends, nil
	return sends
}

func (s *service) takeGonePhones() (sends []*send) {
	s.mu.Lock()
	defer s.mu.Unlock()
	sends, s.gonePhones = s.gonePhones, nil
	return sends
}

func (s *service) hasCalledGone(phone address) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.ContainsFunc(s.gonePhones, func(call *send) bool { return call.address() == phone })
}

func (r *run) breakAdapter() {
	at := r.target()
	key, o := address{lane{at.tenant, email}, at.user}, outage{pick(r, unavailable, unavailable, slowDown, reject, gone), 1 + r.rand.IntN(3)}
	switch {
	case r.chance(20):
		key.channel, key.to = chat, pick(r, rooms...)
	case r.chance(25):
		key, o.reply = phoneOf(at.tenant, pick(r, phones...)), pick(r, o.reply, gone)
	case r.chance(30):
		key.to, o.sends = "", 1+r.rand.IntN(12)
	}
	r.failSends(key, o)
}

func (r *run) failSends(key address, o outage) {
	r.logf("the next %d sends to %v will get %q", o.sends, key, o.reply)
	r.service.mu.Lock()
	defer r.service.mu.Unlock()
	r.service.outages[key] = o
}

func (r *run) mendAdapters() {
	r.logf("every adapter works again")
	r.service.mu.Lock()
	defer r.service.mu.Unlock()
	clear(r.service.outages)
}
