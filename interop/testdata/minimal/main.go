// Command minimal is the least that a host can be. It logs an event, and prints the inbox that it reached.
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/emitter"
	"github.com/belfry/belfry/host"
)

func main() {
	ctx := host.WithPrincipal(context.Background(), host.Principal{ActorID: "bob", Scopes: contract.UserScopes()})
	pool, err := pgxpool.New(ctx, os.Getenv("DATABASE_URL"))
	check(err)
	defer pool.Close()
	notifications, err := belfry.New(pool, belfry.Config{
		Catalog: catalog.Catalog{{Key: "tasks", Events: []catalog.EventType{{Key: "task.changed", Title: "Task {{.SourceID}} changed"}}}},
		Access:  belfry.EveryoneMayRead,
	})
	check(err)
	check(notifications.Migrate(ctx))
	check(pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) error {
		_, err := emitter.New(notifications, emitter.Config{}).EmitNotificationEvent(ctx, tx, emitter.Event{
			Type: "task.changed", SourceType: "task", SourceID: "42",
			Payload: contract.NotificationEventPayload{Recipients: []contract.Recipient{{UserID: "bob"}}},
		})
		return err
	}))
	check(notifications.Drain(ctx))
	inbox, err := notifications.ListNotifications(ctx, pool, contract.ListNotificationsInput{})
	check(err)
	for _, item := range inbox.Items {
		fmt.Println(item.Title)
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
