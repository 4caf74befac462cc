package commands

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/erasure"
	"github.com/belfry/belfry/internal/input"
	"github.com/belfry/belfry/internal/queue"
)

const maxTerms = 100

// To count the events that no index finds, an erasure reads the tenant's newest, up to these bounds.
const sampledEvents, sampledBytes = 200, 128 << 10

// guestSource keeps a guest's decision, whose user is "", from covering everybody. No source has an empty id.
const guestSource = "guest"

func (h *Handlers) eraseNotificationUser(ctx context.Context, c caller, in contract.EraseUserInput) (out contract.EraseUserResult, err error) {
	erase := &db.InsertDecisionParams{Kind: queue.Erase, UserID: in.UserID}
	if in.UserID == "" && len(in.Aliases) > 0 {
		erase.SourceType = guestSource
	} else {
		err = input.Required("userId", in.UserID)
	}
	if err := cmp.Or(err, checkTerms("aliases", in.Aliases), checkTerms("sourceTypes", in.SourceTypes)); err != nil {
		return out, err
	}
	person, err := h.identify(ctx, c, in)
	if err != nil {
		return out, err
	}
	if in.DryRun {
		return h.countErasure(ctx, c, person)
	}
	erase.Details = person.Encode()
	partial, err := h.decide(ctx, c, erase, func() (_ bool, err error) {
		out, err = h.countErasure(ctx, c, person)
		erase.Details = person.Encode()
		return out.Partial, err
	})
	out.Partial = partial
	return out, err
}

func checkTerms(field string, terms []string) error {
	err := input.Count(field, len(terms), maxTerms)
	for i := 0; err == nil && i < len(terms); i++ {
		err = input.Item(field, i, input.Required("", terms[i]))
	}
	return err
}

// identify gathers what the caller and the directory call the user. The directory must be asked now, while it still knows them.
func (h *Handlers) identify(ctx context.Context, c caller, in contract.EraseUserInput) (*erasure.Person, error) {
	person := &erasure.Person{Number: math.MaxInt64, ID: in.UserID, Aliases: in.Aliases, SourceTypes: in.SourceTypes}
	if in.SourceTypes == nil {
		person.SourceTypes = []string{"user"}
	}
	if in.UserID != "" && h.Host.Directory != nil {
		contact, err := h.Host.Contact(ctx, c.tenant, in.UserID)
		if err != nil {
			return nil, fmt.Errorf("ask the directory for the user's name and addresses: %w", err)
		}
		person.AlsoCalled(contact.Name)
		person.Addresses = slices.Compact(slices.Sorted(maps.Values(contact.Addresses)))
	}
	return person, nil
}

// countErasure also gives the person the names that they had lately as an actor, which so go from the commit.
func (h *Handlers) countErasure(ctx context.Context, c caller, p *erasure.Person) (out contract.EraseUserResult, err error) {
	events := make(map[int64]bool)
	if p.ID != "" {
		if pending, err := c.HasErasure(ctx, db.HasErasureParams{TenantID: c.tenant, UserID: p.ID}); pending || err != nil {
			return contract.EraseUserResult{Partial: true}, err
		}
		caused, err := c.ListEventIDsByActor(ctx, db.ListEventIDsByActorParams{TenantID: c.tenant, ActorID: p.ID, BeforeID: p.Number, MaxRows: maxCounted})
		if err != nil {
			return out, err
		}
		for _, event := range caused {
			events[event.EventID] = true
			p.AlsoCalled(event.ActorName)
		}
		rows, err := c.CountUserRows(ctx, db.CountUserRowsParams{TenantID: c.tenant, UserID: p.ID, MaxRows: maxCounted})
		if err != nil {
			return out, err
		}
		out.Notifications, out.Subscriptions = int(rows.Notifications), int(rows.Subscriptions)
	}
	more, err := h.sampleEvents(ctx, c, p, events)
	out.Events = min(len(events), maxCounted)
	out.Partial = more || max(out.Events, out.Notifications, out.Subscriptions) >= maxCounted
	return out, err
}

// sampleEvents adds those of the newest events that name the person, and reports whether there may be others.
// It leaves out an event that may hold a secret, which dry runs could otherwise be used to guess.
func (h *Handlers) sampleEvents(ctx context.Context, c caller, p *erasure.Person, events map[int64]bool) (more bool, err error) {
	sample, err := c.ScanEvents(ctx, db.ScanEventsParams{TenantID: c.tenant, BeforeID: p.Number, MaxRows: sampledEvents, MaxBytes: sampledBytes})
	if err != nil {
		return false, err
	}
	index, bytes := erasure.NewIndex(p), 0
	var ids []int64
	for _, row := range sample {
		if bytes += len(row.Payload); bytes < sampledBytes && !events[row.ID] && len(index.InScanned(row)) > 0 {
			ids = append(ids, row.ID)
		}
	}
	if more = len(sample) == sampledEvents || bytes >= sampledBytes; len(ids) == 0 {
		return more, nil
	}
	shown, err := h.showEvents(ctx, c, ids, false)
	if err != nil {
		return false, err
	}
	rows, err := c.GetEventsToErase(ctx, db.GetEventsToEraseParams{TenantID: c.tenant, IDs: ids})
	for _, row := range rows {
		event, _ := erasure.DecodeEvent(row) // the clean-up reports an event that cannot be read
		if event.Actor.ID == p.ID {
			p.AlsoCalled(event.Actor.Name)
		}
		if _, changed, _ := erasure.Erase(event, p); changed && !shown[row.ID].Withheld {
			events[row.ID] = true
		}
	}
	return more, err
}
