package webhook_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/channel/webhook"
)

func Example() {
	const secret = "whsec_ZXhhbXBsZSBleGFtcGxlIGV4YW1wbGUg"

	// The receiver checks the signature before it reads the payload.
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		verifier, _ := standardwebhooks.NewWebhook(secret)
		var payload webhook.Payload
		if verifier.Verify(body, r.Header) != nil || json.Unmarshal(body, &payload) != nil {
			w.WriteHeader(http.StatusBadRequest)
			return
		}
		fmt.Println(payload.Data.ID, payload.Data.Items[0].Title)
	}))
	defer server.Close()

	adapter, err := webhook.New(webhook.Config{
		Endpoint: func(context.Context, string, string) (webhook.Endpoint, error) {
			return webhook.Endpoint{URL: server.URL, Secrets: []string{secret}}, nil // from your secret store
		},
		AllowPrivate: true, // only because the server is on loopback
	})
	if err == nil {
		err = adapter.Send(context.Background(), channel.Message{
			ID: "m1", TenantID: "acme", Address: "crm",
			Items: []channel.Item{{Title: "Ada closed <Fix login>", URL: "https://app.example.com/tasks/42"}},
		})
	}
	if err != nil {
		log.Print(err)
	}
	// Output:
	// m1 Ada closed <Fix login>
}
