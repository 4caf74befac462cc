package sqltx_test

import (
	"database/sql"
	"errors"
	"slices"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	_ "github.com/jackc/pgx/v5/stdlib"

	"github.com/belfry/belfry/internal/testkit/testdb"
	"github.com/belfry/belfry/internal/testkit/testsql"
	"github.com/belfry/belfry/sqltx"
)

func open(url string) (*sql.DB, error) { return sql.Open("pgx", url) }

func TestOverPgxStdlib(t *testing.T) {
	t.Parallel()
	testsql.Run(t, testsql.Layer{Open: open, Transact: testsql.Transact, SQLState: testsql.SQLState[*pgconn.PgError]})
}

func TestWrap(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	db, err := open(testdb.New(t).URL)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	inner, err := db.BeginTx(ctx, nil)
	if err != nil {
		t.Fatal(err)
	}
	tx := sqltx.Wrap(inner)

	if sqltx.Unwrap(tx) != inner || sqltx.Unwrap(nil) != nil {
		t.Error("Unwrap must give what was wrapped, and else nil")
	}
	_, err = tx.Begin(ctx)
	for _, err := range []error{err, tx.Commit(ctx), tx.Rollback(ctx)} {
		if !errors.Is(err, errors.ErrUnsupported) {
			t.Errorf("ending the transaction gave %v, want ErrUnsupported", err)
		}
	}
	for _, want := range [][]string{nil, {}, {"", "NULL", `{"a", b\}`}} {
		var got []string
		err := tx.QueryRow(ctx, "SELECT $1::text[]", want).Scan(&got)
		if err != nil || !slices.Equal(got, want) || (got == nil) != (want == nil) {
			t.Errorf("%#v came back as %#v, %v", want, got, err)
		}
	}
	if err := tx.QueryRow(ctx, "SELECT 1 WHERE false").Scan(new(int)); !errors.Is(err, pgx.ErrNoRows) {
		t.Errorf("no row gave %v, want pgx.ErrNoRows", err)
	}
	if _, err := tx.Exec(ctx, "SELECT $1", []chan int{nil}); err == nil {
		t.Error("an argument that cannot be encoded was accepted")
	}

	if err := inner.Commit(); err != nil {
		t.Fatal(err)
	}
	if err := tx.QueryRow(ctx, "SELECT 1").Scan(new(int)); !errors.Is(err, sql.ErrTxDone) {
		t.Errorf("a finished transaction gave %v, want sql.ErrTxDone", err)
	}
}
