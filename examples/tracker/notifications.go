package main

import (
	"context"
	"time"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/examples/tracker/outbox"
	"github.com/belfry/belfry/examples/tracker/projects"
)

// notificationConfig is all that Belfry is told about the tracker.
func notificationConfig(s settings, people projects.People, sent *outbox.Outbox) belfry.Config {
	return belfry.Config{
		Catalog:   newCatalog(s.DigestWindow),
		Access:    people.Readers,
		Directory: directory(people),
		// To send for real, put the adapters of channel/email and channel/slack here.
		Channels: map[string]channel.Adapter{"email": sent.Email(), projects.Chat: sent.Chat()},
		BaseURL:  s.URL + "/notifications",
		Secret:   s.Secret,
	}
}

func newCatalog(digestWindow time.Duration) catalog.Catalog {
	const taskURL, taskName = "/tasks/{{.SourceID}}", "{{.Data.title}}"
	inboxAndEmail := []string{catalog.Inbox, "email"}
	// The operator console previews the templates with this.
	example := map[string]any{"title": "Fix the login page", "assignee": "Bob", "project": "Website", "comment": "It only fails in Safari."}
	return catalog.Catalog{{
		// Events get here through CategoryByReason, for the one user whom they name.
		Key: "direct", Name: "Assignments and mentions", Description: "Somebody gives you a task, or writes your @name.",
		Channels: inboxAndEmail,
	}, {
		Key: "activity", Name: "Activity", Description: "What happens in the tasks and projects that you follow.",
		Channels: inboxAndEmail,
		// A burst becomes one email, without what the user has read in the meantime.
		Timing: map[string]catalog.Timing{"email": {Window: digestWindow, UnlessRead: true}},
		Events: []catalog.EventType{{
			Key:   projects.TaskAssigned,
			Title: "{{.Actor.Name}} assigned “{{.Data.title}}” to {{.Data.assignee}}",
			URL:   taskURL, SourceName: taskName, Example: example,
			CategoryByReason: map[string]string{projects.ReasonAssigned: "direct"},
		}, {
			Key:   projects.TaskCommented,
			Title: "{{.Actor.Name}} commented on “{{.Data.title}}”",
			Body:  "{{.Data.comment}}",
			URL:   taskURL, SourceName: taskName, Example: example,
			CategoryByReason: map[string]string{projects.ReasonMentioned: "direct"},
		}, {
			Key:   projects.TaskCompleted,
			Title: "{{.Actor.Name}} completed “{{.Data.title}}”",
			URL:   taskURL, SourceName: taskName, Example: example,
		}, {
			Key:        projects.TaskDeleted,
			Title:      "{{.Actor.Name}} deleted “{{.Data.title}}” from {{.Data.project}}",
			SourceName: taskName, Example: example,
			Audience: catalog.ParentReaders, // the task is gone, so ask who may read its project
		}},
	}, {
		Key: "reminders", Name: "Reminders", Description: "A task that you follow falls due.",
		Channels: inboxAndEmail,
		Events: []catalog.EventType{{
			Key:   projects.TaskDue,
			Title: "“{{.Data.title}}” is due",
			URL:   taskURL, SourceName: taskName, Example: example,
		}},
	}}
}

func directory(people projects.People) belfry.Directory {
	return func(ctx context.Context, userIDs []string) (map[string]channel.Contact, error) {
		users, err := people.Find(ctx, userIDs)
		contacts := make(map[string]channel.Contact)
		for _, u := range users {
			contacts[u.ID] = channel.Contact{Name: u.Name, Addresses: map[string]string{"email": u.Email}}
		}
		return contacts, err
	}
}
