package recipes

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/contract"
)

var completions = catalog.Catalog{{Key: "activity", Events: []catalog.EventType{{
	Key: "task.completed", Title: "{{.Actor.Name}} completed {{.Data.title}}", URL: "/tasks/{{pathescape .SourceID}}",
}}}}

func completionsOf(projectID string) contract.Source {
	return contract.Source{Type: "project-completions", ID: projectID}
}

func (a *App) watchCompletions(ctx context.Context, tx pgx.Tx, projectID, userID string) error {
	return a.notify.Follow(ctx, tx, completionsOf(projectID), userID)
}

func (a *App) complete(ctx context.Context, tx pgx.Tx, me contract.Actor, task Task) error {
	event := taskEvent("task.completed", &me, task)
	event.Payload.Parents = append(event.Payload.Parents, completionsOf(task.ProjectID))
	_, err := a.notify.EmitNotificationEvent(ctx, tx, event)
	return err
}
