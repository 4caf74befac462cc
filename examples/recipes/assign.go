package recipes

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/contract"
)

var assignments = catalog.Catalog{
	{Key: "for-you", Name: "Assignments and mentions", Channels: []string{catalog.Inbox, "email"}},
	{Key: "activity", Name: "What you follow", Events: []catalog.EventType{{
		Key: "task.assigned", Title: "{{.Actor.Name}} assigned {{.Data.title}}", URL: "/tasks/{{pathescape .SourceID}}",
		ByReason:         map[string]catalog.Text{"assigned": {Title: "{{.Actor.Name}} assigned you {{.Data.title}}"}},
		CategoryByReason: map[string]string{"assigned": "for-you"},
	}, {
		Key: "task.commented", Title: "{{.Actor.Name}} commented on {{.Data.title}}", Body: "{{.Data.text}}", URL: "/tasks/{{pathescape .SourceID}}",
		ByReason:         map[string]catalog.Text{"mentioned": {Title: "{{.Actor.Name}} mentioned you in {{.Data.title}}"}},
		CategoryByReason: map[string]string{"mentioned": "for-you"},
	}}},
}

func (a *App) assign(ctx context.Context, tx pgx.Tx, me contract.Actor, task Task) error {
	if err := a.notify.Follow(ctx, tx, contract.Source{Type: "task", ID: task.ID}, task.AssigneeID); err != nil {
		return err
	}
	event := taskEvent("task.assigned", &me, task)
	event.Payload.Recipients = []contract.Recipient{{UserID: task.AssigneeID, Reason: "assigned"}}
	_, err := a.notify.EmitNotificationEvent(ctx, tx, event)
	return err
}

func (a *App) comment(ctx context.Context, tx pgx.Tx, me contract.Actor, task Task, commentID, text string, mentioned ...string) error {
	event := taskEvent("task.commented", &me, task)
	event.Payload.Tag, event.Payload.Data["text"] = "comment/"+commentID, text
	for _, userID := range mentioned {
		event.Payload.Recipients = append(event.Payload.Recipients, contract.Recipient{UserID: userID, Reason: "mentioned"})
	}
	_, err := a.notify.EmitNotificationEvent(ctx, tx, event)
	return err
}
