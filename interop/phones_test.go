package interop

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/channel/apns"
	"github.com/belfry/belfry/channel/fcm"
	"github.com/belfry/belfry/channel/twilio"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/host"
	"github.com/belfry/belfry/internal/testkit/testhost"
	"github.com/belfry/belfry/internal/testkit/testphone"
)

const taskLink = "https://app.example.com/tasks/42?tab=a&b=~c"

func always[C any](credentials C) func(context.Context, string) (C, error) {
	return func(context.Context, string) (C, error) { return credentials, nil }
}

func toPhone(address string) channel.Message {
	return channel.Message{
		ID: "0198c5c4-7c1e-7b52-9d55-3f6f0c1a2b3c", TenantID: "acme", Channel: "phone", Address: address, Urgent: true, Unread: 7, TimeToLive: time.Hour,
		Items: []channel.Item{{
			EventType: "task.assigned", SourceType: "task", SourceID: "42", Title: "Grüße & 100%", Body: "<b>+</b>", URL: taskLink,
			Actions: []channel.Action{{Key: "done", Label: "Done", URL: taskLink}}, Data: map[string]any{"from": 1},
		}},
	}
}

// askPeer runs a script of testdata/phones, from JSON to JSON.
func askPeer[T any](t *testing.T, script string, question any) (answer T) {
	t.Helper()
	check(t, json.Unmarshal([]byte(shell{stdin: toJSON(t, question)}.run(t, "node", "testdata/phones/"+script)), &answer))
	return answer
}

func TestFCMRequestsHaveGooglesOwnTypes(t *testing.T) {
	t.Parallel()
	bodies := make(chan []byte, 1)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); r.URL.Path != "/token" {
			bodies <- body
		}
		fmt.Fprint(w, `{"access_token": "t"}`)
	}))
	defer server.Close()
	adapter, err := fcm.New(fcm.Config{BaseURL: server.URL, TokenURL: server.URL + "/token", Credentials: always(fcm.Credentials{ServiceAccount: testphone.ServiceAccount()})})
	check(t, err)

	// TypeScript refuses a key that the type of a literal lacks, as the last line shows.
	source := "import type { fcm_v1 } from '@googleapis/fcm';\nconst send = (request: fcm_v1.Schema$SendMessageRequest) => request;\n"
	single, digest := toPhone(testphone.FCMToken), toPhone(testphone.FCMToken)
	digest.Items = slices.Repeat(digest.Items, 3)
	for _, m := range []channel.Message{single, digest} {
		check(t, adapter.Send(t.Context(), m))
		source += "send(" + string(<-bodies) + ");\n"
	}
	source += "// @ts-expect-error\nsend({message: {android: {notification: {badge: 1}}}});\n"
	project := nodeProject(t)
	write(t, filepath.Join(project.dir, "fcm.ts"), source)
	project.run(t, "node_modules/.bin/tsc", "--noEmit", "--strict", "--skipLibCheck", "--module", "nodenext", "--types", "node", "fcm.ts")
}

func TestAPNsRequestsEqualThoseOfNodeAPN(t *testing.T) {
	t.Parallel()
	m := toPhone(testphone.AppleToken)
	credentials := apns.Credentials{TeamID: "TEAM123456", KeyID: "KEY1234567", Key: testphone.AppleKey(), Topic: "com.example.tracker"}
	base := shell{env: []string{"APPLE_KEY=" + credentials.Key, "EXPECTED=" + toJSON(t, map[string]any{
		"id": m.ID, "topic": credentials.Topic, "pushType": "alert", "title": m.Items[0].Title, "body": m.Items[0].Body,
		"badge": 7, "sound": "default", "category": "task.assigned", "interruptionLevel": "time-sensitive",
	})}}.serve(t, "node", "testdata/phones/apns.js")
	for key, want := range map[string]string{credentials.Key: "<nil>", testphone.AppleKey(): "HTTP 403 Forbidden (Refused)"} {
		credentials.Key = key
		adapter, err := apns.New(apns.Config{BaseURL: base, Credentials: always(credentials)})
		check(t, err)
		testhost.Equal(t, fmt.Sprint(adapter.Send(t.Context(), m)), want)
		check(t, adapter.Close())
	}
}

// feedbackLog stands in for a module, and lists what it is told.
type feedbackLog []string

func (l *feedbackLog) ReportNotificationFeedback(ctx context.Context, _ host.DB, in contract.FeedbackInput) (contract.Empty, error) {
	principal, _ := host.PrincipalFrom(ctx)
	*l = append(*l, fmt.Sprint(principal.TenantID, " ", in.Channel, " ", in.Address, " ", in.Kind))
	return contract.Empty{}, nil
}

func TestTwiliosLibraryMakesTheSameRequestsAndSignsWhatIsAccepted(t *testing.T) {
	t.Parallel()
	for field, from := range map[string]string{"from": "+14155550199", "messagingServiceSid": "MG" + testphone.AccountSID[2:]} {
		requests := make(chan *http.Request, 2)
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			_ = r.ParseForm()
			requests <- r
			fmt.Fprint(w, `{"messages": []}`)
		}))
		defer server.Close()
		credentials := twilio.Credentials{AccountSID: testphone.AccountSID, AuthToken: "s3cret", From: from}
		adapter, err := twilio.New(twilio.Config{BaseURL: server.URL, CallbackURL: "https://app.example.com/sms", Credentials: always(credentials)})
		check(t, err)
		m := toPhone(testphone.Number)
		m.Attempt = 2 // so that it lists first
		check(t, adapter.Send(t.Context(), m))

		var ours []string
		var callback string
		for range 2 {
			r := <-requests
			user, password, _ := r.BasicAuth()
			// JavaScript escapes a tilde, and Go does not.
			ours = append(ours, strings.Join([]string{r.Method, r.URL.Path, user, password, strings.ReplaceAll(r.Form.Encode(), "~", "%7E")}, " "))
			callback = r.Form.Get("StatusCallback")
		}
		status := map[string]string{"To": m.Address, "MessageStatus": "undelivered", "ErrorCode": "30006", "ErrorMessage": "Ünknown & gone", "ApiVersion": ""}
		theirs := askPeer[struct{ Requests, Signatures []string }](t, "twilio.js", map[string]any{
			"accountSid": credentials.AccountSID, "authToken": credentials.AuthToken, "list": map[string]any{"to": m.Address, "pageSize": 50},
			"create": map[string]any{"to": m.Address, field: from, "body": "Grüße & 100%\n<b>+</b>\n" + taskLink, "validityPeriod": 3600, "statusCallback": callback},
			"status": status, "urls": []string{callback, strings.Replace(callback, ".com", ".com:443", 1), strings.Replace(callback, ".com", ".org", 1)},
		})
		testhost.Equal(t, ours, theirs.Requests)

		form, told := url.Values{}, new(feedbackLog)
		for name, value := range status {
			form.Set(name, value)
		}
		for i, want := range []int{http.StatusOK, http.StatusOK, http.StatusUnauthorized} {
			w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, callback, strings.NewReader(form.Encode()))
			r.Header.Set("X-Twilio-Signature", theirs.Signatures[i])
			adapter.Callback(told, nil, nil).ServeHTTP(w, r)
			testhost.Equal(t, w.Code, want)
		}
		testhost.Equal(t, *told, slices.Repeat(feedbackLog{"acme phone +14155550100 bounced"}, 2))
	}
}

func TestTextsAreCutJustWhereTheSegmentCalculatorSays(t *testing.T) {
	t.Parallel()
	type count struct {
		Encoding string
		Segments int
	}
	// The first is all of GSM-7 but white space, and the second has only punctuation that GSM-7 lacks.
	alphabets := [][]string{
		strings.Split("@£$¥èéùìòÇØøÅåΔ_ΦΓΛΩΠΨΣΘΞÆæßÉ!\"#¤%&'()*+,-./0123456789:;<=>?¡ABCDEFGHIJKLMNOPQRSTUVWXYZÄÖÑÜ§¿abcdefghijklmnopqrstuvwxyzäöñüà^{}\\[~]|€", ""),
		{"a", "b ", "€", "…", "“c”", "’", "—", "1\u00a0000", "\u2068d\u2069"},
		{"a", "€", "語", "😀", "e\u0301", "🇨🇭"},
	}
	random := rand.New(rand.NewPCG(1, 2))
	var texts, grown []string
	var limits []int
	for i := range 300 {
		alphabet, limit := alphabets[i%3], 1+random.IntN(4)
		adapter, err := twilio.New(twilio.Config{Segments: limit, Credentials: always(twilio.Credentials{})})
		check(t, err)
		m := toPhone(testphone.Number)
		m.Items[0].Title, m.Items[0].Body = "T", ""
		for range 700 {
			m.Items[0].Body += alphabet[random.IntN(len(alphabet))]
		}
		_, text, err := adapter.Preview(m)
		check(t, err)
		// Four places are more than any one character takes, so a text with them added must no longer fit.
		texts, grown, limits = append(texts, string(text)), append(grown, strings.Replace(string(text), "\nhttps", "xxxx\nhttps", 1)), append(limits, limit)
	}
	counts := askPeer[[]count](t, "segments.js", append(texts, grown...))
	for i, text := range texts {
		want := count{[]string{"GSM-7", "GSM-7", "UCS-2"}[i%3], limits[i]}
		if counts[i] != want || counts[len(texts)+i].Segments <= limits[i] || !strings.HasSuffix(text, "\n"+taskLink) {
			t.Errorf("%q is %v, and with more %v; want %v", text, counts[i], counts[len(texts)+i], want)
		}
	}
}
