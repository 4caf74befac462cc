package main

import (
	"context"
	_ "embed" // for the witness
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

	"github.com/belfry/belfry/chaos/internal/app"
	"github.com/belfry/belfry/chaos/internal/model"
	"github.com/belfry/belfry/chaos/internal/rig"
	"github.com/belfry/belfry/internal/queue"
)

//go:embed witness.sql
var witness string

// concurrentEmits is above the pool's size, since some of them wait to cancel or retract.
const concurrentEmits = 12

// stage is a server, and the processes that work on it.
type stage struct {
	world    *model.World
	postgres *rig.Postgres
	// operator connects directly, and emitters through the proxy of front.
	operator, emitters *app.App
	front              *node
	workers            []*node

	binary string
	// restarting is held while the server is down on purpose.
	restarting sync.Mutex
	// realTime is held shared while leases must run out by themselves, and alone to move the clock.
	realTime sync.RWMutex
}

// node is a process and its network. A fault holds its lock.
type node struct {
	sync.Mutex
	name    string
	flags   []string // of its worker
	proxy   *rig.Proxy
	process *rig.Process // nil for the emitters, who are in this process
}

func newStage(ctx context.Context, world *model.World, binary string, workers int) (_ *stage, err error) {
	s := &stage{world: world, binary: binary}
	// The machine itself never crashes, so fsync would change nothing but the pace.
	if s.postgres, err = rig.NewPostgres(ctx, "fsync=off", "max_connections=200"); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			err = s.close(err)
		}
	}()
	if s.operator, err = app.Open(ctx, s.postgres.URL(s.postgres.Addr), app.Journal{}); err != nil {
		return nil, err
	}
	if err := s.operator.Install(ctx, world); err != nil {
		return nil, err
	}
	if _, err := s.operator.Pool.Exec(ctx, witness); err != nil {
		return nil, err
	}
	if s.front, err = s.newNode("emitters"); err != nil {
		return nil, err
	}
	if s.emitters, err = app.Open(ctx, s.postgres.URL(s.front.proxy.Addr), app.Journal{}); err != nil {
		return nil, err
	}
	for i := range workers {
		n, err := s.newNode(fmt.Sprint("worker", i))
		if err != nil {
			return nil, err
		}
		if i == workers-1 { // a deploy that lasts as long as the faults
			n.flags = []string{"-older"}
		}
		s.workers = append(s.workers, n)
		if err := s.startWorker(n); err != nil {
			return nil, err
		}
	}
	return s, nil
}

func (s *stage) newNode(name string) (*node, error) {
	proxy, err := rig.NewProxy(s.postgres.Addr)
	if err != nil {
		return nil, err
	}
	return &node{name: name, proxy: proxy}, nil
}

func workerCommand(binary, url string, flags ...string) *exec.Cmd {
	cmd := exec.Command(binary, flags...)
	cmd.Env = append(os.Environ(), "WORKER_DATABASE_URL="+url)
	return cmd
}

// startWorker gives each life of a worker a journal of its own.
func (s *stage) startWorker(n *node) error {
	journal, err := os.CreateTemp(s.postgres.Dir, n.name+"-*.journal")
	if err != nil {
		return err
	}
	defer journal.Close()
	cmd := workerCommand(s.binary, s.postgres.URL(n.proxy.Addr)+"&application_name="+n.name, n.flags...)
	cmd.Stdout = journal
	n.process, err = rig.Start(cmd, filepath.Join(s.postgres.Dir, n.name+".log"))
	return err
}

// finishDeploy replaces the older worker, which could otherwise fail an event again each time that it is taken back.
func (s *stage) finishDeploy() error {
	older := s.workers[len(s.workers)-1]
	if err := older.end(syscall.SIGTERM); err != nil {
		return err
	}
	older.flags = nil
	return s.startWorker(older)
}

// end ends a worker, which must not have ended by itself.
func (n *node) end(signal syscall.Signal) error {
	if state := n.process.State(); state != nil {
		return fmt.Errorf("%s ended by itself: %v", n.name, state)
	}
	n.process.End(signal)
	return nil
}

// close stops everything. After a failure it keeps the data and the logs, and says where.
func (s *stage) close(failure error) error {
	for _, n := range append(s.workers, s.front) {
		if n == nil {
			continue
		}
		if n.proxy.Close(); n.process != nil {
			n.process.End(syscall.SIGKILL)
		}
	}
	for _, a := range []*app.App{s.operator, s.emitters} {
		if a != nil {
			a.Pool.Close()
		}
	}
	if failure == nil || errors.Is(failure, context.Canceled) {
		return errors.Join(failure, s.postgres.Close())
	}
	s.postgres.Stop()
	return fmt.Errorf("%w\nthe data and the logs are in %s", failure, s.postgres.Dir)
}

// play spreads events over span while the faults strike, and returns when both are over.
func (s *stage) play(ctx context.Context, events []model.Event, faults []fault, span time.Duration) error {
	start := time.Now()
	group, ctx := errgroup.WithContext(ctx)
	for _, f := range faults {
		group.Go(func() error {
			if !queue.Sleep(ctx, f.at) {
				return ctx.Err()
			}
			return s.strike(ctx, f)
		})
	}
	group.Go(func() error {
		emits, ctx := errgroup.WithContext(ctx)
		emits.SetLimit(concurrentEmits)
		for _, e := range events {
			if !queue.Sleep(ctx, time.Until(start.Add(span*time.Duration(e.N)/time.Duration(len(events))))) {
				break
			}
			if err := s.emitters.Prepare(ctx, s.world, e.N); err != nil {
				return errors.Join(err, emits.Wait())
			}
			emits.Go(func() error { return s.emitters.Play(ctx, e) })
			if (e.N+1)%10_000 == 0 {
				log.Printf("%d of %d transactions begun", e.N+1, len(events))
			}
		}
		return emits.Wait()
	})
	return group.Wait()
}

// jump moves the module's clock forward.
func (s *stage) jump(ctx context.Context, d time.Duration) error {
	return rig.Retry(ctx, time.Minute, func(ctx context.Context) error {
		return pgx.BeginFunc(ctx, s.operator.Pool, func(tx pgx.Tx) error {
			var skew int
			err := tx.QueryRow(ctx, "UPDATE app.clock SET skew_seconds = skew_seconds + $1, jumped_at = clock_timestamp() RETURNING skew_seconds",
				int(d.Seconds())).Scan(&skew)
			if err == nil {
				_, err = tx.Exec(ctx, fmt.Sprintf(`CREATE OR REPLACE FUNCTION belfry.now() RETURNS timestamptz
					LANGUAGE sql STABLE PARALLEL SAFE RETURN statement_timestamp() + interval '%d s'`, skew))
			}
			return err
		})
	})
}
