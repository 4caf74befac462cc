package httpapi_test

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/host"
	"github.com/belfry/belfry/internal/testkit/testdb"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

// commandRequest is a POST by bob, who holds every scope.
func commandRequest(h *testhost.Host, command, body string) *http.Request {
	ctx := host.WithPrincipal(h.T.Context(), host.Principal{ActorID: "bob", Scopes: append(contract.UserScopes(), contract.ScopeIngest, contract.ScopeTenantAdmin, contract.ScopeOperate)})
	return httptest.NewRequestWithContext(ctx, http.MethodPost, "https://app.example.com/v1/"+command, strings.NewReader(body))
}

func answerTo(h *testhost.Host, r *http.Request) *httptest.ResponseRecorder {
	response := httptest.NewRecorder()
	h.Handler().ServeHTTP(response, r)
	return response
}

func resultOf[Out any](h *testhost.Host, r *http.Request) (out Out) {
	h.T.Helper()
	response := answerTo(h, r)
	if response.Code != http.StatusOK || response.Header().Get("Content-Type") != "application/json" {
		h.T.Fatalf("got %d %s: %s", response.Code, response.Header(), response.Body)
	}
	h.Check(json.Unmarshal(response.Body.Bytes(), &out))
	return out
}

func requireProblemJSON(h *testhost.Host, r *http.Request, status int, code contract.Code, field string) contract.Problem {
	h.T.Helper()
	response := answerTo(h, r)
	var got contract.Problem
	h.Check(json.Unmarshal(response.Body.Bytes(), &got))
	testhost.Equal(h.T, got, contract.Problem{Title: http.StatusText(status), Status: status, Code: code, Field: field, Detail: got.Detail})
	if response.Code != status || response.Header().Get("Content-Type") != "application/problem+json" || got.Detail == "" {
		h.T.Fatalf("got %d %s: %s", response.Code, response.Header(), response.Body)
	}
	return got
}

func envelopeWith(payload string) string {
	return `{"eventType":"task.changed","sourceType":"task","sourceId":"42","payload":` + payload + `}`
}

func TestARefusalIsProblemJSON(t *testing.T) {
	t.Parallel()
	shared := testhost.New(t)
	nested := func(depth int) string { return `{"x":` + strings.Repeat("[", depth) + strings.Repeat("]", depth) + `}` }
	for _, c := range []struct {
		name, command, body string
		status              int
		code                contract.Code
		field               string
	}{
		{"a missing field", "logNotificationEvent", `{}`, 400, "MISSING_REQUIRED_FIELD", "eventType"},
		{"a missing source", "retractNotifications", `null`, 400, "MISSING_ENTITY_REFERENCE", "sourceType"},
		{"a null payload", "logNotificationEvent", envelopeWith(`null`), 400, "MISSING_REQUIRED_FIELD", "payload"},
		{"a payload in a string", "logNotificationEvent", envelopeWith(`"{}"`), 400, "INVALID_PAYLOAD", "payload"},
		{"a key twice in a payload", "logNotificationEvents", `{"events":[` + envelopeWith(`{"a":1,"a":2}`) + `]}`, 400, "INVALID_PAYLOAD", "events[0].payload.a"},
		{"a payload nested too deep", "logNotificationEvent", envelopeWith(nested(64)), 413, "LIMIT_EXCEEDED", "payload"},
		{"a payload too deep to parse", "logNotificationEvents", `{"events":[` + envelopeWith(nested(20_000)) + `]}`, 413, "LIMIT_EXCEEDED", "events[0].payload"},
		{"a payload where none belongs", "countNotifications", `{"payload":{}}`, 400, "INVALID_FIELD", "payload"},
		{"a body that is not JSON", "countNotifications", `a=b`, 400, "INVALID_FIELD", ""},
		{"a body that is no object", "countNotifications", `[]`, 400, "INVALID_FIELD", ""},
		{"two bodies", "countNotifications", `{}{}`, 400, "INVALID_FIELD", ""},
		{"a misspelt key", "retractNotifications", `{"sourceType":"task","sourceId":"42","userID":"bob"}`, 400, "INVALID_FIELD", "userID"},
		{"a tenant in the body", "listNotifications", `{"tenantId":"acme"}`, 400, "INVALID_FIELD", "tenantId"},
		{"a number for an id", "retractNotifications", `{"sourceType":"task","sourceId":42}`, 400, "INVALID_FIELD", "sourceId"},
		{"a NUL in an id", "retractNotifications", `{"sourceType":"task","sourceId":"\u0000"}`, 400, "INVALID_FIELD", "sourceId"},
		{"bad UTF-8", "retractNotifications", "{\"sourceType\":\"\xff\"}", 400, "INVALID_FIELD", "sourceType"},
		{"a number out of range", "listNotifications", `{"limit":99999999999999999999}`, 400, "INVALID_FIELD", "limit"},
		{"a time with no zone", "logNotificationEvent", `{"notBefore":"2030-01-01T09:00:00"}`, 400, "INVALID_FIELD", "notBefore"},
		{"a mute that does not say which way", "muteNotificationSource", `{"sourceType":"task","sourceId":"42"}`, 400, "MISSING_REQUIRED_FIELD", "muted"},
		{"a lock that does not say which way", "setNotificationDefaults", `{"choices":[{"category":"tasks","channel":"inbox","locked":true}]}`, 400, "MISSING_REQUIRED_FIELD", "choices[0].enabled"},
		{"too many rows", "logNotificationEvents", `{"events":[` + strings.Repeat("{},", 10_000) + `{}]}`, 413, "LIMIT_EXCEEDED", "events"},
		{"another user", "createNotificationSubscription", `{"userId":"ada","sourceType":"task","sourceId":"42"}`, 403, "FORBIDDEN", "userId"},
		{"an unknown id", "getNotificationEvent", `{"id":"123"}`, 404, "NOT_FOUND", "id"},
		{"an unknown command", "sendPigeon", `{}`, 404, "NOT_FOUND", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			h := shared.In(t)
			requireProblemJSON(h, commandRequest(h, c.command, c.body), c.status, c.code, c.field)
		})
	}
	testhost.Equal(t, shared.Rows(), nil)

	t.Run("a caller who may not call, whatever the body", func(t *testing.T) {
		h := shared.In(t)
		r := commandRequest(h, "logNotificationEvent", `not JSON`)
		requireProblemJSON(h, r.WithContext(t.Context()), 401, "UNAUTHENTICATED", "")
		requireProblemJSON(h, r.WithContext(h.As("bob")), 403, "FORBIDDEN", "")
		requireProblemJSON(h, r.WithContext(h.Tenant("acme").System()), 403, "INVALID_TENANT", "tenantId")
	})

	t.Run("a method other than POST", func(t *testing.T) {
		h := shared.In(t)
		r := commandRequest(h, "countNotifications", "")
		r.Method = http.MethodGet
		requireProblemJSON(h, r, 405, "METHOD_NOT_ALLOWED", "")
		testhost.Equal(t, answerTo(h, r).Header().Get("Allow"), "POST")
	})

	t.Run("a huge key, which is not echoed whole", func(t *testing.T) {
		h := shared.In(t)
		response := answerTo(h, commandRequest(h, "countNotifications", `{"`+strings.Repeat("é", 100_000)+`":1}`))
		if response.Code != http.StatusBadRequest || response.Body.Len() > 4096 || !json.Valid(response.Body.Bytes()) {
			t.Fatalf("got %d with %d bytes", response.Code, response.Body.Len())
		}
	})
}

func TestTheCauseOfAFailureIsLoggedAndNotSent(t *testing.T) {
	t.Parallel()
	var log strings.Builder
	db := testdb.New(t) // never migrated
	h := testhost.On(t, db, testdb.Pool(t, db.URL), func(c *belfry.Config) { c.Logger = slog.New(slog.NewTextHandler(&log, nil)) })
	problem := requireProblemJSON(h, commandRequest(h, "countNotifications", ""), 500, "INTERNAL", "")
	if strings.Contains(problem.Detail, "SQLSTATE") || !strings.Contains(log.String(), "SQLSTATE") {
		t.Fatalf("the answer is %q, and the log %q", problem.Detail, log.String())
	}
}

func TestABodyMayReachItsLimitButNotPassIt(t *testing.T) {
	t.Parallel()
	h := testhost.New(t)
	full := "{}" + strings.Repeat(" ", contract.MaxBodyBytes-2)
	resultOf[contract.Counts](h, commandRequest(h, "countNotifications", full))

	chunked := commandRequest(h, "countNotifications", full+" ")
	chunked.ContentLength = -1
	requireProblemJSON(h, chunked, 413, "LIMIT_EXCEEDED", "")

	// Ingest has room for the largest payload and more, and a longer body is refused unread.
	resultOf[contract.LogResult](h, commandRequest(h, "logNotificationEvent", envelopeWith(`{}`)+full[2:]))
	announced := commandRequest(h, "logNotificationEvent", envelopeWith(`{}`))
	announced.ContentLength = contract.MaxIngestBodyBytes + 1
	requireProblemJSON(h, announced, 413, "LIMIT_EXCEEDED", "")
}

func TestAnotherSitesPageCannotSendACommand(t *testing.T) {
	t.Parallel()
	shared := testhost.New(t, func(c *belfry.Config) { c.TrustedOrigins = []string{"https://partner.example.org"} })
	for _, c := range []struct {
		name, fetchSite, origin string
		allowed                 bool
	}{
		{"a client that is no browser", "", "", true},
		{"the application's own page", "same-origin", "https://app.example.com", true},
		{"a trusted origin", "cross-site", "https://partner.example.org", true},
		{"another site", "cross-site", "https://other.example.net", false},
		{"a sibling domain", "same-site", "https://blog.example.com", false},
		{"another site in an old browser", "", "https://other.example.net", false},
	} {
		t.Run(c.name, func(t *testing.T) {
			h := shared.In(t)
			r := commandRequest(h, "muteNotificationSource", `{"sourceType":"task","sourceId":"`+c.name+`","muted":true}`)
			r.Header.Set("Sec-Fetch-Site", c.fetchSite)
			r.Header.Set("Origin", c.origin)
			if c.allowed {
				resultOf[contract.SubscriptionState](h, r)
			} else {
				requireProblemJSON(h, r, 403, "FORBIDDEN", "")
			}
			state := testhost.Call(h, h.As("bob"), h.GetNotificationSubscription, contract.OwnSubscriptionInput{SourceType: "task", SourceID: c.name})
			testhost.Equal(t, state.Muted, c.allowed)
		})
	}
}

func TestThePayloadInAnAnswerMatchesItsHash(t *testing.T) {
	t.Parallel()
	h := testhost.New(t)
	body := envelopeWith(`{"z": "\u003cb>&\u2028\/\u0000\ud83d\ude00", "a": [9007199254740993, 1.0, 1E400]}`)
	logged := resultOf[contract.LogResult](h, commandRequest(h, "logNotificationEvent", body)).Event
	for _, event := range []contract.Event{
		logged,
		resultOf[contract.LogEventsResult](h, commandRequest(h, "logNotificationEvents", `{"events":[`+body+`]}`)).Results[0].Event,
		resultOf[contract.EventTrace](h, commandRequest(h, "getNotificationEvent", `{"id":"`+logged.ID+`"}`)).Event,
	} {
		testhost.Equal(t, string(event.Payload), `{"a":[9007199254740993,1.0,1E400],"z":"<b>&`+"\u2028"+`/\u0000😀"}`)
		testhost.Equal(t, event.PayloadHash, fmt.Sprintf("%x", sha256.Sum256(event.Payload)))
	}
}

func TestWhatClientsCommonlySendIsAccepted(t *testing.T) {
	t.Parallel()
	shared := testhost.New(t)

	t.Run("a byte-order mark", func(t *testing.T) {
		h := shared.In(t)
		first := resultOf[contract.LogResult](h, commandRequest(h, "logNotificationEvent", "\uFEFF"+envelopeWith(`{}`)+"\r\n"))
		second := resultOf[contract.LogResult](h, commandRequest(h, "logNotificationEvent", envelopeWith(`{}`)))
		testhost.Equal(t, second, contract.LogResult{Event: first.Event, Duplicate: true})
	})

	t.Run("no body, or null for what is optional", func(t *testing.T) {
		h := shared.In(t)
		for _, body := range []string{"", `{"cursor":null,"limit":null}`} {
			response := answerTo(h, commandRequest(h, "listNotificationSubscriptions", body))
			testhost.Equal(t, response.Body.String(), `{"items":[]}`)
			testhost.Equal(t, response.Header().Get("Cache-Control"), "no-store")
		}
	})

	t.Run("more items in a payload's list than a batch may have", func(t *testing.T) {
		h := shared.In(t)
		resultOf[contract.LogResult](h, commandRequest(h, "logNotificationEvent", envelopeWith(`{"x":[`+strings.Repeat("0,", contract.MaxBatchRows)+`0]}`)))
	})
}
