package main

import (
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/belfry/belfry/chaos/internal/rig"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

func TestAHostThatUsesTwoPhaseCommitCanEmit(t *testing.T) {
	t.Parallel()
	postgres, err := rig.NewPostgres(t.Context(), "fsync=off", "max_prepared_transactions=4")
	must(t, err)
	t.Cleanup(func() { must(t, postgres.Close()) })
	h := hostAt(t, postgres.URL(postgres.Addr))
	must(t, h.Migrate(t.Context()))
	h.Notify("bob", "retracted")
	h.Start()

	exec := func(statement string) {
		t.Helper()
		_, err := h.Pool.Exec(t.Context(), statement)
		must(t, err)
	}
	prepare := func(name string, work func(tx pgx.Tx)) {
		t.Helper()
		tx := begin(t, h.Pool)
		work(tx)
		_, err := tx.Exec(t.Context(), "PREPARE TRANSACTION '"+name+"'")
		must(t, err)
		must(t, tx.Rollback(t.Context())) // only frees the connection, which the transaction has left
	}
	prepare("kept", func(tx pgx.Tx) {
		testhost.CallIn(h, h.System(), tx, h.LogNotificationEvent, testhost.Event("1", "single", "bob"))
		testhost.CallIn(h, h.System(), tx, h.LogNotificationEvents, contract.LogEventsInput{Events: []contract.Envelope{testhost.Event("2", "batch", "bob")}})
	})
	prepare("undone", func(tx pgx.Tx) {
		testhost.CallIn(h, h.System(), tx, h.LogNotificationEvent, testhost.Event("3", "undone", "bob"))
	})
	prepare("decisions", func(tx pgx.Tx) {
		testhost.CallIn(h, h.System(), tx, h.CancelNotificationEvents, contract.CancelInput{SourceType: "task", SourceID: "4"})
		testhost.CallIn(h, h.System(), tx, h.RetractNotifications, contract.RetractInput{SourceType: "task", SourceID: "retracted"})
		testhost.CallIn(h, h.System(), tx, h.EraseNotificationUser, contract.EraseUserInput{UserID: "cy"})
	})

	h.Log(testhost.Event("5", "meanwhile", "bob"))
	h.Eventually("other events flow", func() bool { return len(mailed(h)) == 2 })
	requireTitles(t, "the inbox", h.Titles("bob"), "retracted", "meanwhile")

	exec("ROLLBACK PREPARED 'undone'")
	exec("COMMIT PREPARED 'kept'")
	exec("COMMIT PREPARED 'decisions'")
	h.Eventually("the committed events are sent", func() bool { return len(mailed(h)) == 4 })
	requireTitles(t, "the inbox", h.Titles("bob"), "meanwhile", "single", "batch")
}
