package rig

import (
	"context"
	"fmt"
	"strings"
	"time"

	toxiproxy "github.com/Shopify/toxiproxy/v2"
	"github.com/rs/zerolog"
)

// Proxy is the network between one process and PostgreSQL.
type Proxy struct {
	// Addr is where to connect.
	Addr  string
	proxy *toxiproxy.Proxy
}

// NewProxy starts a proxy to upstream.
func NewProxy(upstream string) (*Proxy, error) {
	server := toxiproxy.NewServer(toxiproxy.NewMetricsContainer(nil), zerolog.Nop())
	proxy := toxiproxy.NewProxy(server, "postgres", "127.0.0.1:0", upstream)
	if err := proxy.Start(); err != nil {
		return nil, err
	}
	return &Proxy{Addr: proxy.Listen, proxy: proxy}, nil
}

// Close closes every connection, and refuses new ones.
func (p *Proxy) Close() { p.proxy.Stop() }

// Reopen undoes Close.
func (p *Proxy) Reopen(ctx context.Context) error {
	return Retry(ctx, time.Minute, func(context.Context) error { return p.proxy.Start() })
}

// DropRequests loses all that clients send, and tells neither end.
func (p *Proxy) DropRequests() error { return p.drop("upstream") }

// DropReplies loses all that the server sends, so that a client cannot know whether it has committed.
func (p *Proxy) DropReplies() error { return p.drop("downstream") }

// Mend stops dropping, and closes the connections that lost data.
func (p *Proxy) Mend(ctx context.Context) { p.proxy.Toxics.ResetToxics(ctx) }

func (p *Proxy) drop(stream string) error {
	_, err := p.proxy.Toxics.AddToxicJson(strings.NewReader(fmt.Sprintf(`{"type": "timeout", "stream": %q}`, stream)))
	return err
}
