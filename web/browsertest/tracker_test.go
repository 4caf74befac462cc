//go:build browser

package browsertest

import (
	"bufio"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/belfry/belfry/internal/testkit/testdb"
)

// startTracker runs the example application on a database of its own, and returns its URL.
func startTracker(t *testing.T) string {
	t.Helper()
	binary := filepath.Join(t.TempDir(), "tracker")
	if out, err := exec.CommandContext(t.Context(), "go", "-C", "../..", "build", "-o", binary, "./examples/tracker").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	tracker := exec.CommandContext(t.Context(), binary)
	tracker.Env, tracker.Stderr = append(os.Environ(), "PORT=0", "DATABASE_URL="+testdb.New(t).AdminURL), t.Output()
	out, err := tracker.StdoutPipe()
	if err == nil {
		err = tracker.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = tracker.Wait() }) // the test's context has killed it
	line, err := bufio.NewReader(out).ReadString('\n')
	if err != nil {
		t.Fatal(err)
	}
	return regexp.MustCompile(`http://[\d.:]+`).FindString(line)
}

func TestTracker(t *testing.T) {
	t.Parallel()
	root := startTracker(t)
	const items = ".row[part=row] .title"
	ada := browse(t, root+"/as/ada/invoices")
	bob, cleo := ada.open(root+"/as/bob/"), ada.open(root+"/as/cleo/")

	// Bob approves from his bell, and the request leaves Cleo's too.
	ada.fill("Supplier", "Acme")
	ada.fill("Amount in euros", "120")
	ada.click("Submit")
	for _, approver := range []*tab{cleo, bob} {
		approver.ring()
		approver.shows(items, "Ada asks you to approve €120 to Acme")
	}
	bob.click("Approve")
	bob.shows(items)
	bob.moveAway()
	cleo.shows(items)
	bob.shows(".notice", "")
	expect(bob, "location.pathname", "/as/bob/")
	ada.shows(".tag", "approved")
	ada.shows(".badge", "1")

	// Once Bob is out of the project, opening his bell finds nothing.
	ada.do(chromedp.Navigate(root + "/as/ada/"))
	ada.fill("Title of a new task", "Fix login")
	ada.click("Assign")
	ada.says(".tasks", "Fix login")
	bob.shows(items, "Ada assigned you “Fix login”")
	ada.run("document.querySelector('details').open = true")
	bob.do(chromedp.Navigate(root + "/as/bob/settings"))
	bob.says("a, li", "Fix login")
	ada.click("Remove Bob")
	expect(ada, "document.querySelectorAll('.members .bob').length", 0)
	bob.do(chromedp.Navigate(root + "/as/bob/"))
	bob.ring()
	bob.shows(".blank p:first-of-type", "No notifications yet")
	bob.shows(".badge")
}

// slowLink stands before a site, and delays the reply to each form so that a second tap comes first.
func slowLink(t *testing.T, site string) string {
	t.Helper()
	target, err := url.Parse(site)
	must(t, err)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.ErrorHandler = func(http.ResponseWriter, *http.Request, error) {} // the browser has left
	proxy.ModifyResponse = func(reply *http.Response) error {
		if reply.StatusCode == http.StatusSeeOther {
			time.Sleep(time.Second)
		}
		return nil
	}
	server := httptest.NewServer(proxy)
	t.Cleanup(server.Close)
	return server.URL
}

func TestTrackerOnAPhone(t *testing.T) {
	t.Parallel()
	root := slowLink(t, startTracker(t)) + "/as/ada/"
	b := browse(t, root)
	b.usePhone()
	b.fill("Title of a new task", "Fix login")
	b.doubleClick("Assign", func() { time.Sleep(200 * time.Millisecond) })
	b.shows(".tasks .title", "Fix login")

	b.do(chromedp.Navigate(root + "tasks/1"))
	b.doubleClick("Complete", func() { expect(b, "probe.control('Complete').disabled", true) })
	comment := strings.Repeat("a\n", 999) + "a"
	b.run(js("probe.control('Comment').value = %s", comment))
	b.run("probe.all('.new-comment button')[0].click()")
	expect(b, "probe.all('.comment p').map((p) => p.textContent)", []string{comment})
	b.says("h1", "Fix login")

	b.do(chromedp.Navigate(root + "notifications/console/#/catalog"))
	b.click("chat")
	b.says("pre", `"blocks": [`)
}
