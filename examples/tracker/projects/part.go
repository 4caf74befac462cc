package projects

import (
	"context"
	"net/url"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/belfry/belfry/catalog"
)

// Notifications is what the module tells Belfry.
func (m *Module) Notifications() catalog.Part {
	return catalog.Part{
		Catalog: append(newCatalog(m.digestWindow), accountCatalog()...),
		Sources: map[string]catalog.SourceType{
			"task":    {Readers: m.taskReaders, Describe: m.describeTasks},
			"project": {Readers: m.projectReaders, Describe: m.describeProjects},
		},
	}
}

func newCatalog(digestWindow time.Duration) catalog.Catalog {
	const taskURL, taskName = "/tasks/{{.SourceID}}", "{{.Data.title}}"
	inboxAndEmail := []string{catalog.Inbox, "email"}
	// The operator console previews the templates with this.
	example := map[string]any{"title": "Fix the login page", "assignee": "Bob", "project": "Website", "comment": "It only fails in Safari."}
	return catalog.Catalog{{
		// Events get here through CategoryByReason, for the one user whom they name.
		Key: "direct", Name: "Assignments and mentions", Description: "Somebody gives you a task, or writes your @name.",
		Channels: []string{catalog.Inbox, "email", "push"},
	}, {
		Key: "activity", Name: "Activity", Description: "What happens in the tasks and projects that you follow.",
		Channels: inboxAndEmail,
		// A burst becomes one email, without what the user has read in the meantime.
		Timing: map[string]catalog.Timing{"email": {Window: digestWindow, UnlessRead: true}},
		Events: []catalog.EventType{{
			Key:   TaskAssigned,
			Title: "{{.Actor.Name}} assigned “{{.Data.title}}” to {{.Data.assignee}}",
			URL:   taskURL, SourceName: taskName, Example: example,
			ByReason:         map[string]catalog.Text{ReasonAssigned: {Title: "{{.Actor.Name}} assigned you “{{.Data.title}}”"}},
			CategoryByReason: map[string]string{ReasonAssigned: "direct"},
		}, {
			Key:   TaskCommented,
			Title: "{{.Actor.Name}} commented on “{{.Data.title}}”",
			Body:  "{{.Data.comment}}",
			URL:   taskURL, SourceName: taskName, Example: example,
			ByReason:         map[string]catalog.Text{ReasonMentioned: {Title: "{{.Actor.Name}} mentioned you in “{{.Data.title}}”"}},
			CategoryByReason: map[string]string{ReasonMentioned: "direct"},
		}, {
			Key:   TaskCompleted,
			Title: "{{.Actor.Name}} completed “{{.Data.title}}”",
			URL:   taskURL, SourceName: taskName, Example: example,
		}, {
			Key:        TaskDeleted,
			Title:      "{{.Actor.Name}} deleted “{{.Data.title}}” from {{.Data.project}}",
			SourceName: taskName, Example: example,
			Audience: catalog.ParentReaders, // the task is gone, so ask who may read its project
		}},
	}, {
		Key: "reminders", Name: "Reminders", Description: "Something that concerns you falls due.",
		Channels: inboxAndEmail,
		Events: []catalog.EventType{{
			Key:   TaskDue,
			Title: "“{{.Data.title}}” is due",
			URL:   taskURL, SourceName: taskName, Example: example,
		}},
	}}
}

// taskReaders says whether userIDs[i] is in the project of taskIDs[i]. A task that is gone has no readers.
func (m *Module) taskReaders(ctx context.Context, taskIDs, userIDs []string) ([]catalog.Reader, error) {
	rows, _ := m.pool.Query(ctx, `
		SELECT t.id::text, q.user_id FROM unnest($1::bigint[], $2::text[]) q (task_id, user_id)
		JOIN tracker.tasks t ON t.id = q.task_id JOIN tracker.members USING (project_id, user_id)`, parseTaskIDs(taskIDs), userIDs)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[catalog.Reader])
}

func (m *Module) projectReaders(ctx context.Context, projectIDs, userIDs []string) ([]catalog.Reader, error) {
	rows, _ := m.pool.Query(ctx, `
		SELECT project_id, user_id FROM unnest($1::text[], $2::text[]) q (project_id, user_id)
		JOIN tracker.members USING (project_id, user_id)`, projectIDs, userIDs)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[catalog.Reader])
}

func (m *Module) describeTasks(ctx context.Context, ids []string) (map[string]catalog.Record, error) {
	rows, _ := m.pool.Query(ctx, `SELECT id::text, title FROM tracker.tasks WHERE id = ANY($1)`, parseTaskIDs(ids))
	return collectRecords(rows, "/tasks/")
}

func (m *Module) describeProjects(ctx context.Context, ids []string) (map[string]catalog.Record, error) {
	rows, _ := m.pool.Query(ctx, `SELECT id, name FROM tracker.projects WHERE id = ANY($1)`, ids)
	return collectRecords(rows, "/projects/")
}

func collectRecords(rows pgx.Rows, path string) (map[string]catalog.Record, error) {
	records := make(map[string]catalog.Record)
	var id, name string
	_, err := pgx.ForEachRow(rows, []any{&id, &name}, func() error {
		records[id] = catalog.Record{Name: name, URL: path + url.PathEscape(id)}
		return nil
	})
	return records, err
}

// parseTaskIDs is done in Go because a user can follow any id, and a cast in SQL would fail on one that is no number.
func parseTaskIDs(texts []string) []int64 {
	ids := make([]int64, len(texts))
	for i, text := range texts {
		ids[i] = ParseTaskID(text)
	}
	return ids
}
