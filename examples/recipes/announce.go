package recipes

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/emitter"
)

var announcements = catalog.Catalog{{
	Key: "announcements", Name: "Announcements", Channels: []string{catalog.Inbox, "email"},
	Events: []catalog.EventType{{
		Key: "announced", Title: "{{.Data.title}}", Body: "{{.Data.text}}",
		Audience: catalog.HintedOnly, // the group alone decides, so it needs no Readers
	}},
}}

func (a *App) announce(ctx context.Context, tx pgx.Tx, id, title, text string) error {
	_, err := a.notify.EmitNotificationEvent(ctx, tx, emitter.Event{
		Type: "announced", SourceType: "announcement", SourceID: id,
		Payload: contract.NotificationEventPayload{
			Groups: []contract.RecipientGroup{{SourceType: "everybody", SourceID: "all"}},
			Data:   map[string]any{"title": title, "text": text},
		},
	})
	return err
}

// everybody is the Members of the source type "everybody".
func (a *App) everybody(ctx context.Context, _, cursor string) (userIDs []string, next string, err error) {
	err = a.pool.QueryRow(ctx, `SELECT array_agg(id), coalesce(max(id), '') FROM (
		SELECT id FROM account WHERE tenant_id = $1 AND id > $2 ORDER BY id LIMIT 5000) page`, tenantOf(ctx), cursor).Scan(&userIDs, &next)
	return userIDs, next, err
}
