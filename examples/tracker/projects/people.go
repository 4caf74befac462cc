package projects

import (
	"context"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/belfry/belfry/contract"
)

// User is somebody with an account.
type User struct {
	ID, Name, Email string
	IsAdmin         bool
}

// People answers Belfry's two questions: who may read a record, and how to reach
// a user. It stands apart from [Module] because Belfry is built from it, and
// Module from Belfry.
type People struct{ Pool *pgxpool.Pool }

// Readers is Belfry's Access: those of userIDs who are members of the project
// that source is, or is in. A task that is gone has no readers.
func (p People) Readers(ctx context.Context, source contract.Source, userIDs []string) ([]string, error) {
	rows, _ := p.Pool.Query(ctx, `
		SELECT user_id FROM tracker.members
		WHERE user_id = ANY($3) AND project_id = CASE $1
			WHEN 'project' THEN $2
			WHEN 'task' THEN (SELECT project_id FROM tracker.tasks WHERE id = $4)
		END`, source.Type, source.ID, userIDs, ParseTaskID(source.ID))
	return pgx.CollectRows(rows, pgx.RowTo[string])
}

// Find returns those of userIDs who have an account.
func (p People) Find(ctx context.Context, userIDs []string) ([]User, error) {
	rows, _ := p.Pool.Query(ctx, `SELECT id, name, email, is_admin FROM tracker.users WHERE id = ANY($1)`, userIDs)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[User])
}

// All returns everybody, by name.
func (p People) All(ctx context.Context) ([]User, error) {
	rows, _ := p.Pool.Query(ctx, `SELECT id, name, email, is_admin FROM tracker.users ORDER BY name`)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[User])
}
