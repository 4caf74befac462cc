package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/examples/tracker/outbox"
	"github.com/belfry/belfry/examples/tracker/projects"
	"github.com/belfry/belfry/host"
)

// reasons and causes put Belfry's reasons and codes into the tracker's own words.
var (
	reasons = map[string]string{
		projects.ReasonAssigned:        "is the assignee",
		projects.ReasonMentioned:       "was mentioned",
		contract.ReasonFollowing:       "follows the task",
		contract.ReasonFollowingParent: "follows the project",
	}
	causes = map[contract.Code]string{
		contract.CodeIsActor:     "it was their own doing",
		contract.CodeNoAccess:    "only the project's members may see the task",
		contract.CodeAlreadyRead: "already read in the inbox",
		contract.CodeRetracted:   "taken back when the task was deleted",
	}
)

// report prints what became of each event about tasks, as an operator sees it, and then the outbox.
func (t *tracker) report(ctx context.Context, out io.Writer, tasks ...projects.Task) error {
	ctx = host.WithPrincipal(ctx, host.Principal{Scopes: []string{contract.ScopeOperate}})
	sent := t.outbox.Messages()
	slices.Reverse(sent)
	fmt.Fprint(out, "\nWho was told, and why (Belfry keeps this for every event)\n")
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
			printTrace(out, task, trace, sent)
		}
	}
	fmt.Fprint(out, "\nWhat was sent (to the demo's own outbox: nothing leaves this machine)\n\n")
	for i, m := range sent {
		printMessage(out, i+1, m)
	}
	fmt.Fprintln(out)
	return nil
}

func printTrace(out io.Writer, task projects.Task, trace contract.EventTrace, sent []outbox.Message) {
	if trace.Event.Status == contract.EventCancelled { // only reminders wait long enough for that
		fmt.Fprintf(out, "\n  The reminder for “%s”\n    nobody was told: it was cancelled before it fell due\n", task.Title)
		return
	}
	fmt.Fprintf(out, "\n  %s\n", cmp.Or(trace.Title, trace.Event.EventType+" on “"+task.Title+"”"))
	for _, r := range trace.Recipients {
		outcome := "not told: " + cmp.Or(causes[r.Code], r.Explanation)
		if r.InInbox {
			outcome = "inbox"
		} else if r.Code == contract.CodeRetracted {
			outcome = causes[r.Code]
		}
		for _, d := range r.Deliveries {
			if r.InInbox || d.Status == contract.DeliverySent {
				outcome += ", " + describe(d, sent)
			}
		}
		fmt.Fprintf(out, "    %-9s %-20s %s\n", r.UserID, cmp.Or(reasons[r.Reason], r.Reason), outcome)
	}
	for _, d := range trace.Destinations {
		fmt.Fprintf(out, "    %-9s %-20s %s\n", d.Address, "the team's channel", describe(d, sent))
	}
}

// describe names the message that carried a delivery, by its number in sent, or says why none did.
func describe(d contract.DeliveryTrace, sent []outbox.Message) string {
	i := slices.IndexFunc(sent, func(m outbox.Message) bool { return m.ID == d.MessageID })
	if i < 0 || d.Status != contract.DeliverySent {
		return fmt.Sprintf("no %s: %s", d.Channel, cmp.Or(causes[d.Code], d.Explanation, string(d.Status)))
	}
	if n := len(sent[i].Items); n > 1 {
		return fmt.Sprintf("one of %d updates in digest [%d]", n, i+1)
	}
	return fmt.Sprintf("%s [%d]", d.Channel, i+1)
}

func printMessage(out io.Writer, number int, m outbox.Message) {
	kind, subject := m.Channel, m.Items[0].Title
	if m.Email != nil {
		subject = m.Email.Subject
	}
	var items []channel.Item
	if len(m.Items) > 1 {
		kind, items = "digest", m.Items
	}
	fmt.Fprintf(out, "  %4s %-6s to %-17s %s\n", fmt.Sprintf("[%d]", number), kind, m.Address, subject)
	for _, item := range items {
		fmt.Fprintf(out, "%35s- %s\n", "", item.Title)
	}
}
