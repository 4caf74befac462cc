package modeltest

import (
	"slices"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/contract"
)

// pushAdapter sends to the phones that users register.
type pushAdapter struct{ channel.Adapter }

func (pushAdapter) CheckDevice(string) error { return nil }

func (pushAdapter) Immediate() bool { return true }

// device is a phone's latest registration in one tenant.
type device struct {
	id string
	// registered is the first state that has it.
	registered int
}

func phoneOf(tenant, phone string) address { return address{lane{tenant, push}, phone} }

func (r *run) register() { r.registerPhone(r.target().person, r.targetPhone()) }

// registerPhone may take it from another user.
func (r *run) registerPhone(p person, phone string) {
	own, before := fact{p, owns, phone}, r.world.devices[phoneOf(p.tenant, phone)]
	r.logf("%v registers %s", p, phone)
	id := ask(r, r.asUser(p), r.current.RegisterNotificationDevice, contract.RegisterDeviceInput{Channel: push, Address: phone, Name: phone}).ID
	switch owned := r.world.now().facts[own]; {
	case !owned && id == before.id:
		r.failf(privacy, "%s has kept its id, though it was not of %v", phone, p)
	case owned && id != before.id && !r.service.hasCalledGone(phoneOf(p.tenant, phone)):
		r.failf(delivery, "%s of %v has a new id", phone, p)
	case owned && id != before.id: // a drain has just forgotten it
		r.world.change(set(own, false))
	}
	r.world.change(func(next state) {
		for _, user := range users {
			next.facts[fact{person{p.tenant, user}, owns, phone}] = user == p.user
		}
	})
	r.world.devices[phoneOf(p.tenant, phone)], r.world.phoneByID[id] = device{id, r.world.latest()}, phone
}

// signOut does nothing to a phone that is somebody else's.
func (r *run) signOut() {
	p, phone := r.target().person, r.targetPhone()
	if d, ok := r.world.devices[phoneOf(p.tenant, phone)]; ok {
		r.logf("%v deletes %s", p, phone)
		ask(r, r.asUser(p), r.current.DeleteNotificationDevice, contract.DeleteDeviceInput{ID: d.id})
		r.world.change(set(fact{p, owns, phone}, false))
	}
}

// targetPhone prefers one to which a send is held.
func (r *run) targetPhone() string {
	if d := find(r.drains, func(d *drain) bool { return d.held != nil && d.held.Channel == push }); d != nil && r.chance(70) {
		return d.held.Address
	}
	return pick(r, phones...)
}

func (r *run) hasPhone(p person, phone string) bool {
	list := ask(r, r.asUser(p), r.current.ListNotificationDevices, contract.ListDevicesInput{})
	return slices.ContainsFunc(list.Items, func(d contract.Device) bool { return d.Name == phone })
}

// checkGonePhones requires that a phone which its service calls gone is forgotten, unless it has been registered since.
func (r *run) checkGonePhones() {
	if !r.isAtRest() {
		return
	}
	forgotten := make(map[fact]answer)
	for _, s := range r.service.takeGonePhones() {
		if own := (fact{person{s.TenantID, s.UserID}, owns, s.Address}); r.world.now().facts[own] {
			registered := r.world.devices[s.address()].registered // which is the state after the call
			forgotten[own] = max(forgotten[own], agreed(when(registered <= s.drain.began), when(registered <= s.began+1)))
		}
	}
	for own, lost := range forgotten {
		if has := r.hasPhone(own.person, own.subject); lost == when(has) {
			r.failf(delivery, "the phone was called gone, and Belfry says that %v is %t", own, has)
		} else if !has {
			r.world.change(set(own, false))
			r.logf("    %v has lost %s", own.person, own.subject)
		}
	}
}

func (r *run) checkPhones(p person) {
	for _, phone := range phones {
		if has := r.hasPhone(p, phone); has != r.world.now().holds(p, owns, phone) {
			r.failf(privacy, "Belfry says that %v is %t", fact{p, owns, phone}, has)
		}
	}
}
