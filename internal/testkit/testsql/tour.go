package testsql

import (
	"context"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/belfrytest"
	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/host"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

// tour is a day in the life of the user bob. "$name" stands for the first member
// of that name in the latest result that had one. The odd characters are those
// that an array literal, or a driver that splices arguments in, could get wrong.
var tour = [][2]string{
	{"getNotificationCatalog", `{}`},
	{"removeNotificationSubscriptions", `{"subscriptions": [{"userId": "bob", "sourceType": "project", "sourceId": "8"}]}`},
	{"addNotificationSubscriptions", `{"subscriptions": [{"userId": "bob", "sourceType": "project", "sourceId": "7"},
		{"userId": "NULL", "sourceType": "project", "sourceId": "7"}, {"userId": " {é\\\",'?} ", "sourceType": "project", "sourceId": "7"}]}`},
	{"createNotificationSubscription", `{"userId": "bob", "sourceType": "task", "sourceId": "1"}`},
	{"getNotificationSubscription", `{"sourceType": "task", "sourceId": "1"}`},
	{"muteNotificationSource", `{"sourceType": "task", "sourceId": "9", "muted": true}`},
	{"listNotificationSubscriptions", `{}`},
	{"listNotificationSubscribers", `{"sourceType": "project", "sourceId": "7", "limit": 2}`},
	{"listNotificationSubscribers", `{"sourceType": "project", "sourceId": "7", "cursor": "$nextCursor"}`},
	{"setNotificationPreferences", `{"choices": [{"category": "*", "channel": "email", "enabled": true}],
		"digests": [{"category": "tasks", "frequency": "immediate"}], "timeZone": "Europe/Zurich"}`},
	{"setNotificationDefaults", `{"choices": [{"category": "tasks", "channel": "email", "enabled": true}], "timeZone": "Asia/Tokyo"}`},
	{"getNotificationDefaults", `{}`},
	{"getNotificationPreferences", `{"locale": "de"}`},
	{"registerNotificationDevice", `{"channel": "push", "address": "{\"a\": \"'?\"}", "name": "Bob's phone"}`},
	{"listNotificationDevices", `{}`},
	{"deleteNotificationDevice", `{"id": "$id"}`},

	{"logNotificationEvent", `{"eventType": "task.changed", "sourceType": "task", "sourceId": "1",
		"payload": {"actor": {"id": "ada", "name": "Ada"}, "parents": [{"sourceType": "project", "sourceId": "7"}], "data": {"title": "It's \"🔔\" \\ $1 ?"}},
		"destinations": [{"channel": "chat", "address": "general"}]}`},
	{"getNotificationEvent", `{"id": "$id"}`},
	{"logNotificationEvents", `{"events": [
		{"eventType": "task.changed", "sourceType": "task", "sourceId": "2", "payload": {"recipients": [{"userId": "bob"}], "data": {"title": "{a,\"b\"}\\ '"}}},
		{"eventType": "task.changed", "sourceType": "task", "sourceId": "3", "payload": {"data": {"title": "Due"}}, "notBefore": "2999-01-01T09:00:00.123456+01:00"},
		{"eventType": "task.unknown", "sourceType": "task", "sourceId": "4", "payload": {}},
		{"eventType": "task.unknown", "sourceType": "task", "sourceId": "4", "payload": {}}]}`},
	{"listNotificationEvents", `{"summarize": true}`},
	{"listNotificationEvents", `{"userId": "bob", "eventType": "task.changed", "explainFor": "bob"}`},
	{"getNotificationUser", `{"userId": "bob", "sourceType": "task", "sourceId": "1"}`},
	{"retryNotificationChannel", `{"channel": "email"}`},
	{"replayNotificationFailures", `{"errorCode": "CATEGORY_NOT_FOUND"}`},
	{"previewNotification", `{"eventType": "task.changed"}`},
	{"previewNotification", `{"eventType": "task.changed", "payload": {"data": {"title": "Try"}}}`},

	{"countNotifications", `{}`},
	{"listNotificationGroups", `{}`},
	{"listNotifications", `{"limit": 1}`},
	{"markNotifications", `{"ids": ["$id"], "as": "read"}`},
	{"listNotifications", `{"cursor": "$nextCursor"}`},
	{"markAllNotifications", `{"asOf": "$asOf", "as": "seen"}`},
	{"snoozeNotification", `{"id": "$id", "until": "2999-06-01T00:00:00Z"}`},
	{"listNotifications", `{"state": "snoozed"}`},
	{"snoozeNotificationGroup", `{"asOf": "$asOf", "state": "snoozed", "sourceType": "task", "sourceId": "1", "until": "2999-07-01T00:00:00Z"}`},
	{"markNotifications", `{"ids": ["$id"], "as": "archived"}`},
	{"undoNotificationChange", `{"undo": "$undo"}`},
	{"getNotificationStats", `{"minutes": 10080}`},

	{"replaceNotificationEvent", `{"eventType": "task.changed", "sourceType": "task", "sourceId": "3", "payload": {"tag": "due"}}`},
	{"reportNotificationFeedback", `{"channel": "email", "address": "kim@example.com", "kind": "bounced"}`},
	{"listNotificationSuppressions", `{}`},
	{"deleteNotificationSuppression", `{"channel": "email", "address": "kim@example.com"}`},
	{"cancelNotificationEvents", `{"sourceType": "task", "sourceId": "3"}`},
	{"retractNotifications", `{"sourceType": "task", "sourceId": "2"}`},
	{"deleteNotificationSubscription", `{"sourceType": "task", "sourceId": "1"}`},
	{"exportNotificationUser", `{"userId": "bob"}`},
	{"eraseNotificationUser", `{"userId": "ada", "aliases": ["A. L."]}`},
	{"exportNotificationUser", `{"userId": "ada"}`},
	{"listNotificationGroups", `{"state": "snoozed"}`},
}

// Call is one command that the tour made.
type Call struct {
	Command       string
	Input, Output json.RawMessage
}

// NewHost returns a host whose events go to the inbox and by email.
func NewHost(t *testing.T) *testhost.Host {
	t.Helper()
	return testhost.New(t, func(c *belfry.Config) {
		c.Catalog[0].Channels, c.Channels["push"] = []string{catalog.Inbox, "email"}, belfrytest.Devices(new(belfrytest.Recorder))
	})
}

// Bob returns a context in which bob holds every scope.
func Bob(ctx context.Context) context.Context {
	return host.WithPrincipal(ctx, host.Principal{ActorID: "bob", Scopes: append(contract.UserScopes(), contract.ScopeIngest, contract.ScopeTenantAdmin, contract.ScopeOperate)})
}

// Tour calls every command on a new host, each in a pgx transaction of its own.
func Tour(t *testing.T) []Call {
	t.Helper()
	h := NewHost(t)
	return takeTour(h, func(work func(pgx.Tx) error) error { return pgx.BeginFunc(t.Context(), h.Pool, work) })
}

var member = regexp.MustCompile(`"(id|nextCursor|asOf|undo)":("[^"]*")`)

func takeTour(h *testhost.Host, transact func(func(pgx.Tx) error) error) (calls []Call) {
	h.T.Helper()
	commands := make(map[string]host.Command)
	for _, c := range h.Commands() {
		commands[c.Name] = c
		if !slices.ContainsFunc(tour, func(stop [2]string) bool { return stop[0] == c.Name }) {
			h.T.Errorf("the tour leaves out %s", c.Name)
		}
	}
	latest := make(map[string]string)
	for _, stop := range tour {
		input := stop[1]
		for name, value := range latest {
			input = strings.ReplaceAll(input, `"$`+name+`"`, value)
		}
		call := Call{Command: stop[0], Input: []byte(input)}
		err := transact(func(tx pgx.Tx) (err error) {
			call.Output, err = commands[call.Command].Call(Bob(h.T.Context()), tx, call.Input)
			return err
		})
		if err != nil {
			h.T.Fatalf("%s %s: %v", call.Command, input, err)
		}
		for _, found := range slices.Backward(member.FindAllStringSubmatch(string(call.Output), -1)) {
			latest[found[1]] = found[2]
		}
		calls = append(calls, call)
		h.Drain()
	}
	return calls
}

// passing matches what differs from one tour to the next: tokens, and times of the present.
var passing = regexp.MustCompile(`"(nextCursor|asOf|undo|messageId)":"[^"]+"|"id":"[-0-9a-f]{36}"|"2[^9]\d\d-\d\d-\d\dT[^"]+Z"|"oldestSeconds":[\d.e-]+`)

// results returns what the calls answered, less what is passing.
func results(calls []Call) (list []string) {
	for _, c := range calls {
		list = append(list, c.Command+" "+passing.ReplaceAllString(string(c.Output), "…"))
	}
	return list
}
