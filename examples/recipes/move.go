package recipes

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/contract"
)

var moves = catalog.Catalog{{Key: "activity", Events: []catalog.EventType{{
	Key: "task.moved", Title: "{{.Actor.Name}} moved {{.Data.title}}", URL: "/tasks/{{pathescape .SourceID}}",
}}}}

// move takes the task with its new ProjectID.
func (a *App) move(ctx context.Context, tx pgx.Tx, me contract.Actor, task Task) error {
	event := taskEvent("task.moved", &me, task)
	event.Payload.Moved = true
	_, err := a.notify.EmitNotificationEvent(ctx, tx, event)
	return err
}
