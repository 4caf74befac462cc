package belfry_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/host"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

// jsonList is a JSON array of n copies of item.
func jsonList(item string, n int) string {
	return "[" + strings.TrimSuffix(strings.Repeat(item+",", n), ",") + "]"
}

// payloadOfSize is a payload of exactly n bytes.
func payloadOfSize(n int) contract.Envelope {
	return testhost.Raw(`{"x":"` + strings.Repeat("x", n-len(`{"x":""}`)) + `"}`)
}

func TestAnEventMayReachEachLimitButNotPassIt(t *testing.T) {
	t.Parallel()
	shared := testhost.New(t)
	id := func(n int) string { return strings.Repeat("é", n/2) + strings.Repeat("x", n%2) } // the limit counts bytes
	inPayload := func(format string) func(int) contract.Envelope {
		return func(n int) contract.Envelope { return testhost.Raw(fmt.Sprintf(format, id(n))) }
	}
	with := func(change func(e *contract.Envelope, n int)) func(int) contract.Envelope {
		return func(n int) contract.Envelope {
			e := testhost.Raw(`{}`)
			change(&e, n)
			return e
		}
	}
	for _, c := range []struct {
		field string
		limit int
		build func(n int) contract.Envelope
	}{
		{"payload", 1 << 20, payloadOfSize},
		{"payload", 64, func(n int) contract.Envelope {
			return testhost.Raw(strings.Repeat(`{"x":`, n) + "1" + strings.Repeat("}", n))
		}},
		{"payload.recipients", 10_000, func(n int) contract.Envelope {
			return testhost.Raw(`{"recipients":` + jsonList(`{"userId":"bob"}`, n) + `}`)
		}},
		{"payload.parents", 32, func(n int) contract.Envelope {
			return testhost.Raw(`{"parents":` + jsonList(`{"sourceType":"project","sourceId":"7"}`, n) + `}`)
		}},
		{"payload.actor.id", 255, inPayload(`{"actor":{"id":%q}}`)},
		{"payload.recipients[0].userId", 255, inPayload(`{"recipients":[{"userId":%q}]}`)},
		{"payload.recipients[0].reason", 255, inPayload(`{"recipients":[{"userId":"bob","reason":%q}]}`)},
		{"payload.parents[0].sourceType", 255, inPayload(`{"parents":[{"sourceType":%q,"sourceId":"7"}]}`)},
		{"payload.parents[0].sourceId", 255, inPayload(`{"parents":[{"sourceType":"project","sourceId":%q}]}`)},
		{"eventType", 255, with(func(e *contract.Envelope, n int) { e.EventType = id(n) })},
		{"sourceType", 255, with(func(e *contract.Envelope, n int) { e.SourceType = id(n) })},
		{"sourceId", 255, with(func(e *contract.Envelope, n int) { e.SourceID = id(n) })},
		{"destinations", 100, with(func(e *contract.Envelope, n int) {
			e.Destinations = slices.Repeat([]contract.Destination{{Channel: "chat", Address: "team"}}, n)
		})},
		{"destinations[0].channel", 255, with(func(e *contract.Envelope, n int) {
			e.Destinations = []contract.Destination{{Channel: id(n), Address: "team"}}
		})},
		{"destinations[0].address", 255, with(func(e *contract.Envelope, n int) {
			e.Destinations = []contract.Destination{{Channel: "chat", Address: id(n)}}
		})},
	} {
		t.Run(fmt.Sprint(c.field, " ", c.limit), func(t *testing.T) {
			h := shared.In(t)
			h.Log(c.build(c.limit))
			testhost.Refuses(h, h.System(), h.LogNotificationEvent, c.build(c.limit+1), contract.CodeLimitExceeded, c.field)
		})
	}
}

func TestABatchOrAPageMayNotPassItsLimit(t *testing.T) {
	t.Parallel()
	h := testhost.New(t)
	const tooMany, exceeded = 10_001, contract.CodeLimitExceeded
	system, bob := h.System(), h.As("bob")
	testhost.Refuses(h, system, h.LogNotificationEvents, contract.LogEventsInput{Events: make([]contract.Envelope, tooMany)}, exceeded, "events")
	testhost.Refuses(h, system, h.LogNotificationEvents, contract.LogEventsInput{Events: slices.Repeat([]contract.Envelope{payloadOfSize(1 << 20)}, 65)}, exceeded, "events")
	testhost.Refuses(h, system, h.AddNotificationSubscriptions, contract.AddSubscriptionsInput{Subscriptions: make([]contract.SubscriptionKey, tooMany)}, exceeded, "subscriptions")
	testhost.Refuses(h, bob, h.MarkNotifications, contract.MarkInput{IDs: make([]string, tooMany), As: contract.MarkRead}, exceeded, "ids")
	testhost.Refuses(h, bob, h.ListNotifications, contract.ListNotificationsInput{Page: contract.Page{Limit: 1001}}, exceeded, "limit")
	testhost.Refuses(h, bob, h.ListNotifications, contract.ListNotificationsInput{Page: contract.Page{Limit: -1}}, contract.CodeInvalidField, "limit")

	h.Follow("task", "42", slices.Repeat([]string{"bob"}, tooMany-1)...)
	testhost.Equal(t, h.Mark("bob", contract.MarkRead, slices.Repeat(h.Notify("bob", "item"), tooMany-1)...), 1)
}

func TestTheLongestIDsFitEveryIndexTogether(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 1))
	longest := func() string { // random, since an index would compress a pattern
		id := make([]byte, contract.MaxIDBytes)
		for i := range id {
			id[i] = byte('!' + random.IntN('~'-'!'))
		}
		return string(id)
	}
	eventType, user, channelName, parent := longest(), longest(), longest(), contract.Source{Type: longest(), ID: longest()}
	h := testhost.New(t, testhost.MultiTenant, func(c *belfry.Config) {
		c.Channels[channelName] = nil
		c.Catalog = catalog.Catalog{{
			Key: longest(), Channels: []string{catalog.Inbox, channelName}, Timing: map[string]catalog.Timing{channelName: {Window: time.Hour}},
			Events: []catalog.EventType{{Key: eventType, Title: "fits"}},
		}}
	}).Tenant(longest())
	event := testhost.Envelope(eventType, longest(), contract.NotificationEventPayload{Parents: []contract.Source{parent}})
	event.SourceType, event.Destinations = longest(), []contract.Destination{{Channel: channelName, Address: longest()}}
	h.Follow(parent.Type, parent.ID, user)
	h.Log(event)
	h.Drain()
	h.RequireInbox(user, "fits")
	testhost.Equal(t, h.Sent(), []string{event.Destinations[0].Address})
}

func TestABadEventIsRefusedAtItsPlace(t *testing.T) {
	t.Parallel()
	shared := testhost.New(t)
	for payload, field := range map[string]string{
		`[]`:                            "payload",
		`"text"`:                        "payload",
		`{} {}`:                         "payload",
		`{"data":{"a":1,"a":2}}`:        "payload.data.a",
		`{"data":{"a":"\ud800"}}`:       "payload.data.a",
		"{\"data\":{\"a\":\"\xff\"}}":   "payload.data.a",
		`{"data":[]}`:                   "payload.data",
		`{"actor":"ada"}`:               "payload.actor",
		`{"actor":{"id":" "}}`:          "payload.actor.id",
		`{"occurrence":3}`:              "payload.occurrence",
		`{"occurrence":1e9999999}`:      "payload.occurrence",
		`{"recipients":["bob"]}`:        "payload.recipients[0]",
		`{"recipients":[{"userId":7}]}`: "payload.recipients[0].userId",
		`{"recipients":[{"userId":"bob"},{"userId":"\u0000"}]}`: "payload.recipients[1].userId",
		`{"parents":[{"sourceType":"project"}]}`:                "payload.parents[0]",
	} {
		t.Run(payload, func(t *testing.T) {
			h := shared.In(t)
			testhost.Refuses(h, h.System(), h.LogNotificationEvent, testhost.Raw(payload), contract.CodeInvalidPayload, field)
		})
	}

	h, event := shared, testhost.Raw(`{}`)
	for _, year := range []int{-5000, 1969, 300_000} {
		event.NotBefore = time.Date(year, time.May, 1, 0, 0, 0, 0, time.UTC)
		testhost.Refuses(h, h.System(), h.LogNotificationEvent, event, contract.CodeInvalidField, "notBefore")
	}
}

// Text that PostgreSQL cannot hold would abort the transaction, so every string of every input is tried.
func TestNoTextInAnyCommandHarmsTheCallersTransaction(t *testing.T) {
	t.Parallel()
	shared := testhost.New(t, withScenes...)
	for _, c := range shared.Commands() {
		t.Run(c.Name, func(t *testing.T) {
			h := shared.For(t)
			method, in := methodAndInput(h, c.Name, newScene(h).inputFor(t, c.Name))
			call := func(ctx context.Context, db host.DB, in reflect.Value) (any, error) {
				return callMethod(ctx, method, db, in)
			}
			for field, value := range stringsIn("", in) {
				sound, limit := value.String(), contract.MaxIDBytes
				if c.Name == "registerNotificationDevice" && field == "address" {
					limit = contract.MaxDeviceAddressBytes
				}
				for _, bad := range []string{"a\x00b", "a\xffb", strings.Repeat("x", limit+1)} {
					value.SetString(bad)
					_, err := call(asBob(h, c.Scope), h.Pool, in)
					refusal, ok := errors.AsType[*contract.Error](err)
					if !ok {
						t.Fatalf("%s = %q gave %v, want a refusal", field, bad, err)
					}
					testhost.Refuses(h, asBob(h, c.Scope), call, in, refusal.Code, field)
				}
				value.SetString(sound)
			}
		})
	}
}

// stringsIn finds the strings within v, by their place in its JSON.
func stringsIn(place string, v reflect.Value) map[string]reflect.Value {
	found := make(map[string]reflect.Value)
	switch v.Kind() {
	case reflect.String:
		found[strings.TrimPrefix(place, ".")] = v
	case reflect.Slice:
		for i := range v.Len() {
			maps.Copy(found, stringsIn(fmt.Sprintf("%s[%d]", place, i), v.Index(i)))
		}
	case reflect.Struct:
		for field, value := range v.Fields() {
			if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); field.IsExported() {
				maps.Copy(found, stringsIn(strings.TrimSuffix(place+"."+name, "."), value))
			}
		}
	}
	return found
}
