package belfry_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/internal/testkit/testdb"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

func TestNewReportsEveryMistakeAtOnce(t *testing.T) {
	t.Parallel()
	adapter := channel.AdapterFunc(func(context.Context, channel.Message) error { return nil })
	for name, c := range map[string]struct {
		config belfry.Config
		want   []string // a part of each line
	}{
		"in the catalog and the rest": {
			belfry.Config{
				Catalog: catalog.Catalog{
					{Key: "tasks", Channels: []string{"email", "sms"}, Events: []catalog.EventType{{Key: "untitled"}, {Key: "broken", Title: "{{.Data"}}},
					{Key: "tasks", Events: []catalog.EventType{{Key: "misspelt", Title: "{{.Actor.name}}"}}},
				},
				Language:       "not a tag",
				Channels:       map[string]channel.Adapter{"email": adapter, "chat": nil, "inbox": adapter},
				Limits:         map[string]channel.Limits{"email": {Concurrency: -1, Throttle: channel.Throttle{Messages: 3}}, "fax": {}},
				BaseURL:        "/notifications",
				Secret:         []byte("short"),
				TrustedOrigins: []string{"app.example.com"},
			},
			[]string{
				"the pool is nil", "Access is required", "Directory is required", "Language:", "BaseURL must", "Secret and", "TrustedOrigins:",
				`Channels["chat"] is nil`, `"inbox" cannot name`, `Limits["email"] has a negative`, `Limits["email"].Throttle`, `Limits["fax"]`,
				`"sms" has no adapter`, `category "tasks": the key is already taken`, `event type "untitled"`, `event type "broken"`, `event type "misspelt"`,
			},
		},
		"in what a Directory needs": {
			belfry.Config{Access: belfry.EveryoneMayRead, Directory: testhost.Config().Directory},
			[]string{"the pool is nil", "BaseURL is required", "Secret is required"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := belfry.New(nil, c.config)
			report := fmt.Sprint(err)
			for _, want := range c.want {
				if !strings.Contains(report, want) {
					t.Errorf("the report lacks %q", want)
				}
			}
			if got := strings.Count(report, "\n"); t.Failed() || got != len(c.want) {
				t.Errorf("want %d mistakes, got %d:\n%s", len(c.want), got, report)
			}
		})
	}
}

func TestNewNeedsOnlyAccessAndDoesNoIO(t *testing.T) {
	t.Parallel()
	pool := testdb.Pool(t, testdb.New(t).URL)
	if _, err := belfry.New(pool, belfry.Config{Access: belfry.EveryoneMayRead}); err != nil {
		t.Fatal(err)
	}
	testhost.Equal(t, pool.Stat().NewConnsCount(), 0)
}
