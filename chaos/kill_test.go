package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/belfry/belfry/belfrytest"
	"github.com/belfry/belfry/chaos/internal/app"
	"github.com/belfry/belfry/chaos/internal/model"
	"github.com/belfry/belfry/chaos/internal/rig"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/queue"
	"github.com/belfry/belfry/internal/testkit/testdb"
)

func TestKillsUnderLoadLoseNothing(t *testing.T) {
	t.Parallel()
	const commits, workers, span = 3000, 2, 10 * time.Second
	world := model.NewWorld(1, commits)
	s, err := newStage(t.Context(), world, workerBinary, workers)
	must(t, err)
	t.Cleanup(func() { must(t, s.close(nil)) })
	events, faults := world.Plan(commits), planFaults(1, 20, workers, span)
	for i := range faults {
		faults[i].kind, faults[i].node, faults[i].lasts = kill, i%workers, 0
	}
	must(t, s.play(t.Context(), events, faults, span))

	// The clock is left alone, so what the dead held comes back only as their leases run out.
	lastKill := time.Now()
	must(t, rig.Retry(t.Context(), time.Minute, func(context.Context) error {
		if number(t, s.operator.Pool, `SELECT (SELECT count(*) FROM belfry.event_queue WHERE status = 'PENDING')
			+ (SELECT count(*) FROM belfry.message WHERE lease IS NOT NULL)`) > 0 {
			return errors.New("work is still held")
		}
		return nil
	}))
	t.Logf("all work had resumed %v after the last kill", time.Since(lastKill).Round(time.Second))
	verdict, err := s.judge(t.Context(), events)
	must(t, errors.Join(err, verdict.Err(), s.requireTakeovers(t.Context())))
}

func TestAFanOutToAMillionSurvivesAKill(t *testing.T) {
	const followers, maxMegabytes = 1_000_000, 100
	url := testdb.New(t).URL
	a, err := app.Open(t.Context(), url, app.Journal{})
	must(t, err)
	t.Cleanup(a.Pool.Close)
	must(t, a.Migrate(t.Context()))
	tenant := &model.Tenant{ID: "tenant"}
	ctx := app.As(t.Context(), tenant.ID, "bob")
	for first := 0; first < followers; first += contract.MaxBatchRows {
		keys := make([]contract.SubscriptionKey, contract.MaxBatchRows)
		for i := range keys {
			keys[i] = contract.SubscriptionKey{UserID: fmt.Sprint("user", first+i), SourceType: "task", SourceID: "huge"}
		}
		_, err := a.AddNotificationSubscriptions(ctx, a.Pool, contract.AddSubscriptionsInput{Subscriptions: keys})
		must(t, err)
	}

	emit := func(task string, hints ...string) (id string) {
		must(t, pgx.BeginFunc(ctx, a.Pool, func(tx pgx.Tx) error {
			logged, err := a.Emit(ctx, tx, model.Event{
				Type: app.Announced, Tenant: tenant, Project: &model.Project{Source: model.Source{ID: "project"}},
				Task: model.Source{ID: task}, Actor: "ada", Hints: hints,
			})
			id = logged.Event.ID
			return err
		}))
		return id
	}
	told := func(id string) int {
		return number(t, a.Pool, "SELECT count(*) FROM belfry.notification WHERE tenant_id = $1 AND event_id = $2", tenant.ID, id)
	}
	await := func(what string, holds func() bool) {
		must(t, rig.Retry(ctx, 2*time.Minute, func(context.Context) error {
			if !holds() {
				return errors.New("waited until " + what)
			}
			return nil
		}))
	}
	logPath := filepath.Join(t.TempDir(), "worker.log")
	start := func() *rig.Process {
		worker, err := rig.Start(workerCommand(workerBinary, url, "-public"), logPath)
		must(t, err)
		t.Cleanup(func() { worker.End(syscall.SIGKILL) })
		return worker
	}

	worker, huge := start(), emit("huge")
	await("a tenth are told", func() bool { return told(huge) >= followers/10 })
	emitted, small := time.Now(), emit("small", "bob")
	await("the small event arrives", func() bool { return told(small) == 1 })
	overtook := time.Since(emitted)
	worker.End(syscall.SIGKILL)
	atKill := told(huge)
	if atKill == followers {
		t.Fatal("the small event waited for all of the huge one")
	}

	belfrytest.SetClock(t, a.Pool, time.Now().Add(queue.Lease))
	worker = start()
	await("the huge event is dispatched", func() bool {
		trace, err := a.GetNotificationEvent(ctx, a.Pool, contract.GetEventInput{ID: huge, UserID: "bob"})
		must(t, err)
		return trace.Event.Status == contract.EventDispatched
	})
	worker.End(syscall.SIGTERM)
	distinct := number(t, a.Pool, "SELECT count(DISTINCT user_id) FROM belfry.notification WHERE event_id = $1 AND code = ''", huge)
	if items := told(huge); items != followers || distinct != followers {
		t.Errorf("%d items reached %d users, want %d of each", items, distinct, followers)
	}

	output, err := os.ReadFile(logPath)
	must(t, err)
	_, report, _ := strings.Cut(string(output), "peak memory: ")
	var megabytes int
	if _, err := fmt.Sscan(report, &megabytes); err != nil || megabytes > maxMegabytes {
		t.Errorf("want at most %d MB; the worker said:\n%s", maxMegabytes, output)
	}
	t.Logf("a small event took %v; killed after %d followers; the rest took %d MB", overtook.Round(time.Millisecond), atKill, megabytes)
}
