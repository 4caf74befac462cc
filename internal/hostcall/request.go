package hostcall

import (
	"context"
	"slices"
	"time"

	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/contract"
)

// requestDeadline is how long the host has to answer while a user waits.
const requestDeadline = 3 * time.Second

// forRequest returns a round that does not queue behind the executors', and a
// context with none of the request's values: the callback sees what it sees at dispatch.
func (h *Host) forRequest(ctx context.Context) (*Round, context.Context, context.CancelFunc) {
	r := h.NewRound()
	r.limit, r.deadline, r.Within = new(limit), requestDeadline, requestDeadline
	bare, cancel := context.WithCancel(context.Background())
	stop := context.AfterFunc(ctx, cancel)
	return r, bare, func() { stop(); cancel() }
}

func (r *Round) wait(ctx context.Context) {
	replies := r.ask(ctx)
	for range r.calls {
		(<-replies).apply()
	}
}

// MayRead says whether a user may read each of some sources, and waits for the answers.
// It leaves out a source that the host fails on, and returns one such error.
func (h *Host) MayRead(ctx context.Context, tenant, userID string, sources []contract.Source) (answers map[contract.Source]bool, failure error) {
	const maxAskedAlone = 100
	answers, started := make(map[contract.Source]bool, len(sources)), time.Now()
	for _, ask := range []func(*Round, string, contract.Source, ...string) *Question{(*Round).Readers, (*Round).ReadersAlone} {
		r, bare, cancel := h.forRequest(ctx)
		questions := make([]*Question, len(sources))
		for i, source := range sources {
			questions[i] = ask(r, tenant, source, userID)
		}
		r.wait(bare)
		cancel()

		var again []contract.Source
		for i, q := range questions {
			if q.Err() == nil {
				answers[sources[i]] = q.Allows(userID)
			} else if failure = q.Err(); len(q.call.questions) > 1 && len(again) < maxAskedAlone {
				again = append(again, sources[i])
			}
		}
		if sources = again; len(again) == 0 || time.Since(started) > requestDeadline/2 {
			break
		}
	}
	return answers, failure
}

// Describe names those of some sources that the host can, and returns one error if it fails on any.
func (h *Host) Describe(ctx context.Context, tenant string, sources []contract.Source) (records map[contract.Source]catalog.Record, failure error) {
	byType := make(map[string][]string)
	for _, source := range sources {
		byType[source.Type] = append(byType[source.Type], source.ID)
	}
	_, bare, cancel := h.forRequest(ctx)
	defer cancel()
	records = make(map[contract.Source]catalog.Record, len(sources))
	for sourceType, ids := range byType {
		var found map[string]catalog.Record
		if err := Call(bare, tenant, requestDeadline, func(ctx context.Context) (err error) {
			found, err = h.Sources[sourceType].Describe(ctx, slices.Clone(ids))
			return err
		}); err != nil {
			failure = err
			continue
		}
		for _, id := range ids {
			records[contract.Source{Type: sourceType, ID: id}] = found[id]
		}
	}
	return records, failure
}
