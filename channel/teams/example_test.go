package teams_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/channel/teams"
)

func Example() {
	// A stand-in for a workflow.
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var message struct {
			Attachments [1]struct{ ContentType string }
		}
		_ = json.NewDecoder(r.Body).Decode(&message)
		fmt.Println(r.URL.Path, message.Attachments[0].ContentType)
		w.WriteHeader(http.StatusAccepted)
	}))
	defer server.Close()

	adapter, err := teams.New(teams.Config{
		WebhookURL: func(_ context.Context, tenantID, address string) (string, error) {
			return server.URL + "/" + tenantID + "/" + address, nil // from your secret store
		},
		AllowPrivate: true, // only because the server is on loopback
	})
	if err == nil {
		err = adapter.Send(context.Background(), channel.Message{
			ID: "m1", TenantID: "acme", Address: "releases",
			Items: []channel.Item{{Title: "Ada closed <Fix login>", URL: "https://app.example.com/tasks/42"}},
		})
	}
	if err != nil {
		log.Print(err)
	}
	// Output:
	// /acme/releases application/vnd.microsoft.card.adaptive
}
