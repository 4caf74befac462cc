package main

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

// An old snapshot keeps every finished row of the queue alive. What that costs
// depends on the rows and not on the time, so five minutes' load comes in half a minute.
func TestDispatchKeepsUpBesideAnOldSnapshot(t *testing.T) {
	const rounds, perRound, roundTakes = 300, 500, 100 * time.Millisecond
	h := testhost.New(t)
	h.Follow("task", "many", "bob")
	h.Start()
	report, err := pgx.Connect(t.Context(), h.DB.URL)
	must(t, err)
	defer report.Close(t.Context())
	_, err = report.Exec(t.Context(), "BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT count(*) FROM belfry.event")
	must(t, err)

	latency := func(user string) time.Duration {
		took := make([]time.Duration, 9)
		for i := range took {
			id, logged := h.Log(testhost.Event("probe", fmt.Sprint(user, i), user)), time.Now()
			h.Eventually("a probe is dispatched", func() bool { return h.Trace(id, user).Event.Status == contract.EventDispatched })
			took[i] = time.Since(logged)
		}
		slices.Sort(took)
		return took[len(took)/2].Round(time.Millisecond)
	}
	before := latency("ada")
	pace := time.NewTicker(roundTakes)
	defer pace.Stop()
	for round := range rounds {
		<-pace.C
		logMany(h, round*perRound, perRound)
		if round%30 == 0 {
			h.Advance(10 * time.Second) // the dead rows' leases fall due, as they would in minutes
		}
	}
	loaded := time.Now()
	h.Eventually("the backlog is gone", func() bool { return number(t, h.Pool, "SELECT count(*) FROM belfry.event_queue") == 0 })
	behind, after := time.Since(loaded).Round(time.Millisecond), latency("cy")

	t.Logf("%v behind after %d events; the median latency went from %v to %v", behind, rounds*perRound, before, after)
	if behind > 10*time.Second || after > 2*time.Second {
		t.Error("dispatch did not keep up")
	}
	if items := number(t, h.Pool, "SELECT count(*) FROM belfry.notification WHERE user_id = 'bob'"); items != rounds*perRound {
		t.Errorf("bob has %d items, want %d", items, rounds*perRound)
	}
}
