package commands

import (
	"context"
	"slices"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/commands/cursor"
	"github.com/belfry/belfry/internal/db"
)

// maxWalk is about how many items one page looks at. A page that is not full by then is short, and has a cursor.
const maxWalk = contract.MaxCount

type inboxRow = db.ListNotificationsRow

// walk reads a view from a page's start, newest first, in steps that grow. The first is one page long.
type walk struct {
	inboxPage
	at           inboxPosition
	step, walked int32
	ended        bool
}

func (p inboxPage) walk() *walk { return &walk{inboxPage: p, at: p.after, step: p.maxRows()} }

func (w *walk) goesOn() bool { return !w.ended && w.walked < maxWalk }

// next takes a step, and returns those of its items that the view shows. There may be none.
func (w *walk) next(ctx context.Context) ([]inboxRow, error) {
	asOf := w.at.AsOf
	after, _ := w.span(asOf.Now)
	rows, err := w.ListNotifications(ctx, db.ListNotificationsParams{
		TenantID: w.tenant, UserID: w.user, States: w.states, SourceKey: w.sourceKey, AfterAt: after, BeforeAt: w.at.At, BeforeID: w.at.EventID,
		AsOf: asOf.Now, Xmax: asOf.Xmax, Running: asOf.Running, MaxRows: w.step,
	})
	if w.ended = len(rows) < int(w.step); !w.ended {
		rows = rows[:len(rows)-1] // the last only shows that there are more
		w.stopAt(rows[len(rows)-1])
	}
	w.walked += w.step
	w.step = max(min(4*w.step, maxWalk-w.walked), w.maxRows())
	return slices.DeleteFunc(rows, func(row inboxRow) bool { return row.Removed || w.category != "" && row.Category != w.category }), err
}

// stopAt makes the walk, or the next page, go on after an item.
func (w *walk) stopAt(row inboxRow) {
	w.ended, w.at.At, w.at.EventID = false, row.ArrivedAt, row.EventID
}

func (w *walk) nextCursor() string {
	if w.ended {
		return ""
	}
	return cursor.Encode(w.owner, w.at)
}

// take returns the next n items, or as many as the walk still reaches.
func (w *walk) take(ctx context.Context, n int) (rows []inboxRow, _ error) {
	// Under a category, only one more item shows that there are more.
	for w.goesOn() && (len(rows) < n || len(rows) == n && w.category != "") {
		step, err := w.next(ctx)
		if err != nil {
			return nil, err
		}
		rows = append(rows, step...)
	}
	if len(rows) > n {
		rows = rows[:n]
		w.stopAt(rows[n-1])
	}
	return rows, nil
}
