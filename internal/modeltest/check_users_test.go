package modeltest

import (
	"time"

	"github.com/belfry/belfry/contract"
)

// checkOneUser looks at a sample, since all users at every step would take too long.
func (r *run) checkOneUser() {
	if at := r.target(); r.chance(30) {
		r.checkInbox(at.person)
	} else if r.chance(30) {
		r.checkRow(row{at.person, pick(r, "", at.task, firstProject(at.task))})
	} else if r.chance(15) && r.isAtRest() {
		r.checkPhones(at.person)
	}
}

func (r *run) checkRow(x row) {
	if x.source == "" {
		r.checkPreferences(x.person)
		return
	}
	for f, value := range r.stored(x) {
		if r.world.now().facts[f] != value {
			r.failf(isolation, "Belfry says that %v is %t", f, value)
		}
	}
}

// hiding is a task that a list may have found closed to a person. Its items stay hidden until a list asks again, within an hour.
type hiding struct {
	person
	task string
}

func (r *run) checkInbox(p person) {
	now, unread := r.world.present(), 0
	listed := make(map[*event]bool)
	for _, item := range r.listInbox(p).Items {
		e := r.world.event(p.tenant, item.EventID)
		if e == nil {
			r.failf(atomicity, "%v has event %s, which nobody committed in that tenant", p, item.EventID)
		}
		if e.dispatch == nil && !r.isAtRest() { // dispatched just now
			continue
		}
		t := e.telling(inbox, p.user, p.user)
		if listed[e] || t.traced && !t.inInbox {
			r.failf(delivery, "%v is listed twice, or against its trace", t)
		}
		if code := t.forbidden(atReading, now); code != "" {
			r.failf(privacy, "%v is listed in spite of %s", t, code)
		}
		if e.isDispatched() || r.isAtRest() {
			r.checkWords(t, item.Reason, item.Category, item.Title)
		}
		if item.Read != r.world.now().holds(p, hasRead, e.id) {
			r.failf(isolation, "%v has lost its mark: read is %t", t, item.Read)
		}
		if listed[e] = true; !item.Read {
			unread++
		}
	}
	for _, e := range r.world.events {
		t, mayBeHidden := e.telling(inbox, p.user, p.user), now.until.Sub(r.hidden[hiding{p, e.task}]) < time.Hour+slack
		if e.tenant == p.tenant && t.inInbox && !listed[e] && len(t.excuses(atReading, now)) == 0 && !mayBeHidden {
			r.failf(delivery, "%v is not listed", t)
		}
	}
	if r.isAtRest() {
		r.checkCounts(p, len(listed), unread)
	}
}

// checkCounts requires that the badge and the groups agree with the list.
func (r *run) checkCounts(p person, items, unread int) {
	if counts := ask(r, r.asUser(p), r.current.CountNotifications, contract.Empty{}); counts.Unread != unread {
		r.failf(delivery, "%v has %d unread items, and a count of %d", p, unread, counts.Unread)
	}
	grouped, groups := 0, askInFull(r, p, r.current.ListNotificationGroups, func(list contract.NotificationGroupList) bool { return list.Incomplete })
	for _, group := range groups.Items {
		grouped += group.Count
	}
	if grouped != items {
		r.failf(delivery, "%v has %d items, and groups of %d", p, items, grouped)
	}
}
