package recipes

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/emitter"
)

var resets = catalog.Catalog{{
	Key: "account", Name: "Your account", Channels: []string{"email"}, Required: true,
	Events: []catalog.EventType{{
		Key: "password.reset", Title: "Reset your password", URL: "/reset?token={{urlquery .Data.token}}", Sensitive: true,
	}},
}}

func (a *App) requestReset(ctx context.Context, tx pgx.Tx, address string) error {
	var userID string
	err := tx.QueryRow(ctx, `SELECT id FROM account WHERE tenant_id = $1 AND email = $2`, tenantOf(ctx), address).Scan(&userID)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil // the same answer as for an address that has an account
	} else if err != nil {
		return err
	}
	token, err := issueToken(ctx, tx, "reset", userID, "", time.Hour)
	if err != nil {
		return err
	}
	_, err = a.notify.Replace(ctx, tx, emitter.Event{ // stops an earlier mail that still waits, whose link is dead now
		Type: "password.reset", SourceType: "user", SourceID: userID,
		Payload: contract.NotificationEventPayload{
			Tag: "reset", Recipients: []contract.Recipient{{UserID: userID}}, Data: map[string]any{"token": token},
		},
	})
	return err
}
