package webhook_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/channel/internal/adaptertest"
	"github.com/belfry/belfry/channel/webhook"
)

const (
	newSecret   = "whsec_bmV3IG5ldyBuZXcgbmV3IG5ldyBuZXcg"
	oldSecret   = "whsec_b2xkIG9sZCBvbGQgb2xkIG9sZCBvbGQg"
	otherSecret = "whsec_b3RoZXIgb3RoZXIgb3RoZXIgb3RoZXIg"
)

var service = signedWith(newSecret, oldSecret)

func signedWith(secrets ...string) adaptertest.Service {
	return adaptertest.Service{
		OK: adaptertest.Reply{Status: 204},
		New: func(s adaptertest.Setup) (adaptertest.Adapter, error) {
			return webhook.New(webhook.Config{
				AllowPrivate: s.AllowPrivate,
				Endpoint: func(ctx context.Context, tenantID, address string) (webhook.Endpoint, error) {
					url, err := s.Lookup(ctx, tenantID, address)
					return webhook.Endpoint{URL: url, Secrets: secrets}, err
				},
			})
		},
	}
}

func TestService(t *testing.T) {
	t.Parallel()
	t.Run("guard", service.CheckGuard)
	service.Run(t,
		adaptertest.Failure{Reply: adaptertest.Reply{Status: 410}, Text: "HTTP 410 Gone", Permanent: true, Gone: true},
		adaptertest.Failure{Reply: adaptertest.Reply{Status: 404}, Text: "HTTP 404 Not Found"},
	)
}

func TestNewNamesTheBadField(t *testing.T) {
	t.Parallel()
	_, err := webhook.New(webhook.Config{})
	adaptertest.Contains(t, fmt.Sprint(err), "Config.Endpoint")
}

func TestEveryAttemptVerifiesUnderEachSecret(t *testing.T) {
	t.Parallel()
	for _, r := range service.CheckRetries(t) {
		if id := r.Header.Get("Webhook-Id"); id != adaptertest.Single().ID {
			t.Errorf("the id is %q", id)
		}
		for secret, valid := range map[string]bool{newSecret: true, oldSecret: true, otherSecret: false} {
			verifier, err := standardwebhooks.NewWebhook(secret)
			if err != nil {
				t.Fatal(err)
			}
			if err := verifier.Verify(r.Body, r.Header); (err == nil) != valid {
				t.Errorf("%s: got %v", secret, err)
			}
		}
	}
}

func TestNothingIsSentUnsigned(t *testing.T) {
	t.Parallel()
	server := adaptertest.Serve(t, service.OK)
	lookup := func(context.Context, string, string) (string, error) { return server.URL, nil }
	for _, secrets := range [][]string{nil, {""}, {newSecret, "s3cret!"}, {"whsec_c2hvcnQ="}, {strings.TrimPrefix(newSecret, "whsec_")}} {
		adapter, err := signedWith(secrets...).New(adaptertest.Setup{Lookup: lookup, AllowPrivate: true})
		if err != nil {
			t.Fatal(err)
		}
		err = adapter.Send(t.Context(), adaptertest.Single())
		if !channel.IsPermanent(err) || strings.Contains(err.Error(), "s3cret") || len(server.Requests()) > 0 {
			t.Errorf("%q: got %v", secrets, err)
		}
	}
}

func TestPayload(t *testing.T) {
	t.Parallel()
	want := `{"type":"notification.message","timestamp":"2030-01-01T09:00:00Z","data":{` +
		`"id":"0198c5c4-7c1e-7b52-9d55-3f6f0c1a2b3c","tenantId":"acme","channel":"main","address":"ada@example.com",` +
		`"userId":"ada","locale":"en","unsubscribeUrl":"https://app.example.com/unsubscribe?t=abc","items":[{` +
		`"eventId":"e1","eventType":"task.assigned","sourceType":"task","sourceId":"42","sourceName":"Fix login",` +
		`"category":"tasks","reason":"assigned","createdAt":"2030-01-01T09:00:00Z","title":"Bob assigned you a task",` +
		`"body":"It fails on Safari\nCan you look?","url":"https://app.example.com/tasks/42"}]}}`
	if got := service.Send(t, adaptertest.Single()).Body; string(got) != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestItems(t *testing.T) {
	t.Parallel()
	items := func(m channel.Message) []webhook.Item {
		return adaptertest.Decode[webhook.Payload](t, service.Send(t, m)).Data.Items
	}
	if got := items(adaptertest.Marked())[0]; got.Title != adaptertest.Markup || got.URL != "" || got.Truncated {
		t.Errorf("text must stay as it is, with no script for a link: %+v", got)
	}
	if got := len(items(adaptertest.Digest(2000, 7))); got != 2000 {
		t.Errorf("a digest kept %d items", got)
	}
	long := adaptertest.Single()
	long.Items[0].Body = strings.Repeat("é", 9000)
	if got := items(long)[0]; got.Body != strings.Repeat("é", 7999)+"…" || !got.Truncated || got.URL != adaptertest.Link {
		t.Errorf("a long body became %d bytes, truncated %t, with the link %q", len(got.Body), got.Truncated, got.URL)
	}
}
