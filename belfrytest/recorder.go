package belfrytest

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/belfry/belfry/channel"
)

// Recorder is a [channel.Adapter] that keeps what it is given. The zero value is ready to use.
type Recorder struct {
	mu       sync.Mutex
	messages []channel.Message
}

// Send records m.
func (r *Recorder) Send(_ context.Context, m channel.Message) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.messages = append(r.messages, m)
	return nil
}

// Messages returns what has been sent. Sends run side by side, so they are put
// in the order of their newest items, and then by channel and address.
func (r *Recorder) Messages() []channel.Message {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.SortedStableFunc(slices.Values(r.messages), func(a, b channel.Message) int {
		x, y := a.Items[len(a.Items)-1], b.Items[len(b.Items)-1]
		return cmp.Or(
			x.CreatedAt.Compare(y.CreatedAt),
			cmp.Compare(len(x.EventID), len(y.EventID)), cmp.Compare(x.EventID, y.EventID),
			cmp.Compare(a.Channel, b.Channel), cmp.Compare(a.Address, b.Address),
		)
	})
}
