package commands_test

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/sync/errgroup"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/host"
	"github.com/belfry/belfry/internal/testkit/testdb"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

// decisions are the commands that take something back in a caller's transaction. Each concerns one task, or one user.
var decisions = map[string]func(h *testhost.Host, db host.DB, taskID, userID string) error{
	"a cancel": func(h *testhost.Host, db host.DB, taskID, _ string) error {
		_, err := h.CancelNotificationEvents(h.System(), db, contract.CancelInput{SourceType: "task", SourceID: taskID})
		return err
	},
	"a retraction": func(h *testhost.Host, db host.DB, taskID, _ string) error {
		_, err := h.RetractNotifications(h.System(), db, contract.RetractInput{SourceType: "task", SourceID: taskID})
		return err
	},
	"a retraction from one user": func(h *testhost.Host, db host.DB, taskID, userID string) error {
		_, err := h.RetractNotifications(h.System(), db, contract.RetractInput{SourceType: "task", SourceID: taskID, UserID: userID})
		return err
	},
	"an erasure": func(h *testhost.Host, db host.DB, _, userID string) error {
		_, err := h.EraseNotificationUser(h.System(), db, contract.EraseUserInput{UserID: userID})
		return err
	},
}

func errOf[T any](_ T, err error) error { return err }

// userCalls are what a user does about one of their items, on the host's pool.
func userCalls(h *testhost.Host, userID string, item contract.Notification) map[string]func() error {
	ctx, db := h.As(userID), h.Pool
	markAll := func(as contract.Mark) error {
		list, err := h.ListNotifications(ctx, db, contract.ListNotificationsInput{})
		if err != nil {
			return err
		}
		return errOf(h.MarkAllNotifications(ctx, db, contract.MarkAllInput{AsOf: list.AsOf, As: as}))
	}
	schedule := func(f contract.Frequency) error {
		return errOf(h.SetNotificationPreferences(ctx, db, contract.SetPreferencesInput{Digests: []contract.Digest{{Category: "tasks", Frequency: f}}}))
	}
	return map[string]func() error{
		"count":    func() error { return errOf(h.CountNotifications(ctx, db, contract.Empty{})) },
		"group":    func() error { return errOf(h.ListNotificationGroups(ctx, db, contract.ListNotificationsInput{})) },
		"mark all": func() error { return errors.Join(markAll(contract.MarkRead), markAll(contract.MarkUnread)) },
		"mark": func() error {
			return errOf(h.MarkNotifications(ctx, db, contract.MarkInput{IDs: []string{item.ID}, As: contract.MarkRead}))
		},
		"save preferences": func() error {
			return errors.Join(schedule(contract.FrequencyDaily), schedule(contract.FrequencyWeekly))
		},
		"mute": func() error {
			return errOf(h.MuteNotificationSource(ctx, db, contract.MuteInput{SourceType: "task", SourceID: item.SourceID, Muted: true}))
		},
		"unfollow and follow": func() error {
			return errors.Join(
				errOf(h.DeleteNotificationSubscription(ctx, db, contract.OwnSubscriptionInput{SourceType: "task", SourceID: item.SourceID})),
				errOf(h.CreateNotificationSubscription(ctx, db, contract.SubscriptionKey{UserID: userID, SourceType: "task", SourceID: item.SourceID})))
		},
	}
}

// withSetting returns another process, whose sessions start with one of PostgreSQL's settings changed.
func withSetting(h *testhost.Host, name, value string, changes ...func(*belfry.Config)) *testhost.Host {
	h.T.Helper()
	pool := testdb.Pool(h.T, h.DB.URL, func(c *pgxpool.Config) { c.MaxConns, c.ConnConfig.RuntimeParams[name] = 6, value })
	return testhost.On(h.T, h.DB, pool, changes...)
}

// followAndNotify gives a user a follow, an item and a waiting email for each task.
func followAndNotify(h *testhost.Host, userID string, taskIDs ...string) {
	h.T.Helper()
	var in contract.AddSubscriptionsInput
	for _, id := range taskIDs {
		in.Subscriptions = append(in.Subscriptions, contract.SubscriptionKey{UserID: userID, SourceType: "task", SourceID: id})
	}
	testhost.Call(h, h.System(), h.AddNotificationSubscriptions, in)
	h.Notify(userID, taskIDs...)
}

func TestAnOpenTransactionMakesNoUserWait(t *testing.T) {
	t.Parallel()
	for name, decide := range decisions {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h := testhost.New(t, emailInAnHour)
			followAndNotify(h, "bob", "42")
			item := h.Inbox("bob")[0]
			tx := h.Begin()
			h.Check(decide(h, tx, "42", "bob"))

			// Any wait for a lock is an error here.
			impatient := withSetting(h, "lock_timeout", "100ms", emailInAnHour)
			impatient.RequireInbox("bob", "42")
			for call, run := range userCalls(impatient, "bob", item) {
				if err := run(); err != nil {
					t.Errorf("%s: %v", call, err)
				}
			}
			testhost.Call(impatient, h.As("bob"), impatient.SnoozeNotification, contract.SnoozeInput{ID: item.ID, Until: h.Now().Add(time.Hour)})
			impatient.Trace(item.EventID, "")
			exportOf(impatient, "bob")
			impatient.Log(testhost.Event("42", "meanwhile", "cy"))
			impatient.Drain()
			impatient.RequireInbox("cy", "meanwhile")
			h.Check(tx.Commit(t.Context()))
		})
	}
}

func TestDecisionsAndUsersCallsNeverDeadlock(t *testing.T) {
	t.Parallel()
	for name, decide := range decisions {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h := testhost.New(t).Process(6, emailInAnHour)
			for _, user := range testhost.Numbered("user", 4) {
				tasks := testhost.Numbered(user+"/", 5)
				followAndNotify(h, user, tasks...)
				calls := userCalls(h, user, h.Inbox(user)[0])

				// The transaction starts in the middle, so that it crosses a user's call that locks in either order.
				tx := h.Begin()
				h.Check(decide(h, tx, tasks[2], user))
				var rivals errgroup.Group
				rivals.Go(calls["mark all"])
				rivals.Go(calls["save preferences"])
				rivals.Go(func() error { return h.Module.Drain(t.Context()) })
				var err error
				for _, i := range []int{4, 0, 3, 1} {
					time.Sleep(5 * time.Millisecond) // the host's own work
					if err == nil {
						err = decide(h, tx, tasks[i], user)
					}
				}
				h.Check(errors.Join(err, tx.Commit(t.Context()), rivals.Wait()))
			}
		})
	}
}

// rowsTouched runs work in a transaction that it rolls back, and returns how many of Belfry's rows it read and wrote.
func rowsTouched(h *testhost.Host, work func(tx pgx.Tx)) (read, written int) {
	h.T.Helper()
	tx := h.Begin()
	look := func() (read, written int) {
		h.Check(tx.QueryRow(h.T.Context(), `
			SELECT sum(pg_stat_get_xact_tuples_returned(oid))::bigint,
			       sum(pg_stat_get_xact_tuples_inserted(oid) + pg_stat_get_xact_tuples_updated(oid) + pg_stat_get_xact_tuples_deleted(oid))::bigint
			FROM pg_class WHERE relnamespace = 'belfry'::regnamespace`).Scan(&read, &written))
		return read, written
	}
	readBefore, writtenBefore := look() // the session's earlier transactions may still be counted
	work(tx)
	read, written = look()
	h.Check(tx.Rollback(h.T.Context()))
	return read - readBefore, written - writtenBefore
}

func TestALargeDecisionWritesAFewRowsInTheCallersTransaction(t *testing.T) {
	t.Parallel()
	const items, counted = 1200, 1000
	h := testhost.New(t, emailInAnHour)
	var in contract.LogEventsInput
	for _, title := range testhost.Numbered("t", items) {
		in.Events = append(in.Events, testhost.Event("42", title, "bob"))
	}
	testhost.Call(h, h.System(), h.LogNotificationEvents, in)
	h.Drain()

	for name, decide := range decisions {
		if _, written := rowsTouched(h, func(tx pgx.Tx) { h.Check(decide(h, tx, "42", "bob")) }); written > 5 {
			t.Errorf("%s wrote %d rows", name, written)
		}
	}
	result := testhost.Call(h, h.System(), h.RetractNotifications, contract.RetractInput{SourceType: "task", SourceID: "42"})
	if !result.Partial || result.Notifications > counted || result.Deliveries > counted {
		t.Errorf("the retraction said %+v, want partial counts of at most %d", result, counted)
	}
	fromTheCommit(t, h, func(h *testhost.Host) {
		h.RequireInbox("bob")
		testhost.Equal(h.T, h.Counts("bob"), contract.Counts{})
	})
	h.Advance(2 * time.Hour)
	h.Drain()
	testhost.Equal(t, h.Sent(), nil)
}

func TestARetractionThatFindsNothingDoesNotReadEverything(t *testing.T) {
	t.Parallel()
	const events = 4000
	h := testhost.New(t)
	var in contract.LogEventsInput
	for _, id := range testhost.Numbered("t", events) {
		in.Events = append(in.Events, underProject(id, id, "cy"))
	}
	testhost.Call(h, h.System(), h.LogNotificationEvents, in)
	requireCheap := func(what string, in contract.RetractInput) {
		t.Helper()
		testdb.Exec(t, h.DB.AdminURL, "ANALYZE")
		if read, _ := rowsTouched(h, func(tx pgx.Tx) { testhost.CallIn(h, h.System(), tx, h.RetractNotifications, in) }); read >= events {
			t.Errorf("%s of %d events read %d rows", what, events, read)
		}
	}
	requireCheap("retracting another source beside a backlog", contract.RetractInput{SourceType: "task", SourceID: "other"})
	h.Drain()
	requireCheap("removing a user who has no items from a project", contract.RetractInput{SourceType: "project", SourceID: "7", UserID: "bob"})
}

func TestSerializableCallersOnDifferentRecordsDoNotAbortEachOther(t *testing.T) {
	t.Parallel()
	const clients, rounds = 4, 10
	commands := map[string]func(h *testhost.Host, db host.DB, taskID, userID string) error{
		"an emit": func(h *testhost.Host, db host.DB, taskID, userID string) error {
			return errOf(h.LogNotificationEvent(h.System(), db, testhost.Event(taskID, "again", userID)))
		},
		"a follow": func(h *testhost.Host, db host.DB, taskID, userID string) error {
			in := contract.AddSubscriptionsInput{Subscriptions: []contract.SubscriptionKey{{UserID: userID, SourceType: "task", SourceID: taskID}}}
			return errOf(h.AddNotificationSubscriptions(h.System(), db, in))
		},
	}
	maps.Copy(commands, decisions)
	for name, command := range commands {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h := testhost.New(t, emailInAnHour)
			tasks := testhost.Numbered("t", 2*clients*rounds)
			followAndNotify(h, "bob", tasks...)
			for _, id := range tasks {
				h.Log(testhost.Event(id, "not yet dispatched", "bob"))
			}
			callers := withSetting(h, "default_transaction_isolation", "serializable", emailInAnHour)

			// The transactions of a round take turns, at two records each, so that each reads before another writes.
			var aborted int
			for round := range slices.Chunk(tasks, 2*clients) {
				txs, errs := make([]pgx.Tx, clients), make([]error, clients)
				for i := range txs {
					txs[i] = callers.Begin()
					_, err := txs[i].Exec(t.Context(), "SET LOCAL lock_timeout = '100ms'") // one goroutine runs them all
					h.Check(err)
				}
				for turn, id := range round {
					if i := turn % clients; errs[i] == nil {
						errs[i] = command(callers, txs[i], id, "user of "+id)
					}
				}
				for i, tx := range txs {
					err := cmp.Or(errs[i], tx.Commit(t.Context()))
					if cause, ok := errors.AsType[*pgconn.PgError](err); ok && cause.Code == "40001" {
						aborted++
					} else {
						h.Check(err)
					}
				}
			}
			if aborted > 1 {
				t.Errorf("%d of %d transactions could not be serialized", aborted, clients*rounds)
			}
		})
	}
}

func TestACommandThatCommitsItselfNeverFailsToSerialize(t *testing.T) {
	t.Parallel()
	h := withSetting(testhost.New(t), "default_transaction_isolation", "serializable", emailInAnHour)
	var clients []map[string]func() error
	for _, user := range testhost.Numbered("user", 2) {
		followAndNotify(h, user, testhost.Numbered(user+"/", 5)...)
		for _, item := range h.Inbox(user)[:2] { // each user has two windows open
			calls := userCalls(h, user, item)
			for name, decide := range decisions {
				calls[name] = func() error { return decide(h, h.Pool, "beside "+item.SourceID, "nobody") }
			}
			clients = append(clients, calls)
		}
	}
	for name := range clients[0] {
		var group errgroup.Group
		for _, calls := range clients {
			group.Go(func() (err error) {
				for i := 0; i < 5 && err == nil; i++ {
					err = calls[name]()
				}
				return err
			})
		}
		if err := group.Wait(); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}
