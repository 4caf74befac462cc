// Command guide is the application that docs/guide.md adds Belfry to. It compiles only beside the guide's code.
package main

import (
	"context"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"os/signal"

	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/sync/errgroup"

	"github.com/belfry/belfry/contract"
)

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	pool, err := pgxpool.New(ctx, os.Getenv("DATABASE_URL"))
	if err != nil {
		return err
	}
	defer pool.Close()

	group, ctx := errgroup.WithContext(ctx)
	mux := http.NewServeMux()
	notify, err := startNotifications(ctx, group, pool, mux)
	if err != nil {
		return err
	}
	mux.HandleFunc("POST /tasks/{task}/assign/{assignee}", func(w http.ResponseWriter, r *http.Request) {
		me, _ := currentUser(r)
		actor := contract.Actor{ID: me.ID, Name: me.Name}
		if err := assignTask(r.Context(), pool, notify, actor, r.PathValue("task"), r.PathValue("assignee")); err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
		}
	})
	server := httptest.NewServer(mux)
	defer server.Close()
	log.Println("listening at", server.URL)
	return group.Wait()
}

type user struct{ ID, Name string }

// currentUser stands for a session. It believes what the test says.
func currentUser(r *http.Request) (user, bool) {
	u, ok := map[string]user{"Bearer ada": {"ada", "Ada"}, "Bearer bob": {"bob", "Bob"}, "Bearer eve": {"eve", "Eve"}}[r.Header.Get("Authorization")]
	return u, ok
}
