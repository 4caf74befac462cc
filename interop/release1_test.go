package interop

import (
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/belfry/belfry"
	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/testkit/testdb"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

// checkOutRelease1 returns a copy of release 1's source tree. It needs the git history.
func checkOutRelease1(t *testing.T) string {
	t.Helper()
	const commit = "884ebbb"
	root, archive := t.TempDir(), filepath.Join(t.TempDir(), "release.tar")
	shell{dir: ".."}.run(t, "git", "archive", "--output", archive, commit)
	shell{dir: root}.run(t, "tar", "-xf", archive)
	return root
}

func TestRelease1GuideWorksOnTodaysModule(t *testing.T) {
	t.Parallel()
	followGuide(t, checkOutRelease1(t))
}

// The tracker becomes a module of its own that requires today's, and passes its own tests.
func TestRelease1TrackerWorksOnTodaysModule(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(checkOutRelease1(t), "examples/tracker")
	const name = modulePath + "/oldtracker" // below Belfry's path, so that its tests may import testdb
	imports := strings.NewReplacer(modulePath+"/examples/tracker", name, modulePath+"/internal/testdb", modulePath+"/internal/testkit/testdb")
	check(t, fs.WalkDir(os.DirFS(dir), ".", func(path string, _ fs.DirEntry, err error) error {
		if path = filepath.Join(dir, path); strings.HasSuffix(path, ".go") {
			write(t, path, imports.Replace(read(t, path)))
		}
		return err
	}))
	for _, file := range []string{"go.mod", "go.sum"} {
		write(t, filepath.Join(dir, file), read(t, "../"+file))
	}
	s := shell{dir: dir, env: []string{"GOWORK=off"}}
	s.run(t, "go", "mod", "edit", "-module", name, "-require", modulePath+"@v0.0.0", "-replace", modulePath+"="+abs(t, ".."))
	s.run(t, "go", "test", "-count=1", "./...")
}

// oldProcess is the URL of testdata/release1.
type oldProcess string

func (p oldProcess) call(route string, input, output any) error {
	body, err := json.Marshal(input)
	if err != nil {
		return err
	}
	response, err := client.Post(string(p)+"/"+route, "application/json", strings.NewReader(string(body)))
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if body, err = io.ReadAll(response.Body); err != nil || response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s: %s: %s", route, response.Status, body)
	}
	if output == nil {
		return nil
	}
	return json.Unmarshal(body, output)
}

// emitEveryWay has bob follow a task, and logs three events on it. It returns their titles.
func (p oldProcess) emitEveryWay(t *testing.T, task string) []string {
	t.Helper()
	check(t, p.call("follow", contract.Source{Type: "task", ID: task}, nil))
	titles := []string{task + " single", task + " batch 1", task + " batch 2"}
	var first, again contract.LogResult
	var batch contract.LogEventsResult
	single := testhost.Event(task, titles[0])
	check(t, p.call("logNotificationEvent", single, &first))
	check(t, p.call("logNotificationEvent", single, &again))
	check(t, p.call("logNotificationEvents", contract.LogEventsInput{
		Events: []contract.Envelope{single, testhost.Event(task, titles[1]), testhost.Event(task, titles[2])},
	}, &batch))
	for _, duplicate := range []contract.LogResult{again, batch.Results[0]} {
		if first.Duplicate || !duplicate.Duplicate || duplicate.Event.ID != first.Event.ID {
			t.Fatalf("got %+v, and then %+v", first, duplicate)
		}
	}
	return titles
}

func TestRelease1KeepsEmittingAcrossTheUpgrade(t *testing.T) {
	t.Parallel()
	root := checkOutRelease1(t)
	write(t, filepath.Join(root, "old/main.go"), read(t, "testdata/release1/main.go"))
	shell{dir: root}.run(t, "go", "build", "-trimpath", "-o", "release1", "./old")
	db := testdb.New(t)
	start := func() oldProcess {
		return oldProcess(shell{env: []string{"DATABASE_URL=" + db.URL}}.serve(t, filepath.Join(root, "release1")))
	}
	old := start()
	sentByOld := func() string { return fetch(t, http.MethodGet, string(old)+"/sent", "") }
	h := testhost.On(t, db, testdb.Pool(t, db.URL), func(c *belfry.Config) { c.Catalog[0].Channels = []string{catalog.Inbox, "email"} })

	// These would ignore what the new schema records. Before the upgrade they work.
	fenced := func(task, user string) map[string]any {
		return map[string]any{
			"drain":                    nil,
			"listNotifications":        contract.Empty{},
			"listNotificationGroups":   contract.Empty{},
			"retractNotifications":     contract.RetractInput{SourceType: "task", SourceID: task},
			"cancelNotificationEvents": contract.CancelInput{SourceType: "task", SourceID: task},
			"eraseNotificationUser":    contract.EraseUserInput{UserID: user},
		}
	}
	for route, input := range fenced("unused", "nobody") {
		check(t, old.call(route, input, nil))
	}
	before := old.emitEveryWay(t, "before")
	h.Eventually("release 1 has sent its mail, and recorded that", func() bool {
		var stats contract.Stats
		check(t, old.call("getNotificationStats", contract.Empty{}, &stats))
		return sentByOld() == "3" && !slices.ContainsFunc(stats.Channels, func(c contract.ChannelBacklog) bool { return c.Due+c.Waiting > 0 })
	})

	// These are reminders, so that only today's module can be the one to send them.
	var during []string
	var migrated atomic.Bool
	var emits errgroup.Group
	emits.Go(func() error {
		for ; !migrated.Load() && len(during) < 900; time.Sleep(2 * time.Millisecond) {
			title := fmt.Sprint("during ", len(during))
			event := testhost.Event("during", title, "bob")
			event.NotBefore = time.Now().Add(time.Hour)
			if err := old.call("logNotificationEvent", event, nil); err != nil {
				return err
			}
			during = append(during, title)
		}
		return nil
	})
	err := h.Migrate(t.Context())
	migrated.Store(true)
	check(t, emits.Wait())
	check(t, err)
	t.Logf("%d events were logged during the migration", len(during))

	after := slices.Concat(old.emitEveryWay(t, "after"), start().emitEveryWay(t, "restarted"))
	for _, task := range []string{"before", "after"} {
		for route, input := range fenced(task, "bob") {
			if old.call(route, input, nil) == nil {
				t.Errorf("release 1's %s still works", route)
			}
		}
	}
	requireSame(t, "before today's module has run, the inbox", h.Titles("bob"), before)

	h.Advance(2 * time.Hour)
	h.Drain()
	var mailed []string
	for _, m := range h.Outbox.Messages() {
		mailed = append(mailed, m.Items[0].Title)
	}
	requireSame(t, "the inbox", h.Titles("bob"), slices.Concat(before, during, after))
	requireSame(t, "the mail", mailed, slices.Concat(during, after))
	if sent := sentByOld(); sent != "3" {
		t.Errorf("release 1 sent %s messages, want only the 3 from before the upgrade", sent)
	}

	// Each release knows the other's events for duplicates.
	var again contract.LogResult
	id := h.Log(testhost.Event("new", "new"))
	if check(t, old.call("logNotificationEvent", testhost.Event("new", "new"), &again)); !again.Duplicate || again.Event.ID != id {
		t.Errorf("release 1 logged event %s again: %+v", id, again)
	}
	if again = testhost.Call(h, h.System(), h.LogNotificationEvent, testhost.Event("after", after[0])); !again.Duplicate {
		t.Errorf("an event of release 1 was logged again: %+v", again)
	}
}

func requireSame(t *testing.T, what string, got, want []string) {
	t.Helper()
	if got, want = slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want)); !slices.Equal(got, want) {
		t.Errorf("%s has %q, want %q", what, got, want)
	}
}
