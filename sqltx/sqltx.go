// Package sqltx lets a host on database/sql, sqlx, GORM, ent or Bun emit in its
// own transaction:
//
//	result, err := notify.EmitNotificationEvent(ctx, sqltx.Wrap(tx), event)
//
// With GORM, wrap tx.Statement.ConnPool.(sqltx.Tx). With Bun, wrap tx.Tx: a
// bun.Tx fits [Tx], but knows only "?" placeholders.
//
// The wrapped transaction runs the same statements as a [pgx.Tx], over pgx's
// stdlib driver, lib/pq or Bun's pgdriver. It serves the emitter and every command.
package sqltx

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"reflect"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"
)

// Tx is an open transaction, such as a *sql.Tx or a *sqlx.Tx. It asks for
// Commit, which Belfry never calls, so that a *sql.DB cannot be passed by mistake.
type Tx interface {
	ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
	Commit() error
}

// Wrap returns tx as a [pgx.Tx] that can Exec, Query and QueryRow. Ending tx
// stays the caller's job: Begin, Commit and Rollback fail with [errors.ErrUnsupported].
// No other method may be called.
func Wrap(tx Tx) pgx.Tx { return &wrapped{tx: tx, types: pgtype.NewMap()} }

// Unwrap gives a Route the transaction that was passed to [Wrap], or nil if tx did not come from there.
func Unwrap(tx pgx.Tx) Tx {
	if w, ok := tx.(*wrapped); ok {
		return w.tx
	}
	return nil
}

type wrapped struct {
	pgx.Tx // nil: it is here so that this still compiles when pgx adds a method
	tx     Tx
	types  *pgtype.Map
}

func (w *wrapped) Exec(ctx context.Context, query string, args ...any) (pgconn.CommandTag, error) {
	args, err := w.encode(args)
	if err != nil {
		return pgconn.CommandTag{}, err
	}
	result, err := w.tx.ExecContext(ctx, query, args...)
	if err != nil {
		return pgconn.CommandTag{}, err
	}
	n, err := result.RowsAffected()
	return pgconn.NewCommandTag(fmt.Sprint("EXEC ", n)), err
}

func (w *wrapped) Query(ctx context.Context, query string, args ...any) (pgx.Rows, error) {
	r := w.query(ctx, query, args)
	return r, r.err
}

func (w *wrapped) QueryRow(ctx context.Context, query string, args ...any) pgx.Row {
	return row{w.query(ctx, query, args)}
}

func (w *wrapped) query(ctx context.Context, query string, args []any) *rows {
	r := &rows{types: w.types}
	if args, r.err = w.encode(args); r.err == nil {
		r.rows, r.err = w.tx.QueryContext(ctx, query, args...)
	}
	return r
}

// encode spells slices as array literals, since database/sql has no arrays.
func (w *wrapped) encode(args []any) ([]any, error) {
	encoded := make([]any, len(args))
	for i, arg := range args {
		if encoded[i] = arg; !isArray(reflect.TypeOf(arg)) {
			continue
		}
		literal, err := w.types.Encode(0, pgtype.TextFormatCode, arg, []byte{})
		if err != nil {
			return nil, fmt.Errorf("sqltx: argument %d: %w", i+1, err)
		}
		if encoded[i] = string(literal); literal == nil {
			encoded[i] = nil
		}
	}
	return encoded, nil
}

func isArray(t reflect.Type) bool {
	return t != nil && t.Kind() == reflect.Slice && t.Elem().Kind() != reflect.Uint8
}

var errUnsupported = fmt.Errorf("sqltx: a wrapped transaction can only Exec and Query: %w", errors.ErrUnsupported)

func (*wrapped) Begin(context.Context) (pgx.Tx, error) { return nil, errUnsupported }
func (*wrapped) Commit(context.Context) error          { return errUnsupported }
func (*wrapped) Rollback(context.Context) error        { return errUnsupported }
