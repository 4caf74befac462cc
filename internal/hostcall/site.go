package hostcall

import (
	"context"
	"time"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/internal/content"
)

// siteDeadline is short, since a page can do without the answer.
const siteDeadline = time.Second

// Site asks what a tenant has of its own, in place of the shared site's.
func (r *Round) Site(tenant string, shared content.Site) *Question {
	q := r.sites[tenant]
	if q != nil {
		return q
	}
	q = &Question{call: &call{tenant: tenant, answered: true}}
	if r.sites[tenant] = q; r.host.Tenant == nil {
		q.site, q.call.err = shared.For(channel.Tenant{})
		return q
	}
	q.call = r.newCall(tenant, func(ctx context.Context) error {
		own, err := r.host.Tenant(ctx, tenant)
		if err == nil {
			q.site, err = shared.For(own)
		}
		return err
	})
	return q
}

// Site returns the answer to [Round.Site].
func (q *Question) Site() content.Site { return q.site }

// Site is [Round.Site] while a user waits. With an error, it returns the shared site.
func (h *Host) Site(ctx context.Context, tenant string, shared content.Site) (content.Site, error) {
	if h.Tenant == nil {
		return shared.For(channel.Tenant{})
	}
	r, bare, cancel := h.forRequest(ctx)
	defer cancel()
	r.deadline = siteDeadline
	q := r.Site(tenant, shared)
	if r.wait(bare); q.Err() != nil {
		return shared, q.Err()
	}
	return q.Site(), nil
}
