package belfry_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"regexp"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/channel/slack"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/host"
	"github.com/belfry/belfry/internal/testkit/testexample"
)

// Each customer has its own Slack workspace and brand, and its administrator decides what goes there.
func Example_tenants() {
	pool, done := testexample.Pool() // your application's *pgxpool.Pool
	defer done()
	slackAPI := httptest.NewServer(http.HandlerFunc(printSlackPost))
	defer slackAPI.Close()

	type customer struct{ Name, Domain, Color, SlackToken string }
	customers := map[string]customer{ // your own table
		"acme": {"Acme", "acme.example.com", "#0a7d5a", "xoxb-acme"},
	}

	chat, err := slack.New(slack.Config{
		Token: func(_ context.Context, tenantID, _ string) (string, error) {
			return customers[tenantID].SlackToken, nil
		},
		BaseURL: slackAPI.URL, // leave it out for the real Slack
	})
	if err != nil {
		log.Panic(err)
	}
	notifications, err := belfry.New(pool, belfry.Config{
		MultiTenant: true,
		Tenant: func(_ context.Context, tenantID string) (belfry.Tenant, error) {
			c := customers[tenantID]
			root := "https://" + c.Domain
			return belfry.Tenant{Name: c.Name, AppURL: root, BaseURL: root + "/notifications", LogoURL: root + "/logo.png", Color: c.Color}, nil
		},
		Channels: map[string]channel.Adapter{"slack": chat},
		Catalog: catalog.Catalog{{
			Key: "incidents", Channels: []string{catalog.Inbox}, OptIn: []string{"slack"},
			Events: []catalog.EventType{{Key: "incident.opened", Title: "An incident was opened", URL: "/incidents/{{.SourceID}}"}},
		}},
		Access: belfry.EveryoneMayRead,
		Directory: func(context.Context, []string) (map[string]channel.Contact, error) {
			return map[string]channel.Contact{"bob": {Addresses: map[string]string{"slack": "U0BOB"}}}, nil
		},
		BaseURL: "https://app.example.com/notifications", Secret: []byte("32 random bytes from your secrets"),
	})
	if err != nil {
		log.Panic(err)
	}
	if err := notifications.Migrate(context.Background()); err != nil {
		log.Panic(err)
	}

	ctx := host.WithPrincipal(context.Background(), host.Principal{TenantID: "acme", Scopes: []string{contract.ScopeTenantAdmin}})
	_, err = notifications.SetNotificationDefaults(ctx, pool, contract.SetDefaultsInput{
		Choices:  []contract.DefaultChoice{{Category: "incidents", Channel: "slack", Enabled: true, Locked: true}},
		TimeZone: "Europe/Zurich",
	})
	if err != nil {
		log.Panic(err)
	}

	ctx = host.WithPrincipal(ctx, host.Principal{TenantID: "acme", Scopes: []string{contract.ScopeIngest}})
	if _, err := notifications.LogNotificationEvent(ctx, pool, contract.Envelope{
		EventType: "incident.opened", SourceType: "incident", SourceID: "7", Payload: []byte(`{"recipients": [{"userId": "bob"}]}`),
	}); err != nil {
		log.Panic(err)
	}
	if err := notifications.Drain(ctx); err != nil {
		log.Panic(err)
	}
	// Output: Bearer xoxb-acme posts https://acme.example.com/incidents/7
}

func printSlackPost(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	fmt.Printf("%s posts %s\n", r.Header.Get("Authorization"), regexp.MustCompile(`https://[\w./]+`).Find(body))
	fmt.Fprint(w, `{"ok": true}`)
}
