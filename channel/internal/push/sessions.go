package push

import (
	"maps"
	"sync"
	"time"
)

// forgetAfter is longer than any token or idle connection lives.
const forgetAfter = 2 * time.Hour

// Sessions keeps one session for each key, which tenants with the same key share.
// The zero value is ready, and is safe for concurrent use.
type Sessions[K comparable, S any] struct {
	mu   sync.Mutex
	kept map[K]kept[S]
}

type kept[S any] struct {
	session S
	used    time.Time
}

// Get returns the session of key. If there is none it calls open, which must do no I/O.
func (s *Sessions[K, S]) Get(key K, open func() (S, error)) (_ S, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	entry, ok := s.kept[key]
	if !ok {
		if entry.session, err = open(); err != nil {
			return entry.session, err
		}
		if s.kept == nil {
			s.kept = make(map[K]kept[S])
		}
		// A new key often replaces an old one, which should not stay in memory.
		maps.DeleteFunc(s.kept, func(_ K, old kept[S]) bool { return time.Since(old.used) > forgetAfter })
	}
	entry.used = time.Now()
	s.kept[key] = entry
	return entry.session, nil
}

// Each calls visit with every session.
func (s *Sessions[K, S]) Each(visit func(S)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, entry := range s.kept {
		visit(entry.session)
	}
}
