// Package load reads and decodes the rows that both commands and executors need.
// A row that cannot be decoded gives an error of its own, and fails no other.
package load

import (
	"cmp"
	"context"
	"fmt"

	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/content"
	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/input"
)

// Events names some events. The zero value is empty.
type Events struct {
	tenants      []string
	ids          []int64
	seen         map[int64]bool
	withoutTexts bool
	withSecrets  bool
}

// EventsOf names some events of one tenant.
func EventsOf(tenant string, ids ...int64) *Events {
	e := new(Events)
	e.Add(tenant, ids...)
	return e
}

// Add names more events, and passes over repeats.
func (e *Events) Add(tenant string, ids ...int64) {
	if e.seen == nil {
		e.seen = make(map[int64]bool, len(ids))
	}
	for _, id := range ids {
		if !e.seen[id] {
			e.seen[id], e.tenants, e.ids = true, append(e.tenants, tenant), append(e.ids, id)
		}
	}
}

// WithoutTexts makes [Events.Contents] cheaper for a caller who needs only sources and actors.
func (e *Events) WithoutTexts() *Events {
	e.withoutTexts = true
	return e
}

// WithSecrets is for a sender. For anybody else a Sensitive event has no texts.
func (e *Events) WithSecrets() *Events {
	e.withSecrets = true
	return e
}

// Contents returns those of the events that have been dispatched, by id, without the users who have been erased.
func (e *Events) Contents(ctx context.Context, q *db.Queries) (map[int64]*content.Event, error) {
	events, err := e.contents(ctx, q)
	for _, event := range events {
		if event.Sensitive && !e.withSecrets {
			event.Texts = content.Texts{}
		}
	}
	return events, err
}

func (e *Events) contents(ctx context.Context, q *db.Queries) (map[int64]*content.Event, error) {
	if len(e.ids) == 0 {
		return nil, nil
	}
	rows, err := q.GetContents(ctx, db.GetContentsParams{TenantIDs: e.tenants, EventIDs: e.ids, WithTexts: !e.withoutTexts})
	if err != nil {
		return nil, err
	}
	events := make(map[int64]*content.Event, len(rows))
	for _, row := range rows {
		parents, parentsErr := input.DecodeList[contract.Source](row.Parents)
		texts, textsErr := content.DecodeTexts(row.Texts)
		events[row.EventID] = &content.Event{
			ID: row.EventID, Type: row.EventType, Sources: append([]contract.Source{{Type: row.SourceType, ID: row.SourceID}}, parents...),
			HappenedAt: row.HappenedAt.UTC(), Audience: catalog.Audience(row.Audience), TraceParent: row.TraceParent,
			Actor: contract.Actor{ID: row.ActorID, Name: row.ActorName}, Texts: texts, Sensitive: row.Sensitive, ExpiresAt: row.ExpiresAt,
		}
		if err := cmp.Or(parentsErr, textsErr); err != nil {
			events[row.EventID].Err = fmt.Errorf("read event %d: %w", row.EventID, err)
		}
	}
	if len(rows) == 0 || !rows[0].HasErasures {
		return events, nil
	}
	erased, err := e.AfterErasures(ctx, q)
	for id, after := range erased {
		if event := events[id]; event != nil {
			after.applyTo(event)
		}
	}
	return events, err
}
