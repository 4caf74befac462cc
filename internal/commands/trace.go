package commands

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/policy"
	"github.com/belfry/belfry/internal/queue"
)

var explanations = map[contract.Code]string{
	contract.CodeIsActor:           "They caused the event.",
	contract.CodeMuted:             "They have muted the source, or the nearest of its parents that they follow or have muted.",
	contract.CodeNoAccess:          "The application said that they may not read the record.",
	contract.CodeHidden:            "It was in their inbox, but they may no longer read the record. It returns if they regain it.",
	contract.CodeReadersNotFound:   "The event failed: nothing says who may read its source.",
	contract.CodeMembersFailed:     "The members of one of its groups could not be read.",
	contract.CodeOptedOut:          "They have turned this category or this channel off.",
	contract.CodeOffForTenant:      "Their tenant's administrator has turned this category or this channel off.",
	contract.CodeChannelOff:        "It is not in their inbox: its category does not go there, or only for those who opt in.",
	contract.CodeNoAddress:         "They have no address or device on this channel.",
	contract.CodeAddressGone:       "The service says that the address is dead. A device is then forgotten: its app may have been uninstalled.",
	contract.CodeAlreadyRead:       "They had already read it in their inbox.",
	contract.CodeExpired:           "It had expired before it could go out.",
	contract.CodeAddressSuppressed: "The address has bounced or complained, or its guest has stopped this category.",
	contract.CodeCancelled:         "It was cancelled before it went out.",
	contract.CodeRetracted:         "It was retracted.",
	contract.CodeChannelNotFound:   "No adapter is configured under this channel's name.",
	contract.CodeCategoryNotFound:  "Its event type or category is not in the catalog.",
	contract.CodeTimedOut:          "It was not sent within three days.",
	contract.CodeTemplateFailed:    "The event failed: a template could not be rendered.",
	contract.CodeAccessFailed:      "The application has not said who may read the record.",
	contract.CodeDirectoryFailed:   "The application has not given the recipients' addresses.",
	contract.CodeTenantFailed:      "The application has not given the tenant's name and links.",
	contract.CodeInvalidTime:       "The event failed: a template prints a time, and the payload has something else there.",
	contract.CodeInternal:          "The event failed inside Belfry.",
}

var waitExplanations = map[string]string{
	queue.WaitsForUser:    "It waits for the end of their quiet hours or pause.",
	queue.WaitsForAddress: "It waits because the service has asked for a pause.",
}

var feedbackExplanations = map[contract.FeedbackKind]string{
	contract.FeedbackBounced:    "It was accepted, and then bounced: the address does not exist.",
	contract.FeedbackComplained: "It arrived, and was reported as spam.",
}

// traceRecipients says what became of an event for each of these recipients, in their order.
func (h *Handlers) traceRecipients(ctx context.Context, c caller, recipients []db.TraceRecipientsRow) ([]contract.RecipientTrace, error) {
	type recipient struct {
		event int64
		user  string
	}
	read := db.TraceDeliveriesParams{TenantID: c.tenant}
	for _, r := range recipients {
		read.EventIDs, read.UserIDs = append(read.EventIDs, r.EventID), append(read.UserIDs, r.UserID)
	}
	rows, err := c.TraceDeliveries(ctx, read)
	deliveries := make(map[recipient][]contract.DeliveryTrace)
	for _, row := range rows {
		key := recipient{row.EventID, row.UserID}
		deliveries[key] = append(deliveries[key], h.traceDelivery(row))
	}

	traces := make([]contract.RecipientTrace, len(recipients))
	for i, r := range recipients {
		code := contract.Code(r.Code)
		if r.Retracted && slices.Contains(policy.Retractable(), r.Code) {
			code = contract.CodeRetracted
		}
		traces[i] = contract.RecipientTrace{
			UserID: r.UserID, Reason: r.Reason, Category: r.Category,
			Code: code, Explanation: explanations[code], Deliveries: deliveries[recipient{r.EventID, r.UserID}],
		}
		if code == "" {
			traceItem(&traces[i], r)
		}
	}
	return traces, err
}

// traceItem says where in the inbox an item is.
func traceItem(t *contract.RecipientTrace, row db.TraceRecipientsRow) {
	state := policy.State(row.State)
	t.InInbox, t.Read, t.Archived = true, state.IsRead(), state.IsArchived()
	switch {
	case t.Archived:
		t.Explanation = "They have archived it."
	case row.Snoozed:
		t.SnoozedUntil, t.Explanation = row.ArrivedAt.UTC(), "They have snoozed it, so their inbox does not show it until it returns."
	default:
		t.Explanation = "It is in their inbox."
	}
	if !row.Snoozed {
		t.ArrivedAt = row.ArrivedAt.UTC()
	}
}

// traceUser says what became of events for one user, by event. It leaves out those that they were not considered for.
func (h *Handlers) traceUser(ctx context.Context, user caller, ids []int64) (map[int64]*contract.RecipientTrace, error) {
	rows, err := user.TraceRecipients(ctx, db.TraceRecipientsParams{TenantID: user.tenant, EventIDs: ids, FirstUser: user.user, LastUser: user.user, MaxRows: 1})
	if err != nil {
		return nil, err
	}
	traces, err := h.traceRecipients(ctx, user, rows)
	byEvent := make(map[int64]*contract.RecipientTrace, len(rows))
	for i, row := range rows {
		byEvent[row.EventID] = &traces[i]
	}
	return byEvent, err
}

// traceAbsence says why a user was not considered for an event.
func (h *Handlers) traceAbsence(event contract.Event, userID string) contract.RecipientTrace {
	t := contract.RecipientTrace{UserID: userID, Code: contract.CodeNotInAudience}
	switch kind := h.Catalog.Type(event.EventType); {
	case event.Status != contract.EventDispatched:
		t.Code, t.Explanation = event.ErrorCode, cmp.Or(explanations[event.ErrorCode], "The event has not been dispatched yet.")
	case kind != nil && !policy.ReachesFollowers(kind.Audience):
		t.Explanation = fmt.Sprintf("This type of event goes only to those whom it names, and it did not name %s.", userID)
	default:
		t.Explanation = fmt.Sprintf("At the time, %s followed neither this %s nor anything that it belongs to, and the event did not name them.", userID, event.SourceType)
	}
	return t
}

func (h *Handlers) traceDelivery(row db.TraceDeliveriesRow) contract.DeliveryTrace {
	t := contract.DeliveryTrace{
		Channel: row.Channel, Address: row.Address, Guest: policy.RecipientOf(row.UserID, row.Category) == policy.Guest,
		MessageID: row.MessageID.String(), Attempts: int(row.Attempts),
		Status: contract.DeliveryStatus(cmp.Or(row.MessageStatus, row.Status)), Code: contract.Code(cmp.Or(row.Code, row.ErrorCode)),
	}
	if row.UserID != "" {
		t.Address, t.DeviceID, t.DeviceName = "", row.Address, row.DeviceName
	}
	t.Explanation = cmp.Or(row.ErrorMessage, explanations[t.Code])
	switch {
	case row.Decision != "" && !row.WithSender: // its clean-up will store this
		t.Status, t.Code = contract.DeliveryCancelled, queue.CodeOf(row.Decision)
		t.Explanation = explanations[t.Code]
	case t.Status == contract.DeliverySent:
		if t.SentAt = utc(row.EndedAt); t.Code != "" {
			t.Explanation = "An earlier attempt failed: " + t.Explanation
		}
		t.Feedback = contract.FeedbackKind(row.Feedback)
		t.Explanation = cmp.Or(feedbackExplanations[t.Feedback], t.Explanation)
	case t.Status == contract.DeliveryPending:
		waitsFor := waitExplanations[row.WaitsFor]
		switch t.DueAt = row.ReadyAt.UTC(); {
		case h.Channels[row.Channel].Adapter == nil && !row.WithSender:
			waitsFor = "It waits for a process that has an adapter for this channel. This one has none."
		case row.MessageStatus == "":
			waitsFor = policy.ExplainWait(row.GroupKey)
		case row.WithSender:
			waitsFor = "A sender has it."
		case row.ChannelHeld:
			waitsFor = "It waits for the channel, which is failing and is tried once a minute."
		}
		t.Explanation = strings.TrimSpace(waitsFor + " " + t.Explanation)
	default:
		t.StoppedAt = cmp.Or(utc(row.EndedAt), row.FailedAt.UTC())
	}
	return t
}
