package policy_test

import (
	"testing"
	"time"

	"github.com/belfry/belfry/internal/policy"
)

func TestSendRetry(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		failed int32
		jitter float64
		want   time.Duration
		again  bool
	}{
		{1, 0, 4 * time.Second, true},
		{1, 0.5, 5 * time.Second, true},
		{2, 0.5, 10 * time.Second, true},
		{10, 0.5, 2560 * time.Second, true},
		{11, 0.5, time.Hour, true},
		{81, 0.9999999, 72 * time.Minute, true},
		{82, 0.5, time.Hour, false},
	} {
		if got, again := policy.SendRetry.After(c.failed, c.jitter); got.Round(time.Second) != c.want || again != c.again {
			t.Errorf("after %d failures with jitter %v: %v, %t; want %v, %t", c.failed, c.jitter, got, again, c.want, c.again)
		}
	}
}
