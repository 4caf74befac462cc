package dispatch

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/content"
	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/hostcall"
	"github.com/belfry/belfry/internal/input"
	"github.com/belfry/belfry/internal/policy"
)

// event is a leased event on its way through one batch.
type event struct {
	db.LeaseEventsRow
	kind         *content.EventType
	payload      content.Payload
	sources      []contract.Source // its own, then its parents
	destinations []contract.Destination

	candidates []policy.Candidate // this chunk of its audience
	eligible   []string           // those of them that are not withheld
	more       bool               // whether another chunk follows
	texts      string
	access     *hostcall.Question

	row     pgtype.TID // its place in the queue, once it is fenced
	written bool

	// setback is set once the event can go no further in this batch.
	setback *setback
}

// setback is why an event goes back into the queue with nothing written.
type setback struct {
	status contract.EventStatus
	dueAt  time.Time
	code   contract.Code
	err    error
}

func openEvent(row db.LeaseEventsRow, catalog *content.Catalog) *event {
	e := &event{LeaseEventsRow: row, kind: catalog.Type(row.EventType)}
	switch {
	case row.HappenedAt.After(row.Now):
		e.setback = &setback{status: contract.EventPending, dueAt: row.HappenedAt}
	case e.kind == nil:
		e.fail(contract.CodeCategoryNotFound, fmt.Errorf("no category of the catalog has the event type %q", row.EventType))
	default:
		parents, parentsErr := input.DecodeList[contract.Source](row.Parents)
		e.sources = append([]contract.Source{{Type: row.SourceType, ID: row.SourceID}}, parents...)
		destinations, destinationsErr := input.DecodeList[contract.Destination](row.Destinations)
		e.destinations = destinations
		// A canonical payload repeats no name, so the decoder need not look.
		payloadErr := json.Unmarshal([]byte(row.Payload), &e.payload, jsontext.AllowDuplicateNames(true))
		if err := cmp.Or(parentsErr, destinationsErr, payloadErr); err != nil {
			e.fail(contract.CodeInternal, err)
		}
	}
	return e
}

func (e *event) going() bool { return e.setback == nil }

func (e *event) finished() bool { return e.going() && !e.more }

func (e *event) isFirstChunk() bool { return e.ResumeAfter == "" }

func (e *event) fail(code contract.Code, err error) {
	e.Attempts++
	e.setback = &setback{status: contract.EventFailed, code: code, err: err}
}

func (e *event) retry(code contract.Code, err error) {
	e.fail(code, err)
	if wait, ok := policy.DispatchRetry.After(e.Attempts, rand.Float64()); ok {
		e.setback.status, e.setback.dueAt = contract.EventPending, e.Now.Add(wait)
	}
}

// followed returns the sources whose followers hear of the event.
func (e *event) followed() []contract.Source {
	if !e.going() || !policy.ReachesFollowers(e.kind.Audience) {
		return nil
	}
	return e.sources
}

func (e *event) chooseCandidates(followers []policy.Followers, chunk int) {
	audience := policy.Audience{Hints: e.payload.Recipients, Followers: followers, RetractedFrom: e.RetractedFrom}
	if e.payload.Actor != nil && !e.kind.NotifyActor {
		audience.Silent = e.payload.Actor.ID
	}
	e.candidates, e.more = audience.Next(e.ResumeAfter, chunk)
	e.eligible = make([]string, 0, len(e.candidates))
	for _, c := range e.candidates {
		if c.Withheld == "" {
			e.eligible = append(e.eligible, c.UserID)
		}
	}
}

func (e *event) render() {
	if !e.going() || !e.isFirstChunk() {
		return
	}
	texts, err := e.kind.Templates.Render(e.payload.Event(e.EventType, e.sources[0], e.sources[1:]))
	if err != nil {
		e.fail(contract.CodeTemplateFailed, err)
		return
	}
	e.texts, e.payload.Data, e.Payload = texts.Encode(), nil, ""
}

func (e *event) askAccess(round *hostcall.Round) {
	if !e.going() || len(e.eligible) == 0 {
		return
	}
	if source, checked := policy.Guarded(e.kind.Audience, e.sources); checked {
		e.access = round.Readers(e.TenantID, source, e.eligible...)
	}
}

// Answered reports whether the event is ready to be written.
func (e *event) Answered() bool { return e.access.Answered() }
