package recipes

import (
	"context"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/emitter"
	"github.com/belfry/belfry/host"
)

// App is your application.
type App struct {
	pool   *pgxpool.Pool
	module *belfry.Module
	notify *emitter.Emitter
}

// Task is one of its records. Version rises with every change.
type Task struct {
	ID, ProjectID, Title, AssigneeID string
	Due                              time.Time
	Version                          int
}

func taskEvent(eventType string, actor *contract.Actor, task Task) emitter.Event {
	return emitter.Event{
		Type: eventType, SourceType: "task", SourceID: task.ID,
		Payload: contract.NotificationEventPayload{
			Actor:      actor,
			Parents:    []contract.Source{{Type: "project", ID: task.ProjectID}},
			Data:       map[string]any{"title": task.Title},
			Occurrence: strconv.Itoa(task.Version), // tells a true repeat from a retry
		},
	}
}

// tenantOf is empty in an application that has one tenant.
func tenantOf(ctx context.Context) string {
	principal, _ := host.PrincipalFrom(ctx)
	return principal.TenantID
}
