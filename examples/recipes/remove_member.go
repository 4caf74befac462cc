package recipes

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/emitter"
)

var removals = catalog.Catalog{{Key: "for-you", Events: []catalog.EventType{{
	Key: "member.removed", Title: "{{.Actor.Name}} removed you from {{.Data.project}}",
	Audience: catalog.HintedOnly, // they may no longer read the project, so Readers is not asked
}}}}

func (a *App) removeMember(ctx context.Context, tx pgx.Tx, me contract.Actor, projectID, projectName, userID, membershipID string) error {
	// Retract first: it takes back all that was emitted before it.
	if _, err := a.notify.Retract(ctx, tx, contract.RetractInput{SourceType: "project", SourceID: projectID, UserID: userID}); err != nil {
		return err
	}
	_, err := a.notify.EmitNotificationEvent(ctx, tx, emitter.Event{
		Type: "member.removed", SourceType: "project", SourceID: projectID,
		Payload: contract.NotificationEventPayload{
			Actor: &me, Recipients: []contract.Recipient{{UserID: userID}}, Data: map[string]any{"project": projectName},
			Occurrence: membershipID, // somebody who joins again can be removed again
		},
	})
	return err
}
