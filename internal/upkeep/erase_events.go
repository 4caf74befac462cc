package upkeep

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/erasure"
	"github.com/belfry/belfry/internal/input"
	"github.com/belfry/belfry/internal/queue"
)

// rewriteEvents rewrites the listed events. One that has to wait stays listed, for another pass.
func (g erasures) rewriteEvents(ctx context.Context) error {
	return g.eachListed(ctx, func(ids []int64, people map[int64][]*erasure.Person) error {
		if err := g.eachEvent(ctx, ids, func(row db.GetEventsToEraseRow) error {
			waiting, err := g.eraseFrom(ctx, row, people[row.ID])
			for _, p := range waiting {
				g.byID[p.Number].skipped++
			}
			people[row.ID] = slices.DeleteFunc(slices.Clone(people[row.ID]), func(p *erasure.Person) bool { return slices.Contains(waiting, p) })
			return err
		}); err != nil || len(ids) == 0 {
			return err
		}
		done := db.AddEventsToEraseParams{TenantID: g.TenantID}
		for _, id := range ids {
			addTo(&done, id, people[id])
		}
		return g.q.DeleteEventsToErase(ctx, db.DeleteEventsToEraseParams(done))
	})
}

// eraseFrom takes people out of one event, and returns those who have to wait.
func (g erasures) eraseFrom(ctx context.Context, row db.GetEventsToEraseRow, people []*erasure.Person) (waiting []*erasure.Person, err error) {
	before, err := erasure.DecodeEvent(row)
	after, changed := before, false
	if err == nil {
		after, changed, err = erasure.Erase(before, people...)
	}
	if err != nil {
		for _, p := range people {
			g.byID[p.Number].err = err
		}
		return people, nil
	}
	if len(after.DroppedGuests) > 0 {
		unsent, err := g.q.ListUnsentGuests(ctx, db.ListUnsentGuestsParams{TenantID: g.TenantID, EventID: row.ID, Addresses: after.DroppedGuests})
		if err != nil {
			return nil, err
		}
		if guests, rest := erasure.SplitByGuests(people, unsent); len(guests) > 0 {
			waiting, err = g.eraseFrom(ctx, row, rest)
			return append(waiting, guests...), err
		}
	}
	if !changed {
		return nil, nil
	}
	skipped := g.skipped
	if err := g.rewrite(ctx, row, before, after, people); err != nil || g.skipped > skipped {
		return people, err
	}
	return nil, nil
}

// rewrite keeps the event's hash, so that a producer's retry is still a duplicate and does not bring the user back.
func (c *cleanUp) rewrite(ctx context.Context, row db.GetEventsToEraseRow, before, e erasure.Event, people []*erasure.Person) error {
	// The copies go first. Once the event is rewritten, nothing says which they were.
	skipped, number := c.skipped, slices.MaxFunc(people, func(a, b *erasure.Person) int { return cmp.Compare(a.Number, b.Number) }).Number
	if len(e.Renamed) > 0 || e.Tag != before.Tag {
		if err := c.awaitDecisions(ctx, before.Source); err != nil || c.skipped > skipped {
			return err
		}
	}
	// Under a new id the event is out of reach of its source's moves, so it takes the parents that they gave it.
	moved := e.Source != before.Source && !slices.Equal(before.Parents, before.CurrentParents)
	if moved {
		if err := c.awaitDecisions(ctx, before.Parents...); err != nil || c.skipped > skipped {
			return err
		}
		e.Parents = e.CurrentParents
	}
	for _, renamed := range e.Renamed {
		if err := c.renameSource(ctx, renamed, number); err != nil || c.skipped > skipped {
			return err
		}
	}
	if e.Tag != before.Tag {
		if err := c.deleteReplacements(ctx, before.Source, before.Tag, number); err != nil || c.skipped > skipped {
			return err
		}
	}
	if addresses := slices.Concat(e.DroppedAddresses, e.DroppedGuests); len(addresses) > 0 {
		if err := c.cancelDeliveries(ctx, []int64{row.ID}, []string{""}, addresses); err != nil || c.skipped > skipped {
			return err
		}
		if err := c.q.DeleteDeliveriesToAddresses(ctx, db.DeleteDeliveriesToAddressesParams{TenantID: c.TenantID, EventID: row.ID, Addresses: addresses}); err != nil {
			return err
		}
	}
	if err := c.eraseReasons(ctx, row.ID, e.DroppedReasons); err != nil {
		return err
	}

	rewrite := db.RewriteEventParams{
		TenantID: c.TenantID, ID: row.ID, OldPayload: row.Payload, OldSourceID: row.SourceID, OldDestinations: row.Destinations, OldError: row.ErrorMessage,
		SourceID: e.Source.ID, PayloadHash: row.PayloadHash, Payload: string(e.Payload),
		Parents: input.EncodeList(e.Parents), Destinations: input.EncodeList(e.Destinations),
		WithContent: row.Texts != "", Tag: e.Tag, Texts: e.Texts.Encode(), ActorID: e.Actor.ID, ActorName: e.StoredActor().Name, ErrorMessage: e.Error,
	}
	if row.Texts == "{}" { // which marks a secret as scrubbed
		rewrite.Texts = row.Texts
	}
	if e.Source.ID != row.SourceID { // two sources may have become one, and their events must stay distinct
		hash := sha256.Sum256(fmt.Appendf(nil, "%d", row.ID))
		rewrite.PayloadHash = hash[:]
	}
	rewrite.ParentTypes, rewrite.ParentIDs = columnsOfMissing(before.Parents, e.Parents)
	if moved {
		rewrite.NewParentTypes, rewrite.NewParentIDs = columnsOfMissing(e.Parents, before.Parents)
	}
	rewritten, err := c.q.RewriteEvent(ctx, rewrite)
	if err == nil && e.Source != before.Source {
		err = c.deleteSpentMoves(ctx, before.Source, number)
	}
	return c.count(1-int32(rewritten), err)
}

// columnsOfMissing returns those of some sources that are not among others.
func columnsOfMissing(sources, others []contract.Source) (types, ids []string) {
	for _, source := range sources {
		if !slices.Contains(others, source) {
			types, ids = append(types, source.Type), append(ids, source.ID)
		}
	}
	return types, ids
}

// eraseReasons drops some reasons from the rows of everybody who was told of an event.
func (c *cleanUp) eraseReasons(ctx context.Context, eventID int64, reasons []string) error {
	if len(reasons) == 0 {
		return nil
	}
	list := db.ListNotificationsOfEventsParams{TenantID: c.TenantID, EventIDs: []int64{eventID}, AfterEvent: eventID, MaxRows: chunkRows}
	list.FirstUser, list.LastUser = queue.Range("")
	return c.eachChunk(ctx, func() (bool, error) {
		rows, err := c.q.ListNotificationsOfEvents(ctx, list)
		if err != nil {
			return false, err
		}
		erase := db.EraseReasonsParams{TenantID: c.TenantID, EventID: eventID, Reasons: reasons}
		for _, row := range rows {
			erase.UserIDs, list.AfterUser = append(erase.UserIDs, row.UserID), row.UserID
		}
		return len(rows) == chunkRows, c.q.EraseReasons(ctx, erase)
	})
}
