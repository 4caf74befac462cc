package app

import (
	"context"

	"github.com/belfry/belfry/chaos/internal/model"
	"github.com/belfry/belfry/contract"
)

// replayEvery is in events.
const replayEvery = 1000

// Prepare does what users and operators do just before the event of that number is emitted.
func (a *App) Prepare(ctx context.Context, world *model.World, n int) error {
	var chores []func(context.Context) error
	for _, tenant := range world.Tenants {
		for _, p := range tenant.Projects {
			if p.LeavesAt == n {
				chores = append(chores, func(ctx context.Context) error { return a.leave(ctx, tenant.ID, p) })
			}
		}
		for _, user := range tenant.Users {
			if user.QuitsAt == n && n > 0 {
				chores = append(chores, func(ctx context.Context) error { return a.quitEmail(ctx, tenant.ID, user.ID) })
			}
		}
		if n%replayEvery == 0 {
			chores = append(chores, func(ctx context.Context) error {
				_, err := a.Replay(ctx, tenant.ID)
				return err
			})
		}
	}
	for _, chore := range chores {
		if err := retry(ctx, chore); err != nil {
			return err
		}
	}
	return nil
}

// Replay queues again what an adapter has refused, and no other failure, since no other should happen.
func (a *App) Replay(ctx context.Context, tenant string) (messages int, err error) {
	for _, code := range []contract.Code{contract.CodeSendRejected, contract.CodeAddressGone} {
		replayed, err := a.ReplayNotificationFailures(As(ctx, tenant, ""), a.Pool, contract.ReplayInput{ErrorCode: code})
		if err != nil {
			return 0, err
		}
		messages += replayed.Messages
	}
	return messages, nil
}

func (a *App) leave(ctx context.Context, tenant string, p *model.Project) error {
	_, err := a.Pool.Exec(ctx, "DELETE FROM app.member WHERE (tenant_id, project_id, user_id) = ($1, $2, $3)", tenant, p.ID, p.Leaver)
	return err
}

func (a *App) quitEmail(ctx context.Context, tenant, userID string) error {
	off := contract.Choice{Category: contract.AllCategories, Channel: model.Email}
	_, err := a.SetNotificationPreferences(As(ctx, tenant, userID), a.Pool, contract.SetPreferencesInput{Choices: []contract.Choice{off}})
	return err
}

// browse has a user mark their inbox and save their schedule. Both write to many rows, and neither changes what is owed.
func (a *App) browse(ctx context.Context, tenant, userID string) error {
	return retry(As(ctx, tenant, userID), func(ctx context.Context) error {
		list, err := a.ListNotifications(ctx, a.Pool, contract.ListNotificationsInput{})
		if err != nil {
			return err
		}
		if _, err := a.MarkAllNotifications(ctx, a.Pool, contract.MarkAllInput{AsOf: list.AsOf, As: contract.MarkSeen}); err != nil {
			return err
		}
		_, err = a.SetNotificationPreferences(ctx, a.Pool, contract.SetPreferencesInput{TimeZone: "Europe/Zurich"})
		return err
	})
}
