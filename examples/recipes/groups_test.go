package recipes

import (
	"context"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/belfry/belfry/internal/testkit/testhost"
)

func TestApprovalByARole(t *testing.T) {
	t.Parallel()
	const asked, escalated = "Ada asks for approval of Fix login", "Nobody has decided on Fix login"
	s := newStage(t)
	s.exec(`INSERT INTO account_role VALUES ('approver', 'bob'), ('approver', 'dan'), ('approver', 'eve')`)
	s.Follow("cleo", "task", "1")
	ask := func(ctx context.Context, tx pgx.Tx) error { return s.askApproval(ctx, tx, ada, s.task) }
	end := func(ctx context.Context, tx pgx.Tx) error { return s.endApproval(ctx, tx, "1") }
	s.commit(ask)
	s.RequireInbox("bob", asked)
	for _, other := range []string{"cleo", "dan", "eve"} {
		s.RequireInbox(other)
	}
	s.commit(end)
	s.RequireInbox("bob")

	s.task.Version++
	s.commit(ask)
	s.exec(`INSERT INTO account_role VALUES ('manager', 'cleo')`)
	s.Advance(47 * time.Hour)
	s.RequireInbox("cleo")
	s.Advance(2 * time.Hour)
	s.RequireInbox("cleo", escalated) // the second request's alone
	s.RequireInbox("bob", asked)
	s.commit(end)
	s.RequireInbox("cleo")
	s.RequireInbox("bob")
}

func TestAskingAgainReplacesTheRequestAndItsEscalation(t *testing.T) {
	t.Parallel()
	const asked, escalated = "Ada asks for approval of Fix login", "Nobody has decided on Fix login"
	s := newStage(t)
	s.exec(`INSERT INTO account_role VALUES ('approver', 'bob'), ('manager', 'cleo')`)
	for _, version := range []int{1, 1, 2} { // a request, its retry, and a second request
		s.task.Version = version
		s.commit(func(ctx context.Context, tx pgx.Tx) error { return s.askApproval(ctx, tx, ada, s.task) })
		s.RequireInbox("bob", asked)
	}
	s.RequireSent("bob", []string{asked}, []string{asked})
	s.Advance(49 * time.Hour)
	s.RequireSent("cleo", []string{escalated})
}

func TestAnnounceToEverybody(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	s.Follow("eve", "announcement", "1")
	for range 2 {
		s.commit(func(ctx context.Context, tx pgx.Tx) error {
			return s.announce(ctx, tx, "1", "Closed on Friday", "Back on Monday.")
		})
	}
	for _, user := range []string{"ada", "bob", "cleo", "dan"} {
		s.RequireInbox(user, "Closed on Friday")
		s.RequireSent(user, []string{"Closed on Friday"})
	}
	s.RequireInbox("eve")
	testhost.Equal(t, len(s.Outbox.Messages()), 4)
}
