package interop

import (
	"context"
	"database/sql"
	"errors"
	"testing"

	"entgo.io/ent/dialect"
	entsql "entgo.io/ent/dialect/sql"
	"github.com/jackc/pgx/v5/pgconn"
	_ "github.com/jackc/pgx/v5/stdlib"
	"github.com/jmoiron/sqlx"
	"github.com/lib/pq"
	"github.com/uptrace/bun"
	"github.com/uptrace/bun/dialect/pgdialect"
	"github.com/uptrace/bun/driver/pgdriver"
	"gorm.io/driver/postgres"
	"gorm.io/gorm"

	"github.com/belfry/belfry/internal/testkit/testsql"
	"github.com/belfry/belfry/sqltx"
)

func TestDataLayers(t *testing.T) {
	t.Parallel()
	pgxState, pqState := testsql.SQLState[*pgconn.PgError], testsql.SQLState[*pq.Error]
	for name, layer := range map[string]testsql.Layer{
		"pq":               {Open: driver("postgres"), Transact: testsql.Transact, SQLState: pqState},
		"sqlx on pq":       {Open: driver("postgres"), Transact: inSqlx, SQLState: pqState},
		"GORM":             {Open: driver("pgx"), Transact: inGORM(gorm.Config{}), SQLState: pgxState},
		"GORM PrepareStmt": {Open: driver("pgx"), Transact: inGORM(gorm.Config{PrepareStmt: true}), SQLState: pgxState},
		"ent":              {Open: driver("pgx"), Transact: inEnt, SQLState: pgxState},
		"Bun on pgdriver":  {Open: driver("pg"), Transact: inBun, SQLState: pgdriverState},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			testsql.Run(t, layer)
		})
	}
}

func driver(name string) func(string) (*sql.DB, error) {
	return func(url string) (*sql.DB, error) { return sql.Open(name, url) }
}

func inSqlx(ctx context.Context, db *sql.DB, work func(sqltx.Tx) error) error {
	tx, err := sqlx.NewDb(db, "postgres").BeginTxx(ctx, nil)
	if err != nil {
		return err
	}
	if err := work(tx); err != nil {
		return errors.Join(err, tx.Rollback())
	}
	return tx.Commit()
}

func inGORM(config gorm.Config) func(context.Context, *sql.DB, func(sqltx.Tx) error) error {
	return func(ctx context.Context, conn *sql.DB, work func(sqltx.Tx) error) error {
		db, err := gorm.Open(postgres.New(postgres.Config{Conn: conn}), new(config))
		if err != nil {
			return err
		}
		return db.WithContext(ctx).Transaction(func(tx *gorm.DB) error {
			return work(tx.Statement.ConnPool.(sqltx.Tx))
		})
	}
}

func inBun(ctx context.Context, db *sql.DB, work func(sqltx.Tx) error) error {
	return bun.NewDB(db, pgdialect.New()).RunInTx(ctx, nil, func(_ context.Context, tx bun.Tx) error {
		return work(tx.Tx) // tx itself knows only "?" placeholders
	})
}

func inEnt(ctx context.Context, db *sql.DB, work func(sqltx.Tx) error) error {
	tx, err := entsql.OpenDB(dialect.Postgres, db).Tx(ctx)
	if err != nil {
		return err
	}
	if err := work(tx.(sqltx.Tx)); err != nil {
		return errors.Join(err, tx.Rollback())
	}
	return tx.Commit()
}

func pgdriverState(err error) string {
	e, _ := errors.AsType[pgdriver.Error](err)
	return e.Field('C')
}
