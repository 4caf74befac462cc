package projects

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/examples/tracker/check"
)

var errAssignee = fmt.Errorf("%w: the assignee must be a member of the project", check.ErrInvalid)

// NewTask is a task to create. Due is optional.
type NewTask struct {
	ProjectID, Title, AssigneeID string
	Due                          *time.Time
}

// CreateTask creates a task, assigns it, and sets a reminder for when it is due.
func (m *Module) CreateTask(ctx context.Context, in NewTask) (Task, error) {
	if err := check.Text("title", in.Title, 200); err != nil {
		return Task{}, err
	}
	project, err := readProject(ctx, m.pool, in.ProjectID)
	if err != nil {
		return Task{}, err
	}
	assignee, ok := project.member(in.AssigneeID)
	if !ok {
		return Task{}, errAssignee
	}
	task := Task{ProjectID: project.ID, Title: in.Title, Assignee: assignee, Due: in.Due}
	err = pgx.BeginFunc(ctx, m.pool, func(tx pgx.Tx) error {
		err := tx.QueryRow(ctx, `
			INSERT INTO tracker.tasks (project_id, title, assignee_id, due) VALUES ($1, $2, $3, $4) RETURNING id, version`,
			project.ID, task.Title, assignee.ID, task.Due).Scan(&task.ID, &task.Version)
		if err != nil {
			return err
		}
		if err := m.announceAssignee(ctx, tx, task, project); err != nil {
			return err
		}
		if task.Due == nil {
			return nil
		}
		// A reminder is an event that waits. It reaches whoever follows the task by then.
		reminder := newEvent(ctx, TaskDue, task, project)
		reminder.NotBefore = *task.Due
		reminder.Payload.Actor = nil // an actor is not told, and the creator should be
		_, err = m.notify.EmitNotificationEvent(ctx, tx, reminder)
		return err
	})
	return task, err
}

// Assign hands a task to another member.
func (m *Module) Assign(ctx context.Context, id int64, assigneeID string) error {
	return m.change(ctx, id, func(tx pgx.Tx, task Task, project Project) error {
		assignee, ok := project.member(assigneeID)
		if !ok {
			return errAssignee
		}
		if assignee == task.Assignee {
			return nil
		}
		task.Assignee = assignee
		if _, err := tx.Exec(ctx, `UPDATE tracker.tasks SET assignee_id = $2 WHERE id = $1`, id, assignee.ID); err != nil {
			return err
		}
		return m.announceAssignee(ctx, tx, task, project)
	})
}

// announceAssignee tells the assignee, and has them and the caller follow the task.
func (m *Module) announceAssignee(ctx context.Context, tx pgx.Tx, task Task, project Project) error {
	if err := m.notify.Follow(ctx, tx, task.Source(), callerID(ctx), task.Assignee.ID); err != nil {
		return err
	}
	event := newEvent(ctx, TaskAssigned, task, project)
	event.Payload.Recipients = []contract.Recipient{{UserID: task.Assignee.ID, Reason: ReasonAssigned}}
	_, err := m.notify.EmitNotificationEvent(ctx, tx, event)
	return err
}

var mention = regexp.MustCompile(`\B@(\w{1,40})\b`)

// Comment adds a comment, and has its author follow the task. "@bob" mentions Bob.
func (m *Module) Comment(ctx context.Context, id int64, body string) error {
	if err := check.Text("comment", body, 2000); err != nil {
		return err
	}
	return m.change(ctx, id, func(tx pgx.Tx, task Task, project Project) error {
		_, err := tx.Exec(ctx, `INSERT INTO tracker.comments (task_id, author_id, body) VALUES ($1, $2, $3)`, id, callerID(ctx), body)
		if err != nil {
			return err
		}
		if err := m.notify.Follow(ctx, tx, task.Source(), callerID(ctx)); err != nil {
			return err
		}
		event := newEvent(ctx, TaskCommented, task, project)
		event.Payload.Data["comment"] = body
		// Anybody can be named here: Belfry asks the part's Readers before it tells them.
		for _, match := range mention.FindAllStringSubmatch(strings.ToLower(body), -1) {
			event.Payload.Recipients = append(event.Payload.Recipients, contract.Recipient{UserID: match[1], Reason: ReasonMentioned})
		}
		_, err = m.notify.EmitNotificationEvent(ctx, tx, event)
		return err
	})
}

// Complete marks a task as done. The end of its reminder commits with that.
func (m *Module) Complete(ctx context.Context, id int64) error {
	return m.change(ctx, id, func(tx pgx.Tx, task Task, project Project) error {
		if task.Done {
			return nil
		}
		if _, err := tx.Exec(ctx, `UPDATE tracker.tasks SET done = true WHERE id = $1`, id); err != nil {
			return err
		}
		source := task.Source()
		if _, err := m.notify.Cancel(ctx, tx, contract.CancelInput{SourceType: source.Type, SourceID: source.ID, EventType: TaskDue}); err != nil {
			return err
		}
		_, err := m.notify.EmitNotificationEvent(ctx, tx, newEvent(ctx, TaskCompleted, task, project))
		return err
	})
}

// Delete removes a task, and with it every inbox item, waiting email and reminder about it.
func (m *Module) Delete(ctx context.Context, id int64) error {
	return m.change(ctx, id, func(tx pgx.Tx, task Task, project Project) error {
		if _, err := tx.Exec(ctx, `DELETE FROM tracker.tasks WHERE id = $1`, id); err != nil {
			return err
		}
		source := task.Source()
		if _, err := m.notify.Retract(ctx, tx, contract.RetractInput{SourceType: source.Type, SourceID: source.ID}); err != nil {
			return err
		}
		// Emitted afterwards, so that it stays. The task has no followers now, so the assignee is named.
		event := newEvent(ctx, TaskDeleted, task, project)
		event.Payload.Recipients = []contract.Recipient{{UserID: task.Assignee.ID, Reason: ReasonAssigned}}
		_, err := m.notify.EmitNotificationEvent(ctx, tx, event)
		return err
	})
}

// change runs do in a transaction, on a task that is locked and has a new
// version. If the caller may not read the task, all of it is rolled back.
func (m *Module) change(ctx context.Context, id int64, do func(pgx.Tx, Task, Project) error) error {
	return pgx.BeginFunc(ctx, m.pool, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, `UPDATE tracker.tasks SET version = version + 1 WHERE id = $1`, id); err != nil {
			return err
		}
		task, project, err := readTask(ctx, tx, id)
		if err != nil {
			return err
		}
		return do(tx, task, project)
	})
}
