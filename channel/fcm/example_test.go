package fcm_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/channel/fcm"
)

func Example() {
	android, err := fcm.New(fcm.Config{
		Credentials: func(context.Context, string) (fcm.Credentials, error) {
			return fcm.Credentials{ServiceAccount: os.Getenv("FIREBASE_KEY")}, nil
		},
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(android.CheckDevice("null"))
	fmt.Println(channel.IsImmediate(android))
	// Output:
	// must be an FCM registration token
	// true
}
