package commands

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/content"
	"github.com/belfry/belfry/internal/load"
	"github.com/belfry/belfry/internal/locale"
	"github.com/belfry/belfry/internal/policy"
)

func (h *Handlers) getNotificationPreferences(ctx context.Context, c caller, in contract.GetPreferencesInput) (contract.Preferences, error) {
	locale, err := h.readerLocale(ctx, in.Locale)
	if err != nil {
		return contract.Preferences{}, err
	}
	settings, err := load.SettingsOf(ctx, c.Queries, c.tenant, c.user)
	if err != nil {
		return contract.Preferences{}, err
	}
	out := h.preferencesOf(settings, locale)
	if settings.Tenant != nil {
		site, _ := h.SiteOf(ctx, c.tenant)
		out.TenantName = site.Tenant.Name
	}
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
	out := contract.Preferences{TimeZone: s.TimeZone, Channels: h.switchesOf(&s.Layer), Categories: h.categoriesOf(s, l)}
	if s.Tenant != nil {
		out.TenantTimeZone = s.Tenant.TimeZone
	}
	if s.QuietFrom != s.QuietTo {
		out.QuietHours = &contract.QuietHours{From: s.QuietFrom.String(), To: s.QuietTo.String()}
	}
	if !s.PausedUntil.IsZero() {
		out.PausedUntil = s.PausedUntil.Format(time.RFC3339Nano)
	}
	return out
}

func (h *Handlers) switchesOf(layer *policy.Layer) (switches []contract.ChannelSwitch) {
	immediate := h.Channels.Immediate()
	for _, name := range h.Catalog.Channels() {
		switches = append(switches, contract.ChannelSwitch{Channel: name, Enabled: layer.SwitchedOn(name), Immediate: slices.Contains(immediate, name)})
	}
	return switches
}

func (h *Handlers) categoriesOf(s *policy.Settings, l locale.Locale) (rows []contract.CategoryPreference) {
	for _, category := range h.Catalog.Categories {
		label, cadence := locale.Pick(category.Labels, l), s.CadenceOf(category, "")
		row := contract.CategoryPreference{
			Key: category.Key, Name: label.Name, Description: label.Description, Required: category.Required,
			Digest: digestOf(category, cadence), DigestSource: cadence.Source,
		}
		for _, channel := range category.Offered {
			c := s.Cell(category, channel)
			cell := contract.ChannelPreference{Channel: channel, Enabled: c.Enabled, Effective: c.Effective, Locked: c.Locked, Source: c.Source}
			if own := s.CadenceOf(category, channel); own.Channel != "" {
				cell.Digest = new(digestOf(category, own))
			}
			row.Channels = append(row.Channels, cell)
		}
		rows = append(rows, row)
	}
	return rows
}

func digestOf(category *content.Category, c policy.CadenceInForce) contract.Digest {
	return contract.Digest{Category: category.Key, Channel: c.Channel, Frequency: c.Frequency, At: c.At.String(), Weekday: strings.ToLower(c.Weekday.String())}
}
