package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"math"
	"runtime/metrics"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"golang.org/x/time/rate"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/chaos/internal/app"
	"github.com/belfry/belfry/chaos/internal/model"
	"github.com/belfry/belfry/chaos/internal/rig"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/queue"
)

const (
	soakEmitters = 2
	// soakCommits is how many transactions a second carry the events.
	soakCommits = 100
	probeEvery  = 100 * time.Millisecond
	megabyte    = 1e6
)

// soaker is one process that emits, dispatches, delivers and purges.
type soaker struct {
	*app.App
	world   *model.World
	emitted atomic.Int64

	mu        sync.Mutex
	latencies []float64 // in milliseconds, since the last sample
}

func soak(ctx context.Context, o options) (err error) {
	if o.soak < minSamples*o.every {
		return fmt.Errorf("-soak must be at least %d times -every", minSamples)
	}
	postgres, err := rig.NewPostgres(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, postgres.Close()) }()
	s := &soaker{world: model.NewWorld(o.seed, math.MaxInt)}
	discard := channel.AdapterFunc(func(context.Context, channel.Message) error { return nil })
	if s.App, err = app.Open(ctx, postgres.URL(postgres.Addr), discard, func(c *belfry.Config) { c.Retention = o.retention }); err != nil {
		return err
	}
	defer s.Pool.Close()
	if err := s.Install(ctx, s.world); err != nil {
		return err
	}
	log.Printf("%d events a second for %v, kept for %v", o.rate, o.soak, o.retention)

	// The first to return ends the others, and is the cause.
	ctx, stop := context.WithCancelCause(ctx)
	var group sync.WaitGroup
	defer group.Wait()
	defer stop(nil)
	perTx := max(o.rate/soakCommits, 1)
	pace := rate.NewLimiter(rate.Limit(o.rate), 10*perTx)
	for range soakEmitters {
		group.Go(func() { stop(s.load(ctx, pace, perTx)) })
	}
	group.Go(func() { stop(s.probe(ctx)) })
	group.Go(func() { stop(s.Run(ctx)) })

	var samples []sample
	ticker := time.NewTicker(o.every)
	defer ticker.Stop()
	for before := int64(0); len(samples) < int(o.soak/o.every); {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-ticker.C:
		}
		emitted := s.emitted.Load()
		next, err := s.sample(ctx)
		if err != nil {
			return err
		}
		log.Printf("%.0f events/s, %v", float64(emitted-before)/o.every.Seconds(), next)
		samples, before = append(samples, next), emitted
	}
	if achieved := float64(s.emitted.Load()) / (time.Duration(len(samples)) * o.every).Seconds(); achieved < 0.95*float64(o.rate) {
		err = fmt.Errorf("the emitters reached only %.0f events a second", achieved)
	}
	return errors.Join(err, levelled(samples))
}

func (s *soaker) load(ctx context.Context, pace *rate.Limiter, perTx int) error {
	for {
		if err := pace.WaitN(ctx, perTx); err != nil {
			return err
		}
		if err := pgx.BeginFunc(ctx, s.Pool, func(tx pgx.Tx) error {
			for range perTx {
				e := s.world.Event(int(s.emitted.Add(1)))
				e.Task = e.Project.Tasks[e.N%len(e.Project.Tasks)] // never a draft, whose Access is slow on purpose
				if _, err := s.Emit(ctx, tx, e); err != nil {
					return err
				}
			}
			return nil
		}); err != nil {
			return err
		}
	}
}

// probe times single events, from their commit until a list of the inbox shows them.
func (s *soaker) probe(ctx context.Context) error {
	const user = "probe"
	e := model.Event{
		Type: model.Changed, Tenant: s.world.Tenants[0], Project: &model.Project{Source: model.Source{ID: user}},
		Task: model.Source{ID: user}, Actor: "ada", Hints: []string{user},
	}
	ctx = app.As(ctx, e.Tenant.ID, user)
	conn, err := pgx.ConnectConfig(ctx, s.Pool.Config().ConnConfig) // so as not to time a wait for the pool
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	if _, err := conn.Exec(ctx, "INSERT INTO app.member VALUES ($1, $2, $2)", e.Tenant.ID, user); err != nil {
		return err
	}
	for ; queue.Sleep(ctx, probeEvery); e.N++ {
		var logged contract.LogResult
		if err := pgx.BeginFunc(ctx, conn, func(tx pgx.Tx) (err error) {
			logged, err = s.Emit(ctx, tx, e)
			return err
		}); err != nil {
			return err
		}
		committed := time.Now()
		for {
			list, err := s.ListNotifications(ctx, conn, contract.ListNotificationsInput{Page: contract.Page{Limit: 1}})
			if err != nil {
				return err
			}
			if len(list.Items) > 0 && list.Items[0].EventID == logged.Event.ID {
				break
			}
			queue.Sleep(ctx, time.Millisecond+time.Since(committed)/10)
		}
		s.mu.Lock()
		s.latencies = append(s.latencies, time.Since(committed).Seconds()*1000)
		s.mu.Unlock()
	}
	return ctx.Err()
}

func (s *soaker) sample(ctx context.Context) (sample, error) {
	s.mu.Lock()
	latencies := slices.Sorted(slices.Values(s.latencies))
	s.latencies = nil
	s.mu.Unlock()
	if len(latencies) == 0 {
		return nil, errors.New("no probe has reached its inbox since the last report")
	}
	memory := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(memory)
	next := sample{
		{"latency p50", "ms", latencies[len(latencies)/2]},
		{"latency p99", "ms", latencies[len(latencies)*99/100]},
		{"memory", "MB", float64(memory[0].Value.Uint64()-memory[1].Value.Uint64()) / megabyte},
	}
	table := figure{unit: "MB"}
	rows, _ := s.Pool.Query(ctx, `SELECT relname::text, pg_total_relation_size(oid) / $1::float FROM pg_class
		WHERE relnamespace = 'belfry'::regnamespace AND relkind = 'r' AND relname NOT LIKE 'migration%' ORDER BY 1`, megabyte)
	_, err := pgx.ForEachRow(rows, []any{&table.name, &table.value}, func() error {
		next = append(next, table)
		return nil
	})
	return next, err
}
