package queue

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/migrations"
)

// ErrSchema is why nothing works before the first migration, or after an upgrade without one.
var ErrSchema = errors.New(`the database schema "belfry" is missing or too old; run Migrate`)

// BlameSchema wraps an undefined schema, table, column or function in [ErrSchema].
func BlameSchema(err error) error {
	if HasSQLState(err, "3F000", "42P01", "42703", "42883") {
		return fmt.Errorf("%w: %w", ErrSchema, err)
	}
	return err
}

// CheckSchema accepts a newer schema too, which is what the old processes of a rolling deploy meet.
func CheckSchema(ctx context.Context, pool *pgxpool.Pool) error {
	ctx, cancel := Detach(ctx)
	defer cancel()
	version, err := db.New(pool).GetSchemaVersion(ctx)
	if err == nil && version < migrations.Version {
		return fmt.Errorf("%w: it has version %d, and this release needs %d", ErrSchema, version, migrations.Version)
	}
	return BlameSchema(err)
}
