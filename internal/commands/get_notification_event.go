package commands

import (
	"cmp"
	"context"
	"strings"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/deliver"
	"github.com/belfry/belfry/internal/input"
	"github.com/belfry/belfry/internal/policy"
)

var explanations = map[contract.Code]string{
	contract.CodeNotInAudience:    "They were not hinted, and the event did not reach them as a follower of its source or a parent.",
	contract.CodeIsActor:          "They caused the event.",
	contract.CodeMuted:            "They have muted the source, or the nearest parent that they have a say on.",
	contract.CodeNoAccess:         "Access said that they may not read the record.",
	contract.CodeOptedOut:         "They have turned this category or this channel off.",
	contract.CodeChannelOff:       "The category does not use this channel unless they opt in.",
	contract.CodeNoAddress:        "The directory has no address for them on this channel.",
	contract.CodeAlreadyRead:      "They had already read it in their inbox.",
	contract.CodeCancelled:        "It was cancelled before it went out.",
	contract.CodeRetracted:        "It was retracted.",
	contract.CodeChannelNotFound:  "No adapter is configured under this channel's name.",
	contract.CodeCategoryNotFound: "The event failed: its type is not in the catalog.",
	contract.CodeTemplateFailed:   "The event failed: a template could not be rendered.",
	contract.CodeAccessFailed:     "Access has given no answer.",
	contract.CodeInternal:         "The event failed inside Belfry.",
}

func (*Handlers) getNotificationEvent(ctx context.Context, c caller, in contract.GetEventInput) (out contract.EventTrace, err error) {
	id, idErr := parseEventID("id", in.ID)
	page, err := openPage(c, "recipients\x00"+in.ID+"\x00"+in.UserID, in.Page, "")
	if err := cmp.Or(idErr, input.Optional("userId", in.UserID), err); err != nil {
		return out, err
	}
	events, err := loadEvents(ctx, c, []int64{id}, true)
	if err != nil {
		return out, err
	}
	var found bool
	if out.Event, found = events[id]; !found {
		return out, notFound("id")
	}
	contents, err := loadContents(ctx, c, []int64{id}, nil)
	if err != nil {
		return out, err
	}
	out.Title = contents[id].text.Title

	first, last := userRange(in.UserID)
	rows, err := c.TraceRecipients(ctx, db.TraceRecipientsParams{
		TenantID: c.tenant, EventID: id, AfterUser: page.after, FirstUser: first, LastUser: last, MaxRows: page.maxRows(),
	})
	if err != nil {
		return out, err
	}
	rows, out.NextCursor = cutPage(page, rows, func(row db.TraceRecipientsRow) string { return row.UserID })
	deliveries, err := traceDeliveries(ctx, c, id, rows)
	out.Destinations = deliveries[""]
	for _, row := range rows {
		code := contract.Code(row.Code)
		out.Recipients = append(out.Recipients, contract.RecipientTrace{
			UserID: row.UserID, Reason: row.Reason, Category: row.Category, InInbox: code == "", Read: policy.State(row.State).IsRead(),
			Code: code, Explanation: cmp.Or(explanations[code], "It is in their inbox."), Deliveries: deliveries[row.UserID],
		})
	}
	if in.UserID != "" && len(rows) == 0 {
		code := out.Event.ErrorCode
		if out.Event.Status == contract.EventDispatched {
			code = contract.CodeNotInAudience
		}
		out.Recipients = []contract.RecipientTrace{{
			UserID: in.UserID, Code: code, Explanation: cmp.Or(explanations[code], "The event has not been dispatched yet."),
		}}
	}
	return out, err
}

// traceDeliveries returns an event's deliveries by user, with those to destinations under "".
func traceDeliveries(ctx context.Context, c caller, eventID int64, recipients []db.TraceRecipientsRow) (map[string][]contract.DeliveryTrace, error) {
	userIDs := []string{""}
	for _, r := range recipients {
		userIDs = append(userIDs, r.UserID)
	}
	rows, err := c.TraceDeliveries(ctx, db.TraceDeliveriesParams{TenantID: c.tenant, EventID: eventID, UserIDs: userIDs})
	traces := make(map[string][]contract.DeliveryTrace)
	for _, row := range rows {
		t := contract.DeliveryTrace{
			Channel: row.Channel, Address: row.Address, Status: contract.DeliveryStatus(row.Status), Code: contract.Code(row.Code),
			MessageID: row.MessageID.String(), Attempts: int(row.Attempts),
		}
		switch {
		case row.Status == deliver.Waiting:
			t.Status, t.DueAt = contract.DeliveryPending, utc(row.DueAt)
			if row.DueAt != nil {
				t.Explanation = policy.ExplainWait(row.GroupKey)
			}
		case row.Status == deliver.Sealed && row.MessageStatus != nil:
			t.Status, t.Code, t.Explanation = contract.DeliveryStatus(*row.MessageStatus), contract.Code(row.ErrorCode), row.ErrorMessage
			switch t.Status {
			case contract.DeliverySent:
				if t.SentAt = utc(row.MessageDueAt); t.Code != "" {
					t.Explanation = "An earlier attempt failed: " + cmp.Or(t.Explanation, explanations[t.Code])
				}
			case contract.DeliveryPending:
				if t.DueAt = utc(row.MessageDueAt); row.Quiet {
					t.Explanation = strings.TrimSpace("It waits for the end of their quiet hours or pause. " + t.Explanation)
				}
			}
		}
		t.Explanation = cmp.Or(t.Explanation, explanations[t.Code])
		traces[row.UserID] = append(traces[row.UserID], t)
	}
	return traces, err
}
