package projects

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/belfry/belfry/examples/tracker/check"
	"github.com/belfry/belfry/host"
)

// Project is a set of tasks that only its members may read.
type Project struct {
	ID, Name string
	Members  []Member
}

// Member is a user as a project's other members see them.
type Member struct{ ID, Name string }

// Task is a piece of work that one member is assigned.
type Task struct {
	ID        int64
	ProjectID string
	Title     string
	Assignee  Member
	Due       *time.Time
	Done      bool
	// Version counts the changes to the task, comments included.
	Version int
}

// Comment is what a member wrote on a task.
type Comment struct {
	Author Member
	Body   string
}

// ParseTaskID returns the id that text spells, or else one that no task has.
func ParseTaskID(text string) int64 {
	id, _ := strconv.ParseInt(text, 10, 64)
	return id
}

// Projects returns the caller's projects.
func (m *Module) Projects(ctx context.Context) ([]Project, error) {
	return readProjects(ctx, m.pool)
}

// Tasks returns the tasks of the caller's projects: open ones first, newest first.
func (m *Module) Tasks(ctx context.Context) ([]Task, error) {
	rows, _ := m.pool.Query(ctx, selectTasks+` ORDER BY t.done, t.id DESC`, callerID(ctx))
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Task])
}

// Thread is a task with its project, and its comments oldest first.
type Thread struct {
	Task
	Project  Project
	Comments []Comment
}

// Thread returns one of the caller's tasks.
func (m *Module) Thread(ctx context.Context, id int64) (Thread, error) {
	task, project, err := readTask(ctx, m.pool, id)
	if err != nil {
		return Thread{}, err
	}
	rows, _ := m.pool.Query(ctx, `
		SELECT to_json(u), c.body FROM tracker.comments c JOIN tracker.users u ON u.id = c.author_id
		WHERE c.task_id = $1 ORDER BY c.id`, id)
	comments, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Comment])
	return Thread{task, project, comments}, err
}

// selectTasks reads the tasks that the user $1 may see.
const selectTasks = `
	SELECT t.id, t.project_id, t.title, to_json(u), t.due, t.done, t.version
	FROM tracker.tasks t JOIN tracker.users u ON u.id = t.assignee_id
	WHERE t.project_id IN (SELECT project_id FROM tracker.members WHERE user_id = $1)`

func readTask(ctx context.Context, db host.DB, id int64) (Task, Project, error) {
	rows, _ := db.Query(ctx, selectTasks+` AND t.id = $2`, callerID(ctx), id)
	task, err := pgx.CollectOneRow(rows, pgx.RowToStructByPos[Task])
	if errors.Is(err, pgx.ErrNoRows) {
		err = check.ErrNotFound
	}
	if err != nil {
		return Task{}, Project{}, err
	}
	project, err := readProject(ctx, db, task.ProjectID)
	return task, project, err
}

func readProjects(ctx context.Context, db host.DB) ([]Project, error) {
	rows, _ := db.Query(ctx, `
		SELECT p.id, p.name, json_agg(u ORDER BY u.name)
		FROM tracker.projects p JOIN tracker.members m ON m.project_id = p.id JOIN tracker.users u ON u.id = m.user_id
		GROUP BY p.id HAVING bool_or(u.id = $1) ORDER BY count(*) DESC, p.name`, callerID(ctx))
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Project])
}

func readProject(ctx context.Context, db host.DB, id string) (Project, error) {
	projects, err := readProjects(ctx, db)
	if err != nil {
		return Project{}, err
	}
	if i := slices.IndexFunc(projects, func(p Project) bool { return p.ID == id }); i >= 0 {
		return projects[i], nil
	}
	return Project{}, check.ErrNotFound
}

// Has says whether a user is a member.
func (p Project) Has(userID string) bool {
	_, ok := p.member(userID)
	return ok
}

func (p Project) member(id string) (Member, bool) {
	if i := slices.IndexFunc(p.Members, func(m Member) bool { return m.ID == id }); i >= 0 {
		return p.Members[i], true
	}
	return Member{}, false
}
