package commands

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/load"
	"github.com/belfry/belfry/internal/locale"
	"github.com/belfry/belfry/internal/policy"
)

func (h *Handlers) getNotificationPreferences(ctx context.Context, c caller, in contract.GetPreferencesInput) (contract.Preferences, error) {
	locale, err := h.readerLocale(ctx, in.Locale)
	if err != nil {
		return contract.Preferences{}, err
	}
	var settings load.Settings
	settings.Add(c.tenant, c.user)
	if err := settings.Load(ctx, c.Queries); err != nil {
		return contract.Preferences{}, err
	}
	out := h.preferencesOf(settings.Of(c.tenant, c.user), locale)
	out.SuppressedChannels, err = h.suppressedChannels(ctx, c)
	return out, err
}

func (h *Handlers) suppressedChannels(ctx context.Context, c caller) (channels []string, err error) {
	suppressions, _, err := h.suppressionsOfUser(ctx, c)
	for _, s := range suppressions {
		channels = append(channels, s.Channel)
	}
	return slices.Compact(channels), err
}

// preferencesOf lays a user's settings over today's catalog.
func (h *Handlers) preferencesOf(s *policy.Settings, l locale.Locale) contract.Preferences {
	out := contract.Preferences{TimeZone: s.TimeZone}
	if s.QuietFrom != s.QuietTo {
		out.QuietHours = &contract.QuietHours{From: s.QuietFrom.String(), To: s.QuietTo.String()}
	}
	if !s.PausedUntil.IsZero() {
		out.PausedUntil = s.PausedUntil.Format(time.RFC3339Nano)
	}
	for _, channel := range h.Catalog.Channels() {
		out.Channels = append(out.Channels, contract.ChannelSwitch{Channel: channel, Enabled: s.SwitchedOn(channel)})
	}
	for _, category := range h.Catalog.Categories {
		label, cadence := locale.Pick(category.Labels, l), s.CadenceOf(category)
		row := contract.CategoryPreference{
			Key: category.Key, Name: label.Name, Description: label.Description, Required: category.Required,
			Digest: contract.Digest{
				Category: category.Key, Frequency: cadence.Frequency, At: cadence.At.String(), Weekday: strings.ToLower(cadence.Weekday.String()),
			},
		}
		for _, channel := range category.Offered {
			row.Channels = append(row.Channels, contract.ChannelPreference{
				Channel: channel, Enabled: s.Enabled(category, channel), Effective: s.Blocks(category, channel) == "", Locked: policy.Locked(category, channel),
			})
		}
		out.Categories = append(out.Categories, row)
	}
	return out
}
