package main

import (
	"crypto/rand"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/belfrytest"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/examples/tracker/check"
	"github.com/belfry/belfry/examples/tracker/invoices"
	"github.com/belfry/belfry/examples/tracker/outbox"
	"github.com/belfry/belfry/examples/tracker/projects"
	"github.com/belfry/belfry/internal/testkit/testdb"
)

const (
	assigned    = "Ada assigned “Fix login” to Bob"
	assignedYou = "Ada assigned you “Fix login”"
	commented   = "Bob commented on “Fix login”"
	completed   = "Bob completed “Fix login”"
	isDue       = "“Fix login” is due"
)

const digestWindow, escalateAfter = 5 * time.Minute, 48 * time.Hour

var testSettings = settings{
	URL: "http://tracker.example.com", Secret: []byte(rand.Text()),
	DigestWindow: projects.DigestWindow(digestWindow), EscalateAfter: invoices.EscalateAfter(escalateAfter),
}

// newPool returns a database of the test's own.
func newPool(t *testing.T) *pgxpool.Pool {
	t.Helper()
	return testdb.Pool(t, testdb.New(t).AdminURL)
}

// newHarness builds the modules as the application does: the ingest, then those who emit, then Belfry from their parts.
func newHarness(t *testing.T) (*belfrytest.Harness, *projects.Module, *invoices.Module) {
	t.Helper()
	pool := newPool(t)
	ingest, err := belfry.NewIngest(belfry.IngestConfig{})
	must(t, err)
	people := projects.People{Pool: pool}
	tasks := projects.New(pool, ingest, testSettings.DigestWindow)
	billing := invoices.New(pool, ingest, people, testSettings.EscalateAfter)
	must(t, tasks.Migrate(t.Context()))
	must(t, billing.Migrate(t.Context()))
	push, err := newPush()
	must(t, err)
	return belfrytest.New(t, pool, notificationConfig(testSettings, ingest, tasks, billing, people, new(outbox.Outbox), push)), tasks, billing
}

// start returns the projects module on a harness, once Ada has assigned Bob a
// task that is due in a day. Cleo is in its project too; Dan is not.
func start(t *testing.T) (*belfrytest.Harness, *projects.Module, projects.Task) {
	t.Helper()
	h, tasks, _ := newHarness(t)
	task, err := tasks.CreateTask(h.As("ada"),
		projects.NewTask{ProjectID: "website", Title: "Fix login", AssigneeID: "bob", Due: new(h.Now().Add(24 * time.Hour))})
	must(t, err)
	h.Drain()
	return h, tasks, task
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestAssigningTellsTheAssigneeAndTheTeam(t *testing.T) {
	t.Parallel()
	h, tasks, task := start(t)
	h.RequireInbox("bob", assignedYou)
	h.RequireSent("bob", []string{assignedYou})
	h.RequireInbox("ada")

	must(t, tasks.Assign(h.As("ada"), task.ID, "bob")) // no change, so no news
	must(t, tasks.Assign(h.As("bob"), task.ID, "cleo"))
	const handedOn = "Bob assigned “Fix login” to Cleo"
	h.RequireSent("cleo", []string{"Bob assigned you “Fix login”"})

	_, err := tasks.CreateTask(h.As("ada"), projects.NewTask{ProjectID: "payroll", Title: "Pay", AssigneeID: "dan"})
	must(t, err)
	h.RequireInbox("dan", "Ada assigned you “Pay”")
	h.RequirePosted(contract.Destination{Channel: projects.Chat, Address: "#website"}, assigned, handedOn)
}

func TestCommentingFollows(t *testing.T) {
	t.Parallel()
	h, tasks, task := start(t)
	must(t, tasks.Comment(h.As("cleo"), task.ID, "I see it too"))
	must(t, tasks.Comment(h.As("bob"), task.ID, "+1"))
	must(t, tasks.Comment(h.As("bob"), task.ID, "+1"))
	h.RequireInbox("cleo", commented, commented)
}

func TestMentionsReachOnlyMembers(t *testing.T) {
	t.Parallel()
	h, tasks, task := start(t)
	must(t, tasks.Comment(h.As("bob"), task.ID, "@Cleo, @dan: write to me@ada.example"))
	h.RequireSent("cleo", []string{"Bob mentioned you in “Fix login”"})
	h.RequireSent("ada") // she only follows, so hers waits for the digest

	event := h.RequireEmitted(projects.TaskCommented, "task", task.Source().ID)
	if got := h.Explain(event.ID, "dan"); got.Code != contract.CodeNoAccess {
		t.Errorf("dan: %+v", got)
	}
}

func TestActivityIsOneDigestUnlessRead(t *testing.T) {
	t.Parallel()
	h, tasks, task := start(t)
	h.Follow("cleo", "project", "website")
	must(t, tasks.Comment(h.As("bob"), task.ID, "On it"))
	must(t, tasks.Complete(h.As("bob"), task.ID))
	h.MarkRead("ada")
	h.RequireSent("cleo")

	h.Advance(digestWindow)
	h.RequireSent("cleo", []string{commented, completed})
	h.RequireInbox("ada", completed, commented)
	h.RequireSent("ada")
}

func TestReminderComesWhenTheTaskIsDue(t *testing.T) {
	t.Parallel()
	h, _, _ := start(t)
	h.Advance(23 * time.Hour)
	h.RequireInbox("bob", assignedYou)
	h.Advance(time.Hour)
	h.RequireSent("bob", []string{assignedYou}, []string{isDue})
	h.RequireInbox("ada", isDue)
}

func TestCompletingCancelsTheReminder(t *testing.T) {
	t.Parallel()
	h, tasks, task := start(t)
	must(t, tasks.Complete(h.As("bob"), task.ID))
	must(t, tasks.Complete(h.As("bob"), task.ID)) // a double click
	h.Advance(48 * time.Hour)
	h.RequireInbox("bob", assignedYou)
	h.RequireInbox("ada", completed)
}

func TestDeletingRetracts(t *testing.T) {
	t.Parallel()
	h, tasks, task := start(t)
	must(t, tasks.Comment(h.As("bob"), task.ID, "On it"))
	h.RequireInbox("ada", commented)

	must(t, tasks.Delete(h.As("ada"), task.ID))
	h.Advance(48 * time.Hour)
	h.RequireInbox("bob", "Ada deleted “Fix login” from Website")
	h.RequireInbox("ada")
	h.RequireSent("ada")
}

func TestRemovingAMemberEmptiesTheirBell(t *testing.T) {
	t.Parallel()
	h, tasks, task := start(t)
	must(t, tasks.Comment(h.As("ada"), task.ID, "Any news?"))
	h.Follow("bob", "project", "website")
	h.Follow("bob", "task", "no number")
	h.RequireInbox("bob", "Ada commented on “Fix login”", assignedYou)
	h.RequireFollowing("bob", "Fix login", "Website", "task no number")

	must(t, tasks.RemoveMember(h.As("ada"), "website", "bob"))
	h.RequireInbox("bob")
	h.RequireFollowing("bob", "project website", "task 1", "task no number")
	h.Advance(25 * time.Hour)
	h.RequireSent("bob", []string{assignedYou}) // neither the digest that was waiting, nor the reminder

	must(t, tasks.AddMember(h.As("ada"), "website", "bob"))
	h.RequireInbox("bob", "Ada commented on “Fix login”", assignedYou)
}

func TestAssigningBackIsNews(t *testing.T) {
	t.Parallel()
	h, tasks, task := start(t)
	must(t, tasks.Assign(h.As("ada"), task.ID, "cleo"))
	must(t, tasks.Assign(h.As("ada"), task.ID, "bob"))
	h.RequireInbox("bob", assignedYou, "Ada assigned “Fix login” to Cleo", assignedYou)
}

func TestRefusalsEmitNothing(t *testing.T) {
	t.Parallel()
	h, tasks, task := start(t)
	before := len(h.Emitted())
	create := func(user string, in projects.NewTask) error {
		_, err := tasks.CreateTask(h.As(user), in)
		return err
	}
	for name, c := range map[string]struct{ got, want error }{
		"an outsider creates":  {create("dan", projects.NewTask{ProjectID: "website", Title: "x", AssigneeID: "bob"}), check.ErrNotFound},
		"an outsider comments": {tasks.Comment(h.As("dan"), task.ID, "hello"), check.ErrNotFound},
		"an outsider deletes":  {tasks.Delete(h.As("dan"), task.ID), check.ErrNotFound},
		"to an outsider":       {tasks.Assign(h.As("ada"), task.ID, "dan"), check.ErrInvalid},
		"a blank title":        {create("ada", projects.NewTask{ProjectID: "website", Title: " ", AssigneeID: "bob"}), check.ErrInvalid},
		"a long comment":       {tasks.Comment(h.As("ada"), task.ID, strings.Repeat("a", 2001)), check.ErrInvalid},
		"a member removes":     {tasks.RemoveMember(h.As("bob"), "website", "cleo"), check.ErrNotFound},
		"the admin leaves":     {tasks.RemoveMember(h.As("ada"), "website", "ada"), check.ErrInvalid},
		"nobody is added":      {tasks.AddMember(h.As("ada"), "website", "eve"), check.ErrNotFound},
		"a NUL":                {tasks.Comment(h.As("ada"), task.ID, "a\x00"), check.ErrInvalid},
	} {
		if !errors.Is(c.got, c.want) {
			t.Errorf("%s: got %v, want %v", name, c.got, c.want)
		}
	}
	if after := len(h.Emitted()); after != before {
		t.Errorf("%d events were emitted", after-before)
	}
}
