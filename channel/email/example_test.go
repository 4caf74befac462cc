package email_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/channel/email"
)

func Example() {
	mailer, err := email.New(email.Config{
		Addr: "smtp.example.com:587",
		From: "Tracker <notify@example.com>",
		Credentials: func(context.Context, string, string) (email.Credentials, error) {
			return email.Credentials{Username: "tracker", Password: os.Getenv("SMTP_PASSWORD")}, nil
		},
		Strings: func(locale string) email.Strings {
			if locale == "de" {
				return email.Strings{Open: "Ansehen", Unsubscribe: "Abbestellen"}
			}
			return email.Strings{}
		},
	})
	if err != nil {
		log.Fatal(err)
	}
	defer mailer.Close()

	// Render shows what Send would send.
	content, _ := mailer.Render(channel.Message{
		Locale:         "de",
		UnsubscribeURL: "https://app.example.com/unsubscribe?t=abc",
		Items:          []channel.Item{{Title: "Ada hat kommentiert", Body: "Sieht gut aus.", URL: "https://app.example.com/tasks/42"}},
	})
	fmt.Print(content.Text)
	// Output:
	// Ada hat kommentiert
	//
	// Sieht gut aus.
	//
	// Ansehen: https://app.example.com/tasks/42
	//
	// --
	// Abbestellen: https://app.example.com/unsubscribe?t=abc
}
