package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/examples/tracker/outbox"
	"github.com/belfry/belfry/examples/tracker/projects"
	"github.com/belfry/belfry/host"
)

// report prints what became of each event about tasks, as an operator sees it, and then the outbox.
func (t *tracker) report(ctx context.Context, out io.Writer, tasks ...projects.Task) error {
	ctx = host.WithPrincipal(ctx, host.Principal{Scopes: []string{contract.ScopeOperate}})
	fmt.Fprint(out, "\nWho was told, and why (from getNotificationEvent)\n")
	for _, task := range tasks {
		source := task.Source()
		events, err := t.notifications.ListNotificationEvents(ctx, t.pool, contract.ListEventsInput{SourceType: source.Type, SourceID: source.ID})
		if err != nil {
			return err
		}
		for _, event := range slices.Backward(events.Items) {
			trace, err := t.notifications.GetNotificationEvent(ctx, t.pool, contract.GetEventInput{ID: event.ID})
			if err != nil {
				return err
			}
			printTrace(out, task, trace)
		}
	}
	fmt.Fprint(out, "\nWhat was sent\n\n")
	for _, m := range slices.Backward(t.outbox.Messages()) {
		printMessage(out, m)
	}
	fmt.Fprintln(out)
	return nil
}

func printTrace(out io.Writer, task projects.Task, trace contract.EventTrace) {
	fmt.Fprintf(out, "\n  %s\n", cmp.Or(trace.Title, trace.Event.EventType+" for “"+task.Title+"”"))
	if trace.Event.Status != contract.EventDispatched {
		fmt.Fprintf(out, "    nobody: the event is %s\n", trace.Event.Status)
	}
	for _, r := range trace.Recipients {
		outcome := "not told: " + r.Explanation
		if r.InInbox {
			outcome = "inbox"
		}
		for _, d := range r.Deliveries {
			if r.InInbox || d.Status == contract.DeliverySent {
				outcome += ", " + describe(d)
			}
		}
		fmt.Fprintf(out, "    %-9s %-17s %s\n", r.UserID, r.Reason, outcome)
	}
	for _, d := range trace.Destinations {
		fmt.Fprintf(out, "    %-9s %-17s %s\n", d.Address, "team channel", describe(d))
	}
}

func describe(d contract.DeliveryTrace) string {
	text := d.Channel + " " + strings.ToLower(string(d.Status))
	if d.Explanation != "" {
		text += ": " + d.Explanation
	}
	return text
}

func printMessage(out io.Writer, m outbox.Message) {
	if m.Email == nil {
		fmt.Fprintf(out, "  post  to %-17s %s\n", m.Address, m.Items[0].Title)
		return
	}
	fmt.Fprintf(out, "  email to %-17s %s\n", m.Address, m.Email.Subject)
	if len(m.Items) > 1 {
		for _, item := range m.Items {
			fmt.Fprintf(out, "%29s- %s\n", "", item.Title)
		}
	}
}
