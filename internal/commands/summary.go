package commands

import (
	"context"
	"maps"
	"slices"

	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/load"
	"github.com/belfry/belfry/internal/queue"
)

// maxSummarized is how many of an event's users a summary counts.
const maxSummarized = 50

// summarize says what became of each event: for the caller's user if there is one, and else for everybody.
func (h *Handlers) summarize(ctx context.Context, c caller, ids []int64, events map[int64]contract.Event) ([]contract.EventSummary, error) {
	contents, err := load.EventsOf(c.tenant, ids...).Contents(ctx, c.Queries)
	if err != nil {
		return nil, err
	}
	var ofUser map[int64]*contract.RecipientTrace
	var ofAll map[int64][]contract.RecipientTrace
	if c.user != "" {
		ofUser, err = h.traceUser(ctx, c, ids)
	} else {
		ofAll, err = h.traceFirstRecipients(ctx, c, ids)
	}

	summaries := make([]contract.EventSummary, len(ids))
	for i, id := range ids {
		s, reason := &summaries[i], ""
		if c.user == "" {
			s.Partial = len(ofAll[id]) > 1+maxSummarized
			s.Channels = countOutcomes(ofAll[id][:min(len(ofAll[id]), 1+maxSummarized)])
		} else if s.Recipient = ofUser[id]; s.Recipient != nil {
			reason = s.Recipient.Reason
		} else {
			s.Recipient = new(h.traceAbsence(events[id], c.user))
		}
		if s.Explanation = explanations[events[id].ErrorCode]; contents[id] != nil && !events[id].Withheld {
			s.Title = contents[id].Texts.For(h.defaultReader(), reason).Title
		}
	}
	return summaries, err
}

// traceFirstRecipients gives each event's destinations, as the user "", and then one user more than a summary counts.
func (h *Handlers) traceFirstRecipients(ctx context.Context, c caller, ids []int64) (map[int64][]contract.RecipientTrace, error) {
	first, last := queue.Range("")
	users, err := c.TraceRecipients(ctx, db.TraceRecipientsParams{TenantID: c.tenant, EventIDs: ids, FirstUser: first, LastUser: last, MaxRows: maxSummarized + 1})
	if err != nil {
		return nil, err
	}
	var rows []db.TraceRecipientsRow
	for _, id := range ids {
		rows = append(rows, db.TraceRecipientsRow{EventID: id})
	}
	rows = append(rows, users...)
	traces, err := h.traceRecipients(ctx, c, rows)
	byEvent := make(map[int64][]contract.RecipientTrace, len(ids))
	for i, row := range rows {
		byEvent[row.EventID] = append(byEvent[row.EventID], traces[i])
	}
	return byEvent, err
}

// countOutcomes leaves out of the inbox's count those for whom it was never meant: the actor, and all if its category has no inbox.
func countOutcomes(recipients []contract.RecipientTrace) (channels []contract.ChannelOutcomes) {
	inbox, outside := contract.ChannelOutcomes{Channel: catalog.Inbox}, make(map[string]contract.ChannelOutcomes)
	for _, r := range recipients {
		switch {
		case r.UserID == "" || r.Code == contract.CodeIsActor || r.Code == contract.CodeChannelOff:
		case r.InInbox:
			inbox.Sent++
		default:
			inbox.NotSent++
		}
		for _, d := range r.Deliveries {
			counts := outside[d.Channel]
			switch counts.Channel = d.Channel; {
			case d.Status == contract.DeliveryFailed || d.Feedback != "":
				counts.Failed++
			case d.Status == contract.DeliverySent:
				counts.Sent++
			case d.Status == contract.DeliveryPending:
				counts.Pending++
			default:
				counts.NotSent++
			}
			outside[d.Channel] = counts
		}
	}
	if inbox.Sent+inbox.NotSent > 0 {
		channels = append(channels, inbox)
	}
	for _, name := range slices.Sorted(maps.Keys(outside)) {
		channels = append(channels, outside[name])
	}
	return channels
}
