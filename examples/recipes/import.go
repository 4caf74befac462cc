package recipes

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/host"
)

// FormerSettings is what your earlier system knew of one user.
type FormerSettings struct {
	UserID         string
	Follows, Mutes []contract.Source
	NoEmail        bool
}

func (a *App) importUser(ctx context.Context, tx pgx.Tx, former FormerSettings) error {
	scopes := append(contract.UserScopes(), contract.ScopeIngest)
	ctx = host.WithPrincipal(ctx, host.Principal{TenantID: tenantOf(ctx), ActorID: former.UserID, Scopes: scopes})
	for sources := range slices.Chunk(former.Follows, 10_000) {
		var in contract.AddSubscriptionsInput
		for _, s := range sources {
			in.Subscriptions = append(in.Subscriptions, contract.SubscriptionKey{UserID: former.UserID, SourceType: s.Type, SourceID: s.ID})
		}
		if _, err := a.module.AddNotificationSubscriptions(ctx, tx, in); err != nil {
			return err
		}
	}
	for _, s := range former.Mutes {
		if _, err := a.module.MuteNotificationSource(ctx, tx, contract.MuteInput{SourceType: s.Type, SourceID: s.ID, Muted: true}); err != nil {
			return err
		}
	}
	if !former.NoEmail {
		return nil
	}
	off := contract.Choice{Category: "*", Channel: "email", Enabled: false}
	_, err := a.module.SetNotificationPreferences(ctx, tx, contract.SetPreferencesInput{Choices: []contract.Choice{off}})
	return err
}
