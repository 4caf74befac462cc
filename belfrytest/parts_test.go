package belfrytest_test

import (
	"context"
	"errors"
	"strconv"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/belfrytest"
	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/emitter"
)

// partsConfig has a part for tasks, which all but Dan may read, and one for
// roles, each of which is Bob, Cleo and Dan. change may alter them first.
func partsConfig(change func(task, role *catalog.SourceType)) belfry.Config {
	task := catalog.SourceType{
		Readers: func(_ context.Context, sourceIDs, userIDs []string) (readers []catalog.Reader, _ error) {
			for i, id := range userIDs {
				if id != "dan" {
					readers = append(readers, catalog.Reader{SourceID: sourceIDs[i], UserID: id})
				}
			}
			return readers, nil
		},
		Describe: func(context.Context, []string) (map[string]catalog.Record, error) {
			return map[string]catalog.Record{"1": {Name: "Fix login", URL: "/tasks/1"}}, nil
		},
	}
	role := catalog.SourceType{Members: func(_ context.Context, _, cursor string) ([]string, string, error) {
		if cursor == "" {
			return []string{"bob"}, "more", nil
		}
		return []string{"cleo", "dan"}, "", nil
	}}
	if change != nil {
		change(&task, &role)
	}
	return belfry.Config{Parts: []catalog.Part{{
		Catalog: catalog.Catalog{{Key: "tasks", Events: []catalog.EventType{{Key: "news", Title: "{{.Data.title}}"}}}},
		Sources: map[string]catalog.SourceType{"task": task},
	}, {
		Sources: map[string]catalog.SourceType{"role": role},
	}}}
}

func news(title string) emitter.Event {
	return emitter.Event{Type: "news", SourceType: "task", SourceID: "1", Payload: contract.NotificationEventPayload{Data: map[string]any{"title": title}}}
}

func newsForAdmins(title string) emitter.Event {
	event := news(title)
	event.Payload.Groups = []contract.RecipientGroup{{SourceType: "role", SourceID: "admin", Reason: "admin"}}
	return event
}

func TestAServiceEmitsThroughItsOwnIngestToAGroup(t *testing.T) {
	t.Parallel()
	pool := newPool(t)
	ingest, err := belfry.NewIngest(belfry.IngestConfig{})
	if err != nil {
		t.Fatal(err)
	}
	h := belfrytest.New(t, pool, partsConfig(nil))
	err = pgx.BeginFunc(t.Context(), pool, func(tx pgx.Tx) error {
		_, err := emitter.New(ingest, emitter.Config{}).EmitNotificationEvents(t.Context(), tx, []emitter.Event{newsForAdmins("one"), newsForAdmins("two")})
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	h.RequireInbox("bob", "two", "one")
	h.RequireInbox("cleo", "two", "one")
	event := h.RequireEmitted("news", "task", "1")
	if got := h.Explain(event.ID, "cleo"); got.Reason != "admin" {
		t.Errorf("cleo: %+v", got)
	}
	if got := h.Explain(event.ID, "dan"); got.Code != contract.CodeNoAccess {
		t.Errorf("dan: %+v", got)
	}
}

func TestFollowingEnds(t *testing.T) {
	t.Parallel()
	config := partsConfig(nil)
	config.MultiTenant = true
	h := belfrytest.New(t, newPool(t), config)
	acme, globex := h.Tenant("acme"), h.Tenant("globex")
	acme.Follow("bob", "task", "1")
	acme.Follow("dan", "task", "1")
	globex.Follow("bob", "task", "1")
	if results := acme.Emit(news("one"), news("one")); results[0].Duplicate || !results[1].Duplicate {
		t.Errorf("emitted %+v", results)
	}
	acme.RequireFollowing("bob", "Fix login")
	acme.RequireFollowing("dan", "task 1")

	acme.Unfollow("bob", "task", "1")
	acme.Emit(news("two"))
	acme.RequireFollowing("bob")
	acme.RequireInbox("bob", "one")
	globex.RequireFollowing("bob", "Fix login")
	globex.RequireInbox("bob")
}

func TestReplaceMovesAReminder(t *testing.T) {
	t.Parallel()
	h := belfrytest.New(t, newPool(t), partsConfig(nil))
	start := h.Now()
	remind := func(hours int) contract.LogResult {
		event := newsForAdmins(strconv.Itoa(hours))
		event.Payload.Tag, event.NotBefore = "due", start.Add(time.Duration(hours)*time.Hour)
		return h.Replace(event)
	}
	remind(3)
	remind(1)
	if moved, again := remind(3), remind(3); moved.Duplicate || !again.Duplicate {
		t.Errorf("moving back gave %+v, and repeating it %+v", moved, again)
	}
	h.Advance(2 * time.Hour)
	h.RequireInbox("bob")
	h.Advance(2 * time.Hour)
	h.RequireInbox("bob", "3")
	remind(2)
	h.RequireInbox("bob", "2")
}

func TestFailuresNameTheCallback(t *testing.T) {
	t.Parallel()
	pool, down := newPool(t), errors.New("down")
	h := belfrytest.New(t, pool, partsConfig(nil))
	h.Follow("bob", "task", "1")
	h.Emit(news("one"))
	h.Drain()

	requireFailure(t, pool, partsConfig(nil), func(h *belfrytest.Harness) { h.RequireFollowing("bob") }, `bob follows ["Fix login"], want []`)
	requireFailure(t, pool, partsConfig(nil), func(h *belfrytest.Harness) { h.Replace(news("untagged")) }, "tag")
	requireFailure(t, pool, partsConfig(func(task, _ *catalog.SourceType) {
		task.Readers = func(context.Context, []string, []string) ([]catalog.Reader, error) { return nil, down }
	}), func(h *belfrytest.Harness) { h.RequireInbox("bob") }, "Readers or Access failed")
	requireFailure(t, pool, partsConfig(func(task, _ *catalog.SourceType) {
		task.Describe = func(context.Context, []string) (map[string]catalog.Record, error) { return nil, down }
	}), func(h *belfrytest.Harness) { h.RequireFollowing("bob", "task 1") }, "Describe failed")
	requireFailure(t, pool, partsConfig(func(_, role *catalog.SourceType) { role.Members = nil }), func(h *belfrytest.Harness) {
		h.Emit(newsForAdmins("two"))
		h.RequireInbox("cleo", "two")
	}, "MEMBERS_FAILED")
}
