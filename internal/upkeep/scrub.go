package upkeep

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/queue"
)

// keptMembers are what a scrubbed payload still has: who and what it was about, and nothing that it said.
var keptMembers = []string{"actor", "guests", "moved", "parents", "recipients", "tag"}

// Scrub takes the data and texts out of the dispatched Sensitive events that no longer need them.
func (u *Upkeep) Scrub(ctx context.Context) error {
	return queue.Drain(ctx, func() (bool, error) {
		rows, err := queue.Quick(u.Pool).ListSpentSecrets(ctx, chunkEvents)
		if err != nil || len(rows) == 0 {
			return false, err
		}
		done, err := u.scrub(ctx, rows)
		return len(rows) == chunkEvents && done > 0, err
	})
}

// ScrubUndispatched does the same for those that were cancelled, or have expired, before they got that far.
func (u *Upkeep) ScrubUndispatched(ctx context.Context) error {
	q, types := queue.Quick(u.Pool), u.Catalog.SensitiveTypes()
	if len(types) == 0 {
		return nil
	}
	now, err := q.Now(ctx)
	if err != nil {
		return err
	}
	rows, err := q.ListUndispatchedSecrets(ctx, db.ListUndispatchedSecretsParams{
		EventTypes: types, CancelledSince: time.Unix(u.cancelsScrubbedTo.Load(), 0),
	})
	if err != nil {
		return err
	}
	var spent []db.ListSpentSecretsRow
	for _, row := range rows {
		if row.Cancelled || !now.Before(u.Catalog.Type(row.EventType).ExpiresAt(row.HappenedAt, row.ExpiresAt)) {
			spent = append(spent, db.ListSpentSecretsRow{TenantID: row.TenantID, EventID: row.EventID})
		}
	}
	left := len(spent)
	for chunk := range slices.Chunk(spent, chunkEvents) {
		done, err := u.scrub(ctx, chunk)
		if left -= done; err != nil {
			return err
		}
	}
	if left == 0 {
		u.cancelsScrubbedTo.Store(now.Add(-tidyEvery).Unix()) // the overlap covers a cancellation that was still to commit
	}
	return nil
}

// scrub passes over the events that are locked, and counts the others.
func (u *Upkeep) scrub(ctx context.Context, events []db.ListSpentSecretsRow) (done int, err error) {
	var keys db.LockSecretsParams
	for _, e := range events {
		keys.TenantIDs, keys.EventIDs = append(keys.TenantIDs, e.TenantID), append(keys.EventIDs, e.EventID)
	}
	err = queue.Tx(ctx, u.Pool, func(ctx context.Context, q *db.Queries) error {
		rows, err := q.LockSecrets(ctx, keys)
		if done = len(rows); err != nil {
			return err
		}
		write := db.ScrubEventsParams{Audience: int16(catalog.HintedOnly)}
		for _, row := range rows {
			write.TenantIDs, write.EventIDs = append(write.TenantIDs, row.TenantID), append(write.EventIDs, row.ID)
			write.Payloads = append(write.Payloads, scrubbed(row.Payload))
		}
		return q.ScrubEvents(ctx, write)
	})
	return done, err
}

func scrubbed(payload string) string {
	var members map[string]jsontext.Value
	_ = json.Unmarshal([]byte(payload), &members) // what cannot be read is not kept
	maps.DeleteFunc(members, func(key string, _ jsontext.Value) bool { return !slices.Contains(keptMembers, key) })
	out, _ := json.Marshal(members, json.Deterministic(true))
	return string(out)
}
