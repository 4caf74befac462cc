package recipes

import (
	"context"
	"encoding/json"
	"errors"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

// tokenIn returns the token of the only message, and requires that no operator can read it.
func (s *stage) tokenIn(messages []channel.Message) string {
	s.t.Helper()
	testhost.Equal(s.t, len(messages), 1)
	link, err := url.Parse(messages[0].Items[0].URL)
	s.must(err)
	token := link.Query().Get("token")
	s.requireInNoEvent(token)
	return token
}

func (s *stage) requireInNoEvent(text string) {
	s.t.Helper()
	events, err := json.Marshal(s.Emitted())
	s.must(err)
	if strings.Contains(string(events), text) {
		s.t.Errorf("%q is in %s", text, events)
	}
}

// redeem returns what a token stands for, or "refused".
func (s *stage) redeem(tenant, purpose, token string) string {
	s.t.Helper()
	var subject, value string
	err := s.try(tenant, func(ctx context.Context, tx pgx.Tx) (err error) {
		subject, value, err = redeemToken(ctx, tx, purpose, token)
		return err
	})
	if errors.Is(err, pgx.ErrNoRows) {
		return "refused"
	}
	s.must(err)
	return subject + ":" + value
}

func (s *stage) asksForReset(address string) {
	s.t.Helper()
	s.commit(func(ctx context.Context, tx pgx.Tx) error { return s.requestReset(ctx, tx, address) })
}

func TestPasswordReset(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	s.Follow("dan", "user", "bob")
	for _, address := range []string{"bob@example.com", "nobody@example.com", "eve@example.com", "bob@example.com"} {
		s.asksForReset(address)
	}
	token := s.tokenIn(s.Sent("bob"))
	testhost.Equal(t, len(s.Outbox.Messages()), 1)
	s.RequireInbox("bob")
	s.RequireInbox("dan")
	testhost.Equal(t,
		[]string{s.redeem("other", "reset", token), s.redeem("acme", "invite", token), s.redeem("acme", "reset", token), s.redeem("acme", "reset", token)},
		[]string{"refused", "refused", "bob:", "refused"})

	s.asksForReset("cleo@example.com")
	s.exec(`UPDATE token SET expires_at = expires_at - interval '1 hour'`)
	testhost.Equal(t, s.redeem("acme", "reset", s.tokenIn(s.Sent("cleo"))), "refused")
}

func TestInvite(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	s.Follow("dan", "invitation", "5")
	s.commit(func(ctx context.Context, tx pgx.Tx) error { return s.invite(ctx, tx, ada, "5", "kim@example.com") })
	s.RequireSentToGuest("kim@example.com", "Ada invites you to Tracker")
	testhost.Equal(t, len(s.Outbox.Messages()), 1)
	testhost.Equal(t, s.redeem("acme", "invite", s.tokenIn(s.SentToGuest("kim@example.com"))), "5:kim@example.com")
}

func TestWithdrawAnInvitation(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	invite := func(ctx context.Context, tx pgx.Tx) error { return s.invite(ctx, tx, ada, "5", "kim@example.com") }
	withdraw := func(ctx context.Context, tx pgx.Tx) error { return s.withdrawInvitation(ctx, tx, "5") }
	s.commit(invite)
	s.commit(withdraw)
	s.RequireSentToGuest("kim@example.com")

	s.commit(invite)
	token := s.tokenIn(s.SentToGuest("kim@example.com"))
	s.commit(withdraw)
	testhost.Equal(t, s.redeem("acme", "invite", token), "refused")
}

func TestChangeOfAddress(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	s.Follow("dan", "user", "bob")
	s.asksForReset("bob@example.com")
	reset := s.tokenIn(s.Sent("bob"))
	s.commit(func(ctx context.Context, tx pgx.Tx) error {
		return s.requestAddress(ctx, tx, "bob", "robert@example.com")
	})
	token := s.tokenIn(s.SentToGuest("robert@example.com"))
	s.RequireSentToGuest("bob@example.com")

	s.commit(func(ctx context.Context, tx pgx.Tx) error { return s.confirmAddress(ctx, tx, token) })
	s.RequireSentToGuest("bob@example.com", "Your address was changed")
	s.RequireSent("dan")
	testhost.Equal(t, s.redeem("acme", "reset", reset), "refused")
	s.adaComments("Look", "bob")
	testhost.Equal(t, s.Sent("bob")[1].Address, "robert@example.com")
}

func TestDeleteAnAccount(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	s.Follow("bob", "task", "1")
	s.asksForReset("bob@example.com")
	reset := s.tokenIn(s.Sent("bob"))
	s.commit(func(ctx context.Context, tx pgx.Tx) error {
		return s.comment(ctx, tx, contract.Actor{ID: "bob", Name: "Bob"}, s.task, "1", "Write to bob@example.com", "cleo")
	})
	s.RequireInbox("cleo", "Bob mentioned you in Fix login")

	s.commit(func(ctx context.Context, tx pgx.Tx) error { return s.deleteAccount(ctx, tx, "bob", "bob@example.com") })
	s.RequireSentToGuest("bob@example.com", "Your account has been deleted")
	s.Advance(time.Hour)
	s.RequireInbox("cleo", "erased-user mentioned you in Fix login")
	s.RequireFollowing("bob")
	s.requireInNoEvent("bob")
	s.requireInNoEvent("Bob")
	testhost.Equal(t, s.redeem("acme", "reset", reset), "refused")
}
