package deliver_test

import (
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

// together runs work on every process at the same moment.
func together(t *testing.T, processes []*rig, work func(i int, p *rig) error) {
	t.Helper()
	var group sync.WaitGroup
	for i, p := range processes {
		group.Go(func() {
			if err := work(i, p); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
}

func TestManyProcessesFillOneWindow(t *testing.T) {
	t.Parallel()
	r := newRig(t, timing(catalog.Timing{Window: time.Hour}))
	processes := []*rig{r, r.process(), r.process(), r.process()}
	users, titles := numbered("u", 20), numbered("t", 40)
	together(t, processes, func(i int, p *rig) error {
		for _, title := range titles[i*10:][:10] {
			if _, err := p.LogNotificationEvent(p.System(), p.Pool, testhost.Event("1", title, users...)); err != nil {
				return err
			}
			if err := p.Module.Drain(t.Context()); err != nil {
				return err
			}
		}
		return nil
	})
	r.requireSent(r.email)

	r.Advance(time.Hour)
	together(t, processes, func(_ int, p *rig) error { return p.Module.Drain(t.Context()) })
	r.pass(2 * time.Hour)
	var told []string
	for _, m := range r.email.take() {
		slices.SortFunc(m.Items, func(a, b channel.Item) int { return strings.Compare(a.Title, b.Title) })
		if got, want := spell(m), m.UserID+": "+strings.Join(titles, ", "); got != want {
			t.Fatalf("a digest is %q, want each item once", got)
		}
		told = append(told, m.UserID)
	}
	if slices.Sort(told); !slices.Equal(told, users) {
		t.Errorf("digests went to %q, want one for each user", told)
	}
}

func TestDigestsNeverMix(t *testing.T) {
	t.Parallel()
	r := newRig(t, testhost.MultiTenant, timing(catalog.Timing{Window: time.Hour}))
	acme, zeta := r.tenant("acme"), r.tenant("zeta")
	acme.tell("a1", "bob", "cy")
	zeta.tell("z1", "bob")
	acme.prefer("bob", choice("tasks", "chat", true))
	acme.tell("a2", "bob")
	zeta.tell("z2", "bob", "cy")
	acme.tell("a3", "bob", "cy")
	r.requireLeavesAt(at(0, 13, 0), "acme/bob: a1, a2, a3", "acme/cy: a1, a3", "zeta/bob: z1, z2", "zeta/cy: z2")
	r.requireSent(r.chat, "acme/bob: a2, a3")
}

func TestADelayedEventThatFallsIntoADigestIsSentOnce(t *testing.T) {
	t.Parallel()
	r := newRig(t, timing(catalog.Timing{Delay: 10 * time.Minute, Window: 30 * time.Minute}))
	r.prefer("cy", digest(contract.FrequencyDaily, "18:00"))
	reminder := testhost.Event("1", "reminder", "bob", "cy")
	reminder.NotBefore = at(0, 12, 20)
	r.Log(reminder)
	r.tell("first", "bob", "cy")
	r.jump(at(0, 12, 20))
	r.jump(at(0, 12, 35))
	r.tell("still delayed", "bob", "cy")

	r.requireLeavesAt(at(0, 12, 40), "bob: first, reminder")
	r.requireLeavesAt(at(0, 13, 15), "bob: still delayed")
	r.requireLeavesAt(at(0, 18, 0), "cy: first, reminder, still delayed")
	r.requireLeavesAt(at(2, 0, 0))
}

func TestARetriedDigestTakesNoNewItem(t *testing.T) {
	t.Parallel()
	r := newRig(t, timing(catalog.Timing{Window: 10 * time.Minute}))
	r.tell("a", "bob")
	r.tell("b", "bob")
	r.email.fail(channel.RetryAfter(errDown, 10*time.Minute))
	r.jump(at(0, 12, 11))
	r.tell("c", "bob")
	r.tell("d", "bob")

	r.email.fail(nil)
	r.jump(at(0, 12, 30)) // the retry and the next window are due together
	r.requireSent(r.email, "bob: a, b", "bob: c, d")
	requireOneID(t, slices.DeleteFunc(r.email.attempts(), func(m channel.Message) bool { return m.Items[0].Title != "a" }), 2)
}

func TestAWindowOpensWithItsFirstItem(t *testing.T) {
	t.Parallel()
	r := newRig(t, timing(catalog.Timing{Window: 10 * time.Minute}))
	r.prefer("cy", digest(contract.FrequencyImmediate, ""))
	first := r.tell("a", "bob", "cy")
	r.requireSent(r.email, "cy: a")
	r.jump(at(0, 12, 8))
	second := r.tell("b", "bob")
	sent := r.requireLeavesAt(at(0, 12, 10), "bob: a, b")
	if a, b := r.delivery(first, "bob"), r.delivery(second, "bob"); a.MessageID != sent[0].ID || b.MessageID != sent[0].ID {
		t.Errorf("the trace names the messages %s and %s, want %s", a.MessageID, b.MessageID, sent[0].ID)
	}
	r.jump(at(0, 12, 15))
	r.tell("c", "bob")
	r.requireLeavesAt(at(0, 12, 25), "bob: c")
}

func TestDigestsLeaveOnEachUsersSchedule(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.prefer("hourly", digest(contract.FrequencyHourly, ""))
	r.prefer("hourly", settings{TimeZone: "Asia/Kolkata"})
	r.prefer("daily", digest(contract.FrequencyDaily, "7:30"))
	r.prefer("daily", settings{TimeZone: "America/New_York", Digests: []contract.Digest{{Category: "mentions", Frequency: "daily", At: "07:30"}}})
	r.prefer("weekly", settings{Digests: []contract.Digest{{Category: "tasks", Frequency: "weekly", Weekday: "Fri", At: "4pm"}}})
	id := r.tell("a", "hourly", "daily", "weekly")
	r.tell("b", "hourly", "daily", "weekly")
	r.emit(mention("m", "daily"))
	if d := r.requireTrace(id, "weekly", "PENDING after 0"); !d.DueAt.Equal(at(4, 16, 0)) {
		t.Errorf("the weekly digest is due at %v", d.DueAt)
	}

	r.requireLeavesAt(at(0, 12, 30), "hourly: a, b", "daily: a, b, m")
	r.tell("c", "hourly", "daily", "weekly")
	r.requireLeavesAt(at(0, 13, 30), "hourly: c")
	r.requireLeavesAt(at(1, 12, 30), "daily: c")
	r.requireLeavesAt(at(4, 16, 0), "weekly: a, b, c")
	r.requireLeavesAt(at(20, 0, 0))
}

func TestADigestLeavesOutWhatWasRetractedOrIsNoLongerReadable(t *testing.T) {
	t.Parallel()
	r := newRig(t, timing(catalog.Timing{Window: time.Hour}))
	kept := r.emit(testhost.Event("1", "kept", "bob"))
	retracted := r.emit(testhost.Event("2", "retracted", "bob", "cy"))
	hidden := r.emit(testhost.Event("3", "hidden", "bob", "cy"))
	r.emit(testhost.Event("4", "retracted later", "bob"))
	r.retract("2", "")
	r.people.deny("bob", "3")
	r.people.deny("cy", "3")
	r.email.fail(errDown)
	r.pass(time.Hour)
	r.retract("4", "bob")
	r.email.fail(nil)
	r.pass(time.Minute)

	r.requireSent(r.email, "bob: kept")
	requireOneID(t, r.email.attempts(), 2)
	r.requireTrace(kept, "bob", "SENT after 2: SEND_FAILED")
	r.requireTrace(retracted, "bob", "CANCELLED after 0: RETRACTED")
	r.requireTrace(hidden, "cy", "SUPPRESSED after 0: NO_ACCESS")
}

func (r *rig) mark(user, title string, as contract.Mark) {
	r.T.Helper()
	items := r.Inbox(user)
	item := items[slices.IndexFunc(items, func(n contract.Notification) bool { return n.Title == title })]
	r.Mark(user, as, item.ID)
}

func TestUnlessReadSendsOnlyWhatIsStillUnread(t *testing.T) {
	t.Parallel()
	r := newRig(t, timing(catalog.Timing{Delay: 10 * time.Minute, UnlessRead: true}))
	r.prefer("no-inbox", choice("tasks", catalog.Inbox, false))
	r.prefer("daily", digest(contract.FrequencyDaily, "18:00"))
	id := r.tell("a", "away", "sees", "reads", "archives", "rethinks", "no-inbox", "daily")
	r.tell("b", "daily")
	r.mark("sees", "a", contract.MarkSeen)
	r.mark("reads", "a", contract.MarkRead)
	r.mark("archives", "a", contract.MarkArchived)
	r.mark("rethinks", "a", contract.MarkRead)
	r.mark("rethinks", "a", contract.MarkUnread)

	r.requireLeavesAt(at(0, 12, 10), "away: a", "sees: a", "rethinks: a", "no-inbox: a")
	r.requireTrace(id, "reads", "SUPPRESSED after 0: ALREADY_READ")
	r.mark("daily", "b", contract.MarkRead)
	r.requireLeavesAt(at(0, 18, 0), "daily: a")
}

func TestWhatIsOverTheThrottleFoldsIntoADigest(t *testing.T) {
	t.Parallel()
	r := newRig(t, chatByDefault, limits(channel.Limits{Throttle: channel.Throttle{Messages: 2, Per: time.Hour}}))
	r.tell("a", "bob")
	r.jump(at(0, 12, 20))
	r.tell("b", "bob")
	r.tell("c", "bob", "cy")
	r.emit(mention("d", "bob"))
	r.requireSent(r.email, "bob: a", "bob: b", "cy: c")
	r.requireSent(r.chat, "bob: a", "bob: b", "bob: c", "cy: c")

	r.requireLeavesAt(at(0, 13, 0), "bob: c, d")
	r.tell("e", "bob")
	r.requireLeavesAt(at(0, 13, 20), "bob: e")
	r.emit(alert("required", "bob"))
	r.requireSent(r.email, "bob: required")
}

func TestTheThrottleHoldsAcrossProcesses(t *testing.T) {
	t.Parallel()
	r := newRig(t, limits(channel.Limits{Concurrency: 1, Throttle: channel.Throttle{Messages: 3, Per: time.Hour}}))
	for _, title := range numbered("t", 30) {
		r.Log(testhost.Event("1", title, "bob"))
	}
	together(t, []*rig{r, r.process(), r.process()}, func(_ int, p *rig) error { return p.Module.Drain(t.Context()) })
	if n := len(r.email.take()); n != 3 {
		t.Errorf("%d messages passed a throttle of 3", n)
	}
	r.pass(time.Hour)
	if rest := r.email.take(); len(rest) != 1 || len(rest[0].Items) != 27 {
		t.Errorf("%d messages followed, want one of 27 items", len(rest))
	}
}
