package main

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/sync/errgroup"
)

// noEmit is the business transaction alone.
const noEmit = "none"

// emitCase alternates short blocks of transactions on one pool, and takes from each
// block the one without an emit in the same round. Drift in the disk or the CPU cancels out.
func emitCase(ctx context.Context, b *bench) error {
	for _, load := range []emitLoad{{clients: 1, each: 20, rounds: b.size(100)}, {clients: 16, each: 10, rounds: b.size(40)}} {
		added, err := load.measure(ctx, b)
		if err != nil {
			return err
		}
		b.reportRuns(fmt.Sprintf("time added to a transaction, clients: %d", load.clients), seconds, added, "added",
			atMost(0.5).times(riverVariant), atMost(1.15).times(bareVariant))
	}
	return nil
}

// emitLoad is rounds of blocks, in which each client commits so many transactions.
type emitLoad struct{ clients, each, rounds int }

func (l emitLoad) measure(ctx context.Context, b *bench) (results, error) {
	db, err := newDatabase(ctx)
	if err != nil {
		return nil, err
	}
	defer db.drop(ctx)
	pool, err := connect(ctx, db.name, l.clients, nil)
	if err != nil {
		return nil, err
	}
	defer pool.Close()
	variants, systems := b.allowed(variantNames), make(map[string]system)
	for _, variant := range variants {
		if systems[variant], err = newSystem(variant, pool, setup{river: b.river.or(riverForEmits)}); err != nil {
			return nil, err
		}
	}

	const warmUpRounds = 2
	added, emitted := make(results), make(map[string][]string)
	for round := range warmUpRounds + l.rounds*b.runs {
		took := make(byVariant)
		for _, variant := range rotated(append(slices.Clone(variants), noEmit), round) {
			var ids []string
			if took[variant], ids, err = l.block(ctx, pool, systems[variant]); err != nil {
				return nil, fmt.Errorf("%s: %w", variant, err)
			}
			emitted[variant] = append(emitted[variant], ids...)
		}
		if round < warmUpRounds {
			continue
		}
		for _, variant := range variants {
			added[variant] = append(added[variant], figures{"added": took[variant] - took[noEmit]})
		}
		if (round-warmUpRounds+1)%l.rounds == 0 {
			b.progress("clients: %d, seconds added so far: %v", l.clients, figures(added.medians("added")))
		}
	}

	for _, variant := range variants {
		stored, err := value[int](ctx, db, "SELECT count(*) FROM ("+systems[variant].events()+") e WHERE id = ANY ($1::text[]::bigint[])", emitted[variant])
		if err := cmp.Or(err, expect(variant+"'s events", stored, len(emitted[variant]))); err != nil {
			return nil, err
		}
	}
	return added.inRunsOf(l.rounds, "added"), nil
}

// block returns the mean seconds of a transaction, and the events' ids. A nil system emits nothing.
func (l emitLoad) block(ctx context.Context, pool *pgxpool.Pool, sys system) (float64, []string, error) {
	n := l.clients * l.each
	events, ids, took := make([]event, n), make([]string, n), make([]float64, l.clients)
	for i := range events {
		events[i] = newEvent(inboxEvent, rand.N(everyday.sources))
	}
	transact := func(i int) error {
		return pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) (err error) {
			if _, err := tx.Exec(ctx, insertChange, ""); err != nil || sys == nil {
				return err
			}
			ids[i], err = sys.emit(ctx, tx, events[i])
			return err
		})
	}
	var clients errgroup.Group
	for client := range l.clients {
		clients.Go(func() (err error) {
			took[client], err = timed(func() (err error) {
				for i := client; i < n && err == nil; i += l.clients {
					err = transact(i)
				}
				return err
			})
			return err
		})
	}
	err := clients.Wait()
	var total float64
	for _, t := range took {
		total += t
	}
	return total / float64(n), ids, err
}
