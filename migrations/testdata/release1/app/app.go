// Package app is the application on both sides of the upgrade. It uses only the
// public API, so it compiles against release 1 and against today's module.
package app

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/host"
)

// BaseURL is where the handler is mounted.
const BaseURL = "https://app.example.com/notifications"

// Config sends through adapter. Each category has one event type, of the same key.
func Config(adapter channel.Adapter) belfry.Config {
	both := []string{catalog.Inbox, "email"}
	categories := catalog.Catalog{
		{Key: "task", Channels: both},
		{Key: "digest", Channels: both, Timing: map[string]catalog.Timing{"email": {Window: time.Hour}}},
		{Key: "delayed", Channels: both, Timing: map[string]catalog.Timing{"email": {Delay: 30 * time.Minute, UnlessRead: true}}},
		{Key: "security", Channels: both, Required: true},
		{Key: "news", Channels: []string{catalog.Inbox}, OptIn: []string{"email"}},
		{Key: "alert", Channels: []string{"chat"}},
	}
	for i, c := range categories {
		categories[i].Events = []catalog.EventType{{
			Key: c.Key, Title: "{{.Data.title}}", Body: "By {{.Actor.Name}}", URL: "/tasks/{{pathescape .SourceID}}", SourceName: "Task {{.SourceID}}",
			Translations: map[string]catalog.Text{"de": {Body: "Von {{.Actor.Name}}"}},
		}}
	}
	return belfry.Config{
		Catalog: categories, MultiTenant: true, BaseURL: BaseURL, Secret: []byte("a secret that is for tests alone"),
		Channels: map[string]channel.Adapter{"email": adapter, "chat": adapter},
		Limits:   map[string]channel.Limits{"chat": {Throttle: channel.Throttle{Messages: 1, Per: time.Hour}}},
		Access: func(_ context.Context, _ contract.Source, userIDs []string) ([]string, error) {
			return slices.DeleteFunc(slices.Clone(userIDs), func(id string) bool { return id == "outsider" }), nil
		},
		Directory: func(_ context.Context, userIDs []string) (map[string]channel.Contact, error) {
			contacts := make(map[string]channel.Contact)
			for _, id := range userIDs {
				if id != "unlisted" {
					contacts[id] = channel.Contact{Locale: "de", Addresses: map[string]string{"email": id + "@example.com", "chat": "@" + id}}
				}
			}
			return contacts, nil
		},
	}
}

// Step sets the clock, drains if it says so, and then makes calls.
type Step struct {
	Name  string
	At    time.Time
	Drain bool
	Sent  []channel.Message
	Calls []Call
}

// Call is a command and its result. A Command that starts with "/" is a path to post to.
type Call struct {
	Tenant, User, Command string
	Input, Output         json.RawMessage
}

// App is a module whose adapters accept everything.
type App struct {
	*belfry.Module
	Pool *pgxpool.Pool

	mu   sync.Mutex
	sent []channel.Message
}

// New builds an App from [Config] with these changes.
func New(pool *pgxpool.Pool, changes ...func(*belfry.Config)) (_ *App, err error) {
	a := &App{Pool: pool}
	config := Config(a)
	for _, change := range changes {
		change(&config)
	}
	a.Module, err = belfry.New(pool, config)
	return a, err
}

// Send keeps m for [App.TakeSent].
func (a *App) Send(_ context.Context, m channel.Message) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.sent = append(a.sent, m)
	return nil
}

// TakeSent returns what was sent since the last call, ordered by address and first title.
func (a *App) TakeSent() (sent []channel.Message) {
	a.mu.Lock()
	defer a.mu.Unlock()
	sent, a.sent = a.sent, nil
	slices.SortFunc(sent, func(x, y channel.Message) int { return strings.Compare(Describe(x), Describe(y)) })
	return sent
}

// Describe says where a message goes, and what it holds.
func Describe(m channel.Message) string {
	text := m.TenantID + " " + m.Address + ":"
	for _, item := range m.Items {
		text += fmt.Sprintf(" %q", item.Title)
	}
	return text
}

// SetClock sets the clock of every module on the database. It runs on from there.
func (a *App) SetClock(ctx context.Context, now time.Time) error {
	var server time.Time
	if err := a.Pool.QueryRow(ctx, "SELECT statement_timestamp()").Scan(&server); err != nil {
		return err
	}
	_, err := a.Pool.Exec(ctx, fmt.Sprintf(`CREATE OR REPLACE FUNCTION belfry.now() RETURNS timestamptz
		LANGUAGE sql STABLE PARALLEL SAFE RETURN statement_timestamp() + interval '%d microseconds'`, now.Sub(server).Microseconds()))
	return err
}

// Do makes a call with every scope, and returns its result.
func (a *App) Do(ctx context.Context, c Call) (json.RawMessage, error) {
	if strings.HasPrefix(c.Command, "/") {
		w := httptest.NewRecorder()
		a.Handler().ServeHTTP(w, httptest.NewRequestWithContext(ctx, http.MethodPost, c.Command, nil))
		return json.Marshal(w.Code)
	}
	scopes := append(contract.UserScopes(), contract.ScopeIngest, contract.ScopeOperate)
	ctx = host.WithPrincipal(ctx, host.Principal{TenantID: c.Tenant, ActorID: c.User, Scopes: scopes})
	for _, command := range a.Commands() {
		if command.Name == c.Command {
			return command.Call(ctx, a.Pool, c.Input)
		}
	}
	return nil, fmt.Errorf("there is no command %q", c.Command)
}
