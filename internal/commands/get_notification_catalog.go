package commands

import (
	"context"
	"maps"
	"slices"

	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/content"
)

var audienceNames = map[catalog.Audience]string{
	catalog.SourceReaders: "sourceReaders",
	catalog.ParentReaders: "parentReaders",
	catalog.HintedReaders: "hintedReaders",
	catalog.HintedOnly:    "hintedOnly",
}

func (h *Handlers) getNotificationCatalog(context.Context, caller, contract.Empty) (contract.CatalogInfo, error) {
	out := contract.CatalogInfo{Channels: h.Channels.Names(), Language: h.Catalog.Language.String()}
	for _, category := range h.Catalog.Categories {
		info := contract.CategoryInfo{Key: category.Key, Name: category.Labels[""].Name, Description: category.Description, Required: category.Required}
		for _, channel := range category.Offered {
			timing := category.Timing[channel]
			info.Channels = append(info.Channels, contract.ChannelInfo{
				Channel: channel, OptIn: slices.Contains(category.OptIn, channel),
				DelaySeconds: timing.Delay.Seconds(), WindowSeconds: timing.Window.Seconds(), UnlessRead: timing.UnlessRead,
			})
		}
		for _, t := range category.Events {
			info.Events = append(info.Events, describeEventType(h.Catalog.Type(t.Key)))
		}
		out.Categories = append(out.Categories, info)
	}
	return out, nil
}

func describeEventType(t *content.EventType) contract.EventTypeInfo {
	info := contract.EventTypeInfo{
		Key: t.Key, Title: t.Title, Body: t.Body, URL: t.URL,
		Locales: slices.Sorted(maps.Keys(t.Translations)), Audience: audienceNames[t.Audience],
		Reasons: t.Templates.Reasons(), Markdown: t.Markdown, Expose: t.Expose, Sensitive: t.Sensitive, ExpiresSeconds: t.Expires.Seconds(),
	}
	for _, action := range t.Actions {
		info.Actions = append(info.Actions, contract.Action(action))
	}
	for _, reason := range slices.Sorted(maps.Keys(t.CategoryByReason)) {
		info.CategoryByReason = append(info.CategoryByReason, contract.ReasonCategory{Reason: reason, Category: t.CategoryByReason[reason]})
	}
	return info
}
