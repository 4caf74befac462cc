package queue

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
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

	// A probe that goes unheard may only have met a slow moment, so it is tried again, ever more rarely.
	probeTimeout = 2 * time.Second
	firstReprobe = 30 * time.Second
	lastReprobe  = time.Hour
)

var (
	errUnheard  = errors.New("the probe was not heard")
	errReadOnly = errors.New("the server is read-only")
)

// Listen calls heard with each payload on a NOTIFY channel until ctx ends. It
// calls heard("") whenever it has connected, since it may have missed some,
// and lost whenever a connection has ended or failed.
//
// Behind a transaction pooler it never calls heard. A LISTEN there would stay on
// a server connection and reach whoever borrows it next, and pgx would keep those
// notifications in the host's memory for as long as its connection lives.
func Listen(ctx context.Context, pool *pgxpool.Pool, log *slog.Logger, topic string, heard func(payload string), lost func()) {
	for reprobeAfter := firstReprobe; ; {
		err := listen(ctx, pool, topic, heard)
		lost()
		wait := redialAfter
		switch {
		case ctx.Err() != nil:
			return
		case errors.Is(err, errUnheard):
			log.DebugContext(ctx, "LISTEN hears nothing, as behind a transaction pooler; polling instead", "topic", topic)
			wait, reprobeAfter = reprobeAfter, min(4*reprobeAfter, lastReprobe)
		default:
			log.WarnContext(ctx, "lost the LISTEN connection; polling meanwhile", "topic", topic, "error", err)
			reprobeAfter = firstReprobe
		}
		if !Sleep(ctx, wait) {
			return
		}
	}
}

func listen(ctx context.Context, pool *pgxpool.Pool, topic string, heard func(string)) error {
	setup, cancel := context.WithTimeout(ctx, checkEvery)
	defer cancel()
	conn, err := takeConn(setup, pool)
	if err != nil {
		return err
	}
	defer closeConn(ctx, conn)
	if err := probe(setup, pool, conn); err != nil {
		return err
	}
	if _, err := conn.Exec(setup, "LISTEN "+topic); err != nil {
		return err
	}
	heard("")
	for {
		payload, err := awaitNotify(ctx, conn, topic, checkEvery)
		if err == nil {
			heard(payload)
		} else if pgconn.Timeout(err) && ctx.Err() == nil {
			err = checkWritable(ctx, conn)
		}
		if err != nil {
			return err
		}
	}
}

// probe checks that conn, while it is idle, hears a NOTIFY from another connection.
// The channel is never used again, so a LISTEN that a pooler keeps does no harm.
func probe(ctx context.Context, pool *pgxpool.Pool, conn *pgx.Conn) error {
	sender, err := takeConn(ctx, pool)
	if err != nil {
		return err
	}
	defer closeConn(ctx, sender)

	topic := "belfry_probe_" + strings.ToLower(rand.Text())
	if _, err := conn.Exec(ctx, "LISTEN "+topic); err != nil {
		return err
	}
	if _, err := sender.Exec(ctx, "NOTIFY "+topic); err != nil {
		return err
	}
	_, waitErr := awaitNotify(ctx, conn, topic, probeTimeout)
	// A pooler that is not busy gives this to the server connection that got the LISTEN.
	if _, err := conn.Exec(ctx, "UNLISTEN "+topic); err != nil {
		return err
	}
	if pgconn.Timeout(waitErr) {
		return errUnheard
	}
	return waitErr
}

// awaitNotify returns the next payload on topic, or "" if the host's own OnNotification has taken it.
func awaitNotify(ctx context.Context, conn *pgx.Conn, topic string, timeout time.Duration) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	for {
		notification, err := conn.WaitForNotification(ctx)
		if notification == nil {
			return "", err
		}
		if notification.Channel == topic {
			return notification.Payload, nil
		}
	}
}

// takeConn takes a writable connection out of the pool. That frees its place, and keeps the host's connect hooks.
func takeConn(ctx context.Context, pool *pgxpool.Pool) (*pgx.Conn, error) {
	pooled, err := pool.Acquire(ctx)
	if err != nil {
		return nil, err
	}
	conn := pooled.Hijack()
	if err := checkWritable(ctx, conn); err != nil {
		closeConn(ctx, conn)
		return nil, err
	}
	return conn, nil
}

// checkWritable finds a server that a failover has left behind. It may still
// answer pings and accept LISTEN, but nobody will notify there.
func checkWritable(ctx context.Context, conn *pgx.Conn) error {
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	var readOnly bool
	err := conn.QueryRow(ctx, "SELECT current_setting('transaction_read_only')::boolean", pgx.QueryExecModeExec).Scan(&readOnly)
	if readOnly {
		return errReadOnly
	}
	return err
}

func closeConn(ctx context.Context, conn *pgx.Conn) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), checkTimeout)
	defer cancel()
	_ = conn.Close(ctx) // it is closed even if the goodbye fails
}
