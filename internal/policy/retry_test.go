package policy_test

import (
	"testing"
	"time"

	"github.com/belfry/belfry/internal/policy"
)

func TestSendBackOff(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		failed int32
		jitter float64
		want   time.Duration
	}{
		{1, 0, 4 * time.Second},
		{1, 0.5, 5 * time.Second},
		{2, 0.5, 10 * time.Second},
		{10, 0.5, 2560 * time.Second},
		{11, 0.5, time.Hour},
		{81, 0.9999999, 72 * time.Minute},
	} {
		if got := policy.SendBackOff.After(c.failed, c.jitter); got.Round(time.Second) != c.want {
			t.Errorf("after %d failures with jitter %v: %v, want %v", c.failed, c.jitter, got, c.want)
		}
	}
}
