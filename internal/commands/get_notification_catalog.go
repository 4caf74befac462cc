package commands

import (
	"context"
	"maps"
	"slices"

	"github.com/belfry/belfry/contract"
)

func (h *Handlers) getNotificationCatalog(context.Context, caller, contract.Empty) (contract.CatalogInfo, error) {
	out := contract.CatalogInfo{Channels: h.Channels.Names(), Language: h.Registry.Language.String()}
	for _, category := range h.Registry.Categories {
		info := contract.CategoryInfo{Key: category.Key, Name: category.Labels[""].Name, Description: category.Description, Required: category.Required}
		for _, channel := range category.Offered {
			timing := category.Timing[channel]
			info.Channels = append(info.Channels, contract.ChannelInfo{
				Channel: channel, OptIn: slices.Contains(category.OptIn, channel),
				DelaySeconds: timing.Delay.Seconds(), WindowSeconds: timing.Window.Seconds(), UnlessRead: timing.UnlessRead,
			})
		}
		for _, t := range category.Events {
			info.Events = append(info.Events, contract.EventTypeInfo{
				Key: t.Key, Title: t.Title, Body: t.Body, URL: t.URL, Locales: slices.Sorted(maps.Keys(t.Translations)),
			})
		}
		out.Categories = append(out.Categories, info)
	}
	return out, nil
}
