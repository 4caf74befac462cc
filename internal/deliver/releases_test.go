package deliver_test

import (
	"testing"
	"time"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

// dispatchOnly logs and dispatches an event, and leaves its deliveries waiting. It returns the event's id.
func (r *rig) dispatchOnly(event contract.Envelope) string {
	r.T.Helper()
	id := r.Log(event)
	defer r.StartExecutor("dispatch-notification-events")()
	r.Eventually("it is dispatched", func() bool { return r.Trace(id, "").Event.Status == contract.EventDispatched })
	return id
}

func withoutEmail(c *belfry.Config) {
	delete(c.Channels, "email")
	for i := range c.Catalog {
		c.Catalog[i].Channels = []string{catalog.Inbox}
	}
}

// olderReleases each lack something that the rig's own configuration needs to send one email.
var olderReleases = map[string]struct {
	lacks change
	event contract.Envelope
	code  contract.Code
}{
	"a required category": {
		func(c *belfry.Config) { c.Catalog = c.Catalog[:2] }, alert("a", "bob"), contract.CodeCategoryNotFound,
	},
	"email in a category": {
		func(c *belfry.Config) { c.Catalog[0].Channels = []string{catalog.Inbox} }, testhost.Event("1", "a", "bob"), contract.CodeCategoryNotFound,
	},
	"the adapter of a user's message": {withoutEmail, testhost.Event("1", "a", "bob"), contract.CodeChannelNotFound},
	"the adapter of a post":           {withoutEmail, postTo("email", "bob@example.com", "a"), contract.CodeChannelNotFound},
}

func TestAProcessLeavesAloneWhatItDoesNotKnow(t *testing.T) {
	t.Parallel()
	for name, c := range olderReleases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t)
			id, old := r.dispatchOnly(c.event), r.process(c.lacks)
			old.Drain()
			old.pass(2 * time.Hour)
			testhost.Equal(t, r.requireAll(1, contract.DeliveryPending, id), 0)
			r.Drain()
			r.requireSent(r.email, "bob: a")
		})
	}
}

func TestWhatNoProcessKnowsFailsAfterThreeDaysAndCanBeReplayed(t *testing.T) {
	t.Parallel()
	for name, c := range olderReleases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t)
			id, old := r.dispatchOnly(c.event), r.process(c.lacks)
			old.pass(71 * time.Hour)
			r.requireAll(1, contract.DeliveryPending, id)
			old.pass(2 * time.Hour)
			testhost.Equal(t, summary(r.deliveries(id)[0]), "FAILED after 0: "+string(c.code))

			testhost.Equal(t, r.replay(contract.ReplayInput{}), 1)
			r.Drain()
			r.requireSent(r.email, "bob: a")
		})
	}
}

func TestAPostThatAProcessWithoutItsAdapterDispatchedIsSent(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	id := r.process(withoutEmail).emit(postTo("email", "team", "a"))
	r.requireAll(1, contract.DeliveryPending, id)
	r.Drain()
	r.requireSent(r.email, "team: a")
}

func TestMailThatWasRequiredAtDispatchStaysRequired(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.prefer("bob", choice(contract.AllCategories, "email", false))
	r.dispatchOnly(alert("a", "bob"))
	r.process(func(c *belfry.Config) { c.Catalog[2].Required = false }).Drain()
	r.Drain()
	r.requireSent(r.email, "bob: a")
}

func TestWhatAProcessDoesNotKnowHoldsUpNothingThatItDoes(t *testing.T) {
	t.Parallel()
	const unknown = 100
	r := newRig(t, oneSender)
	id := r.dispatchOnly(alert("unknown", numbered("u", unknown)...))
	r.process(olderReleases["a required category"].lacks).tell("known", "bob")
	r.requireSent(r.email, "bob: known")
	r.Drain()
	r.requireAll(unknown, contract.DeliverySent, id)
}
