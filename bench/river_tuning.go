package main

import (
	"cmp"
	"flag"
	"time"
)

// riverTuning is the settings that move River's speed. Zero is River's default,
// the application's pool, and a client that only inserts.
type riverTuning struct {
	Workers, Pool  int
	Cooldown, Poll time.Duration
}

// The best tuning found for each kind of work. The -river flags try others.
var (
	riverForEmits    = riverTuning{Cooldown: time.Second}
	riverForDrain    = riverTuning{Workers: 2000, Pool: 20, Cooldown: time.Millisecond, Poll: 100 * time.Millisecond}
	riverForPipeline = riverTuning{Workers: 2000, Pool: 20, Cooldown: time.Millisecond, Poll: 100 * time.Millisecond}
	riverForLatency  = riverTuning{Workers: 100, Pool: 20, Cooldown: time.Millisecond, Poll: time.Millisecond}
	riverForIdle     = riverTuning{Workers: 100}
)

func (t *riverTuning) addFlags() {
	flag.IntVar(&t.Workers, "river-workers", 0, "try River with this MaxWorkers")
	flag.IntVar(&t.Pool, "river-pool", 0, "try River with a pool of this size")
	flag.DurationVar(&t.Cooldown, "river-cooldown", 0, "try River with this FetchCooldown")
	flag.DurationVar(&t.Poll, "river-poll", 0, "try River with this FetchPollInterval")
}

// or fills what t leaves unset from best.
func (t riverTuning) or(best riverTuning) riverTuning {
	return riverTuning{
		Workers: cmp.Or(t.Workers, best.Workers), Pool: cmp.Or(t.Pool, best.Pool),
		Cooldown: cmp.Or(t.Cooldown, best.Cooldown), Poll: cmp.Or(t.Poll, best.Poll),
	}
}
