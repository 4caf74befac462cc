package commands

import (
	"context"
	"time"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/load"
	"github.com/belfry/belfry/internal/policy"
	"github.com/belfry/belfry/internal/queue"
)

func (h *Handlers) setNotificationPreferences(ctx context.Context, c caller, in contract.SetPreferencesInput) (out contract.Preferences, err error) {
	locale, err := h.readerLocale(ctx, in.Locale)
	if err != nil {
		return out, err
	}
	settings, err := changeSettings(ctx, c, func(s *policy.Settings, now time.Time) error { return s.Apply(h.Catalog, in, now) })
	if err != nil {
		return out, err
	}
	// Choices need no new plan: they are checked before each send.
	if len(in.Digests) > 0 || in.TimeZone != "" || in.QuietHours != nil || in.QuietHoursEnabled != nil || in.PausedUntil != nil {
		return h.preferencesOf(settings, locale), h.record(ctx, c, db.InsertDecisionParams{Kind: queue.Reschedule, UserID: c.user})
	}
	return h.preferencesOf(settings, locale), nil
}

// changeSettings applies a change to the caller's settings, under their lock. It first
// tries it on a copy, so that bad input is refused before any row is written.
func changeSettings(ctx context.Context, c caller, change func(s *policy.Settings, now time.Time) error) (*policy.Settings, error) {
	current, err := load.SettingsOf(ctx, c.Queries, c.tenant, c.user)
	if err != nil {
		return nil, err
	}
	changed := func(stored string, now time.Time) (*policy.Settings, error) {
		s, err := policy.Decode[policy.Settings](stored)
		if err != nil {
			s = new(policy.Settings) // saving mends a row that cannot be decoded
		}
		s.Tenant = current.Tenant
		return s, change(s, now)
	}
	if _, err := changed(policy.Encode(current), time.Time{}); err != nil {
		return nil, err
	}
	stored, err := c.LockSettings(ctx, db.LockSettingsParams{TenantID: c.tenant, UserID: c.user})
	if err != nil {
		return nil, err
	}
	settings, err := changed(stored.Settings, stored.Now)
	if err != nil {
		return nil, err
	}
	return settings, c.SaveSettings(ctx, db.SaveSettingsParams{TenantID: c.tenant, UserID: c.user, Settings: policy.Encode(settings)})
}
