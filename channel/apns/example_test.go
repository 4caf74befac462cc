package apns_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/channel/apns"
)

func Example() {
	iphone, err := apns.New(apns.Config{
		Credentials: func(context.Context, string) (apns.Credentials, error) {
			return apns.Credentials{TeamID: "TEAM123456", KeyID: "KEY1234567", Topic: "com.example.tracker", Key: os.Getenv("APNS_KEY")}, nil
		},
	})
	if err != nil {
		log.Fatal(err)
	}
	defer iphone.Close()
	fmt.Println(iphone.CheckDevice("<740f4707 bebcf74f>"))
	fmt.Println(channel.IsImmediate(iphone))
	// Output:
	// must be an APNs device token, in lower-case hexadecimal
	// true
}
