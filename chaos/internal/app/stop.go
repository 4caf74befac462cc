package app

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

	"github.com/belfry/belfry/chaos/internal/model"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/queue"
)

// stopWithin is about how long an event takes to go out, so that a stop meets it at every stage.
const stopWithin = 50 * time.Millisecond

// stop cancels, retracts or erases in a transaction that stays open for a while, beside its subject's own calls.
func (a *App) stop(ctx context.Context, e model.Event) error {
	queue.Sleep(ctx, rand.N(stopWithin))
	var user errgroup.Group
	if e.Fate != model.Erased {
		user.Go(func() error { return a.browse(ctx, e.Tenant.ID, e.Subject) })
	}
	err := a.persist(As(ctx, e.Tenant.ID, e.Actor), func(ctx context.Context, tx pgx.Tx) error {
		if err := a.decide(ctx, tx, e); err != nil {
			return err
		}
		if queue.Sleep(ctx, rand.N(stopWithin)); e.Fate == model.Spared {
			return tx.Rollback(ctx)
		}
		return nil
	})
	return errors.Join(err, user.Wait())
}

func (a *App) decide(ctx context.Context, tx pgx.Tx, e model.Event) (err error) {
	retract := contract.RetractInput{SourceType: "task", SourceID: e.Task.ID}
	switch e.Fate {
	case model.Cancelled:
		return a.cancel(ctx, tx, e)
	case model.Erased:
		_, err = a.EraseNotificationUser(ctx, tx, contract.EraseUserInput{UserID: e.Subject})
		return err
	case model.Withdrawn:
		retract.UserID = e.Subject
	case model.Spared:
		if err := a.cancel(ctx, tx, e); err != nil {
			return err
		}
	}
	_, err = a.RetractNotifications(ctx, tx, retract)
	return err
}

func (a *App) cancel(ctx context.Context, tx pgx.Tx, e model.Event) error {
	result, err := a.CancelNotificationEvents(ctx, tx, contract.CancelInput{SourceType: "task", SourceID: e.Task.ID})
	if err == nil && result.Events > 0 {
		_, err = tx.Exec(ctx, "UPDATE app.change SET stopped = true WHERE n = $1", e.N)
	}
	return err
}
