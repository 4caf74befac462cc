package webpush_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"sync/atomic"
	"testing"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/channel/internal/adaptertest"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

func TestOneUsersHangingEndpointsHoldUpNobodyElse(t *testing.T) {
	t.Parallel()
	var hanging atomic.Int32
	over := make(chan struct{})
	stuck := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		hanging.Add(1)
		<-over
	}))
	defer stuck.Close()
	defer close(over)
	quick := adaptertest.Serve(t, adaptertest.Reply{Status: 201})

	h := testhost.New(t, testhost.WithPush(nil, catalog.Timing{}), func(c *belfry.Config) {
		c.Channels = map[string]channel.Adapter{"push": local(t, privateKey)}
	})
	for i := range contract.MaxDevices {
		h.Register("eve", subscription(stuck.URL+"/"+strconv.Itoa(i), publicKey), "")
	}
	h.Register("bob", subscription(quick.URL, publicKey), "")
	h.Start()
	h.Log(testhost.Event("1", "Hello", "eve"))
	h.Eventually("eve's pushes hang", func() bool { return hanging.Load() > 0 })
	h.Log(testhost.Event("2", "Hello", "bob"))
	h.Eventually("bob gets his", func() bool { return len(quick.Requests()) == 1 })

	// With no limit, bob's would have come after all of hers. On a slow machine, a second four may have begun.
	if n := hanging.Load(); n > 8 {
		t.Errorf("%d of eve's pushes went first", n)
	}
}
