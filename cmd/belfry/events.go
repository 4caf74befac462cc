package main

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/belfry/belfry/contract"
)

type eventsCommand struct {
	List    listCommand    `cmd:"" default:"withargs" help:"List events, newest first."`
	Explain explainCommand `cmd:"" help:"Show what became of an event, for each recipient and channel."`
	Replay  replayCommand  `cmd:"" help:"Queue failed events and messages again."`
}

func (eventsCommand) Help() string {
	return "These need only DATABASE_URL, so they also serve a Go application that embeds Belfry."
}

// pageFlags are part of each command that lists.
type pageFlags struct {
	Limit  int    `short:"n" placeholder:"N" help:"The most to show: 50 unless set, and 1000 at most."`
	Cursor string `placeholder:"CURSOR" help:"Where to go on, as the page before gave it."`
}

func (s *session) noteNextPage(cursor string) {
	if cursor != "" && !s.json {
		s.note("For more, add --cursor=%s", cursor)
	}
}

type listCommand struct {
	Status           string `placeholder:"STATUS" help:"Only events that are pending, dispatched, failed or cancelled."`
	Type             string `placeholder:"TYPE" help:"Only events of this type."`
	SourceType       string `placeholder:"TYPE" help:"Only events about this kind of record."`
	SourceID         string `placeholder:"ID" help:"Only events about the record with this id."`
	User             string `short:"u" placeholder:"ID" help:"Only events for which this user was considered."`
	FailedDeliveries bool   `help:"Only events with a message that failed for good."`
	pageFlags
	tenantFlag
}

func (c listCommand) Run(ctx context.Context, s *session) error {
	o, err := s.operate(ctx, c.tenantFlag, needs{})
	if err != nil {
		return err
	}
	defer o.pool.Close()
	list, err := o.ListNotificationEvents(o.operating(ctx), o.pool, contract.ListEventsInput{
		Status: contract.EventStatus(strings.ToUpper(c.Status)), EventType: c.Type, SourceType: c.SourceType, SourceID: c.SourceID,
		UserID: c.User, FailedDeliveries: c.FailedDeliveries, Page: contract.Page(c.pageFlags),
	})
	if err != nil {
		return err
	}
	if len(list.Items) == 0 && list.NextCursor == "" {
		if o.file == nil && c.Tenant == "" {
			return s.print(list, "No events. If the host has many tenants, add --tenant.")
		}
		return s.print(list, "No events.")
	}
	rows := table{{"ID", "CREATED", "TYPE", "SOURCE", "STATUS", "CODE"}}
	for _, e := range list.Items {
		rows.add(e.ID, stamp(e.CreatedAt), e.EventType, e.SourceType+" "+e.SourceID, string(e.Status), string(e.ErrorCode))
	}
	defer s.noteNextPage(list.NextCursor)
	return s.print(list, rows.String())
}

type explainCommand struct {
	ID   string `arg:"" help:"The event's id."`
	User string `short:"u" placeholder:"ID" help:"Answer for this user alone, even one who was never in the audience."`
	pageFlags
	tenantFlag
}

func (c explainCommand) Run(ctx context.Context, s *session) error {
	o, err := s.operate(ctx, c.tenantFlag, needs{})
	if err != nil {
		return err
	}
	defer o.pool.Close()
	trace, err := o.GetNotificationEvent(o.operating(ctx), o.pool, contract.GetEventInput{ID: c.ID, UserID: c.User, Page: contract.Page(c.pageFlags)})
	if err != nil {
		return err
	}
	defer s.noteNextPage(trace.NextCursor)
	text := summaryOf(trace).String()
	if len(trace.Recipients)+len(trace.Destinations) > 0 {
		text += "\n\n" + outcomesOf(trace).String()
	}
	return s.print(trace, text)
}

func summaryOf(trace contract.EventTrace) (rows table) {
	e := trace.Event
	for _, row := range (table{
		{"Event", e.ID},
		{"Type", e.EventType},
		{"Source", e.SourceType + " " + e.SourceID},
		{"Created", stamp(e.CreatedAt)},
		{"Not before", stamp(e.NotBefore)},
		{"Status", string(e.Status)},
		{"Code", string(e.ErrorCode)},
		{"Error", e.ErrorMessage},
		{"Title", trace.Title},
	}) {
		if row[1] != "" {
			rows.add(row...)
		}
	}
	return rows
}

func outcomesOf(trace contract.EventTrace) table {
	rows := table{{"TO", "REASON", "CHANNEL", "OUTCOME", "DETAIL"}}
	for _, r := range trace.Recipients {
		outcome := cmp.Or(string(r.Code), "PENDING")
		if r.Read {
			outcome = "READ"
		} else if r.InInbox {
			outcome = "UNREAD"
		}
		rows.add(r.UserID, r.Reason, "inbox", outcome, r.Explanation)
		for _, d := range r.Deliveries {
			rows.add(r.UserID, r.Reason, d.Channel, string(d.Status), detailOf(d))
		}
	}
	for _, d := range trace.Destinations {
		rows.add(d.Address, "destination", d.Channel, string(d.Status), detailOf(d))
	}
	return rows
}

func detailOf(d contract.DeliveryTrace) string {
	var parts []string
	if !d.SentAt.IsZero() {
		parts = append(parts, "at "+stamp(d.SentAt))
	}
	if !d.DueAt.IsZero() {
		parts = append(parts, "due at "+stamp(d.DueAt))
	}
	if d.Attempts > 0 {
		parts = append(parts, count(d.Attempts, "attempt"))
	}
	if d.Code != "" {
		parts = append(parts, fmt.Sprintf("%s: %s", d.Code, d.Explanation))
	}
	return strings.Join(parts, ", ")
}

func stamp(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format(time.RFC3339)
}
