package belfry_test

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/host"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

// It is not parallel, because it counts all that the process allocates.
func TestInputFarPastALimitIsRefusedCheaply(t *testing.T) {
	const maxAllocated, maxTime = 100 << 20, 10 * time.Second
	h := testhost.New(t)
	ctx := host.WithPrincipal(t.Context(), host.Principal{ActorID: "bob", Scopes: append(contract.UserScopes(), contract.ScopeIngest)})
	event := func(members string) string {
		return `{"eventType":"t","sourceType":"task","sourceId":"1",` + members + `}`
	}
	cheaply := func(t *testing.T, refuse func() bool) {
		t.Helper()
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		started := time.Now()
		if !refuse() {
			t.Fatal("it was not refused as LIMIT_EXCEEDED")
		}
		runtime.ReadMemStats(&after)
		if allocated, took := after.TotalAlloc-before.TotalAlloc, time.Since(started); allocated > maxAllocated || took > maxTime {
			t.Errorf("the refusal allocated %d MB and took %v", allocated>>20, took)
		}
	}
	overHTTP := func(ctx context.Context, command string, body io.Reader) bool {
		w := httptest.NewRecorder()
		h.Handler().ServeHTTP(w, httptest.NewRequestWithContext(ctx, http.MethodPost, "/v1/"+command, body))
		return w.Code == http.StatusRequestEntityTooLarge && strings.Contains(w.Body.String(), "LIMIT_EXCEEDED")
	}

	for _, c := range []struct{ name, command, input string }{
		{"a payload", "logNotificationEvent", event(`"payload":{"x":"` + strings.Repeat("x", 10<<20) + `"}`)},
		{"nesting", "logNotificationEvent", event(`"payload":` + strings.Repeat(`{"x":`, 100_000) + "1" + strings.Repeat("}", 100_000))},
		{"recipients", "logNotificationEvent", event(`"payload":{"recipients":` + jsonList(`{}`, 300_000) + `}`)},
		{"parents", "logNotificationEvent", event(`"payload":{"parents":` + jsonList(`{}`, 300_000) + `}`)},
		{"an id", "logNotificationEvent", `{"eventType":"` + strings.Repeat("x", 10<<20) + `"}`},
		{"events", "logNotificationEvents", `{"events":` + jsonList(`{}`, 3_000_000) + `}`},
		{"destinations in each event", "logNotificationEvents", `{"events":` + jsonList(event(`"destinations":`+jsonList(`{}`, 5000)), 600) + `}`},
		{"subscriptions", "addNotificationSubscriptions", `{"subscriptions":` + jsonList(`{}`, 3_000_000) + `}`},
		{"ids", "markNotifications", `{"as":"read","ids":` + jsonList(`""`, 300_000) + `}`},
	} {
		t.Run(c.name, func(t *testing.T) {
			cheaply(t, func() bool { return overHTTP(ctx, c.command, strings.NewReader(c.input)) })
			for _, command := range h.Commands() {
				if command.Name == c.command {
					input := []byte(c.input)
					cheaply(t, func() bool {
						_, err := command.Call(ctx, h.Pool, input)
						refusal, ok := errors.AsType[*contract.Error](err)
						return ok && refusal.Code == contract.CodeLimitExceeded
					})
				}
			}
		})
	}
	t.Run("a body that never ends", func(t *testing.T) {
		cheaply(t, func() bool { return overHTTP(ctx, "markNotifications", rand.Reader) })
	})
}
