package teams_test

import (
	"context"
	"strconv"
	"testing"
	"time"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/channel/internal/adaptertest"
	"github.com/belfry/belfry/channel/teams"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

func TestAllProcessesShareAWorkflowsPace(t *testing.T) {
	t.Parallel()
	server := adaptertest.Serve(t, adaptertest.Reply{Status: 202})
	withTeams := func(c *belfry.Config) {
		adapter, err := teams.New(teams.Config{AllowPrivate: true, WebhookURL: func(_ context.Context, _, address string) (string, error) {
			return server.URL + "/" + address, nil
		}})
		if err != nil {
			t.Fatal(err)
		}
		c.Channels["chat"] = adapter
	}
	first := testhost.New(t, withTeams)
	second := first.Process(4, withTeams)
	post := func(address string, from, to int) {
		for i := from; i < to; i++ {
			event := testhost.Event(strconv.Itoa(i), address)
			event.Destinations = []contract.Destination{{Channel: "chat", Address: address}}
			first.Log(event)
		}
	}
	post("ops", 0, 20)
	first.Drain()
	post("ops", 20, 40)
	post("other", 0, 1)
	second.Drain()
	testhost.Equal(t, len(server.Requests()), 25+1)

	first.Advance(6 * time.Minute)
	second.Drain()
	testhost.Equal(t, len(server.Requests()), 40+1)
}
