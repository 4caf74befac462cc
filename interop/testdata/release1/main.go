// Command release1 is a process that is still running release 1 during an upgrade.
// The test builds it against that release, and drives it over HTTP.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"os/signal"
	"sync/atomic"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/emitter"
	"github.com/belfry/belfry/host"
	"github.com/belfry/belfry/internal/testhost"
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
	// With one connection, each call meets the statements that it prepared on the old schema.
	single := pool.Config()
	single.MaxConns = 1
	callers, err := pgxpool.NewWithConfig(ctx, single)
	if err != nil {
		return err
	}
	defer callers.Close()

	var sent atomic.Int64
	config := testhost.Config()
	config.Catalog[0].Channels = []string{catalog.Inbox, "email"}
	config.Channels = map[string]channel.Adapter{"email": channel.AdapterFunc(func(context.Context, channel.Message) error {
		sent.Add(1)
		return nil
	})}
	m, err := belfry.New(pool, config)
	if err != nil {
		return err
	}
	if err := m.Migrate(ctx); err != nil {
		return err
	}

	// Each route acts as bob, in a transaction of the caller's, and answers with its result or its error.
	mux := http.NewServeMux()
	route := func(path string, call func(context.Context, pgx.Tx, *json.Decoder) (any, error)) {
		mux.HandleFunc("POST /"+path, func(w http.ResponseWriter, r *http.Request) {
			scopes := append(contract.UserScopes(), contract.ScopeIngest, contract.ScopeOperate)
			ctx := host.WithPrincipal(r.Context(), host.Principal{ActorID: "bob", Scopes: scopes})
			var result any
			err := pgx.BeginFunc(ctx, callers, func(tx pgx.Tx) (err error) {
				result, err = call(ctx, tx, json.NewDecoder(r.Body))
				return err
			})
			if err != nil {
				http.Error(w, err.Error(), http.StatusInternalServerError)
				return
			}
			json.NewEncoder(w).Encode(result)
		})
	}
	for _, command := range m.Commands() {
		route(command.Name, func(ctx context.Context, tx pgx.Tx, body *json.Decoder) (any, error) {
			var input json.RawMessage
			if err := body.Decode(&input); err != nil {
				return nil, err
			}
			return command.Call(ctx, tx, input)
		})
	}
	route("follow", func(ctx context.Context, tx pgx.Tx, body *json.Decoder) (any, error) {
		var source contract.Source
		if err := body.Decode(&source); err != nil {
			return nil, err
		}
		return nil, emitter.New(m, emitter.Config{}).Follow(ctx, tx, source, "bob")
	})
	route("drain", func(ctx context.Context, _ pgx.Tx, _ *json.Decoder) (any, error) { return nil, m.Drain(ctx) })
	mux.HandleFunc("GET /sent", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, sent.Load()) })

	server := httptest.NewServer(mux)
	defer server.Close()
	log.Println("listening at", server.URL)
	return m.Run(ctx)
}
