package belfry_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"

	"github.com/jackc/pgx/v5"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/emitter"
	"github.com/belfry/belfry/host"
	"github.com/belfry/belfry/internal/testkit/testexample"
)

// An event goes from the application's transaction to a user's inbox.
func Example() {
	ctx := context.Background()
	pool, done := testexample.Pool() // your application's *pgxpool.Pool
	defer done()

	notifications, err := belfry.New(pool, belfry.Config{
		Catalog: catalog.Catalog{{Key: "tasks", Events: []catalog.EventType{{
			Key: "task.assigned", Title: "{{.Actor.Name}} assigned you {{.Data.title}}", URL: "/tasks/{{.SourceID}}",
		}}}},
		Access: belfry.EveryoneMayRead,
	})
	if err != nil {
		log.Panic(err)
	}
	if err := notifications.Migrate(ctx); err != nil {
		log.Panic(err)
	}

	notify := emitter.New(notifications, emitter.Config{})
	err = pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) error {
		// Change the task in tx, and then say so.
		_, err := notify.EmitNotificationEvent(ctx, tx, emitter.Event{
			Type: "task.assigned", SourceType: "task", SourceID: "42",
			Payload: contract.NotificationEventPayload{
				Actor:      &contract.Actor{ID: "ada", Name: "Ada"},
				Recipients: []contract.Recipient{{UserID: "bob"}},
				Data:       map[string]any{"title": "Fix login"},
				Occurrence: "2", // the task's version, so that assigning Bob again later is no duplicate
			},
		})
		return err
	})
	if err != nil {
		log.Panic(err)
	}

	// A server keeps Run running instead.
	if err := notifications.Drain(ctx); err != nil {
		log.Panic(err)
	}

	bob := host.WithPrincipal(ctx, host.Principal{ActorID: "bob", Scopes: contract.UserScopes()})
	inbox, err := notifications.ListNotifications(bob, pool, contract.ListNotificationsInput{})
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(inbox.Items[0].Title, inbox.Items[0].URL)
	// Output: Ada assigned you Fix login /tasks/42
}

// The application says who is calling, and mounts the handler where it likes.
func ExampleModule_Handler() {
	pool, done := testexample.Pool()
	defer done()
	notifications := testexample.Module(pool)

	signedIn := func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			user := host.Principal{ActorID: "bob", Scopes: contract.UserScopes()} // from your session
			next.ServeHTTP(w, r.WithContext(host.WithPrincipal(r.Context(), user)))
		})
	}
	mux := http.NewServeMux()
	mux.Handle("/notifications/", http.StripPrefix("/notifications", signedIn(notifications.Handler())))

	response := httptest.NewRecorder()
	mux.ServeHTTP(response, httptest.NewRequest(http.MethodPost, "/notifications/v1/countNotifications", nil))
	fmt.Println(response.Code, response.Body)
	// Output: 200 {"unread":0,"unseen":0}
}
