package deliver_test

import (
	"context"
	"errors"
	"slices"
	"sync"
	"testing"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/contract"
)

var errDown = errors.New("the server is down")

// service is the far end of a channel. It accepts everything until told otherwise.
type service struct {
	mu              sync.Mutex
	reply           channel.AdapterFunc
	tried, accepted []channel.Message
}

func (s *service) Send(ctx context.Context, m channel.Message) error {
	s.mu.Lock()
	reply := s.reply
	s.tried = append(s.tried, m)
	s.mu.Unlock()
	if reply != nil {
		if err := reply(ctx, m); err != nil {
			return err
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.accepted = append(s.accepted, m)
	return nil
}

func (s *service) answer(reply channel.AdapterFunc) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.reply = reply
}

// fail makes every send end with err, which may be nil.
func (s *service) fail(err error) {
	s.answer(func(context.Context, channel.Message) error { return err })
}

// stall makes each send announce itself, and wait for its context or its result.
func (s *service) stall() (entered <-chan channel.Message, result chan<- error) {
	in, out := make(chan channel.Message, 1000), make(chan error)
	s.answer(func(ctx context.Context, m channel.Message) error {
		in <- m
		select {
		case err := <-out:
			return err
		case <-ctx.Done():
			return ctx.Err()
		}
	})
	return in, out
}

func (s *service) attempts() []channel.Message {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.tried)
}

// has is a condition for Eventually.
func (s *service) has(n int) func() bool {
	return func() bool {
		s.mu.Lock()
		defer s.mu.Unlock()
		return len(s.accepted) >= n
	}
}

func (s *service) take() []channel.Message {
	s.mu.Lock()
	defer s.mu.Unlock()
	accepted := s.accepted
	s.accepted = nil
	return accepted
}

func requireOneID(t *testing.T, attempts []channel.Message, want int) {
	t.Helper()
	if len(attempts) != want {
		t.Fatalf("there were %d attempts, want %d", len(attempts), want)
	}
	for _, m := range attempts {
		if m.ID != attempts[0].ID || m.ID == "" {
			t.Fatalf("the attempts carry the ids %q and %q", attempts[0].ID, m.ID)
		}
	}
}

// people is the application's side of Access and Directory. Everybody may read
// everything, at their id at example.com, until a test says otherwise.
type people struct {
	denied   sync.Map // "user/task id" → true
	contacts sync.Map // user → channel.Contact, or nil for one who is gone
	troubles sync.Map // a task's id, or "directory" → func(context.Context) error
}

func (p *people) deny(user, taskID string) { p.denied.Store(user+"/"+taskID, true) }

func (p *people) trouble(ctx context.Context, key string) error {
	if f, ok := p.troubles.Load(key); ok {
		return f.(func(context.Context) error)(ctx)
	}
	return nil
}

func (p *people) access(ctx context.Context, source contract.Source, userIDs []string) ([]string, error) {
	return slices.DeleteFunc(slices.Clone(userIDs), func(id string) bool {
		_, denied := p.denied.Load(id + "/" + source.ID)
		return denied
	}), p.trouble(ctx, source.ID)
}

func (p *people) directory(ctx context.Context, userIDs []string) (map[string]channel.Contact, error) {
	contacts := make(map[string]channel.Contact)
	for _, id := range userIDs {
		if stored, ok := p.contacts.Load(id); !ok {
			contacts[id] = channel.Contact{Addresses: map[string]string{"email": id + "@example.com", "chat": id}}
		} else if stored != nil {
			contacts[id] = stored.(channel.Contact)
		}
	}
	return contacts, p.trouble(ctx, "directory")
}
