package recipes

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/emitter"
)

var invitations = catalog.Catalog{{Key: "account", Events: []catalog.EventType{{
	Key: "invited", Title: "{{.Actor.Name}} invites you to Tracker", URL: "/join?token={{urlquery .Data.token}}",
	Sensitive: true, Expires: 24 * time.Hour, // how long sending is tried, not how long the link works
}}}}

func (a *App) invite(ctx context.Context, tx pgx.Tx, me contract.Actor, invitationID, address string) error {
	token, err := issueToken(ctx, tx, "invite", invitationID, address, 7*24*time.Hour)
	if err != nil {
		return err
	}
	_, err = a.notify.Replace(ctx, tx, emitter.Event{
		Type: "invited", SourceType: "invitation", SourceID: invitationID,
		Payload: contract.NotificationEventPayload{
			Actor: &me, Tag: "invite", Guests: []contract.Guest{{Channel: "email", Address: address}}, Data: map[string]any{"token": token},
		},
	})
	return err
}

// withdrawInvitation ends the link, and stops the mail if it has not gone.
func (a *App) withdrawInvitation(ctx context.Context, tx pgx.Tx, invitationID string) error {
	_, err := tx.Exec(ctx, `DELETE FROM token WHERE tenant_id = $1 AND purpose = 'invite' AND subject = $2`, tenantOf(ctx), invitationID)
	if err != nil {
		return err
	}
	_, err = a.notify.Retract(ctx, tx, contract.RetractInput{SourceType: "invitation", SourceID: invitationID})
	return err
}
