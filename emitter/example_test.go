package emitter_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/emitter"
	"github.com/belfry/belfry/internal/testkit/testexample"
)

// A retry is a duplicate. Occurrence marks a true repeat.
func ExampleEmitter_EmitNotificationEvent() {
	ctx := context.Background()
	pool, done := testexample.Pool()
	defer done()
	notify := emitter.New(testexample.Module(pool), emitter.Config{})

	for _, version := range []string{"1", "1", "2"} {
		err := pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) error {
			result, err := notify.EmitNotificationEvent(ctx, tx, emitter.Event{
				Type: "task.changed", SourceType: "task", SourceID: "42",
				Payload: contract.NotificationEventPayload{Data: map[string]any{"title": "Fix login"}, Occurrence: version},
			})
			fmt.Printf("version %s: duplicate is %t\n", version, result.Duplicate)
			return err
		})
		if err != nil {
			log.Panic(err)
		}
	}
	// Output:
	// version 1: duplicate is false
	// version 1: duplicate is true
	// version 2: duplicate is false
}

// Who follows a project hears of its tasks, unless they caused the event.
func ExampleEmitter_Follow() {
	ctx := context.Background()
	pool, done := testexample.Pool()
	defer done()
	notifications := testexample.Module(pool)
	notify := emitter.New(notifications, emitter.Config{})

	project := contract.Source{Type: "project", ID: "7"}
	err := pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) error {
		if err := notify.Follow(ctx, tx, project, "ada", "bob"); err != nil {
			return err
		}
		_, err := notify.EmitNotificationEvent(ctx, tx, emitter.Event{
			Type: "task.changed", SourceType: "task", SourceID: "42",
			Payload: contract.NotificationEventPayload{
				Actor: &contract.Actor{ID: "ada"}, Parents: []contract.Source{project}, Data: map[string]any{"title": "Fix login"},
				Occurrence: "2", // the task's version, so that its next change is no duplicate
			},
		})
		return err
	})
	if err != nil {
		log.Panic(err)
	}
	testexample.PrintInbox(notifications, pool, "ada")
	testexample.PrintInbox(notifications, pool, "bob")
	// Output:
	// ada has []
	// bob has ["Fix login"]
}

// A reminder can be stopped until it falls due.
func ExampleEmitter_Cancel() {
	ctx := context.Background()
	pool, done := testexample.Pool()
	defer done()
	notify := emitter.New(testexample.Module(pool), emitter.Config{})

	err := pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) error {
		reminder := emitter.Event{Type: "task.due", SourceType: "task", SourceID: "42", NotBefore: time.Now().Add(24 * time.Hour)}
		reminder.Payload.Tag = "due"
		_, err := notify.Replace(ctx, tx, reminder) // which also moves an earlier one, or sets a cancelled one again
		return err
	})
	if err != nil {
		log.Panic(err)
	}

	// Later, in the transaction that completes the task:
	err = pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) error {
		stopped, err := notify.Cancel(ctx, tx, contract.CancelInput{SourceType: "task", SourceID: "42", EventType: "task.due"})
		fmt.Println("reminders stopped:", stopped.Events)
		return err
	})
	if err != nil {
		log.Panic(err)
	}
	// Output: reminders stopped: 1
}
