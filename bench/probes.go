package main

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/belfry/belfry/contract"
)

// crowdedSource has as many followers as its tenant has events.
const crowdedSource = 1_000_000

// probe is how to call one command in a [world].
type probe struct {
	command string
	// filter tells apart several probes of one command.
	filter string
	// input returns that of the i-th call.
	input func(i int) any
	// once is for a command that leaves a second call nothing to do.
	once bool
}

func (p probe) name() string { return strings.TrimSpace(p.command + " " + p.filter) }

// quietSource has a world's oldest event, which is the only one of its source, type and category.
const quietSource = crowdedSource + 1

// workIsTheData names the probes that may take longer in proportion to a [world].
// Every other reads or writes one row or one page, or records a decision.
var workIsTheData = []string{
	"markAllNotifications", "snoozeNotificationGroup", "replayNotificationFailures", // change all that they find
	"exportNotificationUser", "createNotificationSubscription", "muteNotificationSource", // read or count the user's subscriptions
}

// probes has an entry for each command, in an order that leaves each its data.
func probes(inbox contract.NotificationList, crowdedEvent, undo string) []probe {
	same := func(input any) func(int) any { return func(int) any { return input } }
	busy := contract.Source{Type: sourceType, ID: "0"}
	quiet := contract.Source{Type: sourceType, ID: strconv.Itoa(quietSource)}
	other := func(i int) any {
		return contract.SubscriptionKey{UserID: userID(0), SourceType: "project", SourceID: strconv.Itoa(i)}
	}
	flip := func(i int) contract.Mark { return []contract.Mark{contract.MarkRead, contract.MarkUnread}[i%2] }
	user := map[string]string{"userId": userID(0)}
	none := same(contract.Empty{})

	return []probe{
		{command: "listNotifications", input: none},
		{command: "listNotifications", filter: "of a quiet source", input: same(quiet)},
		{command: "listNotifications", filter: "of a rare category", input: same(contract.ListNotificationsInput{Category: "assignments"})},
		{command: "listNotificationGroups", input: none},
		{command: "listNotificationGroups", filter: "that are unread", input: same(contract.ListNotificationsInput{State: contract.StateUnread})},
		{command: "countNotifications", input: none},
		{command: "listNotificationSubscribers", input: same(contract.Source{Type: sourceType, ID: strconv.Itoa(crowdedSource)})},
		{command: "listNotificationSubscriptions", input: none},
		{command: "getNotificationSubscription", input: same(busy)},
		{command: "getNotificationPreferences", input: none},
		{command: "getNotificationDefaults", input: none},
		{command: "getNotificationEvent", input: same(contract.GetEventInput{ID: crowdedEvent})},
		{command: "listNotificationEvents", input: same(user)},
		{command: "listNotificationEvents", filter: "of a rare type", input: same(contract.ListEventsInput{UserID: userID(0), EventType: assignedEvent})},
		{command: "getNotificationUser", input: same(user)},
		{command: "retryNotificationChannel", input: same(contract.RetryChannelInput{Channel: "email"})},
		{command: "getNotificationStats", input: none},
		{command: "getNotificationCatalog", input: none},
		{command: "previewNotification", input: same(contract.PreviewInput{EventType: laterEvent})},
		{command: "exportNotificationUser", input: same(user)},

		{command: "logNotificationEvent", input: func(int) any { return newEvent(laterEvent, 0).envelope() }},
		{command: "logNotificationEvents", input: func(int) any {
			return contract.LogEventsInput{Events: envelopes(newEvents(laterEvent, 10, 1))}
		}},
		{command: "addNotificationSubscriptions", input: func(i int) any {
			return contract.AddSubscriptionsInput{Subscriptions: []contract.SubscriptionKey{{UserID: userID(1 + i), SourceType: busy.Type, SourceID: busy.ID}}}
		}},
		{command: "removeNotificationSubscriptions", input: func(i int) any {
			return contract.AddSubscriptionsInput{Subscriptions: []contract.SubscriptionKey{{UserID: userID(1 + i), SourceType: busy.Type, SourceID: busy.ID}}}
		}},
		{command: "replaceNotificationEvent", input: func(i int) any {
			return contract.Envelope{EventType: laterEvent, SourceType: busy.Type, SourceID: busy.ID, Payload: fmt.Appendf(nil, `{"tag":"due","occurrence":"%d"}`, i)}
		}},
		{command: "reportNotificationFeedback", input: func(i int) any {
			return contract.FeedbackInput{Channel: "email", Address: userID(i) + "@example.org", Kind: contract.FeedbackBounced}
		}},
		{command: "listNotificationSuppressions", input: none},
		{command: "deleteNotificationSuppression", input: func(i int) any {
			return contract.DeleteSuppressionInput{Channel: "email", Address: userID(i) + "@example.org"}
		}},
		{command: "registerNotificationDevice", input: func(i int) any {
			return contract.RegisterDeviceInput{Channel: "phones", Address: strconv.Itoa(i % contract.MaxDevices)}
		}},
		{command: "listNotificationDevices", input: none},
		{command: "deleteNotificationDevice", input: same(contract.DeleteDeviceInput{ID: "unknown"})},
		{command: "createNotificationSubscription", input: other},
		{command: "deleteNotificationSubscription", input: other},
		{command: "muteNotificationSource", input: func(i int) any {
			return contract.MuteInput{SourceType: busy.Type, SourceID: busy.ID, Muted: i%2 == 0}
		}},
		{command: "markNotifications", input: func(i int) any { return contract.MarkInput{IDs: []string{inbox.Items[0].ID}, As: flip(i)} }},
		{command: "markAllNotifications", filter: "of a quiet source", input: func(i int) any {
			return contract.MarkAllInput{AsOf: inbox.AsOf, As: flip(i), SourceType: quiet.Type, SourceID: quiet.ID}
		}},
		{command: "markAllNotifications", input: func(i int) any { return contract.MarkAllInput{AsOf: inbox.AsOf, As: flip(i)} }},
		{command: "snoozeNotification", input: same(contract.SnoozeInput{ID: inbox.Items[0].ID, Until: time.Now().Add(time.Hour)})},
		{command: "undoNotificationChange", input: same(contract.UndoInput{Undo: undo}), once: true},
		{command: "snoozeNotificationGroup", once: true, input: same(contract.SnoozeGroupInput{
			AsOf: inbox.AsOf, SourceType: busy.Type, SourceID: busy.ID, Until: time.Now().Add(time.Hour),
		})},
		{command: "setNotificationDefaults", input: func(i int) any {
			return contract.SetDefaultsInput{TimeZone: []string{"Europe/Zurich", "Asia/Tokyo"}[i%2]}
		}},
		{command: "setNotificationPreferences", input: func(i int) any {
			return contract.SetPreferencesInput{TimeZone: []string{"Europe/Zurich", "Asia/Tokyo"}[i%2]}
		}},

		{command: "replayNotificationFailures", input: none, once: true},
		{command: "cancelNotificationEvents", input: same(busy)},
		{command: "retractNotifications", input: same(busy)},
		{command: "eraseNotificationUser", input: same(user)},
	}
}

// time returns the median seconds of a call. It stops repeating a slow one early.
// A call's decision is deleted before the next, which so finds the same data.
func (p probe) time(ctx context.Context, c caller, repeats int) (float64, error) {
	const enough = 0.3 // seconds
	if p.once {
		repeats = 1
	}
	var took []float64
	for total := 0.0; len(took) < repeats && total < enough; {
		one, err := c.call(ctx, p.command, p.input(len(took)))
		if err := cmp.Or(err, c.site.db.exec(ctx, undoDecisions)); err != nil {
			return 0, err
		}
		took, total = append(took, one), total+one
	}
	return median(took), nil
}
