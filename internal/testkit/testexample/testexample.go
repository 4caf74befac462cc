// Package testexample sets the stage for Example functions, which have no
// *testing.T. Its functions panic on any error.
package testexample

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/host"
	"github.com/belfry/belfry/internal/testkit/testdb"
)

// Pool opens a new, empty database, which done drops.
func Pool() (pool *pgxpool.Pool, done func()) {
	t := new(example)
	return testdb.Pool(t, testdb.New(t).AdminURL), t.end
}

// Module returns a migrated module in which everyone may read everything. With
// no categories it has one event type, "task.changed", whose title is .Data.title.
func Module(pool *pgxpool.Pool, categories ...catalog.Category) *belfry.Module {
	if categories == nil {
		categories = catalog.Catalog{{Key: "tasks", Events: []catalog.EventType{{Key: "task.changed", Title: "{{.Data.title}}"}}}}
	}
	module, err := belfry.New(pool, belfry.Config{Catalog: categories, Access: belfry.EveryoneMayRead})
	check(err)
	check(module.Migrate(context.Background()))
	return module
}

// PrintInbox does the work that is due, and prints a user's inbox.
func PrintInbox(module *belfry.Module, pool *pgxpool.Pool, userID string) {
	ctx := host.WithPrincipal(context.Background(), host.Principal{ActorID: userID, Scopes: contract.UserScopes()})
	check(module.Drain(ctx))
	inbox, err := module.ListNotifications(ctx, pool, contract.ListNotificationsInput{})
	check(err)
	var titles []string
	for _, item := range inbox.Items {
		titles = append(titles, item.Title)
	}
	fmt.Printf("%s has %q\n", userID, titles)
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// example is as much of a test as package testdb needs.
type example struct {
	testing.TB
	cleanups []func()
}

func (*example) Helper()                  {}
func (*example) Context() context.Context { return context.Background() }
func (*example) Fatal(args ...any)        { panic(fmt.Sprint(args...)) }
func (e *example) Cleanup(f func())       { e.cleanups = append(e.cleanups, f) }

func (e *example) end() {
	for _, f := range slices.Backward(e.cleanups) {
		f()
	}
}
