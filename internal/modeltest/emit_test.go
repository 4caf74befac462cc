package modeltest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/belfry/belfry/contract"
)

func (r *run) emit() {
	e := r.newEvent()
	r.inTransaction(e.tenant, nil, func(tx *transaction) { r.log(tx, e) })
}

func (r *run) newEvent() *event {
	at := target{person{pick(r, tenants...), pick(r, users...)}, pick(r, tasks...)}
	if r.pinned || r.chance(50) {
		at = r.target()
	}
	r.focus = at
	r.world.logged++
	e := &event{
		n: r.world.logged, tenant: at.tenant, task: at.task, parent: r.world.now().home(at.tenant, at.task), actor: pick(r, users...),
		category: pick(r, categories...), inData: users[r.world.logged%len(users)], status: contract.EventPending,
	}
	r.address(e, at.user)
	if r.chance(35) {
		e.tag = pick(r, tags...)
	}
	if r.chance(15) {
		e.due = r.clock.now().Add(pick(r, 2*time.Minute, 30*time.Minute))
	}
	if r.chance(12) {
		e.ownExpiry = cmp.Or(e.due, r.clock.now()).Add(pick(r, 5*time.Minute, time.Hour))
	}
	return e
}

// address picks whom an event names, and gives it a telling for everybody whom it could reach.
func (r *run) address(e *event, likely string) {
	why := func() string { return pick(r, mentioned, "assigned") }
	if r.chance(85) {
		e.hints = append(e.hints, contract.Recipient{UserID: likely, Reason: why()})
	}
	for r.chance(50) {
		e.hints = append(e.hints, contract.Recipient{UserID: pick(r, users...), Reason: why()})
	}
	for r.chance(25) {
		e.groups = append(e.groups, contract.RecipientGroup{SourceType: "role", SourceID: pick(r, roles...), Reason: why()})
	}
	add := func(channel, user, to string) {
		e.tellings = append(e.tellings, &telling{event: e, channel: channel, user: user, to: to})
	}
	for _, user := range users {
		add(inbox, user, user)
		add(email, user, user)
		for _, phone := range phones {
			if e.category.offers(push) || e.category.filesMentions {
				add(push, user, phone)
			}
		}
	}
	if r.chance(25) {
		add(chat, "", pick(r, rooms...))
	}
	if r.chance(20) {
		add(email, "", pick(r, guests...))
	}
}

func (r *run) envelope(e *event) contract.Envelope {
	envelope := contract.Envelope{EventType: e.category.key, SourceType: "task", SourceID: e.task, NotBefore: e.due, ExpiresAt: e.ownExpiry}
	payload := contract.NotificationEventPayload{
		Actor: &contract.Actor{ID: e.actor}, Recipients: e.hints, Groups: e.groups, Tag: e.tag,
		Parents: []contract.Source{{Type: "project", ID: e.parent}}, Moved: e.moved,
		Data: map[string]any{"n": e.n, "about": e.inData},
	}
	if e.category.sensitive {
		payload.Data["code"] = e.secret()
	}
	for _, t := range e.tellings {
		if t.isGuest() {
			payload.Guests = append(payload.Guests, contract.Guest{Channel: t.channel, Address: t.to})
		} else if t.user == "" {
			envelope.Destinations = append(envelope.Destinations, contract.Destination{Channel: t.channel, Address: t.to})
		}
	}
	var err error
	envelope.Payload, err = json.Marshal(payload)
	r.must(err)
	return envelope
}

const secretStart = "open-sesame-"

func (e *event) secret() string { return fmt.Sprint(secretStart, e.n) }

func (r *run) log(tx *transaction, e *event) {
	e.envelope = r.envelope(e)
	logged, statements := callIn(r, tx, tx.process.LogNotificationEvent, e.envelope)
	if r.add(tx, e, logged); statements != 1 {
		r.failf(callers, "%v cost %d statements", e, statements)
	}
}

// add has the commit of tx bring a new event into the world.
func (r *run) add(tx *transaction, e *event, logged contract.LogResult) {
	// A transaction that was open when the clock jumped may have either time.
	now := logged.Event.CreatedAt
	if now.Before(tx.began.Add(-slack)) || now.After(r.clock.now().Add(slack)) {
		r.failf(accounting, "%s began at %v, and its event is from %v", tx.name, tx.began, now)
	}
	if e.id, e.happened = logged.Event.ID, e.due; e.happened.Before(now) {
		e.happened = now
	}
	r.logf("%s logs %v, due in %v: %s %v", tx.name, e, e.happened.Sub(now).Round(time.Minute), e.envelope.Payload, e.envelope.Destinations)
	if logged.Duplicate {
		r.failf(atomicity, "the new %v is called a duplicate", e)
	}
	tx.events = append(tx.events, e)
	tx.effects = append(tx.effects, func(next state) {
		if e.committed = next.number; e.due.Before(next.began) {
			e.due = next.began
		}
		r.world.events = append(r.world.events, e)
	})
}

// replace takes back the earlier events of a tag. Its retry must change nothing.
func (r *run) replace() {
	e := r.newEvent()
	e.tag, e.replaces = pick(r, tags...), true
	e.envelope = r.envelope(e)
	r.inTransaction(e.tenant, []string{firstProject(e.task)}, func(tx *transaction) {
		r.logf("%s replaces %s of %s", tx.name, e.tag, e.task)
		logged, _ := callIn(r, tx, tx.process.ReplaceNotificationEvent, e.envelope)
		r.stopEvents(tx, stop{code: contract.CodeRetracted}, scope{source: e.task, tag: e.tag}.covers)
		if r.add(tx, e, logged); r.chance(30) {
			again, _ := callIn(r, tx, tx.process.ReplaceNotificationEvent, e.envelope)
			r.checkRepeat(e, again)
		}
	})
}

// emitAgain is a producer's retry, which must change nothing, whatever has become of the event.
func (r *run) emitAgain() {
	logged := slices.DeleteFunc(slices.Clone(r.world.events), func(e *event) bool { return e.replaces })
	if len(logged) == 0 {
		return
	}
	e := pick(r, logged...)
	r.inTransaction(e.tenant, nil, func(tx *transaction) {
		r.logf("%s logs %v again", tx.name, e)
		again, _ := callIn(r, tx, tx.process.LogNotificationEvent, e.envelope)
		r.checkRepeat(e, again)
	})
}

func (r *run) checkRepeat(e *event, again contract.LogResult) {
	if !again.Duplicate || again.Event.ID != e.id {
		r.failf(atomicity, "a repeat of %v gave %+v", e, again)
	}
}

func (r *run) addFollowers() {
	at := r.target()
	source := r.source(at)
	r.inTransaction(at.tenant, []string{firstProject(source)}, func(tx *transaction) {
		var in contract.AddSubscriptionsInput
		for _, user := range []string{at.user, pick(r, users...)} {
			p := person{at.tenant, user}
			in.Subscriptions = append(in.Subscriptions, contract.SubscriptionKey{UserID: user, SourceType: typeOf(source), SourceID: source})
			tx.effects = append(tx.effects, set(fact{p, follows, source}, true))
			tx.wrote = append(tx.wrote, func(x row) bool { return x == row{p, source} })
		}
		r.logf("%s adds the followers %v in %s", tx.name, in.Subscriptions, at.tenant)
		callIn(r, tx, tx.process.AddNotificationSubscriptions, in)
	})
}
