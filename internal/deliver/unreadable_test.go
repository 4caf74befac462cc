package deliver_test

import (
	"testing"
	"time"

	"github.com/belfry/belfry/catalog"
	"github.com/belfry/belfry/contract"
	"github.com/belfry/belfry/internal/testkit/testhost"
)

func TestPreferencesThatCannotBeDecodedFailOneUsersMailAlone(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		settings      string
		afterDispatch bool
	}{
		"no JSON, at dispatch":           {`{"cut off`, false},
		"no JSON, while the mail waits":  {`{"cut off`, true},
		"an array, at dispatch":          {`[1]`, false},
		"an array, while the mail waits": {`[1]`, true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, timing(catalog.Timing{Delay: time.Minute}))
			r.prefer("bob", settings{TimeZone: "Asia/Tokyo"})
			id := r.Log(testhost.Event("1", "a", "ada", "bob", "cy"))
			r.Log(testhost.Event("2", "b", "dee"))
			if c.afterDispatch {
				r.Drain()
			}
			_, err := r.Pool.Exec(t.Context(), "UPDATE belfry.preference SET settings = $1", c.settings)
			r.Check(err)
			r.Drain()
			r.pass(time.Hour)

			r.requireSent(r.email, "ada: a", "cy: a", "dee: b")
			r.RequireInbox("bob", "a")
			d := r.delivery(id, "bob")
			testhost.Equal(t, []any{d.Status, d.Code}, []any{contract.DeliveryFailed, contract.CodePreferencesUnreadable})

			_, err = r.Pool.Exec(t.Context(), "DELETE FROM belfry.preference")
			r.Check(err)
			testhost.Equal(t, r.replay(contract.ReplayInput{}), 1)
			r.pass(time.Hour)
			r.requireSent(r.email, "bob: a")
		})
	}
}
