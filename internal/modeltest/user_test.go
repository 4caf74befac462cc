package modeltest

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/host"
)

const pause = 30 * time.Minute

func (r *run) follow() {
	at := r.target()
	source, on := r.source(at), r.chance(75)
	call := setting(row{at.person, source}, fact{at.person, follows, source}, on)
	r.callAsUser(call, fmt.Sprintf("sets following %s to %t", source, on), func(ctx context.Context, db host.DB) (err error) {
		if on {
			_, err = r.current.CreateNotificationSubscription(ctx, db, contract.SubscriptionKey{UserID: at.user, SourceType: typeOf(source), SourceID: source})
		} else {
			_, err = r.current.DeleteNotificationSubscription(ctx, db, contract.OwnSubscriptionInput{SourceType: typeOf(source), SourceID: source})
		}
		return err
	})
}

func (r *run) mute() {
	at := r.target()
	source := r.source(at)
	muted := fact{at.person, mutes, source}
	in := contract.MuteInput{SourceType: typeOf(source), SourceID: source, Muted: !r.world.now().facts[muted]}
	call := setting(row{at.person, source}, muted, in.Muted)
	r.callAsUser(call, fmt.Sprintf("sets muting %s to %t", source, in.Muted), command(r.current.MuteNotificationSource, in))
}

func (r *run) pickDigest() []contract.Digest {
	return []contract.Digest{{
		Category: pick(r, "changes", "comments"), Frequency: pick(r, contract.FrequencyHourly, contract.FrequencyDefault, contract.FrequencyDefault),
	}}
}

// reschedule changes when a user's messages leave, which makes Belfry plan those that wait anew.
func (r *run) reschedule() {
	p := r.target().person
	in := contract.SetPreferencesInput{Digests: r.pickDigest()}
	what := fmt.Sprint("sets the digest ", in.Digests)
	if r.chance(25) {
		in, what = contract.SetPreferencesInput{PausedUntil: new(r.clock.now().Add(pause).Format(time.RFC3339))}, fmt.Sprint("pauses for ", pause)
	}
	call := &userCall{person: p, row: &row{person: p}, effects: []effect{r.world.reschedule(p)}}
	r.callAsUser(call, what, command(r.current.SetNotificationPreferences, in))
}

func (r *run) mark() {
	p := r.target().person
	items := r.listInbox(p).Items
	if len(items) == 0 {
		return
	}
	item := items[r.rand.IntN(min(len(items), 3))]
	in := contract.MarkInput{IDs: []string{item.ID}, As: pick(r, contract.MarkRead, contract.MarkRead, contract.MarkUnread)}
	call := &userCall{person: p, effects: []effect{set(fact{p, hasRead, item.EventID}, in.As == contract.MarkRead)}}
	r.callAsUser(call, fmt.Sprintf("marks event %s %s", item.EventID, in.As), command(r.current.MarkNotifications, in))
}

func (r *run) markAll() {
	p := r.target().person
	list, call := r.listInbox(p), &userCall{person: p}
	in := contract.MarkAllInput{AsOf: list.AsOf, As: pick(r, contract.MarkSeen, contract.MarkRead, contract.MarkUnread)}
	for _, item := range list.Items {
		if in.As != contract.MarkSeen {
			call.effects = append(call.effects, set(fact{p, hasRead, item.EventID}, in.As == contract.MarkRead))
		}
	}
	r.callAsUser(call, fmt.Sprintf("marks all %d items %s", len(list.Items), in.As), command(r.current.MarkAllNotifications, in))
}

func (r *run) changeAccess() {
	at := r.target()
	r.toggle(fact{at.person, lockedOut, r.world.now().home(at.tenant, at.task)})
}

func (r *run) toggle(f fact) { r.hostSets(f, !r.world.now().facts[f]) }

// hostSets changes a fact that is the host's, of which Belfry is not told.
func (r *run) hostSets(f fact, value bool) {
	r.world.change(set(f, value))
	r.logf("the host makes %v %t", f, value)
}

func (r *run) listInbox(p person) contract.NotificationList {
	for _, e := range r.world.events {
		if e.tenant == p.tenant && r.world.present().isLockedOut(p, e.task) == yes {
			r.hidden[hiding{p, e.task}] = r.clock.now()
		}
	}
	return askInFull(r, p, r.current.ListNotifications, func(list contract.NotificationList) bool { return list.Incomplete })
}

// askInFull asks for a list again if a starved machine has left it no time for its check of access.
func askInFull[List any](r *run, p person, list func(context.Context, host.DB, contract.ListNotificationsInput) (List, error), isIncomplete func(List) bool) (got List) {
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); {
		if got = ask(r, r.asUser(p), list, contract.ListNotificationsInput{Page: contract.Page{Limit: contract.MaxPageSize}}); !isIncomplete(got) {
			return got
		}
	}
	r.failf(delivery, "the lists of %v stay incomplete", p)
	return got
}

// stored returns the facts that Belfry has in a subscription.
func (r *run) stored(x row) map[fact]bool {
	got := ask(r, r.asUser(x.person), r.current.GetNotificationSubscription, contract.OwnSubscriptionInput{SourceType: typeOf(x.source), SourceID: x.source})
	return map[fact]bool{{x.person, follows, x.source}: got.Subscribed, {x.person, mutes, x.source}: got.Muted}
}

// adopt takes Belfry's word for the facts that calls have set in a race. The rest of their rows is not in doubt.
func (r *run) adopt(raced []*userCall) {
	raced = slices.DeleteFunc(raced, func(c *userCall) bool { return c.row == nil })
	for _, c := range raced {
		if c.cell != (contract.Cell{}) { // a default or a lock could hide whether it has lasted, so the user takes it back
			r.world.change(c.effects...)
			r.reset(c.person, c.cell)
		} else if c.row.source != "" {
			value := r.stored(*c.row)[c.sets]
			r.world.change(set(c.sets, value))
			r.logf("after the race, %v is %t", c.sets, value)
		}
	}
	for _, c := range raced {
		r.checkRow(*c.row)
	}
}
