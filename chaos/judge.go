package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/belfry/belfry/chaos/internal/app"
	"github.com/belfry/belfry/chaos/internal/model"
	"github.com/belfry/belfry/chaos/internal/rig"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/queue"
)

// judge lets the workers finish, stops them, and checks what they did.
func (s *stage) judge(ctx context.Context, events []model.Event) (model.Verdict, error) {
	if err := s.finishDeploy(); err != nil {
		return model.Verdict{}, err
	}
	if err := rig.Retry(ctx, 3*time.Minute, s.settle); err != nil {
		return model.Verdict{}, fmt.Errorf("the workers did not finish: %w", err)
	}
	for _, n := range s.workers {
		if err := n.end(syscall.SIGTERM); err != nil {
			return model.Verdict{}, err
		}
	}
	var o model.Outcome
	if err := errors.Join(s.readTables(ctx, &o), s.readInboxes(ctx, events, &o), s.readJournals(&o)); err != nil {
		return model.Verdict{}, err
	}
	v := model.Check(events, o)
	log.Printf("found %d events of %d tried, %d inbox items, and %d messages, %d of them digests", len(o.Events), len(events), len(o.Inboxes), v.Messages, v.Digests)
	log.Printf("%d sends were repeats; %d items were kept back with a reason", v.Repeats, v.Excused)
	return v, nil
}

// settle does what an operator and time would: it replays rejected messages, and
// skips to the next retry when nothing is due. It fails while any work is left.
func (s *stage) settle(ctx context.Context) error {
	var due, later int
	for _, tenant := range s.world.Tenants {
		ctx := app.As(ctx, tenant.ID, "")
		stats, err := s.operator.GetNotificationStats(ctx, s.operator.Pool, contract.StatsInput{})
		if err != nil {
			return err
		}
		// An event that the older worker has failed must be taken back with no operator.
		due, later = due+stats.Events.Due, later+stats.Events.Waiting+stats.Events.Failed
		for _, c := range stats.Channels {
			due, later = due+c.Due, later+c.Waiting
		}
		replayed, err := s.operator.Replay(ctx, tenant.ID)
		if err != nil {
			return err
		}
		due += replayed
	}
	var decisions int
	if err := s.operator.Pool.QueryRow(ctx, "SELECT count(*) FROM belfry.decision").Scan(&decisions); err != nil {
		return err
	}
	if later += decisions; due+later == 0 {
		return nil
	}
	if due == 0 && queue.Sleep(ctx, time.Second) { // sends in flight end first
		if err := s.jump(ctx, 10*time.Minute); err != nil {
			return err
		}
	}
	return fmt.Errorf("%d are due and %d wait", due, later)
}

func (s *stage) readTables(ctx context.Context, o *model.Outcome) error {
	pool := s.operator.Pool
	var n int
	var stopped bool
	o.Rows = make(map[int]bool)
	rows, _ := pool.Query(ctx, "SELECT n, stopped FROM app.change")
	_, rowsErr := pgx.ForEachRow(rows, []any{&n, &stopped}, func() error {
		o.Rows[n] = stopped
		return nil
	})

	var id string
	ids := make(map[int]string)
	o.Events = make(map[int]int)
	rows, _ = pool.Query(ctx, "SELECT (payload::json #>> '{data,n}')::integer, id::text FROM belfry.event")
	_, eventsErr := pgx.ForEachRow(rows, []any{&n, &id}, func() error {
		o.Events[n]++
		ids[n] = id
		return nil
	})
	o.Explain = func(t model.Telling) string { return s.explain(ctx, ids[t.N], t) }

	rows, _ = pool.Query(ctx, "SELECT query FROM app.stale_outcome")
	stale, err := pgx.CollectRows(rows, pgx.RowTo[string])
	o.Stale = stale

	rows, _ = pool.Query(ctx, "SELECT substring(payload FROM $1 || '\\d+') FROM belfry.event WHERE strpos(payload, $1) > 0", model.Visitor)
	named, namedErr := pgx.CollectRows(rows, pgx.RowTo[string])
	o.Named = named
	return errors.Join(rowsErr, eventsErr, err, namedErr)
}

// explain reads an event's trace, as an operator would.
func (s *stage) explain(ctx context.Context, eventID string, t model.Telling) string {
	trace, err := s.operator.GetNotificationEvent(app.As(ctx, t.Tenant, ""), s.operator.Pool, contract.GetEventInput{ID: eventID})
	if err != nil {
		log.Printf("cannot trace event %d: %v", t.N, err)
		return ""
	}
	code, deliveries := trace.Event.ErrorCode, trace.Destinations
	for _, r := range trace.Recipients {
		if r.UserID == t.To {
			code, deliveries = r.Code, r.Deliveries
		}
	}
	for _, d := range deliveries {
		if d.Channel == t.Channel {
			return cmp.Or(string(d.Code), string(d.Status))
		}
	}
	if t.Channel == model.Email && (code == contract.CodeOptedOut || code == contract.CodeHidden) { // those are about their inbox
		return model.NoRecord
	}
	return cmp.Or(string(code), model.NoRecord)
}

// readInboxes pages through each inbox as its user would.
func (s *stage) readInboxes(ctx context.Context, events []model.Event, o *model.Outcome) error {
	for _, tenant := range s.world.Tenants {
		users := slices.Clone(tenant.Users)
		for _, e := range events {
			if e.Fate == model.Erased && e.Tenant == tenant {
				users = append(users, model.User{ID: e.Subject})
			}
		}
		for _, user := range users {
			in := contract.ListNotificationsInput{Page: contract.Page{Limit: contract.MaxPageSize}}
			for more := true; more; more = in.Cursor != "" {
				page, err := s.operator.ListNotifications(app.As(ctx, tenant.ID, user.ID), s.operator.Pool, in)
				if err != nil {
					return err
				}
				for _, item := range page.Items {
					n, err := strconv.Atoi(item.Title)
					if err != nil {
						return fmt.Errorf("the title of event %s: %w", item.EventID, err)
					}
					o.Inboxes = append(o.Inboxes, model.Telling{N: n, Tenant: tenant.ID, Channel: model.Inbox, To: user.ID, Reason: item.Reason})
				}
				in.Cursor = page.NextCursor
			}
		}
	}
	return nil
}

func (s *stage) readJournals(o *model.Outcome) error {
	paths, err := filepath.Glob(filepath.Join(s.postgres.Dir, "*.journal"))
	for _, path := range paths {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		sends, err := app.ReadJournal(file)
		if err := cmp.Or(err, file.Close()); err != nil {
			return err
		}
		o.Sends = append(o.Sends, sends...)
	}
	return err
}

// requireTakeovers fails a run whose faults all missed, since it has shown nothing.
func (s *stage) requireTakeovers(ctx context.Context) error {
	var all, ranOut int
	if err := s.operator.Pool.QueryRow(ctx, "SELECT count(*), count(*) FILTER (WHERE ran_out) FROM app.takeover").Scan(&all, &ranOut); err != nil {
		return err
	}
	log.Printf("%d leases were taken over, %d of them after running out in real time", all, ranOut)
	if all == 0 {
		return errors.New("no fault struck a worker that held a lease; use more events or faults")
	}
	return nil
}
