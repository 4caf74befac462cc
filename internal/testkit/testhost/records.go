package testhost

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/host"
)

// Records is a module's side of one source type. Everybody may read everything, until a test says otherwise.
type Records struct {
	// Calls counts the calls of Readers.
	Calls atomic.Int32

	denied sync.Map // user and source id, of which "*" is all
	broken sync.Map // source id
}

// Deny takes a record, or with "*" all of them, from a user.
func (r *Records) Deny(userID, sourceID string) { r.denied.Store([2]string{userID, sourceID}, true) }

// Break makes every call that asks about a record fail.
func (r *Records) Break(sourceID string) { r.broken.Store(sourceID, true) }

// Reset undoes Deny and Break.
func (r *Records) Reset() {
	r.denied.Clear()
	r.broken.Clear()
}

// AsPart is a change to a configuration, which then has no Access.
func (r *Records) AsPart(sourceType string) func(*belfry.Config) {
	return func(c *belfry.Config) {
		c.Access = nil
		c.Parts = append(c.Parts, catalog.Part{Sources: map[string]catalog.SourceType{sourceType: {Readers: r.readers, Describe: describe}}})
	}
}

func (r *Records) readers(ctx context.Context, sourceIDs, userIDs []string) (readers []catalog.Reader, _ error) {
	r.Calls.Add(1)
	if p, _ := host.PrincipalFrom(ctx); p.ActorID != "" || p.Scopes != nil {
		return nil, fmt.Errorf("the callback sees %+v, not the tenant alone", p)
	}
	for i, id := range sourceIDs {
		if _, broken := r.broken.Load(id); broken {
			return nil, errors.New("cannot read " + id)
		}
		_, one := r.denied.Load([2]string{userIDs[i], id})
		if _, all := r.denied.Load([2]string{userIDs[i], "*"}); !one && !all {
			readers = append(readers, catalog.Reader{SourceID: id, UserID: userIDs[i]})
		}
	}
	return readers, nil
}

func describe(_ context.Context, sourceIDs []string) (map[string]catalog.Record, error) {
	records := make(map[string]catalog.Record)
	for _, id := range sourceIDs {
		records[id] = catalog.Record{Name: "Record " + id, URL: "/records/" + id}
	}
	return records, nil
}
