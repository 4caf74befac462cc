package commands

import (
	"context"
	"slices"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/content"
	"github.com/belfry/belfry/internal/db"
)

func (h *Handlers) listNotificationSubscriptions(ctx context.Context, c caller, in contract.ListSubscriptionsInput) (out contract.SubscriptionList, err error) {
	page, err := openPage(c, "subscriptions", in.Page, contract.Source{})
	if err != nil {
		return out, err
	}
	rows, err := c.ListSubscriptionsOfUser(ctx, db.ListSubscriptionsOfUserParams{
		TenantID: c.tenant, UserID: c.user, AfterType: page.after.Type, AfterID: page.after.ID, MaxRows: page.maxRows(),
	})
	rows, out.NextCursor = cutPage(page, rows, func(row db.ListSubscriptionsOfUserRow) contract.Source {
		return contract.Source{Type: row.SourceType, ID: row.SourceID}
	})
	for _, row := range rows {
		out.Items = append(out.Items, subscriptionOf(db.ListSubscribersRow(row)))
	}
	if err == nil {
		out.Incomplete = !h.nameSources(ctx, c, out.Items)
	}
	return out, err
}

// nameSources fills in the names and links of the sources that the user may read, and reports whether the host answered for all.
func (h *Handlers) nameSources(ctx context.Context, c caller, subscriptions []contract.Subscription) bool {
	var sources []contract.Source
	for _, s := range subscriptions {
		if h.Host.Sources[s.SourceType].Describe != nil {
			sources = append(sources, contract.Source{Type: s.SourceType, ID: s.SourceID})
		}
	}
	v := h.visibilityFor(c)
	v.ask(ctx, sources)
	records, err := h.Host.Describe(ctx, c.tenant, slices.DeleteFunc(sources, func(source contract.Source) bool { return !v.answers[source] }))
	if err != nil {
		h.Telemetry.Log.WarnContext(ctx, "cannot name what a user follows", "tenant", c.tenant, "error", err)
	}
	composer := h.pageComposer(ctx, c.tenant)
	for i, s := range subscriptions {
		record := records[contract.Source{Type: s.SourceType, ID: s.SourceID}]
		subscriptions[i].Name = content.Clip(record.Name, maxNameBytes)
		if link := content.SafeURL(record.URL); link != "" {
			subscriptions[i].URL = composer().InApp(link)
		}
	}
	return err == nil && !v.incomplete
}

const maxNameBytes = 1 << 10
