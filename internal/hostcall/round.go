package hostcall

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/content"
)

// Round gathers the questions of one batch, so that the host is called as few times as can be.
type Round struct {
	// Within, if set, is how long new calls start. Questions that are left get [ErrNotAsked].
	Within time.Duration

	host     *Host
	limit    *limit
	deadline time.Duration
	calls    []*call

	readers     map[tenantSource]*Question
	readerCalls map[tenantSource]*call // under the source's type alone, if one call can answer for many
	contacts    map[string]*Question   // by tenant
	sites       map[string]*Question   // by tenant
	members     atomic.Int64           // read so far
}

type tenantSource struct {
	tenant string
	source contract.Source
}

// call is one call to the host, which may answer several questions.
type call struct {
	tenant    string
	run       func(context.Context) error
	questions []*Question

	answered bool
	err      error
}

// Question is about one source, or one tenant's contacts or site. A nil Question has been answered, and allows everybody.
type Question struct {
	call     *call
	sourceID string
	userIDs  []string

	// The call writes these. They are read only after it has reported success.
	allowed  []string
	contacts map[string]channel.Contact
	site     content.Site
	members  Members
}

// NewRound starts an empty round.
func (h *Host) NewRound() *Round {
	return &Round{
		host: h, limit: &h.limit, deadline: Deadline,
		readers: make(map[tenantSource]*Question), readerCalls: make(map[tenantSource]*call), contacts: make(map[string]*Question),
		sites: make(map[string]*Question),
	}
}

func (r *Round) newCall(tenant string, run func(context.Context) error) *call {
	c := &call{tenant: tenant, run: run}
	r.calls = append(r.calls, c)
	return c
}

// Answered reports whether the other methods may be called.
func (q *Question) Answered() bool { return q == nil || q.call.answered }

// Size makes a question [Work] by itself.
func (q *Question) Size() (tenant string, rows int) {
	if q == nil {
		return "", 0
	}
	return q.call.tenant, 1
}

// Err is the call's error, panic or time-out.
func (q *Question) Err() error {
	if q == nil {
		return nil
	}
	return q.call.err
}

// Contact asks how to reach a user.
func (r *Round) Contact(tenant, userID string) *Question {
	q := r.contacts[tenant]
	if q == nil {
		q = new(Question)
		q.call = r.newCall(tenant, func(ctx context.Context) (err error) {
			if r.host.Directory == nil {
				return errors.New("is not configured")
			}
			q.contacts, err = r.host.Directory(ctx, distinct(q.userIDs))
			return err
		})
		r.contacts[tenant] = q
	}
	q.userIDs = append(q.userIDs, userID)
	return q
}

// Contact returns what the directory knows of the user, which may be nothing.
func (q *Question) Contact(userID string) channel.Contact { return q.contacts[userID] }

// Contact asks the directory about one user, and waits for the answer.
func (h *Host) Contact(ctx context.Context, tenant, userID string) (channel.Contact, error) {
	q := h.NewRound().Contact(tenant, userID)
	if err := Call(ctx, tenant, Deadline, q.call.run); err != nil {
		return channel.Contact{}, err
	}
	return q.Contact(userID), nil
}
