package commands

import (
	"cmp"
	"context"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/load"
	"github.com/belfry/belfry/internal/locale"
	"github.com/belfry/belfry/internal/policy"
)

func (h *Handlers) getNotificationDefaults(ctx context.Context, c caller, in contract.GetDefaultsInput) (contract.Defaults, error) {
	locale, err := h.readerLocale(ctx, in.Locale)
	if err != nil {
		return contract.Defaults{}, err
	}
	inherited, err := load.SettingsOf(ctx, c.Queries, c.tenant, "")
	return h.defaultsOf(cmp.Or(inherited.Tenant, new(policy.Defaults)), locale), err
}

// defaultsOf lays a tenant's defaults over today's catalog, and leaves out those that no longer apply.
func (h *Handlers) defaultsOf(d *policy.Defaults, l locale.Locale) contract.Defaults {
	out := contract.Defaults{TimeZone: d.TimeZone, Channels: h.switchesOf(&d.Layer), Categories: h.categoriesOf(&policy.Settings{Tenant: d}, l)}
	addChoice := func(category, channel string) {
		if enabled, set := d.Choices[category][channel]; set {
			out.Choices = append(out.Choices, contract.DefaultChoice{Category: category, Channel: channel, Enabled: enabled, Locked: d.Locks[category][channel]})
		}
	}
	for _, whole := range out.Channels {
		addChoice(contract.AllCategories, whole.Channel)
	}
	for _, row := range out.Categories {
		if row.DigestSource == contract.FromTenant {
			out.Digests = append(out.Digests, row.Digest)
		}
		for _, cell := range row.Channels {
			if cell.Source == contract.FromTenant {
				addChoice(row.Key, cell.Channel)
			}
			if cell.Digest != nil {
				out.Digests = append(out.Digests, *cell.Digest)
			}
		}
	}
	return out
}
