package main

import (
	"errors"
	"fmt"
	"go/build"
	"slices"
	"testing"
	"time"

	"github.com/belfry/belfry/belfrytest"
	"github.com/belfry/belfry/channel/email"
	"github.com/belfry/belfry/examples/tracker/check"
	"github.com/belfry/belfry/examples/tracker/invoices"
	"github.com/belfry/belfry/internal/testkit/testmail"
)

const (
	asked     = "Ada asks you to approve €120 to Acme"
	escalated = "Nobody has decided on €120 to Acme"
	overdue   = "€120 to Acme is overdue"
)

// submit returns the invoices module on a harness, once Ada has submitted an
// invoice. Bob and Cleo are the approvers, and Dan is the controller.
func submit(t *testing.T) (*belfrytest.Harness, *invoices.Module, invoices.Invoice) {
	t.Helper()
	h, _, billing := newHarness(t)
	invoice, err := billing.Submit(h.As("ada"), "Acme", 120)
	must(t, err)
	h.Drain()
	return h, billing, invoice
}

func TestOneDecisionClearsEveryApproversInbox(t *testing.T) {
	t.Parallel()
	h, billing, invoice := submit(t)
	h.RequireInbox("bob", asked)
	h.RequireInbox("cleo", asked)
	h.RequireInbox("dan")
	if actions := h.Inbox("bob")[0].Actions; len(actions) != 2 || actions[0].Key != "approve" {
		t.Errorf("the request has the actions %+v", actions)
	}

	must(t, billing.Approve(h.As("bob"), invoice.ID))
	h.RequireInbox("bob")
	h.RequireInbox("cleo")
	h.RequireInbox("ada", "Bob approved €120 to Acme")
	h.Advance(2 * escalateAfter)
	h.RequireInbox("dan")
	h.RequireSent("dan")
}

func TestTheRealMailerAttachesTheReceipt(t *testing.T) {
	t.Parallel()
	h, billing, invoice := submit(t)
	must(t, billing.Approve(h.As("bob"), invoice.ID))
	relay, config := testmail.Start(t, testmail.Options{}), emailConfig(billing)
	config.Addr, config.Security = relay.Addr, email.NoTLS
	mailer, err := email.New(config)
	must(t, err)
	must(t, mailer.Send(t.Context(), h.Sent("ada")[0]))
	if got := relay.Wait(t, 1)[0].Attachments; len(got) != 1 || got[0].FileName != "receipt-1.txt" {
		t.Errorf("the email has the attachments %+v", got)
	}
}

func TestAnUndecidedInvoiceEscalates(t *testing.T) {
	t.Parallel()
	h, billing, invoice := submit(t)
	h.Advance(escalateAfter - time.Hour)
	h.RequireInbox("dan")
	h.Advance(time.Hour)
	h.RequireInbox("dan", escalated)
	h.RequireSent("dan", []string{escalated})
	h.RequireInbox("bob", asked)

	must(t, billing.Reject(h.As("dan"), invoice.ID))
	h.RequireInbox("dan")
	h.RequireInbox("bob")
	h.RequireInbox("ada", "Dan rejected €120 to Acme")
}

func TestAnOverdueInvoiceTriesEachChannelUntilItIsRead(t *testing.T) {
	t.Parallel()
	ladder := []string{"push", "email", "sms"}
	for readAfter := range len(ladder) + 1 {
		t.Run(fmt.Sprintf("Bob reads it after %d messages", readAfter), func(t *testing.T) {
			t.Parallel()
			h, _, _ := submit(t)
			h.RegisterDevice("bob", "push", "bob's browser")
			h.RegisterDevice("cleo", "push", "cleo's browser")
			requireChased := func(user string, want []string) {
				t.Helper()
				var got []string
				for _, m := range h.Sent(user) {
					if m.Items[0].Title == overdue {
						got = append(got, m.Channel)
					}
				}
				if !slices.Equal(got, slices.Sorted(slices.Values(want))) { // Sent lists one event's messages by channel
					t.Fatalf("%s was chased by %q, want %q", user, got, want)
				}
			}
			h.Advance(2 * escalateAfter)
			h.RequireInbox("bob", overdue, asked)
			for steps := range len(ladder) + 1 {
				requireChased("bob", ladder[:min(steps, readAfter)])
				requireChased("cleo", ladder[:steps])
				if steps == readAfter {
					h.MarkRead("bob")
				}
				h.Advance(4 * time.Hour)
			}
		})
	}
}

func TestADecisionEndsTheChase(t *testing.T) {
	t.Parallel()
	h, billing, invoice := submit(t)
	h.Advance(2 * escalateAfter)
	h.RequireInbox("cleo", overdue, asked)
	must(t, billing.Approve(h.As("bob"), invoice.ID))
	h.Advance(12 * time.Hour)
	h.RequireInbox("cleo")
	h.RequireSent("cleo", []string{asked})
}

func TestOfTwoDecisionsAtOnceOneCounts(t *testing.T) {
	t.Parallel()
	h, billing, invoice := submit(t)
	results := make(chan error)
	go func() { results <- billing.Approve(h.As("bob"), invoice.ID) }()
	go func() { results <- billing.Reject(h.As("cleo"), invoice.ID) }()
	if a, b := <-results, <-results; (a == nil) == (b == nil) || !errors.Is(errors.Join(a, b), check.ErrInvalid) {
		t.Errorf("the two got %v and %v", a, b)
	}
	if inbox := h.Inbox("ada"); len(inbox) != 1 {
		t.Errorf("ada was told %+v", inbox)
	}
}

func TestOnlyAnotherWithARoleDecides(t *testing.T) {
	t.Parallel()
	h, _, billing := newHarness(t)
	invoice, err := billing.Submit(h.As("bob"), "Acme", 120)
	must(t, err)
	h.Follow("ada", "invoice", invoice.Source().ID)
	h.RequireInbox("ada")
	h.RequireInbox("bob")
	for user, want := range map[string]error{"ada": check.ErrNotFound, "bob": check.ErrInvalid} {
		if err := billing.Approve(h.As(user), invoice.ID); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", user, err, want)
		}
	}
	h.RequireInbox("cleo", "Bob asks you to approve €120 to Acme")
}

func TestNeitherModuleImportsTheOther(t *testing.T) {
	t.Parallel()
	for module, other := range map[string]string{"projects": "invoices", "invoices": "projects"} {
		p, err := build.ImportDir(module, 0)
		must(t, err)
		if slices.Contains(p.Imports, "github.com/belfry/belfry/examples/tracker/"+other) {
			t.Errorf("%s imports %s", module, other)
		}
	}
}
