package teams

import (
	"context"
	"testing"
	"time"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/channel/internal/adaptertest"
)

func TestABurstToOneWorkflowIsPaced(t *testing.T) {
	t.Parallel()
	server := adaptertest.Serve(t, adaptertest.Reply{Status: 500}, adaptertest.Reply{Status: 202})
	adapter, err := New(Config{AllowPrivate: true, WebhookURL: func(_ context.Context, _, address string) (string, error) {
		return server.URL + "/" + address, nil
	}})
	if err != nil {
		t.Fatal(err)
	}
	m := adaptertest.Single()
	for i := range 30 { // the first is refused, and so does not count
		err := adapter.Send(t.Context(), m)
		if (err == nil) != (1 <= i && i <= 25) || channel.IsPermanent(err) || (channel.RetryWait(err) > 5*time.Minute) != (i > 25) {
			t.Errorf("post %d: got %v, with a wait of %s", i, err, channel.RetryWait(err))
		}
	}
	if m.Address = "other"; adapter.Send(t.Context(), m) != nil || len(server.Requests()) != 27 {
		t.Errorf("with one to another workflow, there were %d requests", len(server.Requests()))
	}
}

func TestThePaceRecoversAndForgets(t *testing.T) {
	t.Parallel()
	p, start := pacer{most: 1, posts: map[string][]time.Time{}}, time.Now()
	p.take("idle", start)
	p.take("busy", start)
	if early, later := p.take("busy", start.Add(window-time.Second)), p.take("busy", start.Add(window)); early != time.Second || later != 0 || len(p.posts) != 1 {
		t.Errorf("it waits %s and then %s, and remembers %v", early, later, p.posts)
	}
}
