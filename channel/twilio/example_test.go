package twilio_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/channel/twilio"
)

func Example() {
	sms, err := twilio.New(twilio.Config{
		Segments: 1,
		Credentials: func(context.Context, string) (twilio.Credentials, error) {
			return twilio.Credentials{AccountSID: os.Getenv("TWILIO_SID"), AuthToken: os.Getenv("TWILIO_TOKEN"), From: "+14155550199"}, nil
		},
	})
	if err != nil {
		log.Fatal(err)
	}
	_, text, err := sms.Preview(channel.Message{Items: []channel.Item{{Title: "“Fix login” is due", URL: "https://app.example.com/tasks/42"}}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(string(text))
	// Output:
	// "Fix login" is due
	// https://app.example.com/tasks/42
}
