package config

import (
	"crypto/hmac"
	"crypto/sha1"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/internal/testkit/testdb"
	"github.com/belfry/belfry/internal/testkit/testphone"
)

const (
	appleAccount = "teamId: TEAM123456, keyId: KEY1234567, keyEnv: P8, topic: com.example.app"
	textAccount  = "accountSid: " + testphone.AccountSID + ", from: +14155550199"
)

func phoneFile(t *testing.T, settings string) (*File, func(string) string) {
	t.Helper()
	f, err := load(t, "auth: {algorithm: HS256}\naccess: everyone\nmultiTenant: true\nchannels: {phone: {"+settings+"}}")
	if err != nil {
		t.Fatal(err)
	}
	env := map[string]string{
		"BELFRY_JWT_KEY": strings.Repeat("k", 32), "GOOGLE": testphone.ServiceAccount(), "P8": testphone.AppleKey(), "ONE": "hunter1", "TWO": "hunter2",
	}
	return f, func(name string) string { return env[name] }
}

// phoneService accepts anything, by either version of HTTP.
func phoneService(t *testing.T) (url string, requests chan *http.Request) {
	t.Helper()
	requests = make(chan *http.Request, 1)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _ = r.ParseForm(); r.URL.Path != "/token" {
			requests <- r
		}
		fmt.Fprint(w, `{"access_token": "t"}`)
	}))
	server.Config.Protocols = new(http.Protocols)
	server.Config.Protocols.SetHTTP1(true)
	server.Config.Protocols.SetUnencryptedHTTP2(true)
	server.Start()
	t.Cleanup(server.Close)
	return server.URL, requests
}

func sendToPhone(t *testing.T, f *File, getenv func(string) string, tenant, address string) {
	t.Helper()
	adapter, err := f.Channels["phone"].adapter(&builder{file: f, getenv: getenv})
	if err == nil {
		err = adapter.Send(t.Context(), channel.Message{ID: "1", Channel: "phone", TenantID: tenant, Address: address, Items: []channel.Item{{Title: "Done"}}})
	}
	if err != nil {
		t.Fatal(err)
	}
}

func TestEachTenantSendsToPhonesWithItsOwnAccount(t *testing.T) {
	t.Parallel()
	base, requests := phoneService(t)
	for _, tt := range []struct{ settings, address, acme, others string }{
		{
			`type: fcm, tokenUrl: "` + base + `/token", serviceAccountEnv: GOOGLE, tenants: {acme: {serviceAccountEnv: GOOGLE, projectId: acme-app}}`,
			testphone.FCMToken, "/projects/acme-app/", "/projects/tracker/",
		},
		{
			"type: apns, " + appleAccount + ", tenants: {acme: {" + appleAccount + ".acme, sandbox: true}}",
			testphone.AppleToken, "[com.example.app.acme]", "[com.example.app]",
		},
		{
			"type: twilio, authTokenEnv: ONE, " + textAccount + ", tenants: {acme: {apiKeySid: SK1, apiKeySecretEnv: TWO, " + textAccount + "}}",
			testphone.Number, "SK1 hunter2 +14155550199", testphone.AccountSID + " hunter1 +14155550199",
		},
	} {
		f, getenv := phoneFile(t, tt.settings+`, baseUrl: "`+base+`"`)
		for _, env := range []func(string) string{getenv, nil} {
			if _, err := f.Build(testdb.Pool(t, ""), env, nil); err != nil {
				t.Fatal(err)
			}
		}
		for tenant, want := range map[string]string{"acme": tt.acme, "other": tt.others} {
			sendToPhone(t, f, getenv, tenant, tt.address)
			r := <-requests
			user, password, _ := r.BasicAuth()
			if got := fmt.Sprintln(r.URL, r.Header["Apns-Topic"], user, password, r.Form.Get("From")); !strings.Contains(got, want) {
				t.Errorf("%s sent %s, want %s", tenant, got, want)
			}
		}
	}
}

func TestTwiliosCallbackIsServedWithoutAToken(t *testing.T) {
	t.Parallel()
	base, requests := phoneService(t)
	f, getenv := phoneFile(t, `type: twilio, baseUrl: "`+base+`", callbackUrl: "https://app.example.com/belfry/feedback/phone", authTokenEnv: ONE, `+textAccount)
	built, err := f.Build(testdb.Pool(t, ""), getenv, nil)
	if err != nil {
		t.Fatal(err)
	}
	sendToPhone(t, f, getenv, "acme", testphone.Number)
	callback, _ := url.Parse((<-requests).Form.Get("StatusCallback"))
	for token, want := range map[string]int{"ONE": http.StatusOK, "TWO": http.StatusUnauthorized} {
		mac := hmac.New(sha1.New, []byte(getenv(token)))
		fmt.Fprint(mac, callback.String()+"MessageStatussent")
		w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, "/feedback/phone?"+callback.RawQuery, strings.NewReader("MessageStatus=sent"))
		r.Header.Set("X-Twilio-Signature", base64.StdEncoding.EncodeToString(mac.Sum(nil)))
		if built.Handler().ServeHTTP(w, r); w.Code != want {
			t.Errorf("with %s: got %d, want %d", token, w.Code, want)
		}
	}
}

func TestPhoneMistakes(t *testing.T) {
	t.Parallel()
	for settings, want := range map[string]string{
		"type: fcm": "channels.phone: serviceAccountEnv is required",
		"type: fcm, tenants: {acme: {serviceAccountEnv: ONE}}":               "channels.phone: tenants.acme: the variable of serviceAccountEnv must hold",
		"type: fcm, serviceAccountEnv: GOOGLE, tokenUrl: google":             "tokenUrl must be",
		"type: apns, keyEnv: P8":                                             "teamId must be",
		"type: apns, " + strings.Replace(appleAccount, "P8", "ONE", 1):       "the variable of keyEnv must hold",
		"type: twilio, " + textAccount:                                       "authTokenEnv is required",
		"type: twilio, apiKeySid: SK1, " + textAccount:                       "apiKeySid and apiKeySecretEnv go together",
		"type: twilio, authTokenEnv: ONE, segments: 11, " + textAccount:      "segments must be from 1 to 10",
		"type: twilio, authTokenEnv: ONE, callbackUrl: /sms, " + textAccount: "callbackUrl must be",
	} {
		f, getenv := phoneFile(t, settings)
		if _, err := f.Build(testdb.Pool(t, ""), getenv, nil); !strings.Contains(fmt.Sprint(err), want) || strings.Contains(fmt.Sprint(err), "hunter") {
			t.Errorf("%s: got %v, want %q", settings, err, want)
		}
	}
}
