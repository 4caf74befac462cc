package commands

import (
	"context"
	"sync"

	"github.com/belfry/belfry/internal/content"
)

// SiteOf returns a tenant's own site, or the shared one and false if the host cannot say.
func (h *Handlers) SiteOf(ctx context.Context, tenant string) (site content.Site, known bool) {
	site, err := h.Host.Site(ctx, tenant, h.Composer.Site)
	if err != nil {
		h.Telemetry.Log.WarnContext(ctx, "cannot learn a tenant's name and links", "tenant", tenant, "error", err)
	}
	return site, err == nil
}

// pageComposer is for the tenant's own pages. While the host cannot say where those are, links stay relative.
// It asks the host when it is first called, which a page with nothing on it never does.
func (h *Handlers) pageComposer(ctx context.Context, tenant string) func() content.Composer {
	return sync.OnceValue(func() content.Composer {
		if site, known := h.SiteOf(ctx, tenant); known {
			return h.Composer.On(site)
		}
		return h.Composer.On(content.Site{})
	})
}
