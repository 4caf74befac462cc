package queue

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

// The NOTIFY channels, as the queries name them.
const (
	Events  = "belfry_events"
	Inboxes = "belfry_inboxes"
)

const (
	// checkEvery is how soon a connection that has gone silent is found out.
	checkEvery   = 20 * time.Second
	checkTimeout = 5 * time.Second
	redialAfter  = time.Second
)

var errPooler = errors.New("the connection goes through a pooler")

// Listen calls heard with each payload on a NOTIFY channel until ctx ends. It
// calls heard("") whenever it has connected, since it may have missed some.
//
// Behind a pooler it returns at once. A LISTEN there would stay on a server
// connection and reach whoever borrows it next, and pgx would keep those
// notifications in the host's memory for as long as its connection lives.
func Listen(ctx context.Context, pool *pgxpool.Pool, log *slog.Logger, topic string, heard func(payload string)) {
	for {
		err := listen(ctx, pool, topic, heard)
		if errors.Is(err, errPooler) {
			log.DebugContext(ctx, "not listening behind a pooler; polling instead", "topic", topic)
			return
		}
		if ctx.Err() == nil {
			log.WarnContext(ctx, "lost the LISTEN connection; polling meanwhile", "topic", topic, "error", err)
		}
		if !Sleep(ctx, redialAfter) {
			return
		}
	}
}

func listen(ctx context.Context, pool *pgxpool.Pool, topic string, heard func(string)) error {
	setup, cancel := context.WithTimeout(ctx, checkEvery)
	defer cancel()
	pooled, err := pool.Acquire(setup)
	if err != nil {
		return err
	}
	// A pooler greets its clients with a process id of its own making.
	var pid int32
	err = pooled.QueryRow(setup, "SELECT pg_backend_pid()").Scan(&pid)
	if err != nil || uint32(pid) != pooled.Conn().PgConn().PID() {
		pooled.Release()
		return cmp.Or(err, errPooler)
	}
	// Taking the connection out of the pool frees its place, and keeps the host's connect hooks.
	conn := pooled.Hijack()
	defer func() { _ = within(context.WithoutCancel(ctx), checkTimeout, conn.Close) }()
	if _, err := conn.Exec(setup, "LISTEN "+topic); err != nil {
		return err
	}
	heard("")
	for err == nil {
		err = within(ctx, checkEvery, func(ctx context.Context) error {
			notification, err := conn.WaitForNotification(ctx)
			if notification != nil {
				heard(notification.Payload)
			} else if err == nil { // the host's own OnNotification has taken the payload
				heard("")
			}
			return err
		})
		if pgconn.Timeout(err) && ctx.Err() == nil {
			err = within(ctx, checkTimeout, conn.Ping)
		}
	}
	return err
}

func within(ctx context.Context, d time.Duration, call func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, d)
	defer cancel()
	return call(ctx)
}
