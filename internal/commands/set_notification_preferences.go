package commands

import (
	"cmp"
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
	if err := cmp.Or(err, h.tryPreferences(ctx, c, in)); err != nil {
		return out, err
	}
	stored, err := c.LockSettings(ctx, db.LockSettingsParams{TenantID: c.tenant, UserID: c.user})
	if err != nil {
		return out, err
	}
	settings, err := policy.DecodeSettings(stored.Settings)
	if err != nil {
		settings = new(policy.Settings) // saving mends a row that cannot be decoded
	}
	if err := settings.Apply(h.Catalog, in, stored.Now); err != nil {
		return out, err
	}
	if err := c.SaveSettings(ctx, db.SaveSettingsParams{TenantID: c.tenant, UserID: c.user, Settings: settings.Encode()}); err != nil {
		return out, err
	}
	// Choices need no new plan: they are checked before each send.
	if len(in.Digests) > 0 || in.TimeZone != "" || in.QuietHours != nil || in.QuietHoursEnabled != nil || in.PausedUntil != nil {
		return h.preferencesOf(settings, locale), h.record(ctx, c, db.InsertDecisionParams{Kind: queue.Reschedule, UserID: c.user})
	}
	return h.preferencesOf(settings, locale), nil
}

// tryPreferences refuses bad input before any row is written. Blank settings do for that,
// except that one end of quiet hours can be judged only beside the stored other.
func (h *Handlers) tryPreferences(ctx context.Context, c caller, in contract.SetPreferencesInput) error {
	var trial policy.Settings
	if hours := in.QuietHours; hours != nil && (hours.From == "") != (hours.To == "") {
		var settings load.Settings
		settings.Add(c.tenant, c.user)
		if err := settings.Load(ctx, c.Queries); err != nil {
			return err
		}
		stored := settings.Of(c.tenant, c.user)
		trial = policy.Settings{QuietFrom: stored.QuietFrom, QuietTo: stored.QuietTo, LastQuiet: stored.LastQuiet}
	}
	return trial.Apply(h.Catalog, in, time.Time{})
}
