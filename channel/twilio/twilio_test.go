package twilio

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/channel/internal/adaptertest"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/testkit/testhost"
	"github.com/belfry/belfry/internal/testkit/testphone"
)

type (
	reply   = adaptertest.Reply
	failure = adaptertest.Failure
)

var (
	good     = Credentials{AccountSID: testphone.AccountSID, AuthToken: "s3cret", From: "+14155550199"}
	accepted = reply{Status: http.StatusCreated}
)

func open(t *testing.T, config Config) *Adapter {
	t.Helper()
	if config.Credentials == nil {
		config.Credentials = adaptertest.Always(good)
	}
	adapter, err := New(config)
	if err != nil {
		t.Fatal(err)
	}
	return adapter
}

func message() channel.Message { return adaptertest.Push(testphone.Number) }

const messageText = "Bob assigned you a task\nIt fails on Safari\nCan you look?\n" + adaptertest.Link

func refused(status int, code string) reply {
	return reply{Status: status, Body: `{"code": ` + code + `, "message": "` + testphone.Number + `"}`}
}

func formOf(r adaptertest.Request) url.Values {
	form, _ := url.ParseQuery(string(r.Body))
	return form
}

func TestARequestHoldsThePreview(t *testing.T) {
	t.Parallel()
	server, m := adaptertest.Serve(t, accepted), message()
	adapter := open(t, Config{BaseURL: server.URL})
	for i, want := range []struct {
		life     time.Duration
		validity string
	}{{time.Hour, "3600"}, {0, "36000"}, {24 * time.Hour, "36000"}, {time.Millisecond, "1"}} {
		m.TimeToLive = want.life
		testhost.Equal(t, adapter.Send(t.Context(), m), nil)
		testhost.Equal(t, formOf(server.Requests()[i]), url.Values{"To": {m.Address}, "From": {good.From}, "Body": {messageText}, "ValidityPeriod": {want.validity}})
	}
	_, preview, _ := adapter.Preview(m)
	testhost.Equal(t, string(preview), messageText)
}

func TestFailures(t *testing.T) {
	t.Parallel()
	for kind, failures := range map[contract.FeedbackKind][]failure{
		contract.FeedbackComplained: {{Reply: refused(400, "21610"), Text: "HTTP 400 Bad Request (21610)", Permanent: true, Gone: true}},
		contract.FeedbackBounced:    {{Reply: refused(400, "21614"), Text: "HTTP 400 Bad Request (21614)", Permanent: true, Gone: true}},
		"": {
			{Reply: refused(400, "21408"), Text: "HTTP 400 Bad Request (21408)", Permanent: true},
			{Reply: refused(400, "21611"), Text: "HTTP 400 Bad Request (21611)"},
			{Reply: refused(401, "20003"), Text: "HTTP 401 Unauthorized (20003)"},
			{Reply: refused(404, "20404"), Text: "HTTP 404 Not Found (20404)"},
			{Reply: reply{Status: 429, Header: http.Header{"Retry-After": {"7"}}}, Text: "HTTP 429 Too Many Requests", Wait: 7 * time.Second},
			{Reply: refused(502, testphone.Number[1:]), Text: "HTTP 502 Bad Gateway", Wait: 30 * time.Second},
		},
	} {
		for _, want := range failures {
			err := open(t, Config{BaseURL: adaptertest.Serve(t, want.Reply).URL}).Send(t.Context(), message())
			want.Check(t, err)
			testhost.Equal(t, channel.SuppressKind(err), kind)
		}
	}
}

func list(body, status string, created time.Time) reply {
	page, _ := json.Marshal(map[string]any{"messages": []any{map[string]string{"body": body, "status": status, "date_created": created.Format(time.RFC1123Z)}}})
	return reply{Body: string(page)}
}

func TestARetrySendsOnlyWhatTwilioDoesNotHave(t *testing.T) {
	t.Parallel()
	now := time.Now()
	for name, tt := range map[string]struct {
		age   time.Duration
		list  reply
		posts int
		err   string
	}{
		"it has the text":              {time.Hour, list(messageText, "queued", now), 0, "<nil>"},
		"from a trial account":         {time.Hour, list("Sent from your Twilio trial account - "+messageText, "sent", now), 0, "<nil>"},
		"it has none":                  {time.Hour, reply{Body: `{"messages": []}`}, 1, "<nil>"},
		"it has another":               {time.Hour, list("Jim"+messageText, "sent", now), 1, "<nil>"},
		"it could not send it":         {time.Hour, list(messageText, "failed", now), 1, "<nil>"},
		"the same, before the event":   {time.Hour, list(messageText, "sent", now.Add(-2*time.Hour)), 1, "<nil>"},
		"the same reminder, yesterday": {99 * time.Hour, list(messageText, "sent", now.Add(-23*time.Hour)), 1, "<nil>"},
		"it cannot say":                {time.Hour, refused(503, "20503"), 0, "could not check whether an earlier attempt arrived: HTTP 503 Service Unavailable (20503)"},
		"it says something else":       {time.Hour, reply{Body: "{}"}, 0, "could not check whether an earlier attempt arrived: the reply was not understood"},
	} {
		t.Run(name, func(t *testing.T) {
			server, m := adaptertest.Serve(t, tt.list, accepted), message()
			m.Attempt, m.Items[0].CreatedAt = 2, now.Add(-tt.age)
			failure{Text: tt.err}.Check(t, open(t, Config{BaseURL: server.URL}).Send(t.Context(), m))
			testhost.Equal(t, server.Requests()[0].URL.Query().Get("To"), m.Address)
			testhost.Equal(t, len(server.Requests())-1, tt.posts)
		})
	}
}

func TestTextsFitAndKeepTheirLink(t *testing.T) {
	t.Parallel()
	for name, m := range adaptertest.Oversized() {
		for _, most := range []int{1, 2, 10} {
			text, err := render(m, most)
			if err != nil || segments(text) > most || len([]rune(text)) > 1600 || !strings.HasSuffix(text, "\n"+adaptertest.Link) || isGSM(text) == strings.Contains(text, "👩") {
				t.Errorf("%s in %d: got %q, %v", name, most, text, err)
			}
		}
	}
}

func TestPunctuationCostsNoSegments(t *testing.T) {
	t.Parallel()
	digest := adaptertest.Digest(1200, 3)
	digest.Locale = "fr"
	item := func(title, link string) channel.Message {
		return channel.Message{Items: []channel.Item{{Title: title, URL: link}}}
	}
	for want, m := range map[string]channel.Message{
		"1 200 nouvelles notifications\nComment 1199\n" + adaptertest.Link: digest,
		strings.Repeat("a", 157) + "...":                                   item(strings.Repeat("a", 161), ""),
		`"It's late" - Bob`:                                                item("“It’s late” — \u2068Bob\u2069", ""),
		"“遅い” — Bob":                                                       item("“遅い” — Bob", ""),
		"A link is whole or absent":                                        item("A link is whole or absent", adaptertest.Link+strings.Repeat("0", 120)),
	} {
		text, _ := render(m, 1)
		testhost.Equal(t, text, want)
	}
}

func TestCredentials(t *testing.T) {
	t.Parallel()
	account, key, from, token := good, good, good, good
	account.AccountSID, key.APIKeySecret, from.From = "../s3cret", "s3cret", ""
	token.AuthToken, token.APIKeySID, token.APIKeySecret = "", "SK1", "s3cret"
	adaptertest.CheckCredentials(t, message(), func(url string, lookup func(context.Context, string) (Credentials, error)) adaptertest.Adapter {
		return open(t, Config{BaseURL: url, Credentials: lookup, CallbackURL: callbackURL})
	}, map[string]Credentials{
		"twilio: Credentials.AccountSID must be AC and 32 hexadecimal digits":    account,
		"twilio: Credentials.APIKeySID and Credentials.APIKeySecret go together": key,
		"twilio: Credentials.From is required":                                   from,
		"twilio: Config.CallbackURL needs Credentials.AuthToken":                 token,
	})
}

func TestNewNamesWhatIsWrong(t *testing.T) {
	t.Parallel()
	for config, want := range map[*Config]string{
		{Segments: 11}: "Segments", {Segments: -1}: "Segments", {BaseURL: "twilio"}: "BaseURL",
		{CallbackURL: "/sms"}: "CallbackURL", {CallbackURL: callbackURL + "?a=1"}: "CallbackURL", {CallbackURL: "https://a_b.example/sms"}: "CallbackURL",
	} {
		config.Credentials = adaptertest.Always(good)
		if _, err := New(*config); err == nil || !strings.Contains(err.Error(), "Config."+want) {
			t.Errorf("%+v: got %v", config, err)
		}
	}
}
