package belfry_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/emitter"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

func TestPartsMergeTheirCategoriesAndMayNotDisagree(t *testing.T) {
	t.Parallel()
	part := func(name, eventType, sourceType string) catalog.Part {
		return catalog.Part{
			Catalog: catalog.Catalog{{Key: "activity", Name: name, Events: []catalog.EventType{{Key: eventType, Title: "t"}}}},
			Sources: map[string]catalog.SourceType{sourceType: {}},
		}
	}
	h := testhost.New(t, func(c *belfry.Config) {
		c.Catalog, c.Access, c.Parts = nil, nil, []catalog.Part{part("", "task.done", "task"), part("Activity", "invoice.paid", "invoice")}
	})
	categories := testhost.Call(h, h.System(), h.GetNotificationCatalog, contract.Empty{}).Categories
	testhost.Equal(t, []any{len(categories), categories[0].Name, len(categories[0].Events)}, []any{1, "Activity", 2})

	_, err := belfry.New(h.Pool, belfry.Config{Parts: []catalog.Part{part("One", "a", "task"), part("Two", "a", "task")}})
	for _, want := range []string{`two parts claim the source type "task"`, `"activity" different Name`, "already taken"} {
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("the error lacks %q: %v", want, err)
		}
	}
}

func TestAnEmitterNeedsNoCatalog(t *testing.T) {
	t.Parallel()
	h := testhost.New(t)
	ingest, err := belfry.NewIngest(belfry.IngestConfig{})
	h.Check(err)
	notify, tx, task := emitter.New(ingest, emitter.Config{}), h.Begin(), contract.Source{Type: "task", ID: "42"}
	event := func(title string) emitter.Event {
		return emitter.Event{Type: "task.changed", SourceType: "task", SourceID: "42", Payload: contract.NotificationEventPayload{Tag: title[:1], Data: map[string]any{"title": title}}}
	}
	h.Check(notify.Follow(t.Context(), tx, task, "bob", "cy"))
	h.Check(notify.Unfollow(t.Context(), tx, task, "cy"))
	_, err = notify.EmitNotificationEvents(t.Context(), tx, []emitter.Event{event("a1"), event("b1")})
	h.Check(err)
	_, err = notify.Replace(t.Context(), tx, event("a2"))
	h.Check(err)
	h.Check(tx.Commit(t.Context()))
	h.Drain()
	h.RequireInbox("bob", "a2", "b1")
	h.RequireInbox("cy")
}

func TestAModuleTakesMultiTenantFromItsIngest(t *testing.T) {
	t.Parallel()
	many, err := belfry.NewIngest(belfry.IngestConfig{MultiTenant: true})
	h := testhost.New(t, func(c *belfry.Config) { c.Ingest = many }).Tenant("acme")
	h.Check(err)
	testhost.Call(h, h.System(), many.LogNotificationEvent, testhost.Event("42", "Done", "bob"))
	h.Drain()
	h.RequireInbox("bob", "Done")

	config := belfry.Config{Access: belfry.EveryoneMayRead, MultiTenant: true}
	config.Ingest, err = belfry.NewIngest(belfry.IngestConfig{})
	h.Check(err)
	if _, err := belfry.New(h.Pool, config); !strings.Contains(fmt.Sprint(err), "not on the IngestConfig") {
		t.Errorf("New gave %v", err)
	}
}
