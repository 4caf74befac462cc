package hostcall

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/contract"
)

// Round gathers the questions of one batch, so that the host is asked once for
// each source and once for each tenant's contacts.
type Round struct {
	// Within, if set, is how long new calls start. Questions that are left get [ErrNotAsked].
	Within time.Duration

	host      *Host
	questions []*Question
	byTopic   map[topic]*Question
}

// topic has no source for a question to the directory.
type topic struct {
	tenant string
	source contract.Source
}

// Question is one call to the host. A nil Question has been answered, and allows everybody.
type Question struct {
	topic
	userIDs []string

	// The call writes these. They are read only after it has reported success.
	allowed  []string
	contacts map[string]channel.Contact

	answered bool
	err      error
}

// NewRound starts an empty round.
func (h *Host) NewRound() *Round {
	return &Round{host: h, byTopic: make(map[topic]*Question)}
}

// Readers asks which of these users may read a source.
func (r *Round) Readers(tenant string, source contract.Source, userIDs ...string) *Question {
	t := topic{tenant, source}
	q := r.byTopic[t]
	if q == nil {
		q = &Question{topic: t}
		r.byTopic[t] = q
		r.questions = append(r.questions, q)
	}
	q.userIDs = append(q.userIDs, userIDs...)
	return q
}

// Contact asks how to reach a user.
func (r *Round) Contact(tenant, userID string) *Question {
	return r.Readers(tenant, contract.Source{}, userID)
}

// Answered reports whether the other methods may be called.
func (q *Question) Answered() bool { return q == nil || q.answered }

// Size makes a question [Work] by itself.
func (q *Question) Size() (tenant string, rows int) {
	if q == nil {
		return "", 0
	}
	return q.tenant, 1
}

// Err is the call's error, panic or time-out.
func (q *Question) Err() error {
	if q == nil {
		return nil
	}
	return q.err
}

// Allows reports whether Access named the user.
func (q *Question) Allows(userID string) bool {
	if q == nil {
		return true
	}
	_, found := slices.BinarySearch(q.allowed, userID)
	return found
}

// Contact returns what the directory knows of the user, which may be nothing.
func (q *Question) Contact(userID string) channel.Contact { return q.contacts[userID] }

func (q *Question) ask(ctx context.Context, h *Host) (err error) {
	slices.Sort(q.userIDs)
	userIDs := slices.Compact(q.userIDs)
	if q.source == (contract.Source{}) {
		if h.Directory == nil {
			return errors.New("is not configured")
		}
		q.contacts, err = h.Directory(ctx, userIDs)
		return err
	}
	q.allowed, err = h.Access(ctx, q.source, userIDs)
	if !slices.IsSorted(q.allowed) {
		q.allowed = slices.Sorted(slices.Values(q.allowed)) // a copy: the host may share its slice
	}
	return err
}

// Contact asks the directory about one user, and waits for the answer.
func (h *Host) Contact(ctx context.Context, tenant, userID string) (channel.Contact, error) {
	q := h.NewRound().Contact(tenant, userID)
	if err := Call(ctx, tenant, Deadline, func(ctx context.Context) error { return q.ask(ctx, h) }); err != nil {
		return channel.Contact{}, err
	}
	return q.Contact(userID), nil
}
