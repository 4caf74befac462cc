// Package app is the host application of a model's world: its tables, its
// configuration of Belfry, and its emitters.
package app

import (
	"context"
	_ "embed" // for the schema
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/chaos/internal/model"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/emitter"
	"github.com/belfry/belfry/host"
	"github.com/belfry/belfry/internal/queue"
)

// Announced is an event type that goes to the inbox alone.
const Announced = "task.announced"

//go:embed schema.sql
var schema string

// App is the application in one process.
type App struct {
	*belfry.Module
	Pool *pgxpool.Pool
}

// Open does no I/O. adapter serves both outside channels. The caller closes the pool.
func Open(ctx context.Context, url string, adapter channel.Adapter, changes ...func(*belfry.Config)) (*App, error) {
	poolConfig, err := pgxpool.ParseConfig(url)
	if err != nil {
		return nil, err
	}
	poolConfig.MaxConns = 8
	pool, err := pgxpool.NewWithConfig(ctx, poolConfig)
	if err != nil {
		return nil, err
	}
	a := &App{Pool: pool}
	channels := []string{model.Inbox, model.Email}
	config := belfry.Config{
		Catalog: catalog.Catalog{
			{Key: "changes", Channels: channels, Events: []catalog.EventType{{Key: model.Changed, Title: "{{.Data.n}}"}}},
			{
				Key: "comments", Channels: channels, Events: []catalog.EventType{{Key: model.Commented, Title: "{{.Data.n}}"}},
				Timing: map[string]catalog.Timing{model.Email: {Window: 3 * time.Second}},
			},
			{Key: "alerts", Channels: channels, Required: true, Events: []catalog.EventType{{Key: model.Alerted, Title: "{{.Data.n}}"}}},
			{Key: "reviews", Channels: channels, Events: []catalog.EventType{{Key: model.Reviewed, Title: "{{.Data.n}}"}}},
			{Key: "news", Events: []catalog.EventType{{Key: Announced, Title: "{{.Data.n}}"}}},
		},
		MultiTenant: true, Access: a.readers, Directory: contacts,
		Channels: map[string]channel.Adapter{model.Email: adapter, model.Chat: adapter},
		BaseURL:  "https://app.example.com/notifications", Secret: []byte("a secret that is for tests alone"),
	}
	for _, change := range changes {
		change(&config)
	}
	if a.Module, err = belfry.New(pool, config); err != nil {
		pool.Close()
		return nil, err
	}
	return a, nil
}

// Older makes a configuration that of the release before, which lacks a required category, a category's email and an adapter.
func Older(c *belfry.Config) {
	c.Catalog = slices.DeleteFunc(c.Catalog, func(category catalog.Category) bool { return category.Key == "alerts" })
	reviews := slices.IndexFunc(c.Catalog, func(category catalog.Category) bool { return category.Key == "reviews" })
	c.Catalog[reviews].Channels = []string{model.Inbox}
	delete(c.Channels, model.Chat)
}

// As returns a context in which a user of a tenant holds every scope.
func As(ctx context.Context, tenant, userID string) context.Context {
	scopes := append(contract.UserScopes(), contract.ScopeIngest, contract.ScopeOperate)
	return host.WithPrincipal(ctx, host.Principal{TenantID: tenant, ActorID: userID, Scopes: scopes})
}

// readers queries through the module's own pool, so it fails whenever the database does.
func (a *App) readers(ctx context.Context, source contract.Source, userIDs []string) ([]string, error) {
	project, task, _ := strings.Cut(source.ID, "/")
	if strings.HasPrefix(task, "draft") { // so that its cancel can fall between the claim and the write
		queue.Sleep(ctx, rand.N(stopWithin))
	}
	principal, _ := host.PrincipalFrom(ctx)
	rows, _ := a.Pool.Query(ctx, `SELECT user_id FROM app.member WHERE tenant_id = $1 AND project_id = $2 AND user_id = ANY ($3)
		UNION ALL SELECT id FROM unnest($3::text[]) id WHERE starts_with(id, $4)`, principal.TenantID, project, userIDs, model.Visitor)
	return pgx.CollectRows(rows, pgx.RowTo[string])
}

func contacts(_ context.Context, userIDs []string) (map[string]channel.Contact, error) {
	found := make(map[string]channel.Contact, len(userIDs))
	for _, id := range userIDs {
		found[id] = channel.Contact{Addresses: map[string]string{model.Email: id}}
	}
	return found, nil
}

// Install migrates an empty database, and stores a world's members, subscriptions and preferences.
func (a *App) Install(ctx context.Context, world *model.World) error {
	if err := a.Migrate(ctx); err != nil {
		return err
	}
	return pgx.BeginFunc(ctx, a.Pool, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, schema); err != nil {
			return err
		}
		for _, tenant := range world.Tenants {
			for _, user := range tenant.Users {
				var in contract.SetPreferencesInput
				for _, off := range user.Off {
					in.Choices = append(in.Choices, contract.Choice{Category: contract.AllCategories, Channel: off})
				}
				if _, err := a.SetNotificationPreferences(As(ctx, tenant.ID, user.ID), tx, in); err != nil {
					return err
				}
			}
			for _, project := range tenant.Projects {
				if err := a.installProject(ctx, tx, tenant.ID, project); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

func (a *App) installProject(ctx context.Context, tx pgx.Tx, tenant string, p *model.Project) error {
	if _, err := tx.Exec(ctx, "INSERT INTO app.member SELECT $1, $2, unnest($3::text[])", tenant, p.ID, p.Members); err != nil {
		return err
	}
	for _, task := range p.Tasks {
		if err := a.subscribe(ctx, tx, tenant, "task", task); err != nil {
			return err
		}
	}
	return a.subscribe(ctx, tx, tenant, "project", p.Source)
}

// subscribe stores who follows and who mutes a source.
func (a *App) subscribe(ctx context.Context, tx pgx.Tx, tenant, kind string, source model.Source) error {
	for _, id := range source.Muters {
		if _, err := a.MuteNotificationSource(As(ctx, tenant, id), tx, contract.MuteInput{SourceType: kind, SourceID: source.ID, Muted: true}); err != nil {
			return err
		}
	}
	return emitter.New(a, emitter.Config{}).Follow(As(ctx, tenant, ""), tx, contract.Source{Type: kind, ID: source.ID}, source.Followers...)
}
