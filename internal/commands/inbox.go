package commands

import (
	"cmp"
	"context"
	"math"
	"time"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/commands/cursor"
	"github.com/belfry/belfry/internal/content"
	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/input"
	"github.com/belfry/belfry/internal/load"
	"github.com/belfry/belfry/internal/locale"
	"github.com/belfry/belfry/internal/policy"
)

// Every item arrives between these.
var (
	startOfTime = time.Unix(-1, 0).UTC()
	endOfTime   = time.Date(9999, time.June, 1, 0, 0, 0, 0, time.UTC)
)

// moment is what a list could show: a time and a snapshot. It is its asOf.
type moment = db.GetMomentRow

// view is a filtered part of the caller's inbox.
type view struct {
	part      contract.InboxState
	states    []int16
	category  string
	sourceKey int64 // 0 for any
}

func openView(part contract.InboxState, category, sourceType, sourceID string) (view, error) {
	v := view{part: part, states: policy.StatesIn(part), category: category}
	if v.states == nil {
		return v, contract.Errorf(contract.CodeInvalidField, "state", "must be all, unseen, unread, read, archived or snoozed")
	}
	if sourceType != "" || sourceID != "" {
		if err := input.Source(sourceType, sourceID); err != nil {
			return v, err
		}
		v.sourceKey = policy.SourceKey(contract.Source{Type: sourceType, ID: sourceID})
	}
	return v, input.Optional("category", category)
}

// span gives the arrival times in the view: after the first, up to the second.
// A snoozed item is one that arrives in the future.
func (v view) span(now time.Time) (after, until time.Time) {
	switch v.part {
	case contract.StateSnoozed:
		return now, endOfTime
	case contract.StateArchived:
		return startOfTime, endOfTime
	default:
		return startOfTime, now
	}
}

// inboxPosition carries the first page's moment, so that all pages share one asOf.
type inboxPosition struct {
	AsOf    moment
	At      time.Time
	EventID int64
}

// inboxPage is one page of a view, of items or of groups.
type inboxPage struct {
	view
	pager[inboxPosition]
	locale   locale.Locale
	composer content.Composer
}

func (h *Handlers) openInboxPage(ctx context.Context, c caller, list string, in contract.ListNotificationsInput) (p inboxPage, err error) {
	var viewErr, pageErr, localeErr error
	p.view, viewErr = openView(in.State, in.Category, in.SourceType, in.SourceID)
	p.pager, pageErr = openPage(c, list, in.Page, inboxPosition{})
	p.composer = h.Composer
	p.locale, localeErr = h.readerLocale(ctx, in.Locale)
	if err := cmp.Or(viewErr, pageErr, localeErr); err != nil || in.Cursor != "" {
		return p, err
	}
	p.after.AsOf, err = c.GetMoment(ctx)
	_, p.after.At = p.span(p.after.AsOf.Now)
	p.after.EventID = math.MaxInt64
	return p, err
}

func (p inboxPage) positionOf(at time.Time, eventID int64) inboxPosition {
	return inboxPosition{AsOf: p.after.AsOf, At: at, EventID: eventID}
}

func (p inboxPage) asOf(c caller) string { return cursor.Encode(c.owns("asOf"), p.after.AsOf) }

// describe joins inbox rows to what their events say.
func (p inboxPage) describe(ctx context.Context, c caller, rows []db.ListNotificationsRow) ([]contract.Notification, error) {
	ids := make([]int64, len(rows))
	for i, row := range rows {
		ids[i] = row.EventID
	}
	events, err := load.EventsOf(c.tenant, ids...).Contents(ctx, c.Queries)
	if err != nil {
		return nil, err
	}
	reader, err := inboxReader(ctx, c, p.composer, p.locale, events)
	if err != nil {
		return nil, err
	}
	tag := c.inboxTag()
	items := make([]contract.Notification, len(rows))
	for i, row := range rows {
		// An event that was purged just now, or cannot be decoded, has no text.
		event := cmp.Or(events[row.EventID], &content.Event{Sources: make([]contract.Source, 1)})
		text, state, id := event.Texts.For(reader, row.Reason), policy.State(row.State), formatEventID(row.EventID)
		items[i] = contract.Notification{
			ID: id + tag, EventID: id, EventType: event.Type, SourceType: event.Sources[0].Type, SourceID: event.Sources[0].ID,
			SourceName: text.SourceName, Title: text.Title, Body: text.Body, URL: text.URL, Actions: text.Actions, Data: []byte(event.Texts.Data),
			Category: row.Category, Reason: row.Reason, CreatedAt: event.HappenedAt,
			Seen: state.IsSeen(), Read: state.IsRead(), Archived: state.IsArchived(),
		}
		if event.Actor.ID != "" {
			items[i].Actor = new(event.Actor)
		}
		if row.ArrivedAt.After(p.after.AsOf.Now) {
			items[i].SnoozedUntil = row.ArrivedAt.UTC()
		}
	}
	return items, nil
}
