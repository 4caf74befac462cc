package commands

import (
	"context"
	"slices"
	"time"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/commands/cursor"
	"github.com/belfry/belfry/internal/db"
	"github.com/belfry/belfry/internal/policy"
	"github.com/belfry/belfry/internal/queue"
)

// formerItem is an item before a change. Its names are short, so that [contract.MaxUndo] of them fit a token.
type formerItem struct {
	EventID   int64 `json:"e"`
	State     int16 `json:"s"`
	ArrivedAt int64 `json:"a"` // in Unix microseconds, as is WrittenAt
	Xact      int64 `json:"x"`
	WrittenAt int64 `json:"w"`
}

// undoable is the result of a change, given the rows as they were.
func undoable[Row db.ArchiveNotificationsRow | db.SnoozeNotificationsRow](c caller, before []Row) contract.MarkResult {
	out := contract.MarkResult{Changed: len(before)}
	if len(before) == 0 || len(before) > contract.MaxUndo {
		return out
	}
	items := make([]formerItem, len(before))
	for i := range before {
		row := db.ArchiveNotificationsRow(before[i])
		items[i] = formerItem{row.EventID, row.State, row.ArrivedAt.UnixMicro(), row.Xact, row.WrittenAt.UnixMicro()}
	}
	out.Undo = cursor.Encode(c.owns("undo"), items)
	return out
}

// valid keeps a token, which is not signed, from storing what no change could have returned.
func (f formerItem) valid() bool {
	states := slices.Concat(policy.StatesIn(contract.StateAll), policy.StatesIn(contract.StateArchived))
	return slices.Contains(states, f.State) &&
		min(f.ArrivedAt, f.WrittenAt, f.Xact) >= 0 && max(f.ArrivedAt, f.WrittenAt) < endOfTime.UnixMicro()
}

func (*Handlers) undoNotificationChange(ctx context.Context, c caller, in contract.UndoInput) (out contract.MarkResult, err error) {
	if in.Undo == "" {
		return out, contract.Errorf(contract.CodeMissingRequiredField, "undo", "is required; take it from the change's result")
	}
	var items []formerItem
	if cursor.Decode(c.owns("undo"), "undo", in.Undo, &items) != nil || slices.ContainsFunc(items, func(f formerItem) bool { return !f.valid() }) {
		return out, contract.Errorf(contract.CodeInvalidField, "undo", "did not come from a change to this inbox")
	}
	params := db.RestoreNotificationsParams{TenantID: c.tenant, UserID: c.user, Announcement: queue.Announcement(c.tenant, c.user)}
	for _, item := range items {
		params.EventIDs = append(params.EventIDs, item.EventID)
		params.States = append(params.States, item.State)
		params.ArrivedAts = append(params.ArrivedAts, time.UnixMicro(item.ArrivedAt))
		params.Xacts = append(params.Xacts, item.Xact)
		params.WrittenAts = append(params.WrittenAts, time.UnixMicro(item.WrittenAt))
	}
	restored, err := c.RestoreNotifications(ctx, params)
	return contract.MarkResult{Changed: int(restored)}, err
}
