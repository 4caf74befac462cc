package recipes

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/contract"
)

var reminders = catalog.Catalog{{Key: "for-you", Events: []catalog.EventType{{
	Key: "task.due", Title: "{{.Data.title}} is due", URL: "/tasks/{{pathescape .SourceID}}",
	Audience: catalog.HintedReaders, // the assignee, and no followers
}}}}

func (a *App) setReminder(ctx context.Context, tx pgx.Tx, task Task) error {
	if task.Due.IsZero() || task.AssigneeID == "" {
		_, err := a.notify.Retract(ctx, tx, contract.RetractInput{SourceType: "task", SourceID: task.ID, Tag: "due"})
		return err
	}
	event := taskEvent("task.due", nil, task) // with no actor, those who set their own reminder get it too
	event.NotBefore, event.Payload.Tag, event.Payload.Occurrence = task.Due, "due", ""
	event.Payload.Recipients = []contract.Recipient{{UserID: task.AssigneeID}}
	_, err := a.notify.Replace(ctx, tx, event)
	return err
}
