package deliver

import (
	"sync/atomic"
	"time"
)

const (
	handOverTime = 150 * time.Millisecond
	maxBatch     = 1000
)

// batchSize is how much of each kind a lane claims at once: about what its
// senders take up in handOverTime, and at most maxBatch.
type batchSize struct{ n atomic.Int32 }

func (s *batchSize) get() int32 { return s.n.Load() }

func (s *batchSize) set(n int) { s.n.Store(int32(min(max(n, 1), maxBatch))) }

// adjust learns from a batch that dealt with some deliveries, and took a while
// to start its sends. It grows by deliveries, not by messages, because a full
// claim may come to a few digests or to nothing that is sent.
func (s *batchSize) adjust(deliveries, sent int, took time.Duration) {
	switch size := int(s.get()); {
	case took > handOverTime:
		s.set((size + int(time.Duration(sent)*handOverTime/took)) / 2)
	case 2*deliveries >= size:
		s.set(2 * size)
	}
}
