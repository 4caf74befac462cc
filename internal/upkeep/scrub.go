package upkeep

import (
	"context"
	"maps"
	"slices"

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
		if err != nil {
			return false, err
		}
		return u.scrub(ctx, rows)
	})
}

// ScrubUndispatched does the same for those that never got that far. It reads the whole event queue.
func (u *Upkeep) ScrubUndispatched(ctx context.Context) error {
	list := db.ListUndispatchedSecretsParams{MaxRows: chunkEvents}
	for _, key := range u.Catalog.TypeKeys() {
		if kind := u.Catalog.Type(key); kind.Sensitive {
			list.EventTypes, list.ExpirySeconds = append(list.EventTypes, key), append(list.ExpirySeconds, kind.Expires.Seconds())
		}
	}
	if len(list.EventTypes) == 0 {
		return nil
	}
	return queue.Drain(ctx, func() (bool, error) {
		rows, err := queue.Quick(u.Pool).ListUndispatchedSecrets(ctx, list)
		if err != nil {
			return false, err
		}
		spent := make([]db.ListSpentSecretsRow, len(rows))
		for i, row := range rows {
			spent[i] = db.ListSpentSecretsRow(row)
		}
		return u.scrub(ctx, spent)
	})
}

func (u *Upkeep) scrub(ctx context.Context, events []db.ListSpentSecretsRow) (more bool, err error) {
	if len(events) == 0 {
		return false, nil
	}
	var keys db.ExpireEventsParams
	for _, e := range events {
		keys.TenantIDs, keys.EventIDs = append(keys.TenantIDs, e.TenantID), append(keys.EventIDs, e.EventID)
	}
	err = queue.Tx(ctx, u.Pool, func(ctx context.Context, q *db.Queries) error {
		if err := q.ExpireEvents(ctx, keys); err != nil {
			return err
		}
		rows, err := q.LockPayloads(ctx, db.LockPayloadsParams(keys))
		if more = len(events) == chunkEvents && len(rows) > 0; err != nil {
			return err
		}
		write := db.ScrubEventsParams{Audience: int16(catalog.HintedOnly)}
		for _, row := range rows {
			write.TenantIDs, write.EventIDs = append(write.TenantIDs, row.TenantID), append(write.EventIDs, row.ID)
			write.Payloads = append(write.Payloads, scrubbed(row.Payload))
		}
		return q.ScrubEvents(ctx, write)
	})
	return more, err
}

func scrubbed(payload string) string {
	var members map[string]jsontext.Value
	_ = json.Unmarshal([]byte(payload), &members) // what cannot be read is not kept
	maps.DeleteFunc(members, func(key string, _ jsontext.Value) bool { return !slices.Contains(keptMembers, key) })
	out, _ := json.Marshal(members, json.Deterministic(true))
	return string(out)
}
