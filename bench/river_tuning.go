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

// The best tuning found for each kind of work. The -river flags try others. What
// was tried, on two cores, where two runs of one setting can differ by a tenth:
//
// Emits. The cooldown also rations the NOTIFY of an insert. 1 ms, 100 ms and 1 s
// were level: 220 to 256 µs at one client, and 38,000 a second in bulk.
//
// Drain, as workers, pool and cooldown, in events a second:
//
//	   200  20    1 ms  6,100     2,000  20   20 ms  6,800
//	   500  20    1 ms  7,400     2,000   8   50 ms  6,900
//	 2,000   4    1 ms  6,100     2,000  20  100 ms  8,100
//	 2,000   8    1 ms  6,400     5,000  12  100 ms  7,800
//	 2,000  20    1 ms  7,000     5,000  20  100 ms  8,400
//	 2,000  50    1 ms  6,400    10,000  10  100 ms  7,700
//	10,000  20    1 ms  7,700    10,000  20  100 ms  8,500
//	                             10,000  32  100 ms  7,800
//
// Few large fetches win, and 10,000 is the most workers that River allows. Its
// batch completer is always on, and has no settings.
//
// Pipeline, the same for each of its two queues, in messages a second of 30,000:
//
//	  200  20   1 ms   9,500     2,000  40   20 ms  11,800
//	  500  20  10 ms  12,600    10,000   8   20 ms  13,400
//	2,000  20   1 ms  12,400    10,000  20   20 ms  13,600
//	2,000   8  20 ms  12,900    10,000  20  100 ms  13,200
//	2,000  20  20 ms  13,400
//
// At the full 100,000, three of the best were level: 10,700 with 2,000 workers,
// 10,200 with 500 and 10,100 with 10,000.
//
// Latency at 100 a second, as workers, pool, cooldown and poll interval, with p50 and p99:
//
//	 10   8  1 ms   1 ms  1.1  4.8 ms    100  20  1 ms  20 ms  1.0   8.8 ms
//	100   4  1 ms   1 ms  0.9  6.1 ms    100  20  1 ms    1 s  0.9  27.2 ms
//	100  20  1 ms   1 ms  1.0  6.6 ms    100  20  5 ms   5 ms  3.3   8.5 ms
//
// 1 ms is the least of both that River allows, and it adds up to 10 ms of jitter
// to each poll. Only a poll finds a job whose NOTIFY fell within the cooldown.
var (
	riverForEmits    = riverTuning{Cooldown: time.Second}
	riverForDrain    = riverTuning{Workers: 5000, Pool: 20, Cooldown: 100 * time.Millisecond, Poll: time.Second}
	riverForPipeline = riverTuning{Workers: 2000, Pool: 20, Cooldown: 20 * time.Millisecond, Poll: 100 * time.Millisecond}
	riverForLatency  = riverTuning{Workers: 10, Pool: 8, Cooldown: time.Millisecond, Poll: time.Millisecond}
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
