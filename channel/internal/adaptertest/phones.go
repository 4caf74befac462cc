package adaptertest

import (
	"context"
	"encoding/json"
	"errors"
	"testing"
	"time"

	"github.com/belfry/belfry/channel"
)

// Push returns a message to a device, with all that an app can be told.
func Push(address string) channel.Message {
	m := Single()
	m.Address, m.Unread, m.TimeToLive = address, 7, time.Hour
	item := &m.Items[0]
	item.NotificationID, item.Data = "n1", map[string]any{"from": json.Number("9007199254740993")}
	item.Actions = []channel.Action{{Key: "done", Label: "Done", URL: Link + "/done"}}
	return m
}

// PushDetails is what an app is told of [Push].
const PushDetails = `{"messageId":"0198c5c4-7c1e-7b52-9d55-3f6f0c1a2b3c","tenantId":"acme","notificationId":"n1","eventType":"task.assigned",` +
	`"sourceType":"task","sourceId":"42","url":"` + Link + `","count":1,"unread":7,` +
	`"actions":[{"key":"done","label":"Done","url":"` + Link + `/done"}],"data":{"from":9007199254740993}}`

// Always returns a lookup that gives every tenant the same credentials.
func Always[C any](credentials C) func(context.Context, string) (C, error) {
	return func(context.Context, string) (C, error) { return credentials, nil }
}

// CheckCredentials checks what it means when a tenant's credentials cannot be had, or are
// malformed. Each of those holds [Secret]. The message must be one that could be sent.
func CheckCredentials[C any](t *testing.T, m channel.Message, open func(url string, lookup func(context.Context, string) (C, error)) Adapter, malformed map[string]C) {
	t.Helper()
	server := Serve(t, Reply{})
	var none, found C
	failure := errors.New("the vault is down")
	adapter := open(server.URL, func(_ context.Context, tenantID string) (C, error) {
		if tenantID != m.TenantID {
			t.Errorf("looked up tenant %q", tenantID)
		}
		return found, failure
	})
	if _, _, err := adapter.Preview(m); err != nil || !channel.IsImmediate(adapter) {
		t.Errorf("Preview returned %v, or the adapter is not immediate", err)
	}
	Failure{Text: "look up the credentials: the vault is down"}.Check(t, adapter.Send(t.Context(), m))
	failure = nil
	for want, credentials := range malformed {
		found = credentials
		Failure{Text: want}.Check(t, adapter.Send(t.Context(), m))
	}
	found = none
	Failure{Text: "there are no credentials for this tenant", Permanent: true}.Check(t, adapter.Send(t.Context(), m))
	m.Address = "../" + Secret
	for _, bad := range []channel.Message{m, {}} {
		if err := adapter.Send(t.Context(), bad); !channel.IsPermanent(err) || channel.IsGone(err) {
			t.Errorf("to %q: got %v", bad.Address, err)
		}
	}
	if n := len(server.Requests()); n != 0 {
		t.Errorf("%d requests were sent", n)
	}
}
