package commands

import (
	"cmp"
	"context"
	"time"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/policy"
	"github.com/belfry/belfry/internal/queue"
)

func (h *Handlers) setNotificationDefaults(ctx context.Context, c caller, in contract.SetDefaultsInput) (out contract.Defaults, err error) {
	locale, err := h.readerLocale(ctx, in.Locale)
	// Blank defaults show bad input before any row is written.
	if err := cmp.Or(err, new(policy.Defaults).Apply(h.Catalog, in, time.Time{})); err != nil {
		return out, err
	}
	stored, err := c.LockDefaults(ctx, c.tenant)
	if err != nil {
		return out, err
	}
	defaults, err := policy.Decode[policy.Defaults](stored.Settings)
	if err != nil {
		defaults = new(policy.Defaults) // saving mends a row that cannot be decoded
	}
	if err := defaults.Apply(h.Catalog, in, stored.Now); err != nil {
		return out, err
	}
	if err := c.SaveDefaults(ctx, db.SaveDefaultsParams{TenantID: c.tenant, Settings: policy.Encode(defaults)}); err != nil {
		return out, err
	}
	// Choices need no new plan: they are checked before each send.
	if len(in.Digests) > 0 || in.TimeZone != "" {
		err = h.record(ctx, c, db.InsertDecisionParams{Kind: queue.Reschedule})
	}
	return h.defaultsOf(defaults, locale), err
}
