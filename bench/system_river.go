package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"strconv"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"

	"github.com/belfry/belfry/channel"
)

const messageQueue = "messages"

// riverSystem is what a team would build on River. The job is the event, and is
// kept: an inbox would show it by joining river_job. So no text is rendered or
// stored for the inbox, and no preference is read for it, as Belfry must.
type riverSystem struct {
	client *river.Client[pgx.Tx]
	pool   *pgxpool.Pool
	setup  setup
}

// eventJob is unique by its whole content, as an event is.
type eventJob event

func (eventJob) Kind() string { return "event" }

func (eventJob) InsertOpts() river.InsertOpts {
	return river.InsertOpts{UniqueOpts: river.UniqueOpts{ByArgs: true}}
}

// messageJob carries its text, so that its worker need not read the event.
type messageJob struct {
	EventID                  int64
	UserID, Title, Body, URL string
	DeviceID                 string `json:",omitempty"`
}

func (messageJob) Kind() string { return "message" }

func (messageJob) InsertOpts() river.InsertOpts { return river.InsertOpts{Queue: messageQueue} }

func newRiver(pool *pgxpool.Pool, s setup) (*riverSystem, error) {
	r := &riverSystem{pool: pool, setup: s}
	config := &river.Config{
		FetchCooldown: s.river.Cooldown, FetchPollInterval: s.river.Poll,
		CompletedJobRetentionPeriod: -1, JobTimeout: -1, Logger: logFrom(slog.LevelWarn),
	}
	if s.river.Workers > 0 {
		config.Workers = river.NewWorkers()
		river.AddWorker(config.Workers, river.WorkFunc(r.workEvent))
		river.AddWorker(config.Workers, river.WorkFunc(r.workMessage))
		config.Queues = map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: s.river.Workers}}
		if s.adapter != nil {
			config.Queues[messageQueue] = river.QueueConfig{MaxWorkers: s.river.Workers}
		}
	}
	var err error
	r.client, err = river.NewClient(riverpgxv5.New(pool), config)
	return r, err
}

func (r *riverSystem) emit(ctx context.Context, tx pgx.Tx, e event) (string, error) {
	result, err := r.client.InsertTx(ctx, tx, eventJob(e), nil)
	if err != nil {
		return "", err
	}
	return strconv.FormatInt(result.Job.ID, 10), nil
}

func (r *riverSystem) emitMany(ctx context.Context, tx pgx.Tx, events []event) error {
	jobs := make([]river.InsertManyParams, len(events))
	for i, e := range events {
		jobs[i].Args = eventJob(e)
	}
	_, err := r.client.InsertManyTx(ctx, tx, jobs)
	return err
}

func (r *riverSystem) run(ctx context.Context) error {
	lasting := context.WithoutCancel(ctx)
	if err := r.client.Start(lasting); err != nil {
		return err
	}
	<-ctx.Done()
	return r.client.StopAndCancel(lasting)
}

func (*riverSystem) idle(ctx context.Context, db *database) (bool, error) {
	// ORDER BY keeps each test on River's fetch index, at the end where the live rows are.
	return value[bool](ctx, db, `
		SELECT bool_and((SELECT id FROM river_job WHERE state = s
		                 ORDER BY queue DESC, priority DESC, scheduled_at DESC, id DESC LIMIT 1) IS NULL)
		FROM unnest('{available,running}'::river_job_state[]) s`)
}

func (*riverSystem) events() string {
	return `SELECT '' AS tenant_id, id, args ->> 'sourceId' AS source_id FROM river_job WHERE kind = 'event'`
}

// workEvent takes one round trip where it can. River's batch completer then
// marks the job, which is cheaper than completing it in a transaction here.
func (r *riverSystem) workEvent(ctx context.Context, job *river.Job[eventJob]) (err error) {
	e := job.Args
	switch {
	case r.setup.adapter != nil:
		return r.queueMessages(ctx, job)
	case r.setup.joinAccess:
		_, err = r.pool.Exec(ctx, fanOut+mayRead+onlyOnce, job.ID, e.SourceID, e.Payload.Actor.ID)
	case r.setup.checkAccess:
		var users []string
		if err := r.pool.QueryRow(ctx, selectFollowers, e.SourceID, e.Payload.Actor.ID).Scan(&users); err != nil {
			return err
		}
		if users, err = readers(ctx, r.pool, e.SourceID, users); err != nil {
			return err
		}
		_, err = r.pool.Exec(ctx, fanOutTo+onlyOnce, job.ID, e.SourceID, users)
	default:
		_, err = r.pool.Exec(ctx, fanOut+onlyOnce, job.ID, e.SourceID, e.Payload.Actor.ID)
	}
	return err
}

// queueMessages inserts a job for each new inbox row, in the same transaction, so those jobs need not be unique.
func (r *riverSystem) queueMessages(ctx context.Context, job *river.Job[eventJob]) error {
	e := job.Args
	message := messageJob{
		EventID: job.ID, URL: "https://app.example.com/tasks/" + e.SourceID,
		Title: fmt.Sprint(e.Payload.Actor.Name, " changed ", e.Payload.Data["title"]), Body: fmt.Sprint(e.Payload.Data["note"]),
	}
	query, columns := fanOut+onlyOnce+" RETURNING user_id", []any{&message.UserID}
	if r.setup.toDevices {
		query, columns = "WITH told AS ("+query+") "+selectDevicesOfTold, append(columns, &message.DeviceID)
	}
	return pgx.BeginFunc(ctx, r.pool, func(tx pgx.Tx) error {
		var jobs []river.InsertManyParams
		rows, _ := tx.Query(ctx, query, job.ID, e.SourceID, e.Payload.Actor.ID)
		_, err := pgx.ForEachRow(rows, columns, func() error {
			jobs = append(jobs, river.InsertManyParams{Args: message})
			return nil
		})
		if err != nil || len(jobs) == 0 {
			return err
		}
		_, err = r.client.InsertManyFastTx(ctx, tx, jobs)
		return err
	})
}

// workMessage loads the preference and the address in one round trip.
func (r *riverSystem) workMessage(ctx context.Context, job *river.Job[messageJob]) error {
	args := job.Args
	m := channel.Message{ID: strconv.FormatInt(job.ID, 10), Channel: "email", UserID: args.UserID, Items: []channel.Item{{
		EventID: strconv.FormatInt(args.EventID, 10), Title: args.Title, Body: args.Body, URL: args.URL,
	}}}
	var stored []byte
	query, keys := selectRecipient, []any{args.UserID}
	if r.setup.toDevices {
		query, keys = selectDevice, append(keys, args.DeviceID)
	}
	if err := r.pool.QueryRow(ctx, query, keys...).Scan(&m.Name, &m.Address, &stored); err != nil {
		return err
	}
	var settings struct{ Choices map[string]map[string]bool }
	if err := json.Unmarshal(stored, &settings); err != nil {
		return err
	}
	if enabled, chosen := settings.Choices[mailCategory]["email"]; chosen && !enabled {
		return nil
	}
	return r.setup.adapter.Send(ctx, m)
}
