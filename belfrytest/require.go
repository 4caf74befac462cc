package belfrytest

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/contract"
)

// RequireEmitted returns the latest event of this type and source, and ends the
// test if there is none.
func (h *Harness) RequireEmitted(eventType, sourceType, sourceID string) contract.Event {
	h.t.Helper()
	var others []string
	for _, e := range slices.Backward(h.Emitted()) {
		if e.EventType == eventType && e.SourceType == sourceType && e.SourceID == sourceID {
			return e
		}
		others = append(others, name(e))
	}
	h.t.Fatalf("no %s was emitted on %s %s; there are %q", eventType, sourceType, sourceID, others)
	return contract.Event{}
}

// RequireInbox ends the test unless a user's [Harness.Inbox] has exactly these
// titles, newest first.
func (h *Harness) RequireInbox(userID string, titles ...string) {
	h.t.Helper()
	var got []string
	for _, item := range h.Inbox(userID) {
		got = append(got, item.Title)
	}
	if !slices.Equal(got, titles) {
		h.logWhyNot(userID, notInInbox)
		h.fail("the inbox of %s has %q, want %q", userID, got, titles)
	}
}

// RequireFollowing ends the test unless a user is [Harness.Following] exactly the records of
// these names, in any order. One that has no name is given by type and id, as in "task 42".
func (h *Harness) RequireFollowing(userID string, names ...string) {
	h.t.Helper()
	var got []string
	for _, s := range h.Following(userID) {
		got = append(got, cmp.Or(s.Name, s.SourceType+" "+s.SourceID))
	}
	slices.Sort(got)
	if !slices.Equal(got, slices.Sorted(slices.Values(names))) {
		h.t.Fatalf("%s follows %q, want %q", userID, got, names)
	}
}

// RequireSent ends the test unless a user was [Harness.Sent] exactly these
// messages, oldest first. Each is given as the titles of its items, so a digest
// has several.
func (h *Harness) RequireSent(userID string, messages ...[]string) {
	h.t.Helper()
	if got := titlesOf(h.Sent(userID)); !slices.EqualFunc(got, messages, slices.Equal) {
		h.logWhyNot(userID, notSent)
		h.fail("%s was sent %q, want %q", userID, got, messages)
	}
}

// RequireSentToGuest ends the test unless a guest was [Harness.SentToGuest] exactly these titles, oldest first.
func (h *Harness) RequireSentToGuest(address string, titles ...string) {
	h.t.Helper()
	if got := slices.Concat(titlesOf(h.SentToGuest(address))...); !slices.Equal(got, titles) {
		h.fail("the guest %s was sent %q, want %q", address, got, titles)
	}
}

// RequirePosted ends the test unless a destination was [Harness.Posted] exactly
// these titles, oldest first.
func (h *Harness) RequirePosted(d contract.Destination, titles ...string) {
	h.t.Helper()
	if got := slices.Concat(titlesOf(h.Posted(d))...); !slices.Equal(got, titles) {
		h.fail("%s on %s was posted %q, want %q", d.Address, d.Channel, got, titles)
	}
}

func titlesOf(messages []channel.Message) [][]string {
	titles := make([][]string, len(messages))
	for i, m := range messages {
		for _, item := range m.Items {
			titles[i] = append(titles[i], item.Title)
		}
	}
	return titles
}

func name(e contract.Event) string { return e.EventType + " on " + e.SourceType + " " + e.SourceID }

// logWhyNot logs what kept each event from a user.
func (h *Harness) logWhyNot(userID string, causes func(contract.RecipientTrace) []string) {
	h.t.Helper()
	for _, e := range h.Emitted() {
		for _, cause := range causes(h.Explain(e.ID, userID)) {
			h.t.Logf("%s, for %s: %s", name(e), userID, cause)
		}
	}
}

func notInInbox(r contract.RecipientTrace) []string {
	if r.InInbox {
		return nil
	}
	return []string{coded(r.Code, r.Explanation)}
}

func notSent(r contract.RecipientTrace) (causes []string) {
	if len(r.Deliveries) == 0 {
		if r.InInbox {
			return []string{"It is in their inbox, but no other channel is on for them in the category " + r.Category + "."}
		}
		return notInInbox(r)
	}
	for _, d := range r.Deliveries {
		if d.Status != contract.DeliverySent {
			causes = append(causes, fmt.Sprintf("%s is %s: %s", d.Channel, d.Status, coded(d.Code, d.Explanation)))
		}
	}
	return causes
}

func coded(code contract.Code, explanation string) string {
	if code == "" {
		return explanation
	}
	return string(code) + ": " + explanation
}

// fail ends the test. It names the events that failed, since those are the usual cause.
func (h *Harness) fail(format string, args ...any) {
	h.t.Helper()
	for _, e := range h.Emitted() {
		if e.ErrorMessage != "" {
			h.t.Logf("%s is %s: %s: %s", name(e), e.Status, e.ErrorCode, e.ErrorMessage)
		}
	}
	h.t.Fatalf(format, args...)
}
