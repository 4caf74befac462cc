package main

import (
	"errors"
	"path"
	"strings"
	"testing"

	"github.com/belfry/belfry/examples/tracker/check"
	"github.com/belfry/belfry/examples/tracker/projects"
)

func TestAnInvitationGoesToItsGuestAlone(t *testing.T) {
	t.Parallel()
	h, tasks, _ := newHarness(t)
	h.Follow("bob", "project", "website")
	must(t, tasks.Invite(h.As("ada"), "website", "kim@example.com"))
	must(t, tasks.Invite(h.As("ada"), "website", "kim@example.com"))
	const invited = "Ada invites you to Website"
	h.RequireSentToGuest("kim@example.com", invited, invited)
	h.RequireSent("bob")

	if err := tasks.Invite(h.As("ada"), "website", "kim"); !errors.Is(err, check.ErrInvalid) {
		t.Errorf("with no address: %v", err)
	}
	if err := tasks.Invite(h.As("bob"), "website", "kim@example.com"); !errors.Is(err, check.ErrNotFound) {
		t.Errorf("by somebody who is no admin: %v", err)
	}
}

func TestAResetLinkIsInItsOwnersEmailAlone(t *testing.T) {
	t.Parallel()
	h, tasks, _ := newHarness(t)
	h.Follow("dan", "user", "bob")
	must(t, tasks.RequestReset(h.As("bob")))
	h.Drain()
	must(t, tasks.RequestReset(h.As("bob"))) // never sent, since the next replaces it
	must(t, tasks.RequestReset(h.As("bob")))
	h.RequireSent("bob", []string{"Reset your password"}, []string{"Reset your password"})
	h.RequireInbox("bob")
	h.RequireSent("dan")

	sent := h.Sent("bob")
	earlier, token := path.Base(sent[0].Items[0].URL), path.Base(sent[1].Items[0].URL)
	if name, err := tasks.ResetOwner(t.Context(), token); name != "Bob" {
		t.Errorf("the link is for %q: %v", name, err)
	}
	if _, err := tasks.ResetOwner(t.Context(), earlier); !errors.Is(err, check.ErrNotFound) {
		t.Errorf("the earlier link: %v", err)
	}
	if event := h.RequireEmitted(projects.PasswordReset, "user", "bob"); strings.Contains(string(event.Payload), token) {
		t.Errorf("an operator sees %s", event.Payload)
	}
}
