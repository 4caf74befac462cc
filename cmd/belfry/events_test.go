package main

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/testkit/testdb"
)

func TestOperateAGoHostWithNoFile(t *testing.T) {
	t.Parallel()
	sh := migrated(t)
	refusal := channel.Permanent(errors.New("no such pager"))
	module, err := belfry.New(testdb.Pool(t, sh.env["DATABASE_URL"]), belfry.Config{
		Access: belfry.EveryoneMayRead, MultiTenant: true,
		Catalog: catalog.Catalog{{Key: "tasks", Events: []catalog.EventType{{Key: "task.assigned", Title: "About {{.Data.title}}"}}}},
		Channels: map[string]channel.Adapter{
			"pager": channel.AdapterFunc(func(context.Context, channel.Message) error { return refusal }),
		},
	})
	must(t, err)
	contains(t, sh.ok("events"), "add --tenant")

	sh.flags = []string{"--tenant", "acme"}
	sh.pipe(strings.Replace(assigned("1"), "{", `{"destinations":[{"channel":"pager","address":"ops"}],`, 1) +
		`{"eventType":"task.lost","sourceType":"task","sourceId":"2\u001b[2J\nx","payload":{}}`).ok("emit")
	must(t, module.Drain(t.Context()))

	contains(t, sh.ok("events", "list", "--status", "failed"), "task.lost task 2 [2J x FAILED CATEGORY_NOT_FOUND")
	first := sh.run("events", "list", "--limit", "1")
	second := sh.ok("events", "list", "--limit", "1", strings.TrimSpace(strings.TrimPrefix(first.stderr, "For more, add")))
	contains(t, first.stdout+second, "task.lost", "task.assigned")

	id := decode[contract.EventList](t, sh.ok("events", "list", "--failed-deliveries", "--json")).Items[0].ID
	contains(t, sh.ok("events", "explain", id), "Title About Café", "bob direct inbox UNREAD", "ops destination pager FAILED 1 attempt, SEND_REJECTED: no such pager")
	contains(t, sh.ok("events", "explain", id, "--user", "eve"), "eve inbox NOT_IN_AUDIENCE")
	sh.fails(exitRefused, "NOT_FOUND", "events", "explain", "999")

	refusal = nil
	contains(t, sh.ok("events", "replay", "--all"), "Queued 1 event and 0 messages", `Still failed on "pager": 1 message`, "--channel")
	if got := decode[replayResult](t, sh.ok("events", "replay", "--channel", "pager", "--json")); got.Messages != 1 || len(got.StillFailed) != 0 {
		t.Errorf("replayed %+v, want the one message", got)
	}
	must(t, module.Drain(t.Context()))
	contains(t, sh.ok("events", "explain", id), "pager SENT")
}

func TestCall(t *testing.T) {
	t.Parallel()
	sh := migrated(t)
	contains(t, sh.run("call", "getNotificationCatalog").stderr, "sees no catalog")

	// None of this file's secrets is set.
	sh.flags = []string{"--config", "testdata/full.yaml", "--tenant", "acme"}
	followers := "\uFEFF" + `{"subscriptions":[{"userId":"zoë","sourceType":"task","sourceId":"1"}]}` + "\r\n"
	contains(t, sh.pipe(followers).ok("call", "addNotificationSubscriptions", "--file", "-"), `"created": 1`)
	contains(t, sh.ok("call", "getNotificationSubscription", `{"sourceType":"task","sourceId":"1"}`, "--user", "zoë", "--json"), `"subscribed":true`)
	contains(t, sh.ok("call", "getNotificationCatalog", "--json"), `"channel":"slack","optIn":true,"delaySeconds":300,"windowSeconds":5400,"unlessRead":true`)
	sh.env["BELFRY_CALLBACK_SECRET"] = callbackSecret
	sh.fails(exitRefused, "limt: is not a known field", "call", "listNotifications", `{"limt":1}`, "--user", "zoë")
}
