package projects

import (
	"cmp"
	"context"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/belfry/belfry/examples/tracker/check"
)

// User is somebody with an account.
type User struct {
	ID, Name, Email string
	IsAdmin         bool
}

// People reads the accounts, which the whole application shares.
type People struct{ Pool *pgxpool.Pool }

// Name returns what a user is called.
func (p People) Name(ctx context.Context, userID string) (string, error) {
	user, err := p.user(ctx, userID)
	return user.Name, err
}

func (p People) user(ctx context.Context, id string) (User, error) {
	users, err := p.Find(ctx, []string{id})
	if len(users) == 0 {
		return User{}, cmp.Or(err, check.ErrNotFound)
	}
	return users[0], nil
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

// Phones returns the numbers of those of userIDs who have given one.
func (p People) Phones(ctx context.Context, userIDs []string) (map[string]string, error) {
	var numbers map[string]string
	err := p.Pool.QueryRow(ctx, `SELECT jsonb_object_agg(user_id, number) FROM tracker.phones WHERE user_id = ANY($1)`, userIDs).Scan(&numbers)
	return numbers, err
}
