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
	"github.com/belfry/belfry/internal/locale"
	"github.com/belfry/belfry/internal/policy"
)

// Every item arrives between these.
var (
	startOfTime = time.Unix(-1, 0).UTC()
	endOfTime   = time.Date(9999, time.June, 1, 0, 0, 0, 0, time.UTC)
)

// moment is what a list could show: a time and a snapshot. It is its asOf.
type moment struct {
	Now     time.Time
	Xmax    int64
	Running []int64
}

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
	*visibility
	tag      string
	locale   locale.Locale
	composer func() content.Composer
}

func (h *Handlers) openInboxPage(ctx context.Context, c caller, list string, in contract.ListNotificationsInput) (p inboxPage, err error) {
	p.visibility, p.tag = h.visibilityFor(c), c.inboxTag()
	p.composer = h.pageComposer(ctx, c.tenant)
	var viewErr, pageErr, localeErr error
	p.view, viewErr = openView(in.State, in.Category, in.SourceType, in.SourceID)
	p.pager, pageErr = openPage(c, list, in.Page, inboxPosition{})
	p.locale, localeErr = h.readerLocale(ctx, in.Locale)
	if err := cmp.Or(viewErr, pageErr, localeErr); err != nil || in.Cursor != "" {
		return p, err
	}
	read := db.GetMomentParams{TenantID: c.tenant, UserID: c.user, RecheckSeconds: recheckAfter.Seconds()}
	now, err := c.GetMoment(ctx, read)
	if err == nil && now.Recheck && !c.joined {
		if err = p.recheck(ctx); err == nil {
			now, err = c.GetMoment(ctx, read) // which holds what has come back
		}
	}
	p.after.AsOf = moment{now.Now, now.Xmax, now.Running}
	_, p.after.At = p.span(p.after.AsOf.Now)
	p.after.EventID = math.MaxInt64
	return p, err
}

func (p inboxPage) asOf() string { return cursor.Encode(p.owns("asOf"), p.after.AsOf) }

// describe joins an inbox row to what its event says.
func (p inboxPage) describe(row inboxRow, event *content.Event, reader content.Reader) contract.Notification {
	text, state, id := event.Texts.For(reader, row.Reason), policy.State(row.State), formatEventID(row.EventID)
	item := contract.Notification{
		ID: id + p.tag, EventID: id, EventType: event.Type, SourceType: event.Sources[0].Type, SourceID: event.Sources[0].ID,
		SourceName: text.SourceName, Title: text.Title, Body: text.Body, URL: text.URL, Actions: text.Actions, Data: []byte(event.Texts.Data),
		Category: row.Category, Reason: row.Reason, CreatedAt: event.HappenedAt,
		Seen: state.IsSeen(), Read: state.IsRead(), Archived: state.IsArchived(),
	}
	if event.Actor.ID != "" {
		item.Actor = new(event.Actor)
	}
	if row.ArrivedAt.After(p.after.AsOf.Now) {
		item.SnoozedUntil = row.ArrivedAt.UTC()
	}
	return item
}
