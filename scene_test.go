package belfry_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/belfrytest"
	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/host"
	"github.com/belfry/belfry/internal/commands"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

// withScenes configures a host for [newScene]. Its chat channel refuses the address "closed".
var withScenes = []func(*belfry.Config){testhost.MultiTenant, testhost.WithEmail(catalog.Timing{Window: time.Hour}), func(c *belfry.Config) {
	c.Channels["push"] = belfrytest.Devices(new(belfrytest.Recorder))
	c.Channels["chat"] = channel.AdapterFunc(func(_ context.Context, m channel.Message) error {
		if m.Address == "closed" {
			return channel.Permanent(errors.New("is closed"))
		}
		return nil
	})
}}

// scene is a tenant in which every command has something to show or to change.
type scene struct {
	eventID, itemID, asOf, undo, deviceID string
}

const sceneEvent = `{"eventType":"task.changed","sourceType":"task","sourceId":"42","destinations":[{"channel":"chat","address":"closed"}],
	"payload":{"actor":{"id":"ada"},"recipients":[{"userId":"bob"}],"parents":[{"sourceType":"project","sourceId":"7"}],"data":{"title":"private"}}}`

func newScene(h *testhost.Host) scene {
	h.T.Helper()
	h.Follow("task", "42", "bob", "cy")
	h.Mute("task", "42", "bob")
	testhost.Call(h, h.As("bob"), h.SetNotificationPreferences, contract.SetPreferencesInput{TimeZone: "Europe/Zurich"})
	h.SetDefaults(contract.SetDefaultsInput{TimeZone: "Asia/Tokyo"})
	h.Log(testhost.Raw(`{}`)) // fails, for want of a title
	reminder := testhost.Event("42", "reminder", "bob")
	reminder.NotBefore = h.Now().Add(48 * time.Hour)
	h.Log(reminder)
	var event contract.Envelope
	h.Check(json.Unmarshal([]byte(sceneEvent), &event))
	id := h.Log(event)
	h.Drain()
	testhost.Call(h, h.System(), h.ReportNotificationFeedback, contract.FeedbackInput{Channel: "email", Address: "kim@example.com", Kind: contract.FeedbackBounced})
	list := testhost.Call(h, h.As("bob"), h.ListNotifications, contract.ListNotificationsInput{})
	// Undoing the item's return from the archive would put it there again.
	h.Mark("bob", contract.MarkArchived, list.Items[0].ID)
	back := testhost.Call(h, h.As("bob"), h.MarkNotifications, contract.MarkInput{IDs: []string{list.Items[0].ID}, As: contract.MarkUnarchived})
	device := testhost.Call(h, h.As("bob"), h.RegisterNotificationDevice, contract.RegisterDeviceInput{Channel: "push", Address: "token"})
	return scene{deviceID: device.ID, eventID: id, itemID: list.Items[0].ID, asOf: list.AsOf, undo: back.Undo}
}

// inputFor returns what bob would send to a command in this scene.
func (s scene) inputFor(t *testing.T, command string) []byte {
	t.Helper()
	const task, bobsTask = `{"sourceType":"task","sourceId":"42"}`, `{"userId":"bob","sourceType":"task","sourceId":"42"}`
	input, known := map[string]string{
		"logNotificationEvent":            sceneEvent,
		"logNotificationEvents":           `{"events":[` + sceneEvent + `]}`,
		"cancelNotificationEvents":        task,
		"retractNotifications":            task,
		"replaceNotificationEvent":        `{"eventType":"task.changed","sourceType":"task","sourceId":"42","payload":{"tag":"due"}}`,
		"removeNotificationSubscriptions": `{"subscriptions":[` + bobsTask + `]}`,
		"addNotificationSubscriptions":    `{"subscriptions":[` + bobsTask + `]}`,
		"listNotificationSubscribers":     task,
		"createNotificationSubscription":  bobsTask,
		"getNotificationSubscription":     task,
		"deleteNotificationSubscription":  task,
		"listNotificationSubscriptions":   `{}`,
		"muteNotificationSource":          `{"sourceType":"task","sourceId":"42","muted":false}`,
		"listNotifications":               task,
		"listNotificationGroups":          task,
		"countNotifications":              `{}`,
		"markNotifications":               `{"ids":["` + s.itemID + `"],"as":"read"}`,
		"markAllNotifications":            `{"asOf":"` + s.asOf + `","as":"read","sourceType":"task","sourceId":"42"}`,
		"snoozeNotification":              `{"id":"` + s.itemID + `","until":"2999-01-01T00:00:00Z"}`,
		"snoozeNotificationGroup":         `{"asOf":"` + s.asOf + `","sourceType":"task","sourceId":"42","until":"2999-01-01T00:00:00Z"}`,
		"undoNotificationChange":          `{"undo":"` + s.undo + `"}`,
		"getNotificationPreferences":      `{}`,
		"setNotificationPreferences":      `{"choices":[{"category":"tasks","channel":"email","enabled":false}]}`,
		"getNotificationDefaults":         `{}`,
		"setNotificationDefaults":         `{"choices":[{"category":"tasks","channel":"email","enabled":false,"locked":true}]}`,
		"registerNotificationDevice":      `{"channel":"push","address":"token","name":"Phone"}`,
		"listNotificationDevices":         `{}`,
		"deleteNotificationDevice":        `{"id":"` + s.deviceID + `"}`,
		"getNotificationEvent":            `{"id":"` + s.eventID + `"}`,
		"listNotificationEvents":          `{"userId":"bob","failedDeliveries":true,"status":"DISPATCHED","summarize":true}`,
		"getNotificationUser":             bobsTask,
		"retryNotificationChannel":        `{"channel":"chat"}`,
		"replayNotificationFailures":      `{}`,
		"reportNotificationFeedback":      `{"channel":"email","address":"cy@example.com","kind":"bounced"}`,
		"listNotificationSuppressions":    `{"address":"kim@example.com"}`,
		"deleteNotificationSuppression":   `{"channel":"email","address":"kim@example.com"}`,
		"getNotificationStats":            `{}`,
		"getNotificationCatalog":          `{}`,
		"previewNotification":             `{"eventType":"task.changed"}`,
		"exportNotificationUser":          `{"userId":"bob"}`,
		"eraseNotificationUser":           `{"userId":"bob"}`,
	}[command]
	if !known {
		t.Fatalf("add an input for %s that shows or changes something in the scene", command)
	}
	return []byte(input)
}

// asBob returns a context in which bob holds exactly these scopes.
func asBob(h *testhost.Host, scopes ...string) context.Context {
	return host.WithPrincipal(h.T.Context(), host.Principal{ActorID: "bob", TenantID: h.TenantID, Scopes: scopes})
}

// methodAndInput finds the Go method of a command, and decodes an input for it.
func methodAndInput(h *testhost.Host, command string, input []byte) (method, in reflect.Value) {
	h.T.Helper()
	method = reflect.ValueOf(h.Module).MethodByName(strings.ToUpper(command[:1]) + command[1:])
	in = reflect.New(method.Type().In(2))
	h.Check(json.Unmarshal(input, in.Interface()))
	return method, in.Elem()
}

func callMethod(ctx context.Context, method reflect.Value, db host.DB, in reflect.Value) (any, error) {
	results := method.Call([]reflect.Value{reflect.ValueOf(ctx), reflect.ValueOf(db), in})
	err, _ := reflect.TypeAssert[error](results[1])
	return results[0].Interface(), err
}

// transport calls a command. It returns the result as JSON, or else the error's code.
type transport func(ctx context.Context, h *testhost.Host, command string, input []byte) (string, contract.Code)

func inGo(ctx context.Context, h *testhost.Host, command string, input []byte) (string, contract.Code) {
	h.T.Helper()
	method, in := methodAndInput(h, command, input)
	out, err := callMethod(ctx, method, h.Pool, in)
	if commands.CodeOf(err) == contract.CodeInternal {
		h.T.Fatal(err)
	}
	result, marshalErr := json.Marshal(out)
	h.Check(marshalErr)
	return string(result), commands.CodeOf(err)
}

func overHTTP(ctx context.Context, h *testhost.Host, command string, input []byte) (string, contract.Code) {
	h.T.Helper()
	response := httptest.NewRecorder()
	h.Handler().ServeHTTP(response, httptest.NewRequestWithContext(ctx, http.MethodPost, "/v1/"+command, bytes.NewReader(input)))
	var problem contract.Problem
	if response.Code != http.StatusOK {
		h.Check(json.Unmarshal(response.Body.Bytes(), &problem))
	}
	return response.Body.String(), problem.Code
}

// volatile matches what differs between two runs: times, spans of time, ids and tokens.
var volatile = regexp.MustCompile(`"\d{4}-\d\d-\d\dT[^"]*"|"(id|\w+Id|asOf|undo|nextCursor|occurrence|payloadHash)":"[^"]*"|"oldestSeconds":[^,}]*`)
