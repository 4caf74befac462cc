package upkeep_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

func toGuest(address string) contract.Envelope {
	return eventOn("user", "bob", `{"data":{"title":"Goodbye"},"recipients":[{"userId":"cy"}],"guests":[{"channel":"chat","address":"`+address+`"}]}`)
}

func TestAnErasedGuestLeavesNoAddress(t *testing.T) {
	t.Parallel()
	refusal := errors.New("refused")
	for name, c := range map[string]struct {
		address string
		byUser  bool
		err     error
	}{
		"that is a number":       {address: "4915112345678"},
		"that is a user's phone": {address: "+4915112345678", byUser: true},
		"that is gone":           {address: "kim@example.com", err: channel.Gone(refusal)},
		"that was refused":       {address: "kim@example.com", err: channel.Permanent(refusal)},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h := testhost.New(t, func(config *belfry.Config) {
				config.Channels["chat"] = channel.AdapterFunc(func(context.Context, channel.Message) error { return c.err })
				config.Directory = func(context.Context, []string) (map[string]channel.Contact, error) {
					return map[string]channel.Contact{"bob": {Addresses: map[string]string{"chat": c.address}}}, nil
				}
			})
			h.Log(toGuest(c.address))
			h.Drain()
			erase := contract.EraseUserInput{Aliases: []string{c.address}}
			if c.byUser {
				erase = contract.EraseUserInput{UserID: "bob"}
			}
			testhost.Call(h, h.System(), h.EraseNotificationUser, erase)
			h.Drain()
			requireNoRowHas(h, c.address)
		})
	}
}

func TestAnErasureDoesNotWaitForAGuestsReminder(t *testing.T) {
	t.Parallel()
	h := testhost.New(t)
	reminder := toGuest("kim@example.com")
	reminder.NotBefore = h.Now().Add(30 * 24 * time.Hour)
	h.Log(reminder)
	testhost.Call(h, h.System(), h.EraseNotificationUser, contract.EraseUserInput{Aliases: []string{"kim@example.com"}})
	h.Drain()
	requireNoRowHas(h, "kim@")
	h.Advance(30 * 24 * time.Hour)
	h.Drain()
	testhost.Equal(t, h.Sent(), nil)
	h.RequireInbox("cy", "Goodbye")
}

func TestAGoodbyeOutlastsAnOldProcessThatDoesNotKnowItsType(t *testing.T) {
	t.Parallel()
	h := testhost.New(t, testhost.WithTypes(catalog.EventType{Key: "left", Title: "Goodbye"}))
	goodbye := toGuest("kim@example.com")
	goodbye.EventType = "left"
	h.Log(goodbye)
	testhost.Call(h, h.System(), h.EraseNotificationUser, contract.EraseUserInput{Aliases: []string{"kim@example.com"}})
	h.Process(2).Drain()
	for range 2 {
		h.Advance(time.Minute)
		h.Drain()
	}
	testhost.Equal(t, h.Sent(), []string{"kim@example.com"})
	requireNoRowHas(h, "kim@")
}

func TestAnErasedGuestsComplaintHoldsUntilTheirLastMessageEnds(t *testing.T) {
	t.Parallel()
	h := testhost.New(t)
	testhost.Call(h, h.System(), h.ReportNotificationFeedback, contract.FeedbackInput{Channel: "chat", Address: "kim@example.com", Kind: contract.FeedbackComplained})
	h.Log(toGuest("kim@example.com"))
	testhost.Call(h, h.System(), h.EraseNotificationUser, contract.EraseUserInput{Aliases: []string{"kim@example.com"}})
	h.Process(2, func(c *belfry.Config) { delete(c.Channels, "chat") }).Drain()
	for range 2 {
		h.Advance(time.Minute)
		h.Drain()
	}
	testhost.Equal(t, h.Sent(), nil)
	requireNoRowHas(h, "kim@")
}
