package discord_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/channel/discord"
)

func Example() {
	// A stand-in for Discord.
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var message struct{ Content string }
		_ = json.NewDecoder(r.Body).Decode(&message)
		fmt.Println(message.Content)
	}))
	defer server.Close()

	adapter, err := discord.New(discord.Config{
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
	// **Ada closed \<Fix login\>**
	// <https://app.example.com/tasks/42>
}
