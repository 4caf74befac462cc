package email_test

import (
	"context"
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/mail"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/channel/email"
	"github.com/belfry/belfry/channel/email/postmark"
	"github.com/belfry/belfry/channel/email/sendgrid"
	"github.com/belfry/belfry/channel/email/ses"
	"github.com/belfry/belfry/channel/internal/adaptertest"
	"github.com/belfry/belfry/channel/internal/reference"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/host"
	"github.com/belfry/belfry/internal/testkit/testhost"
	"github.com/belfry/belfry/internal/testkit/testmail"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func toJSON(value any) string { return string(must(json.Marshal(value))) }

func post(body string) *http.Request {
	return httptest.NewRequest(http.MethodPost, "/", strings.NewReader(body))
}

func status(handler http.Handler, r *http.Request) int {
	w := httptest.NewRecorder()
	handler.ServeHTTP(w, r)
	return w.Code
}

const (
	topic    = "arn:aws:sns:eu-west-1:123456789012:mail"
	snsRoot  = "https://sns.eu-west-1.amazonaws.com/"
	snsCert  = snsRoot + "SimpleNotificationService-0a1b.pem"
	password = "a password for the tests"
)

var (
	snsKey      = sync.OnceValue(func() *rsa.PrivateKey { return must(rsa.GenerateKey(rand.Reader, 1024)) })
	sendGridKey = must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	quiet       = slog.New(slog.DiscardHandler)
)

// snsStandIn answers every request in memory, and lists them.
type snsStandIn struct{ asked []string }

func (s *snsStandIn) RoundTrip(r *http.Request) (*http.Response, error) {
	s.asked = append(s.asked, r.URL.String())
	w, blank := httptest.NewRecorder(), new(x509.Certificate)
	err := pem.Encode(w, &pem.Block{Type: "CERTIFICATE", Bytes: must(x509.CreateCertificate(rand.Reader, blank, blank, snsKey().Public(), snsKey()))})
	return w.Result(), err
}

// fromSNS signs a notification, with these fields in place of the usual ones.
func fromSNS(changes map[string]string) string {
	fields := map[string]string{
		"Type": "Notification", "MessageId": "m1", "TopicArn": topic, "Message": "text", "Timestamp": time.Now().Format(time.RFC3339Nano),
		"SignatureVersion": "1", "SigningCertURL": snsCert,
	}
	maps.Copy(fields, changes)
	hash := map[bool]crypto.Hash{true: crypto.SHA1, false: crypto.SHA256}[fields["SignatureVersion"] == "1"]
	digest := hash.New()
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if !strings.HasPrefix(name, "Sign") {
			fmt.Fprintf(digest, "%s\n%s\n", name, fields[name])
		}
	}
	fields["Signature"] = base64.StdEncoding.EncodeToString(must(rsa.SignPKCS1v15(nil, snsKey(), hash, digest.Sum(nil))))
	return toJSON(fields)
}

func fromSendGrid(body string, at time.Time) *http.Request {
	r, timestamp := post(body), fmt.Sprint(at.Unix())
	sum := sha256.Sum256([]byte(timestamp + body))
	r.Header.Set("X-Twilio-Email-Event-Webhook-Timestamp", timestamp)
	r.Header.Set("X-Twilio-Email-Event-Webhook-Signature", base64.StdEncoding.EncodeToString(must(ecdsa.SignASN1(rand.Reader, sendGridKey, sum[:]))))
	return r
}

// account is whose account at the provider a handler serves.
type account struct {
	tenantID   string
	allTenants bool
}

var ownAccount = account{allTenants: true}

// standIn is a provider as its documentation describes it.
type standIn struct {
	provider email.Provider
	handler  func(ses.Module, host.DB, account) (http.Handler, error)
	// request is the webhook for a mail, with the event's own fields given as JSON.
	request           func(sent mail.Header, fields string) *http.Request
	bounce, complaint string
	harmless          []string
}

const bob = `"Bob@xn--bcher-kva.example"`

var standIns = map[string]standIn{
	"SES": {
		provider: email.SES,
		handler: func(m ses.Module, db host.DB, a account) (http.Handler, error) {
			return ses.New(m, db, ses.Config{TopicARNs: []string{topic}, Transport: new(snsStandIn), TenantID: a.tenantID, AllTenants: a.allTenants, Logger: quiet})
		},
		request: func(sent mail.Header, fields string) *http.Request {
			var headers []map[string]string
			for name := range sent {
				headers = append(headers, map[string]string{"name": name, "value": sent.Get(name)})
			}
			return post(fromSNS(map[string]string{"Message": `{"mail": {"messageId": "its own", "headers": ` + toJSON(headers) + `}, ` + fields + `}`}))
		},
		bounce:    `"bounce": {"bounceType": "Permanent", "bounceSubType": "General", "bouncedRecipients": [{"emailAddress": ` + bob + `, "status": "5.1.1"}]}`,
		complaint: `"complaint": {"complaintSubType": null, "complainedRecipients": [{"emailAddress": ` + bob + `}]}`,
		harmless: []string{
			`"bounce": {"bounceType": "Transient", "bounceSubType": "General", "bouncedRecipients": [{"emailAddress": ` + bob + `}]}`,
			`"bounce": {"bounceType": "Permanent", "bounceSubType": "General", "bouncedRecipients": [{"emailAddress": ` + bob + `, "status": "5.2.2"}]}`,
			`"complaint": {"complaintFeedbackType": "not-spam", "complainedRecipients": [{"emailAddress": ` + bob + `}]}`,
			`"delivery": {"recipients": [` + bob + `]}`,
		},
	},
	"Postmark": {
		provider: email.Postmark,
		handler: func(m ses.Module, db host.DB, a account) (http.Handler, error) {
			return postmark.New(m, db, postmark.Config{Password: password, TenantID: a.tenantID, AllTenants: a.allTenants, Logger: quiet})
		},
		request: func(sent mail.Header, fields string) *http.Request {
			metadata := map[string]string{"color": "blue"}
			for name := range sent {
				if key, ok := strings.CutPrefix(name, "X-Pm-Metadata-"); ok {
					metadata[key] = fmt.Sprintf("%.80s", sent.Get(name))
				}
			}
			r := post(`{"MessageID": "its own", "Email": ` + bob + `, "Metadata": ` + toJSON(metadata) + `, ` + fields + `}`)
			r.SetBasicAuth("postmark", password)
			return r
		},
		bounce: `"RecordType": "Bounce", "Type": "HardBounce"`, complaint: `"RecordType": "SpamComplaint", "Type": "SpamComplaint"`,
		harmless: []string{`"RecordType": "Bounce", "Type": "SoftBounce"`, `"RecordType": "Delivery"`},
	},
	"SendGrid": {
		provider: email.SendGrid,
		handler: func(m ses.Module, db host.DB, a account) (http.Handler, error) {
			key := base64.StdEncoding.EncodeToString(must(x509.MarshalPKIXPublicKey(sendGridKey.Public())))
			return sendgrid.New(m, db, sendgrid.Config{PublicKey: key, TenantID: a.tenantID, AllTenants: a.allTenants, Logger: quiet})
		},
		request: func(sent mail.Header, fields string) *http.Request {
			var settings struct {
				Args map[string]string `json:"unique_args"`
			}
			_ = json.Unmarshal([]byte(sent.Get("X-SMTPAPI")), &settings) // a mail may have none
			return fromSendGrid(`[{"event": "open", "type": 1}, {"email": `+bob+`, "belfry": `+toJSON(settings.Args["belfry"])+`, `+fields+`}]`, time.Now())
		},
		bounce: `"event": "bounce", "type": "bounce", "status": "5.1.1"`, complaint: `"event": "spamreport"`,
		harmless: []string{`"event": "bounce", "type": "blocked"`, `"event": "bounce", "type": "bounce", "status": "5.2.2"`, `"event": "deferred"`},
	},
}

func TestABounceSuppressesTheNextMailOfItsTenant(t *testing.T) {
	t.Parallel()
	for name, provider := range standIns {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server := testmail.Start(t, testmail.Options{})
			adapter := newAdapter(t, email.Config{
				Addr: server.Addr, Security: email.NoTLS, Provider: provider.provider,
				Headers: map[string]string{"X-SMTPAPI": `{"category": ["Grüße"], "unique_args": {"app": "tracker"}}`},
			})
			h := testhost.New(t, func(c *belfry.Config) {
				c.MultiTenant, c.Channels["email"], c.Catalog[0].Channels = true, adapter, []string{"email"}
				c.Directory = func(context.Context, []string) (map[string]channel.Contact, error) {
					return map[string]channel.Contact{"bob": {Addresses: map[string]string{"email": "bob@bücher.example"}}}, nil
				}
			})
			acme, globex, handler := h.Tenant(strings.Repeat("äcme ", 30)+"inc"), h.Tenant("globex"), must(provider.handler(h.Module, h.Pool, ownAccount))
			mailBob := func(h *testhost.Host, title string) contract.Code {
				id := h.Log(testhost.Event("1", title, "bob"))
				h.Drain()
				return h.Trace(id, "bob").Recipients[0].Deliveries[0].Code
			}
			kinds := func(h *testhost.Host) (kinds []contract.FeedbackKind) {
				for _, s := range testhost.Call(h, h.System(), h.ListNotificationSuppressions, contract.ListSuppressionsInput{}).Items {
					kinds = append(kinds, s.Kind)
				}
				return kinds
			}
			tell := func(sent mail.Header, events ...string) {
				for _, fields := range events {
					testhost.Equal(t, status(handler, provider.request(sent, fields)), http.StatusOK)
				}
			}

			mailBob(acme, "First")
			first := server.Wait(t, 1)[0].Header
			tell(first, provider.harmless...)
			tell(nil, provider.bounce) // another program's mail
			testhost.Equal(t, len(kinds(acme)), 0)

			tell(first, provider.bounce, provider.bounce)
			testhost.Equal(t, kinds(acme), []contract.FeedbackKind{contract.FeedbackBounced})
			testhost.Equal(t, []contract.Code{mailBob(acme, "Second"), mailBob(globex, "Third")}, []contract.Code{contract.CodeAddressSuppressed, ""})
			third := server.Wait(t, 2)[1]
			testhost.Equal(t, third.Subject, "Third")

			tell(third.Header, provider.complaint)
			testhost.Equal(t, kinds(globex), []contract.FeedbackKind{contract.FeedbackComplained})
		})
	}
}

// failing is a module that fails each report in one way.
type failing struct{ err error }

func (f failing) ReportNotificationFeedback(context.Context, host.DB, contract.FeedbackInput) (contract.Empty, error) {
	return contract.Empty{}, f.err
}

func TestFeedbackIsRetriedOnlyIfThatCanHelp(t *testing.T) {
	t.Parallel()
	provider, sent := standIns["SES"], mail.Header{reference.Header: {reference.Of(adaptertest.Single())}}
	for want, err := range map[int]error{
		http.StatusServiceUnavailable: errors.New("the database is down"),
		http.StatusOK:                 contract.Errorf(contract.CodeInvalidField, "messageId", "is malformed"),
	} {
		testhost.Equal(t, status(must(provider.handler(failing{err}, nil, ownAccount)), provider.request(sent, provider.bounce)), want)
	}
	old := failing{contract.Errorf(contract.CodeInvalidField, "channel", "has no adapter")}
	testhost.Equal(t, status(must(provider.handler(old, nil, ownAccount)), provider.request(sent, provider.bounce)), http.StatusServiceUnavailable)
}

func TestFeedbackWithoutProofIsRefused(t *testing.T) {
	t.Parallel()
	lastWeek := time.Now().AddDate(0, 0, -7)
	wrongPassword, otherBody := post("{}"), post("[{}]")
	wrongPassword.SetBasicAuth("postmark", password+"!")
	otherBody.Header = fromSendGrid("[]", time.Now()).Header
	for name, requests := range map[string][]*http.Request{
		"Postmark": {post("{}"), wrongPassword},
		"SendGrid": {post("[]"), otherBody, fromSendGrid("[]", lastWeek)},
		"SES": {
			post("{}"), post(strings.Replace(fromSNS(nil), `"text"`, `"other"`, 1)), post(fromSNS(map[string]string{"SignatureVersion": "3"})),
			post(fromSNS(map[string]string{"TopicArn": topic + "2"})), post(fromSNS(map[string]string{"Timestamp": lastWeek.Format(time.RFC3339)})),
		},
	} {
		handler := must(standIns[name].handler(nil, nil, ownAccount))
		for i, r := range requests {
			if got := status(handler, r); got != http.StatusUnauthorized {
				t.Errorf("%s, request %d: got %d", name, i, got)
			}
		}
		testhost.Equal(t, status(handler, httptest.NewRequest(http.MethodGet, "/", nil)), http.StatusMethodNotAllowed)
		testhost.Equal(t, status(handler, post(strings.Repeat(" ", 5<<20))), http.StatusRequestEntityTooLarge)
	}
}

func TestSESAsksOnlyItsTopicsSNS(t *testing.T) {
	t.Parallel()
	sns := new(snsStandIn)
	handler := must(ses.New(nil, nil, ses.Config{TopicARNs: []string{topic}, Transport: sns}))
	confirm := func(address string) map[string]string {
		return map[string]string{"Type": "SubscriptionConfirmation", "Token": "t", "SubscribeURL": address}
	}
	for _, changes := range []map[string]string{
		{"SigningCertURL": "https://sns.test/SimpleNotificationService-0a1b.pem"}, {"SigningCertURL": snsCert + "?x"}, confirm("https://sns.test/"),
	} {
		testhost.Equal(t, status(handler, post(fromSNS(changes))), http.StatusUnauthorized)
	}
	for _, changes := range []map[string]string{confirm(snsRoot + "?Token=t"), {"SignatureVersion": "2", "Subject": "Amazon SES"}} {
		testhost.Equal(t, status(handler, post(fromSNS(changes))), http.StatusOK)
	}
	testhost.Equal(t, sns.asked, []string{snsCert, snsRoot + "?Token=t"})
}

func TestNoHandlerWithoutItsProof(t *testing.T) {
	t.Parallel()
	_, noTopic := ses.New(nil, nil, ses.Config{})
	_, short := postmark.New(nil, nil, postmark.Config{Password: "short"})
	_, noKey := sendgrid.New(nil, nil, sendgrid.Config{})
	adaptertest.Contains(t, fmt.Sprint(noTopic, short, noKey), "Config.TopicARNs", "Config.Password", "Config.PublicKey")
}

func TestTheAdapterCompilesNoOptionalPart(t *testing.T) {
	t.Parallel()
	for path := range strings.Lines(string(must(exec.Command("go", "list", "-deps", ".").Output()))) {
		if regexp.MustCompile(`emersion|oauth|email/(ses|postmark|sendgrid|dkim)`).MatchString(path) {
			t.Errorf("package email compiles %s", path)
		}
	}
}

func TestAnAccountReportsOnlyForItsOwnTenant(t *testing.T) {
	t.Parallel()
	h := testhost.New(t, testhost.MultiTenant)
	for name, provider := range standIns {
		t.Run(name, func(t *testing.T) {
			server := testmail.Start(t, testmail.Options{})
			adapter := newAdapter(t, email.Config{Addr: server.Addr, Security: email.NoTLS, Provider: provider.provider})
			globex, m := h.For(t), adaptertest.Single()
			m.TenantID, m.Channel = globex.TenantID, "email"
			globex.Check(adapter.Send(t.Context(), m))
			sent := server.Wait(t, 1)[0].Header
			for _, c := range []struct {
				account            account
				status, suppressed int
			}{
				{account{}, http.StatusServiceUnavailable, 0},
				{account{tenantID: "acme"}, http.StatusOK, 0},
				{account{tenantID: globex.TenantID}, http.StatusOK, 1},
			} {
				got := status(must(provider.handler(h.Module, h.Pool, c.account)), provider.request(sent, provider.bounce))
				list := testhost.Call(globex, globex.System(), h.ListNotificationSuppressions, contract.ListSuppressionsInput{})
				testhost.Equal(t, []int{got, len(list.Items)}, []int{c.status, c.suppressed})
			}
		})
	}
}

func TestARelaysRefusalSuppressesOnlyAnUnknownRecipient(t *testing.T) {
	t.Parallel()
	for reply, want := range map[string]contract.Code{
		"550 5.1.1 <sender@example.com>: no such user":            contract.CodeAddressSuppressed,
		"550 5.1.1 <notify@example.com>: Sender address rejected": contract.CodeSendRejected,
		"550 5.1.2 no such domain":                                contract.CodeAddressGone,
	} {
		h := testhost.New(t, testhost.WithEmail(catalog.Timing{}), func(c *belfry.Config) {
			c.Channels["email"] = replying(map[string]string{"RCPT": reply}).adapter(t)
		})
		var id string
		for _, title := range []string{"First", "Second"} {
			h.Advance(time.Hour)
			id = h.Log(testhost.Event("1", title, "bob"))
			h.Drain()
		}
		testhost.Equal(t, h.Trace(id, "bob").Recipients[0].Deliveries[0].Code, want)
	}
}
