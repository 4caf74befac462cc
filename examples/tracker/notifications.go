package main

import (
	"context"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/channel/email"
	"github.com/belfry/belfry/channel/webpush"
	"github.com/belfry/belfry/examples/tracker/invoices"
	"github.com/belfry/belfry/examples/tracker/outbox"
	"github.com/belfry/belfry/examples/tracker/projects"
)

// notificationConfig is all that Belfry is told about the tracker.
func notificationConfig(
	s settings, ingest *belfry.Ingest, tasks *projects.Module, billing *invoices.Module, people projects.People, sent *outbox.Outbox, push *webpush.Adapter,
) belfry.Config {
	return belfry.Config{
		Ingest:    ingest,
		Parts:     []catalog.Part{tasks.Notifications(), billing.Notifications()},
		Directory: directory(people),
		// To send for real, put the adapters of channel/email, channel/slack and channel/twilio here.
		Channels: map[string]channel.Adapter{"email": sent.Email(), projects.Chat: sent.Chat(), "sms": sent.SMS(), "push": push},
		AppURL:   s.URL,
		BaseURL:  s.URL + "/notifications",
		Secret:   s.Secret,
	}
}

// newPush returns the one channel that is real, since Web Push needs no account.
// Load a lasting key: with a new one, a browser gets nothing until its next visit.
func newPush() (*webpush.Adapter, error) {
	key, _ := webpush.GenerateKey()
	return webpush.New(webpush.Config{PrivateKey: key, Subject: "mailto:ops@example.com"})
}

func emailConfig(billing *invoices.Module) email.Config {
	return email.Config{Addr: "smtp.example.com:587", From: "Tracker <notify@example.com>", Compose: billing.AttachReceipts}
}

func directory(people projects.People) belfry.Directory {
	return func(ctx context.Context, userIDs []string) (map[string]channel.Contact, error) {
		users, err := people.Find(ctx, userIDs)
		if err != nil {
			return nil, err
		}
		phones, err := people.Phones(ctx, userIDs)
		contacts := make(map[string]channel.Contact)
		for _, u := range users {
			contacts[u.ID] = channel.Contact{Name: u.Name, Addresses: map[string]string{"email": u.Email, "sms": phones[u.ID]}}
		}
		return contacts, err
	}
}
