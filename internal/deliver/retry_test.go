package deliver_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/channel/webhook"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

func TestOnlyTheChannelThatFailedIsRetried(t *testing.T) {
	t.Parallel()
	r := newRig(t, chatByDefault)
	r.email.fail(errDown)
	id := r.tell("a", "bob")
	r.requireSent(r.chat, "bob: a")
	if d := r.requireTrace(id, "bob", "PENDING after 1: SEND_FAILED"); d.Explanation != errDown.Error() {
		t.Errorf("the trace says %q, want the adapter's error", d.Explanation)
	}

	r.email.fail(nil)
	r.pass(time.Minute)
	sent := r.requireSent(r.email, "bob: a")
	requireOneID(t, r.email.attempts(), 2)
	requireOneID(t, r.chat.attempts(), 1)
	d := r.requireTrace(id, "bob", "SENT after 2: SEND_FAILED")
	if d.MessageID != sent[0].ID || d.SentAt.Before(at(0, 12, 1)) || !d.DueAt.IsZero() {
		t.Errorf("the trace is %+v, want the message %s, sent after 12:01", d, sent[0].ID)
	}
}

func TestTheServiceAnswers503Then429Then200(t *testing.T) {
	t.Parallel()
	statuses, ids := make(chan int, 3), make(chan string, 10)
	statuses <- http.StatusServiceUnavailable
	statuses <- http.StatusTooManyRequests
	statuses <- http.StatusOK
	close(statuses)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		ids <- request.Header.Get("Webhook-Id")
		status := <-statuses
		if status == http.StatusTooManyRequests {
			w.Header().Set("Retry-After", "600")
		}
		w.WriteHeader(status)
	}))
	defer server.Close()
	hook, err := webhook.New(webhook.Config{AllowPrivate: true, Endpoint: func(context.Context, string, string) (webhook.Endpoint, error) {
		return webhook.Endpoint{URL: server.URL, Secrets: []string{"whsec_" + strings.Repeat("abcd", 8)}}, nil
	}})
	if err != nil {
		t.Fatal(err)
	}
	r := newRig(t, adapter("email", hook))

	id := r.tell("a", "bob")
	r.jump(at(0, 12, 1))
	r.requireTrace(id, "bob", "PENDING after 2: SEND_FAILED")
	r.jump(at(0, 12, 10))
	r.requireTrace(id, "bob", "PENDING after 2: SEND_FAILED")
	r.jump(at(0, 12, 12))
	r.pass(24 * time.Hour)
	d := r.requireTrace(id, "bob", "SENT after 3: SEND_FAILED")
	if len(ids) != 3 || <-ids != d.MessageID || <-ids != d.MessageID || <-ids != d.MessageID {
		t.Errorf("the service did not get three requests with the id %s", d.MessageID)
	}
}

func TestBackOffRunsFromSecondsToThreeDaysAndReplayKeepsTheID(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.email.fail(errDown)
	id := r.tell("a", "bob")
	d := r.delivery(id, "bob")
	if first := d.DueAt.Sub(at(0, 12, 0)); first < 4*time.Second || first > 30*time.Second {
		t.Errorf("the first retry comes after %v, want a few seconds", first)
	}
	for ; d.Status == contract.DeliveryPending && d.Attempts < 100; d = r.delivery(id, "bob") {
		r.jump(d.DueAt)
	}
	if span := r.Now().Sub(at(0, 12, 0)); span < 72*time.Hour || span > 74*time.Hour {
		t.Errorf("it gave up after %v, want about three days", span)
	}
	r.pass(24 * time.Hour)
	r.requireTrace(id, "bob", fmt.Sprintf("FAILED after %d: SEND_FAILED", d.Attempts))

	r.email.fail(nil)
	if n := r.replay(contract.ReplayInput{}); n != 1 {
		t.Errorf("%d messages were replayed, want 1", n)
	}
	r.Drain()
	r.requireSent(r.email, "bob: a")
	requireOneID(t, r.email.attempts(), d.Attempts+1)
}

func TestRetriesAreSpread(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.email.fail(errDown)
	var first, last time.Time
	for _, title := range numbered("t", 40) { // to one address, or the channel would be held
		due := r.delivery(r.tell(title, "bob"), "bob").DueAt
		due = time.Time{}.Add(due.Sub(r.Now()))
		if first.IsZero() || due.Before(first) {
			first = due
		}
		if due.After(last) {
			last = due
		}
	}
	if spread := last.Sub(first); spread < time.Second {
		t.Errorf("40 retries fall within %v", spread)
	}
}

func TestAPermanentErrorFailsAtOnceAndIsCheckedAgainOnReplay(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.email.answer(func(_ context.Context, m channel.Message) error {
		return channel.Permanent(errors.New("no mailbox " + m.Address + "\x00\xff"))
	})
	id := r.tell("a", "bob", "cy")
	r.pass(time.Hour)
	before := r.requireTrace(id, "bob", "FAILED after 1: SEND_REJECTED")
	if want := "no mailbox [address]\uFFFD\uFFFD"; before.Explanation != want {
		t.Errorf("the trace says %q, want %q", before.Explanation, want)
	}

	r.email.fail(nil)
	r.people.deny("cy", "1")
	r.replay(contract.ReplayInput{EventID: id})
	r.Drain()
	if sent := r.requireSent(r.email, "bob: a"); sent[0].ID != before.MessageID {
		t.Errorf("the replay has the id %s, want %s", sent[0].ID, before.MessageID)
	}
	r.requireTrace(id, "cy", "SUPPRESSED after 0: NO_ACCESS")
	if n := r.replay(contract.ReplayInput{}); n != 0 {
		t.Errorf("a second replay found %d messages", n)
	}
}

func TestRetryAfterIsHonouredUpToADay(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.email.fail(channel.RetryAfter(errDown, 1000*time.Hour))
	r.tell("a", "bob")
	r.email.fail(nil)
	r.requireLeavesAt(at(1, 12, 0), "bob: a")
}

func TestABrokenAdapterCostsOneAttempt(t *testing.T) {
	t.Parallel()
	ended := make(chan struct{})
	defer close(ended)
	faults := map[string]struct {
		send func() error
		says string
	}{
		"panics":    {func() error { panic("boom") }, "panic: boom"},
		"exits":     {func() error { runtime.Goexit(); return nil }, "Goexit"},
		"hangs":     {func() error { <-ended; return errDown }, "no answer in 500ms"},
		"typed-nil": {func() error { return (*url.Error)(nil) }, "nil pointer"},
	}
	r := newRig(t, limits(channel.Limits{Concurrency: 1, Timeout: 500 * time.Millisecond}))
	r.email.answer(func(_ context.Context, m channel.Message) error {
		if fault, ok := faults[m.UserID]; ok {
			return fault.send()
		}
		return nil
	})
	id := r.tell("a", "panics", "exits", "hangs", "typed-nil", "zoe")
	r.requireSent(r.email, "zoe: a")
	for user, fault := range faults {
		if d := r.requireTrace(id, user, "PENDING after 1: SEND_FAILED"); !strings.Contains(d.Explanation, fault.says) {
			t.Errorf("for an adapter that %s the trace says %q, want %q", user, d.Explanation, fault.says)
		}
	}
	r.email.fail(nil)
	r.pass(time.Minute)
	r.requireSent(r.email, "panics: a", "exits: a", "hangs: a", "typed-nil: a")
}

func TestAMailServerThatIsDownLosesNothingAndDelaysNoChat(t *testing.T) {
	t.Parallel()
	r := newRig(t, chatByDefault, limits(channel.Limits{Concurrency: 2}))
	users := numbered("u", 10)
	entered, result := r.email.stall()
	stop := r.Start()
	r.Log(testhost.Event("1", "first", users...))
	receive(t, entered)
	receive(t, entered)
	r.Log(testhost.Event("1", "second", users...))
	r.Eventually("chat has all 20, while every email sender hangs", r.chat.has(20))
	r.email.fail(errDown)
	result <- errDown
	result <- errDown
	stop()

	for _, title := range numbered("half hour ", 12) {
		r.chat.take()
		r.tell(title, "bob")
		r.requireSent(r.chat, "bob: "+title)
		r.pass(30 * time.Minute)
	}
	r.requireSent(r.email)
	r.email.fail(nil)
	r.pass(75 * time.Minute)
	distinct := make(map[string]bool)
	sent := r.email.take()
	for _, m := range sent {
		distinct[spell(m)] = true
	}
	if len(sent) != 32 || len(distinct) != 32 {
		t.Errorf("%d emails arrived, %d of them distinct; want 32", len(sent), len(distinct))
	}
}
