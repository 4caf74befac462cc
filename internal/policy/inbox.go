package policy

import (
	"crypto/sha256"
	"encoding/binary"

	"github.com/belfry/belfry/contract"
)

// State is the state of a notification, as it is stored. That read implies
// seen follows from there being no state for the opposite.
type State int16

// Archived is a flag beside the first three. Withheld is outside the inbox.
const (
	Unseen   State = 0
	Seen     State = 1
	Read     State = 2
	Archived State = 4
	Withheld State = 8
)

// IsSeen reports whether the item has been seen, or read.
func (s State) IsSeen() bool { return s&(Seen|Read) != 0 }

// IsRead reports whether the item has been read.
func (s State) IsRead() bool { return s&Read != 0 }

// IsArchived reports whether the item is in the archive.
func (s State) IsArchived() bool { return s&Archived != 0 }

// ReadStates are those of an item that has been read.
func ReadStates() []int16 { return []int16{int16(Read), int16(Read | Archived)} }

// HandledStates are those of an item that has been read or archived.
func HandledStates() []int16 { return append(StatesIn(contract.StateArchived), int16(Read)) }

// Describable are the codes of a notification whose user may know what it says:
// it is in their inbox, or only their own preferences kept it out.
func Describable() []string {
	return []string{"", string(contract.CodeOptedOut), string(contract.CodeOffForTenant), string(contract.CodeChannelOff)}
}

// Retractable are the codes that a retraction replaces, so that nothing can show or describe the item again.
func Retractable() []string { return append(Describable(), string(contract.CodeHidden)) }

// Transitions returns the state that mark turns each state into, indexed by
// state, or nil for an unknown mark.
func Transitions(mark contract.Mark) []int16 {
	next := make([]int16, Withheld)
	for s := range Withheld {
		progress, shelf := s&^Archived, s&Archived
		switch mark {
		case contract.MarkSeen:
			progress = max(progress, Seen)
		case contract.MarkRead:
			progress = Read
		case contract.MarkUnread:
			progress = min(progress, Seen)
		case contract.MarkArchived:
			shelf = Archived
		case contract.MarkUnarchived:
			shelf = 0
		default:
			return nil
		}
		next[s] = int16(progress | shelf)
	}
	return next
}

// StatesIn returns the states that a part of an inbox shows, or nil for an unknown part.
func StatesIn(part contract.InboxState) []int16 {
	const unseen, seen, read, archived = int16(Unseen), int16(Seen), int16(Read), int16(Archived)
	switch part {
	case "", contract.StateAll, contract.StateSnoozed:
		return []int16{unseen, seen, read}
	case contract.StateUnseen:
		return []int16{unseen}
	case contract.StateUnread:
		return []int16{unseen, seen}
	case contract.StateRead:
		return []int16{read}
	case contract.StateArchived:
		return []int16{archived | unseen, archived | seen, archived | read}
	}
	return nil
}

// SourceKey stands for a source within one inbox. It is stored, and is never zero.
func SourceKey(source contract.Source) int64 {
	sum := sha256.Sum256([]byte(source.Type + "\x00" + source.ID))
	return int64(binary.BigEndian.Uint64(sum[:])) | 1
}

// Counts caps counts that were taken up to one past [contract.MaxCount].
func Counts(unread, unseen int32) contract.Counts {
	return contract.Counts{
		Unread: min(int(unread), contract.MaxCount),
		Unseen: min(int(unseen), contract.MaxCount),
		Capped: unread > contract.MaxCount,
	}
}
