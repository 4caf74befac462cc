//go:build browser

package browsertest

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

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
	url := startTracker(t)
	const items = ".row[part=row] .title"
	ada := browse(t, url+"/as/ada/invoices")
	bob, cleo := ada.open(url+"/as/bob/"), ada.open(url+"/as/cleo/")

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
	ada.do(chromedp.Navigate(url + "/as/ada/"))
	ada.fill("Title of a new task", "Fix login")
	ada.click("Assign")
	ada.says(".tasks", "Fix login")
	bob.shows(items, "Ada assigned you “Fix login”")
	ada.run("document.querySelector('details').open = true")
	bob.do(chromedp.Navigate(url + "/as/bob/settings"))
	bob.says("a, li", "Fix login")
	ada.click("Remove Bob")
	expect(ada, "document.querySelectorAll('.members .bob').length", 0)
	bob.do(chromedp.Navigate(url + "/as/bob/"))
	bob.ring()
	bob.shows(".blank p:first-of-type", "No notifications yet")
	bob.shows(".badge")
}
