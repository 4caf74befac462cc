package modeltest

import (
	"encoding/json"
	"time"

	"github.com/belfry/belfry/contract"
)

func (r *run) emit() {
	at := target{person{pick(r, tenants...), pick(r, users...)}, pick(r, tasks...)}
	if r.pinned || r.chance(50) {
		at = r.target()
	}
	e := &event{tenant: at.tenant, task: at.task, actor: pick(r, users...), category: pick(r, categories...), status: contract.EventPending}
	if r.chance(85) {
		e.hints = []string{at.user}
	}
	for r.chance(50) {
		e.hints = append(e.hints, pick(r, users...))
	}
	for _, user := range users {
		e.tellings = append(e.tellings, &telling{event: e, channel: inbox, user: user}, &telling{event: e, channel: email, user: user})
	}
	if r.chance(25) {
		e.tellings = append(e.tellings, &telling{event: e, channel: chat, room: pick(r, rooms...)})
	}
	var wait time.Duration
	if r.chance(15) {
		wait = pick(r, 2*time.Minute, 30*time.Minute)
		e.due = r.clock.now().Add(wait)
	}
	r.world.logged++
	e.mentioned = users[r.world.logged%len(users)]
	e.envelope, r.focus = r.envelope(e), at

	r.inTransaction(e.tenant, nil, func(tx *transaction) {
		logged, statements := callIn(r, tx, tx.process.LogNotificationEvent, e.envelope)
		e.id = logged.Event.ID
		r.logf("%s logs %v by %s, for %v %v, due in %v", tx.name, e, e.actor, e.hints, e.envelope.Destinations, wait)
		if logged.Duplicate {
			r.failf(atomicity, "the new %v is called a duplicate", e)
		}
		if statements != 1 {
			r.failf(callers, "%v cost %d statements", e, statements)
		}
		tx.events = append(tx.events, e)
		tx.effects = append(tx.effects, func(next state) {
			if e.committed = next.number; e.due.Before(r.clock.now()) {
				e.due = r.clock.now()
			}
			r.world.events = append(r.world.events, e)
		})
	})
}

func (r *run) envelope(e *event) contract.Envelope {
	payload := contract.NotificationEventPayload{
		Actor: &contract.Actor{ID: e.actor}, Parents: []contract.Source{{Type: "project", ID: projectOf(e.task)}},
		Data: map[string]any{"n": r.world.logged, "mentioned": e.mentioned},
	}
	for _, user := range e.hints {
		payload.Recipients = append(payload.Recipients, contract.Recipient{UserID: user})
	}
	raw, err := json.Marshal(payload)
	r.must(err)
	envelope := contract.Envelope{EventType: e.category.key, SourceType: "task", SourceID: e.task, Payload: raw, NotBefore: e.due}
	for _, t := range e.tellings {
		if t.room != "" {
			envelope.Destinations = append(envelope.Destinations, contract.Destination{Channel: t.channel, Address: t.room})
		}
	}
	return envelope
}

// emitAgain is a producer's retry, which must change nothing, whatever has become of the event.
func (r *run) emitAgain() {
	if len(r.world.events) == 0 {
		return
	}
	e := pick(r, r.world.events...)
	r.inTransaction(e.tenant, nil, func(tx *transaction) {
		r.logf("%s logs %v again", tx.name, e)
		if logged, _ := callIn(r, tx, tx.process.LogNotificationEvent, e.envelope); !logged.Duplicate || logged.Event.ID != e.id {
			r.failf(atomicity, "a repeat of %v gave %+v", e, logged)
		}
	})
}

func (r *run) addFollowers() {
	at := r.target()
	source := r.source(at)
	r.inTransaction(at.tenant, []string{projectOf(source)}, func(tx *transaction) {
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
