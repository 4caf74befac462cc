package recipes

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/emitter"
	"github.com/belfry/belfry/host"
)

var goodbyes = catalog.Catalog{{Key: "account", Events: []catalog.EventType{{
	Key: "account.deleted", Title: "Your account has been deleted", Audience: catalog.HintedOnly,
}}}}

func (a *App) deleteAccount(ctx context.Context, tx pgx.Tx, userID, address string) error {
	_, err := a.notify.EmitNotificationEvent(ctx, tx, emitter.Event{
		Type: "account.deleted", SourceType: "user", SourceID: userID,
		Payload: contract.NotificationEventPayload{Guests: []contract.Guest{{Channel: "email", Address: address}}},
	})
	if err != nil {
		return err
	}
	operator := host.WithPrincipal(ctx, host.Principal{TenantID: tenantOf(ctx), Scopes: []string{contract.ScopeOperate}})
	if _, err := a.module.EraseNotificationUser(operator, tx, contract.EraseUserInput{UserID: userID}); err != nil {
		return err
	}
	_, err = tx.Exec(ctx, `WITH ended AS (DELETE FROM token WHERE purpose IN ('reset', 'address') AND subject = $1)
		DELETE FROM account WHERE id = $1`, userID)
	return err
}
