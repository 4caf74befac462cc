package main

import "github.com/belfry/belfry/channel/webpush"

type vapidCommand struct{}

func (vapidCommand) Help() string {
	return `It prints a new private key, and with --json the public one too. Make it once and keep it: browsers subscribe to that key.

  export VAPID_KEY=$(belfry vapid)`
}

func (vapidCommand) Run(s *session) error {
	private, public := webpush.GenerateKey()
	return s.print(map[string]string{"privateKey": private, "publicKey": public}, private)
}
