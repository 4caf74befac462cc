package migrations_test

import (
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/belfry/belfry/channel"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/testkit/testdb"
	"github.com/belfry/belfry/migrations/testdata/release1/app"
)

// scripts/record-release-1 had release 1 fill a database and crash, dumped it, and
// recorded how release 1 went on from there. Today's module must go on in the same way.
func TestUpgradeFromRelease1(t *testing.T) {
	t.Parallel()
	dump := readGzip(t, "testdata/release1/dump.sql.gz")
	var steps []app.Step
	check(t, json.Unmarshal([]byte(readGzip(t, "testdata/release1/steps.json.gz")), &steps))
	correct(t, steps)

	db := testdb.New(t)
	testdb.Exec(t, db.URL, dump)
	a, err := app.New(testdb.Pool(t, db.URL))
	check(t, err)
	check(t, a.SetClock(t.Context(), steps[0].At))
	check(t, a.Migrate(t.Context()))

	c := comparison{dump: dump, upgradedAt: steps[0].At}
	for _, step := range steps {
		t.Run(step.Name, func(t *testing.T) {
			if check(t, a.SetClock(t.Context(), step.At)); step.Drain {
				check(t, a.Drain(t.Context()))
			}
			sent := a.TakeSent()
			if got, want := describe(sent), describe(step.Sent); got != want {
				t.Errorf("it sent\n%swant\n%s", got, want)
			} else {
				c.require(t, "the messages", sent, step.Sent)
			}
			for _, call := range step.Calls {
				what := fmt.Sprintf("%s %s %.100s", call.User, call.Command, call.Input)
				if output, err := a.Do(t.Context(), call); err != nil {
					t.Errorf("%s: %v", what, err)
				} else {
					c.require(t, what, output, call.Output)
				}
			}
		})
	}
	check(t, a.Health(t.Context()))
}

// correct changes the recording where release 1 was wrong. It sent a cancelled message
// again if its sender had died, and counted a cancelled message among those that it replayed.
func correct(t *testing.T, steps []app.Step) {
	t.Helper()
	for i := range steps {
		step := &steps[i]
		step.Sent = slices.DeleteFunc(step.Sent, func(m channel.Message) bool { return m.Items[0].Title == "cancelled in flight" })
		for j := range step.Calls {
			switch call := &step.Calls[j]; call.Command {
			case "replayNotificationFailures":
				call.Output = []byte(`{"events": 0, "messages": 1}`)
			case "getNotificationEvent":
				var trace contract.EventTrace
				if check(t, json.Unmarshal(call.Output, &trace)); trace.Title == "cancelled in flight" || trace.Title == "rejected and cancelled" {
					call.Output = []byte(`{"recipients": [{"inInbox": true, "deliveries": [{"status": "CANCELLED"}]}]}`)
				}
			}
		}
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func readGzip(t *testing.T, path string) string {
	t.Helper()
	file, err := os.Open(path)
	check(t, err)
	defer file.Close()
	reader, err := gzip.NewReader(file)
	check(t, err)
	text, err := io.ReadAll(reader)
	check(t, err)
	return string(text)
}

func describe(messages []channel.Message) string {
	var lines strings.Builder
	for _, m := range messages {
		fmt.Fprintln(&lines, app.Describe(m))
	}
	return lines.String()
}

// comparison checks that a result says all that release 1's did. It may say more.
type comparison struct {
	dump       string
	upgradedAt time.Time
}

// free lists the fields whose values are opaque, or are prose. Release 1 gave adapters no Actor, Attempt or Tenant.
var free = []string{"asOf", "nextCursor", "explanation", "Actor", "Attempt", "Tenant"}

func (c comparison) require(t *testing.T, what string, got, want any) {
	t.Helper()
	var values [2]any
	for i, v := range []any{got, want} {
		text, err := json.Marshal(v)
		check(t, err)
		check(t, json.Unmarshal(text, &values[i]))
	}
	if differences := c.compare("", values[0], values[1]); len(differences) > 0 {
		t.Errorf("%s:\n%s", what, strings.Join(differences, "\n"))
	}
}

func (c comparison) compare(path string, got, want any) (differences []string) {
	switch want := want.(type) {
	case map[string]any:
		if got, ok := got.(map[string]any); ok {
			for name := range want {
				if !slices.Contains(free, name) {
					differences = append(differences, c.compare(path+"."+name, got[name], want[name])...)
				}
			}
			return differences
		}
	case []any:
		if got, ok := got.([]any); ok && len(got) == len(want) {
			for i := range want {
				differences = append(differences, c.compare(fmt.Sprintf("%s[%d]", path, i), got[i], want[i])...)
			}
			return differences
		}
	case string:
		if got, ok := got.(string); ok && c.sameText(got, want) {
			return nil
		}
	default:
		if got == want {
			return nil
		}
	}
	return []string{fmt.Sprintf("%s is %v, want %v", path, got, want)}
}

var uuid = regexp.MustCompile(`^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)

// sameText lets message ids and times differ only if they were made after the upgrade.
func (c comparison) sameText(got, want string) bool {
	if uuid.MatchString(want) && !strings.Contains(c.dump, want) {
		return uuid.MatchString(got) && !strings.Contains(c.dump, got)
	}
	gotTime, gotErr := time.Parse(time.RFC3339, got)
	wantTime, wantErr := time.Parse(time.RFC3339, want)
	if gotErr != nil || wantErr != nil {
		return got == want
	}
	return gotTime.Equal(wantTime) || wantTime.After(c.upgradedAt) && gotTime.Sub(wantTime).Abs() < time.Minute
}
