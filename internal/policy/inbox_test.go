package policy_test

import (
	"slices"
	"testing"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/policy"
)

// inboxStates is every state of an item: unseen, seen and read, and the same in the archive.
var inboxStates = []policy.State{0, 1, 2, 4, 5, 6}

func TestTransitions(t *testing.T) {
	t.Parallel()
	for mark, want := range map[contract.Mark][]int16{
		contract.MarkSeen:       {1, 1, 2, 5, 5, 6},
		contract.MarkRead:       {2, 2, 2, 6, 6, 6},
		contract.MarkUnread:     {0, 1, 1, 4, 5, 5},
		contract.MarkArchived:   {4, 5, 6, 4, 5, 6},
		contract.MarkUnarchived: {0, 1, 2, 0, 1, 2},
	} {
		next := policy.Transitions(mark)
		for i, from := range inboxStates {
			if next[from] != want[i] {
				t.Errorf("%s turns %d into %d, want %d", mark, from, next[from], want[i])
			}
		}
		if len(next) > int(policy.Withheld) {
			t.Errorf("%s has a way out of Withheld", mark)
		}
	}
	if policy.Transitions("starred") != nil {
		t.Error("an unknown mark has transitions")
	}
}

func TestStatesIn(t *testing.T) {
	t.Parallel()
	for _, s := range inboxStates {
		shelved := s.IsArchived()
		for part, want := range map[contract.InboxState]bool{
			"": !shelved, contract.StateAll: !shelved, contract.StateSnoozed: !shelved, contract.StateArchived: shelved, "unknown": false,
			contract.StateUnseen: !shelved && !s.IsSeen(), contract.StateUnread: !shelved && !s.IsRead(), contract.StateRead: !shelved && s.IsRead(),
		} {
			if got := slices.Contains(policy.StatesIn(part), int16(s)); got != want {
				t.Errorf("%q shows the state %d: %t, want %t", part, s, got, want)
			}
		}
	}
}

func TestSourceKey(t *testing.T) {
	t.Parallel()
	// Keys are stored, so this one must never change.
	if got := policy.SourceKey(contract.Source{Type: "task", ID: "42"}); got != 8398950781905905299 {
		t.Errorf("the key of task 42 is %d", got)
	}
	if policy.SourceKey(contract.Source{Type: "task", ID: "42"}) == policy.SourceKey(contract.Source{Type: "task4", ID: "2"}) {
		t.Error("the type runs into the id")
	}
}

func TestCountsAreCapped(t *testing.T) {
	t.Parallel()
	for in, want := range map[[2]int32]contract.Counts{
		{10_000, 10_000}: {Unread: 10_000, Unseen: 10_000},
		{10_001, 3}:      {Unread: 10_000, Unseen: 3, Capped: true},
		{10_001, 10_001}: {Unread: 10_000, Unseen: 10_000, Capped: true},
	} {
		if got := policy.Counts(in[0], in[1]); got != want {
			t.Errorf("%v gives %+v, want %+v", in, got, want)
		}
	}
}
