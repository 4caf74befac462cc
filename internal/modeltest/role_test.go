package modeltest

import (
	"context"
	"errors"
	"slices"

	"github.com/belfry/belfry/host"
)

// members gives pages of two, so that most roles have several.
func (w *world) members(ctx context.Context, role, cursor string) (page []string, next string, err error) {
	principal, _ := host.PrincipalFrom(ctx)
	now := w.now()
	if now.holds(everybody(principal.TenantID), cannotList, role) {
		return nil, "", errors.New("the roles are out of reach")
	}
	page = slices.DeleteFunc(slices.Clone(users), func(id string) bool { return id <= cursor || !now.holds(person{principal.TenantID, id}, isIn, role) })
	if len(page) > 2 {
		return page[:2], page[1], nil
	}
	return page, "", nil
}

func (r *run) changeRole() { r.toggle(fact{r.target().person, isIn, pick(r, roles...)}) }

// breakRole leaves the events that name the role half dispatched, until it is mended.
func (r *run) breakRole() {
	r.toggle(fact{everybody(r.target().tenant), cannotList, pick(r, roles...)})
}

func (r *run) mendRoles() {
	for _, tenant := range tenants {
		for _, role := range roles {
			r.world.change(set(fact{everybody(tenant), cannotList, role}, false))
		}
	}
	r.logf("every role can be listed again")
}

// mayBeReachedAnew reports whether an erasure may have come between two steps of the dispatch.
// Belfry then no longer knows that it has told the user, and a later step may find them again.
func (t *telling) mayBeReachedAnew() bool {
	return t.user != "" && len(t.groups) > 0 && t.stopped(t.dispatch.span, erased, t.user) != no
}

// forgetOtherMessages drops the sends from before such an erasure.
func (t *telling) forgetOtherMessages(id string) {
	if t.mayBeReachedAnew() {
		t.sends = slices.DeleteFunc(t.sends, func(s *send) bool { return s.ID != id })
	}
}

// mayWaitForRole reports whether a role has failed since the event's dispatch began.
func (e *event) mayWaitForRole() bool {
	for _, group := range e.groups {
		if e.dispatch != nil && e.dispatch.holds(everybody(e.tenant), cannotList, group.SourceID) != no {
			return true
		}
	}
	return false
}
