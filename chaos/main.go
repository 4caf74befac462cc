// Command chaos tests Belfry's promises on a PostgreSQL of its own. It emits
// events while it kills, freezes and cuts off workers and restarts the server,
// and then checks the end state against a model. With -soak it does no harm, and
// watches whether latency, memory and tables level off.
//
// The seed fixes the users, the events and the order of the faults. It cannot
// fix what a process is doing when a fault strikes.
package main

import (
	"context"
	"errors"
	"flag"
	"log"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/belfry/belfry/chaos/internal/model"
	"github.com/belfry/belfry/chaos/internal/rig"
)

type options struct {
	seed                          uint64
	events, faults, workers, rate int
	unfenced                      bool
	soak, every, retention        time.Duration
}

func main() {
	var o options
	flag.Uint64Var(&o.seed, "seed", 1, "picks the users, events and faults")
	flag.IntVar(&o.events, "events", 100_000, "events to commit")
	flag.IntVar(&o.faults, "faults", 200, "faults to spread over them")
	flag.IntVar(&o.workers, "workers", 4, "worker processes")
	flag.IntVar(&o.rate, "rate", 300, "events a second")
	flag.BoolVar(&o.unfenced, "unfenced", false, "build the workers without fencing, and succeed only if the check notices")
	flag.DurationVar(&o.soak, "soak", 0, "run this long with retention and no faults")
	flag.DurationVar(&o.every, "every", time.Minute, "how often a soak reports")
	flag.DurationVar(&o.retention, "retention", time.Minute, "how long a soak keeps events")
	flag.Parse()
	log.SetFlags(log.Ltime)
	if err := o.run(); err != nil {
		log.Fatal(err)
	}
}

func (o options) run() error {
	if o.events < 1 || o.faults < 1 || o.workers < 2 || o.rate < 1 || o.every <= 0 {
		return errors.New("-events, -faults, -rate and -every must be positive, and -workers at least 2")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if o.soak > 0 {
		return soak(ctx, o)
	}
	return chaos(ctx, o)
}

func chaos(ctx context.Context, o options) (err error) {
	dir, err := os.MkdirTemp("", "belfry-worker-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	binary, err := rig.BuildWorker(ctx, dir, o.unfenced)
	if err != nil {
		return err
	}
	world := model.NewWorld(o.seed, o.events)
	s, err := newStage(ctx, world, binary, o.workers)
	if err != nil {
		return err
	}
	defer func() { err = s.close(err) }()

	events, span := world.Plan(o.events), time.Duration(o.events)*time.Second/time.Duration(o.rate)
	faults := planFaults(o.seed, o.faults, o.workers, span)
	log.Printf("seed %d: %d events and %d faults in %v, with %d workers", o.seed, o.events, len(faults), span.Round(time.Second), o.workers)
	if err := s.play(ctx, events, faults, span); err != nil {
		return err
	}
	log.Printf("faults: %s", tally(faults))
	verdict, err := s.judge(ctx, events)
	if err != nil {
		return err
	}

	if !o.unfenced {
		if err := errors.Join(verdict.Err(), s.requireTakeovers(ctx)); err != nil {
			return err
		}
		log.Print("every promise held")
		return nil
	}
	if len(verdict.Violations[model.AfterCancel])+len(verdict.Violations[model.StaleOutcome]) == 0 {
		return errors.Join(errors.New("the check did not notice that the fencing was gone"), verdict.Err())
	}
	log.Printf("without fencing, as expected, %v", verdict.Err())
	return nil
}
