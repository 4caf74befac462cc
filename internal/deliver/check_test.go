package deliver_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

func TestEverythingIsCheckedAgainBeforeEachSend(t *testing.T) {
	t.Parallel()
	for attempts, when := range []string{"between dispatch and send", "between retries"} {
		t.Run(when, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, timing(catalog.Timing{Delay: time.Duration(1-attempts) * time.Minute}))
			r.Follow("task", "1", "opts-out", "switches-off", "loses-access", "mutes", "loses-address", "moves", "mutes-only-the-parent")
			r.Follow("project", "7", "mutes-parent", "mutes-only-the-parent")
			r.email.fail(errDown)
			id := r.emit(testhost.Envelope("task.changed", "1", contract.NotificationEventPayload{
				Recipients: []contract.Recipient{{UserID: "hinted"}}, Parents: []contract.Source{{Type: "project", ID: "7"}},
				Data: map[string]any{"title": "a"},
			}))

			r.prefer("opts-out", choice("tasks", "email", false))
			r.prefer("switches-off", choice("*", "email", false))
			r.people.deny("loses-access", "1")
			r.Mute("task", "1", "mutes")
			r.Mute("task", "1", "hinted")
			r.Mute("project", "7", "mutes-parent")
			r.Mute("project", "7", "mutes-only-the-parent")
			r.people.contacts.Store("loses-address", channel.Contact{Addresses: map[string]string{"email": " "}})
			r.people.contacts.Store("moves", channel.Contact{Addresses: map[string]string{"email": "new@example.com"}})
			r.email.fail(nil)
			r.pass(time.Hour)

			r.requireSent(r.email, "hinted: a", "mutes-only-the-parent: a", "new: a")
			for user, code := range map[string]contract.Code{
				"opts-out": contract.CodeOptedOut, "switches-off": contract.CodeOptedOut, "loses-access": contract.CodeNoAccess,
				"mutes": contract.CodeMuted, "mutes-parent": contract.CodeMuted, "loses-address": contract.CodeNoAddress,
			} {
				if d := r.requireTrace(id, user, fmt.Sprintf("SUPPRESSED after %d: %s", attempts, code)); d.Explanation == "" {
					t.Errorf("the trace of %s explains nothing", user)
				}
			}
		})
	}
}

func TestTheSourceOrTheUserIsDeletedWhileAMessageWaits(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.email.fail(channel.RetryAfter(errDown, 10*time.Minute))
	userGone := r.emit(testhost.Event("1", "a", "ada"))
	sourceGone := r.emit(testhost.Event("2", "b", "bob"))
	retracted := r.emit(testhost.Event("3", "c", "cy"))

	r.people.contacts.Store("ada", nil)
	r.people.deny("bob", "2")
	r.retract("3", "")
	r.pass(time.Hour)
	r.pass(24 * time.Hour)
	r.requireTrace(userGone, "ada", "SUPPRESSED after 1: NO_ADDRESS")
	r.requireTrace(sourceGone, "bob", "SUPPRESSED after 1: NO_ACCESS")
	r.requireTrace(retracted, "cy", "CANCELLED after 1: RETRACTED")
	if n := len(r.email.attempts()); n != 3 {
		t.Errorf("there were %d attempts, want only the first 3", n)
	}
	for _, backlog := range testhost.Call(r.Host, r.System(), r.GetNotificationStats, contract.StatsInput{}).Channels {
		if backlog.Due+backlog.Waiting+backlog.Failed > 0 {
			t.Errorf("work is left: %+v", backlog)
		}
	}
}

func TestAccessIsAskedAboutWhatTheEventTypeSays(t *testing.T) {
	t.Parallel()
	r := newRig(t, timing(catalog.Timing{Delay: time.Minute}), func(c *belfry.Config) {
		c.Catalog[0].Events = []catalog.EventType{
			{Key: "task.deleted", Title: "deleted", Audience: catalog.ParentReaders},
			{Key: "member.removed", Title: "removed", Audience: catalog.HintedOnly},
		}
	})
	payload := contract.NotificationEventPayload{
		Recipients: []contract.Recipient{{UserID: "bob"}, {UserID: "cy"}}, Parents: []contract.Source{{Type: "project", ID: "7"}},
	}
	r.emit(testhost.Envelope("task.deleted", "1", payload))
	r.emit(testhost.Envelope("member.removed", "1", payload))
	r.people.deny("bob", "1")
	r.people.deny("cy", "7")
	r.pass(time.Hour)
	r.requireSent(r.email, "bob: deleted", "bob: removed", "cy: removed")
}

func TestACallbackThatFailsIsRetriedAndNobodyIsToldMeanwhile(t *testing.T) {
	t.Parallel()
	r := newRig(t, timing(catalog.Timing{Delay: time.Minute}))
	fails := func(context.Context) error { return channel.Permanent(errors.New("no database")) }
	panics := func(context.Context) error { panic("boom") }
	for _, c := range []struct {
		title, key string
		trouble    func(context.Context) error
		want       contract.Code
	}{
		{"Access fails", "1", fails, contract.CodeAccessFailed},
		{"Access panics", "1", panics, contract.CodeAccessFailed},
		{"Directory fails", "directory", fails, contract.CodeDirectoryFailed},
		{"Directory panics", "directory", panics, contract.CodeDirectoryFailed},
	} {
		id := r.tell(c.title, "bob")
		r.people.troubles.Store(c.key, c.trouble)
		r.pass(time.Hour)
		r.requireSent(r.email)
		r.requireTrace(id, "bob", "PENDING after 1: "+string(c.want))
		r.people.troubles.Clear()
		r.pass(time.Minute)
		r.requireSent(r.email, "bob: "+c.title)
	}
}

func TestASourceWhoseAccessIsSlowWaitsAlone(t *testing.T) {
	t.Parallel()
	r := newRig(t, timing(catalog.Timing{Delay: time.Minute}))
	r.emit(testhost.Event("slow", "a", "bob"))
	r.emit(testhost.Event("quick", "b", "bob"))
	answer := make(chan error)
	r.people.troubles.Store("slow", func(context.Context) error { return <-answer })
	r.Advance(time.Hour)
	r.Start()
	r.Eventually("the other source is sent", r.email.has(1))
	r.requireSent(r.email, "bob: b")
	close(answer)
	r.Eventually("the slow one follows", r.email.has(1))
	r.requireSent(r.email, "bob: a")
}

func TestPreferences(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.prefer("opted-in", choice("tasks", "chat", true))
	r.prefer("mentions-only", choice("tasks", "email", false))
	r.prefer("no-email", choice("tasks", "email", true))
	r.prefer("no-email", choice("*", "email", false))
	r.prefer("all-chat", choice("*", "chat", true))

	id := r.tell("task", "plain", "opted-in", "mentions-only", "no-email", "all-chat")
	r.requireSent(r.email, "plain: task", "opted-in: task", "all-chat: task")
	r.requireSent(r.chat, "opted-in: task")
	r.requireTrace(id, "no-email", "SUPPRESSED after 0: OPTED_OUT")

	r.emit(mention("mention", "mentions-only"))
	r.emit(mention("mention", "no-email"))
	if item := r.requireSent(r.email, "mentions-only: mention")[0].Items[0]; item.Category != "mentions" || item.Reason != "mentioned" {
		t.Errorf("the item is %+v, want the category of its reason", item)
	}

	r.emit(alert("alert", "no-email"))
	if link := r.requireSent(r.email, "no-email: alert")[0].UnsubscribeURL; link != "" {
		t.Errorf("a required message offers %s", link)
	}

	r.prefer("no-email", choice("*", "email", true))
	r.tell("again", "no-email")
	r.requireSent(r.email, "no-email: again")
}

func TestAMessageIsInItsContactsLanguage(t *testing.T) {
	t.Parallel()
	r := newRig(t, func(c *belfry.Config) {
		c.Catalog[0].Events[0].Translations = map[string]catalog.Text{"de": {Title: "Grüße"}, "de-CH": {Title: "Grüezi"}}
	})
	users := []string{"de-CH", "de_CH", "de-AT", "fr", "???"}
	for _, locale := range users {
		r.people.contacts.Store(locale, channel.Contact{Locale: locale, Addresses: map[string]string{"email": locale}})
	}
	r.tell("Hello", users...)
	r.requireSent(r.email, "de-CH: Grüezi", "de_CH: Grüezi", "de-AT: Grüße", "fr: Hello", "???: Hello")
}

func TestAnEventIsPostedToADestinationOnce(t *testing.T) {
	t.Parallel()
	r := newRig(t, timing(catalog.Timing{Window: time.Hour}))
	r.Follow("task", "1", numbered("u", 40)...)
	event := testhost.Event("1", "a")
	event.Destinations = []contract.Destination{{Channel: "chat", Address: "#team"}, {Channel: "chat", Address: "#team"}}
	id := r.emit(event)
	r.emit(event)
	got := r.requireSent(r.chat, "#team: a")[0]
	trace := r.Trace(id, "")
	want := channel.Message{
		ID: trace.Destinations[0].MessageID, Channel: "chat", Address: "#team", Attempt: 1, Locale: "en",
		Tenant: channel.Tenant{BaseURL: "https://app.example.com/notifications"},
		Items: []channel.Item{{
			EventID: id, EventType: "task.changed", SourceType: "task", SourceID: "1", SourceName: "Task 1",
			Title: "a", URL: "https://app.example.com/tasks/1", CreatedAt: trace.Event.CreatedAt,
		}},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("the post (-want +got):\n%s", diff)
	}
	r.pass(2 * time.Hour)
	r.requireSent(r.chat)
	if n := len(r.email.take()); n != 40 {
		t.Errorf("%d followers got an email, want 40", n)
	}
}

func TestAnUnknownChannelFailsVisiblyAndIsReplayedOnceItExists(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	event := testhost.Event("1", "a", "bob")
	event.Destinations = []contract.Destination{{Channel: "pager", Address: "ops"}}
	id := r.emit(event)
	r.requireSent(r.email, "bob: a")
	r.PassDeadline()
	failed := r.Trace(id, "").Destinations[0]
	if got := summary(failed); got != "FAILED after 0: CHANNEL_NOT_FOUND" || r.replay(contract.ReplayInput{}) != 0 {
		t.Fatalf("the destination is %q, want it to stay failed", got)
	}

	pager := new(service)
	fixed := r.process(adapter("pager", pager))
	fixed.replay(contract.ReplayInput{})
	fixed.Drain()
	if sent := r.requireSent(pager, "ops: a"); sent[0].ID != failed.MessageID {
		t.Errorf("the replay has the id %s, want %s", sent[0].ID, failed.MessageID)
	}
}
