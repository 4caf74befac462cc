package main

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/examples/tracker/projects"
	"github.com/belfry/belfry/host"
)

const setting = `A short story

  Ada, Bob and Cleo are the members of the project Website, whose chat channel is #website. Dan is not a member.
  Each user has an inbox in the app. Assignments, mentions and reminders are also emailed at once.
  Other activity is gathered for %s into one email, a digest.

`

// step is one thing that a user does in the story.
type step struct {
	user, does string
	do         func(context.Context) error
}

// playStory acts as three users, lets the digest window pass, and prints what Belfry made of it.
func (t *tracker) playStory(ctx context.Context, out io.Writer, wait func(time.Duration)) error {
	var login, notes, mistake projects.Task
	window := time.Duration(t.settings.DigestWindow)
	due := time.Now().Add(window)
	create := func(task *projects.Task, title, assignee string, due *time.Time) func(context.Context) error {
		return func(ctx context.Context) (err error) {
			*task, err = t.projects.CreateTask(ctx, projects.NewTask{ProjectID: "website", Title: title, AssigneeID: assignee, Due: due})
			return err
		}
	}
	comment := func(body string) func(context.Context) error {
		return func(ctx context.Context) error { return t.projects.Comment(ctx, login.ID, body) }
	}
	steps := []step{
		{"cleo", "Cleo follows the project Website, to hear of all its tasks.", t.followWebsite},
		{"ada", "Ada assigns “Fix the login page” to Bob. Both now follow it, and a reminder is set for its due date.", create(&login, "Fix the login page", "bob", &due)},
		{"bob", "Bob comments, and mentions Ada and Dan.", comment("@ada it only fails in Safari. @dan have you seen this before?")},
		{"bob", "Bob completes the task in time, which cancels its reminder.", func(ctx context.Context) error { return t.projects.Complete(ctx, login.ID) }},
		{"ada", "Ada reads her inbox, so she needs no email about what is in it.", t.readInbox},
		{"ada", "Ada assigns “Write the release notes” to Cleo, with a reminder too. Cleo will not finish in time.", create(&notes, "Write the release notes", "cleo", &due)},
		{"bob", "Bob adds “Test, please ignore” by mistake.", create(&mistake, "Test, please ignore", "bob", nil)},
		{"bob", "Bob deletes it, which takes back the notifications about it.", func(ctx context.Context) error { return t.projects.Delete(ctx, mistake.ID) }},
	}

	fmt.Fprintf(out, setting, window)
	for i, s := range steps {
		fmt.Fprintf(out, "  %d. %s\n", i+1, s.does)
		if err := s.do(host.WithPrincipal(ctx, host.Principal{ActorID: s.user, Scopes: contract.UserScopes()})); err != nil {
			return err
		}
		// The executors are not running yet. Draining keeps the story in order.
		if err := t.notifications.Drain(ctx); err != nil {
			return err
		}
	}
	fmt.Fprintf(out, "  %d. After %s, the digests leave and the remaining reminder falls due.\n", len(steps)+1, window)
	wait(window)
	if err := t.notifications.Drain(ctx); err != nil {
		return err
	}
	return t.report(ctx, out, login, notes, mistake)
}

// followWebsite does what <belfry-follow> does.
func (t *tracker) followWebsite(ctx context.Context) error {
	me, _ := host.PrincipalFrom(ctx)
	_, err := t.notifications.CreateNotificationSubscription(ctx, t.pool,
		contract.SubscriptionKey{UserID: me.ActorID, SourceType: "project", SourceID: "website"})
	return err
}

// readInbox does what "mark all as read" does in <belfry-inbox>.
func (t *tracker) readInbox(ctx context.Context) error {
	list, err := t.notifications.ListNotifications(ctx, t.pool, contract.ListNotificationsInput{})
	if err != nil {
		return err
	}
	_, err = t.notifications.MarkAllNotifications(ctx, t.pool, contract.MarkAllInput{AsOf: list.AsOf, As: contract.MarkRead})
	return err
}
