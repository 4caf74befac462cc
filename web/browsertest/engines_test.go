//go:build browser

package browsertest

import (
	"encoding/json"
	"os"
	"reflect"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/belfry/belfry/contract"
)

// WebDriver's codes for keys.
const enter, escape, arrowUp = "\ue007", "\ue00c", "\ue013"

func TestFirefox(t *testing.T) { mainPaths(newSite(t), remote{t, firefox(t)}) }

func TestWebKit(t *testing.T) { mainPaths(newSite(t), remote{t, webkit(t)}) }

func mainPaths(s *site, b remote) {
	usersPaths(s, b)
	operatorsPaths(s, b)
}

func operatorsPaths(s *site, b remote) {
	s.bounces.Store(true)
	s.comment("Ada", "9", "Fix login", "Done", contract.Recipient{UserID: "dan"})
	b.open(s.page("operator", ""))
	b.open(s.console(""))
	b.shows(".problem h2", "1 message failed on email")
	b.click("1 failed: email", 1)
	b.click("Ada commented on Fix login", 1)
	b.click("dan", 1)
	b.shows(".timeline .pill", "Unread", "Failed")

	s.bounces.Store(false)
	b.click("Overview", 1)
	b.click("Replay: the failures on email", 1)
	b.click("Replay", 2)
	b.shows(".toast p", "Queued 1 message again.")

	b.click("Catalog", 1)
	b.click("task.commented", 1)
	b.shows(".sample b", "Someone commented on Fix login")
	b.click("email", 1)
	b.await(mail+".querySelector('h1').textContent.trim()", "Someone commented on Fix login")
}

func usersPaths(s *site, b remote) {
	s.fill(2)
	b.open(s.page("bob", `<header><belfry-follow source-type="task" source-id="1"></belfry-follow>`+bell+`</header>`))
	b.click("Follow", 1)
	b.shows("[aria-pressed=true]", "Following")
	b.click("Notifications, 2 unread", 1)
	b.shows(".title", "Item 1", "Item 0")

	b.click("Archive", 2)
	b.shows(".left, .title", "Moved to the archive Undo", "Item 0")
	s.invoice("7")
	b.shows(".arrived, .title", "New notifications", "Item 0")
	b.click("Undo", 1)
	b.shows("[aria-busy=false] .title", "Item 1", "Item 0")
	b.click(details, 1)
	b.click("Until tomorrow", 1)
	b.shows(".title", "Item 0")
	b.click("Mark all as read", 1)
	b.shows(".unread")
	b.click("New notifications", 1)
	b.shows(".unread .title", "An invoice waits for your approval")

	b.click("Preferences", 1)
	b.click("Comments: Email", 1)
	b.click("Quiet hours", 1)
	b.await("(probe.control('From').focus(), true)", true)
	b.keys(arrowUp + arrowUp + enter)
	b.await("(probe.control('Time zone').focus(), true)", true)
	b.keys("kyiv" + enter)
	s.awaitPreferences("the hours and the zone are set", func(p contract.Preferences) bool {
		return p.TimeZone == "Europe/Kyiv" && p.QuietHours != nil && p.QuietHours.From == "21:00"
	})
	b.await(switchedOn, []string{"All notifications: Email", "Security: Email"})
	b.await("probe.inState('saving')", []string{})
	b.keys(escape)
	b.shows(".panel")

	b.open(s.page("bob", `<belfry-inbox inline lang="ar"></belfry-inbox>`))
	b.shows(".panel:dir(rtl) h2", "الإشعارات")
	b.shows(".actions a", "Approve", "Reject")
	b.await("(document.cookie = 'user=expired', probe.control('أرشفة').click(), true)", true)
	b.shows("[role=alert] p", "سجّل الدخول لعرض إشعاراتك.")
	b.await("(document.cookie = 'user=bob', true)", true)
	b.click("Approve", 1)
	b.await("location.pathname", "/tasks/approve")
}

// remote is a page in a browser that WebDriver drives. Like a tab, it waits for what it needs.
type remote struct {
	t   *testing.T
	run driver
}

func (b remote) do(c command, params any) {
	b.t.Helper()
	_, err := b.run(c, params)
	must(b.t, err)
}

func (b remote) open(url string) {
	b.t.Helper()
	probe, err := os.ReadFile("testdata/probe.js")
	must(b.t, err)
	b.do(navigate, object{"url": url})
	b.do(executeScript, object{"script": string(probe), "args": []any{}})
}

// poll evaluates a script until it is content with the result.
func (b remote) poll(script string, content func(json.RawMessage) bool) {
	b.t.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(20 * time.Millisecond) {
		got, err := b.run(executeScript, object{"script": "return " + script, "args": []any{}})
		if err == nil && content(got) {
			return
		}
		if time.Now().After(deadline) {
			b.t.Fatalf("gave up on %s: got %s, %v", script, got, err)
		}
	}
}

func (b remote) await(script string, want any) {
	b.t.Helper()
	b.poll(script, func(result json.RawMessage) bool {
		got := reflect.New(reflect.TypeOf(want))
		return json.Unmarshal(result, got.Interface()) == nil && cmp.Equal(want, got.Elem().Interface(), cmpopts.EquateEmpty())
	})
}

func (b remote) shows(selector string, texts ...string) {
	b.t.Helper()
	b.await(js("probe.texts(%s)", selector), texts)
}

func (b remote) click(name string, times int) {
	b.t.Helper()
	var at []float64
	b.poll(js("probe.middleOf(%s)", name), func(got json.RawMessage) bool { return json.Unmarshal(got, &at) == nil && at != nil })
	actions := []object{{"type": "pointerMove", "x": int(at[0]), "y": int(at[1])}}
	for range times {
		actions = append(actions, object{"type": "pointerDown", "button": 0}, object{"type": "pointerUp", "button": 0})
	}
	b.do(performActions, object{"actions": []object{{"type": "pointer", "id": "mouse", "actions": actions}}})
}

func (b remote) keys(keys string) {
	b.t.Helper()
	var actions []object
	for _, key := range keys {
		actions = append(actions, object{"type": "keyDown", "value": string(key)}, object{"type": "keyUp", "value": string(key)})
	}
	b.do(performActions, object{"actions": []object{{"type": "key", "id": "keyboard", "actions": actions}}})
}
