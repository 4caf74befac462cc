package upkeep

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/queue"
	"github.com/belfry/belfry/migrations"
)

// ErrSchema is why nothing works before the first migration, or after an upgrade without one.
var ErrSchema = errors.New(`the database schema "belfry" is missing or too old; run Migrate`)

// BlameSchema wraps an undefined schema, table, column or function in [ErrSchema].
func BlameSchema(err error) error {
	if pgErr, ok := errors.AsType[*pgconn.PgError](err); ok && slices.Contains([]string{"3F000", "42P01", "42703", "42883"}, pgErr.Code) {
		return fmt.Errorf("%w: %w", ErrSchema, err)
	}
	return err
}

// CheckSchema accepts a newer schema too, which is what the old processes of a rolling deploy meet.
func (u *Upkeep) CheckSchema(ctx context.Context) error {
	ctx, cancel := queue.Detach(ctx)
	defer cancel()
	version, err := db.New(u.Pool).GetSchemaVersion(ctx)
	if err == nil && version < migrations.Version {
		return fmt.Errorf("%w: it has version %d, and this release needs %d", ErrSchema, version, migrations.Version)
	}
	return BlameSchema(err)
}

// AfterSchemaCheck makes run wait for the database, and refuse a schema that it cannot use.
func (u *Upkeep) AfterSchemaCheck(run func(context.Context) error) func(context.Context) error {
	return func(ctx context.Context) error {
		for {
			err := u.CheckSchema(ctx)
			if err == nil {
				return run(ctx)
			}
			u.Telemetry.Log.ErrorContext(ctx, "cannot start", "error", err) // a caller's `go Run` drops the error
			if errors.Is(err, ErrSchema) {
				return err
			}
			if !queue.Sleep(ctx, queue.ErrorPause) {
				return nil
			}
		}
	}
}
