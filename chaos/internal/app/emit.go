package app

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"golang.org/x/sync/errgroup"

	"github.com/belfry/belfry/chaos/internal/model"
	"github.com/belfry/belfry/chaos/internal/rig"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/emitter"
)

const (
	deadlockDetected = "40P01"
	// patience outlasts any fault.
	patience       = 2 * time.Minute
	attemptTimeout = 10 * time.Second
)

// Emit logs an event in tx.
func (a *App) Emit(ctx context.Context, tx pgx.Tx, e model.Event) (contract.LogResult, error) {
	event := emitter.Event{Type: e.Type, SourceType: "task", SourceID: e.Task.ID, Payload: contract.NotificationEventPayload{
		Actor: &contract.Actor{ID: e.Actor}, Parents: []contract.Source{{Type: "project", ID: e.Project.ID}}, Data: map[string]any{"n": e.N},
	}}
	for _, id := range e.Hints {
		event.Payload.Recipients = append(event.Payload.Recipients, contract.Recipient{UserID: id, Reason: "mentioned"})
	}
	if e.Room != "" {
		event.Destinations = []contract.Destination{{Channel: model.Chat, Address: e.Room}}
	}
	if e.Reminder {
		if err := tx.QueryRow(ctx, "SELECT belfry.now() + interval '2 s'").Scan(&event.NotBefore); err != nil {
			return contract.LogResult{}, err
		}
	}
	return emitter.New(a, emitter.Config{}).EmitNotificationEvent(As(ctx, e.Tenant.ID, e.Actor), tx, event)
}

// Play takes an event to its fate, through whatever faults it meets.
func (a *App) Play(ctx context.Context, e model.Event) error {
	switch e.Fate {
	case model.RolledBack:
		return a.rollBack(ctx, e)
	case model.Undone:
		return a.persist(ctx, func(ctx context.Context, tx pgx.Tx) error {
			savepoint, err := tx.Begin(ctx)
			if err != nil {
				return err
			}
			return a.regret(ctx, savepoint, e)
		})
	case model.Retried:
		return errors.Join(a.rollBack(ctx, e), a.commit(ctx, e))
	case model.Duplicated:
		var twins errgroup.Group
		twins.Go(func() error { return a.commit(ctx, e) })
		return errors.Join(a.commit(ctx, e), twins.Wait())
	case model.Cancelled, model.Retracted, model.Withdrawn, model.Erased, model.Spared:
		return errors.Join(a.commit(ctx, e), a.stop(ctx, e))
	default:
		return a.commit(ctx, e)
	}
}

// change logs an event and then writes its business row, which shows that the
// transaction is still usable. It reports whether both were new or both were not.
func (a *App) change(ctx context.Context, tx pgx.Tx, e model.Event) (agree bool, err error) {
	if e.Fate.HasDraft() {
		if err := a.subscribe(ctx, tx, e.Tenant.ID, "task", e.Task); err != nil {
			return false, err
		}
	}
	logged, err := a.Emit(ctx, tx, e)
	if err != nil {
		return false, err
	}
	written, err := tx.Exec(ctx, "INSERT INTO app.change (n) VALUES ($1) ON CONFLICT DO NOTHING", e.N)
	return logged.Duplicate == (written.RowsAffected() == 0), err
}

func (a *App) commit(ctx context.Context, e model.Event) error {
	var agree bool
	err := a.persist(ctx, func(ctx context.Context, tx pgx.Tx) (err error) {
		agree, err = a.change(ctx, tx, e)
		return err
	})
	if err == nil && !agree {
		return fmt.Errorf("of event %d and its business row, one had been committed without the other", e.N)
	}
	return err
}

func (a *App) rollBack(ctx context.Context, e model.Event) error {
	return a.persist(ctx, func(ctx context.Context, tx pgx.Tx) error { return a.regret(ctx, tx, e) })
}

// regret makes a change and rolls tx back.
func (a *App) regret(ctx context.Context, tx pgx.Tx, e model.Event) error {
	if _, err := a.change(ctx, tx, e); err != nil {
		return err
	}
	return tx.Rollback(ctx)
}

// persist repeats a transaction until it hears that it has ended as work meant it to.
func (a *App) persist(ctx context.Context, work func(context.Context, pgx.Tx) error) error {
	return retry(ctx, func(ctx context.Context) error {
		var done bool
		err := pgx.BeginFunc(ctx, a.Pool, func(tx pgx.Tx) error {
			err := work(ctx, tx)
			done = err == nil
			return err
		})
		if done && errors.Is(err, pgx.ErrTxClosed) { // work has rolled back
			return nil
		}
		return err
	})
}

// retry outlasts any fault. It gives up on a deadlock, which no fault explains.
func retry(ctx context.Context, try func(context.Context) error) error {
	var deadlock error
	err := rig.Retry(ctx, patience, func(ctx context.Context) error {
		ctx, cancel := context.WithTimeout(ctx, attemptTimeout)
		defer cancel()
		err := try(ctx)
		if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && refusal.Code == deadlockDetected {
			deadlock = err
			return nil
		}
		return err
	})
	return errors.Join(deadlock, err)
}
