package projects

import (
	"context"
	"strconv"

	"github.com/jackc/pgx/v5"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/emitter"
)

// The events that the module emits. The data of each has the task's "title",
// and the names of its "assignee" and "project". TaskCommented adds "comment".
const (
	TaskAssigned  = "task.assigned"
	TaskCommented = "task.commented"
	TaskCompleted = "task.completed"
	TaskDeleted   = "task.deleted"
	TaskDue       = "task.due"
)

// Why the module names a user as a recipient, whether or not they follow the task.
const (
	ReasonAssigned  = "assigned"
	ReasonMentioned = "mentioned"
)

// Chat is the name of the channel that projects' team channels are on.
const Chat = "chat"

// Source is what Belfry calls the task.
func (t Task) Source() contract.Source {
	return contract.Source{Type: "task", ID: strconv.FormatInt(t.ID, 10)}
}

// newEvent says that the caller did something to a task.
func newEvent(ctx context.Context, eventType string, task Task, project Project) emitter.Event {
	actor, _ := project.member(callerID(ctx))
	source := task.Source()
	return emitter.Event{
		Type: eventType, SourceType: source.Type, SourceID: source.ID,
		Payload: contract.NotificationEventPayload{
			Actor: &contract.Actor{ID: actor.ID, Name: actor.Name},
			// Whoever follows the project hears of all its tasks.
			Parents: []contract.Source{{Type: "project", ID: project.ID}},
			Data:    map[string]any{"title": task.Title, "assignee": task.Assignee.Name, "project": project.Name},
			// Without this, a second "+1" from the same person would be dropped as a retry.
			Occurrence: strconv.Itoa(task.Version),
		},
	}
}

// teamChannel is the emitter's Route: a project's chat channel hears who takes
// work on and who finishes it.
func teamChannel(ctx context.Context, tx pgx.Tx, event emitter.Event) ([]contract.Destination, error) {
	if event.Type != TaskAssigned && event.Type != TaskCompleted {
		return nil, nil
	}
	rows, _ := tx.Query(ctx, `SELECT $1::text, team_channel FROM tracker.projects WHERE id = $2 AND team_channel IS NOT NULL`,
		Chat, event.Payload.Parents[0].ID)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[contract.Destination])
}
