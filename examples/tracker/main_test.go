package main

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/belfry/belfry/belfrytest"
	"github.com/belfry/belfry/examples/tracker/outbox"
	"github.com/belfry/belfry/internal/testkit/testdb"
)

func requireText(t *testing.T, text string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(strings.Join(strings.Fields(text), " "), want) {
			t.Fatalf("%q is missing from:\n%s", want, text)
		}
	}
}

func TestStoryPlaysTwiceOnOneDatabase(t *testing.T) {
	t.Parallel()
	pool := newPool(t)
	for range 2 {
		t.Run("run", func(t *testing.T) {
			tracker, err := newTracker(pool, testSettings)
			must(t, err)
			must(t, tracker.app.Migrate(t.Context()))
			var out strings.Builder
			must(t, tracker.playStory(t.Context(), &out, func(d time.Duration) { belfrytest.SetClock(t, pool, time.Now().Add(d)) }))
			requireText(t, out.String(),
				"bob is the assignee inbox, email [",
				"dan was mentioned not told: only the project's members may see the task",
				"ada follows the task inbox, no email: already read in the inbox",
				"The reminder for “Fix the login page” nobody was told: it was cancelled",
				"cleo follows the project taken back when the task was deleted",
				"cleo follows the project inbox, one of 4 updates in digest [",
				"chat to #website Bob completed “Fix the login page”",
				"email to cleo@example.com “Write the release notes” is due",
				"- Bob commented on “Fix the login page” - Bob completed “Fix the login page”",
			)
		})
	}
}

func TestPages(t *testing.T) {
	t.Parallel()
	tracker, err := newTracker(newPool(t), testSettings)
	must(t, err)
	must(t, tracker.app.Migrate(t.Context()))
	site := tracker.site.Handler()
	request := func(status int, method, path, body string, header ...string) *httptest.ResponseRecorder {
		t.Helper()
		w, r := httptest.NewRecorder(), httptest.NewRequest(method, path, strings.NewReader(body))
		r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		if header != nil {
			r.Header.Set(header[0], header[1])
		}
		site.ServeHTTP(w, r)
		if w.Code != status {
			t.Fatalf("%s %s: got %d, want %d: %s", method, path, w.Code, status, w.Body)
		}
		return w
	}

	form := "project=website&assignee=bob&due=24h&title=" + url.QueryEscape("<img src=x>")
	request(http.StatusForbidden, "POST", "/as/ada/tasks", form, "Sec-Fetch-Site", "cross-site")
	request(http.StatusSeeOther, "POST", "/as/ada/tasks", form)
	must(t, tracker.notifications.Drain(t.Context()))
	email := tracker.site.Outbox.Messages()[0]
	if email.Email == nil { // the post to the team left at the same time
		email = tracker.site.Outbox.Messages()[1]
	}
	for _, path := range []string{"/", "/as/bob/", "/as/bob/tasks/1", "/as/bob/mail", "/as/bob/mail/" + email.ID} {
		page := request(http.StatusOK, "GET", path, "")
		requireText(t, page.Body.String(), "&lt;img src=x&gt;")
		requireText(t, page.Header().Get("Content-Security-Policy"), "default-src")
	}
	requireText(t, request(http.StatusOK, "GET", "/as/ada/settings", "").Body.String(), "<belfry-preferences>", "/notifications/console/")

	// The links in a notification.
	requireText(t, request(http.StatusOK, "GET", email.Items[0].URL, "").Body.String(), `href="/as/bob/tasks/1"`)
	requireText(t, request(http.StatusFound, "GET", "/tasks/1", "", "Referer", testSettings.URL+"/as/bob/mail").Header().Get("Location"), "/as/bob/tasks/1")
	request(http.StatusOK, "POST", email.UnsubscribeURL, "List-Unsubscribe=One-Click")

	// Belfry's routes meet the principal that the sign-in sets.
	requireText(t, request(http.StatusOK, "POST", "/as/bob/notifications/v1/countNotifications", "{}").Body.String(), `"unread":1`)
	request(http.StatusUnauthorized, "POST", "/notifications/v1/countNotifications", "{}")
	requireText(t, request(http.StatusOK, "POST", "/as/ada/notifications/v1/previewNotification", `{"eventType":"task.due"}`).Body.String(), "text/html")
	request(http.StatusForbidden, "POST", "/as/bob/notifications/v1/listNotificationEvents", "{}")

	for _, path := range []string{"/as/nobody/", "/as/dan/tasks/1", "/as/bob/tasks/x", "/as/dan/mail/" + email.ID} {
		request(http.StatusNotFound, "GET", path, "")
	}
	requireText(t, request(http.StatusBadRequest, "POST", "/as/bob/tasks/1/comment", "body=").Body.String(), "the comment must have")
	for _, action := range []string{"assign", "comment", "complete", "delete"} {
		request(http.StatusSeeOther, "POST", "/as/bob/tasks/1/"+action, "assignee=cleo&body=hello")
	}
	request(http.StatusNotFound, "GET", "/as/bob/tasks/1", "")

	request(http.StatusBadRequest, "POST", "/as/ada/invoices", "supplier=Acme&euros=many")
	request(http.StatusSeeOther, "POST", "/as/ada/invoices", "euros=120&supplier="+url.QueryEscape("<b>"))
	requireText(t, request(http.StatusOK, "GET", "/as/bob/invoices/1", "").Body.String(), "€120 to &lt;b&gt;", "Approve")
	request(http.StatusSeeOther, "POST", "/as/bob/invoices/1/approve", "")
	requireText(t, request(http.StatusBadRequest, "POST", "/as/cleo/invoices/1/reject", "").Body.String(), "decided already")
	requireText(t, request(http.StatusOK, "GET", "/as/ada/invoices", "").Body.String(), "approved")

	latest := func() outbox.Message {
		must(t, tracker.notifications.Drain(t.Context()))
		return tracker.outbox.Messages()[0]
	}
	latest()
	requireText(t, request(http.StatusOK, "GET", "/as/ada/mail", "").Body.String(), "receipt-1.txt", "€120 to &lt;b&gt; Approved by Bob")
	request(http.StatusSeeOther, "POST", "/as/ada/projects/website/invite", "email=kim@example.com")
	requireText(t, request(http.StatusOK, "GET", "/mail/"+latest().ID, "").Body.String(), "Ada invites you to Website")
	request(http.StatusSeeOther, "POST", "/as/bob/reset", "")
	requireText(t, request(http.StatusOK, "GET", latest().Items[0].URL, "").Body.String(), "The link works, Bob")
	request(http.StatusNotFound, "GET", "/mail/"+latest().ID, "")
	request(http.StatusNotFound, "GET", "/reset/guessed", "")

	request(http.StatusSeeOther, "POST", "/as/ada/projects/website/remove", "user=bob")
	requireText(t, request(http.StatusOK, "GET", "/as/ada/projects/website", "").Body.String(), "Add Bob", "Remove Cleo")

	request(http.StatusSeeOther, "POST", "/as/ada/invoices", "euros=5&supplier="+url.QueryEscape("<i>"))
	for _, later := range []time.Duration{0, 2 * escalateAfter, 2*escalateAfter + 13*time.Hour} {
		belfrytest.SetClock(t, tracker.pool, time.Now().Add(later))
		latest()
	}
	requireText(t, request(http.StatusOK, "GET", "/as/bob/mail", "").Body.String(),
		"SMS</span> to &#43;14155550101", "€5 to &lt;i&gt; is overdue "+testSettings.URL+"/invoices/2")
	requireText(t, request(http.StatusOK, "POST", "/as/ada/notifications/v1/previewNotification", `{"eventType":"invoice.overdue"}`).Body.String(),
		`"channel":"push","contentType":"application/json`, `"channel":"sms","contentType":"text/plain; charset=utf-8","body":"€120 to Acme Hosting is overdue`)
}

func TestServesUntilStopped(t *testing.T) {
	t.Parallel()
	databaseURL := testdb.New(t).AdminURL
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	printed, out := io.Pipe()
	stopped := make(chan error, 1)
	go func() {
		err := run(ctx, out, databaseURL, "0", false)
		out.CloseWithError(err)
		stopped <- err
	}()
	line, err := bufio.NewReader(printed).ReadString('\n')
	must(t, err)
	address := regexp.MustCompile(`http://127\.0\.0\.1:(\d+)`).FindStringSubmatch(line)

	if err := run(ctx, io.Discard, databaseURL, address[1], false); err == nil || !strings.Contains(err.Error(), "set PORT") {
		t.Errorf("on a port that is in use: %v", err)
	}

	// An open bell must not hold up the shutdown.
	stream, err := http.Get(address[0] + "/as/bob/notifications/v1/stream")
	must(t, err)
	defer stream.Body.Close()
	requireText(t, stream.Header.Get("Content-Type"), "text/event-stream")
	stop()
	must(t, <-stopped)
}
