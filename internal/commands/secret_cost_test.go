package commands_test

import (
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

func TestLookingForSecretsReadsNoReminderOrOldCancellation(t *testing.T) {
	t.Parallel()
	h := testhost.New(t)
	h.LogMany(500, h.Now().Add(24*time.Hour))
	for _, title := range testhost.Numbered("cancelled", 100) {
		h.Log(testhost.Event("dropped", title, "bob"))
	}
	testhost.Call(h, h.System(), h.CancelNotificationEvents, contract.CancelInput{SourceType: "task", SourceID: "dropped"})
	h.Drain()
	h.Advance(time.Hour)
	list := db.ListUndispatchedSecretsParams{EventTypes: []string{"reset"}, CancelledSince: h.Now()}
	look := func(tx pgx.Tx) {
		_, err := tx.Exec(t.Context(), "SET LOCAL enable_seqscan = off; SET LOCAL enable_bitmapscan = off") // as in an executor
		h.Check(err)
		_, err = db.New(tx).ListUndispatchedSecrets(t.Context(), list)
		h.Check(err)
	}
	// Until a vacuum, the index may also return the rows' dead versions from before they were postponed or cancelled.
	_, err := h.Pool.Exec(t.Context(), "VACUUM (INDEX_CLEANUP ON) belfry.event_queue")
	h.Check(err)
	if read, _ := rowsTouched(h, look); read > 50 {
		t.Errorf("it read %d rows", read)
	}
}
