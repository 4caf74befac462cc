//go:build browser

package browsertest

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/serviceworker"
	"github.com/chromedp/chromedp"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/channel/webpush"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

const (
	notifyHere = "Notify me on this device"
	deviceRows = ".devices li span"
	thisDevice = "Chrome · Linux This device"
	hereIsOn   = "probe.control('" + notifyHere + "').checked"
)

// pushSite is a site whose comments and approvals also go out by Web Push, and a browser that shows it.
type pushSite struct {
	*site
	tab     *tab
	service *pushService
	adapter *changingKey
	// origin is that of the pages.
	origin string
}

// changingKey is an adapter whose key can be replaced, as a restart would.
type changingKey struct {
	atomic.Pointer[webpush.Adapter]
}

func (c *changingKey) Send(ctx context.Context, m channel.Message) error {
	return c.Load().Send(ctx, m)
}
func (c *changingKey) CheckDevice(address string) error { return c.Load().CheckDevice(address) }
func (c *changingKey) PublicKey() string                { return c.Load().PublicKey() }

func (c *changingKey) change(t *testing.T) {
	t.Helper()
	key, _ := webpush.GenerateKey()
	adapter, err := webpush.New(webpush.Config{PrivateKey: key, Subject: "mailto:ops@example.com", AllowPrivate: true})
	if err != nil {
		t.Fatal(err)
	}
	c.Store(adapter)
}

func newPushSite(t *testing.T) *pushSite {
	t.Helper()
	s := &pushSite{adapter: new(changingKey)}
	s.adapter.change(t)
	s.site = newSite(t, func(c *belfry.Config) {
		c.AppURL, c.Channels["push"] = "https://app.example.com", s.adapter
		for i, category := range c.Catalog {
			if category.Key == "comments" || category.Key == "approvals" {
				c.Catalog[i].Channels = append(c.Catalog[i].Channels, "push")
			}
		}
	})
	s.service, s.origin, s.tab = newPushService(s.mux), s.server.URL, browse(t, "about:blank")
	standIn := "{" + s.tab.read("testdata/push.js") + "}"
	call(s.tab, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: standIn})
	s.serve(mount[1:]+"/push-worker.js", "", standIn+s.tab.read("../dist/push-worker.js"))
	s.permit(browser.PermissionSettingGranted)
	return s
}

func (s *pushSite) permit(setting browser.PermissionSetting) {
	s.T.Helper()
	_, err := chromedp.CallBrowser(s.tab.ctx, browser.SetPermission,
		browser.SetPermissionParams{Permission: &browser.PermissionDescriptor{Name: "notifications"}, Setting: setting})
	s.Check(err)
}

func (s *pushSite) visit(user, body string) {
	s.T.Helper()
	s.tab.do(chromedp.Navigate(s.page(user, body)))
}

func (s *pushSite) switchOn() {
	s.T.Helper()
	s.tab.click(notifyHere)
	s.tab.says(deviceRows, thisDevice)
}

func (s *pushSite) deviceIDs(user string) (ids []string) {
	s.T.Helper()
	for _, device := range testhost.Call(s.Host, s.As(user), s.ListNotificationDevices, contract.ListDevicesInput{}).Items {
		ids = append(ids, device.ID)
	}
	return ids
}

// deliver hands the push that the service has received to the browser's worker, and waits until it is shown.
func (s *pushSite) deliver() {
	s.T.Helper()
	if n := len(s.service.received); n != 1 {
		s.T.Fatalf("the service holds %d pushes, want 1", n)
	}
	ctx, cancel := context.WithTimeout(s.tab.ctx, patience)
	defer cancel()
	shown := s.service.shown.Load()
	updates := chromedp.Events(ctx, serviceworker.WorkerRegistrationUpdated)
	call(s.tab, serviceworker.Enable, cdp.Empty{})
	defer call(s.tab, serviceworker.Disable, cdp.Empty{})
	for update, err := range updates {
		if s.Check(err); len(update.Registrations) > 0 {
			call(s.tab, serviceworker.DeliverPushMessage, serviceworker.DeliverPushMessageParams{
				Origin: s.origin, RegistrationID: update.Registrations[0].RegistrationID, Data: <-s.service.received,
			})
			s.Eventually("the push is shown", func() bool { return s.service.shown.Load() > shown })
			return
		}
	}
}

// mention tells bob of a comment, and waits until the browser shows it and nothing else.
func (s *pushSite) mention(actor string) {
	s.T.Helper()
	s.comment(actor, "1", "<b>Fix login</b>", "Look", contract.Recipient{UserID: "bob"})
	s.deliver()
	expect(s.tab, "push.shown()", []string{actor + " commented on <b>Fix login</b>"})
}

func (s *pushSite) awaitUnread(n int) {
	s.T.Helper()
	s.Eventually("the click is reported", func() bool { return s.Counts("bob").Unread == n })
}

func TestPushIsShownAndItsClickMarksItRead(t *testing.T) {
	s := newPushSite(t)
	b := s.tab
	s.visit("bob", settings)
	s.switchOn()
	b.inspect("devices")

	s.mention("Ada")
	s.mention("Cleo") // takes the place of Ada's
	testhost.Equal(t, value[[]string](b, "push.fire('notificationclick')"), []string{"https://app.example.com/tasks/1"})
	s.awaitUnread(1)
	expect(b, "push.shown()", []string{})

	s.invoice("7")
	s.deliver()
	expect(b, "push.shown()", []string{"An invoice waits for your approval|Approve|Reject"})
	testhost.Equal(t, value[[]string](b, "push.fire('notificationclick', 'reject')"), []string{"https://app.example.com/tasks/reject"})
	s.awaitUnread(1)

	b.click(notifyHere)
	b.shows(deviceRows)
	if ids := s.deviceIDs("bob"); len(ids) > 0 || s.service.key() != "" {
		t.Errorf("the devices %v or the subscription are left", ids)
	}
}

// The page is on another origin than the API, and has a token, which the worker lacks.
func TestPushWithATokenOnAnotherOrigin(t *testing.T) {
	s := newPushSite(t)
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Access-Control-Allow-Origin", s.origin)
		w.Header().Set("Access-Control-Allow-Headers", "Authorization, Content-Type")
		if r.Method != http.MethodOptions {
			r.Header.Del("Origin") // as if it were among TrustedOrigins
			r.Header.Del("Sec-Fetch-Site")
			s.mux.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(func() { api.CloseClientConnections(); api.Close() })
	for path, content := range map[string]string{
		"/belfry-push-worker.js": `importScripts("` + api.URL + mount + `/push-worker.js");`,
		"/settings.html":         `<belfry-preferences token="bob"></belfry-preferences>`,
		"/bell.html":             `<belfry-inbox token="bob"></belfry-inbox>`,
	} {
		s.mux.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) {
			if strings.HasSuffix(path, ".js") {
				w.Header().Set("Content-Type", "text/javascript")
			} else {
				_, _ = io.WriteString(w, `<!doctype html><script type="module" src="`+api.URL+mount+`/belfry.js"></script>`)
			}
			_, _ = io.WriteString(w, content)
		})
	}
	s.tab.do(chromedp.Navigate(s.origin + "/settings.html"))
	s.switchOn()
	s.tab.do(chromedp.Navigate(s.origin + "/tasks/1"))
	s.mention("Ada")
	s.tab.run("push.fire('notificationclick')")
	testhost.Equal(t, s.Counts("bob").Unread, 1)
	s.tab.do(chromedp.Navigate(s.origin + "/bell.html"))
	s.awaitUnread(0)
}

func TestPushSubscriptionIsRenewed(t *testing.T) {
	s := newPushSite(t)
	s.visit("bob", settings)
	s.switchOn()
	renews := func(actor string, cause func()) {
		t.Helper()
		s.visit("bob", "")
		before := s.deviceIDs("bob")
		cause()
		s.Eventually("one new device takes the place of the old", func() bool {
			ids := s.deviceIDs("bob")
			return len(ids) == 1 && !slices.Equal(ids, before)
		})
		testhost.Equal(t, s.service.key(), s.adapter.PublicKey())
		s.mention(actor)
		s.tab.run("push.fire('notificationclick')") // waits for the renewal to let go of the memory
	}
	renews("Ada", func() {
		s.service.expire()
		s.tab.run("push.fire('pushsubscriptionchange')")
	})
	renews("Cleo", func() { // the browser says nothing, and the server has forgotten the device
		s.service.expire()
		s.comment("Dan", "1", "Fix login", "Look", contract.Recipient{UserID: "bob"})
		testhost.Equal(t, s.deviceIDs("bob"), nil)
		s.visit("bob", bell)
	})
	renews("Eve", func() {
		s.adapter.change(t)
		s.visit("bob", bell)
	})
}

func TestPushOnASharedBrowser(t *testing.T) {
	s := newPushSite(t)
	b := s.tab
	s.visit("bob", settings)
	s.switchOn()

	s.visit("cleo", settings)
	expect(b, hereIsOn, false)
	testhost.Equal(t, s.deviceIDs("cleo"), nil)
	testhost.Equal(t, s.service.key(), "")
	s.switchOn()
	s.comment("Ada", "1", "Fix login", "Look", contract.Recipient{UserID: "bob"})
	testhost.Equal(t, len(s.service.received), 0)
	testhost.Equal(t, s.deviceIDs("bob"), nil)

	s.visit("cleo", settings)
	expect(b, hereIsOn, true)

	// A page that unregisters the worker at a sign-out has switched it off.
	b.run("push.registration().then((registration) => registration.unregister())")
	s.service.expire()
	s.visit("cleo", settings)
	expect(b, hereIsOn, false)
	testhost.Equal(t, s.service.key(), "")

	b.click("Remove Chrome · Linux")
	b.shows(deviceRows)
	testhost.Equal(t, s.deviceIDs("cleo"), nil)
}

func TestPushSaysWhyItIsOff(t *testing.T) {
	s := newPushSite(t)
	b := s.tab
	s.visit("bob", settings)
	mend := s.breakAPI("/v1/registerNotificationDevice")
	b.click(notifyHere)
	b.says(".failed", "Not saved: "+notifyHere)
	expect(b, hereIsOn, false)
	mend()
	b.click("Close")

	s.permit(browser.PermissionSettingDenied)
	b.click(notifyHere)
	b.says(".devices p", "Notifications are blocked for this site")
	expect(b, hereIsOn, false)
	testhost.Equal(t, s.deviceIDs("bob"), nil)
	b.inspect("devices-denied")

	b.do(chromedp.Navigate(strings.Replace(s.page("bob", settings), "127.0.0.1", "insecure.test", 1)))
	b.says(".devices p", "This browser cannot show notifications here")
}
