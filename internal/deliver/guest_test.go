package deliver_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

var invitations = testhost.WithTypes(catalog.EventType{Key: "invited", Title: "Join us", Translations: map[string]catalog.Text{"de": {Title: "Mach mit"}}})

func invite(occurrence string, guests ...contract.Guest) contract.Envelope {
	return testhost.Envelope("invited", "42", contract.NotificationEventPayload{Occurrence: occurrence, Guests: guests})
}

var kim = contract.Guest{Channel: "email", Address: "kim@example.com", Name: "Kim", Locale: "de"}

func TestGuests(t *testing.T) {
	t.Parallel()
	shared := testhost.New(t, testhost.MultiTenant, invitations)

	t.Run("one gets it once, by name, in their language, and is in the trace", func(t *testing.T) {
		h := shared.For(t)
		event := invite("1", kim, contract.Guest{Channel: "email", Address: "KIM@example.com"})
		event.Destinations = []contract.Destination{{Channel: "email", Address: kim.Address}}
		id := h.Log(event)
		h.Drain()
		testhost.Equal(t, h.Sent(), []string{kim.Address})
		m, trace := h.Messages()[0], h.Trace(id, "").Destinations[0]
		testhost.Equal(t, []any{m.Name, m.Locale, m.Items[0].Title, m.Guest, trace.Guest, trace.Status}, []any{"Kim", "de", "Mach mit", true, true, contract.DeliverySent})
	})

	t.Run("an invitation to a corrected address is no duplicate", func(t *testing.T) {
		h := shared.For(t)
		h.Log(invite("", contract.Guest{Channel: "email", Address: "kim@example.con"}))
		h.Drain()
		h.Log(invite("", contract.Guest{Channel: "email", Address: kim.Address}))
		h.Drain()
		testhost.Equal(t, h.Sent(), []string{"kim@example.con", kim.Address})
	})

	t.Run("a cancel stops it", func(t *testing.T) {
		h := shared.For(t)
		h.Log(invite("1", kim))
		testhost.Call(h, h.System(), h.CancelNotificationEvents, contract.CancelInput{SourceType: "task", SourceID: "42"})
		h.Drain()
		testhost.Equal(t, h.Sent(), nil)
	})

	t.Run("their link stops more in that tenant, and can be undone", func(t *testing.T) {
		h, other := shared.For(t), shared.For(t)
		sends := func(h *testhost.Host, occurrence string) bool {
			before := len(h.Sent())
			h.Log(invite(occurrence, kim))
			h.Drain()
			return len(h.Sent()) > before
		}
		sends(h, "first")
		open := func(method, form string) string {
			_, path, _ := strings.Cut(h.Messages()[0].UnsubscribeURL, "/notifications")
			request, page := httptest.NewRequestWithContext(t.Context(), method, path, strings.NewReader(form)), httptest.NewRecorder()
			request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
			h.Handler().ServeHTTP(page, request)
			testhost.Equal(t, page.Code, http.StatusOK)
			return page.Body.String()
		}
		testhost.Equal(t, []bool{strings.Contains(open(http.MethodGet, ""), "Tasks"), sends(h, "after a look")}, []bool{true, true})
		open(http.MethodPost, "List-Unsubscribe=One-Click")
		testhost.Equal(t, []bool{sends(h, "stopped"), sends(other, "elsewhere")}, []bool{false, true})
		open(http.MethodPost, "undo=yes")
		testhost.Equal(t, sends(h, "undone"), true)
	})
}

func TestAGuestNeedsNoReaders(t *testing.T) {
	t.Parallel()
	h := testhost.New(t, invitations, func(c *belfry.Config) {
		c.Access, c.Parts = nil, []catalog.Part{{Sources: map[string]catalog.SourceType{
			"project": {Readers: func(context.Context, []string, []string) ([]catalog.Reader, error) { return nil, nil }},
		}}}
	})
	h.Log(invite("1", kim))
	h.Drain()
	testhost.Equal(t, h.Sent(), []string{kim.Address})
}

func TestAGuestsUrgentMailHasNoStopLink(t *testing.T) {
	t.Parallel()
	h := testhost.New(t, invitations, func(c *belfry.Config) { c.Catalog[0].Required = true })
	h.Log(invite("1", kim))
	h.Drain()
	testhost.Equal(t, h.Messages()[0].UnsubscribeURL, "")
}

func TestWhatHasExpiredIsNotSent(t *testing.T) {
	t.Parallel()
	shared := testhost.New(t, testhost.MultiTenant, testhost.WithEmail(catalog.Timing{}),
		testhost.WithTypes(catalog.EventType{Key: "starts", Title: "Starts in 10 minutes", Expires: 10 * time.Minute}))
	for name, c := range map[string]struct {
		eventType               string
		pause, dueIn, expiresIn time.Duration
		want                    contract.Code
	}{
		"a pause outlasts the type's limit":     {eventType: "starts", pause: time.Hour, want: contract.CodeExpired},
		"a pause outlasts the envelope's":       {eventType: "task.changed", pause: time.Hour, expiresIn: time.Minute, want: contract.CodeExpired},
		"the earlier of the two holds":          {eventType: "starts", pause: 5 * time.Minute, expiresIn: time.Minute, want: contract.CodeExpired},
		"a short pause does no harm":            {eventType: "starts", pause: 5 * time.Minute},
		"the limit counts from when it was due": {eventType: "starts", dueIn: 48 * time.Hour},
	} {
		t.Run(name, func(t *testing.T) {
			h := shared.For(t)
			event := testhost.Event("42", "soon", "bob")
			if event.EventType, event.NotBefore = c.eventType, h.Now().Add(c.dueIn); c.expiresIn > 0 {
				event.ExpiresAt = h.Now().Add(c.expiresIn)
			}
			testhost.Call(h, h.As("bob"), h.SetNotificationPreferences, contract.SetPreferencesInput{PausedUntil: new(h.Now().Add(c.pause).Format(time.RFC3339))})
			id := h.Log(event)
			h.Drain()
			h.Advance(c.pause + c.dueIn)
			h.Drain()
			bob := h.Trace(id, "bob").Recipients[0]
			testhost.Equal(t, []any{bob.InInbox, bob.Deliveries[0].Code, len(h.Sent()) == 1}, []any{true, c.want, c.want == ""})
		})
	}
}
