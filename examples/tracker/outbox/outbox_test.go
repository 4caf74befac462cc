package outbox_test

import (
	"testing"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/channel/email"
	"github.com/belfry/belfry/examples/tracker/outbox"
)

func TestOneRecipientsMessagesPushOutNobodyElses(t *testing.T) {
	box, err := outbox.New(email.Config{Addr: "smtp.example.com:587", From: "notify@example.com"})
	if err != nil {
		t.Fatal(err)
	}
	for i := range 111 {
		to := "bob"
		if i == 0 {
			to = "cleo"
		}
		if err := box.Chat().Send(t.Context(), channel.Message{Address: to}); err != nil {
			t.Fatal(err)
		}
	}
	if kept := box.Messages(); len(kept) != 101 || kept[100].Address != "cleo" {
		t.Errorf("it keeps %d messages, want 100 of Bob's and then Cleo's", len(kept))
	}
}
