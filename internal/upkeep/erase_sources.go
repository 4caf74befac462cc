package upkeep

import (
	"context"
	"slices"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/erasure"
	"github.com/belfry/belfry/internal/queue"
)

// eraseSources forgets the sources that are the user, even if no event is left that names them.
func (m *erasing) eraseSources(ctx context.Context) (err error) {
	for _, source := range m.person.Sources() {
		if err == nil {
			err = m.endSubscriptionsTo(ctx, source, "")
		}
		if err == nil {
			err = m.renameSource(ctx, erasure.Renamed{Source: source, NewID: erasure.Erased}, m.ID)
		}
	}
	return err
}

// eraseAddressSources ends the subscriptions to sources whose ids hold an erased email address.
func (g erasures) eraseAddressSources(ctx context.Context) error {
	list := db.ListAddressSourcesParams{TenantID: g.TenantID, MaxRows: chunkRows}
	return g.eachChunk(ctx, func() (bool, error) {
		rows, err := g.q.ListAddressSources(ctx, list)
		more := len(rows) == chunkRows
		for _, row := range slices.Compact(rows) {
			list.AfterType, list.AfterID = row.SourceType, row.SourceID
			for _, p := range g.index.In(row.SourceID) {
				if source := (contract.Source{Type: row.SourceType, ID: row.SourceID}); err == nil && p.IsInSource(source) {
					err = g.byID[p.Number].endSubscriptionsTo(ctx, source, "")
				}
			}
		}
		return more, err
	})
}

// awaitDecisions counts a source as skipped while a cancel or a retraction has still to find its events by its id.
func (c *cleanUp) awaitDecisions(ctx context.Context, sources ...contract.Source) error {
	for _, source := range sources {
		pending, err := c.q.HasDecisionOnSource(ctx, db.HasDecisionOnSourceParams{TenantID: c.TenantID, SourceType: source.Type, SourceID: source.ID})
		if pending || err != nil {
			return c.count(1, err)
		}
	}
	return nil
}

// renameSource takes a source's id out of the moves, hidden sources and replacements from before a number.
func (c *cleanUp) renameSource(ctx context.Context, source erasure.Renamed, before int64) error {
	skipped := c.skipped
	if err := c.awaitDecisions(ctx, source.Source); err != nil || c.skipped > skipped {
		return err
	}
	if err := c.eachChunk(ctx, func() (bool, error) {
		changed, err := c.q.RenameSource(ctx, db.RenameSourceParams{
			TenantID: c.TenantID, SourceType: source.Type, SourceID: source.ID, NewID: source.NewID, BeforeID: before, MaxRows: chunkRows,
		})
		return changed == chunkRows, err
	}); err != nil {
		return err
	}
	if err := c.deleteSpentMoves(ctx, source.Source, before); err != nil {
		return err
	}
	return c.deleteReplacements(ctx, source.Source, "", before)
}

func (c *cleanUp) deleteSpentMoves(ctx context.Context, source contract.Source, before int64) error {
	return c.q.DeleteSpentMoves(ctx, db.DeleteSpentMovesParams{TenantID: c.TenantID, SourceType: source.Type, SourceID: source.ID, BeforeID: before})
}

// deleteReplacements deletes that of one tag, or all of a source's for "".
func (c *cleanUp) deleteReplacements(ctx context.Context, source contract.Source, tag string, before int64) error {
	del := db.DeleteReplacementsParams{TenantID: c.TenantID, SourceType: source.Type, SourceID: source.ID, BeforeID: before, MaxRows: chunkRows}
	del.FirstTag, del.LastTag = queue.Range(tag)
	return c.eachChunk(ctx, func() (bool, error) {
		row, err := c.q.DeleteReplacements(ctx, del)
		return row.Deleted == chunkRows, c.count(row.Skipped, err)
	})
}
