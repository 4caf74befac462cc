package sqltx_test

import (
	"context"
	"log"

	"github.com/jackc/pgx/v5/stdlib"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/emitter"
	"github.com/belfry/belfry/internal/testkit/testexample"
	"github.com/belfry/belfry/sqltx"
)

func ExampleWrap() {
	ctx := context.Background()
	pool, done := testexample.Pool() // Belfry's own work needs a pgx pool
	defer done()
	notifications := testexample.Module(pool)
	notify := emitter.New(notifications, emitter.Config{})

	db := stdlib.OpenDBFromPool(pool) // or any *sql.DB on the same database
	defer db.Close()
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		log.Panic(err)
	}
	_, err = notify.EmitNotificationEvent(ctx, sqltx.Wrap(tx), emitter.Event{
		Type: "task.changed", SourceType: "task", SourceID: "42",
		Payload: contract.NotificationEventPayload{
			Recipients: []contract.Recipient{{UserID: "bob"}}, Data: map[string]any{"title": "Fix login"},
			Occurrence: "2", // the task's version, so that its next change is no duplicate
		},
	})
	if err != nil {
		log.Panic(err, tx.Rollback())
	}

	testexample.PrintInbox(notifications, pool, "bob")
	if err := tx.Commit(); err != nil {
		log.Panic(err)
	}
	testexample.PrintInbox(notifications, pool, "bob")
	// Output:
	// bob has []
	// bob has ["Fix login"]
}
