package recipes

import (
	"context"
	"crypto/rand"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/emitter"
)

var addressChanges = catalog.Catalog{{Key: "account", Events: []catalog.EventType{
	{Key: "address.confirm", Title: "Confirm your new address", URL: "/confirm?token={{urlquery .Data.token}}", Sensitive: true},
	{Key: "address.changed", Title: "Your address was changed", Body: "If you did not do this, write to us.", Audience: catalog.HintedOnly},
}}}

func (a *App) requestAddress(ctx context.Context, tx pgx.Tx, userID, address string) error {
	token, err := issueToken(ctx, tx, "address", userID, address, time.Hour)
	if err != nil {
		return err
	}
	_, err = a.notify.Replace(ctx, tx, emitter.Event{
		Type: "address.confirm", SourceType: "user", SourceID: userID,
		Payload: contract.NotificationEventPayload{
			Tag: "address", Guests: []contract.Guest{{Channel: "email", Address: address}}, Data: map[string]any{"token": token},
		},
	})
	return err
}

func (a *App) confirmAddress(ctx context.Context, tx pgx.Tx, token string) error {
	userID, address, err := redeemToken(ctx, tx, "address", token)
	if err != nil {
		return err
	}
	var former string
	err = tx.QueryRow(ctx, `
		WITH ended AS (DELETE FROM token WHERE purpose = 'reset' AND subject = $1) -- links in the former mailbox
		UPDATE account SET email = $2 FROM account former WHERE account.id = $1 AND former.id = $1
		RETURNING former.email`, userID, address).Scan(&former)
	if err != nil {
		return err
	}
	_, err = a.notify.EmitNotificationEvent(ctx, tx, emitter.Event{
		Type: "address.changed", SourceType: "user", SourceID: userID,
		Payload: contract.NotificationEventPayload{
			Guests:     []contract.Guest{{Channel: "email", Address: former}},
			Occurrence: rand.Text(), // a token works once, so this is never a retry
		},
	})
	return err
}
