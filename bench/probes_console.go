package main

import (
	"strconv"

	"github.com/belfry/belfry/contract"
)

// consoleProbes are the console's searches, with the input that it sends. Its overview, an event's
// page and a user's settings are the plain [probes] of their commands.
func consoleProbes() []probe {
	list := func(view string, in contract.ListEventsInput) probe {
		in.Summarize, in.Limit = true, 25
		return probe{command: "listNotificationEvents", filter: "for the console, " + view, input: func(int) any { return in }}
	}
	return []probe{
		{command: "previewNotification", filter: "of a rare type", input: func(int) any { return contract.PreviewInput{EventType: assignedEvent} }},
		list("all", contract.ListEventsInput{}),
		list("of a rare type", contract.ListEventsInput{EventType: assignedEvent}),
		list("that wait", contract.ListEventsInput{Status: contract.EventPending}),
		list("with waiting mail", contract.ListEventsInput{DeliveryStatus: contract.DeliveryPending, Channel: "email"}),
		list("with failed mail", contract.ListEventsInput{DeliveryStatus: contract.DeliveryFailed, Channel: "email"}),
		list("that failed", contract.ListEventsInput{Status: contract.EventFailed}),
		list("of a user", contract.ListEventsInput{UserID: userID(0), ExplainFor: userID(0)}),
		list("of a busy source", contract.ListEventsInput{SourceType: sourceType, SourceID: "0", ExplainFor: userID(0)}),
		list("of a quiet source", contract.ListEventsInput{SourceType: sourceType, SourceID: strconv.Itoa(quietSource), ExplainFor: userID(0)}),
	}
}
