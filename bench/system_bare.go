package main

import (
	"context"
	"crypto/sha256"
	"errors"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/sync/errgroup"
)

// bareSystem is the floor: the least SQL that writes the same event and inbox
// rows. It has no queue, so it would lose events in a crash.
type bareSystem struct {
	pool    *pgxpool.Pool
	setup   setup
	writing atomic.Int32
}

func bareRow(e event) []any {
	payload := e.payload()
	hash := sha256.Sum256(payload)
	return eventRow(e, hash[:], payload)
}

func (s *bareSystem) emit(ctx context.Context, tx pgx.Tx, e event) (string, error) {
	var id int64
	var err error
	if s.setup.notify {
		err = tx.QueryRow(ctx, insertEvent+`, pg_notify('bare', id || ' ' || source_id)`, bareRow(e)...).Scan(&id, nil)
	} else {
		err = tx.QueryRow(ctx, insertEvent, bareRow(e)...).Scan(&id)
	}
	return strconv.FormatInt(id, 10), err
}

func (*bareSystem) emitMany(ctx context.Context, tx pgx.Tx, events []event) error {
	_, err := tx.CopyFrom(ctx, eventTable, eventColumns, pgx.CopyFromSlice(len(events), func(i int) ([]any, error) {
		return bareRow(events[i]), nil
	}))
	return err
}

// run writes each event as it hears of it, or without notify the whole backlog in one statement.
func (s *bareSystem) run(ctx context.Context) error {
	if s.setup.notify {
		return s.listen(ctx)
	}
	backlog := sql(fanOutAll)
	switch {
	case s.setup.group != "":
		backlog = sql(fanOutToGroup, s.setup.group)
	case s.setup.checkAccess:
		backlog.text += mayRead
	}
	if err := s.write(ctx, backlog.text, backlog.args...); err != nil {
		return err
	}
	<-ctx.Done()
	return nil
}

func (s *bareSystem) listen(ctx context.Context) error {
	conn, err := pgx.ConnectConfig(ctx, s.pool.Config().ConnConfig)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	if _, err := conn.Exec(ctx, "LISTEN bare"); err != nil {
		return err
	}
	writers, ctx := errgroup.WithContext(ctx)
	for {
		heard, err := conn.WaitForNotification(ctx)
		if ctx.Err() != nil {
			return writers.Wait()
		}
		if err != nil {
			return errors.Join(err, writers.Wait())
		}
		id, sourceID, _ := strings.Cut(heard.Payload, " ")
		writers.Go(func() error { return s.write(ctx, fanOut, id, sourceID, "") })
	}
}

func (s *bareSystem) write(ctx context.Context, text string, args ...any) error {
	s.writing.Add(1)
	defer s.writing.Add(-1)
	_, err := s.pool.Exec(ctx, text, args...)
	return err
}

func (s *bareSystem) idle(context.Context, *database) (bool, error) {
	return s.writing.Load() == 0, nil
}

func (*bareSystem) events() string { return loggedEvents }
