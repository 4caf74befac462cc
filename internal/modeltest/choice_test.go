package modeltest

import (
	"fmt"

	"github.com/belfry/belfry/contract"
)

// A user's choices and their tenant's defaults are the same facts, of the user and of everybody. In the catalog all is on.

func cell(category, channel string) string { return category + " by " + channel }

// isOff is the order of precedence: what is urgent, a lock, the user's switch, their choice, and the tenant's default.
func (s span) isOff(p person, c category, channel string) answer {
	return max(s.isOffByUser(p, c, channel), s.isOffByTenant(p, c, channel))
}

func (s span) isOffByUser(p person, c category, channel string) answer {
	return min(when(!c.isUrgent()), not(s.isLocked(p.tenant, c.key, channel)), s.hasTurnedOff(p, c, channel))
}

func (s span) isOffByTenant(p person, c category, channel string) answer {
	all, own := everybody(p.tenant), cell(c.key, channel)
	unlessChosen := max(s.holds(all, locks, cell("*", channel)), min(s.hasTurnedOff(all, c, channel), not(s.holds(p, optedIn, own))))
	return min(when(!c.isUrgent()), either(s.holds(all, locks, own), s.holds(all, optedOut, own), unlessChosen))
}

func (s span) hasTurnedOff(p person, c category, channel string) answer {
	return max(s.holds(p, optedOut, cell("*", channel)), s.holds(p, optedOut, cell(c.key, channel)))
}

func (s span) isLocked(tenant, category, channel string) answer {
	return max(s.holds(everybody(tenant), locks, cell(category, channel)), s.holds(everybody(tenant), locks, cell("*", channel)))
}

// pickCell prefers the latest, so that users and administrators meet there. Its category is zero for "*".
func (r *run) pickCell() (contract.Cell, category) {
	if r.cell.Channel == "" || r.chance(60) {
		r.cell = contract.Cell{Category: "*", Channel: pick(r, email, email, inbox, push)}
		if c := pick(r, categories...); !c.isUrgent() && c.offers(r.cell.Channel) {
			r.cell.Category = c.key
		}
	}
	return r.cell, find(categories, func(c category) bool { return c.key == r.cell.Category })
}

func choosing(p person, at contract.Cell, on, off bool) effect {
	return func(next state) {
		next.facts[fact{p, optedIn, cell(at.Category, at.Channel)}], next.facts[fact{p, optedOut, cell(at.Category, at.Channel)}] = on, off
	}
}

func (r *run) choose() {
	p, now := r.target().person, r.world.present()
	at, c := r.pickCell()
	on := now.hasTurnedOff(p, c, at.Channel) == yes || r.chance(25)
	in := contract.SetPreferencesInput{Choices: []contract.Choice{{Category: at.Category, Channel: at.Channel, Enabled: on}}}
	if at.Category != "*" && now.isLocked(p.tenant, at.Category, at.Channel) == yes {
		r.logf("%v chooses %v, which is locked", p, in.Choices)
		if _, err := r.current.SetNotificationPreferences(r.asUser(p), r.pool, in); (err != nil) != (now.isOff(p, c, at.Channel) == when(on)) {
			r.failf(accounting, "%v chooses %v under a lock, and gets: %v", p, in.Choices, err)
		}
		return
	}
	call := &userCall{person: p, row: &row{person: p}, cell: at, effects: []effect{choosing(p, at, on, !on)}}
	r.callAsUser(call, fmt.Sprint("chooses ", in.Choices), command(r.current.SetNotificationPreferences, in))
}

func (r *run) resetChoice() {
	at, _ := r.pickCell()
	r.reset(r.target().person, at)
}

func (r *run) reset(p person, at contract.Cell) {
	call := &userCall{person: p, row: &row{person: p}, effects: []effect{choosing(p, at, false, false)}}
	r.callAsUser(call, fmt.Sprint("resets ", at), command(r.current.SetNotificationPreferences, contract.SetPreferencesInput{Reset: []contract.Cell{at}}))
}

// setDefault is an administrator's call.
func (r *run) setDefault() {
	all := everybody(r.target().tenant)
	at, _ := r.pickCell()
	lock := fact{all, locks, cell(at.Category, at.Channel)}
	if r.world.now().facts[lock] || r.world.now().holds(all, optedOut, lock.subject) && r.chance(60) {
		r.setDefaults(all, contract.SetDefaultsInput{Reset: []contract.Cell{at}}, choosing(all, at, false, false), set(lock, false))
		return
	}
	choice := contract.DefaultChoice{Category: at.Category, Channel: at.Channel, Enabled: r.chance(45)}
	choice.Locked = r.chance(60) && (at.Category != "*" || !choice.Enabled)
	r.setDefaults(all, contract.SetDefaultsInput{Choices: []contract.DefaultChoice{choice}}, choosing(all, at, choice.Enabled, !choice.Enabled), set(lock, choice.Locked))
}

// setDefaultDigest makes Belfry plan all of the tenant's waiting messages anew.
func (r *run) setDefaultDigest() {
	all := everybody(r.target().tenant)
	r.setDefaults(all, contract.SetDefaultsInput{Digests: r.pickDigest()}, r.world.reschedule(all))
}

func (r *run) setDefaults(all person, in contract.SetDefaultsInput, effects ...effect) {
	r.logf("an administrator of %s sets %+v", all.tenant, in)
	ask(r, r.asSystem(all.tenant), r.current.SetNotificationDefaults, in)
	r.world.change(effects...)
}

// checkPreferences requires that a settings page shows what is in force, and whose doing it is.
func (r *run) checkPreferences(p person) {
	now, got := r.world.present(), ask(r, r.asUser(p), r.current.GetNotificationPreferences, contract.GetPreferencesInput{})
	for _, shown := range got.Channels {
		if now.holds(p, optedOut, cell("*", shown.Channel)) == when(shown.Enabled) {
			r.failf(isolation, "%v is shown %+v", p, shown)
		}
	}
	for _, row := range got.Categories {
		c := find(categories, func(c category) bool { return c.key == row.Key })
		if c.sensitive { // its cells govern no event
			continue
		}
		for _, shown := range row.Channels {
			byUser := now.isOffByUser(p, c, shown.Channel) == yes
			locked := c.isUrgent() || now.isLocked(p.tenant, c.key, shown.Channel) == yes
			if now.isOff(p, c, shown.Channel) == when(shown.Effective) || !shown.Effective && byUser != (shown.Source == contract.FromUser) || shown.Locked != locked {
				r.failf(isolation, "%v is shown %+v for %s", p, shown, c.key)
			}
		}
	}
}
