package main

import (
	"strings"
	"testing"
)

const webPushFile = `
auth: {algorithm: HS256}
access: everyone
baseUrl: https://notifications.example.com
directory: https://app.example.com/belfry/directory
channels:
  push: {type: webpush, subject: "mailto:ops@example.com", keyEnv: VAPID_KEY, oldKeysEnv: OLD_VAPID_KEYS}
catalog:
  - key: tasks
    channels: [inbox, push]
    events: [{key: task.changed, title: Changed}]
`

func TestVapidKeyServesAChannel(t *testing.T) {
	t.Parallel()
	sh := migrated(t)
	keys := decode[map[string]string](t, sh.ok("vapid", "--json"))
	sh.env["OLD_VAPID_KEYS"] = sh.ok("vapid") + " " + sh.ok("vapid")
	sh.env["BELFRY_CALLBACK_SECRET"], sh.env["BELFRY_LINK_SECRET"] = "whsec_"+jwtKey, jwtKey
	sh.configure(webPushFile)
	sh.ok("check", "--offline")
	sh.fails(exitConfig, "channels.push: the environment variable VAPID_KEY is not set", "check")

	sh.env["VAPID_KEY"] = keys["publicKey"]
	sh.fails(exitConfig, "channels.push: the variable of keyEnv must be a private VAPID key", "check")
	sh.env["VAPID_KEY"] = keys["privateKey"]
	contains(t, sh.ok("check"), "1 outside channel")

	sh.configure(strings.Replace(webPushFile, "mailto:", "", 1))
	sh.fails(exitConfig, "channels.push: subject must be a mailto: or https: URL", "check", "--offline")
}
