package config

import (
	"crypto/ed25519"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/internal/testkit/testdb"
	"github.com/belfry/belfry/internal/testkit/testmail"
)

func emailFile(t *testing.T, settings string) (*File, func(string) string) {
	t.Helper()
	f, err := load(t, "auth: {algorithm: HS256}\naccess: everyone\nchannels: {mail: {type: email, from: a@example.com, "+settings+"}}")
	if err != nil {
		t.Fatal(err)
	}
	key, _ := x509.MarshalPKCS8PrivateKey(ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize)))
	env := map[string]string{
		"BELFRY_JWT_KEY": strings.Repeat("k", 32), "LONG": strings.Repeat("p", 16), "SHORT": "hunter2",
		"KEY": string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})),
	}
	return f, func(name string) string { return env[name] }
}

func TestEmailSettingsReachTheMailAndTheServer(t *testing.T) {
	t.Parallel()
	server := testmail.Start(t, testmail.Options{})
	f, getenv := emailFile(t, `addr: "`+server.Addr+`", security: noTls, replyTo: help@example.com, headers: {X-App: tracker}, helloName: app.example.com,
  subjectBySource: [task], dkim: {domain: example.com, selector: mail, keyEnv: KEY}, feedback: {postmark: {passwordEnv: LONG}}`)
	built, err := f.Build(testdb.Pool(t, ""), getenv, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer built.Close()

	m := channel.Message{ID: "1", Address: "bob@example.com", Items: []channel.Item{{Title: "Done", SourceType: "task", SourceName: "Fix login"}}}
	if err := built.closers[0].(channel.Adapter).Send(t.Context(), m); err != nil {
		t.Fatal(err)
	}
	header := server.Wait(t, 1)[0].Header
	for name, want := range map[string]string{
		"Reply-To": "help@example.com", "X-App": "tracker", "Received": "app.example.com", "Subject": "Fix login", "DKIM-Signature": "s=mail", "X-PM-KeepID": "true",
	} {
		if !strings.Contains(header.Get(name), want) {
			t.Errorf("%s: got %q, want %q", name, header.Get(name), want)
		}
	}
	for password, want := range map[string]int{"LONG": http.StatusOK, "SHORT": http.StatusUnauthorized} {
		w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, "/feedback/mail", strings.NewReader(`{"RecordType": "Delivery"}`))
		r.SetBasicAuth("postmark", getenv(password))
		if built.Handler().ServeHTTP(w, r); w.Code != want {
			t.Errorf("with %s: got %d, want %d", password, w.Code, want)
		}
	}
}

func TestEmailMistakes(t *testing.T) {
	t.Parallel()
	const login = `oauth: {tokenUrl: "https://login.invalid", clientId: c, clientSecretEnv: LONG}`
	for settings, want := range map[string]string{
		"username: a, " + login: "<nil>",
		login:                   "oauth needs a username",
		"username: a, passwordEnv: LONG, " + login:      "and no passwordEnv",
		`oauth: {tokenUrl: "http://a.invalid"}`:         "oauth.tokenUrl must be an https URL",
		"replyTo: help":                                 "replyTo is not one valid mailbox",
		"headers: {Bcc: x}":                             "headers may not set Bcc",
		"dkim: {domain: a, selector: b, keyEnv: SHORT}": "dkim: the variable of keyEnv must be a private key",
		"feedback: {tenant: acme}":                      "tenant needs multiTenant",
		"feedback: {}":                                  "exactly one of",
		"feedback: {ses: {topicArns: [mail]}}":          "ses: topicArns must list topics",
		"feedback: {sendgrid: {publicKey: x}}":          "sendgrid: publicKey must be",
		"feedback: {postmark: {passwordEnv: SHORT}}":    "the variable of passwordEnv must have at least 16",
	} {
		f, getenv := emailFile(t, `addr: "smtp.invalid:587", `+settings)
		if _, err := f.Build(testdb.Pool(t, ""), getenv, nil); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want %q", settings, err, want)
		}
	}
}
