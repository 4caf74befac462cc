package dispatch_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

func TestAnAwkwardPayloadIsStoredExactlyAndHoldsUpNothing(t *testing.T) {
	t.Parallel()
	h := testhost.New(t, testhost.WithTypes(catalog.EventType{Key: "task.awkward", Title: "{{.Actor.Name}} {{.Data.id}} {{.Data.huge}} {{.Data.text}}"}))
	const payload = `{"actor":{"id":"ada","name":"A\u0000da"},"data":{"huge":99999999999999999999.10,"id":9007199254740993123,` +
		`"text":"\u0000 👩‍👩‍👧 <script>&amp;"},"recipients":[{"userId":"bob"}]}`
	awkward := testhost.Raw(payload)
	awkward.EventType = "task.awkward"

	h.Log(testhost.Event("42", "before", "bob"))
	id := h.Log(awkward)
	h.Log(testhost.Event("42", "after", "bob"))
	h.Drain()
	testhost.Equal(t, string(h.RequireStatus(id, contract.EventDispatched, "").Payload), payload)
	h.RequireInbox("bob", "after", "A\uFFFDda 9007199254740993123 99999999999999999999.10 \uFFFD 👩‍👩‍👧 <script>&amp;", "before")
}

func TestPrintingAbsentDataFailsAnEventAndTestingForItDoesNot(t *testing.T) {
	t.Parallel()
	const tests = "{{if .Data.title}}{{.Data.title}}{{else}}untitled{{end}}"
	h := testhost.New(t, testhost.WithTypes(catalog.EventType{Key: "task.tested", Title: tests}))
	var failed []string
	for _, data := range []string{`{}`, `{"title":null}`} {
		in := testhost.Raw(`{"recipients":[{"userId":"bob"}],"data":` + data + `}`)
		failed = append(failed, h.Log(in))
		in.EventType = "task.tested"
		h.Log(in)
	}
	h.Drain()
	h.RequireInbox("bob", "untitled", "untitled")
	for _, id := range failed {
		if message := h.RequireStatus(id, contract.EventFailed, contract.CodeTemplateFailed).ErrorMessage; !strings.Contains(message, ".Data.title") {
			t.Errorf("the error %q does not say what is absent", message)
		}
	}

	mended := h.Process(2, func(c *belfry.Config) { c.Catalog[0].Events[0].Title = "mended" })
	mended.Drain()
	h.RequireInbox("bob", "untitled", "untitled")
	testhost.Call(h, h.System(), h.ReplayNotificationFailures, contract.ReplayInput{})
	mended.Drain()
	h.RequireInbox("bob", "untitled", "mended", "untitled", "mended")
}

func TestTroubleWithAccessToOneSourceHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	for name, trouble := range map[string]func(released <-chan struct{}) error{
		"error": func(<-chan struct{}) error { return errors.New("is down") },
		"panic": func(<-chan struct{}) error { panic("is broken") },
		"hang":  func(released <-chan struct{}) error { <-released; return errors.New("was slow") },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var mended atomic.Bool
			released, release := context.WithCancel(t.Context())
			defer release()
			h := testhost.New(t, func(c *belfry.Config) {
				c.Access = func(_ context.Context, source contract.Source, userIDs []string) ([]string, error) {
					if source.ID == "troubled" && !mended.Load() {
						return userIDs, trouble(released.Done())
					}
					return userIDs, nil
				}
			})
			id := h.Log(testhost.Event("troubled", "troubled", "bob"))
			h.Log(testhost.Event("42", "in its batch", "bob"))
			stop := h.Start()
			h.Eventually("its batch arrives", func() bool { return len(h.Inbox("bob")) > 0 })
			h.Log(testhost.Event("42", "later", "bob"))
			h.Eventually("a later event arrives", func() bool { return len(h.Inbox("bob")) > 1 })
			release()
			h.Eventually("the attempt has failed", func() bool { return h.Trace(id, "").Event.Attempts > 0 })
			stop()
			h.RequireStatus(id, contract.EventPending, contract.CodeAccessFailed)
			h.RequireInbox("bob", "later", "in its batch")

			mended.Store(true)
			h.Advance(time.Hour)
			h.Drain()
			h.RequireInbox("bob", "later", "in its batch", "troubled")
		})
	}
}

func TestAnEventFailsOnceAccessHasBeenDownForAboutADay(t *testing.T) {
	t.Parallel()
	h := testhost.New(t, func(c *belfry.Config) {
		c.Access = func(context.Context, contract.Source, []string) ([]string, error) { return nil, errors.New("is down") }
	})
	id, start := h.Log(testhost.Event("42", "news", "bob")), h.Now()
	const week = 7 * 24 * time.Hour
	for h.Drain(); h.Trace(id, "").Event.Status == contract.EventPending && h.Now().Sub(start) < week; h.Drain() {
		h.Advance(75 * time.Minute) // past the longest wait, so that each step is one attempt
	}
	event := h.RequireStatus(id, contract.EventFailed, contract.CodeAccessFailed)
	if event.Attempts < 24 || !strings.Contains(event.ErrorMessage, "is down") {
		t.Errorf("it failed after %d attempts, with %q", event.Attempts, event.ErrorMessage)
	}
	testhost.Call(h, h.System(), h.ReplayNotificationFailures, contract.ReplayInput{EventID: id})
	mended := h.Process(2)
	mended.Drain()
	mended.RequireInbox("bob", "news")
}

func TestANewReleaseTakesBackWhatAnOldOneDidNotKnow(t *testing.T) {
	t.Parallel()
	old := testhost.New(t)
	toBob := contract.NotificationEventPayload{Recipients: []contract.Recipient{{UserID: "bob"}}}
	id, misspelt := old.Log(testhost.Envelope("task.new", "42", toBob)), old.Log(testhost.Envelope("task.nwe", "42", toBob))
	old.Drain()
	old.RequireStatus(id, contract.EventFailed, contract.CodeCategoryNotFound)

	old.Process(4, testhost.WithTypes(catalog.EventType{Key: "task.new", Title: "new"})).Start()
	old.Eventually("the new release dispatches it", func() bool { return len(old.Inbox("bob")) > 0 })
	old.RequireInbox("bob", "new")
	old.RequireStatus(misspelt, contract.EventFailed, contract.CodeCategoryNotFound)
}

func TestEverythingFlowsWhenAccessSharesAPoolOfTwo(t *testing.T) {
	t.Parallel()
	var h *testhost.Host
	h = testhost.New(t).Process(2, testhost.WithEmail(catalog.Timing{}), func(c *belfry.Config) {
		c.Access = func(ctx context.Context, _ contract.Source, userIDs []string) (allowed []string, err error) {
			err = h.Pool.QueryRow(ctx, "SELECT $1::text[]", userIDs).Scan(&allowed)
			return allowed, err
		}
	})
	h.Start()
	const events = 100
	for _, id := range testhost.Numbered("t", events) {
		h.Log(testhost.Event(id, id, "bob"))
	}
	h.Eventually("every email is sent", func() bool { return len(h.Sent()) == events })
	testhost.Equal(t, h.Counts("bob").Unread, events)
}

func TestDispatchersThatRunAtOnceFillEachInboxOnce(t *testing.T) {
	t.Parallel()
	h := testhost.New(t)
	for range 3 {
		h.Process(4).Start()
	}
	var want []string
	for _, title := range testhost.Numbered("t", 200) {
		h.Log(testhost.Event(title, title, "bob"))
		want = slices.Insert(want, 0, title)
	}
	h.Eventually("all are dispatched", func() bool {
		return !slices.ContainsFunc(h.Events(), func(e contract.Event) bool { return e.Status != contract.EventDispatched })
	})
	h.RequireInbox("bob", want...)
}

func TestANotificationOutlivesItsTemplate(t *testing.T) {
	t.Parallel()
	h := testhost.New(t)
	h.Notify("bob", "as it was")
	h.Process(1, func(c *belfry.Config) { c.Catalog = nil }).RequireInbox("bob", "as it was")
}

func TestAReminderDoesNotWaitForAnotherTenantsBacklog(t *testing.T) {
	t.Parallel()
	const backlog = 4000
	var others, ahead atomic.Int32
	h := testhost.New(t, testhost.MultiTenant, func(c *belfry.Config) {
		c.Access = func(_ context.Context, source contract.Source, _ []string) ([]string, error) {
			if source.ID == "small" {
				ahead.Store(others.Load())
			}
			others.Add(1)
			return nil, nil
		}
	})
	due := h.Now().Add(time.Hour)
	h.Tenant("a").LogMany(backlog, due)
	small := testhost.Event("small", "t", "bob")
	small.NotBefore = due.Add(time.Second)
	h.Tenant("b").Log(small)
	h.Drain()
	h.Advance(2 * time.Hour)
	h.Drain()
	if others.Load() != backlog+1 || ahead.Load() > backlog/4 {
		t.Fatalf("%d of %d reminders went first", ahead.Load(), others.Load())
	}
}
