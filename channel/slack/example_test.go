package slack_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/channel/slack"
)

func Example() {
	// A stand-in for Slack.
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var message struct{ Channel, Text string }
		_ = json.NewDecoder(r.Body).Decode(&message)
		fmt.Println(message.Channel, message.Text)
		fmt.Fprint(w, `{"ok": true}`)
	}))
	defer server.Close()

	adapter, err := slack.New(slack.Config{
		Token: func(_ context.Context, tenantID, _ string) (string, error) {
			return "xoxb-" + tenantID, nil // from your secret store
		},
		BaseURL: server.URL, // leave it out for the real Slack
	})
	if err == nil {
		err = adapter.Send(context.Background(), channel.Message{
			ID: "m1", TenantID: "acme", Address: "C024BE91L",
			Items: []channel.Item{{Title: "Ada closed <Fix login>", URL: "https://app.example.com/tasks/42"}},
		})
	}
	if err != nil {
		log.Print(err)
	}
	// Output:
	// C024BE91L Ada closed &lt;Fix login&gt;
}
