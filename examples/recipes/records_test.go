package recipes

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

const (
	commented = "Ada commented on Fix login"
	mentioned = "Ada mentioned you in Fix login"
	isDue     = "Fix login is due"
)

func TestAssignAndMention(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	s.Follow("cleo", "project", "web")
	s.commit(func(ctx context.Context, tx pgx.Tx) error { return s.assign(ctx, tx, ada, s.task) })
	s.adaComments("Look", "cleo", "dan")
	s.RequireInbox("bob", commented, "Ada assigned you Fix login")
	s.RequireSent("bob", []string{"Ada assigned you Fix login"})
	s.RequireInbox("cleo", mentioned, "Ada assigned Fix login")
	s.RequireSent("cleo", []string{mentioned})
	s.RequireInbox("ada")
	s.RequireSent("dan")
	testhost.Equal(t, s.Explain(s.RequireEmitted("task.commented", "task", "1").ID, "dan").Code, contract.CodeNoAccess)
}

func TestDeleteAComment(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	s.Follow("bob", "task", "1")
	s.adaComments("kept")
	s.adaComments("seen")
	s.RequireInbox("bob", commented, commented)
	s.adaComments("unsent", "bob")
	for _, id := range []string{"seen", "unsent"} {
		s.commit(func(ctx context.Context, tx pgx.Tx) error { return s.deleteComment(ctx, tx, "1", id) })
	}
	s.RequireInbox("bob", commented)
	testhost.Equal(t, s.Inbox("bob")[0].Body, "kept")
	s.RequireSent("bob")
	s.RequireFollowing("bob", "task 1")
}

func TestMoveAReminder(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	s.Follow("cleo", "task", "1")
	start := s.Now()
	day := func(n int) time.Time { return start.AddDate(0, 0, n) }
	set := func(due time.Time) {
		s.task.Due, s.task.Version = due, s.task.Version+1
		s.commit(func(ctx context.Context, tx pgx.Tx) error { return s.setReminder(ctx, tx, s.task) })
	}
	set(day(3))
	set(day(1))
	set(day(3))
	s.SetTime(day(2))
	s.RequireInbox("bob")
	s.SetTime(day(4))
	set(day(3))
	s.RequireInbox("bob", isDue)
	s.RequireInbox("cleo")

	set(day(5))
	set(time.Time{})
	s.SetTime(day(6))
	s.RequireInbox("bob")
	s.RequireSent("bob", []string{isDue})
}

func TestWatchOnlySomeKindsOfEvent(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	s.Follow("cleo", "project", "web")
	for _, user := range []string{"bob", "cleo", "dan"} {
		s.commit(func(ctx context.Context, tx pgx.Tx) error { return s.watchCompletions(ctx, tx, "web", user) })
	}
	s.adaComments("Nearly")
	s.commit(func(ctx context.Context, tx pgx.Tx) error { return s.complete(ctx, tx, ada, s.task) })
	s.RequireInbox("bob", "Ada completed Fix login")
	s.RequireInbox("cleo", "Ada completed Fix login", commented)
	s.RequireInbox("dan")
}

func TestMoveARecord(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	s.exec(`INSERT INTO member VALUES ('pay', 'cleo')`)
	s.Follow("dan", "project", "pay")
	s.adaComments("Look", "bob", "cleo")
	s.RequireInbox("bob", mentioned)

	s.exec(`UPDATE task SET project_id = 'pay'`)
	s.task.ProjectID = "pay"
	s.commit(func(ctx context.Context, tx pgx.Tx) error { return s.move(ctx, tx, ada, s.task) })
	s.RequireInbox("dan", "Ada moved Fix login")
	s.RequireInbox("bob")
	deleteProject := func(id string) {
		s.commit(func(ctx context.Context, tx pgx.Tx) error {
			_, err := s.notify.Retract(ctx, tx, contract.RetractInput{SourceType: "project", SourceID: id})
			return err
		})
	}
	deleteProject("web")
	s.RequireInbox("cleo", mentioned)
	deleteProject("pay")
	s.RequireInbox("cleo")
}

func TestRemoveAMember(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	const removed = "Ada removed you from Website"
	s.Follow("bob", "project", "web")
	s.Follow("bob", "task", "1")
	s.Follow("cleo", "project", "web")
	s.adaComments("Look")
	s.RequireInbox("bob", commented)

	s.exec(`DELETE FROM member WHERE account_id = 'bob'`)
	s.commit(func(ctx context.Context, tx pgx.Tx) error {
		return s.removeMember(ctx, tx, ada, "web", "Website", "bob", "7")
	})
	s.RequireInbox("bob", removed)
	s.RequireSent("bob", []string{removed})
	s.RequireFollowing("bob", "task 1")
	s.adaComments("Later")
	s.RequireInbox("cleo", commented, commented)

	s.exec(`INSERT INTO member VALUES ('web', 'bob')`)
	s.Advance(2 * time.Hour)
	s.RequireInbox("bob", removed)
}

func TestBringOverSubscriptions(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	web, task := contract.Source{Type: "project", ID: "web"}, contract.Source{Type: "task", ID: "1"}
	var many []contract.Source
	for _, id := range testhost.Numbered("old", 10_000) {
		many = append(many, contract.Source{Type: "task", ID: id})
	}
	for _, former := range slices.Repeat([]FormerSettings{
		{UserID: "bob", Follows: append(many, web), NoEmail: true},
		{UserID: "cleo", Follows: []contract.Source{web}, Mutes: []contract.Source{task}},
	}, 2) {
		s.commit(func(ctx context.Context, tx pgx.Tx) error { return s.importUser(ctx, tx, former) })
	}
	s.RequireInbox("bob")
	s.adaComments("First")
	s.adaComments("Second", "bob")
	s.RequireInbox("bob", mentioned, commented)
	s.RequireSent("bob")
	s.RequireInbox("cleo")
	s.RequireFollowing("cleo", "project web")
}
