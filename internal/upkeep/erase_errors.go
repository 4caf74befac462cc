package upkeep

import (
	"context"
	"slices"

	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/erasure"
)

// eraseErrors clears the errors of sends that quote an address or an alias.
// Messages come before deliveries, to which a message hands its error when it is sent.
func (g erasures) eraseErrors(ctx context.Context) error {
	for _, table := range []string{"message", "delivery", "address_hold", "channel_failure"} {
		next := db.ScanErrorsParams{OfTable: table, TenantID: g.TenantID, MaxRows: chunkRows}
		if err := g.eachChunk(ctx, func() (bool, error) {
			found, err := g.q.ScanErrors(ctx, next)
			// A chunk with something to clear is read again, to clear it.
			if next.Clear = slices.DeleteFunc(found.Messages, g.isClean); len(next.Clear) == 0 {
				next.After = found.Last
			}
			return found.Last != "", err
		}); err != nil {
			return err
		}
	}
	return nil
}

func (g erasures) isClean(message string) bool {
	return !slices.ContainsFunc(g.index.In(message), func(p *erasure.Person) bool { return p.IsInError(message) })
}
