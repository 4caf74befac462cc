// Package deliver is the executor that hands deliveries to channel adapters.
//
// Each channel has a lane of its own. A lane seals what is due into messages
// under a lease, checks each message once more, sends it outside any
// transaction, and records the outcomes in bulk.
package deliver

import (
	"context"
	"errors"
	"maps"
	"net/url"
	"slices"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/internal/content"
	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/hostcall"
	"github.com/belfry/belfry/internal/httpapi/token"
	"github.com/belfry/belfry/internal/queue"
	"github.com/belfry/belfry/internal/telemetry"
)

// The stored states of a delivery that contract.DeliveryStatus does not name.
const (
	// Waiting is a delivery that is in no message yet.
	Waiting = "WAITING"
	// Sealed is a delivery whose fate is its message's.
	Sealed = "SEALED"
)

// pollEvery is just under the second after which a pool pings an idle connection.
const pollEvery = 900 * time.Millisecond

// Channel is a configured outside channel.
type Channel struct {
	Adapter channel.Adapter
	Limits  channel.Limits
}

// Channels is by name.
type Channels map[string]Channel

// Names returns the names in order.
func (c Channels) Names() []string { return slices.Sorted(maps.Keys(c)) }

// Deliverer holds what delivering needs. Any number may run on one database.
type Deliverer struct {
	Pool      *pgxpool.Pool
	Catalog   *content.Catalog
	Host      *hostcall.Host
	Channels  Channels
	BaseURL   *url.URL // nil if the host has none
	Signer    token.Signer
	Telemetry *telemetry.Telemetry
	Woken     queue.Signal
}

// Has reports whether a channel has an adapter.
func (d *Deliverer) Has(channel string) bool {
	_, ok := d.Channels[channel]
	return ok
}

// Wake makes a running Deliverer look for work now.
func (d *Deliverer) Wake() { d.Woken.Ring() }

// Run delivers until ctx ends. It then lets the sends in flight finish, for a
// few seconds, and records them. It outlasts any failure of the database.
func (d *Deliverer) Run(ctx context.Context) error {
	if len(d.Channels) == 0 {
		<-ctx.Done()
		return nil
	}
	inHand, cancel := queue.Grace(ctx)
	defer cancel()

	var group sync.WaitGroup
	lanes := make(map[string]*lane)
	for name := range d.Channels {
		l := d.newLane(name)
		lanes[name] = l
		group.Go(func() { l.run(ctx, inHand) })
	}
	for ctx.Err() == nil {
		due, err := d.probe(ctx)
		if err != nil {
			d.logError(ctx, err)
		}
		for _, name := range due {
			lanes[name].ready.Ring()
		}
		select {
		case <-ctx.Done():
		case <-d.Woken:
		case <-time.After(pollEvery):
		}
	}
	group.Wait()
	return nil
}

// Drain delivers until nothing is due that it can claim.
func (d *Deliverer) Drain(ctx context.Context) error {
	var errs []error
	for _, name := range d.Channels.Names() {
		errs = append(errs, d.newLane(name).drain(ctx))
	}
	return errors.Join(errs...)
}

// Abandon ends what is due on a channel that has no adapter. What would still be
// sent fails as CHANNEL_NOT_FOUND, and can be replayed once the channel is back.
func (d *Deliverer) Abandon(ctx context.Context, channel string) error {
	return d.newLane(channel).drain(ctx)
}

func (d *Deliverer) probe(ctx context.Context) ([]string, error) {
	ctx, cancel := queue.Detach(ctx)
	defer cancel()
	return db.New(d.Pool).ProbeChannels(ctx, d.Channels.Names())
}

func (d *Deliverer) logError(ctx context.Context, err error) {
	d.Telemetry.Log.ErrorContext(ctx, "cannot deliver messages; will try again", "error", err)
}
